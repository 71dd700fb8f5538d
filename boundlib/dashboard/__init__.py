"""The dashboard, its sections, and the kit that they are made from. Names load on first use."""

from importlib import import_module
from typing import Any

_NAMES = {
    "controls": ["Button", "Choice", "Entry", "Slider", "Steps", "Ticks", "Toggle"],
    "ensemble": ["ensemble_section"],
    "panel": ["Panel"],
    "pictures": ["pictures_section"],
    "redundancy": ["redundancy_section"],
    "shell": ["Dashboard"],
    "sources": ["sources_section"],
    "state": ["State"],
    "theory": ["theory_section"],
    "upload": ["upload_section"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'boundlib.dashboard' has no attribute {name!r}")
    return getattr(import_module(f"boundlib.dashboard.{_HOMES[name]}"), name)
