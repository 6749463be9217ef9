"""Blocks of rows that depend on each other: separate units, or a series whose neighbours do too."""

import math
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

from histsim.settings import setting

MIN_UNITS = 6  # with five, even the largest difference has a p-value of 2 / 2**5, over 0.05
MIN_SERIES = 28  # blocks; fewer cannot show how much they depend on each other
MAX_GAP = 6  # steps, as from a Sunday to a Saturday, so that a record of weekends counts in full
MIN_MERGED = 20  # merging into fewer would keep even a plain difference from showing
MAX_CORRELATION = 0.6  # between neighbours, after merging
MIN_ROWS = 500  # in each sample, if blocks of a row or two correlate more than that unmerged
LONG_SERIES = 40  # independent blocks, of at least a dozen rows each
HINT = 1.0  # standard errors of correlation; allowing for one that is not there costs little
SKETCH_BINS = 16


class Rows(NamedTuple):
    """The rows of both samples, one after the other."""

    places: np.ndarray  # the rank of the row's value among the distinct values
    sides: np.ndarray  # 0 for a row of a, 1 for a row of b
    shares: np.ndarray  # its part of its own sample's weight


def distinct(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``np.unique`` with its inverse, for whole numbers from 0. Small ones need no sorting.

    >>> distinct(np.array([5, 0, 5]))
    (array([0, 5]), array([1, 0, 1]))
    """
    if codes.max() > 4 * len(codes):
        return np.unique(codes, return_inverse=True)
    present = np.bincount(codes) > 0
    return present.nonzero()[0], (present.cumsum() - 1)[codes]


def number_blocks(rows: Rows, units: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Each row's block, counted from 0: its moment in a series, or else its unit.

    Units are ordered by a hash of what they hold, so that neither their names nor the order of
    the rows decides which random signs they get. Those of one sample stand together.
    """
    if np.ptp(moments):
        return distinct(moments - moments.min())[1]
    signed = rows.shares * (1 - 2 * rows.sides)
    weights = np.unique(signed).searchsorted(signed)
    hashes = np.zeros(len(units), np.uint64)
    for part in rows.places, weights, moments:
        hashes = pd.util.hash_array(hashes + part.astype(np.uint64))
    units = distinct(units - units.min())[1]
    np.add.at(totals := np.zeros(units.max() + 1, np.uint64), units, hashes)
    in_b = np.bincount(units, rows.sides) / np.bincount(units)
    return np.lexsort((totals, in_b)).argsort()[units]


def merging(
    rows: Rows, block: np.ndarray, gaps: np.ndarray, ordered: bool, circular: bool
) -> tuple[int, float, str]:
    """How many neighbours in a series to take as one, how much those still inflate the variance,
    and why the series cannot be tested, if it cannot.

    The number doubles until neighbours no longer correlate, and then once more, because a
    correlation too faint to see still makes the test reject too often. It stops early rather
    than leave too few blocks.
    """
    n_a = np.count_nonzero(rows.sides == 0)
    shares = [np.bincount(block[own], rows.shares[own]) for own in (np.s_[:n_a], np.s_[n_a:])]
    filled, n_rows = [each.nonzero()[0] for each in shares], min(n_a, len(block) - n_a)
    covered = min(map(_covered, filled))
    span = min(covered + MAX_GAP, *(1 + x[-1] - x[0] for x in filled))  # merging may bridge a gap
    # An even series of n blocks gives about 1 / n, however many stray rows stand beside it.
    crowding = np.max([each[1:] @ each[:-1] for each in shares]).round(9)
    if covered < MIN_SERIES or (n_rows >= MIN_SERIES and crowding > 2 / MIN_SERIES):
        refusal = (
            f"the record is too short. Numbers and times make a series, in which each group must "
            f"be spread over {MIN_SERIES} blocks, such as four weeks of days, long gaps aside. "
            f"If the labels only number units, such as cameras, pass them as {setting('text')}"
        )
        return 1, 1.0, refusal
    residuals, length = _residuals(rows, block, gaps, ordered, circular), 1
    step = math.ceil(12 * covered / n_rows)  # the noise of single rows hides the record's memory
    memory = _inflation(_correlation(_merged(residuals, step), True)[0])
    short = covered / step / memory < LONG_SERIES
    r, errors = _correlation(residuals, short)
    correlated = hinted = errors >= HINT
    too_few_rows = r > MAX_CORRELATION and n_rows < min(MIN_ROWS, 3 * span)
    while correlated and span >= 2 * length * MIN_MERGED:
        correlated, length = errors >= HINT, 2 * length
        r, errors = _correlation(_merged(residuals, length), short)
    if hinted and (too_few_rows or r > MAX_CORRELATION):
        fault = "the blocks are so like their neighbours that the record is too short"
        return 1, 1.0, f"{fault}. Try one at least twice as long; hourly wind needs about 60 days"
    # Both allowances for an unsure estimate were chosen by simulation. In a short record a faint
    # correlation is mostly chance, and a strong one is mostly underestimated.
    inflation = _inflation(r) ** (5 * r) if short else _inflation(r + length / span)
    inflation = inflation if hinted else 1.0
    own = min((distinct(each // length)[0] for each in filled), key=len)
    if len(own) <= own[-1] - own[0]:  # a group's gaps hide how alike its own blocks are
        r = _correlation(_merged(residuals, length)[own], True)[0]
        inflation = max(inflation, _inflation(min(r, MAX_CORRELATION)))
    return length, inflation, ""


def _covered(filled: np.ndarray) -> float:
    """The length of a record with these blocks, where a gap counts as a few usual steps at most."""
    if filled[-1] - filled[0] < len(filled):  # no gap
        return len(filled)
    steps = np.diff(filled).tolist()
    return 1 + np.minimum(steps, MAX_GAP * median([*steps, math.inf])).sum()


def _merged(residuals: np.ndarray, length: int) -> np.ndarray:
    starts = np.arange(0, len(residuals), length)
    return np.add.reduceat(residuals, starts) if length > 1 else residuals


def _inflation(correlation: float) -> float:
    """Of a sum's variance, in a series where each term keeps this part of the last."""
    kept = min(max(correlation, 0), 0.99)
    return (1 + kept) / (1 - kept)


def _residuals(
    rows: Rows, block: np.ndarray, gaps: np.ndarray, ordered: bool, circular: bool
) -> np.ndarray:
    """What each block adds to the difference between the samples, over a few coarse bins.

    Each sample is centred on itself, or a real difference would make all blocks look alike.
    """
    coarse = np.arange(len(gaps)) * min(SKETCH_BINS, len(gaps)) // len(gaps)
    widths = np.bincount(coarse, gaps)
    shape = 2, block.max() + 1, len(widths)
    cells = (rows.sides * shape[1] + block) * shape[2] + coarse[rows.places]
    table = np.bincount(cells, rows.shares, math.prod(shape)).reshape(shape)
    table -= table.sum(axis=2, keepdims=True) * table.sum(axis=1, keepdims=True)
    levels = (table[0] - table[1]).cumsum(axis=1) if ordered else table[0] - table[1]
    if circular:  # so that it does not matter where the circle starts
        levels -= (levels @ widths)[:, None] / widths.sum()
    return levels.round(14) * np.sqrt(widths)  # what rounding errors leave is no signal


def _correlation(residuals: np.ndarray, broad: bool) -> tuple[float, float]:
    """The correlation between neighbouring rows, as it is and in standard errors.

    ``broad`` weights each pattern by its variance. The broad ones last the longest, which a short
    record must allow for; in a long one, that would take the seasons for noise.
    """
    n, scatter = len(residuals), residuals.T @ residuals
    if not scatter.any():
        return 0.0, 0.0
    weighted, scatter = (residuals @ scatter, scatter @ scatter) if broad else (residuals, scatter)
    total = scatter.trace()
    seen = np.vdot(weighted[1:], residuals[:-1]) / total
    # Rows that add up to zero seem less correlated than they are, by about (1 + 3r) / n.
    correlation = float(seen + (1 + 3 * seen) / n)
    return correlation, correlation * total * math.sqrt(n / np.vdot(scatter, scatter))
