"""Rules that vote, as a softmax model whose features are rules, and how one is improved."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from histsim.jit import kernel
from histsim.rules.voting.rule_search import Binned, Box, covered, improve

_RIDGE = 1.6
_TRIAL_DISCOUNT = 0.2  # a new rule first grows cheaply, to get past a weak first condition
_CLASSES_AT_ONCE = 3
_FEW_CLASSES = 6  # among more, a rule against one class is not worth the search


@dataclass
class Vote:
    """A rule while it is learnt: its conditions, and what it adds to each class's score."""

    box: Box
    weights: np.ndarray

    def copy(self) -> Self:
        return type(self)(Box(*(part.copy() for part in self.box)), self.weights.copy())


@dataclass
class Model:
    """The classes' scores before any rule, and the rules."""

    baseline: np.ndarray
    votes: list[Vote]

    @property
    def n_conditions(self) -> int:
        return sum(vote.box.length for vote in self.votes)

    def chances(self, covers: list[np.ndarray], n_rows: int) -> np.ndarray:
        """Probabilities (classes x rows), given the rows that each rule covers."""
        scores = np.repeat(self.baseline.astype(np.float32)[:, None], n_rows, axis=1)
        for vote, inside in zip(self.votes, covers, strict=True):
            _add_vote(scores, vote.weights, inside)
        odds = np.exp(np.maximum(scores - scores.max(axis=0), -40))
        return odds / odds.sum(axis=0)


class Trainer:
    """Improves a model in place on weighted rows, paying ``price`` for each condition."""

    def __init__(
        self, model: Model, table: Binned, y: np.ndarray, row_weights: np.ndarray, price: float
    ) -> None:
        self.model, self.table, self.row_weights, self.price = model, table, row_weights, price
        self.covers = [covered(table.codes, vote.box) for vote in model.votes]
        self.chances = model.chances(self.covers, len(y))
        self.y, self.n_classes = y, len(model.baseline)
        self.state = self.y, self.chances, row_weights

    def run(self, max_conditions: int, max_length: int) -> None:
        """Add the rules that pay, revise all of them, and refit their weights."""
        self.max_length, self.spare = max_length, max_conditions - self.model.n_conditions
        self._add_rules()
        self._refit()
        for position in reversed(range(len(self.covers))):
            self._revise(position)
        self._refit()
        self._refit()

    def _add_rules(self) -> None:
        """Go round the classes, a few at a time, until none has a rule that pays."""
        waiting = list(range(1 if self.n_classes == 2 else self.n_classes))
        signs = (1, -1) if self.n_classes <= _FEW_CLASSES else (1,)
        while waiting and self.spare > 0:
            batch, waiting = waiting[:_CLASSES_AT_ONCE], waiting[_CLASSES_AT_ONCE:]
            trials = [(*self._propose(k, sign), k) for k in batch for sign in signs]
            profit, box, _ = max(trials, key=lambda trial: trial[0])
            if profit > 0:
                waiting += sorted({k for gained, _, k in trials if gained > 0})
                self.spare -= box.length
                self.model.votes.append(Vote(box, np.zeros(self.n_classes)))
                self.covers.append(covered(self.table.codes, box))
                for _ in range(3):
                    self._reweigh(-1)
                if len(self.covers) <= 20:  # among more, one new rule changes the others little
                    self._refit()

    def _propose(self, k: int, sign: int) -> tuple[float, Box]:
        """A rule for or against class k; the other classes then get a say in its shape."""
        direction = np.full(self.n_classes, -sign / self.n_classes)
        direction[k] += sign
        box, terms = Box.empty(self.max_length), _along(*self.state, direction)
        self._search(box, terms, direction, _TRIAL_DISCOUNT)
        if self.n_classes > 2:
            inside = covered(self.table.codes, box)
            direction = _newton(*self.state, inside, 0 * direction, 1e9)[0]
            terms = _along(*self.state, direction)
        return self._search(box, terms, direction), box

    def _revise(self, position: int) -> None:
        """Search again from a rule's present conditions, and drop it if it no longer pays."""
        vote, before = self.model.votes[position], self.covers[position]
        self.spare += vote.box.length
        pays = self._search(vote.box, self._worth(vote.weights, before), vote.weights) > 0
        after = self.covers[position] = covered(self.table.codes, vote.box) & pays
        for sign, changed in ((1, after & ~before), (-1, before & ~after)):
            if changed.any():
                _shift(self.chances, changed, sign * vote.weights, 0 * vote.weights)
        if pays:
            self.spare -= vote.box.length
            self._reweigh(position)
        else:
            del self.model.votes[position], self.covers[position]

    def _search(self, box: Box, terms: tuple, direction: np.ndarray, discount: float = 1) -> float:
        ridge = _RIDGE * (direction @ direction) + 1e-9
        room = min(self.max_length, self.spare)
        return improve(box, self.table, *terms, ridge, discount * self.price, room)

    def _worth(self, weights: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's log-likelihood as a parabola that is exact without the vote and with it.

        A Taylor expansion would forget the rows that the vote itself has made certain.
        """
        weights = weights.astype(np.float32)
        own, side = weights[self.y], 2 * inside.astype(np.float32) - 1
        expected, up, down = np.array([weights, np.exp(weights), np.exp(-weights)]) @ self.chances
        worth = own + side * np.log(np.where(inside, down, up))
        curvature = np.maximum(2 * side * (worth - own + expected), 0)
        return (worth + curvature / 2) * self.row_weights, curvature * self.row_weights

    def _reweigh(self, position: int) -> None:
        weights, inside = self.model.votes[position].weights, self.covers[position]
        change, baseline_change = _newton(*self.state, inside, weights, 1.0)
        _shift(self.chances, inside, change, baseline_change)
        weights += change
        self.model.baseline += baseline_change

    def _refit(self) -> None:
        for position in range(len(self.covers)):
            self._reweigh(position)


@kernel(fastmath=True)
def _along(
    y: np.ndarray, chances: np.ndarray, row_weights: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slope and curvature of each row's log-likelihood as its scores move in a direction."""
    mean, square = np.zeros(len(y), np.float32), np.zeros(len(y), np.float32)
    for k in range(len(chances)):
        step = np.float32(direction[k])
        for i in range(len(y)):
            mean[i] += chances[k, i] * step
            square[i] += chances[k, i] * step * step
    slope, curvature = np.empty_like(mean), np.empty_like(mean)
    for i in range(len(y)):
        slope[i] = (direction[y[i]] - mean[i]) * row_weights[i]
        curvature[i] = max(square[i] - mean[i] * mean[i], np.float32(0)) * row_weights[i]
    return slope, curvature


@kernel(fastmath=True, error_model="numpy")
def _newton(
    y: np.ndarray,
    chances: np.ndarray,
    row_weights: np.ndarray,
    inside: np.ndarray,
    weights: np.ndarray,
    limit: float,
) -> tuple[np.ndarray, np.ndarray]:
    """One step for a rule's weights and the baseline together, class by class."""
    change, baseline_change = np.empty(len(chances)), np.empty(len(chances))
    share = inside.astype(np.float32)
    for k in range(len(chances)):
        g = h = total_g = total_h = np.float32(0)
        for i in range(len(y)):
            slope = (np.float32(y[i] == np.int32(k)) - chances[k, i]) * row_weights[i]
            curvature = chances[k, i] * (np.float32(1) - chances[k, i]) * row_weights[i]
            total_g += slope
            total_h += curvature
            g += slope * share[i]
            h += curvature * share[i]
        # Two rival classes each take the whole step, so undamped they would overshoot twofold.
        part, whole = h / 0.6, total_h / 0.6 + 0.1
        pull = g - part * total_g / whole - _RIDGE * weights[k]
        change[k] = min(limit, max(-limit, pull / (part - part * part / whole + _RIDGE)))
        baseline_change[k] = min(limit, max(-limit, (total_g - part * change[k]) / whole))
    return change, baseline_change


@kernel(fastmath=True, error_model="numpy")
def _shift(
    chances: np.ndarray, inside: np.ndarray, change: np.ndarray, baseline_change: np.ndarray
) -> None:
    """Update probabilities for a change of scores, with no exponential per row."""
    share, totals = inside.astype(np.float32), np.zeros(len(inside), np.float32)
    for k in range(len(chances)):
        without = np.float32(np.exp(baseline_change[k]))
        within = np.float32(np.exp(baseline_change[k] + change[k]))
        for i in range(len(inside)):
            factor = within if share[i] else without
            chances[k, i] = max(chances[k, i] * factor, np.float32(1e-20))
            totals[i] += chances[k, i]
    for i in range(len(inside)):
        totals[i] = np.float32(1) / totals[i]
    for k in range(len(chances)):
        for i in range(len(inside)):
            chances[k, i] *= totals[i]


@kernel(fastmath=True)
def _add_vote(scores: np.ndarray, weights: np.ndarray, inside: np.ndarray) -> None:
    for k in range(len(scores)):
        weight = np.float32(weights[k])
        for i in range(len(inside)):
            scores[k, i] += weight * np.float32(inside[i])
