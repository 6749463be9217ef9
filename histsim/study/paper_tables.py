"""One of the papers' tables as the report shows it: with verdicts, their key and their causes."""

from html import escape

import pandas as pd

from histsim.study import ledger, show
from histsim.study.table_forms import verdict_style


def paper_table(
    ours: pd.DataFrame,
    name: str,
    caption: str,
    rows: pd.DataFrame,
    decimals: int,
    notes: dict[str, str],
) -> None:
    """Save ``ours`` in the paper's shape, and show it.

    ``rows`` are the table's rows of the ledger. A cell that differs links to its cause. Tables that
    share ``notes``, in which each cause gets the name of its first table, write no cause twice.
    """
    show.save_table(ours, name, decimals, caption)
    notes |= {cause: name for cause in rows.cause if cause and cause not in notes}
    numbers = {cause: number for number, cause in enumerate(notes, 1)}
    cells, plain = {}, {}
    for row in rows.itertuples():
        value = f"{float(row.reproduced):.4g}" if row.reproduced else "none"
        verdict = row.verdict
        if note := numbers.get(row.cause):
            verdict = f'<a href="#{notes[row.cause]}-note-{note}">{verdict}, note&nbsp;{note}</a>'
        plain[row.row, row.column] = f"{row.published} | {value} {row.verdict}"
        cells[row.row, row.column] = (
            f"<td{verdict_style(row.verdict)}>{row.published}&nbsp;|&nbsp;{value}"
            f"<br><small>{verdict}</small></td>"
        )
    index, columns = rows.row.unique(), rows.column.unique()
    blank = "<td><small>not in the paper</small></td>"
    head = "".join(f"<th>{escape(column)}</th>" for column in ["", *columns])
    body = "".join(
        f"<tr><th>{escape(row)}</th>{''.join(cells.get((row, c), blank) for c in columns)}</tr>\n"
        for row in index
    )
    meanings = (f"*{v}*: {ledger.MEANINGS[v]}" for v in ledger.MEANINGS if v in set(rows.verdict))
    key = "Each cell gives the published number, then ours, and below them a verdict. "
    text = pd.Series(plain).unstack().loc[index, columns].fillna("").to_string()
    html = f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table>"
    show.html_table(html, text, name, caption, key + " ".join(meanings))
    if own := {n: cause for cause, n in numbers.items() if notes[cause] == name}:
        items = (f'<li id="{name}-note-{n}" value="{n}">{escape(own[n])}</li>' for n in own)
        show.html(f'<ol class="notes">{"".join(items)}</ol>', "\n".join(own.values()))
