"""Is a distance larger than chance? A permutation test, and a correction for many of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from histsim.comparison import kernels
from histsim.comparison.checks import as_finite, check_count, check_masses
from histsim.comparison.reading import Sample, as_names, encode, pool, read_pair
from histsim.comparison.samples import gaps_between, sample_distance
from histsim.comparison.scales import Circular, Nominal, Scale

MAX_RESAMPLES = 10_000_000
USUAL_RESAMPLES = 9999
BATCH_CELLS = 100_000  # small batches stay in the cache, and let Ctrl-C through


@dataclass(frozen=True, eq=False)
class PermutationResult:
    """The outcome of `permutation_test`. Distances are in the data's unit."""

    statistic: float  # the distance between the samples
    pvalue: float
    noise: float  # the mean distance between groups that differ by chance alone
    n_blocks: int  # the rows or blocks; one that occurs in both samples counts once
    null_distribution: np.ndarray = field(repr=False)


class Units(NamedTuple):
    """What a permutation moves whole: a row, or one sample's part of a block."""

    of_row: np.ndarray  # the unit of each row of a, then of b
    sides: np.ndarray  # 0 for a unit of a, 1 for one of b
    n_pairs: int  # units 2k and 2k + 1 are the parts of one block, for k below this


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
    ``(r + 1) / (n_resamples + 1)``: Phipson and Smyth (2010), doi:10.2202/1544-6115.1585.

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
    units = _units(first, second, blocks)
    values, *places = pool(first, second, scale)
    draw = _dealer(first, second, np.concatenate(places), units, np.random.default_rng(rng))

    ordered, circular = not isinstance(scale, Nominal), isinstance(scale, Circular)
    gaps = gaps_between(values, scale) if ordered else np.full(len(values), 0.5)
    null = np.empty(n_resamples)
    batch = max(1, BATCH_CELLS // len(units.of_row), min(100, BATCH_CELLS // len(values)))
    for start in range(0, n_resamples, batch):
        pairs = draw(min(batch, n_resamples - start))
        null[start : start + batch] = kernels.batch_costs(pairs, gaps, ordered, circular)

    statistic = sample_distance(first, second, scale)
    tied = statistic * (1 - 1e-9) - kernels.ROUNDING * gaps.sum()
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


def _units(first: Sample, second: Sample, blocks: tuple[ArrayLike, ArrayLike] | None) -> Units:
    row_sides = np.repeat(np.array([0, 1], np.uint8), [len(first.values), len(second.values)])
    if blocks is None:
        return Units(np.arange(len(row_sides)), row_sides, 0)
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
    occurs = np.zeros((2, len(names)), bool)
    occurs[row_sides, block] = True
    shared = occurs[0] & occurs[1]
    rank = block + len(names) * ~shared[block]  # shared blocks come first
    keys, of_row = np.unique(2 * rank + row_sides, return_inverse=True)
    return Units(of_row, (keys % 2).astype(np.uint8), int(shared.sum()))


def _dealer(
    first: Sample, second: Sample, places: np.ndarray, units: Units, rng: np.random.Generator
) -> Callable[[int], np.ndarray]:
    """A function that deals n times, and gives both groups' mass at each value: (n, 2, values)."""
    counts = np.bincount(places)
    unweighted = first.weights is None and second.weights is None
    single_rows = len(units.sides) == len(places) and not units.n_pairs
    if unweighted and single_rows and 30 * len(counts) < len(places):

        def deal_counts(n: int) -> np.ndarray:  # equal rows need not be told apart
            to_a = rng.multivariate_hypergeometric(counts, len(first.values), size=n)
            return np.stack([to_a, counts - to_a], axis=1, dtype=np.float64)

        return deal_counts

    weights = np.concatenate(
        [np.ones(len(s.values)) if s.weights is None else s.weights for s in (first, second)]
    )
    check_masses(weights, "a_weights with b_weights")
    # A cell is one unit's mass at one value.
    cells, of_row = np.unique(units.of_row * len(counts) + places, return_inverse=True)
    cell_units, cell_places = np.array(np.divmod(cells, len(counts)), np.uint64)
    masses = np.bincount(of_row, weights)
    singles = np.arange(2 * units.n_pairs, len(units.sides), dtype=np.uint64)
    # The distance is symmetric, so it is enough to pick the smaller group.
    n_picked = np.bincount(units.sides[singles], minlength=2).min()

    def deal_units(n: int) -> np.ndarray:
        pairs = np.zeros((n, 2, len(counts)))
        _deal(rng, units.n_pairs, singles, n_picked, cell_units, cell_places, masses, pairs)
        return pairs

    return deal_units


@kernels.in_order
def _deal(
    rng: np.random.Generator,
    n_pairs: int,
    singles: np.ndarray,
    n_picked: int,
    cell_units: np.ndarray,
    cell_places: np.ndarray,
    masses: np.ndarray,
    out: np.ndarray,
) -> None:
    """Toss a coin for each pair of units, and draw ``n_picked`` of the ``singles`` for one side."""
    sides = np.empty(2 * n_pairs + len(singles), np.uint8)
    for resample in range(len(out)):
        sides[:] = 0
        for pair in range(n_pairs):
            sides[2 * pair + (rng.random() < 0.5)] = 1
        for k in range(n_picked):  # the first steps of a Fisher-Yates shuffle
            other = k + int(rng.random() * (len(singles) - k))
            singles[k], singles[other] = singles[other], singles[k]
            sides[singles[k]] = 1
        for cell in range(len(masses)):
            out[resample, sides[cell_units[cell]], cell_places[cell]] += masses[cell]
