"""The benchmark harness reports what it should; nothing here depends on a time."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

TOY_JOBS = """
from pathlib import Path
from jobs import Case, Job, Peer

def doubled(x):
    return lambda: 2 * x

def squared(x):
    return lambda: x * x

two, three = Case("small", "two", lambda: (2,), 1e9), Case("small", "three", lambda: (3,), 1e9)
absent = Case("large", "real", None, needs=Path("absent.csv"))
JOBS = [
    Job("same", "Agreeing", doubled, [Peer("square", squared, None)], [two, absent]),
    Job("other", "Differing", doubled, [Peer("square", squared, None)], [two, three]),
]
"""


def bench(folder, *arguments):
    for name in "jobs.py", "run.py", "worker.py":
        shutil.copy(Path(__file__).parents[1] / "benchmarks" / name, folder)
    (folder / "bench_toy.py").write_text(TOY_JOBS, encoding="utf-8")
    command = [sys.executable, folder / "run.py", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_wrong_answers_missed_targets_and_absent_data_are_reported(tmp_path):
    run = bench(tmp_path)
    assert run.returncode == 1
    assert [line for line in run.stderr.splitlines() if "differs" in line] == [
        "other, small, three: the answer differs from square's"
    ]
    summary, full, _, _ = run.stdout.split("\n\n")
    assert summary.count("**missed**") == full.count("**missed**") == 2
    assert "worst of 2" in run.stdout
    assert "are absent: 1." in run.stdout


def test_only_the_rows_of_a_page_are_timed_and_replaced(tmp_path):
    start = "Before.\n\n| Job | Case |\n| --- | --- |\n| Differing | small, two | "
    (page := tmp_path / "page.md").write_text(f"{start}stale |\n\nAfter.\n", "utf-8")
    assert bench(tmp_path, "--into", page).returncode == 0
    new_row = r"[\d.]+ .s \| square \| [\d.]+× as \w+ \|\n\nAfter.\n"
    assert re.fullmatch(re.escape(start) + new_row, page.read_text("utf-8"))
    page.write_text(start.replace("two", "four") + "stale |\n", "utf-8")
    assert "name no case" in bench(tmp_path, "--into", page).stderr
