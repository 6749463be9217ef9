"""Cells tagged ``finding`` speak of the reference run, and must agree with what it computed."""

import re
from collections.abc import Iterator
from decimal import Decimal

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from histsim.runner.cells import tags

# In JupyterLab a finding stays put, even under the outputs of a reader's edited run.
MARK = "*(In the reference run.)*"
_MARKED = re.compile(r"\s*" + r"\s+".join(map(re.escape, MARK.split())))
_BLOCKS = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin)
# Digits that follow a letter belong to a name, such as C4.5.
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d+)?"
NUMBER = re.compile(rf"(?<![\w.])[-−+]?{_DIGITS}")
_ITEM = "(?:table|figure|section|equation|theorem|definition|algorithm|lemma)"
_PLACE = r"\(?\d+(?:\.\d+)*\)?"
_NO_RESULT = re.compile(
    rf"(?i)\]\([^)]*\)|\b{_ITEM}(?:\s+{_PLACE}|s\s+{_PLACE}(?:(?:,|,?\s+and|\s+to|–)\s*{_PLACE})*)"
)
# Numbers that are quoted as a pair, such as 4.0 ± 1.2 or 58 of the 60, come from one row.
_QUOTE = re.compile(rf"({NUMBER.pattern})(?:%? (±|of|of the|of its|of all) ({NUMBER.pattern}))?")
# "Loses 4.0", "costs 4 points" and "trails by 4.0" quote −4.0. "Loses 4" may count data sets.
_LOSS = re.compile(r"(?i)\b(?:(?:loses?|lost|costs?)|(?:los[et]|trail|behind|fall|fell).* by) $")
_AMOUNT = re.compile(r"\d*(?:\.\d| ±| point)")
_CLAUSE = re.compile(r"(?i)[.:;] |\b(?=gain|lead|beat|add|ahead|rise)")


def is_finding(cell: NotebookNode) -> bool:
    return "finding" in tags(cell)


def marked(markdown: str) -> str:
    """A finding with the ``MARK`` once at the end of each paragraph and list item."""
    lines = unmarked(markdown).split("\n")
    for token in _BLOCKS.parse("\n".join(lines)):
        if token.type == "paragraph_open" and token.map:
            last = token.map[1] - 1
            lines[last] = f"{lines[last].rstrip()} {MARK}"
    return "\n".join(lines)


def unmarked(markdown: str) -> str:
    return _MARKED.sub("", markdown)


def failures(notebook: NotebookNode) -> Iterator[str]:
    """A sentence for each failed assertion, and each number that its outputs do not show."""
    for cell in filter(is_finding, notebook.cells):
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                yield f"This no longer holds: {output.evalue or output.ename}"
    for prose, rows in with_evidence(notebook):
        for found in unsupported(prose, rows):
            around = prose[max(found.start() - 40, 0) : found.end() + 30]
            yield f'No output just above shows the {found[0]} of the finding "…{around}…"'


def with_evidence(notebook: NotebookNode) -> Iterator[tuple[str, list[list[Decimal]]]]:
    """Each finding's words, and the numbers in each row of the outputs that it stands under.

    Those are the outputs since the last heading or finding. Findings in a row share them.
    """
    rows, spent = list[list[Decimal]](), False
    for cell in notebook.cells:
        if cell.cell_type == "code":
            lines = [line for output in cell.outputs for line in _text(output).splitlines()]
            rows = [] if spent and lines else rows
            rows = rows + [list(map(value_of, NUMBER.findall(line))) for line in lines]
            spent = spent and not lines
        elif is_finding(cell):
            spent = True
            yield without_references(unmarked(cell.source)), rows
        elif re.search(r"(?m)^#+ ", cell.source):
            rows = []


def unsupported(prose: str, rows: list[list[Decimal]]) -> Iterator[re.Match[str]]:
    """The numbers in ``prose`` that no row shows."""
    for found in _QUOTE.finditer(prose):
        first, link, second = found.groups()
        before = _CLAUSE.split(prose[: found.start()])[-1]
        sign = -1 if _LOSS.search(before) and _AMOUNT.match(prose, found.start()) else 1
        places = [
            (row, at)
            for row in rows
            for at, shown in enumerate(row)
            if rounds_to(sign * shown, first)
        ]
        partners = [
            shown
            for row, at in places
            for shown in (row[at + 1 : at + 2] if link == "±" else row[:at] + row[at + 1 :])
        ]
        if not (any(rounds_to(shown, second) for shown in partners) if link else places):
            yield found


def without_references(markdown: str) -> str:
    """The words on one line, less links' targets and places such as "Table 3"."""
    return _NO_RESULT.sub("…", " ".join(markdown.split()))


def _text(output: NotebookNode) -> str:
    views, kind = output.get("data", {}), output.get("metadata", {}).get("histsim", {}).get("kind")
    if "image/png" in views or kind in ("caption", "key"):
        return ""
    return _NO_RESULT.sub("", str(output.get("text") or views.get("text/plain", "")))


def value_of(number: str) -> Decimal:
    return Decimal(number.replace(",", "").replace("−", "-"))


def rounds_to(shown: Decimal, number: str) -> bool:
    quoted = value_of(number)
    return abs(shown - quoted) <= Decimal("0.5").scaleb(int(quoted.as_tuple().exponent))
