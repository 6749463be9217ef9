"""A file's column as positions on a circle.

The library wraps any finite number. A file is held to more, since 999 is no direction.
"""

import math
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from histsim.analyses.timestamps import CYCLES, Timestamps, unread
from histsim.circle_names import PERIODS, place_names
from histsim.files.header import listing

PERIOD_OPTION = "--period "
# The periods in which each kind of text can be given; the first is the default.
_FITTING: dict[str, list[float]] = {
    "clock times": [24, 1, 1440, 86400, 360, math.tau],
    "compass points": [360, 1, 8, 16, 400, math.tau],
    "months": [12],
    "weekdays": [7],
}
_USUAL_CODE = re.compile(r"-?([789])\1{2,}.*|-?99\d?(\.\d+)?|-[19]|[67]999|-?3276[78]|65535")


class Readings(NamedTuple):
    positions: np.ndarray  # NaN where missing
    period: float
    notes: list[str]
    kind: str = "numbers"  # or a key of _FITTING, or "week" or "year" for dates on that cycle


def read_positions(
    column: pd.Series, period: float | None, wrap: bool = False, option: str = PERIOD_OPTION
) -> Readings:
    """Numbers, clock times, or the names of compass points, months or weekdays.

    ``wrap`` takes any value on trust. Messages write ``option`` before a period that they propose.

    >>> read_positions(pd.Series(["11:30 PM", "2024-06-01T06:15+02:00"]), None).positions
    array([23.5 ,  6.25])
    >>> read_positions(pd.Series(["N", "sw"]), None).positions
    array([  0., 225.])
    """
    if column.dtype.kind not in "if":
        return from_names(column, period, option) or from_times(
            Timestamps(column), period, wrap, option=option
        )
    values = column.to_numpy(dtype=float)
    seen, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    extent = f"Column {column.name!r} runs from {seen[0]:.10g} to {seen[-1]:.10g}"
    if period is None:
        raise ValueError(
            f"{extent}. Pass --period: 360 for degrees, 24 for hours, 1 for fractions; or --cycle "
            "year for days of the year. For 0730 or 7.30, pass --time-format %H%M or %H.%M."
        )
    if wrap:
        return Readings(values, period, [])
    notes = _question_clock_digits(seen, period, extent, option)
    _refuse_strays(seen, period, extent, option)
    notes += _question_period(seen, period, extent, option)
    return Readings(values, period, notes + _question_calms(seen, counts, period, column.name))


def from_times(
    stamps: Timestamps,
    period: float | None,
    wrap: bool,
    cycle: str | None = None,
    option: str = PERIOD_OPTION,
) -> Readings:
    """Clock times on a day, or dates on the ``cycle`` of a week or a year."""
    column, hours, ours = stamps.column, stamps.hours, option == PERIOD_OPTION
    if (wrong := np.isnan(hours) & column.notna().to_numpy()).any():
        remedy = " If they are times, say how they are written with --time-format." * ours
        if np.isnan(hours).all():
            kind = "numbers, clock times, dates or English names of directions, months or days"
            raise ValueError(unread(column, wrong, kind) + remedy)
        if all(re.fullmatch(r"\D+|[-9:.]+", cell) for cell in column[wrong].unique()):
            remedy = " Pass --missing for each that means no reading."
        raise ValueError(unread(column, wrong, "clock times") + remedy)
    if not wrap and (late := hours > 24).any():
        remedy = "If such times are after midnight, pass --wrap."
        raise ValueError(f"{unread(column, late, 'times up to 24:00')} {remedy}")
    if cycle in ("week", "year"):
        if period not in (None, CYCLES[cycle]):
            raise ValueError(f"--cycle {cycle} sets the period of dates; leave out --period.")
        return Readings(stamps.days_into(cycle), CYCLES[cycle], [], cycle)
    if ours and stamps.dated and not np.nanmax(hours):
        raise ValueError(
            f"In column {column.name!r} every time is midnight. "
            "To compare the dates, pass --cycle year or --cycle week."
        )
    notes = stamps.doubts()
    morning = not stamps.dated and np.nanmin(hours) >= 1 and np.nanmax(hours) < 13
    if ours and morning and not re.search("(?i)m", str(column.dropna().iloc[0])):
        notes.append(
            "All times lie from 1:00 to 12:59. If another column says AM or PM, name both, "
            "as in --value time,ampm --time-format '%I:%M %p'."
        )
    period = None if period == 2400 else period  # as the file wrote it, before --time-format
    return _in_period(Readings(hours, 24, notes, "clock times"), period, column.name, option)


def from_names(
    column: pd.Series, period: float | None, option: str = PERIOD_OPTION
) -> Readings | None:
    """None if the column's first values are not names."""
    codes, cells = pd.factorize(column.to_numpy())
    if np.isnan(place_names(cells[:100])[1]).all():
        return None
    kind, places = place_names(cells)
    positions = np.append(places, np.nan)[codes]
    if (wrong := np.isnan(positions) & (codes >= 0)).any():
        remedy = "Only English names are known. For a word that means no reading, pass --missing."
        raise ValueError(f"{unread(column, wrong, kind)} {remedy}")
    return _in_period(Readings(positions, PERIODS[kind], [], kind), period, column.name, option)


def _in_period(readings: Readings, period: float | None, name: object, option: str) -> Readings:
    period = period or readings.period
    if not np.isclose(period, _FITTING[readings.kind], rtol=1e-3).any():
        raise ValueError(f"Column {name!r} holds {readings.kind}; pass {option}{readings.period}.")
    positions = np.round(readings.positions * (period / readings.period), 12)
    return readings._replace(positions=positions, period=period)


def _question_clock_digits(seen: np.ndarray, period: float, extent: str, option: str) -> list[str]:
    """Refuse 0730 and 7.30 where they plainly stand for 7:30, and mention it where they may."""
    whole = not (seen % 1).any()
    digits = np.round(seen if whole else 100 * seen, 6)
    if not ((digits % 1 == 0) & (digits % 100 < 60) & (digits >= 0) & (digits < 3000)).all():
        return []
    if whole:
        example, pattern = "0730", "%H%M"
        plain = possible = 2359 <= period <= 2400 or (
            period in (24, 1440) and seen[-1] >= 100 and (seen[-1] > period or len(seen) >= 10)
        )
    else:  # quarters and halves are as likely to be decimal hours
        example, pattern = "7.30", "%H.%M"
        telling = (digits % 25 != 0).sum() * (period == 24)
        plain, possible = telling >= 4, telling > 0
    remedy = f"pass --time-format {pattern}" if option == PERIOD_OPTION else "write it with a colon"
    doubt = f"{extent}, and no value ends in 60 to 99. If {example} means 7:30, {remedy}"
    if plain:
        raise ValueError(f"{doubt}; if they are plain numbers, pass --wrap.")
    return [f"{doubt}."] if possible else []


def _refuse_strays(seen: np.ndarray, period: float, extent: str, option: str) -> None:
    """A file counts from 0 to the period, or half a period either way, but not both."""
    # This allows for leap years, and for 6.28 as the period of radians.
    rim = 366 if 365 <= period < 366 else period * 1.001
    inside = seen[(seen >= -rim / 2) & (seen <= rim)]
    lowest = 0 if (inside > rim / 2).any() else -rim / 2
    strays = [f"{value:.10g}" for value in seen[(seen < lowest) | (seen > rim)]]
    if not strays:
        return
    remedy = "Is the period right? If so, --wrap takes them round the circle."
    if len(strays) <= 5 and all(map(_USUAL_CODE.fullmatch, strays)):
        codes = " ".join(f"--missing {value}" for value in strays)
        remedy = f"If that means no reading, pass {codes}; else check the period, or pass --wrap."
    elif period == 180 and option == PERIOD_OPTION:
        remedy = "If opposite directions are the same, pass --axial in place of the period."
    elif seen[0] > 10 * period and option == PERIOD_OPTION:
        remedy = "Check the period. For dates such as 20240630, pass --time-format %Y%m%d."
    named = listing(strays).replace("'", "")
    raise ValueError(f"{extent}, and {option}{period:g} has no place for {named}. {remedy}")


def _question_period(seen: np.ndarray, period: float, extent: str, option: str) -> list[str]:
    """Refuse values that plainly have another unit, and mention those that may."""
    others = {1: "fractions of a turn or day", 6.2832: "radians", 24: "hours"}
    if not (seen % 1).any() and seen[0] >= 0:
        others |= {36: "tens of degrees"} if period == 360 else {12: "months", 53: "weeks"}
    for other, meaning in sorted(others.items()):
        if np.abs(seen).max() <= other <= period / 3:
            doubt = f"{extent}, a small part of {option}{period:g}. "
            doubt += f"For {meaning}, pass {option}{other}"
            if len(seen) >= 10 and other <= period / 10 and np.ptp(seen) > other / 2:
                raise ValueError(f"{doubt}; if the period is right, pass --wrap.")
            return [f"{doubt}."]
    return []


def _question_calms(seen: np.ndarray, counts: np.ndarray, period: float, name: object) -> list[str]:
    """Weather records write north as 360, and 0 when there is no wind to have a direction."""
    if period not in (36, 360) or seen[0] != 0 or len(seen) < 2 or counts[0] < 3:
        return []
    pile = counts[0] > 1.5 * max(counts[1], counts[-1])
    beside = f", beside {counts[-1]:,} of {period:g}" if seen[-1] == period else ""
    doubt = (
        f"Column {name!r} has {counts[0]:,} zeros{beside}. If 0 means calm, leave those rows out "
        "with --where on the speed, or with --missing 0"
    )
    if pile and beside:
        raise ValueError(f"{doubt}; if it means north, pass --wrap.")
    return [f"{doubt}. They were read as north."] if pile or beside else []
