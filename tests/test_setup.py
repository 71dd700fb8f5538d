import ast
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("file", ["environment.yml", "binder/environment.yml"])
def test_conda_environments_list_what_the_package_needs(file):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    *conda, pip = yaml.safe_load((ROOT / file).read_text())["dependencies"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["lab"], "python=3.11", "pip"]
    assert sorted(conda + pip["pip"]) == sorted(wanted)


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["embed"]
    declared = {canonicalize_name(Requirement(each).name) for each in wanted}
    brought_by_jupyter = {"IPython", "tornado", "traitlets"}
    imported = set()
    for file in ROOT.glob("boundlib/**/*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    foreign = imported - sys.stdlib_module_names - brought_by_jupyter - {"boundlib"}
    homes = packages_distributions()
    assert [name for name in foreign if declared.isdisjoint(map(canonicalize_name, homes.get(name, [name])))] == []


def test_the_wheel_carries_the_notebooks_and_the_page(tmp_path):
    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"]))) as wheel:
        wheel.extractall(tmp_path)
    code = "from boundlib.dashboard.folders import *; print(notebooks_folder(), WEB, sep='\\n')"
    notebooks, web = map(
        Path, subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).splitlines()
    )
    assert notebooks == tmp_path / "boundlib" / "notebooks"
    assert len(list(notebooks.glob("lessons/*.ipynb"))) == len(list(ROOT.glob("notebooks/lessons/*.ipynb")))
    assert (tmp_path / "boundlib" / "__init__.pyi").is_file()
    assert (notebooks / "dashboard.ipynb").is_file()
    assert (web / "voila/templates/boundlib/index.html.j2").is_file()


def test_the_first_figures_need_no_heavy_import():
    """Where kernels are not forked, each visitor waits for these."""
    steps = ["d.Dashboard()._repr_mimebundle_()", "d.theory_section().wait()"]
    code = "import sys, boundlib.dashboard as d; " + "".join(f"{step}; print(*sys.modules); " for step in steps)
    first, theory = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert "numba" not in first.split()
    assert not set(theory.split()) & {"sklearn", "skimage", "scipy.stats"}
