"""Finding a sample again among others: the credit for a search, and intervals for its mean."""

from itertools import product
from math import isqrt
from traceback import extract_tb

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from histsim.settings import SettingError
from histsim.study.circular.resampling import Counts, Score

TIE = 1e-10  # scores this close, for their size, differ by rounding alone
AT_ONCE = 2**24  # pairs times bins, since a measure may well make an array of that shape


def found(name: str, measure: Score, H: Counts, G: Counts, own: Counts) -> NDArray[np.float64]:
    """For each row of ``H``, 1 if its ``own`` row of ``G`` scores highest, or 1/k if k tie with it.

    >>> G = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1]])
    >>> found("dot", lambda H, G: H @ G.T, np.eye(3), G, own=np.arange(3))
    array([0.5, 0. , 1. ])
    """
    scores, side = np.empty((len(H), len(G))), isqrt(AT_ONCE // H.shape[1])
    for i, j in product(range(0, len(H), side), range(0, len(G), side)):
        rows, columns = slice(i, i + side), slice(j, j + side)
        scores[rows, columns] = _scores(name, measure, H[rows], G[columns])
    # The best score may be zero but for rounding, so the middle one also gives the size.
    ends = np.sort(scores)[:, [len(G) // 2, -1]]
    size = np.where(np.isinf(ends), 0, abs(ends)).max(axis=1)
    best = scores >= (ends[:, 1] - TIE * size)[:, None]
    return best[np.arange(len(H)), own] / best.sum(axis=1)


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


def intervals(scores: pd.DataFrame) -> pd.DataFrame:
    """For each row, the ``mean`` of its units (columns), its 95% ``margin``, and ``p``.

    Both are Student's; ``p`` tests a mean of zero. Empty cells are units that a row does not have.
    """
    mean, error, freedom = scores.mean(axis=1), scores.sem(axis=1), scores.count(axis=1) - 1
    margin = stats.t.ppf(0.975, freedom) * error
    p = 2 * stats.t.sf(abs(mean.round(9) / error).fillna(0), freedom)
    return pd.DataFrame({"mean": mean.round(9), "margin": margin, "p": p})


def with_margins(scores: pd.DataFrame) -> pd.Series:
    """Those intervals as text such as ``68.1 ± 5.2``."""
    cells = intervals(scores).apply("{0[mean]:z.1f} ± {0[margin]:.1f}".format, axis=1)
    return cells.str.replace("-", "−")


def side_by_side(scores: pd.DataFrame, level: str) -> pd.DataFrame:
    """That text, with a column for each value of a level."""
    table = with_margins(scores).unstack(level).loc[scores.index.droplevel(level).unique()]
    return table[scores.index.unique(level)]
