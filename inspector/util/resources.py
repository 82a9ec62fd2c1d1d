"""Find the files that ship in `resources/`."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout keeps them beside it.
_ROOT = (
    _PACKAGE / "_resources" if (_PACKAGE / "_resources").is_dir() else _PACKAGE.parent / "resources"
)


def resource(*names: str) -> Path:
    return _ROOT.joinpath(*names)
