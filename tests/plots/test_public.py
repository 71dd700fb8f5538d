"""What an analyst does with `bl.plots`."""

import json

import nbformat
import numpy as np
import plotly.graph_objects as go
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from sklearn.naive_bayes import GaussianNB

import boundlib as bl

CALLS = {
    "curve": lambda study: [{name: study.channel(name) for name in study.names}],
    "redundancy": lambda study: [study, {"mine": GaussianNB()}],
    "roc": lambda study: [study, {"mine": GaussianNB()}],
    "spectrum": lambda study: [study.separability()],
    "subgroups": lambda study: [study, np.arange(300) % 3],
}


@pytest.fixture(scope="module")
def study():
    labels = np.arange(300) % 2
    return bl.analyze(dict(zip("ab", np.random.default_rng(0).normal(labels, 1, (2, 300)), strict=True)), labels)


@pytest.mark.parametrize("loss", [None, [[0, 3], [20, 0]]], ids=["errors", "costs"])
@pytest.mark.parametrize("name", bl.plots.__all__)
def test_each_figure_is_plotlys_own_and_zooms_restyles_and_saves(study, name, loss):
    study = study.with_loss(loss)
    figure = getattr(bl.plots, name)(*CALLS.get(name, lambda study: [study])(study))
    assert type(figure) is go.Figure
    assert figure.layout.dragmode == "zoom"
    saved = json.loads(figure.update_layout(template="plotly_dark").to_json())["layout"]
    assert "plot_bgcolor" not in saved  # which would hide the template's
    if loss and name not in ("confusion", "roc"):
        assert not any("%" in saved[axis].get("tickformat", "") for axis in ("xaxis", "yaxis"))


def test_the_gains_of_many_sources_are_named():
    labels = np.arange(80) % 2
    many = bl.analyze(dict(zip("abcd", np.random.default_rng(0).normal(labels, 1, (4, 80)), strict=True)), labels)
    assert bl.plots.gains(many, *"dcba").layout.xaxis.ticktext == ("+ d", "+ c", "+ b", "+ a")


def test_the_curve_of_a_noisy_coin_is_its_closed_formula():
    exact = next(bl.plots.curve(bl.symmetric(2, 0.1), "nats").select_traces({"name": "Exact curve"}))
    flips = (np.array(exact.x[1:]) - 0.1) / 0.8
    assert exact.y[1:] == pytest.approx(np.log(2) + flips * np.log(flips) + (1 - flips) * np.log1p(-flips), abs=1e-7)


def test_a_figure_shows_in_jupyterlab_and_in_a_static_copy():
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell("import boundlib as bl\nbl.plots.curve(bl.symmetric(2, 0.1))")]
    NotebookClient(notebook, timeout=600).execute()
    assert "application/vnd.plotly.v1+json" in notebook.cells[0].outputs[-1].data
    page = HTMLExporter().from_notebook_node(notebook)[0]
    assert "Plotly.newPlot" in page
    assert "plotly.js v" in page
