"""A column of clock times, dates or timestamps, read as the local clock and calendar show them."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from histsim.files.header import listing
from histsim.time_columns import DATE, by_pattern, clock_hours, seconds, time_form

CYCLES = {"day": 1, "week": 7, "year": 365}  # in days
PARTS = {"year": "%Y", "month": "%m", "week": "%V", "date": "%Y-%m-%d", "weekday": "%a", "hour": ""}

# What comes before a clock time, or else a date that stands alone.
_DATE = re.compile(
    r"[^:]*?(?::\d\d:\d)?\d(?:,? +| at |[T_])(?=\d\d?(?:[:h]|\s*[aApP]\.?[mM]))"
    r"|(?:\d{4}[-/.]\d\d?[-/.]\d\d?|[\w ]+[-/., ]+\w+[-/., ]+\d{4}|\d\d?[-/]\w+[-/]\d\d)$|"
)
_REMEDY = "Say how they are written, as in --time-format '%d/%m/%Y %H:%M' or '%m/%d/%y %I:%M:%S %p'"


class Timestamps:
    """Each row's time on the clock and its date. An offset such as +02:00 is passed over.

    >>> stamps = Timestamps(pd.Series(["2024-06-01T06:15+02:00", "2024-06-03"]))
    >>> stamps.hours.tolist(), stamps.part("weekday").tolist()
    ([6.25, 0.0], ['Sat', 'Mon'])
    """

    def __init__(self, column: pd.Series, pattern: str | None = None) -> None:
        self.column = column
        self._lacks_year = bool(pattern and not re.search("%[YyGcxF]", pattern))
        self.rows, distinct = pd.factorize(column.to_numpy())
        if pattern:
            moments = by_pattern(distinct.tolist(), pattern)
            if (wrong := np.append(moments.isna(), False)[self.rows]).any():
                raise ValueError(unread(column, wrong, f"times like --time-format {pattern}"))
            distinct = np.datetime_as_string(moments.to_numpy(), "s")
            if not re.search("%[djFxcYymbB]", pattern):  # the date is only pandas's filler
                distinct = np.array([moment[11:] for moment in distinct.tolist()])
        cells = list(map(str, distinct.tolist()))
        # Cut in two, even a million timestamps have few distinct dates and times to parse.
        dates = [_DATE.match(cell)[0] for cell in cells]  # type: ignore[index]
        clocks = list(map(str.removeprefix, cells, dates))
        self._date_of, self._dates = pd.factorize(np.array(dates, object))
        self._clock_of, self._clocks = pd.factorize(np.array(clocks, object))
        self.dated = any(self._dates)

    @cached_property
    def hours(self) -> np.ndarray:
        """NaN where missing or unreadable. A date alone is midnight, as R writes it."""
        hours = clock_hours([clock or "0:00" for clock in self._clocks])
        return np.append(hours[self._clock_of], np.nan)[self.rows]

    @cached_property
    def days(self) -> pd.DatetimeIndex:
        """Each row's date, which every row that is not empty must have."""
        undated = np.append((self._dates == "")[self._date_of], False)[self.rows]
        if undated.any():
            raise ValueError(f"{unread(self.column, undated, 'dates')} {_REMEDY}.")
        dates = pd.Series(self._dates, name=self.column.name, dtype=object)
        dates = dates.str.replace(r"(,? +| at |[T_])$", "", regex=True).str.replace(":", "-")
        since_1970 = seconds(dates, time_form(dates, _REMEDY) or DATE, _REMEDY)
        midnights = pd.to_datetime(since_1970, unit="s")
        return midnights.take(np.append(self._date_of, -1)[self.rows], fill_value=pd.NaT)

    def days_into(self, cycle: str) -> np.ndarray:
        """Days since Monday or New Year. A leap year is squeezed into 365 days."""
        self._check_year(cycle)
        if cycle == "week":
            return self.days.day_of_week.to_numpy() + self.hours / 24
        length = np.where(self.days.is_leap_year, 366, 365)
        return (self.days.day_of_year.to_numpy() - 1 + self.hours / 24) * (365 / length)

    def part(self, part: str) -> pd.Series:
        """A label for each row: its year, month, ISO week, date, weekday or hour."""
        if part == "hour":
            if (wrong := np.isnan(self.hours) & (self.rows >= 0)).any():
                raise ValueError(f"{unread(self.column, wrong, 'clock times')} {_REMEDY}.")
            return pd.Series(self.hours // 1 % 24, self.column.index)
        self._check_year(part)
        codes, days = self.days.factorize()
        names = [name.lstrip("0") for name in pd.DatetimeIndex(days).strftime(PARTS[part])]
        return pd.Series(np.array([*names, np.nan], object)[codes], self.column.index, object)

    def doubts(self) -> list[str]:
        """What the user should know about how the clock times were read."""
        notes, clocks = [], list(self._clocks)
        if any(str(cell).upper().endswith(("Z", "UTC")) for cell in self.column[:1000]):
            notes.append("Times marked as UTC were read as written, not as local time.")
        if "" in clocks and len(clocks) > 1:
            bare = np.append(self._clock_of == clocks.index(""), False)[self.rows].sum()
            notes.append(f"Dates without a time were read as midnight: {bare:,} of them.")
        return notes

    def _check_year(self, wanted: str) -> None:
        if self._lacks_year and wanted.startswith("week"):  # pandas would take the year for 1900
            raise ValueError(f"Column {self.column.name!r} has no year, so its weeks are unknown.")


def unread(column: pd.Series, wrong: np.ndarray, kind: str) -> str:
    """A sentence that names the ``wrong`` rows' values."""
    cells = listing(column[wrong].unique().tolist())
    row = column.index[wrong.argmax()]
    return f"Column {column.name!r} should hold {kind}, but has {cells} (first in row {row})."
