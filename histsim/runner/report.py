"""Executed notebooks as one HTML page that needs no network and runs no script."""

import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer


def render(notebooks: Mapping[str, NotebookNode]) -> str:
    """The page for these notebooks, in their order, with contents."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.use(dollarmath_plugin, renderer=_formula, allow_space=False, allow_digits=False)
    sections, contents = [], []
    for name, notebook in notebooks.items():
        body = "\n".join(_cell(cell, markdown) for cell in notebook.cells)
        body = re.sub(
            r'<a href="([^"#:]*)(?:#[^"]*)?">(.*?)</a>',
            lambda found: _local_link(found, notebooks),
            body,
            flags=re.DOTALL,
        )
        title = re.search(r"<h1>(.*?)</h1>", body)
        link = f'<a href="#{quote(name)}">{title[1] if title else escape(name)}</a>'
        contents.append(f'<li value="{escape(name.partition("-")[0])}">{link}')
        sections.append(f'<section id="{escape(name)}">\n{body}\n</section>')
    return Template(Path(__file__).with_name("report.template.html").read_text("utf-8")).substitute(
        code_style=HtmlFormatter().get_style_defs(".highlight"),
        contents="\n".join(contents),
        sections="\n".join(sections),
    )


def _formula(latex: str, options: dict[str, Any]) -> str:
    return convert(latex, display="block" if options["display_mode"] else "inline")


def _local_link(link: re.Match[str], notebooks: Mapping[str, NotebookNode]) -> str:
    """A link to a notebook leads to its section; other files do not travel with the page."""
    name = link[1].removesuffix(".ipynb")
    return f'<a href="#{quote(name)}">{link[2]}</a>' if name in notebooks else link[2]


def _cell(cell: NotebookNode, markdown: MarkdownIt) -> str:
    if cell.cell_type != "code":
        return str(markdown.render(cell.source))
    code = highlight(cell.source, PythonLexer(), HtmlFormatter())
    return code + "\n".join(_output(output, markdown) for output in cell.outputs)


def _output(output: NotebookNode, markdown: MarkdownIt) -> str:
    views = output.get("data", {})
    text = escape(output.get("text") or views.get("text/plain", ""))
    if "image/svg+xml" in views:
        # As an image, each drawing keeps its ids and styles to itself.
        source = "data:image/svg+xml," + quote(views["image/svg+xml"], safe=" =:/,;()-'")
    elif "image/png" in views:
        source = "data:image/png;base64," + views["image/png"]
    elif "text/markdown" in views:
        return str(markdown.render(views["text/markdown"]))
    elif "text/html" in views:
        return f'<div class="output">{views["text/html"]}</div>'
    else:
        return f'<pre class="output">{text}</pre>'
    return f'<div class="output"><img alt="{text}" src="{source}"></div>'
