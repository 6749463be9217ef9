"""What the parameter ``sets`` names: data sets of the catalogue, files, and lists of files."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from histsim import settings
from histsim.settings import SettingError
from histsim.study import datasets

SINGLE = ("header_row", "skip_rows", "sheet", "separator", "decimal", "encoding", "time_format")
OF_ANY_FILE = (*SINGLE, "missing", "text", "where")
OPTIONS = (*OF_ANY_FILE, "ignore", "use")
REPEATABLE = OPTIONS[len(SINGLE) :]


class OwnTable(NamedTuple):
    path: Path
    target: str
    options: dict[str, Any]  # for the reader
    spelling: settings.Spelling  # how a message names one of those options


def resolve(
    sets: Sequence[str], target: str = "", reading: Sequence[str] = ()
) -> dict[str, OwnTable | None]:
    """Each table by its name; None stands for the catalogue's set of that name.

    ``target`` and ``reading`` apply to every file, unless its entry in a list says otherwise.
    """
    usual = reading_options(reading)
    found: dict[str, OwnTable | None] = {}
    for item in datasets.expand(sets):
        named: Mapping[str, OwnTable | None]
        if item in datasets.PAPER_SETS + datasets.WIDER_SETS:
            named = {item: None}
        elif (path := _existing(Path(item))).suffix == ".toml":
            named = dict(_listed(path, target, usual))
        else:
            name = str(path) if path.name in found else path.name
            named = {name: OwnTable(path, target, usual, _as_parameter)}
        if twice := named.keys() & found.keys():
            raise SettingError("sets", f"Two tables are named {twice.pop()!r}. Rename yours.")
        found |= named
    if (target or reading) and not any(found.values()):
        raise SettingError("target" if target else "reading", "It is for files; sets names none.")
    return found


def files(sets: Sequence[str]) -> list[Path]:
    """Every file that ``sets`` leads to. It is an error if one does not exist."""
    lists = [Path(item).resolve() for item in sets if item.endswith(".toml")]
    return lists + [table.path for table in resolve(sets).values() if table]


def reading_options(reading: Sequence[str], known: Sequence[str] = OPTIONS) -> dict[str, Any]:
    """The items of the parameter ``reading``, such as ``missing=999``, as keywords."""
    with settings.blame("reading"):
        if bare := [item for item in reading if not item.partition("=")[2]]:
            raise ValueError(f"{bare[0]!r} is not name=value. To keep a comma, give a JSON list.")
        return _checked([item.partition("=")[::2] for item in reading], known)


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise SettingError(
            "sets",
            f"There is no file {path.resolve()}. Give a file, a .toml list of files, 'paper', "
            f"'wider', or one set of those two, such as {', '.join(datasets.PAPER_SETS)}.",
        )
    return path.resolve()


def _listed(path: Path, target: str, usual: dict[str, Any]) -> Iterator[tuple[str, OwnTable]]:
    try:
        entries = tomllib.loads(path.read_text("utf-8-sig"))
        if not entries or not all(isinstance(e, dict) and "file" in e for e in entries.values()):
            raise ValueError('Each table needs a [name], and below it file = "...".')
        for name, entry in entries.items():

            def spelling(key: str, value: Any, name: str = name) -> str:
                return f"{settings.as_parameter(key, value)} under [{name}] in {path.name}"

            file = _existing(path.parent / Path(str(entry.pop("file"))).expanduser())
            column = str(entry.pop("target", target))
            pairs = [(key, v) for key, value in entry.items() for v in np.ravel(value)]
            yield name, OwnTable(file, column, usual | _checked(pairs), spelling)
    except SettingError:
        raise
    except ValueError as error:
        raise SettingError("sets", f"{path.name}: {error}") from None


def _checked(pairs: Sequence[tuple[str, Any]], known: Sequence[str] = OPTIONS) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for key, value in pairs:
        if key not in known:
            raise ValueError(f"There is no option {key!r}, only {', '.join(known)}.")
        if isinstance(value, dict):
            raise ValueError(f"{key} takes text or a list, not {value!r}.")
        if key in REPEATABLE:
            options.setdefault(key, []).append(str(value))
        elif key == "header_row" and not str(value).isdecimal():
            raise ValueError(f"header_row takes a row's number, not {value!r}.")
        elif key in options:
            raise ValueError(f"{key} takes one value, but has two.")
        else:
            options[key] = int(value) if key == "header_row" else str(value)
    return options


def _as_parameter(name: str, value: Any) -> str:
    own = name in ("sets", "target")
    return (settings.as_parameter if own else settings.as_reading)(name, value)
