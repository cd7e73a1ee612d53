"""One run of training, in order: read, survey, encode, fit, and measure on held-out rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from rosenblatt.errors import RosenblattError
from rosenblatt.features import kinds
from rosenblatt.features.dataset import Survey, check_size, read_labelled, spool_and_survey
from rosenblatt.features.encoding import Encoding
from rosenblatt.features.spool import Spool
from rosenblatt.model.atomic import check_output
from rosenblatt.model.model import Model
from rosenblatt.notes import Notes
from rosenblatt.reading.files import STANDARD_INPUT
from rosenblatt.reading.labels import Classes
from rosenblatt.reading.opening import open_source
from rosenblatt.reading.source import Batch, Schema, Source
from rosenblatt.training import cluster
from rosenblatt.training.fitting import fit
from rosenblatt.training.held_out import HeldOut
from rosenblatt.training.job import Job
from rosenblatt.training.packing import Corpus, encode, made_up, pack


def run(data: Any, y: Any, job: Job) -> Model:
    kind = None if job.start_from is None else job.start_from.encoding.kind
    test = HeldOut(job, kind)
    if test.source is not None:
        _protect_inputs(test.source, job)

    if cluster.is_collection(data):
        collection = cluster.Collection(data, y, job.reading, kind)
        model, notes = _train_on_cluster(collection, test, job)
    else:
        source = open_source(data, job.reading, y=y, kind=kind)
        _protect_inputs(source, job)
        alone = job.workers is None and job.scheduler is None
        model, notes = (_train_here if alone else _train_on_cluster)(source, test, job)

    test.assess(model, notes)
    model.report.notes, model.report.warnings = notes.remarks, notes.warnings
    return model


def _protect_inputs(source: Source, job: Job) -> None:
    for path in (job.output, job.checkpoint):
        if path is not None:
            check_output(path, source.paths)


def _train_here(source: Source, test: HeldOut, job: Job) -> tuple[Model, Notes]:
    notes = source.notes
    job.watcher.stage("Reading")
    schema = (
        job.start_from.encoding.learning_schema if job.start_from else source.schema(job.features)
    )
    batches, survey = spool_and_survey(_read(source, schema, job), schema)
    encoding, classes = _conclude(source.name, survey, schema, job, notes)
    test.read(encoding)
    folds = None if job.cv is None else _deal_folds(batches, classes, job.cv, job)
    job.watcher.stage("Learning")
    model = fit(source.name, _corpus(batches, encoding, classes, job, notes), job, notes)
    if folds is not None:
        _cross_validate(model, batches, folds, schema, job)
    return model, notes


def _train_on_cluster(
    source: Source | cluster.Collection, test: HeldOut, job: Job
) -> tuple[Model, Notes]:
    if job.cv is not None:
        raise RosenblattError("--cv runs on one machine. On a cluster, use --test FILE.")
    if isinstance(source, Source) and (
        source.name == STANDARD_INPUT or not all(path.is_file() for path in source.paths)
    ):
        raise RosenblattError(f"A cluster cannot read {source.name}. Save the rows in a file.")
    job.watcher.stage("Starting the cluster")
    with cluster.connect(job.workers, job.scheduler) as client:
        job.watcher.stage("Reading")
        schema = job.start_from.encoding.learning_schema if job.start_from else None
        parts = cluster.Parts.read(client, source, schema, job.features)
        notes = parts.notes
        encoding, classes = _conclude(source.name, parts.survey, parts.schema, job, notes)
        test.read(encoding)
        corpus = parts.corpus(encoding, classes, job.features, job.settings)
        job = replace(job, settings=cluster.for_mixing(job.settings, corpus.data))
        job.watcher.stage("Learning")
        return fit(source.name, corpus, job, notes), notes


def _read(source: Source, schema: Schema, job: Job) -> Iterator[Batch]:
    return read_labelled(source, schema, lambda count: job.watcher.rows(count, source))


def _conclude(
    name: str, survey: Survey, schema: Schema, job: Job, notes: Notes
) -> tuple[Encoding, Classes]:
    if job.start_from is None:
        return survey.conclude(name, schema, job.features.positive, notes)
    survey.require_rows(name)
    classes = job.start_from.classes.extended(survey.labels, f"{name}, {schema.target!r}", notes)
    check_size(job.start_from.encoding, classes)
    return job.start_from.encoding, classes


def _corpus(
    batches: Spool[Batch], encoding: Encoding, classes: Classes, job: Job, notes: Notes
) -> Corpus:
    own = pack(encode(batches, encoding, classes, notes), job.settings)
    options = replace(job.features, positive=classes.positive)
    extra = made_up(batches, encoding, classes, options, job.settings.random_state)
    data = pack(chain(own.each(lambda block: block), extra), job.settings) if extra else own
    return Corpus(encoding, classes, data, own)


def _deal_folds(batches: Spool[Batch], classes: Classes, count: int, job: Job) -> list[np.ndarray]:
    """Each batch's rows' folds. Every class is spread evenly over the folds."""
    parts = [classes.codes(batch.labels) for batch in batches if batch.labels is not None]
    codes = np.concatenate(parts)
    if count > len(codes):
        raise RosenblattError(f"--cv {count} needs as many rows, and there are {len(codes):,}.")
    order = np.random.default_rng(job.settings.random_state).permutation(len(codes))
    folds = np.empty(len(codes), np.int32)
    folds[order[np.argsort(codes[order], kind="stable")]] = np.arange(len(codes)) % count
    return np.split(folds, np.cumsum([len(part) for part in parts])[:-1])


def _cross_validate(
    model: Model, batches: Spool[Batch], folds: list[np.ndarray], schema: Schema, job: Job
) -> None:
    def select(fold: int, held_out: bool) -> Iterator[Batch]:
        for batch, dealt in zip(batches, folds, strict=True):
            if len(rows := np.flatnonzero((dealt == fold) == held_out)):
                yield batch.take(rows)

    job, unheard, right = replace(job, checkpoint=None, resume=False), Notes(), 0
    for fold in range(job.cv or 0):
        job.watcher.stage(f"Fold {fold + 1} of {job.cv}")
        training, survey = spool_and_survey(select(fold, held_out=False), schema)
        corpus = _corpus(
            training, kinds.fit(schema, survey.summary, unheard), model.classes, job, unheard
        )
        rival = fit(model.report.data, corpus, job, unheard)
        held_out = encode(select(fold, held_out=True), corpus.encoding, model.classes, unheard)
        hits = np.concatenate([rival.decide(each.matrix).guess == each.labels for each in held_out])
        model.report.cv_accuracies.append(float(hits.mean()))
        right += int(hits.sum())
    model.report.cv_accuracy = right / model.report.rows
