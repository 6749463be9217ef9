"""Imports point one way, from the commands down to the algorithms, and their names are static."""

import ast
import re
from graphlib import TopologicalSorter
from inspect import isfunction
from operator import attrgetter
from pathlib import Path

import pytest

import histsim as hs

PACKAGE = Path(__file__).parents[1] / "histsim"

ALGORITHMS = {"comparison", "matching", "cuts", "rules"}
TOOLS = {"plots", "files"}
# For each package, the others that it may import. Modules beside the packages are open to all.
ALLOWED = {
    "cli": {"runner", "study", "analyses", *TOOLS, *ALGORITHMS},
    "runner": {"study", "analyses", *TOOLS, *ALGORITHMS},
    "study": {"analyses", *TOOLS, *ALGORITHMS},
    "analyses": {*TOOLS, *ALGORITHMS},
    "plots": {"files", *ALGORITHMS},
    "files": ALGORITHMS,
    "rules": {"cuts", "comparison"},
    "matching": {"comparison"},
    "cuts": set(),
    "comparison": set(),
}


def imports(path):
    """The dotted names under histsim that a file imports, inside its functions too."""
    names = []
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
    return {name.removeprefix("histsim.") for name in names if name.startswith("histsim.")}


def test_each_package_imports_only_those_below_it():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(ALLOWED)
    list(TopologicalSorter(ALLOWED).static_order())  # raises if the rules allow a cycle
    upwards = []
    for path in PACKAGE.rglob("*.py"):
        home = path.relative_to(PACKAGE).parts[0]
        used = {name.partition(".")[0] for name in imports(path)} & set(ALLOWED)
        upwards += [(path.name, other) for other in used - {home} - ALLOWED.get(home, set())]
    assert upwards == []


def test_the_two_rule_learners_do_not_import_each_other():
    crossings = [
        (path.name, name)
        for path in (PACKAGE / "rules").rglob("*.py")
        for name in imports(path)
        for learner in {"rough", "voting"} - {path.parent.name}
        if name.startswith(f"rules.{learner}")
    ]
    assert crossings == []


def test_a_type_checker_sees_each_public_name_and_no_other(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    parts = [f"{part}.{name}" for part in ("plots", "matching") for name in dir(getattr(hs, part))]
    names = hs.__all__ + [name for name in parts if isfunction(attrgetter(name)(hs))]
    lines = ["import histsim as hs", "hs.no_such_name", *(f"reveal_type(hs.{n})" for n in names)]
    (user := tmp_path / "user.py").write_text("\n".join(lines))
    monkeypatch.chdir(PACKAGE.parent)
    options = ["--no-implicit-reexport", "--follow-imports=silent", f"--cache-dir={tmp_path}"]
    said = mypy.run([*options, str(user)])[0]
    assert re.findall("error: (.*?) +\\[", said) == ['Module has no attribute "no_such_name"']
    types = dict(zip(names, re.findall('Revealed type is "(.*)"', said), strict=True))
    assert "Any" not in types.values() and types["distance"].endswith("-> float")
