"""An option that cannot mean what was intended stops, and a category is printed as one."""

import shlex
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import histsim as hs
from histsim.analyses.learning import Examples
from histsim.cli import main
from histsim.files import read_table
from histsim.rules.conditions import Categories, Rule
from histsim.study import table_list

pytestmark = pytest.mark.usefixtures("in_scratch")


def run(command, fails=False):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == fails, result.output
    return result.output


def write(separator=",", **columns):
    pd.DataFrame(columns).to_csv("t.csv", sep=separator, index=False)
    return "t.csv"


@pytest.mark.parametrize(
    ("cell", "pattern", "options", "lacking"),
    [
        ("13/04/2023", "%d/%M/%Y", "--cycle year", "month"),
        ("13/04/2023", "%d/%M/%Y", "", "month"),
        ("04/2023", "%M/%Y", "--cycle year", "month"),
        ("13/04", "%d/%M", "--cycle year", "hour"),
        ("07:05", "%H:%m", "", "day"),
        ("07:05", "%M:%S", "", "hour"),
        ("07:05", "%H:%S", "", "minute"),
        ("12:05", "%I:%M", "", "AM or PM"),
        ("2023", "%Y", "--cycle year", "month"),
        ("2023-04", "%Y-%m", "--cycle week", "day"),
        ("13 07:05", "%d %H:%M", "--cycle year", "month"),
        ("13 07:05", "%d %H:%M", "--within t:month", "month"),
        ("13/04 07:05", "%d/%m %H:%M", "--within t:year", "year"),
        ("13/04/2023", "%d/%m/%Y", "--cycle year --within t:hour", "hour"),
        ("01/04/2023 07:05", "mixed", "", "year"),
    ],
)
def test_a_pattern_that_lacks_a_part_stops(cell, pattern, options, lacking):
    write(t=[cell] * 2, g=[*"ab"])
    message = run(f"compare t.csv --value t --by g --time-format '{pattern}' {options}", fails=True)
    assert f"--time-format: {pattern} has no {lacking}" in message


@pytest.mark.parametrize(
    ("cells", "pattern", "options", "distance"),
    [
        (["13/04/2023", "15/09/2023"], "%d/%m/%Y", "--cycle year", 155),
        (["2023-04", "2023-05"], "%Y-%m", "--cycle year", 30),
        (["2023.100", "2023.105"], "%Y.%j", "--cycle week", 2),
        (["130700Z", "140900Z"], "%d%H%MZ", "", 2),
    ],
)
def test_a_pattern_needs_only_the_parts_that_are_used(cells, pattern, options, distance):
    write(t=cells, g=[*"ab"])
    table = run(f"compare t.csv --value t --by g --time-format {pattern} {options} --format csv")
    assert float(table.splitlines()[1].split(",")[4]) == pytest.approx(distance)


def test_every_reader_refuses_minutes_for_months():
    write(t=["13/04/2023", "15/09/2023"] * 5, y=[*"ab"] * 5)
    assert "has no month" in run("rules t.csv --target y --time-format %d/%M/%Y", fails=True)
    run("rules t.csv --target y --time-format %d/%m/%Y --save m.json")
    assert "has no month" in run("predict m.json t.csv --time-format %d/%M/%Y", fails=True)
    with pytest.raises(ValueError, match="has no month"):
        read_table("t.csv", where="t>2023-05-01", time_format="%d/%M/%Y")


@pytest.mark.parametrize(
    "code",
    [
        *("999,-999", "99,999", "999, -999", "99 999", "99;999", "[999]", "=999", "x=99,999"),
        *("777,-777", "calm,var", "calm, var", "calm|var", "calm or var", [99, 999]),
    ],
)
def test_a_list_of_codes_stops(code):
    file = write(x=[1, 99, 999, -999], sky=["calm", "wet", "dry", "dry"])
    with pytest.raises(ValueError, match=r"`missing`.*seems to list codes"):
        read_table(file, missing=[code])


@pytest.mark.parametrize("code", ["777", "no answer", "none, other", "<9", "7,777", "77,7", "-"])
def test_a_code_that_merely_does_not_occur_does_nothing(code):
    file = write(x=[9, 99, 5], said=["no", "yes", "no"])
    assert read_table(file, missing=code).notna().all(axis=None)


def test_a_code_may_hold_a_comma():
    file = write(";", x=["9", "99", "99,9", "1,5"], kind=["a", "b", "a, b", "a"])
    table = read_table(file, missing=["99,9", "a, b", "9,99"])
    assert table.isna().sum(axis=1).tolist() == [0, 0, 2, 0]
    with pytest.raises(ValueError, match="seems to list codes"):
        read_table(file, missing="99,999")
    assert read_table(write(x=["9,999", "9", "1.5"]), missing="9,999").x.count() == 2


def test_a_models_code_need_not_occur_beside_its_parts():
    write(kind=["a", "b", "a, b"] * 20, y=[*"pqq"] * 20)
    run("rules t.csv --target y --missing 'a, b' --save m.json")
    write(kind=["a", "b"])
    assert [line[0] for line in run("predict m.json t.csv").splitlines()[1:]] == ["p", "q"]


@pytest.mark.parametrize(
    "test",
    [
        *("sp!=fox,deer", "sp!=fox, elk", "sp!='fox','deer'", "sp!=[fox,deer]", "sp=fox|deer"),
        *("sp!=fox and sp!=deer", "sp!=fox;deer", "month!=1,2", "month!=1 2", "month=1,2"),
    ],
)
@pytest.mark.parametrize("separator", ",;")
def test_a_test_of_a_list_stops(test, separator):
    file = write(separator, sp=["fox", "deer", "owl"], month=[1, 2, 3], v=["1,5", "2,5", "3"])
    with pytest.raises(ValueError, match=r"`where`.*seems to list values"):
        read_table(file, where=test)


@pytest.mark.parametrize(
    ("tests", "rows"),
    [
        (["kind!=a, b"], [2, 3]),
        (["n<3", "kind!=a, b"], [2, 3]),
        (["kind!='a, c'"], [2, 3, 4]),
        (["kind!=c, d"], [2, 3, 4]),
        (["v!=1,5"], [3, 4]),
        (["v!=3,5"], [2, 3, 4]),
    ],
)
def test_a_tests_one_value_may_hold_a_comma(tests, rows):
    file = write(";", kind=["a", "b", "a, b"], n=[1, 2, 3], v=["1,5", "2,5", "3"])
    assert read_table(file, where=tests).index.tolist() == rows


def test_a_percentage_is_tested_only_against_cells_that_have_the_sign():
    book = openpyxl.Workbook()
    for row in ["pc", "n"], [0.05, 1], [0.5, 2]:
        book.active.append(row)
    book.active["A2"].number_format = book.active["A3"].number_format = "0%"
    book.save("t.xlsx")
    for test in "pc<20%", "pc!=50%":
        with pytest.raises(ValueError, match=r"has a % sign, but no cell has"):
            read_table("t.xlsx", where=test)
    assert read_table("t.xlsx", where="pc<0.2").n.tolist() == [1]
    assert read_table(write(pc=["5%", "50%"], n=[1, 2]), where="pc<20%").n.tolist() == [1]


@pytest.mark.parametrize(
    "options",
    [
        *("--ignore a,b", "--use a,b", "--text a,b", "--group a,b", "--circular a,b=24"),
        *("--circular a=24,b=24", "--circular a", "--missing a=1,b=2", "--skip-rows '2 3'"),
        *("--where a", "--where a>", "--where a>1,b>1", "--encoding utf8,cp1252", "--separator ,;"),
    ],
)
def test_no_other_option_takes_a_list_or_half_a_pattern(options):
    write(a=[1, 2] * 20, b=[2, 1] * 20, y=[*"pq"] * 20)
    assert options.split()[0] in run(f"rules t.csv --target y {options}", fails=True)


def test_nor_does_a_parameter():
    file = write(a=[1, 2] * 5, b=[2, 1] * 5, y=[*"pq"] * 5)
    with pytest.raises(ValueError, match="not the mapping"):
        read_table(file, missing={"a": 1})
    with pytest.raises(ValueError, match="`group`"):
        Examples(read_table(file), "y", group=["a", "b"])
    with pytest.raises(ValueError, match="counts is True or False"):
        hs.permutation_test([1, 2], [3, 4], hs.Circular(24), counts=[5, 5])
    with pytest.raises(ValueError, match="ignore_identifiers is True or False"):
        hs.RuleClassifier(ignore_identifiers=["a"]).fit([[1], [2]], [0, 1])
    for item in "missing", "decimal=":
        with pytest.raises(ValueError, match="is not name=value"):
            table_list.resolve([file], "y", [item])
    Path("list.toml").write_text('[one]\nfile = "t.csv"\nmissing = {a = 1}\n')
    with pytest.raises(ValueError, match="missing takes text or a list"):
        table_list.resolve(["list.toml"])


@pytest.mark.parametrize(
    ("values", "printed"),
    [
        (("a", "b"), "x in {a, b}"),
        (("a, b", "c"), 'x in {"a, b", c}'),
        (("a, b",), 'x is "a, b"'),
        (("b and y is c",), 'x is "b and y is c"'),
        (("missing",), 'x is "missing"'),
        (("not b",), 'x is "not b"'),
        (('5", wide',), 'x is "5"", wide"'),
    ],
)
def test_a_category_is_printed_as_one(values, printed):
    assert str(Categories("x", values)) == printed


def test_so_is_a_class_and_a_category_in_every_output():
    assert '+1 for "p, q" (3 rows)' in str(Rule((), {"p, q": 1.0, "r": 0.0}, 3))
    kind = np.array(["a", "b", "a, b", "c", "d"] * 40)
    write(kind=kind, y=np.isin(kind, ["a, b", "c"]))
    assert '{"a, b", c}' in run("rules t.csv --target y --save m.json")
    assert '{""a, b"", c}' in run("predict m.json t.csv --explain")
    labels = hs.plots.rule_weights(hs.load_rules("m.json")).axes[0].get_yticklabels()
    assert '{"a, b", c}' in labels[1].get_text()
