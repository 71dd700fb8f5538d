"""The kernel's side of an upload, driven by the messages that a browser sends."""

import json
import os
import sys

import numpy as np
import pandas as pd
import pytest

from boundlib.dashboard.state import State
from boundlib.dashboard.upload import Upload, upload_section
from boundlib.dashboard.upload_form import source_columns
from boundlib.dashboard.upload_predictions import PredictionsDrop
from boundlib.data import limits

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["a", "b"]).assign(label=["x", "y"] * 40)
CSV = TABLE.to_csv(index=False).encode()
ANSWER = {"do": "analyse", "label": "label", "group": "", "key": "", "runs": None, "kinds": []}


def send(widget, message, *buffers):
    widget._receive(widget, dict(message), list(buffers))


def upload(widget, files):
    stream = json.dumps([[name, len(data)] for name, data in files.items()]).encode() + b"\n" + b"".join(files.values())
    send(widget, {"do": "begin", "ticket": "t", "size": len(stream)})
    for start in range(0, len(stream), 1000):
        send(widget, {"do": "piece", "ticket": "t"}, stream[start : start + 1000])
    widget.wait()


def analysed(state):
    widget = Upload(state)
    upload(widget, {"data.csv": CSV})
    send(widget, ANSWER)
    widget.wait()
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
    upload(PredictionsDrop(state), {"folder/model.csv": b"guess\n" + b"x\n" * 80})
    watching.clear()
    assert (state.study.rows, list(state.classifiers), written) == (80, ["model"], [])


def test_failures_change_neither_the_form_nor_the_study():
    state = State()
    widget = analysed(state)
    before = state.study, widget.form
    with pytest.raises(ValueError, match="pickle"):
        upload(widget, {"model.pkl": b"\x80\x04."})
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
        upload(widget, {name: CSV})
        marks.append(result.children[0].value)
        send(widget, ANSWER | {"keep": "a"})
        widget.wait()
    assert (marks[0], result.children[0].value, state.study.data.keep) == ("", "", ("a",))
    assert "still about &lt;old&gt;.csv" in marks[1]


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


def test_long_runs_of_columns_become_ranges():
    names = [f"x{at}" for at in range(20)]
    assert source_columns(names, [["s", 0, 1], ["t", 2, 9], ["s", 10, 19]]) == {
        "s": ["x0", "x1", "x10:x19"],
        "t": ["x2:x9"],
    }
