"""`train` as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from rosenblatt.errors import RosenblattError, listing, option
from rosenblatt.reading.tables.frames import label_series
from rosenblatt.training import train


class AutoPerceptron(ClassifierMixin, BaseEstimator):
    """Takes raw frames, with gaps, categories, dates and text, and any option of `train`.

    Attributes
    ----------
    model_ : Model
        What `train` returned, to inspect, save or export.
    classes_ : ndarray
        The labels, in the order of the columns of `predict_proba`.

    Examples
    --------
    >>> rows = [{"colour": "red"}, {"colour": "yellow"}]
    >>> AutoPerceptron(seed=1).fit(rows, ["apple", "lemon"]).predict(rows[:1]).tolist()
    ['apple']
    """

    def __init__(self, **options: Any) -> None:
        self.options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self.options)

    def set_params(self, **options: Any) -> Self:
        self.options = self.options | options
        return self

    def __repr__(self, *_: Any, **__: Any) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"AutoPerceptron({given})"

    def fit(self, X: Any, y: Any) -> Self:
        if "positive" in self.options:
            raise RosenblattError(
                f"An estimator predicts the labels of y. In place of {option('positive')}, fit it "
                "to y == label.",
                "option",
            )
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        model = self.model_ = train(X, labels, **self.options)
        # The model orders and merges labels by what they spell, which scikit-learn does not.
        self._columns = model.classes.codes(label_series(self.classes_, len(self.classes_)))
        if len(set(self._columns.tolist()) - {-1}) < len(self.classes_):
            raise RosenblattError(
                f"Some of the labels {listing(self.classes_)} mean the same, or no label. Spell "
                "each class in one way."
            )
        if hasattr(X, "columns"):
            self.feature_names_in_ = np.asarray(X.columns, object)
        if getattr(X, "ndim", 2) == 2 and hasattr(X, "shape"):
            self.n_features_in_ = X.shape[1]
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.classes_[np.argsort(self._columns)[self.model_.scores(X).argmax(axis=1)]]

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict_proba(X)[:, self._columns]

    def decision_function(self, X: Any) -> np.ndarray:
        """The second class's score, or with more classes a column for each."""
        check_is_fitted(self)
        scores = self.model_.scores(X)[:, self._columns]
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.string = inputs.categorical = inputs.sparse = True
        return tags
