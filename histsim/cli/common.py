"""The options that the commands share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

FILE = click.Path(exists=True, dir_okay=False)
count_option = partial(click.option, type=click.IntRange(1), metavar="N")
_READER_OPTIONS = [
    click.option(
        "--missing", multiple=True, metavar="[COL=]CODE", help="A code for no value, such as 999."
    ),
    click.option("--where", multiple=True, metavar="TEST", help='Keep rows, as in "speed>0.5".'),
    click.option("--skip-rows", metavar="ROWS", help="Rows to pass over, such as 1-8 or 3,4."),
    click.option(
        "--text", multiple=True, metavar="COL", help="A column of categories, even if numbers."
    ),
    click.option("--time-format", metavar="PATTERN", help="How times are written: %d/%m/%y, %H%M."),
    click.option("--wrap", is_flag=True, help="Trust every value, even outside its period."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--header-row", type=int, metavar="N", help="Counted from 1; 0 for no header."),
    click.option("--separator", metavar="CHAR", help="One character, 'tab' or 'space'."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1251."),
]


def reader_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that say how a file is read."""
    for option in reversed(_READER_OPTIONS):
        command = option(command)
    return command
