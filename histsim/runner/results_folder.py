"""A folder of results, and the record of which files in it ``histsim reproduce`` wrote."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from histsim.atomic import check_writable, write_all
from histsim.study.chapters import short_name

RECORD = ".histsim-files.json"
LOCK = ".histsim-writing"
_PATIENCE = 60  # seconds; writing a whole report takes a few
SHARED = ["report.html", "data/results/ledger.csv"]
_RESULTS = ["data/results/{}.csv", "figures/{}.svg"]
_EXPORTS = ["tables/{}.tex", "figures/{}.pdf"]


def is_checkout(folder: Path) -> bool:
    return (folder / "notebooks").is_dir() and (folder / "data" / "catalogue.toml").is_file()


def at_risk(folder: Path, stem: str, notebook: NotebookNode, export: bool) -> Iterator[str]:
    """The files in ``folder`` that a run of this notebook may replace.

    Their names are those of what its stored run showed or saved, of what it wrote here before, and
    any that its code gives to ``show`` or spells with hyphens, as in ``f"valleys-{place}"``.
    """
    shown = re.findall(r'"anchor": "(?:table|figure)-([\w-]+)', nbformat.writes(notebook))
    shown += notebook.metadata.get("histsim", {}).get("tables", [])
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    spelt = re.findall(r"[\"'](\w+-[\w*-]+)[\"']", re.sub(r"(?<=-)\{[^{}]*\}", "*", code))
    spelt += re.findall(r"show\.\w+\([^\"'\n]*, [\"'](\w+)[\"']", code)
    earlier = [f for f, (by, _) in written(folder).items() if short_name(by) == short_name(stem)]
    yield from (file for file in earlier if export or not file.endswith((".tex", ".pdf")))
    yield f"notebooks/{stem}.ipynb"
    for name in sorted({short_name(stem), *shown, *spelt}):
        for place in _RESULTS + _EXPORTS * export:
            yield from (p.relative_to(folder).as_posix() for p in folder.glob(place.format(name)))


def written(folder: Path) -> dict[str, list[str]]:
    """For each file that an earlier run wrote, its notebook and its digest."""
    try:
        return dict(json.loads((folder / RECORD).read_bytes()))
    except FileNotFoundError:
        return {}
    except ValueError:
        raise ValueError(
            f"{folder / RECORD} is damaged. Choose another folder with --out."
        ) from None


def check(folder: Path, files: Iterable[str], keep: set[Path]) -> None:
    """Refuse to write over one of the inputs, ``keep``, or any other file that is the user's.

    In a checkout, git keeps what is replaced.
    """
    record = written(folder)
    for file in files:
        check_writable(path := folder / file)
        if path.resolve() in keep:
            raise ValueError(f"A result would replace the input {path}; choose another --out.")
        if path.exists() and not is_checkout(folder) and _digest(path) not in record.get(file, []):
            cause = "has been edited" if file in record else "was not written here by histsim"
            raise ValueError(f"{path} {cause}. Move it away, or choose another folder with --out.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Let one run at a time read and rewrite the folder's page and record."""
    folder.mkdir(parents=True, exist_ok=True)
    when_free = Retrying(
        retry=retry_if_exception_type(FileExistsError),
        wait=wait_fixed(0.2),
        stop=stop_after_delay(_PATIENCE),
        reraise=True,
    )
    try:
        when_free((lock := folder / LOCK).touch, exist_ok=False)
    except FileExistsError:
        raise ValueError(
            f"Another run is writing to {folder}. If none is, delete {lock}."
        ) from None
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def replace(
    folder: Path, results: dict[str, tuple[str, bytes]], outdated: Collection[str], keep: set[Path]
) -> None:
    """Write each notebook's results, and delete what else the ``outdated`` chapters once wrote.

    Neither an input nor an edited file is deleted.
    """
    check(folder, results, keep)
    record = written(folder)
    changes: dict[Path, bytes | None] = {}
    for file, (author, digest) in list(record.items()):
        if short_name(author) in outdated and (path := folder / file).resolve() not in keep:
            del record[file]
            if _digest(path) == digest:
                changes[path] = None
    for file, (author, content) in results.items():
        changes[folder / file] = content
        record[file] = [author, hashlib.sha256(content).hexdigest()]
    changes[folder / RECORD] = json.dumps(record, indent=1, sort_keys=True).encode()
    write_all(changes, make_folders=True)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
