import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from click.testing import CliRunner

import histsim as hs
from histsim.analyses import learning
from histsim.cli import main

IRIS = str(hs.datasets.path("iris"))


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, fails=False):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == fails, result.output
    return result


def write(name, header, rows):
    Path(name).write_text("\n".join([header, *rows, ""]), encoding="utf-8")
    return name


def predictions(*arguments):
    return pd.read_csv(io.StringIO(run("predict", *arguments).stdout), dtype=str)


def test_rules_then_predict_equal_the_library():
    table = hs.datasets.load("iris")
    model = hs.RuleClassifier().fit(table.iloc[:, :-1], table["species"])
    text = run("rules", IRIS, "--target", "Species", "--save", "m.json").stdout
    assert all(str(rule) in text for rule in model.rules_)
    assert "majority class   33.3%" in text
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


def test_accuracy_comes_from_rows_that_the_model_did_not_see():
    from sklearn.neighbors import KNeighborsClassifier

    X, y = pd.DataFrame({"x": range(100)}), pd.Series([0, 1] * 50)
    assert learning.scores(learning.held_out(KNeighborsClassifier(1), X, y))["accuracy"] < 0.3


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


def test_uci_files_as_they_come(shared):
    file = str(shared / "data/uci/iris.data")
    report = json.loads(run("rules", file, "--target", "5", "--format", "json").stdout)
    assert report["n_rows"] == 150
    assert report["accuracy"] > 0.9
