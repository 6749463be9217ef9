"""Learning rules that vote: a softmax model whose features are rules, grown by local search.

A condition has a price, in log-likelihood. The price starts high and falls step by step; at each
step new rules that pay are added, and the old ones are revised or dropped. Of the models along
the way, the one that best trades training error against size is kept.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from histsim.jit import kernel
from histsim.rules.search import Binned, Box, covered, improve

_RIDGE = 2.0
_LOWEST_PRICE = 0.7
_TRIAL_DISCOUNT = 0.2  # a new rule first grows cheaply, to get past a weak first condition
_PATIENCE = 2
_WORKING_ROWS = 4000
_NK = 3
_FLOOR = 1.5


@dataclass
class Vote:
    """A rule while it is learnt: its conditions, and what it adds to each class's score."""

    box: Box
    weights: np.ndarray


@dataclass
class Model:
    baseline: np.ndarray
    votes: list[Vote]

    @property
    def n_conditions(self) -> int:
        return sum(vote.box.length for vote in self.votes)


def learn(
    table: Binned, y: np.ndarray, max_conditions: int, max_length: int, parsimony: float
) -> Model:
    """The model with the least ``log(Brier score + 0.1) + penalty * conditions``."""
    penalty = parsimony * 0.25 / np.sqrt(len(y) * max(y.max(), 1))
    best, least, misses = None, np.inf, 0
    for model, brier in _path(table, y, max_conditions, max_length):
        score = np.log(brier + 0.1) + penalty * model.n_conditions
        misses = 0 if score < least + 2 * penalty else misses + 1
        if best is None or score < least:
            best, least = model, score
        if misses == _PATIENCE:
            break
    assert best is not None
    return best


def _path(
    table: Binned, y: np.ndarray, max_conditions: int, max_length: int
) -> Iterator[tuple[Model, float]]:
    """Ever larger models, each with its Brier score on the training rows.

    On a long table, each step works on a fresh sample that favours the rows still in doubt.
    """
    n, counts = len(y), np.bincount(y)
    truth = (y == np.arange(len(counts))[:, None]).astype(np.float32)
    model = Model(np.log(counts + 0.5), [])
    n_working = min(n, max(_WORKING_ROWS, 40 * n**0.5))
    rng = np.random.default_rng(0)
    price = _LOWEST_PRICE * (n / n_working) ** _FLOOR
    prices = [price]
    while price < n / 32:
        prices.append(price := price * (2**0.5 if len(prices) < 8 else 2))

    while True:
        merged, chances = _evaluate(model, table.codes)
        errors = np.square(truth - chances).sum(axis=0)
        yield merged, float(errors.mean())
        if not prices or len(counts) == 1:
            return
        rows, row_weights = _sample(np.sqrt(errors), n_working, rng)
        sample = table._replace(codes=table.codes[rows])
        state = truth.take(rows, axis=1), chances.take(rows, axis=1), row_weights
        _Step(model, sample, state, prices.pop(), max_conditions, max_length).run()


def _evaluate(model: Model, codes: np.ndarray) -> tuple[Model, np.ndarray]:
    """A copy in which rules that split the rows alike are merged, and each row's probabilities."""
    baseline, distinct = model.baseline.copy(), dict[bytes, tuple[Vote, bool]]()
    scores = np.repeat(baseline.astype(np.float32)[:, None], len(codes), axis=1)
    for vote in sorted(model.votes, key=lambda vote: vote.box.length):
        inside = covered(codes, vote.box)
        _add_outer(scores, vote.weights, inside)
        split = np.packbits(inside == inside[0]).tobytes()
        if split not in distinct:
            distinct[split] = deepcopy(vote), inside[0]
            continue
        twin, covers_first_row = distinct[split]
        if covers_first_row == inside[0]:
            twin.weights += vote.weights
        else:
            twin.weights -= vote.weights
            baseline += vote.weights
    chances = np.exp(np.maximum(scores - scores.max(axis=0), -50))
    return Model(baseline, [vote for vote, _ in distinct.values()]), chances / chances.sum(axis=0)


def _sample(
    doubt: np.ndarray, size: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """About ``size`` rows, drawn in proportion to their doubt, and weights that undo the bias."""
    if size >= len(doubt):
        return np.arange(len(doubt)), np.ones(len(doubt), np.float32)
    chance = doubt + doubt.mean() / 2 + 1e-6
    for _ in range(3):
        chance = np.minimum(chance * (size / chance.sum()), 1)
    rows = np.flatnonzero(rng.random(len(doubt), np.float32) < chance)
    return rows, (1 / chance[rows]).astype(np.float32)


class _Step:
    """Improves a model in place, at one price per condition."""

    def __init__(
        self,
        model: Model,
        table: Binned,
        state: tuple[np.ndarray, np.ndarray, np.ndarray],
        price: float,
        max_conditions: int,
        max_length: int,
    ) -> None:
        self.model, self.table, self.state, self.price = model, table, state, price
        self.max_length, self.spare = max_length, max_conditions - model.n_conditions
        self.truth, self.chances, self.row_weights = state  # the first two: classes x rows
        self.covers = [covered(table.codes, vote.box) for vote in model.votes]

    def run(self) -> None:
        for _ in range(2):
            added = self._add_rules()
            self._refit(2)
            for position in reversed(range(len(self.covers))):
                self._revise(position)
            self._refit(2)
            if not added:
                break
        self._refit(2)

    def _add_rules(self) -> bool:
        """Go round the classes, a few at a time, until none has a rule that pays."""
        n_classes, n_before = len(self.truth), len(self.covers)
        waiting = list(range(1 if n_classes == 2 else n_classes))
        while waiting and self.spare > 0:
            batch, waiting = waiting[:_NK], waiting[_NK:]
            trials = [(*self._propose(k, sign), k) for k in batch for sign in (1, -1)]
            profit, box, _ = max(trials, key=lambda trial: trial[0])
            waiting += sorted({k for gained, _, k in trials if gained > 0})
            if profit > 0:
                self.spare -= box.length
                self.model.votes.append(Vote(box, np.zeros(n_classes)))
                self.covers.append(covered(self.table.codes, box))
                for _ in range(3):
                    self._reweigh(-1)
                if len(self.covers) % (1 + len(self.covers) // 10) == 0:
                    self._refit(1)
        return len(self.covers) > n_before

    def _propose(self, k: int, sign: int) -> tuple[float, Box]:
        """A rule for or against class k; the other classes then get a say in its shape."""
        n_classes = len(self.truth)
        direction = np.full(n_classes, -sign / n_classes)
        direction[k] += sign
        box, room = Box.empty(self.max_length), min(self.max_length, self.spare)
        terms = *_along(*self.state, direction), _RIDGE * (direction @ direction)
        improve(box, self.table, *terms, self.price * _TRIAL_DISCOUNT, room)
        if n_classes > 2:
            inside = covered(self.table.codes, box)
            direction = _newton(*self.state, inside, np.zeros(n_classes), 1e9)[0]
            terms = *_along(*self.state, direction), _RIDGE * (direction @ direction) + 1e-9
        return improve(box, self.table, *terms, self.price, room), box

    def _revise(self, position: int) -> None:
        """Search again from a rule's present conditions, and drop it if it no longer pays."""
        vote, before = self.model.votes[position], self.covers[position]
        self.spare += vote.box.length
        room = min(self.max_length, self.spare)
        terms = *self._worth(vote.weights, before), _RIDGE * (vote.weights @ vote.weights) + 1e-9
        pays = improve(vote.box, self.table, *terms, self.price, room) > 0
        after = self.covers[position] = covered(self.table.codes, vote.box) * pays
        for sign in (1, -1):
            if (changed := after - before == sign).any():
                _shift(self.chances, changed.astype("f4"), sign * vote.weights, 0 * vote.weights)
        if pays:
            self.spare -= vote.box.length
            self._reweigh(position)
        else:
            del self.model.votes[position], self.covers[position]

    def _worth(self, weights: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's log-likelihood as a parabola that is exact without the vote and with it.

        A Taylor expansion would forget the rows that the vote itself has made certain.
        """
        weights = weights.astype(np.float32)
        own, side = weights @ self.truth, 2 * inside - 1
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

    def _refit(self, sweeps: int) -> None:
        for position in sweeps * list(range(len(self.covers))):
            self._reweigh(position)


@kernel(fastmath=True)
def _along(
    truth: np.ndarray, chances: np.ndarray, row_weights: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slope and curvature of each row's log-likelihood as its scores move in a direction."""
    n = len(row_weights)
    own, mean, square = np.zeros(n, np.float32), np.zeros(n, np.float32), np.zeros(n, np.float32)
    for k in range(len(truth)):
        step = np.float32(direction[k])
        for i in range(n):
            own[i] += truth[k, i] * step
            mean[i] += chances[k, i] * step
            square[i] += chances[k, i] * step * step
    for i in range(n):
        own[i] = (own[i] - mean[i]) * row_weights[i]
        square[i] = max(square[i] - mean[i] * mean[i], np.float32(0)) * row_weights[i]
    return own, square


@kernel(fastmath=True, error_model="numpy")
def _newton(
    truth: np.ndarray,
    chances: np.ndarray,
    row_weights: np.ndarray,
    inside: np.ndarray,
    weights: np.ndarray,
    limit: float,
) -> tuple[np.ndarray, np.ndarray]:
    """One step for a rule's weights and the baseline together, class by class."""
    change, baseline_change = np.empty(len(truth)), np.empty(len(truth))
    for k in range(len(truth)):
        g = h = total_g = total_h = np.float32(0)
        for i in range(len(inside)):
            slope = (truth[k, i] - chances[k, i]) * row_weights[i]
            curvature = chances[k, i] * (np.float32(1) - chances[k, i]) * row_weights[i]
            total_g += slope
            total_h += curvature
            g += slope * inside[i]
            h += curvature * inside[i]
        # Two rival classes each take the whole step, so undamped they would overshoot twofold.
        part, whole = h / 0.6, total_h / 0.6 + 0.1
        step = (g - part * total_g / whole - _RIDGE * weights[k]) / (
            part - part * part / whole + _RIDGE
        )
        change[k] = min(limit, max(-limit, step))
        baseline_change[k] = min(limit, max(-limit, (total_g - part * change[k]) / whole))
    return change, baseline_change


@kernel(fastmath=True, error_model="numpy")
def _shift(
    chances: np.ndarray, inside: np.ndarray, change: np.ndarray, baseline_change: np.ndarray
) -> None:
    """Update probabilities for a change of scores, with no exponential per row."""
    totals = np.zeros(len(inside), np.float32)
    for k in range(len(chances)):
        without = np.float32(np.exp(baseline_change[k]))
        within = np.float32(np.exp(baseline_change[k] + change[k]))
        for i in range(len(inside)):
            factor = within if inside[i] else without
            chances[k, i] = max(chances[k, i] * factor, np.float32(1e-20))
            totals[i] += chances[k, i]
    for i in range(len(inside)):
        totals[i] = np.float32(1) / totals[i]
    for k in range(len(chances)):
        for i in range(len(inside)):
            chances[k, i] *= totals[i]


@kernel(fastmath=True)
def _add_outer(scores: np.ndarray, weights: np.ndarray, inside: np.ndarray) -> None:
    for k in range(len(scores)):
        weight = np.float32(weights[k])
        for i in range(len(inside)):
            scores[k, i] += weight * inside[i]
