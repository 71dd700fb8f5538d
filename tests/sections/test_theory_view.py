import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundlib as bl
from boundlib.answers.theory import CHANNELS, MOST_CLASSES, crossing, theory_view
from boundlib.dashboard.theory import SCENARIOS


def traces(view):
    return {trace.get("name"): trace for trace in view.figures["Information against error"]["data"]}


def test_without_noise_all_three_curves_coincide():
    view = theory_view("noiseless", 5, unit="nats")
    assert "All three curves coincide" in view.answer
    for name in ("Exact curve", "Closed form", "Shannon's bound"):
        trace = traces(view)[name]
        assert trace["y"] == pytest.approx(bl.shannon_bound(trace["x"], [0.2] * 5), abs=1e-7)


def test_the_crossing_ends_where_the_curves_meet():
    channel = bl.Channel.from_likelihood([[1, 0], [0, 1], [0, 1]])
    form = channel.closed_form(channel.bayes_error)
    low, high = crossing(channel, channel.curve(48), form)
    assert low == pytest.approx(1 / 3, abs=2e-3)
    assert form.rate(high - 1e-3) > channel.rate(high - 1e-3)
    assert form.rate(high + 1e-3) < channel.rate(high + 1e-3)


def test_no_crossing_is_claimed_where_the_formula_holds():
    assert "valid bound" in theory_view("symmetric", 4, 0.2, start="bayes").answer


def test_a_negative_root_is_said():
    assert "-0.0860" in theory_view("noiseless", priors="0.5, 0.3, 0.2").notes[0]


def test_the_reading_matches_the_reference_values():
    table = theory_view("symmetric", 2, 0.1, error=0.2, unit="nats").details["The three curves at one error"]
    assert list(table.values())[1] == ["0.3164 nats", "out of reach", "0.1927 nats"]


def test_priors_may_be_fractions():
    assert theory_view(priors="1/3 2/3").figures == theory_view(priors="1 2").figures


@pytest.mark.parametrize("priors", ["1", "1/0 1", "a b", "1 0", "-1 2", "nan 1", "1 " * 33])
def test_bad_priors_are_refused(priors):
    with pytest.raises(ValueError, match="positive priors"):
        theory_view(priors=priors)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_show_as_python_reproduces_the_view(scenario):
    view, names = theory_view(**SCENARIOS[scenario], unit="nats"), {}
    exec(view.code, names)
    assert traces(view)["Exact curve"]["y"][0] == pytest.approx(names["channel"].curve().rate[0], abs=1e-4)
    assert traces(view)["Closed form"]["x"][0] == pytest.approx(names["form"].error_min, abs=1e-4)


@settings(max_examples=80)
@given(
    st.sampled_from(list(CHANNELS)),
    st.integers(2, MOST_CLASSES),
    st.sampled_from([0, 0.01, 0.3, 0.5, 0.75, 1]),
    st.sampled_from([0.1, 0.5, 2]),
    st.sampled_from([1, 1.1, 20]),
    st.sampled_from(["root", "bayes"]),
)
def test_every_setting_draws_within_the_same_axes(channel, classes, noise, spread, imbalance, start):
    view = theory_view(channel, classes, noise, spread, imbalance, start=start)
    json.dumps(view.figures, allow_nan=False)
    layout, exact = view.figures["Information against error"]["layout"], traces(view)["Exact curve"]
    assert np.max(exact["x"]) <= layout["xaxis"]["range"][1]
    assert np.max(exact["y"]) <= layout["yaxis"]["range"][1]
    assert layout == theory_view("noiseless", classes).figures["Information against error"]["layout"]
