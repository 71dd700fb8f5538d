import threading
import time

import pytest

from boundlib.dashboard import Button, Choice, Panel, Slider, State, Steps, Ticks, Toggle
from boundlib.dashboard.widgets import Job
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
    panel = Panel(lambda study, name: View(name), lambda study: [Choice("name", "", study[0], study)], state=state).set(
        name="b"
    )
    assert panel.status == {"waiting": True}
    state.use(["a", "b"])
    assert panel.wait().answer == "b"
    state.use(["c", "b"])
    assert panel.wait().answer == "c"


def test_a_failed_job_delivers_nothing():
    def fail(progress):
        raise ValueError("the file is empty")

    job, results = Job(), []
    job.start(fail, results.append)
    with pytest.raises(ValueError, match="empty"):
        job.wait()
    assert (results, job.status) == ([], {"error": "The file is empty"})
