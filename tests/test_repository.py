"""The committed notebooks, figures, report and documents agree with each other."""

import re
import shutil
import subprocess
import sys
import tomllib
from itertools import chain, pairwise
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
import yaml

import histsim as hs
from histsim.runner import parameters, report
from histsim.study import chapters, inputs, ledger

ROOT = Path(__file__).parents[1]
NOTEBOOKS = {
    path.stem: nbformat.read(path, as_version=4) for path in sorted(ROOT.glob("notebooks/*.ipynb"))
}


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def text_of(path):
    return (ROOT / path).read_text("utf-8")


def shown(kind):
    """Every table or figure of the notebooks, as its metadata and its output's data."""
    every = [output for notebook in NOTEBOOKS.values() for output in outputs(notebook)]
    described = [(out.get("metadata", {}).get("histsim", {}), out.get("data")) for out in every]
    return [(about, data) for about, data in described if about.get("kind") == kind]


def prose(notebook):
    written = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    computed = [output.get("data", {}).get("text/markdown", "") for output in outputs(notebook)]
    return re.sub(r"(?s)```.*?```", "", "\n".join(written + computed))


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
    assert inputs.NOT_THE_REFERENCE not in prose(notebook)
    assert "injected-parameters" not in nbformat.writes(notebook)


def test_the_reference_parameters_are_those_of_the_notebooks():
    cells = {chapters.short_name(name): parameters.defaults(nb) for name, nb in NOTEBOOKS.items()}
    references = {path.stem: inputs.reference(path.stem) for path in inputs.REFERENCES.iterdir()}
    assert set(references) <= set(cells)
    for name in chain(*chapters.PARTS.values()):  # repr tells 1 from 1.0
        assert repr(sorted(cells[name].items())) == repr(sorted(references.get(name, {}).items()))


def test_every_notebook_with_inputs_settles_them_under_its_own_name():
    for stem, notebook in NOTEBOOKS.items():
        name, code = chapters.short_name(stem), "\n".join(cell.source for cell in notebook.cells)
        if name in chapters.READS or (inputs.REFERENCES / f"{name}.toml").exists():
            assert f'inputs.settle("{name}", globals())' in code, stem


def test_each_chapter_links_to_the_next_in_reading_order():
    stems = {chapters.short_name(stem): stem for stem in NOTEBOOKS}
    order = [stems[name] for name in chain(*chapters.PARTS.values())]
    assert set(chain(*chapters.READS.values())) <= set(stems)
    assert [a for a, b in pairwise(order) if f"]({b}.ipynb" not in prose(NOTEBOOKS[a])] == []


def test_tables_have_captions_and_figures_alt_texts_of_their_own():
    assert shown("table") and shown("figure")
    assert [data["text/plain"][:80] for about, data in shown("table") if not about["caption"]] == []
    repeated = [a["anchor"] for a, data in shown("figure") if data["text/plain"] == a["caption"]]
    assert repeated == []


def test_the_figures_are_those_in_the_notebooks_and_include_all_17():
    drawn = {
        about["anchor"].replace("figure-", "figures/", 1) + ".svg": data["image/svg+xml"]
        for about, data in shown("figure")
    }
    files = {f"figures/{path.name}": text_of(path) for path in ROOT.glob("figures/*.svg")}
    assert sorted(drawn) == sorted(files)
    assert [name for name in drawn if drawn[name] != files[name]] == []
    numbered = sorted(re.findall(r"figures/((?:circular|cuts)-\d\d)-", " ".join(files)))
    counts = {"circular": 5, "cuts": 12}
    assert numbered == [f"{paper}-{n + 1:02}" for paper in counts for n in range(counts[paper])]


@pytest.mark.parametrize("stored", [True, False])
def test_the_report_holds_every_output_and_needs_no_network(stored):
    page = text_of("report.html") if stored else report.render(NOTEBOOKS)
    assert all(data["text/html"] in page for _, data in shown("table"))
    assert page.count("<img ") == len(shown("figure"))
    assert "<script" not in page and "<link" not in page and "<math" in page
    assert all(source.startswith("data:") for source in re.findall(r' src="([^"]*)', page))
    ids = re.findall(r'<[^<>]* id="([^"]*)', page)
    assert len(ids) == len(set(ids))
    assert set(NOTEBOOKS) < set(map(unquote, re.findall(r'href="#([^"]*)', page))) <= set(ids)


def test_links_into_a_chapter_lead_to_a_section_a_table_or_a_figure():
    ids = set(re.findall(r'<[^<>]* id="([^"]*)', report.render(NOTEBOOKS)))
    astray = [
        (name, place)
        for name, notebook in NOTEBOOKS.items()
        for chapter, place in re.findall(r"\]\((?:([\w-]+)\.ipynb)?#([^)]+)\)", prose(notebook))
        if ids.isdisjoint([place, f"{chapter or name}-{report.slug(unquote(place))}"])
    ]
    assert astray == []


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
        pages[ROOT / "notebooks" / name] = prose(notebook)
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
