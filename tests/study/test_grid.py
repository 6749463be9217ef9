import os
import subprocess
import sys
import time
from functools import partial
from importlib import import_module

import joblib
import pandas as pd
import pytest
from distributed import LocalCluster
from threadpoolctl import threadpool_info, threadpool_limits

import histsim as hs
from histsim.study import grid, kept_cells
from histsim.study.cuts import fair


@pytest.fixture
def in_this_process():
    with joblib.parallel_config("sequential"):
        yield


@pytest.fixture
def user_module(tmp_path, monkeypatch, in_this_process):
    """A user's experiment, which logs each cell that it really runs, and can be told to stop."""
    (tmp_path / "mine.py").write_text(
        "ran, stop_at = [], []\n"
        "def cell(table, seed, power=1):\n"
        "    if seed in stop_at: raise KeyboardInterrupt\n"
        "    ran.append(seed)\n"
        "    return [{'value': (table.x.sum() * seed) ** power}]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(kept_cells, "_BEGAN", time.time())
    yield import_module("mine")
    del sys.modules["mine"]


def axes(x=1):
    return {"set": {"toy": pd.DataFrame({"x": [x, 2]})}, "seed": [1, 2, 3]}


def test_a_loopback_cluster_gives_the_same_rows_as_local_cores():
    methods = {name: fair.METHODS[name] for name in ["MD", "Naive Bayes", "RuleClassifier"]}
    cells = {"set": hs.datasets.gather(["iris", "glass"])[0], "method": methods, "seed": [0, 1]}
    options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        remote = grid.run_grid(fair.cross_validate, cells, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    pd.testing.assert_frame_equal(
        remote, grid.run_grid(fair.cross_validate, cells), check_exact=True
    )
    assert len(remote) == 2 * 3 * 2 * 5


def test_an_interrupted_sweep_resumes(user_module, tmp_path):
    user_module.stop_at.append(3)
    with pytest.raises(KeyboardInterrupt):
        grid.run_grid(user_module.cell, axes(), resume=tmp_path / "cells")
    user_module.stop_at.clear()
    rows = grid.run_grid(user_module.cell, axes(), resume=tmp_path / "cells")
    assert (user_module.ran, rows.value.tolist()) == ([1, 2, 3], [3, 6, 9])


@pytest.mark.parametrize("change", ["data", "setting", "own code", "library", "no resume"])
def test_nothing_is_reused_after_a_change(user_module, tmp_path, monkeypatch, change):
    folder = tmp_path / "cells"
    grid.run_grid(partial(user_module.cell, power=1), axes(), resume=folder)
    if change == "own code":
        (tmp_path / "mine.py").write_text("# edited")
        monkeypatch.setattr(kept_cells, "_BEGAN", time.time())
    if change == "library":
        monkeypatch.setattr(kept_cells, "library_digest", lambda: "another")
    cell = partial(user_module.cell, power=2 if change == "setting" else 1)
    grid.run_grid(
        cell, axes(1 + (change == "data")), resume="" if change == "no resume" else folder
    )
    assert user_module.ran == [1, 2, 3] * 2


def test_a_helper_that_is_imported_only_when_called_is_watched(
    tmp_path, monkeypatch, in_this_process
):
    def cell(seed):
        return [{"value": import_module("helper").VALUE}]

    def in_a_new_process(value):
        (tmp_path / "helper.py").write_text(f"VALUE = {value}")
        monkeypatch.setattr(kept_cells, "_BEGAN", time.time())
        rows = grid.run_grid(cell, {"seed": [1]}, resume=tmp_path / "cells")
        sys.modules.pop("helper", None)
        return rows.value.item()

    monkeypatch.syspath_prepend(tmp_path)
    assert [in_a_new_process(value) for value in (1, 22, 22)] == [1, 22, 22]


SESSION = """
import importlib, pathlib, sys, mine
from histsim.study.grid import run_grid
def run(**options):
    print(*run_grid(mine.cell, {"seed": [1, 2]}, **options).value.unique(), end=" ")
def edit(value):
    pathlib.Path("mine.py").write_text(f"def cell(seed): return [dict(value={value})]")
"""


@pytest.mark.parametrize(
    ("cores", "sessions", "printed"),
    [
        (1, ["run(resume='c'); edit(22); run(resume='c')", "run(resume='c')"], "1 22 22 "),
        (2, ["run(); edit(22); importlib.reload(mine); run()"], "1 22 "),
    ],
    ids=["resumed after a restart", "workers that are reused"],
)
def test_an_edit_in_a_live_kernel_gives_the_new_codes_results(tmp_path, cores, sessions, printed):
    (tmp_path / "mine.py").write_text("def cell(seed): return [dict(value=1)]")
    options = {"cwd": tmp_path, "env": os.environ | {"LOKY_MAX_CPU_COUNT": str(cores)}}
    command = [sys.executable, "-W", "error::UserWarning", "-c"]
    shown = [subprocess.check_output([*command, SESSION + code], **options) for code in sessions]
    assert b"".join(shown).decode() == printed


def test_a_process_that_holds_an_old_module_keeps_nothing(user_module, tmp_path):
    """As a cluster's worker does, which cannot be replaced."""
    time.sleep(0.02)  # the clock of the file system is coarse
    (tmp_path / "mine.py").write_text("# edited")
    with pytest.warns(UserWarning, match="another version of .*does not keep"):
        grid.run_grid(user_module.cell, axes(), resume=tmp_path / "cells")
    assert not list((tmp_path / "cells").iterdir())


def test_cells_that_end_after_an_edit_are_not_kept(user_module, tmp_path):
    def cell(seed):
        if seed == 2:
            time.sleep(0.02)
            (tmp_path / "mine.py").write_text("# edited")
        return [{"value": seed}]

    with pytest.warns(UserWarning, match=r"mine\.py"):
        rows = grid.run_grid(cell, {"seed": [1, 2, 3]}, resume=tmp_path / "cells")
    assert rows.value.tolist() == [1, 2, 3] and len(list((tmp_path / "cells").iterdir())) == 1


def test_a_worker_with_another_copy_of_a_module_keeps_nothing(user_module, tmp_path, monkeypatch):
    elsewhere = {"modules": {"mine": ("/cluster/mine.py", "another digest")}, "changed": []}
    monkeypatch.setattr(grid, "code_used", lambda: elsewhere)
    with pytest.warns(UserWarning, match="copy them to the workers"):
        grid.run_grid(user_module.cell, axes(), resume=tmp_path / "cells")
    assert not list((tmp_path / "cells").iterdir())


def test_each_cell_has_one_thread():
    def cell(seed):
        return [{"threads": max(pool["num_threads"] for pool in threadpool_info())}]

    with joblib.parallel_config("sequential"), threadpool_limits(2):
        assert grid.run_grid(cell, {"seed": [1, 2]}).threads.tolist() == [1, 1]


def test_an_error_names_its_cell_and_the_users_own_line(user_module):
    with pytest.raises(ValueError, match=r"set 'toy', seed 1 \(in line 5 of mine.py\): TypeError"):
        grid.run_grid(partial(user_module.cell, power=None), axes())


def test_a_damaged_cell_is_refused(user_module, tmp_path):
    grid.run_grid(user_module.cell, axes(), resume=tmp_path / "cells")
    file = next((tmp_path / "cells").iterdir())
    file.write_text(file.read_text().replace('": ', '": 1'))
    with pytest.raises(ValueError, match="damaged"):
        grid.run_grid(user_module.cell, axes(), resume=tmp_path / "cells")


def test_an_empty_axis_is_named():
    with pytest.raises(ValueError, match="no seed"):
        grid.run_grid(print, {"seed": range(0)})
