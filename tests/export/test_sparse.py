"""Sparse rows, which ONNX takes as one tensor and JavaScript as an object."""

import json
from pathlib import Path

import numpy as np
import pytest
from export.runtimes import assert_same, graph, javascript, session_of, with_random_weights
from scipy import sparse

from rosenblatt import load, train

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
both = pytest.mark.parametrize("run", [javascript, graph], ids=["js", "onnx"])

SAVED = Path(__file__).parents[1] / "models" / "format-1"


@both
@pytest.mark.parametrize("boundary", ["plane", "curved"])
def test_a_matrix(run, boundary):
    matrix = sparse.random_array((90, 40), density=0.2, format="csr", rng=0)
    model = train(matrix, np.arange(90) % 3, boundary=boundary)
    rows = [{str(at): x for at, x in enumerate(row) if x} for row in matrix.toarray().tolist()]
    rows += [{}, {"40": 1, "-1": 2, "3": 1}]
    assert_same(model, rows, run(model, rows), tolerance=1e-4 if boundary == "curved" else 1e-9)


@both
@pytest.mark.parametrize("name", ["sparse", "sparse-far-apart"])
def test_format_1_gives_its_saved_answers(run, name):
    lines = (SAVED / f"{name}.input").read_text().splitlines()
    pairs = ([pair.split(":") for pair in line.split()[1:]] for line in lines)
    answers = run(load(SAVED / f"{name}.model"), [{i: float(x) for i, x in row} for row in pairs])
    saved = np.loadtxt(SAVED / f"{name}.expected.csv", delimiter=",", skiprows=1, usecols=-1)
    np.testing.assert_allclose([answer["score"] for answer in answers], saved, 1e-9, 1e-9)


@both
def test_named_features(run, tmp_path):
    path = tmp_path / "named.vw"
    path.write_text("1 | free:2\n-1 | 7:1\n")
    model, rows = with_random_weights(train(path)), [{"free": 2, "7": 1}, {"0": 1, "other": 1}]
    assert model.encoding.kind == "sparse"
    assert_same(model, rows, run(model, rows))
    assert (
        json.loads(session_of(model).get_modelmeta().custom_metadata_map["names"])
        == model.feature_names
    )


def test_onnx_lists_scattered_indices(tmp_path):
    path = tmp_path / "hashed.svm"
    path.write_text("1 5:1 90000000:2\n-1 70:1\n1 90000000:1\n")
    facts = session_of(train(path)).get_modelmeta().custom_metadata_map
    assert json.loads(facts["indices"]) == [5, 70, 90000000]


def test_javascript_refuses_what_is_not_a_sparse_row():
    answers = javascript(load(SAVED / "sparse.model"), [[1, 2], {"a": 1}, {"1": None}, {"1.5": 1}])
    assert all("maps indices" in answer["error"] for answer in answers)
