"""Finding one rule: the conjunction of conditions on binned columns that gains the most.

Each row brings the slope and the curvature of its log-likelihood along the rule's vote. Their
sums over the covered rows, G and H, tell what the best weight would gain: G² / 2(H + ridge).
"""

from typing import NamedTuple

import numpy as np

from histsim.jit import kernel
from histsim.rules.bins import CIRCULAR, NOMINAL, ORDINAL

FREE = -1  # a slot that holds no condition

# Freer conditions fit more noise, so they must gain this much more (in log-likelihood).
_SECOND_END = 3.0
_FURTHER_CATEGORY = 0.5
_MAX_LISTED = 12  # categories that one condition names; a longer list would not be read
_MAX_MOVES = 12


class Binned(NamedTuple):
    """A table of bin numbers. Column j has ``sizes[j]`` bins; then come "missing" and "other"."""

    codes: np.ndarray  # rows x columns, uint8
    sizes: np.ndarray
    kinds: np.ndarray


class Box(NamedTuple):
    """A conjunction in the making: in each slot a column, the bins it accepts, and a surcharge."""

    columns: np.ndarray
    accepts: np.ndarray
    surcharges: np.ndarray

    @classmethod
    def empty(cls, slots: int) -> "Box":
        return cls(np.full(slots, FREE), np.ones((slots, 256), bool), np.zeros(slots))

    @property
    def length(self) -> int:
        return int(np.count_nonzero(self.columns != FREE))


@kernel()
def covered(codes: np.ndarray, box: Box) -> np.ndarray:
    """Which rows meet every condition."""
    inside = np.ones(len(codes), np.bool_)
    for slot, column in enumerate(box.columns):
        if column != FREE:
            accepts, values = box.accepts[slot], codes[:, column]
            for i in range(len(codes)):
                inside[i] &= accepts[values[i]]
    return inside


@kernel(error_model="numpy")
def improve(
    box: Box,
    table: Binned,
    slope: np.ndarray,
    curvature: np.ndarray,
    ridge: float,
    price: float,
    max_length: int,
) -> float:
    """Add, move or drop one condition at a time while that pays; return the box's profit.

    The profit is the gain less ``price`` per condition and the surcharges. An empty box takes
    its first condition even at a loss, since some columns only tell in pairs.
    """
    n_columns = len(table.sizes)
    sums = np.empty((n_columns, table.sizes.max() + 2, 2))
    accepts, best_accepts = np.empty(256, np.bool_), np.empty(256, np.bool_)
    total_g = total_h = 0.0
    for i in range(len(slope)):
        total_g += slope[i]
        total_h += curvature[i]
    whole = (total_g, total_h, ridge)

    for move in range(_MAX_MOVES + 1):
        g, h = _tally(box, table.codes, slope, curvature, sums)
        gain, length, free_slot, paid = _gain(g, h, whole), 0, FREE, 0.0
        for slot, column in enumerate(box.columns):
            if column == FREE:
                free_slot = slot
            else:
                length += 1
                paid += price + box.surcharges[slot]

        best = 1e-3 if length else -np.inf
        best_slot, best_column, best_surcharge = FREE, FREE, 0.0
        for column in range(n_columns):
            slot, refund = free_slot, 0.0
            for taken in range(len(box.columns)):
                if box.columns[taken] == column:
                    slot, refund = taken, price + box.surcharges[taken]
            held = slot != free_slot
            if held and length > 1:
                g, h = sums[column, :, 0].sum(), sums[column, :, 1].sum()
                change = _gain(g, h, whole) - gain + refund
                if change > best:
                    best, best_slot, best_column = change, slot, FREE
            if held or length < max_length:
                size, kind = table.sizes[column], table.kinds[column]
                net, surcharge = _best_condition(sums[column], size, kind, whole, accepts)
                change = net - price - gain + refund
                if change > best:
                    best, best_slot, best_column, best_surcharge = change, slot, column, surcharge
                    accepts, best_accepts = best_accepts, accepts
        if best_slot == FREE or move == _MAX_MOVES:
            break
        box.columns[best_slot], box.surcharges[best_slot] = best_column, best_surcharge
        for code in range(256):
            box.accepts[best_slot, code] = best_accepts[code]
    return gain - paid


@kernel()
def _tally(
    box: Box, codes: np.ndarray, slope: np.ndarray, curvature: np.ndarray, sums: np.ndarray
) -> tuple[float, float]:
    """Sum, per column and bin, the rows that meet the conditions on all other columns.

    Returns the sums over the rows that meet every condition.
    """
    n_rows, n_columns = codes.shape
    # Each failed condition adds more than any column's number, so one failure names its column.
    failures = np.zeros(n_rows, np.int32)
    for slot, column in enumerate(box.columns):
        if column != FREE:
            marks, values = np.zeros(256, np.int32), codes[:, column]
            for code in range(sums.shape[1]):
                marks[code] = 0 if box.accepts[slot, code] else n_columns + column
            for i in range(n_rows):
                failures[i] += marks[values[i]]
    inside, near = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    n_inside = n_near = 0
    for i in range(n_rows):  # without branches, which would be mispredicted half of the time
        inside[n_inside] = near[n_near] = i
        n_inside += failures[i] == 0
        n_near += (failures[i] > 0) & (failures[i] < 2 * n_columns)

    sums.fill(0.0)
    total_g = total_h = 0.0
    for i in inside[:n_inside]:
        g, h = slope[i], curvature[i]
        total_g += g
        total_h += h
        for column in range(n_columns):
            sums[column, codes[i, column], 0] += g
            sums[column, codes[i, column], 1] += h
    for i in near[:n_near]:
        column = failures[i] - n_columns
        sums[column, codes[i, column], 0] += slope[i]
        sums[column, codes[i, column], 1] += curvature[i]
    return total_g, total_h


@kernel(error_model="numpy", fastmath=True)
def _gain(g: float, h: float, whole: tuple[float, float, float]) -> float:
    """What a positive vote on these rows gains, with the baseline free to move too."""
    total_g, total_h, ridge = whole
    if g * total_h <= total_g * h:
        return 0.0
    slack = 0.1 * ridge + 1e-3
    outside = (total_g - g) ** 2 / (total_h - h + slack)
    return 0.5 * (g * g / (h + ridge) + outside - total_g**2 / (total_h + slack))


@kernel(error_model="numpy")
def _best_condition(
    sums: np.ndarray, size: int, kind: int, whole: tuple[float, float, float], accepts: np.ndarray
) -> tuple[float, float]:
    """Fill ``accepts`` with one column's best condition; return its net gain and its surcharge.

    Every kind of condition is a run of bins: in their own order, around the circle, or with
    categories sorted by how much they want the vote.
    """
    order, n = np.empty(size, np.int64), 0
    for code in range(size):
        if sums[code, 1] > 0 or sums[code, 0] != 0:
            place, want = n, sums[code, 0] / (sums[code, 1] + whole[2])
            while kind == NOMINAL and place > 0:
                ahead = order[place - 1]
                if sums[ahead, 0] / (sums[ahead, 1] + whole[2]) >= want:
                    break
                order[place], place = ahead, place - 1
            order[place], n = code, n + 1
    running = np.zeros((2 * n + 1, 2))
    for k in range(2 * n if kind == CIRCULAR else n):
        code = order[k if k < n else k - n]
        running[k + 1, 0] = running[k, 0] + sums[code, 0]
        running[k + 1, 1] = running[k, 1] + sums[code, 1]
    for k in range(n // 2 + 1, n + 1):  # "other" is never listed, so it joins the longer side
        running[k, 0] += sums[size + 1, 0]
        running[k, 1] += sums[size + 1, 1]

    missing = (sums[size, 0], sums[size, 1])
    best = (-np.inf, 0.0, 0, 0, False)
    # On a line: each half-line; then the open end is closed, and the other moved once more.
    for turn in range(5 if kind == ORDINAL else 1):
        _, _, start, stop, _ = best
        if turn == 0:
            starts, stops = (0, n - 1 if kind == CIRCULAR else 0), (0, 2 * n)
        elif turn == 1:
            starts, stops = (1, n - 1), (n, n)
        elif turn == 3:
            starts, stops = (start, start), (start + 1, n - 1 if start else 0)
        else:
            starts, stops = (1, stop - 1 if stop < n else 0), (stop, stop)
        best = _best_run(running, n, kind, missing, whole, starts, stops, best)

    net, surcharge, start, stop, with_missing = best
    accepts.fill(kind == NOMINAL and 2 * stop > n)  # so do categories that these rows lack
    accepts[size] = with_missing
    if kind == NOMINAL:
        for k in range(n):
            accepts[order[k]] = k < stop
    elif stop > start:
        # Each end lies in the middle of the empty bins beside the run.
        first, last = order[start], order[(stop - 1) % n]
        before = (first - order[(start - 1) % n] - 1) % size
        after = (order[stop % n] - last - 1) % size
        low, high = first - before // 2, first + (last - first) % size + (after + 1) // 2
        if kind == ORDINAL:
            low, high = low if start else 0, high if stop < n else size - 1
        for code in range(low, high + 1):
            accepts[code % size] = True
    return net, surcharge


@kernel(error_model="numpy")
def _best_run(
    running: np.ndarray,
    n: int,
    kind: int,
    missing: tuple[float, float],
    whole: tuple[float, float, float],
    starts: tuple[int, int],
    stops: tuple[int, int],
    best: tuple[float, float, int, int, bool],
) -> tuple[float, float, int, int, bool]:
    """Try the runs whose ends lie in these closed ranges, with and without missing values."""
    any_missing = missing[1] > 0
    for with_missing in range(1 + any_missing):
        shortest, longest = 1 - with_missing, n - 1 + (any_missing and not with_missing)
        for start in range(starts[0], starts[1] + 1):
            end = min(stops[1], start + longest, 2 * n if kind == CIRCULAR else n)
            for stop in range(max(stops[0], start + shortest), end + 1):
                if kind == NOMINAL:
                    listed = max(1, min(stop, n - stop))
                    if listed > _MAX_LISTED:
                        continue
                    surcharge = _FURTHER_CATEGORY * (listed - 1) * max(1, np.log(n / listed))
                elif kind == CIRCULAR:
                    surcharge = _SECOND_END / 2
                else:
                    surcharge = _SECOND_END if start > 0 and stop < n else 0.0
                g = running[stop, 0] - running[start, 0] + with_missing * missing[0]
                h = running[stop, 1] - running[start, 1] + with_missing * missing[1]
                net = _gain(g, h, whole) - surcharge
                if net > best[0]:
                    best = (net, surcharge, start, stop, with_missing == 1)
    return best
