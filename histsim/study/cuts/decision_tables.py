"""The decision tables that an experiment runs on: data sets by name, and users' files."""

from collections.abc import Sequence

import pandas as pd

from histsim import settings
from histsim.analyses.learning import Examples
from histsim.rules.rough.johnson import MAX_DISTINCT_ROWS as MAX_ROWS
from histsim.study import datasets, table_list
from histsim.time_columns import seconds

MIN_ROWS = 10


def load(
    sets: Sequence[str], target: str = "", reading: Sequence[str] = ()
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Those of the tables in ``sets`` that can be had, by default the paper's ten, and notes.

    Each table has its decision last: in a file, ``target`` or else its last column. ``reading``
    holds the commands' options for files, as in ``"header_row=0"``.
    """
    sources = table_list.resolve(sets, target, reading)
    known = datasets.gather([name for name, own in sources.items() if not own])[0]
    tables, notes = {}, []
    for name, own in sources.items():
        if own:
            try:
                with settings.spelt(own.spelling):
                    tables[name], remarks = _read(own)
            except ValueError as error:
                cause = str(error).removeprefix(f"{own.path.name}: ")
                raise ValueError(f"{name}: {cause}") from None
            notes += [f"{name}: {remark}" for remark in remarks]
        elif name in known:
            tables[name] = known[name]
    return tables, notes


def without_leaks(table: pd.DataFrame) -> pd.DataFrame:
    """The table without columns that give its decision away: Cardiotocography's CLASS."""
    return table.drop(columns=datasets.about(table).get("leaks", []))


def _read(own: table_list.OwnTable) -> tuple[pd.DataFrame, list[str]]:
    examples = Examples.read(own.path, own.target, **own.options)
    X, target, notes = examples.X.copy(), examples.y.name, examples.notes
    if not MIN_ROWS <= len(X) <= MAX_ROWS:
        raise ValueError(f"It has {len(X):,} rows; the limits are {MIN_ROWS} and {MAX_ROWS:,}.")
    for name, form in examples.times.items():
        X[name] = seconds(X[name], form) / 86_400
        notes.append(f"Column {name!r} holds dates or times, and is counted in days.")
    if examples.n_left_out:
        notes.append(f"Left out: {settings.count(examples.n_left_out)} without {target!r}.")
    X[target] = examples.y
    return X.reset_index(drop=True), [f"The classes are in column {target!r}.", *notes]
