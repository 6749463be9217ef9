"""The options of ``histsim compare`` that say which columns hold what, and those columns read."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from histsim.analyses.circles import Circle, circle_for, is_half_turn
from histsim.analyses.labels import read_labels
from histsim.analyses.positions import Positions
from histsim.analyses.timestamps import CYCLES, PARTS, Timestamps, unread
from histsim.comparison.block_labels import Advice, block_labels
from histsim.files.cells import looks_numeric, numeric_codes
from histsim.settings import SettingError, listing, setting
from histsim.time_columns import fits


@dataclass
class CompareOptions:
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

    def __post_init__(self) -> None:
        self.by, self.within, self.block = map(names_in, (self.by, self.within, self.block))
        self.values = names_in(self.value) if self.time_format or not self.by else [self.value]
        self.joined = bool(self.by) and len(self.values) > 1
        self.amounts = [name for name in (self.weight, self.counts) if name]
        roles = {"block": self.block, "within": self.within, "by": self.by}
        self.labels = {_column_and_part(name)[0]: role for role in roles for name in roles[role]}
        if not self.value:
            raise SettingError("value", "Name the column of directions or times.")
        if not self.by and len(self.values) < 2:
            problem = f"Name the groups, or list a column for each in {setting('value')}."
            raise SettingError("by", problem)
        if len(self.amounts) > 1:
            raise ValueError(f"Choose one of {setting('weight')} and {setting('counts')}.")
        measured = [*self.values, *self.amounts]
        named = [*measured, *self.by, *self.within]
        if len(set(named)) < len(named) or {*measured} & {*self.block}:
            raise ValueError("The values, weights, groups and blocks must be different columns.")
        if self.period is not None and not 0 < self.period < math.inf:
            raise SettingError("period", f"{self.period:g} is not a positive number.")
        if self.cycle not in (None, *CYCLES):
            raise SettingError("cycle", f"It must be one of {', '.join(CYCLES)}.")

    def observations(self, table: pd.DataFrame) -> tuple[pd.DataFrame, Circle, list[str]]:
        """A row for each cell of the values, with the circle that they lie on and notes on them.

        The columns are value, coded (as missing), offset (from UTC), group, stratum, weight, and
        whether the row is unblocked, for want of a label.
        """
        self._parse_formatted(table)
        self._block_parts = self._block_columns(table).reset_index(drop=True)
        rows = pd.DataFrame({"unblocked": self._block_parts.isna().any(axis=1)})
        rows["stratum"] = read_labels(self._columns(table, self.within, self.by))
        rows["weight"] = self._weights(table) if self.amounts else 1.0
        if self.by:
            rows["group"] = read_labels(self._columns(table, self.by, self.within))
        parts, notes, kinds = [], [], set()
        for column, coded in self._value_columns(table):
            found = self._positions(column, rows["weight"].to_numpy() > 0)
            circle = circle_for(found, self.unit, self.cycle, self.axial)
            values = found.values * (circle.full_turn / found.period)
            parts.append(rows.assign(value=values, coded=coded, offset=found.offsets))
            notes += found.notes
            kinds.add((found.kind, found.period))
        if len(kinds) > 1:
            raise SettingError("value", f"{listing(self.values)} hold different kinds of value.")
        rows = pd.concat(parts, ignore_index=True)
        if not self.by:  # the columns of values stand one below the other
            rows["group"] = pd.Categorical.from_codes(rows.index // len(table), self.values)
        return rows, circle, list(dict.fromkeys(notes))

    def blocks(self, table: pd.DataFrame, used: pd.DataFrame) -> np.ndarray:
        """The block of each of the ``used`` observations, by the rule of `permutation_test`."""
        dates = f"Pass {setting('block', ['COLUMN:date'])} and {setting('time_format')}"
        advice = Advice(
            dates=f"{dates}, or {setting('text')} if they are no dates",
            units=f"give {setting('block')} the units alone (numbers also to {setting('text')})",
            times="rename them as year, month, day, hour or minute; or block by the days alone, "
            f"or by {setting('block_rows')}",
        )
        groups = used.groupby(["stratum", "group"], observed=True).ngroup().to_numpy()
        parts = self._block_parts.iloc[used.index % len(table)]
        return block_labels(parts, groups, advice, table.attrs.get("text", []))

    def _parse_formatted(self, table: pd.DataFrame) -> None:
        """Read by the time format those columns of values and of timestamps that it fits."""
        self._stamps: dict[str, Timestamps] = {}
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
            raise SettingError("time_format", f"{pattern} does not fit {listing(firsts)}.")

    def _value_columns(self, table: pd.DataFrame) -> list[tuple[pd.Series, np.ndarray]]:
        """Each column of values without its declared codes, and where those were."""
        columns = []
        for name in self.values:
            codes = codes_of(table, name)
            coded = table[name].isin([*codes, *numeric_codes(codes)])
            if (coded | table[name].isna()).all():
                raise SettingError("value", f"Column {name!r} has no values.")
            columns.append((table[name].mask(coded), coded.to_numpy()))
        if not self.joined:
            return columns
        parts, codeds = zip(*columns, strict=True)
        return [(parts[0].str.cat(parts[1:], sep=" ").rename(self.value), np.any(codeds, axis=0))]

    def _positions(self, column: pd.Series, weighty: np.ndarray) -> Positions:
        period, stamps = self.period or 0, self._stamps.get(str(column.name))
        if self.axial:  # the file's directions may go all the way round
            period = period * (1 + is_half_turn(period)) or 360
        if column.dtype.kind in "if" and not stamps:
            period = period or {"day": 24, "week": 7, "year": 365}.get(self.cycle or "", 0)
            if column[weighty].notna().any():
                column = column.where(weighty)  # so that calms of weight 0 raise no doubt
        return Positions(column, period, self.wrap, self.cycle, stamps)

    def _weights(self, table: pd.DataFrame) -> np.ndarray:
        column = table[self.amounts[0]]
        weights = pd.to_numeric(column, errors="coerce").astype(float)
        right = weights % 1 == 0 if self.counts else np.isfinite(weights)
        if (wrong := (column.notna() & ~(right & (weights >= 0))).to_numpy()).any():
            name, kind = ("counts", "whole") if self.counts else ("weight", "finite")
            raise SettingError(name, unread(column, wrong, f"{kind} numbers, 0 or more"))
        return weights.to_numpy()

    def _columns(
        self, table: pd.DataFrame, names: Sequence[str], beside: Sequence[str] = ()
    ) -> pd.DataFrame:
        """These columns of labels, or parts of timestamps, which are used ``beside`` others."""
        columns = {}
        for name, (column, part) in zip(names, map(_column_and_part, names), strict=True):
            if part and column not in self._stamps:
                self._stamps[column] = Timestamps(table[column])
            columns[name] = self._stamps[column].part(part) if part else table[name]
            if part == "year" and f"{column}:week" in (*names, *beside):
                # Week 1 may begin in December, and belongs to the year of its Thursday.
                columns[name] = self._stamps[column].days.isocalendar()["year"].to_numpy(float)
        return pd.DataFrame(columns, table.index)

    def _block_columns(self, table: pd.DataFrame) -> pd.DataFrame:
        """The columns that name each row's block, with their numbers as numbers."""
        parts, names = self._columns(table, self.block), table.attrs.get("text", [])
        for name, (column, part) in zip(self.block, map(_column_and_part, self.block), strict=True):
            if part in ("weekday", "hour"):  # all Mondays would share their weather with Tuesdays
                hours = parts[name] if part == "hour" else 0
                parts[name] = self._stamps[column].days + pd.to_timedelta(hours, "h")
            elif parts[name].dtype == object and name not in names:
                labels = read_labels(parts[[name]], limit=math.inf)  # even numbers come as text
                if all(map(looks_numeric, labels.categories)):
                    ranks = np.where(labels.codes < 0, np.nan, labels.codes)
                    # Months and days must show, but as floats long tags would run together.
                    short = labels.categories.str.fullmatch(r"\d{1,15}").all()
                    parts[name] = labels.astype(float) if short else ranks
        return parts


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
