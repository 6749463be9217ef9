"""Is a distance larger than chance would make it?"""

import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from histsim.checks import check_count
from histsim.comparison import kernels
from histsim.comparison.block_labels import read_blocks
from histsim.comparison.blocks import MIN_UNITS, Rows, merging, number_blocks
from histsim.comparison.distances import gaps_between, sample_distance
from histsim.comparison.raw_samples import check_aligned, pool, read_pair
from histsim.comparison.scales import Circular, Nominal, Scale
from histsim.comparison.shuffles import deal, flip

MAX_RESAMPLES = 10_000_000
USUAL_RESAMPLES = 9999
MAX_COUNTS = 999_999_999  # NumPy's limit for drawing counts


class TooFewBlocks(UserWarning):
    """The test gave NaN as its p-value."""


@dataclass(frozen=True, eq=False)
class PermutationResult:
    """The outcome of `permutation_test`. Distances are in the data's unit."""

    statistic: float  # the distance between the samples
    pvalue: float  # NaN if the record is too short
    noise: float  # the mean distance between samples that differ by chance alone
    n_blocks: int  # the rows, or the blocks after merging; one in both samples counts once
    null_distribution: np.ndarray = field(repr=False)
    merged: int = 1  # how many neighbouring blocks were taken as one
    inflation: float = 1.0  # of the variance, to allow for the correlation that was still left
    refusal: str = ""  # why there is no p-value, and what record would do


def permutation_test(
    a: ArrayLike,
    b: ArrayLike,
    scale: Scale,
    *,
    n_resamples: int = USUAL_RESAMPLES,
    blocks: tuple[ArrayLike, ArrayLike] | None = None,
    a_weights: ArrayLike | None = None,
    b_weights: ArrayLike | None = None,
    counts: bool = False,
    nan_policy: str = "raise",
    rng: Any = None,
) -> PermutationResult:
    """Test whether ``a`` and ``b`` come from one distribution, by their `distance`.

    Independent rows are dealt out to the two samples anew, ``n_resamples`` times. If r of those
    distances are at least the observed one, ties included, the p-value is
    ``(r + 1) / (n_resamples + 1)``: Phipson and Smyth (2010), as in SciPy.

    For rows that depend on each other, give ``blocks``: a label (or a tuple of them) for each row
    of ``a``, and one for each row of ``b``. A label found in both means the same occasion. Each
    block's contribution to the difference then gets a random sign. Numbers and times, even times
    written as text, make a series, in which each sample must be spread over 28 blocks; correlated
    neighbours are merged. Other text names separate units, of which six are enough. If the
    record is too short, the p-value is NaN, with a warning that says what would do. A number in a
    tuple might be a camera or an hour, so name the parts of a time in a ``pandas.MultiIndex``.

    A weighted row is a block of its own, unless ``counts=True`` says that its weight is a number
    of independent observations. ``rng`` is a seed or a ``numpy.random.Generator``; the other
    arguments are those of `distance`.

    >>> result = permutation_test([22, 23, 0, 1, 2] * 2, [9, 11, 12, 13] * 2, Circular(24), rng=0)
    >>> round(result.statistic, 1), result.pvalue < 0.001
    (9.6, True)
    """
    check_count(n_resamples, "n_resamples", MAX_RESAMPLES)
    if np.ndim(counts):
        raise ValueError("counts is True or False; pass the counts as a_weights and b_weights")
    first, second = pair = read_pair(a, b, scale, a_weights, b_weights, nan_policy)
    statistic, rng = sample_distance(first, second, scale), np.random.default_rng(rng)
    values, *halves = pool(first, second, scale)
    places = np.concatenate(halves)
    ordered, circular = not isinstance(scale, Nominal), isinstance(scale, Circular)
    gaps = gaps_between(values, scale) if ordered else np.full(len(values), 0.5)
    if not ordered:  # names are put in an order that does not come from the rows
        places = np.argsort(list(map(str, values)), kind="stable").argsort()[places]
    weights = [np.ones(len(s.values)) if s.weights is None else s.weights for s in pair]

    merged, inflation, refusal = 1, 1.0, ""
    if blocks is None and (counts or (first.weights is None and second.weights is None)):
        n_a, n_blocks = _whole_totals(*weights)
        tally = np.bincount(places, np.concatenate(weights)).astype(np.int64)
        batches = deal(tally, n_a, n_resamples, rng)
    else:
        sides = np.repeat([0, 1], [len(half) for half in halves])
        totals = [len(s.values) if s.weights is None else math.fsum(s.weights.data) for s in pair]
        rows = Rows(places, sides, np.concatenate([weights[0] / totals[0], weights[1] / totals[1]]))
        if blocks is None:
            block = np.lexsort(rows).argsort()  # so that the order of the rows does not matter
        else:
            labels = read_blocks(first, second, blocks)
            check_aligned(a, blocks[0], "a and its blocks")
            check_aligned(b, blocks[1], "b and its blocks")
            block = number_blocks(rows, labels["unit"], labels["moment"])
            if np.ptp(labels["moment"]):
                merged, inflation, refusal = merging(rows, block, gaps, ordered, circular)
            elif block.max() + 1 < MIN_UNITS:
                refusal = f"the blocks are too few; it takes at least {MIN_UNITS} separate units"
        n_blocks = int(block.max()) // merged + 1
        if refusal:
            warnings.warn(f"no p-value: {refusal}", TooFewBlocks, stacklevel=2)
            nothing = np.empty(0)
            return PermutationResult(statistic, np.nan, np.nan, n_blocks, nothing, refusal=refusal)
        batches = flip(rows, block // merged, inflation, n_resamples, rng)

    null = np.concatenate([kernels.batch_costs(d, gaps, ordered, circular) for d in batches])
    tied = statistic * (1 - 1e-9) - kernels.ROUNDING * gaps.sum()  # equal, but for rounding
    pvalue = (int((null >= tied).sum()) + 1) / (n_resamples + 1)
    return PermutationResult(
        statistic, pvalue, float(null.mean()), n_blocks, null, merged, inflation
    )


def _whole_totals(a_counts: np.ndarray, b_counts: np.ndarray) -> tuple[int, int]:
    """The number of observations in a, and in both samples."""
    total = a_counts.sum() + b_counts.sum()
    if (a_counts % 1).any() or (b_counts % 1).any() or total > MAX_COUNTS:
        raise ValueError(f"counts must be whole numbers that add up to at most {MAX_COUNTS:,}")
    return int(a_counts.sum()), int(total)
