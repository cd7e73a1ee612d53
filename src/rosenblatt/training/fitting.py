"""From rows that are ready to be learnt to a model and its report."""

from dataclasses import asdict, replace

import numpy as np
import polars as pl

from rosenblatt.engine.history import Epoch
from rosenblatt.engine.passes import Block
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.state import Plane
from rosenblatt.engine.trainer import Trainer
from rosenblatt.errors import RosenblattError, listing
from rosenblatt.model.model import Model, decide
from rosenblatt.model.report import Report
from rosenblatt.notes import Notes
from rosenblatt.reading.labels import Classes
from rosenblatt.training import further
from rosenblatt.training.checkpoint import Checkpoint
from rosenblatt.training.job import Job
from rosenblatt.training.packing import Corpus


def fit(name: str, corpus: Corpus, job: Job, notes: Notes) -> Model:
    data, names, earlier = corpus.data, corpus.classes.names, job.start_from
    settings, moments, start = job.settings, data.moments(), None
    if earlier is not None:
        settings = further.settings_after(earlier, settings)
        moments = further.moments_of(earlier).merge(moments)
        start = further.plane_of(earlier, len(names))
    settings = _with_class_names(settings, corpus.classes)
    trainer = Trainer.start(settings, names, moments, data, start)
    earlier_rows = moments.rows - data.rows
    if earlier is not None:
        further.check_classes(name, earlier, names, trainer.totals, notes)
        trainer.totals *= moments.rows / data.rows

    plane, reason = _run(trainer, corpus, job, notes)
    if start is not None and earlier is not None:
        plane = further.mix(start, plane, data.rows / moments.rows, len(earlier.classes.names))

    def count_right(block: Block) -> int:
        return int(np.count_nonzero(decide(block.matrix, *plane).guess == block.labels))

    accuracy = sum(corpus.own.each(count_right)) / corpus.own.rows
    report = Report(
        data=name,
        rows=corpus.own.rows,
        features=data.width,
        target=corpus.encoding.schema.target,
        ignored=corpus.encoding.ignored,
        classes=names,
        settings={key: _plain(value) for key, value in asdict(settings).items()},
        epochs=trainer.history.epochs,
        stop_reason="plateau" if reason == "converged" and accuracy < 1 else reason,
        history={
            key: [getattr(each, key) for each in trainer.history.kept] for key in Epoch._fields
        },
        training_accuracy=float(accuracy),
        baseline_accuracy=float(corpus.own.totals(len(names)).max() / corpus.own.rows),
        extra_rows=data.rows - corpus.own.rows,
        earlier_rows=earlier_rows,
    )
    statistics = moments.mean, moments.deviation, moments.nonzero
    return Model(corpus.encoding, corpus.classes, *plane, *statistics, report)


def _run(trainer: Trainer, corpus: Corpus, job: Job, notes: Notes) -> tuple[Plane, str]:
    checkpoint = None if job.checkpoint is None else Checkpoint(job.checkpoint, corpus, job)
    if checkpoint is not None and job.resume:
        checkpoint.restore(trainer, notes)
    rows = corpus.data.rows

    def on_epoch(trainer: Trainer) -> None:
        history = trainer.history
        job.watcher.epoch(history.kept[-1], rows, history.allowance(trainer.settings, rows))
        if checkpoint is not None:
            checkpoint.save_if_due(trainer)

    return trainer.run(corpus.data, on_epoch)


def _with_class_names(settings: Settings, classes: Classes) -> Settings:
    """Key the class weights by the classes' names, however they were spelt."""
    if not isinstance(settings.class_weight, dict):
        return settings
    weights = {}
    for label, weight in settings.class_weight.items():
        code = -1 if classes.positive else classes.codes(pl.Series([str(label)]))[0]
        name = classes.names[code] if code >= 0 else str(label)
        if name not in classes.names:
            raise RosenblattError(
                f"--class-weight names {name!r}, but the classes are {listing(classes.names)}."
            )
        weights[name] = float(weight)
    return replace(settings, class_weight=weights)


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value
