"""The other perceptrons, each run for five epochs as its own documentation suggests."""

import time

import mlpack
import numpy as np
import vowpalwabbit
from river import linear_model, multiclass
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from benchmarks.measure import Timing
from benchmarks.workloads import write_pairs

EPOCHS = 5
RIVER_ROWS = 500


def scikit_learn(X, y):
    return Perceptron(max_iter=EPOCHS, tol=None, n_jobs=2).fit(X, y)


def plain_read(X):
    """The least that an epoch can cost: every stored byte, once, on one core."""
    arrays = (X.data, X.indices) if sparse.issparse(X) else (X,)
    return [array.view(np.uint32).max() for array in arrays]


def with_mlpack(data):
    """Returns the time and the held-out accuracy, as do the functions below."""
    X, started = data.X.astype(np.float64), time.perf_counter()
    model = mlpack.perceptron(training=X, labels=data.y, max_iterations=EPOCHS)["output_model"]
    seconds = time.perf_counter() - started
    guesses = mlpack.perceptron(input_model=model, test=data.X_test.astype(np.float64))
    return Timing(seconds, np.mean(guesses["predictions"] == data.y_test))


def with_river(data):
    """Learns from a slice; the time is scaled up to all the rows, and the accuracy is not."""

    def dictionaries(X):
        X = sparse.csr_array(X[:RIVER_ROWS])
        rows = zip(
            np.split(X.indices, X.indptr[1:-1]), np.split(X.data, X.indptr[1:-1]), strict=True
        )
        return [dict(zip(keys.tolist(), values.tolist(), strict=True)) for keys, values in rows]

    model, rows = linear_model.Perceptron(), dictionaries(data.X)
    if data.y.max() > 1:
        model = multiclass.OneVsRestClassifier(model)
    started = time.perf_counter()
    for row, label in list(zip(rows, data.y.tolist(), strict=False)) * EPOCHS:
        model.learn_one(row, label)
    seconds = (time.perf_counter() - started) * len(data.y) / RIVER_ROWS
    guesses = [model.predict_one(row) for row in dictionaries(data.X_test)]
    return Timing(seconds, np.mean(guesses == data.y_test[:RIVER_ROWS]))


class VowpalWabbit:
    """From its own text format to a saved model, with hinge loss."""

    def __init__(self, data, folder):
        self.folder, classes = folder, data.y.max() + 1
        self.spelt = np.array([-1, 1]) if classes == 2 else np.arange(1, classes + 1)
        self.truth = self.spelt[data.y_test]
        write_pairs(folder / "train.vw", data.X, self.spelt[data.y], " | ")
        write_pairs(folder / "test.vw", data.X_test, self.truth, " | ")
        bits = max(18, int(np.ceil(np.log2(data.X.shape[1] * (classes if classes > 2 else 1)))))
        self.arguments = [
            *("-d", f"{folder}/train.vw", "-f", f"{folder}/vw.model", "--quiet", "-b", str(bits)),
            *("--loss_function", "hinge", "--passes", str(EPOCHS), "-c", "-k", "--holdout_off"),
            *(["--binary"] if classes == 2 else ["--oaa", str(classes)]),
        ]

    def __call__(self):
        started = time.perf_counter()
        vowpalwabbit.Workspace(arg_list=self.arguments).finish()
        return Timing(time.perf_counter() - started, self.accuracy())

    def accuracy(self):
        folder = self.folder
        testing = ["-t", "-i", f"{folder}/vw.model", "-d", f"{folder}/test.vw", "--quiet"]
        vowpalwabbit.Workspace(arg_list=[*testing, "-p", f"{folder}/guesses"]).finish()
        guesses = np.loadtxt(folder / "guesses")
        return np.mean((np.sign(guesses) if len(self.spelt) == 2 else guesses) == self.truth)


def text_svm(grams):
    """TF-IDF of words, marks and their pairs, and perhaps of character grams, then LinearSVC."""
    options = {"sublinear_tf": True, "min_df": 2}
    parts = [TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]+", **options)]
    if grams:
        parts.append(TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), **options))
    return make_pipeline(make_union(*parts), LinearSVC(C=0.5))
