"""Maximal discernibility (MD) cuts, by a sweep that lists no pairs of rows.

Three words recur. A *region* is a set of rows that no candidate separates; one row stands for
it, with a weight. A *block* is a set of regions that no cut chosen so far separates. A *cell*
is the part of a block that has one label. The pairs still to be separated are thus those that
share a block but not a cell. ``histsim.definitions.md_cuts`` is the same algorithm, stated plainly.
"""

from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from histsim.checks import check_count
from histsim.cuts.candidates import boundaries, class_codes, labelled_table, midpoints, sort_column
from histsim.jit import kernel

_MISSING = np.iinfo(np.int32).max  # as a rank, it sorts last
_BATCH = 1024  # rows
_WORTH_DROPPING = 0.1  # the share of weightless rows that pays for a pass to remove them

# Each row's block, cell and weight; then the total weight of each block and of each cell.
_State = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def md_cuts(X: ArrayLike, y: ArrayLike, max_cuts: int | None = None) -> list[np.ndarray]:
    """The cuts of ``md_sequence``, as a sorted array for each column of ``X``.

    >>> [cuts.tolist() for cuts in md_cuts([[1, 1], [1, 2], [3, 1], [3, 2]], [0, 0, 0, 1])]
    [[2.0], [1.5]]
    """
    columns, cuts = md_sequence(X, y, max_cuts)
    return [np.sort(cuts[columns == column]) for column in range(np.shape(X)[1])]


def md_sequence(
    X: ArrayLike, y: ArrayLike, max_cuts: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each MD cut's column, and its value, in the order in which the cuts are chosen.

    Each step takes the candidate that separates the most pairs of differently labelled rows
    not yet separated; on a tie, the first column and then the lowest value. Rows that no
    candidate separates are first labelled with their set of classes. The steps end when no cut
    separates another pair, or after ``max_cuts`` of them.

    ``X`` is (rows, columns) and ``y`` holds a class per row. NaN takes no part in a cut's score,
    and is a category of its own in a column that is cut. Infinity gives no candidate and lies
    beyond every cut. After one sort, a step is linear in the rows of the blocks that mix labels.

    >>> md_sequence([[1, 1], [3, 1], [1, 2], [1, 2]], [0, 1, 1, 1])
    (array([1, 0]), array([1.5, 2. ]))

    Reference: H. S. Nguyen (2006), Approximate Boolean reasoning: foundations and applications
    in data mining.
    """
    if max_cuts is not None:
        check_count(max_cuts, "max_cuts")
    X, y = labelled_table(X, y)
    rows, ranks = _sort_columns(X, y)
    chosen = _choose(rows, ranks, *_regions(rows, ranks, y), max_cuts) if X.shape[1] else []
    _, columns, positions = np.array(chosen, np.intp).reshape(-1, 3).T
    cuts = np.empty(len(chosen))
    for column in np.unique(columns):
        cuts[columns == column] = midpoints(np.sort(X[:, column]), positions[columns == column])
    return columns, cuts


def label_by_class_sets(y: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each group of rows, one of its rows, and a code for its set of classes."""
    return _class_sets(class_codes(y, len(group)), group.astype(np.intp, copy=False))


@kernel()
def _class_sets(y: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n_groups, n_classes = group.max() + 1, y.max() + 1
    leaders, labels = np.empty(n_groups, np.intp), np.empty(n_groups, np.intp)
    for row in range(len(y)):
        leaders[group[row]], labels[group[row]] = row, y[row]
    # A group with several classes starts from a code for the empty set.
    last, before = np.full(n_classes, -1), np.empty(len(y), np.intp)  # chains each class's rows
    for row in range(len(y)):
        labels[group[row]] = labels[group[row]] if labels[group[row]] == y[row] else n_classes
        before[row], last[y[row]] = last[y[row]], row
    # Then, class by class, the groups that hold it get new codes: the same new code if they had
    # the same old one.
    successor, count = np.zeros(n_classes + len(y) + 1, np.intp), n_classes + 1
    for row in last:
        first_new = count
        while row >= 0:
            old = labels[group[row]]
            if n_classes <= old < first_new:
                if successor[old] < first_new:
                    successor[old], count = count, count + 1
                labels[group[row]] = successor[old]
            row = before[row]
    return leaders, labels


def _sort_columns(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, its rows in rising order, and their ranks.

    A row's rank is the number of rows below the next candidate cut above it. So two rows have
    the same rank just when no candidate lies between them.
    """
    rows = np.empty(X.shape[::-1], np.uint32)
    ranks = np.full(rows.shape, _MISSING, np.int32)
    for column, values in enumerate(X.T):
        order, ordered = sort_column(values)
        known = len(order)
        ends = np.append(boundaries(ordered, y[order]), known)
        rows[column, :known] = order
        ranks[column, :known] = np.repeat(ends, np.diff(ends, prepend=0))
        if known < len(values):
            rows[column, known:] = np.flatnonzero(np.isnan(values))
    return rows, ranks


def _regions(rows: np.ndarray, ranks: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's label, and its weight: its region's size if it stands for the region, else 0."""
    region, count = np.zeros(len(y), np.uint32), 1
    for in_order, rank in zip(rows, ranks, strict=True):
        if count < len(y):
            count = _split(region, count, in_order, rank)
    leaders, labels = label_by_class_sets(y, region)
    weight = np.zeros(len(y), np.int32)
    weight[leaders] = np.bincount(region)
    return labels[region], weight


def _choose(
    rows: np.ndarray, ranks: np.ndarray, labels: np.ndarray, weight: np.ndarray, limit: int | None
) -> list[tuple[int, int, int]]:
    """The first cuts, each as (minus its score, column, rows below). The arrays are overwritten.

    Scores never rise, so sorting these triples gives the order of taking one cut at a time.
    """
    block, n_blocks = np.zeros(len(labels), np.uint32), 1
    cell, n_cells = labels.astype(np.uint32), int(labels.max()) + 1
    active = rows.shape[1]  # only so many rows at the start of each column's order still matter
    bests = np.full(len(rows), np.iinfo(np.int64).max)  # no column's score exceeds its entry
    chosen: list[tuple[int, int, int]] = []
    while True:
        block_sizes, cell_sizes = np.zeros(n_blocks, np.int32), np.zeros(n_cells, np.int32)
        state = block, cell, weight, block_sizes, cell_sizes
        active = _retire_pure_blocks(rows, ranks, active, state)
        column, scores, positions = _best_column(rows, ranks, active, state, bests)
        best = bests[column]
        if not best or (limit and len(chosen) >= limit and -sorted(chosen)[limit - 1][0] > best):
            return sorted(chosen)[:limit]
        # A cut leaves the scores in its column's other stretches alone. So each stretch whose best
        # beats all other columns would be cut before any of them, and can be cut in this step.
        earlier, later = bests[:column].max(initial=0), bests[column + 1 :].max(initial=0)
        taken = (scores > earlier) & (scores >= later)
        positions = positions[taken]
        chosen += zip((-scores[taken]).tolist(), repeat(column), positions.tolist())
        sides = np.append(positions, _MISSING - 1).searchsorted(ranks[column, :active])
        in_order = rows[column, :active], sides.astype(np.int32)
        n_blocks, n_cells = _split(block, n_blocks, *in_order), _split(cell, n_cells, *in_order)


@kernel()
def _split(group: np.ndarray, n_groups: int, rows: np.ndarray, sorted_keys: np.ndarray) -> int:
    """Renumber the rows' groups, parting rows with different keys; return how many there are."""
    last_key, successor = np.zeros(n_groups, np.int32), np.zeros(n_groups, np.int32)
    count = 0
    for i, row in enumerate(rows):
        old = group[row]
        if last_key[old] != sorted_keys[i] or not successor[old]:
            count += 1
            last_key[old], successor[old] = sorted_keys[i], count
        group[row] = successor[old] - 1
    return count


@kernel()
def _retire_pure_blocks(rows: np.ndarray, ranks: np.ndarray, active: int, state: _State) -> int:
    """Add up the blocks' and cells' weights, and return how many rows are still active.

    A block with one label has no pair left to separate, so its rows get the weight 0. When there
    are enough such rows, each column's order is closed up over the others.
    """
    block, cell, weight, block_sizes, cell_sizes = state
    for row in rows[0, :active]:
        block_sizes[block[row]] += weight[row]
        cell_sizes[cell[row]] += weight[row]
    weightless = 0
    for row in rows[0, :active]:
        weight[row] *= block_sizes[block[row]] != cell_sizes[cell[row]]
        weightless += weight[row] == 0
    if weightless <= _WORTH_DROPPING * active:
        return active
    for column in range(len(rows)):
        kept = 0
        for i in range(active):
            row = rows[column, i]
            rows[column, kept], ranks[column, kept] = row, ranks[column, i]
            kept += int(weight[row] > 0)
    return active - weightless


@kernel()
def _best_column(
    rows: np.ndarray, ranks: np.ndarray, active: int, state: _State, bests: np.ndarray
) -> tuple[int, np.ndarray, np.ndarray]:
    """The column with the best cut, the first on a tie, and what ``_sweep`` found in it.

    ``bests`` holds each column's best score when it was last swept. Scores never rise, so a
    column needs a new sweep only while its old score is the highest.
    """
    swept = np.zeros(len(bests), np.bool_)
    scores = positions = np.empty(0, np.int64)
    column = bests.argmax()
    while not swept[column]:
        bests[column], new_scores, new_positions = _sweep(
            rows[column, :active], ranks[column, :active], state
        )
        swept[column] = True
        if np.where(swept, bests, -1).argmax() == column:
            scores, positions = new_scores, new_positions
        column = bests.argmax()
    return int(column), scores, positions


@kernel()
def _sweep(
    rows: np.ndarray, ranks: np.ndarray, state: _State
) -> tuple[int, np.ndarray, np.ndarray]:
    """A column's best score, and the score and position of the best cut in each stretch.

    The cut rises through the sorted rows, and ``pairs`` counts the pairs that it would separate.
    A stretch is a run of candidates that ends where that count is back at 0.
    """
    block, cell, weight, block_sizes, cell_sizes = state
    # For each block and each cell: how many more of its rows lie above the cut than below it.
    block_surplus, cell_surplus = block_sizes.copy(), cell_sizes.copy()
    known = len(rows)
    while known and ranks[known - 1] == _MISSING:  # a missing value lies on neither side
        known -= 1
        block_surplus[block[rows[known]]] -= weight[rows[known]]
        cell_surplus[cell[rows[known]]] -= weight[rows[known]]
    rows, ranks = rows[:known], ranks[:known]
    scores, positions = np.empty(len(block_sizes), np.int64), np.empty(len(block_sizes), np.int64)
    pairs = best = position = top = n_stretches = 0
    fetched = np.empty((_BATCH, 3), np.uint32)
    for start in range(0, known, _BATCH):
        batch, batch_ranks = rows[start : start + _BATCH], ranks[start : start + _BATCH + 1]
        # In a loop of their own, these scattered reads do not have to wait for each other.
        for i in range(len(batch)):
            row = batch[i]
            fetched[i, 0], fetched[i, 1], fetched[i, 2] = block[row], cell[row], weight[row]
        for i in range(len(batch)):
            b, c, w = fetched[i, 0], fetched[i, 1], fetched[i, 2]
            # Moving a row below the cut parts it from the rows above that are in its block but not
            # in its cell, and rejoins it with such rows below.
            pairs += w * np.int64(block_surplus[b] - cell_surplus[c])
            block_surplus[b] -= 2 * w
            cell_surplus[c] -= 2 * w
            # Only a candidate scores. An `if` would be slower, since it is so hard to foresee.
            score = pairs * (batch_ranks[i] != batch_ranks[min(i + 1, len(batch_ranks) - 1)])
            if score > best:
                best, position = score, batch_ranks[i]
            if pairs == 0 and best:
                scores[n_stretches], positions[n_stretches] = best, position
                top, best, n_stretches = max(top, best), 0, n_stretches + 1
    return top, scores[:n_stretches], positions[:n_stretches]
