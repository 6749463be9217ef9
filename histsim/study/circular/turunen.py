"""Turunen similarity as the paper applies it, and what the number of bins does to a measure."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from histsim.comparison import compare
from histsim.comparison.lukasiewicz import equivalence
from histsim.study.circular.samples import by_pair

Vector = NDArray[Any]

READINGS = ("as meant", "8 as printed", "8 and 9 as printed")


def common_multiplier(h: Vector, g: Vector, reading: str) -> tuple[Vector, Vector]:
    """Equations 8 and 9, which scale two histograms by ``n_B / N`` and ``n_A / N``.

    They are meant to scale counts. As printed they scale shares, so each count is divided by its
    total twice; and equation 9 names the first sample where the second belongs.

    >>> common_multiplier(np.array([1, 1]), np.array([4, 0]), "8 as printed")
    (array([0.25, 0.25]), array([0.25, 0.  ]))
    """
    n_a, n_b = h.sum(), g.sum()
    inputs = [(h, g), (h / n_a, g / n_b), (h / n_a, h / n_a)]
    first, second = inputs[READINGS.index(reading)]
    return n_b / (n_a * n_b) * first, n_a / (n_a * n_b) * second


def turunen_table(counts: pd.DataFrame) -> pd.DataFrame:
    """Equation 7 for each pair, under each reading of equations 8 and 9."""
    return by_pair(
        counts, lambda h, g: {r: equivalence(*common_multiplier(h, g, r)).mean() for r in READINGS}
    )


def turunen_of_first_bins(counts: pd.DataFrame, reading: str = "as meant") -> pd.DataFrame:
    """Equation 7 over the first k bins alone (rows), for each pair (columns)."""
    k = np.arange(1, counts.shape[1] + 1)
    running = by_pair(counts, lambda h, g: equivalence(*common_multiplier(h, g, reading)).cumsum())
    return (running / k).T.set_axis(k).rename_axis("bins")


def mpac_of_first_bins(counts: pd.DataFrame) -> pd.DataFrame:
    """Modulo MPAC of the values in the first k bins, on the whole circle; NaN if there are none."""
    m = counts.shape[1]

    def sweep(h: Vector, g: Vector) -> dict[int, float]:
        kept = {k: (h * (np.arange(m) < k), g * (np.arange(m) < k)) for k in range(1, m + 1)}
        return {k: compare(a, b) if a.any() and b.any() else np.nan for k, (a, b) in kept.items()}

    return by_pair(counts, sweep).T.rename_axis("bins")


def of_merged_bins(counts: pd.DataFrame, measure: str, bins: Sequence[int] = ()) -> pd.DataFrame:
    """A measure after merging neighbours into k equal bins, by default for every k that fits."""
    m = counts.shape[1]
    bins = bins or [k for k in range(1, m + 1) if m % k == 0]
    if any(k < 1 or m % k for k in bins):
        raise ValueError(f"Each number of bins must divide {m}; got {list(bins)}.")

    def sweep(h: Vector, g: Vector) -> dict[int, float]:
        return {k: compare(h.reshape(k, -1).sum(1), g.reshape(k, -1).sum(1), measure) for k in bins}

    return by_pair(counts, sweep).T.rename_axis("bins")


def leaders(similarities: pd.DataFrame) -> pd.Series:
    """In each row, the most similar pair; pairs that tie are all named."""
    best = similarities.ge(similarities.max(axis=1) - 1e-12, axis=0)
    return best.apply(lambda row: " = ".join(row.index[row]), axis=1)
