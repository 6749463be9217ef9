"""From a column's values to a few bins for the search, and from bins back to a condition."""

import math
from dataclasses import dataclass

import numpy as np

from histsim.rules.conditions import Categories, Condition, Interval, wrapped

ORDINAL, CIRCULAR, NOMINAL = range(3)  # the kinds of column, as the kernels know them

_MIN_BINS = 64
_MAX_BINS = 254  # with "other" and "missing", a bin's number fits in a byte
_SAMPLED_ROWS = 50_000
_CLEAN_RUN = 8  # values of one class on each side of a gap, which chance seldom lines up


@dataclass(frozen=True)
class NumberBins:
    """The intervals between ``cuts``: on a line, or on a circle that starts at zero."""

    column: str
    cuts: np.ndarray
    period: float | None

    @classmethod
    def learn(
        cls,
        column: str,
        values: np.ndarray,
        y: np.ndarray,
        row_weights: np.ndarray,
        period: float | None,
    ) -> "NumberBins":
        """A cut in every gap or, if there are too many, at quantiles of the weighted rows."""
        n_bins = int(np.clip(2 * len(values) ** 0.5, _MIN_BINS, _MAX_BINS))
        known = np.flatnonzero(~np.isnan(values))
        if len(known) > _SAMPLED_ROWS:
            chance = row_weights[known] * (_SAMPLED_ROWS / row_weights[known].sum())
            drawn = np.random.default_rng(0).random(len(known)) < chance
            known, weights = known[drawn], np.maximum(chance[drawn], 1)
        else:
            weights = row_weights[known]
        distinct, place = np.unique(wrapped(values[known], period), return_inverse=True)
        gaps = np.arange(len(distinct) - 1)
        if len(distinct) > n_bins:
            # A quarter of the mass goes evenly to the distinct values, lest ties use up the bins.
            mass = 3 * np.bincount(place, weights) / weights.sum() + 1 / len(distinct)
            found = np.searchsorted(np.cumsum(mass) / 4, np.arange(1, n_bins) / n_bins)
            clean = _clean_gaps(place, y[known])
            found[np.searchsorted(found[:-1], clean)] = clean  # each replaces the next quantile
            gaps = np.unique(found.clip(max=gaps[-1]))
        whole = bool(np.all(distinct == np.floor(distinct)))
        sides = zip(distinct[gaps].tolist(), distinct[gaps + 1].tolist(), strict=True)
        return cls(column, np.array([_round_cut(*pair, whole) for pair in sides]), period)

    @property
    def size(self) -> int:
        return len(self.cuts) + 1

    @property
    def kind(self) -> int:
        return ORDINAL if self.period is None else CIRCULAR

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


@dataclass(frozen=True)
class CategoryBins:
    """A bin for each of the commonest categories, while any others share "other"."""

    column: str
    categories: tuple[str, ...]
    common: np.ndarray
    kind = NOMINAL

    @classmethod
    def learn(cls, column: str, codes: np.ndarray, categories: tuple[str, ...]) -> "CategoryBins":
        counts = np.bincount(codes[codes >= 0].astype(np.intp), minlength=len(categories))
        return cls(column, categories, np.sort(np.argsort(-counts, kind="stable")[:_MAX_BINS]))

    @property
    def size(self) -> int:
        return len(self.common)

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


def _clean_gaps(place: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gaps between distinct values where a run of one class meets a run of another."""
    place, y = np.divmod(np.unique(place * (y.max() + 1) + y), y.max() + 1)
    ends = np.flatnonzero(np.diff(y))
    long = np.diff(ends, prepend=-1, append=len(y) - 1) >= _CLEAN_RUN
    return place[ends[long[:-1] & long[1:]]]


def _round_cut(below: float, above: float, whole: bool) -> float:
    """A number with few digits near the middle of a gap, which it still separates.

    >>> _round_cut(0.3127, 0.3391, False), _round_cut(21.0, 22.0, True)
    (0.33, 22.0)
    """
    middle, half_gap = below / 2 + above / 2, above / 2 - below / 2
    if whole:
        cut = float(math.ceil(middle))
    else:
        cut = round(middle, -math.floor(math.log10(half_gap * 0.999))) if half_gap else above
    return cut if below < cut <= above else above
