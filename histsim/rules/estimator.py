"""What makes a rule model a scikit-learn classifier. The commands do without it, to start fast."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from histsim.columns import check_row_order
from histsim.settings import count


class Estimator(ClassifierMixin, BaseEstimator):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows predicted correctly; an abstention counts as wrong."""
        check_row_order(X, y, "y")
        check_row_order(X, sample_weight, "sample_weight")
        predicted, actual = self.predict(X), np.ravel(y)
        if len(actual) != len(predicted):
            raise ValueError(f"X has {count(len(predicted))} but y has {len(actual)}")
        if isinstance(self.classes_[0], str):
            actual = actual.astype(str)
        return float(np.average(predicted == actual, weights=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
