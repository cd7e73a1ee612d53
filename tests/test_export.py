"""onnxruntime, given the exported graph, must answer as `predict` does."""

import json
import sys
import unicodedata
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import onnx
import onnxruntime
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from rosenblatt import PerceptronClassifier, RosenblattError, load, train
from rosenblatt.export import export, to_onnx
from rosenblatt.reading.glyphs.examples import alphabet

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def session_of(model):
    proto = to_onnx(model)
    onnx.checker.check_model(proto, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(proto.SerializeToString(), options)


def run_table(session, frame):
    feeds = {}
    for each in session.get_inputs():
        cells = frame[each.name if each.name in frame else each.name.removesuffix("_input")]
        assert each.shape == ["rows", 1]
        if cells.dtype == pl.Datetime:
            cells = cells.dt.epoch("s") / 86400
        if each.type == "tensor(string)":
            feeds[each.name] = np.array(cells.cast(str).fill_null("").to_list(), object)[:, None]
        else:
            feeds[each.name] = cells.cast(float).to_numpy()[:, None]
    return session.run(["prediction", "score"], feeds)


def assert_same(model, data, answers, tolerance=1e-9):
    assert answers[0].tolist() == model.predict(data).tolist()
    np.testing.assert_allclose(answers[1], model.decision_function(data), 1e-9, tolerance)


def with_random_weights(model):
    """So that no feature, however rare, can be wrong without changing the score."""
    weights = np.random.default_rng(1).normal(size=model.weights.shape)
    return replace(model, weights=weights / np.maximum(model.deviation, 1))


def messy_table(rows, classes, seed):
    rng = np.random.default_rng(seed)
    size = rng.normal(size=rows)
    frame = pl.DataFrame(
        {
            "size": np.where(rng.random(rows) < 0.1, np.nan, size),
            "year": rng.integers(1990, 2030, rows),
            "count": rng.choice([1.0, 2.0, 5.0, -999.0], rows),
            "colour": rng.choice(["red", "Dark Green", "blue", "?", "unknown"], rows),
            "shop": rng.choice(["north", "south"], rows),
        }
    )
    labels = np.argsort(np.argsort(size + rng.normal(size=rows))) * classes // rows
    return frame.with_columns(label=pl.Series([f"class {each}" for each in labels]))


@pytest.mark.parametrize("classes", [2, 3, 30])
@pytest.mark.parametrize("degree", [1, 2])
def test_tables_with_gaps_and_strange_categories(classes, degree):
    model = train(messy_table(600, classes, 0), degree=degree, missing=["-999", "Unknown"])
    rng, new = np.random.default_rng(2), messy_table(300, classes, 1)
    colours = [" RED ", "dark\t green", "violet", "", None, "N/A", "UNKNOWN", "re", "redd"]
    new = new.with_columns(
        colour=pl.Series([colours[at] for at in rng.integers(len(colours), size=300)]),
        shop=pl.Series(rng.choice(["North", "south ", "east", "NA"], 300)),
        year=pl.when(pl.col("year") > 1995).then("year"),
    )
    for each in (model, with_random_weights(model)):
        assert_same(each, new, run_table(session_of(each), new))


CATEGORIES = ["a", "A", "b", "É", "ß", "ss", "Straße", "office staff", "İzmir", "ΟΔΟΣ", "Việt"]
CATEGORIES += ["한국", "猫", "0", "1", "-2.5", "0.05", "1200", "1E5", "1,000", "a.b", "(x|y)*"]
CATEGORIES += ["\\d", "?", "none", "x\x01"]
OTHERS = ["S", "ﬁ", "oﬃce staﬀ", "STRASSE", "+1", "01.0", "1,00", "−2,5", ".050", "5e-2", "-0"]
OTHERS += [".0", "1.2E+03", "1.", "1e+0", "\uff21", "\uff11\uff12\uff10\uff10", "οδος", "axb"]
OTHERS += ["Viê\u0323t", "x", "7", "ẞ", "-", "é"]


@pytest.fixture(scope="module")
def spelling():
    frame = pl.DataFrame({"kind": CATEGORIES * 2, "y": [0, 1] * len(CATEGORIES)})
    model = with_random_weights(train(frame, categories=["kind"]))
    assert model.encoding.width == len(CATEGORIES)
    return model, session_of(model)


def test_every_listed_spelling(spelling):
    model, session = spelling
    frame = pl.DataFrame({"kind": CATEGORIES + OTHERS})
    assert_same(model, frame, run_table(session, frame))


@st.composite
def respelt(draw):
    text = draw(st.sampled_from(CATEGORIES + OTHERS))
    text = "".join(draw(st.sampled_from([c, c.upper(), c.lower()])) for c in text)
    text = unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD"])), text)
    space = st.text(" \t\n\u00a0\u3000", max_size=2)
    return draw(space) + text.replace(" ", " " + draw(space)) + draw(space)


@settings(max_examples=60)
@given(st.lists(respelt() | st.text("0125.,-+ abAs", max_size=5), min_size=20, max_size=40))
def test_any_spelling_finds_the_category_that_predict_finds(spelling, cells):
    model, session = spelling
    frame = pl.DataFrame({"kind": cells})
    assert_same(model, frame, run_table(session, frame))


def test_many_categories():
    towns = [f"Town {number}" for number in range(700)]
    frame = pl.DataFrame({"town": towns * 2, "y": [0, 1] * 700})
    model = with_random_weights(train(frame, categories=["town"]))
    new = pl.DataFrame({"town": [f"TOWN  {number}" for number in range(750)]})
    assert_same(model, new, run_table(session_of(model), new))


def test_dates_with_their_weekday_month_and_hour():
    def table(start, days, seed):
        rng = np.random.default_rng(seed)
        moments = [start + timedelta(hours=int(at)) for at in rng.integers(days * 24, size=2000)]
        return pl.DataFrame({"when": [None, *moments], "y": rng.integers(2, size=2001)})

    model = with_random_weights(train(table(datetime(2020, 1, 1), 1000, 0)))
    assert model.encoding.sensors[0].cycles == ["weekday", "month", "hour"]
    new = table(datetime(1890, 1, 1), 80_000, 1)
    assert_same(model, new, run_table(session_of(model), new))


def test_values_that_single_precision_cannot_tell_apart():
    frame = pl.DataFrame({"stamp": 1.7e9 + np.arange(40) % 20, "y": np.arange(40) % 20 > 9})
    model = train(frame)
    answers = run_table(session_of(model), frame)
    assert answers[0].tolist() == frame["y"].to_list()
    assert_same(model, frame, answers, tolerance=1e-6)


@pytest.mark.parametrize("weights", [[[1, -1]], [[0, 0], [1, 0], [1, 0], [0, 1]]])
def test_a_tie_goes_to_the_earlier_class(weights):
    frame = pl.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
    model = train(frame, np.arange(4) % max(2, len(weights)))
    model = replace(model, weights=np.array(weights, float), bias=np.zeros(len(weights)))
    answers = run_table(session_of(model), frame)
    assert answers[0].tolist() == ([0, 0, 1, 0] if len(weights) == 1 else [0, 3, 1, 1])
    assert_same(model, frame, answers, tolerance=0)


def test_one_label_against_the_rest():
    frame = messy_table(200, 3, 0)
    model = train(frame, positive="class 2")
    answers = run_table(session_of(model), frame)
    assert set(answers[0]) == {"class 2", "not class 2"}
    assert_same(model, frame, answers)


def test_columns_named_like_outputs_or_inner_values():
    names = ["score", "prediction", "Concat_0", "constant_1", "größe (cm)"]
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(50, 5)), schema=names)
    model = train(frame, frame["score"] > frame["prediction"])
    session = session_of(model)
    inputs = [each.name for each in session.get_inputs()]
    assert inputs == ["score_input", "prediction_input", *names[2:]]
    assert_same(model, frame, run_table(session, frame))


@pytest.mark.parametrize("rows", [0, 1])
@pytest.mark.parametrize("classes", [2, 3])
def test_small_batches(rows, classes):
    frame = messy_table(100, classes, 0)
    answers = run_table(session_of(train(frame)), frame.head(rows))
    assert [each.shape for each in answers] == [(rows,), (rows,)]


def test_sparse_rows_are_one_tensor():
    rows = sparse.random_array((90, 40), density=0.2, format="csr", rng=0)
    model = train(rows, np.arange(90) % 3)
    assert_same(model, rows, session_of(model).run(None, {"features": rows.toarray()}))


def test_scattered_sparse_indices_are_listed(tmp_path):
    path = tmp_path / "hashed.svm"
    path.write_text("1 5:1 90000000:2\n-1 70:1\n1 90000000:1\n")
    model = train(path)
    session = session_of(model)
    assert json.loads(session.get_modelmeta().custom_metadata_map["indices"]) == [5, 70, 90000000]
    rows = np.array([[1.0, 0, 2], [0, 1, 0], [0, 0, 1]])
    assert_same(model, path, session.run(None, {"features": rows}))


def scattered_letters(size, seed):
    """Letters of any size, place and tone, with a speck of dirt."""
    rng, (letters, names) = np.random.default_rng(seed), alphabet()
    pictures = np.zeros((len(letters), *size), np.float32)
    for picture, letter in zip(pictures, letters, strict=True):
        ink = np.kron(letter, np.ones(rng.integers(2, 4, 2))) * rng.uniform(0.4, 1)
        top, left = rng.integers(np.subtract(size, ink.shape))
        picture[top : top + len(ink), left : left + ink.shape[1]] = ink
        picture[tuple(rng.integers(size))] = 0.5
    return pictures, names


@pytest.mark.parametrize("aligned", [True, False])
def test_glyphs_are_centred_and_scaled_inside_the_graph(aligned):
    letters, names = alphabet()
    full = np.kron(letters, np.ones((1, 5, 6))).astype(np.float32)
    model = train(*((full, names) if aligned else scattered_letters((25, 24), 0)), augment=False)
    assert model.encoding.schema.aligned == aligned
    session = session_of(model)
    for size in [(25, 24)] if aligned else [(25, 24), (40, 31)]:
        pictures = np.concatenate([scattered_letters(size, 1)[0], np.zeros((1, *size), "f")])
        pictures = np.concatenate([full, pictures]) if size == (25, 24) else pictures
        answers = session.run(None, {"glyph": pictures})
        assert answers[0][-1] == "(blank)"
        # Ink half-way between two of the 256 levels may be rounded either way.
        assert_same(model, pictures, answers, tolerance=20 * abs(model.weights).max() / 255)


def test_free_text_is_refused_by_name(cli, tmp_path):
    (tmp_path / "mail.csv").write_text("size,body,y\n1,win money now,1\n2,see you now,0\n")
    cli("train", "mail.csv", "--text", "body", "-o", "m")
    message = cli("export", "m", "-o", "m.onnx", status=2).stderr
    assert "'body'" in message and "--ignore" in message
    assert not (tmp_path / "m.onnx").exists()


def test_the_command_writes_a_file_for_older_runtimes(cli, tmp_path):
    messy_table(100, 2, 0).write_csv(tmp_path / "shop.csv")
    for data, versions in ("and", (18, 8)), ("shop.csv", (20, 9)):
        cli("train", data, "-o", "m")
        assert "prediction" in cli("export", "m", "-o", "m.onnx").stdout
        saved = onnx.load(tmp_path / "m.onnx")
        assert (saved.opset_import[0].version, saved.ir_version) == versions
        assert saved == export(load(tmp_path / "m"), tmp_path / "again.onnx")
        assert "StringNormalizer" not in {node.op_type for node in saved.graph.node}
    assert "also an input" in cli("export", "m", "-o", "m", status=2).stderr


def test_a_missing_extra_gives_the_remedy(cli, monkeypatch):
    cli("train", "and", "-o", "m")
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert '".[onnx]"' in cli("export", "m", "-o", "m.onnx", status=2).stderr


def test_an_estimator_is_told_how_to_become_a_model():
    with pytest.raises(RosenblattError, match=r"rosenblatt\.train"):
        to_onnx(PerceptronClassifier())
