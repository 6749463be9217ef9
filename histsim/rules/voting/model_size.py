"""How many rules: a path of ever larger models, and the choice of one.

A condition has a price, in log-likelihood, which starts high and halves at each step. At each step
the rules that pay are added, and the old ones are revised or dropped. docs/rule-learner.md explains
the method, and names the tables on which its constants were chosen.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from histsim.rules.bins import ORDINAL
from histsim.rules.voting.arithmetic import exp, log, total
from histsim.rules.voting.order import distinct_rows
from histsim.rules.voting.rule_search import Binned, Prices
from histsim.rules.voting.votes import Model, Trainer, Vote

# The choice of size
_ERROR_FLOOR = 0.5  # without it, removing the last traces of error would be worth any size
_FEW_ROWS = 50  # a table with fewer is treated no more warily than this, or it would get no rule
_ROWS_PER_SURE_CONDITION = 40  # a model this short that makes no mistake ends the path
_USUAL_BREADTH = 2.3  # log(1 + columns), for nine columns
_OVERSHOOT = 1.5  # the path ends at a model that is this much larger than the best, and worse

# The prices
_LOWEST_PRICE = 0.25
_ROWS_PER_TOP_PRICE = 16  # a strong first rule gains more than one unit per this many rows
_NEARLY_FULL = 0.95  # of max_conditions
_STEEP_FALL, _SLIGHT_ERROR = 0.5, 0.005  # to this share of the error, less this much
_JOIN = 2.1
_LEAST_RIDGE, _RIDGE_PER_ERROR_LEFT, _RIDGE_PER_ERROR = 0.5, 0.5, 12.0

# The rows of a step
_SHORT_ROWS = 1000  # a table up to this length is filled up to twice this with blurred copies
_MOST_COPIES = 20
_BLURRED_WEIGHT = 0.6  # of all copies together; the rows themselves keep the rest
_SAMPLE_CELLS = 500_000  # a long table's sample is about this much work, within these lengths
_SAMPLE_ROWS = 4000, 20_000
_SAMPLE_PER_ROOT = 20  # but at least this many times the square root of the table's length
_SAMPLING_NOISE = 2.0  # the lowest price, per unseen row that a sampled one stands for


def learn(table: Binned, max_conditions: int, max_length: int, parsimony: float) -> Model:
    """The model on the path with the least ``criterion``."""
    n_rows, tried = table.counts.sum(), list[tuple[Model, float]]()

    def best(parsimony: float) -> Model:
        return min(tried, key=lambda step: criterion(step[0], step[1], n_rows, parsimony))[0]

    for model, error_left in path(distinct_rows(table), max_conditions, max_length):
        tried.append((model, error_left))
        if model.n_conditions > _OVERSHOOT * (best(parsimony).n_conditions + 1):
            break
    # Many columns of pure noise can fit well enough to pass. Having rules at all is judged harder.
    wariness = max(1, log(1.0 + len(table.sizes)) / _USUAL_BREADTH)
    return best(parsimony) if best(parsimony * wariness).votes else tried[0][0]


def criterion(model: Model, error_left: float, n_rows: float, parsimony: float) -> float:
    """A model's error and size in one number. Having any rule counts as one more condition."""
    size = model.n_conditions + bool(model.votes)
    evidence = max(n_rows, _FEW_ROWS) * max(len(model.baseline) - 1, 1)
    root = math.sqrt(size / evidence)  # under the power 3/4, the first conditions count most
    return log(error_left + _ERROR_FLOOR) + parsimony * root * math.sqrt(root)


def path(table: Binned, max_conditions: int, max_length: int) -> Iterator[tuple[Model, float]]:
    """Each model, and its squared error (Brier score) as a share of that without any rule."""
    y, counts, n_rows, trends = table.y, table.counts, table.counts.sum(), _trends(table)
    rng = np.random.RandomState(0)  # the only generator whose numbers NumPy promises to keep
    model = Model(np.array(list(map(log, np.bincount(y, counts) + 0.5))), [])
    n_classes, first_error, error_left = len(model.baseline), 0.0, 1.0
    breadth = log(1.0 + len(table.sizes)) * min(n_rows / _FEW_ROWS, 1)
    price = 2 * _LOWEST_PRICE
    while price < 2 * n_rows / _ROWS_PER_TOP_PRICE:
        price *= 2
    while True:
        covers = [table.covered(vote.box) for vote in model.votes]
        residuals = model.chances(covers, len(y))
        residuals[y, np.arange(len(y))] -= 1
        errors = np.asarray(sum(residuals**2))  # class by class, in a fixed order
        error = total(errors * counts) / n_rows
        first_error = first_error or error + 1e-12
        before, error_left = error_left, error / first_error
        yield merged(model, covers), error_left
        # Ridge and blur follow the error, so after a steep fall the rules settle before more come.
        growing = error_left > _STEEP_FALL * before - _SLIGHT_ERROR
        if growing:
            price /= 2
            short = model.n_conditions * _ROWS_PER_SURE_CONDITION <= max(n_rows, _FEW_ROWS)
            flawless = errors.max() < 0.5  # any mistake has a squared error of a half or more
            full = model.n_conditions >= _NEARLY_FULL * max_conditions
            if price < _LOWEST_PRICE or full or (short and flawless):
                return
        if n_rows <= _SHORT_ROWS:
            working = _with_blurred_copies(table, error_left, rng)
        else:
            rows, weights = _sample(errors, counts, _sample_size(table, n_classes), rng)
            working = table.take(rows, weights)
            # A sampled row stands for unseen ones, so chance alone gains more: prices stay higher.
            stakes = errors[rows] * weights + 1e-12
            unseen = total(stakes * (weights - counts[rows])) / total(stakes)
            if model.votes and price < _SAMPLING_NOISE * unseen:
                return
        prices = _prices(price, breadth, n_classes, error, error_left)
        room = max_conditions if growing else model.n_conditions
        Trainer(model, working, trends, prices).run(room, max_length)


def _prices(condition: float, breadth: float, n_classes: int, error: float, left: float) -> Prices:
    """Luck finds more among many columns and in noisy rows, so the other prices rise with both."""
    ridge = _LEAST_RIDGE + _RIDGE_PER_ERROR_LEFT * left + _RIDGE_PER_ERROR * error / n_classes
    return Prices(condition, breadth * _JOIN * math.sqrt(left) / n_classes, breadth * ridge)


def _trends(table: Binned) -> np.ndarray:
    """For each class and column, how far its rows' bins lie above the column's mean, in total."""
    trends = []
    for codes, missing in zip(table.columns, table.sizes, strict=True):
        known = table.counts * (codes != missing)
        mean = known @ codes / (known.sum() or 1)
        trends.append(np.bincount(table.y, known * (codes - mean)))
    return np.column_stack(trends).astype(np.float32)


def _with_blurred_copies(table: Binned, error_left: float, rng: np.random.RandomState) -> Binned:
    """A table followed by copies of itself.

    In the copies, numbers move by about their rank's sampling error, so no cut hinges on one row.
    They move less as the error falls, and never across a clean gap, which they would smear.
    """
    (n, m), counts = table.codes.shape, table.counts
    n_copies = np.clip(2 * _SHORT_ROWS // n - 1, 1, _MOST_COPIES)
    share_of_bins = exp(log(error_left + 1e-30) / 3) / math.sqrt(max(counts.sum(), _FEW_ROWS))
    spread = share_of_bins * table.sizes * (table.kinds == ORDINAL)
    noise = (rng.rand(n_copies, n, m) - rng.rand(n_copies, n, m)) * math.sqrt(6)  # of variance 1
    limits = table.reach.reshape(2, -1).take(256 * np.arange(m) + table.codes, axis=1)
    moved = np.rint(table.codes + noise * spread).clip(*limits.astype(float))
    codes = np.vstack([table.codes, *moved.astype(np.uint8)])
    weights = np.outer([1 - _BLURRED_WEIGHT] + [_BLURRED_WEIGHT / n_copies] * n_copies, counts)
    return replace(table, codes=codes, y=np.tile(table.y, 1 + n_copies), counts=weights.ravel())


def _sample_size(table: Binned, n_classes: int) -> float:
    work_per_row = (len(table.sizes) + n_classes) * min(n_classes, 4)
    affordable = np.clip(_SAMPLE_CELLS / work_per_row, *_SAMPLE_ROWS)
    return max(affordable, _SAMPLE_PER_ROOT * math.sqrt(len(table.codes)))


def _sample(
    errors: np.ndarray, counts: np.ndarray, size: float, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """About ``size`` rows, mostly those still in doubt, with weights that stand for all rows."""
    if len(errors) <= size:
        return np.arange(len(errors)), counts
    doubt = np.sqrt(errors)
    chance = (doubt + total(doubt) / len(doubt) / 2 + 1e-6) * counts  # even a settled row may slip
    for _ in range(3):  # what the cap at 1 takes from some rows goes to the others
        chance = np.minimum(chance * (size / total(chance)), 1)
    rows = np.flatnonzero(rng.rand(len(errors)) < chance)
    return rows, counts[rows] / chance[rows]


def merged(model: Model, covers: list[np.ndarray]) -> Model:
    """A copy in which rules that split the rows alike, either way round, have become one."""
    baseline, distinct = model.baseline.copy(), dict[bytes, tuple[Vote, bool]]()
    for vote, inside in sorted(zip(model.votes, covers, strict=True), key=lambda r: len(r[0].box)):
        split = np.packbits(inside == inside[0]).tobytes()
        twin, side = distinct.setdefault(
            split, (Vote(vote.box, np.zeros_like(baseline)), inside[0])
        )
        if side == inside[0]:
            twin.weights += vote.weights
        else:
            twin.weights -= vote.weights
            baseline += vote.weights
    return Model(baseline, [vote for vote, _ in distinct.values()])
