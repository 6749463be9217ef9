"""What the cuts paper's statements are judged on, laid out with a row for each set or column."""

from collections.abc import Callable, Collection, Mapping

import numpy as np
import pandas as pd

from histsim.cuts.segmentation import valleys
from histsim.study import show
from histsim.study.cuts import by_eye

RULES = {"equation 1": "printed", "guarded": "guarded"}


class Controls:
    """The controls' scores on some sets, with a row for each set, seed and fold."""

    def __init__(self, sets: Collection[str]) -> None:
        rows = pd.read_csv(show.result_path("controls-folds"), dtype={"set": str})
        self._rows = rows[rows.set.isin(sets)].set_index(["set", "seed", "fold"])

    def of(self, family: str, score: str = "accuracy") -> pd.Series:
        """The score of a method that has one version, such as MD."""
        return self._rows.loc[self._rows.family == family, score]

    def versions(self, family: str, score: str = "accuracy") -> pd.DataFrame:
        """A column for each valley rule, with the other columns kept and with them dropped."""
        untuned = self._rows["other columns"].isin(["keep", "drop"])
        rows = self._rows[untuned & (self._rows.family == family)]
        each = rows.groupby(["valley rule", "other columns"], sort=False)[score]
        found = {f"{rule}, {way}": scores for (rule, way), scores in each}
        return pd.DataFrame(found, self._rows.index.unique())


def numeric_columns(runs: Mapping[str, by_eye.Runs], paper_sets: list[str]) -> pd.DataFrame:
    """A row for each numeric column: its numbers, its cuts, and its valleys by each rule.

    Several assignments of types may fit the authors' printed counts. ``assignments`` says for each
    whether the column is of the second type, and ``second type`` is the share in which it is.
    """
    rows = []
    for name, run in runs.items():
        table, fitting = run["MD"].table, []
        if name in paper_sets:
            fitting = by_eye.Types.fit(run, by_eye.printed_counts(name)).allowed
        for j in table.attributes:
            if len(numbers := table.values[~np.isnan(table.values[:, j]), j]):
                row = {"set": name, "numbers": numbers}
                row |= {algorithm: run[algorithm].stored_cuts[j] for algorithm in run}
                row |= {f"in {algorithm} reduct": j in run[algorithm].reduct for algorithm in run}
                row |= {label: valleys(numbers, rule) for label, rule in RULES.items()}
                row["assignments"] = second = np.array([j in each for each in fitting])
                rows.append(row | {"second type": second.mean() if fitting else np.nan})
    return pd.DataFrame(rows)


def per_set(columns: pd.DataFrame, effect: Callable[[pd.DataFrame], float]) -> pd.Series:
    """The ``effect`` of each set's rows of that table."""
    return pd.Series(
        {n: effect(some) for n, some in columns.groupby("set", sort=False)}, dtype=float
    )
