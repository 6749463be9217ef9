"""Blocks of rows that depend on each other, merged until the blocks themselves do not."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from histsim.comparison.raw_samples import Sample, as_names, encode

MIN_BLOCKS = 6  # with five, even the largest difference has a p-value of 2 / 2**5, over 0.05
ENOUGH_BLOCKS = 20  # merging them into fewer would keep even a plain difference from showing
HINT = 1.0  # standard errors of correlation; allowing for one that is not there costs little
STRONG = 3.0  # the inflation of the variance that a correlation of 0.5 causes
SKETCH_BINS = 16


class Rows(NamedTuple):
    """The rows of both samples, one after the other."""

    places: np.ndarray  # the rank of the row's value among the distinct values
    sides: np.ndarray  # 0 for a row of a, 1 for a row of b
    shares: np.ndarray  # its part of its own sample's weight


def number_blocks(first: Sample, second: Sample, blocks: tuple[ArrayLike, ArrayLike]) -> np.ndarray:
    """Each row's block, counted from 0: numbers and dates by size, text in order of appearance."""
    if not isinstance(blocks, tuple | list) or len(blocks) != 2:
        raise ValueError("blocks must be a pair: the labels of a's rows, and those of b's")
    labels = []
    for name, sample, given in zip("ab", (first, second), map(as_names, blocks), strict=True):
        if given.shape != (sample.n_given,):
            raise ValueError(f"blocks must have one label for each value of {name}")
        labels.append(given[sample.kept])
    block, names = encode(*labels)
    if (block < 0).any():
        raise ValueError("blocks holds a missing label")
    if any(isinstance(part, str) for part in np.ravel(np.array(names[0], object))):
        return block
    return pd.factorize(names, sort=True)[0][block]


def merging(
    rows: Rows, block: np.ndarray, gaps: np.ndarray, ordered: bool, circular: bool
) -> tuple[int, float]:
    """How many neighbouring blocks to take as one, and how much those still inflate the variance.

    The number doubles until neighbours no longer correlate, and then once more, because a
    correlation too faint to see still makes the test reject too often. It stops early rather
    than leave too few blocks.
    """
    residuals, length = _residuals(rows, block, gaps, ordered, circular), 1
    if not (correlated := _correlation(residuals)[1] >= HINT):
        return 1, 1.0
    while len(residuals) >= 2 * ENOUGH_BLOCKS:
        residuals = np.add.reduceat(residuals, np.arange(0, len(residuals), 2))
        length *= 2
        if not correlated:  # that was the one doubling more
            break
        correlated = _correlation(residuals)[1] >= HINT
    # An estimate from few blocks is unsure, so it errs on the high side.
    left = np.clip(_correlation(residuals)[0] + 1 / len(residuals), 0, 0.99)
    return length, (1 + left) / (1 - left)  # as in a series where each term recalls the last


def too_few(n_blocks: int, inflation: float) -> bool:
    """Strongly correlated blocks tell no more than ``n_blocks / inflation`` independent ones."""
    return n_blocks / (inflation if inflation > STRONG else 1) < MIN_BLOCKS


def _residuals(
    rows: Rows, block: np.ndarray, gaps: np.ndarray, ordered: bool, circular: bool
) -> np.ndarray:
    """What each block adds to the difference between the samples, over a few coarse bins.

    Each sample is centred on itself, or a real difference would make all blocks look alike.
    """
    coarse = np.arange(len(gaps)) * min(SKETCH_BINS, len(gaps)) // len(gaps)
    widths = np.bincount(coarse, gaps)
    shape = 2, block.max() + 1, len(widths)
    cells = np.ravel_multi_index((rows.sides, block, coarse[rows.places]), shape)
    table = np.bincount(cells, rows.shares, np.prod(shape)).reshape(shape)
    table -= table.sum(axis=2, keepdims=True) * table.sum(axis=1, keepdims=True)
    levels = (table[0] - table[1]).cumsum(axis=1) if ordered else table[0] - table[1]
    if circular:  # so that it does not matter where the circle starts
        levels -= np.average(levels, axis=1, weights=widths, keepdims=True)
    return levels.round(14) * np.sqrt(widths)  # what rounding errors leave is no signal


def _correlation(residuals: np.ndarray) -> tuple[float, float]:
    """The correlation between neighbouring rows, as it is and in standard errors."""
    n, scatter = len(residuals), residuals.T @ residuals
    if not scatter.any():
        return 0.0, 0.0
    # Rows that add up to zero seem less correlated than they are, by about (1 + 3r) / n.
    seen = (residuals[1:] * residuals[:-1]).sum() / scatter.trace()
    correlation = seen + (1 + 3 * seen) / n
    return correlation, correlation * np.sqrt(n) * scatter.trace() / np.linalg.norm(scatter)
