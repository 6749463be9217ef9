"""``histsim reproduce``."""

import time
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Any

import click

from histsim import settings, signals

_FOLDER = click.Path(file_okay=False, path_type=Path)
_PARAMETER: Any = {"metavar": "NAME VALUE", "help": "Change a parameter; the run goes to runs/."}


@click.command()
@click.argument("notebooks", nargs=-1, metavar="[NOTEBOOK]...")
@click.option("-p", "--parameter", "given", type=(str, str), multiple=True, **_PARAMETER)
@click.option("--out", type=_FOLDER, help="For notebooks/, figures/, data/results/ and the page.")
@click.option("--strict", is_flag=True, help="Stop at a missing data set or a failed finding.")
@click.option("--export", is_flag=True, help="Also write figures/*.pdf and tables/*.tex.")
def reproduce(
    notebooks: tuple[str, ...],
    given: tuple[tuple[str, str], ...],
    out: Path | None,
    strict: bool,
    export: bool,
) -> None:
    """Recompute both papers and write the report.

    Runs every notebook, or those named, such as cuts-tables.
    """
    from histsim.runner import runs
    from histsim.study import datasets, ledger

    if twice := [name for name, times in Counter(name for name, _ in given).items() if times > 1]:
        raise ValueError(f"-p {twice[0]} is given twice. Give it once; a list takes commas.")
    with settings.spelt(settings.as_parameter):
        plan = runs.Plan(notebooks, dict(given), out, strict, export)
    if plan.missing:
        click.echo(f"Marked not-run: {datasets.how_to_supply(plan.missing)}", err=True)
    start, total, finished = time.monotonic(), len(plan.settings), count(1)

    def on_done(name: str, rows: Any) -> None:
        seconds = time.monotonic() - start
        click.echo(f"[{next(finished)}/{total}] {name} done at {seconds:.0f} s", err=True)
        if rows is not None and len(rows):
            click.echo(f"\n{ledger.headline(rows)}\n")

    click.echo(f"Running {', '.join(plan.settings)}", err=True)
    with signals.postponed(interrupt=True):
        folder, failures = runs.run(plan, on_done)
    if failures:
        outcome = "So this counts as a changed run: those notebooks' findings are left out."
        click.echo("\n".join([*failures, outcome]), err=True)
    click.echo(f"Read the report: {folder / 'report.html'}")
