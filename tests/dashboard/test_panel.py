import re
import threading
import time

import ipywidgets
import pytest

from boundlib.dashboard import Button, Choice, Panel, Slider, State, Steps, Ticks, Toggle
from boundlib.dashboard.widgets import Job
from boundlib.dashboard.worker import Worker
from boundlib.errors import InputError, Option
from boundlib.plots.view import View

LEVEL = [Slider("level", "Level", 0, 0, 100)]


@pytest.mark.parametrize(
    ("control", "sent", "kept"),
    [
        (Slider("n", "", 4, 2, 32), 10**9, 32),
        (Slider("n", "", 4, 2, 32), "7.2", 7),
        (Slider("n", "", 4, 2, 32), "nan", 4),
        (Slider("n", "", 0.5, 0, 1, 0.01), ["x"], 0.5),
        (Choice("n", "", "a", {"a": "A", "b": "B"}), "c", "a"),
        (Steps("n", "", 1.0, [1e-5, 1.0]), "0.00001", 1e-5),
        (Ticks("n", "", ["a"], ["a", "b", "c"]), ["c", "z", "b"], ("b", "c")),
        (Ticks("n", "", ["a"], ["a", "b"]), [], ("a",)),
        (Ticks("n", "", ["a"], ["a", "b"]), "b", ("b",)),
        (Toggle("n", "", True), "false", False),
        (Button("n", ""), "3", 3),
    ],
)
def test_controls_keep_only_values_that_they_offer(control, sent, kept):
    assert control.clean(sent) == kept
    assert type(control.clean(sent)) is type(kept)


def test_stale_settings_are_skipped():
    started, release, drawn = threading.Event(), threading.Event(), []

    def draw(level):
        started.set()
        release.wait()
        drawn.append(level)
        return View(str(level))

    panel = Panel(draw, LEVEL)
    started.wait()
    for level in range(1, 51):
        panel.set(level=level)
    release.set()
    assert panel.wait().answer == "50"
    assert drawn == [0, 50]


@pytest.fixture
def endless():
    """A panel in the middle of work that never ends by itself."""
    started = threading.Event()

    def draw(level, progress):
        while level == 1:
            started.set()
            progress(0.5, "Refitting")
            time.sleep(0.001)
        return View(str(level))

    panel = Panel(draw, LEVEL)
    panel.wait()
    panel.set(level=1)
    started.wait()
    return panel


def test_a_new_setting_stops_slow_work(endless):
    assert endless.set(level=2).wait().answer == "2"
    assert endless.status == {}


def test_cancelling_keeps_the_last_result(endless):
    endless._on_cancel()
    assert endless.wait().answer == "0"
    assert endless.status == {"cancelled": True}


def test_an_error_is_a_message_until_the_next_good_setting():
    panel = Panel(lambda level: View(str(1 / level)), LEVEL)
    with pytest.raises(ZeroDivisionError):
        panel.wait()
    assert "division by zero" in panel.status["error"]
    assert panel.set(level=4).wait().answer == "0.25"
    assert panel.status == {}


def test_a_hidden_panel_draws_only_when_shown_again():
    state = State()
    panel = Panel(lambda unit: View(unit), state=state)
    panel._on_visible(False)
    state.unit = "nats"
    assert panel.wait().answer == "bits"
    panel._on_visible(True)
    assert panel.wait().answer == "nats"


def test_settings_wait_for_the_first_study_and_go_with_it():
    state = State()
    panel = Panel(lambda study, name: View(name), lambda study: [Choice("name", "", study[0], study)], state=state)
    panel._on_set({"name": "b"}, turn=1)
    assert panel.status == {"waiting": True}
    state.use(["a", "b"])
    assert panel.wait().answer == "b"
    state.use(["c", "b"])
    assert panel.wait().answer == "c"


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("the file is empty"), "^The file is empty$"),
        (InputError("say so with ", Option("join", "stack")), "“The files hold: parts of one table”$"),
        (ValueError("operands could not be broadcast"), "no fault of your data .*ValueError: operands"),
        (SystemExit(3), "no fault of your data .*SystemExit"),
    ],
)
def test_a_failed_job_delivers_nothing_and_blames_the_visitor_only_for_an_input_error(error, message):
    def fail(progress):
        raise error

    job, results = Job(), []
    job.start(fail, results.append)
    with pytest.raises(type(error)):
        job.wait()
    assert not results
    assert re.search(message, job.status["error"])


def test_a_worker_that_cannot_reach_the_page_says_so_and_goes_on(caplog):
    def report(status):
        if threading.current_thread() is not threading.main_thread():
            raise LookupError("shell_parent")

    worker, results = Worker(report), []
    for number in (1, 2):
        worker.start(lambda progress, number=number: number, results.append)
        with pytest.raises(LookupError):
            worker.wait()
    assert results == [1, 2]
    assert "cannot be reached" in caplog.text


def plain_panel():
    widgets = {
        "k": ipywidgets.IntSlider(2, min=1, max=5),
        "rule": ipywidgets.Dropdown(options={"least": min, "most": max}),
        "span": ipywidgets.FloatRangeSlider(value=(0, 1), max=9),
        "parts": ipywidgets.SelectMultiple(options=[1, 2, 3], value=[1]),
        "flag": ipywidgets.Checkbox(False),
        "word": ipywidgets.Text("a"),
    }
    panel = Panel(lambda **settings: View(""), widgets | {"level": LEVEL[0]}, name="own")
    return panel, widgets


def test_ipywidgets_move_the_panel_and_a_link_moves_them():
    panel, widgets = plain_panel()
    panel._on_open("")
    chosen = {"k": 4, "rule": max, "span": (2.5, 7.0), "parts": (3,), "flag": True, "word": "12"}
    for name, value in chosen.items():
        widgets[name].value = value
    panel.set(level=9).wait()
    assert panel.settings == chosen | {"level": 9}

    again, others = plain_panel()
    again._on_open(panel.address["query"])
    again.wait()
    assert again.settings == panel.settings
    assert {name: widget.value for name, widget in others.items()} == chosen


def test_an_ipywidget_keeps_its_limits_whatever_a_link_or_a_browser_says():
    panel, widgets = plain_panel()
    panel._on_open("?own.k=oops&own.rule=eval&own.span=7&own.parts=9&own.flag=[")
    panel.wait()
    assert panel.address["query"] == ""
    widgets["k"].set_state({"max": 10**9, "value": 10**9})
    panel.wait()
    assert panel.settings["k"] == 5
    with pytest.raises(InputError, match="'k' is no widget with a value"):
        Panel(View, {"k": 3})
