"""The labels on a histogram's bins are honoured or refused, never ignored."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype

from histsim.circle_names import PERIODS, place_names
from histsim.comparison.measures import Measure, read_counts
from histsim.time_columns import clock_hours

_FULL_TURNS = [1, math.tau, 24, 360, 1440]


def labels_of(counts: ArrayLike) -> pd.Index | None:
    """The index of a Series, or the column names of a pandas or polars frame."""
    if isinstance(counts, pd.Series | pd.DataFrame):
        return counts.axes[-1]
    return pd.Index(counts.columns) if hasattr(counts, "columns") else None


def check_order(
    labels: pd.Index | None, measure: Measure, name: str, span: float | None = None
) -> None:
    """Ordered bins are taken as even steps across the span, which labels must not contradict."""
    if labels is None or not measure.ordered or len(labels) < 2:
        return
    positions, period = positions_of(labels)
    if np.isnan(positions).any():  # such as low, middle and high, whose order only the user knows
        return
    if period:
        steps = np.diff(np.append(positions, positions[:1]) if measure.circular else positions)
        steps = np.minimum(steps % period, -steps % period)
    else:
        rising = np.median(np.diff(positions)) > 0
        first = positions.argmin() if rising else positions.argmax()  # a circle may start anywhere
        steps = np.diff(np.roll(positions, -first) if measure.circular else positions)
    if not np.ptp(steps) < np.abs(steps).max() / 4:  # room for rounded labels
        fault = "are out of order or have gaps"
    elif not period and _partial(positions, labels.name is None, measure, span):
        fault = f"cover only {positions.min():g} to {positions.max():g}"
    else:
        return
    raise ValueError(
        f"the bins of {name} {fault}, going by their labels; "
        "reindex them with fill_value=0, or pass a plain array"
    )


def positions_of(labels: pd.Index) -> tuple[np.ndarray, float | None]:
    """Where the labels lie, or NaN; and a period, if they are names that have one."""
    if labels.dtype.kind in "iuf":
        return labels.to_numpy(dtype=float), None
    texts = [str(label) for label in labels]
    kind, named = place_names(texts)
    if not np.isnan(named).any():
        return named, PERIODS[kind]
    hours = clock_hours(texts) if ":" in texts[0] else pd.to_numeric(texts, errors="coerce")
    return hours.astype(float), None


def _partial(positions: np.ndarray, unnamed: bool, measure: Measure, span: float | None) -> bool:
    """Whether evenly spaced labels leave out a part of the scale, as unseen hours do."""
    step = np.ptp(positions) / (len(positions) - 1)
    if np.isclose(step * len(positions), [*_FULL_TURNS, span or 1], rtol=0.02).any():
        return False
    if unnamed and step == 1 and positions.min() in (0, 1):  # the bins are merely numbered
        return False
    return span is not None or (measure.circular and positions.min() > 1.01 * step)


def read_both(
    first: ArrayLike,
    second: ArrayLike,
    measure: Measure,
    names: str,
    ndim: int,
    span: float | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The counts of two arguments, named by the two letters of ``names``, over the same bins."""
    ours, theirs = read_counts(first, names[0], ndim), read_counts(second, names[1], ndim)
    labels, others = labels_of(first), labels_of(second)
    check_order(others if labels is None else labels, measure, names[labels is None], span)
    return align(ours, labels, theirs, others, measure, names)


def align(
    ours: np.ndarray,
    labels: pd.Index | None,
    theirs: np.ndarray,
    others: pd.Index | None,
    measure: Measure,
    names: str,
) -> tuple[np.ndarray, np.ndarray]:
    """Both over the same bins. They are matched by label; an unordered name may be absent."""
    if labels is not None and others is not None and not labels.equals(others):
        if labels.is_unique and others.is_unique:
            union = labels.append(others[~others.isin(labels)])
            named = not is_numeric_dtype(labels) and not is_numeric_dtype(others)
            if (named and not measure.ordered) or len(union) == len(labels) == len(others):
                return _spread(ours, labels, union), _spread(theirs, others, union)
        if len(labels) == len(others):
            raise ValueError(f"{names[0]} and {names[1]} label their bins differently")
    if ours.shape[-1] != theirs.shape[-1]:
        raise ValueError(
            f"{names[0]} has {ours.shape[-1]} bins but {names[1]} has {theirs.shape[-1]}"
        )
    return ours, theirs


def _spread(counts: np.ndarray, labels: pd.Index, union: pd.Index) -> np.ndarray:
    spread = np.zeros((*counts.shape[:-1], len(union)))
    spread[..., union.get_indexer(labels)] = counts
    return spread
