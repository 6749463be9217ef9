"""The rules most similar to a row, found exactly without comparing it with all of them."""

import numpy as np

from histsim.jit import kernel
from histsim.rules.search import CIRCULAR, NOMINAL
from histsim.rules.table import RuleTable, group_rows

MISSING = -2  # the code of a missing value; -1 is a category that training did not meet
_TIE = 1e-9


def most_similar_supports(table: RuleTable, rows: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """For each row, the summed class supports of all the rules that tie for most similar.

    ``scales`` holds each column's kind and its number of codes, m. Two codes have similarity
    1 - |x - y| / m on a line, the same by the shorter arc on a circle, and 0 or 1 as names.
    A missing value has similarity 1 to another, and 0.5 to anything else.

    Rules are in lexicographic order, so those that begin alike lie together, and are all skipped
    once that beginning alone is further off than the best rule so far.
    """
    rules = np.ascontiguousarray(table.conditions)
    n_rules, n_columns = rules.shape
    shared = np.append(0, (rules[1:] != rules[:-1]).argmax(axis=1))  # with the rule before
    skip = np.empty(rules.shape, np.int32)
    for depth in range(n_columns):
        breaks = np.append(np.flatnonzero(shared <= depth), n_rules)
        skip[:, depth] = np.repeat(breaks[1:], np.diff(breaks))

    rank = group_rows(np.concatenate([rules, rows]))
    ranks, first, place = np.unique(rank[n_rules:], return_index=True, return_inverse=True)
    # A row's neighbour in that order is a good first guess, which makes the skipping start early.
    starts = np.searchsorted(rank[:n_rules], ranks).clip(max=n_rules - 1)
    distinct = np.ascontiguousarray(rows[first])
    return _scan(rules, table.supports, shared, skip, distinct, starts, scales)[place]


@kernel(error_model="numpy")
def _scan(
    rules: np.ndarray,
    supports: np.ndarray,
    shared: np.ndarray,
    skip: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    scales: np.ndarray,
) -> np.ndarray:
    n_rules, n_columns = rules.shape
    votes = np.zeros((len(rows), supports.shape[1]))
    apart = np.zeros(n_columns + 1)  # summed dissimilarity over the first so many columns
    for i in range(len(rows)):
        least = np.inf
        for begin, end in ((starts[i], n_rules), (0, starts[i])):
            r = begin
            while r < end:
                j = 0 if r == begin else shared[r]
                while j < n_columns and apart[j] <= least + _TIE:
                    step = _dissimilarity(rows[i, j], rules[r, j], scales[j, 0], scales[j, 1])
                    apart[j + 1] = apart[j] + step
                    j += 1
                if apart[j] < least - _TIE:
                    least = apart[j]
                    votes[i].fill(0.0)
                if apart[j] <= least + _TIE:
                    for k in range(supports.shape[1]):
                        votes[i, k] += supports[r, k]
                r = skip[r, j - 1]
    return votes


@kernel(error_model="numpy")
def _dissimilarity(x: int, y: int, kind: int, size: int) -> float:
    if (x == MISSING) != (y == MISSING):
        return 0.5
    if kind == NOMINAL:
        return 0.0 if x == y else 1.0
    steps = abs(x - y)
    return (min(steps, size - steps) if kind == CIRCULAR else steps) / size
