"""Dates, times of day and durations as seconds, so that they can be cut, and back as text.

A column's *form* says how its text is read: it is one of the four names below, or a strftime
pattern. Dates count from 1970 on the local clock, so a time zone or offset plays no part.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

DATE, DAY_FIRST, MONTH_FIRST, DURATION = "date", "day-first date", "month-first date", "duration"

_DAY = 86_400
_REMEDY = "Convert the column with pandas.to_datetime, or give it the dtype 'category'"
_EVIDENT_ORDERS = ["%Y-%m-%d", "%Y-%m", "%d-%b-%Y", "%b-%d-%Y"]
_OTHER_ORDERS = {DATE: [], DAY_FIRST: ["%d-%m-%Y"], MONTH_FIRST: ["%m-%d-%Y"]}
_ISO = r"\d{4}-\d\d-\d\d[T ][\d:.]+"  # the usual timestamps, which pandas reads far faster
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_OFFSET = r"(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_CLOCK = r"""(?P<hours>\d+) (?=[:h]|\s*[ap]\.?m)
    (?:[:h](?P<minutes>[0-5]\d) (?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?)?
    \s*(?:(?P<half>[ap])\.?\s?m\.?)?
    \s*(?:Z|(?-i:UTC|[A-Z]{2,3}T))? \s*(?:[-+]\d\d?(?::?\d\d)?)?  # a zone, and an offset
"""
_TIME = re.compile(
    rf"""^(?=\w) (?!\d\d?:\d\d\s*-) (?:  # 9:00-17:00 is a range, not a time with an offset
        (?P<date> (?:19|20)\d\d-(?:0\d|1[0-2])$ | \d{{4}}[-/.][01]?\d[-/.][0-3]?\d
            | (?:[0-3]?\d[-/.][0-3]?\d[-/.] | \d\d?[- ]{_MONTH}[- ] | {_MONTH}\ \d\d?,?\ )
              (?:19|20)?\d\d)
        | (?P<days>\d+)\ days?
    )? (?:(?:^|[T, ]+) {_CLOCK})?$""",
    re.IGNORECASE | re.VERBOSE,
)


def time_form(column: pd.Series, remedy: str = _REMEDY) -> str | None:
    """The form of a column of times, held as such or as text; None for any other column.

    >>> time_form(pd.Series(["3/4/2024", "25/4/2024"])), time_form(pd.Series(["9:30 PM"]))
    ('day-first date', 'duration')
    """
    if column.dtype.kind in "mM":
        return DATE if column.dtype.kind == "M" else DURATION
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    texts = _distinct(column)[1]
    if not texts[:1000].str.match(_TIME).mean() > 0.9:  # a stray word is named when it is read
        return None
    if texts[:1000].str.match(r"\d{4}[-/.]").all():
        return DATE  # the year comes first, so the other rows have no order to settle
    dates = texts.str.extract(_TIME)["date"].dropna()
    return DURATION if dates.empty else _order(dates, column.name, remedy)


def is_form(form: Any) -> bool:
    return isinstance(form, str) and (form in (*_OTHER_ORDERS, DURATION) or "%" in form)


def seconds(column: pd.Series, form: str, remedy: str = _REMEDY) -> np.ndarray:
    """A column of times as floats, with NaN where it is missing.

    >>> seconds(pd.Series(["12:30 AM", "1 day, 0:00:01", None]), DURATION).tolist()
    [1800.0, 86401.0, nan]
    """
    if column.dtype.kind == ("m" if form == DURATION else "M"):
        return _count_seconds(column)
    codes, texts = _distinct(column)
    if "%" in form:
        found = _count_seconds(pd.Series(by_pattern(texts.tolist(), form)))
    elif form == DATE and texts.str.fullmatch(_ISO).all():
        found = _count_seconds(pd.to_datetime(texts, format="ISO8601", errors="coerce"))
    else:
        parts = texts.str.extract(_TIME)
        found = _DAY * parts["days"].astype(float).fillna(0).to_numpy() + _on_the_clock(parts)
        if form == DURATION:
            brief = parts["seconds"].isna()
            if not brief.all() and (parts["hours"][brief].astype(float) > 24).any():
                raise ValueError(
                    f"In column {column.name!r}, some times seem to be in minutes and seconds. "
                    "Write them all with their hours, as in 0:59:10."
                )
            found = np.where(parts.notna().any(axis=1) & parts["date"].isna(), found, np.nan)
        else:
            order = _order(parts["date"], column.name, remedy) if form == DATE else form
            found = found + _midnights(parts["date"], order)
    if len(unread := texts[np.isnan(found)]):
        wanted = f"date like {form}" if "%" in form else f"{form} with its year in full"
        raise ValueError(
            f"In column {column.name!r}, {unread.iloc[0][:60]!r} is not a "
            f"{'time or duration' if form == DURATION else wanted}. {remedy}."
        )
    return np.append(found, np.nan)[codes]


def clock_hours(clocks: list[str]) -> np.ndarray:
    """Times of day as hours, or NaN where the text is none."""
    parts = pd.Series(clocks, dtype=object).str.extract(f"^{_CLOCK}$", _TIME.flags)
    return np.where(parts["hours"].isna(), np.nan, _on_the_clock(parts) / 3600)


def fits(column: pd.Series, pattern: str) -> bool:
    """Whether any of a column's first values is written in the strftime pattern."""
    return bool(by_pattern(column.dropna()[:100].tolist(), pattern).notna().any())


def by_pattern(cells: list[str | float], pattern: str) -> pd.DatetimeIndex:
    """The cells as times, or NaT where they do not fit the strftime pattern."""
    written = (f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells)
    texts, fields = pd.Series(list(written), dtype=object), pattern.split()
    if re.search(r"%[a-zA-Z]%[^z]|%[HI][.,]%M", pattern):
        texts = texts.map(lambda text: _with_zeros(text.split(), fields)).astype(object)
    if "%p" in pattern:  # beside %H, it would be ignored
        pattern = pattern.replace("%H", "%I")
    # An offset is passed over, as it is without a pattern; pandas would refuse a mixture of them.
    offset = rf"(?<=:\d\d)(\.\d+)? ?{_OFFSET}$"
    if texts[:100].str.count(offset).any():
        pattern = re.sub(rf" ?(%[zZ]|{_OFFSET})$", "", pattern)
        texts = texts.str.replace(offset, r"\1", regex=True)
    try:
        moments = pd.to_datetime(texts, format=pattern, errors="coerce")
    except (ValueError, re.error) as error:
        raise ValueError(
            f"--time-format {pattern} cannot be used as a strftime pattern: {error}"
        ) from None
    if re.search(r"(^| )%H\S*$", pattern):  # 2400 and 2515 are early on the next day
        late = texts[moments.isna()].str.replace(
            r"(?<!\S)2[4-9](?=\S*$)", lambda hour: f"0{int(hour[0]) - 24}", regex=True
        )
        next_day = pd.to_datetime(late, format=pattern, errors="coerce") + pd.Timedelta(days=1)
        moments = moments.fillna(next_day)
    return pd.DatetimeIndex(moments).tz_localize(None)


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


def format_time(value: float, form: str) -> str:
    """Seconds as a date or a duration, without the zeros at its end.

    >>> format_time(1693526400, DATE), format_time(34200, DURATION), format_time(90000, DURATION)
    ('2023-09-01', '09:30', '1 day 01:00')
    """
    moment = np.datetime64(round((abs(value) if form == DURATION else value) * 1e6), "us")
    day, clock = str(moment).split("T")
    clock = clock.rstrip("0").rstrip(".").removesuffix(":00")
    if form == DURATION:
        days, sign = int(abs(value) // _DAY), "-" * bool(value < 0)
        if not days:
            return sign + clock
        day = f"{sign}{days} day{'s' * (days > 1)}"
    return day if clock == "00:00" else f"{day} {clock}"


def round_times(cuts: Any, values: np.ndarray, form: str) -> np.ndarray:
    """Each cut at a whole month, day, hour, minute or second, if that parts the values alike.

    >>> round_times([34.5, 4000.5], np.array([20, 49, 8000]), DURATION).tolist()
    [34.0, 3600.0]
    """
    cuts = np.asarray(cuts, float)
    known = np.concatenate([[-np.inf], np.unique(values[~np.isnan(values)]), [np.inf]])
    place = known.searchsorted(cuts).clip(min=1)
    rounded = cuts
    for step in 1, 60, 3600, _DAY:
        first, last = np.floor(known[place - 1] / step) + 1, np.floor(known[place] / step)
        nearest = step * np.round(cuts / step).clip(first, last)
        rounded = np.where((first <= last) & np.isfinite(cuts), nearest, rounded)
    if form == DURATION:
        return rounded
    later = np.nan_to_num(cuts, posinf=0, neginf=0) + 15 * _DAY  # its month starts nearest the cut
    start = later.astype("M8[s]").astype("M8[M]").astype("M8[s]").astype(float)
    return np.where(np.isfinite(cuts) & (known.searchsorted(start) == place), start, rounded)


def _distinct(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    codes, values = pd.factorize(column)
    return codes, pd.Series([str(value).strip() for value in values.tolist()], dtype=object)


def _on_the_clock(parts: pd.DataFrame) -> np.ndarray:
    """The seconds since midnight, from the groups of `_CLOCK`."""
    units = parts[["hours", "minutes", "seconds"]].fillna("0").replace(",", ".", regex=True)
    hours, minutes, rest = units.to_numpy(float).T
    of_twelve = hours % 12 + 12 * parts["half"].isin(["p", "P"]).to_numpy()
    of_twelve[(hours > 12) & (hours != of_twelve)] = np.nan  # 13:30 PM is clear; 13:30 AM is not
    return 3600 * np.where(parts["half"].isna(), hours, of_twelve) + 60 * minutes + rest


def _count_seconds(times: pd.Series) -> np.ndarray:
    if times.dtype.kind == "M":
        times = times.dt.tz_localize(None) - pd.Timestamp(0, unit="s")
    return (times / np.timedelta64(1, "s")).to_numpy(np.float64, na_value=np.nan)


def _order(dates: pd.Series, name: Any, remedy: str) -> str:
    """Whether the day or the month comes first, which only a day past the twelfth can show."""
    unread = {form: np.isnan(_midnights(dates, form)) for form in _OTHER_ORDERS}
    best = min(unread, key=lambda form: unread[form].sum())
    if best != DATE and np.array_equal(unread[DAY_FIRST], unread[MONTH_FIRST]):
        example = dates[unread[DATE] & ~unread[best]].iloc[0]
        raise ValueError(
            f"In column {name!r}, dates such as {example!r} may have the day or the month "
            f"first. {remedy}."
        )
    return best


def _midnights(dates: pd.Series, form: str) -> np.ndarray:
    codes, texts = _distinct(dates)
    tidy = texts.str.replace(r"(?<=[a-zA-Z]{3})[a-zA-Z]*[- ]|[/., ]+", "-", regex=True)
    orders = _EVIDENT_ORDERS + _OTHER_ORDERS[form]
    found = [_count_seconds(pd.to_datetime(tidy, format=each, errors="coerce")) for each in orders]
    return np.append(np.fmax.reduce(found), np.nan)[codes]  # a date fits one order at most
