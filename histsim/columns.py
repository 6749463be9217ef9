"""The one place where a user's table becomes a matrix of numbers, and numbers become labels."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_number
from scipy.sparse import issparse

MAX_COLUMNS = 10_000
MAX_CLASSES = 1_000
UNSEEN = -1  # the code of a category that training did not meet

_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_MANY = 20  # distinct values; with fewer, a column's values say little about its purpose
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key|no|nr)\.?$)|[a-z]I[dD]$")


@dataclass(frozen=True)
class Columns:
    """What training learnt about a table's columns: enough to read new rows in the same way.

    ``categories`` has None for a numeric column. ``ignored`` lists the identifiers' positions.
    ``named`` says whether the names came with the table, and so are matched in later tables.

    >>> columns = Columns.learn(pd.DataFrame({"size": [1.5, None], "colour": ["red", "blue"]}))
    >>> columns.encode(pd.DataFrame({"colour": ["red", "pink"], "size": [2, None]})).tolist()
    [[2.0, 1.0], [nan, -1.0]]
    """

    names: tuple[str, ...]
    categories: tuple[tuple[str, ...] | None, ...]
    ignored: tuple[int, ...] = ()
    named: bool = False

    @classmethod
    def learn(cls, X: Any, ignore_identifiers: bool = False) -> "Columns":
        """Tell numbers from categories and, on request, both from row identifiers."""
        frame, named = _as_frame(X), has_names(X)
        if frame.shape[1] > MAX_COLUMNS:
            raise ValueError(f"X has {frame.shape[1]:,} columns; the limit is {MAX_COLUMNS:,}")
        names = tuple(str(label) if named else f"x{label}" for label in frame.columns)
        _refuse_repeats(names)
        series = [column for _, column in frame.items()]
        learnt = cls(names, tuple(map(_categories, series, names)), named=named)
        return learnt._without_identifiers(series) if ignore_identifiers else learnt

    def _without_identifiers(self, series: list[pd.Series]) -> "Columns":
        suspect = list(map(_is_identifier, series, self.names, self.categories))
        others = (column for column, is_id in zip(series, suspect, strict=True) if not is_id)
        if not any(suspect) or not any(column.nunique(dropna=False) > 1 for column in others):
            return self  # a table that offers nothing else means these columns to be used
        categories = tuple(None if suspect[j] else known for j, known in enumerate(self.categories))
        return replace(self, categories=categories, ignored=tuple(np.flatnonzero(suspect).tolist()))

    def encode(self, X: Any, owner: str = "the model") -> np.ndarray:
        """The table as floats: NaN if missing or ignored, and a code for each category.

        The result may share memory with ``X``. ``owner`` is who speaks in an error.
        """
        frame = _as_frame(X)
        if self.named and has_names(X):
            frame = self._match_names(frame)
        if frame.shape[1] != len(self.names):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {owner} is expecting "
                f"{len(self.names)} features as input"
            )
        numeric = all(known is None for known in self.categories) and not self.ignored
        if numeric and all(isinstance(d, np.dtype) and d.kind in "iuf" for d in frame.dtypes):
            matrix = frame.to_numpy(np.float64)
        else:
            matrix = np.full(frame.shape, np.nan, order="F")
            for j, (_, column) in enumerate(frame.items()):
                if j not in self.ignored:
                    matrix[:, j] = _encode(column, self.names[j], self.categories[j])
        if np.isinf(matrix).any():
            name = self.names[np.isinf(matrix).any(axis=0).argmax()]
            raise ValueError(f"column {name!r} holds infinity; make it a number or missing (NaN)")
        return matrix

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
        if self.named and self.names != tuple(map(str, range(len(self.names)))):
            estimator.feature_names_in_ = np.array(self.names, dtype=object)

    def to_dict(self) -> dict[str, Any]:
        """Plain lists, ready for JSON."""
        return {
            "names": list(self.names),
            "categories": [None if known is None else list(known) for known in self.categories],
            "ignored": list(self.ignored),
            "named": self.named,
        }

    @classmethod
    def from_dict(cls, stored: Any) -> "Columns":
        """The inverse of ``to_dict``; anything that it could not have written is refused."""
        match stored:
            case {
                "names": list(names),
                "categories": list(categories),
                "ignored": list(ignored),
                "named": bool(named),
            } if (
                _distinct_texts(names)
                and 0 < len(names) == len(categories) <= MAX_COLUMNS
                and all(known is None or _distinct_texts(known) for known in categories)
                and all(type(j) is int and 0 <= j < len(names) for j in ignored)
            ):
                frozen = tuple(None if known is None else tuple(known) for known in categories)
                return cls(tuple(names), frozen, tuple(ignored), named)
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


def encode_target(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them.

    >>> classes, codes = encode_target(["yes", "no", "yes"], 3)
    >>> classes.tolist(), codes.tolist()
    (['no', 'yes'], [1, 0, 1])
    """
    if y is None:
        raise ValueError("this method requires y to be passed, but the target y is None")
    values = np.asarray(y)
    if values.ndim != 1:
        from sklearn.utils import column_or_1d

        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows but y has {len(values)}")
    # NumPy writes a NaN in a list of text as "nan".
    if missing := pd.isna(np.array(y, object) if isinstance(y, list) else values).sum():
        raise ValueError(f"y is missing (NaN) in {missing} rows; leave those rows out")
    if values.dtype == object:
        values = pd.Series(values).infer_objects().to_numpy()
        if values.dtype == object and infer_dtype(values) != "string":
            values = values.astype(str)
    codes, classes = pd.factorize(values, sort=True)
    if values.dtype.kind == "c" or (values.dtype.kind == "f" and not _whole(classes)):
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


def format_number(value: float | np.floating) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def interval_label(low: float, high: float) -> str:
    """The interval that holds ``low`` but not ``high``; either may be infinite."""
    if low == -np.inf:
        return "any" if high == np.inf else f"< {format_number(high)}"
    if high == np.inf:
        return f">= {format_number(low)}"
    return f"[{format_number(low)}, {format_number(high)})"


def interval_labels(cuts: Any) -> list[str]:
    """A label for each interval between sorted cuts. Different cuts never read the same.

    >>> interval_labels([5.55, 6.0])
    ['< 5.55', '[5.55, 6)', '>= 6']
    """
    return [interval_label(low, high) for low, high in pairwise([-np.inf, *cuts, np.inf])]


def _as_frame(X: Any) -> pd.DataFrame:
    """The wording of these errors is the one that scikit-learn's users and checks expect."""
    if issparse(X):
        raise ValueError("sparse input is not supported; pass X.toarray()")
    if not isinstance(X, pd.DataFrame):
        names = list(X.columns) if has_names(X) else None
        X = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asanyarray(X)
        if X.ndim != 2:
            raise ValueError(
                f"X must be a table with rows of equal length, but its shape is {X.shape}. "
                "Reshape your data: X.reshape(-1, 1) makes one column"
            )
        X = pd.DataFrame(X, columns=names, copy=False)
    if 0 in X.shape:
        lacking = "feature" if len(X) else "sample"
        raise ValueError(
            f"X has 0 {lacking}(s) (shape={X.shape}) while a minimum of 1 is required."
        )
    if any(dtype.kind == "c" for dtype in X.dtypes):
        raise ValueError("Complex data not supported")
    return X


def _refuse_repeats(names: Any) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"X has more than one column named {repeated[0]!r}")


def _distinct_texts(items: Any) -> bool:
    texts = isinstance(items, list) and all(isinstance(item, str) for item in items)
    return texts and len(set(items)) == len(items)


def _whole(values: np.ndarray) -> bool:
    return bool(np.all(np.isfinite(values) & (values == np.floor(values))))


def _factorize(column: pd.Series, name: str) -> tuple[np.ndarray, list[str]]:
    """Each row's code (-1 if missing) and each code's text, in which 1 and 1.0 agree."""
    try:
        codes, values = pd.factorize(column)
    except TypeError as error:
        raise TypeError(f"column {name!r}: each argument must be a string or a number") from error
    return codes, [
        format_number(value) if isinstance(value, float | np.floating) else str(value)
        for value in values.tolist()
    ]


def _categories(column: pd.Series, name: str) -> tuple[str, ...] | None:
    kind = infer_dtype(column)
    if kind in _NUMERIC or column.isna().all():
        return None
    texts = _factorize(column, name)[1]
    if kind.startswith("mixed") and all(map(is_number, column.dropna())):
        return None
    if kind != "categorical" and len(texts) > _MANY:
        # Measurements that were read as text: encoding parses them, or names the stray word.
        sample = pd.to_numeric(pd.Series(texts[:1000]), errors="coerce")
        if sample.notna().mean() > 0.9:
            return None
    return tuple(sorted(set(texts)))


def _encode(column: pd.Series, name: str, categories: tuple[str, ...] | None) -> np.ndarray:
    if categories is None:
        return _numbers(column, name)
    codes, texts = _factorize(column, name)
    code_of = {text: code for code, text in enumerate(categories)}
    for word, digit in (("False", "0"), ("True", "1")):
        if word in code_of:
            code_of.setdefault(digit, code_of[word])
    return np.array([*(code_of.get(text, UNSEEN) for text in texts), np.nan])[codes]


def _numbers(column: pd.Series, name: str) -> np.ndarray:
    try:
        values = column if column.dtype.kind in "iufb" else column.astype(object)
        return values.to_numpy(dtype=np.float64, na_value=np.nan)
    except (ValueError, TypeError, OverflowError) as error:
        raise ValueError(
            f"column {name!r} is numeric, but one value is not ({error}). Make that value "
            "missing, or train with the column's dtype set to 'category'"
        ) from error


def _is_identifier(column: pd.Series, name: str, categories: tuple[str, ...] | None) -> bool:
    """Whether the values were handed out to the rows, and not measured on them."""
    start = column.to_numpy()[:200]
    if categories is None and len(pd.unique(start)) < pd.notna(start).sum() / 4:
        return False  # spares most columns a sort
    n = int(column.count())
    if categories is not None:
        return len(categories) == n > 3 or len(categories) > max(_MANY, 0.9 * n)
    values = _numbers(column, name)
    values = values[~np.isnan(values)]
    if n <= 3 or not _whole(values) or np.abs(values).max() >= 2**62:
        return False
    steps = np.diff(np.sort(values)).astype(np.int64)
    if _ID_NAME.search(name):
        return bool(np.count_nonzero(steps) + 1 > 0.9 * n)
    # Measurements this crowded would tie ten times on average, and here none does.
    return bool(steps.all() and n * (n - 1) / 2 > 10 * (steps.sum() // np.gcd.reduce(steps) + 1))
