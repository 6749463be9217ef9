"""Groups of readings, summed up one by one and compared pair by pair."""

import math
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from histsim import comparison
from histsim.analyses.circles import Circle
from histsim.comparison.corrections import PooledHolm
from histsim.comparison.significance import USUAL_RESAMPLES, TooFewBlocks
from histsim.settings import SettingError, listing, setting

ALPHA = 0.05
MAX_GROUPS = 500
MAX_PAIRS = 125_000
MAX_PLAIN_HOLM = 250  # pairs; with more, 9,999 resamples could hardly show a difference
FEWEST_RESAMPLES = 999
NEARBY = 50  # rows
SUMMARY = ("group", "n", "mean", "concentration")
COLUMNS = (
    *("a", "b", "n_a", "n_b", "distance", "mpac", "blocks", "noise", "p", "p_holm", "shift"),
    *("mean_a", "mean_b", "concentration_a", "concentration_b"),
)


@dataclass
class Group:
    values: np.ndarray
    weights: np.ndarray | None
    blocks: np.ndarray | None
    places: np.ndarray  # of each row among the group's rows, those left out included
    n: int  # its rows, or the sum of their counts
    scale: comparison.Circular

    @cached_property
    def centre(self) -> tuple[float, float]:
        """The direction and length of the mean of the readings, each an arrow of length 1."""
        period = self.scale.period
        arrow = np.average(np.exp(1j * math.tau / period * self.values), weights=self.weights)
        mean = float(self.scale.wrap(round(np.angle(arrow) * period / math.tau, 12)))
        return mean if abs(arrow) > 1e-9 else math.nan, round(float(abs(arrow)), 12)

    @cached_property
    def seriality(self) -> float:
        """In standard errors, how much more a row is like the next than like others nearby.

        Rows that are sorted by some other column are alike too, but all nearby ones equally.
        """
        steps = np.diff(self.scale.wrap(self.values))
        if min((steps > 0).sum(), (steps < 0).sum()) <= 2:  # sorted by value, but for a step at 0
            return 0.0
        jitter = np.random.default_rng(0).random(len(self.values))
        mixed = self.values[np.argsort(np.arange(len(jitter)) // NEARBY + jitter)]
        near, far = (self.scale.distance(rows[1:], rows[:-1]) for rows in (self.values, mixed))
        error = np.sqrt((near.var() + far.var()) / len(near)) + 1e-9 * self.scale.period
        return float((far.mean() - near.mean()) / error)


@dataclass
class Groups:
    """Readings by stratum (``""`` without ``within``) and by group."""

    strata: dict[str, dict[str, Group]]
    circle: Circle
    by: str  # what the groups are called, and the strata
    within: str
    counted: bool  # the weights are numbers of observations
    account: str  # one sentence on the rows used and left out
    notes: list[str]

    def summary(self) -> pd.DataFrame:
        """Each group's size, mean direction and concentration (0 if even, 1 if all are equal)."""
        rows = [
            (stratum, name, group.n, *group.centre)
            for stratum, groups in self.strata.items()
            for name, group in groups.items()
        ]
        table = pd.DataFrame(rows, columns=[self.within, *SUMMARY])
        return table if self.within else table.iloc[:, 1:]

    def compare(
        self,
        *,
        independent: bool = False,
        block_rows: int | None = None,
        resamples: int | None = None,
        seed: int = 0,
        track: Callable[[list[Any]], Iterable[Any]] = iter,
    ) -> pd.DataFrame:
        """A row for each pair of groups in a stratum; ``attrs["notes"]`` is for the user.

        Pairs are tested only if the rows have blocks, come in runs of ``block_rows``, or are
        declared ``independent``. ``track`` may wrap the list of pairs, to show progress.
        """
        self._check_size()
        pairs = [
            (s, *pair) for s, groups in self.strata.items() for pair in combinations(groups, 2)
        ]
        everyone = [item for groups in self.strata.values() for item in groups.items()]
        designs = sum([independent, block_rows is not None, everyone[0][1].blocks is not None])
        choices = ", ".join(map(setting, ["block", "block_rows", "independent"]))
        if designs > 1:
            raise ValueError(f"Choose one of {choices}.")
        if resamples and not designs:
            raise SettingError("resamples", f"A test needs one of {choices}.")
        tests = _Tests(len(pairs), resamples, block_rows, self.counted, seed)

        rows = []
        for stratum, name_a, name_b in track(pairs):
            a, b = self.strata[stratum][name_a], self.strata[stratum][name_b]
            row = {self.within: stratum, "a": name_a, "b": name_b} | _differences(a, b)
            rows.append(row | tests.run(a, b) if designs else row)
        table = pd.DataFrame(rows)
        notes = tests.correct(table) if designs else []
        table = table[[name for name in (self.within, *COLUMNS) if name and name in table]]
        table.attrs["notes"] = [*notes, *(self._doubts(everyone) if independent else [])]
        return table

    def _check_size(self) -> None:
        sizes = [len(groups) for groups in self.strata.values()]
        if max(sizes) > MAX_GROUPS:
            raise ValueError(f"{self.by!r} gives {max(sizes):,} groups; the limit is {MAX_GROUPS}.")
        if (pairs := sum(math.comb(size, 2) for size in sizes)) > MAX_PAIRS:
            raise ValueError(f"That makes {pairs:,} pairs of groups; the limit is {MAX_PAIRS:,}.")

    def _doubts(self, groups: list[tuple[str, Group]]) -> Iterator[str]:
        """Signs that the rows are not the independent observations that they were said to be."""
        if series := list(dict.fromkeys(name for name, group in groups if group.seriality > 4)):
            yield (
                f"The rows of {listing(series)} are plainly a series: each is like the one before. "
                "Unless sorting made them so, these p-values are too small; in place of "
                f"{setting('independent')}, give the dates to {setting('block')}."
            )
        whole = (group.weights is not None and not (group.weights % 1).any() for _, group in groups)
        if not self.counted and all(whole):
            yield (
                "The test took each row as one observation, whatever its weight. If a row stands "
                f"for that many, pass {setting('counts')} in place of {setting('weight')}."
            )


def _differences(a: Group, b: Group) -> dict[str, Any]:
    period = a.scale.period
    apart = comparison.distance(
        a.values, b.values, a.scale, a_weights=a.weights, b_weights=b.weights
    )
    row = {"n_a": a.n, "n_b": b.n, "distance": apart, "mpac": 1 - apart / period}
    row["mean_a"], row["concentration_a"] = a.centre
    row["mean_b"], row["concentration_b"] = b.centre
    shift = period / 2 - (period / 2 + a.centre[0] - b.centre[0]) % period  # the shorter way
    return row | {"shift": round(shift, 10)}


class _Tests:
    """Tests pair after pair, and keeps what the correction and the notes will need."""

    def __init__(
        self, n_pairs: int, resamples: int | None, block_rows: int | None, counted: bool, seed: int
    ) -> None:
        # Pooled, the resamples of many pairs go as far as more resamples for each would.
        shared_out = max(USUAL_RESAMPLES * MAX_PLAIN_HOLM // n_pairs, FEWEST_RESAMPLES)
        self.resamples = resamples or min(shared_out, USUAL_RESAMPLES)
        self.pooled = PooledHolm(self.resamples) if n_pairs > MAX_PLAIN_HOLM else None
        self.block_rows, self.counted, self.seed = block_rows, counted, seed
        self.merged: list[int] = []  # for each pair whose blocks were correlated
        self.refusals: Counter[str] = Counter()
        self.least_p: list[float] = []

    def run(self, a: Group, b: Group) -> dict[str, float]:
        blocks: Any = None if a.blocks is None else (a.blocks, b.blocks)
        if self.block_rows:
            if min(a.seriality, b.seriality) <= 2:
                self.refusals[
                    f"{setting('block_rows')} needs rows in time order, and these look shuffled or "
                    f"sorted by value. Give the dates to {setting('block')}, or pass "
                    f"{setting('independent', True)} if the rows do not depend on each other"
                ] += 1
                return dict.fromkeys(["blocks", "noise", "p"], math.nan)
            blocks = a.places // self.block_rows, b.places // self.block_rows
        with warnings.catch_warnings(action="ignore", category=TooFewBlocks):
            test = comparison.permutation_test(
                *(a.values, b.values, a.scale),
                n_resamples=self.resamples,
                blocks=blocks,
                a_weights=a.weights,
                b_weights=b.weights,
                counts=self.counted,
                rng=self.seed + len(self.least_p),  # pooling needs each pair's own resamples
            )
        if test.refusal:
            self.refusals[test.refusal] += 1
        else:
            self.merged += [test.merged] * (test.merged > 1 or test.inflation > 1)
            null = test.null_distribution
            at_the_top = np.isclose(null, null.max()).sum()  # they set the least possible p-value
            self.least_p.append((at_the_top - bool(self.pooled)) / len(null))
            if self.pooled:
                self.pooled.add(test)
        return {"blocks": test.n_blocks, "noise": test.noise, "p": test.pvalue}

    def correct(self, table: pd.DataFrame) -> list[str]:
        """Add the corrected p-values to the table, and return the notes on the tests."""
        known = table["p"].dropna()
        holm = np.maximum(known, self.pooled.corrected() if self.pooled else comparison.holm(known))
        table["p_holm"] = holm

        def pairs(count: int) -> str:
            return f" for {count:,} of {len(table):,} pairs" if len(table) > 1 else ""

        notes = [f"No p-value{pairs(count)}: {why}." for why, count in self.refusals.items()]
        if self.merged:
            most, share = max(self.merged), pairs(len(self.merged))
            did = f"merged them, up to {most} at a time" if most > 1 else "allowed for more noise"
            notes.append(f"Neighbouring blocks were correlated{share}, so the test {did}.")
        if blind := ((np.array(self.least_p) * len(known) >= ALPHA) & (holm >= ALPHA)).sum():
            notes.append(
                f"There are so few blocks or resamples{pairs(blind)} that even a large difference "
                f"may not bring p_holm under {ALPHA}."
            )
        return notes
