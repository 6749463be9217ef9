"""Our tables beside a paper's: captions, verdicts and notes, and noticing a reader's edit."""

from collections.abc import Collection
from dataclasses import dataclass
from html import escape
from typing import ClassVar

import numpy as np
import pandas as pd

from histsim.study import ledger, show
from histsim.study.ledger import Recomputed
from histsim.study.paths import ROOT, run_folder
from histsim.study.table_forms import verdict_style

Compared = list[Recomputed]  # a table's numbers; none if it got no verdicts

_KEY = "Each cell gives the published number, then ours, and below them a verdict."
_INK = "color: #1c2329; text-decoration: underline"  # a dark theme's links are as pale as a cell


@dataclass(frozen=True)
class Paper:
    """One of the two papers, for a run whose inputs are ``as_printed`` or are the reader's."""

    name: ClassVar[str]
    decimals: ClassVar[int]
    as_printed: bool

    def caption(self, item: str, words: str, edited: bool = False) -> str:
        """A caption that says whose table or figure it is."""
        if self.as_printed and not edited:
            return f"{self.name.title()} paper, {item}. {words}"
        whose = "Your edited version" if edited else "This run's version"
        return f"{whose} of {item} of the {self.name} paper. {words}"

    def sum_up(self, compared: Compared) -> pd.DataFrame:
        """Count the verdicts, and save and return the paper's rows of the ledger."""
        rows = ledger.build(self.name, compared)
        if needs(compared, "verdicts", "This run has no verdicts"):
            show.save(f"ledger/{self.name}.csv", rows.to_csv(index=False))
            judged = rows[rows.verdict != "not-run"]
            where = np.where(judged.item.str.startswith("Table"), "the tables' cells", "the text")
            totals = pd.crosstab(where, judged.verdict, rownames=["numbers in"])
            totals = totals[[verdict for verdict in ledger.MEANINGS if verdict in totals]]
            totals = totals.assign(all=totals.sum(axis=1)).rename_axis(columns=None)
            show.table(totals, caption=f"Verdicts on the {self.name} paper.")
        return rows

    def has_printed_columns(self, item: str, columns: Collection[str]) -> bool:
        return set(columns) == set(ledger.printed_table(self.name, item))

    def is_stored(self, compared: Compared) -> bool:
        """Whether these are the stored ledger's numbers. ``histsim reproduce`` writes it anew."""
        if run_folder():
            return True
        stored = ledger.read(ROOT / ledger.PATH).query("paper == @self.name").set_index(ledger.KEY)
        places = [(one.item, one.row, one.column) for one in compared]
        before = stored.loc[places, ["reproduced", "as_described"]].replace("", "nan").astype(float)
        now = [(one.reproduced, one.described) for one in compared]
        return np.allclose(now, before, rtol=1e-5, atol=1e-9, equal_nan=True)

    def show_plain(self, item: str, words: str, ours: pd.DataFrame, edited: bool) -> Compared:
        """Show and save a table without the printed numbers."""
        key = "Your edit changes this table, so it has no verdicts." * (edited and self.as_printed)
        show.table(ours, self._file(item), self.decimals, self.caption(item, words, edited), key)
        return []

    def show_verdicts(
        self, item: str, words: str, ours: pd.DataFrame, compared: Compared, after: Compared
    ) -> Compared:
        """Save ``ours``, and show each number beside the printed one, with a link to its note.

        The notes go on from those of the table that this one comes ``after``, and repeat none.
        """
        name, caption = self._file(item), self.caption(item, words)
        show.save_table(ours, name, self.decimals, caption)
        both = ledger.build(self.name, after + compared).query("verdict != 'not-run'")
        notes = both[both.cause != ""].drop_duplicates("cause").set_index("cause")
        notes["number"] = range(1, len(notes) + 1)
        notes["anchor"] = [
            f"{self._file(note.item)}-note-{note.number}" for note in notes.itertuples()
        ]
        rows = both[both.item == item]
        if item == "Section 7.1":  # its one row is too long for a page
            rows = rows.rename(columns={"row": "column", "column": "row"})
        found = set(rows.verdict)
        meanings = [f"*{v}*: {meaning}" for v, meaning in ledger.MEANINGS.items() if v in found]
        if (notes.item != item).any():
            meanings.append(f"The earlier notes stand under {after[0].item}.")
        show.html_table(*_as_html_and_text(rows, notes), name, caption, " ".join([_KEY, *meanings]))
        if len(own := notes[notes.item == item]):
            items = (
                f'<li id="{note.anchor}" value="{note.number}">{escape(note.Index)}</li>'
                for note in own.itertuples()
            )
            show.html(f'<ol class="notes">{"".join(items)}</ol>', "\n".join(own.index))
        counts = rows.verdict.value_counts().items()
        show.text(
            f"Verdicts on these {len(rows)} cells: {', '.join(f'{n} {v}' for v, n in counts)}."
        )
        return compared

    def _file(self, item: str) -> str:
        return f"{self.name}-{item.lower().replace(' ', '-').replace('.', '-')}"


def needs(present: object, tag: str, absence: str) -> bool:
    """Whether it is there. If not, say so, and leave the cells with this tag out of a report."""
    if not present:
        show.text(f"*{absence}, so there is nothing to show here.*")
        show.leave_out(tag)
    return bool(present)


def announce_edit() -> None:
    show.text("""> **The procedure was edited.** The tables that rest on it show your results,
        without the paper's numbers or verdicts. The paragraphs marked *Finding* do not describe
        them.""")


def is_reference_run(rows: pd.DataFrame, changed: Collection[str]) -> bool:
    """Whether no parameter has ``changed``, and every printed number got its verdict.

    An edit is welcome in JupyterLab, but ``histsim reproduce`` must not store it as the reference.
    """
    unedited = bool((rows.verdict != "not-run").all())
    if run_folder() and not (changed or unedited):
        raise AssertionError("the procedure is the paper's, and has not been edited")
    return unedited and not changed


def _as_html_and_text(rows: pd.DataFrame, notes: pd.DataFrame) -> tuple[str, str]:
    cells, plain = {}, {}
    for row in rows.itertuples():
        value, verdict = f"{float(row.reproduced):.4g}", row.verdict
        if row.cause:
            anchor, number = notes.loc[row.cause, ["anchor", "number"]]
            verdict = f'<a href="#{anchor}" style="{_INK}">{verdict}, note&nbsp;{number}</a>'
        plain[row.row, row.column] = f"{row.published} | {value} {row.verdict}"
        cells[row.row, row.column] = (
            f"<td{verdict_style(row.verdict)}>{row.published}&nbsp;|&nbsp;{value}"
            f"<br><small>{verdict}</small></td>"
        )
    index, columns = rows.row.unique(), rows.column.unique()
    blank = "<td><small>none printed</small></td>"
    head = "".join(f"<th>{escape(column)}</th>" for column in ["", *columns])
    body = "".join(
        f"<tr><th>{escape(row)}</th>{''.join(cells.get((row, c), blank) for c in columns)}</tr>\n"
        for row in index
    )
    html = f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table>"
    return html, pd.Series(plain).unstack().loc[index, columns].fillna("").to_string()
