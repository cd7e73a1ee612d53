"""`partial_fit`: each row once, in order, however the rows are cut into batches."""

import pickle

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import naive_perceptron, noisy_rule
from scipy import sparse
from sklearn import datasets

from rosenblatt import PerceptronClassifier


def drifting(rows, change_at, noise=0.0):
    rng = np.random.default_rng(3)
    X, rules = rng.normal(size=(rows, 10)), rng.normal(size=(2, 10))
    y = np.where(np.arange(rows) < change_at, X @ rules[0], X @ rules[1]) > 0
    return X, y ^ (rng.random(rows) < noise)


def hits(model, X, y, batch=50):
    """Predict each batch but the first, then learn it."""
    right = []
    for start in range(batch, len(y), batch):
        model.partial_fit(X[start - batch : start], y[start - batch : start])
        right += list(model.predict(X[start : start + batch]) == y[start : start + batch])
    return np.array(right)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("variant", ["classic", "averaged"])
def test_equals_a_naive_learner(variant, classes):
    X, y = noisy_rule(300, 7, classes, noise=0.2)
    weight = np.random.default_rng(0).integers(1, 4, 300)
    coef, intercept, updates = naive_perceptron(
        X, y, epochs=1, margin=2, weight=weight, averaged=variant == "averaged"
    )
    model = PerceptronClassifier(variant=variant, margin=2, standardize=False, memory=None)
    model.partial_fit(X, y, range(classes), weight)
    assert model.history_[0].updates == updates[0]
    np.testing.assert_allclose(model.coef_, coef)
    np.testing.assert_allclose(model.intercept_, intercept)


def test_a_memory_is_a_running_average_of_the_weights():
    X, y = noisy_rule(12_000, 3, noise=0.2)  # long enough for the average's factor to start afresh
    weights, average = np.zeros(4), np.zeros(4)
    for seen, (x, sign) in enumerate(zip(np.c_[X, np.ones(len(X))], 2 * y - 1, strict=True), 1):
        weights += sign * x * (sign * (weights @ x) <= 1)
        average += (weights - average) / min(seen, 40)
    model = PerceptronClassifier(margin=1, standardize=False, memory=40).partial_fit(X, y)
    np.testing.assert_allclose([*model.coef_[0], *model.intercept_], average)


@given(
    st.integers(0, 2**32),
    st.sampled_from([2, 3, 7]),
    st.sampled_from([{}, {"memory": 3}, {"class_weight": "balanced"}, {"penalty": "elasticnet"}]),
)
def test_batches_and_storage_do_not_change_the_model(seed, classes, options):
    rng = np.random.default_rng(seed)
    X, y = noisy_rule(200, 8, classes, seed=seed)
    X = (X * np.logspace(-3, 4, 8) + 50) * (rng.random(X.shape) < np.linspace(0.05, 1, 8))
    whole, parts = (PerceptronClassifier(**options) for _ in range(2))
    whole.partial_fit(X, y)
    for rows in np.split(np.arange(200), np.unique(rng.integers(1, 200, 8))):
        storage = sparse.csr_array if rng.random() < 0.5 else np.asarray
        parts = pickle.loads(pickle.dumps(parts)).partial_fit(storage(X[rows]), y[rows])
    assert (whole.coef_ == parts.coef_).all() and (whole.intercept_ == parts.intercept_).all()


def test_the_default_follows_a_change_and_no_memory_does_not():
    X, y = drifting(12_000, 8000)
    assert hits(PerceptronClassifier(), X, y)[8000:].mean() > 0.92
    assert hits(PerceptronClassifier(memory=None), X, y)[8000:].mean() < 0.7


def test_the_default_is_as_steady_as_the_whole_average():
    X, y = drifting(12_000, 12_000, noise=0.1)
    chosen, whole = (hits(PerceptronClassifier(memory=each), X, y) for each in ("auto", None))
    assert chosen.mean() > whole.mean() - 0.003 > 0.87


def test_a_table_sorted_by_class_is_not_taken_for_a_change():
    X, y = datasets.load_wine(return_X_y=True)
    assert PerceptronClassifier().partial_fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("variant", ["averaged", "classic", "pocket"])
@pytest.mark.parametrize("size", [1, 50])
def test_a_stream_scales_itself_and_meets_its_classes(size, variant):
    X, y = noisy_rule(1000, 4, classes=4, noise=0)
    X, y = X * [1e-200, 1, 1e3, 1e200] + [0, 5, 1e12, 0], np.array(["d", "ccc", "a", "bb"])[y]
    stream = PerceptronClassifier(variant=variant)
    for start in range(0, 1000, size):
        stream.partial_fit(X[start : start + size], y[start : start + size].tolist())
    assert stream.classes_.tolist() == ["a", "bb", "ccc", "d"]
    assert stream.score(X, y) > (0.9 if variant == "averaged" else 0.8)


def test_a_few_wrong_rows_do_not_undo_a_fit():
    X, y = noisy_rule(5000, 10, noise=0.1)
    model = PerceptronClassifier().fit(X * 100 + 7, y)
    before = model.predict(X * 100 + 7)
    model.partial_fit(X[:5] * 100 + 7, 1 - y[:5])
    assert (model.predict(X * 100 + 7) == before).mean() > 0.995


def test_a_bad_or_weightless_batch_changes_nothing():
    X, y = noisy_rule(50, 3)
    hurt, spared = (PerceptronClassifier().partial_fit(X, y) for _ in range(2))
    for method in (hurt.partial_fit, hurt.fit):
        with pytest.raises(ValueError, match="NaN"):
            method(np.vstack([X, [0, np.nan, 0]]), [*y, 7])
    assert (hurt.partial_fit(X * 9, 1 - y, sample_weight=0).coef_ == spared.coef_).all()
    assert (hurt.partial_fit(X, y).coef_ == spared.partial_fit(X, y).coef_).all()


def test_learning_goes_on_after_an_overflow():
    X, y = noisy_rule(200, 3, noise=0)
    model = PerceptronClassifier(standardize=False).partial_fit(X, y)
    with pytest.raises(ValueError, match="overflow"):
        model.partial_fit(X * 1e200, y)
    assert model.partial_fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("rows", [1, 2])
def test_weights_assigned_before_the_first_batch_are_used(standardize, rows):
    model = PerceptronClassifier(standardize=standardize)
    model.coef_, model.intercept_ = np.array([[5.0, 4]]), np.ones(1)
    model.partial_fit([[30, 10], [-20, -10]][:rows], [1, 0][:rows], classes=[0, 1])
    np.testing.assert_allclose([*model.coef_[0], *model.intercept_], [5, 4, 1], rtol=0.1)


def test_weights_changed_later_are_used_and_class_weights_are_checked():
    X, y = noisy_rule(500, 5)
    model = PerceptronClassifier().partial_fit(X, y)
    model.coef_ *= -1
    assert model.partial_fit(X[:1], y[:1]).score(X, y) < 0.3
    with pytest.raises(ValueError, match="class_weight"):
        PerceptronClassifier(class_weight={"1": 20}).partial_fit(X, y, classes=[0, 1])


def test_a_stream_goes_on_from_a_memory_mapped_file(tmp_path):
    X, y = noisy_rule(100, 3)
    model = PerceptronClassifier().partial_fit(X, y)
    joblib.dump(model, tmp_path / "model")
    loaded = joblib.load(tmp_path / "model", mmap_mode="r")
    assert (loaded.partial_fit(X, y).coef_ == model.partial_fit(X, y).coef_).all()
