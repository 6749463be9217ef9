"""The benchmark harness reports what it should; nothing here depends on a time."""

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


def test_wrong_answers_missed_targets_and_absent_data_are_reported(tmp_path):
    for name in "jobs.py", "run.py", "worker.py":
        shutil.copy(Path(__file__).parents[1] / "benchmarks" / name, tmp_path)
    (tmp_path / "bench_toy.py").write_text(TOY_JOBS, encoding="utf-8")
    heading = "| First call, with imports | Compiling | From the cache | Peer |\n"
    (page := tmp_path / "page.md").write_text(f"Before.\n\n{heading}| stale |\n\nAfter.\n")
    run = subprocess.run(
        [sys.executable, tmp_path / "run.py", "--into", page], capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 1
    assert [line for line in run.stderr.splitlines() if "differs" in line] == [
        "other, small, three: the answer differs from square's"
    ]
    summary, full, first_calls, _ = run.stdout.split("\n\n")
    assert summary.count("**missed**") == full.count("**missed**") == 2

    assert page.read_text("utf-8").startswith(f"Before.\n\n{first_calls}\n\nAfter.\n")
    assert "worst of 2" in run.stdout
    assert "Skipped 1 cases" in run.stdout
