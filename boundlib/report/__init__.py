"""A study as something to send on: one HTML file, a folder of CSV files, a few lines of text, or JSON."""

from importlib import import_module
from typing import Any

_HOMES = {
    "report_html": "page",
    "write_report": "page",
    "write_tables": "page",
    "summary": "verdict",
    "summary_text": "verdict",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    """Names load on first use, so that the command can refuse a bad path at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'boundlib.report' has no attribute {name!r}")
    return getattr(import_module(f"boundlib.report.{_HOMES[name]}"), name)
