"""The costs between all pairs of two tables of profiles.

A *tile* holds `LANES` profiles side by side, so that one step for all of them is one vectorised
loop. Its bins are padded to a multiple of 8, and a *block* is four of its bins: 4 * LANES numbers.
"""

from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from histsim.comparison.kernels import in_order, listed_costs, vectorised

LANES = 64
BLOCK = 4 * LANES
BAND = 512  # rows per call, so that their costs stay in the processor's cache
NETWORK_BINS = 128  # beyond this, selecting each median beats sorting many at once
TILE_BINS = 4096  # beyond this, a tile outgrows the cache

Four = tuple[float, float, float, float]


def all_costs(
    rows: np.ndarray, columns: np.ndarray, circular: bool, divisor: float, base: float, span: float
) -> np.ndarray:
    """``base + span * cost / divisor`` for each pair; half the work if ``rows is columns``."""
    bins, mirrored = rows.shape[1], rows is columns
    out = np.empty((len(rows), len(columns)))
    worth_tiling = min(out.shape) >= LANES // 4 and out.size >= LANES * LANES
    tiled = worth_tiling and bins <= (NETWORK_BINS if circular else TILE_BINS)
    padding = -bins % 8 if tiled else 0
    padded = np.hstack([rows, np.zeros((len(rows), padding))]) if padding else rows

    def fill_columns(start: int) -> None:
        lanes = slice(start, min(start + LANES, len(columns)))
        tile = _tile(columns[lanes], circular) if tiled else None
        last_row = lanes.stop if mirrored else len(rows)
        for top in range(0, last_row, BAND):
            band = padded[top : min(top + BAND, last_row)]
            if tile is None:
                costs = listed_costs(band, columns, np.arange(start, lanes.stop), circular)
            else:
                costs = _circular_costs(band, tile, bins) if circular else _line_costs(band, tile)
            _place(costs, float(divisor), base, span, out[top:], start)
        if mirrored:
            out[lanes, lanes] = np.triu(out[lanes, lanes]) + np.triu(out[lanes, lanes], 1).T
            out[lanes, :start] = out[:start, lanes].T

    starts = range(0, len(columns), LANES)
    threads = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    if threads > 1 and out.size * bins > 10**7:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill_columns, starts))
    else:
        for start in starts:
            fill_columns(start)
    return out


def _tile(profiles: np.ndarray, circular: bool) -> np.ndarray:
    count, bins = profiles.shape
    tile = np.zeros((bins + -bins % 8, LANES))
    tile[:bins, :count] = profiles.T
    if circular:  # padding at both extremes leaves the median where it is
        tile[bins::2], tile[bins + 1 :: 2] = 1, -1
    return tile.ravel()


@in_order
def _place(
    costs: np.ndarray, divisor: float, base: float, span: float, out: np.ndarray, start: int
) -> None:
    """Scale the costs into the columns of ``out`` from ``start``, clipping what rounding added."""
    for i in range(len(costs)):
        target = out[i, start : start + LANES]
        for lane in range(len(target)):
            target[lane] = base + span * min(max(costs[i, lane] / divisor, 0.0), 1.0)


@vectorised
def _line_costs(rows: np.ndarray, tile: np.ndarray) -> np.ndarray:
    """``sum|row - profile|`` for each row and lane."""
    costs = np.zeros((len(rows), LANES))
    for top in range(0, len(rows), 32):  # 32 rows share each part of the tile while it is at hand
        for k in range(0, len(tile) // BLOCK, 2):
            both = tile[k * BLOCK :]
            for i in range(top, min(top + 32, len(rows))):
                first, second = _four_bins(rows, i, k), _four_bins(rows, i, k + 1)
                for lane in range(LANES):
                    cost = _apart(_load(both, lane), first)
                    costs[i, lane] += cost + _apart(_load(both, BLOCK + lane), second)
    return costs


@vectorised
def _circular_costs(rows: np.ndarray, tile: np.ndarray, bins: int) -> np.ndarray:
    """``sum|levels - median|`` for each row and lane, without a branch on the data.

    That sum is the larger half of the levels minus the smaller half. Sort the two halves of the
    list and lay them head to tail: then each facing pair has one of the larger and one of the
    smaller (Batcher's bitonic split), and the sum is that of the pairs' differences.
    """
    blocks = len(tile) // BLOCK
    costs = np.full((len(rows), LANES), bins - 4.0 * blocks)  # each padded bin will add 1
    levels, medians = np.empty(len(tile)), np.empty(LANES)
    for i in range(len(rows)):
        for k in range(blocks):
            p, q, r, s = _four_bins(rows, i, k)
            source, block = tile[k * BLOCK :], levels[k * BLOCK :]
            for lane in range(LANES):
                a, b, c, d = _load(source, lane)
                _store(block, lane, _merge_twos(*_order(a - p, b - q), *_order(c - r, d - s)))
            for j in range(k, 0 if 2 * k < blocks else blocks // 2, -1):  # insertion into its half
                both = levels[(j - 1) * BLOCK :]
                for lane in range(LANES):
                    small, large = _merge_fours(_load(both, lane), _load(both, BLOCK + lane))
                    _store(both, lane, small)
                    _store(both, BLOCK + lane, large)
        medians[:] = -1.0
        for k in range(blocks // 2):
            head, tail = levels[k * BLOCK :], levels[(blocks - 1 - k) * BLOCK :]
            for lane in range(LANES):
                (a, b, c, d), (s, r, q, p) = _load(head, lane), _load(tail, lane)
                costs[i, lane] += _apart((a, b, c, d), (p, q, r, s))
                if bins % 2:
                    medians[lane] = max(medians[lane], min(a, p), min(b, q), min(c, r), min(d, s))
        if bins % 2:  # an odd list's median was subtracted with the smaller half
            for lane in range(LANES):
                costs[i, lane] += medians[lane]
    return costs


@vectorised
def _four_bins(rows: np.ndarray, i: int, block: int) -> Four:
    k = 4 * block
    return rows[i, k], rows[i, k + 1], rows[i, k + 2], rows[i, k + 3]


@vectorised
def _load(block: np.ndarray, lane: int) -> Four:
    return block[lane], block[lane + LANES], block[lane + 2 * LANES], block[lane + 3 * LANES]


@vectorised
def _store(block: np.ndarray, lane: int, four: Four) -> None:
    block[lane], block[lane + LANES], block[lane + 2 * LANES], block[lane + 3 * LANES] = four


@vectorised
def _apart(x: Four, y: Four) -> float:
    return abs(x[0] - y[0]) + abs(x[1] - y[1]) + abs(x[2] - y[2]) + abs(x[3] - y[3])


@vectorised
def _order(x: float, y: float) -> tuple[float, float]:
    return min(x, y), max(x, y)


@vectorised
def _merge_twos(a: float, b: float, c: float, d: float) -> Four:
    (a, c), (b, d) = _order(a, c), _order(b, d)
    b, c = _order(b, c)
    return a, b, c, d


@vectorised
def _merge_fours(x: Four, y: Four) -> tuple[Four, Four]:
    """Batcher's odd-even merge of two sorted fours."""
    a, c, e, g = _merge_twos(x[0], x[2], y[0], y[2])
    b, d, f, h = _merge_twos(x[1], x[3], y[1], y[3])
    (b, c), (d, e), (f, g) = _order(b, c), _order(d, e), _order(f, g)
    # Adding 0 keeps LLVM from storing the two ends through a mask, which is slow on AMD.
    return (a + 0.0, b, c, d), (e, f, g, h + 0.0)
