"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import re
from pathlib import Path

import pytest

import boundlib

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_resolve(page, tmp_path, monkeypatch):
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        exec(compile(block, page.name, "exec"), namespace)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    methods = [name for kind in (boundlib.Channel, boundlib.Study) for name in vars(kind) if name[0] != "_"]
    assert [name for name in boundlib.__all__ + methods if not re.search(rf"[`.]{name}\b", reference)] == []
    assert all(getattr(boundlib, name).__doc__ for name in boundlib.__all__)
