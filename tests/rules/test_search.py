"""The rule search and the weights, against brute force and a general optimiser."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from histsim.rules.voting import votes
from histsim.rules.voting.model_size import _working_rows
from histsim.rules.voting.rule_search import (
    CIRCULAR,
    NOMINAL,
    ORDINAL,
    Binned,
    Box,
    covered,
    improve,
)

seeds = st.integers(0, 10_000)


def gain(inside, slope, curvature, ridge=1.0):
    g, h, total_g, total_h = inside @ slope, inside @ curvature, slope.sum(), curvature.sum()
    if g * total_h <= total_g * h:
        return 0.0
    slack = 0.1 * ridge + 1e-3
    outside = (total_g - g) ** 2 / (total_h - h + slack)
    return (g**2 / (h + ridge) + outside - total_g**2 / (total_h + slack)) / 2


def problem(seed, kinds, size=6):
    """Every bin occurs, and so does ``size``, the code of a missing value."""
    rng = np.random.default_rng(seed)
    codes = np.column_stack([rng.permutation(140) % (size + 1) for _ in kinds]).astype(np.uint8)
    effects = rng.normal(size=(len(kinds), size + 1))
    slope = rng.normal(size=140) + sum(e[c] for e, c in zip(effects, codes.T, strict=True))
    table = Binned(codes, np.full(len(kinds), size), np.array(kinds))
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
    profit = improve(Box.empty(1), table, slope, curvature, 1.0, 0.0, 1)
    assert profit == pytest.approx(best - 1.5, abs=1e-3)


@given(seeds)
def test_no_half_line_beats_the_interval_found(seed):
    table, slope, curvature = problem(seed, [ORDINAL])
    code = table.codes[:, 0]
    best = max(
        gain(np.where(code == 6, missing, (code < cut) == below), slope, curvature)
        for cut, below, missing in product(range(7), [False, True], [False, True])
    )
    assert improve(Box.empty(1), table, slope, curvature, 1.0, 0.0, 1) >= best - 1e-3


@given(seeds, st.integers(1, 3))
def test_the_reported_profit_is_that_of_the_covered_rows(seed, max_length):
    table, slope, curvature = problem(seed, [ORDINAL, NOMINAL, CIRCULAR, ORDINAL])
    box = Box.empty(3)
    profit = improve(box, table, slope, curvature, 1.0, 0.5, max_length)
    used = np.flatnonzero(box.columns >= 0)
    inside = np.all([box.accepts[s][table.codes[:, box.columns[s]]] for s in used], axis=0)
    assert 1 <= len(set(box.columns[used])) == len(used) <= max_length
    assert np.array_equal(covered(table.codes, box), inside)
    paid = 0.5 * len(used) + box.surcharges[used].sum()
    assert profit == pytest.approx(gain(inside, slope, curvature) - paid, abs=1e-3)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_weights_converge_to_the_penalised_likelihood_optimum(n_classes):
    table, slope, _ = problem(0, [ORDINAL, NOMINAL, CIRCULAR])
    y = (slope.argsort().argsort() * n_classes // len(slope)).astype(np.int32)
    model = votes.Model(np.zeros(n_classes), [])
    trainer = votes.Trainer(model, table, y, np.ones(len(y), np.float32), price=2.0)
    trainer.run(max_conditions=8, max_length=2)
    assert len(model.votes) >= 2
    for _ in range(200):
        trainer._refit()
    features = np.array([np.ones(len(y)), *trainer.covers]).T

    def loss(flat):
        weights = flat.reshape(-1, n_classes)
        likelihood = log_softmax(features @ weights, axis=1)[np.arange(len(y)), y].sum()
        return votes._RIDGE / 2 * np.square(weights[1:]).sum() - likelihood

    best = minimize(loss, np.zeros(features.shape[1] * n_classes)).x.reshape(-1, n_classes)
    expected = softmax(features @ best, axis=1).T
    assert np.allclose(model.chances(trainer.covers, len(y)), expected, atol=1e-3)
    assert np.allclose(trainer.chances, expected, atol=1e-3)


def test_a_sample_keeps_the_doubtful_rows_and_stands_for_all():
    errors = np.where(np.arange(100_000) < 100, 1.0, 1e-6)
    rows, weights = _working_rows(errors, 5000, np.random.default_rng(0))
    assert rows[:100].tolist() == list(range(100))
    assert len(rows) < 5300
    assert weights.sum() == pytest.approx(100_000, rel=0.05)
