"""How notebooks become one page."""

import re

import pandas as pd
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from histsim.runner import report
from histsim.study import show

LABEL = '<a href="x">*a*</a> $x$ [b](c) \\(y\\) `z` | &amp;'


def written(markdown):
    return new_notebook(cells=[new_markdown_cell(markdown)])


def showing(monkeypatch, act):
    cell = new_code_cell("act()")

    def keep(views, metadata, raw):
        cell.outputs.append(new_output("display_data", views, metadata=metadata or {}))

    monkeypatch.setattr(show, "display", keep)
    act()
    return new_notebook(cells=[cell])


def test_the_files_give_the_order_and_a_part_keeps_its_title_without_its_first_chapter():
    names = ["20-mine", "02-circular-tables", "03-mine", "07-cuts-tables", "00-index"]
    page = report.render({name: written(f"# {name}") for name in names})
    assert re.findall(r'<section id="(\d[^"]*)', page) == sorted(names)
    contents = page.partition("<nav")[2].partition("</nav>")[0]
    assert re.findall(r">([^<]+)</(?:h2|a></summary)>", contents) == [
        *("00-index", "The circular paper", "02-circular-tables", "03-mine"),
        *("The cuts paper", "07-cuts-tables", "Beyond the papers", "20-mine"),
    ]


def test_links_lead_to_sections_and_tables_of_the_chapters_that_are_there(monkeypatch):
    links = "[a](b.ipynb#Table-3:-MD) [b](#Same) [c](c.ipynb#table-t) [d](b.ipynb) [e](gone.ipynb)"
    page = report.render(
        {
            "a": written(f"## Same\n## Same\n{links} [f](../docs/api.md) [g](https://example.org)"),
            "b": written("## Table 3: *MD*\n## Same"),
            "c": showing(monkeypatch, lambda: show.table(pd.DataFrame({"x": [1]}), "t", 1, "Cap")),
        }
    )
    assert dict(
        map(
            reversed,
            re.findall(
                r'<a href="([^"]*)">([a-g])</a>', page.partition("<main")[2].split("</p>")[0]
            ),
        )
    ) == {
        "a": "#b-table-3-md",
        "b": "#a-same",
        "c": "#table-t",
        "d": "#b",
        "g": "https://example.org",
    }
    assert re.findall(r'<h2 id="([^"]*)', page) == ["a-same", "a-same-2", "b-table-3-md", "b-same"]
    assert '<li><a href="#table-t">Cap</a>' in page


def test_a_users_label_stays_text_wherever_it_is_shown(monkeypatch):
    def act():
        show.text(f"Group {show.literal(LABEL)}.")
        show.table(pd.DataFrame({LABEL: [LABEL]}, index=[LABEL]), caption=LABEL)
        show.figure(Figure(), "f", LABEL, alt=LABEL)

    page = report.render({"a": showing(monkeypatch, act)}).partition("<nav")[2]
    assert "<math" not in page and "<em>" not in page and 'href="x"' not in page
    escaped = "&lt;a href=&quot;x&quot;&gt;*a*&lt;/a&gt; $x$ [b](c) \\(y\\) `z` | &amp;amp;"
    assert f'alt="{escaped}"' in page
    # The sentence, three cells, and two captions that each stand in a list too.
    assert re.sub("<[^>]*>", "", page).count(escaped) == 8


def test_no_reader_is_sent_on_to_what_is_not_there():
    ending = "Stays, with [a link](#Gone).\n\nThe rest is more. Next:\n[{0}]({0}.ipynb)."
    page = report.render({"a": written(ending.format("b")), "b": written(ending.format("c"))})
    assert page.count("Stays, with a link.") == 2 and page.count("The rest is more.") == 1
