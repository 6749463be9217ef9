"""Where the notebooks and data that come with histsim are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

# A wheel carries copies inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
DATA = ROOT / "data"
