"""The runs of the cuts paper's tables, for the other chapters. cuts-tables writes them out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

from histsim.cuts.segmentation import valleys
from histsim.cuts.selection import at_valleys
from histsim.study import rosetta
from histsim.study.cuts.fair import evaluate
from histsim.study.pipeline import Cuts, DecisionTable


def rosetta_runs(frame: pd.DataFrame, seed: int = 1, k: float = 1.2) -> dict[str, rosetta.Run]:
    """ROSETTA with each method's cuts, and with those that our automatic reading selects."""
    md, entropy = (rosetta.run(frame, method, seed) for method in ("md", "entropy"))
    cuts = selected_cuts(md.table, md.stored_cuts, k=k)
    selected = md.learn(md.table, cuts, md.table.codes(cuts, keep_raw=True), md.train_rows)
    return {"MD": md, "entropy": entropy, "Cuts Selection": selected}


def by_set(row: Callable[[Any], dict[str, Any]], each: Mapping[str, Any]) -> pd.DataFrame:
    """A table with a ``row`` for each set's data or runs."""
    return pd.DataFrame(map(row, each.values()), pd.Index(each, name="set"), dtype=object)


def second_type(table: DecisionTable, **how: Any) -> set[int]:
    """The attributes that have a valley, before any rounding. ``how`` goes to ``valleys``."""
    values = table.columns.encode(table.conditions)
    return {j for j in table.attributes if valleys(values[:, j], **how)}


def selected_cuts(table: DecisionTable, md: Cuts, rows: Any = slice(None), **how: Any) -> Cuts:
    """What the histograms of ``rows`` leave of the MD cuts. Other columns than attributes stay."""
    selected, attributes = at_valleys(table.numbers[rows], md, **how), table.attributes
    return [selected[j] if j in attributes else cuts for j, cuts in enumerate(md)]


def naive_bayes(frame: pd.DataFrame, seeds: Sequence[int]) -> list[float]:
    """For each seed, the accuracy in percent on scikit-learn's halves of the complete rows."""
    if len(complete := frame.dropna()) < 4:
        return [np.nan] * len(seeds)
    table, rows = DecisionTable.of(complete), np.arange(len(complete))
    halves = (train_test_split(rows, test_size=0.5, random_state=seed)[0] for seed in seeds)
    return [evaluate(GaussianNB(), table, train)["accuracy"] for train in halves]
