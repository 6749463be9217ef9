"""The ways to cut, as scikit-learn transformers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from histsim.columns import UNSEEN, Columns, encode_target, interval_labels
from histsim.cuts.entropy import entropy_cuts
from histsim.cuts.md import md_cuts
from histsim.cuts.segmentation import ValleyRule, valley_cuts
from histsim.cuts.selection import at_valleys
from histsim.time_columns import round_times

ENCODINGS = ("ordinal", "labels")


class Discretizer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """What all four share. Numbers and times are cut; the others keep their categories.

    After ``fit``, ``cuts_`` has a sorted array per column (empty if it is not cut) and
    ``labels_`` the text of each code per column. An interval holds its lower end, and the
    cuts of dates and durations are in seconds.
    ``transform`` gives codes as floats, with NaN for missing and -1 for a new category; with
    ``encode="labels"`` it gives the texts, with None for both.
    """

    encode: str
    _supervised = True

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the cuts of a table ``X`` whose rows have the classes ``y``."""
        if self.encode not in ENCODINGS:
            raise ValueError(f"encode must be one of {ENCODINGS}, not {self.encode!r}")
        columns = Columns.learn(X, getattr(self, "ignore_identifiers", False))
        matrix = columns.encode(X)
        codes = encode_target(X, y, len(matrix))[1] if self._supervised else np.empty(0)
        numeric = [j for j, known in enumerate(columns.categories) if known is None]
        numbers = matrix if len(numeric) == matrix.shape[1] else matrix[:, numeric]
        found = dict(zip(numeric, self._find_cuts(numbers, codes), strict=True))
        for name, form in columns.times.items():
            j = columns.names.index(name)
            found[j] = np.unique(round_times(found[j], matrix[:, j], form))
        columns.describe(self)
        self.cuts_ = [found.get(j, np.empty(0)) for j in range(matrix.shape[1])]
        self.labels_ = [
            interval_labels(cuts, columns.times.get(name)) if known is None else list(known)
            for name, cuts, known in zip(columns.names, self.cuts_, columns.categories, strict=True)
        ]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Each value's interval or category."""
        check_is_fitted(self)
        matrix = self.columns_.encode(X, type(self).__name__)
        result = np.empty(matrix.shape, object if self.encode == "labels" else float, order="F")
        for j, values in enumerate(matrix.T):
            codes = values
            if j in self.columns_.ignored:
                codes = np.zeros_like(values)
            elif self.columns_.categories[j] is None:
                codes = np.where(
                    np.isnan(values), np.nan, self.cuts_[j].searchsorted(values, "right")
                )
            if self.encode == "labels":
                texts = np.array([*self.labels_[j], None], dtype=object)
                codes = texts[np.nan_to_num(codes, nan=UNSEEN).astype(np.intp)]
            result[:, j] = codes
        return result

    def _find_cuts(self, numbers: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = self._supervised
        tags.transformer_tags.preserves_dtype = ["float64"] if self.encode == "ordinal" else []
        return tags


# A dataclass writes the constructor; scikit-learn's own repr and comparison stay.
@dataclass(kw_only=True, repr=False, eq=False)
class MDDiscretizer(Discretizer):
    """Few cuts that together separate all rows that can be; see ``histsim.cuts.md.md_sequence``.

    max_cuts : stop after so many cuts, in all columns together. None goes on to the end.
    ignore_identifiers : make one interval, with a warning, of a column that only names or counts
        the rows. Row numbers that follow the classes would otherwise win every cut.
    encode : "ordinal" for each interval's number, or "labels" for its text.

    >>> MDDiscretizer().fit([[1, 1], [1, 2], [3, 1], [3, 2]], ["a", "a", "a", "b"]).labels_
    [['< 2', '>= 2'], ['< 1.5', '>= 1.5']]
    """

    max_cuts: int | None = None
    ignore_identifiers: bool = True
    encode: str = "ordinal"

    def _find_cuts(self, numbers: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        return md_cuts(numbers, y, self.max_cuts)


@dataclass(kw_only=True, repr=False, eq=False)
class CutSelectionDiscretizer(Discretizer):
    """The Cuts Selection Method: for each valley of a column's histogram, the nearest MD cut.

    rule, k, bins : how valleys are found, as in ``SegmentationDiscretizer``.
    unmatched : "keep" all MD cuts of a column where none is selected, or "drop" them.
    ignore_identifiers, encode : as in ``MDDiscretizer``.

    >>> from sklearn.datasets import load_iris
    >>> CutSelectionDiscretizer().fit(*load_iris(return_X_y=True)).cuts_[2].tolist()
    [2.45]
    """

    rule: ValleyRule = "printed"
    k: float = 1.2
    bins: int | None = None
    unmatched: str = "keep"
    ignore_identifiers: bool = True
    encode: str = "ordinal"

    def _find_cuts(self, numbers: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        how = {"rule": self.rule, "k": self.k, "bins": self.bins}
        return at_valleys(numbers, md_cuts(numbers, y), self.unmatched, **how)


@dataclass(kw_only=True, repr=False, eq=False)
class EntropyDiscretizer(Discretizer):
    """Cuts that lower the classes' entropy; see ``histsim.cuts.entropy.entropy_cuts``.

    criterion : whose test says whether a cut pays for itself, "fayyad-irani" or "kononenko".
    encode : "ordinal" for each interval's number, or "labels" for its text.

    >>> from sklearn.datasets import load_iris
    >>> EntropyDiscretizer().fit(*load_iris(return_X_y=True)).labels_[0]
    ['< 5.55', '[5.55, 6.15)', '>= 6.15']
    """

    criterion: str = "fayyad-irani"
    encode: str = "ordinal"

    def _find_cuts(self, numbers: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        return entropy_cuts(numbers, y, self.criterion)


@dataclass(kw_only=True, repr=False, eq=False)
class SegmentationDiscretizer(Discretizer):
    """A cut in each valley of each column's histogram. It needs no classes.

    rule : the paper's test for valleys, "printed"; ours, "guarded"; or a function from a column's
        values to a list of ``Valley``. See ``histsim.cuts.segmentation.valleys``.
    k : how many times as high as a valley its peaks must be.
    bins : the number of bins in a histogram. None leaves it to the rule.
    encode : "ordinal" for each interval's number, or "labels" for its text.

    >>> from sklearn.datasets import load_iris
    >>> SegmentationDiscretizer().fit(load_iris().data).labels_[2]
    ['< 2.45', '>= 2.45']
    """

    rule: ValleyRule = "printed"
    k: float = 1.2
    bins: int | None = None
    encode: str = "ordinal"
    _supervised = False

    def _find_cuts(self, numbers: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        return [valley_cuts(values, self.rule, self.k, self.bins) for values in numbers.T]
