"""Differences that chance alone would give: by dealing rows out anew, or by flipping blocks.

Both yield batches of shape (resamples, values): at each distinct value, a's share minus b's.
"""

from collections.abc import Iterator

import numpy as np

from histsim.comparison.blocks import Rows, distinct
from histsim.comparison.kernels import in_order

Batches = Iterator[np.ndarray]


def deal(counts: np.ndarray, n_a: int, n_resamples: int, rng: np.random.Generator) -> Batches:
    """Deal ``n_a`` of the rows to a and the rest to b; ``counts`` has the rows at each value."""
    total = int(counts.sum())
    n_picked = min(n_a, total - n_a)  # the distance does not care which sample is which
    none_picked, per_row = -counts / (total - n_picked), 1 / n_picked + 1 / (total - n_picked)
    if n_picked > 15 * len(counts):  # so many ties that it is quicker to draw whole counts
        for size in _batch_sizes(n_resamples, len(counts)):
            yield none_picked + per_row * rng.multivariate_hypergeometric(counts, n_picked, size)
        return
    places = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)
    for size in _batch_sizes(n_resamples, len(counts) + n_picked):
        yield _pick(rng, places, n_picked, per_row, np.tile(none_picked, (size, 1)))


def flip(
    rows: Rows, block: np.ndarray, inflation: float, n_resamples: int, rng: np.random.Generator
) -> Batches:
    """Add up the blocks' contributions to the difference, each with a random sign.

    Block k contributes ``(A_k - n_ak F) / n_a - (B_k - n_bk F) / n_b``: how far its rows of a
    depart from the pooled distribution F, minus the same for b. With all signs positive, these
    add up to the observed difference. No row changes sides, so each sample keeps its size.
    The blocks' scatter about their own sample has its variance multiplied by ``inflation``.
    """
    n_blocks, n_values = block.max() + 1, rows.places.max() + 1
    sizes = np.bincount(2 * block + rows.sides, rows.shares, 2 * n_blocks).reshape(-1, 2)
    own = np.bincount(rows.sides * n_values + rows.places, rows.shares, 2 * n_values).reshape(2, -1)
    # These are effective numbers: a few heavy rows or large blocks among small ones count as few.
    n_rows, n_parts = 1 / np.bincount(rows.sides, rows.shares**2), 1 / np.square(sizes).sum(axis=0)
    # The sample with fewer blocks gets its part of the rows or of the blocks, whichever is less.
    # Otherwise F would follow its few blocks, and hide how far they are from the truth.
    fewer = np.lexsort((n_rows, n_parts.round(6)))[0]  # equal numbers differ by rounding
    part = min(n_parts[fewer] / n_parts.sum(), n_rows[fewer] / n_rows.sum())
    pooled = part * own[fewer] + (1 - part) * own[1 - fewer]
    # As in any sample variance, the scatter of n rows about their own mean is short by 1 / n.
    stretch = np.sqrt(inflation * (1 + 1 / n_rows.min()))
    centres = (pooled + (stretch - 1) * own) * [[-1], [1]]

    # A cell is one block's share of a, minus its share of b, at one value.
    cells, cell_of_row = distinct(block * n_values + rows.places)
    masses = np.bincount(cell_of_row, np.where(rows.sides, -stretch, stretch) * rows.shares)
    if dense := n_blocks * n_values < 8 * len(cells):  # as with blocks of tied readings
        table = np.bincount(cells, masses, n_blocks * n_values).reshape(n_blocks, -1)
        table += sizes @ centres
    else:
        cell_blocks, cell_places = np.array(np.divmod(cells, n_values), np.uint64)
    for size in _batch_sizes(n_resamples, n_values + n_blocks // 16):
        signs = 1.0 - 2.0 * rng.integers(2, size=(size, n_blocks), dtype=bool)
        if dense:
            yield signs @ table
        else:
            yield _add_cells(signs, cell_blocks, cell_places, masses, signs @ sizes @ centres)


def _batch_sizes(total: int, width: int) -> list[int]:
    """Small batches stay in the processor's cache, and let Ctrl-C through."""
    size = max(1, min(100_000 // width, 1000))
    return [min(size, total - done) for done in range(0, total, size)]


@in_order
def _pick(
    rng: np.random.Generator, places: np.ndarray, n_picked: int, mass: float, out: np.ndarray
) -> np.ndarray:
    """To each row of ``out``, add ``mass`` at ``n_picked`` of the ``places``."""
    for row in range(len(out)):
        for k in range(n_picked):  # the first steps of a Fisher-Yates shuffle
            other = k + int(rng.random() * (len(places) - k))
            places[k], places[other] = places[other], places[k]
            out[row, places[k]] += mass
    return out


@in_order
def _add_cells(
    signs: np.ndarray, blocks: np.ndarray, places: np.ndarray, masses: np.ndarray, out: np.ndarray
) -> np.ndarray:
    for row in range(len(out)):
        for cell in range(len(masses)):
            out[row, places[cell]] += signs[row, blocks[cell]] * masses[cell]
    return out
