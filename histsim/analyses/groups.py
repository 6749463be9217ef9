"""Split a user's table into groups of readings, and account for each row that is left out."""

import math
import os
from collections.abc import Sequence
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from histsim.analyses.grouping import Grouping, codes_of, names_in
from histsim.analyses.pairs import COLUMNS, SUMMARY, Group, Groups
from histsim.comparison import Circular
from histsim.files import read_table
from histsim.files.cells import doubts
from histsim.files.header import listing

MAX_GROUPS = 500
MAX_PAIRS = 125_000


def read_groups(
    file: str | os.PathLike[str], value: str, by: Sequence[str] = (), **options: Any
) -> Groups:
    """Read a file and split its ``value`` column into groups; the options are the command's.

    >>> import histsim as hs
    >>> file = hs.datasets.path("nyc_wind")
    >>> wind = read_groups(file, "wind_dir", ["origin"], period=360, missing=["0"])
    >>> wind.compare().round(2).iloc[:1, :7]
         a    b   n_a   n_b  distance  mpac  shift
    0  EWR  JFK  7861  8342      7.09  0.98 -11.65
    """
    ours = {each.name: options.pop(each.name) for each in fields(Grouping) if each.name in options}
    grouping = Grouping(value, by, **ours)
    values, labels = grouping.values, grouping.labels
    needed = list(dict.fromkeys([*values, *grouping.amounts, *labels]))
    as_text = needed[: len(values)] if grouping.joined else []
    as_text += [name for name in labels if name not in values]
    try:
        table = read_table(file, needed, only=True, labels=as_text, keep_codes=values, **options)
    except ValueError as error:
        hint = " With --by, --value names one column, unless --time-format joins several."
        raise ValueError(f"{error}{hint * (len(names_in(values[0])) > 1)}") from None
    return split(table, grouping)


def split(table: pd.DataFrame, grouping: Grouping) -> Groups:
    """The groups of a table that `read_table` gave."""
    rows, circle, notes = grouping.observations(table)
    rows["place"] = rows.groupby(["stratum", "group"], observed=True).cumcount()
    chosen = _chosen(list(rows["group"].cat.categories), grouping.only)
    usable, left_out = _sift(rows, table, grouping, chosen)
    sizes = rows["group"][usable].groupby(rows["stratum"], observed=True).nunique()
    _check_size(sizes, grouping.by or grouping.values)

    # The reader takes text for categories, but among values NE and ne are one direction.
    texts = [table[name] for name in grouping.values if table[name].dtype == object]
    beside_the_point = {doubt for column in texts for doubt in doubts(column, declared=False)}
    notes = [n for n in [*table.attrs.get("notes", []), *notes] if n not in beside_the_point]
    if alone := list(sizes.index[sizes < 2]):
        notes.append(f"Within {listing(alone)} there is one group only, and so no pair.")
        lonely = usable & rows["stratum"].isin(alone).to_numpy()
        left_out.append(f"{lonely.sum():,} with no other group to compare")
        usable &= ~lonely
    used = rows[usable]
    if emptied := list(pd.Index(chosen).difference(used["group"].unique(), sort=False)):
        notes.append(f"No row is left for {listing(emptied)}.")

    strata: dict[str, dict[str, Group]] = {}
    for (stratum, name), members in used.groupby(["stratum", "group"], observed=True):
        strata.setdefault(str(stratum), {})[str(name)] = Group(
            values=members["value"].to_numpy(),
            weights=members["weight"].to_numpy() if grouping.amounts else None,
            blocks=members["block"].to_numpy() if grouping.block else None,
            places=members["place"].to_numpy(int),
            n=int(members["weight"].sum()) if grouping.counts else len(members),
            scale=Circular(circle.period),
        )
    by, within = " / ".join(grouping.by) or "column", " / ".join(grouping.within)
    within = f"within {within}" if within in (*COLUMNS, *SUMMARY) else within
    account = f"Used {len(used):,} of {len(rows):,} {'rows' if grouping.by else 'cells'}; "
    account += f"left out {', '.join(left_out) or 'none'}."
    return Groups(strata, circle, by, within, bool(grouping.counts), account, notes)


def _chosen(names: list[str], only: Sequence[str]) -> list[str]:
    """The groups that --only keeps. A name such as 1,000 is not taken for a list."""
    given = [only] if isinstance(only, str) else only
    wanted = [name for each in given for name in ([each] if each in names else names_in(each))]
    if unknown := [name for name in wanted if name not in names]:
        near = listing(get_close_matches(unknown[0], names) or names, 30)
        raise ValueError(f"--only: there is no group {unknown[0]!r}. Choose from {near}.")
    return wanted or names


def _sift(
    rows: pd.DataFrame, table: pd.DataFrame, grouping: Grouping, chosen: list[str]
) -> tuple[np.ndarray, list[str]]:
    """The rows without a fault, and a count of the others by their first."""
    value = grouping.value if grouping.by else "a value"
    codes = dict.fromkeys(code for name in grouping.values for code in codes_of(table, name))
    faults = [
        (rows["group"].isna(), f"without {' or '.join(grouping.by)}"),
        (~rows["group"].isin(chosen), "of other groups"),
        (rows["coded"], f"with {value} coded {' or '.join(codes)}"),
        (~(rows["weight"] > 0), f"with {grouping.weight or grouping.counts} missing or 0"),
        (rows["value"].isna(), f"without {value}"),
        (rows["stratum"].isna(), f"without {' or '.join(grouping.within)}"),
        (rows["block"] < 0, f"without {' or '.join(grouping.block)}"),
    ]
    usable, left_out = np.array(True), []
    for faulty, reason in faults:
        if count := (faulty.to_numpy() & usable).sum():
            left_out.append(f"{count:,} {reason}")
        usable = usable & ~faulty.to_numpy()
    return usable, left_out


def _check_size(sizes: pd.Series, by: Sequence[str]) -> None:
    """``sizes`` has the number of groups in each stratum."""
    if sizes.empty or sizes.max() < 2:
        raise ValueError(
            f"There is nothing to compare: {listing(by)} must give two or more groups with values "
            "(inside one --within label, if that is used)."
        )
    if sizes.max() > MAX_GROUPS:
        raise ValueError(f"{listing(by)} gives {sizes.max():,} groups; the limit is {MAX_GROUPS}.")
    if (pairs := sum(math.comb(size, 2) for size in sizes)) > MAX_PAIRS:
        raise ValueError(f"That makes {pairs:,} pairs of groups; the limit is {MAX_PAIRS:,}.")
