import io
import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import histsim as hs
from histsim.cli import main

IRIS = str(hs.datasets.path("iris"))


pytestmark = pytest.mark.usefixtures("in_scratch")


def run(*arguments, fails=False):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == fails, result.output
    return result


def write(name, header, rows):
    Path(name).write_text("\n".join([header, *rows, ""]), encoding="utf-8")
    return name


def predictions(*arguments):
    return pd.read_csv(io.StringIO(run("predict", *arguments).stdout), dtype=str)


def report_on(table, *options):
    """The JSON for a table whose last column is the target, and the notes beside it."""
    table.to_csv("t.csv", index=False)
    result = run("rules", "t.csv", "--target", table.columns[-1], "--format", "json", *options)
    return json.loads(result.stdout), result.stderr


def columns_of(report):
    return {test["column"] for rule in report["rules"] for test in rule["conditions"]}


def test_rules_then_predict_equal_the_library():
    table = hs.datasets.load("iris")
    model = hs.RuleClassifier().fit(table.iloc[:, :-1], table["species"])
    text = run("rules", IRIS, "--target", "Species", "--save", "m.json").stdout
    assert all(str(rule) in text for rule in model.rules_)
    assert re.search(r"majority class   3[23]\.\d%", text)
    table.iloc[:, ::-1].to_csv("other.csv", sep=";", decimal=",", index=False)
    result = predictions("m.json", "other.csv", "--explain")
    assert result["prediction"].tolist() == model.predict(table).tolist()
    assert result["rules"][0] == "; ".join(rule.premise for rule in model.explain(table)[0][1:])


def test_json_counts_what_was_left_out():
    rows = [f"{i},{i % 10},{'' if i < 3 else int(i % 10 > 4)}" for i in range(63)]
    report = json.loads(
        run("rules", write("t.csv", "id,x,y", rows), "--target", "y", "--format", "json").stdout
    )
    assert (report["n_rows"], report["n_rows_left_out"], report["accuracy"]) == (60, 3, 1)
    assert (report["identifier_columns"], report["classes"]) == (["id"], [0, 1])
    assert [rule["conditions"][0]["column"] for rule in report["rules"]] == ["x"]


def test_codes_stay_text_and_every_row_gets_a_prediction():
    rows = [f"{i % 30:03},{'in' if i % 30 == 7 else 'out'}" for i in range(600)]
    run(
        "rules", write("t.csv", "zip,y", rows), "--target", "y", "--text", "zip", "--save", "m.json"
    )
    new = write("new.csv", "id,zip", ["01,007", "02,", "03,999"])
    result = predictions("m.json", new, "--keep", "id")
    assert result[["id", "prediction"]].values.tolist() == [
        ["01", "in"],
        ["02", "out"],
        ["03", "out"],
    ]
    notes = run("predict", "m.json", new).stderr
    assert "new categories in 1 row, such as '999'" in notes
    assert "missing in 1 row" in notes


def test_clock_times_make_arcs():
    rows = [f"{i % 24}:00,{'day' if 4 <= i % 24 < 22 else 'night'}" for i in range(240)]
    file = write("t.csv", "time,y", rows)
    text = run("rules", file, "--target", "y", "--circular", "Time=24", "--save", "m.json").stdout
    assert "if time in [22, 4) then" in text
    new = write("new.csv", "time,z", ["11:30 PM,1", "12:00,1"])
    assert predictions("m.json", new)["prediction"].tolist() == ["night", "day"]
    stray = write("new.csv", "time,z", ["999,1"])
    assert "--missing 999" in run("predict", "m.json", stray, fails=True).stderr


def test_a_model_without_rules_predicts_the_majority():
    file = write("t.csv", "x,y", ["1,a", "1,b", "1,b"])
    assert (
        "0 rules"
        in run("rules", file, "--target", "y", "--save", "m.json", "--plot", "p.png").stdout
    )
    assert predictions("m.json", file)["prediction"].tolist() == ["b"] * 3


def test_hostile_names_stay_text():
    rows = ["<script>,=1+1", "[red]\u202e,$\\x$"] * 20
    file = write("t.csv", "$\\a$ [bold],y", rows)
    text = run("rules", file, "--target", "y", "--save", "m.json", "--plot", "p.svg").stdout
    assert "$\\a$ [bold] is" in text
    assert "\u202e" not in text
    assert not [node for node in ElementTree.parse("p.svg").iter() if "script" in node.tag]
    assert predictions("m.json", file)["prediction"][0] == "'=1+1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "specie"], "Did you mean 'species'"),
        (["--target", "petal_width"], "continuous"),
        (["--target", "species", "--ignore", "petal"], "no column 'petal'"),
        (["--target", "species", "--circular", "petal_width"], "hour=24"),
        (["--target", "species", "--save", "iris.csv"], "would replace"),
        (["--target", "species", "--save", "m.json", "--plot", "p.txt"], ".png"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(options, message):
    Path("iris.csv").write_bytes(Path(IRIS).read_bytes())
    result = run("rules", "iris.csv", *options, fails=True)
    assert message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["iris.csv"]
    assert Path("iris.csv").read_bytes() == Path(IRIS).read_bytes()


@pytest.mark.parametrize("code", ["999", "late=999"])
def test_a_model_remembers_the_missing_codes(code):
    rows = [f"{i % 9 * 10 or 999},{i % 7},{'bad' if i % 9 > 5 else 'good'}" for i in range(180)]
    file = write("t.csv", "late,other,risk", rows)
    run("rules", file, "--target", "risk", "--missing", code, "--save", "m.json")
    result = predictions(
        "m.json", write("new.csv", "id,late", ["999,999", "2,998"]), "--keep", "id"
    )
    assert result[["id", "prediction"]].values.tolist() == [["999", "good"], ["2", "bad"]]
    frame = pd.DataFrame({"late": [999, 998], "other": 0})
    assert hs.load_rules("m.json").predict(frame).tolist() == ["good", "bad"]


def test_a_remembered_code_may_belong_to_a_name_with_an_equals_sign():
    rows = [f"{i % 9 * 10 or 999},{i % 9 > 5}" for i in range(180)]
    file = write("t.csv", "days>=due,y", rows)
    run("rules", file, "--target", "y", "--missing", "999", "--save", "m.json")
    assert predictions("m.json", file)["prediction"][0] == "False"


def test_a_model_remembers_that_na_is_a_name_and_that_numbers_wrap():
    rows = [f"{i % 48},{'NA' if i % 5 else ''},{i % 5 > 0 and i % 24 < 6}" for i in range(480)]
    options = "--text", "land", "--circular", "hour=24", "--wrap", "--save", "m.json"
    run("rules", write("t.csv", "hour,land,y", rows), "--target", "y", *options)
    result = predictions("m.json", write("new.csv", "hour,land", ["50,NA", "50,"]))
    assert result["prediction"].tolist() == ["True", "False"]


def test_a_model_remembers_the_positions_of_a_file_without_a_header():
    rows = [f"{'ep'[i % 2]},{'nf'[i % 2]},{'nf'[i % 3 % 2]},{'nf'[i % 5 % 2]}" for i in range(90)]
    file = write("t.data", rows[0], rows[1:])
    run("rules", file, "--target", "1", "--header-row", "0", "--save", "m.json")
    for first, second in ("f,n,n", "n,f,f"), ("?,f,n,n", "?,n,f,f"), ("column2,z", "f,n\nn,f"):
        result = predictions("m.json", write("new.data", first, [second]))
        assert result["prediction"].tolist() == ["p", "e"]
    short = write("new.data", "f,n,n", [])
    assert "taken for the target" in run("predict", "m.json", short, "--header-row", "0").stderr
    assert "needs all 4" in run("predict", "m.json", write("x", "f,n", []), fails=True).stderr


@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        ("%Y-%m-%d", []),
        ("%d/%m/%Y", []),
        ("%m/%d/%Y", []),
        ("%d/%m/%y", ["--time-format", "%d/%m/%y"]),
    ],
)
def test_dates_are_ordered_and_the_model_remembers_how_they_are_written(pattern, options):
    days = pd.date_range("2023-07-25", periods=60).repeat(5)
    table = pd.DataFrame({"opened": days.strftime(pattern), "age": np.arange(300) % 7})
    report, notes = report_on(
        table.assign(churn=days >= "2023-09-01"), "--save", "m.json", *options
    )
    assert [rule["text"].split(" then")[0] for rule in report["rules"]] == [
        "if opened >= 2023-09-01"
    ]
    assert (report["accuracy"] > 0.97, notes) == (True, "")
    either_way = pd.to_datetime(["2023-10-02", "2023-02-10"]).strftime(pattern)
    result = predictions("m.json", write("new.csv", "opened,z", [f"{day},1" for day in either_way]))
    assert result["prediction"].tolist() == ["True", "False"]


def test_dates_that_read_two_ways_stop_until_an_option_settles_them():
    rows = [f"1/{i % 12 + 1}/2024,{i % 12 > 8}" for i in range(120)]
    command = "rules", write("t.csv", "day,y", rows), "--target", "y"
    assert "--time-format" in run(*command, fails=True).stderr
    assert "day >= 2024-10-01" in run(*command, "--time-format", "%d/%m/%Y").stdout
    run(*command, "--time-format", "%d/%m/%Y", "--save", "m.json")
    american = "m.json", write("new.csv", "day,z", ["12/1/24,1", "1/12/24,1"])
    assert "--time-format" in run("predict", *american, fails=True).stderr
    result = predictions(*american, "--time-format", "%m/%d/%y")
    assert result["prediction"].tolist() == ["True", "False"]
    assert "each part once" in run(*command, "--time-format", "%d/%d/%Y", fails=True).stderr
    assert "day in {" in run(*command, "--text", "day").stdout
    assert "No column" in run(*command, "--text", "day", "--time-format", "%Y", fails=True).stderr


def test_evenly_spaced_doses_are_kept():
    table = pd.DataFrame({"dose": range(0, 500, 10), "temp": np.arange(50) % 3})
    report, notes = report_on(table.assign(y=table["dose"] > 250))
    assert (columns_of(report), report["accuracy"] > 0.9, notes) == ({"dose"}, True, "")


def test_an_identifier_is_left_out_aloud_and_used_on_request():
    table = pd.DataFrame({"n": range(1, 61), "x": np.arange(60) % 3, "y": np.arange(60) < 30})
    for options in [], ["--where", "x>0"]:
        report, notes = report_on(table, *options)
        assert (report["identifier_columns"], columns_of(report)) == (["n"], set())
        assert "pass --use n" in notes
    report, notes = report_on(table, "--use", "N")
    assert (columns_of(report), report["accuracy"] > 0.9, notes) == ({"n"}, True, "")


def test_copies_of_a_row_do_not_flatter_the_accuracy():
    rng = np.random.default_rng(0)
    once = pd.DataFrame(rng.normal(size=(100, 5)).round(2), columns=list("abcde"))
    table = pd.concat([once.assign(y=rng.integers(2, size=100))] * 3)
    table.insert(0, "id", range(300))
    report, notes = report_on(table)
    assert report["accuracy"] < 0.65
    assert "--group" not in notes


def test_a_patients_visits_are_held_out_together():
    rng = np.random.default_rng(0)
    patient = np.arange(600) // 6
    visits = rng.normal(size=(100, 5))[patient] + rng.normal(0, 0.03, (600, 5))
    table = pd.DataFrame(visits.round(3), columns=list("abcde"))
    table = table.assign(patient=patient, y=rng.integers(2, size=100)[patient])
    assert "pass --group patient" in report_on(table, "--ignore", "patient")[1]
    report, notes = report_on(table, "--group", "patient")
    assert (report["accuracy"] < 0.65, notes) == (True, "")
    assert "patient" not in columns_of(report)


def test_a_rare_class_is_ranked_though_it_never_wins():
    rng = np.random.default_rng(0)
    age = rng.integers(20, 90, 1500)
    table = pd.DataFrame({"age": age, "event": 1 * (rng.random(1500) < 0.005 + 0.2 * (age >= 75))})
    report, _ = report_on(table, "--save", "m.json")
    assert report["recall"] == {"0": 1, "1": 0}
    assert 0.78 < report["auc"] < 0.92
    text = run("rules", "t.csv", "--target", "event").stdout
    assert f"AUC {report['auc']:.3f}" in text
    assert "--top 100 1" in text
    risks = predictions("m.json", "t.csv", "--probabilities").astype(float)
    assert np.allclose(risks["p_0"] + risks["p_1"], 1)
    assert risks["p_1"][age >= 76].mean() == pytest.approx(0.2, abs=0.05)
    top = predictions("m.json", "t.csv", "--top", "100", "1").astype(float)
    assert top["p_1"].tolist() == sorted(risks["p_1"], reverse=True)[:100]
    assert (age[top["row"].astype(int) - 2] >= 70).all()
    assert "ends in a tie" in run("predict", "m.json", "t.csv", "--top", "1", "1").stderr
    assert "'0', '1'" in run("predict", "m.json", "t.csv", "--top", "5", "yes", fails=True).stderr


def test_a_third_value_in_a_column_of_zeros_and_ones_is_mentioned():
    report, _ = report_on(
        pd.DataFrame({"sex": [0, 1, 1] * 20, "y": list("abb") * 20}), "--save", "m"
    )
    assert report["rules"][0]["text"].startswith("if sex is 0 then")
    assert report["rules"][0]["text"].endswith("(20 rows, 100.0% of them a)")
    assert "other than 0 and 1" in run("predict", "m", write("n", "sex,z", ["2,1"])).stderr


def test_a_model_of_the_first_release_is_applied():
    saved = str(Path(__file__).with_name("model-version-1.json"))
    new = write("new.csv", "hour,age,site", ["23,30,Zürich", "12,70,Oslo", "12,30,Oslo"])
    assert predictions(saved, new)["prediction"].tolist() == ["alarm", "check", "quiet"]


def in_a_process(code, *arguments):
    root = str(Path(hs.__file__).parents[1])
    start = f"import sys; sys.path.insert(0, {root!r}); from histsim.cli import main\n"
    program = [sys.executable, "-c", start + code, *arguments]
    return subprocess.Popen(program, stdout=subprocess.PIPE, text=True)


def test_the_commands_import_only_what_they_need():
    code = "main(standalone_mode=False); print(*sys.modules)"
    options = "--target", "species", "--circular", "petal_width=3", "--save", "m.json"
    for command, slow in (
        (["rules", IRIS, *options], {"sklearn", "matplotlib"}),
        (["predict", "m.json", IRIS], {"sklearn", "matplotlib", "scipy", "numba"}),
    ):
        loaded = in_a_process(code, *command).communicate()[0].splitlines()[-1].split()
        assert "pandas" in loaded
        assert not slow.intersection(loaded)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_does_not_wait_for_the_threads():
    code = """
import signal, time
from histsim.analyses import folds
from histsim.rules.voting.rule_learner import RuleLearner
signal.signal(signal.SIGINT, signal.default_int_handler)
folds._ROWS_FOR_THREADS = 0
RuleLearner.fit = lambda *_: (print("busy", flush=True), time.sleep(60))
main()
"""
    with in_a_process(code, "rules", IRIS, "--target", "species", "--save", "m.json") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) != 0
    assert not list(Path().iterdir())


def test_uci_files_as_they_come(shared):
    file = str(shared / "data/uci/iris.data")
    report = json.loads(run("rules", file, "--target", "5", "--format", "json").stdout)
    assert report["n_rows"] == 150
    assert report["accuracy"] > 0.9
