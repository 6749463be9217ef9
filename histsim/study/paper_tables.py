"""One of the papers' tables as the report shows it: with verdicts, their key and their causes."""

from html import escape

import pandas as pd

from histsim.study import ledger, show


def paper_table(
    ours: pd.DataFrame, name: str, caption: str, rows: pd.DataFrame | None, decimals: int = 3
) -> None:
    """Save ``ours`` in the paper's shape, and show it.

    ``rows`` are the table's rows of the ledger, or None where the inputs are not the paper's.
    """
    if rows is None:
        show.table(ours, name, decimals, caption)
    else:
        show.save_table(ours, name, decimals, caption)
        compared(rows, name, caption)


def compared(rows: pd.DataFrame, name: str, caption: str) -> None:
    """Show rows of the ledger in their printed shape. Each cell that differs links to its cause."""
    causes = list(dict.fromkeys(rows.cause[rows.cause != ""]))
    cells, plain = {}, {}
    for row in rows.itertuples():
        ours = f"{float(row.reproduced):.4g}" if row.reproduced else "none"
        verdict = row.verdict
        if row.cause:
            note = causes.index(row.cause) + 1
            verdict = f'<a href="#{name}-note-{note}">{verdict}, note&nbsp;{note}</a>'
        plain[row.row, row.column] = f"{row.published} | {ours} {row.verdict}"
        cells[row.row, row.column] = (
            f'<td class="{row.verdict}">{row.published}&nbsp;|&nbsp;{ours}'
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
    if causes:
        notes = (f'<li id="{name}-note-{n}">{escape(c)}</li>' for n, c in enumerate(causes, 1))
        show.html(f'<ol class="notes">{"".join(notes)}</ol>', "\n".join(causes))
