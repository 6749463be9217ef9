import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import histsim as hs
from histsim.comparison import default_bins

COMPASS = hs.Circular(360)


def test_north_is_one_bin():
    north = [0, 360, 359.999, np.nextafter(360, 0), -1e-20, 720, 5]
    assert hs.histogram(north, COMPASS, 16).tolist() == [7] + [0] * 15


@given(st.lists(st.floats(-1e300, 1e300), min_size=1), st.integers(1, 400), st.booleans())
def test_no_count_is_lost(a, bins, centered):
    counts = hs.histogram(a, COMPASS, bins, centered=centered)
    assert (len(counts), counts.sum()) == (bins, len(a))


def test_edges_agree_with_numpy():
    a = np.random.default_rng(0).uniform(0, 360, 500)
    expected = np.histogram(a, 7, (0, 360))[0].tolist()
    assert hs.histogram(a - 360, COMPASS, 7, centered=False).tolist() == expected
    assert hs.histogram(a, hs.Ordinal(360), 7, centered=False).tolist() == expected


def test_decimal_readings_on_the_edges_fill_the_bins_evenly():
    assert set(hs.histogram(np.arange(100) / 100, hs.Circular(1), 100, centered=False)) == {1}
    assert set(hs.histogram(np.arange(100) / 100, hs.Circular(1), 50)) == {2}


def test_ordinal_bins_run_from_one_unless_started_elsewhere():
    counts = hs.histogram([1, 6, 5, 1, 1, 2, 5, 5, 1, 1], hs.Ordinal(6))  # the paper's Example 1
    assert counts.to_dict() == {1: 5, 2: 1, 3: 0, 4: 0, 5: 3, 6: 1}
    assert hs.histogram([0, 2], hs.Ordinal(3), start=0).to_dict() == {0: 1, 1: 0, 2: 1}
    assert hs.histogram([0, 10], hs.Ordinal(10), 2, centered=False).to_dict() == {0: 1, 5: 1}
    with pytest.raises(ValueError, match="start="):
        hs.histogram([0, 2], hs.Ordinal(3))


def test_weights_and_names():
    counts = hs.histogram(
        ["b", "a", None, "b"], hs.Nominal(), weights=[1, 2, 4, 8], nan_policy="omit"
    )
    assert list(counts.items()) == [("a", 2), ("b", 9)]


@pytest.mark.parametrize(
    ("readings", "period", "bins"),
    [
        (np.arange(10, 361, 10), 360, 36),
        (np.arange(5, 360, 10), 360, 36),
        (np.arange(0, 360, 5), 360, 24),
        (np.arange(360), 360, 24),
        (np.arange(0, 360, 22.5).round(), 360, 16),
        (np.radians(np.arange(0, 360, 10)), 2 * np.pi, 36),
        (np.arange(0, 24, 3), 24, 8),
        (np.arange(1440) / 60, 24, 24),
        ((np.arange(24) / 24).round(3), 1, 24),
        (np.arange(7), 7, 7),
        (np.arange(53), 53, 53),
        (np.arange(400), 400, 25),
    ],
)
def test_default_bins_show_even_readings_as_even(readings, period, bins):
    counts = hs.histogram(readings, hs.Circular(period))
    assert len(counts) == bins
    assert counts.nunique() == 1


def test_readings_without_a_step_get_24_bins():
    rng = np.random.default_rng(0)
    assert {default_bins(rng.uniform(0, 360, n), COMPASS) for n in (1, 5, 100, 5000)} == {24}


@pytest.mark.parametrize("bins", [0, 2.5, "8", 10**12])
def test_bins_must_be_a_sensible_count(bins):
    with pytest.raises(ValueError, match="bins must be a whole number from 1 to"):
        hs.histogram([1], COMPASS, bins)


@pytest.mark.parametrize("scale", [hs.Circular(24), hs.Ordinal(24)], ids=str)
def test_a_float32_grid_has_one_value_in_each_bin(scale):
    grid = (np.arange(240) / 10).astype(np.float32)
    assert set(hs.histogram(grid, scale, 240, centered=False)) == {1}
