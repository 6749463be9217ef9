"""The permutation test, against complete enumeration and against its promised level."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import histsim as hs
from histsim.comparison import holm, resamples_for

CLOCK = hs.Circular(24)
SCALES = [hs.Nominal(), hs.Ordinal(24), CLOCK]


def assert_samples_from(result, exact):
    """The resampled distances take the enumerated values, each about as often."""
    exact, drawn = np.round(exact, 9), np.round(result.null_distribution, 9)
    values, counts = np.unique(exact, return_counts=True)
    assert set(drawn) <= set(values)
    observed = [(drawn == value).sum() for value in values]
    assert stats.chisquare(observed, counts / len(exact) * len(drawn)).pvalue > 1e-4
    assert result.pvalue == pytest.approx((exact >= round(result.statistic, 9)).mean(), abs=0.02)
    assert result.noise == pytest.approx(exact.mean(), rel=0.03)


def split_distance(values, weights, in_a, scale):
    return hs.distance(
        values[in_a], values[~in_a], scale, a_weights=weights[in_a], b_weights=weights[~in_a]
    )


@pytest.mark.parametrize("scale", SCALES, ids=str)
@pytest.mark.parametrize("n_a", [3, 5])
@pytest.mark.parametrize("weights", [np.ones(8), np.array([1, 5, 0.1, 2, 2, 30, 1, 0.7])])
def test_rows_move_with_their_weights(scale, n_a, weights):
    values = np.array([23.1, 0.3, 0.3, 5, 0.3, 11.7, 5, 20])
    splits = (np.isin(range(8), chosen) for chosen in combinations(range(8), n_a))
    exact = [split_distance(values, weights, in_a, scale) for in_a in splits]
    result = hs.permutation_test(
        values[:n_a], values[n_a:], scale, a_weights=weights[:n_a], b_weights=weights[n_a:], rng=0
    )
    assert result.statistic == exact[0]
    assert_samples_from(result, exact)


def test_many_distinct_values_in_weighted_blocks():
    rng = np.random.default_rng(0)
    values, weights, labels = rng.uniform(0, 24, 30), rng.random(30), np.arange(30) // 3
    splits = (np.isin(labels, chosen) for chosen in combinations(range(10), 2))
    exact = [split_distance(values, weights, in_a, CLOCK) for in_a in splits]
    options = {"a_weights": weights[:6], "b_weights": weights[6:], "blocks": np.split(labels, [6])}
    assert_samples_from(hs.permutation_test(values[:6], values[6:], CLOCK, **options, rng=0), exact)


def test_two_tied_values_give_fishers_exact_test():
    a, b = [0] * 60 + [6] * 40, [0] * 46 + [6] * 54
    result = hs.permutation_test(a, b, CLOCK, n_resamples=99_999, rng=0)
    assert result.pvalue == pytest.approx(stats.fisher_exact([[60, 40], [46, 54]])[1], rel=0.05)


@pytest.mark.parametrize(
    ("blocks_a", "blocks_b"),
    [("ppqqrr", "sstuuv"), ("ppqqrr", "rqqppp"), ("ppqqrr", "pstuqq"), ("ppqqrr", "pppqqq")],
    ids=["apart", "shared", "mixed", "one left over"],
)
def test_blocks_move_whole_and_shared_ones_swap(blocks_a, blocks_b):
    values = np.array([1, 2, 2, 7, 22, 23, 4, 9, 9, 13, 2, 17.0])
    labels, from_a = np.array([*blocks_a, *blocks_b]), np.arange(12) < 6
    shared, single = set(blocks_a) & set(blocks_b), set(blocks_a) ^ set(blocks_b)
    exact = []
    for swaps in product([False, True], repeat=len(shared)):
        swapped = np.isin(labels, np.array(sorted(shared))[np.array(swaps, bool)])
        for chosen in combinations(sorted(single), len(single & set(blocks_a))):
            in_a = np.where(
                np.isin(labels, list(shared)), from_a ^ swapped, np.isin(labels, chosen)
            )
            exact.append(split_distance(values, np.ones(12), in_a, CLOCK))
    blocks = list(blocks_a), pd.Series(list(blocks_b))
    result = hs.permutation_test(values[:6], values[6:], CLOCK, blocks=blocks, rng=0)
    assert result.n_blocks == len(shared | single)
    assert_samples_from(result, exact)


def test_identical_tied_samples_are_never_significant():
    a = np.array([0.1, 0.1, 0.7, 0.3] * 3)
    weights = {"a_weights": a, "b_weights": a[::-1] * 3}
    assert hs.permutation_test(a, a[::-1], hs.Circular(1), **weights).pvalue == 1
    assert hs.permutation_test([5] * 40, [5] * 9, CLOCK).pvalue == 1


def test_a_seed_fixes_the_result_and_p_is_never_zero():
    a, b = np.linspace(0, 3, 30), np.linspace(9, 12, 30)
    first, again = (hs.permutation_test(a, b, CLOCK, n_resamples=99, rng=7) for _ in range(2))
    assert (first.null_distribution == again.null_distribution).all()
    assert first.pvalue == 0.01


def test_omitted_rows_take_their_labels_along():
    days = [("May", 1), ("May", 2), ("May", 3)]
    clean = hs.permutation_test([1, 5, 9], [2, 8, 20], CLOCK, blocks=(days, days), rng=0)
    options = {"a_weights": [1, 1, 0, 1, 1], "nan_policy": "omit", "rng": 0}
    blocks = [None, days[0], ("June", 1), *days[1:]], pd.MultiIndex.from_tuples(days)
    gappy = hs.permutation_test([np.nan, 1, 3, 5, 9], [2, 8, 20], CLOCK, blocks=blocks, **options)
    assert (gappy.null_distribution == clean.null_distribution).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_resamples": 0}, "n_resamples must be"),
        ({"n_resamples": 10**9}, "from 1 to 10,000,000"),
        ({"blocks": [1, 1, 2, 2]}, "blocks must be a pair"),
        ({"blocks": [1, 2]}, "one label for each value of a"),
        ({"blocks": ([1, 2], [3])}, "one label for each value of b"),
        ({"blocks": ([1, np.nan], [3, 4])}, "missing label"),
        ({"a_weights": [1e308, 1], "b_weights": [1e308, 1]}, "too large to add up"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        hs.permutation_test([1, 2], [3, 4], CLOCK, **options)


def test_holm_rejects_what_the_step_down_procedure_rejects():
    pvalues = np.random.default_rng(0).beta(0.2, 2, 40).round(4)
    for alpha in 0.011, 0.052, 0.33:
        ordered = np.sort(pvalues)
        first_kept = next(p for k, p in enumerate(ordered) if p > alpha / (40 - k))
        assert ((holm(pvalues) <= alpha) == (pvalues < first_kept)).all()
    assert holm([0.6, 0.9]).tolist() == [1, 1]
    with pytest.raises(ValueError, match="from 0 to 1"):
        holm([5])


@pytest.mark.parametrize("n_pairs", [1, 499, 500, 4950])
def test_enough_resamples_for_a_corrected_p_value_to_be_significant(n_pairs):
    assert holm([1 / (resamples_for(n_pairs) + 1)] + [1] * (n_pairs - 1))[0] < 0.05
