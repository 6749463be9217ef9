"""``histsim compare``."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from histsim.cli.common import check_plot, note, print_csv, print_table, reader_options, say

if TYPE_CHECKING:
    import pandas as pd

    from histsim.analyses.groups import Groups


def _list_option(name: str, description: str, metavar: str = "COLS", required: bool = False) -> Any:
    """Repeated, or listed as ``year,month``; a comma before a space belongs to the name."""

    def split(_context: Any, _option: Any, given: tuple[str, ...]) -> list[str]:
        return [name for names in given for name in re.split(r",(?! )", names)]

    return click.option(
        name, multiple=True, required=required, metavar=metavar, callback=split, help=description
    )


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("--value", required=True, metavar="COL", help="The directions or clock times.")
@_list_option("--by", "What names the groups: site, or site,year.", required=True)
@click.option("--period", type=float, help="A full turn: 360, 24, 1... Needed for numbers.")
@_list_option("--within", "Compare separately for each of these, such as month.")
@_list_option("--only", "The groups to keep, such as tiger,muntjac.", "GROUPS")
@click.option("--weight", metavar="COL", help="How much each row counts.")
@_list_option("--block", "Test, keeping together the rows that share these, such as a date.")
@click.option(
    "--block-rows",
    type=click.IntRange(1),
    metavar="N",
    help="Test, keeping runs of N rows together.",
)
@click.option("--independent", is_flag=True, help="Test, taking the rows as independent.")
@click.option("--resamples", type=click.IntRange(1), metavar="N", help="By default, enough.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Of the test.")
@click.option(
    "--unit",
    type=click.Choice(["degrees", "hours", "minutes", "radians"]),
    help="Report in this unit, not the file's.",
)
@click.option("--wrap", is_flag=True, help="Trust every number, even outside the period.")
@click.option("--plot", metavar="FILE", help="Draw a figure: .png, .svg or .pdf.")
@click.option("--bins", type=int, metavar="N", help="The figure's sectors; by default they fit.")
@click.option("--format", "layout", type=click.Choice(["table", "csv"]), default="table")
@reader_options
def compare(
    file: str,
    block_rows: int | None,
    independent: bool,
    resamples: int | None,
    seed: int,
    plot: str | None,
    bins: int | None,
    layout: str,
    **reading: Any,
) -> None:
    """Compare directions or clock times between groups.

    Prints the exact distance and the similarity (MPAC) of each pair of groups. Rows in time order
    depend on each other, so p-values need --block, --block-rows or --independent.

    \b
    histsim compare wind.csv --value wind_dir --by origin --period 360 --missing 0
    """
    from histsim.analyses.groups import read_groups
    from histsim.files import check_outputs

    check_plot(plot)
    check_outputs([file], [plot])
    groups = read_groups(file, **reading)
    for message in groups.notes:
        note(message)
    if plot:
        from histsim.analyses.group_figure import check_drawable, overview
        from histsim.plots.style import save

        check_drawable(len(groups.strata), bins)
    pairs = groups.compare(
        independent=independent, block_rows=block_rows, resamples=resamples, seed=seed, track=_track
    )
    for message in pairs.attrs.pop("notes"):
        note(message)
    if plot:
        save(overview(groups, pairs, bins), plot)
    if layout == "csv":
        print_csv(pairs)
        note(groups.account())
    else:
        _report(groups, pairs)


def _track(pairs: list[Any]) -> Iterable[Any]:
    if not sys.stderr.isatty():
        return pairs
    from rich.console import Console
    from rich.progress import track

    return track(pairs, "Comparing", console=Console(stderr=True), transient=True)


def _report(groups: Groups, pairs: pd.DataFrame) -> None:
    period = groups.scale.period
    length = f"{{:.{2 if period >= 10 else 4}f}}"
    formats = {"distance": length, "noise": length, "mpac": "{:.4f}", "p": "{:.2g}"}
    formats |= {"p_holm": "{:.2g}", "n_a": "{:,}", "n_b": "{:,}", "blocks": "{:,}"}
    shown = {name: pairs[name].map(formats[name].format) for name in formats if name in pairs}
    print_table(pairs.assign(**shown))
    say()
    unit = groups.unit or "the file's unit; --unit converts it"
    say(f"distance: the least mean move that turns a into b, in {unit}.")
    say(f"mpac: the similarity, 1 - distance / {period:g}, from 0.5 (opposite) to 1 (the same).")
    if "p" in pairs:
        say("noise: the mean distance after shuffling blocks between the groups.")
        say("p_holm: p, corrected for the number of pairs in this table.")
    else:
        say("For p-values, pass --block COLS or --block-rows N, or --independent if the rows are.")
    say(groups.account())
