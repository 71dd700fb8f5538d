"""Every public name is documented in numpydoc's form, with an example that runs, and editors can complete it."""

import doctest
import inspect
import re
from functools import cache, cached_property
from pathlib import Path

import jedi
import pytest

import boundlib

PUBLIC = {name: getattr(boundlib, name) for name in boundlib.__all__ if name != "plots"}
PUBLIC |= {f"plots.{name}": getattr(boundlib.plots, name) for name in getattr(boundlib.plots, "__all__", [])}
COMPLETED = list(PUBLIC)
for kind in boundlib.Channel, boundlib.Study:
    members = inspect.getmembers(kind, lambda each: callable(each) or isinstance(each, property | cached_property))
    PUBLIC |= {f"{kind.__name__}.{name}": member for name, member in members if not name.startswith("_")}
example = cache(boundlib.example)
analyze = boundlib.analyze
studies = {}


def analyze_once(data, *more, **options):
    """Dozens of examples start by analysing the same built-in data."""
    if more or options or not isinstance(data, boundlib.Dataset):
        return analyze(data, *more, **options)
    if id(data) not in studies:
        studies[id(data)] = data, analyze(data)
    return studies[id(data)][1]


def section(text, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", text, re.MULTILINE | re.DOTALL)
    return found[1] if found else ""


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_names_each_parameter_and_a_real_return_type(name):
    member = PUBLIC[name]
    text = inspect.getdoc(member) or ""
    function = getattr(member, "fget", getattr(member, "func", member))
    if inspect.isclass(member) and (inspect.isabstract(member) or issubclass(member, Exception)):
        return  # users do not make these
    signature = inspect.signature(function)
    described = re.findall(r"\w+", " ".join(re.findall(r"^\S[^:\n]*", section(text, "Parameters"), re.MULTILINE)))
    assert [each for each in signature.parameters if each != "self" and each not in described] == []
    if not inspect.isclass(member):
        assert not re.fullmatch(r"typing\.Any|Any|.*\._empty'>", str(signature.return_annotation))
    if inspect.isroutine(member) and function is member:
        assert section(text, "Returns")


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(boundlib, "example", example)
    monkeypatch.setattr(boundlib, "analyze", analyze_once)
    test = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[name]) or "", {}, name, None, 0)
    results = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(test)
    assert results.attempted > 0
    assert results.failed == 0


def test_editors_complete_every_name():
    def completions(line):
        project = jedi.Project(Path(boundlib.__file__).parents[1])
        return {each.name for each in jedi.Script(f"import boundlib as bl\n{line}", project=project).complete()}

    assert set(COMPLETED) <= completions("bl.") | {f"plots.{name}" for name in completions("bl.plots.")}
    assert {"floor", "roc", "purchases"} <= completions("bl.analyze(1).")
