"""From each class's sum to `prediction` and `score`, as in model/model.py."""

import json
from importlib.metadata import version

import numpy as np
import onnx

from rosenblatt.export import glyphs, tables
from rosenblatt.export.graph import Graph, Value
from rosenblatt.features.plan import Grid, Pick
from rosenblatt.model.model import Model


def build(model: Model) -> onnx.ModelProto:
    encoding, weights, blank = model.encoding, model.weights.T, None
    facts = {"target": model.report.target, "classes": json.dumps(model.classes.names)}
    graph, (first, *_) = Graph(getattr(encoding.schema, "names", ())), encoding.plan()
    if isinstance(first, Grid):
        pixels, blank = glyphs.pixels(graph, first.schema)
        sums = pixels @ weights
    elif isinstance(first, Pick):
        sums = _sparse_rows(graph, first, facts) @ weights
    else:
        sums = tables.weighted_sums(graph, encoding, weights)
    guess, score, meaning = _rank(sums + model.bias, model.classes.names)
    labels = model.classes.values()
    if blank is not None:
        guess, score = guess.unless(blank, len(labels)), score.unless(blank, np.nan)
        labels = np.array(model.answer_names)
    named = graph.constant(labels, object if labels.dtype.kind == "U" else labels.dtype)
    proto = graph.finish(
        [(named.op("Gather", guess), "the class"), (score, meaning)],
        producer_name="rosenblatt",
        producer_version=version("rosenblatt"),
    )
    onnx.helper.set_model_props(proto, facts)
    return proto


def _sparse_rows(graph: Graph, step: Pick, facts: dict[str, str]) -> Value:
    about = f"indices {step.indices[0]} to {step.indices[-1]}, with 0 for absent"
    if np.ptp(step.indices) >= step.width:
        facts["indices"] = json.dumps(step.indices.tolist())
        about = "the values at the indices that the metadata lists under 'indices'"
    return graph.input("features", np.float64, ["rows", step.width], about)


def _rank(sums: Value, classes: list[str]) -> tuple[Value, Value, str]:
    if len(classes) == 2:
        score = sums.columns(0)
        return (score > 0).cast(np.int64), score, f"above 0 for {classes[1]!r}"
    graph = sums.graph
    best, _ = graph.node("TopK", [sums, graph.integers([2])], [sums.dtype, np.int64], axis=1)
    winner = sums.op("ArgMax", dtype=np.int64, axis=1, keepdims=0)  # the earlier class of a tie
    return winner, best.columns(0) - best.columns(1), "the lead over the runner-up"
