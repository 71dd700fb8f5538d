import csv
import io
import json

import ipywidgets
import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
import pytest

import boundlib as bl
from boundlib.plots import style
from boundlib.plots.export import to_csv
from boundlib.plots.scales import SHARE, information
from boundlib.plots.view import View, notes_html, paragraphs_html, prose, strong, table_html

TAG = "<img src=x onerror=alert(1)>"


def every_kind(name):
    traces = [
        style.line([0, 1], np.array([2, np.inf]), name, 0),
        style.points([0], [np.float32(1)], name, "classifier"),
        style.bars([name], [1], name, 1),
        style.heatmap(np.ones((1, 1)), [name], [name]),
        style.band([0, 1], 0, [1, 2], "exact"),
        style.label(0, 0, name, "exact"),
    ]
    return style.figure(traces, style.axis(name), style.rate_axis("bits", np.log(4)))


def test_figures_are_strict_json_that_plotly_accepts():
    figure = every_kind("a")
    assert json.loads(json.dumps(figure, allow_nan=False))["data"][0]["y"] == [2, None]
    assert go.Figure(figure).layout.yaxis.range == pytest.approx((0, 2))


def test_names_stay_text():
    table = pd.DataFrame({TAG: [TAG]}, index=[TAG])
    texts = [json.dumps(every_kind(TAG)), table_html(table), notes_html([TAG]), paragraphs_html(TAG)]
    for text in [*texts, paragraphs_html(prose("{} and {}", TAG, strong(TAG, "exact")))]:
        assert "<img" not in text
        assert "&lt;img" in text
        assert "&amp;lt;" not in text


def test_a_long_table_counts_the_rows_left_out():
    html = table_html({"n": range(1234)}, rows=3)
    assert html.count("<td>") == 3
    assert "The first 3 of 1,234 rows" in html


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1"])
def test_csv_disarms_formulas_and_keeps_numbers(name):
    table = pd.DataFrame({name: [name], "x": [-0.125], "gap": [np.nan]})
    assert list(csv.reader(io.StringIO(to_csv(table)))) == [[f"'{name}", "x", "gap"], [f"'{name}", "-0.125", ""]]


def test_a_table_reads_short_and_saves_in_full_with_its_units_and_intervals():
    table = SHARE.column("Floor", [bl.Estimate(0.12345, 0.1, 0.15), None]) | information("bits").column(
        "I", [np.log(4), 0]
    )
    assert "12.3 (10.0–15.0)" in table_html(table)
    saved = pd.read_csv(io.StringIO(to_csv(table)))
    assert saved.iloc[0].to_dict() == pytest.approx(
        {"Floor (%)": 12.345, "Floor (%) low": 10, "Floor (%) high": 15, "I (bits)": 2}
    )
    assert saved.iloc[1].isna().tolist() == [True, True, True, False]


def test_a_view_takes_plotlys_own_figures_and_widgets():
    own, slider = px.line(x=pd.date_range("2020", periods=2), y=np.array([1, np.nan])), ipywidgets.IntSlider()
    view = View("", {"Mine": own, "A widget": slider})
    figure, widget = view.blocks("figures")
    assert json.loads(json.dumps(figure.figure, allow_nan=False))["data"][0]["y"] == [1, None]
    assert to_csv(figure.table).splitlines()[1].startswith(",2020-01-01")
    assert widget.widget is slider
    assert view.figure("Mine") is own
    with pytest.raises(bl.InputError, match="choose among 'Mine'"):
        view.figure("A widget")


def test_a_figure_of_bare_numbers_exports_them_under_their_own_names():
    traces = [style.line([0.1, 0.2], [1, 0], "a<b", 0), style.label(0, 0, "not data", 0)]
    (block,) = View("", {"": style.figure(traces, style.error_axis(), style.rate_axis("nats"))}).blocks("figures")
    text = to_csv(block.table)
    assert text.splitlines() == ["series,x: Error (share of 1),y: Information (nats)", "a<b,0.1,1", "a<b,0.2,0"]


def test_percentages_and_intervals_are_never_parted_and_text_stays_text():
    kept = '<span style="white-space:nowrap">{}</span>'.format
    shown = paragraphs_html("<b> errs 13.5 %, over 13.1 % (11.2–15.6 %).")
    assert shown == f"<p>&lt;b&gt; errs {kept('13.5 %')}, over {kept('13.1 % (11.2–15.6 %)')}.</p>"
    assert f"<td>{kept('19.6 (17.4–22.0)')}</td>" in table_html({"Floor": ["19.6 (17.4–22.0)"]})
