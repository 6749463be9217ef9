"""Finding one rule: the conditions on binned columns that together gain the most.

Each row brings the slope and the curvature of its log-likelihood as the rule's vote grows. Their
sums over the covered rows, g and h, tell what the best vote would gain: see ``_gain``.
The kernels allocate nothing and hardly call each other, since both make numba slow to compile.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from histsim.jit import kernel
from histsim.rules.bins import CIRCULAR, NOMINAL, ORDINAL
from histsim.rules.voting.arithmetic import log, total

# A freer condition fits more noise, so it pays a surcharge, in log-likelihood.
_SECOND_END = 4.0  # for an interval that is closed at both ends
_ARC = 1.5
_LIST = 1.5  # times the logarithm of the number of lists of categories of the same length
_FREE_LISTS = 4  # so few lists to choose from cost nothing
_MAX_LISTED = 12  # categories that one condition names; a longer list would not be read
_LOW_END, _HIGH_END = 1, 2  # an interval's closed ends add up to the place of its surcharge
_MAX_MOVES = 12
_LEAST_GAIN = 1e-3  # anything less may be a rounding error


class BinSet(NamedTuple):
    """A condition while it is learnt: for each of a column's bins, whether it passes."""

    accepts: np.ndarray
    surcharge: float


Box = dict[int, BinSet]  # a rule's conditions, by the number of their column
Found = tuple[Box, float]  # and its profit
Terms = Sequence[np.ndarray]  # each row's slope, and each row's curvature
Totals = tuple[float, float, float]  # all rows' slope, 1 / their curvature, and the ridge
Tallies = tuple[np.ndarray, ...]  # by column: size, kind, sums per bin, running sums, bins in use
Move = tuple[float, int, bool, int, int, int, float]


class Prices(NamedTuple):
    """What a rule must pay, in log-likelihood."""

    condition: float
    join: float  # for each "and", and for each cut that goes against its column's trend
    ridge: float  # times half the sum of its squared weights, while those are small

    def of(self, box: Box) -> float:
        surcharges = math.fsum(bins.surcharge for bins in box.values())
        return surcharges + self.condition * len(box) + self.join * max(len(box) - 1, 0)


@dataclass(frozen=True)
class Binned:
    """Rows as bin numbers. Column j has ``sizes[j]`` bins; then come "missing" and "other"."""

    codes: np.ndarray  # rows x columns, uint8
    y: np.ndarray
    counts: np.ndarray  # how many rows each row stands for
    sizes: np.ndarray
    kinds: np.ndarray
    reach: np.ndarray  # 2 x columns x bins: the lowest and highest bin to which blur may move a row

    def take(self, rows: np.ndarray, counts: np.ndarray) -> "Binned":
        return replace(self, codes=self.codes[rows], y=self.y[rows], counts=counts)

    @cached_property
    def columns(self) -> np.ndarray:
        return np.ascontiguousarray(self.codes.T)

    def covered(self, box: Box) -> np.ndarray:
        """Which rows meet every condition."""
        failures = np.zeros(len(self.codes), np.int32)
        for column, bins in box.items():
            _mark_failures(failures, self.columns[column], bins.accepts, 1)
        return failures == 0


class Search:
    """Improves rules on one table, and keeps the kernels' working space from call to call."""

    def __init__(self, table: Binned) -> None:
        self.table = table
        n_columns, width = len(table.sizes), table.sizes.max() + 2
        self.sums, self.running = np.zeros((n_columns, width, 2)), np.zeros((n_columns, 2, width))
        self.rows = tuple(np.empty((2, len(table.codes)), np.uint32))
        self.gains, self.fees = np.empty(width), np.empty((2, n_columns))
        self.order, self.lengths = np.empty((n_columns, width), int), np.empty(n_columns, int)
        self.surcharges = np.array(list(map(_surcharges, table.kinds, table.sizes)))

    def follow(self, trends: np.ndarray, surcharge: float) -> None:
        """Charge ``x >= cut`` on the columns of negative trend, and ``x < cut`` on the positive."""
        _charge_ends(self.table.kinds, trends, surcharge, self.surcharges)

    def improve(self, box: Box, terms: Terms, prices: Prices, max_length: int) -> Found:
        """Add, move or drop one condition at a time while that pays; return the box and its profit.

        An empty box takes its first condition even at a loss: some columns only tell in pairs.
        """
        table, box, (slope, curvature) = self.table, dict(box), terms
        totals = total(slope), 1 / (total(curvature) + 1e-9), prices.ridge
        tallies = table.sizes, table.kinds, self.sums, self.running, self.lengths
        failures, costs = np.zeros(len(slope), np.int32), (self.surcharges, self.fees)

        def mark(column: int, sign: int) -> None:
            # Each failure adds more than any column's number, so a lone failure names its column.
            size = sign * (len(table.sizes) + column)
            _mark_failures(failures, table.columns[column], box[column].accepts, size)

        for column in box:
            mark(column, 1)
        for move in range(_MAX_MOVES + 1):
            self.sums.fill(0)
            gain = _tally(table.codes, (failures, slope, curvature, *self.rows), totals, self.sums)
            _line_up(tallies, totals, self.order)
            self._set_fees(box, prices, max_length)
            net, column, dropped, *run = _best_run(tallies, totals, costs, self.gains)
            if move == _MAX_MOVES or (box and net < gain + _LEAST_GAIN):
                break
            if column in box:
                mark(column, -1)
                del box[column]
            if not dropped:
                box[column] = self._bin_set(column, *run)
                mark(column, 1)
        return box, gain - prices.of(box)

    def _set_fees(self, box: Box, prices: Prices, max_length: int) -> None:
        """By column, the cost of setting its condition, and of dropping it; infinite if barred."""
        to_set, to_drop = self.fees[0], self.fees[1]
        to_set.fill(prices.condition + prices.join * bool(box) if len(box) < max_length else np.inf)
        to_drop.fill(np.inf)
        for column, bins in box.items():
            to_set[column] = -bins.surcharge
            if len(box) > 1:
                to_drop[column] = -bins.surcharge - prices.condition - prices.join

    def _bin_set(self, column: int, start: int, stop: int, missing: int, extra: float) -> BinSet:
        """The condition that accepts a run of the column's lined-up bins."""
        size, order = self.table.sizes[column], self.order[column, : self.lengths[column]]
        accepts = np.zeros(256, bool)
        if self.table.kinds[column] == NOMINAL:
            accepts.fill(2 * stop > len(order))  # categories not seen here join the longer side
            accepts[order[:stop]], accepts[order[stop:]] = True, False
        elif start != stop:
            # Each end lies in the middle of the empty bins beside the run.
            low, high = (
                (order[k - 1] + order[k]) // 2 + 1 if 0 < k < len(order) else size * (k > 0)
                for k in (start, stop)
            )
            accepts[:size] = low > high  # an arc that crosses zero
            accepts[min(low, high) : max(low, high)] = low < high
        accepts[size] = missing
        return BinSet(accepts, extra)


@cache
def _surcharges(kind: int, size: int) -> np.ndarray:
    """A condition's surcharge by its closed ends, or by the number of categories that it lists.

    On noise, the luckiest of n lists gains about log(n), so a list pays more than that.
    """
    surcharges = np.full(128, np.inf)
    if kind == NOMINAL:
        lists = [math.comb(int(size), listed) for listed in range(_MAX_LISTED + 1)]
        surcharges[: len(lists)] = [_LIST * log(max(n / _FREE_LISTS, 1.0)) for n in lists]
    else:
        surcharges[:4] = _ARC if kind == CIRCULAR else (0, 0, 0, _SECOND_END)
    return surcharges


@kernel()
def _charge_ends(kinds: np.ndarray, trends: np.ndarray, fee: float, surcharges: np.ndarray) -> None:
    for column in range(len(kinds)):
        if kinds[column] == ORDINAL:
            surcharges[column, _LOW_END] = fee * (trends[column] < 0)
            surcharges[column, _HIGH_END] = fee * (trends[column] > 0)


@kernel()
def _mark_failures(failures: np.ndarray, codes: np.ndarray, accepts: np.ndarray, mark: int) -> None:
    ones = accepts.view(np.uint8)  # a truth value would compile to a branch, ten times as slow
    for i in range(len(codes)):
        failures[i] += mark - mark * ones[codes[i]]


@kernel(error_model="numpy")
def _gain(g: float, h: float, totals: Totals) -> float:
    """What a positive vote on some rows gains, by Newton's method, if the baseline moves too."""
    total_g, per_total_h, ridge = totals
    share = h * per_total_h
    pull = g - share * total_g
    return 0.5 * pull * abs(pull) / (h * abs(1 - share) + ridge) * (pull > 0)


@kernel(error_model="numpy")
def _tally(codes: np.ndarray, by_row: tuple, totals: Totals, sums: np.ndarray) -> float:
    """Sum, per column and bin, the rows that meet the conditions on all other columns.

    Those are the rows inside the box, whose gain is returned, and the rows with one failure.
    """
    failures, slope, curvature, inside, near = by_row
    n_columns, n_inside, n_near, inside_g, inside_h = codes.shape[1], 0, 0, 0.0, 0.0
    for row in range(len(codes)):  # listed without a branch, which would often be mispredicted
        inside[np.uint64(n_inside)] = near[np.uint64(n_near)] = row
        n_inside += failures[row] == 0
        n_near += (failures[row] > 0) & (failures[row] < 2 * n_columns)
    for k in range(n_inside):
        row = inside[k]
        g, h = slope[row], curvature[row]
        inside_g += g
        inside_h += h
        for column in range(n_columns):
            code = codes[row, column]
            sums[column, code, 0] += g
            sums[column, code, 1] += h
    for k in range(n_near):
        row = near[k]
        failed = np.uint64(failures[row] - n_columns)
        sums[failed, codes[row, failed], 0] += slope[row]
        sums[failed, codes[row, failed], 1] += curvature[row]
    return _gain(inside_g, inside_h, totals)


@kernel(error_model="numpy")
def _line_up(tallies: Tallies, totals: Totals, order: np.ndarray) -> None:
    """List each column's occupied bins in ``order``, with their ``running`` sums.

    Categories are sorted by how much they want the vote, so that the best set is a run as well.
    """
    sizes, kinds, sums, running, lengths = tallies
    mean, ridge = totals[0] * totals[1], totals[2]
    for column in range(len(sizes)):
        n = 0
        for code in range(sizes[column]):
            g, h = sums[column, code, 0], sums[column, code, 1]
            if h > 0 or g != 0:
                place = n
                while kinds[column] == NOMINAL and place > 0:
                    ahead = order[column, place - 1]
                    its_g, its_h = sums[column, ahead, 0], sums[column, ahead, 1]
                    if (its_g - mean * its_h) / (its_h + ridge) >= (g - mean * h) / (h + ridge):
                        break
                    order[column, place], place = ahead, place - 1
                order[column, place], n = code, n + 1
        lengths[column], other, g, h = n, sizes[column] + 1, 0.0, 0.0
        for k in range(n):
            middle = k == n // 2  # "other" is never listed, so it joins the longer side
            g += sums[column, order[column, k], 0] + middle * sums[column, other, 0]
            h += sums[column, order[column, k], 1] + middle * sums[column, other, 1]
            running[column, 0, k + 1], running[column, 1, k + 1] = g, h


@kernel(error_model="numpy")
def _best_run(tallies: Tallies, totals: Totals, costs: tuple, gains: np.ndarray) -> Move:
    """The best move: its gain less fees, its column, whether it drops it, and else the new run.

    In each pass one end of the run is anchored, and the other visits every gap between bins.
    Categories anchor at the start, and a circle at each gap in turn. A line anchors at its
    start, at its end, and then twice at the best cut so far, to close the interval.
    """
    (sizes, kinds, sums, running, lengths), (surcharges, fees) = tallies, costs
    best_net, best_move = -np.inf, (-np.inf, 0, False, 0, 0, 0, 0.0)
    for column in range(len(sizes)):
        kind, n, fee, drop_fee = kinds[column], lengths[column], fees[0, column], fees[1, column]
        missing_g, missing_h = sums[column, sizes[column], 0], sums[column, sizes[column], 1]
        least_fee, column_best, best_cut = drop_fee if drop_fee < fee else fee, -np.inf, 0
        n_passes, anchor = n if kind == CIRCULAR else 4 if kind == ORDINAL else 1, 0
        all_g, all_h = running[column, 0, n], running[column, 1, n]
        for turn in range(n_passes if fee < np.inf else 0):
            if kind == ORDINAL and turn > 1:
                if best_cut == anchor or not 0 < best_cut < n:
                    break  # an earlier pass had that anchor
                least_fee = fee + surcharges[column, _LOW_END + _HIGH_END]  # of any new run
            anchor = turn if kind == CIRCULAR or turn == 0 else n if turn == 1 else best_cut
            anchor_g, anchor_h = running[column, 0, anchor], running[column, 1, anchor]
            for missing in range(2 if missing_h > 0 else 1):
                # The gains come first, in a loop without branches, which vector instructions run.
                for cut in range(n + 1):
                    wraps = (cut < anchor) & (kind == CIRCULAR)
                    sign = -1.0 if (cut < anchor) ^ wraps else 1.0
                    g = sign * (running[column, 0, cut] - anchor_g) + missing * missing_g
                    h = sign * (running[column, 1, cut] - anchor_h) + missing * missing_h
                    gains[cut] = _gain(g + wraps * all_g, h + wraps * all_h, totals)
                for cut in range(n + 1):
                    if gains[cut] - least_fee <= column_best:
                        continue
                    backwards = cut < anchor and kind != CIRCULAR
                    start, stop = (cut, anchor) if backwards else (anchor, cut)
                    listed = stop if 2 * stop < n else n - stop
                    closed_ends = (start > 0) * _LOW_END + (stop < n) * _HIGH_END
                    surcharge = surcharges[column, listed if kind == NOMINAL else closed_ends]
                    takes_all = (stop - start == n) & ((missing == 1) | (missing_h == 0))
                    net = gains[cut] - (drop_fee if takes_all else fee + surcharge)
                    if net > column_best:
                        column_best, best_cut = net, cut
                    if net > best_net:
                        best_net = net
                        best_move = net, column, takes_all, start, stop, missing, surcharge
    return best_move
