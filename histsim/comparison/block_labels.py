"""What the labels of blocks mean: separate units, such as cameras, or the moments of a series.

A number may be either. Neither its size nor the order of the rows can tell which: a file of
cameras and nights, sorted by camera, looks just like one of months and days.
"""

import re
from collections.abc import Collection
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype, is_numeric_dtype

from histsim.circle_names import place_names
from histsim.comparison.raw_samples import Sample, as_names
from histsim.settings import listing
from histsim.time_columns import DURATION, LIKE_A_DATE, seconds, time_form

LABEL = np.dtype([("unit", np.int64), ("moment", np.int64)])
# The parts of a time, from the largest down, and the names that say a column of numbers is one.
_PARTS = {
    "year": "year|yr|yy|yyyy",
    "month": "month|mnth|mon|mo|(?-i:MM)",
    "week": "week|wk",
    "day of the year": "date|doy|yday|jday|julianday",
    "day": "day|dy|dd|mday|night|weekday|wday|dow",
    "half": "half|ampm",
    "clock": "time",
    "hour": "hour|hr|hh",
    "minute": "minute|min",
}
_SLOWEST_FIRST = ["date", *_PARTS, "number"]
_LAST_DAYS = {(2, 28), *enumerate([31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31], 1)}


class Advice(NamedTuple):
    """How the user can say what the labels are. These are the ways in Python."""

    dates: str = "Convert the labels with pandas.to_datetime, or rename them if they are no dates"
    units: str = "pass the units alone, as text"
    times: str = "pass timestamps, or a pandas.MultiIndex with names such as month, day and hour"


class _Column(NamedTuple):
    name: str
    kind: str  # "name", or one of _SLOWEST_FIRST, where a "number" is one of unknown meaning
    codes: np.ndarray  # for each row, which of the values it has
    values: np.ndarray  # distinct, and sorted unless they are names


def read_blocks(first: Sample, second: Sample, blocks: tuple[ArrayLike, ArrayLike]) -> np.ndarray:
    """The `LABEL` of each row that counts, from what `permutation_test` was given."""
    if not isinstance(blocks, tuple | list) or len(blocks) != 2:
        raise ValueError("blocks must be a pair: the labels of a's rows, and those of b's")
    halves = []
    for name, sample, given in zip("ab", (first, second), map(as_names, blocks), strict=True):
        if given.shape != (sample.n_given,):
            raise ValueError(f"blocks must have one label for each value of {name}")
        halves.append(given[sample.kept])
    if halves[0].dtype == LABEL:  # the command reads its labels once for all pairs
        return np.concatenate(halves, dtype=LABEL)
    labels = pd.concat([pd.Series(half, name="blocks") for half in halves])
    if isinstance(labels.iloc[0], tuple) and labels.notna().all():
        parts = pd.DataFrame(labels.tolist())
        names = dict(enumerate(getattr(blocks[0], "names", [])))
        parts.columns = [names.get(k) or f"label[{k}]" for k in range(parts.shape[1])]
    else:
        parts = labels.to_frame()
    if parts.isna().any(axis=None):
        raise ValueError("blocks holds a missing label")
    return block_labels(parts, np.repeat([0, 1], [len(half) for half in halves]), Advice())


def block_labels(
    parts: pd.DataFrame, groups: np.ndarray, advice: Advice, texts: Collection[str] = ()
) -> np.ndarray:
    """Each row's `LABEL`, from the columns that name its block and the number of its group.

    Text names units, and must not look like dates unless its column is among the ``texts``. Times
    give the moment, counted in order, and so does a lone column of numbers. Beside other columns,
    numbers must be known for a part of a time, by their name or by the lengths of the months.

    >>> parts = pd.DataFrame({"hour": [9, 7, 24], "day": ["May 4, 2024"] * 2 + ["May 3, 2024"]})
    >>> block_labels(parts, np.zeros(3, int), Advice())["moment"].tolist()
    [2, 1, 0]
    """
    columns = [_read(column, advice.dates, name in texts) for name, column in parts.items()]
    # A label that a whole group shares, such as its site, says nothing of how its blocks relate.
    varying = [len(columns) == 1 or _varies(column.codes, groups) for column in columns]
    shared = [column for column, varies in zip(columns, varying, strict=True) if not varies]
    columns = _with_calendar([c for c, varies in zip(columns, varying, strict=True) if varies])
    units = [column for column in columns if column.kind == "name"]
    times = [column for column in columns if column.kind != "name"]
    if len(columns) > 1 and (unknown := [c.name for c in columns if c.kind == "number"]):
        raise ValueError(
            f"Of the blocks' columns {listing([c.name for c in columns])}, nothing shows whether "
            f"the numbers in {listing(unknown)} name units, such as cameras, or count time. If "
            f"they name units, {advice.units}. If they count time, {advice.times}."
        )
    if units and times:
        raise ValueError(
            f"The blocks join the units in {listing([c.name for c in units])} with the times in "
            f"{listing([c.name for c in times])}, so one unit's days would pass for separate "
            f"evidence. Instead, {advice.units}; or the times alone, if the units are all alike."
        )
    labels = np.zeros(len(parts), LABEL)
    if times:
        times += [column for column in shared if column.kind not in ("name", "number")]
        labels["moment"] = _joined(sorted(times, key=lambda c: _SLOWEST_FIRST.index(c.kind)))
    else:
        labels["unit"] = _joined(units + [column for column in shared if column.kind == "name"])
    return labels


def _read(column: pd.Series, remedy: str, is_text: bool) -> _Column:
    name, (codes, values) = str(column.name), pd.factorize(column.to_numpy())
    if values.dtype == object and any(isinstance(label, str | bytes) for label in values):
        texts = pd.Series(list(map(str, values)), name=name, dtype=object)
        kind, values = _read_texts(texts, remedy, is_text)
        if kind == "name":
            return _Column(name, kind, codes, values)
    elif is_numeric_dtype(pd.Index(values).infer_objects()):
        kind = _part_called(name)
    else:
        kind = "clock" if infer_dtype(values).startswith("time") else "date"
    ranks, values = pd.factorize(values, sort=True)
    return _Column(name, kind, ranks[codes], values)


def _read_texts(texts: pd.Series, remedy: str, is_text: bool) -> tuple[str, np.ndarray]:
    """What kind of label these are, and for times a number that puts each in its order."""
    kind, places = place_names(texts)
    if kind != "compass points" and not np.isnan(places).any():
        return "month" if kind == "months" else "day", places
    if texts.str.fullmatch(r"(?i)[ap]\.?m\.?").all():
        return "half", texts.str.match("[pP]").to_numpy()
    if form := time_form(texts, remedy):
        return "clock" if form == DURATION else "date", seconds(texts, form, remedy)
    if not is_text and texts[:1000].str.match(LIKE_A_DATE).mean() > 0.5:
        raise ValueError(f"Blocks such as {texts[0]!r} seem to be dates. {remedy}.")
    return "name", texts.to_numpy()


def _part_called(name: str) -> str:
    """The part of a time that a column's name stands for, or else ``number``.

    >>> [_part_called(name) for name in ("Day of year", "when:week", "#YY", "night_camera")]
    ['day', 'week', 'year', 'number']
    """
    letters = re.sub(r".*:|[\W_]", "", name)
    after = "s?(of(the)?(year|month|week|day)|no|num|number|utc|local)?"
    found = (p for p, words in _PARTS.items() if re.fullmatch(f"(?i)({words}){after}", letters))
    return next(found, "number")


def _with_calendar(columns: list[_Column]) -> list[_Column]:
    """The same columns, where two that prove to be months and their days are marked as such."""
    for (m, month), (d, day) in permutations(enumerate(columns), 2):
        kinds = month.kind, day.kind
        if kinds in [("number", "number"), ("month", "number"), ("number", "day")]:
            last = pd.Series(day.values[day.codes]).groupby(month.values[month.codes]).max()
            if _end_as_months_do(set(last.items())):
                columns[m], columns[d] = month._replace(kind="month"), day._replace(kind="day")
                break
    return columns


def _end_as_months_do(ends: set) -> bool:
    """Whether each month runs to its own last day, but for one in which the record may stop.

    Those days must differ, since cameras that all ran for 30 nights may be numbered 4 and 6.
    """
    whole, cut_short = ends & _LAST_DAYS, ends - _LAST_DAYS
    possible = all(any(m == month and d < last for month, last in _LAST_DAYS) for m, d in cut_short)
    return len({day for _, day in whole}) > 1 and len(cut_short) <= 1 and possible


def _varies(codes: np.ndarray, groups: np.ndarray) -> bool:
    """Whether any group has more than one of these codes."""
    one_of_each = np.zeros(groups.max() + 1, codes.dtype)
    one_of_each[groups] = codes
    return bool((one_of_each[groups] != codes).any())


def _joined(columns: list[_Column]) -> np.ndarray | int:
    """The rank of each row's combination of codes."""
    ranks = columns[0].codes if columns else 0
    for column in columns[1:]:
        ranks = pd.factorize(ranks * len(column.values) + column.codes, sort=True)[0]
    return ranks
