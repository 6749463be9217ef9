"""The bookkeeping of the circular fair test: calling anyone's measure, and writing intervals."""

from itertools import product
from math import isqrt
from traceback import extract_tb

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from histsim.settings import SettingError
from histsim.study.circular.resampling import Counts, Score
from histsim.study.statistics import intervals

AT_ONCE = 2**24  # pairs times bins, since a measure may well make an array of that shape


def all_scores(name: str, measure: Score, H: Counts, G: Counts) -> NDArray[np.float64]:
    """``measure(H, G)``, in blocks that fit in memory. A measure that fails is named."""
    scores, side = np.empty((len(H), len(G))), isqrt(AT_ONCE // H.shape[1])
    for i, j in product(range(0, len(H), side), range(0, len(G), side)):
        rows, columns = slice(i, i + side), slice(j, j + side)
        scores[rows, columns] = _scores(name, measure, H[rows], G[columns])
    return scores


def _scores(name: str, measure: Score, H: Counts, G: Counts) -> NDArray[np.float64]:
    try:
        scores = np.asarray(measure(H.copy(), G.copy()), dtype=float)
    except Exception as error:
        fault = f"failed with {error!r}"
        for frame in extract_tb(error.__traceback__)[1:2]:
            fault += f" in line {frame.lineno}, `{frame.line}`"
    else:
        if scores.shape == (len(H), len(G)) and not np.isnan(scores).any():
            return scores
        fault = "gave NaN" if np.isnan(scores).any() else f"gave the shape {scores.shape}"
    raise SettingError(
        "measures",
        f"{name} {fault}. A measure gives a number for every row of H with every row of G, here "
        f"in the shape {len(H), len(G)}. Some bins may be empty.",
    )


def with_margins(scores: pd.DataFrame) -> pd.Series:
    """Each row's mean and margin, as text such as ``68.1 ± 5.2``."""
    cells = intervals(scores).apply("{0[mean]:z.1f} ± {0[margin]:.1f}".format, axis=1)
    return cells.str.replace("-", "−")


def side_by_side(scores: pd.DataFrame, level: str) -> pd.DataFrame:
    """That text, with a column for each value of a level."""
    table = with_margins(scores).unstack(level).loc[scores.index.droplevel(level).unique()]
    return table[scores.index.unique(level)]
