"""The options of ``histsim compare`` that say which columns hold what, and those columns read."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from histsim.analyses.circles import Circle, circle_for, is_half_turn
from histsim.analyses.labels import read_labels
from histsim.analyses.positions import Readings, from_names, from_times, read_positions
from histsim.analyses.timestamps import CYCLES, PARTS, Timestamps, unread
from histsim.files.cells import numeric_codes
from histsim.files.header import listing
from histsim.time_columns import fits


@dataclass
class Grouping:
    """``docs/compare-command.md`` describes each option."""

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
        self.by, self.within, self.block = map(names_in, (self.by, self.within, self.block))
        self.values = names_in(self.value) if self.time_format or not self.by else [self.value]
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
            raise ValueError("The values, weights, groups and blocks must be different columns.")
        if self.period is not None and not 0 < self.period < math.inf:
            raise ValueError(f"--period {self.period:g} is not a positive number.")
        if self.cycle not in (None, *CYCLES):
            raise ValueError(f"--cycle must be one of {', '.join(CYCLES)}.")

    def observations(self, table: pd.DataFrame) -> tuple[pd.DataFrame, Circle, list[str]]:
        """A row for each cell of the values, with the circle that they lie on and notes on them.

        The columns are value, coded (as missing), group, stratum, block and weight.
        """
        self._parse_formatted(table)
        rows = pd.DataFrame({"stratum": self._labels(table, self.within)})
        rows["block"] = self._blocks(table)
        rows["weight"] = self._weights(table) if self.amounts else 1.0
        readings, coded = self._readings(table, rows["weight"].to_numpy() > 0)
        circle = circle_for(readings, self.unit, self.cycle, self.axial)
        if self.by:
            rows["group"] = self._labels(table, self.by)
        else:  # the columns of values stand one below the other
            rows = pd.concat([rows] * len(self.values), ignore_index=True)
            rows["group"] = pd.Categorical.from_codes(rows.index // len(table), self.values)
        values = readings.positions * (circle.full_turn / readings.period)
        return rows.assign(value=values, coded=coded), circle, readings.notes

    def _parse_formatted(self, table: pd.DataFrame) -> None:
        """Read by --time-format those columns of values and of timestamps that it fits."""
        self._stamps.clear()
        if not (pattern := self.time_format):
            return
        parted = map(_column_and_part, (*self.by, *self.within, *self.block))
        columns = {name: table[name] for name, part in parted if part}
        meant_for_labels = any(fits(column, pattern) for column in columns.values())
        for column, _ in self._value_columns(table):
            if not (meant_for_labels and self.period and column.dtype.kind in "if"):
                columns[str(column.name)] = column  # but a wind from 120 degrees is not 01:20
        self._stamps = {n: Timestamps(c, pattern) for n, c in columns.items() if fits(c, pattern)}
        if not self._stamps:
            firsts = [str(cell) for column in columns.values() for cell in column.dropna()[:1]]
            raise ValueError(f"--time-format {pattern} does not fit {listing(firsts)}.")

    def _timestamps(self, column: pd.Series) -> Timestamps:
        if (name := str(column.name)) not in self._stamps:
            self._stamps[name] = Timestamps(column)
        return self._stamps[name]

    def _value_columns(self, table: pd.DataFrame) -> list[tuple[pd.Series, np.ndarray]]:
        """Each column of values without its declared codes, and where those were."""
        columns = []
        for name in self.values:
            codes = codes_of(table, name)
            coded = table[name].isin([*codes, *numeric_codes(codes)])
            if (coded | table[name].isna()).all():
                raise ValueError(f"Column {name!r} has no values.")
            columns.append((table[name].mask(coded), coded.to_numpy()))
        if not self.joined:
            return columns
        parts, codeds = zip(*columns, strict=True)
        return [(parts[0].str.cat(parts[1:], sep=" ").rename(self.value), np.any(codeds, axis=0))]

    def _readings(self, table: pd.DataFrame, weighty: np.ndarray) -> tuple[Readings, np.ndarray]:
        """The positions of all columns of values in one, and which of them were codes."""
        columns, codeds = zip(*self._value_columns(table), strict=True)
        each = [self._positions(column, weighty) for column in columns]
        if len({(readings.kind, readings.period) for readings in each}) > 1:
            raise ValueError(f"The columns {listing(self.values)} hold different kinds of value.")
        positions = np.concatenate([readings.positions for readings in each])
        notes = list(dict.fromkeys(note for readings in each for note in readings.notes))
        return each[0]._replace(positions=positions, notes=notes), np.concatenate(codeds)

    def _positions(self, column: pd.Series, weighty: np.ndarray) -> Readings:
        period = self.period
        if self.axial:  # the file's directions may go all the way round
            period = period * (1 + is_half_turn(period)) if period else 360
        if column.name not in self._stamps:
            if column.dtype.kind in "if":
                if column[weighty].notna().any():
                    column = column.where(weighty)  # so that calms of weight 0 raise no doubt
                implied = {"day": 24, "week": 7, "year": 365}.get(self.cycle or "")
                return read_positions(column, period or implied, self.wrap)
            if named := from_names(column, period):
                return named
        return from_times(self._timestamps(column), period, self.wrap, self.cycle)

    def _weights(self, table: pd.DataFrame) -> np.ndarray:
        column = table[self.amounts[0]]
        weights = pd.to_numeric(column, errors="coerce").astype(float)
        right = weights % 1 == 0 if self.counts else np.isfinite(weights)
        if (wrong := (column.notna() & ~(right & (weights >= 0))).to_numpy()).any():
            kind = "whole numbers" if self.counts else "finite numbers"
            raise ValueError(unread(column, wrong, f"{kind}, 0 or more"))
        return weights.to_numpy()

    def _labels(self, table: pd.DataFrame, names: Sequence[str], **limit: float) -> pd.Categorical:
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

        def pace(name: str) -> float:
            """How often a column changes. In a shuffled file all tie, and keep the given order."""
            changes = np.count_nonzero(np.diff(self._labels(table, [name], limit=math.inf).codes))
            return min(changes / len(table), 0.4)

        if len(names) > 1:
            names.sort(key=pace)  # so that day,month is ordered as month,day is
        return self._labels(table, names, limit=math.inf).codes


def names_in(given: str | Sequence[str]) -> list[str]:
    """Names from a list such as ``year,month``; a comma before a space belongs to the name."""
    lists = [given] if isinstance(given, str) else given
    return [name for names in lists for name in re.split(r",(?! )", names) if name]


def _column_and_part(name: str) -> tuple[str, str]:
    """``("when", "month")`` for ``when:month``, and an empty part for a plain column."""
    column, _, part = name.rpartition(":")
    return (column, part) if column and part in PARTS else (name, "")


def codes_of(table: pd.DataFrame, name: str) -> list[str]:
    return table.attrs.get("missing", {}).get(name, [])
