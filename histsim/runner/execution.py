"""Running one notebook with papermill in a new kernel, so that equal results are equal bytes."""

import json
import logging
import os
import sys
from concurrent.futures import Future
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from subprocess import DEVNULL
from threading import Lock, Timer
from typing import Any

import nbformat
import papermill
from ipykernel.ipkernel import IPythonKernel
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.utils import run_sync
from nbformat import NotebookNode

from histsim.runner.cells import tags
from histsim.runner.findings import is_finding
from histsim.study.inputs import PARAMETERS_CELL

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_START = """
import atexit, gc, os, sys
gc.set_threshold(100_000)  # looking for garbage less often saves a tenth of the time
atexit.register(gc.freeze)
sys.path.append(os.getcwd())  # last, so that a user's random.py hides no library
import ipykernel.kernelapp, matplotlib
matplotlib.rcdefaults()
ipykernel.kernelapp.launch_new_instance()
"""
_LAUNCH = [sys.executable, "-c", _START, "--InteractiveShellApp.ignore_cwd=True"]
_ENVIRONMENT = {
    "IPYKERNEL_CELL_NAME": "<cell>",  # the default names a process, which would bar resuming
    "HISTSIM_OFFLINE": "1",  # the runner has already downloaded what can be had
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYTHONSAFEPATH": "1",  # Python would put the current folder first
    "PYTHONUTF8": "1",
}
_STARTING = Lock()  # jupyter_client's list of the ports in use is not safe for threads
logging.getLogger("papermill").addHandler(logging.NullHandler())  # errors are raised as well


def execute(
    notebook: NotebookNode,
    values: dict[str, Any],
    scratch: Path,
    variables: dict[str, str],
    stop: Future[None],
) -> NotebookNode:
    """Run a copy of ``notebook`` in the current folder. Only a finding may fail without ending it.

    Any other failed cell, or a kernel that dies, is a ``RuntimeError``.
    The kernel and its workers are ended as soon as another thread gives ``stop`` a result.
    """
    folders = dict.fromkeys(["IPYTHONDIR", "TMPDIR"], str(scratch))
    output = scratch / "executed.ipynb"
    # Papermill saves the notebook and then raises this for any failed cell, even a finding.
    with suppress(papermill.PapermillExecutionError):
        papermill.execute_notebook(
            tidy(deepcopy(notebook)),
            str(output).replace("{", "{{").replace("}", "}}"),  # it is read as a template
            json.loads(json.dumps(values)),  # papermill would make text of a tuple
            request_save_on_cell_execute=False,
            progress_bar=False,
            kernel_manager_class=_this_python(_ENVIRONMENT | folders | variables, stop),
            allow_errors=True,
            on_cell_error=_stop_unless_allowed,
        )
    executed = nbformat.read(output, as_version=4)
    executed.cells = [c for c in executed.cells if "papermill-error-cell-tag" not in tags(c)]
    return tidy(executed)


def _this_python(variables: dict[str, str], stop: Future[None]) -> type[AsyncKernelManager]:
    """A kernel of this Python with no start-up files, whatever kernels the user has registered."""

    class Kernel(AsyncKernelManager):
        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            self.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
            self.connection_file = str(Path(variables["TMPDIR"], "kernel.json"))
            assert self.kernel_spec
            self.kernel_spec.argv = [*_LAUNCH, "-f", "{connection_file}"]
            options |= {"env": os.environ | variables, "stdout": DEVNULL, "stderr": DEVNULL}
            with _STARTING:
                await super().start_kernel(**options)
            stop.add_done_callback(self.terminate)

        def terminate(self, _stop: Future[None]) -> None:
            # Compiled code would not heed SIGINT, and SIGKILL gives joblib no time to tidy up.
            if self.provisioner and self.has_kernel:
                run_sync(self.provisioner.terminate)()
                last_resort = Timer(5, run_sync(self.provisioner.kill))
                last_resort.daemon = True
                last_resort.start()

    return Kernel


def _stop_unless_allowed(cell: NotebookNode, execute_reply: dict[str, Any], **_: Any) -> None:
    if not is_finding(cell) and "raises-exception" not in tags(cell):
        kind, message = (execute_reply["content"][part] for part in ("ename", "evalue"))
        raise RuntimeError(message if kind == "SettingError" else f"{kind}: {message}")


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Drop times, paths and random ids, and join printed text that arrived in pieces."""
    # JupyterLab marks a notebook as changed unless it describes its kernel in just this way.
    language = dict(IPythonKernel.language_info)
    if version := notebook.metadata.get("language_info", {}).get("version"):
        language["version"] = version  # so that another Python writes the same bytes
    notebook.metadata = nbformat.from_dict({"kernelspec": _KERNEL, "language_info": language})
    notebook.nbformat_minor = 5
    parameters = next((cell for cell in notebook.cells if PARAMETERS_CELL in tags(cell)), None)
    for position, cell in enumerate(notebook.cells):
        # A kernel is told a cell's id but not its tags, and `inputs.settle` must know this one.
        cell.id = PARAMETERS_CELL if cell is parameters else f"cell-{position}"
        cell.metadata = nbformat.from_dict({"tags": tags(cell)} if tags(cell) else {})
        outputs = cell.get("outputs", [])
        for at in reversed(range(1, len(outputs))):
            if "name" in outputs[at] and outputs[at].name == outputs[at - 1].get("name"):
                outputs[at - 1].text += outputs.pop(at).text
    return notebook
