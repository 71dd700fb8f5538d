"""Where the dashboard's own files are."""

from pathlib import Path

_HERE = Path(__file__).parent
WEB = _HERE / "web"
"""Scripts and styles. It is also a Jupyter data folder, with our Voila template under voila/."""


def notebooks_folder() -> Path:
    """The notebooks and lessons: inside the package when installed from a wheel, beside it in a checkout."""
    packed = _HERE.parent / "notebooks"
    return packed if packed.is_dir() else _HERE.parents[1] / "notebooks"
