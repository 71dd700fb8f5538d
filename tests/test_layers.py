"""Imports follow the data, one way, whether they stand at the top of a file or inside a function."""

import ast
import re
import subprocess
import sys
from functools import cache
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import boundlib

PACKAGE = Path(boundlib.__file__).parent
LAYERS = [
    *["hooks", "errors", "jit", "theory", "data", "workers", "pictures", "features", "estimator", "companions"],
    *["study", "plots", "answers", "report", "dashboard", "course", "command", "__main__"],
]
DRAWING = {"plotly", "ipywidgets", "anywidget", "voila"}
FILES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.rglob("*.py"))
}


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


@cache
def lazy_names():
    """The module that each name in a stub really comes from."""
    homes = {}
    for package, path in FILES.items():
        if path.with_suffix(".pyi").exists():
            for node in nodes(path.with_suffix(".pyi")):
                if isinstance(node, ast.ImportFrom):
                    home = resolve_name("." * node.level + (node.module or ""), package)
                    homes |= {f"{package}.{alias.name}": home for alias in node.names}
    return homes


def imports(module):
    for node in nodes(FILES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in FILES else lazy_names().get(name, node.module)
        elif isinstance(node, ast.Attribute) and ast.unparse(node) in lazy_names():
            yield lazy_names()[ast.unparse(node)]


def layer_of(module):
    return [*module.split("."), "hooks"][1]  # the package itself imports only the hooks


def test_every_file_is_in_a_layer():
    assert {layer_of(module) for module in FILES} <= set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_before_it(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for module in (each for each in FILES if layer_of(each) == layer):
        for name in imports(module):
            assert name not in FILES or layer_of(name) in allowed, f"{module} imports {name}"
            assert name.partition(".")[0] not in DRAWING or "plots" in allowed, f"{module} imports {name}"


def test_no_files_import_each_other_in_a_circle():
    graph = {module: set(imports(module)) - {module} for module in FILES}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        pytest.fail(" is imported by ".join(error.args[1]))
    assert order.index("boundlib.theory.channel") < order.index("boundlib.study.study")


def test_importing_the_package_loads_nothing_heavy():
    code = "import boundlib, sys; sys.exit(any(name in sys.modules for name in ['numpy', 'numba', 'pandas']))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_scikit_learn_and_scipy_are_imported_before_any_thread_needs_them():
    """Two threads that both start such an import can each meet a half-made module."""
    for module in (each for each in FILES if layer_of(each) != "data"):
        text = FILES[module].read_text(encoding="utf-8")
        assert not re.search(r"^ +(from|import) (sklearn|scipy)", text, re.MULTILINE), module
