"""The decision tables that an experiment runs on: the paper's sets by name, and users' files."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from histsim.analyses.learning import Examples
from histsim.files import read_table
from histsim.study import datasets
from histsim.time_columns import seconds

MAX_ROWS = 50_000  # Johnson's reduct compares every pair of rows
MIN_ROWS = 10

_REPEATABLE = ("missing", "text", "where", "ignore", "use")
_SINGLE = ("header_row", "skip_rows", "sheet", "separator", "decimal", "encoding", "time_format")


def load(
    sets: Sequence[str], target: str = "", reading: Sequence[str] = ()
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The named sets that can be had, and the named files, by default the paper's ten sets.

    Each table has its decision last: in a file, ``target`` or else its last column. ``reading``
    holds the commands' options for files, as in ``"header_row=0"``. Notes for the user come second.
    """
    names = list(dict.fromkeys(sets or datasets.PAPER_SETS))
    known = [name for name in names if name in datasets.CATALOGUE]
    if other := set(known) - set(datasets.PAPER_SETS):
        raise ValueError(f"sets: {other.pop()} has no decision to learn.")
    if (target or reading) and known == names:
        raise ValueError("target and reading are for files, but sets names none.")
    tables, notes = datasets.available(known) if known else {}, list[str]()
    for path in (name for name in names if name not in known):
        name = Path(path).name
        name = str(Path(path).resolve()) if name in tables or name in datasets.CATALOGUE else name
        try:
            tables[name], remarks = _read(path, target, **_options(reading))
        except ValueError as error:
            raise ValueError(_as_reading(f"{name}: {error}")) from None
        notes += [_as_reading(f"{name}: {remark}") for remark in remarks]
    return tables, notes


def without_leaks(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The table without columns that give its decision away: Cardiotocography's CLASS."""
    return table.drop(columns=datasets.CATALOGUE.get(name, {}).get("leaks", []))


def _options(reading: Sequence[str]) -> dict[str, Any]:
    options: dict[str, Any] = {key: [] for key in _REPEATABLE}
    for key, _, value in (item.partition("=") for item in reading):
        if key in _REPEATABLE:
            options[key].append(value)
        elif key in _SINGLE:
            options[key] = int(value) if key == "header_row" else value
        else:
            raise ValueError(f"reading has no option {key!r}, only {(*_SINGLE, *_REPEATABLE)}.")
    return options


def _as_reading(message: str) -> str:
    """A message of the commands, with ``--header-row 0`` as ``header_row=0``."""
    flags = "|".join((*_SINGLE, *_REPEATABLE)).replace("_", "-")
    worded = re.sub(rf"--({flags})\b ?", lambda flag: f"{flag[1].replace('-', '_')}=", message)
    return worded if worded == message else f"{worded} (Such options go in the parameter reading.)"


def _read(
    path: str,
    target: str,
    ignore: list[str],
    use: list[str],
    time_format: str | None = None,
    **options: Any,
) -> tuple[pd.DataFrame, list[str]]:
    table = read_table(path, [target] if target else [], **options)
    if not MIN_ROWS <= len(table) <= MAX_ROWS:
        raise ValueError(f"It has {len(table):,} rows; the limits are {MIN_ROWS} and {MAX_ROWS:,}.")
    notes, target = table.attrs.pop("notes"), target or table.columns[-1]
    examples = Examples.of(table, target, ignore, use=use, time_format=time_format)
    X, notes = examples.X.copy(), notes + examples.notes
    for name, form in examples.times.items():
        X[name] = seconds(X[name], form) / 86_400
        notes.append(f"Column {name!r} holds dates or times, and is counted in days.")
    if examples.n_left_out:
        notes.append(f"{examples.n_left_out:,} rows without {target!r} were left out.")
    X[target] = examples.y
    return X.reset_index(drop=True), [f"The classes are in column {target!r}.", *notes]
