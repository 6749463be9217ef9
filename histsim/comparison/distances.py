"""MPAC, its distance and its assignment, for raw samples of any sizes and without binning.

MPAC (Luukka and Collan 2017, equation 6) is one minus an earth mover's distance over the span.
On a circle that has a closed form: Rabin, Delon and Gousseau (2011), doi:10.1007/s10851-011-0284-0.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from histsim.comparison import kernels
from histsim.comparison.raw_samples import Sample, pool, read_pair
from histsim.comparison.scales import Circular, Nominal, Scale


def mpac(
    a: ArrayLike,
    b: ArrayLike,
    scale: Scale,
    *,
    a_weights: ArrayLike | None = None,
    b_weights: ArrayLike | None = None,
    nan_policy: str = "raise",
) -> float:
    """Maximum pair assignment compatibility: the mean similarity under the best pairing.

    It is ``1 - distance / scale.span``, and takes the arguments of `distance`.

    >>> mpac([23, 5], [2, 8], Circular(24))
    0.875
    """
    apart = distance(a, b, scale, a_weights=a_weights, b_weights=b_weights, nan_policy=nan_policy)
    return max(1 - apart / scale.span, 0.0)


def distance(
    a: ArrayLike,
    b: ArrayLike,
    scale: Scale,
    *,
    a_weights: ArrayLike | None = None,
    b_weights: ArrayLike | None = None,
    nan_policy: str = "raise",
) -> float:
    """The least mean distance, in the data's unit, that turns sample ``a`` into sample ``b``.

    With F and G the cumulative shares, it is the integral of ``|F - G|`` on a line, and of
    ``|F - G - median(F - G)|`` on a circle. For names it is the share that must be renamed.
    ``scale`` is a `Circular`, `Ordinal` or `Nominal`. ``a`` and ``b`` have shapes (n_a,) and
    (n_b,), as do ``a_weights`` and ``b_weights``, whose totals do not matter.
    ``nan_policy="omit"`` drops rows whose value or weight is NaN. Takes O(n log n) time.

    >>> distance([359], [1], Circular(360))
    2.0
    >>> distance(["oak", "elm"], ["oak"], Nominal(), a_weights=[3, 1])
    0.25
    """
    return sample_distance(*read_pair(a, b, scale, a_weights, b_weights, nan_policy), scale)


def assignment(
    a: ArrayLike,
    b: ArrayLike,
    scale: Scale,
    *,
    a_weights: ArrayLike | None = None,
    b_weights: ArrayLike | None = None,
    nan_policy: str = "raise",
) -> pd.DataFrame:
    """Which mass moves where, in one of the best pairings. Takes the arguments of `distance`.

    Each row sends a share ``mass`` from a ``source`` value of ``a`` to a ``target`` value of ``b``.
    The masses add up to 1, and ``mass @ distance`` is the distance between the samples.

    >>> assignment([23, 12], [1, 1, 11, 12], Circular(24))
       source  target  mass  distance
    0    12.0    11.0  0.25       1.0
    1    12.0    12.0  0.25       0.0
    2    23.0     1.0  0.50       2.0
    """
    first, second = read_pair(a, b, scale, a_weights, b_weights, nan_policy)
    values, supply, demand = _masses(first, second, scale)
    # By the triangle inequality, some best pairing leaves all common mass where it is.
    common = np.minimum(supply, demand)
    sent, received = np.cumsum(supply - common), np.cumsum(demand - common)
    offset = 0.0
    if isinstance(scale, Circular):
        # Where several levels are medians, take the lowest, whichever way the gaps were rounded.
        levels, gaps = sent - received, gaps_between(values, scale)
        offset = np.quantile(levels, 0.5 - 1e-12, weights=gaps, method="inverted_cdf")
    sources, targets, masses = _pair_in_order(sent, received, offset)
    stays = np.flatnonzero(common)
    moves = pd.Series(np.append(common[stays], masses) / supply.sum())
    moves = moves.groupby([np.append(stays, sources), np.append(stays, targets)]).sum()
    source, target = (values[moves.index.get_level_values(end)] for end in (0, 1))
    apart = scale.distance(source, target)
    return pd.DataFrame(
        {"source": source, "target": target, "mass": moves.to_numpy(), "distance": apart}
    )


def sample_distance(first: Sample, second: Sample, scale: Scale) -> float:
    """`distance` between samples that have been read."""
    if isinstance(scale, Nominal):
        _, supply, demand = _masses(first, second, scale)
        return min(float(np.abs(supply - demand).sum() / (2 * supply.sum())), 1.0)
    (a, a_running, a_total), (b, b_running, b_total) = _cumulative(first), _cumulative(second)
    a_unit, b_unit = _units(a_total, b_total)
    spare = np.empty((4, len(a) + len(b)))
    kernels.merge_samples(a, a_running, a_unit, b, b_running, b_unit, spare[2:])
    levels, gaps, centre = spare[2], spare[3], 0.0
    if isinstance(scale, Circular):
        gaps[0] = scale.period - max(a[-1], b[-1]) + min(a[0], b[0])
        centre = kernels.median(levels, gaps, spare)
    return kernels.cost_about(levels, gaps, centre) / (a_total * a_unit)


def gaps_between(values: np.ndarray, scale: Scale) -> np.ndarray:
    """The way from each sorted value to the next; from the last, round the circle or nowhere."""
    last = scale.period - values[-1] + values[0] if isinstance(scale, Circular) else 0.0
    return np.concatenate([values[1:] - values[:-1], [last]])


def _cumulative(sample: Sample) -> tuple[np.ndarray, np.ndarray | None, float]:
    """The sorted values, the weight before each and after all if weighted, and the total."""
    if sample.weights is None:
        return np.sort(sample.values), None, len(sample.values)
    order = np.argsort(sample.values)
    running = np.append(0.0, np.cumsum(sample.weights[order]))
    return sample.values[order], running, float(running[-1])


def _masses(first: Sample, second: Sample, scale: Scale) -> tuple[np.ndarray, ...]:
    """The distinct values of both samples, and each sample's mass at each, with equal totals."""
    values, places_a, places_b = pool(first, second, scale)
    supply = np.bincount(places_a, first.weights, len(values))
    demand = np.bincount(places_b, second.weights, len(values))
    a_unit, b_unit = _units(supply.sum(), demand.sum())
    return values, supply * a_unit, demand * b_unit


def _units(a_total: float, b_total: float) -> tuple[float, float]:
    """Factors that bring two totals to one value under 1, and round no whole count on the way."""
    (a_digits, a_power), (b_digits, b_power) = math.frexp(a_total), math.frexp(b_total)
    return math.ldexp(b_digits, -a_power), math.ldexp(a_digits, -b_power)


def _pair_in_order(sent: np.ndarray, received: np.ndarray, offset: float) -> tuple[np.ndarray, ...]:
    """Lay two running sums side by side, the second turned by ``offset``, and cut at each step."""
    total = min(sent[-1], received[-1]) or np.finfo(float).tiny
    cuts = np.unique(np.concatenate([[0, total], sent % total, (received + offset) % total]))
    masses = np.diff(cuts)
    real = masses > 1e-14  # thinner slices are cuts that differ by rounding alone
    middles = (cuts[:-1] + masses / 2)[real]
    sources = np.searchsorted(sent, middles)
    return sources, np.searchsorted(received, (middles - offset) % total), masses[real]
