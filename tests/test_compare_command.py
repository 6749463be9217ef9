import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import histsim as hs
from histsim.analyses import groups
from histsim.analyses.positions import read_positions
from histsim.cli import main

WIND = [hs.datasets.path("nyc_wind"), "--value", "wind_dir", "--by", "origin", "--period", 360]


def invoke(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)], catch_exceptions=False)


def pairs(result):
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout), dtype={"a": str, "b": str})


@pytest.fixture
def run(tmp_path):
    """Run the command on columns; a and b are short for the values of two groups."""

    def run(options="", a=None, b=None, **columns):
        if a is not None:
            columns |= {"g": ["a"] * len(a) + ["b"] * len(b), "x": [*a, *b]}
        pd.DataFrame(columns).to_csv(file := tmp_path / "data.csv", index=False)
        return invoke(file, "--value", "x", "--by", "g", "--format", "csv", *options.split())

    return run


def test_newark_to_jfk_without_calms(tmp_path):
    result = invoke(*WIND, "--missing", 0, "--plot", tmp_path / "wind.png")
    assert result.stdout.splitlines()[2].split() == [
        "EWR",
        "JFK",
        "7,861",
        "8,342",
        "7.09",
        "0.9803",
    ]
    assert "1,256 with wind_dir coded 0, 460 without wind_dir" in result.stdout
    assert "p_holm" not in result.stdout
    assert (tmp_path / "wind.png").read_bytes().startswith(b"\x89PNG")
    assert pairs(invoke(*WIND, "--format", "csv")).n_a[0] > 7861  # 0 is north unless declared


def test_airports_month_by_month():
    found = pairs(invoke(*WIND, "--missing", 0, "--within", "month", "--format", "csv"))
    assert list(found.month) == list(np.repeat(range(1, 13), 3))
    july = hs.datasets.load("nyc_wind").query("month == 7 and wind_dir > 0").groupby("origin")
    a, b = (july.get_group(airport).wind_dir for airport in ("EWR", "JFK"))
    assert found.distance[18] == pytest.approx(hs.distance(a, b, hs.Circular(360)))


def test_tiger_against_muntjac(shared):
    options = "--value time_of_day_fraction --by species --period 1 --unit hours --format csv"
    file = shared / "data/circular/kerinci.csv"
    found = pairs(invoke(file, *options.split(), "--only", "tiger,muntjac"))
    assert found.round(2).iloc[:, :5].to_numpy().tolist() == [["muntjac", "tiger", 200, 201, 1.0]]


def test_weighted_bike_rentals(shared):
    file = shared / "data/circular/bike_sharing_hour.csv"
    options = "--value hr --by workingday --period 24 --weight cnt --block dteday --format csv"
    found = pairs(invoke(file, *options.split())).iloc[0]
    totals = pd.read_csv(file).pivot_table("cnt", "workingday", "hr", "sum")
    assert found.mpac == pytest.approx(hs.compare(totals.loc[0], totals.loc[1], "circular"))
    assert (found.blocks, found.p) == (731, 0.0001)


@pytest.mark.parametrize(
    ("a", "b", "options", "distance"),
    [
        ([359], [1], "--period 360", 2),
        ([0, 360], [360], "--period 360", 0),
        ([-170, -90], [170, -90], "--period 360", 10),
        ([350, 999, -9999], [10], "--period 360 --missing 999 --missing -9999", 20),
        ([350, 340, "VRB"], [10], "--period 360 --missing VRB", 25),
        ([370], [20], "--period 360 --wrap", 10),
        ([0.3], [0.9], "--period 1", 0.4),
        ([0.3], [0.9], "--period 1 --unit degrees", 144),
        (["23:30"], ["12:30 AM"], "", 1),
        (["23:30"], ["00:30"], "--period 1440", 60),
        (["2024-06-01T23:30:00+02:00"], ["2024-12-01T23:30:00-05:00"], "--period 24", 0),
        (["N", "calm"], ["nne"], "--missing calm", 22.5),
    ],
)
def test_forms_of_values(run, a, b, options, distance):
    assert pairs(run(options, a, b)).distance.item() == pytest.approx(distance)


@pytest.mark.parametrize(
    ("cell", "position"),
    [
        ("11:30 PM", 23.5),
        ("12:15 a.m.", 0.25),
        ("12:15\u202fpm", 12.25),
        ("7pm", 19),
        ("7h30", 7.5),
        ("24:00", 24),
        ("6:00:36.0", 6.01),
        ("01/02/2024 6:30 PM", 18.5),
        ("Jun 1, 2024 at 6:30 PM", 18.5),
        ("2024:06:01 06:30:00", 6.5),
        ("2024-06-01 06:30:00 CEST", 6.5),
        ("2024-06-01T06:30Z", 6.5),
        ("North-East", 45),
        ("west southwest", 247.5),
    ],
)
def test_ways_of_writing_times_and_directions(cell, position):
    assert read_positions(pd.Series([cell]), None).positions.item() == pytest.approx(position)


@given(st.datetimes(), st.sampled_from(["%Y-%m-%dT%H:%M:%S-03:30", "%d.%m.%y %I:%M:%S %p", "%X"]))
def test_any_timestamp_gives_its_clock_time(moment, layout):
    found = read_positions(pd.Series([moment.strftime(layout)]), None).positions.item()
    assert found == pytest.approx(moment.hour + moment.minute / 60 + moment.second / 3600)


@pytest.mark.parametrize(
    ("a", "b", "options", "cause"),
    [
        ([350, 999], [10, -9999], "--period 360", "--missing -9999 --missing 999"),
        ([350, -99], [10], "--period 360", "no place for -99"),
        (range(0, 360, 10), [5], "--period 24", "runs from 0 to 350"),
        (np.linspace(0, 0.95, 20), [0.5], "--period 360", "runs from 0 to 0.95"),
        (7 + np.arange(30) / 50, [9], "--period 24", "7:30"),
        ([1], [2], "", "--period"),
        ([1], [2], "--period nan", "positive"),
        (["23:30", "25:00"], ["PM 3:30"], "", "'25:00', 'PM 3:30' (first in row 3)"),
        (["2024-06-01"], ["2024-06-02"], "", "should hold"),
        (["23:30"], ["1:00"], "--period 12", "--period 24"),
        (["N", "NO"], ["S"], "", "'NO'"),
        ([100], [None], "--period 360", "nothing to compare"),
        ([100], [200], "--period 360 --only a,bb", "no group 'bb'. Choose from 'b'"),
        ([100], [200], "--period 360 --weight x", "different columns"),
        ([100], [200], "--period 360 --independent --block-rows 2", "Choose one"),
        ([100], [200], "--period 360 --resamples 99", "needs --block"),
        ([100], [200], "--period 360 --plot x.txt", ".png"),
    ],
)
def test_refusals_name_the_cause(run, a, b, options, cause):
    result = run(options, a, b)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_a_narrow_range_is_questioned(run):
    assert "runs from 0.25 to 0.5" in run("--period 360", [0.25], [0.5]).stderr


def test_a_missing_code_applies_to_the_values_and_not_to_labels(run):
    result = run("--period 360 --missing 0", g=[0, 0, 1, None], x=[0, 90, 100, 5])
    assert pairs(result).iloc[0, :5].tolist() == ["0", "1", 1, 1, 10]
    assert "Used 2 of 4 rows; left out 1 without g, 1 with x coded 0." in result.stderr


def test_weights(run):
    found = pairs(run("--period 24 --weight w", [12, 20, 3], [12], w=[3, 1, None, 7]))
    assert found.distance.item() == 2
    assert "has -1 (first in row 3)" in run("--period 24 --weight w", [9], [9], w=[1, -1]).stderr


def test_groups_from_several_columns_come_in_reading_order(run):
    result = run("--period 24 --by m", g=["s10", "s2", "s2"], m=["Jan", "Apr", "Jan"], x=[9, 9, 9])
    assert pairs(result)[["a", "b"]].to_numpy().tolist() == [
        ["s2 / Jan", "s2 / Apr"],
        ["s2 / Jan", "s10 / Jan"],
        ["s2 / Apr", "s10 / Jan"],
    ]


def test_a_stratum_with_one_group_is_reported(run):
    result = run("--period 24 --within p", [9, 10], [12], p=[1, 2, 1])
    assert pairs(result)[["within p", "distance"]].to_numpy().tolist() == [[1, 3]]
    assert "1 with no other group" in result.stderr


def test_the_same_days_at_two_stations_are_swapped_in_pairs(run):
    weather = np.repeat(100 + 2 * np.arange(12), 4)
    day = np.tile(np.repeat(range(12), 4), 2)
    for design in "--block month,day", "--block-rows 4":
        result = run(f"--period 360 {design}", weather, weather + 5, month=day // 6, day=day % 6)
        assert pairs(result).blocks.item() == 12
        assert pairs(result).p.item() < 0.01


def test_rows_left_out_do_not_shift_the_runs(run):
    result = run("--period 360 --block-rows 2", [None, 100, 110, None], [100, 100, 110, 110])
    assert pairs(result).blocks.item() == 2
    assert pairs(result).noise.item() == pytest.approx(5 / 3, abs=0.1)  # 0 or 10/3, equally often
    assert "so few blocks" in result.stderr


def test_hundreds_of_pairs_can_still_differ(run):
    g = np.repeat(range(33), 31)
    found = pairs(run("--period 360 --independent", g=g, x=10 * g))
    assert len(found) == 528
    assert found.p_holm.max() < 0.05


def test_limits_on_groups_pairs_and_panels(run, tmp_path, monkeypatch):
    assert "501 groups" in run("--period 360", g=range(501), x=[100] * 501).stderr
    table = {"g": [0, 1] * 61, "w": np.repeat(range(61), 2), "x": [100] * 122}
    assert "61 panels" in run(f"--period 360 --within w --plot {tmp_path}/x.png", **table).stderr
    monkeypatch.setattr(groups, "MAX_PAIRS", 60)
    assert "61 pairs" in run("--period 360 --within w", **table).stderr


def test_names_stay_text(tmp_path):
    names = ["<script>", "$x^$", "=1+1", "[bold]_a", "a\x07b"]
    pd.DataFrame({"g": names, "x": 100}).to_csv(file := tmp_path / "data.csv", index=False)
    options = [file, "--value", "x", "--by", "g", "--period", 360, "--encoding", "utf-8"]
    shown = invoke(*options, "--plot", tmp_path / "x.svg").stdout
    assert all(name in shown for name in [*names[:4], r"a\x07b"])
    assert "<script>" not in (tmp_path / "x.svg").read_text(encoding="utf-8")
    assert "'=1+1" in set(pairs(invoke(*options, "--format", "csv")).a)


def test_the_plot_never_replaces_the_input(tmp_path):
    (file := tmp_path / "data.svg").write_text("g,x\na,1\nb,2\n")
    result = invoke(file, "--value", "x", "--by", "g", "--period", 4, "--plot", file)
    assert "would replace" in result.stderr
    assert file.read_text() == "g,x\na,1\nb,2\n"


def test_the_notebook_studies_a_file_without_the_settings_of_the_wind(tmp_path):
    (file := tmp_path / "traps.csv").write_text("Art;Zeit\n=1+1;0:00\n=1+1;2:00\n<b>$;23:00\n")
    given = [
        "-p",
        "file",
        file,
        "-p",
        "value",
        "zeit",
        "-p",
        "by",
        "art",
        "--out",
        tmp_path / "out",
    ]
    result = CliRunner().invoke(main, ["reproduce", "your-directions", *map(str, given)])
    assert result.exit_code == 0, result.output
    found = pd.read_csv(tmp_path / "out/data/results/your-directions-pairs.csv")
    assert found.iloc[0, :5].tolist() == ["<b>$", "'=1+1", 1, 2, 2]
    assert "<b>$" not in (tmp_path / "out/report.html").read_text(encoding="utf-8")
