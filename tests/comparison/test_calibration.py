"""The level of the permutation test, by simulation, and the yardstick beside it."""

import numpy as np
import pandas as pd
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


@pytest.mark.parametrize(
    "design",
    [
        calibration.cameras(20, (24, 1)),
        calibration.cameras(40, (10, 0.5)),
        calibration.weighted((300, 50), spread=1),
        calibration.winds(60, 0.95),
        calibration.winds(30, 0.9, every=6),
    ],
    ids=["24 to 1", "empty cells", "weights", "dependent days", "six-hourly"],
)
def test_the_command_holds_its_level_and_its_noise_is_right(design):
    found = calibration.rates({"design": design}, trials=500, seed=1).iloc[0]
    assert 2 <= found.rejected <= 8
    assert found["no p-value"] < 5
    assert found.noise == pytest.approx(found.distance, rel=0.15)


def test_real_hourly_readings_need_blocks():
    wind = hs.datasets.load("nyc_wind").query("origin == 'JFK'").wind_dir.replace(0, np.nan)
    design = {"JFK": calibration.stretches(wind, count=10, days=6)}
    assert calibration.rates(design, 50, seed=0, independent=True).rejected.item() > 80
    assert calibration.rates(design, 400, seed=0).rejected.item() <= 8
    assert calibration.rates(design, 400, seed=0, block_rows=24).rejected.item() <= 8


def test_a_real_species_split_into_a_common_and_a_rare_one(shared):
    agouti = pd.read_csv(shared / "data/field/bci_camera_traps.csv.gz").query("species == 'agouti'")
    degrees, day = 360 * agouti.time.to_numpy(), pd.factorize(agouti.date.str[:10], sort=True)[0]

    def design(rng):
        rare = rng.random(len(day)) < 0.03
        return [{"direction": degrees[rows], "block": day[rows]} for rows in (~rare, rare)]

    assert calibration.rates({"agouti": design}, 200, seed=0).rejected.item() <= 8


def test_blocks_keep_most_of_the_power_of_the_exact_test():
    design = {"turned": calibration.cameras(30, (20, 2), habit=0, turn=20)}
    exact = calibration.rates(design, 200, seed=0, independent=True).rejected.item()
    assert calibration.rates(design, 200, seed=0).rejected.item() > exact - 10 > 60


def test_the_bias_figure_draws_its_table():
    table = calibration.bias(trials=20, seed=0)
    estimates, truths = charts.bias_by_size(table).axes[0].lines[:2]
    assert list(estimates.get_ydata()) == table.query("turn == 0").estimate.tolist()
    assert not np.any(truths.get_ydata())
    assert estimates.get_ydata()[0] == pytest.approx(8 * estimates.get_ydata()[-1], rel=0.4)
