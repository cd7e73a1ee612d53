"""The scikit-learn estimator."""

import sys
import time
from collections.abc import Callable
from dataclasses import fields
from numbers import Integral
from operator import is_
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_random_state, column_or_1d
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from rosenblatt.engine import scoring
from rosenblatt.engine.blocks import Blocks
from rosenblatt.engine.passes import Block
from rosenblatt.engine.rows import check_indices, usable
from rosenblatt.engine.rule import check_class_weight, needs_moments
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.state import Plane
from rosenblatt.engine.stream import carry_on
from rosenblatt.engine.trainer import Trainer
from rosenblatt.errors import RosenblattError, listing


class PerceptronClassifier(ClassifierMixin, BaseEstimator):
    """A perceptron that needs no tuning and no scaler in front.

    A row causes an update when `y * score <= margin`. With two classes, the second is predicted
    when `score > 0`. With more, the true class's weights rise and its best rival's fall. A score is
    a distance, not a probability: use `CalibratedClassifierCV` for `predict_proba`.

    Parameters
    ----------
    variant : {"averaged", "classic", "pocket"}
        Return the average of all the weights held, the last ones, or the best ones looked at.
    margin : float or "auto"
        "auto" is 0 for classic and pocket. For averaged it is `eta0`, and updates are sized so
        that it equals twice the mean squared length of a scaled row.
    standardize : bool
        Learn as if the columns were on one scale. `coef_` is in the caller's units either way.
    max_iter : int
        The most epochs to run.
    n_iter_no_change : int, "auto" or None
        Stop after this many epochs without 1% fewer updates. "auto" is 5, rising to 500 on tiny
        data. None never stops for that reason.
    eta0 : float
        The learning rate. Unless `margin` is a number above 0, it only scales the weights.
    shuffle : bool
        Visit the rows in a new order each epoch.
    random_state : int, RandomState or None
        Seeds the order.
    fit_intercept : bool
        Learn a bias.
    class_weight : dict, "balanced" or None
        Multiplies the size of each class's updates.
    warm_start : bool
        Make `fit` start from the present `coef_` and `intercept_`.
    n_jobs : int or None
        Threads for the work beside learning; None uses up to four. It never changes the result.
    verbose : int
        Print progress on standard error.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes
    n_iter_ : int
        The epochs run. Each call of `partial_fit` adds one.
    history_ : list of (epoch, mistakes, updates)
        Past 1,000 epochs, evenly spaced ones and the last.
    stop_reason_ : {"converged", "plateau", "max_epochs"}
        "converged" means that the returned model gets every training row right.

    Examples
    --------
    >>> inputs, nand = [[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, 1, 0]
    >>> model = PerceptronClassifier().fit(inputs, nand)
    >>> model.predict(inputs).tolist(), model.stop_reason_
    ([1, 1, 1, 0], 'converged')
    """

    def __init__(
        self,
        *,
        variant: str = "averaged",
        margin: float | str = "auto",
        standardize: bool = True,
        max_iter: int = 1000,
        n_iter_no_change: int | str | None = "auto",
        eta0: float = 1.0,
        shuffle: bool = True,
        random_state: Any = 0,
        fit_intercept: bool = True,
        class_weight: dict[Any, float] | str | None = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self.variant = variant
        self.margin = margin
        self.standardize = standardize
        self.max_iter = max_iter
        self.n_iter_no_change = n_iter_no_change
        self.eta0 = eta0
        self.shuffle = shuffle
        self.random_state = random_state
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from `X`. A C-ordered float array or a CSR matrix is not copied."""
        settings, warm = self._settings(), self.warm_start and hasattr(self, "coef_")
        matrix, (classes, labels) = _matrix(X), _classes(y)
        data = self._data(matrix, labels, sample_weight)
        if len(classes) < 2:
            raise RosenblattError(f"y has only one class, {listing(classes)}. Two are needed.")
        check_class_weight(settings, classes.tolist())
        if warm:
            validate_data(self, X, reset=False, skip_check_array=True)
            if not np.array_equal(classes, self.classes_):
                raise RosenblattError(
                    f"warm_start needs the same classes as before ({listing(self.classes_)}), not "
                    f"{listing(classes)}. Use partial_fit to add classes."
                )
        moments = data.moments() if needs_moments(settings) else None
        start = self._plane() if warm else None
        trainer = Trainer.start(settings, classes.tolist(), moments, data, start)
        plane, reason = trainer.run(data, self._reporter())
        validate_data(self, X, reset=True, skip_check_array=True)
        return self._keep(classes, trainer, plane, reason)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Make one pass over more rows. Scaling adapts, and new classes may turn up at any time."""
        trainer, matrix, (found, labels) = getattr(self, "_trainer", None), _matrix(X), _classes(y)
        known = [found] if classes is None else [found, _classes(classes)[0]]
        validate_data(self, X, reset=trainer is None, skip_check_array=True)
        if trainer is not None:
            known.append(self.classes_)
        if len({isinstance(each[0], str) for each in known}) > 1:
            raise RosenblattError("The labels mix text and numbers. Give them all one type.")
        declared, classes = classes is not None, np.unique(np.concatenate(known))
        if declared:
            check_class_weight(self._settings(), classes.tolist())
        if trainer is not None and not all(map(is_, (self.coef_, self.intercept_), self._given)):
            trainer = trainer.restarted(self._plane())
        data = self._data(matrix, np.searchsorted(classes, found)[labels], sample_weight)
        trainer = carry_on(trainer, self._settings(), classes.tolist(), data)
        return self._keep(classes, trainer, trainer.step(data), "max_epochs")

    def decision_function(self, X: Any) -> np.ndarray:
        """One score a row for two classes, else one for each class."""
        scores = scoring.scores(self._fitted_matrix(X), self._plane(), self._threads())
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class. A tie goes to the earlier one in `classes_`."""
        guesses = scoring.guesses(self._fitted_matrix(X), self._plane(), self._threads())
        return self.classes_.take(guesses, mode="clip")  # a stream may have shown only one class

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def _settings(self) -> Settings:
        given = {field.name: getattr(self, field.name) for field in fields(Settings)}
        if not isinstance(self.random_state, Integral):
            given["random_state"] = check_random_state(self.random_state).randint(2**31)
        return Settings(**given)

    def _threads(self) -> int | None:
        if self.n_jobs is None:
            return None
        if not isinstance(self.n_jobs, Integral) or self.n_jobs == 0:
            raise RosenblattError(f"n_jobs must be a whole number but 0, not {self.n_jobs!r}.")
        return effective_n_jobs(self.n_jobs)

    def _plane(self) -> Plane:
        plane = Plane(np.asarray(self.coef_), np.asarray(self.intercept_))
        if plane.weights.shape != (len(plane.bias), self.n_features_in_):
            raise RosenblattError("coef_ and intercept_ no longer have the shapes that fit gave.")
        return plane

    def _fitted_matrix(self, X: Any) -> Any:
        if not hasattr(self, "coef_"):
            check_is_fitted(self)
        plain = type(X) is np.ndarray and not hasattr(self, "feature_names_in_")
        if not (plain and X.shape[1:] == (self.n_features_in_,)):
            if len(getattr(X, "shape", ())) != 2:
                X = _matrix(X)
            validate_data(self, X, reset=False, skip_check_array=True)
        return _matrix(X)

    def _data(self, matrix: Any, labels: np.ndarray, sample_weight: Any) -> Blocks:
        if len(labels) != matrix.shape[0]:
            raise RosenblattError(f"X has {matrix.shape[0]} rows but y has {len(labels)} labels.")
        if sample_weight is not None:
            if np.isscalar(sample_weight):
                sample_weight = np.full(len(labels), sample_weight)
            sample_weight = check_array(
                sample_weight,
                dtype=np.float64,
                ensure_2d=False,
                ensure_non_negative=True,
                input_name="sample_weight",
            )
            if sample_weight.shape != labels.shape:
                raise RosenblattError(
                    f"sample_weight needs one number for each of {len(labels)} rows."
                )
        block = Block(matrix, labels.astype(np.int32, copy=False), sample_weight)
        return Blocks.of(block, self._threads())

    def _keep(self, classes: np.ndarray, trainer: Trainer, plane: Plane, reason: str) -> Self:
        """Nothing changes until training has succeeded, so bad input loses nothing."""
        self._trainer, self.classes_, self.stop_reason_ = trainer, classes, reason
        self.coef_, self.intercept_ = self._given = plane
        self.n_iter_, self.history_ = trainer.history.epochs, trainer.history.kept
        return self

    def _reporter(self) -> Callable[[Trainer], None]:
        started, told = time.perf_counter(), 0

        def report(trainer: Trainer) -> None:
            nonlocal told
            for epoch, mistakes, updates in trainer.history.kept if self.verbose else ():
                if epoch > told:
                    told, seconds = epoch, time.perf_counter() - started
                    line = f"Epoch {epoch}: {mistakes} mistakes, {updates} updates, {seconds:.2f} s"
                    print(line, file=sys.stderr)

        return report


def _matrix(X: Any) -> Any:
    """Kernels find NaN and infinity as they read, so there is no pass for that here."""
    ready = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in (np.float32, np.float64)
    if not ready:
        X = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
    if sparse.issparse(X):
        check_indices(X)
    return usable(X)


def _classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels in order, and each row's position among them."""
    if y is None:
        raise RosenblattError(
            "PerceptronClassifier requires y to be passed, but the target y is None."
        )
    y = column_or_1d(y, warn=True)
    if y.dtype.kind in "iu" and len(y) and y.min() >= 0 and y.max() < 2**16:
        present = np.bincount(y.astype(np.intp, copy=False)) > 0  # far quicker than sorting
        return np.flatnonzero(present).astype(y.dtype), (np.cumsum(present, dtype=np.int32) - 1)[y]
    try:
        classes = np.unique(y)
    except TypeError as error:
        raise RosenblattError("y has missing labels, or mixes text and numbers.") from error
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise RosenblattError("y contains NaN or infinity. Drop the rows that have no label.")
    kind = type_of_target(classes, input_name="y")
    if kind not in ("binary", "multiclass"):
        raise RosenblattError(
            f"Unknown label type: {kind}. Give classes, as whole numbers or text."
        )
    return classes, np.searchsorted(classes, y)
