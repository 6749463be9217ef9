"""The intervals that a function or a transformer means, in one form however it writes them.

That form has a column for each column of numbers, in their order. A column's intervals count up
from 0, and its lowest and highest also hold the values beyond the training rows' range.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from histsim.rules.rough.rule_table import Codes
from histsim.settings import SettingError
from histsim.study.cuts import estimators
from histsim.study.pipeline import Cuts, intervals

Values = NDArray[np.float64]

_NO_INTERVALS = (
    "A transformer must give at most one column for each of the table's, with a number for each "
    "interval that `fit` learnt. This one mixes or repeats columns, gives one number to values "
    "that lie apart, or learns in `transform`. To score it, end a pipeline with a classifier."
)


def discretize(method: Any, numbers: Values, train: Codes, y: Codes, names: Sequence[Any]) -> Codes:
    """Each number's interval, learnt from the rows ``train``, whose classes are ``y``."""
    method = estimators.fresh(method)
    with estimators.seeded_generators():
        if hasattr(method, "transform"):
            return _of_transformer(method, numbers, train, y.copy(), names)
        if not callable(method):
            fault = f"{method!r} is no function, and has neither `transform` nor `predict`."
            raise SettingError("methods", fault)
        cuts = _inner_cuts(method, numbers[train], y)
    return intervals(numbers, cuts)


def _cuts_of(function: Any, values: Values, y: Codes) -> Cuts:
    name, n_columns = getattr(function, "__name__", "The function"), values.shape[1]
    result = function(values.copy(), y.copy())
    try:
        cuts = [np.sort(np.fromiter(each, float)) for each in result]
    except (TypeError, ValueError):
        cuts = []
    if len(cuts) != n_columns:
        fault = f"{name} must return a list of cuts for each of {n_columns} columns."
        raise SettingError("methods", fault)
    if any(np.isnan(each).any() for each in cuts):
        raise SettingError("methods", f"{name} returns NaN as a cut.")
    return cuts


def _inner_cuts(function: Any, values: Values, y: Codes) -> Cuts:
    """A function's distinct cuts within the range of the values, without the outer edges of bins.

    A cut at a column's greatest value can be meant, as the median of mostly ones is, or be an outer
    edge. A second call tells which. It also gets a copy of that value's row, with the same class
    and a greater value. An edge then moves up to the copy, and a cut that is meant does not.
    """
    low, high = values.min(axis=0), values.max(axis=0)
    found = zip(_cuts_of(function, values, y), low, high, strict=True)
    # An edge that is a sum of bins' widths may miss the greatest value by a rounding error.
    cuts = [np.where(abs(c - b) <= 4 * np.spacing(abs(a) + abs(b)), b, c) for c, a, b in found]
    if doubtful := [j for j in np.flatnonzero(low < high) if high[j] in cuts[j]]:
        rows = values[:, doubtful].argmax(axis=0)
        rise = (high - low) / np.e  # by which no edge of equal bins lands on the old greatest value
        copies = values[rows] + rise * np.equal.outer(doubtful, range(len(cuts)))
        again = _cuts_of(function, np.vstack([values, copies]), np.append(y, y[rows]))
        for j in doubtful:
            moved = sum(again[j] > high[j] + 0.75 * rise[j]) >= sum(cuts[j] >= high[j])
            if moved and high[j] not in again[j]:
                cuts[j] = cuts[j][cuts[j] < high[j]]
    return [np.unique(c[(a < c) & (c <= b)]) for c, a, b in zip(cuts, low, high, strict=True)]


def _of_transformer(
    transformer: Any, numbers: Values, train: Codes, y: Codes, names: Sequence[Any]
) -> Codes:
    low, high = numbers[train].min(axis=0), numbers[train].max(axis=0)
    numbers, test = numbers.clip(low, high), np.delete(np.arange(len(numbers)), train)
    transformer.fit(numbers[train], y)

    # Which column does each output come from? After a row of least values, one row for each binary
    # digit raises the columns whose number has that digit. The rows that move an output spell it.
    digits = 2 ** np.arange(len(names).bit_length())
    raised = np.arange(1, len(names) + 1) & np.append(0, digits)[:, None]
    rows = np.vstack([numbers[train], np.where(raised, high, low)])
    trained, probed = np.split(_transformed(transformer, rows), [len(train)])
    sources = digits @ (probed[1:] != probed[0]) - 1

    outputs = np.empty((len(numbers), len(sources)))
    outputs[train], outputs[test] = trained, _transformed(transformer, numbers[test])
    cut = np.ptp(outputs, axis=0) > 0
    if len(set(sources[cut]) & set(range(len(names)))) < cut.sum():
        raise SettingError("methods", _NO_INTERVALS)
    found = np.zeros(numbers.shape, np.intp)
    for j, output in zip(sources[cut], outputs.T[cut], strict=True):
        found[:, j] = _counted_up(output, numbers[:, j], names[j])
    return found


def _transformed(transformer: Any, rows: Values) -> Values:
    result = transformer.transform(rows)
    result = np.asarray(result.toarray() if issparse(result) else result, float)
    if result.shape[:1] != (len(rows),) or not np.isfinite(result).all():
        raise SettingError("methods", "A transformer must give every row a number, and no NaN.")
    return result.reshape(len(rows), -1)


def _counted_up(labels: Values, values: Values, name: Any) -> Codes:
    """A column's intervals from 0 upwards. Labels that rise or fall keep room for empty ones."""
    if (labels % 1).any():
        fault = (
            f"A transformer must number each value's interval, but gives fractions for {name!r}."
        )
        raise SettingError("methods", f"{fault} Cut that column too, or drop it.")
    order = values.argsort()
    steps = np.diff(labels[order])
    if (
        np.count_nonzero(steps) >= len(np.unique(labels))
        or steps[np.diff(values[order]) == 0].any()
    ):
        raise SettingError("methods", _NO_INTERVALS)
    in_order = (steps >= 0).all() or (steps <= 0).all()
    counted = np.zeros(len(values), np.intp)
    counted[order[1:]] = np.cumsum(abs(steps) if in_order else steps != 0)
    return counted
