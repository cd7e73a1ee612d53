"""Order, statistics and history, each against a plain computation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from rosenblatt.engine.history import MOST_KEPT, History
from rosenblatt.engine.moments import measure
from rosenblatt.engine.order import shuffle
from rosenblatt.engine.passes import Block


@given(st.integers(1, 3000), st.sampled_from([1, 7, 64]), st.integers(0, 2**62))
def test_a_shuffle_visits_every_row_once(rows, run, seed):
    order = np.zeros(rows, np.uint32)
    shuffle(order, run, seed, 3)
    assert sorted(order) == list(range(rows))


def test_every_order_is_about_as_likely():
    order, seen = np.zeros(3, np.uint32), []
    for epoch in range(6000):
        shuffle(order, 1, 0, epoch)
        seen.append(tuple(order))
    counts = np.unique(seen, axis=0, return_counts=True)[1]
    assert len(counts) == 6 and 880 < counts.min() <= counts.max() < 1120


def test_only_mixed_rows_are_shuffled_in_runs():
    labels = np.random.default_rng(0).integers(3, size=100_000)
    assert Block(None, labels).run > 1
    assert Block(None, np.sort(labels)).run == Block(None, np.repeat(labels[:20_000], 5)).run == 1


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
@given(st.integers(0, 2**32), st.integers(2, 50), st.sampled_from([1e-200, 1, 1e200]))
def test_merged_moments_equal_numpys(storage, seed, rows, unit):
    rng = np.random.default_rng(seed)
    X = rng.normal([0, 0, 5, 1e9, 0, 0], 1, (rows, 6)) * (rng.random((rows, 6)) < 0.8)
    cut = rng.integers(1, rows)
    first, second = (measure(storage(part * unit), None, 1) for part in (X[:cut], X[cut:]))
    moments = first.merge(second)
    assert moments.rows == rows and (moments.nonzero == np.count_nonzero(X, axis=0)).all()
    np.testing.assert_allclose(moments.mean / unit, X.mean(axis=0), rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(moments.deviation / unit, X.std(axis=0), rtol=1e-5, atol=1e-12)


@given(st.integers(0, 2**32), st.integers(1, 5000))
def test_history_is_the_same_however_epochs_are_grouped(seed, epochs):
    rng = np.random.default_rng(seed)
    tallies = rng.integers(1, 200, (epochs, 2))
    history = History()
    for group in np.split(tallies, np.unique(rng.integers(1, epochs + 1, 6))):
        if len(group):
            history.record(group, 0.01)
    fewest, stale = np.inf, 0
    for updates in tallies[:, 1]:
        stale, fewest = 0 if updates < 0.99 * fewest else stale + 1, min(fewest, updates)
    assert (history.epochs, history.since_progress) == (epochs, stale)
    assert min(epochs, MOST_KEPT // 2) <= len(history.kept) <= MOST_KEPT + 1
    assert all([*each[1:]] == tallies[each.epoch - 1].tolist() for each in history.kept)
