import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import nbformat
import papermill
import psutil
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from histsim.cli import main
from histsim.runner import findings, parameters, results_folder, runs
from histsim.study import chapters, inputs, ledger
from histsim.study.paths import ROOT

LAUNCH = "import signal, histsim.cli as c; signal.signal(2, signal.SIG_DFL); c.main()"
COMMAND = [sys.executable, "-c", LAUNCH, "reproduce"]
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
    assert reproduce("toy", "-p", "seed", "4", "-p", "label", HOSTILE).exit_code == 0
    assert snapshot() == before
    (folder,) = Path("runs").iterdir()
    page = (folder / "report.html").read_text("utf-8")
    assert "<code>seed = 4</code>" in page and "0.250" in page and "not the reference run" in page
    assert "&lt;script&gt;" in page and "<script" not in page and "風" in page
    assert "<span>$</span>x<span>$</span>" in page
    assert (folder / "data/results/toy.csv").read_text("utf-8").startswith("\"'=1+1")


def test_a_failing_notebook_leaves_earlier_results_whole():
    write_notebook("21-broken", "n = 0", 'show.save("data/results/toy.csv", "half")\n1 / n')
    before = snapshot()
    result = reproduce()
    assert result.exit_code == 1
    assert "broken stopped" in result.stderr and "ZeroDivisionError" in result.stderr
    assert snapshot() == before


def test_a_result_never_replaces_the_input():
    assert reproduce("--out", "out").exit_code == 0
    result = reproduce("--out", "out", "-p", "seed", "2", "-p", "file", "out/data/results/toy.csv")
    assert "would replace the input" in result.stderr and "done" not in result.stderr
    assert Path("out/data/results/toy.csv").read_text() == "x\n1.000\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "sead", "2"], "Did you mean seed?"),
        (["-p", "seed", "two"], "`seed`: It takes a value like 1"),
        (["-p", "file", "absent.csv"], "`file`: There is no file"),
        (["-p", "file", "absent.csv"], f"checkout{os.sep}absent.csv"),
        (["-p", "seed", "1,2"], "`seed`: It takes a value like 1"),
        (["-p", "label", "a", "-p", "label", "b"], "-p label is given twice"),
        (["tyo"], "'tyo' is not a notebook. Choose from toy."),
        (["20"], "A number such as '20' names no notebook. Choose from toy."),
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


def test_the_name_decides_which_notebook_runs_whatever_number_precedes_it():
    write_notebook("02-other", "", "")
    assert "Running toy\n" in reproduce("02-toy").stderr
    write_notebook("21-toy", "", "")
    assert "21-toy.ipynb differ only in their numbers" in reproduce("other").stderr


def test_a_renumbered_chapter_is_never_doubled_in_an_earlier_folder_and_no_edit_is_lost():
    write_notebook("21-other", "", "")
    assert reproduce("--out", "out").exit_code == 0
    Path("notebooks/20-toy.ipynb").rename("notebooks/31-toy.ipynb")
    Path("notebooks/21-other.ipynb").rename("notebooks/30-other.ipynb")
    Path("out/notebooks/21-other.ipynb").write_text(
        edited := Path("out/notebooks/21-other.ipynb").read_text().replace("# 21-other", "# Mine")
    )
    refused = reproduce("--out", "out").stderr
    assert "21-other.ipynb has been edited" in refused and "done" not in refused
    assert reproduce("toy", "--out", "out").exit_code == 0
    assert sorted(p.name for p in Path("out/notebooks").iterdir()) == [
        "21-other.ipynb",
        "31-toy.ipynb",
    ]
    assert Path("out/notebooks/21-other.ipynb").read_text() == edited
    page = Path("out/report.html").read_text("utf-8")
    assert re.findall(r'<section id="(\d[^"]*)', page) == ["30-other", "31-toy"]


def test_offline_the_first_paper_is_whole_and_the_second_partial():
    for name in ("02-circular-tables", "07-cuts-tables"):
        shutil.copy(ROOT / f"notebooks/{name}.ipynb", "notebooks")
    before = snapshot()
    assert "Missing data: transfusion" in reproduce(*chapters.LEDGERS, "--strict").stderr
    result = reproduce(*chapters.LEDGERS)
    assert result.exit_code == 0, result.stderr
    assert result.stderr.count("HISTSIM_DATA") == 1 and "not-run" in result.stderr
    assert snapshot() == before
    rows = ledger.read(Path("runs/partial", ledger.PATH))
    ran = rows[rows.verdict != "not-run"]
    assert set(ran[ran.paper == "cuts"].row) == {"iris", "glass", "breast_cancer"}
    assert ran.equals(ledger.read(ROOT / ledger.PATH).loc[ran.index])
    assert (ran.paper == "circular").sum() == len(ledger.published("circular"))


def test_the_users_folder_reaches_the_kernel_and_its_workers_but_hides_no_library(monkeypatch):
    Path("mine.py").write_text("def cell(name):\n    return [{'text': open(name).read()}]")
    for library in ("pandas", "joblib", "random"):
        Path(f"{library}.py").write_text("raise SystemExit")
    Path("wine.csv").write_text("red")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    code = """
from histsim.study import grid
import mine
show.table(grid.run_grid(mine.cell, {"set": sets}), "read")"""
    write_notebook("21-grid", "sets = []", code)
    result = reproduce("grid", "-p", "sets", "wine.csv", "--out", "out", "--export")
    assert result.exit_code == 0, result.stderr
    assert Path("out/data/results/read.csv").read_text() == "set,text\nwine.csv,red\n"
    assert "wine.csv & red" in Path("out/tables/read.tex").read_text()


def test_a_figure_drawn_in_a_cell_is_shown_and_ignores_the_users_settings():
    code = "import matplotlib.pyplot as plt\nprint(plt.plot([1, 2])[0].get_linewidth())"
    write_notebook("21-plot", "", code)
    Path("matplotlibrc").write_text("lines.linewidth: 9\nno.such.key: 1")
    assert reproduce("plot").exit_code == 0
    printed, drawn = nbformat.read("notebooks/21-plot.ipynb", 4).cells[-1].outputs
    assert printed.text == "1.5\n" and "image/png" in drawn.data


def test_the_kernel_has_the_users_python_path(monkeypatch):
    Path("mine.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()), prepend=os.pathsep)
    write_notebook("21-path", "", "import mine")
    assert reproduce("path").exit_code == 0


def test_the_index_knows_of_a_changed_run_and_never_outlasts_what_it_read():
    tables = SETTLE.format("circular-tables")
    write_notebook("02-circular-tables", usual("circular-tables"), tables)
    code = """
print(changed, show.result_path("fair-test").is_file())
print(len(pd.read_csv(show.result_path("ledger"))))"""
    write_notebook("00-index", "", SETTLE.format("index") + code)
    result = reproduce("index", "-p", "seed", "7", "--out", "out")
    assert result.exit_code == 0, result.stderr
    notice, printed = nbformat.read("out/notebooks/00-index.ipynb", 4).cells[-1].outputs
    assert "changed results of: `circular-tables`" in notice.data["text/markdown"]
    assert printed.text == "{'circular-tables'} False\n0\n"
    assert reproduce("circular-tables", "-p", "seed", "8", "--out", "out").exit_code == 0
    assert not Path("out/notebooks/00-index.ipynb").exists()
    assert 'id="00-index"' not in Path("out/report.html").read_text("utf-8")


SETTLE = "from histsim.study import inputs\nchanged = inputs.settle('{}', globals())\n"
THROUGH_PANDAS = "import io\nfrom histsim.study import ledger\nledger.read(io.StringIO())"


def usual(name):
    return "\n".join(f"{key} = {value!r}" for key, value in inputs.reference(name).items())


@pytest.mark.parametrize(
    ("code", "most_lines", "words"),
    [
        ("seed = 'two'\n" + SETTLE.format("circular-tables"), 2, "`seed`: It takes a value like 1"),
        (SETTLE.format("circular-tables") + "\n\nint('own code')", None, "own code"),
        (SETTLE.format("circular-tables") + "inputs.reference('absent')", 2, "absent.toml"),
        (SETTLE.format("circular-tables") + THROUGH_PANDAS, 2, "No columns"),
    ],
)
def test_only_a_mistake_in_the_users_own_code_gets_a_traceback(code, most_lines, words):
    write_notebook("21-error", usual("circular-tables"), code)
    assert words in reproduce("error").stderr.splitlines()[-1]
    with pytest.raises(papermill.PapermillExecutionError) as error:
        papermill.execute_notebook(
            "notebooks/21-error.ipynb", None, kernel_name="python3", progress_bar=False
        )
    lines = "".join(error.value.traceback).strip().splitlines()
    assert words in lines[-1] and (len(lines) <= most_lines if most_lines else len(lines) > 3)


def test_a_kernel_that_dies_is_reported_and_the_others_end_quietly():
    write_notebook("21-dies", "", "import os, time\ntime.sleep(2)\nos._exit(1)")
    write_notebook("22-slow", "", "import time\ntime.sleep(600)")
    result = subprocess.run([*COMMAND, "dies", "slow"], capture_output=True, text=True)
    assert result.stderr.splitlines() == [
        *("Running dies, slow", "Error: dies stopped, and nothing was written.", "Kernel died")
    ]


@pytest.mark.parametrize("edit", ["m: int = 12", "m += 4"])
def test_however_a_parameter_is_edited_the_reference_stays(edit):
    cell = usual("circular-tables") + "\n" + edit
    write_notebook("02-circular-tables", cell, SETTLE.format("circular-tables") + "print(m * m)")
    before = snapshot()
    assert reproduce("circular-tables").exit_code == 0 and snapshot() == before
    (page,) = Path("runs").glob("*/report.html")
    assert ">144\n" in page.read_text("utf-8")


@pytest.mark.parametrize(
    "own",
    [
        *("report.html", "data/results/ledger.csv", "notebooks/21-hidden.ipynb"),
        *("data/results/not-shown.csv", "tables/not-shown.tex", "data/results/only-for-2.csv"),
        "data/results/unseen.csv",
    ],
)
def test_a_users_own_file_stops_the_run_before_any_work(own):
    code = """
show.save_table(pd.DataFrame(), "not-shown")
show.save_table(pd.DataFrame(), "unseen")
if n > 1:
    show.table(pd.DataFrame(), f"only-for-{n}")"""
    write_notebook("21-hidden", "n = 1", code)
    Path("out", own).parent.mkdir(parents=True)
    Path("out", own).write_text("mine")
    before = snapshot()
    result = reproduce("--out", "out", "--export", "-p", "n", "2")
    assert f"{Path(own)} was not written here" in result.stderr and "done" not in result.stderr
    assert result.exit_code == 1 and snapshot() == before


def test_a_table_that_a_module_saves_is_foreseen_once_its_notebook_has_run():
    write_notebook("21-saves", "", "show.save_table(pd.DataFrame([1]), chr(97))")
    assert reproduce("saves").exit_code == 0
    shutil.copytree("data/results", "out/data/results")
    refused = reproduce("saves", "--out", "out").stderr
    assert "a.csv was not written here" in refused and "done" not in refused


def test_every_stored_result_is_foreseen_even_without_a_record():
    for folder in ("data/results", "figures"):
        shutil.copytree(ROOT / folder, Path("out", folder), ignore=shutil.ignore_patterns("*.pdf"))
    foreseen = set(results_folder.SHARED)
    for path in ROOT.glob("notebooks/*.ipynb"):
        foreseen |= {*results_folder.at_risk(Path("out"), path.stem, nbformat.read(path, 4), False)}
    stored = {path.relative_to("out").as_posix() for path in Path("out").rglob("*.*")}
    assert stored and stored - foreseen == set()


@pytest.mark.parametrize("export", [[], ["--export"]])
def test_a_folder_that_was_copied_without_its_record_is_the_users(export):
    assert reproduce("--out", "out", "--export").exit_code == 0
    shutil.copytree("out", "copy", ignore=shutil.ignore_patterns(results_folder.RECORD))
    Path("copy/tables/toy.tex").write_text("edited")
    before = snapshot()
    result = reproduce("--out", "copy", *export)
    assert "was not written here" in result.stderr and "done" not in result.stderr
    assert snapshot() == before


def test_an_edit_during_the_run_costs_neither_the_edit_nor_the_run():
    write_notebook("21-meanwhile", "", "open('out/report.html', 'w').write('edited')")
    Path("out").mkdir()
    result = reproduce("--out", "out")
    (spare,) = Path("runs").iterdir()
    assert result.exit_code == 1 and spare.name in result.stderr
    assert [path.read_text() for path in Path("out").iterdir()] == ["edited"]
    assert (spare / "data/results/toy.csv").is_file()


def test_a_fresh_clone_has_no_record_and_is_written_over():
    assert reproduce().exit_code == 0
    before = snapshot()
    Path(results_folder.RECORD).unlink()
    Path("data/results/toy.csv").write_text("git has the earlier one")
    assert reproduce().exit_code == 0 and snapshot() == before


def test_a_second_run_into_a_folder_leaves_nothing_stale_and_nothing_of_the_users_lost():
    code = "from matplotlib.figure import Figure\nshow.figure(Figure(), f'f{n}', 'A figure')"
    write_notebook("21-drawn", "n = 1", code + "\nshow.table(pd.DataFrame({'n': [n]}), 't')")
    assert reproduce("--out", "out", "--export").exit_code == 0
    Path("out/tables/mine.tex").write_text("mine")
    assert reproduce("drawn", "-p", "n", "2", "--out", "out").exit_code == 0
    files = {path.name for path in Path("out").glob("*/**/*.*") if path.suffix != ".ipynb"}
    assert files == {"f2.svg", "t.csv", "toy.csv", "toy.tex", "mine.tex"}
    page = Path("out/report.html").read_text("utf-8")
    assert 'id="20-toy"' in page and "data:image/svg+xml" in page and "image/png" not in page
    Path("out/data/results/t.csv").write_text("edited")
    refused = reproduce("drawn", "--out", "out").stderr
    assert "t.csv has been edited" in refused and "done" not in refused
    assert Path("out/data/results/t.csv").read_text() == "edited"


def with_parameters(source):
    return new_notebook(cells=[new_code_cell(source, metadata={"tags": ["parameters"]})])


@pytest.mark.parametrize(
    ("given", "receivers"), [({"sets": "a"}, ["many"]), ({"file": "a"}, ["one"]), ({}, None)]
)
def test_target_goes_with_the_table_that_was_named(given, receivers):
    notebooks = {"many": "sets = []\ntarget = ''", "one": "file = ''\ntarget = ''"}
    notebooks = {name: with_parameters(source) for name, source in notebooks.items()}
    settings = parameters.settings(notebooks, given | {"target": "y"})
    assert [name for name in settings if settings[name].changes] == (receivers or list(notebooks))


@pytest.mark.parametrize("edit", ["seed = 7", "seed = 3 + 4"])
def test_an_edited_parameters_cell_is_a_changed_run(edit):
    (setting,) = parameters.settings({"cuts-tables": with_parameters(edit)}, {}).values()
    assert list(setting.changes) == ["seed"] and not setting.injected


def test_a_result_that_cannot_be_written_leaves_all_the_others_as_they_were():
    Path("report.html").write_text("old")
    Path("data/results").mkdir()
    Path("data/results/toy.csv").touch(0o444)
    before = snapshot()
    assert "read-only" in reproduce().stderr
    assert snapshot() == before
    Path("report.html").chmod(0o444)
    result = reproduce()
    assert "report.html" in result.stderr and "done" not in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("stop", "on_sigterm"),
    [(signal.SIGINT, "DFL"), (signal.SIGTERM, "DFL"), (signal.SIGINT, "IGN")],
)
def test_a_signal_leaves_no_process_and_no_temporary_file(tmp_path, stop, on_sigterm):
    started, temporary = tmp_path / "started", tmp_path / "{temporary}"
    temporary.mkdir()
    code = f"""
import itertools, joblib, signal
joblib.Parallel(2)(joblib.delayed(abs)(n) for n in range(2))
signal.signal(signal.SIGTERM, signal.SIG_{on_sigterm})
open({str(started)!r}, "w").close()
sum(itertools.repeat(0))  # a loop in C, which never looks at signals"""
    write_notebook("21-slow", "", code)
    before = snapshot()
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([*COMMAND, "slow"], env=environment, stderr=subprocess.PIPE) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.1)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(stop)
        assert process.wait(30) == -stop and b"Traceback" not in process.stderr.read()
    assert len(descendants) >= 3  # the kernel and two workers
    psutil.wait_procs(descendants, timeout=3)  # joblib's tracker leaves once it has tidied up
    assert [p for p in descendants if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
    assert list(temporary.iterdir()) == [] and snapshot() == before


def with_findings(share):
    """Notebook 21, whose findings hold if ``share`` is a third."""
    write_notebook("21-found", "n = 1", f'show.table(pd.DataFrame({{"x": [n * {share}]}}), "x")')
    notebook = nbformat.read("notebooks/21-found.ipynb", 4)
    notebook.cells += [
        new_markdown_cell("**Finding:** it is 0.33.", metadata={"tags": ["finding"]}),
        new_code_cell(f"assert n * {share} < 0.4, 'it is small'", metadata={"tags": ["finding"]}),
        new_code_cell("print('the', 'end')"),
    ]
    nbformat.write(notebook, "notebooks/21-found.ipynb")


def test_findings_stand_only_in_the_reference_run():
    with_findings(1 / 3)
    assert reproduce("found", "--strict").exit_code == 0
    page, stored = Path("report.html").read_text("utf-8"), snapshot()
    assert "it is 0.33" in page and "In the reference run" not in page
    assert f"it is 0.33. {findings.MARK}" in Path("notebooks/21-found.ipynb").read_text()
    assert reproduce("found", "--strict").exit_code == 0 and snapshot() == stored
    assert reproduce("found", "--strict", "-p", "n", "3", "--out", "out").exit_code == 0
    page = Path("out/report.html").read_text("utf-8")
    assert "it is 0.33" not in page and "it is small" not in page and "the end" in page


def test_an_edited_step_gives_its_results_as_a_changed_run():
    with_findings(1 / 2)
    before = snapshot()
    refused = reproduce("found", "--strict")
    assert refused.exit_code == 1 and "the 0.33" in refused.stderr and not Path("runs").exists()
    result = reproduce("found")
    assert result.exit_code == 0 and snapshot() == before
    assert "the 0.33 of the finding" in result.stderr and "holds: it is small" in result.stderr
    page = Path("runs/edited/report.html").read_text("utf-8")
    assert "0.500" in page and "the end" in page and "not the reference run" in page
    assert "it is 0.33" not in page and "it is small" not in page


def test_cells_that_are_left_out_leave_the_page_and_a_changed_notebook_but_never_the_source():
    write_notebook("21-short", "n = 1", "show.leave_out('wind', 'unused')")
    notebook = nbformat.read("notebooks/21-short.ipynb", 4)
    notebook.cells += [
        new_markdown_cell("See [the airports](#Airports)."),
        new_markdown_cell("## Airports", metadata={"tags": ["wind"]}),
        new_code_cell("print('New' + 'ark')", metadata={"tags": ["other", "wind"]}),
    ]
    nbformat.write(notebook, "notebooks/21-short.ipynb")
    for folder, given, stays in [(".", [], True), ("out", ["-p", "n", "2"], False)]:
        assert reproduce("short", "--out", folder, *given).exit_code == 0
        page = Path(folder, "report.html").read_text("utf-8")
        assert "the airports" in page and "Airports" not in page and "Newark" not in page
        assert set(re.findall(r'href="#([^"]*)', page)) <= set(re.findall(r' id="([^"]*)', page))
        assert ("Newark" in Path(folder, "notebooks/21-short.ipynb").read_text()) == stays


def printed(folder, stem):
    return nbformat.read(Path(folder, f"notebooks/{stem}.ipynb"), 4).cells[-1].outputs[-1].text


def test_a_value_given_once_does_not_stay():
    cell = usual("circular-tables").replace("m = 8", "m = 12")
    write_notebook("02-circular-tables", cell, SETTLE.format("circular-tables") + "print(m)")
    before = snapshot()
    assert reproduce("circular-tables", "-p", "m", "8").exit_code == 0 and snapshot() == before
    (eight,) = Path("runs").glob("m-8-*")
    assert printed(eight, "02-circular-tables") == "8\n"
    shutil.copy(eight / "notebooks/02-circular-tables.ipynb", "notebooks")  # with the given value
    assert reproduce("circular-tables").exit_code == 0
    assert printed(*Path("runs").glob("m-12-*"), "02-circular-tables") == "12\n"


def test_a_chapter_of_ones_own_takes_values_whatever_its_usual_ones_are():
    cell = "limit = None\nn = 10**3\nsize = (3, 4)\nlabel = None\nsets = None"
    write_notebook("21-own", cell, "print([limit, n, *size, label])")
    given = "-p limit 5 -p n 2.5 -p size 5,6 -p label red"
    result = reproduce("own", "--out", "out", *given.split())
    assert result.exit_code == 0, result.stderr
    assert printed("out", "21-own") == "[5, 2.5, 5, 6, 'red']\n"


def test_sets_may_be_computed_in_their_cell():
    cell = usual("cuts-by-eye") + "\nsets = ['iris', 'glass'][:1]"
    write_notebook("08-cuts-by-eye", cell, SETTLE.format("cuts-by-eye") + "print(sets)")
    assert reproduce("cuts-by-eye", "--out", "out").exit_code == 0
    assert printed("out", "08-cuts-by-eye") == "['iris']\n"


def test_two_runs_that_end_together_both_reach_the_page_and_the_record(monkeypatch):
    def slowly(*arguments, **options):
        time.sleep(2)  # each has read the folder by now, unless it is kept waiting
        replace(*arguments, **options)

    replace = results_folder.replace
    monkeypatch.setattr(results_folder, "replace", slowly)
    for name in ("21-one", "22-two"):
        together = f"open('{name}.ready', 'w').close()\nwhile len(glob.glob('*.ready')) < 2: pass"
        write_notebook(name, "", f"import glob\n{together}")
    plans = [runs.Plan([name], {}, Path("out"), False, False) for name in ("one", "two")]
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(runs.run, plans, [lambda *_: None] * 2))
    page = Path("out/report.html").read_text("utf-8")
    assert re.findall(r'<section id="(\d[^"]*)', page) == ["21-one", "22-two"]
    assert {by for by, _ in results_folder.written(Path("out")).values()} == {"", "one", "two"}
    assert not Path("out", results_folder.LOCK).exists()


def test_a_lock_that_a_killed_run_left_is_named_and_costs_no_run(monkeypatch):
    monkeypatch.setattr(results_folder, "_PATIENCE", 0)
    Path(results_folder.LOCK).touch()
    before = snapshot()
    assert f"delete {results_folder.LOCK}" in reproduce().stderr and snapshot() == before
    assert len(list(Path("runs").glob("spare-*/data/results/toy.csv"))) == 1


def test_a_result_that_is_open_elsewhere_sends_the_run_to_a_spare_folder(monkeypatch):
    def as_on_windows(draft, target):
        if target == Path("out/data/results/toy.csv").resolve():
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    assert reproduce("--out", "out").exit_code == 0
    before, replace = snapshot(), Path.replace
    monkeypatch.setattr(Path, "replace", as_on_windows)
    result = reproduce("--out", "out", "-p", "seed", "4")
    (spare,) = Path("runs").iterdir()
    assert result.exit_code == 1 and "toy.csv" in result.stderr and spare.name in result.stderr
    assert (spare / "data/results/toy.csv").read_text() == "x\n0.250\n" and snapshot() == before


def test_a_users_study_gets_a_page_of_its_own_and_each_chapter_takes_its_parameters():
    Path("mine.csv").touch()
    for stem, following in [("10-fair-test", "11-controls"), ("11-controls", "12-claims")]:
        name = chapters.short_name(stem)
        write_notebook(stem, usual(name), SETTLE.format(name) + "print(classifier)")
        notebook = nbformat.read(f"notebooks/{stem}.ipynb", 4)
        notebook.cells.insert(
            1, new_markdown_cell(f"Next: [on to {following}]({following}.ipynb).")
        )
        nbformat.write(notebook, f"notebooks/{stem}.ipynb")
    given = "-p methods mine:chimerge,mine:ameva -p sets iris,mine.csv -p classifier tree"
    result = reproduce("fair-test", "controls", "--out", "out", *given.split())
    assert result.exit_code == 0, result.stderr
    assert printed("out", "10-fair-test") == printed("out", "11-controls") == "tree\n"
    page = Path("out/report.html").read_text("utf-8")
    assert page.count(">A study of chimerge and ameva on iris and mine.csv<") == 2
    assert page.count(f"by histsim {version('histsim')}") == 3 and "classifier = 'tree'" in page
    assert "on to 11-controls" in page and page.count("Next:") == 1
    assert not re.search("The cuts paper|two papers|reference run|Finding", page)
