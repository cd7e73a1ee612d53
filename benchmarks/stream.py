"""Test-then-train on streams, beside river and scikit-learn."""

import numpy as np
import polars as pl
from river import linear_model, preprocessing
from sklearn.linear_model import Perceptron

from benchmarks import workloads
from benchmarks.measure import race, show
from rosenblatt import Learner, PerceptronClassifier, train

FIRST = 200
"""The rows that every learner is given before it is tested."""


def drifting(rows, change_at, noise=0.0):
    rng = np.random.default_rng(0)
    X, rules = rng.normal(size=(rows, 10)), rng.normal(size=(2, 10))
    y = np.where(np.arange(rows) < change_at, X @ rules[0], X @ rules[1]) > 0
    return X, y ^ (rng.random(rows) < noise)


def one_by_one(name, table):
    labels, rows = table[:, -1].to_list(), table[:, :-1].to_dicts()
    first, later = (
        train(table[:FIRST], boundary="plane"),
        list(zip(rows, labels, strict=True))[FIRST:],
    )

    def ours(memory):
        learner, right = Learner(first, memory=memory), 0
        for row, label in later:
            right += learner.predict_one(row).label == label
            learner.learn_one(row, label)
        return right

    def river():
        model, right = preprocessing.StandardScaler() | linear_model.Perceptron(), 0
        for row, label in zip(rows[:FIRST], labels, strict=False):
            model.learn_one(row, label)
        for row, label in later:
            right += model.predict_one(row) == label
            model.learn_one(row, label)
        return right

    timings = race({"auto": lambda: ours("auto"), "short": lambda: ours(1), "river": river}, 3)
    cells = (
        f"{each.result / len(later):.1%}, {1e6 * each.seconds / len(later):.1f} µs"
        for each in timings.values()
    )
    return [name, *cells]


def in_batches(name, X, y, batch=50):
    def run(model):
        right = []
        for start in range(batch, len(y), batch):
            model.partial_fit(X[start - batch : start], y[start - batch : start], [False, True])
            right.append(model.predict(X[start : start + batch]) == y[start : start + batch])
        return np.concatenate(right)[-len(y) // 2 :].mean()

    contenders = {
        "auto": lambda: run(PerceptronClassifier()),
        "all": lambda: run(PerceptronClassifier(memory=None)),
        "theirs": lambda: run(Perceptron()),
    }
    timings = race(contenders, 1).values()
    return [name, *(f"{t.result:.1%}, {1e6 * t.seconds / len(y):.1f} µs" for t in timings)]


def main(_):
    X, y = drifting(20_000, 10_000)
    rows = [one_by_one("A rule that changes", pl.DataFrame(X).with_columns(label=y))]
    if path := workloads.public_file("elec.csv"):
        rows.append(one_by_one("Electricity prices", pl.read_csv(path, infer_schema_length=None)))
    else:
        rows.append(["Electricity prices", "not run: set PUBLIC_DATA", "", ""])
    header = ["Stream", "`Learner`", "with `memory=1`", "river's scaler and perceptron"]
    show("One raw row at a time: accuracy, and time to predict and learn a row", header, rows)
    rows = [
        in_batches("After a change", X, y),
        in_batches("Steady, with 10% of labels wrong", *drifting(40_000, 40_000, 0.1)),
    ]
    header = ["Second half of the stream", "`partial_fit`", "with `memory=None`", "scikit-learn"]
    show("Batches of 50: accuracy, and time for each row", header, rows)
