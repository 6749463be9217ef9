"""Intervals and tests for cross-validated scores.

Each function takes the rows of a grid, with the columns ``set``, ``method``, ``seed``, ``fold``
and the score.
"""

import numpy as np
import pandas as pd
from scipy import stats

from histsim.comparison import holm

CONFIDENCE = 0.95
ALL_SETS = "mean of sets"


def corrected_intervals(scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean of each column, and half the width of its interval, per set and over all sets.

    ``scores`` has a row for each set, seed and fold. Training folds overlap, so the variance of a
    mean of J scores from k folds is taken as ``(1/J + 1/(k - 1)) s^2``, not ``s^2 / J`` (Nadeau
    and Bengio 2003, doi:10.1023/A:1024068626366). The last row's interval is for these very sets.
    """
    by_set = scores.groupby("set", sort=False)
    n_scores, n_folds = by_set.size().min(), len(scores.index.unique("fold"))
    mean, variance = by_set.mean(), by_set.var() * (1 / n_scores + 1 / (n_folds - 1))
    mean.loc[ALL_SETS] = mean.mean()
    variance.loc[ALL_SETS] = variance.sum() / len(variance) ** 2
    return mean, stats.t.ppf((1 + CONFIDENCE) / 2, n_scores - 1) * np.sqrt(variance)


def by_method(rows: pd.DataFrame, score: str) -> pd.DataFrame:
    """A column for each method, in the shape that ``corrected_intervals`` takes."""
    return rows.pivot_table(score, ["set", "seed", "fold"], "method", sort=False)


def with_intervals(scores: pd.DataFrame) -> pd.DataFrame:
    """Means and intervals as text, such as ``87.1 ± 1.2``."""
    mean, margin = corrected_intervals(scores)
    return mean.map("{:z.1f}".format) + " ± " + margin.map("{:.1f}".format)


def paired(
    rows: pd.DataFrame, score: str, pairs: list[tuple[str, str]], corrected: bool = True
) -> pd.DataFrame:
    """How much better the first of each pair of methods is than the second.

    The interval says whether that holds on these sets. Wilcoxon's signed-rank test across the
    sets says whether to expect it on others; ``corrected`` is Holm's correction for many pairs.
    """
    scores = by_method(rows, score)
    gains = pd.DataFrame({f"{a} − {b}": scores[a] - scores[b] for a, b in pairs})
    mean, margin = corrected_intervals(gains)
    per_set = mean.drop(ALL_SETS).round(9)
    pvalues = [stats.wilcoxon(gain).pvalue if gain.any() else 1.0 for _, gain in per_set.items()]
    return pd.DataFrame(
        {
            "gain": mean.loc[ALL_SETS],
            "±": margin.loc[ALL_SETS],
            "sets won": (per_set > 0).sum(),
            "sets lost": (per_set < 0).sum(),
            **({"corrected p": holm(pvalues)} if corrected else {"p": pvalues}),
        }
    )
