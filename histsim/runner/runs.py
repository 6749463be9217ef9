"""Planning and running a set of notebooks, and putting their results in place."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import nbformat
import pandas as pd
from nbformat import NotebookNode

from histsim.atomic import write_atomically
from histsim.runner import execution, parameters, report
from histsim.study import datasets, ledger
from histsim.study.paths import ROOT

TABLES = ["01-circular-tables", "02-cuts-tables"]
# These notebooks read what others computed, and so run after them.
NEEDS = {
    "00-index": [*TABLES, "06-fair-test"],
    "07-claims": [*TABLES, "03-circular-sweeps", "06-fair-test"],
}
# The tables come first, then the longest notebooks, so that no core idles at the end.
FIRST = [*TABLES, "06-fair-test", "05-cuts-sweeps"]


@dataclass(frozen=True)
class Plan:
    """What a run will do. Making one checks every argument, before any notebook starts."""

    notebooks: dict[str, NotebookNode]
    changes: dict[str, dict[str, Any]]
    missing: dict[str, str]  # data sets that could not be had, and why
    destination: Path
    chapters: list[str]  # every notebook of the report, whether or not it runs now


def plan(
    names: Sequence[str], given: Mapping[str, str], out: Path | None, strict: bool = False
) -> Plan:
    """Choose the notebooks, read their parameters, fetch their data and pick the folder."""
    in_checkout = _is_checkout(Path.cwd())
    sources = (Path.cwd() if in_checkout else ROOT) / "notebooks"
    stored = {path.stem: path for path in sorted(sources.glob("*.ipynb"))}
    chosen = {_find(name, list(stored)) for name in names} or set(stored)
    chosen |= {needed for name in chosen for needed in NEEDS.get(name, [])}
    notebooks = {name: nbformat.read(stored[name], as_version=4) for name in sorted(chosen)}
    changes = parameters.changes(notebooks, given)
    missing = _missing_sets(notebooks, changes, strict)

    is_reference = not missing and not any(changes.values())
    if out is None and is_reference:
        out = Path() if in_checkout else Path("histsim-report")
    elif out is None:
        out = Path("runs", _folder_name(changes, missing))
    elif _is_checkout(out) and not is_reference:
        raise ValueError(
            f"{out} holds the reference results, which a run with changed parameters or missing "
            "data must not replace. Leave out --out, or name another folder."
        )
    if blocker := next((path for path in (out, *out.parents) if path.is_file()), None):
        raise ValueError(f"Results go to a folder, but {blocker} is a file.")
    return Plan(notebooks, changes, missing, out, list(stored))


def run(plan: Plan, on_done: Callable[[str, pd.DataFrame | None], None]) -> None:
    """Run the notebooks side by side. Nothing is written unless every one succeeds.

    ``on_done`` hears of each finished notebook, and once also gets the finished ledger.
    """
    plan.destination.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="histsim-", ignore_cleanup_errors=True) as folder:
        staging = Path(folder)
        for part in ("notebooks", "data/results"):
            (staging / part).mkdir(parents=True)
        queue = sorted(plan.notebooks, key=lambda name: [*FIRST, name].index(name))
        pending_tables = set(TABLES) & set(queue)
        for wave in ([n for n in queue if n not in NEEDS], [n for n in queue if n in NEEDS]):
            pool = ThreadPoolExecutor(joblib.cpu_count())
            try:
                running = {pool.submit(_run_one, plan, name, staging): name for name in wave}
                for finished in as_completed(running):
                    finished.result()
                    name = running[finished]
                    completes_ledger = pending_tables == {name}
                    pending_tables.discard(name)
                    on_done(name, _join_ledger(plan, staging) if completes_ledger else None)
            finally:
                pool.shutdown(cancel_futures=True)
        _publish(plan, staging)


def _is_checkout(folder: Path) -> bool:
    return (folder / "notebooks").is_dir() and (folder / "data" / "catalogue.toml").is_file()


def _find(wanted: str, names: list[str]) -> str:
    """A notebook by its path, its name, its number or the words after the number."""
    stem = Path(wanted).name.removesuffix(".ipynb")
    for name in names:
        number, _, words = name.partition("-")
        if stem in (name, words) or stem.zfill(2) == number:
            return name
    near = get_close_matches(stem, names) or names
    raise ValueError(f"There is no notebook {wanted!r}. Choose from {', '.join(near)}.")


def _missing_sets(
    notebooks: dict[str, NotebookNode], changes: dict[str, dict[str, Any]], strict: bool
) -> dict[str, str]:
    """Fetch what the notebooks' ``sets`` parameters name, and list what could not be had."""
    wanted: list[str] = []
    for name, notebook in notebooks.items():
        values = parameters.defaults(notebook) | changes[name]
        if "sets" in values:
            wanted += values["sets"] or datasets.PAPER_SETS
    found, missing = datasets.gather(wanted)
    if missing and (strict or not found):
        raise datasets.DataUnavailableError(missing)
    return missing


def _folder_name(changes: dict[str, dict[str, Any]], missing: dict[str, str]) -> str:
    values = {key: value for changed in changes.values() for key, value in changed.items()}
    words = [f"{key}-{Path(str(value)).name}" for key, value in values.items()]
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", " ".join(["partial"] * bool(missing) + words))
    digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:8]
    return f"{readable[:60].strip('-')}-{digest}" if values else readable


def _run_one(plan: Plan, name: str, staging: Path) -> None:
    path = staging / "notebooks" / f"{name}.ipynb"
    notebook = execution.execute(plan.notebooks[name], plan.changes[name], path)
    inputs = [name, *NEEDS.get(name, [])]
    lacks_data = plan.missing and any(
        "sets" in parameters.defaults(plan.notebooks[source]) for source in inputs
    )
    if lacks_data or any(plan.changes[source] for source in inputs):
        notice = (
            "> **This is not the reference run:** parameters were changed or data sets were "
            "missing. Tables and figures are this run's; the prose describes the reference run."
        )
        notebook.cells.insert(1, nbformat.v4.new_markdown_cell(notice, id="not-the-reference"))
    write_atomically(path, nbformat.writes(notebook) + "\n")


def _join_ledger(plan: Plan, staging: Path) -> pd.DataFrame:
    """This run's rows of the ledger, with the other paper's from an earlier run if need be."""
    parts = [ledger.read(path) for path in (staging / "ledger").glob("*.csv")]
    if (earlier := plan.destination / ledger.PATH).is_file() and len(parts) < len(TABLES):
        kept = ledger.read(earlier)
        parts.append(kept[~kept.paper.isin(parts[0].paper)])
    rows = pd.concat(parts).sort_values("paper", kind="stable")
    write_atomically(staging / ledger.PATH, rows.to_csv(index=False, lineterminator="\n"))
    return rows


def _publish(plan: Plan, staging: Path) -> None:
    for scratch in ("scratch", "ledger"):
        shutil.rmtree(staging / scratch, ignore_errors=True)
    pages = {
        name: nbformat.read(path, as_version=4)
        for name in plan.chapters
        for folder in (plan.destination, staging)
        if (path := folder / "notebooks" / f"{name}.ipynb").is_file()
    }
    write_atomically(staging / "report.html", report.render(pages))
    targets = {
        path: plan.destination / path.relative_to(staging)
        for path in staging.rglob("*")
        if path.is_file()
    }
    inputs = {Path(values["file"]) for values in plan.changes.values() if "file" in values}
    if clash := inputs & {target.resolve() for target in targets.values()}:
        raise ValueError(f"A result would replace the input {clash.pop()}; choose another --out.")
    for path, target in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, path.read_bytes())
