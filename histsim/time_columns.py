"""Dates, times of day and durations as seconds, so that they can be cut, and back as text.

A column's *form* says how its text is read: it is one of the four names below, or a strftime
pattern. Dates count from 1970 on the local clock, so a time zone or offset plays no part.
"""

import datetime
import re
from calendar import month_abbr, month_name
from typing import Any

import numpy as np
import pandas as pd

from histsim.settings import SettingError, setting

DATE, DAY_FIRST, MONTH_FIRST, DURATION = "date", "day-first date", "month-first date", "duration"
DAY = 86_400

_REMEDY = "Convert the column with pandas.to_datetime, or give it the dtype 'category'"
_EVIDENT_ORDERS = ["%Y-%m-%d", "%Y-%m", "%d-%b-%Y", "%b-%d-%Y", "%b-%Y", "%G-W%V-%u"]
_OTHER_ORDERS = {DATE: [], DAY_FIRST: ["%d-%m-%Y"], MONTH_FIRST: ["%m-%d-%Y"]}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+)?")  # as in workbooks; pandas reads these fast
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_OFFSET = r"(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
_DATE = rf"""(?ix) \d+\ days? | \d{{4}}[-/.:][01]?\d[-/.:][0-3]?\d
    | (?:19|20)\d\d (?:-0\d | -1[0-2] | -?Q[1-4] | -W\d\d) | {_MONTH}[- ](?:19|20)\d\d
    | (?:[0-3]?\d[-/.][0-3]?\d[-/.] | \d\d?[- ]{_MONTH}[- ] | {_MONTH}\ \d\d?,?\ ) (?:19|20)?\d\d"""
_CLOCK = r"""(?ix) ^(?P<hours>\d+) (?=[:h]|\s*[ap]\.?m)
    (?:[:h](?P<minutes>[0-5]\d) (?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?)?
    \s*(?:(?P<half>[ap])\.?\s?m\.?)?  \s*(?P<zone>Z|(?-i:UTC|[A-Z]{2,3}T))?
    \s*(?:(?P<ahead>[-+]\d\d?)(?::?(?P<ahead_minutes>\d\d))?)?$"""
_TIME_WORDS = "|".join([*month_name[1:], *month_abbr[1:], "sept|day|night|week|month"])
# Labels that are plainly days, though in no form that can be read without a pattern.
LIKE_A_DATE = rf"""(?ix) (?=.*\d) (?:.*[^a-z])? (?:{_TIME_WORDS}) (?![a-z])
    | .* (?<!\d) (?:19|20)\d\d (?:[01]\d[0-3]\d | \D\ ?[01]?\d\D\ ?[0-3]?\d(?!\d) | -[0-3]\d\d$)
    | [0-3]?\d (?:[\W_].+[\W_] | [^\W\d]+ | \d\d) (?:19|20)\d\d | [0-3]?\d[/.][0-3]\d\.?$"""
# The parts of a time, from the largest down, and the strftime codes that give each.
_PARTS = {"year": "YyGcx", "month": "mbBjUWVcx", "day": "djUWVcx"}
_PARTS |= {"hour": "HIcX", "minute": "McX", "second": "ScX"}
_GAP = r"(?:[, ]+| at |[Tt_])"
_HOUR = r"(?=\d+(?:[:hH]|\s*[aApP]\.?[mM]))"
# All that stands before a clock time. A camera's 2024:06:01 is none, and 9:00-17:00 is a range.
_BEFORE_CLOCK = re.compile(
    rf"(?s){_HOUR}(?!\d{{4}}:\d\d:\d\d[ ,T_]|\d\d?:\d\d\s*-)|.*(?:\d|days?){_GAP}{_HOUR}|.*"
)


class Times:
    """A column's cells, each cut into a date and a clock time, of which either may be absent.

    Cut in two, even a million timestamps have few distinct parts to parse.

    >>> times = Times(pd.Series(["2024-06-01T06:15+02:00", "2024-06-03", "dusk"]))
    >>> times.clock.tolist(), times.offsets.tolist()
    ([22500.0, 0.0, nan], [2.0, nan, nan])
    """

    def __init__(self, column: pd.Series, pattern: str | None = None) -> None:
        self.column, self.pattern = column, pattern
        rows, cells = _distinct(column)
        written = _as_iso(cells, pattern) if pattern else cells.tolist()
        befores = [_BEFORE_CLOCK.match(cell)[0] for cell in written]  # type: ignore[index]
        dates, self._dates = _distinct(np.array(befores, object))
        clocks, texts = _distinct(np.array([*map(str.removeprefix, written, befores)], object))
        self._dates = self._dates.str.replace(r"(?<=[\dsy])(,| at|[Tt_])$", "", regex=True)
        self._date_of, self._clock_of = _per_row(dates, rows, -1), _per_row(clocks, rows, -1)
        self._parts = texts.str.extract(_CLOCK)
        self.has_date = _per_row(self._dates != "", self._date_of, False)
        self.has_clock = _per_row(texts != "", self._clock_of, False)
        self.is_date = _per_row(self._dates.str.fullmatch(_DATE), self._date_of, False)
        # Seconds since midnight, or NaN. A date alone is midnight, as R writes it.
        self.clock = _per_row(_on_the_clock(self._parts), self._clock_of)
        self.clock[self.is_date & ~self.has_clock] = 0
        self.in_utc = self._parts["zone"].isin(["Z", "z", "UTC"]).to_numpy()

    @property
    def offsets(self) -> np.ndarray:
        """The hours by which each row says that its clock is ahead of UTC, or NaN."""
        hours, minutes = self._parts[["ahead", "ahead_minutes"]].to_numpy(float).T
        ahead = hours + np.copysign(np.nan_to_num(minutes) / 60, hours)
        return _per_row(np.where(np.isnan(ahead) & self.in_utc, 0, ahead), self._clock_of)

    def form(self, remedy: str) -> str:
        """Whether the day or the month comes first, which only a day past the twelfth can show."""
        dates = self._dates[self._dates.str.fullmatch(_DATE) & ~self._dates.str.contains("day")]
        if dates.empty:
            return DURATION
        unread = {form: np.isnan(_midnights(dates, form)) for form in _OTHER_ORDERS}
        best = min(unread, key=lambda form: unread[form].sum())
        if best != DATE and np.array_equal(unread[DAY_FIRST], unread[MONTH_FIRST]):
            raise ValueError(
                f"In column {self.column.name!r}, dates such as "
                f"{dates[unread[DATE] & ~unread[best]].iloc[0]!r} may have the day or the month "
                f"first. {remedy}."
            )
        return best

    def seconds(self, form: str, remedy: str, by_the_clock: bool = True) -> np.ndarray:
        """Each row's duration, or its moment since 1970. Only an empty row may have none."""
        if form == DURATION:
            brief = self._parts["hours"][self._parts["seconds"].isna()].astype(float)
            if self._parts["seconds"].notna().any() and (brief > 24).any():
                raise ValueError(
                    f"In column {self.column.name!r}, some times seem to be in minutes and "
                    "seconds. Write them all with their hours, as in 0:59:10."
                )
            days = self._dates.replace("", "0 days").str.extract(r"^(\d+) days?$")[0]
            starts = DAY * days.to_numpy(float)
        else:
            order = form if form in (DAY_FIRST, MONTH_FIRST) else self.form(remedy)
            starts = _midnights(self._dates, order)
        found = _per_row(starts, self._date_of) + (self.clock if by_the_clock else 0)
        if len(unread := self.column[np.isnan(found)].dropna()):
            cell = str(unread.iloc[0])[:60]
            if remedy != _REMEDY and not re.search(r"\d", cell):  # a word, in a file
                remedy = f"If it stands for no time, pass {setting('missing', [cell])}"
            wanted = f"date like {form}" if "%" in form else f"{form} with its year in full"
            raise ValueError(
                f"In column {self.column.name!r}, {cell!r} is not a "
                f"{'time or duration' if form == DURATION else wanted}. {remedy}."
            )
        return found


def time_form(column: pd.Series, remedy: str = _REMEDY) -> str | None:
    """The form of a column of times, held as such or as text; None for any other column."""
    if column.dtype.kind in "mM":
        return DATE if column.dtype.kind == "M" else DURATION
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    first = _texts(pd.factorize(column)[1][:1000])
    if not first.str.contains(r"\d").any():
        return None
    times = Times(first)
    if not (~np.isnan(times.clock) & (times.is_date | ~times.has_date)).mean() > 0.9:
        return None  # one stray word is no reason: it is named when the column is read
    # With the year first, the other rows have no order to settle.
    return DATE if first.str.match(r"\d{4}[-/.]").all() else Times(column).form(remedy)


def require_parts(pattern: str, *wanted: str) -> None:
    """Refuse a pattern without a wanted part, or one between two others; pandas would invent it."""
    codes = set(re.findall("%(.)", pattern))
    given = [k for k, letters in enumerate(_PARTS.values()) if codes & {*letters}] or [0]
    needed = [*wanted, *[*_PARTS][min(given[0], 3) : given[-1] + 1]]
    lacking = [part for part in needed if not codes & {*_PARTS[part]}]
    lacking += ["AM or PM"] * ("I" in codes and "p" not in codes)
    if lacking:
        hint = "%m is the month and %M the minute; %H counts 24 hours, and %I needs %p"
        raise SettingError("time_format", f"{pattern} has no {lacking[0]}. ({hint}.)")


def is_form(form: Any) -> bool:
    return isinstance(form, str) and (form in (*_OTHER_ORDERS, DURATION) or "%" in form)


def seconds(column: pd.Series, form: str, remedy: str = _REMEDY) -> np.ndarray:
    """A column of times as floats, with NaN where it is missing."""
    if column.dtype.kind == ("m" if form == DURATION else "M"):
        return _count_seconds(column)
    pattern = form if "%" in form else None
    rows, values = pd.factorize(column)
    found = np.array([np.nan])  # pandas is the faster, but only `Times` can say what is wrong
    if pattern and fits(column, pattern):
        found = _count_seconds(_by_pattern(_texts(values), pattern)[0])
    elif form != DURATION and all(map(_ISO.fullmatch, map(str, values.tolist()))):
        found = _count_seconds(pd.Series(pd.to_datetime(values, format="ISO8601", errors="coerce")))
    if np.isnan(found).any():
        return Times(column, pattern).seconds(form, remedy)
    return _per_row(found, rows)


def clock_hours(clocks: list[str]) -> np.ndarray:
    """Times of day as hours, or NaN where the text is none."""
    return _on_the_clock(pd.Series(clocks, dtype=object).str.extract(_CLOCK)) / 3600


def fits(column: pd.Series, pattern: str, share: float = 0) -> bool:
    """Whether more than a share of a column's first values is written in the strftime pattern."""
    moments = _by_pattern(_texts(column.dropna()[:100].unique()), pattern)[0]
    return bool(moments.notna().mean() > share)


def century_doubt(found: np.ndarray, pattern: str | None, name: object) -> str:
    """What to say if two-digit years were read as far ahead; ``found`` counts seconds from 1970."""
    year, now = 1970 + np.nanmax(found, initial=0) // (365.2425 * DAY), datetime.date.today().year
    if not pattern or "%y" not in pattern or _last_year(pattern) or year <= now + 10:
        return ""
    return (
        f"In column {name!r}, the year {year % 100:02.0f} may be {year - 100:.0f} or {year:.0f}. "
        f"Name the last year that can occur, as in {setting('time_format', f'{pattern} to {now}')}."
    )


def _last_year(pattern: str) -> int:
    """The 2030 of ``%d/%m/%y to 2030``, in which 31 is 1931; 0 if the pattern names none."""
    return int(pattern[-4:]) if re.search(r"%y.* to \d{4}$", pattern) else 0


def _as_iso(cells: pd.Series, pattern: str) -> list[str]:
    """The cells rewritten in ISO's form, or as NaT where they do not fit the pattern."""
    moments, offsets = _by_pattern(cells, pattern)
    start = 0 if re.search("%[djFxcYymbB]", pattern) else 11  # else the date is pandas's filler
    isos = np.datetime_as_string(moments.to_numpy(), "ms").tolist()
    return [iso[start:] + offset or iso for iso, offset in zip(isos, offsets, strict=True)]


def _by_pattern(cells: pd.Series, pattern: str) -> tuple[pd.Series, list[str]]:
    """Each cell's time, or NaT if it does not fit the strftime pattern, and its offset's text."""
    last_year = _last_year(pattern)
    pattern = pattern.removesuffix(f" to {last_year}")
    if re.search(r"%[a-zA-Z]%[^z]|%[HI][.,]%M", pattern):
        fields = pattern.split()
        cells = cells.map(lambda cell: _with_zeros(cell.split(), fields)).astype(object)
    if "%p" in pattern:  # beside %H, it would be ignored
        pattern = pattern.replace("%H", "%I")
    # An offset is set aside, since pandas would refuse a mixture of them.
    offset, offsets = rf"(?:(?<=:\d\d)|(?<=T\d{{6}}))(?:\.\d+)?( ?{_OFFSET})$", [""] * len(cells)
    if cells[:100].str.count(offset).any():
        pattern = re.sub(rf" ?(%[zZ]|{_OFFSET})$", "", pattern)
        offsets = cells.str.extract(offset)[0].fillna("").tolist()
        cells = pd.Series(map(str.removesuffix, cells, offsets), dtype=object)
    try:
        moments = pd.to_datetime(cells, format=pattern, errors="coerce")
    except (ValueError, re.error) as error:
        raise SettingError(
            "time_format", f"{pattern} must be a strftime pattern with each part once ({error})."
        ) from None
    require_parts(pattern)
    if re.search(r"(^| )%H\S*$", pattern):  # 2400 and 2515 are early on the next day
        late = cells[moments.isna()].str.replace(
            r"(?<!\S)2[4-9](?=\S*$)", lambda hour: f"0{int(hour[0]) - 24}", regex=True
        )
        next_day = pd.to_datetime(late, format=pattern, errors="coerce") + pd.Timedelta(days=1)
        moments = moments.fillna(next_day)
    if last_year:
        centuries = (last_year - moments.dt.year) // 100
        for k in centuries.dropna().unique():
            moments = moments.mask(centuries == k, moments + pd.DateOffset(years=100 * int(k)))
    return moments.dt.tz_localize(None), offsets


def _with_zeros(words: list[str], fields: list[str]) -> str:
    """Put back the zeros that times lose as numbers, or 130 would be read as 13:00."""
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
        days, sign = int(abs(value) // DAY), "-" * bool(value < 0)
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
    for step in 1, 60, 3600, DAY:
        first, last = np.floor(known[place - 1] / step) + 1, np.floor(known[place] / step)
        nearest = step * np.round(cuts / step).clip(first, last)
        rounded = np.where((first <= last) & np.isfinite(cuts), nearest, rounded)
    if form == DURATION:
        return rounded
    later = np.nan_to_num(cuts, posinf=0, neginf=0) + 15 * DAY  # its month starts nearest the cut
    start = later.astype("M8[s]").astype("M8[M]").astype("M8[s]").astype(float)
    return np.where(np.isfinite(cuts) & (known.searchsorted(start) == place), start, rounded)


def _distinct(column: Any) -> tuple[np.ndarray, pd.Series]:
    """Each row's code, which is -1 if it is empty, and the text of each code."""
    codes, values = pd.factorize(column)
    return codes, _texts(values)


def _texts(values: Any) -> pd.Series:
    texts = [f"{v:.15g}" if isinstance(v, float) else str(v).strip() for v in values.tolist()]
    return pd.Series(texts, dtype=object)


def _per_row(values: Any, codes: np.ndarray, empty: Any = np.nan) -> np.ndarray:
    return np.append(np.asarray(values, type(empty)), empty)[codes]


def _on_the_clock(parts: pd.DataFrame) -> np.ndarray:
    """The seconds since midnight, from the groups of `_CLOCK`."""
    units = parts[["minutes", "seconds"]].fillna("0").replace(",", ".", regex=True)
    hours, (minutes, rest) = parts["hours"].to_numpy(float), units.to_numpy(float).T
    of_twelve = hours % 12 + 12 * parts["half"].isin(["p", "P"]).to_numpy()
    of_twelve[(hours > 12) & (hours != of_twelve)] = np.nan  # 13:30 PM is clear; 13:30 AM is not
    return 3600 * np.where(parts["half"].isna(), hours, of_twelve) + 60 * minutes + rest


def _count_seconds(times: pd.Series) -> np.ndarray:
    if times.dtype.kind == "M":
        times = times.dt.tz_localize(None) - pd.Timestamp(0, unit="s")
    return (times / np.timedelta64(1, "s")).to_numpy(np.float64, na_value=np.nan)


def _midnights(dates: pd.Series, form: str) -> np.ndarray:
    tidy = dates.str.replace(r"(?<=[a-zA-Z]{3})[a-zA-Z]*[- ]|[/.,: ]+", "-", regex=True)
    tidy = tidy.str.replace(
        r"-?[Qq]([1-4])$", lambda quarter: f"-{3 * int(quarter[1]) - 2}", regex=True
    )
    tidy = tidy.str.replace(r"(W\d\d)$", r"\1-1", regex=True)  # a week begins on its Monday
    orders = _EVIDENT_ORDERS + _OTHER_ORDERS.get(form, [])
    found = [_count_seconds(pd.to_datetime(tidy, format=each, errors="coerce")) for each in orders]
    return np.fmax.reduce(found)  # a date fits one order at most
