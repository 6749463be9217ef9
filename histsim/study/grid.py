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
from traceback import extract_tb
from typing import Any

import cloudpickle
import joblib
import pandas as pd
from threadpoolctl import threadpool_limits

from histsim.atomic import write_atomically

Rows = list[dict[str, Any]]
Experiment = Callable[..., Rows]

_VOUCHED = (
    *map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")),
    str(Path(__file__).parents[1]),
)


def run_grid(
    experiment: Experiment,
    axes: Mapping[str, Mapping[str, Any] | Sequence[Any]],
    scheduler: str = "",
    resume: str | Path = "",
) -> pd.DataFrame:
    """Call ``experiment`` with one value from each axis, in all combinations; stack its rows.

    An axis is a sequence of plain values, or a mapping from labels to anything, such as tables.
    ``scheduler`` is the address of a Dask scheduler. ``resume`` names a folder that keeps each
    finished cell, for a later call with the same data, settings and code. An error in a cell
    becomes a ``ValueError`` that names the cell.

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
    files = _cell_files(Path(resume), experiment, arguments) if resume else []
    kept = {index: _read_cell(file) for index, file in enumerate(files) if file.is_file()}
    done = {index: rows for index, rows in kept.items() if rows is not None}
    tasks = [
        joblib.delayed(_run_cell)(index, experiment, values, labels[index], bool(files))
        for index, values in enumerate(arguments)
        if index not in done
    ]
    with _backend(scheduler):
        for index, text in joblib.Parallel(-1, return_as="generator_unordered")(tasks):
            done[index] = json.loads(text)["rows"]
            if files:
                write_atomically(files[index], f"{_digest(text.encode())}\n{text}")
    return pd.DataFrame(each | row for index, each in enumerate(labels) for row in done[index])


def _run_cell(
    index: int, experiment: Experiment, arguments: list[Any], labels: dict[str, Any], keep: bool
) -> tuple[int, str]:
    try:
        with threadpool_limits(1):  # the order of a threaded sum would depend on the machine
            rows = experiment(*arguments)
    except Exception as error:
        cell = ", ".join(f"{name} {label!r}" for name, label in labels.items())
        own = [frame for frame in extract_tb(error.__traceback__) if _is_own(frame.filename)]
        line = f" (in line {own[-1].lineno} of {Path(own[-1].filename).name})" if own else ""
        kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
        raise ValueError(f"With {cell}{line}: {kind}{error}") from error
    # Only now is it known which modules the cell imports as it runs.
    result = {"rows": rows, "modules": _own_modules() if keep else {}}
    return index, json.dumps(result, default=lambda scalar: scalar.item())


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
    code = f"{sys.version} {versions} {_library_digest()} {[*_own_modules().values()]}".encode()
    # cloudpickle stores a notebook's functions with their code and the globals that they use.
    digests = (_digest(code, cloudpickle.dumps((experiment, values))) for values in arguments)
    return [folder / f"{digest}.cell" for digest in digests]


def _library_digest() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return _digest(*(path.read_bytes() for path in sources))


def _own_modules() -> dict[str, str]:
    """The digest of each imported file of the user's own."""
    names = {vars(module).get("__file__") for module in list(sys.modules.values()) if module}
    own = sorted(name for name in names if name and _is_own(name))
    return {name: _digest(Path(name).read_bytes()) for name in own}


def _is_own(file: str) -> bool:
    """Whether this is a file that no package's version vouches for."""
    return not file.startswith(_VOUCHED) and Path(file).is_file()


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _read_cell(file: Path) -> Rows | None:
    """A kept cell's rows, unless a module that it used has changed since."""
    digest, _, content = file.read_bytes().partition(b"\n")
    if digest != _digest(content).encode():
        raise ValueError(f"{file} is damaged. Delete it, and that cell will be run again.")
    cell = json.loads(content)
    here = {Path(name): then for name, then in cell["modules"].items() if _is_own(name)}
    same = all(_digest(path.read_bytes()) == then for path, then in here.items())
    return cell["rows"] if same else None
