"""Groups of readings, summed up one by one and compared pair by pair."""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from histsim import comparison
from histsim.analyses.circles import Circle
from histsim.comparison.blocks import ENOUGH_BLOCKS, MIN_BLOCKS
from histsim.comparison.corrections import PooledHolm
from histsim.comparison.significance import USUAL_RESAMPLES, TooFewBlocks
from histsim.files.header import listing

ALPHA = 0.05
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
    def in_time_order(self) -> bool:
        """Whether the rows run like a series: not sorted by value, and each like the one before."""
        steps = np.diff(self.scale.wrap(self.values))
        if min((steps > 0).sum(), (steps < 0).sum()) <= 2:  # even sorted values step back at 0
            return False
        # Rows sorted by some other column are alike too, but no more than any that are nearby.
        jitter = np.random.default_rng(0).random(len(self.values))
        mixed = self.values[np.argsort(np.arange(len(jitter)) // NEARBY + jitter)]
        near, far = (self.scale.distance(rows[1:], rows[:-1]) for rows in (self.values, mixed))
        return bool(far.mean() - near.mean() > 2 * np.sqrt((near.var() + far.var()) / len(near)))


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

        Pairs are tested only if the rows have blocks, or are declared ``independent``.
        """
        pairs = [
            (stratum, *pair)
            for stratum, groups in self.strata.items()
            for pair in combinations(groups, 2)
        ]
        first = self.strata[pairs[0][0]][pairs[0][1]]
        designs = sum([independent, block_rows is not None, first.blocks is not None])
        if designs > 1:
            raise ValueError("Choose one of --block, --block-rows and --independent.")
        if resamples and not designs:
            raise ValueError("--resamples needs --block, --block-rows or --independent.")
        tests = _Tests(len(pairs), resamples, block_rows, self.counted, seed) if designs else None

        rows = []
        for stratum, name_a, name_b in track(pairs):
            a, b = self.strata[stratum][name_a], self.strata[stratum][name_b]
            row = {self.within: stratum, "a": name_a, "b": name_b} | _differences(a, b)
            rows.append(row | tests.run({name_a: a, name_b: b}) if tests else row)
        table = pd.DataFrame(rows)
        if tests:
            table["p_holm"] = tests.corrected(table["p"])
        table = table[[name for name in (self.within, *COLUMNS) if name and name in table]]
        table.attrs["notes"] = tests.notes(table) if tests else []
        weights = (group.weights for groups in self.strata.values() for group in groups.values())
        whole = (each is not None and not (each % 1).any() for each in weights)
        if independent and not self.counted and all(whole):
            table.attrs["notes"].append(
                "The test took each row as one observation, whatever its weight. If a row stands "
                "for that many independent observations, pass --counts in place of --weight."
            )
        return table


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
        self.disordered: dict[str, None] = {}
        self.merged: list[int] = []
        self.correlated = self.scant = 0  # pairs with correlated blocks, and with few
        self.least_p: list[float] = []

    def run(self, pair: dict[str, Group]) -> dict[str, float]:
        a, b = pair.values()
        blocks: Any = None if a.blocks is None else (a.blocks, b.blocks)
        if self.block_rows:
            if disordered := [name for name, group in pair.items() if not group.in_time_order]:
                self.disordered |= dict.fromkeys(disordered)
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
                rng=self.seed + len(self.merged),  # pooling needs each pair's own resamples
            )
        self.merged.append(test.merged)
        if len(null := test.null_distribution):
            self.correlated += test.merged > 1 or test.inflation > 1
            self.scant += bool(blocks) and min(len(pd.unique(b)) for b in blocks) < ENOUGH_BLOCKS
            at_the_top = np.isclose(null, null.max()).sum()  # they set the least possible p-value
            self.least_p.append((at_the_top - bool(self.pooled)) / len(null))
            if self.pooled:
                self.pooled.add(test)
        return {"blocks": test.n_blocks, "noise": test.noise, "p": test.pvalue}

    def corrected(self, pvalues: pd.Series) -> pd.Series:
        known = pvalues.dropna()
        return np.maximum(known, self.pooled.corrected() if self.pooled else comparison.holm(known))

    def notes(self, table: pd.DataFrame) -> list[str]:
        def pairs(count: int) -> str:
            return f" for {count:,} of {len(table):,} pairs" if len(table) > 1 else ""

        notes = []
        if self.correlated:
            most, share = max(self.merged), pairs(self.correlated)
            did = f"merged them, up to {most} at a time" if most > 1 else "allowed for more noise"
            notes.append(f"Neighbouring blocks were correlated{share}, so the test {did}.")
        if self.scant:
            notes.append(
                f"A group has fewer than {ENOUGH_BLOCKS} blocks{pairs(self.scant)}. So few can "
                "hide a difference, and the test can hardly tell if they depend on each other. If "
                "they are spans of time, shorter ones such as days are safer."
            )
        if self.disordered:
            notes.append(
                f"No p-value{pairs(table['blocks'].isna().sum())}: --block-rows needs rows in time "
                f"order, and those of {listing(list(self.disordered))} look shuffled or sorted by "
                "value. Name the column of dates with --block, or pass --independent if the rows "
                "do not depend on each other."
            )
        if few := (table["p"].isna() & table["blocks"].notna()).sum():
            notes.append(
                f"No p-value{pairs(few)}: the blocks are too few, or too much like their "
                f"neighbours, to count as {MIN_BLOCKS} independent ones. If they are long, try "
                "shorter ones, such as days; the test merges them as far as it needs."
            )
        coarse = np.array(self.least_p) * len(self.least_p) >= ALPHA
        if blind := (coarse & (table["p_holm"].dropna() >= ALPHA)).sum():
            notes.append(
                f"There are so few blocks or resamples{pairs(blind)} that even a large difference "
                f"may not bring p_holm under {ALPHA}."
            )
        return notes
