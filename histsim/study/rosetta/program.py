"""One run of the program: store, cut, discretize, split, reduce, make rules and classify."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from histsim.checks import as_finite
from histsim.columns import format_number, interval_labels
from histsim.cuts.md import md_cuts
from histsim.files import printable
from histsim.rules.rough.rule_table import Codes
from histsim.rules.rough.similar import MISSING
from histsim.study.pipeline import Cuts, DecisionTable, Outcome, intervals
from histsim.study.rosetta.slipped_entropy import SLIPS, slipped_entropy_cuts
from histsim.study.rosetta.split import training_rows

_ROWS_INSPECTED = 10
_MOST_DECIMALS = 5


@dataclass(frozen=True)
class Run(Outcome):
    """An outcome, with the table, the cuts and the split behind it."""

    table: DecisionTable
    stored_cuts: Cuts  # in the unit of the table's values
    codes: Codes  # the discretized table
    train_rows: NDArray[np.intp]

    @classmethod
    def learn(cls, table: DecisionTable, cuts: Cuts, codes: Codes, train: NDArray[np.intp]) -> Self:
        outcome = Outcome.of(codes, table.y, train)
        return cls(outcome.reduct, outcome.rules, outcome.confusion, table, cuts, codes, train)

    @property
    def cuts(self) -> Cuts:
        """Each column's cuts in the data's own unit."""
        return list(map(np.divide, self.stored_cuts, self.table.scales))

    def with_cuts(self, other: Mapping[int, ArrayLike]) -> Self:
        """The run on the same halves with other stored cuts in some columns; none drops one."""
        cuts = [np.asarray(other.get(j, old), float) for j, old in enumerate(self.stored_cuts)]
        codes, columns = self.codes.copy(), list(other)
        codes[:, columns] = intervals(self.table.values[:, columns], [cuts[j] for j in columns])
        return self.learn(self.table, cuts, codes, self.train_rows)

    def __str__(self) -> str:
        """The rules in words. An imprecise one names all its classes, the predicted one first."""
        tests, target = [self._tests(j) for j in self.reduct], self.table.frame.columns[-1]
        lines = [
            f"Rules: {self.n_rules:,}, of which {self.n_imprecise:,} imprecise. Test rows: "
            f"{self.n_test:,}, of which {self.n_correct:,} right and {self.n_unmatched:,} without "
            "a rule. In brackets are each rule's training rows."
        ]
        for codes, support in zip(self.rules.conditions, self.rules.supports, strict=True):
            premise = " and ".join(test[code] for test, code in zip(tests, codes, strict=True))
            seen = np.argsort(-support, kind="stable")[: np.count_nonzero(support)]
            classes = " or ".join(f"{self.table.classes[c]} ({support[c]})" for c in seen)
            lines.append(f"if {premise or 'anything'} then {target} is {classes}")
        return "\n".join(map(printable, lines))

    def _tests(self, column: int) -> dict[int, str]:
        """What each code of a column says about a row."""
        table, name = self.table, self.table.columns.names[column]
        if len(cuts := self.cuts[column]):
            ranges = interval_labels(cuts, table.columns.times.get(name))
            labels = dict(enumerate(text.replace("[", "in [") for text in ranges))
        else:
            raw = np.unique(table.values[:, column]) / table.scales[column]
            values = table.columns.categories[column] or map(format_number, raw)
            labels = {code: f"is {value}" for code, value in enumerate(values, 1)}
        labels[MISSING] = "is missing"
        return {code: f"{name} {label}" for code, label in labels.items()}


def run(
    table: pd.DataFrame,
    method: str = "md",
    seed: int = 1,
    cuts: Mapping[Any, ArrayLike] | None = None,
) -> Run:
    """Cut the whole table, split it in halves, learn rules from one and classify the other.

    - ``table``: the last column holds the classes, and text columns are categories.
    - ``method``: ``"md"`` or ``"entropy"``, each as ROSETTA has it. The cuts see the test rows.
    - ``seed``: of ROSETTA's own split, from 1 to 2**31 - 2. The paper's is 1.
    - ``cuts``: cuts of your own by column name, in place of the method's. A named column with no
      cuts is left out, whereas one that the method does not cut keeps its raw values.

    The result has ``cuts``, ``reduct``, ``rules``, ``confusion`` (with a last column for the rows
    without a rule), ``accuracy`` and the counts below. Printing it gives the rules in words.

    >>> import histsim as hs
    >>> iris = run(hs.datasets.load("iris"), method="md", seed=1)
    >>> iris.reduct, iris.n_rules, iris.n_imprecise, iris.n_correct, iris.n_unmatched, iris.n_test
    ([2, 3], 6, 0, 72, 1, 75)
    """
    stored = store(table)
    by_hand = dict(_stored_cuts(stored, name, given) for name, given in (cuts or {}).items())
    train = training_rows(len(stored.y), seed)
    found = find_cuts(stored.numbers, stored.y, method)
    whole = Run.learn(stored, found, stored.codes(found, keep_raw=True), train)
    return whole.with_cuts(by_hand) if by_hand else whole


def _stored_cuts(table: DecisionTable, name: Any, given: ArrayLike) -> tuple[int, np.ndarray]:
    if name not in (names := table.conditions.columns.tolist()):
        raise ValueError(f"cuts names {name!r}, but the condition columns are {names}.")
    column, cuts = names.index(name), as_finite(given, f"cuts[{name!r}]")
    if cuts.size and table.is_text[column]:
        raise ValueError(f"Column {name!r} holds text, which cannot be cut.")
    # Rounding keeps a cut of 1.1 from becoming 11.000000000000002, and so passing the value 1.1.
    return column, np.unique((cuts * table.scales[column]).round(8))


def store(frame: pd.DataFrame) -> DecisionTable:
    """The table as the program sees it: a column has as many decimals as its first ten rows."""
    table = DecisionTable.of(frame)
    scales = 10.0 ** np.array([_decimals(first) for first in table.values[:_ROWS_INSPECTED].T])
    with np.errstate(over="ignore"):
        scaled = (table.values.astype(np.float32) * scales.astype(np.float32)).astype(float)
    if (too_large := np.isinf(scaled).any(axis=0)).any():
        name = table.columns.names[too_large.argmax()]
        raise ValueError(f"Column {name!r} has values too large for ROSETTA's float32.")
    return replace(table, values=np.copysign(np.floor(np.abs(scaled) + 0.5), scaled), scales=scales)


def _decimals(values: NDArray[np.float64]) -> int:
    written = (np.format_float_positional(value, trim="-") for value in values)
    return min(_MOST_DECIMALS, max(len(text.partition(".")[2]) for text in written))


def find_cuts(
    values: NDArray[np.float64], y: NDArray[np.intp], method: str, slips: Collection[str] = SLIPS
) -> Cuts:
    """ROSETTA's cuts of stored values, rounded to float32. Its entropy has the ``slips``."""
    if method == "md":
        cuts = md_cuts(np.where(np.isnan(values), np.inf, values), y)  # missing is above all cuts
    elif method == "entropy":
        cuts = [slipped_entropy_cuts(column, y, slips) for column in values.T]
    else:
        raise ValueError(f"method must be 'md' or 'entropy', not {method!r}.")
    return [column.astype(np.float32).astype(float) for column in cuts]
