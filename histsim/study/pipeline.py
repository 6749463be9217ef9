"""The cuts paper's pipeline around the cuts: a table, its intervals, Johnson's reduct, rules."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from histsim.columns import Columns
from histsim.jit import kernel
from histsim.rules.rough.johnson import johnson_reduct
from histsim.rules.rough.rule_table import Codes, RuleTable, confusion
from histsim.rules.rough.similar import MISSING
from histsim.study.datasets import about

Cuts = list[NDArray[np.float64]]


@dataclass(frozen=True)
class DecisionTable:
    """A table whose last column is the decision, as numbers. Each category of text has a code."""

    frame: pd.DataFrame
    columns: Columns
    values: NDArray[np.float64]
    scales: NDArray[np.float64]  # what each column was multiplied by; only ROSETTA does that
    y: NDArray[np.intp]
    classes: pd.Index  # numbers in order; text as it first appears, so that no name matters

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        frame = (table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)).infer_objects()
        if min(frame.shape) < 2:
            raise ValueError("table needs two rows, and a column before the decision.")
        conditions, decision = frame.iloc[:, :-1], frame.iloc[:, -1]
        if decision.isna().any():
            raise ValueError(f"The decision, {decision.name!r}, has missing values.")
        if pd.api.types.is_float_dtype(decision) and (decision % 1 != 0).any():
            raise ValueError(f"The last column, {decision.name!r}, is continuous, not a decision.")
        y, classes = pd.factorize(decision, sort=pd.api.types.is_numeric_dtype(decision))
        columns = Columns.learn(conditions)
        values = columns.encode(conditions)
        return cls(frame, columns, values, np.ones(values.shape[1]), y, classes)

    @property
    def conditions(self) -> pd.DataFrame:
        return self.frame.iloc[:, :-1]

    @property
    def is_text(self) -> NDArray[np.bool_]:
        return np.array([known is not None for known in self.columns.categories])

    @property
    def numbers(self) -> NDArray[np.float64]:
        """The values that can be cut: text counts as missing."""
        return np.where(self.is_text, np.nan, self.values)

    @property
    def attributes(self) -> list[int]:
        """The columns that have a histogram: neither text, nor known to be codes for categories."""
        names = self.columns.names
        measured = np.isin(names, about(self.frame).get("continuous", names))
        return np.flatnonzero(measured & ~self.is_text).tolist()

    def codes(self, cuts: Cuts, keep_raw: ArrayLike = False) -> Codes:
        """Each number's interval and each text's category. `intervals` explains ``keep_raw``."""
        return intervals(self.values, cuts, np.logical_or(self.is_text, keep_raw))


@dataclass(frozen=True)
class Outcome:
    """Rules learnt from the training rows, and how they fared on the test rows."""

    reduct: list[int]
    rules: RuleTable
    confusion: NDArray[np.intp]  # actual by predicted class; the last column is "no rule"

    @classmethod
    def of(cls, codes: Codes, y: Codes, train: NDArray[np.intp]) -> Self:
        """Train on the rows ``train`` and test on all others."""
        is_test = np.ones(len(y), bool)
        is_test[train] = False
        reduct = johnson_reduct(codes.take(train, axis=0), y[train])
        reduced = codes.take(reduct, axis=1)
        rules = RuleTable.induce(reduced.take(train, axis=0), y[train])
        predicted = rules.predict(reduced.compress(is_test, axis=0))
        return cls(reduct, rules, confusion(y[is_test], predicted, int(y.max()) + 1))

    @property
    def n_rules(self) -> int:
        return len(self.rules)

    @property
    def n_imprecise(self) -> int:
        return int(self.rules.imprecise.sum())

    @property
    def n_test(self) -> int:
        return int(self.confusion.sum())

    @property
    def n_correct(self) -> int:
        return int(self.confusion.trace())

    @property
    def n_unmatched(self) -> int:
        return int(self.confusion[:, -1].sum())

    @property
    def accuracy(self) -> float:
        """The share of test rows classified correctly; a row without a rule is an error."""
        return self.n_correct / self.n_test

    @property
    def training_accuracy(self) -> float:
        """The share of training rows that have their rule's commonest class."""
        return float(self.rules.supports.max(axis=1).sum() / self.rules.supports.sum())

    @property
    def imprecise_percent(self) -> float:
        return 100 * self.n_imprecise / self.n_rules


def intervals(values: NDArray[np.float64], cuts: Cuts, keep_raw: ArrayLike = False) -> Codes:
    """Each value's interval: the number of cuts at or below it. Missing is one more category.

    A column without cuts is one interval, but with ``keep_raw`` each of its values is a
    category. That is one flag for all columns, as in ROSETTA, or one for each.
    """
    if len(cuts) != values.shape[1]:
        raise ValueError(f"There are {values.shape[1]} columns, but cuts for {len(cuts)}.")
    if keep_raw is not False:
        each = zip(values.T, cuts, np.broadcast_to(keep_raw, len(cuts)), strict=True)
        cuts = [np.unique(column) if raw and not len(some) else some for column, some, raw in each]
    edges, counts = np.concatenate([np.empty(0), *cuts]), np.array(list(map(len, cuts)), np.intp)
    return _intervals(np.ascontiguousarray(values.T, np.float64), edges, counts)


@kernel()
def _intervals(columns: np.ndarray, edges: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """``edges`` has the cuts of all columns in a row, and ``counts`` says how many each has."""
    codes, start = np.zeros(columns.shape[::-1], np.intp), 0
    for j, count in enumerate(counts):
        cuts, start = edges[start : start + count], start + count
        for i in range(len(codes) if count else 0):
            # A binary search in which no branch depends on the value, since none could be foreseen.
            value, below, left = columns[j, i], 0, count
            while left > 1:
                half = left >> 1
                below += half * (cuts[np.uint64(below + half - 1)] <= value)
                left -= half
            below += cuts[np.uint64(below)] <= value
            codes[i, j] = MISSING if np.isnan(value) else below
    return codes
