"""A file's columns as positions on a circle, as weights and as labels.

The library wraps any finite number. A file is held to more, since 999 is no direction.
"""

import calendar
import math
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from histsim.files.cells import looks_numeric
from histsim.files.header import column_names, listing

MAX_LABELS = 50_000
UNITS = {"degrees": 360.0, "hours": 24.0, "minutes": 1440.0, "radians": math.tau}

_POINTS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW"
_COMPASS = {point: k / 16 for k, point in enumerate(_POINTS.split())}
_DATE = re.compile(r"^[^:]*?(?::\d\d:\d)?\d(?:,? +| at |[T_])(?=\d\d?(?:[:h]|\s*[aApP]\.?[mM]))")
_CLOCK = re.compile(
    r"(?P<hour>\d{1,2})(?=[:h]|\s*[ap]\.?m)"
    r"(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?)?"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?)?"
    r"\s*(?:Z|(?-i:UTC|[A-Z]{2,3}T))?\s*(?:[-+]\d\d?(?::?\d\d)?)?",
    re.IGNORECASE,
)
_CALENDAR = {
    name.lower(): rank
    for names in (calendar.month_name, calendar.month_abbr, calendar.day_name, calendar.day_abbr)
    for rank, name in enumerate(names)
    if name
}
_OTHER_PERIODS = {1: "fractions of a turn or day", 6.2832: "radians", 24: "hours"}


class Labels(NamedTuple):
    codes: np.ndarray  # for each row, a position in the names, or -1 where missing
    names: list[str]


class Readings(NamedTuple):
    positions: np.ndarray  # NaN where missing
    period: float
    notes: list[str]


def read_positions(
    column: pd.Series, period: float | None, wrap: bool = False, option: str = "--period "
) -> Readings:
    """Numbers, compass points or clock times. ``wrap`` takes any finite number on trust.

    Messages write ``option`` before a period that they propose.

    >>> read_positions(pd.Series(["11:30 PM", "2024-06-01T06:15+02:00"]), None).positions
    array([23.5 ,  6.25])
    >>> read_positions(pd.Series(["N", "sw"]), None).positions
    array([  0., 225.])
    """
    if period is not None and not 0 < period < math.inf:
        raise ValueError(f"{option}{period:g} is not a positive number.")
    if column.isna().all():
        raise ValueError(f"Column {column.name!r} has no values.")
    if column.dtype.kind not in "if":
        return _from_text(column, period, option)
    values = column.to_numpy(dtype=float)
    seen = np.unique(values[~np.isnan(values)])
    extent = f"Column {column.name!r} runs from {seen[0]:g} to {seen[-1]:g}"
    if period is None:
        raise ValueError(
            f"{extent}. Pass --period: 360 for degrees, 24 for hours, 1 for fractions."
        )
    if wrap:
        return Readings(values, period, [])
    _refuse_strays(seen, period, extent, option)
    return Readings(values, period, _question_period(seen, period, extent, option))


def _refuse_strays(seen: np.ndarray, period: float, extent: str, option: str) -> None:
    """A file counts from 0 to the period, or half a period either way, but not both."""
    rim = period * 1.001  # allows for 6.28 as the period of radians
    inside = seen[(seen >= -rim / 2) & (seen <= rim)]
    lowest = 0 if (inside > rim / 2).any() else -rim / 2
    strays = [f"{value:g}" for value in seen[(seen < lowest) | (seen > rim)]]
    if not strays:
        return
    remedy = "Is the period right? If so, --wrap takes them round the circle."
    if len(strays) <= 5:
        codes = " ".join(f"--missing {value}" for value in strays)
        remedy = f"If that means no reading, pass {codes}; else check the period, or pass --wrap."
    named = listing(strays).replace("'", "")
    raise ValueError(f"{extent}, and {option}{period:g} has no place for {named}. {remedy}")


def _question_period(seen: np.ndarray, period: float, extent: str, option: str) -> list[str]:
    """Refuse values that plainly have another unit, and mention those that may."""
    fractions = np.unique(np.round(seen % 1, 6))
    if period == 24 and len(fractions) >= 20 and fractions[-1] < 0.6:
        raise ValueError(
            f"{extent}, and no fraction reaches .60, so 7.30 may mean 7:30. "
            "Write such times with a colon, or pass --wrap if they are decimal hours."
        )
    for other, meaning in _OTHER_PERIODS.items():
        if np.abs(seen).max() <= other <= period / 3:
            doubt = f"{extent}, a small part of {option}{period:g}. "
            doubt += f"For {meaning}, pass {option}{other}"
            if len(seen) >= 10 and other <= period / 10 and np.ptp(seen) > other / 2:
                raise ValueError(f"{doubt}; if the period is right, pass --wrap.")
            return [f"{doubt}."]
    return []


def _from_text(column: pd.Series, period: float | None, option: str) -> Readings:
    codes, cells = pd.factorize(column.to_numpy())
    # Without their dates, even a million timestamps have few distinct times to parse.
    times, endings = pd.factorize(np.array([_DATE.sub("", cell, 1) for cell in cells], object))
    turns = np.array([_clock_turn(ending) for ending in endings])[times]
    kind, fitting = "clock times", [24, 1, 1440, 86400, 360, math.tau]
    if np.isnan(turns).all():
        turns = np.array([_compass_turn(cell) for cell in cells])
        kind, fitting = "compass points", [360, 1, 8, 16, 400, math.tau]
    if (unread := np.isnan(turns)).any():
        if unread.all():  # then the words are at fault, rather than any numbers among them
            kind = "numbers, compass points or clock times"
            words = np.array([not looks_numeric(cell) for cell in cells])
            unread = words if words.any() else unread
        row = column.index[np.argmax(codes == np.argmax(unread))]
        raise ValueError(
            f"Column {column.name!r} should hold {kind}, but has {listing(list(cells[unread]))}"
            f" (first in row {row}). Pass --missing for each that means no reading."
        )
    period = period or fitting[0]
    if not np.isclose(period, fitting, rtol=1e-3).any():
        raise ValueError(f"Column {column.name!r} holds {kind}; pass {option}{fitting[0]}.")
    in_utc = any(ending.upper().endswith(("Z", "UTC")) for ending in endings)
    notes = ["Times marked as UTC were read as written, not as local time."] * in_utc
    return Readings(np.append(np.round(turns * period, 12), np.nan)[codes], period, notes)


def _compass_turn(cell: str) -> float:
    letters = re.sub(r"(?<=[NS])O[RU]TH|(?<=[EW])[AE]ST|[-. ]", "", cell.upper())
    return _COMPASS.get(letters, np.nan)


def _clock_turn(cell: str) -> float:
    """The time on the local clock as a share of the day; any offset is passed over."""
    if not (time := _CLOCK.fullmatch(cell)):
        return np.nan
    hour, minute = int(time["hour"]), int(time["minute"] or 0)
    second = float((time["second"] or "0").replace(",", "."))
    if time["half"]:
        if hour > 12:
            return np.nan
        hour = hour % 12 + 12 * (time["half"].lower() == "p")
    seconds = 3600 * hour + 60 * minute + second
    return seconds / 86400 if seconds <= 86400 else np.nan


def read_weights(column: pd.Series) -> np.ndarray:
    """Numbers that are finite and not negative, or NaN."""
    weights = pd.to_numeric(column, errors="coerce").astype(float)
    if (wrong := column.notna() & ~weights.between(0, np.inf, inclusive="left")).any():
        raise ValueError(
            f"Weights must be finite numbers, 0 or more, but column {column.name!r} has "
            f"{listing(column[wrong].unique().tolist())} (first in row {wrong.idxmax()})."
        )
    return weights.to_numpy()


def read_labels(columns: pd.DataFrame) -> Labels:
    """Number the rows' combinations of labels in reading order."""
    numbers, names = np.zeros(len(columns), dtype=np.int64), [""]
    for position, (_, column) in enumerate(columns.items()):
        codes, cells = pd.factorize(column.to_numpy())
        if len(cells) > MAX_LABELS:
            raise ValueError(
                f"Column {column.name!r} has {len(cells):,} labels; the limit is {MAX_LABELS:,}."
            )
        tidy = [re.sub(r"^(-?\d+)[.,]0+$", r"\1", cell) for cell in cells]  # 3.0 is the label 3
        ordered = sorted(set(tidy), key=_reading_order)
        ranks = np.append(pd.Index(ordered).get_indexer(tidy), -1)[codes]
        known = (numbers >= 0) & (ranks >= 0)
        inverse, pairs = pd.factorize(numbers[known] * len(ordered) + ranks[known], sort=True)
        numbers = np.full(len(columns), -1)
        numbers[known] = inverse
        joint = " / " if position else ""
        names = [names[k // len(ordered)] + joint + ordered[k % len(ordered)] for k in pairs]
    # Distinct combinations such as ("a / b", "c") and ("a", "b / c") must stay distinct.
    return Labels(numbers, column_names(names) if len(set(names)) < len(names) else names)


def _reading_order(label: str) -> tuple[Any, ...]:
    """9 before 10, site2 before site10, and January before April."""
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        return 0, float(label), label
    if label.lower() in _CALENDAR:
        return 1, _CALENDAR[label.lower()], label
    return 2, re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label
