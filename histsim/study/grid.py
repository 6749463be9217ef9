"""Running a grid of experiments through joblib: on local cores, or on a Dask cluster."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import product
from pathlib import Path
from traceback import extract_tb
from typing import Any

import joblib
import pandas as pd
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import ThreadpoolController

from histsim.study.kept_cells import KeptCells, changed_since, code_used, is_own, library_digest

Rows = list[dict[str, Any]]
Experiment = Callable[..., Rows]

_workers_began = time.time()


def run_grid(
    experiment: Experiment,
    axes: Mapping[str, Mapping[str, Any] | Sequence[Any]],
    scheduler: str = "",
    resume: str | Path = "",
) -> pd.DataFrame:
    """Call ``experiment`` with one value from each axis, in all combinations; stack its rows.

    An axis is a sequence of plain values, or a mapping from labels to anything, such as tables.
    ``scheduler`` is the address of a Dask scheduler. ``resume`` names a folder that keeps each
    finished cell, for a later call with the same data, settings and code. Local cells then run in
    new processes, which import each module as its file now stands. An error in a cell becomes a
    ``ValueError`` that names the cell.

    >>> run_grid(lambda x, n: [{"power": x**n}], {"x": {"two": 2}, "n": [1, 3]})
         x  n  power
    0  two  1      2
    1  two  3      8
    """
    choices = [
        list(axis.items()) if isinstance(axis, Mapping) else [(value, value) for value in axis]
        for axis in axes.values()
    ]
    if empty := [name for name, values in zip(axes, choices, strict=True) if not values]:
        raise ValueError(f"There is nothing to run: no {' and no '.join(empty)} was given.")
    cells = list(product(*choices))
    arguments = [[value for _, value in cell] for cell in cells]
    labels = [{name: label for name, (label, _) in zip(axes, cell, strict=True)} for cell in cells]
    kept = KeptCells(Path(resume), experiment, arguments) if resume else None
    done = kept.read() if kept else {}
    tasks = [
        joblib.delayed(_run_cell)(index, experiment, values, labels[index], bool(kept))
        for index, values in enumerate(arguments)
        if index not in done
    ]
    with _cluster(scheduler) if scheduler else _local_cores(bool(kept)) as n_jobs:
        for index, text in joblib.Parallel(n_jobs, return_as="generator_unordered")(tasks):
            finished = json.loads(text)
            done[index] = finished["rows"]
            if kept:
                kept.keep(index, finished)
    return pd.DataFrame(each | row for index, each in enumerate(labels) for row in done[index])


def _run_cell(
    index: int, experiment: Experiment, arguments: list[Any], labels: dict[str, Any], keep: bool
) -> tuple[int, str]:
    try:
        # The order of a threaded sum would depend on the machine.
        with _thread_pools(len(sys.modules)).limit(limits=1):
            rows = experiment(*arguments)
    except Exception as error:
        cell = ", ".join(f"{name} {label!r}" for name, label in labels.items())
        own = [frame for frame in extract_tb(error.__traceback__) if is_own(frame.filename)]
        line = f" (in line {own[-1].lineno} of {Path(own[-1].filename).name})" if own else ""
        kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
        raise ValueError(f"With {cell}{line}: {kind}{error}") from error
    # Only now is it known which modules the cell imports as it runs.
    result = {"rows": rows} | (code_used() if keep else {})
    return index, json.dumps(result, default=lambda scalar: scalar.item())


@lru_cache(1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """Finding them takes longer than many a cell, and only an import brings new ones."""
    return ThreadpoolController()


@contextmanager
def _local_cores(keep: bool) -> Iterator[int]:
    """The number of jobs. Workers that may hold an old version of a module are replaced."""
    global _workers_began
    if keep or changed_since(_workers_began):
        get_reusable_executor().shutdown()
        _workers_began = time.time()
    # A single job would run in this process, which may hold an old version too.
    yield max(joblib.cpu_count(), 2) if keep else -1


@contextmanager
def _cluster(scheduler: str) -> Iterator[int]:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError('A scheduler needs Dask: pip install ".[dask]"') from None
    with Client(scheduler, timeout=10) as client, joblib.parallel_config("dask"):
        if set(client.run(library_digest).values()) - {library_digest()}:
            raise ValueError("The cluster's workers have another version of histsim.")
        yield -1
