"""A panel in JupyterLab: with the keyboard, in the dark theme, and after a restart of the kernel."""

import json
import os
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from benchmarks.visitor import settle, until

CELL = """
import ipywidgets, plotly.graph_objects as go
from boundlib.dashboard import Panel, Slider
from boundlib.plots.view import View

def draw(k, more):
    return View(f"k is {k}", {"Bars": go.Figure(go.Bar(y=[k, more]))}, {"Numbers": {"Heading": [k]}})

Panel(draw, {"k": Slider("k", "K", 1, 1, 9), "more": ipywidgets.IntSlider(2)})
"""
MUTE = "from boundlib.dashboard import Panel; Panel._on_plotly = lambda *_, **__: None"
KERNEL = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
RUN = "jupyterapp.commands.execute('notebook:run-all-cells')"
SETTINGS = {"@jupyterlab/apputils-extension/themes": {"theme": "JupyterLab Dark"}}
SETTINGS |= {"@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False}}


@pytest.fixture
def lab(tmp_path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(notebook, tmp_path / "own.ipynb")
    for name, settings in SETTINGS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.jupyterlab-settings").write_text(json.dumps(settings))
    folders = dict.fromkeys(["JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"], tmp_path)
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
        "--IdentityProvider.token=t",
    ]
    options += ["--LabApp.extension_manager=readonly"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, env=os.environ | folders, cwd=tmp_path) as process:
        try:
            until(lambda: list(tmp_path.glob("jpserver-*.html")))
            yield json.loads(next(tmp_path.glob("jpserver-*.json")).read_text())["url"]
        finally:
            process.terminate()


def test_a_panel_works_in_jupyterlab(visit, lab):
    page = visit(f"{lab}lab/tree/own.ipynb?token=t")
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    # The first kernel is restarted before it has sent plotly.js.
    page.evaluate(f"{KERNEL}.requestExecute({{code: {json.dumps(MUTE)}}}).done.then(() => 0)")
    page.evaluate(RUN)
    page.locator("input[name=k]").wait_for()
    page.evaluate(f"{KERNEL}.restart()")
    page.evaluate(RUN)
    answer = page.locator(".bl-answer")
    settle(page)
    page.locator("input[name=k]").press("ArrowRight")
    page.locator("input[name=k]").press("ArrowUp")
    page.locator("input[name=k]").press("ArrowUp")
    page.locator("input[name=k]").press("ArrowLeft")
    expect(answer).to_have_text("k is 3")
    expect(page.locator(".bl-table th")).to_have_css("color", "rgb(91, 102, 117)")
    expect(page.locator(".bl-table thead tr")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(page.locator(".bl-side .widget-readout")).to_have_text("2")

    page.goto("about:blank")
