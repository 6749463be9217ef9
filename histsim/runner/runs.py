"""Planning and running a set of notebooks, and putting their results in place."""

import ast
import hashlib
import json
import re
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import joblib
import nbformat
import pandas as pd

from histsim import signals
from histsim.runner import cells, execution, findings, parameters, report, results_folder
from histsim.runner.results_folder import is_checkout
from histsim.study import datasets, inputs, ledger, notices
from histsim.study.chapters import LEDGERS, READS, short_name
from histsim.study.paths import ROOT

# So that no core idles at the end: the longest, the tables for an early result, the others that
# the index waits for, and then the rest of the long ones.
FIRST = ["controls", *READS["index"], "index"]
FIRST += ["fair-test", "testing-differences", "cuts-by-eye", "your-table"]
OnDone = Callable[[str, pd.DataFrame | None], None]


class Plan:
    """What a run will do. Making one checks every argument, before any notebook starts.

    ``stored`` has all notebooks by name, and ``settings`` those that run. The results go to the
    ``destination``, or to ``if_changed`` should a notebook turn out not to be the reference run.
    """

    def __init__(
        self, names: Sequence[str], given: dict, out: Path | None, strict: bool, export: bool
    ) -> None:
        self.strict, self.export, at_home = strict, export, is_checkout(Path.cwd())
        self.stored = stored = _stored((Path.cwd() if at_home else ROOT) / "notebooks")
        chosen = {_find(name, stored) for name in names} or set(stored)
        chosen |= {other for name in chosen for other in READS.get(name, [])}
        notebooks = {name: nbformat.read(stored[name], 4) for name in stored if name in chosen}
        self.settings = parameters.settings(notebooks, given)
        values = [setting.values for setting in self.settings.values()]
        self.files = {file for each in values for file in inputs.files_named(each)}  # the user's
        lists = [each["sets"] for each in values if inputs.names_sets(each)]
        sets = [name for each in lists for name in datasets.expand(each)]
        self.missing = missing = datasets.unavailable(sets, strict) if sets else {}  # and why

        # Even a usual value is a change if it overrides an edited cell, or the notebook in the
        # checkout would be stored with results that its own cell does not give.
        differing = [setting.changes | setting.injected for setting in self.settings.values()]
        changes = {key: value for each in differing for key, value in each.items()}
        self.if_changed = out if out and not is_checkout(out) else _own_folder(changes, missing)
        if not changes and not missing:
            out = out or (Path() if at_home else Path("histsim-report"))
        elif out and is_checkout(out):
            raise ValueError(
                f"{out} holds the reference results, which a run with changed parameters or "
                "missing data must not replace. Leave out --out, or name another folder."
            )
        self.destination = out = out or self.if_changed
        if blocker := next((path for path in (out, *out.parents) if path.is_file()), None):
            raise ValueError(f"Results go to a folder, but {blocker} is a file.")
        at_risk = [*results_folder.SHARED, "figures/any.svg"]
        for name, notebook in notebooks.items():
            at_risk += results_folder.at_risk(out, stored[name].stem, notebook, export)
        results_folder.check(out, at_risk, self.files)


def run(plan: Plan, on_done: OnDone) -> tuple[Path, list[str]]:
    """Run the notebooks side by side. Nothing is written unless every one succeeds.

    ``on_done`` hears of each finished notebook, and once also gets the finished ledger.
    Returns the folder of the results, and the findings that failed.
    """
    with TemporaryDirectory(prefix="histsim-", ignore_cleanup_errors=True) as folder:
        staging = Path(folder)
        for part in ("notebooks", "data/results", "changed"):
            (staging / part).mkdir(parents=True)
        failures = _run_all(plan, staging, on_done)
        try:
            with results_folder.locked(destination := _destination(plan, staging)):
                return _publish(plan, staging, destination), failures
        except (ValueError, OSError) as error:  # a file was edited meanwhile, or is open elsewhere
            Path("runs").mkdir(exist_ok=True)
            spare = _publish(plan, staging, Path(mkdtemp(prefix="spare-", dir="runs")))
            raise ValueError(f"{error}\nThis run's results are in {spare} instead.") from None


def _stored(folder: Path) -> dict[str, Path]:
    """The notebooks by name, in reading order."""
    stored: dict[str, Path] = {}
    for path in sorted(folder.glob("*.ipynb")):
        if (first := stored.setdefault(short_name(path.stem), path)) != path:
            raise ValueError(f"{first} and {path} differ only in their numbers. Rename one.")
    return stored


def _find(wanted: str, stored: dict[str, Path]) -> str:
    """A notebook by its name or its file's. A number changes when a chapter is added or moved."""
    name = short_name(Path(wanted).name.removesuffix(".ipynb"))
    if name not in stored:
        problem = "A number such as {!r} names no" if name.isdigit() else "{!r} is not a"
        raise ValueError(f"{problem.format(wanted)} notebook. Choose from {', '.join(stored)}.")
    if wanted.endswith(".ipynb") and Path(wanted).exists() and not stored[name].samefile(wanted):
        raise ValueError(f"{wanted} is not {stored[name]}. Run a copy of it with papermill.")
    return name


def _own_folder(changes: dict[str, Any], missing: dict[str, str]) -> Path:
    texts = {key: json.dumps(value, default=ast.unparse) for key, value in sorted(changes.items())}
    words = [f"{key}-{Path(text).name}" for key, text in texts.items()]
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", " ".join(["partial"] * bool(missing) + words))
    digest = hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:8]
    return Path("runs", f"{readable[:60].strip('-')}-{digest}" if changes else readable or "edited")


def _run_all(plan: Plan, staging: Path, on_done: OnDone) -> list[str]:
    """Start each notebook when a core is free, and those that it reads have finished."""
    unfinished = sorted(plan.settings, key=lambda name: [*FIRST, name].index(name))
    running: dict[Future[list[str]], str] = {}
    failures: list[str] = []
    stop: Future[None] = Future()
    with ThreadPoolExecutor(cores := joblib.cpu_count()) as threads:
        try:
            while unfinished:
                for name in unfinished:
                    ready = set(READS.get(name, [])).isdisjoint(unfinished)
                    if ready and name not in running.values() and len(running) < cores:
                        running[threads.submit(_run_one, plan, name, staging, stop)] = name
                # On Windows, a wait without a timeout does not heed Ctrl-C.
                for done in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    unfinished.remove(name := running.pop(done))
                    failures += [f"{name}: {failure}" for failure in done.result()]
                    if failures and plan.strict:
                        raise ValueError("\n".join([*failures, "Nothing was written."]))
                    whole = name in LEDGERS and LEDGERS.keys().isdisjoint(unfinished)
                    folder = _destination(plan, staging)
                    on_done(name, _joined_ledger(plan, staging, folder) if whole else None)
        finally:
            with signals.postponed():
                stop.set_result(None)
                threads.shutdown()
    return failures


def _run_one(plan: Plan, name: str, staging: Path, stop: Future[None]) -> list[str]:
    """Run a notebook into ``staging``, and return those of its findings that failed."""
    setting, scratch = plan.settings[name], staging / "scratch" / name
    scratch.mkdir(parents=True)
    file = f"notebooks/{plan.stored[name].name}"
    (scratch / "saved").write_text(f"{file}\n", "utf-8")
    variables = {"HISTSIM_OUTPUT": str(staging), "HISTSIM_SAVED": str(scratch / "saved")}
    (scratch / "left-out").touch()
    variables["HISTSIM_LEFT_OUT"] = str(scratch / "left-out")
    variables["HISTSIM_EXPORT"] = "1" if plan.export else ""
    if len(plan.settings) > 4 * joblib.cpu_count() and not setting.changes:
        # The cores are busy, workers are slow to start, and idle threads spin.
        variables |= dict.fromkeys(["LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"], "1")
    try:
        notebook = execution.execute(setting.notebook, setting.injected, scratch, variables, stop)
    except RuntimeError as error:
        raise ValueError(f"{name} stopped, and nothing was written.\n{error}") from None
    mark = staging / "changed" / name  # `inputs.settle` makes it, and says so itself
    failures = [] if setting.changes or mark.exists() else list(findings.failures(notebook))
    if (setting.changes or failures) and not mark.exists():
        mark.mkdir()
        notice = notices.unsettled(setting.changes)
        notebook.cells.insert(1, nbformat.v4.new_markdown_cell(notice, id="not-the-reference"))
    saved = {Path(path).stem for path in _lines(scratch / "saved") if path.endswith(".csv")}
    about = {"left_out": set(_lines(scratch / "left-out")), "tables": saved}
    notebook.metadata["histsim"] = {key: sorted(names) for key, names in about.items() if names}
    if mark.exists():  # the reference run keeps every cell, since it replaces its own source
        notebook.cells = [c for c in cells.not_left_out(notebook) if not findings.is_finding(c)]
    for cell in notebook.cells:
        if findings.is_finding(cell) and cell.cell_type == "markdown":
            cell.source = findings.marked(cell.source)
    (staging / file).write_bytes(f"{nbformat.writes(notebook)}\n".encode())
    return failures


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def _destination(plan: Plan, staging: Path) -> Path:
    return plan.if_changed if any(staging.glob("changed/*")) else plan.destination


def _joined_ledger(plan: Plan, staging: Path, folder: Path) -> pd.DataFrame:
    """Stage this run's rows of the ledger, and an earlier run's for a paper that is not run now."""
    parts = [ledger.read(path) for path in sorted(staging.glob("ledger/*.csv"))]
    earlier = folder / ledger.PATH
    papers = [LEDGERS.get(name) for name in plan.settings]
    if earlier.is_file() and not set(LEDGERS.values()) <= set(papers):
        parts.append((kept := ledger.read(earlier))[~kept.paper.isin(papers)])
    rows = pd.concat(parts or [ledger.read(ROOT / ledger.PATH).iloc[:0]])
    rows = rows.sort_values("paper", kind="stable")
    rows.to_csv(staging / ledger.PATH, index=False, lineterminator="\n")
    return rows


def _publish(plan: Plan, staging: Path, folder: Path) -> Path:
    outdated = set(plan.settings)
    if any(staging.glob("changed/*")):  # an earlier index would sum up results that are replaced
        outdated |= {name for name, read in READS.items() if outdated.intersection(read)}
    if (staging / ledger.PATH).exists():
        _joined_ledger(plan, staging, folder)  # again, since the destination may have changed
    record = results_folder.written(folder)
    ours = is_checkout(folder)
    earlier = [
        p for p in folder.glob("notebooks/*.ipynb") if ours or f"notebooks/{p.name}" in record
    ]
    files = {name: p for p in earlier if (name := short_name(p.stem)) not in outdated}
    files |= _stored(staging / "notebooks")
    # By name, since an earlier run may have given a chapter another number.
    pages = {p.stem: nbformat.read(files[n], 4) for n, p in plan.stored.items() if n in files}
    page = report.render(pages, [*folder.glob("figures/*.svg"), *staging.glob("figures/*.svg")])
    (staging / "report.html").write_bytes(page.encode())
    authors = {file: "" for file in results_folder.SHARED if (staging / file).exists()}
    for name in plan.settings:
        saved = _lines(staging / "scratch" / name / "saved")
        authors |= {file: name for file in saved if not file.startswith("ledger/")}
    results = {file: (name, (staging / file).read_bytes()) for file, name in authors.items()}
    results_folder.replace(folder, results, outdated, keep=plan.files)
    return folder
