"""The files that the dashboard and the report both put on a page."""

from importlib.resources import files
from pathlib import Path

STYLESHEET = Path(__file__).parent / "web" / "base.css"
"""Colours and type, and the look of the tables and notes that `view` makes."""


def plotly_script() -> Path:
    """plotly.js, from the installed plotly."""
    return Path(str(files("plotly"))) / "package_data" / "plotly.min.js"
