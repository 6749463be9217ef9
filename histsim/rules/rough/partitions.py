"""Rows grouped by their codes in some columns, and how far the groups still mix labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from histsim.cuts.md import label_by_class_sets
from histsim.jit import kernel
from histsim.rules.rough.rule_table import group_rows

ROW, BLOCK, LABEL, WEIGHT = range(4)


@dataclass(frozen=True)
class Partition:
    """The blocks that still mix labels. A block is a set of rows equal in the columns used so far.

    ``codes`` is the table, and the codes in its column ``j`` are less than ``sizes[j]``. For each
    row in such a block, ``members`` holds (row, block, label, weight), sorted by block and label.
    A block's number is the place in ``members`` where it starts.
    """

    codes: np.ndarray
    sizes: np.ndarray
    members: np.ndarray

    @classmethod
    def whole(cls, codes: np.ndarray, y: np.ndarray) -> "Partition":
        """One block of the table's distinct rows, each labelled by its set of classes ``y``."""
        group = group_rows(codes)
        return cls(codes, *_one_block(codes, group, *label_by_class_sets(y, group)))

    def split(self, columns: Sequence[int]) -> "Partition":
        """The partition after parting rows that differ in any of ``columns``."""
        members = _split_by(self.codes, self.sizes, np.array(columns, np.uint32), self.members)
        return Partition(self.codes, self.sizes, members)

    def impurities(self, columns: Sequence[int]) -> np.ndarray:
        """The Gini impurity, summed over rows, that a split by each of ``columns`` would leave."""
        return _impurities(self.codes, self.sizes, np.array(columns, np.uint32), self.members)

    def impurity(self) -> float:
        constant = np.zeros((len(self.codes), 1), self.codes.dtype)
        return Partition(constant, np.ones(1, np.int64), self.members).impurities([0])[0]

    def exceeds(self, impurity: float) -> bool:
        return self.impurity() > impurity if impurity else len(self.members) > 0

    def needed(self, columns: list[int], allowed: float = 0.0, drop: bool = False) -> list[int]:
        """Those of ``columns`` without which more impurity than ``allowed`` remains.

        The m columns are tried from last to first; with ``drop``, one found superfluous stays out
        of later trials. All trials in one half of the list share the split by the other half, so
        m log m splits are enough.
        """
        if not self.exceeds(allowed):
            return []
        if len(columns) == 1:
            return columns
        early, late = columns[: len(columns) // 2], columns[len(columns) // 2 :]
        of_late = self.split(early).needed(late, allowed, drop)
        return self.split(of_late if drop else late).needed(early, allowed, drop) + of_late


@kernel()
def _one_block(
    codes: np.ndarray, group: np.ndarray, rows: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The ``sizes`` and ``members`` of a partition that has one of ``rows`` for each group."""
    sizes, members = np.ones(codes.shape[1], np.int64), np.zeros((len(rows), 4), np.uint32)
    places = _sorted_places(labels, labels.max() + 1)
    for i, row in enumerate(rows):
        members[places[i], ROW], members[places[i], LABEL] = row, labels[i]
        for j in range(len(sizes)):
            sizes[j] = max(sizes[j], np.int64(codes[row, j]) + 1)
    for i in group:
        members[places[i], WEIGHT] += 1
    return sizes, members if members[0, LABEL] < members[-1, LABEL] else members[:0]


@kernel()
def _split_by(
    codes: np.ndarray, sizes: np.ndarray, columns: np.ndarray, members: np.ndarray
) -> np.ndarray:
    done = 0
    while done < len(columns) and len(members):
        keys, n_keys = np.zeros(len(members), np.int64), 1
        # Codes become the digits of one key, but a split needs a counter for each possible key.
        while done < len(columns) and (n_keys == 1 or n_keys * sizes[columns[done]] <= len(keys)):
            column, size = columns[done], sizes[columns[done]]
            for i in range(len(keys) if size > 1 else 0):
                keys[i] = keys[i] * size + codes[members[i, ROW], column]
            n_keys, done = n_keys * size, done + 1
        members = _split(members, keys, n_keys)
    return members


@kernel()
def _sorted_places(keys: np.ndarray, n_keys: int) -> np.ndarray:
    """Where a stable sort would put each key."""
    place, places = np.zeros(n_keys + 1, np.uint32), np.empty(len(keys), np.uint32)
    for key in keys:
        place[np.uint32(key + 1)] += 1
    for key in range(n_keys):
        place[key + 1] += place[key]
    for i, key in enumerate(keys):
        places[i] = place[np.uint32(key)]
        place[np.uint32(key)] += 1
    return places


@kernel()
def _split(members: np.ndarray, keys: np.ndarray, n_keys: int) -> np.ndarray:
    """Split the blocks by key with a stable counting sort, and drop those that become pure."""
    n = len(members)
    order = np.empty(n, np.uint32)
    for i, place in enumerate(_sorted_places(keys, n_keys)):
        order[place] = i
    result = np.empty((n, 4), np.uint32)
    kept = start = 0
    for k in range(n):
        i = order[k]
        for field in range(4):
            result[kept, field] = members[i, field]
        result[kept, BLOCK] = start
        after = order[min(k + 1, n - 1)]
        ends = (members[after, BLOCK] != members[i, BLOCK]) | (keys[after] != keys[i])
        ends |= k == n - 1
        # Labels are in order, so a block whose first and last agree is pure, and is overwritten.
        kept = start if ends & (result[start, LABEL] == members[i, LABEL]) else kept + 1
        start = kept if ends else start
    return result[:kept]


@kernel()
def _impurities(
    codes: np.ndarray, sizes: np.ndarray, columns: np.ndarray, members: np.ndarray
) -> np.ndarray:
    """For each column, the impurity that would be left if it split every block into parts.

    A part of n rows, of which n_k have label k, adds n - sum(n_k ** 2) / n. Each code of each
    column has a slot, in which ``count`` gathers n_k while one label's rows go by. Then it is
    added to ``n`` and ``squares``, and these are added to the total when the block ends. The slots
    in use are found through those rows or by trying every code, whichever is less work.
    """
    first = np.zeros(len(columns) + 1, np.uint32)
    for j, column in enumerate(columns):
        first[j + 1] = first[j] + sizes[column]
    count, n, squares = np.zeros(first[-1]), np.zeros(first[-1]), np.zeros(first[-1])
    totals, run, block = np.zeros(len(columns)), 0, 0
    for stop in range(1, len(members) + 1):
        row, weight = members[stop - 1, ROW], members[stop - 1, WEIGHT]
        for j, column in enumerate(columns):
            count[first[j] + codes[row, column]] += weight
        block_ends = stop == len(members) or members[stop, BLOCK] != members[block, BLOCK]
        if block_ends or members[stop, LABEL] != members[run, LABEL]:
            start = block if block_ends else run
            for j, column in enumerate(columns):
                by_row = stop - start < sizes[column]
                for k in range(min(stop - start, sizes[column])):
                    code = codes[members[start + k, ROW], column] if by_row else k
                    slot = np.uint32(first[j] + code)
                    n[slot] += count[slot]
                    squares[slot] += count[slot] ** 2
                    count[slot] = 0
                    if block_ends:
                        totals[j] += (n[slot] ** 2 - squares[slot]) / max(n[slot], 1.0)
                        n[slot] = squares[slot] = 0
            run, block = stop, stop if block_ends else block
    return totals
