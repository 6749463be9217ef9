"""The rules most similar to a row, found exactly without comparing it with all of them."""

import numpy as np

from histsim.cuts.fixed_points import TIE
from histsim.jit import kernel
from histsim.rules.bins import CIRCULAR, NOMINAL
from histsim.rules.rough.rule_table import RuleTable, group_rows

MISSING = -2  # the code of a missing value; -1 is a category that training did not meet


def similar_votes(table: RuleTable, rows: np.ndarray, scales: np.ndarray, k: int) -> np.ndarray:
    """For each row, the votes per class of the k most similar rules, ties included.

    A rule votes its classes' shares, divided by the square of (1 - similarity). One that equals
    the row votes alone.
    ``scales`` holds each column's kind and its number of codes, m. Two codes have similarity
    1 - |x - y| / m on a line, the same by the shorter arc on a circle, and 0 or 1 as names.
    A missing value has similarity 1 to another, and 0.5 to anything else.

    Rules are in lexicographic order, so those that begin alike lie together, and are all skipped
    once that beginning alone is further off than the k-th best rule so far.
    """
    rules = np.ascontiguousarray(table.conditions)
    n_rules, n_columns = rules.shape
    # shared[r]: in how many leading columns rule r equals the rule before it.
    # skip[r, j]: the next rule that differs from rule r somewhere in the columns 0 to j.
    shared = np.append(0, (rules[1:] != rules[:-1]).argmax(axis=1))
    skip = np.empty(rules.shape, np.int32)
    for depth in range(n_columns):
        breaks = np.append(np.flatnonzero(shared <= depth), n_rules)
        skip[:, depth] = np.repeat(breaks[1:], np.diff(breaks))

    rank = group_rows(np.concatenate([rules, rows]))
    ranks, first, place = np.unique(rank[n_rules:], return_index=True, return_inverse=True)
    # Start at the rule that sorts next to the row. It is likely to be near, so more are skipped.
    starts = np.searchsorted(rank[:n_rules], ranks).clip(max=n_rules - 1)
    distinct = np.ascontiguousarray(rows[first])
    shares = table.supports / table.supports.sum(axis=1, keepdims=True)
    return _scan(rules, shares, shared, skip, distinct, starts, scales, min(k, n_rules))[place]


@kernel(error_model="numpy")
def _scan(
    rules: np.ndarray,
    shares: np.ndarray,
    shared: np.ndarray,
    skip: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    scales: np.ndarray,
    k: int,
) -> np.ndarray:
    n_rules, n_columns = rules.shape
    votes = np.zeros((len(rows), shares.shape[1]))
    apart = np.zeros(n_columns + 1)  # apart[j]: the dissimilarity summed over the first j columns
    found, found_apart, nearest = np.empty(n_rules, np.int64), np.empty(n_rules), np.empty(k)
    for i in range(len(rows)):
        nearest.fill(np.inf)
        bound, n_found = np.inf, 0
        for begin, end in ((starts[i], n_rules), (0, starts[i])):
            r = begin
            while r < end:
                j = 0 if r == begin else shared[r]
                while j < n_columns and apart[j] <= bound:
                    step = _dissimilarity(rows[i, j], rules[r, j], scales[j, 0], scales[j, 1])
                    apart[j + 1] = apart[j] + step
                    j += 1
                if apart[j] <= bound:
                    found[n_found], found_apart[n_found], n_found = r, apart[j], n_found + 1
                    nearest[nearest.argmax()] = min(apart[j], nearest.max())
                    bound = nearest.max() + TIE if apart[j] else 0.0
                r = skip[r, j - 1]
        for f in range(n_found):
            if found_apart[f] <= bound:
                for label in range(shares.shape[1]):
                    votes[i, label] += shares[found[f], label] / (found_apart[f] or 1.0) ** 2
    return votes


@kernel(error_model="numpy")
def _dissimilarity(x: int, y: int, kind: int, size: int) -> float:
    if (x == MISSING) != (y == MISSING):
        return 0.5
    if kind == NOMINAL:
        return 0.0 if x == y else 1.0
    steps = abs(x - y)
    return (min(steps, size - steps) if kind == CIRCULAR else steps) / size
