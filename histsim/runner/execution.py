"""Running one notebook through papermill, so that equal results are equal bytes."""

import ast
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from histsim.atomic import write_atomically

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


class NotebookError(ValueError):
    """A cell of a notebook raised an error."""


def execute(notebook: NotebookNode, values: dict[str, Any], path: Path) -> NotebookNode:
    """Run ``notebook`` as ``path``, in its folder; the files that it saves go beside that."""
    write_atomically(path, nbformat.writes(tidy(notebook)))
    scratch = path.parents[1] / "scratch" / path.stem
    command = [sys.executable, "-m", "papermill", path.name, path.name, "--no-progress-bar"]
    command += ["--no-request-save-on-cell-execute", "--parameters_yaml", yaml.safe_dump(values)]
    process = subprocess.run(
        command,
        cwd=path.parent,
        env=_environment(scratch) | {"HISTSIM_OUTPUT": str(path.parents[1])},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    executed = nbformat.read(path, as_version=4)
    if process.returncode:
        outputs = (output for cell in executed.cells for output in cell.get("outputs", []))
        errors = [f"{out.ename}: {out.evalue}" for out in outputs if out.output_type == "error"]
        reason = errors[0] if errors else process.stderr.strip().rpartition("\n")[2]
        raise NotebookError(f"{path.stem} stopped, and nothing was written. {reason}")
    return tidy(executed)


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Drop times, paths and random ids, and join printed text that arrived in pieces."""
    notebook.metadata = nbformat.from_dict(_METADATA)
    notebook.nbformat_minor = 5
    for position, cell in enumerate(notebook.cells):
        cell.id = f"cell-{position}"
        tags = cell.metadata.get("tags")
        cell.metadata = nbformat.from_dict({"tags": tags} if tags else {})
        if cell.cell_type == "code":
            cell.outputs = _join_streams(cell.outputs)
            with suppress(SyntaxError):  # IPython's magics are not Python
                if cell.source and _is_prose(ast.parse(cell.source).body):
                    cell.metadata.jupyter = {"source_hidden": True}
    return notebook


def _is_prose(statements: list[ast.stmt]) -> bool:
    """Whether the code only shows sentences, so that its output says all that it does."""
    return all(
        _is_prose(each.body + each.orelse)
        if isinstance(each, ast.If)
        else ast.unparse(each).startswith(("show.text(", "show.finding("))
        for each in statements
    )


def _join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == "stream" and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


def _environment(scratch: Path) -> dict[str, str]:
    """Use this Python and no start-up files, whatever kernels the user has registered."""
    kernel = {"argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]}
    folder = scratch / "kernels" / "python3"
    folder.mkdir(parents=True)
    write_atomically(folder / "kernel.json", json.dumps(kernel | _METADATA["kernelspec"]))
    environment = os.environ | {
        "JUPYTER_PATH": str(scratch),
        "IPYTHONDIR": str(scratch),
        "IPYKERNEL_CELL_NAME": "<cell>",  # the default names a process, which would bar resuming
        "HISTSIM_OFFLINE": "1",  # the runner has already downloaded what can be had
        "PYTHONUTF8": "1",
    }
    for variable in ("HISTSIM_DATA", "HISTSIM_CACHE"):
        if environment.get(variable):
            environment[variable] = str(Path(environment[variable]).expanduser().resolve())
    return environment
