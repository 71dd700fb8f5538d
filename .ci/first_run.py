"""What a new user does first: the README's example, a report, and the first page. `make lowest` runs this."""

import json
import re
import subprocess
import sys
from pathlib import Path

import boundlib
from benchmarks.visitor import chromium, figures, go_to, serving, settle

README = Path(__file__).parents[1] / "README.md"
PENGUINS = Path(boundlib.__file__).parent / "data" / "sets" / "penguins.csv"


def python(*arguments: object, folder: Path) -> str:
    return subprocess.check_output([sys.executable, *map(str, arguments)], cwd=folder, text=True)


def test_the_readmes_example(tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", README.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    assert "%" in python("-c", "\n".join(blocks), folder=tmp_path)


def test_the_report_command(tmp_path):
    options = ["--label", "species", "--html", "report.html", "--json"]
    summary = json.loads(python("-m", "boundlib", "report", PENGUINS, *options, folder=tmp_path))
    assert summary["floor"]["value"] < 0.05
    assert "Adelie" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_first_page():
    faults = []
    with chromium() as browser, serving() as server:
        page = browser.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(server.url)
        settle(page)
        assert figures(page)
        go_to(page, "Theory check")
        settle(page)
        assert figures(page)
        assert not page.locator("[data-kind=error]").count()
    assert not faults
