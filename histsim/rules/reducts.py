"""Which columns are needed to tell the classes apart: reducts, the core and approximations.

Each distinct value of a column is a category here, and so is "missing": discretize
measurements first. Identifier columns are set aside, since they tell any classes apart.

Reference: Z. Pawlak (1982), Rough sets, doi:10.1007/BF01001956.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from histsim.columns import Columns, encode_target
from histsim.cuts.md import label_by_class_sets
from histsim.jit import kernel

_FEWEST_ROWS_FOR_IDENTIFIER = 8  # in a smaller table, an ordinary column may never repeat
_TIE = 1e-10  # impurities this close differ only by the order of summation


class Approximation(NamedTuple):
    """The positions of the rows that are certainly, and possibly, in a class."""

    lower: np.ndarray
    upper: np.ndarray


def reduct(X: Any, y: Any, tolerance: float = 0.0) -> list[int]:
    """The positions of a few columns that tell the classes apart as well as all of them do.

    Equal rows are labelled with their set of classes, so a reduct keeps every lower and upper
    approximation. Each step adds the column that leaves the least Gini impurity (the first on
    a tie), in time linear in the rows; then every superfluous column goes. ``tolerance`` is the
    share of the table's impurity that may remain. The result need not be the smallest reduct.

    >>> reduct([[0, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]], ["a", "b", "b", "a"])
    [1, 2]
    """
    if not 0 <= tolerance < 1:
        raise ValueError(f"tolerance must be at least 0 and under 1, not {tolerance}")
    codes, start = _relabelled(X, y)
    allowed = tolerance * start.impurity() * (1 + _TIE)
    partition, chosen = start, []
    while partition.impurity() > allowed:
        left = {j: partition.impurity(codes[j]) for j in codes if j not in chosen}
        least = min(left.values()) * (1 + _TIE)
        chosen.append(next(j for j in left if left[j] <= least))
        partition = partition.split([codes[chosen[-1]]])
    return sorted(_needed(start, codes, chosen, allowed, drop=True))


def core(X: Any, y: Any) -> list[int]:
    """The positions of the columns that every exact reduct holds.

    >>> core([[0, 0, 0], [0, 1, 1], [1, 0, 0]], ["a", "b", "b"])
    [0]
    """
    codes, start = _relabelled(X, y)
    return _needed(start, codes, list(codes), 0.0, drop=False)


def approximations(
    X: Any, y: Any, columns: Sequence[int] | None = None
) -> dict[Any, Approximation]:
    """Each class's lower and upper approximation by ``columns`` (positions; all by default).

    A row is in the lower one if all rows equal to it have the class, and in the upper if any.

    >>> lower, upper = approximations([[0], [0], [1], [2]], ["a", "b", "a", "b"])["a"]
    >>> lower.tolist(), upper.tolist()
    ([2], [0, 1, 2])
    """
    codes = _codes(X, columns)
    classes, labels = encode_target(y, np.shape(X)[0])
    mixed = _Partition.whole(labels).split(codes.values())
    result = {}
    for code, name in enumerate(classes.tolist()):
        members = np.flatnonzero(labels == code)
        doubtful = mixed.rows[np.isin(mixed.blocks, mixed.blocks[mixed.labels == code])]
        result[name] = Approximation(np.setdiff1d(members, doubtful), np.union1d(members, doubtful))
    return result


@dataclass(frozen=True)
class _Partition:
    """The rows of the blocks that still mix labels, ordered by block and then by label."""

    rows: np.ndarray
    blocks: np.ndarray
    labels: np.ndarray

    @classmethod
    def whole(cls, labels: np.ndarray) -> "_Partition":
        rows = np.argsort(labels.astype(np.min_scalar_type(labels.max())), kind="stable")
        rows = rows if labels.min() < labels.max() else rows[:0]
        return cls(rows, np.zeros_like(rows), labels[rows].astype(np.int64))

    def split(self, columns: Iterable[np.ndarray]) -> "_Partition":
        arrays = self.rows, self.blocks, self.labels
        for codes in columns:
            arrays = _split(*arrays, codes[arrays[0]])
        return _Partition(*arrays)

    def impurity(self, codes: np.ndarray | None = None) -> float:
        """Gini impurity, summed over the rows; with ``codes``, after a split by that column."""
        values = np.zeros(len(self.rows), np.int32) if codes is None else codes[self.rows]
        return _impurity(self.blocks, self.labels, values, values.max(initial=0) + 1)


def _codes(X: Any, positions: Sequence[int] | None = None) -> dict[int, np.ndarray]:
    """Category codes of the columns at ``positions``, or else of all but the identifiers."""
    matrix = Columns.learn(X, ignore_identifiers=positions is None).encode(X)
    n_rows, n_columns = matrix.shape
    if positions is not None and not all(j in range(n_columns) for j in positions):
        raise ValueError(f"columns must be positions from 0 to {n_columns - 1}, not {positions}")
    codes = {
        j: pd.factorize(matrix[:, j], use_na_sentinel=False)[0].astype(np.int32)
        for j in (range(n_columns) if positions is None else positions)
    }
    if positions is not None or n_rows < _FEWEST_ROWS_FOR_IDENTIFIER:
        return codes
    # Taken as categories, whole numbers that never repeat are an identifier however they lie.
    rest = {j: c for j, c in codes.items() if c.max() < n_rows - 1 or (matrix[:, j] % 1).any()}
    return rest if any(column.any() for column in rest.values()) else codes


def _relabelled(X: Any, y: Any) -> tuple[dict[int, np.ndarray], _Partition]:
    """The columns' codes, and one block of all rows, labelled by their sets of classes."""
    codes = _codes(X)
    labels = encode_target(y, len(next(iter(codes.values()))))[1]
    mixed = _Partition.whole(labels).split(codes.values())
    return codes, _Partition.whole(label_by_class_sets(labels, mixed.rows, mixed.blocks))


def _needed(
    others: _Partition, codes: dict[int, np.ndarray], columns: list[int], allowed: float, drop: bool
) -> list[int]:
    """Those of ``columns`` without which, given the ``others``, too much impurity remains.

    They are tried from last to first; with ``drop``, one found superfluous stays out. Halving
    the list shares the splits among the trials: m log m of them, not m squared.
    """
    if others.impurity() <= allowed:
        return []
    if len(columns) == 1:
        return columns
    early, late = columns[: len(columns) // 2], columns[len(columns) // 2 :]
    of_late = _needed(others.split(codes[j] for j in early), codes, late, allowed, drop)
    with_late = others.split(codes[j] for j in (of_late if drop else late))
    return _needed(with_late, codes, early, allowed, drop) + of_late


@kernel()
def _split(
    rows: np.ndarray, blocks: np.ndarray, labels: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split the blocks by value with a stable counting sort, and drop those that become pure."""
    n, top = len(rows), 0
    for value in values:
        top = max(top, value)
    place = np.zeros(top + 2, np.int64)
    for value in values:
        place[value + 1] += 1
    for value in range(top):
        place[value + 1] += place[value]
    order = np.empty(n, np.int64)
    for i in range(n):
        order[place[values[i]]] = i
        place[values[i]] += 1
    result = np.empty((3, n), np.int64)
    kept = start = 0  # a block is numbered by where it starts
    for k in range(n):
        i, following = order[k], order[min(k + 1, n - 1)]
        result[0, kept], result[1, kept], result[2, kept] = rows[i], start, labels[i]
        kept += 1
        if k == n - 1 or blocks[following] != blocks[i] or values[following] != values[i]:
            kept = start = start if result[2, start] == labels[i] else kept
    return result[0, :kept], result[1, :kept], result[2, :kept]


@kernel()
def _impurity(blocks: np.ndarray, labels: np.ndarray, values: np.ndarray, n_values: int) -> float:
    """The sum, over each block's parts by value, of twice its conflicting pairs per row."""
    size, conflicts = np.zeros(n_values, np.int64), np.zeros(n_values, np.int64)
    last_label, earlier = np.zeros(n_values, np.int64), np.zeros(n_values, np.int64)
    total, start = 0.0, 0
    for i, value in enumerate(values):
        if last_label[value] != labels[i]:  # labels come in runs, so all rows so far differ
            last_label[value], earlier[value] = labels[i], size[value]
        conflicts[value] += earlier[value]
        size[value] += 1
        if i == len(values) - 1 or blocks[i + 1] != blocks[i]:
            for seen in values[start : i + 1]:
                if size[seen]:
                    total += float(2 * conflicts[seen] / size[seen])
                    size[seen] = conflicts[seen] = earlier[seen] = 0
            start = i + 1
    return total
