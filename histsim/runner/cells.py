"""The tags of a notebook's cells."""

from nbformat import NotebookNode

INJECTED = "injected-parameters"  # papermill's, for the cell in which it puts the given values


def tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def not_left_out(notebook: NotebookNode) -> list[NotebookNode]:
    """All cells but those whose tags the notebook gave to ``show.leave_out``."""
    left_out = set(notebook.metadata.get("histsim", {}).get("left_out", []))
    return [cell for cell in notebook.cells if left_out.isdisjoint(tags(cell))]
