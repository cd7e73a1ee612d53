"""Whole processes: starting up, and from a file to a saved model in five epochs."""

import os
import pickle

import numpy as np
import pandas
import polars as pl
from sklearn.datasets import load_iris

import rosenblatt
from benchmarks import peers, workloads
from benchmarks.measure import ROSENBLATT, process, race, script, show

PANDAS = """
import pickle, sys, pandas
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
table = pandas.read_csv(sys.argv[1])
model = make_pipeline(StandardScaler(), Perceptron(max_iter=5, tol=None))
pickle.dump(model.fit(table.iloc[:, :-1], table.iloc[:, -1]), open(sys.argv[2], "wb"))
"""
SVMLIGHT = """
import pickle, sys
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import Perceptron
X, y = load_svmlight_file(sys.argv[1], n_features=2**18, zero_based=False)
X.indices, X.indptr = X.indices.astype("int32"), X.indptr.astype("int32")
pickle.dump(Perceptron(max_iter=5, tol=None).fit(X, y), open(sys.argv[2], "wb"))
"""
VOWPAL_WABBIT = "import sys, vowpalwabbit; vowpalwabbit.Workspace(arg_list=sys.argv[1:]).finish()"


def train(path, *flags, env=None):
    return process(*ROSENBLATT, "train", path, "-o", path.with_name("ours"), *flags, env=env)


def start_up(folder):
    iris, path = load_iris(), folder / "iris.data"
    table = pl.DataFrame(iris.data).with_columns(name=iris.target_names[iris.target])
    table.write_csv(path, include_header=False)
    timings = race(
        {
            '`python -c "import numpy"`': lambda: script("import numpy"),
            "`rosenblatt --help`": lambda: process(*ROSENBLATT, "--help"),
            "pandas and scikit-learn on iris": lambda: script(PANDAS, path, folder / "theirs"),
            "`rosenblatt train` on iris": lambda: train(path),
        },
        rounds=9,
    )
    uncached = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "empty")}
    timings["The same, compiling on the first run"] = train(path, env=uncached)
    show(
        "Starting up", ["Process", "Time"], [[n, f"{t.seconds:.2f} s"] for n, t in timings.items()]
    )


def rows_of(name, timings, accuracies):
    for (who, timing), accuracy in zip(timings.items(), accuracies, strict=True):
        ratio = timings["scikit-learn"].seconds / timing.seconds
        figures = f"{timing.seconds:.1f} s", f"{ratio:.1f}×", f"{timing.megabytes:,.0f} MB"
        yield [name, who, *figures, f"{accuracy:.1%}"]


def from_csv(folder):
    path, theirs = folder / "table.csv", folder / "theirs"
    *parts, held_out = workloads.table_parts(520_000)
    workloads.write_csv(path, parts)
    timings = race(
        {
            "Rosenblatt": lambda: train(path, "--epochs", 5),
            "scikit-learn": lambda: script(PANDAS, path, theirs),
        },
        rounds=3,
    )
    X, y = held_out.drop("label").to_pandas(), held_out["label"]
    ours = rosenblatt.load(folder / "ours").evaluate(held_out).accuracy
    accuracies = [ours, pickle.loads(theirs.read_bytes()).score(X, y)]
    return rows_of("CSV, 500,000 × 100", timings, accuracies)


def from_svmlight(folder):
    path, theirs, data = folder / "rows.svm", folder / "theirs", workloads.zipf(400_000)
    workloads.write_pairs(path, data.X, data.y)
    workloads.write_pairs(folder / "test.svm", data.X_test, data.y_test)
    wabbit = peers.VowpalWabbit(data, folder)
    timings = race(
        {
            "Rosenblatt": lambda: train(path, "--epochs", 5),
            "scikit-learn": lambda: script(SVMLIGHT, path, theirs),
            "Vowpal Wabbit": lambda: script(VOWPAL_WABBIT, *wabbit.arguments),
        },
        rounds=3,
    )
    accuracies = [
        rosenblatt.load(folder / "ours").evaluate(folder / "test.svm").accuracy,
        np.mean(pickle.loads(theirs.read_bytes()).predict(data.X_test) == data.y_test),
        wabbit.accuracy(),
    ]
    return rows_of("svmlight, 400,000 rows", timings, accuracies)


def from_texts(folder):
    """In one process, since the peer's imports would be much of its time."""
    path, frame = folder / "texts.csv", workloads.texts(120_000)
    frame[:100_000].write_csv(path)
    new = frame[100_000:]

    def svm(grams):
        table = pandas.read_csv(path)
        return peers.text_svm(grams).fit(table.text, table.label)

    contenders = {
        "Rosenblatt": lambda: rosenblatt.train(path),
        "TF-IDF of words and pairs, and LinearSVC": lambda: svm(False),
        "The same with character grams": lambda: svm(True),
    }
    timings = race(contenders, rounds=1)
    ours, *theirs = (timing.result for timing in timings.values())
    accuracies = [
        ours.evaluate(new).accuracy,
        *(each.score(new["text"], new["label"]) for each in theirs),
    ]
    rows = [
        [who, f"{timing.seconds:.1f} s", f"{accuracy:.1%}"]
        for (who, timing), accuracy in zip(timings.items(), accuracies, strict=True)
    ]
    show("100,000 short texts to a model", ["Tool", "Time", "Held-out accuracy"], rows)


def main(folder):
    start_up(folder)
    header = ["File", "Tool", "Time", "Against scikit-learn", "Peak memory", "Held-out accuracy"]
    show("From a file to a saved model", header, [*from_csv(folder), *from_svmlight(folder)])
    from_texts(folder)
