"""The graph's names, shapes and versions, on which its callers depend."""

import numpy as np
import polars as pl
import pytest
from export.runtimes import assert_same, graph, session_of
from export.tables import messy_model

from rosenblatt import train
from rosenblatt.export import to_onnx

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_names_and_types():
    session = session_of(messy_model(3))
    number, text = "tensor(double)", "tensor(string)"
    kinds = {"size": number, "colour": text, "year": number, "count": number, "shop": text}
    assert [(each.name, each.type, each.shape) for each in session.get_inputs()] == [
        (name, kind, ["rows", 1]) for name, kind in kinds.items()
    ]
    assert [(each.name, each.type, each.shape) for each in session.get_outputs()] == [
        ("prediction", text, ["rows"]),
        ("score", number, ["rows"]),
        ("probabilities", number, ["rows", 3]),
    ]


def test_columns_named_like_outputs_or_inner_values():
    names = ["score", "prediction", "probabilities", "Concat_0", "constant_1", "größe (cm)"]
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(150, 6)), schema=names)
    model = train(frame, frame["score"] > frame["prediction"])
    inputs = [each.name for each in session_of(model).get_inputs()]
    assert inputs == ["score_input", "prediction_input", "probabilities_input", *names[3:]]
    assert_same(model, frame.to_dicts(), graph(model, frame.to_dicts()))


@pytest.mark.parametrize("rows", [0, 1])
@pytest.mark.parametrize(("classes", "degree"), [(2, 1), (3, 2)])
def test_small_batches(rows, classes, degree):
    session = session_of(messy_model(classes, degree))
    cells = {"tensor(double)": np.zeros((rows, 1)), "tensor(string)": np.full((rows, 1), "red")}
    answers = session.run(None, {each.name: cells[each.type] for each in session.get_inputs()})
    assert [each.shape for each in answers] == [(rows,), (rows,), (rows, classes)]


def test_older_runtimes_can_open_it():
    for model, versions in (train("and"), (18, 8)), (messy_model(2), (20, 9)):
        proto = to_onnx(model)
        assert (proto.opset_import[0].version, proto.ir_version) == versions
        assert "StringNormalizer" not in {node.op_type for node in proto.graph.node}


def test_a_wide_table_has_no_more_nodes_than_a_narrow_one():
    values = np.random.default_rng(0).normal(size=(20, 500))
    wide, narrow = (to_onnx(train(values[:, :n], np.arange(20) % 2)) for n in (500, 2))
    assert len(wide.graph.node) == len(narrow.graph.node)
