"""Which picture `rosenblatt plot` draws."""

import warnings
from dataclasses import dataclass
from pathlib import Path

from rosenblatt.errors import RosenblattError
from rosenblatt.features.examples import read_labelled
from rosenblatt.model.model import Model
from rosenblatt.notes import Notes
from rosenblatt.reading.source import Source
from rosenblatt.views import plots
from rosenblatt.views.plots import style
from rosenblatt.views.plots.subject import Subject

_NEEDS_DATA = ("confusion", "proof", "learning")


@dataclass(frozen=True)
class Request:
    model: Model
    source: Source | None
    path: Path
    inputs: tuple[str, str] | None
    label: str | None
    top: int | None

    def usual_kind(self) -> str:
        if self.path.suffix.lower() == ".gif":
            return "learning"
        if self.label is not None or self.top is not None:
            return "weights"
        if self.inputs or self.source or len(Subject.of(self.model).inputs) <= 2:
            return "boundary"
        return "weights"

    def write(self, kind: str, notes: Notes) -> None:
        ending = style.file_format(self.path, ["gif"] if kind == "learning" else style.FORMATS)
        if self.source is None and kind in _NEEDS_DATA:
            raise RosenblattError(f"The {kind} picture needs labelled rows. Give DATA after MODEL.")
        for name, given, kinds in (
            ("DATA", self.source, ("boundary", *_NEEDS_DATA)),
            ("--inputs", self.inputs, ("boundary", "learning")),
            ("--class", self.label, ("weights", "neuron")),
            ("--top", self.top, ("weights",)),
        ):
            if given is not None and kind not in kinds:
                notes.remark(f"The {kind} picture makes no use of {name}.")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("ignore" if ending == "svg" else "always", style.MissingFont)
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            self._draw(kind)
        for each in caught:
            notes.warn(str(each.message))

    def _draw(self, kind: str) -> None:
        model, source = self.model, self.source
        if kind == "learning":
            plots.animate(model, source, path=self.path, inputs=self.inputs)
            return
        ax = style.detached_axes()
        if kind == "boundary":
            plots.boundary(model, source, ax=ax, inputs=self.inputs)
        elif kind == "mistakes":
            plots.mistakes(model, ax=ax)
        elif kind == "weights":
            plots.weights(model, ax=ax, label=self.label, top=self.top)
        elif kind == "neuron":
            plots.neuron(model, ax=ax, label=self.label)
        elif kind == "proof":
            plots.proof(source, ax=ax, model=model)
        else:
            assert source is not None
            rows = read_labelled(source, model.encoding.schema)
            plots.confusion(model.assess(rows, source), ax=ax)
        plots.save(ax, self.path)
