"""A column of clock times, dates or timestamps, as the local clock and calendar show them."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from histsim.settings import listing, setting, time_remedy
from histsim.time_columns import DATE, Times, century_doubt, require_parts

CYCLES = {"day": 1, "week": 7, "year": 365}  # in days
PARTS = {"year": "%Y", "month": "%m", "week": "%V", "date": "%Y-%m-%d", "weekday": "%a", "hour": ""}
_NEEDS = dict.fromkeys(["week", "weekday"], ("year", "day")) | {"date": ("day",)}


class Timestamps(Times):
    """Each row's ``hours`` on the clock, which are NaN if missing or unreadable, and its date."""

    def __init__(self, column: pd.Series, pattern: str | None = None) -> None:
        super().__init__(column if pattern else _offsets_made_plain(column), pattern)
        self.hours, self.dated = self.clock / 3600, bool(self.has_date.any())
        if pattern:
            self._require(self.has_clock, f"times like {setting('time_format', pattern)}")

    @cached_property
    def days(self) -> pd.DatetimeIndex:
        """Each row's date, which every row that is not empty must have."""
        self._require(self.is_date, "dates", f" {time_remedy()}.")
        found = self.seconds(DATE, time_remedy(), by_the_clock=False)
        if doubt := century_doubt(found, self.pattern, self.column.name):
            raise ValueError(doubt)
        return pd.to_datetime(found, unit="s")

    def days_into(self, cycle: str) -> np.ndarray:
        """Days since Monday or New Year. A leap year is squeezed into 365 days."""
        if self.pattern:
            require_parts(self.pattern, *_NEEDS.get(cycle, ["month"]))
        if cycle == "week":
            return self.days.day_of_week.to_numpy() + self.hours / 24
        length = np.where(self.days.is_leap_year, 366, 365)
        return (self.days.day_of_year.to_numpy() - 1 + self.hours / 24) * (365 / length)

    def part(self, part: str) -> pd.Series:
        """A label for each row: its year, month, ISO week, date, weekday or hour."""
        if self.pattern:
            require_parts(self.pattern, *_NEEDS.get(part, [part]))
        if part == "hour":
            self._require(~np.isnan(self.hours), "clock times", f" {time_remedy()}.")
            return pd.Series(self.hours // 1 % 24, self.column.index)
        codes, days = self.days.factorize()
        names = [name.lstrip("0") for name in pd.DatetimeIndex(days).strftime(PARTS[part])]
        return pd.Series(np.array([*names, np.nan], object)[codes], self.column.index, object)

    def doubts(self) -> list[str]:
        """What the user should know about how the clock times were read."""
        notes = []
        if self.in_utc.any():
            notes.append("Times marked as UTC were read as written, not as local time.")
        if self.has_clock.any() and (bare := (self.has_date & ~self.has_clock).sum()):
            notes.append(f"Dates without a time were read as midnight: {bare:,} of them.")
        return notes

    def _require(self, right: np.ndarray, kind: str, remedy: str = "") -> None:
        if (wrong := ~right & (self.has_date | self.has_clock)).any():
            raise ValueError(unread(self.column, wrong, kind) + remedy)


def _offsets_made_plain(column: pd.Series) -> pd.Series:
    """23:30-05:00 may be a range, unless all such cells end in one offset. Then it gets seconds."""
    start = r"^(\d\d?:\d\d) ?"
    ends = column.dropna()[:1000].astype(str).str.extract(f"{start}(-.*)")[1].dropna().unique()
    if len(ends) != 1 or not re.fullmatch(r"-(0\d|1[0-2])(:?[03]0)?", ends[0]):
        return column
    return column.str.replace(f"{start}({ends[0]})$", r"\1:00\2", regex=True)


def unread(column: pd.Series, wrong: np.ndarray, kind: str) -> str:
    """A sentence that names the ``wrong`` rows' values."""
    cells = listing(column[wrong].unique().tolist())
    row = column.index[wrong.argmax()]
    return f"Column {column.name!r} should hold {kind}, but has {cells} (first in row {row})."
