"""Trying many selections from one run's MD cuts, each on the same halves of the table."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, product
from math import prod

import numpy as np
import pandas as pd

from histsim.jit import kernel
from histsim.rules.rough.rule_table import group_rows
from histsim.study.pipeline import intervals
from histsim.study.rosetta import Run

MOST_SELECTIONS = 5_000  # of one set; of more, so many are drawn at random

Assignment = tuple[int, ...]  # the positions of the attributes that are called second type
Selection = dict[int, tuple[float, ...]]  # the MD cuts that some columns keep; none leaves one out


def count(md: Run, allowed: list[Assignment]) -> int:
    """In how many ways each second-type attribute can keep one or more of its MD cuts."""
    return sum(prod(2 ** len(md.stored_cuts[j]) - 1 or 1 for j in second) for second in allowed)


def search(
    md: Run, allowed: list[Assignment], unmatched: str, n_cuts: int | None = None
) -> pd.DataFrame:
    """The `outcomes` of the selections that the types allow.

    The first-type attributes ``"keep"`` their cuts, or are dropped. With ``n_cuts``, all the
    selections of that many cuts are tried; otherwise all, or `MOST_SELECTIONS` at random.
    """
    exhaustive = n_cuts or count(md, allowed) <= MOST_SELECTIONS
    droppable = set(md.table.attributes if unmatched == "drop" else ())
    selections = (
        dict.fromkeys(droppable.difference(second), ()) | chosen
        for second, chosen in (_every if exhaustive else _drawn)(md, allowed)
        if n_cuts in (None, sum(map(len, chosen.values())))
    )
    return outcomes(md, selections)


def outcomes(md: Run, selections: Iterable[Selection]) -> pd.DataFrame:
    """What ``md.with_cuts`` gives for each selection, for a table of up to about 15 columns.

    *Consistency* is the share of the training rows that the rules get right.
    """
    # No selection parts rows that all the MD cuts leave together, so one can stand for the rest.
    kind = group_rows(np.column_stack([md.codes, md.table.y]))
    rows, sizes = np.unique(kind, return_index=True, return_counts=True)[1:]
    in_training = np.bincount(kind[md.train_rows], minlength=len(rows))
    y, weights = md.table.y[rows], np.array([in_training, sizes - in_training])

    @cache  # most selections share a column's cuts with others
    def codes(j: int, cuts: tuple[float, ...] | None) -> np.ndarray:
        if cuts is None:
            return md.codes[rows, j]
        if not set(cuts) <= set(md.stored_cuts[j].tolist()):
            raise ValueError(f"{cuts} are not all MD cuts of column {j}; use md.with_cuts.")
        return intervals(md.table.values[rows, j, None], [np.array(cuts)])[:, 0]

    found, n_test, n_training = [], md.n_test, len(md.train_rows)
    for cuts in selections:
        table = np.array([codes(j, cuts.get(j)) for j in range(len(md.stored_cuts))])
        n_rules, training, test = _figures(table, y, weights)
        found.append((cuts, n_rules, 100 * test / n_test, 100 * training / n_training))
    return pd.DataFrame(found, columns=["cuts", "rules", "accuracy %", "consistency %"])


def _every(md: Run, allowed: list[Assignment]) -> Iterator[tuple[Assignment, Selection]]:
    for second in allowed:
        whole = {j: md.stored_cuts[j].tolist() for j in second if len(md.stored_cuts[j])}
        choices = [
            [kept for n in range(len(cuts)) for kept in combinations(cuts, n + 1)]
            for cuts in whole.values()
        ]
        yield from ((second, dict(zip(whole, kept, strict=True))) for kept in product(*choices))


def _drawn(md: Run, allowed: list[Assignment]) -> Iterable[tuple[Assignment, Selection]]:
    """Each column's number of cuts is drawn first; else nearly all would keep about half."""
    rng, drawn = np.random.default_rng(0), dict[tuple, tuple[Assignment, Selection]]()
    while len(drawn) < MOST_SELECTIONS:
        second = allowed[rng.integers(len(allowed))]
        chosen = {
            j: tuple(sorted(rng.choice(cuts, 1 + rng.integers(len(cuts)), replace=False).tolist()))
            for j in second
            if len(cuts := md.stored_cuts[j])
        }
        drawn[second, *chosen.values()] = second, chosen
    return drawn.values()


@kernel()
def _groups(table: np.ndarray, columns: int) -> tuple[np.ndarray, int]:
    """Number the rows that differ in ``columns``, a bit for each. ``table`` is (columns, rows)."""
    group, n_groups = np.zeros(table.shape[1], np.int64), 1
    for j in range(len(table)):
        if columns >> j & 1:
            number, n_groups = np.zeros((n_groups, table[j].max() + 3), np.int64), 0
            for row, code in enumerate(table[j]):  # a missing value's -2 counts from the end
                if not number[group[row], code]:
                    number[group[row], code] = n_groups = n_groups + 1
                group[row] = number[group[row], code] - 1
    return group, n_groups


@kernel()
def _figures(table: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[int, int, int]:
    """The number of rules, and of the training rows and the test rows that they get right."""
    group, n_groups = _groups(table, _reduct(table, y, weights[0]))
    training, test = np.zeros((2, n_groups, y.max() + 1), np.int64)
    for row in range(len(y)):
        training[group[row], y[row]] += weights[0, row]
        test[group[row], y[row]] += weights[1, row]
    n_rules = n_training = n_test = 0
    for rule in range(n_groups):
        best = training[rule].argmax()
        if training[rule, best]:
            n_rules += 1
            n_training, n_test = n_training + training[rule, best], n_test + test[rule, best]
    return n_rules, n_training, n_test


@kernel()
def _reduct(table: np.ndarray, y: np.ndarray, weight: np.ndarray) -> int:
    """Johnson's reduct of a small table. A set of columns or of classes is a number's bits."""
    group, n_groups = _groups(table, (1 << len(table)) - 1)
    classes, leader = np.zeros((2, n_groups), np.int64)
    for row in range(len(y)):
        classes[group[row]] |= (weight[row] > 0) << y[row]
        leader[group[row]] = row
    is_clause = np.zeros(1 << len(table), np.bool_)
    for a in range(n_groups):
        for b in range(a if classes[a] else 0):
            if classes[b] and classes[a] != classes[b]:
                clause = 0
                for j in range(len(table)):
                    clause |= (table[j, leader[a]] != table[j, leader[b]]) << j
                is_clause[clause] = True
    for clause in range(len(is_clause)):  # strike off the larger clauses that contain it
        for larger in range(clause + 1, len(is_clause) if is_clause[clause] else 0):
            is_clause[larger] &= larger & clause != clause
    reduct = 0
    while True:
        hits = np.zeros(len(table), np.int64)
        for clause in range(len(is_clause)):
            for j in range(len(table) if is_clause[clause] and not clause & reduct else 0):
                hits[j] += clause >> j & 1
        if not hits.max():
            return reduct
        reduct |= 1 << int(hits.argmax())
