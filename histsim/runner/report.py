"""Executed notebooks as one HTML page that needs no network and runs no script."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from importlib.metadata import version
from itertools import count, groupby, pairwise
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from histsim.runner.cells import not_left_out
from histsim.runner.findings import unmarked
from histsim.study.chapters import PARTS, short_name
from histsim.study.paths import ROOT

_SCROLL = '<div class="scroll">'
# The template says why the contents have two buttons and a link.
_TO_CONTENTS = (
    '<span class="to-contents"><button popovertarget="contents">Contents</button>'
    '<button class="again" popovertarget="contents-again">Contents</button>'
    '<a href="#contents">Contents</a></span>'
)
_CODE_SWITCH = (
    '<button popovertarget="code-shown"><span class="no-code">Show code</span>'
    '<span class="code">Hide code</span></button>'
)
_TITLE = "histsim: two papers, recomputed"
_ONWARD = re.compile(r"(?:Next:|Back to)\s+\[[^]]*\]\(([^)#]*)\.ipynb")
_MOST_NAMED = 4  # methods or data sets in a title


def render(notebooks: Mapping[str, NotebookNode], figures: Iterable[Path] = ()) -> str:
    """The page for these notebooks, by their files' stems. ``figures`` are SVGs for their PNGs.

    If every chapter is about the user's own methods or data, it is the report of that study.
    """
    ids, drawings = set(notebooks), {f"figure-{path.stem}": path for path in figures}
    chapters = [_Chapter(name, notebooks[name], ids, drawings) for name in sorted(notebooks)]
    study = escape(_study_title([chapter.subject for chapter in chapters]))
    return Template(Path(__file__).with_name("report.template.html").read_text("utf-8")).substitute(
        code_style=HtmlFormatter().get_style_defs(".highlight"),
        title=study or _TITLE,
        heading=f'<h1 class="title">{study}</h1>' if study else "",
        to_contents=_TO_CONTENTS,
        code_switch=_CODE_SWITCH,
        chapters="\n".join(chapter.html() for chapter in chapters),
        contents="\n".join(
            [chapter.entry(" open") for chapter in chapters] if study else _in_parts(chapters)
        ),
        tables="\n".join(_captions(chapters, "table")),
        figures="\n".join(_captions(chapters, "figure")),
        version=version("histsim"),
    )


def slug(text: str) -> str:
    """The words of a heading, or of JupyterLab's anchor for it, as part of an id.

    >>> slug("Table 3: *MD*"), slug("Table-3:-MD")
    ('table-3-md', 'table-3-md')
    """
    return "-".join(re.findall(r"[^\W_]+", text.lower()))


class _Chapter:
    """One notebook. Its Markdown stays tokens until the ids of all chapters are known."""

    def __init__(self, name: str, book: NotebookNode, ids: set[str], svgs: dict[str, Path]) -> None:
        self.name, self.ids, self.svgs = name, ids, svgs
        self.subject: dict[str, list[str]] = {}  # of a user's study, as its notice gives it
        self.has: dict[str, list[tuple[str, str]]] = defaultdict(list)  # ids and words, by kind
        self.tokens = [token for cell in not_left_out(book) for token in self._cell(cell)]
        title = self.has["h1"][0][1] if self.has["h1"] else name
        self.link = f'<a href="#{quote(name)}">{escape(title)}</a>'

    def html(self) -> str:
        """A link to a notebook leads to its place in the page; other files do not travel along."""
        for block in self.tokens:
            ends = [token for token in block.children or [] if token.tag == "a"]
            for opening, closing in zip(ends[::2], ends[1::2], strict=True):
                if not (url := urlsplit(str(opening.attrs["href"]))).scheme:
                    chapter = unquote(url.path).removesuffix(".ipynb") or self.name
                    place = unquote(url.fragment)
                    targets = [f"{chapter}-{slug(place)}", place]
                    targets += [] if place and chapter == self.name else [chapter]
                    found = [target for target in targets if target in self.ids]
                    opening.attrs = {"href": f"#{quote(found[0])}"} if found else {}
                    opening.hidden = closing.hidden = not found
        body = _MARKDOWN.renderer.render(self.tokens, _MARKDOWN.options, {})
        return f'<section id="{escape(self.name)}">\n{body}</section>'

    def entry(self, state: str = "") -> str:
        return f"<details{state}><summary>{self.link}</summary>{self.listed('h2')}</details>"

    def listed(self, kind: str) -> str:
        items = (f'<li><a href="#{quote(i)}">{escape(words)}</a>' for i, words in self.has[kind])
        return f"<ul>{''.join(items)}</ul>"

    def _new_id(self, kind: str, words: str, anchor: str = "") -> str:
        wanted = anchor or f"{self.name}-{slug(words or kind)}"
        options = (f"{wanted}-{n}" if n > 1 else wanted for n in count(1))
        self.ids.add(free := next(option for option in options if option not in self.ids))
        if words:
            self.has[kind].append((free, words))
        return free

    def _cell(self, cell: NotebookNode) -> Iterator[Token]:
        if cell.cell_type != "code":
            yield from self._markdown(self._without_dead_ends(unmarked(cell.source)))
            return
        yield _raw(highlight(cell.source, PythonLexer(), HtmlFormatter(cssclass="highlight code")))
        for output in cell.outputs:
            views, about = output.get("data", {}), output.get("metadata", {}).get("histsim", {})
            self.subject |= about.get("subject", {})
            if "text/markdown" in views:
                yield _raw('<div class="key">' if about.get("kind") == "key" else "<div>")
                yield from (*self._markdown(views["text/markdown"]), _raw("</div>"))
            elif about.get("kind") != "caption":
                yield _raw(self._output(views or {"text/plain": output.get("text", "")}, about))

    def _without_dead_ends(self, source: str) -> str:
        """Less any paragraph that sends the reader on to a chapter that is not in the page."""
        paragraphs = source.split("\n\n")
        return "\n\n".join(each for each in paragraphs if self.ids >= {*_ONWARD.findall(each)})

    def _markdown(self, source: str) -> Iterator[Token]:
        for token, following in pairwise([*_MARKDOWN.parse(source), _raw("")]):
            if token.type == "heading_open":
                words = "".join(part.content for part in following.children or [])
                token.attrs["id"] = self._new_id(token.tag, words)
                yield _raw(f'<span class="skip">{_TO_CONTENTS}{_CODE_SWITCH}</span>')  # by keyboard
            yield token

    def _output(self, views: Mapping[str, str], about: Mapping[str, str]) -> str:
        text, markup = escape(views.get("text/plain", "")), views.get("text/html", "")
        words, anchor = about.get("caption", ""), about.get("anchor", "")
        caption = f"<figcaption>{escape(words)}</figcaption>" if words else ""
        svg = self.svgs[anchor].read_text("utf-8") if anchor in self.svgs else None
        if svg := svg or views.get("image/svg+xml"):
            # As an image, each drawing keeps its ids and styles to itself.
            source = "data:image/svg+xml," + quote(svg, safe=" =:/,;()-'")
        elif "image/png" in views:
            source = "data:image/png;base64," + views["image/png"]
        elif "<table" in markup:
            columns = markup.rpartition("<tr")[2].count("<t")  # print shrinks a wide table
            long = re.search(r"<tr><th>[^<]{28}", markup) and "colspan" not in markup
            most = 7 if "±" in markup else 6  # a gain can wrap before its margin
            kind = "table long-labels" if long and 2 < columns <= most else "table"
            start = f'<figure id="{escape(self._new_id("table", words, anchor))}" class="{kind}"'
            return f'{start} style="--columns: {columns}">{caption}{_SCROLL}{markup}</div></figure>'
        else:
            return markup or f'<pre class="output">{text}</pre>'
        start = f'<figure id="{escape(self._new_id("figure", words, anchor))}" class="figure">'
        enlarge = '<label><input type="checkbox"> Enlarge</label>'
        return f'{start}{enlarge}{_SCROLL}<img alt="{text}" src="{source}"></div>{caption}</figure>'


def _study_title(subjects: list[dict[str, list[str]]]) -> str:
    """Such as "A study of chimerge and ameva on wine.csv"; empty unless every chapter has one."""
    if not all(subjects):
        return ""
    parts = []
    for kind, plural in {"methods": "methods", "data": "data sets"}.items():
        names = list(dict.fromkeys(name for subject in subjects for name in subject[kind]))
        # No number, since one name may be a whole list of files.
        *others, last = [f"several {plural}"] if len(names) > _MOST_NAMED else names or [""]
        parts.append(f"{', '.join(others)} and {last}" if others else last)
    return "A study of " + " on ".join(filter(None, parts)) if any(parts) else ""


def _in_parts(chapters: list[_Chapter]) -> Iterator[str]:
    stems = sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb"))
    openers = [stem for stem in stems if short_name(stem) in PARTS]
    for part, members in groupby(chapters, lambda chapter: bisect(openers, chapter.name)):
        yield f"<h2>{PARTS[short_name(openers[part - 1])]}</h2>" if part else ""
        yield from (chapter.entry() for chapter in members)


def _captions(chapters: list[_Chapter], kind: str) -> Iterator[str]:
    return (f"<h2>{each.link}</h2>{each.listed(kind)}" for each in chapters if each.has[kind])


def _raw(markup: str) -> Token:
    return Token("html_block", "", 0, content=markup + "\n")


def _formula(latex: str, options: dict[str, Any]) -> str:
    mathml = convert(latex, display="block" if options["display_mode"] else "inline")
    # Browsers would space the bars of an absolute value like a plus sign.
    return mathml.replace(">&#x0007C;</mo>", ' lspace="0" rspace="0">&#x0007C;</mo>')


def _code(text: str, language: str, _attributes: str) -> str:
    coloured = highlight(text, PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre class="highlight">{coloured}</pre>' if language == "python" else ""


_MARKDOWN = MarkdownIt("commonmark", {"html": False, "highlight": _code}).enable("table")
_MARKDOWN.use(dollarmath_plugin, renderer=_formula, allow_space=False, allow_digits=False)
_MARKDOWN.add_render_rule("table_open", lambda *_: f'<figure class="written">{_SCROLL}<table>')
_MARKDOWN.add_render_rule("table_close", lambda *_: "</table></div></figure>\n")
