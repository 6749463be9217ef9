"""What a notebook tells its reader when a run is not the reference run."""

import ast
import re
from collections.abc import Collection, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from IPython.display import display

from histsim.files import printable
from histsim.study import datasets
from histsim.study.paths import run_folder

NOT_THE_REFERENCE = "> **This is not the reference run.**"
_OWN_METHODS = ["methods", "measures"]
_LONGEST_VALUE = 300  # characters


def announce(changes: Mapping[str, Any], causes: Mapping[str, Collection[str]]) -> None:
    """Show the changed parameters with their values, and the names under each other cause.

    The report of a user's own study is not about our findings, so it only says how it was made.
    """
    listed = {"Changed parameters": [assignment(*change) for change in changes.items()]}
    listed |= {cause: [_as_code(name) for name in names] for cause, names in causes.items()}
    details = " ".join(f"{cause}: {', '.join(each)}." for cause, each in listed.items() if each)
    subject = _subject(changes) if run_folder() else {}
    if subject:
        notice = f"> **This study was computed by histsim {version('histsim')}.** {details}"
    else:
        fate = "are left out" if run_folder() else "do not describe these results"
        notice = f"{NOT_THE_REFERENCE} {details} The paragraphs marked *Finding* {fate}."
    about = {"histsim": {"kind": "notice", "subject": subject}}
    display({"text/markdown": notice, "text/plain": notice}, metadata=about, raw=True)


def unsettled(changes: Mapping[str, Any]) -> str:
    """The notice for a notebook that gave none: its parameters differ, or else a finding failed."""
    values = ", ".join(assignment(*change) for change in changes.items())
    cause = f"Changed parameters: {values}." if changes else "Its results differ from the findings."
    return f"{NOT_THE_REFERENCE} {cause} The paragraphs marked *Finding* are left out."


def assignment(name: str, value: Any) -> str:
    """A parameter and its value in Markdown, as one would type them.

    >>> assignment("methods", ["mine:chimerge", len])
    "`methods = ['mine:chimerge', len]`"
    """
    typed = _typed(value)
    return _as_code(f"{name} = {typed[:_LONGEST_VALUE]}{'…' * (len(typed) > _LONGEST_VALUE)}")


def _typed(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_typed, value))}]"
    if isinstance(value, ast.expr):
        return ast.unparse(value)
    if isinstance(value, str):
        return repr(value)
    return getattr(value, "__name__", None) or re.sub(r" at 0x\w+|\n +", "", repr(value))


def _as_code(text: str) -> str:
    """Markdown takes text literally between more backticks than it holds."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * ("`" in text)
    return f"{fence}{space}{printable(text)}{space}{fence}"


def _subject(changes: Mapping[str, Any]) -> dict[str, list[str]]:
    """The names of the user's methods and data, if the user brought either."""
    own = [item for parameter in _OWN_METHODS for item in changes.get(parameter, [])]
    classifier = changes.get("classifier", "")
    if not own and (not isinstance(classifier, str) or ":" in classifier):
        own = [classifier]
    methods = [
        item.rpartition(":")[2]
        if isinstance(item, str)
        else getattr(item, "__name__", type(item).__name__)
        for item in own
    ]
    files = [*changes.get("sets", []), *filter(None, [changes.get("file")])]
    collections = datasets.COLLECTIONS
    ours = {*collections, *datasets.expand(collections)}
    data = [f"the {name} sets" if name in collections else Path(name).name for name in files]
    return {"methods": methods, "data": data} if methods or set(files) - ours else {}
