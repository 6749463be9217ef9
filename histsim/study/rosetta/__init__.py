"""The pipeline of the ROSETTA program as the cuts paper ran it, slips included.

It exists to repeat the paper. It learns its cuts from the test rows too, so its accuracies are
no estimate of anything; ``histsim.RoughSetClassifier`` is the same idea done right.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from histsim.cuts.md import md_cuts
from histsim.rules.rough.rule_table import Codes
from histsim.study.pipeline import Cuts, Outcome, intervals
from histsim.study.rosetta.slipped_entropy import slipped_entropy_cuts
from histsim.study.rosetta.split import training_rows
from histsim.study.rosetta.storage import StoredTable

__all__ = ["Run", "StoredTable", "find_cuts", "run", "training_rows"]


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


def run(table: pd.DataFrame, method: str = "md", seed: int = 1) -> Run:
    """Discretize the whole table, split it in halves, reduce, induce rules and classify.

    The last column is the decision; text columns are categories. ``method`` is ``"md"`` or
    ``"entropy"``.

    >>> import histsim as hs
    >>> iris = run(hs.datasets.load("iris"), method="md", seed=1)
    >>> iris.reduct, iris.n_rules, iris.n_imprecise, iris.n_correct
    ([2, 3], 6, 0, 72)
    """
    stored = StoredTable.read(table)
    train = training_rows(len(stored.y), seed)
    cuts = find_cuts(np.where(stored.numeric, stored.values, np.nan), stored.y, method)
    codes = intervals(stored.values, cuts, keep_raw=True)
    outcome = Outcome.of(codes, stored.y, train)
    return Run(outcome.reduct, outcome.rules, outcome.confusion, stored, cuts, codes, train)


def find_cuts(values: NDArray[np.float64], y: NDArray[np.intp], method: str) -> Cuts:
    """ROSETTA's cuts of stored values, rounded to float32 as it keeps them."""
    if method == "md":
        cuts = md_cuts(np.where(np.isnan(values), np.inf, values), y)  # missing is above all cuts
    elif method == "entropy":
        cuts = slipped_entropy_cuts(values, y)
    else:
        raise ValueError(f"method must be 'md' or 'entropy', not {method!r}.")
    return [column.astype(np.float32).astype(float) for column in cuts]
