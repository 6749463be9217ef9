"""Rules that vote, as a softmax model whose features are rules, and how one is improved."""

from dataclasses import dataclass

import numpy as np

from histsim.jit import kernel
from histsim.rules.voting.arithmetic import exp, log, product, rescale, to_logs, to_odds, total
from histsim.rules.voting.rule_search import Binned, Box, Found, Prices, Search, Terms

_STRONG_VOTE = 4.0  # the length of a rule's weights at which its ridge has halved
_FEW_CLASSES = 6  # among more, a rule against one class is not worth the search
_FEW_RULES = 20  # the first rules matter most: each is the best of several, and a refit follows
_EARLY_TRIALS = 4
_SETTLING_STEPS = 3  # Newton steps after a rule has come or gone
_LONGEST_STEP = 1.0  # in log-odds; further off, Newton's parabola is a poor guide
_DAMPING = 0.6  # two rival classes each take the whole step, and would overshoot twofold
_LEAST_CURVATURE = 0.1  # keeps the baseline's step finite when every row is certain
_SCORE_UNIT = 2.0**-12  # multiples of it add up exactly, in whatever order BLAS takes them
_LANES = 256  # running sums side by side, so that vector instructions change no order
_BLOCK_CELLS = 2**18  # rules x rows that are scored at once, to stay in the processor's cache


@dataclass
class Vote:
    """A rule while it is learnt: its conditions, and what it adds to each class's score."""

    box: Box
    weights: np.ndarray


@dataclass
class Model:
    """The classes' scores before any rule, and the rules."""

    baseline: np.ndarray
    votes: list[Vote]

    @property
    def n_conditions(self) -> int:
        return sum(len(vote.box) for vote in self.votes)

    def chances(self, covers: list[np.ndarray], n_rows: int) -> np.ndarray:
        """Probabilities (classes x rows), given the rows that each rule covers."""
        weights = np.array([self.baseline, *(vote.weights for vote in self.votes)], np.float32)
        weights = np.rint(weights / _SCORE_UNIT) * _SCORE_UNIT
        holds = np.array([np.ones(n_rows, bool), *covers])
        blocks = np.array_split(holds, 1 + holds.size // _BLOCK_CELLS, axis=1)
        scores = np.hstack([weights.T @ block.astype(np.float32) for block in blocks])
        odds = to_odds((scores - scores.max(axis=0)).ravel()).reshape(scores.shape)
        return odds / sum(odds)


class Trainer:
    """Improves a model in place, so that its loss on weighted rows plus its price falls.

    ``trends`` (classes x columns) is positive where a class is commoner at a column's high end.
    """

    def __init__(self, model: Model, table: Binned, trends: np.ndarray, prices: Prices) -> None:
        self.model, self.table, self.trends, self.prices = model, table, trends, prices
        self.y, self.row_weights = table.y, table.counts.astype(np.float32)
        self.search, self.n_classes, n = Search(table), len(model.baseline), len(table.y)
        self.covers = [table.covered(vote.box) for vote in model.votes]
        self.chances = model.chances(self.covers, n)
        self.own_class = table.y * np.intp(n) + np.arange(n)  # places in the flat chances
        self.lanes = np.empty(4 * _LANES, np.float32)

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
        """Search for and against the classes, always where the last search paid best."""
        classes = range(1 if self.n_classes == 2 else self.n_classes)
        signs = (1, -1) if self.n_classes <= _FEW_CLASSES else (1,)
        profits = {(k, sign): np.inf for sign in signs for k in classes}
        while self.spare > 0 and max(profits.values()) > 0:
            aims = sorted((aim for aim in profits if profits[aim] > 0), key=lambda a: -profits[a])
            early = len(self.covers) < _FEW_RULES
            trials = {aim: self._propose(*aim) for aim in aims[: _EARLY_TRIALS if early else 1]}
            profits |= {aim: profit for aim, (_, profit) in trials.items()}
            box, profit = max(trials.values(), key=lambda trial: trial[1])
            if profit > 0:
                self.spare -= len(box)
                self.model.votes.append(Vote(box, np.zeros(self.n_classes)))
                self.covers.append(self.table.covered(box))
                for _ in range(_SETTLING_STEPS):
                    self._reweigh(-1)
                if early:
                    self._refit()

    def _propose(self, k: int, sign: int) -> Found:
        """A rule for or against class k; the other classes then get a say in its shape."""
        direction = np.full(self.n_classes, -sign / self.n_classes)
        direction[k] += sign
        box, profit = self._search({}, self._along(direction), direction)
        if self.n_classes == 2:
            return box, profit
        direction, _ = self._steps(self.table.covered(box), np.zeros(self.n_classes), limit=1e9)
        return self._search(box, self._along(direction), direction)

    def _revise(self, position: int) -> None:
        """Search again from a rule's present conditions, and drop it if it no longer pays."""
        vote, inside = self.model.votes[position], self.covers[position]
        self.spare += len(vote.box)
        terms, easing = self._worth(vote.weights, inside), _easing(vote.weights)
        box, profit = self._search(vote.box, terms, vote.weights, easing)
        moved = box.keys() != vote.box.keys() or any(box[j] is not vote.box[j] for j in box)
        if moved or profit <= 0:
            self._replace_if_better(position, box if profit > 0 else {})
        kept = self.model.votes[position].box
        self.spare -= len(kept)
        if not kept:
            del self.model.votes[position], self.covers[position]

    def _replace_if_better(self, position: int, box: Box) -> None:
        """Give a rule new conditions, or none, unless the exact cost then rises.

        The search only estimates a change, and assumes that the baseline follows it. Where rows
        are nearly certain that can be far out, and one wrong drop would mislead all later ones.
        """
        model, old, before = self.model, self.model.votes[position], self.covers[position]
        cost, chances, baseline = self._cost(old), self.chances.copy(), model.baseline.copy()
        new = model.votes[position] = Vote(box, old.weights * bool(box))
        after = self.covers[position] = self.table.covered(box) & bool(box)
        for rows, change in (after & ~before, old.weights), (before & ~after, -old.weights):
            self._shift(rows, np.array([change, np.zeros(self.n_classes)]))
        for _ in range(1 if box else _SETTLING_STEPS):
            self._reweigh(position)
        if self._cost(new) > cost:
            model.votes[position], self.covers[position] = old, before
            self.chances, model.baseline = chances, baseline

    def _cost(self, vote: Vote) -> float:
        """The model's loss on all rows, and what this one rule pays."""
        loss = -total(to_logs(self.chances.take(self.own_class)) * self.row_weights)
        for_weights = self.prices.ridge / 2 * _STRONG_VOTE**2 * log(_easing(vote.weights))
        return loss + self.prices.of(vote.box) + for_weights

    def _search(self, box: Box, terms: Terms, direction: np.ndarray, easing: float = 1) -> Found:
        condition, join, ridge = self.prices
        prices = Prices(condition, join, ridge / easing * total(direction**2) + 1e-9)
        self.search.follow(product([direction], self.trends)[0], join)
        return self.search.improve(box, terms, prices, min(self.max_length, self.spare))

    def _along(self, direction: np.ndarray) -> Terms:
        """The slope and curvature of each row's log-likelihood as its scores move this way."""
        direction = direction.astype(np.float32)
        moments = product([direction, direction**2], self.chances)
        terms = moments[0], moments[1]
        _to_slopes(direction, self.y, self.row_weights, *terms)
        return terms

    def _worth(self, weights: np.ndarray, inside: np.ndarray) -> Terms:
        """Each row's log-likelihood as a parabola that is exact without the vote and with it.

        ``_along`` would miss the rows that the vote has made certain: their slope is now zero.
        """
        odds = np.array(list(map(exp, weights.tolist())))
        expected, up, down = product([weights, odds, 1 / odds], self.chances)
        terms = to_logs(np.where(inside, down, up)), expected
        _to_parabolas(weights, self.y, self.row_weights, inside, terms)
        return terms

    def _steps(self, inside: np.ndarray, weights: np.ndarray, limit: float) -> np.ndarray:
        """Newton's step for a rule's weights (first row) and for the baseline (second row)."""
        steps = np.empty((2, self.n_classes))
        by_row = self.y, self.row_weights, inside, self.chances
        _newton(by_row, (weights, self.prices.ridge, limit), self.lanes, steps)
        return steps

    def _shift(self, inside: np.ndarray, steps: np.ndarray) -> None:
        rescale(self.chances, inside, steps, np.zeros(len(inside), np.float32))

    def _reweigh(self, position: int) -> None:
        weights, inside = self.model.votes[position].weights, self.covers[position]
        steps = self._steps(inside, weights, _LONGEST_STEP)
        self._shift(inside, steps)
        weights += steps[0]
        self.model.baseline += steps[1]

    def _refit(self) -> None:
        for position in range(len(self.covers)):
            self._reweigh(position)


@kernel(error_model="numpy")
def _easing(weights: np.ndarray) -> float:
    """What divides the ridge. Under a fixed one, a strong rule would gain by being said twice."""
    squares = 0.0
    for k in range(len(weights)):
        squares += weights[k] * weights[k]
    return 1 + squares / _STRONG_VOTE**2


@kernel()
def _to_slopes(
    direction: np.ndarray, y: np.ndarray, counts: np.ndarray, means: np.ndarray, squares: np.ndarray
) -> None:
    """Turn each row's expected move and its expected square into a slope and a curvature."""
    for i in range(len(y)):
        mean = means[i]
        means[i] = (direction[np.uint32(y[i])] - mean) * counts[i]
        squares[i] = max(squares[i] - mean * mean, np.float32(0)) * counts[i]


@kernel()
def _to_parabolas(
    weights: np.ndarray, y: np.ndarray, counts: np.ndarray, inside: np.ndarray, terms: tuple
) -> None:
    """Turn each row's log of the expected odds, and its expected vote, into the same two terms."""
    logs, expected = terms
    for i in range(len(y)):
        own, side = np.float32(weights[np.uint32(y[i])]), np.float32(2 * inside[i] - 1)
        worth = own + side * logs[i]
        curvature = max(np.float32(2) * side * (worth - own + expected[i]), np.float32(0))
        logs[i] = (worth + curvature * np.float32(0.5)) * counts[i]
        expected[i] = curvature * counts[i]


@kernel(error_model="numpy")
def _newton(by_row: tuple, rule: tuple, lanes: np.ndarray, steps: np.ndarray) -> None:
    """Solve, class by class, the two equations for a rule's weight and the baseline together."""
    (y, row_weights, inside, chances), (weights, full_ridge, limit) = by_row, rule
    ridge = full_ridge / _easing(weights)
    for k in range(len(chances)):
        lanes.fill(0)
        for start in range(0, len(y), _LANES):
            for lane in range(min(_LANES, len(y) - start)):
                i = np.uint64(start + lane)  # a signed index would be checked for wrapping
                chance = chances[k, i]
                slope = (np.float32(y[i] == np.int32(k)) - chance) * row_weights[i]
                curvature = (chance - chance * chance) * row_weights[i]
                lanes[lane] += slope * np.float32(inside[i])
                lanes[lane + _LANES] += curvature * np.float32(inside[i])
                lanes[lane + 2 * _LANES] += slope
                lanes[lane + 3 * _LANES] += curvature
        g = h = total_g = total_h = 0.0
        for lane in range(_LANES):
            g, total_g = g + lanes[lane], total_g + lanes[lane + 2 * _LANES]
            h, total_h = h + lanes[lane + _LANES], total_h + lanes[lane + 3 * _LANES]
        part, whole = h / _DAMPING, total_h / _DAMPING + _LEAST_CURVATURE
        pull = g - part * total_g / whole - ridge * weights[k]
        steps[0, k] = min(limit, max(-limit, pull / (part - part * part / whole + ridge)))
        steps[1, k] = min(limit, max(-limit, (total_g - part * steps[0, k]) / whole))
