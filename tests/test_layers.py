"""Imports follow the data, one way."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import boundlib

PACKAGE = Path(boundlib.__file__).parent
LAYERS = [
    *["errors", "jit", "theory", "data", "workers", "pictures", "features", "estimator", "companions", "study"],
    *["plots", "answers", "report", "dashboard", "course", "command"],
]
UPWARD = {
    ("study/study.py", "boundlib.plots.study"),  # a study shows itself in a notebook
    ("study/study.py", "boundlib.report"),  # and writes its report
    ("dashboard/shell.py", "boundlib.course.lessons"),  # the list of lessons
}
DRAWING = {"plotly", "ipywidgets", "anywidget", "voila"}
MODULES = sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE)


def imports(module):
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "relative imports would escape this test"
            names = [alias.name for alias in node.names if alias.name != "__version__"]
            yield from (f"boundlib.{name}" for name in names) if node.module == "boundlib" else [node.module]


@pytest.mark.parametrize("layer", [name for name in LAYERS if (PACKAGE / name).is_dir()])
def test_a_layer_imports_only_from_those_before_it(layer):
    allowed = {"errors", "jit", "theory"} if layer == "theory" else set(LAYERS[: LAYERS.index(layer) + 1])
    for module in (each for each in MODULES if each.startswith(f"{layer}/")):
        for name in imports(module):
            top, _, rest = name.partition(".")
            if top == "boundlib" and rest and (module, name) not in UPWARD:
                assert rest.partition(".")[0] in allowed, f"{module} imports {name}"
            assert top not in DRAWING or "plots" in allowed, f"{module} imports {name}"


def test_every_folder_is_a_layer():
    assert {module.partition("/")[0] for module in MODULES} <= set(LAYERS)


def test_importing_the_package_loads_nothing_heavy():
    code = "import boundlib, sys; sys.exit(any(name in sys.modules for name in ['numpy', 'numba', 'pandas']))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_scikit_learn_and_scipy_are_imported_before_any_thread_needs_them():
    """Two threads that both start such an import can each meet a half-made module."""
    for module in (each for each in MODULES if not each.startswith("data/")):
        text = (PACKAGE / module).read_text(encoding="utf-8")
        assert not re.search(r"^ +(from|import) (sklearn|scipy)", text, re.MULTILINE), module
