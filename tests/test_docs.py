"""The manual's examples run and print what it shows, its links lead somewhere, and its reference is complete.

With REWRITE_OUTPUTS=1 in the environment, the outputs that it shows are written anew.
"""

import os
import re
from pathlib import Path

import pandas as pd
import pytest

import boundlib

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```output\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"\d+\.\d+")


def assert_alike(shown, printed):
    """Word for word, but for the last digits, which differ between processors and versions."""
    assert NUMBER.sub("#", shown).split() == NUMBER.sub("#", printed).split()
    for old, new in zip(NUMBER.findall(shown), NUMBER.findall(printed), strict=True):
        last_digit = 10.0 ** -len(old.partition(".")[2])
        assert float(new) == pytest.approx(float(old), rel=0.1, abs=5 * last_digit)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    rewrite = os.environ.get("REWRITE_OUTPUTS")

    def run(example):
        code, shown = example.groups()
        with pd.option_context("display.width", 120, "display.max_columns", 20):
            exec(compile(code, page.name, "exec"), namespace)
        printed = re.sub(r" +$", "", capsys.readouterr().out, flags=re.MULTILINE)
        if shown is None:
            return example[0]
        if not rewrite:
            assert_alike(shown, printed)
        return f"```python\n{code}```\n\n```output\n{printed}```\n"

    text = EXAMPLE.sub(run, page.read_text(encoding="utf-8"))
    if rewrite:
        page.write_text(text, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), f"{page.name} links to {target}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], target


def test_the_reference_lists_every_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    methods = [name for kind in (boundlib.Channel, boundlib.Study) for name in dir(kind) if name[0] != "_"]
    assert [name for name in boundlib.__all__ + methods if not re.search(rf"[`.]{name}\b", reference)] == []
