"""The page of the stored notebooks in Chromium, on a desktop, on a phone and on paper."""

import re
import shutil
import subprocess
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

import nbformat
import pandas as pd
import pytest
from nbformat import v4

from histsim.runner import report
from histsim.study import table_forms

ROOT = Path(__file__).parents[1]
# For each frame that is wider than the screen, what `check` says of it after scrolling by `share`.
OVERFLOWING = """share => [...document.querySelectorAll(":is(.table, .written) .scroll")]
    .filter(frame => frame.scrollWidth > frame.clientWidth + 1)
    .map(frame => {
        frame.scrollLeft = share * frame.scrollWidth;
        const edges = frame.getBoundingClientRect();
        const inView = cell => {
            const box = cell.getBoundingClientRect();
            return box.left >= edges.left - 1 && box.right <= edges.right + 1;
        };
        const kept = frame.querySelectorAll("tbody tr > :first-child, td.verdict");
        const hint = getComputedStyle(frame, "::before").visibility === "visible";
        return {id: frame.parentNode.id, hint, kept: [...kept].every(inView)};
    })"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    file = tmp_path_factory.mktemp("page") / "report.html"
    stored = {path.stem: nbformat.read(path, 4) for path in ROOT.glob("notebooks/*.ipynb")}
    file.write_text(report.render(stored, ROOT.glob("figures/*.svg")), "utf-8")
    return file.as_uri()


@pytest.fixture(scope="module", params=[1400, 390])
def opened(request, browser, address):
    page = browser.new_page(viewport={"width": request.param, "height": 844}, offline=True)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address)
    yield page
    assert [url for url in asked if not url.startswith(("data:", address))] == []
    page.close()


@pytest.fixture
def page(opened):
    opened.evaluate("scrollTo(0, 0)")
    return opened


def on_screen(locator):
    box, screen = locator.bounding_box(), locator.page.viewport_size
    return bool(box) and 0 <= box["y"] < screen["height"] and 0 <= box["x"] < screen["width"]


def click_on(locator):
    """As a finger does, whatever lies on top."""
    box = locator.bounding_box()
    locator.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def uncovered(locator):
    on_top = """element => {
        const box = element.getClientRects()[0];
        return !!box && element.contains(document.elementFromPoint(box.x + 5, box.y + 5));
    }"""
    return locator.evaluate(on_top)


def test_the_index_opens_the_page_and_nothing_runs_off_it(page):
    assert page.locator("main section").first.get_attribute("id") == "00-index"
    assert page.locator("main h1").first.bounding_box()["y"] < 100
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_the_first_screen_has_both_papers_verdicts_or_on_a_phone_the_first(page):
    answers = page.locator("main section").first.locator("strong", has_text="Finding").all()[:2]
    expected = answers if page.viewport_size["width"] > 1000 else answers[:1]
    assert len(answers) == 2 and all(map(on_screen, expected))


def test_from_anywhere_a_chapter_a_table_or_a_figure_is_two_clicks_away(page):
    for listing in ("contents", "tables", "figures"):
        page.evaluate("scrollTo(0, document.body.scrollHeight / 2)")
        link = page.locator(f"#{listing} {'summary' if listing == 'contents' else 'li'} a").nth(2)
        if not on_screen(link):
            opener = page.locator("header :is(a, button):visible", has_text=listing.title())
            assert on_screen(opener)
            click_on(opener)
        assert on_screen(link)
        link.click()
        assert on_screen(page.locator(":target"))
        assert page.locator(":target").get_attribute("id") == unquote(
            link.get_attribute("href")[1:]
        )


def test_code_is_hidden_until_asked_for(page):
    assert page.locator("div.code").count() > 0 == page.locator("div.code:visible").count()
    page.locator("header").get_by_role("button", name="Show code").click()
    assert page.locator("div.code:visible").count() == page.locator("div.code").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.locator("header").get_by_role("button", name="Hide code").click()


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


def test_the_words_show_code_keep_the_readers_place(page):
    heading = page.locator("main h2").nth(30)
    heading.evaluate("heading => heading.scrollIntoView()")
    place, words = heading.bounding_box()["y"], page.locator("header > button").bounding_box()
    for shown in (True, False):
        page.mouse.click(words["x"] + words["width"] - 10, words["y"] + words["height"] / 2)
        page.wait_for_timeout(300)
        assert page.locator("div.code").first.is_visible() == shown
        assert abs(heading.bounding_box()["y"] - place) < 30


def test_by_keyboard_the_report_and_a_chapter_are_a_few_keys_away(page, address):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.locator(":focus")

    page.goto(address)
    assert press("Tab", "Enter", "Tab").evaluate("link => !!link.closest('main')")
    page.goto(address)
    press("Tab", "Tab", "Enter")
    second = page.locator("#contents summary a").nth(1).get_attribute("href")
    assert any(press("Tab").get_attribute("href") == second for _ in range(12))
    assert on_screen(page.locator(":focus"))
    press("Enter")
    page.locator(f'[id="{second[1:]}"] h1').click(trial=True, timeout=5000)  # nothing covers it
    assert on_screen(page.locator(":target"))


def test_from_mid_report_the_code_is_two_keys_away_and_the_reader_stays_there(page, address):
    heading = page.locator("main h2").nth(40)
    page.goto(f"{address}#{heading.get_attribute('id')}")
    page.keyboard.press("Shift+Tab")
    for words, shown in [("Show code", True), ("Hide code", False)]:
        assert page.locator(":focus").inner_text() == words and uncovered(page.locator(":focus"))
        page.keyboard.press("Enter")
        page.wait_for_timeout(300)
        assert page.locator("div.code").first.is_visible() == shown and on_screen(heading)


def come_to_rest(page):
    """Opening and closing the contents takes a fifth of a second, and a test is faster."""
    page.wait_for_timeout(50)
    while page.evaluate("document.getAnimations().length"):
        page.wait_for_timeout(50)


def open_contents(page, by_keyboard):
    """From the heading or the chapter that was just reached. Gives what had the focus."""
    come_to_rest(page)
    if by_keyboard:
        for key in ["Shift+Tab"] * 2 if page.locator("h2:target").count() else ["Tab"]:
            page.keyboard.press(key)
        assert page.locator(":focus").inner_text() == "Contents"
        assert uncovered(page.locator(":focus"))
        opener = page.locator(":focus").element_handle()
        return page.keyboard.press("Enter") or opener
    return click_on(page.locator("header .to-contents"))


@pytest.mark.parametrize("by_keyboard", [True, False])
@pytest.mark.parametrize("visits", [0, 1, 2, 3])
def test_the_contents_are_near_and_close_where_the_reader_is(page, address, by_keyboard, visits):
    page.goto(address)
    place = page.locator("main h2").nth(40)
    page.goto(f"{address}#{place.get_attribute('id')}")
    chapters = page.locator("nav:focus-within summary a")
    for visit in range(visits):
        open_contents(page, by_keyboard)
        chapter = chapters.nth(2 + visit)
        assert uncovered(chapter)
        place = page.locator(f'[id="{chapter.get_attribute("href")[1:]}"] h1')
        chapter.press("Enter") if by_keyboard else chapter.click()
        come_to_rest(page)
        assert uncovered(place)
    opener = open_contents(page, by_keyboard)
    assert uncovered(chapters.first)
    come_to_rest(page)
    page.keyboard.press("Escape")
    come_to_rest(page)
    assert uncovered(place)
    if by_keyboard and page.viewport_size["width"] < 1000:
        assert opener.evaluate("button => button === document.activeElement")
        page.keyboard.press("Enter")
        assert uncovered(chapters.first)
        page.keyboard.press("Enter")  # on the button "Close"
        come_to_rest(page)
        assert opener.evaluate("button => button === document.activeElement") and uncovered(place)


def test_a_table_of_gains_shows_its_names_and_its_gains_together(page):
    together = """[...document.querySelectorAll(".table table:not(.prose)")].flatMap(table => {
        const frame = table.closest(".scroll");
        frame.scrollLeft = 0;
        const gains = [...table.querySelectorAll("td")].filter(td => td.textContent.includes("±"));
        const edge = frame.getBoundingClientRect().right + 1;
        const fits = gains.every(cell => cell.getBoundingClientRect().right <= edge);
        const lines = [...table.querySelectorAll("tbody th")].map(label => {
            const words = document.createRange();
            words.selectNodeContents(label);
            return words.getClientRects().length;
        });
        return gains.length ? [[frame.parentNode.id, fits && Math.max(...lines) <= 4]] : [];
    })"""
    tables = page.evaluate(together)
    assert tables and [name for name, fits in tables if not fits] == []


def test_a_page_at_rest_is_not_laid_out_again(page):
    page.locator(".table").nth(8).scroll_into_view_if_needed()
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def layouts():
        page.wait_for_timeout(700)
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "LayoutCount")

    before = layouts()
    assert layouts() - before <= 2 and page.evaluate("document.getAnimations().length") == 0


needs_pdftotext = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


def printed(page):
    """The letters on each sheet of A4."""
    text = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=page.pdf(format="A4"))
    return ["".join(normalize("NFKC", sheet).split()) for sheet in text.decode().split("\f")]


@needs_pdftotext
def test_wherever_a_sheet_ends_a_caption_stays_with_its_table(browser):
    rows = table_forms.as_html(pd.DataFrame({"x": ["FIRST " + "word " * 9, "last"]}), index=False)
    about = {"histsim": {"caption": "CAPTION"}}
    chapters = {}
    for height in range(850, 1010, 8):
        views = [({"text/html": f'<p style="height: {height}px">text</p>'}, {})]
        views.append(({"text/html": rows}, about))
        outputs = [v4.new_output("display_data", view, metadata=data) for view, data in views]
        chapters[str(height)] = v4.new_notebook(cells=[v4.new_code_cell(outputs=outputs)])
    page = browser.new_page()
    page.set_content(report.render(chapters))
    sheets = [sheet for sheet in printed(page) if "CAPTION" in sheet]
    assert {"text" in sheet for sheet in sheets} == {True, False}  # some are on the next sheet
    assert all("FIRST" in sheet for sheet in sheets)
    page.close()


@needs_pdftotext
def test_on_a4_all_is_whole_and_each_chapter_starts_a_page(browser, address):
    page = browser.new_page(viewport={"width": 688, "height": 1000})  # A4 less the margins
    page.goto(address)
    page.click("header > button")
    page.emulate_media(media="print")
    too_wide = """[...document.querySelectorAll(".scroll, pre, .math.block")]
        .filter(box => box.scrollWidth > box.clientWidth + 1)
        .map(box => box.parentNode.id || box.textContent.slice(0, 60))"""
    assert page.evaluate(too_wide) == []
    sheets = printed(page)
    assert not [sheet for sheet in sheets if "Scrollsideways" in sheet or "Enlarge" in sheet]
    for title in page.locator("section:not(.list) h1").all_inner_texts():
        assert any(sheet.startswith("".join(title.split())) for sheet in sheets), title
    for name in ("cuts-table-2", "cuts-table-3"):
        caption = "".join(page.locator(f"#table-{name} figcaption").inner_text().split())
        numbers = re.findall(r"\d[\d.]*", page.locator(f"#table-{name} table").inner_text())
        assert numbers and any(all(part in s for part in [caption, *numbers]) for s in sheets)
    page.close()
