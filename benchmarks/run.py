"""Time histsim beside its peers, check that the answers agree, and print Markdown tables.

Every side of every job runs in a fresh process on one thread; the best of its runs counts. The
exit status is 1 if a job fails or an answer disagrees. A missed target is marked in the table.
"""

import argparse
import os
import pickle
import shutil
import subprocess
import sys
from functools import cache
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from jobs import HERE, Case, Job, all_jobs

THREAD_LIMITS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"]


class Outcome(NamedTuple):
    """The measurements of one case, as worker.py gives them."""

    job: Job
    case: Case
    ours: dict
    again: dict | None  # on two threads, with the kernels compiled
    theirs: list[dict]

    def ratio(self, peer=0):
        return self.theirs[peer]["seconds"] / self.job.peers[peer].share / self.ours["seconds"]

    def margin(self):
        """Under 1 if the target is missed."""
        return self.ratio() / self.case.target if self.case.target else float("inf")

    def disagreeing(self):
        return [
            peer.name
            for peer, theirs in zip(self.job.peers, self.theirs, strict=False)
            if peer.agrees and not peer.agrees(self.ours["answer"], theirs["answer"])
        ]


@cache
def python_of(environment):
    """The interpreter of a peers' environment, which is made or updated first."""
    if environment is None:
        return sys.executable
    uv = os.environ.get("UV") or shutil.which("uv")
    if not uv:
        sys.exit("uv installs the peers: put it on PATH, or name it in the variable UV")
    folder = Path(os.environ.get("HISTSIM_PEERS", HERE.parent), f".venv-{environment}")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    pins = HERE / f"requirements-{environment}.txt"
    subprocess.run([uv, "pip", "install", "-q", "--python", python, "-r", pins], check=True)
    return python


def measure(job, cases, scratch, peer=None, threads=1):
    side = peer.name if peer else "histsim"
    print(f"{job.name}: {side}, {threads} thread(s)", file=sys.stderr, flush=True)
    variables = os.environ | dict.fromkeys(THREAD_LIMITS, str(threads))
    if not peer:  # empty at first, so that the first call compiles
        variables["NUMBA_CACHE_DIR"] = str(scratch / "numba")
    python = python_of(peer and peer.environment)
    places = [str(job.cases.index(case)) for case in cases]
    command = [python, HERE / "worker.py", job.name, side, scratch / "results", *places]
    subprocess.run(command, env=variables, stdout=sys.stderr, check=True)
    return pickle.loads((scratch / "results").read_bytes())


def run(job, cases, briefly):
    """An outcome per case; ``briefly`` leaves out the second thread and the second peer."""
    start, again = perf_counter(), []
    with TemporaryDirectory() as folder:
        ours = measure(job, cases, Path(folder))
        if not briefly:
            again = measure(job, cases if job.threaded else cases[:1], Path(folder), threads=2)
        peers = job.peers[:1] if briefly else job.peers
        theirs = zip(*(measure(job, cases, Path(folder), peer) for peer in peers), strict=True)
    print(f"{job.name}: done in {perf_counter() - start:.0f} s", file=sys.stderr, flush=True)
    return [Outcome(job, *row) for row in zip_longest(cases, ours, again, theirs)]


def duration(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{figure(seconds / size)} {unit}"


def figure(number):
    return f"{number:,.0f}" if number >= 10 else f"{number:.1f}" if number >= 1 else f"{number:.2f}"


def pace(ratio):
    return f"{figure(ratio)}× as fast" if ratio >= 1 else f"{figure(1 / ratio)}× as long"


def verdict(outcome):
    """The cells that set a result beside its target."""
    target, wanted = outcome.case.target, ""
    if target:
        wanted = f"at least {target:,g}×" if target >= 1 else f"at most {round(1 / target, 2):g}×"
    return {
        "histsim": duration(outcome.ours["seconds"]),
        "Beside": outcome.job.peers[0].name,
        "Result": pace(outcome.ratio()),
        "Target": wanted + " **missed**" * (outcome.margin() < 1),
    }


def summary_row(outcomes):
    """A job in one line: the case that is nearest to missing its target."""
    nearest = min(outcomes, key=Outcome.margin)
    return {"Job": nearest.job.title, "Hardest case": nearest.case.name, **verdict(nearest)}


def speed_row(outcomes):
    """The cells for cases that share a row: of each ratio, the worst."""
    worst = min(outcomes, key=Outcome.ratio)
    job, case = worst.job, worst.case
    others = [
        f"{peer.name} {pace(min(outcome.ratio(number) for outcome in outcomes))}"
        for number, peer in enumerate(job.peers[1:], 1)
    ]
    peaks = worst.ours["peak"], worst.theirs[0]["peak"]
    return {
        "Job": job.title,
        "Size": case.size,
        "Data": case.data if len(outcomes) == 1 else f"worst of {len(outcomes)}: {case.data}",
        **verdict(worst),
        "Also beside": ", ".join(others),
        "Peak MB, ours / peer": " / ".join("–" if mb is None else f"{mb:,.0f}" for mb in peaks),
        "Two threads": duration(worst.again["seconds"]) if job.threaded else "",
    }


def first_call_row(outcome):
    return {
        "First call, with imports": f"{outcome.job.title}, {outcome.case.size}",
        "Compiling": duration(outcome.ours["first"]),
        "From the cache": duration(outcome.again["first"]),
        "Peer": duration(outcome.theirs[0]["first"]),
    }


def markdown(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join("| " + " | ".join(cells) + " |\n" for cells in lines)


def all_tables(results, every_case):
    rows = {}
    for outcome in chain(*results):
        key = outcome.job.name, outcome.case.size, outcome.case.target
        rows.setdefault((*key, every_case and outcome.case.data), []).append(outcome)
    tables = (
        [summary_row(outcomes) for outcomes in results],
        [speed_row(outcomes) for outcomes in rows.values()],
        [first_call_row(outcomes[0]) for outcomes in results],
    )
    return "\n".join(map(markdown, tables))


def page_rows(page):
    """The lines of the page's table, by the job's title and the case's name that begin them."""
    lines = [line for line in page.read_text("utf-8").splitlines() if line.startswith("|")]
    return {tuple(line[2:].split(" | ")[:2]): line for line in lines[2:]}


def update_page(page, outcomes):
    text, old = page.read_text("utf-8"), page_rows(page)
    for outcome in outcomes:
        key, cells = (outcome.job.title, outcome.case.name), verdict(outcome)
        new = [*key, cells["histsim"], cells["Beside"], cells["Result"]]
        text = text.replace(old[key], f"| {' | '.join(new)} |")
    page.write_text(text, encoding="utf-8", newline="\n")


def main():
    jobs = all_jobs()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of: {', '.join(jobs)}")
    parser.add_argument("--every-case", action="store_true", help="not only the worst of a kind")
    parser.add_argument(
        "--into", type=Path, metavar="PAGE", help="time just the rows of its table, and update them"
    )
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(jobs):
        parser.error(f"no such job: {', '.join(unknown)}; choose from {', '.join(jobs)}")
    known = {(job.title, case.name) for job in jobs.values() for case in job.cases}
    wanted = set(page_rows(options.into)) if options.into else known
    if wanted - known:
        parser.error(f"these rows of {options.into} name no case: {sorted(wanted - known)}")
    results, problems, skipped = [], [], 0
    for job in (jobs[name] for name in options.jobs or jobs):
        cases = [case for case in job.cases if (job.title, case.name) in wanted]
        available = [case for case in cases if case.needs is None or case.needs.exists()]
        skipped += len(cases) - len(available)
        try:
            results += [run(job, available, briefly=bool(options.into))] if available else []
        except subprocess.CalledProcessError:
            problems.append(f"{job.name} failed; its error is above")
    problems += [
        f"{outcome.job.name}, {outcome.case.name}: the answer differs from {peer}'s"
        for outcome in chain(*results)
        for peer in outcome.disagreeing()
    ]
    sys.stdout.reconfigure(encoding="utf-8")
    if results and options.into:
        update_page(options.into, chain(*results))
        print(markdown([summary_row([outcome]) for outcome in chain(*results)]))
    elif results:
        print(all_tables(results, options.every_case))
    if skipped:
        print(f"Cases skipped because their data files are absent: {skipped}.")
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
