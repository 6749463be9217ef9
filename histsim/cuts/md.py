"""Maximal discernibility (MD) cuts, by a sweep that lists no pairs of rows.

Three words recur. A *region* is a set of rows that no candidate separates; one row stands for
it, with a weight. A *block* is a set of regions that no cut chosen so far separates. A *cell*
is the part of a block that has one label.
"""

import numpy as np
from numpy.typing import ArrayLike

from histsim.cuts.candidates import boundaries, labelled_table, midpoints, sort_column
from histsim.jit import kernel

_MISSING = np.iinfo(np.int32).max  # as a rank, it sorts last
_BLOCK, _CELL, _WEIGHT = range(3)


def md_cuts(X: ArrayLike, y: ArrayLike) -> list[np.ndarray]:
    """Greedily choose cuts until they separate all rows that any cuts could.

    Each step takes the candidate that separates the most pairs of differently labelled rows
    not yet separated; on a tie, the first column and then the lowest value. Rows that no
    candidate separates are first labelled with their set of classes.

    ``X`` is (rows, columns) and ``y`` holds a class code per row; the result is a sorted array
    per column. NaN takes no part in a cut's score, and is a category of its own in a column
    that is cut. Infinity gives no candidate and lies beyond every cut. After one sort, a step
    is linear in the rows of the blocks that still mix labels.

    >>> [cuts.tolist() for cuts in md_cuts([[1, 1], [1, 2], [3, 1], [3, 2]], [0, 0, 0, 1])]
    [[2.0], [1.5]]

    Reference: H. S. Nguyen (2006), Approximate Boolean reasoning, doi:10.1007/11847465_16.
    """
    X, y = labelled_table(X, y)
    rows, ranks = _sort_columns(X, y)
    region = _regions(rows, ranks)
    chosen = _choose(rows, ranks, _first_state(region, y))
    return [
        midpoints(np.sort(values), np.sort(chosen[chosen[:, 0] == column, 1]))
        for column, values in enumerate(X.T)
    ]


def label_by_class_sets(y: np.ndarray, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Class codes in which ``rows``, whose ``groups`` mix classes, get a code per set of them."""
    n_labels = int(y.max()) + 1
    of_group = np.full(len(y), n_labels)  # the empty set
    classes = y[rows]
    for code in np.unique(classes):
        gaining = groups[classes == code]
        before, change = np.unique(of_group[gaining], return_inverse=True)
        of_group[gaining] = n_labels + 1 + change
        n_labels += len(before)
    labels = y.astype(np.int32)
    labels[rows] = of_group[groups]
    return labels


def _sort_columns(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per column, the rows in order, and each one's rank: the position of the next candidate."""
    rows = np.empty(X.shape[::-1], np.int32)
    ranks = np.full_like(rows, _MISSING)
    for column, values in enumerate(X.T):
        order, ordered = sort_column(values)
        known = len(order)
        ends = np.append(boundaries(ordered, y[order]), known)
        rows[column, :known] = order
        ranks[column, :known] = np.repeat(ends, np.diff(ends, prepend=0))
        if known < len(values):
            rows[column, known:] = np.flatnonzero(np.isnan(values))
    return rows, ranks


@kernel()
def _regions(rows: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Number the rows' regions, by splitting them along one column after another."""
    n = rows.shape[1]
    region = np.zeros(n, np.int32)
    successor = np.empty(n, np.int32)
    for column in range(len(rows)):
        last_rank = np.full(n, -1, np.int32)
        count = 0
        for i in range(n):
            row, rank = rows[column, i], ranks[column, i]
            old = region[row]
            if last_rank[old] != rank:
                last_rank[old], successor[old] = rank, count
                count += 1
            region[row] = successor[old]
        if count == n:
            break
    return region


def _first_state(region: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each row's block, cell and weight: all in one block, with a cell per set of classes."""
    weight = np.bincount(region)
    leader = np.empty(len(weight), np.int64)
    leader[region] = np.arange(len(y))
    mixed = np.flatnonzero(np.isin(region, region[y != y[leader][region]], kind="table"))
    state = np.zeros((len(y), 3), np.int32)
    state[:, _CELL] = label_by_class_sets(y, mixed, region[mixed])
    state[leader, _WEIGHT] = weight
    return state


@kernel()
def _choose(rows: np.ndarray, ranks: np.ndarray, state: np.ndarray) -> np.ndarray:
    """The (column, position) of each cut. Uses up its arguments."""
    n_columns, active = rows.shape
    chosen = np.empty((active, 2), np.int64)
    n_chosen, n_blocks, n_cells = 0, 1, state[:, _CELL].max() + 1
    while n_columns:
        block_sizes, cell_sizes = _retire_pure_blocks(rows[0, :active], state, n_blocks, n_cells)
        active = _drop_retired(rows, ranks, active, state)
        best = 0
        for column in range(n_columns):
            in_order = rows[column, :active], ranks[column, :active]
            pairs, position = _sweep(*in_order, state, block_sizes.copy(), cell_sizes.copy())
            if pairs > best:
                best, chosen[n_chosen, 0], chosen[n_chosen, 1] = pairs, column, position
        if best == 0:
            break
        column, position = chosen[n_chosen]
        in_order = rows[column, :active], ranks[column, :active]
        n_blocks = _split(*in_order, position, state[:, _BLOCK], n_blocks)
        n_cells = _split(*in_order, position, state[:, _CELL], n_cells)
        n_chosen += 1
    return chosen[:n_chosen]


@kernel()
def _retire_pure_blocks(
    rows: np.ndarray, state: np.ndarray, n_blocks: int, n_cells: int
) -> tuple[np.ndarray, np.ndarray]:
    """Take the weight from rows whose block has one label; return the blocks' and cells' sizes."""
    block_sizes, cell_sizes = np.zeros(n_blocks, np.int32), np.zeros(n_cells, np.int32)
    for row in rows:
        block_sizes[state[row, _BLOCK]] += state[row, _WEIGHT]
        cell_sizes[state[row, _CELL]] += state[row, _WEIGHT]
    for row in rows:
        state[row, _WEIGHT] *= block_sizes[state[row, _BLOCK]] != cell_sizes[state[row, _CELL]]
    return block_sizes, cell_sizes


@kernel()
def _drop_retired(rows: np.ndarray, ranks: np.ndarray, active: int, state: np.ndarray) -> int:
    """Close up each column's order over the rows that still have a weight; return how many."""
    alive = state[:, _WEIGHT] > 0
    kept = 0
    for column in range(len(rows)):
        kept = 0
        for i in range(active):
            row = rows[column, i]
            rows[column, kept], ranks[column, kept] = row, ranks[column, i]
            kept += alive[row]
    return kept


@kernel()
def _sweep(
    rows: np.ndarray,
    ranks: np.ndarray,
    state: np.ndarray,
    block_lead: np.ndarray,
    cell_lead: np.ndarray,
) -> tuple[int, int]:
    """The most pairs that one cut of this column separates, and that cut's position.

    A lead is the rows above the cut minus those below it, and starts as the size. A row that
    passes below the cut gains as many partners as its block's lead exceeds its cell's.
    """
    known = np.searchsorted(ranks, _MISSING)
    for row in rows[known:]:
        block_lead[state[row, _BLOCK]] -= state[row, _WEIGHT]
        cell_lead[state[row, _CELL]] -= state[row, _WEIGHT]
    pairs = best = position = 0
    for i in range(known - 1):
        row = rows[i]
        block, cell, weight = state[row, _BLOCK], state[row, _CELL], state[row, _WEIGHT]
        pairs += weight * np.int64(block_lead[block] - cell_lead[cell])
        block_lead[block] -= 2 * weight
        cell_lead[cell] -= 2 * weight
        if ranks[i] != ranks[i + 1] and pairs > best:
            best, position = pairs, ranks[i]
    return best, position


@kernel()
def _split(
    rows: np.ndarray, ranks: np.ndarray, position: int, group: np.ndarray, n_groups: int
) -> int:
    """Renumber groups by their rows' side of the cut (below, above, missing); count them."""
    successor = np.full((n_groups, 3), -1, np.int32)
    count = 0
    for i, row in enumerate(rows):
        side = int(ranks[i] > position) + int(ranks[i] == _MISSING)
        if successor[group[row], side] < 0:
            successor[group[row], side] = count
            count += 1
        group[row] = successor[group[row], side]
    return count
