"""Intervals and tests for cross-validated scores.

A grid's ``rows`` have the columns ``set``, ``method``, ``seed``, ``fold`` and the score.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from histsim.settings import count
from histsim.study import show

LEVEL = 0.05
ALL_SETS = "mean of sets"
PERCENTAGES = ("accuracy", "balanced accuracy", "accuracy with a default", "coverage")
KEY = """The gain is in points, and ± is half of its 95% interval across data sets. Wins and losses
count sets, and p is from Wilcoxon's test across them, without correction."""
_DISAGREE = """ † Of the interval and the test, only one rules out a gain of 0. The interval is for
the mean, which a few sets can sway; the test asks how steadily a gain recurs."""
_ONE_TABLE = " A lone set has no ±. In brackets is a 95% interval for that very set."
_ONLY_ONE = """The gain is in points. In brackets is its 95% interval on this very data set, with
Nadeau and Bengio's correction for overlapping training rows. It is not corrected for the number of
comparisons."""
_WITHOUT = " *Without one* is the gain when the set that does most for it is left out."
_SWAY = ["strongest", "without"]
_FEW = 13  # up to so many gains, a tie makes SciPy try every choice of signs, one call for each


def corrected_intervals(scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean of each column, and half the width of its interval, per set and over all sets.

    ``scores`` has a row for each set, seed and fold. Training folds overlap, so the variance of a
    mean of J scores from k folds is taken as ``(1/J + 1/(k - 1)) s^2``, not ``s^2 / J`` (Nadeau
    and Bengio 2003, doi:10.1023/A:1024068626366). The last row's interval is for these very sets,
    with Welch and Satterthwaite's degrees of freedom.
    """
    by_set = scores.groupby("set", sort=False)
    n_scores, n_folds = by_set.size().min(), len(scores.index.unique("fold"))
    mean, variance = by_set.mean(), by_set.var() * (1 / n_scores + 1 / (n_folds - 1))
    margin = _margin(np.sqrt(variance), n_scores - 1)
    freedom = (n_scores - 1) * (variance.sum() ** 2 / (variance**2).sum()).fillna(1)
    error = np.sqrt(variance.sum()) / len(variance)
    mean.loc[ALL_SETS] = mean.mean()
    margin.loc[ALL_SETS] = _margin(error, freedom)
    return mean, margin


def by_method(rows: pd.DataFrame, score: str) -> pd.DataFrame:
    """A column for each method, in the shape that ``corrected_intervals`` takes."""
    return rows.pivot_table(score, ["set", "seed", "fold"], "method", sort=False)


def with_intervals(
    scores: pd.DataFrame, within: tuple[float, float] = (-np.inf, np.inf)
) -> pd.DataFrame:
    """Means, and their intervals on these very sets, as text such as ``87.1 (85.9 to 88.3)``.

    ``within`` is the range that the score can take, such as ``(0, 100)``. No interval passes it.
    """
    mean, margin = corrected_intervals(scores)
    ends = (mean, mean - margin, mean + margin)
    mid, low, high = (each.clip(*within).map("{:z.1f}".format) for each in ends)
    return mid + " (" + low + " to " + high + ")"


def intervals(scores: pd.DataFrame) -> pd.DataFrame:
    """For each row, the ``mean`` of its units (columns), its 95% ``margin``, and ``p``.

    Both are Student's; ``p`` tests a mean of zero. Empty cells are units that a row does not have.
    """
    mean, error, freedom = scores.mean(axis=1), scores.sem(axis=1), scores.count(axis=1) - 1
    margin = _margin(error, freedom)
    p = 2 * stats.t.sf(abs(mean.round(9) / error).fillna(0), freedom)
    return pd.DataFrame({"mean": mean.round(9), "margin": margin, "p": p})


def across_sets(gains: pd.Series) -> dict[str, float]:
    """From a gain on each set: their mean, half of its 95% t interval, and Wilcoxon's test."""
    moved = gains.dropna().round(8).loc[lambda gain: gain != 0].to_numpy(float)
    margin = _margin(gains.sem(), gains.count() - 1)
    tally = {"wins": int(sum(moved > 0)), "losses": int(sum(moved < 0))}
    return {"gain": gains.mean(), "±": margin, **tally, "p": _wilcoxon(moved)}


def _margin(error: Any, freedom: Any) -> Any:
    """Half of Student's 95% interval, from a standard error and its degrees of freedom."""
    return stats.t.ppf(1 - LEVEL / 2, freedom) * error


def _wilcoxon(gains: np.ndarray) -> float:
    """SciPy's two-sided p-value for gains that are not 0."""
    if len(gains) > _FEW:
        return float(stats.wilcoxon(gains).pvalue)
    ranks, sums = stats.rankdata(abs(gains)), np.zeros(1)
    for rank in ranks:
        sums = np.concatenate([sums - rank, sums + rank])
    return float(np.mean(abs(sums) >= abs(ranks @ np.sign(gains))))


def too_few_sets(n_sets: int, n_tests: int) -> str:
    """A warning if Wilcoxon's test with Holm's correction cannot pass, whatever the gains are.

    >>> too_few_sets(6, 10)
    ' With 10 comparisons it takes at least 9 sets for a corrected p to fall below 0.05.'
    >>> too_few_sets(9, 10)
    ''
    """
    needed = int(np.log2(2 * max(n_tests, 1) / LEVEL)) + 1  # wins on all n sets give p = 2 / 2^n
    words = f"it takes at least {needed} sets for a corrected p to fall below {LEVEL}."
    return f" With {count(n_tests, 'comparison')} {words}" if n_sets < needed else ""


def without_one(gains: pd.Series) -> dict[str, Any]:
    """The set that does most for the sign of the mean gain, and the mean ``without`` that set."""
    strongest = (gains * (np.sign(round(gains.mean(), 9)) or 1)).round(9).idxmax()
    return {"strongest": strongest, "without": gains.drop(strongest).mean()}


def paired(
    rows: pd.DataFrame, score: str, pairs: Sequence[tuple[str, str]], sway: bool = False
) -> pd.DataFrame:
    """How much better the first of each pair of methods is. Pairs that did not run are left out.

    ``±`` and ``p`` say what to expect on other sets, and ``here`` what holds on these very ones.
    ``sway`` adds the columns of `without_one`.
    """
    scores, results = by_method(rows, score), []
    for method, against in (pair for pair in pairs if set(pair) <= set(scores)):
        gains = (scores[method] - scores[against]).dropna().to_frame("gain")
        by_set = gains.groupby("set", sort=False).gain.mean()
        found = across_sets(by_set) | (without_one(by_set) if sway else {})
        here = with_intervals(gains, (-100, 100) if score in PERCENTAGES else (-np.inf, np.inf))
        results.append([method, against, *found.values(), here.gain[ALL_SETS]])
    columns = ["method", "against", "gain", "±", "wins", "losses", "p", *_SWAY * sway, "here"]
    return pd.DataFrame(results, columns=columns)


def show_gains(
    table: pd.DataFrame, name: str | None, caption: str, holm_over: str = "", note: str = ""
) -> None:
    """Show comparisons, each under one label; ``name`` also saves them.

    Columns before ``method`` join the label, unless several rows all say the same there: that is
    for the caption. ``holm_over`` says which rows ``p_holm`` corrects for, and ``note`` follows
    that in the key.
    """
    key = KEY + f" The corrected p is by Holm's method, for {holm_over}." * bool(holm_over) + note
    table = table.reset_index(drop=True)
    pvalues = table.filter(["p", "p_holm"]).rename(columns={"p_holm": "corrected p"})
    tests = pvalues.map("{:.3f}".format).mask(pvalues < 0.001, "<0.001")
    label = table.method.str.replace(r"(,.*)", r"\1,", regex=True) + " over " + table.against
    context = table.iloc[:, : table.columns.get_loc("method")]
    if (context := context.loc[:, context.nunique() >= min(2, len(table))]).size:
        label += " (" + context.agg(", ".join, axis=1) + ")"
    alone = table["±"].isna()
    disagree = ~alone & ((table.gain.abs() > table["±"]) != (table.p < LEVEL))
    gain = table.gain.map("{:z.1f}".format) + table["±"].map(" ± {:.1f}".format)
    gain = gain.mask(alone, table.get("here", table.gain.map("{:z.1f}".format)))
    shown = pd.DataFrame({"gain": gain, "wins": table.wins, "losses": table.losses, **tests})
    shown["p"] = shown.p.mask(disagree, shown.p + "†")
    key += _DISAGREE * bool(disagree.any()) + _ONE_TABLE * bool(alone.any())
    if "without" in table:
        without = table.without.map("{:z.1f}".format).str.replace("-", "−")
        shown["without one"] = without + " (" + table.strongest + ")"
        key += _WITHOUT
    if alone.all() and "here" in table:  # one table gives no test across tables
        shown, key = shown[["gain"]], _ONLY_ONE
    show.table(shown.set_axis(list(label)), name, caption=caption, key=key)
    if name:
        save_gains(table, name)


def save_gains(table: pd.DataFrame, name: str) -> None:
    """Write the CSV of comparisons, with a column for each part of a label."""
    tests = table.filter(["p", "p_holm"]).map("{:.3g}".format)
    saved = table.drop(columns=["here", *_SWAY], errors="ignore").assign(**tests)
    saved = pd.concat([saved, table.filter(_SWAY)], axis=1)
    show.save_table(saved.reset_index(drop=True), name, 2)
