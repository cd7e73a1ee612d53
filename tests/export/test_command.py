"""`rosenblatt export`."""

import sys
from pathlib import Path

import pytest
from export.tables import messy_model

from rosenblatt import PerceptronClassifier, RosenblattError
from rosenblatt.export import export, to_c, to_javascript, to_onnx

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SAVED = Path(__file__).parents[1] / "models" / "format-1"


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("m.onnx", lambda model: to_onnx(model).SerializeToString()),
        ("m.mjs", lambda model: to_javascript(model).encode()),
        ("M.JS", lambda model: to_javascript(model).encode()),
        ("shop.h", lambda model: to_c(model, "shop").encode()),
    ],
)
def test_the_suffix_chooses_the_format_and_the_cut_can_move(cli, tmp_path, name, make):
    messy_model(2).save(tmp_path / "m")
    said = cli("export", "m", "-o", name, "--threshold", 0.2).stdout
    assert all(word in said for word in ("colour", "probabilities", "20.0%"))
    assert (tmp_path / name).read_bytes() == make(messy_model(2).with_cut(threshold=0.2))


@pytest.mark.parametrize("name", ["m.c", "m.json", "onnx"])
def test_an_unknown_suffix_is_refused(cli, tmp_path, name):
    assert ".mjs" in cli("export", SAVED / "table.model", "-o", name, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.model")), ids=lambda path: path.stem)
def test_each_format_takes_a_model_or_names_one_that_does(cli, tmp_path, path):
    refusing = {"text": ["m.onnx", "m.h"], "sparse": ["m.h"]}.get(path.stem.split("-")[0], [])
    for name in ("m.onnx", "m.h", "m.mjs"):
        said = cli("export", path, "-o", name, status=2 * (name in refusing)).stderr
        assert (".mjs" if name in refusing else "no probabilities") in said
        assert (tmp_path / name).exists() == (name not in refusing)
        if name in refusing and path.stem == "text":
            assert "--ignore message" in said


def test_the_model_is_not_overwritten(cli):
    cli("train", "and", "-o", "m.h")
    assert "also an input" in cli("export", "m.h", "-o", "m.h", status=2).stderr


def test_only_onnx_needs_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert '".[onnx]"' in cli("export", SAVED / "table.model", "-o", "m.onnx", status=2).stderr
    for name in ("m.h", "m.mjs"):
        assert name in cli("export", SAVED / "table.model", "-o", name).stdout


def test_an_estimator_is_told_how_to_become_a_model(tmp_path):
    with pytest.raises(RosenblattError, match=r"rosenblatt\.train"):
        export(PerceptronClassifier(), tmp_path / "m.mjs")
