"""The level of the permutation test, by simulation, and the yardstick beside it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import histsim as hs
from histsim.analyses.compare_options import CompareOptions
from histsim.analyses.split_table import split


@pytest.fixture(scope="module")
def chapter(defined_in):
    return defined_in("testing-differences")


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
def test_watsons_statistic_equals_that_of_pycircstat2(chapter, a, b, expected):
    """The expected values are from ``watson_u2_test`` in pycircstat2 0.1.15."""
    for turn in 0, 290:
        assert chapter.watson_u2(np.add(a, turn), np.add(b, turn))[0] == pytest.approx(expected)


def test_watsons_p_value_is_even_under_the_null(chapter):
    samples = np.random.default_rng(0).uniform(0, 360, (500, 2, 200))
    assert stats.kstest([chapter.watson_u2(*pair)[1] for pair in samples], "uniform")[1] > 0.01


def test_heavily_tied_readings_are_rejected_about_5_percent_of_the_time():
    rng = np.random.default_rng(0)
    shares = [0.4, 0.2, 0.05, 0.05, 0, 0, 0.1, 0.2]
    samples = 45 * rng.choice(8, (2000, 350), p=shares)
    tests = (
        hs.permutation_test(row[:200], row[200:], hs.Circular(360), n_resamples=99, rng=rng)
        for row in samples
    )
    assert np.mean([test.pvalue <= 0.05 for test in tests]) == pytest.approx(0.05, abs=0.015)


@pytest.fixture
def rejected(chapter):
    """The percentages of a design's trials that the test rejects, and that it gives a p-value."""

    def rejected(design, trials):
        p = chapter.outcomes({"design": design}, trials, seed=0).p
        return 100 * (p <= 0.05).mean(), 100 * p.notna().mean()

    return rejected


def gusty(days, hours, shared):
    """Two hourly winds in a row; or two at once, which are mostly the same."""
    hour = np.arange(48 * days).reshape(2, -1)

    def design(rng):
        shocks = rng.normal(0, 0.44, (72 * days + 99, 2)) @ [1, 1j]
        gusts = signal.lfilter([1], [1, -0.9], shocks)[99:].reshape(3, -1)
        wind = np.angle(0.7 + (0.3 * gusts[:2] + gusts[2] if shared else gusts[:2]), deg=True)
        blocks = hour[[0, 0] if shared else [0, 1]] // hours
        return [{"direction": x.round(-1), "block": k} for x, k in zip(wind, blocks, strict=True)]

    return design


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize(("days", "hours"), [(4, 1), (7, 1), (7, 6), (14, 6), (60, 24)])
def test_short_records_hold_the_level_and_sixty_days_are_answered(rejected, days, hours, shared):
    wrong, answered = rejected(gusty(days, hours, shared), 400)
    assert wrong <= 8
    assert days < 60 or (answered == 100 and wrong >= 2)


def test_real_hourly_readings_need_blocks(rejected):
    wind = hs.datasets.load("nyc_wind").query("origin == 'JFK'").wind_dir.replace(0, np.nan)
    stretches, day = wind.to_numpy()[:8640].reshape(-1, 144), np.arange(2880).reshape(2, -1) // 24

    def design(rng):
        drawn = rng.choice(stretches, 20, replace=False).reshape(2, -1)
        return [{"direction": drawn[side], "block": day[side]} for side in (0, 1)]

    as_rows = rejected(lambda rng: [{"direction": x["direction"]} for x in design(rng)], 50)
    assert as_rows[0] > 80
    wrong, answered = rejected(design, 400)
    assert wrong <= 8
    assert answered > 97

    rng = np.random.default_rng(0)
    drawn = np.array([[group["direction"] for group in design(rng)] for _ in range(400)])
    trial, group, _ = np.indices(drawn.shape).reshape(3, -1)
    table = pd.DataFrame({"trial": trial, "group": group, "x": drawn.ravel()})
    options = CompareOptions("x", by="group", within="trial", period=360, wrap=True)
    p = split(table, options).compare(block_rows=24, resamples=199).p
    assert (p <= 0.05).mean() <= 0.08
    assert p.notna().mean() > 0.97


def on_hours(first, second):
    """Two unrelated winds, each read at its own hours, in blocks of a day."""

    def design(rng):
        shocks = rng.normal(0, 0.31, (2, max(first[-1], second[-1]) + 100, 2)) @ [1, 1j]
        wind = np.angle(0.7 + signal.lfilter([1], [1, -0.95], shocks)[:, 99:], deg=True).round(-1)
        return [{"direction": wind[k, h], "block": h // 24} for k, h in enumerate([first, second])]

    return design


def whole(*days):
    return np.add.outer(24 * np.r_[days], range(24)).ravel()


@pytest.mark.parametrize(
    "hours",
    [
        whole(range(10, 17), 60),
        whole(range(10, 17), 30, 45, 60),
        whole(range(10, 24), 60),
        whole(range(3), range(50, 53)),
        whole(range(0, 10, 2), 70),
        np.r_[whole(range(7)), 240:2000:70],
        24 * np.r_[10:17, 60],
    ],
    ids=["+day", "+3 days", "fortnight", "two spells", "every other", "+25 rows", "a row a day"],
)
def test_strays_do_not_lengthen_a_short_record(rejected, hours):
    assert rejected(on_hours(whole(range(90)), hours), 5)[1] == 0


DAY = np.arange(60)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (DAY[DAY % 7 < 5], DAY[DAY % 7 < 5]),
        (DAY[:35][DAY[:35] % 7 < 5], DAY[:35][DAY[:35] % 7 > 4]),
        (DAY[::2], DAY[::2]),
        (DAY, DAY[:30:2]),
        (DAY[:40], np.r_[:15, 22:40]),
        (DAY, np.r_[:12, 48:60]),
        (DAY, np.r_[:7, 18:60:10]),
    ],
    ids=["weekdays", "weekends", "every other", "one of two", "a gap", "two spells", "+5 days"],
)
def test_records_with_gaps_are_answered_and_hold_the_level(rejected, first, second):
    wrong, answered = rejected(on_hours(whole(first), whole(second)), 400)
    assert wrong <= 8
    assert answered > 90


def test_a_real_species_split_into_a_common_and_a_rare_one(rejected, shared):
    agouti = pd.read_csv(shared / "data/field/bci_camera_traps.csv.gz").query("species == 'agouti'")
    degrees, day = 360 * agouti.time.to_numpy(), pd.factorize(agouti.date.str[:10], sort=True)[0]

    def design(rng):
        rare = rng.random(len(day)) < 0.03
        return [{"direction": degrees[rows], "block": day[rows]} for rows in (~rare, rare)]

    wrong, answered = rejected(design, 200)
    assert wrong <= 8
    assert answered == 100


def test_the_camera_trap_recipe_holds_its_level_where_each_group_has_its_own_cameras(rejected):
    """Each camera has a habit of its own, which blocks of a day would not allow for."""
    docs = (Path(__file__).parents[2] / "docs/compare-command.md").read_text(encoding="utf-8")
    assert re.search(r"compare traps\.csv .* --block camera --text camera\n", docs)
    camera, names = np.arange(200) // 25, np.array([*"abcdefghijklmnop"], object)

    def survey(block):
        def group(side, rng):
            hours = rng.normal(180, 25, 8)[camera] + rng.normal(0, 30, 200)
            labels = {"camera": names[camera + 8 * side], "day": rng.integers(60, size=200)}
            return {"direction": hours, "block": labels[block]}

        return lambda rng: [group(0, rng), group(1, rng)]

    assert rejected(survey("day"), 100)[0] > 25
    assert 2 <= rejected(survey("camera"), 400)[0] <= 8
