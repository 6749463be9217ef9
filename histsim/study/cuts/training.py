"""A fold's training rows: their MD cuts, and the cross-validation within them that tunes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from sklearn.model_selection import KFold

from histsim.cuts.md import md_sequence
from histsim.study.pipeline import Cuts, Outcome, intervals

INNER_FOLDS = 3


@dataclass
class Training:
    """Training rows without gaps. MD runs on them once, for all the methods that start from it."""

    values: np.ndarray
    classes: np.ndarray
    _correct: dict[tuple[object, ...], int] = field(default_factory=dict, init=False)

    def md(self, first: int | None = None) -> Cuts:
        """Each column's MD cuts, or those among the ``first`` that MD chooses."""
        if first is None:
            return [cuts.copy() for cuts, _ in self._md]
        return [cuts[steps < first] if len(cuts) else cuts for cuts, steps in self._md]

    def best(self, candidates: Callable[["Training"], list[Cuts]]) -> Cuts:
        """Of the cuts that ``candidates`` lists, those that give the best rules.

        A cross-validation within these rows chooses the place in that list, the first on a tie.
        """
        correct = [
            [self._right_answers(number, cuts) for cuts in candidates(part)]
            for number, (_, part) in enumerate(self._parts)
        ]
        return candidates(self)[np.sum(correct, axis=0).argmax()]

    @cached_property
    def _md(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each column, its cuts in rising order and the step at which MD chooses each."""
        columns, cuts = md_sequence(self.values, self.classes)
        rising = cuts.argsort()
        steps = (rising[columns[rising] == j] for j in range(self.values.shape[1]))
        return [(cuts[some], some) for some in steps]

    @cached_property
    def _parts(self) -> list[tuple[np.ndarray, "Training"]]:
        folds = KFold(INNER_FOLDS, shuffle=True, random_state=0).split(self.values)
        return [(rows, Training(self.values[rows], self.classes[rows])) for rows, _ in folds]

    @cached_property
    def _columns(self) -> np.ndarray:
        return self.values.T.copy()

    def _right_answers(self, part: int, cuts: Cuts) -> int:
        """In the rows that one inner fold leaves out. Many candidates are the same cuts."""
        if (key := (part, *(each.tobytes() for each in cuts))) not in self._correct:
            used = [j for j, each in enumerate(cuts) if len(each)]
            codes = intervals(self._columns[used].T, [cuts[j] for j in used])
            self._correct[key] = Outcome.of(codes, self.classes, self._parts[part][0]).n_correct
        return self._correct[key]
