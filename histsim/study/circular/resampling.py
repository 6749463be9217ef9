"""The paper's ways to make two samples equally large, simulated and by exact enumeration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement
from math import comb, prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from histsim.checks import check_count
from histsim.comparison import compare, pairwise
from histsim.study.circular.samples import MEASURES, by_pair

MAX_LISTING = 2_000_000  # pairs of outcomes, times the bins and changed values in each

Counts = NDArray[np.integer]
Score = Callable[[Counts, Counts], Any]  # of each histogram in one table with each in another
OfTwo = Callable[[Counts, Counts], float]  # of one histogram with another

MPAC: dict[str, Score] = {
    scale: partial(pairwise, measure=name) for scale, name in MEASURES.items()
}


@dataclass(frozen=True)
class Resized:
    """A histogram brought to ``size`` values: by random deletion, or by interpolation.

    Interpolation draws the new values with the histogram's own shares, or with ``weights``.
    """

    counts: Counts
    size: int
    weights: NDArray[Any] | None = None

    def draw(self, repetitions: int, rng: np.random.Generator) -> Counts:
        change = self.size - self.counts.sum()
        if change < 0:
            return rng.multivariate_hypergeometric(self.counts, self.size, repetitions)
        return self.counts + rng.multinomial(change, self.shares(), repetitions)

    def outcomes(self) -> tuple[Counts, NDArray[np.float64]]:
        """Every histogram that can come of it, and the chance of each.

        >>> histograms, chances = Resized(np.array([3, 1]), size=3).outcomes()
        >>> histograms.tolist(), chances.round(2).tolist()
        ([[2, 1], [3, 0]], [0.75, 0.25])
        """
        change, shares = int(self.size - self.counts.sum()), self.shares()
        if not change:
            return self.counts[None], np.ones(1)
        used = np.flatnonzero(shares)
        choices = combinations_with_replacement(used, abs(change))
        moved = np.array([np.bincount(choice, minlength=len(shares)) for choice in choices])
        if change < 0:
            chances = stats.multivariate_hypergeom.pmf(moved[:, used], self.counts[used], -change)
        else:
            chances = stats.multinomial.pmf(moved[:, used], change, shares[used])
        return self.counts + np.sign(change) * moved[chances > 0], chances[chances > 0]

    def shares(self) -> NDArray[np.float64]:
        own = self.weights is None or self.size < self.counts.sum()
        weights: Any = self.counts if own else self.weights
        return weights / weights.sum()


Procedure = Callable[[Counts, Counts], tuple[Resized, Resized]]


def to_size(size: int | None = None) -> Procedure:
    """Bring both of a pair to ``size``, by default the smaller one's."""

    def procedure(h: Counts, g: Counts) -> tuple[Resized, Resized]:
        common = size or min(h.sum(), g.sum())
        return Resized(h, common), Resized(g, common)

    return procedure


def can_list(counts: pd.DataFrame, procedure: Procedure) -> bool:
    """Whether ``exact`` can list every outcome in a moment. If not, use ``simulate``."""

    def is_short(h: Counts, g: Counts) -> bool:
        changes = [
            (abs(int(each.size - each.counts.sum())), np.count_nonzero(each.shares()))
            for each in procedure(h, g)
        ]
        outcomes = prod(comb(int(bins) + change - 1, change) for change, bins in changes)
        return outcomes * (len(h) + sum(change for change, _ in changes)) <= MAX_LISTING

    return bool(by_pair(counts, is_short).all(axis=None))


def exact(
    counts: pd.DataFrame, procedure: Procedure, scores: dict[str, Score] = MPAC
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean, and the standard deviation of one repetition, for each pair and score."""
    if not can_list(counts, procedure):
        raise ValueError("These samples have too many outcomes to list; use simulate instead.")

    def moments(h: Counts, g: Counts) -> dict[tuple[str, str], float]:
        (H, p), (G, q) = (resized.outcomes() for resized in procedure(h, g))
        found = {}
        for name, score in scores.items():
            values = score(H, G)
            found["mean", name] = mean = p @ values @ q
            found["deviation", name] = np.sqrt(p @ (values - mean) ** 2 @ q)
        return found

    both = by_pair(counts, moments)
    return both["mean"], both["deviation"]


def simulate(
    counts: pd.DataFrame, procedure: Procedure, repetitions: int, seed: int, score: OfTwo = compare
) -> pd.DataFrame:
    """The score, by default modulo MPAC, in each repetition (rows) for each pair (columns)."""
    check_count(repetitions, "repetitions")
    rng = np.random.default_rng(seed)

    def repeat(h: Counts, g: Counts) -> list[float]:
        return list(map(score, *(each.draw(repetitions, rng) for each in procedure(h, g))))

    return by_pair(counts, repeat).T


def average(
    counts: pd.DataFrame,
    procedure: Procedure,
    scores: Mapping[str, OfTwo],
    repetitions: int,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """The exact *mean* and *deviation* of each pair's scores, beside a *simulated* mean.

    If there are too many outcomes to list, the *mean* is simulated, and has a *standard error*.
    """
    runs = {name: simulate(counts, procedure, repetitions, seed, scores[name]) for name in scores}
    simulated = pd.DataFrame({name: run.mean() for name, run in runs.items()})
    if not can_list(counts, procedure):
        error = pd.DataFrame({name: run.sem() for name, run in runs.items()})
        return {"mean": simulated, "standard error": error}
    mean, deviation = exact(counts, procedure, {name: _of_all(scores[name]) for name in scores})
    return {"mean": mean, "deviation": deviation, "simulated": simulated}


def _of_all(score: OfTwo) -> Score:
    return lambda H, G: np.array([[score(h, g) for g in G] for h in H])
