"""From a user's table to groups of readings on a circle: the input of ``histsim compare``."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from histsim.analyses.circles import circle_for
from histsim.analyses.labels import Labels, read_labels
from histsim.analyses.pairs import COLUMNS, SUMMARY, Group, Groups
from histsim.analyses.positions import Readings, from_times, read_positions
from histsim.analyses.timestamps import CYCLES, PARTS, Timestamps, fits, unread
from histsim.comparison import Circular
from histsim.files import read_table
from histsim.files.cells import numeric_codes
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
        if "," in values[0] and f"no column {values[0]!r}" in str(error):
            raise ValueError(
                "With --by, --value names one column, or several that --time-format joins. "
                "To compare columns with each other, use --within in place of --by."
            ) from None
        raise
    return grouping.split(table)


@dataclass
class Grouping:
    """The options that say which columns hold what; ``docs/compare-command.md`` has each."""

    value: str
    by: Sequence[str] = ()
    within: Sequence[str] = ()
    block: Sequence[str] = ()
    only: Sequence[str] = ()
    weight: str | None = None
    counts: str | None = None
    period: float | None = None
    unit: str | None = None
    cycle: str | None = None
    time_format: str | None = None
    axial: bool = False
    wrap: bool = False
    _stamps: dict[str, Timestamps] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.by, self.within, self.block = map(_names, (self.by, self.within, self.block))
        self.values = _names(self.value) if self.time_format or not self.by else [self.value]
        self.joined = bool(self.by) and len(self.values) > 1
        self.amounts = [name for name in (self.weight, self.counts) if name]
        self.labels = [_column_and_part(name)[0] for name in (*self.by, *self.within, *self.block)]
        if not self.by and len(self.values) < 2:
            raise ValueError("Name the groups with --by, or list a column for each in --value.")
        if len(self.amounts) > 1:
            raise ValueError("Choose one of --weight and --counts.")
        measured = [*self.values, *self.amounts]
        named = [*measured, *self.by, *self.within]
        if len(set(named)) < len(named) or {*measured} & {*self.block}:
            raise ValueError("--value, --weight, --by and --within must name different columns.")
        if self.cycle not in (None, *CYCLES):
            raise ValueError(f"--cycle must be one of {', '.join(CYCLES)}.")

    def split(self, table: pd.DataFrame) -> Groups:
        """The groups of a table that `read_table` gave."""
        self._parse_formatted(table)
        strata, blocks = self._labels(table, self.within), self._blocks(table)
        weights = self._weights(table) if self.amounts else None
        readings, coded = self._readings(table, weights)
        circle = circle_for(readings, self.unit, self.cycle, self.axial)
        scale = Circular(circle.period)
        values = readings.positions * (circle.period * (1 + self.axial) / readings.period)

        # Without --by, the columns of values stand one below the other, and so do their rows.
        rows = np.arange(len(values)) % len(table)
        columns = Labels(np.arange(len(values)) // len(table), self.values)
        groups = self._labels(table, self.by) if self.by else columns
        value = self.value if self.by else "a value"
        codes = {c: None for name in self.values for c in _codes(table, name)}
        sieve = _Sieve(len(values))
        sieve.drop(groups.codes < 0, f"without {' or '.join(self.by)}")
        sieve.drop(~np.isin(groups.codes, self._chosen(groups.names)), "of other groups")
        sieve.drop(coded, f"with {value} coded {' or '.join(codes)}")
        if weights is not None:
            sieve.drop(~(weights[rows] > 0), f"with {self.amounts[0]} missing or 0")
        sieve.drop(np.isnan(values), f"without {value}")
        sieve.drop(strata.codes[rows] < 0, f"without {' or '.join(self.within)}")
        sieve.drop(blocks[rows] < 0, f"without {' or '.join(self.block)}")
        sizes = (
            pd.Series(groups.codes[sieve.kept]).groupby(strata.codes[rows][sieve.kept]).nunique()
        )
        _check_size(sizes, self.by or self.values)
        alone = sizes.index[sizes < 2]
        sieve.drop(np.isin(strata.codes[rows], alone), "with no other group to compare")

        split: dict[str, dict[str, Group]] = {}
        cells = np.where(
            groups.codes < 0, -1, strata.codes[rows] * len(groups.names) + groups.codes
        )
        for cell, members in sorted(pd.Series(cells).groupby(cells).indices.items()):
            places = np.flatnonzero(sieve.kept[members])
            if len(used := members[places]):
                stratum, group = divmod(int(cell), len(groups.names))
                own_weights = None if weights is None else weights[rows[used]]
                own_blocks = blocks[rows[used]] if self.block else None
                n = int(own_weights.sum()) if self.counts and own_weights is not None else len(used)
                split.setdefault(strata.names[stratum], {})[groups.names[group]] = Group(
                    values[used], own_weights, own_blocks, places, n, scale
                )

        notes = [*table.attrs.get("notes", []), *readings.notes]
        present = {name for named in split.values() for name in named}
        if emptied := [
            groups.names[k] for k in self._chosen(groups.names) if groups.names[k] not in present
        ]:
            notes.append(f"No row is left for {listing(emptied)}.")
        if len(alone):
            names = listing([strata.names[k] for k in alone])
            notes.append(f"Within {names} there is one group only, and so no pair.")
        heading = " / ".join(self.within)
        heading = f"within {heading}" if heading in (*COLUMNS, *SUMMARY) else heading
        by, account = " / ".join(self.by) or "column", sieve.account("rows" if self.by else "cells")
        return Groups(split, circle, by, heading, bool(self.counts), account, notes)

    def _parse_formatted(self, table: pd.DataFrame) -> None:
        """Read by --time-format those columns of values and of timestamps that it fits."""
        self._stamps.clear()
        if not (pattern := self.time_format):
            return
        parted = map(_column_and_part, (*self.by, *self.within, *self.block))
        columns = {name: table[name] for name, part in parted if part}
        columns |= {str(column.name): column for column, _ in self._value_columns(table)}
        self._stamps = {n: Timestamps(c, pattern) for n, c in columns.items() if fits(c, pattern)}
        if not self._stamps:
            firsts = [str(cell) for column in columns.values() for cell in column.dropna()[:1]]
            raise ValueError(f"--time-format {pattern} does not fit {listing(firsts)}.")

    def _timestamps(self, column: pd.Series) -> Timestamps:
        name = str(column.name)
        if name not in self._stamps:
            self._stamps[name] = Timestamps(column)
        return self._stamps[name]

    def _value_columns(self, table: pd.DataFrame) -> list[tuple[pd.Series, np.ndarray]]:
        """Each column of values without its declared codes, and where those were."""
        columns = []
        for name in self.values:
            codes = _codes(table, name)
            coded = table[name].isin([*codes, *numeric_codes(codes)])
            columns.append((table[name].mask(coded), coded.to_numpy()))
        if not self.joined:
            return columns
        parts, codeds = zip(*columns, strict=True)
        return [(parts[0].str.cat(parts[1:], sep=" ").rename(self.value), np.any(codeds, axis=0))]

    def _readings(
        self, table: pd.DataFrame, weights: np.ndarray | None
    ) -> tuple[Readings, np.ndarray]:
        """The positions of all columns of values in one, and which of them were codes."""
        period, each = self.period, []
        if self.axial:  # the file's directions may go all the way round
            halved = period and np.isclose(period, [180, math.pi], rtol=1e-3).any()
            period = 2 * period if period and halved else period or 360
        columns, codeds = zip(*self._value_columns(table), strict=True)
        for column in columns:
            numbers = column.dtype.kind in "if"
            if column.name in self._stamps or (self.cycle and not numbers and _has_digits(column)):
                each.append(from_times(self._timestamps(column), period, self.wrap, self.cycle))
                continue
            if numbers and weights is not None and (weights > 0).any():
                column = column.where(weights > 0)  # so that calms of weight 0 raise no doubt
            implied = {"day": 24, "week": 7, "year": 365}.get(self.cycle or "") if numbers else None
            each.append(read_positions(column, implied if period is None else period, self.wrap))
        if len({(readings.kind, readings.period) for readings in each}) > 1:
            raise ValueError(f"The columns {listing(self.values)} hold different kinds of value.")
        positions = np.concatenate([readings.positions for readings in each])
        notes = list(dict.fromkeys(note for readings in each for note in readings.notes))
        return each[0]._replace(positions=positions, notes=notes), np.concatenate(codeds)

    def _weights(self, table: pd.DataFrame) -> np.ndarray:
        column = table[self.amounts[0]]
        weights = pd.to_numeric(column, errors="coerce").astype(float)
        right = weights.between(0, np.inf, inclusive="left") & (
            (weights % 1 == 0) | (not self.counts)
        )
        if (wrong := (column.notna() & ~right).to_numpy()).any():
            kind = "whole numbers" if self.counts else "finite numbers"
            raise ValueError(unread(column, wrong, f"{kind}, 0 or more"))
        return weights.to_numpy()

    def _labels(self, table: pd.DataFrame, names: Sequence[str], **limit: float) -> Labels:
        columns = {}
        for name in names:
            column, part = _column_and_part(name)
            columns[name] = self._timestamps(table[column]).part(part) if part else table[name]
        return read_labels(pd.DataFrame(columns, table.index), **limit)

    def _blocks(self, table: pd.DataFrame) -> np.ndarray:
        """Each row's block, numbered so that neighbours in time are adjacent."""
        names = []
        for name in self.block:
            column, part = _column_and_part(name)
            # All Mondays together would share their weather with all Tuesdays.
            names += [f"{column}:date", name] if part in ("weekday", "hour") else [name]
        if len(names) > 1:
            # In a file in time order the month changes less often than the day, and so leads.
            changes = {
                n: np.diff(self._labels(table, [n], limit=math.inf).codes) != 0 for n in names
            }
            names.sort(key=lambda name: min(changes[name].sum(), 0.4 * len(table)))
        return self._labels(table, names, limit=math.inf).codes

    def _chosen(self, names: list[str]) -> list[int]:
        """The positions of the groups that --only keeps."""
        given = [self.only] if isinstance(self.only, str) else self.only
        wanted = [name for each in given for name in ([each] if each in names else _names(each))]
        for name in set(wanted) - set(names):
            near = get_close_matches(name, names) or names
            raise ValueError(
                f"--only: there is no group {name!r}. Choose from {listing(near, 30)}."
            )
        return [k for k, name in enumerate(names) if name in wanted or not wanted]


class _Sieve:
    """Keeps the rows without a fault, and counts the others by their first."""

    def __init__(self, n_rows: int) -> None:
        self.kept = np.ones(n_rows, bool)
        self.left_out: list[str] = []

    def drop(self, faulty: np.ndarray, reason: str) -> None:
        if count := (faulty & self.kept).sum():
            self.left_out.append(f"{count:,} {reason}")
        self.kept &= ~faulty

    def account(self, noun: str) -> str:
        reasons = ", ".join(self.left_out) or "none"
        return f"Used {self.kept.sum():,} of {len(self.kept):,} {noun}; left out {reasons}."


def _names(given: str | Sequence[str]) -> list[str]:
    """Names from a list such as ``year,month``; a comma before a space belongs to the name."""
    lists = [given] if isinstance(given, str) else given
    return [name for names in lists for name in re.split(r",(?! )", names) if name]


def _column_and_part(name: str) -> tuple[str, str]:
    """``("when", "month")`` for ``when:month``, and an empty part for a plain column."""
    column, _, part = name.rpartition(":")
    return (column, part) if column and part in PARTS else (name, "")


def _codes(table: pd.DataFrame, name: str) -> list[str]:
    return table.attrs.get("missing", {}).get(name, [])


def _has_digits(column: pd.Series) -> bool:
    return bool(column.dropna()[:100].str.contains(r"\d").any())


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
