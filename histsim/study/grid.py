"""Running a grid of experiments through joblib: on local cores, or on a Dask cluster."""

import hashlib
import json
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import metadata
from itertools import product
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
import pandas as pd
from threadpoolctl import threadpool_limits

from histsim.atomic import write_atomically

Rows = list[dict[str, Any]]
Experiment = Callable[..., Rows]


def run_grid(
    experiment: Experiment,
    axes: Mapping[str, Mapping[str, Any] | Sequence[Any]],
    scheduler: str = "",
    resume: str | Path = "",
) -> pd.DataFrame:
    """Call ``experiment`` with one value from each axis, in all combinations; stack its rows.

    An axis is a sequence of plain values, or a mapping from labels to anything, such as tables.
    ``scheduler`` is the address of a Dask scheduler. ``resume`` names a folder that keeps each
    finished cell, for a later call with the same data, settings and code.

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
    files = _cell_files(Path(resume), experiment, arguments) if resume else []
    done = {index: _read_cell(file) for index, file in enumerate(files) if file.is_file()}
    tasks = [
        joblib.delayed(_run_cell)(index, experiment, values)
        for index, values in enumerate(arguments)
        if index not in done
    ]
    with _backend(scheduler):
        for index, text in joblib.Parallel(-1, return_as="generator_unordered")(tasks):
            done[index] = text
            if files:
                write_atomically(files[index], f"{_digest(text.encode())}\n{text}")
    return pd.DataFrame(
        {name: label for name, (label, _) in zip(axes, cell, strict=True)} | row
        for index, cell in enumerate(cells)
        for row in json.loads(done[index])
    )


def _run_cell(index: int, experiment: Experiment, arguments: list[Any]) -> tuple[int, str]:
    with threadpool_limits(1):  # the order of a threaded sum would depend on the machine
        return index, json.dumps(experiment(*arguments), default=lambda scalar: scalar.item())


@contextmanager
def _backend(scheduler: str) -> Iterator[None]:
    if not scheduler:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise ValueError('A scheduler needs Dask: pip install ".[dask]"') from None
    with Client(scheduler, timeout=10) as client, joblib.parallel_config("dask"):
        if set(client.run(_library_digest).values()) - {_library_digest()}:
            raise ValueError("The cluster's workers have another version of histsim.")
        yield


def _cell_files(folder: Path, experiment: Experiment, arguments: list[list[Any]]) -> list[Path]:
    """A file for each cell, named by a digest of everything that its result depends on."""
    folder.mkdir(parents=True, exist_ok=True)
    versions = sorted(f"{package.name} {package.version}" for package in metadata.distributions())
    code = f"{sys.version} {versions} {_library_digest()} {_own_modules_digest()}".encode()
    # cloudpickle stores a notebook's functions with their code and the globals that they use.
    digests = (_digest(code, cloudpickle.dumps((experiment, values))) for values in arguments)
    return [folder / f"{digest}.cell" for digest in digests]


def _library_digest() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return _digest(*(path.read_bytes() for path in sources))


def _own_modules_digest() -> str:
    """Of the imported modules that no package version vouches for: the user's own."""
    vouched = [sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders = (*vouched, str(Path(__file__).parents[1]))
    names = {vars(module).get("__file__") for module in list(sys.modules.values()) if module}
    files = sorted(Path(name) for name in names if name and not name.startswith(folders))
    return _digest(*(file.read_bytes() for file in files if file.is_file()))


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _read_cell(file: Path) -> str:
    digest, _, content = file.read_bytes().partition(b"\n")
    if digest != _digest(content).encode():
        raise ValueError(f"{file} is damaged. Delete it, and that cell will be run again.")
    return content.decode()
