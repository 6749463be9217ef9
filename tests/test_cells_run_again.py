"""After a whole run, any one cell of any notebook can be run again, and nothing changes.

Trying each cell and then all later ones would take dozens of runs. Two are enough. The second goes
from the last cell to the first, so that each meets all that later cells left behind. It must show
the same, give its names the same values, and alter nothing that it reads. Then whatever follows it
starts from what it started from before.
"""

import ast
import io
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import is_dataclass
from hashlib import sha256
from numbers import Number
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from histsim.study.chapters import short_name

NOTEBOOKS = sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb"))
FEW_SETS = ["iris", "glass", "breast_cancer"]  # they come with histsim
# Less work, in the same cells.
SMALL = {
    "circular-sweeps": {"largest_circle": 12, "largest_scale": 4, "most_repetitions": 200},
    "circular-fair-test": {"bins": [9, 36], "origins": 3},
    "histogram-shapes": {"repeats": 2, "sizes": [150, 500]},
    "cuts-tables": {"sets": FEW_SETS},
    "cuts-by-eye": {"sets": FEW_SETS[:2]},
    "cuts-sweeps": {"sets": FEW_SETS[:2], "k_splits": 2, "n_seeds": 3},
    "fair-test": {"sets": FEW_SETS[:2], "repeats": 1, "flaw_splits": 2},
    "controls": {"sets": FEW_SETS[:2], "repeats": 1, "generated": 2},
    "matching-measures": {"n_objects": 15},
}
DRAWN = ["get_xydata", "get_offsets", "get_array", "get_text", "get_height", "get_width"]


def content(value):
    """A copy of what a value holds, to compare. Functions, modules and the like have none."""
    if isinstance(value, pd.DataFrame):
        columns = [column.to_numpy() for _, column in value.items()]
        return content([value.index, value.columns, *columns])
    if isinstance(value, pd.Series):
        return content([value.index, value.to_numpy()])
    if isinstance(value, pd.MultiIndex):
        return content([*value.levels, *value.codes])
    if isinstance(value, np.ndarray | pd.Index):
        array = np.asarray(value)
        if array.dtype != object:
            return array.shape, sha256(array.tobytes()).digest()
        return [item if type(item) is str else content(item) for item in array.flat]
    if isinstance(value, np.random.Generator):
        return content(value.bit_generator.state)
    if isinstance(value, Figure):
        parts = value.findobj(lambda part: not isinstance(part, Figure))
        return content(
            [getattr(part, get)() for part in parts for get in DRAWN if hasattr(part, get)]
        )
    if isinstance(value, Mapping):
        return content(list(value.items()))
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, list | tuple):
        return [content(item) for item in value]
    if is_dataclass(value) and not isinstance(value, type):
        return content([getattr(value, field) for field in value.__dataclass_fields__])
    return repr(value) if isinstance(value, Number | str | range | np.generic) else None


class Watched(dict):
    """Variables that note which of them a cell sets, and what it finds in the others."""

    def __getitem__(self, name):
        value = super().__getitem__(name)
        if name not in self.written and name not in self.found:
            self.found[name] = content(value)
        return value

    def __setitem__(self, name, value):
        self.written.add(name)
        super().__setitem__(name, value)

    def run(self, source, shown):
        """What the cell shows and sets, and the names of the earlier values that it alters."""
        self.written, self.found = set(), {}
        shown.text, shown.figures, shown.tables = "", {}, {}
        *steps, last = ast.parse(source).body or [ast.Pass(lineno=1, col_offset=0)]
        ends_in_value = isinstance(last, ast.Expr)
        steps += [] if ends_in_value else [last]
        with redirect_stdout(io.StringIO()) as printed:
            exec(compile(ast.Module(steps, []), "<cell>", "exec"), self)
            value = eval(ast.unparse(last), self) if ends_in_value else None
        made = {f"`{name}`": content(self.get(name)) for name in self.written}
        output = [shown.text, printed.getvalue(), value, shown.figures, shown.tables]
        altered = [name for name, was in self.found.items() if content(self.get(name)) != was]
        return {"its output": content(output), **made}, altered


def faults(sources, shown):
    names = Watched(shown)
    first = [names.run(source, shown)[0] for source in sources]
    at_the_end = dict(names)
    for source, before in reversed([*zip(sources, first, strict=True)]):
        names.update(at_the_end)
        cell = f"The cell {source.splitlines()[:1]}"
        try:
            again, altered = names.run(source, shown)
        except Exception as error:
            yield f"{cell} raises {error!r}"
            continue
        if differing := [name for name in before | again if before.get(name) != again.get(name)]:
            yield f"{cell} differs in {', '.join(differing)}"
        if altered := [name for name in altered if name not in names.written]:
            yield f"{cell} alters {altered} each time"


@pytest.mark.parametrize("name", [short_name(path.stem) for path in NOTEBOOKS])
def test_any_cell_can_be_run_again(name, run_notebook, request):
    if name == "claims":  # it judges the stored results of all the sets
        request.getfixturevalue("ten_sets")
    found = []

    def runner(sources, shown):
        found.extend(faults(sources, shown))

    run_notebook(name, findings=True, runner=runner, **SMALL.get(name, {}))
    assert not found, "\n".join(found)


class Nothing(dict):
    """In place of a notebook's ``Run``."""


RANDOM = "import numpy as np; rng = np.random.default_rng(1)"


@pytest.mark.parametrize(
    ("sources", "fault"),
    [
        (["x = 1", "y = x + 1", "print(y)", "x = 5"], "differs in `y`"),
        (["x = 1", "x += 1", "x"], "differs in `x`"),
        (["x = 1", "x", "x = 2"], "differs in its output"),
        (["x = 1\ndef f(): return x", "print(f())", "for x in 'ab': pass"], "its output"),
        (["x = [1]", "print(x[0])", "x = None"], "raises TypeError"),
        (["rows = []\ndef add(): rows.append(1)", "add()", "len(rows)"], "alters ['rows']"),
        (["d = {}", "print(len(d))", "d['a'] = 1"], "differs in its output"),
        ([RANDOM, "x = rng.random()", "x"], "alters ['rng']"),
        (["x = 1", "for i in [x]: print(i)", "for i in [2]: print(i)", ""], ""),
        ([f"{RANDOM}; rng.random()", f"{RANDOM}; rng.random(2)"], ""),
    ],
)
def test_each_kind_of_fault_is_found_and_a_reused_name_is_none(sources, fault):
    found = "\n".join(faults(sources, Nothing()))
    assert fault in found if fault else found == ""
