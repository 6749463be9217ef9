"""Cuts that lower the classes' entropy enough to pay for their own description."""

import math

import numpy as np
from numpy.typing import ArrayLike

from histsim.cuts.candidates import boundaries, labelled_table, midpoints, sort_column
from histsim.jit import kernel

CRITERIA = ("fayyad-irani", "kononenko")
_TIE = 1e-12  # relative to n log n; above the rounding error of the running sums


def entropy_cuts(X: ArrayLike, y: ArrayLike, criterion: str = "fayyad-irani") -> list[np.ndarray]:
    """Halve each column again and again where the entropy left is least (the lowest on a tie).

    Fayyad and Irani keep a cut of ``n`` rows with ``k`` classes and entropy ``H`` when::

        n H - n1 H1 - n2 H2 > log(n - 1) + log(3^k - 2) - (k H - k1 H1 - k2 H2)

    Kononenko keeps it when coding the classes of both sides, plus ``log(n - 1)`` for the cut,
    is shorter than coding them together.

    ``X`` is (rows, columns) and ``y`` holds a class code per row; the result is a sorted array
    per column. Rows with NaN are left out of that column.

    >>> entropy_cuts([[1], [2], [3], [4], [5], [6]], [0, 0, 0, 1, 1, 1])[0].tolist()
    [3.5]

    References: Fayyad and Irani (1993), Multi-interval discretization of continuous-valued
    attributes for classification learning; Kononenko (1995), On biases in estimating
    multi-valued attributes; both in the proceedings of IJCAI.
    """
    if criterion not in CRITERIA:
        raise ValueError(f"criterion must be one of {CRITERIA}, not {criterion!r}")
    X, y = labelled_table(X, y)
    counts = np.arange(len(y) + 1)
    n_log_n = counts * np.log(np.maximum(counts, 1))
    n_classes, kononenko = int(y.max()) + 1, criterion == "kononenko"
    cuts = []
    for values in X.T:
        order, ordered = sort_column(values)
        labels = y[order]
        positions = _halve(labels, boundaries(ordered, labels), n_classes, n_log_n, kononenko)
        cuts.append(midpoints(ordered, positions))
    return cuts


@kernel()
def _halve(
    labels: np.ndarray, candidates: np.ndarray, n_classes: int, n_log_n: np.ndarray, kononenko: bool
) -> np.ndarray:
    """The candidates that the recursion keeps."""
    edges = np.empty(len(candidates) + 2, np.int64)
    edges[0], edges[1:-1], edges[-1] = 0, candidates, len(labels)
    kept = np.zeros(len(edges), np.bool_)
    pending = [(0, len(edges) - 1)]
    while pending:
        first, last = pending.pop()
        if last - first < 2:
            continue
        whole = _count(labels[edges[first] : edges[last]], n_classes)
        best = first + _least_entropy(labels, edges[first : last + 1], whole, n_log_n)
        below = _count(labels[edges[first] : edges[best]], n_classes)
        if _kononenko(below, whole - below) if kononenko else _fayyad_irani(below, whole - below):
            kept[best] = True
            pending.append((first, best))
            pending.append((best, last))
    return edges[kept]


@kernel()
def _count(labels: np.ndarray, n_classes: int) -> np.ndarray:
    counts = np.zeros(n_classes, np.int64)
    for label in labels:
        counts[label] += 1
    return counts


@kernel()
def _least_entropy(
    labels: np.ndarray, edges: np.ndarray, whole: np.ndarray, n_log_n: np.ndarray
) -> int:
    """Which inner edge leaves the least entropy. Each row changes one class's terms."""
    start, stop = edges[0], edges[-1]
    below = np.zeros_like(whole)
    class_terms, least, best = 0.0, np.inf, 1
    margin = _TIE * n_log_n[stop - start]
    for edge in range(1, len(edges) - 1):
        for label in labels[edges[edge - 1] : edges[edge]]:
            left, right = below[label], whole[label] - below[label]
            class_terms += n_log_n[left + 1] - n_log_n[left] + n_log_n[right - 1] - n_log_n[right]
            below[label] += 1
        remaining = n_log_n[edges[edge] - start] + n_log_n[stop - edges[edge]] - class_terms
        if remaining < least - margin:
            least, best = remaining, edge
    return best


@kernel()
def _fayyad_irani(below: np.ndarray, above: np.ndarray) -> bool:
    k = _present(below + above)
    cost = math.log(below.sum() + above.sum() - 1) + k * math.log(3) + math.log1p(-2 * 3.0**-k)
    return _entropy_length(below + above) > _entropy_length(below) + _entropy_length(above) + cost


@kernel()
def _entropy_length(counts: np.ndarray) -> float:
    """(n + k) H: the classes of the rows, and the code book."""
    n, entropy = counts.sum(), 0.0
    for count in counts:
        if count:
            entropy -= count / n * math.log(count / n)
    return (n + _present(counts)) * entropy


@kernel()
def _kononenko(below: np.ndarray, above: np.ndarray) -> bool:
    k = _present(below + above)
    apart = _counting_length(below, k) + _counting_length(above, k)
    cost = math.log(below.sum() + above.sum() - 1)
    return _counting_length(below + above, k) > (apart + cost) * (1 + _TIE)


@kernel()
def _counting_length(counts: np.ndarray, k: int) -> float:
    """The log of the ways to choose k class counts, times the ways to order such rows."""
    length = math.lgamma(counts.sum() + k) - math.lgamma(k)
    for count in counts:
        length -= math.lgamma(count + 1)
    return length


@kernel()
def _present(counts: np.ndarray) -> int:
    return (counts > 0).sum()
