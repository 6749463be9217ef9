"""Split a user's table into groups of readings, and account for each row that is left out."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import fields
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from histsim.analyses.compare_options import CompareOptions, codes_of, names_in
from histsim.analyses.pairs import COLUMNS, SUMMARY, Group, Groups
from histsim.comparison import Circular
from histsim.files import read_table
from histsim.files.cells import doubts
from histsim.settings import SettingError, listing, setting


def read_groups(
    file: str | os.PathLike[str], value: str, by: Sequence[str] = (), **given: Any
) -> Groups:
    """Read a file, and split its column ``value`` into groups by the columns ``by``.

    The other keywords are the options of ``histsim compare`` that say how to read and group.

    >>> import histsim as hs
    >>> file = hs.datasets.path("nyc_wind")
    >>> wind = read_groups(file, "wind_dir", ["origin"], period=360, missing=["0"])
    >>> wind.compare().round(2).iloc[:1, :7]
         a    b   n_a   n_b  distance  mpac  shift
    0  EWR  JFK  7861  8342      7.09  0.98 -11.65
    """
    ours = {
        each.name: given.pop(each.name) for each in fields(CompareOptions) if each.name in given
    }
    options = CompareOptions(value, by, **ours)
    values = options.values
    needed = dict.fromkeys(values, "value") | options.labels
    needed |= dict.fromkeys(options.amounts, "counts" if options.counts else "weight")
    as_text = [name for name in options.labels if name not in values] + values * options.joined
    given["time_format"] = options.time_format
    try:
        table = read_table(file, needed, only=True, labels=as_text, keep_codes=values, **given)
    except ValueError as error:
        if len(names_in(values[0])) < 2:
            raise
        hint = f"With {setting('by')} it is one column, unless {setting('time_format')} joins some."
        raise ValueError(f"{error} {hint}") from None
    return split(table, options)


def split(table: pd.DataFrame, options: CompareOptions) -> Groups:
    """The groups of a table that `read_table` gave."""
    rows, circle, notes = options.observations(table)
    rows["place"] = rows.groupby(["stratum", "group"], observed=True).cumcount()
    chosen = _chosen(list(rows["group"].cat.categories), options.only)
    used, left_out = _sift(rows, table, options, chosen)
    sizes = used.groupby("stratum", observed=True)["group"].nunique()
    if sizes.empty or sizes.max() < 2:
        raise ValueError(
            f"There is nothing to compare: {listing(options.by or options.values)} must give two "
            f"or more groups with values (inside one label of {setting('within')}, if you use it)."
        )

    # The reader takes text for categories, but among values NE and ne are one direction.
    texts = [table[name] for name in options.values if table[name].dtype == object]
    beside_the_point = {doubt for column in texts for doubt in doubts(column, declared=False)}
    notes = [n for n in [*table.attrs.get("notes", []), *notes] if n not in beside_the_point]
    if alone := list(sizes.index[sizes < 2]):
        notes.append(f"Within {listing(alone)} there is one group only, and so no pair.")
        lonely = used["stratum"].isin(alone)
        left_out.append(f"{lonely.sum():,} with no other group to compare")
        used = used[~lonely]
    notes += _cautions(used, chosen, options, len(table))
    blocks = options.blocks(table, used) if options.block else None
    if blocks is not None and blocks["unit"].any():
        notes.append(
            f"The labels in {listing(options.block)} are not numbers or times, so the test takes "
            "the blocks as separate units, such as cameras, that do not depend on each other."
        )

    strata: dict[str, dict[str, Group]] = {}
    values, weights, places = used[["value", "weight", "place"]].to_numpy(float).T
    for (stratum, name), own in used.groupby(["stratum", "group"], observed=True).indices.items():
        strata.setdefault(str(stratum), {})[str(name)] = Group(
            values=values[own],
            weights=weights[own] if options.amounts else None,
            blocks=None if blocks is None else blocks[own],
            places=places[own].astype(int),
            n=int(weights[own].sum()) if options.counts else len(own),
            scale=Circular(circle.period),
        )
    by, within = " / ".join(options.by) or "column", " / ".join(options.within)
    within = f"within {within}" if within in (*COLUMNS, *SUMMARY) else within
    account = f"Used {len(used):,} of {len(rows):,} {'rows' if options.by else 'cells'}; "
    account += f"left out {', '.join(left_out) or 'none'}."
    return Groups(strata, circle, by, within, bool(options.counts), account, notes)


def _chosen(names: list[str], only: Sequence[str]) -> list[str]:
    """The groups to keep. A name such as 1,000 is not taken for a list, and 1 finds 01."""
    chosen, bare = [], partial(re.sub, r"(?<![\w.,])0+(?=\d)", "")
    for each in [only] if isinstance(only, str) else only:
        for name in [each] if each in names else names_in(each):
            found = [name] if name in names else [n for n in names if bare(n) == bare(name)]
            if not found:
                near = listing(get_close_matches(name, names) or names, 30)
                raise SettingError("only", f"There is no group {name!r}. Choose from {near}.")
            chosen += found
    if len(set(chosen)) == 1 < len(names):
        others = listing([name for name in names if name not in chosen], 30)
        problem = f"It keeps just the group {chosen[0]!r}, and a comparison needs two."
        raise SettingError("only", f"{problem} Add one of {others}.")
    return chosen or names


def _sift(
    rows: pd.DataFrame, table: pd.DataFrame, options: CompareOptions, chosen: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The rows without a fault, and a count of the others by their first."""
    value = options.value if options.by else "a value"
    codes = dict.fromkeys(code for name in options.values for code in codes_of(table, name))
    faults = [
        (rows["group"].isna(), f"without {' or '.join(options.by)}"),
        (~rows["group"].isin(chosen), "of other groups"),
        (rows["coded"], f"with {value} coded {' or '.join(codes)}"),
        (~(rows["weight"] > 0), f"with {options.weight or options.counts} missing or 0"),
        (rows["value"].isna(), f"without {value}"),
        (rows["stratum"].isna(), f"without {' or '.join(options.within)}"),
        (rows["unblocked"], f"without {' or '.join(options.block)}"),
    ]
    usable, left_out = np.ones(len(rows), bool), []
    for faulty, reason in faults:
        if count := (faulty.to_numpy() & usable).sum():
            left_out.append(f"{count:,} {reason}")
        usable &= ~faulty.to_numpy()
    return rows[usable], left_out


def _cautions(
    used: pd.DataFrame, chosen: list[str], options: CompareOptions, n_rows: int
) -> Iterator[str]:
    """Ways in which the groups may not be what the user takes them for."""
    present = used["group"].unique()
    if emptied := list(pd.Index(chosen).difference(present, sort=False)):
        yield f"No row is left for {listing(emptied)}."
    cells = np.bincount(used.index % n_rows)
    if not options.by and (partial_rows := ((cells > 0) & (cells < len(present))).sum()):
        yield (
            f"Rows with a value in only some of {listing(list(present))}: {partial_rows:,}. Those "
            "values were used, so the columns do not cover quite the same occasions."
        )
    zoned = used[["group", "offset"]].dropna().drop_duplicates()
    if len(zoned) < zoned["offset"].nunique() * zoned["group"].nunique():
        offsets = listing([f"{group} {hours:+g}" for group, hours in zoned.to_numpy()])
        yield (
            f"The groups' offsets from UTC differ, in hours: {offsets}. Times were compared as "
            "each clock shows them; to compare instants, convert them to one zone first."
        )
