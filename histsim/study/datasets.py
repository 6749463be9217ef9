"""The data sets that have a name, checked against checksums."""

import hashlib
import os
import tomllib
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import pandas as pd
import platformdirs

from histsim.atomic import write_atomically
from histsim.study import downloads
from histsim.study.paths import DATA

CATALOGUE: dict[str, dict[str, Any]] = tomllib.loads((DATA / "catalogue.toml").read_text("utf-8"))
PAPER_SETS = [name for name, entry in CATALOGUE.items() if "uci_id" in entry]
WIDER_SETS = [name for name, entry in CATALOGUE.items() if "wider/" in entry.get("embedded", "")]
COLLECTIONS = {"paper": PAPER_SETS, "wider": WIDER_SETS}

_CHANGED = "UCI's archive is not the one that this study used"
# Faults that a browser would meet too, by how they are reported, and what to do about each.
_REMEDIES = {
    _CHANGED: "Downloading it again will not help. Get an earlier copy of each of these files, "
    "from a colleague or from web.archive.org, and name their folder in HISTSIM_DATA:",
    "error 404": "The address has changed. Look for each of these files at archive.ics.uci.edu, "
    "and name their folder in HISTSIM_DATA:",
    "error 5": "The fault is the server's, so try again later. If you have copies of these files, "
    "name their folder in HISTSIM_DATA:",
}
_BY_HAND = "Download these, and name their folder in HISTSIM_DATA; there is no need to unzip:"


class DataUnavailableError(FileNotFoundError):
    """A data set is neither on this machine nor to be downloaded."""

    def __init__(self, reasons: dict[str, str]) -> None:
        self.reasons = reasons
        super().__init__(f"Missing data: {how_to_supply(reasons)}")


def load(name: str) -> pd.DataFrame:
    """The data set ``name``, such as one of ``PAPER_SETS`` or ``WIDER_SETS``, decision last.

    Looks among the embedded sets, in the folder ``HISTSIM_DATA`` (UCI's files, or its archives,
    zipped or not) and in the user's cache. Only then, unless ``HISTSIM_OFFLINE=1``, it downloads.

    >>> load("iris").shape
    (150, 5)
    """
    entry = _entry(name)
    if "embedded" in entry:
        return _read_checked(name, path(name), "Install histsim again.")
    passed_over = []
    for file in _supplied(entry):
        try:
            return _read_checked(name, file, "It was passed over.", **entry["layout"])
        except ValueError as error:  # a name such as training.csv may be anyone's
            passed_over.append(str(error))
    cached = cache_folder() / f"{name}.csv"
    if cached.is_file():
        return _read_checked(name, cached, "Delete it to download the set again.")
    try:
        table = _download(name)
    except Exception as error:
        raise DataUnavailableError({name: " ".join([*passed_over, str(error)])}) from None
    cached.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(cached, table.to_csv(index=False, lineterminator="\n"))
    return table


def about(table: pd.DataFrame) -> dict[str, Any]:
    """The catalogue's entry for a table from ``load``. Any other has none, whatever its name."""
    return CATALOGUE.get(table.attrs.get("catalogue", ""), {})


def expand(sets: Iterable[str]) -> list[str]:
    """Names with ``paper`` and ``wider`` written out, each once. None at all means the paper's."""
    names = (name for item in list(sets) or ["paper"] for name in COLLECTIONS.get(item, [item]))
    return list(dict.fromkeys(names))


def gather(names: Sequence[str]) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """The sets that can be had, and why each other one cannot."""
    # All at once, so that a silent network costs its time limit only once.
    with ThreadPoolExecutor(len(PAPER_SETS)) as pool:
        attempts = {name: pool.submit(load, name) for name in dict.fromkeys(names)}
    tables, reasons = {}, dict[str, str]()
    for name, attempt in attempts.items():
        try:
            tables[name] = attempt.result()
        except DataUnavailableError as error:
            reasons |= error.reasons
    return tables, reasons


def unavailable(sets: Sequence[str], strict: bool = False) -> dict[str, str]:
    """Why each catalogue set among ``sets`` (by default the paper's ten) cannot be had.

    It is an error if that leaves nothing to work on, or if ``strict``.
    """
    names = expand(sets)
    missing = gather([name for name in names if name in PAPER_SETS])[1]
    if missing and (strict or len(missing) == len(names)):
        raise DataUnavailableError(missing)
    return missing


def path(name: str) -> Path:
    """The CSV file of an embedded set."""
    if "embedded" not in _entry(name):
        raise ValueError(f"{name} is not embedded; use load({name!r}).")
    return DATA / "embedded" / CATALOGUE[name]["embedded"]


def cache_folder() -> Path:
    """Where downloads are kept: ``HISTSIM_CACHE``, or the system's place for caches."""
    return Path(os.environ.get("HISTSIM_CACHE") or platformdirs.user_cache_path("histsim"))


def how_to_supply(reasons: dict[str, str]) -> str:
    """One message that tells which sets are missing and why, and which files to put where."""
    lines = [
        f"{', '.join(name for name in reasons if reasons[name] == reason)} ({reason})."
        for reason in dict.fromkeys(reasons.values())
    ]
    wanted: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        entry = CATALOGUE[name]
        remedy = next((_REMEDIES[fault] for fault in _REMEDIES if fault in reason), _BY_HAND)
        file = "" if remedy == _BY_HAND else f"{entry['file']}, of "
        wanted.setdefault(remedy, []).append(f"  {file}{downloads.archive_url(entry)}")
    for remedy, files in wanted.items():
        lines += [remedy, *files]
    return "\n".join(lines)


def checksum(table: pd.DataFrame) -> str:
    """A digest of the values alone, since copies of one set differ in their bytes."""
    canonical = table.astype(dict.fromkeys(table.select_dtypes("number"), float))
    text = canonical.to_csv(header=False, index=False, float_format="%.12g", lineterminator="\n")
    return hashlib.sha256(text.encode()).hexdigest()


def _entry(name: str) -> dict[str, Any]:
    if name not in CATALOGUE:
        raise ValueError(f"There is no data set {name!r}. Choose from {', '.join(CATALOGUE)}.")
    return CATALOGUE[name]


def _supplied(entry: dict[str, Any]) -> list[Path]:
    folder = os.environ.get("HISTSIM_DATA")
    unzipped = ["*/" * depth + entry["file"] for depth in range(3)]  # it may hold a folder itself
    patterns = [*unzipped, entry["archive"]] if folder else []
    return [file for p in patterns for file in sorted(Path(folder or "").expanduser().glob(p))]


def _parse(source: Path | IO[bytes], order: list[int] | None = None, **layout: Any) -> pd.DataFrame:
    if "sheet_name" in layout:
        sheet = pd.read_excel(source, engine="calamine", header=None, **layout)
        return sheet.round(3)  # as UCI's CSV of the same set, and the paper, have it
    if order is None:
        return pd.read_csv(source)
    table = pd.read_csv(source, header=None, na_values="?", **layout)
    return table[order]


def _verified(name: str, table: pd.DataFrame) -> pd.DataFrame:
    if checksum(table) != CATALOGUE[name]["sha256"]:
        raise ValueError("its values do not match the checksum")
    table = table.set_axis(CATALOGUE[name].get("columns", table.columns), axis=1)
    table.attrs["catalogue"] = name
    return table


def _read_checked(name: str, file: Path, remedy: str, **layout: Any) -> pd.DataFrame:
    try:
        source = downloads.unzipped(file, CATALOGUE[name]) if file.suffix == ".zip" else file
        return _verified(name, _parse(source, **layout))
    except Exception as error:  # each parser has errors of its own for a damaged file
        raise ValueError(f"{file} is not the {name} data set: {error}. {remedy}") from error


def _download(name: str) -> pd.DataFrame:
    entry = CATALOGUE[name]
    if os.environ.get("HISTSIM_OFFLINE", "") not in ("", "0"):
        raise PermissionError("HISTSIM_OFFLINE forbids downloads")
    if not entry.get("archive_only"):
        with suppress(Exception):  # whatever went wrong, the archive may work
            return _verified(name, downloads.through_ucimlrepo(entry))
    try:
        return _verified(name, _parse(downloads.from_archive(entry), **entry["layout"]))
    except (ConnectionError, BadZipFile):  # it did not arrive, or a proxy's page came in its place
        raise
    except Exception as error:  # each parser has errors of its own
        raise ValueError(f"{_CHANGED}: {error}") from error
