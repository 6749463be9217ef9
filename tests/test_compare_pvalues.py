"""The p-values of ``histsim compare``, and its notes on groups that may mislead."""

import io
import shlex

import nbformat
import numpy as np
import pandas as pd
import papermill
import pytest
from click.testing import CliRunner

import histsim as hs
from histsim.cli import main

WIND = hs.datasets.load("nyc_wind").query("wind_dir > 0")
AIRPORTS = "--value wind_dir --by origin --period 360"
TWO_WINDS = "--value x --by g --period 360 --wrap"


@pytest.fixture
def compare(tmp_path):
    """The command's table for a DataFrame, and what it wrote to standard error."""

    def compare(table, options):
        pd.DataFrame(table).to_csv(file := tmp_path / "data.csv", index=False)
        arguments = ["compare", str(file), "--format", "csv", *shlex.split(options)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        printed = result.stdout and pd.read_csv(io.StringIO(result.stdout), dtype={"a": str})
        return printed, result.stderr

    return compare


def weather(days, consecutive=False):
    """Two groups of hourly directions from one source, each like the one before."""
    hours, rng = np.arange(48 * days), np.random.default_rng(0)
    shocks = pd.DataFrame(rng.normal(size=(len(hours), 2)))
    east, north = shocks.ewm(alpha=0.05).mean().to_numpy().T
    when = pd.to_datetime(hours if consecutive else hours % (24 * days), unit="h", origin="2023")
    x = np.degrees(np.arctan2(east, north + 0.1)).round() % 360
    return pd.DataFrame({"when": when, "g": np.repeat([*"ab"], 24 * days), "x": x})


def animals():
    """Six of each sex, with a habit of their own, in an order that makes neighbours alike."""
    rng, number = np.random.default_rng(0), np.arange(180) // 15
    hours = (np.sort(rng.normal(19, 1.5, (2, 6))).ravel()[number] + rng.normal(size=180)).round(1)
    return pd.DataFrame({"sex": np.repeat([*"FM"], 90), "hour": hours % 24, "number": number})


@pytest.mark.parametrize("design", ["--block month,day", "--block day,month", "--block-rows 72"])
def test_the_airports_differ_even_though_their_days_are_merged(compare, design):
    year = hs.datasets.load("nyc_wind")
    found, notes = compare(year, f"{AIRPORTS} --missing 0 {design}")
    assert found.p_holm.max() < 0.01
    assert found.blocks.max() < 40
    assert "the test merged them" in notes


@pytest.mark.parametrize("design", ["--block when:date", "--block when:hour", "--block-rows 6"])
def test_a_week_against_the_next_gives_no_p_value_and_says_what_would(compare, design):
    weeks = pd.DataFrame({"when": pd.date_range("2023-04-03", periods=336, freq="h")})
    weeks["g"] = np.repeat(["before", "after"], 168)
    weeks["x"] = weather(7).x
    found, notes = compare(weeks, f"{TWO_WINDS} {design}")
    assert found[["noise", "p", "p_holm"]].isna().all(axis=None)
    assert "record is too short" in notes
    assert ("four weeks" if "date" in design else "60 days") in notes


@pytest.mark.parametrize("design", ["--block when:date", "--block when:hour", "--block-rows 6"])
@pytest.mark.parametrize("consecutive", [False, True])
def test_sixty_days_get_a_p_value(compare, design, consecutive):
    assert compare(weather(60, consecutive), f"{TWO_WINDS} {design}")[0].p.item() > 0.01


def test_each_group_needs_28_blocks_however_long_the_other_is(compare):
    table, options = weather(100), f"{TWO_WINDS} --block when:date"
    for last, answered in ("2023-01-28", False), ("2023-01-29", True):
        found, _ = compare(table[(table.g == "a") | (table.when < last)], options)
        assert found.p.notna().item() == answered
    rare = table[(table.g == "a") | (table.index % 240 == 0)]  # ten days, spread over the record
    assert compare(rare, options)[0].p.notna().item()


@pytest.mark.parametrize("block", ["month", "name", "when:month"])
def test_twelve_months_are_too_few(compare, block):
    when = pd.to_datetime(WIND[["month", "day"]].assign(year=2013))
    table = WIND.assign(when=when, name=when.dt.month_name())
    found, notes = compare(table, f"{AIRPORTS} --block {block}")
    assert found.p.isna().all()
    assert "No p-value for 3 of 3 pairs" in notes


def test_rows_that_are_plainly_a_series_are_not_called_independent_in_silence(compare):
    table, options = weather(7, consecutive=True), f"{TWO_WINDS} --independent"
    assert "The rows of 'a', 'b' are plainly a series" in compare(table, options)[1]
    for rows in table.sample(frac=1, random_state=0), table.sort_values("x"):
        assert "series" not in compare(rows, options)[1]


def test_neither_the_names_of_units_nor_the_order_of_rows_changes_p(compare):
    table, options = animals(), "--value hour --by sex --period 24 --block"
    names, others = np.array([*"ABCDEFGHIJKL"]), np.array([*"gcjalehbkdif"])
    table = table.assign(name=names[table.number], other=others[table.number])
    found, notes = compare(table, f"{options} name")
    assert "separate units" in notes
    for rows, block in [
        (table, "other"),
        (table.sample(frac=1, random_state=0), "other"),
        (table, "number --text number"),
    ]:
        assert compare(rows, f"{options} {block}")[0].p.item() == found.p.item()
    f, m = (rows for _, rows in table.groupby("sex"))
    test = hs.permutation_test(f.hour, m.hour, hs.Circular(24), blocks=(f.other, m.other), rng=0)
    assert test.pvalue == found.p.item()


def test_six_units_are_enough_but_numbers_are_a_series(compare):
    table, options = animals(), "--value hour --by sex --period 24 --block number"
    found, notes = compare(table, options)
    assert found.p.isna().item()
    assert "--text" in notes
    six = table[table.number.between(3, 8)]
    assert compare(six, f"{options} --text number")[0].p.notna().item()
    assert "at least 6" in compare(six[six.number > 3], f"{options} --text number")[1]


@pytest.mark.parametrize("names", [[*"stuvwxyz"], range(8), range(11, 19)])
@pytest.mark.parametrize("block", ["s,when:date", "when:date,s", "s,day"])
def test_one_stations_days_are_not_separate_evidence(compare, names, block):
    table = weather(120)
    table = table.assign(s=np.array(names)[table.index // 720], day=table.when.dt.day_of_year)
    found, message = compare(table, f"{TWO_WINDS} --block {block}")
    assert found == ""
    assert "in 's'" in message and "the units alone (numbers also to --text)" in message
    assert compare(table, f"{TWO_WINDS} --block s --text s")[0].blocks.item() == 8
    table["when:date"] = table.when.dt.date
    a, b = (rows for _, rows in table.groupby("g"))
    blocks = [pd.MultiIndex.from_frame(rows[block.split(",")]) for rows in (a, b)]
    with pytest.raises(ValueError, match=r"in 's'.* the units alone, as text"):
        hs.permutation_test(a.x, b.x, hs.Circular(360), blocks=blocks)


@pytest.mark.parametrize(
    ("block", "plain"),
    [("site,when:date", "date"), ("year,day", "date"), ("when:date,hour", "hour")],
)
def test_a_groups_one_site_or_a_year_or_an_hour_leaves_a_series_a_series(compare, block, plain):
    table = weather(60, consecutive=True)
    table["when"] += pd.Timedelta(days=300)
    times = table.when.dt
    table = table.assign(site=table.g, year=times.year, day=times.day_of_year, hour=times.hour)
    table, options = table.sort_values("when"), f"{TWO_WINDS} --resamples 999 --block"
    found = compare(table, f"{options} {block}")[0]
    assert found.p.item() == compare(table, f"{options} when:{plain}")[0].p.item()


def traps(cameras, nights, seed, records=800):
    """Two species from one source. At each camera, each has a habit of its own."""
    rng = np.random.default_rng(seed)
    camera, species, night = (rng.integers(n, size=records) for n in (cameras, 2, nights))
    hours = (rng.normal(20, 2, (cameras, 2))[camera, species] + rng.normal(0, 2, records)) % 24
    when = pd.to_datetime(24 * night + hours, unit="h", origin="2024-03-04").floor("min")
    table = {"species": species, "camera": camera + 1, "night": night + 1, "week": night // 7 + 1}
    return pd.DataFrame(table | {"when": when, "x": hours})


def in_every_order(table, *keys):
    """The same rows: sorted by each of the keys, then the other way round, and shuffled."""
    orders = [table.sort_values(key.split(","), kind="stable") for key in keys]
    return [*orders, orders[0][::-1], table.sample(frac=1, random_state=0)]


@pytest.mark.parametrize(
    ("block", "nights"),
    [("camera,week", 70), ("week,camera", 70), ("camera,when:month", 180), ("camera,night", 30)],
)
def test_numbered_cameras_beside_a_time_stop_in_every_order_of_the_rows(compare, block, nights):
    options, advised = "--value when --by species --resamples 999 --block", set()
    keys = "when", "camera,when", "night,camera", "week,camera", "species,camera,when"
    for rows in in_every_order(traps(12, nights, seed=0), *keys):
        found, message = compare(rows, f"{options} {block}")
        assert found == "" and "whether the numbers in 'camera' name units" in message
        advised.add(compare(rows, f"{options} camera --text camera")[0].p.item())
    assert len(advised) == 1


def test_a_file_of_camera_weeks_stops_and_the_advice_gives_its_p_value(compare, shared):
    table, options = pd.read_csv(shared / "cases/camera-weeks.csv"), "--value when --by species"
    assert "numbers in 'camera'" in compare(table, f"{options} --block camera,week")[1]
    found, _ = compare(table, f"{options} --block camera --text camera")
    assert found.p.item() == pytest.approx(0.12, abs=0.01)


@pytest.mark.parametrize(("cameras", "nights"), [(12, 28), (12, 30), (12, 31), (2, 31), (5, 30)])
def test_cameras_and_nights_without_names_do_not_pass_for_months_and_days(cameras, nights):
    for seed in range(10):
        table = traps(cameras, nights, seed).sort_values(["camera", "night"])
        a, b = (rows for _, rows in table.groupby("species"))
        blocks = [list(zip(rows.camera, rows.night, strict=True)) for rows in (a, b)]
        with pytest.raises(ValueError, match=r"numbers in 'label\[0\]', 'label\[1\]'.*MultiIndex"):
            hs.permutation_test(a.x, b.x, hs.Circular(24), blocks=blocks)


def with_parts_of_time(table):
    """Adds the usual columns of numbers, and the same under names that say nothing."""
    at, half = table.when.dt, table.when.dt.floor("12h")
    parts = {"date": at.date, "year": at.year, "month": at.month, "day": at.day}
    parts |= {"doy": at.day_of_year, "hour": at.hour + 1, "half": at.strftime("%p"), "noon": half}
    return table.assign(**parts, c1=at.month, c2=at.day, c3=at.hour + 1, c4=at.strftime("%p"))


@pytest.mark.parametrize(
    ("block", "plain"),
    [
        *[(block, "when") for block in ("date,hour", "hour,date", "hour,day,month,year")],
        *[(block, "date") for block in ("month,doy", "day,month", "c2,c1", "when:month,c2")],
        *[(block, "noon") for block in ("date,half", "c4,date")],
    ],
)
def test_parts_of_a_time_are_the_series_that_it_is_in_every_order(compare, block, plain):
    table = with_parts_of_time(weather(70))
    options = f"{TWO_WINDS} --resamples 199 --where hour>3 --block"
    expected = compare(table, f"{options} {plain}")[0][["blocks", "p"]]
    assert expected.p.notna().item()
    for rows in in_every_order(table, "when", "g,hour"):
        assert compare(rows, f"{options} {block}")[0][["blocks", "p"]].equals(expected)


@pytest.mark.parametrize("parts", [["date", "hour"], ["doy", "month"], ["half", "date"]])
def test_in_python_a_multiindex_names_the_parts(compare, parts):
    table = with_parts_of_time(weather(70))
    a, b = (rows for _, rows in table.sample(frac=1, random_state=0).groupby("g"))
    blocks = [pd.MultiIndex.from_frame(rows[parts]) for rows in (a, b)]
    test = hs.permutation_test(a.x, b.x, hs.Circular(360), blocks=blocks, rng=0)
    assert test.pvalue == compare(table, f"{TWO_WINDS} --block {','.join(parts)}")[0].p.item()


def test_hours_under_a_name_that_says_nothing_might_be_24_stations(compare):
    found, message = compare(with_parts_of_time(weather(70)), f"{TWO_WINDS} --block date,c3")
    assert found == "" and "numbers in 'c3'" in message and "rename them" in message


def test_a_label_that_a_whole_group_shares_says_nothing_of_its_blocks(compare):
    table = with_parts_of_time(weather(70)).assign(site=lambda rows: (rows.g == "a") + 7)
    table["t"], options = table.doy, f"{TWO_WINDS} --resamples 199 --block"
    assert compare(table, f"{options} site,t")[0].equals(compare(table, f"{options} date")[0])


@pytest.mark.parametrize(
    ("file", "options", "blocks"),
    [
        (
            "circular/bike_sharing_hour.csv",
            "--value hr --by holiday --period 24 --weight cnt",
            ["dteday", "mnth,dteday", "yr,mnth,dteday"],
        ),
        (
            "circular/nyc_wind_2013.csv",
            f"{AIRPORTS} --missing 0 --only EWR,JFK --where hour>5",
            ["month,day,hour", "hour,day,month,year"],
        ),
        (
            "field/ndbc_41002.txt.gz",
            "--value WDIR,MWD --period 360 --skip-rows 2 --missing MM --wrap",
            ["MM,DD,hh", "hh,DD,MM"],
        ),
        (
            "field/chicago.epw.gz",
            "--value 21 --by 4 --only 3,15 --period 360 --skip-rows 1-8 --where 22>0",
            ["2,3", "3,2"],
        ),
    ],
)
def test_the_series_of_real_files_are_answered(shared, file, options, blocks):
    arguments = ["compare", str(shared / "data" / file), *options.split(), "--format", "csv"]
    found = [
        CliRunner().invoke(main, [*arguments, "--resamples", "199", "--block", block])
        for block in blocks
    ]
    assert [each.exit_code for each in found] == [0] * len(blocks), found[0].stderr
    assert len({each.stdout for each in found}) == 1
    assert pd.read_csv(io.StringIO(found[0].stdout)).p.notna().all()


@pytest.mark.parametrize(
    "layout",
    [
        *("%d%b%Y", "%A, %B %d, %Y", "%a %d %b", "%b %d", "%d%b%y", "%Y%b%d", "%Y_%m_%d"),
        *("%d avril %Y", "%Y年%m月%d日", "%Y-%j", "%d.%m.", "log_%Y%m%d.csv", "day %j"),
    ],
)
def test_days_in_an_unknown_form_are_not_taken_for_units(compare, layout):
    table = weather(14)
    table["day"] = table.when.dt.strftime(layout)
    found, message = compare(table, f"{TWO_WINDS} --block day")
    assert found == ""
    assert "seem to be dates. Pass --block COLUMN:date and --time-format" in message
    assert compare(table, f"{TWO_WINDS} --block day --text day")[0].blocks.item() == 14
    a, b = (rows for _, rows in table.groupby("g"))
    with pytest.raises(ValueError, match=r"seem to be dates.*to_datetime"):
        hs.permutation_test(a.x, b.x, hs.Circular(360), blocks=(a.day, b.day))


@pytest.mark.parametrize("layout", ["%d%b%Y", "%A, %B %d, %Y"])
def test_such_days_are_a_series_once_their_form_is_given(compare, layout):
    table = weather(60)
    table["day"] = table.when.dt.strftime(layout)
    found = compare(table, f"{TWO_WINDS} --block day:date --time-format '{layout}'")[0]
    assert found.equals(compare(table, f"{TWO_WINDS} --block when:date")[0])


@pytest.mark.parametrize(
    "name",
    ["CT{:02}", "cam-{}", "2019-CT{:02}", "marsh {}", "junction_{}", "{:03}", "A{}.1", "3-{}"],
)
def test_the_names_of_cameras_are_not_taken_for_days(name):
    f, m = (rows for _, rows in animals().groupby("sex"))
    blocks = [rows.number.map(name.format) for rows in (f, m)]
    assert hs.permutation_test(f.hour, m.hour, hs.Circular(24), blocks=blocks).pvalue > 0


def test_the_same_days_at_two_stations_are_one_block(compare):
    rng, day = np.random.default_rng(0), np.arange(30 * 24) // 24
    a = 100 + rng.permutation(30)[day] + np.arange(len(day)) % 24
    table = {"g": np.repeat([*"ab"], len(a)), "x": [*a, *a + 5]}
    table |= {"month": np.tile(day // 6, 2), "day": np.tile(day % 6, 2)}
    for design in "--block month,day", "--block-rows 24":
        found, _ = compare(table, f"{TWO_WINDS} {design}")
        assert found.blocks.item() == 30
        assert found.p.item() < 0.01


def test_rows_left_out_do_not_shift_the_runs(compare):
    table = weather(60)
    table.loc[5:40, "x"] = np.nan
    by_date, _ = compare(table, f"{TWO_WINDS} --block when:date")
    assert by_date.p.notna().item()
    assert compare(table, f"{TWO_WINDS} --block-rows 24")[0].equals(by_date)


@pytest.mark.parametrize("layout", ["%Y-%m-%d", "%d/%m/%Y", "%b %d, %Y", "%Y%m%d"])
def test_blocks_of_dates_follow_the_calendar_and_not_the_file(compare, layout):
    table = weather(100)
    ordered, _ = compare(table, f"{TWO_WINDS} --block when:date")
    table = table.assign(day=table.when.dt.strftime(layout)).sample(frac=1, random_state=0)
    assert ordered.blocks.item() <= 50
    pd.testing.assert_frame_equal(ordered, compare(table, f"{TWO_WINDS} --block day")[0])


def test_blocks_of_dates_that_read_two_ways_stop_with_advice_that_works(compare):
    days = pd.date_range("2020", periods=30, freq="MS").strftime("%d/%m/%Y").repeat(2)
    table = {"day": days, "g": [*"ab"] * 30, "x": np.random.default_rng(0).uniform(0, 360, 60)}
    assert "--block COLUMN:date and --time-format" in compare(table, f"{TWO_WINDS} --block day")[1]
    found, _ = compare(table, f"{TWO_WINDS} --block day:date --time-format %d/%m/%Y")
    assert found.blocks.item() == 30


@pytest.mark.parametrize("order", ["shuffled", "by value", "by value, falling", "by speed"])
def test_runs_of_rows_that_are_not_in_time_order_give_no_p_value(compare, order):
    wind = WIND.query("origin != 'LGA'").sample(frac=1, random_state=0)
    if order != "shuffled":
        column = "wind_speed" if order == "by speed" else "wind_dir"
        wind = wind.sort_values(column, ascending="falling" not in order)
    found, notes = compare(wind, f"{AIRPORTS} --block-rows 72")
    assert found.distance.item() == pytest.approx(7.09, abs=0.005)
    assert found[["noise", "p", "p_holm"]].isna().all(axis=None)
    assert "needs rows in time order" in notes


def test_hundreds_of_pairs_can_still_differ_and_equal_ones_do_not(compare):
    g = np.repeat(range(34), 40)
    x = (20 * (g // 2) + np.random.default_rng(0).normal(0, 5, len(g))).round() % 360
    found, notes = compare({"g": g, "x": x}, f"{TWO_WINDS} --independent --resamples 999")
    alike = found.a.astype(int) // 2 == found.b // 2
    assert len(found) == 561
    assert found.p_holm[~alike].max() < 0.05 < found.p_holm[alike].min()
    assert (found.p_holm >= found.p).all()
    assert "series" not in notes


def test_a_week_belongs_to_its_own_year(compare):
    days = ["2019-01-02", "2019-01-03", "2019-12-30", "2019-12-31", None]
    table = {"when": days, "x": [10, 20, 200, 210, 90]}
    found, _ = compare(table, "--value x --by when:year,when:week --period 360")
    assert found.iloc[0, :5].tolist() == ["2019 / 1", "2020 / 1", 2, 2, 170]
    assert "nothing to compare" in compare(table, "--value x --by when:year --period 360")[1]


def test_only_finds_labels_with_leading_zeros_unless_one_is_spelt_as_given(compare):
    table = {"g": ["01", "02", "03", "3", "10"], "x": [100, 110, 130, 170, 250]}
    assert compare(table, f"{TWO_WINDS} --only 1,2")[0].distance.item() == 10
    assert compare(table, f"{TWO_WINDS} --only 3,010")[0].distance.item() == 80


def test_only_is_blamed_when_it_leaves_one_group(compare):
    _, message = compare({"g": [*"abc"], "x": [100, 110, 130]}, f"{TWO_WINDS} --only b")
    assert "--only: It keeps just the group 'b'" in message and "one of 'a', 'c'." in message


def test_rows_with_only_one_of_two_columns_are_counted(compare):
    table = {"A": [100, None, 120, None, 140, 999], "B": [100, 110, None, None, 140, 150], "n": 1}
    options = "--value A,B --period 360 --missing 999"
    assert "only some of 'A', 'B': 3." in compare(table, options)[1]
    assert "only some" not in compare({"A": [100, None], "B": [110, None], "n": 1}, options)[1]


def test_groups_whose_clocks_have_other_offsets_get_a_note(compare):
    when = ["2023-05-01T04:00:00+00:00", "2023-05-01T06:00:00+02:00"] * 2
    found, notes = compare({"g": [*"abab"], "when": when}, "--value when --by g")
    assert found.distance.item() == 2
    assert "offsets from UTC differ, in hours: 'a +0', 'b +2'" in notes
    assert "offsets" not in compare({"g": [*"aabb"], "when": when}, "--value when --by g")[1]


def reproduce(file, out, **parameters):
    given = [part for name, value in parameters.items() for part in ("-p", name, str(value))]
    arguments = ["reproduce", "your-directions", "-p", "file", str(file), "--out", str(out)]
    return CliRunner().invoke(main, [*arguments, *given])


def test_the_notebook_studies_a_file_without_a_word_on_the_wind(tmp_path):
    (file := tmp_path / "traps.csv").write_text("Art;Zeit\n=1+1;0:00\n=1+1;2:00\n<b>$;23:00\n")
    result = reproduce(file, out := tmp_path / "out", value="zeit", by="art", block_rows=2)
    assert result.exit_code == 0, result.output
    found = pd.read_csv(out / "data/results/your-directions-pairs.csv")
    assert found.iloc[0, :5].tolist() == ["<b>$", "'=1+1", 1, 2, 2]
    cells = nbformat.read(next(out.rglob("*-your-directions.ipynb")), 4).cells
    shown = "".join(str(cell.get("outputs", cell.source)) for cell in cells)
    assert not any(word in shown for word in ("Newark", "New York", "airport", ": 0 of"))
    assert "No pair could be tested" in shown
    assert "<b>$" not in (out / "report.html").read_text(encoding="utf-8")


def test_the_notebook_names_the_parameter_at_fault(tmp_path):
    (file := tmp_path / "traps.csv").write_text("species,time\nfox,0:00\nowl,2:00\n")
    result = reproduce(file, tmp_path / "out", value="time", by="specis")
    assert result.exit_code == 1
    assert "`by`" in result.stderr
    assert "'species'" in result.stderr
    assert len(result.stderr.splitlines()) < 6
    assert "`value`: Name the column" in reproduce(file, tmp_path / "out", by="species").stderr


def test_the_notebook_takes_one_value_where_a_list_is_expected(tmp_path):
    (file := tmp_path / "wind.csv").write_text("station,x\nA,0\nA,100\nA,200\nB,130\n")
    given = {"file": str(file), "value": "x", "by": "station", "period": 360, "missing": 0}
    notebook = hs.datasets.path("nyc_wind").parents[2] / "notebooks/15-your-directions.ipynb"
    assert "where" in papermill.inspect_notebook(notebook)
    given["where"] = "x<150"
    papermill.execute_notebook(notebook, out := tmp_path / "out.ipynb", given, progress_bar=False)
    assert "A and B are 30.00 degrees apart" in out.read_text(encoding="utf-8")
