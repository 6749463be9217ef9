"""The one place where a user's table becomes a matrix of numbers, and cuts become labels."""

import sys
import warnings
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from histsim import type_inference as inference
from histsim.settings import count
from histsim.time_columns import format_time, is_form, seconds
from histsim.type_inference import TRUTHS, format_number, is_whole, tidy

MAX_COLUMNS = 10_000
MAX_CLASSES = 1_000
UNSEEN = -1  # the code of a category that training did not meet


@dataclass(frozen=True)
class Columns:
    """What training learnt about a table's columns: enough to read new rows in the same way.

    ``categories`` has None for an ordered column. ``ignored`` lists the identifiers' positions.
    ``named`` says whether the names came with the table, and so are matched in later tables.
    ``times`` has the form of each column of dates or durations, and ``missing`` a column's codes
    for no value, both by name. ``percent`` names those that a file wrote with % signs, if known.

    >>> columns = Columns.learn(pd.DataFrame({"size": [1.5, None], "colour": ["red", "blue"]}))
    >>> columns.encode(pd.DataFrame({"colour": ["red", "pink"], "size": [2, None]})).tolist()
    [[2.0, 1.0], [nan, -1.0]]
    """

    names: tuple[str, ...]
    categories: tuple[tuple[str, ...] | None, ...]
    ignored: tuple[int, ...] = ()
    named: bool = False
    times: dict[str, str] = field(default_factory=dict)
    missing: dict[str, list[str]] = field(default_factory=dict)
    percent: list[str] | None = None

    @classmethod
    def learn(cls, X: Any, ignore_identifiers: bool = False) -> "Columns":
        """Type each column and, on request, set the identifiers aside with a warning."""
        if np.ndim(ignore_identifiers) or isinstance(ignore_identifiers, str):
            raise ValueError("ignore_identifiers is True or False; drop any other column from X")
        frame, named = _as_frame(X), has_names(X)
        if frame.shape[1] > MAX_COLUMNS:
            raise ValueError(f"X has {frame.shape[1]:,} columns; the limit is {MAX_COLUMNS:,}")
        names = tuple(str(label) if named else f"x{label}" for label in frame.columns)
        _refuse_repeats(names)
        types = [inference.column_type(column) for _, column in frame.items()]
        categories, forms = zip(*types, strict=True)
        times = {name: form for name, form in zip(names, forms, strict=True) if form}
        learnt = cls(names, categories, named=named, times=times)
        if not (ignore_identifiers and (ignored := learnt.identifiers(frame))):
            return learnt
        warnings.warn(
            f"left out as identifiers: {[names[j] for j in ignored]}; "
            "pass ignore_identifiers=False to use them",
            stacklevel=2,
        )
        categories = tuple(None if j in ignored else known for j, known in enumerate(categories))
        return replace(learnt, categories=categories, ignored=ignored)

    def identifiers(self, frame: pd.DataFrame) -> tuple[int, ...]:
        """The positions of the training table's columns that only name or count its rows."""
        series = [column for _, column in frame.items()]
        found = tuple(
            j
            for j, column in enumerate(series)
            if self.names[j] not in self.times
            and inference.is_identifier(column, self.categories[j])
        )
        others = (column for j, column in enumerate(series) if j not in found)
        # A table that offers nothing else means these columns to be used.
        return found if found and any(c.nunique(dropna=False) > 1 for c in others) else ()

    def encode(self, X: Any, owner: str = "the model") -> np.ndarray:
        """The table as floats: NaN if missing or ignored, and a code for each category.

        The result may share memory with ``X``. ``owner`` is who speaks in an error.
        """
        frame = _as_frame(X)
        if self.named and has_names(X):
            frame = self._match_names(frame)
        elif self.has_labels:
            problem = f"does not have valid feature names, but {owner} was fitted with"
            warnings.warn(f"X {problem} feature names", stacklevel=3)
        elif has_names(X) and all(isinstance(label, str) for label in frame.columns):
            problem = f"has feature names, but {owner} was fitted without"
            warnings.warn(f"X {problem} feature names", stacklevel=3)
        if frame.shape[1] != len(self.names):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {owner} is expecting "
                f"{len(self.names)} features as input"
            )
        numeric = set(self.categories) == {None} and not (
            self.ignored or self.times or self.missing
        )
        if numeric and all(isinstance(d, np.dtype) and d.kind in "iuf" for d in frame.dtypes):
            matrix = frame.to_numpy(np.float64)
        else:
            matrix = np.full(frame.shape, np.nan, order="F")
            for j, (_, column) in enumerate(frame.items()):
                if j not in self.ignored:
                    matrix[:, j] = self._encode(column, j)
        if np.isinf(matrix).any():
            name = self.names[np.isinf(matrix).any(axis=0).argmax()]
            raise ValueError(f"column {name!r} holds infinity; make it a number or missing (NaN)")
        return matrix

    @property
    def has_labels(self) -> bool:
        """Whether the columns had names, other than the 0, 1, 2 that pandas gives by default."""
        return self.named and self.names != tuple(map(str, range(len(self.names))))

    def _encode(self, column: pd.Series, j: int) -> np.ndarray:
        name, categories = self.names[j], self.categories[j]
        if marks := self.missing.get(name):
            column = column.mask(column.isin([*marks, *pd.to_numeric(marks, errors="coerce")]))
        if categories is None:
            form = self.times.get(name)
            return seconds(column, form) if form else inference.numbers(column)
        codes, texts = inference.factorize(column)
        # The very text comes first, since a saved model may keep "a" and " a" apart.
        exact = {text: code for code, text in enumerate(categories)}
        alike = {"": np.nan} | {_plain(text): code for text, code in exact.items()}
        alike = {"0": alike.get("False", UNSEEN), "1": alike.get("True", UNSEEN)} | alike
        found = (exact.get(text, alike.get(_plain(text), UNSEEN)) for text in texts)
        return np.array([*found, np.nan])[codes]

    def _match_names(self, frame: pd.DataFrame) -> pd.DataFrame:
        given, wanted = [str(label) for label in frame.columns], set(self.names)
        if tuple(given) == self.names:
            return frame
        _refuse_repeats([name for name in given if name in wanted])
        position = {name: j for j, name in enumerate(given)}
        absent = wanted - position.keys() - {self.names[j] for j in self.ignored}
        if absent:
            raise ValueError(f"X lacks columns that were seen in training: {sorted(absent)}")
        return frame.iloc[:, [position.get(name, 0) for name in self.names]]

    def describe(self, estimator: Any) -> None:
        """Give an estimator ``columns_`` and scikit-learn's two attributes about its input."""
        estimator.columns_, estimator.n_features_in_ = self, len(self.names)
        vars(estimator).pop("feature_names_in_", None)
        if self.has_labels:
            estimator.feature_names_in_ = np.array(self.names, dtype=object)

    @classmethod
    def from_dict(cls, stored: Any) -> "Columns":
        """The columns from their fields in JSON's types; anything else is refused."""
        optional: dict[str, Any] = {"times": {}, "missing": {}, "percent": None}
        match optional | stored if isinstance(stored, dict) else None:
            case {
                "names": list(names),
                "categories": list(categories),
                "ignored": list(ignored),
                "named": bool(named),
                "times": dict(times),
                "missing": dict(missing),
                "percent": None | list() as percent,
            } if (
                _distinct_texts(names)
                and 0 < len(names) == len(categories) <= MAX_COLUMNS
                and all(known is None or _distinct_texts(known) for known in categories)
                and all(type(j) is int and 0 <= j < len(names) for j in ignored)
                and all(map(is_form, times.values()))
                and all(map(_distinct_texts, missing.values()))
            ):
                frozen = tuple(None if known is None else tuple(known) for known in categories)
                return cls(tuple(names), frozen, tuple(ignored), named, times, missing, percent)
        raise ValueError("the description of the columns is damaged")


def check_row_order(X: Any, values: Any, name: str) -> None:
    """Rows are paired by position, so refuse a Series whose index would pair them otherwise."""
    if not all(isinstance(each, pd.DataFrame | pd.Series) for each in (X, values)):
        return
    if not X.index.equals(values.index) and values.index.isin(X.index).all():
        raise ValueError(
            f"{name} has the index labels of X, but not in the same order. Pass "
            f"{name}.loc[X.index] to pair the rows by label, or {name}.to_numpy() by position"
        )


def has_names(X: Any) -> bool:
    """Whether ``X`` is a data frame, of pandas or of a library such as Polars."""
    labels = getattr(X, "columns", [None])
    return isinstance(X, pd.DataFrame) or all(isinstance(label, str) for label in labels)


def encode_target(X: Any, y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes in ``y``, and the position among them of each of the rows of ``X``."""
    if y is None:
        raise ValueError("this method requires y to be passed, but the target y is None")
    values = np.asarray(y)
    if values.ndim != 1:
        from sklearn.utils import column_or_1d

        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {count(n_rows)} but y has {len(values)}")
    check_row_order(X, y, "y")
    # NumPy writes a NaN in a list of text as "nan".
    if missing := pd.isna(np.array(y, object) if isinstance(y, list) else values).sum():
        raise ValueError(f"y is missing (NaN) in {count(int(missing))}; leave those rows out")
    if values.dtype == object:
        values = pd.Series(values).infer_objects().to_numpy()
        if values.dtype == object and infer_dtype(values) != "string":
            values = values.astype(str)
    codes, classes = pd.factorize(values, sort=True)
    if values.dtype.kind == "c" or (values.dtype.kind == "f" and not is_whole(classes)):
        raise ValueError(
            "Unknown label type: y is continuous, and cuts and rules need classes. "
            "Group it first (pandas.qcut), or make it text if its values are classes"
        )
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"y has {len(classes):,} classes, so it looks continuous or like an identifier; "
            f"the limit is {MAX_CLASSES:,}"
        )
    return classes.astype(values.dtype), codes


def interval_label(low: float, high: float, time_form: str | None = None) -> str:
    """The interval that holds ``low`` but not ``high``; either may be infinite."""
    write = partial(format_time, form=time_form) if time_form else format_number
    if low == -np.inf:
        return "any" if high == np.inf else f"< {write(high)}"
    return f">= {write(low)}" if high == np.inf else f"[{write(low)}, {write(high)})"


def interval_labels(cuts: Any, time_form: str | None = None) -> list[str]:
    """A label for each interval between sorted cuts. Different cuts never read the same.

    >>> interval_labels([5.55, 6.0])
    ['< 5.55', '[5.55, 6)', '>= 6']
    """
    return [interval_label(*ends, time_form) for ends in pairwise([-np.inf, *cuts, np.inf])]


def _as_frame(X: Any) -> pd.DataFrame:
    """The wording of these errors is the one that scikit-learn's users and checks expect."""
    sparse = sys.modules.get("scipy.sparse")  # whoever has such a matrix has imported it
    if sparse and sparse.issparse(X):
        raise ValueError("sparse input is not supported; pass X.toarray()")
    if has_names(X) and not isinstance(X, pd.DataFrame):
        X = pd.DataFrame({name: np.asarray(X[name]) for name in X.columns})  # each its own type
    elif not isinstance(X, pd.DataFrame):
        X = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asanyarray(X)
        if X.ndim != 2:
            raise ValueError(
                f"X must be a table with rows of equal length, but its shape is {X.shape}. "
                "Reshape your data: X.reshape(-1, 1) makes one column"
            )
        X = pd.DataFrame(X, copy=False)
    if 0 in X.shape:
        lacking = "feature" if len(X) else "sample"
        raise ValueError(
            f"X has 0 {lacking}(s) (shape={X.shape}) while a minimum of 1 is required."
        )
    if any(dtype.kind == "c" for dtype in X.dtypes):
        raise ValueError("Complex data not supported")
    return X


def _plain(text: str) -> str:
    return TRUTHS.get(tidy(text), tidy(text))


def _refuse_repeats(names: Any) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"X has more than one column named {repeated[0]!r}")


def _distinct_texts(items: Any) -> bool:
    texts = isinstance(items, list) and all(isinstance(item, str) for item in items)
    return texts and len(set(items)) == len(items)
