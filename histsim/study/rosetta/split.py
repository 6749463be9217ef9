"""ROSETTA's random split into halves, bit for bit."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from histsim.checks import check_count

_MODULUS = 2**31 - 1
MAX_SEED = _MODULUS - 1


def training_rows(n_rows: int, seed: int) -> NDArray[np.intp]:
    """The half of the rows, in table order, that ROSETTA trains on.

    >>> training_rows(10, seed=1).tolist()
    [0, 2, 4, 6, 8]
    """
    check_count(seed, "seed", MAX_SEED)
    pool, picked, half = list(range(n_rows)), [], (n_rows + 1) // 2
    draws = np.array([*islice(_uniform(int(seed)), 1, 1 + half)]).clip(max=1 - 1.2e-7)
    margin, last = np.float32(0.49), n_rows - 1 - np.arange(half)  # the pool's, at each draw
    places = draws.astype(np.float32) * (last.astype(np.float32) + margin + margin) - margin
    for position in np.minimum((places.astype(float) + 0.5).astype(int), last).tolist():
        picked.append(pool[position])
        pool[position] = pool[-1]
        pool.pop()
    return np.sort(picked)


def _uniform(state: int) -> Iterator[float]:
    """Park and Miller's generator behind a Bays-Durham shuffle of 32 slots."""
    warm_up = [state := 16807 * state % _MODULUS for _ in range(40)]
    slots = warm_up[:7:-1]
    output = slots[0]
    while True:
        state = 16807 * state % _MODULUS
        slot = output >> 26
        output, slots[slot] = slots[slot], state
        yield output / _MODULUS
