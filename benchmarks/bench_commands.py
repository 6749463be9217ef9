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

    def __init__(self, *words, **variables):
        self.words, self.variables, self.peak = words, variables, None

    def __call__(self):
        variables = os.environ | self.variables
        with subprocess.Popen(self.words, env=variables, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(OSError, TypeError):
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    self.peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
                time.sleep(0.001)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, self.words)


def new_folder():
    folder = mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return folder


def saved(table):
    table.to_csv(path := Path(new_folder(), "table.csv"), index=False)
    return (path,)


@cache
def directions(rows):
    """Three stations' hourly winds, in steps of 10 degrees."""
    rng, number = np.random.default_rng(0), np.arange(rows)
    degrees = np.degrees(rng.vonmises(number % 3 / 10, 1)).round(-1).astype(int) % 360
    stations = np.array(["coast", "hill", "town"])[number % 3]
    return saved(pd.DataFrame({"station": stations, "week": number // 504, "direction": degrees}))


@cache
def decisions(rows):
    """Ten numbers and a colour, of which four decide a noisy class."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, 10)).round(3)).add_prefix("x")
    table["colour"] = rng.choice(["red", "green", "blue"], rows)
    score = (
        table.x0 + table.x1 * (table.x2 > 0) + (table.colour == "red") + rng.normal(0, 0.5, rows)
    )
    return saved(table.assign(label=np.where(score > 0.3, "yes", "no")))


@cache
def logged(rows=1_000_000):
    """A logger's export: a row of units, a reading a minute, two vanes, and 999 for a fault."""
    rng = np.random.default_rng(0)
    minutes = np.datetime64("2020-01-01T00:00") + np.arange(rows)
    table = pd.DataFrame({"time": minutes.astype(str), "site": rng.choice(["hill", "bay"], rows)})
    for vane in "low", "high":
        degrees = np.degrees(rng.vonmises(0, 1, rows)).astype(int) % 360
        table[vane] = np.where(rng.random(rows) < 0.01, 999, degrees)
    table["speed"], table["count"] = rng.gamma(2, 1.5, rows).round(1), rng.integers(1, 5, rows)
    (path,) = saved(table)
    header, body = path.read_bytes().split(b"\n", 1)
    path.write_bytes(header + b"\nUTC,,deg,deg,m/s,n\n" + body)
    return (path,)


def read_with_options(path):
    from histsim.files import read_table

    options = {"skip_rows": "2", "where": ["speed>0.5", "site=hill"], "missing": ["low=999"]}
    return lambda: read_table(path, ["low"], only=True, **options)["low"].to_numpy()[::100]


def read_by_hand(path):
    def read():
        columns = ["site", "low", "speed"]
        table = pd.read_csv(path, skiprows=[1], usecols=columns, na_values={"low": [999]})
        return table["low"][(table["speed"] > 0.5) & (table["site"] == "hill")].to_numpy()[::100]

    return read


def only_read_logged(path, _):
    program = "import sys, pandas; pandas.read_csv(sys.argv[1], skiprows=[1])"
    return Command(sys.executable, "-c", program, path)


def compare_logged(path, options):
    return Command(HISTSIM, "compare", path, "--skip-rows", "2", *options.split())


def logged_with(options):
    return *logged(), options


def compare(path, *options):
    columns = "--value", "direction", "--by", "station", "--period", "360"
    return Command(HISTSIM, "compare", path, *columns, *options)


def rules(path, options=(), first_run=False):
    """The first run after installing finds no compiled kernel. It is too long to be repeated."""
    variables = {"NUMBA_CACHE_DIR": new_folder()} if first_run else {}
    return Command(HISTSIM, "rules", path, "--target", "label", *options, **variables)


def grouped_decisions(rows):
    table = pd.read_csv(*decisions(rows))
    return *saved(table.assign(patient=table.index // 5)), ["--group", "patient"]


@cache
def saved_model():
    """Learnt outside the run's own kernel cache, so that predict's first call still compiles."""
    (path,) = decisions(1000)
    model = path.with_name("model.json")
    variables = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    subprocess.run(
        rules(path, ["--save", model]).words, env=variables, capture_output=True, check=True
    )
    return model


def decisions_and_model(rows, *options):
    return *decisions(rows), saved_model(), *options


def predict(path, model, *options):
    return Command(HISTSIM, "predict", model, path, *options)


def only_read(path, *_):
    return Command(sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path)


def sizes(make, data, target=None):
    return [
        Case("1,000 rows", data, partial(make, 1000), target),
        Case("1,000,000 rows", data, partial(make, 1_000_000)),
    ]


DEGREES = "--period 360 --missing 999"
COMPARE_OPTIONS = {
    "`--where`, `--counts`": f"--value low --by site {DEGREES} --where speed>0.5 --counts count",
    "`--axial`": "--value low --by site --missing 999 --axial",
    "columns as groups, `--within time:month`": f"--value low,high --within time:month {DEGREES}",
    "`--time-format`": "--value time --by site --time-format %Y-%m-%dT%H:%M --cycle week",
}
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
    Job(
        "compare-options",
        "`histsim compare` on a logger's file",
        compare_logged,
        [Peer("only reading it with pandas", only_read_logged, None, agrees=None)],
        [
            Case(f"1,000,000 rows, {name}", "", partial(logged_with, options))
            for name, options in COMPARE_OPTIONS.items()
        ],
    ),
    Job(
        "reader-options",
        "`read_table` with `skip_rows`, `where`, `missing`",
        read_with_options,
        [
            Peer(
                "the same by hand in pandas",
                read_by_hand,
                None,
                partial(np.array_equal, equal_nan=True),
            )
        ],
        [Case("1,000,000 rows", "a logger's file", logged)],
    ),
    Job(
        "rules-command",
        "`histsim rules`",
        rules,
        READING,
        [
            *sizes(decisions, "11 columns", 1 / 5),
            Case(
                "1,000 rows, first run", "11 columns", lambda: (*decisions(1000), (), True), 1 / 14
            ),
            Case("1,000,000 rows, `--group`", "12 columns", partial(grouped_decisions, 10**6)),
        ],
    ),
    Job(
        "predict-command",
        "`histsim predict`",
        predict,
        READING,
        [
            *sizes(decisions_and_model, "11 columns", 1 / 2.5),
            Case(
                "1,000,000 rows, `--probabilities`",
                "11 columns",
                partial(decisions_and_model, 10**6, "--probabilities"),
            ),
        ],
    ),
]
