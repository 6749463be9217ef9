"""What the tests, the doctests and the notebooks' checks have in common."""

import ast
import os
import shutil
import sys
from pathlib import Path
from symtable import symtable
from types import SimpleNamespace
from unittest import mock

import joblib
import nbformat
import pytest
from hypothesis import settings

from histsim.runner import parameters
from histsim.settings import as_parameter, spell
from histsim.study import datasets

os.environ["HISTSIM_OFFLINE"] = "1"
os.environ.pop("HISTSIM_OUTPUT", None)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).parents[1] / "shared"
NO_SHARED = "needs the ../shared folder"
TAKE_GIVEN = """
assert set(_given) <= set(globals()), "There is no such parameter"
globals().update(_given)"""


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout, which only the developers have."""
    if not SHARED.is_dir():
        pytest.skip(NO_SHARED)
    return SHARED


@pytest.fixture(scope="session")
def defined_in():
    """A notebook's imports, functions and constants in capitals, without running its experiment."""

    def load(name):
        names = {}
        for each in ast.parse("\n".join(cell.source for cell in code_cells(name))).body:
            constant = isinstance(each, ast.Assign) and ast.unparse(each.targets[0]).isupper()
            if constant or isinstance(each, ast.Import | ast.ImportFrom | ast.FunctionDef):
                exec(ast.unparse(each), names)
        return SimpleNamespace(**names)

    return load


def code_cells(name):
    (path,) = Path(__file__).parent.glob(f"notebooks/??-{name}.ipynb")
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def cell_of(cells, mark):
    """The one cell with this tag, or else the one that assigns this name or defines it."""

    def defines(cell):
        symbols = symtable(cell.source, "cell", "exec").get_symbols()
        return any(each.get_name() == mark and each.is_assigned() for each in symbols)

    found = [c for c in cells if mark in c.metadata.get("tags", [])] or [*filter(defines, cells)]
    assert len(found) == 1, f"{len(found)} cells have the tag or define the name {mark!r}"
    return found[0]


class Run(dict):
    """A notebook's variables, with its named ``tables`` and ``figures`` and all ``text`` shown."""

    def __init__(self):
        super().__init__(__name__="chapter")
        self.tables, self.figures, self.text = {}, {}, ""

    def keep_table(self, frame, name, *_, **__):
        self.tables[name] = frame

    def keep_figure(self, drawing, name, *_, **__):
        self.figures[name] = drawing

    def keep_text(self, views, **_):
        self.text += views["text/plain"] + "\n"


def run_all(sources, names):
    for source in sources:
        exec(source, names)


@pytest.fixture(scope="session")
def run_notebook():
    """Runs a notebook's code in this process, as a reader who edits it would, and gives a ``Run``.

    A mark names a cell by a tag or by a name that it defines. An edit is ``(mark, old, new)``,
    or ``(mark, source)`` for the whole cell. ``until`` marks the last cell to run, and ``only``
    lists the marks of the only ones. Cells tagged ``finding`` run only with ``findings=True``.
    ``runner`` is given the cells' sources and the ``Run``, for a test that runs them its own way.
    """

    def run(name, /, *edits, until=None, only=None, findings=False, runner=run_all, **given):
        cells = code_cells(name)
        last = cell_of(cells, until) if until else cells[-1]
        chosen = [cell_of(cells, mark) for mark in only] if only else cells[: cells.index(last) + 1]
        for cell, change in [(cell_of(cells, mark), change) for mark, *change in edits]:
            old, new = change if len(change) == 2 else (cell.source, *change)
            assert cell.source.count(old) == 1, f"{old!r} is not once in:\n{cell.source}"
            cell.source = cell.source.replace(old, new)
        names, sources = Run(), []
        for cell in chosen:
            tags = cell.metadata.get("tags", [])
            if "parameters" in tags:
                names["_given"] = given
                sources.append(f"{cell.source}\n{TAKE_GIVEN}")
            elif findings or "finding" not in tags:
                sources.append(cell.source)
        with (
            joblib.parallel_config("sequential"),
            mock.patch.object(sys, "path", [*sys.path, str(Path.cwd())]),
            mock.patch("histsim.study.show.save_table", names.keep_table),
            mock.patch("histsim.study.show.figure", names.keep_figure),
            mock.patch("histsim.study.show.display", names.keep_text),
            mock.patch("histsim.study.notices.display", names.keep_text),
        ):
            runner(sources, names)
        return names

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", "--no-first-run"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="session")
def ten_sets():
    return load_or_skip()


@pytest.fixture(autouse=True)
def _no_notebooks_spelling_outlasts_a_test():
    yield
    spell(as_parameter)


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _doctests_write_to_scratch(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("in_scratch")


def load_or_skip():
    tables = datasets.gather(datasets.PAPER_SETS)[0]
    if missing := [name for name in datasets.PAPER_SETS if name not in tables]:
        pytest.skip(f"needs {', '.join(missing)}, which `histsim reproduce` downloads")
    return tables


def pytest_collection_modifyitems(items):
    """Skip the notebooks whose data is absent."""
    cells = [item for item in items if hasattr(item, "cell")]
    for notebook in {cell.parent for cell in cells}:
        notebook.skip_compare += ("image/png",)  # drawings differ between matplotlib's versions
        if "sets" in parameters.defaults(notebook.nb):
            try:
                load_or_skip()
            except pytest.skip.Exception as reason:
                notebook.add_marker(pytest.mark.skip(reason=str(reason)))


def pytest_runtest_call(item):
    # Left alone, nbval passes a cell that was stored without being run.
    if hasattr(item, "cell") and item.cell.execution_count is None:
        pytest.fail("This cell is stored without its outputs; run `histsim reproduce`.")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    """In CI a skipped test fails, unless all that it lacks is the developers' folder."""
    report = yield
    if os.environ.get("CI") and report.skipped and NO_SHARED not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"CI allows no skips: {report.longrepr}"
    return report
