"""The page of the stored notebooks in Chromium, on a desktop's screen and on a phone's."""

import shutil
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import sync_playwright

from histsim.runner import report

ROOT = Path(__file__).parents[1]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync", "--no-first-run"]
# For each frame that is wider than the screen, what `check` says of it after scrolling by `share`.
OVERFLOWING = """share => [...document.querySelectorAll(".table .scroll")]
    .filter(frame => frame.scrollWidth > frame.clientWidth + 1)
    .map(frame => {
        frame.scrollLeft = share * frame.scrollWidth;
        const edges = frame.getBoundingClientRect();
        const inView = cell => {
            const box = cell.getBoundingClientRect();
            return box.left >= edges.left - 1 && box.right <= edges.right + 1;
        };
        const kept = frame.querySelectorAll("tbody tr > :first-child, td.verdict");
        const hint = getComputedStyle(frame, "::before").display !== "none";
        return {id: frame.parentNode.id, hint, kept: [...kept].every(inView)};
    })"""


@pytest.fixture(scope="module", params=[1400, 390])
def opened(request, tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    file = tmp_path_factory.mktemp("page") / "report.html"
    stored = {path.stem: nbformat.read(path, 4) for path in ROOT.glob("notebooks/*.ipynb")}
    file.write_text(report.render(stored), "utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        page = browser.new_page(viewport={"width": request.param, "height": 844}, offline=True)
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(file.as_uri())
        yield page
        assert [url for url in asked if not url.startswith(("data:", file.as_uri()))] == []
        browser.close()


@pytest.fixture
def page(opened):
    opened.evaluate("scrollTo(0, 0)")
    return opened


def on_screen(locator):
    box, screen = locator.bounding_box(), locator.page.viewport_size
    return bool(box) and 0 <= box["y"] < screen["height"] and 0 <= box["x"] < screen["width"]


def test_the_index_opens_the_page_and_nothing_runs_off_it(page):
    assert page.locator("main section").first.get_attribute("id") == "00-index"
    assert page.locator("main h1").first.bounding_box()["y"] < 100
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_both_papers_verdicts_are_on_the_first_screen(page):
    answers = page.locator("main section").first.get_by_text("Does it hold?").all()
    assert len(answers) == 2 and all(map(on_screen, answers))


def test_from_anywhere_a_chapter_a_table_or_a_figure_is_two_clicks_away(page):
    for listing in ("contents", "tables", "figures"):
        page.evaluate("scrollTo(0, document.body.scrollHeight / 2)")
        link = page.locator(f"#{listing} {'summary' if listing == 'contents' else 'li'} a").nth(2)
        if not on_screen(link):
            opener = page.locator(f'header a[href="#{listing}"]')
            assert on_screen(opener)
            opener.click()
        assert on_screen(link)
        link.click()
        assert on_screen(page.locator(":target"))
        assert page.locator(":target").get_attribute("id") == link.get_attribute("href")[1:]


def test_code_is_hidden_until_asked_for(page):
    assert page.locator(".code").count() > 0 == page.locator(".code:visible").count()
    page.check("#show-code")
    assert page.locator(".code:visible").count() == page.locator(".code").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.uncheck("#show-code")


@pytest.mark.parametrize("share", [1, 0])
def test_a_wide_table_says_that_it_scrolls_and_keeps_labels_and_verdicts_in_view(page, share):
    wide = page.evaluate(OVERFLOWING, share)
    assert wide or page.viewport_size["width"] > 1000
    assert [table for table in wide if not (table["hint"] and table["kept"])] == []


def test_every_figure_is_drawn_and_can_be_enlarged(page):
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    figure = page.locator("figure.figure").first
    before = figure.locator("img").bounding_box()["width"]
    figure.get_by_label("Enlarge").check()
    assert figure.locator("img").bounding_box()["width"] > 1.4 * before
    figure.get_by_label("Enlarge").uncheck()
