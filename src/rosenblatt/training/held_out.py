"""The rows of `--test`. They are read before learning, so that a fault in them costs no time."""

from collections.abc import Iterable
from dataclasses import replace

from rosenblatt.features.dataset import read_labelled, spooled
from rosenblatt.features.encoding import Encoding
from rosenblatt.model.model import Model
from rosenblatt.notes import Notes
from rosenblatt.reading.opening import open_source
from rosenblatt.reading.source import Batch, Source
from rosenblatt.training.job import Job


class HeldOut:
    def __init__(self, job: Job, kind: str | None) -> None:
        self._job = job
        self._batches: Iterable[Batch] = ()
        self.source = None if job.test is None else self._open(kind)

    def read(self, encoding: Encoding) -> None:
        if self.source is not None:
            if self.source.kind != encoding.kind:
                self.source = self._open(encoding.kind)
            source, watcher = self.source, self._job.watcher
            watcher.stage("Reading the test rows")
            self._batches = spooled(
                read_labelled(source, encoding.schema, lambda count: watcher.rows(count, source))
            )

    def assess(self, model: Model, notes: Notes) -> None:
        if self.source is not None:
            self._job.watcher.stage("Testing")
            found = model.assess(self._batches, self.source)
            model.report.test_accuracy, model.report.test_rows = found.accuracy, found.rows
            notes.absorb(self.source.notes, about=self.source.name)

    def _open(self, kind: str | None) -> Source:
        test = self._job.test
        rows, labels = test if isinstance(test, tuple) else (test, None)
        source = open_source(rows, replace(self._job.reading, labels=None), y=labels, kind=kind)
        source.learning = False
        return source
