import gc
import math
import weakref

import numpy as np
import pytest

import boundlib as bl
from boundlib.plots import marks
from boundlib.plots.memory import sketched_curve
from boundlib.plots.sources import sources_view
from boundlib.plots.study import study_bundle
from boundlib.plots.style import percent
from boundlib.plots.wording import source_sets, ticks
from boundlib.theory.curve import Curve


def test_the_sentence_and_the_figures_hold_the_studys_numbers(made, trace):
    study = made("iris")
    view, floor = sources_view(study, "petal", unit="nats"), study.floor("petal")
    for words in percent(floor.value), percent(floor.high), f"{study.information('petal').value:.2f}":
        assert words in view.answer
    assert study.verdict("petal").text in repr(view)
    dots, table = trace(view, "floor of each source", "Floor"), study.table()
    assert dots["x"] == table["floor"].tolist()
    assert np.add(dots["x"], dots["error_x"]["array"]) == pytest.approx(table["floor high"].tolist())
    assert np.subtract(dots["x"], dots["error_x"]["arrayminus"]) == pytest.approx(table["floor low"].tolist())
    assert trace(view, "more rows", "Pooled model")["y"] == study.learning_curve("petal").error.tolist()


def test_the_floor_is_an_error_rate_beside_that_of_guessing(made):
    study = made("hostile")
    said = repr(sources_view(study))
    assert study.information(study.names[0]).value == 0  # so the view opens on the next
    assert f"an error of about {100 * study.floor(study.names[1]).value:.1f} % is unavoidable" in said
    assert "always guessing the commonest class errs 15.0 %" in said


def test_short_names_keep_their_start_unless_only_the_end_differs():
    names = ["Bearing wear (outer race)", "vibration_sensor_2025", "vibration_sensor_2026"]
    assert ticks(names, 14) == ["Bearing wear…", "vibration…2025", "vibration…2026"]


@pytest.mark.parametrize("floor", np.linspace(0.02, 0.9, 12))
def test_a_long_label_stays_inside_the_plot_and_off_its_curve(floor):
    upright = Curve(np.array([floor, floor + 1e-6]), np.array([1.0, 0.0]), np.zeros(2))
    label = marks.curve_labels([("long " * 9, 0, upright)], "nats", 1, 1.1)[1]
    width = 0.025 * (len(label["text"][0]) - 1)
    start = label["x"][0] - width * (label["textposition"] == ["middle left"])
    assert -1e-9 <= start <= 1.051 - width
    assert not start < floor < start + width


def test_each_drawn_curve_is_its_sources_exact_curve(made, trace):
    study = made("simulated")
    view = sources_view(study)
    for title, names in source_sets(study).items():
        curve, channel = trace(view, "against error", title), study.channel(*names)
        assert curve["x"][0] == pytest.approx(study.floor(*names).value, abs=1e-9)
        assert curve["y"][1:] == pytest.approx(channel.rate(curve["x"][1:]) / math.log(2), abs=2e-3)


def test_the_confusions_of_a_class_add_up_to_its_floor(made, trace):
    study = made("iris")
    cells = np.array(trace(sources_view(study, "sepal"), "are confused", "")["z"], float)
    assert np.nansum(cells, axis=1) == pytest.approx(study.class_floors("sepal")["floor"].tolist(), abs=1e-4)


def test_among_many_classes_the_worst_pair_is_shown(made, trace):
    study = made("many classes")
    shown, worst = trace(sources_view(study), "are confused", "")["x"], study.confused_pairs().iloc[0]
    assert len(shown) == 12
    assert {str(worst["class"]), str(worst["confused with"])} <= set(shown)


def test_priors_move_the_floor_as_they_do_for_two_gaussians(made, trace):
    """Means 2 apart and priors 10 to 1: the threshold lies ln(10)/2 past the middle."""
    shift = math.log(10) / 2
    truth = (10 * math.erfc((1 + shift) / math.sqrt(2)) + math.erfc((1 - shift) / math.sqrt(2))) / 22
    study = made("simulated")
    floor = trace(sources_view(study, odds=10), "floor of each source", "Floor")["x"][0]
    assert floor == pytest.approx(study.channel("strong sensor").with_prior([10 / 11, 1 / 11]).bayes_error, abs=1e-4)
    assert floor == pytest.approx(truth, abs=0.01)


def test_noise_and_fewer_rows_refit_the_chosen_source_alone(made, trace):
    study = made("iris")
    view = sources_view(study, "petal", noise=1, share=0.5)
    refitted = study.degraded("petal", noise=1, rows=75).floor().value
    assert refitted > study.floor("petal").high
    expected = [study.floor("sepal").value, refitted, study.floor().value]
    assert trace(view, "floor of each source", "Floor")["x"] == expected
    assert trace(view, "floor of each source", "Before the change")["x"] == pytest.approx([study.floor("petal").value])
    assert sources_view(study, "petal", noise=1, share=0.5, resample=1).figures != view.figures


def test_a_remembered_refit_is_not_done_again_and_a_cancelled_one_is_not_remembered(made):
    study, said = made("iris"), []

    def cancel(share, text):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        sources_view(study, noise=0.7, progress=cancel)
    sources_view(study, noise=0.7, progress=lambda share, text: said.append(text))
    assert set(said) > {"Working out the curves"}
    said.clear()
    sources_view(study, noise=0.7, odds=3, progress=lambda share, text: said.append(text))
    assert set(said) == {"Working out the curves"}


def test_the_true_floor_is_drawn_only_where_it_still_holds(made, trace):
    study = made("simulated")
    stars = trace(sources_view(study), "floor of each source", "True floor")
    assert stars["x"][:3] == pytest.approx([0.158655, 0.241964, 0.5], abs=1e-6)
    assert "truly 15.9" in sources_view(study, share=0.1).answer
    assert "truly" not in sources_view(study, share=0.1, noise=1).answer + sources_view(study, odds=2).answer


def test_the_views_keep_no_study_alive():
    study = bl.analyze(np.random.default_rng(0).normal(size=(40, 1)), np.arange(40) % 2)
    sources_view(study, odds=2, share=0.999)
    gone = weakref.ref(study)
    del study
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"source": "stem"}, "no source called 'stem'"),
        ({"favoured": "rose"}, "no class called 'rose'"),
        ({"share": 0}, "above 0"),
        ({"odds": -1}, "positive"),
        ({"unit": "bytes"}, "'bits' or 'nats'"),
    ],
)
def test_a_bad_setting_is_named(made, settings, message):
    with pytest.raises(ValueError, match=message):
        sources_view(made("iris"), **settings)


def test_a_study_shows_as_a_table_and_a_figure(study):
    bundle = study_bundle(study)
    assert bundle["text/plain"] == repr(study)
    assert bundle["text/html"].count("<circle") == bundle["text/html"].count("<tr>") - 1 == len(study.table())
    assert percent(study.floor().value) in bundle["text/html"]
    assert "<img" not in bundle["text/html"]


@pytest.mark.parametrize("sureness", [3, 6, 12])
def test_the_sketch_for_very_many_classes_lies_just_over_the_exact_curve(sureness):
    scores = np.exp(2 * np.random.default_rng(0).normal(size=(600, 60)) + sureness * np.eye(60)[np.arange(600) % 60])
    channel = bl.Channel(scores / scores.sum(1, keepdims=True))
    sketch = sketched_curve(channel)
    above = sketch.rate - channel.rate(sketch.error)
    assert (above > -1e-8).all()
    assert (above <= np.minimum(sketch.gap, 0.01 * sketch.rate[0]) + 1e-8).all()
    exact = channel.curve()
    assert np.interp(exact.error, sketch.error, sketch.rate) == pytest.approx(exact.rate, abs=0.04 * exact.rate[0])
