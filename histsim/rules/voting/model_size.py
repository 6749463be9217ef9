"""How many rules: a path of ever larger models, and the choice of one.

A condition has a price, in log-likelihood, which starts high and falls step by step. At each step
the rules that pay are added, and the old ones are revised or dropped.
"""

from collections.abc import Iterator

import numpy as np

from histsim.rules.voting.rule_search import ORDINAL, Binned, covered
from histsim.rules.voting.votes import Model, Trainer, Vote

# Chosen on real tables, and the same for all of them; docs/rules.md has the method.
_SIZE_PENALTY = 4.0
_PATIENCE = 2  # steps in a row whose model is both larger and worse than the best so far
_LOWEST_PRICE = 0.5
_BEYOND_CHANCE = 5.0  # a price that a condition seldom earns on noise
_SAMPLING_NOISE = 2.0  # the lowest price, per unseen row that a sampled one stands for
_SHORT_ROWS = 1000  # tables up to this length are blurred
_FEW_ROWS = 50  # a table with fewer is treated no more warily than this, or it would get no rule
_BLUR = 0.8  # times 1 / sqrt(rows), as a share of a column's bins
_BLURRED_WEIGHT = 0.6


def learn(
    table: Binned, y: np.ndarray, max_conditions: int, max_length: int, parsimony: float
) -> Model:
    """The model on the path with the least ``log(Brier + 0.1) + 4 (conditions / freedom)^0.75``.

    ``freedom`` is rows x (classes - 1), and ``parsimony`` multiplies the second term.
    """
    freedom = max(len(y), _FEW_ROWS) * max(y.max(), 1)
    order = _content_order(table.codes, y)
    table, y = table._replace(codes=table.codes[order]), y[order].astype(np.int32)
    tried: list[tuple[float, Model]] = []
    misses = 0
    for model, brier, price in _path(table, y, max_conditions, max_length):
        if price >= _BEYOND_CHANCE and model.votes:
            tried = [pair for pair in tried if pair[1].votes]  # a real finding beats no rule at all
        penalty = parsimony * _SIZE_PENALTY * (model.n_conditions / freedom) ** 0.75
        tried.append((np.log(brier + 0.1) + penalty, model))
        least, best = min(tried, key=lambda pair: pair[0])
        grown = model.n_conditions > 1.5 * best.n_conditions
        misses = misses + 1 if grown and tried[-1][0] > least + penalty / 10 else 0
        if misses == _PATIENCE:
            break
    return best


def _content_order(codes: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Rows sorted by a hash of their values, so that their order in the table plays no part."""
    hashes = y.astype(np.uint64)
    for column in codes.T:
        hashes = (hashes ^ hashes >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15) + column
    return np.argsort(hashes)


def _path(
    table: Binned, y: np.ndarray, max_conditions: int, max_length: int
) -> Iterator[tuple[Model, float, float]]:
    """Each model, from the one without rules, with its training Brier score and its price."""
    n, rng = len(y), np.random.default_rng(0)
    model = Model(np.log(np.bincount(y) + 0.5), [])
    n_classes = len(model.baseline)
    # A sample is as large as is cheap, and grows slowly with the table.
    work_per_row = (len(table.sizes) + n_classes) * min(n_classes, 4)
    n_sampled = max(np.clip(500_000 / work_per_row, 4000, 20_000), 20 * n**0.5)
    prices = [_LOWEST_PRICE]
    while prices[-1] < n / 16:
        prices.append(prices[-1] * (2**0.5 if prices[-1] < 7 else 2))
    price, by_column = np.inf, np.asfortranarray(table.codes)
    while True:
        covers = [covered(by_column, vote.box) for vote in model.votes]
        residuals = model.chances(covers, n)
        residuals[y, np.arange(n)] -= 1
        errors = np.einsum("ki,ki->i", residuals, residuals)
        yield _merged(model, covers), float(errors.mean()), price
        if not prices or n_classes == 1 or model.n_conditions > 0.9 * max_conditions:
            return
        rows, row_weights = _working_rows(errors, n_sampled, rng)
        # A sampled row stands for several, so that chance alone gains more; that sets a floor.
        noise = np.average(row_weights - 1, weights=errors[rows] * row_weights + 1e-12)
        if (price := prices.pop()) < _SAMPLING_NOISE * noise:
            return
        codes = table.codes[rows]
        if len(rows) > n:
            codes[n:] = _blurred(codes[n:], table, rng)
        trainer = Trainer(model, table._replace(codes=codes), y[rows], row_weights, price)
        trainer.run(max_conditions, max_length)


def _working_rows(
    errors: np.ndarray, size: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of one step, with weights that add up to about the table's length.

    A short table is followed by copies of itself, to be blurred. A long one is sampled, in
    favour of the rows still in doubt.
    """
    n = len(errors)
    if n <= _SHORT_ROWS:
        copies = min(2 * _SHORT_ROWS // n - 1, 20)
        weights = np.repeat([1 - _BLURRED_WEIGHT, _BLURRED_WEIGHT / copies], [n, copies * n])
        return np.arange(len(weights)) % n, weights.astype(np.float32)
    if n <= size:
        return np.arange(n), np.ones(n, np.float32)
    doubt = np.sqrt(errors)
    chance = doubt + doubt.mean() / 2 + 1e-6
    for _ in range(3):
        chance = np.minimum(chance * (size / chance.sum()), 1)
    rows = np.flatnonzero(rng.random(n, np.float32) < chance)
    return rows, (1 / chance[rows]).astype(np.float32)


def _blurred(codes: np.ndarray, table: Binned, rng: np.random.Generator) -> np.ndarray:
    """Numbers moved by about the sampling error of their rank, so that no cut hinges on one row."""
    error = _BLUR / max(len(table.codes), _FEW_ROWS) ** 0.5
    spread = error * table.sizes * (table.kinds == ORDINAL)
    moved = np.rint(codes + rng.standard_normal(codes.shape, np.float32) * spread)
    return np.where(codes == table.sizes, codes, moved.clip(0, table.sizes - 1))


def _merged(model: Model, covers: list[np.ndarray]) -> Model:
    """A copy in which rules that split the rows alike, either way round, have become one."""
    baseline, distinct = model.baseline.copy(), dict[bytes, tuple[Vote, bool]]()
    rules = zip(model.votes, covers, strict=True)
    for vote, inside in sorted(rules, key=lambda rule: rule[0].box.length):
        split = np.packbits(inside == inside[0]).tobytes()
        if split not in distinct:
            distinct[split] = vote.copy(), inside[0]
            continue
        twin, covers_first_row = distinct[split]
        if covers_first_row == inside[0]:
            twin.weights += vote.weights
        else:
            twin.weights -= vote.weights
            baseline += vote.weights
    return Model(baseline, [vote for vote, _ in distinct.values()])
