from itertools import pairwise
from math import comb, factorial, log2, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import histsim as hs
from histsim import definitions
from histsim.cuts import baselines
from histsim.cuts.entropy import entropy_cuts


def kononenko_by_the_book(x, y):
    def left_over(cut):
        return round(
            sum(len(side) * definitions.entropy(side) for side in (y[x < cut], y[x > cut])), 9
        )

    def bits(labels):
        orders = factorial(len(labels)) // prod(map(factorial, np.bincount(labels)))
        return log2(orders * comb(len(labels) + k - 1, k - 1))

    k = len(set(y))
    cut = min(((a + b) / 2 for a, b in pairwise(np.unique(x))), key=left_over, default=None)
    if cut is None or k == 1:
        return []
    sides = x < cut, x > cut
    if bits(y) - sum(bits(y[side]) for side in sides) <= log2(len(y) - 1) + 1e-9:
        return []
    below, above = (kononenko_by_the_book(x[side], y[side]) for side in sides)
    return [*below, cut, *above]


BY_THE_BOOK = {"fayyad-irani": definitions.entropy_cuts, "kononenko": kononenko_by_the_book}


@pytest.mark.parametrize("criterion", BY_THE_BOOK)
@given(seed=st.integers(0, 10**6), n=st.integers(1, 90), n_classes=st.integers(1, 5))
def test_equals_the_formulas(criterion, seed, n, n_classes):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, n_classes, n)
    x = rng.normal(2 * y, 1.2).round()
    assert entropy_cuts(x[:, None], y, criterion)[0].tolist() == BY_THE_BOOK[criterion](x, y)


# What Weka's supervised Discretize filter gives on Glass, without and with its option -K.
WEKA = {
    "fayyad-irani": [
        *([1.517335, 1.517985], [14.065], [2.695], [1.39, 1.775], []),
        *([0.055, 0.615, 0.745], [7.02, 8.315, 10.075], [0.335], []),
    ],
    "kononenko": [
        *([1.51568, 1.517335, 1.517985], [14.065], [2.695], [1.39, 1.775]),
        *([71.3, 73.015, 73.295], [0.055, 0.745], [7.02, 8.315, 10.075], [0.335], []),
    ],
}


@pytest.mark.parametrize("criterion", WEKA)
def test_equals_weka(criterion):
    glass = hs.datasets.load("glass")
    fitted = hs.EntropyDiscretizer(criterion=criterion).fit(glass.iloc[:, :-1], glass.iloc[:, -1])
    assert [cuts.tolist() for cuts in fitted.cuts_] == WEKA[criterion]


def test_a_thousand_classes_do_not_overflow():
    y = np.arange(1000).repeat(10)
    assert len(entropy_cuts(y[:, None], y)[0]) == 999


def test_one_r_on_the_weather_temperatures():
    temperature = [64, 65, 68, 69, 70, 71, 72, 72, 75, 75, 80, 81, 83, 85]
    play = [1, 0, 1, 1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 0]
    assert baselines.one_r(temperature, play, smallest=3).tolist() == [77.5]


def test_c45_prunes_stray_labels_and_keeps_a_real_run():
    x = np.arange(90)
    y = (x // 30 == 1).astype(int)
    y[[10, 45, 70]] ^= 1
    assert baselines.c45(x, y).tolist() == [29.5, 59.5]


def test_unsupervised_baselines_respect_ties_and_missing_values():
    values = [1, 1, 1, 1, 1, 1, 2, 9, np.nan]
    assert baselines.equal_frequency(values, 4).tolist() == [1.5]
    assert baselines.equal_width(values, 4).tolist() == [3, 5, 7]
    assert (
        baselines.equal_width([3, 3]).tolist() == baselines.equal_frequency([3, 3]).tolist() == []
    )
