"""What a user waits for at the prompt, from starting Python to the last line printed."""

import atexit
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
from jobs import Case, Job, Peer

HISTSIM = shutil.which("histsim", path=Path(sys.executable).parent)


class Command:
    """Runs a command when called, and keeps its peak memory in MB where Linux tells it."""

    def __init__(self, *words):
        self.words, self.peak = words, None

    def __call__(self):
        with subprocess.Popen(self.words, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(OSError, TypeError):
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    self.peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
                time.sleep(0.001)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, self.words)


def saved(table):
    folder = mkdtemp()
    atexit.register(shutil.rmtree, folder)
    table.to_csv(path := Path(folder, "table.csv"), index=False)
    return (path,)


def directions(rows):
    """Three stations' hourly winds, in steps of 10 degrees."""
    rng, number = np.random.default_rng(0), np.arange(rows)
    degrees = np.degrees(rng.vonmises(number % 3 / 10, 1)).round(-1).astype(int) % 360
    stations = np.array(["coast", "hill", "town"])[number % 3]
    return saved(pd.DataFrame({"station": stations, "week": number // 504, "direction": degrees}))


def decisions(rows):
    """Ten numbers and a colour, of which four decide a noisy class."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 10)).round(3)).add_prefix("x")
    table["colour"] = rng.choice(["red", "green", "blue"], rows)
    score = (
        table.x0 + table.x1 * (table.x2 > 0) + (table.colour == "red") + rng.normal(0, 0.5, rows)
    )
    return saved(table.assign(label=np.where(score > 0.3, "yes", "no")))


def compare(path, *options):
    columns = "--value", "direction", "--by", "station", "--period", "360"
    return Command(HISTSIM, "compare", path, *columns, *options)


def rules(path, *options):
    return Command(HISTSIM, "rules", path, "--target", "label", *options)


@cache
def saved_model():
    """Learnt outside the run's own kernel cache, so that predict's first call still compiles."""
    (path,) = decisions(1000)
    model = path.with_name("model.json")
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    subprocess.run(
        rules(path, "--save", model).words, env=variables, capture_output=True, check=True
    )
    return model


def decisions_and_model(rows):
    return *decisions(rows), saved_model()


def predict(path, model):
    return Command(HISTSIM, "predict", model, path)


def only_read(path, *_):
    return Command(sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path)


def sizes(make, data):
    return [Case(f"{rows:,} rows", data, partial(make, rows)) for rows in (1000, 1_000_000)]


READING = [Peer("only reading it with pandas", only_read, None, agrees=None)]
JOBS = [
    Job(
        "start",
        "Starting",
        Command,
        [
            Peer(
                "`import numpy`",
                lambda *_: Command(sys.executable, "-c", "import numpy"),
                None,
                None,
            )
        ],
        [
            Case("`import histsim`", "", lambda: (sys.executable, "-c", "import histsim"), 1 / 3),
            Case("`histsim --help`", "", lambda: (HISTSIM, "--help"), 1 / 3),
        ],
    ),
    Job(
        "compare-command",
        "`histsim compare`",
        compare,
        READING,
        [
            *sizes(directions, "three stations"),
            Case(
                "1,000,000 rows, with tests",
                "weekly blocks",
                lambda: (*directions(10**6), "--block", "week"),
            ),
        ],
    ),
    Job("rules-command", "`histsim rules`", rules, READING, sizes(decisions, "11 columns")),
    Job(
        "predict-command",
        "`histsim predict`",
        predict,
        READING,
        sizes(decisions_and_model, "11 columns"),
    ),
]
