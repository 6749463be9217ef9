"""One run of the program: cut, split, reduce, make rules and classify."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from histsim.checks import as_finite
from histsim.columns import format_number, interval_labels
from histsim.cuts.md import md_cuts
from histsim.files import printable
from histsim.rules.rough.rule_table import Codes
from histsim.rules.rough.similar import MISSING
from histsim.study.pipeline import Cuts, Outcome, intervals
from histsim.study.rosetta.slipped_entropy import slipped_entropy_cuts
from histsim.study.rosetta.split import training_rows
from histsim.study.rosetta.storage import StoredTable

# For some columns, by position, cuts in the stored integers' unit. None at all leaves one out.
Selection = Mapping[int, NDArray[np.float64]]


@dataclass(frozen=True)
class Run(Outcome):
    """An outcome, with the stored table, the cuts and the split behind it."""

    table: StoredTable
    stored_cuts: Cuts  # in the stored integers' unit
    codes: Codes  # the discretized table
    train_rows: NDArray[np.intp]

    @property
    def cuts(self) -> Cuts:
        """Each column's cuts in the data's own unit."""
        pairs = zip(self.stored_cuts, self.table.decimals, strict=True)
        return [cuts / 10**decimals for cuts, decimals in pairs]

    def with_cuts(self, selection: Selection) -> "Run":
        """The run again on the same halves, with other cuts in some columns."""
        codes, columns = self.codes.copy(), list(selection)
        codes[:, columns] = intervals(self.table.values[:, columns], list(selection.values()))
        cuts = [selection.get(column, old) for column, old in enumerate(self.stored_cuts)]
        return _learn(self.table, cuts, codes, self.train_rows)

    def __str__(self) -> str:
        """The rules in words. An imprecise one names all its classes, the predicted one first."""
        tests = [self._tests(column) for column in self.reduct]
        lines = [
            f"Rules: {self.n_rules:,}, of which {self.n_imprecise:,} imprecise. Test rows: "
            f"{self.n_test:,}, of which {self.n_correct:,} right and {self.n_unmatched:,} without "
            "a rule. In brackets are each rule's training rows."
        ]
        for codes, support in zip(self.rules.conditions, self.rules.supports, strict=True):
            premise = " and ".join(test[code] for test, code in zip(tests, codes, strict=True))
            seen = np.argsort(-support, kind="stable")[: np.count_nonzero(support)]
            classes = " or ".join(f"{self.table.classes[c]} ({support[c]})" for c in seen)
            lines.append(f"if {premise or 'anything'} then {self.table.names[-1]} is {classes}")
        return "\n".join(map(printable, lines))

    def _tests(self, column: int) -> dict[int, str]:
        """What each code of a column says about a row."""
        if len(cuts := self.cuts[column]):
            labels = dict(enumerate(text.replace("[", "in [") for text in interval_labels(cuts)))
        else:
            raw = np.unique(self.table.values[:, column]) / 10 ** self.table.decimals[column]
            values = self.table.categories[column] or map(format_number, raw)
            labels = {code: f"is {value}" for code, value in enumerate(values, 1)}
        labels[MISSING] = "is missing"
        return {code: f"{self.table.names[column]} {label}" for code, label in labels.items()}


def run(
    table: pd.DataFrame,
    method: str = "md",
    seed: int = 1,
    cuts: Mapping[Any, ArrayLike] | None = None,
) -> Run:
    """Discretize the whole table, split it in halves, reduce, induce rules and classify.

    The last column is the decision; text columns are categories. ``method`` is ``"md"`` or
    ``"entropy"``. A column that ``cuts`` names gets those cuts, or is left out if it has none.

    >>> import histsim as hs
    >>> iris = run(hs.datasets.load("iris"), method="md", seed=1)
    >>> iris.reduct, iris.n_rules, iris.n_imprecise, iris.n_correct
    ([2, 3], 6, 0, 72)
    """
    stored = StoredTable.read(table)
    by_hand = dict(_stored_cuts(stored, name, given) for name, given in (cuts or {}).items())
    train = training_rows(len(stored.y), seed)
    found = find_cuts(stored.numbers, stored.y, method)
    whole = _learn(stored, found, intervals(stored.values, found, keep_raw=True), train)
    return whole.with_cuts(by_hand) if by_hand else whole


def _learn(table: StoredTable, cuts: Cuts, codes: Codes, train: NDArray[np.intp]) -> Run:
    outcome = Outcome.of(codes, table.y, train)
    return Run(outcome.reduct, outcome.rules, outcome.confusion, table, cuts, codes, train)


def _stored_cuts(table: StoredTable, name: Any, given: ArrayLike) -> tuple[int, np.ndarray]:
    if name not in table.names[:-1]:
        raise ValueError(f"cuts names {name!r}, but the condition columns are {table.names[:-1]}.")
    column, cuts = table.names.index(name), as_finite(given, f"cuts[{name!r}]")
    if cuts.size and not table.numeric[column]:
        raise ValueError(f"Column {name!r} holds text, which cannot be cut.")
    # Rounding keeps a cut of 1.1 from becoming 11.000000000000002, and so passing the value 1.1.
    return column, np.unique((cuts * 10 ** table.decimals[column]).round(8))


def find_cuts(values: NDArray[np.float64], y: NDArray[np.intp], method: str) -> Cuts:
    """ROSETTA's cuts of stored values, rounded to float32 as it keeps them."""
    if method == "md":
        cuts = md_cuts(np.where(np.isnan(values), np.inf, values), y)  # missing is above all cuts
    elif method == "entropy":
        cuts = slipped_entropy_cuts(values, y)
    else:
        raise ValueError(f"method must be 'md' or 'entropy', not {method!r}.")
    return [column.astype(np.float32).astype(float) for column in cuts]
