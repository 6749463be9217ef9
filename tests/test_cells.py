"""A cell means the same to every option, and in every format."""

import datetime
import io
import json
import operator
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import histsim as hs
from histsim.analyses.learning import Examples
from histsim.analyses.timestamps import Timestamps
from histsim.cli import main
from histsim.files import read_table
from histsim.settings import SettingError

SAVED = Path(__file__).parent / "rules"


pytestmark = pytest.mark.usefixtures("in_scratch")


def run(command, fails=False):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == fails, result.output
    return result


def write(name, *lines):
    Path(name).write_text("\n".join([*lines, ""]), encoding="utf-8")
    return name


def workbook(name, *rows, style="General"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell in book.active["A"] if style != "General" else []:
        cell.number_format = style
    book.save(name)
    return name


def distance(options):
    return pd.read_csv(io.StringIO(run(f"compare {options} --format csv").stdout)).distance.item()


def predicted(options):
    return pd.read_csv(io.StringIO(run(f"predict {options}").stdout), dtype=str).prediction.tolist()


def learnt(options):
    return json.loads(run(f"rules {options} --format json").stdout)


STATIONS = [
    "site,dir,speed,rain,tilt,height,when,day,tag,ok,clock",
    'a,100,2.5,4%,10°,"1,100",2024-05-08 10:00,8/5/24,700012000987654321,TRUE,5:00',
    'a,290,99.0,0%,90°,"1,200",2024-05-09 10:00,9/5/24,700012000987654322,FALSE,6:00',
    'b,115,3.5,4%,10°,"1,100",2024-05-08 11:00,8/5/24,700012000987654321,TRUE,5:00',
]


@pytest.mark.parametrize(
    "options",
    [
        "--missing speed=99 --where speed!=",
        "--where rain!=0",
        "--where rain!=0%",
        "--where tilt!=90",
        "--where height!=1200",
        "--where when!=2024-05-09",
        "--where when=2024/05/08",
        "--where 'when<2024-05-09 09:00'",
        "--where tag=700012000987654321",
        "--where ok=true",
        "--where clock!=06:00:00",
    ],
)
def test_a_test_of_rows_sees_values_and_not_spellings(options):
    file = write("t.csv", *STATIONS)
    assert distance(f"{file} --value dir --by site --period 360 {options}") == 15


def test_a_test_of_dates_uses_the_pattern_or_asks_for_it():
    file = write("t.csv", *STATIONS)
    table = read_table(file, ["dir"], where=["day>2024-05-08"], time_format="%d/%m/%y")
    assert table["dir"].tolist() == [290]
    with pytest.raises(ValueError, match="time_format"):
        read_table(file, ["dir"], where=["day!=2024-05-08"])
    with pytest.raises(ValueError, match="tests a time, but the column has '100'"):
        read_table(file, ["dir"], where=["dir!=2024-05-08"])


@pytest.mark.parametrize(
    "command",
    [
        "compare t.csv --value dir --by site --period 360 --value=speed",
        "rules t.csv --target site --target ok",
        "predict t.csv t.csv --sheet a --sheet b",
        "reproduce --out a --out b",
    ],
)
def test_an_option_that_is_given_twice_stops(command):
    write("t.csv", *STATIONS)
    assert "is given twice" in run(command, fails=True).stderr
    assert list(Path().iterdir()) == [Path("t.csv")]


def test_a_pattern_sees_the_cell_as_written():
    options = "--value laid --by nest --cycle year --time-format %d.%m"
    write("t.csv", "nest,laid", "a,14.10", "a,15.10", "b,14.11", "b,15.11")
    assert distance(f"t.csv {options}") == pytest.approx(31)
    workbook("t.xlsx", ["nest", "laid"], ["a", 14.10], ["b", 14.11])
    assert "lost its zero" in run(f"compare t.xlsx {options}", fails=True).stderr


def test_percentages_are_never_taken_on_two_scales():
    rows = [(k, "hot" if k > 50 else "cool") for k in range(2, 100, 2)]
    write("t.csv", "load,state", *(f"{k}%,{state}" for k, state in rows))
    workbook("t.xlsx", ["load", "state"], *([k / 100, state] for k, state in rows), style="0%")
    for own, other in ("t.csv", "t.xlsx"), ("t.xlsx", "t.csv"):
        notes = run(f"rules {own} --target state --save m.json").stderr
        assert ("20% is 0.2" in notes) == (own == "t.xlsx")
        assert predicted(f"m.json {own}") == [state for _, state in rows]
        assert "% signs only in" in run(f"predict m.json {other}", fails=True).stderr


@pytest.mark.parametrize("options", ["", "--text member"])
def test_true_is_true_in_either_format(options):
    workbook("t.xlsx", ["member", "bought"], *[[True, "yes"], [False, "no"]] * 30)
    run(f"rules t.xlsx --target bought --save m.json {options}")
    result = run(f"predict m.json {write('new.csv', 'member', 'TRUE', 'FALSE', 'false')}")
    assert (re.findall("yes|no", result.stdout), result.stderr) == (["yes", "no", "no"], "")


def test_a_code_for_all_columns_spares_the_classes_and_one_class_stops():
    write("t.csv", "level,ill", *(f"{k % 20},{int(k % 20 > 9)}" for k in range(160)))
    assert learnt("t.csv --target ill --missing 0")["class_rows"] == {"0": 80, "1": 80}
    examples = Examples.read("t.csv", "", missing=["0"])
    assert (len(examples.y), examples.X["level"].isna().sum()) == (160, 8)
    assert "missing=['ill=0']" in examples.notes[0]
    assert "two classes" in run("rules t.csv --target ill --missing ill=0", fails=True).stderr


def test_a_two_digit_year_is_not_put_far_ahead_unasked():
    write("t.csv", "born,y", *(f"13/10/{k},{'old' if k < 60 else 'young'}" for k in range(45, 100)))
    stop = run("rules t.csv --target y --time-format %d/%m/%y", fails=True).stderr
    pattern = re.search(r"--time-format '(.*)'", stop)[1]
    years = Examples.read("t.csv", "y", time_format=pattern).X["born"].dt.year
    assert years.tolist() == list(range(1945, 2000))
    run(f"rules t.csv --target y --time-format '{pattern}' --save m.json")
    assert predicted(f"m.json {write('new.csv', 'born', '1/2/38', '1/2/04')}") == ["old", "young"]
    with pytest.raises(ValueError, match="1968 or 2068"):
        Timestamps(pd.Series(["1/2/68"]), "%d/%m/%y").part("year")


@pytest.mark.parametrize(("name", "step"), [("", 3), ("Patient", 3), ("Patient", 1), ("Tube", 1)])
def test_a_saved_index_and_a_serial_number_are_identifiers(name, step):
    order = np.random.default_rng(0).permutation(120)
    write("t.csv", f"{name},x,y", *(f"{1001 + step * k},{k % 7},{k < 60}" for k in order))
    report = learnt("t.csv --target y")
    assert report["identifier_columns"] == [name or "column1"]
    assert report["accuracy"] < 0.65


def test_a_first_row_that_recurs_below_is_not_taken_for_the_header():
    write("t.csv", *["mid,left,no", "high,right,yes", "low,left,no", "mid,right,yes"] * 10)
    with pytest.raises(ValueError, match=r"recur below.*header_row=0"):
        Examples.read("t.csv", "")
    assert len(Examples.read("t.csv", "", header_row=0).y) == 40


@pytest.mark.parametrize("size", [4, 14])
def test_small_signed_degrees_are_neither_hours_nor_radians(size):
    errors = np.linspace(-size, size, 20)
    write("t.csv", "g,error", *(f"a,{e:.2f}" for e in errors), *(f"b,{e + 1:.2f}" for e in errors))
    assert distance("t.csv --value error --by g --period 360") == pytest.approx(1)


def test_a_model_with_a_pattern_reads_real_dates_and_a_wrong_pattern_stops():
    days = pd.date_range("2023-07-25", periods=60).repeat(3)
    write("t.csv", "day,y", *(f"{day:%d/%m/%y},{day.month > 8}" for day in days))
    run("rules t.csv --target y --time-format %d/%m/%y --save m.json")
    workbook("new.xlsx", ["day"], [datetime.date(2023, 10, 2)], [datetime.date(2023, 2, 10)])
    assert predicted("m.json new.xlsx") == ["True", "False"]
    assert "No column" in run("predict m.json t.csv --time-format %m-%d-%Y", fails=True).stderr
    write("new.csv", "day,untested", "2/10/23,12-31-2020")
    assert predicted("m.json new.csv --time-format %m-%d-%Y") == ["True"]


def test_padded_and_decomposed_text_is_the_same_to_python_and_the_command():
    X, y = pd.DataFrame({"town": [" Oslo ", "Zu\u0308rich", "Pune", " "] * 30}), [*"abcd"] * 30
    X.assign(y=y).to_csv("t.csv", index=False)
    hs.save_rules(hs.RuleClassifier().fit(X, y), "python.json")
    run("rules t.csv --target y --save command.json")
    for model in "python.json", "command.json":
        assert predicted(f"{model} t.csv") == hs.load_rules(model).predict(X).tolist() == y


@pytest.mark.parametrize(
    ("cells", "wrapped"), [(["999", "5"], "999"), (["25:15", "5:00"], "25:15")]
)
def test_wrap_says_what_it_wrapped(cells, wrapped):
    write("t.csv", "g,x", *map(",".join, zip("ab", cells, strict=True)))
    notes = run("compare t.csv --value x --by g --period 360 --wrap").stderr
    assert re.search(f"1 of the values .* round the circle: '?{wrapped}", notes)


TABLE = ["dir,site,speed", *(f"{10 * k % 360},{'ab'[k % 2]},{k % 7}.5" for k in range(300))]


@pytest.mark.parametrize(
    "lines",
    [
        [*TABLE, "Source: the harbour office"],
        [*TABLE, "", "Read on 3 May 2024,,", "Not for navigation,,"],
        [*TABLE, "Speeds in m/s, directions in degrees, means, unchecked", "End"],
        ["site,dir", "a,175", "b,185", "", *TABLE],
        ["site,dir,", "a,175,", "b,185,", ",,", *TABLE],
        ["dir,site,speed", "175,a,3.5", "", *TABLE],
    ],
    ids=range(6),
)
@pytest.mark.parametrize("needed", [["dir", "site"], []])
def test_the_advice_on_a_footer_or_a_second_table_works_when_followed(lines, needed):
    expected = read_table(write("clean.csv", *TABLE), needed).to_dict("list")
    try:
        table = read_table(write("t.csv", *lines), needed)
    except ValueError as stop:
        name, value = re.search(r"(skip_rows|header_row)='?([\d,-]+)", str(stop)).groups()
        table = read_table("t.csv", needed, **{name: int(value) if name == "header_row" else value})
    assert table.to_dict("list") == expected


def test_formulas_without_a_value_get_a_note():
    notes = read_table(workbook("t.xlsx", ["a", "b"], [1, "=A2+1"], [2, 3])).attrs["notes"]
    assert "formulas with no stored value" in notes[0]
    assert not read_table(workbook("t.xlsx", ["a", "b"], [1, None], [2, 3])).attrs["notes"]


def test_a_no_break_space_is_part_of_an_arff_value():
    write("t.arff", "@relation r", "@attribute a {New\u00a0York,Oslo}", "@data", "New\u00a0York")
    assert read_table("t.arff")["a"].tolist() == ["New\u00a0York"]


@pytest.mark.parametrize("name", ["target", "ignore", "use", "group", "text", "circular", "where"])
def test_a_wrong_column_is_blamed_on_its_setting_alone(name):
    wrong = (
        "sped"
        if name in ("target", "group")
        else [{"circular": "sped=9", "where": "sped>1"}.get(name, "sped")]
    )
    with pytest.raises(SettingError, match=r"no column 'sped'\. Did you mean 'speed'\?$") as stop:
        Examples.read(write("t.csv", *TABLE), **{"target": "site", name: wrong})
    assert stop.value.name == name


@pytest.mark.parametrize("roles", [{"group": "age"}, {"ignore": ["A GE"]}])
def test_a_column_that_is_used_after_all_stays_numeric_however_it_is_spelt(roles):
    write("t.csv", "Age,y", *(f"{age},{age > 50}" for age in range(20, 80, 3)))
    assert Examples.read("t.csv", "y", use=["Age"], **roles).X["Age"].dtype.kind == "i"


def test_a_time_format_may_serve_a_column_that_only_chooses_rows():
    write("t.csv", "when,x,y", *(f"1/{k}/2024,{k % 2},{k % 2}" for k in range(1, 13)))
    rules = "rules t.csv --target y --ignore when --time-format %d/%m/%Y"
    assert "from 6 rows" in run(f"{rules} --where when>2024-06-30").stdout
    assert "Mend the test" in run(f"{rules} --where when>2024-02-30", fails=True).stderr


def test_a_period_of_zero_is_blamed_on_its_setting():
    with pytest.raises(SettingError, match="not as 'speed=0'"):
        Examples.read(write("t.csv", *TABLE), "site", circular=["speed=0"])


def test_models_of_format_2_predict_as_they_did_when_saved():
    """Never regenerate these files: users hold files like them."""
    rows = ["13/10/55,FALSE,20%,12", "04/09/90,FALSE,90%,12", "04/09/90,TRUE,20%,12"]
    rows += ["04/09/90,FALSE,999%,23", "04/09/90,FALSE,20%,12"]
    write("new.csv", "born,member,load,hour", *rows)
    result = run(f"predict {shlex.quote(str(SAVED / 'model-version-2.json'))} new.csv")
    expected = "old,0.9705 hot,0.9804 member,0.9953 hot,0.7109 other,0.9587"
    assert result.stdout.split()[1:] == expected.split()
    towns = pd.DataFrame({"town": [" Oslo", "Oslo", "Zu\u0308rich", "", "true"]})
    assert hs.load_rules(SAVED / "model-version-2-python.json").predict(towns).tolist() == [
        *"abcde"
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of a file as POSIX does")
def test_output_that_does_not_fit_the_disk_is_an_error_even_unbuffered():
    write("new.csv", "hour,age,site", *["23,30,Oslo"] * 2000)
    code = "import resource as r; from histsim.cli import main; "
    code += "r.setrlimit(r.RLIMIT_FSIZE, (1000, 1000)); main()"
    command = [sys.executable, "-uBc", code, "predict", SAVED / "model-version-1.json", "new.csv"]
    with Path("out.csv").open("wb") as out:
        result = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, check=False)
    assert result.returncode != 0
    assert b"File too large" in result.stderr


def test_a_star_is_not_expanded_on_windows(monkeypatch):
    seen = {}
    monkeypatch.setattr(click.Group, "main", lambda _, **options: seen.update(options))
    main()
    assert seen == {"windows_expand_args": False}


def random_table(seed, n=150):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "size": np.where(rng.random(n) < 0.1, np.nan, rng.normal(0, 2, n).round(1)),
            "count": rng.integers(0, 6, n) * 400,
            "town": rng.choice(np.array(["Oslo", "São Paulo", "a, b", None]), n),
            "member": rng.random(n) < 0.5,
            "seen": pd.Timestamp("2024-02-20") + pd.to_timedelta(rng.integers(0, 480, n), "h"),
        }
    )
    signs = [table["size"] > 0, table["count"] > 900, table["town"] == "Oslo", table["member"]]
    signs = rng.permutation([*signs, table["seen"] >= "2024-03-01"])
    return table.assign(y=np.select(signs[:3], [*"abc"], "d"))


def saved_in_three_ways(table):
    table.to_csv("plain.csv", index=False)
    table.to_excel("book.xlsx", index=False)
    local = table.assign(member=table["member"].map({True: "TRUE", False: "FALSE"}))
    local["count"] = local["count"].map(lambda count: f"{count:,} €".replace(",", "."))
    local.to_csv("local.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")
    return "plain.csv", "book.xlsx", "local.csv"


@pytest.mark.parametrize("seed", range(4))
def test_a_table_gives_one_model_and_one_prediction_in_every_format(seed):
    table = random_table(seed)
    model = hs.RuleClassifier().fit(table.drop(columns="y"), table["y"])
    expected, files = model.predict(table).tolist(), saved_in_three_ways(table)
    assert len(model.rules_) >= 3
    for file, other in zip(files, np.roll(files, 1), strict=True):
        run(f"rules {file} --target y --save m.json")
        assert str(hs.load_rules("m.json")) == str(model)
        assert hs.load_rules("m.json").predict(table).tolist() == expected
        assert predicted(f"m.json {other}") == expected


SIGNS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


@pytest.mark.parametrize("seed", range(12))
def test_where_equals_the_same_filter_in_pandas(seed):
    table, rng = random_table(seed, 60), np.random.default_rng(seed)
    files, values = saved_in_three_ways(table), table.assign(seen=table["seen"].dt.normalize())
    for name in table.columns[:-1]:
        sign = rng.choice(list(SIGNS)[: 2 if name in ("town", "member") else 6])
        value = values[name].dropna().sort_values().iloc[len(table) // 3]
        wanted = getattr(operator, SIGNS[sign])(values[name], value)
        test = f"{name}{sign}{value.date() if name == 'seen' else value}"
        for file in files if wanted.any() else []:
            kept = read_table(file, ["y"], only=True, where=[test]).index - 2
            assert kept.tolist() == table.index[wanted].tolist(), (file, test)
