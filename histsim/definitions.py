"""The papers' algorithms as they state them: slow, plain, and for small inputs.

Read these to learn what histsim computes. The tests hold the fast versions to the same answers.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from itertools import combinations, groupby, pairwise
from math import floor, inf, isfinite, isnan, log2
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment


def mpac(a: Sequence[Any], b: Sequence[Any], similarity: Callable[[Any, Any], float]) -> float:
    """Maximum pair assignment compatibility: equation 6 of Luukka and Collan (2017).

    Pair each of the n values of ``a`` with a value of its own in ``b``, and take the pairs' mean
    similarity. MPAC is that mean for the best pairing::

        S(a, b) = max over pairings p of  (1/n) sum_i s(a_i, b_p(i))

    ``similarity`` is s, any function of two values. On a clock, 3 pairs with 1, and 11 with 12:

    >>> def on_a_clock(x, y):
    ...     return 1 - min(abs(x - y), 12 - abs(x - y)) / 12
    >>> mpac([3, 11], [1, 12], on_a_clock)
    0.875
    """
    if not len(a) == len(b) > 0:
        raise ValueError(f"A pairing needs equally many values, not {len(a)} and {len(b)}.")
    similarities = np.array([[similarity(x, y) for y in b] for x in a], dtype=float)
    best_pairing = linear_sum_assignment(similarities, maximize=True)
    return float(similarities[best_pairing].mean())


def md_cuts(X: ArrayLike, y: ArrayLike, max_cuts: float = inf) -> list[list[float]]:
    """Maximal discernibility (MD) cuts for each column of ``X``, whose rows have the classes ``y``.

    List every pair of rows with different classes. A cut separates a pair if it falls between
    the two rows' values. Until no cut separates any pair that is left::

        take the cut that separates the most pairs, and strike those pairs off the list

    On a tie the first column wins, and then the lowest cut. ``max_cuts`` stops the loop early.

    >>> md_cuts([[1, 5], [2, 7], [3, 5], [4, 7]], ["no", "yes", "yes", "yes"])
    [[1.5], []]
    """
    rows = np.asarray(X, dtype=float).tolist()
    candidates, pairs = candidate_cuts(rows, y), pairs_to_separate(rows, y)
    cuts: list[list[float]] = [[] for _ in rows[0]]

    def separated_by(candidate: tuple[int, float]) -> set[tuple[int, int]]:
        j, cut = candidate
        return {(a, b) for a, b in pairs if (rows[a][j] - cut) * (rows[b][j] - cut) < 0}

    while any(map(separated_by, candidates)) and sum(map(len, cuts)) < max_cuts:
        j, cut = best = max(candidates, key=lambda candidate: len(separated_by(candidate)))
        cuts[j].append(cut)
        pairs -= separated_by(best)
        # Once a column is in use, a row that lacks its value differs from one that has it.
        pairs = {(a, b) for a, b in pairs if isnan(rows[a][j]) == isnan(rows[b][j])}
    return [sorted(each) for each in cuts]


def candidate_cuts(X: ArrayLike, y: ArrayLike) -> list[tuple[int, float]]:
    """MD's choices, as (column, cut): midway between neighbouring values, unless of one class.

    >>> candidate_cuts([[1], [2], [3]], ["no", "no", "yes"])
    [(0, 2.5)]
    """
    classes = np.asarray(y)
    return [
        (j, (low + high) / 2)
        for j, column in enumerate(np.asarray(X, dtype=float).T)
        for low, high in pairwise(sorted(filter(isfinite, set(column.tolist()))))
        if len(set(classes[(column == low) | (column == high)])) > 1
    ]


def pairs_to_separate(X: ArrayLike, y: ArrayLike) -> set[tuple[int, int]]:
    """The pairs of rows, counted from 0, whose classes differ.

    Rows that no candidate cut tells apart count as having the set of all their classes.

    >>> sorted(pairs_to_separate([[1], [2], [3]], ["no", "no", "yes"]))
    [(0, 2), (1, 2)]
    """
    rows, candidates = np.asarray(X, dtype=float), candidate_cuts(X, y)
    regions = [(*(row[j] > cut for j, cut in candidates), *np.isnan(row)) for row in rows]
    found = set(zip(regions, np.asarray(y), strict=True))
    labels = [{label for other, label in found if other == region} for region in regions]
    return {(a, b) for a, b in combinations(range(len(rows)), 2) if labels[a] != labels[b]}


def smoothed_histogram(x: ArrayLike, bins: int | None = None) -> list[tuple[float, float]]:
    """The bars of a column ``x`` as (place, height), with the mean of each two set between them.

    This is the smoothing of Ognjenovic and others (2022). They give no number of bins, so we take
    ``floor(1 + log2 n)`` for n known values. A bin holds its lower edge, and the last one both.

    >>> smoothed_histogram([0, 1, 1, 4], bins=2)
    [(1.0, 3), (2.0, 2.0), (3.0, 1)]
    """
    known = filter(isfinite, np.asarray(x, dtype=float).tolist())
    values = [Fraction(str(value)) for value in known]  # exact, so that none slips over an edge
    bins = bins or floor(1 + log2(len(values)))
    least, width = min(values), (max(values) - min(values)) / bins
    counts = Counter(min(floor((value - least) / width), bins - 1) for value in values)
    bars = [(least + i * width + width / 2, counts[i]) for i in range(bins)]
    between = [((a + b) / 2, (g + h) / 2) for (a, g), (b, h) in pairwise(bars)]
    return sorted((float(place), height) for place, height in [*bars, *between])


def fixed_points(
    x: ArrayLike, k: float = 1.2, bins: int | None = None
) -> list[tuple[float, float, float]]:
    """The valleys of a column ``x``, each as the places of its floor and of its two peaks.

    This is equation 1 of Ognjenovic and others (2022). In the smoothed histogram, a local minimum
    of height g_i between its nearest local maxima g_j and g_k is a valley if::

        (g_j + g_k) / 2 > K g_i

    Neighbouring bars of equal height count as one, in their middle. An end bar can be a maximum.

    >>> fixed_points([0, 0, 0, 3, 6, 6, 6], bins=3)
    [(3.0, 1.0, 5.0)]
    """
    if len(set(filter(isfinite, np.asarray(x, dtype=float)))) < 2:
        return []
    levels = groupby(smoothed_histogram(x, bins), key=lambda bar: bar[1])
    bars = [(median(place for place, _ in level), height) for height, level in levels]
    g = [height for _, height in bars]
    maxima = [i for i in range(len(g)) if g[i] == max(g[max(i - 1, 0) : i + 2])]
    valleys = []
    for left, right in pairwise(maxima):
        i = min(range(left, right), key=lambda i: g[i])
        if round((g[left] + g[right]) / 2 - k * g[i], 9) > 0:
            valleys.append((bars[i][0], bars[left][0], bars[right][0]))
    return valleys


def cuts_selection(
    X: ArrayLike, y: ArrayLike, k: float = 1.2, bins: int | None = None
) -> list[list[float]]:
    """The Cuts Selection Method of Ognjenovic and others (2022): the MD cuts that match a valley.

    The paper leaves two things open, and these readings are ours. A valley matches the nearest cut
    between its two peaks, the lower one on a tie. A column with no match keeps all its MD cuts.

    >>> X, y = [[0], [1], [2], [7], [8], [9]], ["no", "no", "no", "yes", "yes", "no"]
    >>> md_cuts(X, y), cuts_selection(X, y)
    ([[4.5, 8.5]], [[4.5]])
    """
    selection = []
    for column, cuts in zip(np.asarray(X).T, md_cuts(X, y), strict=True):
        matching = set()
        for valley, left_peak, right_peak in fixed_points(column, k, bins):
            if between := [cut for cut in cuts if left_peak < cut <= right_peak]:
                matching.add(min((abs(cut - valley), cut) for cut in between)[1])
        selection.append(sorted(matching) or cuts)
    return selection


def entropy(classes: Sequence[Hashable] | np.ndarray) -> float:
    """How mixed the classes are, in bits: ``H = sum of p log2(1/p)`` over their shares p.

    >>> entropy(["no", "no"]), entropy(["no", "yes"])
    (0.0, 1.0)
    """
    return sum(n / len(classes) * log2(len(classes) / n) for n in Counter(classes).values())


def entropy_cuts(x: ArrayLike, y: ArrayLike) -> list[float]:
    """Fayyad and Irani's (1993) cuts of one column ``x``, whose n rows have the classes ``y``.

    Take the cut that leaves the least entropy on its two sides. Keep it, and cut each side in
    the same way, if it gains more bits than it costs to describe. With k classes in all, and
    n_i rows, k_i classes and the entropy H_i on side i::

        gain = n H - n_1 H_1 - n_2 H_2
        cost = log2(n - 1) + log2(3^k - 2) - (k H - k_1 H_1 - k_2 H_2)

    >>> entropy_cuts([1, 2, 3, 4, 5, 6], ["no", "no", "no", "yes", "yes", "yes"])
    [3.5]
    """
    values, classes = np.asarray(x, dtype=float), np.asarray(y)
    n, k = len(classes), len(set(classes))
    midpoints = [(low + high) / 2 for low, high in pairwise(sorted(set(values.tolist())))]
    if k == 1 or not midpoints:
        return []

    def bits_left(cut: float) -> float:
        parts = classes[values < cut], classes[values > cut]
        return round(sum(len(part) * entropy(part) for part in parts), 9)  # so that equals tie

    cut = min(midpoints, key=bits_left)
    sides = values < cut, values > cut
    gain = n * entropy(classes) - bits_left(cut)
    cost = log2(n - 1) + log2(3**k - 2) - k * entropy(classes)
    cost += sum(len(set(classes[side])) * entropy(classes[side]) for side in sides)
    if round(gain - cost, 8) <= 0:
        return []
    below, above = (entropy_cuts(values[side], classes[side]) for side in sides)
    return [*below, cut, *above]


def johnson_reduct(table: ArrayLike, y: ArrayLike) -> list[int]:
    """Johnson's (1974) choice of columns from a discrete ``table``, whose rows have classes ``y``.

    Until no clause is left::

        take the column that is in the most clauses, and strike those clauses off the list

    On a tie the first column wins. Columns are counted from 0.

    >>> johnson_reduct([[0, 0, 0], [1, 0, 1], [0, 1, 1]], ["no", "yes", "yes"])
    [2]
    """
    clauses, reduct = minimal_clauses(table, y), []
    while clauses:
        counts = Counter(column for clause in clauses for column in clause)
        reduct.append(max(sorted(counts), key=counts.__getitem__))
        clauses = {clause for clause in clauses if reduct[-1] not in clause}
    return sorted(reduct)


def minimal_clauses(table: ArrayLike, y: ArrayLike) -> set[frozenset[int]]:
    """For each two rows with different classes, a clause: the columns in which the rows differ.

    Equal rows count as having the set of all their classes. A clause that contains another asks
    for nothing new, and is left out.
    """
    classes = defaultdict(set)
    for row, label in zip(np.asarray(table), np.asarray(y), strict=True):
        classes[tuple(row)].add(label)
    pairs = [(a, b) for a, b in combinations(classes, 2) if classes[a] != classes[b]]
    clauses = {frozenset(j for j in range(len(a)) if a[j] != b[j]) for a, b in pairs}
    return {clause for clause in clauses if not any(other < clause for other in clauses)}
