"""What the commands print. Users' text stays text, and notes go to standard error."""

import shlex
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
import pandas as pd
from rich.cells import cell_len

from histsim.files import csv_text, printable
from histsim.files.cells import looks_numeric
from histsim.settings import count

if TYPE_CHECKING:  # `histsim predict` would wait for numba
    from histsim.analyses.pairs import Groups


def note(*messages: str) -> None:
    """Lines on standard error, which keeps CSV and JSON output clean."""
    for message in messages:
        click.echo(printable(message), err=True)


def say(line: str = "") -> None:
    """A line on standard output; letters that the terminal lacks are spelt out."""
    try:
        click.echo(printable(line))
    except UnicodeEncodeError:
        click.echo(printable(line).encode(sys.stdout.encoding, "backslashreplace"))


def print_table(frame: pd.DataFrame) -> None:
    """Aligned columns, numbers to the right. No cell is cut short or read as markup."""
    columns = []
    for name, column in frame.items():
        cells = [printable(cell) for cell in [name, *column]]
        width = max(map(cell_len, cells))
        cells.insert(1, "-" * width)
        right = all(looks_numeric(cell) or not cell for cell in cells[2:])
        padding = [" " * (width - cell_len(cell)) for cell in cells]
        columns.append([p + c if right else c + p for p, c in zip(padding, cells, strict=True)])
    for row in zip(*columns, strict=True):
        say("  ".join(row).rstrip())


def print_csv(frame: pd.DataFrame) -> None:
    """CSV on standard output, as UTF-8 with LF on every system."""
    click.echo(csv_text(frame).encode(), nl=False)


def track(pairs: list[Any]) -> Iterator[Any]:
    """Count the pairs on one line of the terminal, which is wiped at the end."""
    for number, pair in enumerate(pairs, 1):
        click.echo(f"\rPair {number:,} of {len(pairs):,}", nl=False, err=True)
        yield pair
    click.echo(f"\r{'':30}\r", nl=False, err=True)


def print_pairs(groups: "Groups", pairs: pd.DataFrame) -> None:
    circle = groups.circle
    formats: dict[str, Any] = dict.fromkeys(["n", "n_a", "n_b", "blocks"], "{:,.0f}".format)
    formats |= dict.fromkeys(["distance", "noise", "shift"], circle.length)
    formats |= dict.fromkeys(["p", "p_holm"], "{:.2g}".format)
    formats |= {"mpac": "{:.4f}".format, "mean": circle.place, "concentration": "{:.2f}".format}
    for table in pairs.loc[:, :"shift"], groups.summary():
        shown = {c: table[c].map(formats[c], na_action="ignore") for c in formats if c in table}
        print_table(table.assign(**shown).astype(object).fillna(""))
        say()
    if len(pairs) == 1 and (shift := pairs["shift"].fillna(0)[0]):
        say(f"On average, {pairs['b'][0]} is {circle.turn(shift)} than {pairs['a'][0]}.")
    unit = circle.unit or "the file's unit; --unit converts it"
    say(f"distance: the least mean move that turns a into b, in {unit}.")
    say(f"mpac: the similarity, 1 - distance / {circle.period:g}, from 0.5 (opposite) to 1.")
    if "p" in pairs:
        say("noise: the mean distance that chance alone would give.")
        say("p_holm: p, corrected for the number of pairs in this table.")
    say(f"shift: the mean of b minus that of a; positive is {circle.ways[0]}.")
    say("concentration: 1 if all readings are equal. Near 0, the mean and the shift say little.")
    if "p" not in pairs:
        say("For p-values, pass --block COLS or --block-rows N, or --independent if the rows are.")
    say(groups.account)


def print_rules(summary: dict[str, Any]) -> None:
    say(
        f"{count(len(summary['rules']), 'rule')} with "
        f"{count(summary['n_conditions'], 'condition')} for {summary['target']}, "
        f"from {count(summary['n_rows'], 'row')}."
    )
    if left_out := summary["n_rows_left_out"]:
        say(f"Left out: {count(left_out, 'row')} with no {summary['target']}.")
    say("Add up the points of the lines that hold for a row; the class with the most wins.")
    say()
    for rule in [summary["baseline"], *summary["rules"]]:
        say(f"  {rule['text']}")
    say()
    by_group = f", by {summary['group']}" if summary["group"] else ""
    say(f"Accuracy on held-out rows ({summary['folds']}-fold cross-validation{by_group}):")
    balanced = f"{summary['balanced_accuracy']:.1%} as a mean over the classes"
    say(f"  rules           {summary['accuracy']:6.1%}  ({balanced})")
    say(f"  majority class  {summary['majority_accuracy']:6.1%}")
    say("Recall, the share of each class's rows that were given that class:")
    width = max(14, *(len(str(label)) for label in summary["recall"]))
    for label, recall in summary["recall"].items():
        say(f"  {label!s:{width}}  {recall:6.1%}  of {count(summary['class_rows'][label])}")
    if summary["auc"] is not None:
        say(f"AUC {summary['auc']:.3f}: how well the rules rank rows (0.5 by chance, 1 at best).")
        missed = min(summary["recall"], key=summary["recall"].get)
        if summary["recall"][missed] < 0.5 and summary["rules"]:
            say(
                f"Most rows of class {missed} are missed. To list the likeliest, pass --save, and "
                f"then --top 100 {shlex.quote(str(missed))} to histsim predict."
            )
