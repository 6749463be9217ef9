"""Is a distance larger than chance? A permutation test, and a correction for many of them."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from histsim.checks import as_finite, check_count
from histsim.comparison import kernels
from histsim.comparison.distances import gaps_between, sample_distance
from histsim.comparison.raw_samples import pool, read_pair
from histsim.comparison.scales import Circular, Nominal, Scale
from histsim.comparison.shuffles import deal, find_units

MAX_RESAMPLES = 10_000_000
USUAL_RESAMPLES = 9999


@dataclass(frozen=True, eq=False)
class PermutationResult:
    """The outcome of `permutation_test`. Distances are in the data's unit."""

    statistic: float  # the distance between the samples
    pvalue: float
    noise: float  # the mean distance between groups that differ by chance alone
    n_blocks: int  # the rows or blocks; one that occurs in both samples counts once
    null_distribution: np.ndarray = field(repr=False)


def permutation_test(
    a: ArrayLike,
    b: ArrayLike,
    scale: Scale,
    *,
    n_resamples: int = USUAL_RESAMPLES,
    blocks: tuple[ArrayLike, ArrayLike] | None = None,
    a_weights: ArrayLike | None = None,
    b_weights: ArrayLike | None = None,
    nan_policy: str = "raise",
    rng: Any = None,
) -> PermutationResult:
    """Test whether ``a`` and ``b`` come from one distribution, by their `distance`.

    The rows are dealt out to the two groups anew ``n_resamples`` times, each with its weight.
    If r of those distances are at least the observed one, ties included, the p-value is
    ``(r + 1) / (n_resamples + 1)``: Phipson and Smyth (2010), as in SciPy.

    That assumes independent rows. For readings in a series, give ``blocks``: a label for each row
    of ``a``, and one for each row of ``b``. A block moves whole. A label found in both samples
    means the same occasion, and its two parts can only swap places. ``rng`` is a seed or a
    ``numpy.random.Generator``; the other arguments are those of `distance`.

    >>> result = permutation_test([22, 23, 0, 1, 2] * 2, [9, 11, 12, 13] * 2, Circular(24), rng=0)
    >>> round(result.statistic, 1), result.pvalue < 0.001
    (9.6, True)
    """
    check_count(n_resamples, "n_resamples", MAX_RESAMPLES)
    first, second = read_pair(a, b, scale, a_weights, b_weights, nan_policy)
    units = find_units(first, second, blocks)
    values, *places = pool(first, second, scale)
    ordered, circular = not isinstance(scale, Nominal), isinstance(scale, Circular)
    gaps = gaps_between(values, scale) if ordered else np.full(len(values), 0.5)
    batches = deal(first, second, np.concatenate(places), units, n_resamples, rng)
    null = np.concatenate(
        [kernels.batch_costs(pairs, gaps, ordered, circular) for pairs in batches]
    )

    statistic = sample_distance(first, second, scale)
    tied = statistic * (1 - 1e-9) - kernels.ROUNDING * gaps.sum()  # equal, but for rounding
    pvalue = (int((null >= tied).sum()) + 1) / (n_resamples + 1)
    n_blocks = len(units.sides) - units.n_pairs
    return PermutationResult(statistic, pvalue, float(null.mean()), n_blocks, null)


def holm(pvalues: ArrayLike) -> np.ndarray:
    """P-values, shape (n,), corrected so that any false rejection at all is as rare as the level.

    The k-th smallest, counting from 0, is multiplied by ``n - k``, and none falls below a smaller
    one's result. Holm (1979), Scandinavian Journal of Statistics 6, 65-70.

    >>> holm([0.01, 0.04, 0.03])
    array([0.03, 0.06, 0.06])
    """
    raw = as_finite(pvalues, "pvalues")
    if raw.ndim != 1 or ((raw < 0) | (raw > 1)).any():
        raise ValueError("pvalues must be a list of numbers from 0 to 1")
    order = np.argsort(raw)
    corrected = np.empty(len(raw))
    corrected[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(corrected, 1)


def resamples_for(n_pairs: int, alpha: float = 0.05) -> int:
    """Enough resamples, 9,999 or more, that `holm` over ``n_pairs`` tests can reach ``alpha / 2``.

    >>> resamples_for(3), resamples_for(600)
    (9999, 23999)
    """
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, not {alpha!r}")
    check_count(n_pairs, "n_pairs", int(MAX_RESAMPLES * alpha / 2))
    return max(USUAL_RESAMPLES, math.ceil(2 * n_pairs / alpha) - 1)
