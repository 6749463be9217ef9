import json
import os
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from histsim.cli import main
from histsim.runner import parameters, runs
from histsim.study import ledger
from histsim.study.paths import ROOT

HOSTILE = '=1+1 <script>alert("$x$")</script> ../a {b} 風\\'


def write_notebook(name, defaults, code):
    cells = [
        new_markdown_cell(f"# {name}\n$x^2$, [this]({name}.ipynb) and [that](../docs/api.md)"),
        new_code_cell(defaults, metadata={"tags": ["parameters"]}),
        new_code_cell("import pandas as pd\nfrom histsim.study import show\n" + code),
    ]
    nbformat.write(new_notebook(cells=cells), f"notebooks/{name}.ipynb")


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    """A checkout with one small notebook, on a machine that has only the embedded sets."""
    (tmp_path / "checkout/notebooks").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "checkout")
    monkeypatch.delenv("HISTSIM_DATA", raising=False)
    monkeypatch.setenv("HISTSIM_CACHE", str(tmp_path / "cache"))
    Path("data").mkdir()
    Path("data/catalogue.toml").touch()
    code = 'print(label)\nshow.table(pd.DataFrame({label: [1 / seed]}), "toy")'
    write_notebook("20-toy", 'seed = 1\nlabel = "x"\nfile = ""', code)


def reproduce(*arguments):
    return CliRunner().invoke(main, ["reproduce", *arguments], catch_exceptions=False)


def snapshot():
    files = (path for path in Path().rglob("*") if path.is_file() and path.parts[0] != "runs")
    return {path: path.read_bytes() for path in files}


def test_a_second_run_writes_the_same_bytes_whatever_kernels_the_user_has(tmp_path, monkeypatch):
    assert reproduce().exit_code == 0
    first = snapshot()
    assert first[Path("data/results/toy.csv")] == b"x\n1.000\n"
    (tmp_path / "kernels/python3").mkdir(parents=True)
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps({"argv": ["no-such-python"]}))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    assert reproduce("toy", "-p", "seed", "1").exit_code == 0
    assert snapshot() == first
    assert not any(os.fsencode(sys.prefix) in content for content in first.values())
    page = first[Path("report.html")].decode()
    assert "<msup>" in page and 'href="#20-toy">this' in page and "api.md" not in page


def test_changed_parameters_go_to_their_own_folder_and_text_stays_text():
    before = snapshot()
    assert reproduce("20", "-p", "seed", "4", "-p", "label", HOSTILE).exit_code == 0
    assert snapshot() == before
    (folder,) = Path("runs").iterdir()
    page = (folder / "report.html").read_text("utf-8")
    assert "0.250" in page and "not the reference run" in page
    assert "&lt;script&gt;" in page and "<script" not in page and "風" in page
    assert "<span>$</span>x<span>$</span>" in page
    assert (folder / "data/results/toy.csv").read_text("utf-8").startswith("\"'=1+1")


def test_a_failing_notebook_leaves_earlier_results_whole():
    write_notebook("21-broken", "n = 0", 'show.save("data/results/toy.csv", "half")\n1 / n')
    before = snapshot()
    result = reproduce()
    assert result.exit_code == 1
    assert "21-broken stopped" in result.stderr and "ZeroDivisionError" in result.stderr
    assert snapshot() == before


def test_a_result_never_replaces_the_input():
    Path("out/data/results").mkdir(parents=True)
    Path("out/data/results/toy.csv").write_text("mine")
    result = reproduce("--out", "out", "-p", "file", "out/data/results/toy.csv")
    assert "would replace the input" in result.stderr
    assert Path("out/data/results/toy.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "sead", "2"], "Did you mean seed?"),
        (["-p", "seed", "two"], "seed takes a value like 1"),
        (["-p", "file", "absent.csv"], "no file 'absent.csv'"),
        (["tyo"], "20-toy"),
        (["-p", "seed", "2", "--out", "."], "holds the reference results"),
        (["--out", "data/catalogue.toml/x"], "is a file"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(arguments, message):
    before = snapshot()
    result = reproduce(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert snapshot() == before


def test_offline_the_first_paper_is_whole_and_the_second_partial():
    for name in runs.TABLES:
        shutil.copy(ROOT / f"notebooks/{name}.ipynb", "notebooks")
    before = snapshot()
    assert "Missing data: transfusion" in reproduce("01", "02", "--strict").stderr
    result = reproduce("01", "02")
    assert result.exit_code == 0, result.stderr
    assert result.stderr.count("HISTSIM_DATA") == 1 and "Of 239 table cells" in result.stdout
    assert snapshot() == before
    rows = ledger.read(Path("runs/partial", ledger.PATH))
    ran = rows[rows.verdict != "not-run"]
    assert set(ran[ran.paper == "cuts"].row) == {"iris", "glass", "breast_cancer"}
    assert ran.equals(ledger.read(ROOT / ledger.PATH).loc[ran.index])
    assert (ran.paper == "circular").sum() == len(ledger.published("circular"))


@pytest.mark.parametrize(
    ("text", "default", "value"),
    [
        ("iris, glass", [], ["iris", "glass"]),
        ("[1, 2.5]", [1.0], [1.0, 2.5]),
        ("No", True, False),
        ("1e3", "", "1e3"),
    ],
)
def test_a_value_takes_the_type_of_its_default(text, default, value):
    assert parameters.parse("name", text, default) == value
