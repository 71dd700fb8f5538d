"""The kernel's side of an upload, driven by the messages that a browser sends."""

import gzip
import html
import json
import os
import sys

import numpy as np
import pandas as pd
import pytest

from boundlib import analyze
from boundlib.dashboard.state import State
from boundlib.dashboard.strip import ReportButton
from boundlib.dashboard.upload import Upload, upload_section
from boundlib.dashboard.upload_predictions import PredictionsDrop
from boundlib.data import limits

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["a", "b"]).assign(label=["x", "y"] * 40)
CSV = TABLE.to_csv(index=False).encode()
GUESSES = b"guess\n" + b"x\n" * 80


def send(widget, message, *buffers):
    widget._receive(widget, dict(message), list(buffers))


def upload(widget, files):
    stream = json.dumps([[name, len(data)] for name, data in files.items()]).encode() + b"\n" + b"".join(files.values())
    send(widget, {"do": "begin", "ticket": "t", "size": len(stream)})
    for start in range(0, len(stream), 1000):
        send(widget, {"do": "piece", "ticket": "t"}, stream[start : start + 1000])
    widget.wait()


def do(widget, what, **message):
    send(widget, {"do": what} | message)
    widget.wait()


def analyse(widget, **choices):
    do(widget, "analyse", choices={"label": "label", "group": ""} | choices, embed=False, rows_are="")


def analysed(state):
    widget = Upload(state)
    upload(widget, {"data.csv": CSV})
    analyse(widget)
    return widget


def test_nothing_is_written_to_disk():
    written, watching = [], [True]

    def watch(event, details):
        if watching and event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
            written.append(details[0])

    analysed(State())  # compiled code is cached on disk the first time
    sys.addaudithook(watch)
    state = State()
    analysed(state)
    upload(PredictionsDrop(state), {"folder/model.csv": GUESSES})
    watching.clear()
    assert (state.study.rows, list(state.classifiers), written) == (80, ["model"], [])


def test_failures_change_neither_the_form_nor_the_study():
    state = State()
    widget = analysed(state)
    before = state.study, widget.form
    with pytest.raises(ValueError, match=r"model\.pkl"):
        upload(widget, {"model.pkl": b"\x80\x04."})
    do(widget, "remove", names=["model.pkl"])
    with pytest.raises(ValueError, match="80"):
        upload(PredictionsDrop(state), {"short.csv": b"guess\nx\ny\nx\n"})
    send(widget, {"do": "begin", "ticket": "big", "size": 2 * limits.UPLOAD.most * limits.MEGABYTE})
    send(widget, {"do": "piece", "ticket": "big"}, b"ignored")
    assert "500 MB" in widget.status["error"]
    assert (state.study, widget.form, state.classifiers) == (*before, {})


def test_an_earlier_result_is_marked_until_the_new_files_are_analysed():
    widget, result = upload_section(state := State()).children
    marks = []
    for name in ("<old>.csv", "new.csv"):
        do(widget, "remove", names=widget.names)
        upload(widget, {name: CSV})
        marks.append(result.children[0].value)
        analyse(widget, keep=["a"])
    assert (marks[0], result.children[0].value, state.study.data.keep) == ("", "", ("a",))
    assert "still about &lt;old&gt;.csv" in marks[1]
    do(widget, "change")
    assert "Earlier result" in result.children[0].value


def test_a_cancelled_upload_is_forgotten():
    widget = Upload(State())
    send(widget, {"do": "begin", "ticket": "t", "size": 5000})
    send(widget, {"do": "piece", "ticket": "t"}, b"[")
    send(widget, {"do": "cancel"})
    assert widget.status == {"cancelled": True}
    upload(widget, {"a.csv": CSV, "b.csv": CSV})
    assert [column["name"] for column in widget.form["columns"]][:2] == ["a: a", "a: b"]


def test_the_form_offers_the_evident_label_and_key():
    table, widget = TABLE.assign(id=range(80)), Upload(State())
    parts = {"a.csv": table[["id", "a", "label"]], "b.csv": table[["id", "b"]][::-1]}
    upload(widget, {name: part.to_csv(index=False).encode() for name, part in parts.items()})
    assert (widget.form["label"], widget.form["key"]) == ("label", "id")


def test_a_later_file_joins_the_earlier_ones_and_replaces_none():
    widget = Upload(State())
    upload(widget, {"data.csv": CSV})
    do(widget, "read", reading={"join": "stack"})
    upload(widget, {"data.csv": CSV})
    assert widget.names == ["data.csv"]
    upload(widget, {"data.csv": TABLE.assign(a=TABLE["a"] + 1, b=-TABLE["b"]).to_csv(index=False).encode()})
    assert widget.names == ["data.csv", "data (2).csv"]
    analyse(widget)
    assert widget.state.study.rows == 160


def test_predictions_outlast_a_namesake_and_a_new_analysis():
    state = State()
    widget, drop = analysed(state), PredictionsDrop(state)
    upload(drop, {"model.csv": GUESSES})
    upload(drop, {"model.csv": TABLE["label"].rename("guess").to_csv(index=False).encode()})
    analyse(widget, ignore=["b"])
    errors = {name: state.study.redundancy(each).error.value for name, each in state.classifiers.items()}
    assert errors == {"model": 0.5, "model (2)": 0}

    do(widget, "remove", names=["data.csv"])
    upload(widget, {"half.csv": TABLE[:40].to_csv(index=False).encode()})
    analyse(widget)
    assert (list(state.classifiers), drop.names) == ([], ["model.csv", "model (2).csv"])
    assert "model.csv is set aside" in drop.notes[0]
    do(drop, "remove", names=["model.csv"])
    do(widget, "remove", names=["half.csv"])
    upload(widget, {"data.csv": CSV})
    analyse(widget)
    assert drop.names == list(state.classifiers) == ["model (2)"]


def test_columns_with_commas_in_their_names_make_sources():
    widget = Upload(State())
    upload(widget, {"units.csv": TABLE.rename(columns={"a": "CRP, mg/l", "b": "Temp, C"}).to_csv(index=False).encode()})
    analyse(widget, sources={"blood": ["CRP, mg/l"], "bedside": ["Temp, C"]})
    assert widget.state.study.names == ("blood", "bedside")


def test_the_count_and_the_tick_box_reach_the_analysis(monkeypatch):
    calls = []
    monkeypatch.setattr(
        "boundlib.dashboard.upload.analyze", lambda data, **options: calls.append(options) or analyze(data)
    )
    widget = Upload(State())
    upload(widget, {"counts.csv.gz": gzip.compress(b"sign,label,times\nup,x,45\nup,y,5\ndown,x,5\ndown,y,45\n")})
    do(widget, "analyse", choices={"label": "label", "count": "times"}, embed="any/model", rows_are="independent")
    assert (widget.state.study.rows, calls[0]["embed"], calls[0]["rows_are"]) == (100, True, "independent")
    assert widget.state.study.floor().value == pytest.approx(0.1, abs=0.01)


def test_the_report_says_how_uploaded_predictions_were_read():
    state = State()
    analysed(state)
    upload(PredictionsDrop(state), {"model.csv": TABLE[["label"]].assign(guess="x").to_csv(index=False).encode()})
    report = html.unescape(ReportButton(state)._report(lambda share, text: None))
    assert state.classifiers.notes
    assert all(note in report for note in state.classifiers.notes)
    assert "bl.read_predictions('model.csv'" in report
