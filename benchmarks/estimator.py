"""The estimator's other promises: epochs, tiny data, memory, growth, prediction and Ctrl-C."""

import gzip
import os
import signal
import threading
import time
import tracemalloc
from pathlib import Path

import numba
import numpy as np
from sklearn.linear_model import Perceptron

from benchmarks import peers, workloads
from benchmarks.fit import CLASSIC
from benchmarks.measure import race, show
from rosenblatt import PerceptronClassifier

FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
IN_ORDER = {**CLASSIC, "shuffle": False, "n_iter_no_change": None}


def on_workload(name, data):
    X, y = data.X, data.y
    ours, theirs = PerceptronClassifier(max_iter=5).fit(X, y), peers.scikit_learn(X, y)
    batch = race({"ours": lambda: ours.predict(X), "theirs": lambda: theirs.predict(X)})
    row = X[:1]
    single = race({"ours": lambda: ours.predict(row), "theirs": lambda: theirs.predict(row)}, 300)
    tracemalloc.start()
    PerceptronClassifier(max_iter=5).fit(X, y)
    added = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = X.nbytes if isinstance(X, np.ndarray) else X.data.nbytes + X.indices.nbytes
    ratios = (f"{each['theirs'].seconds / each['ours'].seconds:.1f}×" for each in (batch, single))
    return [name, *ratios, f"{added / size:.0%}"]


def epoch_against_a_read(dtype):
    data = workloads.dense(500_000, 100, dtype=dtype)
    timings = race(
        {
            "fit": lambda: PerceptronClassifier(max_iter=10, **IN_ORDER).fit(data.X, data.y),
            "reads": lambda: [peers.plain_read(data.X) for _ in range(10)],
        }
    )
    ratio = timings["fit"].seconds / timings["reads"].seconds
    return [f"An unshuffled {dtype.__name__} epoch, against a plain read", f"{ratio:.2f}×"]


def growth():
    small, large = workloads.dense(500_000, 100), workloads.dense(5_000_000, 100)
    timings = race(
        {
            "small": lambda: PerceptronClassifier(max_iter=5).fit(small.X, small.y),
            "large": lambda: PerceptronClassifier(max_iter=5).fit(large.X, large.y),
        }
    )
    yield [
        "Time for ten times the rows",
        f"{timings['large'].seconds / timings['small'].seconds:.1f}×",
    ]

    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    started = time.perf_counter()
    try:
        PerceptronClassifier(n_iter_no_change=None).fit(large.X, large.y)
    except KeyboardInterrupt:
        yield ["Ctrl-C on 5,000,000 rows", f"{time.perf_counter() - started - 1:.2f} s"]


def sorted_by_class():
    data = workloads.dense(500_000, 100)
    order = np.argsort(data.y, kind="stable")
    X, y = data.X[order], data.y[order]
    timings = race(
        {
            "sorted": lambda: PerceptronClassifier(max_iter=5).fit(X, y),
            "mixed": lambda: PerceptronClassifier(max_iter=5).fit(data.X, data.y),
        }
    )
    scores = [each.result.score(data.X_test, data.y_test) for each in timings.values()]
    slower = timings["sorted"].seconds / timings["mixed"].seconds
    result = f"{scores[0]:.2%} against {scores[1]:.2%}, in {slower:.1f}× the time"
    return ["Rows sorted by class, against mixed ones", result]


@numba.njit(fastmath={"reassoc", "contract", "nsz"})
def bare_loop(X, signs):
    weights, bias, epochs, wrong = np.zeros(X.shape[1]), 0.0, 0, True
    while wrong:
        epochs, wrong = epochs + 1, False
        for row in range(len(X)):
            score = bias
            for column in range(X.shape[1]):
                score += weights[column] * X[row, column]
            if signs[row] * score <= 0:
                for column in range(X.shape[1]):
                    weights[column] += signs[row] * X[row, column]
                bias, wrong = bias + signs[row], True
    return epochs


def sonar(path):
    cells = np.loadtxt(path, str, delimiter=",")
    X, y = cells[:, :-1].astype(float), cells[:, -1] == "R"
    timings = race(
        {
            "ours": lambda: PerceptronClassifier(max_iter=10**6, **IN_ORDER).fit(X, y),
            "bare": lambda: bare_loop(X, 2.0 * y - 1),
        },
        rounds=3,
    )
    model, ratio = timings["ours"].result, timings["ours"].seconds / timings["bare"].seconds
    result = f"{ratio:.2f}×; {model.stop_reason_} after {model.n_iter_:,} epochs"
    return ["Sonar, against a bare compiled loop", result]


def fashion():
    def read(name, header):
        return np.frombuffer(gzip.decompress((FASHION / f"{name}-ubyte.gz").read_bytes()), "u1")[
            header:
        ]

    X, X_test = (read(f"{part}-images-idx3", 16).reshape(-1, 784) for part in ("train", "t10k"))
    y, y_test = (read(f"{part}-labels-idx1", 8) for part in ("train", "t10k"))
    X = X.astype(np.float32)
    timings = race(
        {
            "ours": lambda: PerceptronClassifier().fit(X, y),
            "theirs": lambda: Perceptron(n_jobs=2).fit(X, y),
        },
        rounds=1,
    )
    scores = (
        f"{t.result.score(X_test, y_test):.1%} in {t.seconds:.1f} s" for t in timings.values()
    )
    return ["Fashion-MNIST with defaults, against scikit-learn's", " against ".join(scores)]


def main(_):
    rows = [on_workload(name, make()) for name, make in workloads.WORKLOADS.items()]
    header = ["Workload", "Predicting a batch", "One row", "Memory that `fit` adds"]
    show("Prediction, as times faster than scikit-learn, and memory", header, rows)
    rows = [epoch_against_a_read(np.float32), epoch_against_a_read(np.float64)]
    rows += [*growth(), sorted_by_class()]
    rows.append(fashion() if FASHION.is_dir() else ["Fashion-MNIST", "not run: set FASHION_MNIST"])
    path = workloads.public_file("sonar.csv")
    rows.append(sonar(path) if path else ["Sonar", "not run: set PUBLIC_DATA"])
    show("The estimator", ["Measure", "Result"], rows)
