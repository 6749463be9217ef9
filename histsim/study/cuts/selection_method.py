"""The Cuts Selection Method inside ROSETTA's pipeline, under the readings that the text allows."""

from collections.abc import Iterable, Sequence
from itertools import combinations, islice, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from histsim.cuts.segmentation import RULES, valleys
from histsim.cuts.selection import select_cuts
from histsim.study.pipeline import Cuts, Outcome, intervals
from histsim.study.rosetta import Run

# The paper does not say how many bins its histograms have. These are the counts that we try.
BIN_COUNTS = range(5, 31)
MATCHINGS = ("nearest cut", "all within a bin")


def selected_cuts(
    values: NDArray[np.float64],
    md: Cuts,
    rule: str = "guarded",
    k: float = 1.2,
    bins: int | None = None,
    matching: str = "nearest cut",
) -> Cuts:
    """Of each column's MD cuts, those that match a valley of its histogram."""

    def select(column: NDArray[np.float64], cuts: NDArray[np.float64]) -> NDArray[np.float64]:
        found = valleys(column, rule, k, bins) if len(cuts) else []
        if matching == "nearest cut" or not found:
            return select_cuts(cuts, found)
        width = (np.nanmax(column) - np.nanmin(column)) / (bins or len(column).bit_length())
        thresholds = np.array([valley.threshold for valley in found])
        return cuts[np.abs(cuts[:, None] - thresholds).min(axis=1) <= width]

    return [select(column, cuts) for column, cuts in zip(values.T, md, strict=True)]


def outcome_with(run: Run, stored_cuts: Cuts) -> Outcome:
    """The run again with other cuts. A column without any is dropped."""
    return Outcome.of(intervals(run.table.values, stored_cuts), run.table.y, run.train_rows)


def after_selection(run: Run, **reading: Any) -> dict[str, float]:
    """The figures of an MD run once its cuts are selected, as ``selected_cuts`` is told to."""
    return _figures_with(run, selected_cuts(run.table.values, run.stored_cuts, **reading))


def across_readings(run: Run, k: float) -> pd.DataFrame:
    """Our rule, equation 1 as printed, and that at each number of bins with each matching."""
    readings: dict[str, dict[str, Any]] = {rule: {"rule": rule} for rule in RULES}
    for matching, bins in product(MATCHINGS, BIN_COUNTS):
        readings[f"{matching}, {bins}"] = {"rule": "printed", "bins": bins, "matching": matching}
    rows = {name: after_selection(run, k=k, **reading) for name, reading in readings.items()}
    return pd.DataFrame.from_dict(rows, "index")


def subsets(run: Run, size: int, part: int = 0, n_parts: int = 1) -> list[dict[str, float]]:
    """The figures for every choice of ``size`` of the run's cuts, or for one part of them."""
    cuts = [(column, cut) for column, found in enumerate(run.stored_cuts) for cut in found]
    chosen: Iterable[Sequence[Any]] = islice(combinations(cuts, size), part, None, n_parts)
    columns = range(len(run.stored_cuts))
    return [
        _figures_with(
            run, [np.array([cut for at, cut in subset if at == column]) for column in columns]
        )
        for subset in chosen
    ]


def figures(outcome: Outcome) -> dict[str, float]:
    """What the paper's Section 7.1 reports of a set of rules."""
    return {
        "rules": outcome.n_rules,
        "accuracy %": 100 * outcome.accuracy,
        "consistency %": 100 - outcome.imprecise_percent,
        "imprecise %": outcome.imprecise_percent,
    }


def _figures_with(run: Run, cuts: Cuts) -> dict[str, float]:
    return {"cuts": sum(map(len, cuts)), **figures(outcome_with(run, cuts))}
