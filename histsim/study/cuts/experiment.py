"""Everything that the cuts paper does with one data set."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

from histsim.cuts.entropy import entropy_cuts
from histsim.cuts.md import md_cuts
from histsim.cuts.segmentation import RULES, histogram_type, valleys
from histsim.study import rosetta
from histsim.study.cuts import selection_method
from histsim.study.datasets import CATALOGUE
from histsim.study.pipeline import Cuts, Outcome, intervals

METHODS = ("MD", "entropy")


def without_leaks(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The table without columns that give its decision away: Cardiotocography's CLASS."""
    return table.drop(columns=CATALOGUE.get(name, {}).get("leaks", []))


@dataclass(frozen=True)
class Experiment:
    """One table as the authors evidently ran it (``runs``), and as their text describes it."""

    name: str
    table: pd.DataFrame
    seed: int = 1
    k: float = 1.2

    @cached_property
    def runs(self) -> dict[str, rosetta.Run]:
        return {method: rosetta.run(self.table, method.lower(), self.seed) for method in METHODS}

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """The columns that the paper counts as numeric."""
        return self.table[CATALOGUE[self.name].get("continuous", self.table.columns[:-1])]

    @cached_property
    def measurements(self) -> pd.DataFrame:
        """The condition columns that a reader of the text would take."""
        return without_leaks(self.name, self.table).iloc[:, :-1]

    @cached_property
    def textbook_cuts(self) -> dict[str, Cuts]:
        values, y = self.measurements.to_numpy(float), self.runs["MD"].table.y
        return {"MD": md_cuts(values, y), "entropy": entropy_cuts(values, y)}

    @cached_property
    def described(self) -> dict[str, Outcome]:
        """The textbook algorithms on the same halves, a column without cuts being one interval."""
        values, run = self.measurements.to_numpy(float), self.runs["MD"]
        return {
            method: Outcome.of(intervals(values, cuts), run.table.y, run.train_rows)
            for method, cuts in self.textbook_cuts.items()
        }

    @cached_property
    def selected_cuts(self) -> Cuts:
        """The MD run's cuts that our rule keeps, in its stored units."""
        run = self.runs["MD"]
        return selection_method.selected_cuts(run.table.values, run.stored_cuts, k=self.k)

    @cached_property
    def readings(self) -> pd.DataFrame:
        """The MD run's figures after selection, under each reading of the method."""
        return selection_method.across_readings(self.runs["MD"], self.k)

    @cached_property
    def types(self) -> pd.DataFrame:
        """Each attribute's histogram type, 1 or 2.

        The columns are our ``"guarded"`` rule, equation 1 as ``"printed"``, and equation 1 at each
        number of bins.
        """
        readings: dict[str | int, dict[str, Any]] = {rule: {"rule": rule} for rule in RULES}
        readings |= {
            bins: {"rule": "printed", "bins": bins} for bins in selection_method.BIN_COUNTS
        }
        columns = self.attributes.to_numpy(float).T
        types = {
            name: [histogram_type(column, k=self.k, **reading) for column in columns]
            for name, reading in readings.items()
        }
        return pd.DataFrame(types, self.attributes.columns)

    def printed_valleys(self) -> dict[str, int]:
        """Where equation 1's valleys lie: in a thin tail, among few distinct values, or neither."""
        places = dict.fromkeys(["in a tail", "among ties", "elsewhere"], 0)
        for _, column in self.attributes.items():
            known = column.dropna()
            tied = known.nunique() < 2 * len(known).bit_length()  # under two values to a bin
            for valley in valleys(known, "printed", self.k):
                in_tail = not 0.05 < (known < valley.threshold).mean() < 0.95
                places["in a tail" if in_tail else "among ties" if tied else "elsewhere"] += 1
        return places

    def reduct(self, method: str) -> pd.Index:
        """The attributes in the reduct of ROSETTA's run."""
        return self.attributes.columns.intersection(self.table.columns[self.runs[method].reduct])

    def naive_bayes(self) -> float:
        """Accuracy on scikit-learn's halves of the complete rows."""
        complete = np.flatnonzero(self.table.notna().all(axis=1))
        train, _ = train_test_split(complete, test_size=0.5, random_state=self.seed)
        return _naive_bayes(self.table, train)

    def described_naive_bayes(self) -> float:
        """Accuracy on the halves that the rough-set rules get."""
        return _naive_bayes(without_leaks(self.name, self.table), self.runs["MD"].train_rows)

    def majority_share(self) -> float:
        """The accuracy of always naming the commonest training class."""
        run = self.runs["MD"]
        return selection_method.outcome_with(run, [np.empty(0)] * len(run.cuts)).accuracy


def _naive_bayes(table: pd.DataFrame, train: NDArray[np.intp]) -> float:
    training, test = table.iloc[train].dropna(), table.drop(table.index[train]).dropna()
    model = GaussianNB().fit(training.iloc[:, :-1], training.iloc[:, -1])
    return float(model.score(test.iloc[:, :-1], test.iloc[:, -1]))
