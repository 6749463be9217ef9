"""Rules as people read them: conditions on named columns, and a weight for each class."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from histsim.columns import Columns, interval_label
from histsim.type_inference import format_number

FLAG = "flag"  # the form of a column that held only 0 and 1 in training


@dataclass(frozen=True)
class Interval:
    """``low <= value < high``. With a ``period`` it is an arc, which crosses zero if low > high.

    A missing value passes only if ``missing`` is set. ``form`` changes only the wording: it is
    "flag" for a column of 0 and 1, or "date" or "duration", whose ends are in seconds.

    >>> print(Interval("hour", 22, 4, period=24))
    hour in [22, 4)
    >>> print(Interval("age", high=30, missing=True))
    (age < 30 or missing)
    >>> print(Interval("sex", high=1, form=FLAG))
    sex is 0
    """

    column: str
    low: float = -np.inf
    high: float = np.inf
    missing: bool = False
    period: float | None = None
    form: str | None = None

    def holds(self, values: np.ndarray, categories: Any = None) -> np.ndarray:
        """Which values of the encoded column pass."""
        values = wrapped(values, self.period)
        above, below = values >= self.low, values < self.high
        inside = above | below if self.low > self.high else above & below
        return inside | np.isnan(values) if self.missing else inside

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.column} is missing"
        if self.form == FLAG:
            passing = [digit for digit in "01" if self.low <= int(digit) < self.high]
            label = f"is {passing[0]}" if len(passing) == 1 else interval_label(self.low, self.high)
        else:
            label = interval_label(self.low, self.high, self.form)
        label = label.replace("[", "in [").replace("any", "is known")
        return _or_missing(f"{self.column} {label}", self.missing)


@dataclass(frozen=True)
class Categories:
    """The value is one of ``values`` or, if ``negated``, any other, even one new to the model.

    >>> print(Categories("colour", ("blue", "red"), negated=True))
    colour not in {blue, red}
    """

    column: str
    values: tuple[str, ...]
    negated: bool = False
    missing: bool = False

    def holds(self, values: np.ndarray, categories: Any) -> np.ndarray:
        """Which codes of the encoded column pass; ``categories`` names the codes."""
        wanted = set(self.values)
        listed = np.isin(values, [code for code, name in enumerate(categories) if name in wanted])
        return np.where(np.isnan(values), self.missing, listed != self.negated)

    def __str__(self) -> str:
        if not self.values:
            return f"{self.column} is {'known' if self.negated else 'missing'}"
        if len(self.values) == 1:
            test = f"{'is not' if self.negated else 'is'} {quoted(self.values[0])}"
        else:
            test = f"{'not in' if self.negated else 'in'} {{{', '.join(map(quoted, self.values))}}}"
        return _or_missing(f"{self.column} {test}", self.missing)


Condition = Interval | Categories


@dataclass(frozen=True)
class Rule:
    """Where every condition holds, add ``weights`` to the classes' scores.

    ``support`` counts the training rows on which they all held, and ``share`` is the part of
    those rows that had the rule's ``label``, where that was recorded.

    >>> print(Rule((Interval("age", low=60),), {"ill": 1.5, "well": 0.0}, support=40, share=0.7))
    if age >= 60 then +1.5 for ill (40 rows, 70.0% of them ill)
    """

    conditions: tuple[Condition, ...]
    weights: dict[Any, float]
    support: int
    share: float | None = None

    @property
    def label(self) -> Any:
        """The class that the rule favours most; on a tie, the first of them."""
        return max(self.weights, key=self.weights.__getitem__)

    @property
    def weight(self) -> float:
        """The gap that the rule opens between its most and its least favoured class."""
        return round(max(self.weights.values()) - min(self.weights.values()), 10)

    @property
    def premise(self) -> str:
        """The conditions in words."""
        return " and ".join(map(str, self.conditions)) or "always"

    def holds(self, matrix: np.ndarray, columns: Columns) -> np.ndarray:
        """Which rows of an encoded table meet every condition."""
        inside = np.ones(len(matrix), bool)
        for condition in self.conditions:
            j = columns.names.index(condition.column)
            inside &= condition.holds(matrix[:, j], columns.categories[j])
        return inside

    def __str__(self) -> str:
        cast = sorted(self.weights.items(), key=lambda item: -item[1])
        votes = [f"{'+' * (w > 0)}{format_number(w)} for {quoted(label)}" for label, w in cast if w]
        opening = f"if {self.premise} then" if self.conditions else "always"
        share = "" if self.share is None else f", {self.share:.1%} of them {quoted(self.label)}"
        rows = f"{self.support:,} row{'s' * (self.support != 1)}"
        return f"{opening} {', '.join(votes) or 'no vote'} ({rows}{share})"


def quoted(label: object) -> str:
    """A category or class, in quotation marks if it could be misread as a list or as wording."""
    text = str(label)
    unclear = re.search(r'[,;{}"]| (and|or|then) |^(not |missing$|known$)', text)
    return '"{}"'.format(text.replace('"', '""')) if unclear else text


def wrapped(values: np.ndarray, period: float | None) -> np.ndarray:
    """A circular column's values within [0, period), and any other column's as they are."""
    return values if period is None else values % period % period  # -1e-20 % 360 rounds to 360


def _or_missing(test: str, missing: bool) -> str:
    return f"({test} or missing)" if missing else test
