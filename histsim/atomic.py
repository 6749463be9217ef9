"""Writing a file so that an interruption leaves the earlier one whole."""

import os
from pathlib import Path
from uuid import uuid4


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace ``path`` in one step. Text is written as UTF-8, its line ends untouched."""
    target = Path(path).resolve()
    draft = target.with_name(f".histsim-{uuid4().hex}")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)
