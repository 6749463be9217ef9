"""The committed notebooks, figures, report and documents agree with each other."""

import re
import shutil
import subprocess
import sys
import tomllib
from decimal import Decimal
from itertools import chain, pairwise, product
from pathlib import Path
from urllib.parse import unquote

import nbformat
import papermill
import pytest
import yaml
from markdown_it import MarkdownIt

import histsim as hs
from histsim.runner import cells, findings, parameters, report
from histsim.study import chapters, inputs, notices

ROOT = Path(__file__).parents[1]
NOTEBOOKS = {
    path.stem: nbformat.read(path, as_version=4) for path in sorted(ROOT.glob("notebooks/*.ipynb"))
}
FIGURES = list(ROOT.glob("figures/*.svg"))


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
    notebook = nbformat.read(ROOT / "notebooks/02-circular-tables.ipynb", as_version=4)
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
    assert notices.NOT_THE_REFERENCE not in prose(notebook)
    assert "injected-parameters" not in nbformat.writes(notebook)
    assert ("parameters" in [cell.id for cell in notebook.cells]) == (
        "parameters" in chain(*map(cells.tags, notebook.cells))
    )


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_findings_are_labelled_and_agree_with_the_outputs(name):
    assert list(findings.failures(NOTEBOOKS[name])) == []
    for cell in NOTEBOOKS[name].cells:
        if cell.cell_type == "markdown":
            named = cell.source.startswith("**Finding")
            assert named == findings.is_finding(cell), cell.source
            assert cell.source == (findings.marked if named else findings.unmarked)(cell.source)


def test_few_findings_with_a_wrong_last_digit_would_pass():
    passes = []
    for prose, rows in chain(*map(findings.with_evidence, NOTEBOOKS.values())):
        for number, step in product(findings.NUMBER.finditer(prose), (-1, 1)):
            right = findings.value_of(number[0])
            wrong = right + Decimal(step).scaleb(right.as_tuple().exponent)
            misquoted = f"{prose[: number.start()]}{wrong:f}{prose[number.end() :]}"
            passes.append(not any(findings.unsupported(misquoted, rows)))
    assert sum(passes) <= len(passes) / 8


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_papermill_sees_every_parameter(name):
    seen = papermill.inspect_notebook(ROOT / f"notebooks/{name}.ipynb")
    assert list(seen) == list(parameters.defaults(NOTEBOOKS[name]))


def test_the_reference_parameters_are_those_of_the_notebooks():
    given = {chapters.short_name(name): parameters.defaults(nb) for name, nb in NOTEBOOKS.items()}
    references = {path.stem: inputs.reference(path.stem) for path in inputs.REFERENCES.iterdir()}
    assert set(references) <= set(given)
    for name in given:  # repr tells 1 from 1.0
        assert repr(sorted(given[name].items())) == repr(sorted(references.get(name, {}).items()))


def test_every_notebook_with_inputs_settles_them_under_its_own_name():
    for stem, notebook in NOTEBOOKS.items():
        name, code = chapters.short_name(stem), "\n".join(cell.source for cell in notebook.cells)
        if name in chapters.READS or (inputs.REFERENCES / f"{name}.toml").exists():
            assert f'inputs.settle("{name}", globals())' in code, stem


def test_each_chapter_links_to_the_next_in_reading_order():
    stems = {chapters.short_name(stem): stem for stem in NOTEBOOKS}
    assert set(chain(chapters.PARTS, *chapters.READS.values())) <= set(stems)
    assert [a for a, b in pairwise(NOTEBOOKS) if f"]({b}.ipynb" not in prose(NOTEBOOKS[a])] == []


def test_tables_have_captions_and_figures_alt_texts_of_their_own():
    assert shown("table") and shown("figure")
    assert [data["text/plain"][:80] for about, data in shown("table") if not about["caption"]] == []
    repeated = [a["anchor"] for a, data in shown("figure") if data["text/plain"] == a["caption"]]
    assert repeated == []


def test_the_figures_are_those_in_the_notebooks_and_include_all_17():
    assert all("image/png" in data and "image/svg+xml" not in data for _, data in shown("figure"))
    drawn = [about["anchor"].replace("figure-", "figures/", 1) for about, _ in shown("figure")]
    files = [f"figures/{path.stem}" for path in ROOT.glob("figures/*.svg")]
    assert sorted(drawn) == sorted(files)
    numbered = sorted(re.findall(r"figures/((?:circular|cuts)-\d\d)-", " ".join(files)))
    counts = {"circular": 5, "cuts": 12}
    assert numbered == [f"{paper}-{n + 1:02}" for paper in counts for n in range(counts[paper])]


@pytest.mark.parametrize("stored", [True, False])
def test_the_report_holds_every_output_and_needs_no_network(stored):
    page = text_of("report.html") if stored else report.render(NOTEBOOKS, FIGURES)
    assert all(data["text/html"] in page for _, data in shown("table"))
    assert ".ipynb" not in " ".join(re.findall(r' href="([^"]*)', page))
    assert page.count('src="data:image/svg+xml') == len(shown("figure"))
    assert "<script" not in page and "<link" not in page and "<math" in page
    assert all(source.startswith("data:") for source in re.findall(r' src="([^"]*)', page))
    ids = re.findall(r'<[^<>]* id="([^"]*)', page)
    assert len(ids) == len(set(ids))
    assert set(NOTEBOOKS) < set(map(unquote, re.findall(r'href="#([^"]*)', page))) <= set(ids)


def anchors(markdown, as_on_github):
    """Those of the headings. JupyterLab only joins the words; GitHub also drops most marks."""
    tokens = MarkdownIt().parse(markdown)
    lines = [line.children for start, line in pairwise(tokens) if start.type == "heading_open"]
    words = ["".join(part.content for part in line).replace(" ", "-") for line in lines]
    return [re.sub(r"[^\w-]", "", each.lower()) for each in words] if as_on_github else words


def test_every_link_leads_to_a_file_and_arrives_at_a_heading():
    pages = {path: text_of(path) for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
    pages |= {ROOT / f"notebooks/{name}.ipynb": prose(book) for name, book in NOTEBOOKS.items()}
    headings = {path: anchors(text, path.suffix == ".md") for path, text in pages.items()}
    links = [
        (path, (path.parent / file).resolve() if file else path, unquote(place))
        for path, text in pages.items()
        for file, place in re.findall(r"\]\(([^):#\s]*)(?:#([^)]*))?\)", text)
    ]
    astray = [
        f"{path.name}: {target.name}#{place}"
        for path, target, place in links
        if not target.exists() or (place and headings.get(target, []).count(place) != 1)
    ]
    assert any(place for *_, place in links) and astray == []


def test_the_api_page_lists_every_public_name():
    assert [name for name in hs.__all__ if f"hs.{name}" not in text_of("docs/api.md")] == []
    assert all(getattr(hs, name) for name in hs.__all__)


def test_environment_yml_has_the_dependencies_of_pyproject_toml():
    project = tomllib.loads(text_of("pyproject.toml"))["project"]
    *conda, pip = yaml.safe_load(text_of("environment.yml"))["dependencies"]
    listed = {name.replace("-base", "").replace("_", "-") for name in [*conda, *pip["pip"]]}
    wanted = {*project["dependencies"], *chain(*project["optional-dependencies"].values())}
    wanted = {name for name in wanted if ";" not in name}  # conda has a numba for every platform
    assert listed == wanted | {f"python{project['requires-python']}", "pip", "-e ."}
    assert yaml.safe_load(text_of("CITATION.cff"))["version"] == project["version"]


def test_the_import_and_the_help_load_no_heavy_library():
    code = "import sys, histsim.cli; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
