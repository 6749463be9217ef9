"""The committed notebooks, figures, report and documents agree with each other."""

import re
import shutil
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path

import nbformat
import pytest
import yaml

import histsim as hs
from histsim.runner import report
from histsim.study import ledger

ROOT = Path(__file__).parents[1]
NOTEBOOKS = {
    path.stem: nbformat.read(path, as_version=4) for path in sorted(ROOT.glob("notebooks/*.ipynb"))
}


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def text_of(path):
    return (ROOT / path).read_text("utf-8")


def change_a_number(notebook):
    table = next(out.data for out in outputs(notebook) if "0.9375" in str(out.get("data")))
    table["text/plain"] = table["text/plain"].replace("0.9375", "0.9376")


def strip_outputs(notebook):
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None


@pytest.mark.parametrize(
    ("damage", "status", "message"),
    [(id, 0, "passed"), (change_a_number, 1, "0.9376"), (strip_outputs, 1, "without its outputs")],
)
def test_the_notebook_checks_bite(tmp_path, damage, status, message):
    notebook = nbformat.read(ROOT / "notebooks/01-circular-tables.ipynb", as_version=4)
    damage(notebook)
    nbformat.write(notebook, tmp_path / "copy.ipynb")
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    command = [sys.executable, "-m", "pytest", "-x", "copy.ipynb"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert run.returncode == status
    assert message in run.stdout


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_stored_from_a_clean_reference_run(name):
    notebook = NOTEBOOKS[name]
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert not [output for output in outputs(notebook) if output.get("name") == "stderr"]
    assert "not-the-reference" not in [cell.id for cell in notebook.cells]


def test_the_figures_are_those_in_the_notebooks_and_include_all_17():
    shown = {
        output.data["text/plain"]: output.data["image/svg+xml"]
        for notebook in NOTEBOOKS.values()
        for output in outputs(notebook)
        if "image/svg+xml" in output.get("data", {})
    }
    files = {f"figures/{path.name}": text_of(path) for path in ROOT.glob("figures/*")}
    assert sorted(shown) == sorted(files)
    assert [name for name in shown if shown[name] != files[name]] == []
    numbered = sorted(re.findall(r"figures/((?:circular|cuts)-\d\d)-", " ".join(files)))
    counts = {"circular": 5, "cuts": 12}
    assert numbered == [f"{paper}-{n + 1:02}" for paper in counts for n in range(counts[paper])]


@pytest.mark.parametrize("stored", [True, False])
def test_the_report_holds_every_output_and_needs_no_network(stored):
    page = text_of("report.html") if stored else report.render(NOTEBOOKS)
    tables = [
        out.data.get("text/html", "")
        for n in NOTEBOOKS.values()
        for out in outputs(n)
        if "data" in out
    ]
    assert all(table in page for table in tables)
    assert "<script" not in page and "<link" not in page and "<math" in page
    assert all(source.startswith("data:") for source in re.findall(r' src="([^"]*)', page))
    assert set(re.findall(r'href="#([^"]*)', page)) == set(NOTEBOOKS)


def test_the_readme_gives_the_ledgers_totals():
    headline = ledger.headline(ledger.read(ROOT / ledger.PATH))
    assert headline in " ".join(text_of("README.md").split())


def test_the_readme_gives_the_fair_tests_accuracies():
    accuracy = ledger.read(ROOT / "data/results/fair-test.csv").set_index("method").accuracy
    rows = re.findall(r"^\| `?([^|`]+)`? \| ([\d.]+ ± [\d.]+) \|", text_of("README.md"), re.M)
    assert len(rows) > 3 and dict(rows).items() <= accuracy.to_dict().items()


def test_links_between_files_lead_somewhere():
    pages = {path: text_of(path) for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
    for name, notebook in NOTEBOOKS.items():
        prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
        pages[ROOT / "notebooks" / name] = "\n".join(prose)
    links = [
        (p, link) for p, text in pages.items() for link in re.findall(r"\]\(([^):#]+)[)#]", text)
    ]
    assert links and [(p.name, link) for p, link in links if not (p.parent / link).exists()] == []


def test_the_api_page_lists_every_public_name():
    assert [name for name in hs.__all__ if f"hs.{name}" not in text_of("docs/api.md")] == []
    assert all(getattr(hs, name) for name in hs.__all__)


def test_environment_yml_has_the_dependencies_of_pyproject_toml():
    project = tomllib.loads(text_of("pyproject.toml"))["project"]
    *conda, pip = yaml.safe_load(text_of("environment.yml"))["dependencies"]
    listed = {name.replace("matplotlib-base", "matplotlib") for name in [*conda, *pip["pip"]]}
    wanted = {*project["dependencies"], *chain(*project["optional-dependencies"].values())}
    wanted = {name for name in wanted if ";" not in name}  # conda has a numba for every platform
    assert listed == wanted | {f"python{project['requires-python']}", "pip", "-e ."}
    assert yaml.safe_load(text_of("CITATION.cff"))["version"] == project["version"]


def test_the_import_and_the_help_load_no_heavy_library():
    code = "import sys, histsim.cli; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
