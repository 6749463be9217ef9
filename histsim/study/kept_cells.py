"""The finished cells of a grid, kept in a folder under a digest of all that they depend on.

A digest is of the files as they are now, but a process runs the code that it once imported. So a
cell is kept only if none of those files has changed since its process began.
"""

import hashlib
import json
import sys
import sysconfig
import time
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

import cloudpickle

from histsim.atomic import write_atomically
from histsim.settings import listing, setting

_BEGAN = time.time()  # a worker imports this module before it unpickles any experiment
_LIBRARY = str(Path(__file__).parents[1])
_INSTALLED = tuple(map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")))


class KeptCells:
    """A file for each cell, which is the ``experiment`` with one list of ``arguments``."""

    def __init__(self, folder: Path, experiment: Any, arguments: list[list[Any]]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.began, self.modules = time.time(), _own_modules()
        packages = sorted(f"{each.name} {each.version}" for each in metadata.distributions())
        own = [digest for _, digest in self.modules.values()]
        code = f"{sys.version} {packages} {library_digest()} {own}".encode()
        # cloudpickle stores a notebook's functions with their code and the globals that they use.
        digests = (_digest(code, cloudpickle.dumps((experiment, values))) for values in arguments)
        self.files = [folder / f"{digest}.cell" for digest in digests]

    def read(self) -> dict[int, list[Any]]:
        """The rows of each kept cell, unless a module that it used has changed since."""
        kept = {}
        for index, file in enumerate(self.files):
            if not file.is_file():
                continue
            digest, _, content = file.read_bytes().partition(b"\n")
            if digest != _digest(content).encode():
                raise ValueError(f"{file} is damaged. Delete it, and that cell will be run again.")
            cell = json.loads(content)
            here = [(Path(path), then) for path, then in cell["modules"].values() if is_own(path)]
            if all(_digest(path.read_bytes()) == then for path, then in here):
                kept[index] = cell["rows"]
        return kept

    def keep(self, index: int, cell: dict[str, Any]) -> None:
        """Store a cell's rows and its `code_used`, or warn that it may have run other code."""
        doubtful = {*cell["changed"], *changed_since(self.began)}
        for name, (path, digest) in self.modules.items():  # a cluster has copies of its own
            if cell["modules"].get(name, (path, digest))[1] != digest:
                doubtful.add(path)
        if doubtful:
            names = listing(sorted(Path(file).name for file in doubtful))
            warnings.warn(
                f"The workers may have run another version of {names}, so "
                f"{setting('resume')} does not keep these results. Run again once the edits are "
                "done; on a cluster, first copy them to the workers and restart those.",
                stacklevel=3,
            )
        else:
            text = json.dumps(cell)
            write_atomically(self.files[index], f"{_digest(text.encode())}\n{text}")


def code_used() -> dict[str, Any]:
    """What a process that has run a cell knows of its own code."""
    return {"modules": _own_modules(), "changed": changed_since(_BEGAN)}


def changed_since(moment: float) -> list[str]:
    """The imported files, histsim's or the user's own, that were written after this moment."""
    files = [f for f in _imported().values() if f.startswith(_LIBRARY) or is_own(f)]
    stats = {file: Path(file).stat() for file in files if Path(file).is_file()}
    now = time.time()  # a file that is dated in the future has not just been edited
    return [f for f, s in stats.items() if moment < s.st_mtime <= now or moment < s.st_ctime <= now]


def library_digest() -> str:
    return _digest(*(path.read_bytes() for path in sorted(Path(_LIBRARY).rglob("*.py"))))


def is_own(file: str) -> bool:
    """Whether this is a file that no package's version vouches for."""
    return not file.startswith((*_INSTALLED, _LIBRARY)) and Path(file).is_file()


def _imported() -> dict[str, str]:
    """The file of each module. A script is left out, since its functions are pickled whole."""
    modules = {name: module for name, module in sys.modules.copy().items() if module}
    files = {name: vars(module).get("__file__") for name, module in modules.items()}
    return {name: file for name, file in files.items() if file and not name.endswith("main__")}


def _own_modules() -> dict[str, tuple[str, str]]:
    """The file and its digest, for each imported module of the user's own."""
    own = sorted((name, file) for name, file in _imported().items() if is_own(file))
    return {name: (file, _digest(Path(file).read_bytes())) for name, file in own}


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()
