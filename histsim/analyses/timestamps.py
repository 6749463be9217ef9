"""A column of clock times, dates or timestamps, read as the local clock and calendar show them."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from histsim.files.header import listing
from histsim.time_columns import DATE, seconds, time_form

CYCLES = {"day": 1, "week": 7, "year": 365}  # in days
PARTS = {"year": "%Y", "month": "%m", "week": "%V", "date": "%Y-%m-%d", "weekday": "%a", "hour": ""}

# What comes before a clock time, or else a date that stands alone.
_DATE = re.compile(
    r"[^:]*?(?::\d\d:\d)?\d(?:,? +| at |[T_])(?=\d\d?(?:[:h]|\s*[aApP]\.?[mM]))"
    r"|(?:\d{4}[-/.]\d\d?[-/.]\d\d?|[\w ]+[-/., ]+\w+[-/., ]+\d{4}|\d\d?[-/]\w+[-/]\d\d)$|"
)
_CLOCK = re.compile(
    r"(?P<hour>\d{1,2})(?=[:h]|\s*[ap]\.?m)"
    r"(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?)?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?)?"
    r"\s*(?:Z|(?-i:UTC|[A-Z]{2,3}T))?\s*(?:[-+]\d\d?(?::?\d\d)?)?",
    re.IGNORECASE,
)
_OFFSET = r" ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_REMEDY = "Say how they are written, as in --time-format '%d/%m/%Y %H:%M' or '%m/%d/%y %I:%M:%S %p'"
IF_A_CODE = "Only for a value that means no reading, pass --missing."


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
            moments = _parsed(distinct.tolist(), pattern)
            if (wrong := np.append(moments.isna(), False)[self.rows]).any():
                kind = f"times like --time-format {pattern}"
                raise ValueError(f"{unread(column, wrong, kind)} {IF_A_CODE}")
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
        hours = np.array([_hours(clock) if clock else 0.0 for clock in self._clocks])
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


def fits(column: pd.Series, pattern: str) -> bool:
    """Whether any of a column's first values is written in the strftime pattern."""
    return bool(_parsed(column.dropna()[:100].tolist(), pattern).notna().any())


def unread(column: pd.Series, wrong: np.ndarray, kind: str) -> str:
    """A sentence that names the ``wrong`` rows' values."""
    cells = listing(column[wrong].unique().tolist())
    row = column.index[wrong.argmax()]
    return f"Column {column.name!r} should hold {kind}, but has {cells} (first in row {row})."


def _parsed(cells: list[str | float], pattern: str) -> pd.DatetimeIndex:
    """The cells as times, or NaT where they do not fit the pattern."""
    written = (f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells)
    texts, fields = pd.Series(list(written), dtype=object), pattern.split()
    if re.search(r"%[a-zA-Z]%[^z]|%[HI][.,]%M", pattern):
        texts = texts.map(lambda text: _with_zeros(text.split(), fields)).astype(object)
    if "%p" in pattern:  # beside %H, it would be ignored
        pattern = pattern.replace("%H", "%I")
    # An offset is passed over, as it is without a pattern; pandas would refuse a mixture of them.
    offset = rf"(?<=:\d\d)(\.\d+)?{_OFFSET}$"
    if texts[:100].str.count(offset).any():
        pattern = re.sub(rf"( ?%[zZ]|{_OFFSET})$", "", pattern)
        texts = texts.str.replace(offset, r"\1", regex=True)
    try:
        moments = pd.to_datetime(texts, format=pattern, errors="coerce")
    except (ValueError, re.error) as error:
        raise ValueError(f"--time-format {pattern} is no strftime pattern: {error}") from None
    if re.search(r"(^| )%H\S*$", pattern):  # 2400 and 2515 are early on the next day
        late = texts[moments.isna()].str.replace(
            r"(?<!\S)2[4-9](?=\S*$)", lambda hour: f"0{int(hour[0]) - 24}", regex=True
        )
        next_day = pd.to_datetime(late, format=pattern, errors="coerce") + pd.Timedelta(days=1)
        moments = moments.fillna(next_day)
    return pd.DatetimeIndex(moments)


def _with_zeros(words: list[str], fields: list[str]) -> str:
    """Put back the zeros that times lose as numbers, or 130 would be read as 13:00.

    >>> _with_zeros(["1052024", "130", "22.3"], ["%d%m%Y", "%H%M", "%H.%M"])
    '01052024 0130 22.30'
    """
    for k, (word, field) in enumerate(zip(words, fields, strict=False)):
        if word.isdigit() and re.fullmatch("(%[ymdHIMS])+(%Y)?", field):
            words[k] = word.zfill(len(field) + 2 * field.count("%Y"))
        elif re.fullmatch("%[HI][.,]%M", field):
            hour, _, minute = word.replace(",", ".").partition(".")
            words[k] = f"{hour:0>2}{field[2]}{minute:0<2}"
    return " ".join(words)


def _hours(clock: str) -> float:
    if not (time := _CLOCK.fullmatch(clock)):
        return np.nan
    hour, minute = int(time["hour"]), int(time["minute"] or 0)
    second = float((time["second"] or "0").replace(",", "."))
    if time["half"]:
        if hour > 12:
            return np.nan
        hour = hour % 12 + 12 * (time["half"].lower() == "p")
    return hour + minute / 60 + second / 3600
