"""The rule search and the weights, against brute force and a general optimiser."""

from dataclasses import replace
from itertools import product
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from histsim.rules.bins import CIRCULAR, NOMINAL, ORDINAL, NumberBins
from histsim.rules.voting import model_size, votes
from histsim.rules.voting.rule_search import Binned, Prices, Search

seeds = st.integers(0, 10_000)


def gain(inside, slope, curvature, ridge=1.0):
    g, h, total_g, total_h = inside @ slope, inside @ curvature, slope.sum(), curvature.sum()
    # Newton's step for the vote and the baseline together, against one for the baseline alone.
    step = np.linalg.solve([[h + ridge, h], [h, total_h]], [g, total_g])
    return (step @ [g, total_g] - total_g**2 / total_h) / 2 if step[0] > 0 else 0.0


def binned(codes, size, kinds):
    unblurred = np.tile(np.arange(256), (2, len(kinds), 1))
    return Binned(
        codes, None, np.ones(len(codes)), np.full(len(kinds), size), np.array(kinds), unblurred
    )


def improve(table, slope, curvature, price=0.0, join=0.0, max_length=1):
    return Search(table).improve({}, (slope, curvature), Prices(price, join, 1.0), max_length)


def problem(seed, kinds, size=6):
    """Every bin occurs, and so does ``size``, the code of a missing value."""
    rng = np.random.default_rng(seed)
    codes = np.column_stack([rng.permutation(140) % (size + 1) for _ in kinds]).astype(np.uint8)
    effects = rng.normal(size=(len(kinds), size + 1))
    slope = rng.normal(size=140) + sum(e[c] for e, c in zip(effects, codes.T, strict=True))
    table = binned(codes, size, kinds)
    return table, slope.astype(np.float32), np.ones(140, np.float32)


@given(seeds)
def test_the_best_arc_is_found(seed):
    table, slope, curvature = problem(seed, [CIRCULAR])
    code = table.codes[:, 0]
    best = max(
        gain(
            np.where(code == 6, missing, (code.astype(int) - start) % 6 < length), slope, curvature
        )
        for start, length, missing in product(range(6), range(7), [False, True])
    )
    _, profit = improve(table, slope, curvature)
    assert profit == pytest.approx(best - 1.5, abs=1e-3)


@given(seeds)
def test_no_half_line_beats_the_interval_found(seed):
    table, slope, curvature = problem(seed, [ORDINAL])
    code = table.codes[:, 0]
    best = max(
        gain(np.where(code == 6, missing, (code < cut) == below), slope, curvature)
        for cut, below, missing in product(range(7), [False, True], [False, True])
    )
    assert improve(table, slope, curvature)[1] >= best - 1e-3


@given(seeds, st.integers(1, 3))
def test_the_reported_profit_is_that_of_the_covered_rows(seed, max_length):
    table, slope, curvature = problem(seed, [ORDINAL, NOMINAL, CIRCULAR, ORDINAL])
    box, profit = improve(table, slope, curvature, 0.5, 0.25, max_length)
    inside = np.all([bins.accepts[table.codes[:, j]] for j, bins in box.items()], axis=0)
    assert 1 <= len(box) <= max_length
    assert np.array_equal(table.covered(box), inside)
    paid = 0.5 * len(box) + 0.25 * (len(box) - 1) + sum(bins.surcharge for bins in box.values())
    assert profit == pytest.approx(gain(inside, slope, curvature) - paid, abs=1e-3)


def trainer_of(model, table, y, price):
    trends = np.zeros((len(model.baseline), len(table.sizes)), np.float32)
    return votes.Trainer(model, replace(table, y=y), trends, Prices(price, 0.5, 1.6))


def weight_penalty(weights):
    scale = votes._STRONG_VOTE**2
    return 1.6 / 2 * scale * np.log1p(np.square(weights).sum(axis=-1) / scale).sum()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_weights_converge_to_the_penalised_likelihood_optimum(n_classes):
    table, slope, _ = problem(0, [ORDINAL, NOMINAL, CIRCULAR])
    y = (slope.argsort().argsort() * n_classes // len(slope)).astype(np.int32)
    model = votes.Model(np.zeros(n_classes), [])
    trainer = trainer_of(model, table, y, price=2.0)
    trainer.run(max_conditions=8, max_length=2)
    assert len(model.votes) >= 2
    for _ in range(200):
        trainer._refit()
    features = np.array([np.ones(len(y)), *trainer.covers]).T

    def loss(flat):
        weights = flat.reshape(-1, n_classes)
        likelihood = log_softmax(features @ weights, axis=1)[np.arange(len(y)), y].sum()
        return weight_penalty(weights[1:]) - likelihood

    best = minimize(loss, np.zeros(features.shape[1] * n_classes)).x.reshape(-1, n_classes)
    expected = softmax(features @ best, axis=1).T
    assert np.allclose(model.chances(trainer.covers, len(y)), expected, atol=1e-3)
    assert np.allclose(trainer.chances, expected, atol=1e-3)


def any_flag(seed, n=2000):
    """Refuse if any flag is up: one flag is common, and the others are rare."""
    rng = np.random.default_rng(seed)
    rates = [0.45, *rng.choice([0.01, 0.03, 0.1], rng.integers(2, 6))]
    codes = (rng.random((n, len(rates))) < rates).astype(np.uint8)
    table = binned(codes, 2, [NOMINAL] * len(rates))
    return table, codes.any(axis=1).astype(np.int32)


@given(seeds, st.sampled_from([2.0, 30.0, 100.0]))
def test_no_revision_makes_the_model_worse(seed, price):
    table, y = any_flag(seed)
    model = votes.Model(np.log(np.bincount(y)), [])
    trainer_of(model, table, y, price=1.0).run(max_conditions=20, max_length=4)
    trainer = trainer_of(model, table, y, price)
    trainer.spare, trainer.max_length = 20, 4

    def cost():
        chances = model.chances([table.covered(vote.box) for vote in model.votes], len(y))
        paid = sum(trainer.prices.of(v.box) + weight_penalty(v.weights) for v in model.votes)
        return paid - np.log(chances[y, np.arange(len(y))], dtype=float).sum()

    for position in reversed(range(len(model.votes))):
        before = cost()
        trainer._revise(position)
        assert cost() <= before + 0.01


@given(seeds, st.sampled_from([0, 0.1]), st.sampled_from([0.3, 1, 3]))
def test_the_chosen_model_is_never_worse_than_one_on_its_way(seed, noise, parsimony):
    table, y = any_flag(seed)
    y ^= np.random.default_rng(seed).random(len(y)) < noise
    arguments, way = (replace(table, y=y), 250, 4), []
    steps = (way.append(step[0]) or step for step in model_size.path(*arguments))
    with mock.patch.object(model_size, "path", return_value=steps):
        learnt = model_size.learn(*arguments, parsimony)

    def brier(model):
        chances = model.chances([table.covered(vote.box) for vote in model.votes], len(y))
        return np.square(chances - np.eye(2)[:, y]).sum()

    chosen, *others = (
        model_size.criterion(model, brier(model) / brier(way[0]), len(y), parsimony)
        for model in [learnt, *way]
    )
    assert chosen <= min(others) + 1e-5
    assert chosen < others[0] - 0.1


@given(seeds, st.integers(5, 1000))
def test_blur_leaves_a_missing_value_missing_and_a_known_one_known(seed, n):
    rng = np.random.default_rng(seed)
    values, y = np.where(np.arange(n) % 5, rng.normal(size=n), np.nan), np.arange(n) % 2
    bins = NumberBins("x", values, y, np.ones(n), None)
    table = binned(bins.encode(values).astype(np.uint8)[:, None], bins.size, [ORDINAL])
    table = replace(table, y=y, reach=bins.reach[:, None])
    codes = model_size._with_blurred_copies(table, 1.0, np.random.RandomState(0)).codes
    assert codes.max() == bins.size
    assert ((codes.reshape(-1, n) == bins.size) == np.isnan(values)).all()


def test_a_sample_keeps_the_doubtful_rows_and_stands_for_all():
    errors = np.where(np.arange(100_000) < 100, 1.0, 1e-6)
    counts = np.tile([1.0, 3.0], 50_000)
    rows, weights = model_size._sample(errors, counts, 5000, np.random.RandomState(0))
    assert rows[:100].tolist() == list(range(100))
    assert len(rows) < 5300
    assert weights.sum() == pytest.approx(200_000, rel=0.05)
