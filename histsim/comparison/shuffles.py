"""Deal the rows or blocks of two samples out to two groups at random, many times over."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from histsim.checks import check_masses
from histsim.comparison.kernels import in_order
from histsim.comparison.raw_samples import Sample, as_names, encode


class Units(NamedTuple):
    """What a permutation moves whole: a row, or one sample's part of a block."""

    of_row: np.ndarray  # the unit of each row of a, then of b
    sides: np.ndarray  # 0 for a unit of a, 1 for one of b
    n_pairs: int  # units 2k and 2k + 1 are the parts of one block, for k below this


def find_units(first: Sample, second: Sample, blocks: tuple[ArrayLike, ArrayLike] | None) -> Units:
    row_sides = np.repeat(np.array([0, 1], np.uint8), [len(first.values), len(second.values)])
    if blocks is None:
        return Units(np.arange(len(row_sides)), row_sides, 0)
    if not isinstance(blocks, tuple | list) or len(blocks) != 2:
        raise ValueError("blocks must be a pair: the labels of a's rows, and those of b's")
    labels = []
    for name, sample, given in zip("ab", (first, second), map(as_names, blocks), strict=True):
        if given.shape != (sample.n_given,):
            raise ValueError(f"blocks must have one label for each value of {name}")
        labels.append(given[sample.kept])
    block, names = encode(*labels)
    if (block < 0).any():
        raise ValueError("blocks holds a missing label")
    occurs = np.zeros((2, len(names)), bool)
    occurs[row_sides, block] = True
    shared = occurs[0] & occurs[1]
    rank = block + len(names) * ~shared[block]  # shared blocks come first
    keys, of_row = np.unique(2 * rank + row_sides, return_inverse=True)
    return Units(of_row, (keys % 2).astype(np.uint8), int(shared.sum()))


def deal(
    first: Sample, second: Sample, places: np.ndarray, units: Units, n_deals: int, rng: Any
) -> Iterator[np.ndarray]:
    """Both groups' mass at each distinct value, in batches of shape (deals, 2, values).

    ``places`` numbers the value of each row. Which group comes first is left open.
    """
    rng = np.random.default_rng(rng)
    counts = np.bincount(places)
    n_units, n_values = len(units.sides), len(counts)
    unweighted = first.weights is None and second.weights is None
    if unweighted and n_units == len(places) > 30 * n_values and not units.n_pairs:
        for size in _batch_sizes(n_deals, n_values):  # equal rows need not be told apart
            to_a = rng.multivariate_hypergeometric(counts, len(first.values), size=size)
            yield np.stack([to_a, counts - to_a], axis=1, dtype=np.float64)
        return

    weights = np.concatenate(
        [np.ones(len(s.values)) if s.weights is None else s.weights for s in (first, second)]
    )
    check_masses(weights, "a_weights with b_weights")
    # A cell is one unit's mass at one value.
    cells, cell_of_row = np.unique(units.of_row * n_values + places, return_inverse=True)
    cell_units, cell_places = np.array(np.divmod(cells, n_values), np.uint64)
    masses = np.bincount(cell_of_row, weights)
    dense = n_units * n_values < 8 * len(cells)  # as with blocks of tied readings
    table = np.bincount(cells, masses, n_units * n_values).reshape(n_units, -1) if dense else None

    singles = np.arange(2 * units.n_pairs, n_units, dtype=np.uint64)
    n_picked = np.bincount(units.sides[singles], minlength=2).min()  # the smaller group will do
    for size in _batch_sizes(n_deals, n_values + n_units // 8):
        sides = _draw_sides(
            rng, units.n_pairs, singles, n_picked, np.zeros((size, n_units), np.uint8)
        )
        if table is None:
            yield _add_up(sides, cell_units, cell_places, masses, np.zeros((size, 2, n_values)))
        else:
            yield np.stack([(1.0 - sides) @ table, sides @ table], axis=1)


def _batch_sizes(total: int, width: int) -> list[int]:
    """Small batches stay in the processor's cache, and let Ctrl-C through."""
    size = max(1, 100_000 // width)
    return [min(size, total - done) for done in range(0, total, size)]


@in_order
def _draw_sides(
    rng: np.random.Generator, n_pairs: int, singles: np.ndarray, n_picked: int, out: np.ndarray
) -> np.ndarray:
    """In each row of zeros, mark one unit of each pair and ``n_picked`` of the ``singles``."""
    for row in range(len(out)):
        for pair in range(n_pairs):
            out[row, 2 * pair + (rng.random() < 0.5)] = 1
        for k in range(n_picked):  # the first steps of a Fisher-Yates shuffle
            other = k + int(rng.random() * (len(singles) - k))
            singles[k], singles[other] = singles[other], singles[k]
            out[row, singles[k]] = 1
    return out


@in_order
def _add_up(
    sides: np.ndarray, units: np.ndarray, places: np.ndarray, masses: np.ndarray, out: np.ndarray
) -> np.ndarray:
    for row in range(len(out)):
        for cell in range(len(masses)):
            out[row, sides[row, units[cell]], places[cell]] += masses[cell]
    return out
