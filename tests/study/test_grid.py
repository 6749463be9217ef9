import sys
from functools import partial
from importlib import import_module

import joblib
import pandas as pd
import pytest
from distributed import LocalCluster

import histsim as hs
from histsim.study import grid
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
    if change == "library":
        monkeypatch.setattr(grid, "_library_digest", lambda: "another")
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
        rows = grid.run_grid(cell, {"seed": [1]}, resume=tmp_path / "cells")
        sys.modules.pop("helper", None)
        return rows.value.item()

    monkeypatch.syspath_prepend(tmp_path)
    assert [in_a_new_process(value) for value in (1, 22, 22)] == [1, 22, 22]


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
