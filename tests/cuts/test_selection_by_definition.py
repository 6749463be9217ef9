"""The fast valleys and Cuts Selection, held to their plain forms in ``definitions``."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import histsim as hs
from histsim import definitions
from histsim.cuts.fixed_points import smoothed_histogram
from histsim.cuts.md import md_cuts
from histsim.cuts.segmentation import valleys
from histsim.cuts.selection import at_valleys

# Few whole numbers, so that values often lie on an edge and bars often tie.
HEIGHTS = st.lists(st.integers(0, 12), min_size=1, max_size=25)
BINS = st.none() | st.integers(1, 30)
KS = st.sampled_from([1, 1.15, 1.2, 1.5, 3])
UNITS = st.sampled_from([(1, 0), (10, 0), (10, -7), (100, 27315)])


def column_of(heights, per_unit=1, zero=0):
    return np.append((zero + np.repeat(np.arange(len(heights)), heights)) / per_unit, np.nan)


def assert_same(fast, plain):
    assert len(fast) == len(plain)
    np.testing.assert_allclose(fast, plain, rtol=1e-10, atol=1e-10)


@given(HEIGHTS, BINS, UNITS)
def test_the_smoothed_histogram(heights, bins, unit):
    values = column_of([1, *heights, 1], *unit)
    fast = np.transpose(smoothed_histogram(values, bins))
    assert_same(fast, definitions.smoothed_histogram(values, bins))


@given(HEIGHTS, KS, BINS, UNITS)
@example([115, 100, 115], 1.15, 3, (1, 0))
@example([13, 10, 11], 1.2, 3, (1, 0))
@example([0], 1.2, None, (1, 0))
def test_equation_1(heights, k, bins, unit):
    values = column_of(heights, *unit)
    assert_same(valleys(values, "printed", k, bins), definitions.fixed_points(values, k, bins))


@pytest.mark.parametrize("tied", [True, False])
def test_cuts_selection(tied):
    rng, n_thinned = np.random.default_rng(0), 0
    for _ in range(100):
        n, k, bins = rng.integers(4, 25), rng.choice([1, 1.2, 2]), rng.choice([None, 3, 4, 6, 10])
        X, y = rng.uniform(0, 12, (n, rng.integers(1, 4))), np.arange(n) % rng.integers(2, 4)
        X = np.where(rng.random(X.shape) < 0.05, np.nan, X.round() if tied else X)
        plain, md = definitions.cuts_selection(X, y, k, bins), md_cuts(X, y)
        fitted = hs.CutSelectionDiscretizer(k=k, bins=bins, ignore_identifiers=False).fit(X, y)
        for fast in at_valleys(X, md, k=k, bins=bins), fitted.cuts_:
            for ours, defined in zip(fast, plain, strict=True):
                assert_same(ours, defined)
        n_thinned += sum(map(len, plain)) < sum(map(len, md))
    assert 30 < n_thinned < 100  # both outcomes were tried
