"""Where the notebooks and data that come with histsim are, and where a run's results go."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

# A wheel carries copies inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
DATA = ROOT / "data"


def run_folder() -> Path | None:
    """The fresh folder in which ``histsim reproduce`` collects a run; None in any other kernel."""
    folder = os.environ.get("HISTSIM_OUTPUT")
    return Path(folder) if folder else None
