import io
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import histsim as hs
from histsim.analyses.compare_options import CompareOptions
from histsim.analyses.split_table import read_groups
from histsim.analyses.timestamps import Timestamps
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
        value = [] if "--value" in options else ["--value", "x"]
        return invoke(file, *value, "--by", "g", "--format", "csv", *shlex.split(options))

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
        "-11.65",
    ]
    assert "1,256 with wind_dir coded 0, 460 without wind_dir" in result.stdout
    assert "p_holm" not in result.stdout
    assert (tmp_path / "wind.png").read_bytes().startswith(b"\x89PNG")
    assert "1,256 zeros" in invoke(*WIND).stderr
    assert pairs(invoke(*WIND, "--wrap", "--format", "csv")).n_a[0] > 7861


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
    assert found.p == 0.0001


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
        ([10, 20, 170], [20, 30, 0], "--axial", 10),
        ([10, 200, 350], [20, 30, 180], "--axial --period 180 --unit degrees", 10),
        (["N", "SW"], ["S", "E"], "--axial", 22.5),
        ([35, 36], [1, 2], "--period 36 --unit degrees", 20),
        ([0, 0, 0, 0, 180, 360], [180, 360], "--period 360 --missing 0", 0),
        ([22.3, 23.45], [23, 0], "--period 24 --unit minutes --time-format %H.%M", 22.5),
        ([5, 130, 2350], [15, 140, 2400], "--period 2400 --unit minutes --time-format %H%M", 10),
        (["7h05"], ["8h35"], "--time-format %Hh%M", 1.5),
        (["7:30 AM"], ["7:30 PM"], "--time-format '%H:%M %p'", 12),
        (["1/2/24 23:00+01:00"], ["1/7/24 01:00+02:00"], "--time-format '%d/%m/%y %H:%M%z'", 2),
        (["23:30", "24:30"], ["25:15", "22:45"], "--wrap", 0.75),
        (["2021-05-01 23:30:00", "2021-05-02"], ["2021-05-02 01:00:00"], "", 1.25),
        (["Dec", "january"], ["Feb", "March"], "", 2),
        (["Sat", "Sunday"], ["Mon", "Tues"], "", 2),
        (["2021-12-30"], ["2022-01-04 12:00"], "--cycle year", 5.5),
        (["2020-12-31"], ["2021-01-01"], "--cycle year", 365 / 366),
        (["30/12/2021"], ["Jan 4, 2022"], "--cycle week", 2),
        (["2021-01-03 06:00"], ["2021-01-04 06:00"], "--cycle week --unit hours", 24),
        ([20210103], [20210201], "--cycle year --time-format %Y%m%d", 29),
        ([366], [103], "--cycle year", 102),
        ([366], [103], "--period 365", 102),
        ([0.25], [0.5], "--period 1 --cycle day", 6),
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
    rows, _, _ = CompareOptions("x", ["g"]).observations(pd.DataFrame({"x": [cell], "g": "a"}))
    assert rows["value"].item() == pytest.approx(position)


@pytest.mark.parametrize(
    ("cell", "pattern", "date", "hours"),
    [
        ("2021-01-02 130", "%Y-%m-%d %H%M", "2021-01-02", 1.5),
        ("2021 2 5", "%Y %j %H%M", "2021-01-02", 5 / 60),
        ("2021 365 2400", "%Y %j %H%M", "2022-01-01", 0),
        ("24.01.2021 25:15", "%d.%m.%Y %H:%M", "2021-01-25", 1.25),
        ("2021-01-02 115 PM", "%Y-%m-%d %I%M %p", "2021-01-02", 13.25),
        ("2021-01-02 7.3", "%Y-%m-%d %H.%M", "2021-01-02", 7.5),
        ("20210102T073000+0200", "%Y%m%dT%H%M%S%z", "2021-01-02", 7.5),
        (1052021, "%d%m%Y", "2021-05-01", 0),
        ("2021-01-02T07:30:00Z", "%Y-%m-%dT%H:%M:%SZ", "2021-01-02", 7.5),
    ],
)
def test_a_pattern_allows_for_lost_zeros_and_hours_past_midnight(cell, pattern, date, hours):
    stamps = Timestamps(pd.Series([cell]), pattern)
    assert (stamps.part("date").item(), stamps.hours.item()) == (date, pytest.approx(hours))
    assert bool(stamps.doubts()) == pattern.endswith("Z")


@pytest.mark.parametrize("ends", [["-05:00", "-05:00"], ["-0330", "-0330"], [" -08", "+02:00"]])
def test_bare_clock_times_may_share_an_offset_behind_utc(run, ends):
    found = pairs(run("", g=["a", "b"], x=[f"23:30{ends[0]}", f"1:00{ends[1]}"]))
    assert found[["mean_a", "mean_b"]].to_numpy().tolist() == [[23.5, 1]]


@pytest.mark.parametrize("cells", [["08:00-09:00", "09:00-10:00"], ["9:00-17:00", "8:00-17:00"]])
def test_ranges_of_hours_are_no_clock_times(run, cells):
    assert "say how they are written with --time-format" in run("", g=["a", "b"], x=cells).stderr


def test_a_pattern_settles_that_differing_ends_are_offsets(run):
    found = pairs(run("--time-format %H:%M%z", g=["a", "b"], x=["23:30-05:00", "01:00-04:00"]))
    assert found["distance"].item() == 1.5


def test_a_column_of_labels_can_be_tested_as_numbers(run):
    found = pairs(run("--period 360 --where g<=9", g=[1, 9, 10], x=[100, 130, 200]))
    assert found[["a", "b", "distance"]].to_numpy().tolist() == [["1", "9", 30]]


def test_a_code_for_calms_does_not_take_the_hour_0_out_of_a_test_on_the_hour():
    night = [*WIND, "--where", "hour<6", "--format", "csv"]
    assert "pass --missing COL=0" in invoke(*night, "--missing", 0).stderr
    wind = hs.datasets.load("nyc_wind").query("hour < 6 and wind_dir > 0 and origin == 'EWR'")
    assert pairs(invoke(*night, "--missing", "wind_dir=0")).n_a[0] == len(wind)


@given(st.datetimes(), st.sampled_from(["%Y-%m-%dT%H:%M:%S-03:30", "%d.%m.%y %I:%M:%S %p", "%X"]))
def test_any_timestamp_gives_its_clock_time(moment, layout):
    found = Timestamps(pd.Series([moment.strftime(layout)])).hours.item()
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
        (["23:30", "2:00"], ["PM 3:30"], "", "'PM 3:30' (first in row 4)"),
        (["23:30", "dusk"], ["3:30"], "", "--missing"),
        (["23:30", "999"], ["3:30"], "", "--missing"),
        (["3-Jan"], ["7-Jul"], "--cycle week --time-format %d-%b", "has no year"),
        ([100], [200], "--period 360 --counts w --weight w", "one of --weight and --counts"),
        (["N"], ["S"], "--cycle year", "does not fit compass points"),
        (["1:00"], ["2:00"], "--axial", "does not fit clock times"),
        (["1:00"], ["2:00"], "--cycle year", "should hold dates"),
        (["1:00"], ["2:00"], "--time-format %d/%m", "does not fit '1:00'"),
        ([130], [175], "--time-format %H%M", "175 (first in row 3)"),
        ([None], [None], "--time-format %H%M", "has no values"),
        ([1], [2], "--period 0 --axial", "positive"),
        ([1], [2], "--period 7 --unit hours", "--cycle"),
        (["23:30"], ["1:00"], "--period 12", "--period 24"),
        (["N", "NO"], ["S"], "", "'NO'"),
        ([100], [None], "--period 360", "nothing to compare"),
        ([100], [200], "--period 360 --only a,bb", "no group 'bb'. Choose from 'b'"),
        ([100], [200], "--period 360 --weight x", "different columns"),
        ([100], [200], "--period 360 --independent --block-rows 2", "Choose one"),
        ([100], [200], "--period 360 --resamples 99", "needs one of --block"),
        ([100], [200], "--period 360 --plot x.txt", ".png"),
    ],
)
def test_refusals_name_the_cause(run, a, b, options, cause):
    result = run(options, a, b)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("a", "b", "options", "remedy"),
    [
        ([10, 170], [20], "--period 180 --unit degrees", "--axial"),
        ([10, 200], [20], "--period 180", "--axial"),
        ([35, 36, 34, 27, 9, 18], [1, 2, 29, 11, 20], "--period 360", "runs from 1 to 36"),
        ([22.3, 22.45, 23.3], [23.15, 0], "--period 24", "--time-format %H.%M"),
        ([550, 2250], [600], "--period 2400 --unit minutes", "--time-format %H%M"),
        ([550, 2250], [600], "--period 24", "--time-format %H%M"),
        (["2021-01-03 00:00:00"], ["2021-07-03 00:00:00"], "", "--cycle year"),
        (["2024-06-01"], ["2024-06-02"], "", "every time is midnight"),
        (["01/02/2024"], ["03/04/2024"], "--cycle year", "--time-format"),
        ([20210103], [20210703], "--cycle year", "--time-format %Y%m%d"),
        (["23:30", "24:30"], ["25:15"], "", "--wrap"),
        ([23.5, 24.5], [25.25], "--period 24", "--wrap"),
        (["7:30", "8:15"], ["9.15"], "", "--time-format"),
        (["7.30 Uhr"], ["8.15 Uhr"], "", "--time-format"),
    ],
)
def test_valid_data_that_can_be_read_two_ways_stops_and_is_never_called_missing(
    run, a, b, options, remedy
):
    result = run(options, a, b)
    assert (result.exit_code, result.stdout) == (1, "")
    assert remedy in result.stderr
    assert "--missing" not in result.stderr


def test_a_pile_of_zeros_may_be_calms(run):
    a, b = [0, 0, 0, 0, 180, 360], [180, 360]
    assert "--missing 0; if it means north, pass --wrap" in run("--period 360", a, b).stderr
    assert pairs(run("--period 360 --wrap", a, b)).distance.item() == pytest.approx(60)
    speeds = [0, 0, 0, 0, 2, 2, 5, 5]
    assert pairs(run("--period 360 --weight w", a, b, w=speeds)).distance.item() == 0
    assert pairs(run("--period 360 --where w>0", a, b, w=speeds)).distance.item() == 0
    assert "read as north" in run("--period 360", a[:-1], [180]).stderr


def test_means_concentrations_and_the_signed_shift(run, tmp_path):
    found = pairs(run("", ["23:00", "01:00"], ["00:40"])).iloc[0]
    assert list(found.index[:7]) == ["a", "b", "n_a", "n_b", "distance", "mpac", "shift"]
    assert found[["shift", "mean_a", "mean_b"]].tolist() == pytest.approx([2 / 3, 0, 2 / 3])
    assert (found.concentration_a, found.concentration_b) == pytest.approx((np.cos(np.pi / 12), 1))
    shown = invoke(tmp_path / "data.csv", "--value", "x", "--by", "g").stdout
    assert "b is 40 minutes later than a" in shown
    assert "00:40" in shown
    assert pairs(run("--period 360", [10], [350]))["shift"].item() == pytest.approx(-20)
    assert pairs(run("--period 360", [90, 270], [350]))["shift"].isna().item()


def test_columns_as_groups(tmp_path):
    (file := tmp_path / "mast.csv").write_text("low,high,top\n350,355,999\n358,3,8\n")
    result = invoke(
        file, "--value", "low,top,high", "--period", 360, "--missing", 999, "--format", "csv"
    )
    assert pairs(result)[["a", "b", "n_b", "distance"]].to_numpy().tolist() == [
        ["low", "top", 1, 14],
        ["low", "high", 2, 5],
        ["top", "high", 2, 9],
    ]
    assert "Used 5 of 6 cells" in result.stderr
    assert "--by" in invoke(file, "--value", "low", "--period", 360).stderr
    assert "--time-format joins" in invoke(file, "--value", "low,high", "--by", "top").stderr


def test_a_time_in_two_columns(run):
    columns = {"a": ["7:30", "11:15"], "b": ["7:30", "11:15"], "half": ["AM", "AM", "PM", "PM"]}
    assert "AM or PM" in run("", **columns).stderr
    found = pairs(run("--value x,half --time-format '%I:%M %p'", **columns))
    assert (found.distance.item(), found["shift"].item()) == (8.25, 12)


@pytest.mark.parametrize(
    ("part", "names"),
    [
        ("year", ["2020", "2021"]),
        ("month", ["2", "12"]),
        ("week", ["5", "53"]),
        ("date", ["2020-12-31", "2021-02-01"]),
        ("weekday", ["Mon", "Thu"]),
        ("hour", ["9", "23"]),
    ],
)
def test_parts_of_a_timestamp(tmp_path, part, names):
    rows = "when,x\n01/02/2021 09:10+01:00,100\n31/12/2020 23:30-05:00,130\n,150\n"
    (file := tmp_path / "data.csv").write_text(rows)
    for pattern in [], ["--time-format", "%d/%m/%Y %H:%M"]:
        options = ["--value", "x", "--by", f"when:{part}", "--period", 360, "--format", "csv"]
        found = pairs(invoke(file, *options, *pattern))
        assert found.iloc[0, :5].tolist() == [*names, 1, 1, 30]


def test_one_timestamp_gives_the_value_the_strata_and_the_blocks(run):
    days = pd.date_range("2021-01-01", "2021-02-28")
    a, b = (days + pd.Timedelta(hours=hour) for hour in (6, 8))
    found = pairs(run("--within x:month --block x:date", a, b))
    assert found[["x:month", "distance", "blocks"]].to_numpy().tolist() == [[1, 2, 31], [2, 2, 28]]
    assert pairs(run("--block x:weekday", a, b)).blocks.item() == 59  # not all Mondays as one


def test_a_pattern_for_the_labels_leaves_the_directions_alone(run):
    found = run("--period 360 --within t:hour --time-format %H%M", [120], [170], t=[550, 500])
    assert pairs(found)[["t:hour", "distance"]].to_numpy().tolist() == [[5, 50]]


def test_the_case_of_a_compass_point_does_not_matter(run):
    result = run("", ["NE", "ne"], ["E"])
    assert pairs(result).distance.item() == 45
    assert "kept apart" not in result.stderr


def test_labels_are_kept_apart_and_kept(run):
    columns = {"g": ["1", "10", "1,000", "NA"], "x": [100, 110, 120, 130]}
    assert len(pairs(run("--period 360", **columns))) == 3
    assert "1,NA" in run("--period 360 --text g", **columns).stdout
    assert pairs(run("--period 360 --only 1,000 --only 1", **columns)).distance.item() == 20


def test_counts_stand_for_repeated_rows(run):
    columns = {"a": [0, 8, 16], "b": [0, 8, 16], "w": [300, 200, 100, 200, 200, 200]}
    weighted = run("--period 24 --weight w --independent", **columns)
    assert "--counts" in weighted.stderr
    assert pairs(weighted).p.item() > 0.5
    counted = pairs(run("--period 24 --counts w --independent", **columns))
    assert (counted.n_a.item(), counted.p.item()) == (600, 0.0001)
    assert "whole numbers" in run("--period 24 --counts w", [9], [9], w=[1, 0.5]).stderr


def test_a_narrow_range_is_questioned(run):
    assert "runs from 0.25 to 0.5" in run("--period 360", [0.25], [0.5]).stderr


def test_a_missing_code_applies_to_the_values_and_not_to_labels(run):
    result = run("--period 360 --missing 0", g=[0, 0, 1, None], x=[0, 90, 100, 5])
    assert pairs(result).iloc[0, :5].tolist() == ["0", "1", 1, 1, 10]
    assert "Used 2 of 4 rows; left out 1 without g, 1 with x coded 0." in result.stderr


def test_weights(run):
    found = pairs(run("--period 24 --weight w", [12, 20, 3], [12], w=[3, 1, None, 7]))
    assert found.distance.item() == 2
    coded = run("--period 360 --weight w --missing 99", [90, 270], [90], w=[5, 99, 5])
    assert pairs(coded).distance.item() == 0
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


@pytest.mark.parametrize(
    ("file", "options", "first_pair"),
    [
        (
            "bci_camera_traps.csv.gz",
            "--value date --by species --only agouti,ocelot --block date:date",
            4.18,
        ),
        (
            "ndbc_41002.txt.gz",
            "--value WDIR --by MM --period 360 --skip-rows 2 --missing MM",
            40.19,
        ),
        (
            "mast_logger.csv.gz",
            "--value Dir78mS,Dir58mS,Dir38mS --period 360 --skip-rows 3,4",
            5.94,
        ),
        (
            "chicago.epw.gz",
            "--value 21 --by 2 --only 1,7 --period 360 --skip-rows 1-8 --where 22>0",
            22.02,
        ),
    ],
)
def test_files_from_the_field_go_to_a_figure_in_one_command(
    shared, tmp_path, file, options, first_pair
):
    plot = tmp_path / "figure.svg"
    result = invoke(
        shared / "data/field" / file, *options.split(), "--format", "csv", "--plot", plot
    )
    assert pairs(result).distance[0] == pytest.approx(first_pair, abs=0.005)
    assert plot.exists()


def test_limits_on_groups_pairs_and_panels(run, tmp_path, monkeypatch):
    assert "501 groups" in run("--period 360", g=range(501), x=[100] * 501).stderr
    table = {"g": [0, 1] * 61, "w": np.repeat(range(61), 2), "x": [100] * 122}
    assert "61 panels" in run(f"--period 360 --within w --plot {tmp_path}/x.png", **table).stderr
    monkeypatch.setattr("histsim.analyses.pairs.MAX_PAIRS", 60)
    assert "61 pairs" in run("--period 360 --within w", **table).stderr


def test_those_limits_do_not_keep_groups_from_being_read(tmp_path):
    table = {"g": [*range(600)] * 2, "w": np.repeat([0, 1], 600), "x": 100}
    pd.DataFrame(table).to_csv(file := tmp_path / "data.csv", index=False)
    assert len(read_groups(file, "x", ["g"], within=["w"], period=360).summary()) == 1200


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


@pytest.mark.parametrize("first", [100, 982_000_123_456_789_000])
def test_long_numbers_name_distinct_blocks(run, first):
    x, tags = np.random.default_rng(0).uniform(1, 360, 80), first + np.arange(80) // 2
    result = run("--period 360 --block tag --resamples 99", x=x, g=["a", "b"] * 40, tag=tags)
    assert pairs(result)["blocks"].item() >= 20 and pairs(result)["p"].notna().all()
