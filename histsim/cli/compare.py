"""``histsim compare``."""

import sys
from functools import partial
from typing import Any

import click

from histsim.cli.common import FILE, count_option, reader_options

_columns = partial(click.option, multiple=True, metavar="COLS")
_UNITS = click.Choice(["degrees", "hours", "minutes", "radians"])


@click.command()
@click.argument("file", type=FILE)
@click.option("--value", required=True, metavar="COL", help="The directions or times.")
@_columns("--by", help="What names the groups: site, site,year or when:month.")
@_columns("--within", help="Compare separately for each of these, such as month.")
@_columns("--only", metavar="GROUPS", help="The groups to keep, such as tiger,muntjac.")
@click.option("--period", type=float, help="A full turn: 360, 24, 1... Needed for numbers.")
@click.option("--axial", is_flag=True, help="Degrees, where opposite directions are the same.")
@click.option("--cycle", type=click.Choice(["day", "week", "year"]), help="The circle of dates.")
@click.option("--weight", metavar="COL", help="How much each row counts.")
@click.option("--counts", metavar="COL", help="How many observations each row stands for.")
@_columns("--block", help="Test, keeping together the rows that share these, such as camera.")
@count_option("--block-rows", help="Test, keeping runs of N rows together.")
@click.option("--independent", is_flag=True, help="Test, taking the rows as independent.")
@count_option("--resamples", help="By default, enough.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Of the test.")
@click.option("--unit", type=_UNITS, help="Report in this unit, not the file's.")
@click.option("--plot", metavar="FILE", help="Draw a figure: .png, .svg or .pdf.")
@click.option("--bins", type=int, metavar="N", help="The figure's sectors; by default they fit.")
@click.option("--format", "layout", type=click.Choice(["table", "csv"]), default="table")
@reader_options
def compare(file: str, plot: str | None, bins: int | None, layout: str, **options: Any) -> None:
    """Compare directions or clock times between groups.

    Prints the exact distance, the similarity (MPAC) and the shift of each pair of groups. Rows in
    time order depend on each other, so p-values need --block, --block-rows or --independent.
    Blocks named by numbers or times are a series, which needs 28 of them; other names (or --text)
    mean separate units, of which six are enough.

    Without --by, each column in --value A,B,C is a group. COL:month is a part of a timestamp, and
    so are year, week, date, weekday and hour.

    \b
    histsim compare wind.csv --value wind_dir --by origin --period 360 --missing 0
    """
    from histsim.analyses.split_table import read_groups
    from histsim.cli.printing import note, print_csv, print_pairs, track
    from histsim.files import check_outputs

    check_outputs([file], [], plot)
    test = {name: options.pop(name) for name in ("block_rows", "independent", "resamples", "seed")}
    groups = read_groups(file, **options)
    note(*groups.notes)
    if plot:
        from histsim.analyses.group_figure import check_drawable, overview
        from histsim.plots.style import save

        check_drawable(len(groups.strata), bins)
    pairs = groups.compare(**test, track=track if sys.stderr.isatty() else iter)
    note(*pairs.attrs.pop("notes"))
    if plot:
        save(overview(groups, pairs, bins), plot)
    if layout == "csv":
        print_csv(pairs)
        note(groups.account)
    else:
        print_pairs(groups, pairs)
