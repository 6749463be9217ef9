"""Rough-set rules: one for each distinct row of a discrete table, with its class supports."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from histsim.cuts.candidates import class_codes
from histsim.jit import kernel

Codes = NDArray[np.integer]

NO_RULE = -1


def group_rows(codes: Codes) -> NDArray[np.intp]:
    """Number the distinct rows of an integer table from 0, in lexicographic order."""
    # Each row becomes one number, with its cells as digits; renumbered before it would overflow.
    keys, columns, done = np.zeros(len(codes), np.int64), np.ascontiguousarray(codes.T), 0
    while done < len(columns) and len(codes):
        done, n_keys = _append_digits(keys, columns, done)
        if n_keys > 8 * len(keys):
            _renumber_in_order(keys, keys.argsort())
        else:  # with few possible rows, counting them is quicker than sorting
            _renumber_by_counting(keys, n_keys)
    return keys


@kernel()
def _renumber_in_order(keys: np.ndarray, order: np.ndarray) -> None:
    number, previous = 0, keys[order[0]]
    for row in order:
        number += keys[row] != previous
        previous, keys[row] = keys[row], number


@kernel()
def _renumber_by_counting(keys: np.ndarray, n_keys: int) -> None:
    numbers, count = np.zeros(n_keys, np.uint32), 0
    for key in keys:
        numbers[key] = 1
    for key in range(n_keys):
        numbers[key], count = count, count + numbers[key]
    for row in range(len(keys)):
        keys[row] = numbers[keys[row]]


@kernel()
def _append_digits(keys: np.ndarray, columns: np.ndarray, first: int) -> tuple[int, int]:
    """Extend the keys by the columns from ``first`` on.

    Returns the first column that does not fit, and how many keys there can now be.
    """
    n_keys = keys.max() + 1.0
    for j in range(first, len(columns)):
        lowest = highest = np.int64(columns[j, 0])
        for i in range(len(keys)):
            lowest, highest = min(lowest, columns[j, i]), max(highest, columns[j, i])
        n_keys *= highest - lowest + 1
        if n_keys > 2.0**62 and j > first:
            return j, keys.max() + 1
        for i in range(len(keys)):
            keys[i] = keys[i] * (highest - lowest + 1) + columns[j, i] - lowest
    return len(columns), keys.max() + 1


@dataclass(frozen=True)
class RuleTable:
    """Rules of the form "if the row equals ``conditions[r]``, then its commonest class"."""

    conditions: Codes  # rules x columns
    supports: Codes  # rules x classes: how many training rows of each class a rule covers

    @classmethod
    def induce(cls, codes: Codes, y: Codes) -> Self:
        """One rule per distinct row of ``codes``; ``y`` numbers the classes from 0."""
        example, supports = _tally(group_rows(codes), class_codes(y, len(codes)))
        return cls(codes.take(example, axis=0), supports)

    def __len__(self) -> int:
        return len(self.supports)

    @property
    def imprecise(self) -> NDArray[np.bool_]:
        """Which rules were seen with more than one class."""
        return np.count_nonzero(self.supports, axis=1) > 1

    def match(self, codes: Codes) -> NDArray[np.intp]:
        """The rule that each row equals, or ``NO_RULE``."""
        groups = group_rows(np.concatenate([self.conditions, codes]))
        rule_of_group = np.full(len(groups), NO_RULE)
        rule_of_group[groups[: len(self)]] = np.arange(len(self))
        return rule_of_group[groups[len(self) :]]

    def predict(self, codes: Codes) -> NDArray[np.intp]:
        """Each row's rule's commonest class, the lowest on a tie; or ``NO_RULE``."""
        rule = self.match(codes)
        return np.where(rule == NO_RULE, NO_RULE, self.supports.argmax(axis=1)[rule])


@kernel()
def _tally(rule: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each rule: one of its rows, and how many of them have each class."""
    example = np.empty(rule.max() + 1, np.intp)
    supports = np.zeros((len(example), y.max() + 1), np.intp)
    for row in range(len(rule)):
        example[rule[row]] = row
        supports[rule[row], y[row]] += 1
    return example, supports


def confusion(actual: Codes, predicted: Codes, n_classes: int) -> NDArray[np.intp]:
    """Counts of actual (rows) against predicted class; a last column holds unmatched rows.

    >>> confusion(np.array([0, 1, 1]), np.array([0, 0, NO_RULE]), 2).tolist()
    [[1, 0, 0], [1, 0, 1]]
    """
    width = n_classes + 1
    cells = actual * width + predicted % width
    return np.bincount(cells, minlength=n_classes * width).reshape(n_classes, width)
