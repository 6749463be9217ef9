"""From a column's values to a few bins for the search, and from bins back to a condition."""

import math
from decimal import Decimal
from typing import Any

import numpy as np

from histsim.rules.conditions import Categories, Condition, Interval, wrapped

ORDINAL, CIRCULAR, NOMINAL = range(3)  # the kinds of column, as the kernels know them

_MIN_BINS = 64
_MAX_BINS = 254  # with "other" and "missing", a bin's number fits in a byte
_SAMPLED_ROWS = 50_000
_CLEAN_RUN = 8  # values that show how dense a class is beside a gap


class NumberBins:
    """The intervals between ``cuts``: on a line, or on a circle that starts at zero.

    ``reach`` has, for each bin, the first and the last bin between the same clean gaps.
    """

    def __init__(
        self, column: str, values: np.ndarray, y: np.ndarray, row_weights: np.ndarray, period: Any
    ) -> None:
        """A cut in every gap or, if there are too many, at quantiles of the weighted rows."""
        n_bins = int(np.clip(2 * math.sqrt(len(values)), _MIN_BINS, _MAX_BINS))
        known = np.flatnonzero(~np.isnan(values))
        if len(known) > _SAMPLED_ROWS:
            chance = row_weights[known] * (_SAMPLED_ROWS / row_weights[known].cumsum()[-1])
            drawn = np.random.RandomState(0).rand(len(known)) < chance
            known, weights = known[drawn], np.maximum(chance[drawn], 1)
        else:
            weights = row_weights[known]
        distinct, place = np.unique(wrapped(values[known], period), return_inverse=True)
        gaps, clean = np.arange(len(distinct) - 1), _clean_gaps(place, y[known], len(distinct))
        if len(distinct) > n_bins:
            # A quarter of the mass goes evenly to the distinct values, lest ties use up the bins.
            mass = 3 * np.bincount(place, weights) / weights.cumsum()[-1] + 1 / len(distinct)
            found = np.searchsorted(np.cumsum(mass) / 4, np.arange(1, n_bins) / n_bins)
            found[np.searchsorted(found[:-1], clean)] = clean  # each replaces the next quantile
            gaps = np.unique(found.clip(max=gaps[-1]))
        whole = bool(np.all(distinct == np.floor(distinct)))
        sides = zip(distinct[gaps].tolist(), distinct[gaps + 1].tolist(), strict=True)
        self.cuts = np.array([_round_cut(*pair, whole) for pair in sides])
        self.column, self.period, self.size = column, period, len(gaps) + 1
        self.kind = ORDINAL if period is None else CIRCULAR
        beyond = self.size, self.size + 1, 256  # "missing" stands alone, so that no blur moves it
        starts = np.array([0, *np.flatnonzero(np.isin(gaps, clean)) + 1, *beyond])
        self.reach = np.repeat([starts[:-1], starts[1:] - 1], np.diff(starts), axis=1)

    def encode(self, values: np.ndarray) -> np.ndarray:
        codes = np.searchsorted(self.cuts, wrapped(values, self.period), side="right")
        return np.where(np.isnan(values), self.size, codes)

    def condition(self, accepts: np.ndarray) -> Condition:
        """The interval or arc of a run of accepted bins."""
        inside, missing = accepts[: self.size], bool(accepts[self.size])
        if inside.all():
            return Interval(self.column, missing=missing)
        if not inside.any():
            return Interval(self.column, 0.0, 0.0, missing)
        ends = (-np.inf, np.inf) if self.period is None else (0.0, self.period)
        edges = [ends[0], *self.cuts.tolist(), ends[1]]
        # An arc that crosses zero begins where the refused bins end, and ends where they begin.
        crosses = inside[0] and inside[-1]
        run = np.flatnonzero(inside != crosses)
        low, high = sorted([edges[run[0]], edges[run[-1] + 1]], reverse=bool(crosses))
        return Interval(self.column, low, high, missing, self.period)


class CategoryBins:
    """A bin for each of the commonest categories, while any others share "other"."""

    kind, reach = NOMINAL, np.tile(np.arange(256), (2, 1))

    def __init__(self, column: str, codes: np.ndarray, categories: tuple[str, ...]) -> None:
        counts = np.bincount(codes[codes >= 0].astype(np.intp), minlength=len(categories))
        self.common = np.sort(np.argsort(-counts, kind="stable")[:_MAX_BINS])
        self.column, self.categories, self.size = column, categories, len(self.common)

    def encode(self, values: np.ndarray) -> np.ndarray:
        bin_of = np.full(len(self.categories) + 1, self.size + 1)
        bin_of[self.common], bin_of[-1] = np.arange(self.size), self.size
        return bin_of[np.nan_to_num(values, nan=-1).astype(np.intp)]

    def condition(self, accepts: np.ndarray) -> Condition:
        """The accepted categories or, if "other" is among them, the refused ones."""
        inside = accepts[: self.size]
        negated = accepts[self.size + 1] and len(self.categories) > 2
        listed = tuple(self.categories[code] for code in self.common[inside != negated])
        return Categories(self.column, listed, bool(negated), bool(accepts[self.size]))


def _clean_gaps(place: np.ndarray, y: np.ndarray, n: int) -> np.ndarray:
    """The gaps between ``n`` distinct values at which a class starts or stops abruptly.

    It is absent on one side for twice the stretch that holds a run of it on the other.
    """

    def onsets(keys: np.ndarray) -> np.ndarray:
        at, run_ends = keys % n, np.append(keys, [np.inf] * _CLEAN_RUN)[_CLEAN_RUN:]
        absent = np.minimum(np.diff(keys, prepend=-np.inf) - 1, at)
        return at[absent >= 2 * np.minimum(run_ends - keys, n - at).clip(min=_CLEAN_RUN)]

    keys = np.sort(y * n + place)  # the values of each class, laid end to end
    keys = keys[np.diff(keys, prepend=-1) > 0]  # np.unique is several times slower
    return np.union1d(onsets(keys) - 1, n - 1 - onsets(-1 - keys[::-1]))


def _round_cut(below: float, above: float, whole: bool) -> float:
    """A number with few digits near the middle of a gap, which it still separates."""
    middle, half_gap = below / 2 + above / 2, above / 2 - below / 2
    if whole:
        cut = float(math.ceil(middle))
    else:
        cut = round(middle, -Decimal(half_gap * 0.999).adjusted()) if half_gap else above
    return cut if below < cut <= above else above
