"""The level of the permutation test, by simulation, and the yardstick beside it."""

import numpy as np
import pytest
from scipy import stats

import histsim as hs
from histsim.study import calibration, charts


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (
            [35, 45, 50, 55, 60, 70, 85, 95, 105, 120],
            [75, 80, 90, 100, 110, 130, 135, 140, 150, 160, 165],
            0.145743146,
        ),
        ([40, 40, 40, 50, 50, 70, 90, 100], [30, 40, 50, 50, 60, 60, 100], 0.045375661),
    ],
)
def test_watsons_statistic_equals_that_of_pycircstat2(a, b, expected):
    """The expected values are from ``watson_u2_test`` in pycircstat2 0.1.15."""
    for turn in 0, 290:
        assert calibration.watson_u2(np.add(a, turn), np.add(b, turn))[0] == pytest.approx(expected)


def test_watsons_p_value_is_even_under_the_null():
    samples = np.random.default_rng(0).uniform(0, 360, (500, 2, 200))
    assert stats.kstest([calibration.watson_u2(*pair)[1] for pair in samples], "uniform")[1] > 0.01


def test_heavily_tied_readings_are_rejected_about_5_percent_of_the_time():
    rng = np.random.default_rng(0)
    shares = [0.4, 0.2, 0.05, 0.05, 0, 0, 0.1, 0.2]
    samples = 45 * rng.choice(8, (2000, 350), p=shares)
    tests = (
        hs.permutation_test(row[:200], row[200:], hs.Circular(360), n_resamples=99, rng=rng)
        for row in samples
    )
    assert np.mean([test.pvalue <= 0.05 for test in tests]) == pytest.approx(0.05, abs=0.015)


def test_hourly_readings_need_blocks():
    wind = hs.datasets.load("nyc_wind").query("origin == 'JFK'").wind_dir.replace(0, np.nan)
    rates = calibration.level_in_series(wind, trials=100, seed=0)
    assert rates.loc["rows"].min() > 80
    assert rates.loc["6 days"].max() <= 12  # three standard errors above 5


def test_the_bias_figure_draws_its_table():
    table = calibration.bias(trials=20, seed=0)
    estimates, truths = charts.bias_by_size(table).axes[0].lines[:2]
    assert list(estimates.get_ydata()) == table.query("turn == 0").estimate.tolist()
    assert not np.any(truths.get_ydata())
    assert estimates.get_ydata()[0] == pytest.approx(8 * estimates.get_ydata()[-1], rel=0.4)
