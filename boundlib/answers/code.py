"""The Python that reproduces a view."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from boundlib.data.dataset import Dataset
from boundlib.plots.names import Names
from boundlib.study.study import Study


def call(function: str, *arguments: object, **keywords: object) -> str:
    return f"{function}({listed(*arguments, **keywords)})"


def listed(*arguments: object, **keywords: object) -> str:
    return ", ".join([*map(repr, arguments), *(f"{name}={value!r}" for name, value in keywords.items())])


def applied(function: str, variables: str, *arguments: object, **keywords: object) -> str:
    """A call whose first arguments are `variables`, written as they are."""
    return f"{function}({', '.join(filter(None, [variables, listed(*arguments, **keywords)]))})"


def named(study: Study, names: Names) -> Names:
    """Sources as arguments, where none means all."""
    return () if names == study.names else names


def _paths(files: Iterable[str], bare: bool) -> str | list[str]:
    paths = [Path(file).name or file if bare else file for file in files]
    return paths if paths[1:] else paths[0]


def loading(data: Dataset, example: str = "", bare: bool = False) -> str | None:
    """The call that gives the data, if there is one. Files go by their `bare` names if their folders are private."""
    if example:
        return call("bl.example", example)
    files = getattr(data, "files", ())
    return call("bl.load", _paths(files, bare), **getattr(data, "options", {})) if files else None


def classifiers_line(classifiers: Mapping[str, Any], bare: bool = False) -> str:
    if files := getattr(classifiers, "files", ()):
        return f"classifiers = bl.read_predictions({_paths(files, bare)!r}, study.data)"
    return f"# `classifiers` is your dict of estimators or predictions, for {list(classifiers)!r}."


def script(study: Study, example: str, lines: Iterable[str], bare: bool = False) -> str:
    """Code that makes the study and runs the `lines`, whose imports go to the top."""
    opening = f"# `study` is the result of your own {applied('bl.analyze', 'sources, labels', **study.options)}."
    if data := loading(study.data, example, bare):
        opening = f"data = {data}\nstudy = {applied('bl.analyze', 'data', **study.options)}"
    lines = [line for each in lines for line in each.split("\n")]
    imports = [line for line in lines if line.startswith(("from ", "import "))]
    return "\n".join(["import boundlib as bl", *imports, "", opening, *(line for line in lines if line not in imports)])
