import gc
import math
import weakref

import numpy as np
import pandas as pd
import pytest

import boundlib as bl
from boundlib.answers.labels import labels_view
from boundlib.answers.sources import sources_view
from boundlib.answers.subgroups import highest_floors, subgroups_view
from boundlib.answers.verdict import show_study, task
from boundlib.plots import marks, style
from boundlib.plots.names import source_sets, ticks
from boundlib.plots.style import percent


def test_the_sentence_and_the_figures_hold_the_studys_numbers(made, trace):
    study = made("iris")
    view, floor = sources_view(study, "petal", unit="nats"), study.floor("petal")
    for words in percent(floor.value), percent(floor.high), f"{study.information('petal').value:.2f}":
        assert words in view.answer
    assert study.verdict("petal").detail in repr(view)
    dots, table = trace(view, "floor of each source", "Floor"), study.table()
    assert dots["x"] == table["floor"].tolist()
    assert np.add(dots["x"], dots["error_x"]["array"]) == pytest.approx(table["floor high"].tolist())
    assert np.subtract(dots["x"], dots["error_x"]["arrayminus"]) == pytest.approx(
        [
            0 if study.verdict(*each).kind == "unproven" else study.floor(*each).low
            for each in source_sets(study.names).values()
        ]
    )
    assert trace(view, "more rows", "Pooled model")["y"] == study.learning_curve("petal").error.tolist()


def test_the_view_opens_on_the_first_source_that_informs(made):
    study = made("hostile")
    said = repr(sources_view(study))
    assert study.information(study.names[0]).value == 0  # so the view opens on the next
    assert f"{100 * study.floor(study.names[1]).high:.1f} %" in said


def test_short_names_keep_their_start_unless_only_the_end_differs():
    names = ["Bearing wear (outer race)", "vibration_sensor_2025", "vibration_sensor_2026"]
    assert ticks(names, 14) == ["Bearing wear…", "vibration…2025", "vibration…2026"]


@pytest.mark.parametrize("floor", np.linspace(0.02, 0.98, 12))
def test_a_long_label_stays_inside_the_plot_and_off_its_curve(floor):
    upright = style.line([floor, floor], [0, 1], "", 0)
    label = marks.direct_labels([marks.Label("long " * 9, 0, floor, 0.5)], [upright], 1, 1)[1]
    width = 0.021 * (len(label["text"][0]) - 1)
    start = label["x"][0] - width * (label["textposition"] == ["middle left"])
    assert 0 <= start <= 1.02 - width
    assert not start < floor < start + width


def test_a_floor_is_called_unavoidable_only_where_the_data_is_the_limit(study):
    for title, names in source_sets(study.names).items():
        earned = study.verdict(*names).kind == "data" and study.floor(*names).low > 0
        assert ("unavoidable" in repr(sources_view(study, title))) == earned


def test_an_unproven_floor_has_no_lower_end_anywhere(made, trace):
    study = made("pure noise")
    view = sources_view(study)
    assert study.verdict().kind == "unproven"
    assert f"is at most {100 * study.floor().high:.1f} %" in repr(view)
    assert trace(view, "floor of each source", "Floor")["error_x"]["arrayminus"] == [study.floor().value]
    assert view.details["Every source, as given"]["Floor (%)"][0].low == 0


def test_a_source_called_all_together_hides_no_row(trace):
    labels = np.arange(80) % 2
    study = bl.analyze({"all together": np.random.default_rng(0).normal(labels), "b": labels}, labels)
    floors = trace(sources_view(study), "floor of each source", "Floor")["x"]
    assert floors == [study.floor("all together").value, study.floor("b").value, study.floor().value]


def test_the_projection_has_its_band(made, trace):
    study = made("iris")
    view = sources_view(study, "sepal")
    ahead, band = trace(view, "more rows", "If the trend holds"), trace(view, "more rows", "The projection's band")
    low, high = study.learning_curve("sepal").band(np.array(ahead["x"]))
    assert band["y"] == pytest.approx([*low, *high[::-1]])


def test_the_hardest_subgroup_is_found_unasked(made, trace):
    view = subgroups_view(made("clinic"), by="region")
    assert "highest where region is south" in repr(view)
    assert trace(view, "floor by", "Floor")["x"] == made("clinic").floors_by("region")["floor"].tolist()
    tops = subgroups_view(made("clinic")).tables["The hardest subgroup of each column"]
    assert dict(zip(tops["Column"], tops["Subgroup"], strict=True))["region"] == "south"
    assert tops["Column"][0] != "mood"


def test_unasked_subgroups_leave_out_an_ignored_leak_and_claim_no_chance_difference():
    rng = np.random.default_rng(0)
    labels = rng.random(600) < 0.2
    table = pd.DataFrame({"x": rng.normal(labels), "site": np.where(np.arange(600) < 540, "big", "small")})
    file = bl.File("sites.csv", table.assign(fee=9 * labels, label=labels).to_csv(index=False).encode())
    study = bl.analyze(bl.load(file, ignore="fee"))
    assert "Left out 'fee', as asked." in study.notes
    tops = highest_floors(study)
    assert sorted(tops.index) == ["site", "x"]
    assert tops.loc["site", "subgroup"] == study.floors_by("site").index[0]
    assert "first row of data is row 0" in repr(labels_view(study))
    blind = bl.analyze(table, labels, ignore=["x"])
    assert repr(subgroups_view(blind)).startswith("No subgroup has a clearly higher floor")


def test_subgroups_by_a_column_called_zero_name_no_excess_that_may_be_nothing():
    labels = np.arange(400) % 2
    study = bl.analyze(pd.DataFrame(np.random.default_rng(0).normal([0, 2] * labels[:, None])), labels)
    said = repr(subgroups_view(study, {"perfect": labels}, by=0))
    assert said.startswith("The floor is highest where 0 is")
    assert "furthest" not in said
    assert "furthest" in repr(subgroups_view(study, {"idle": 0 * labels}, by=0))


def test_no_label_lies_on_a_whisker():
    line = style.line([0.5, 0.5], [0.5, 0], "Curve", "exact", error_x=marks.whiskers([bl.Estimate(0.5, 0.1, 0.9)]))
    label = marks.direct_labels([marks.Label("Pooled model", 0, 0.5, 0.5)], [line], 1, 1)[1]
    assert abs(label["y"][0] - 0.5) > 0.03


def test_the_measure_is_stated_in_words(made):
    said = task(made("clinic").with_loss({"ill": 20}).with_prior({"ill": 0.02}))
    assert "A mistake costs 1, but 20 for taking 'ill' for 'healthy'." in said
    assert "98 % 'healthy', 2 % 'ill'" in said


def test_flipped_labels_head_the_list():
    truth = np.arange(400) % 2
    flipped = np.arange(400) % 41 == 0
    study = bl.analyze(np.random.default_rng(0).normal(8 * truth), truth ^ flipped)
    assert sorted(labels_view(study).tables["The likeliest wrong labels"]["Row"]) == np.flatnonzero(flipped).tolist()


def test_each_drawn_curve_is_its_sources_exact_curve(made, trace):
    study = made("simulated")
    view = sources_view(study)
    for title, names in source_sets(study.names).items():
        curve, channel = trace(view, "against error", title), study.channel(*names)
        assert curve["x"][0] == pytest.approx(study.floor(*names).value, abs=1e-9)
        assert curve["y"][1:] == pytest.approx(channel.rate(curve["x"][1:]) / math.log(2), abs=2e-3)


def test_the_confusions_of_a_class_add_up_to_its_floor(made, trace):
    study = made("iris")
    cells = np.array(trace(sources_view(study, "sepal"), "are confused", "Confusions")["z"], float)
    assert np.nansum(cells, axis=1) == pytest.approx(study.class_floors("sepal")["floor"].tolist(), abs=1e-4)


def test_among_many_classes_the_worst_pair_is_shown(made, trace):
    study = made("many classes")
    shown, worst = trace(sources_view(study), "are confused", "Confusions")["x"], study.confused_pairs().iloc[0]
    assert len(shown) == 12
    assert {str(worst["class"]), str(worst["confused with"])} <= set(shown)


def test_priors_move_the_floor_as_they_do_for_two_gaussians(made, trace):
    """Means 2 apart and priors 10 to 1: the threshold lies ln(10)/2 past the middle."""
    shift = math.log(10) / 2
    truth = (10 * math.erfc((1 + shift) / math.sqrt(2)) + math.erfc((1 - shift) / math.sqrt(2))) / 22
    study = made("simulated")
    floor = trace(sources_view(study, odds=10), "floor of each source", "Floor")["x"][0]
    assert floor == pytest.approx(study.with_prior([10 / 11, 1 / 11]).floor("strong sensor").value, abs=0.002)
    assert floor == pytest.approx(truth, abs=0.01)


def test_noise_and_fewer_rows_refit_the_chosen_source_alone(made, trace):
    study = made("iris")
    view = sources_view(study, "petal", noise=1, share=0.5)
    refitted = study.degraded("petal", noise=1, rows=75).floor().value
    assert refitted > study.floor("petal").high
    expected = [study.floor("sepal").value, refitted, study.floor().value]
    assert trace(view, "floor of each source", "Floor")["x"] == expected
    assert trace(view, "floor of each source", "Before the change")["x"] == [None, study.floor("petal").value, None]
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


def test_a_study_shows_as_its_verdict_a_table_and_a_figure(study, monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda *parts: shown.extend(parts))
    show_study(study)
    shown.pop()._ipython_display_()
    html = "".join(getattr(each, "data", "") for each in shown)
    (figure,) = (each for each in shown if isinstance(each, style.Figure))
    assert study.verdict().headline[-9:] in html
    assert html.count("<tr>") - 1 == len(study.table()) == len(figure["data"][1]["x"])
    assert "<img" not in html
