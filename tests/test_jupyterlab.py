"""The stored notebooks as a newcomer meets them: untrusted, in real JupyterLab on loopback."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from histsim.study.chapters import short_name

ROOT = Path(__file__).parents[1]
PATIENCE = 120_000  # milliseconds
SETTINGS = {
    "ServerApp": {"ip": "127.0.0.1", "open_browser": False},
    "LabApp": {
        "open_browser": False,
        "expose_app_in_browser": True,
        "news_url": "",
        "extension_manager": "readonly",
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    },
}
MAKE = [
    "make",
    "-f",
    ROOT / "Makefile",
    "-o",
    ".venv/.has-lab",
    f"BIN={Path(sys.executable).parent}",
]
OPEN = "async path => { await jupyterapp.commands.execute('docmanager:open', {path}) }"
IS_SHOWN = """path => {
    const shown = window.jupyterapp?.shell.currentWidget?.context;
    return shown?.path.endsWith(path) && shown.isReady && shown.model.toString().length > 0;
}"""

pytestmark = pytest.mark.skipif(not find_spec("jupyterlab"), reason="needs JupyterLab")


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    """The index as ``make lab`` opens it, for a user who trusts nothing."""
    desk = tmp_path_factory.mktemp("desk")
    for folder in ("notebooks", "data/results", "docs"):
        shutil.copytree(ROOT / folder, desk / folder)
    own = {f"JUPYTER_{kind}_DIR": str(desk / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    (desk / "CONFIG").mkdir()
    (desk / "CONFIG/jupyter_lab_config.json").write_text(json.dumps(SETTINGS))
    environment = os.environ | own | {"JUPYTER_TOKEN": secrets.token_hex()}
    server = subprocess.Popen([*MAKE, "lab"], cwd=desk, env=environment, start_new_session=True)
    try:
        while not any(desk.glob("RUNTIME/jpserver-*.html")):  # written after the .json
            assert server.poll() is None
            time.sleep(0.2)
        about = json.loads(next(desk.glob("RUNTIME/jpserver-*.json")).read_text())
        page = browser.new_page(viewport={"width": 1300, "height": 900})
        page.set_default_timeout(PATIENCE)
        page.goto(f"{about['url']}lab/tree/lab/00-index.ipynb?token={about['token']}")
        page.wait_for_function(IS_SHOWN, arg="-index.ipynb")
        yield page
        page.close()
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def front(page):
    """The notebook in front. Those in the other tabs count as visible too."""
    return page.locator(f'[id="{page.evaluate("jupyterapp.shell.currentWidget.id")}"]')


def open_chapter(page, name):
    (path,) = ROOT.glob(f"notebooks/??-{name}.ipynb")
    page.evaluate(OPEN, f"lab/{path.name}")
    page.wait_for_function(IS_SHOWN, arg=f"/{path.name}")


def scrolled_to(page, selector):
    """JupyterLab draws a cell only when it comes near the screen."""
    notebook = front(page).locator(".jp-WindowedPanel-outer")
    notebook.evaluate("frame => frame.scrollTop = 0")
    found = front(page).locator(f"{selector}:visible")
    for _ in range(100):
        page.wait_for_timeout(300)
        if found.count():
            break
        notebook.evaluate("frame => frame.scrollTop += 400")
    assert found.count(), selector
    return found.first


def test_opening_a_notebook_does_not_mark_it_as_changed(page):
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    page.wait_for_timeout(2000)
    assert page.evaluate("jupyterapp.shell.currentWidget.context.model.dirty") is False


def test_a_figure_is_drawn_although_the_notebook_is_not_trusted(page):
    figure = scrolled_to(page, ".jp-OutputArea img")
    assert figure.evaluate("async image => (await image.decode(), image.naturalWidth)") > 300
    cells = "[...jupyterapp.shell.currentWidget.context.model.cells]"
    assert page.evaluate(f"{cells}.some(cell => cell.outputs?.length && !cell.trusted)")


def test_a_link_to_a_table_arrives_at_its_heading(page):
    scrolled_to(page, 'a[href*="cuts-tables.ipynb"][href*="#Table-3"]').click()
    page.wait_for_function(IS_SHOWN, arg="-cuts-tables.ipynb")
    heading = front(page).get_by_role("heading", name="Table 3:")
    expect(heading).to_be_in_viewport(timeout=PATIENCE)


def test_a_link_in_a_tinted_cell_has_the_cells_ink_in_any_theme(page):
    open_chapter(page, "circular-tables")
    link = scrolled_to(page, 'td a[href*="note"]')
    colours = "link => [link, link.closest('td')].map(each => getComputedStyle(each).color)"
    assert link.evaluate(colours) == ["rgb(28, 35, 41)"] * 2


def test_each_link_to_a_file_opens_it(page):
    links = [
        (short_name(path.stem), file)
        for path in sorted(ROOT.glob("notebooks/*.ipynb"))
        for file in re.findall(r"\]\(\.\./([^)#]+)", path.read_text("utf-8"))
    ]
    assert "data/results/ledger.csv" in dict(map(reversed, links))
    for name, file in dict.fromkeys(links):
        open_chapter(page, name)
        scrolled_to(page, f'a[href*="{file}"]').click()
        page.wait_for_function(IS_SHOWN, arg=file)


def test_your_turn_is_reached_in_each_chapter_with_both_open(page):
    names = ["circular-by-hand", "cuts-by-hand"]
    for name in names:
        open_chapter(page, name)
        scrolled_to(page, 'h2:has-text("Your turn")')
    for name in names:
        open_chapter(page, name)
        scrolled_to(page, 'p a[href*="#Your-turn"]').click()
        heading = front(page).get_by_role("heading", name="Your turn")
        expect(heading).to_be_in_viewport(timeout=20_000)


def run_cells(page, count, old="", new=""):
    """Edit the parameters, run the first cells, and give the text of all that they show."""
    act = """async ([count, old, typed]) => {
        const panel = jupyterapp.shell.currentWidget;
        const cells = panel.content.widgets.filter(cell => cell.model.type === "code");
        const first = cells[0].model.sharedModel;
        first.setSource(first.getSource().replace(old, typed));
        await panel.sessionContext.ready;
        for (const cell of cells.slice(0, count)) {
            panel.content.activeCellIndex = panel.content.widgets.indexOf(cell);
            await jupyterapp.commands.execute("notebook:run-cell");
        }
        return JSON.stringify(cells.slice(0, count).map(cell => cell.model.outputs.toJSON()));
    }"""
    return page.evaluate(act, [count, old, new])


def test_a_misspelt_parameter_is_named_and_never_keeps_its_old_value(page):
    open_chapter(page, "matching-measures")
    count = 1 + next(
        at for at, cell in enumerate(code_of("matching-measures")) if "inputs.settle" in cell
    )
    assert "`seed = 3`" in run_cells(page, count, "seed = 0", "seed = 3")
    shown = run_cells(page, count, "seed = 3", "Seed = 7")
    assert "`seed`: It is spelt `Seed`" in shown and "reference run" not in shown
    assert "`seed = 7`" in run_cells(page, count, "Seed = 7", "seed = 7")


def code_of(name):
    (path,) = ROOT.glob(f"notebooks/??-{name}.ipynb")
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def test_copies_under_earlier_numbers_are_named_and_kept(tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    (tmp_path / "lab").mkdir()
    copies = {"00-index.ipynb": "edited", "99-cuts-tables.ipynb": "too", "02-mine.ipynb": "own"}
    for name, content in copies.items():
        (tmp_path / "lab" / name).write_text(content)
    refused = subprocess.run([*MAKE, "lab"], cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode and "numbers: lab/99-cuts-tables.ipynb\n" in refused.stderr
    assert {path.name: path.read_text() for path in tmp_path.glob("lab/*")} == copies
