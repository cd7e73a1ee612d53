"""A model as ONNX, with its encoding inside, for runtimes that have no Python."""

from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from rosenblatt.errors import RosenblattError, missing_extra
from rosenblatt.model.atomic import replacing
from rosenblatt.model.model import Model

if TYPE_CHECKING:
    from onnx import ModelProto

__all__ = ["export", "to_onnx"]


def to_onnx(model: Model) -> "ModelProto":
    """A graph whose outputs `prediction` and `score` are those of `predict`.

    A table's model has an input of shape [rows, 1] for each column that it uses. A model of glyphs
    or of sparse rows has one tensor. Each input's `doc_string` says what it takes.
    """
    if not isinstance(model, Model):
        raise RosenblattError(
            f"ONNX is made from a Model, not a {type(model).__name__}. `rosenblatt.train(X, y)` "
            "gives one."
        )
    if find_spec("onnx") is None:
        raise missing_extra("onnx", "Exporting to ONNX")
    from rosenblatt.export.answers import build

    return build(model)


def export(model: Model, path: str | PathLike[str]) -> "ModelProto":
    """Write `to_onnx(model)` to a file, and return it."""
    proto = to_onnx(model)
    with replacing(Path(path)) as file:
        file.write(proto.SerializeToString())
    return proto
