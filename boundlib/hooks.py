"""How a study is shown. The package's root fills these in, so that no layer imports one that comes after it."""

from collections.abc import Callable
from pathlib import Path

write_report: Callable[..., Path]
show_study: Callable[..., None]
