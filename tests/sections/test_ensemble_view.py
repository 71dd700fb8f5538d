import re

import numpy as np
import pytest

import boundlib as bl
from boundlib.answers.ensemble import ensemble_view
from boundlib.answers.purchases import purchases_view
from boundlib.plots.style import percent

PAIR = "strong sensor", "weak sensor"


def test_the_sentence_sets_the_measured_gain_beside_that_of_independence(made):
    study = made("simulated")
    answer, gain = ensemble_view(study, PAIR).answer, study.gain("weak sensor", given=["strong sensor"])
    promised = study.floor("strong sensor").value - study.independent(*PAIR).bayes_error
    assert percent(study.floor(*PAIR).value) in answer
    assert "truly 11.1" in answer
    assert f"{100 * gain.value:.1f}\u00a0points</b> ({100 * gain.low:.1f}–{100 * gain.high:.1f})." in answer
    assert f"{100 * promised:.1f}\u00a0points</b>." in answer


@pytest.mark.parametrize(("order", "places"), [("listed", [0, 1, 2]), ("best", [0, 1, 2]), ("worst", [2, 1, 0])])
def test_the_steps_are_the_studys_chain(made, trace, order, places):
    study = made("simulated")
    names = [study.names[place] for place in places]
    view, chain = ensemble_view(study, order=order, unit="nats"), study.chain(*names)
    bars = trace(view, "chain rule", "Information added")
    assert bars["y"][:-1] == names
    assert bars["x"][:-1] == pytest.approx(chain["added"].tolist())
    assert bars["base"][1:] == pytest.approx(chain["information"].tolist())
    assert sum(bars["x"]) == pytest.approx(np.log(2), abs=1e-4)
    assert trace(view, "source by source", "Measured")["y"] == chain["floor"].tolist()
    products = [study.independent(*names[: count + 1]).bayes_error for count in range(3)]
    assert trace(view, "source by source", "If independent")["y"] == pytest.approx(products)
    assert trace(view, "source by source", "Best set")["y"] == study.best_subsets()["floor"].tolist()
    assert trace(view, "Shapley", "Shapley share")["x"] == sorted(study.shares()["information"], reverse=True)


def test_looks_are_the_channels_and_follow_the_square_root_law(made, trace):
    study = made("simulated")
    view = ensemble_view(study, ["strong sensor"], looks=4)
    floors = trace(view, "look by look", "strong sensor")["y"]
    assert floors[3] == pytest.approx(study.channel("strong sensor").looks(4).bayes_error)
    assert floors[3] == pytest.approx(0.02275, abs=0.005)  # Φ(−√4)
    assert trace(view, "against error", "4 looks")["x"][0] == pytest.approx(floors[3])
    assert percent(floors[3]) in view.answer


def test_a_copy_and_a_hidden_partner_are_told_apart():
    columns = np.random.default_rng(0).normal(size=(600, 2))
    labels = np.arange(600) % 2
    copies = bl.analyze(dict.fromkeys("ab", columns[:, 0] + 2 * labels), labels)
    assert "may be no gain at all" in ensemble_view(copies).answer
    assert "repeat each other" in ensemble_view(copies).answer
    partners = bl.analyze({"a": columns[:, 0], "b": columns[:, 1]}, columns.prod(1) > 0)
    assert "more together than apart" in ensemble_view(partners).answer


def test_sources_without_common_rows_are_never_called_measured(made):
    view = ensemble_view(made("unpaired"))
    assert "cannot be checked" in view.answer
    assert "easured" not in f"{view.answer}{view.tables}{[each['data'] for each in view.figures.values()]}"


@pytest.mark.parametrize(
    ("budget", "costs", "names"),
    [(0.7, "", PAIR), (0.5, "8 1 1", PAIR[1:]), (0.05, "1, 2; 3", PAIR[:1]), (0.5, "0 0 .5", PAIR)],
)
def test_a_budget_buys_the_best_set_or_shows_the_cheapest_source(made, budget, costs, names):
    study = made("simulated")
    assert (
        ensemble_view(study, by_budget=True, budget=budget, costs=costs).figures == ensemble_view(study, names).figures
    )


def test_a_budget_that_buys_nothing_says_so(made):
    assert "a budget of 0.15 buys no source" in ensemble_view(made("simulated"), by_budget=True, budget=0.05).answer


def test_what_to_buy_follows_the_prices_and_leaves_a_useless_source(made):
    for costs, order in ([1, 50, 1], "blood .* then scan"), ({"blood": 50, "scan": 1, "survey": 1}, "scan .* blood"):
        assert re.search(
            f"buy {order}.* no clear gain comes from 'survey'", repr(purchases_view(made("clinic"), costs))
        )


def test_many_sources_are_ranked_only_when_asked(made, trace):
    study = made("many sources")
    assert "ranked=True" in next(iter(ensemble_view(study).details.values()))
    shares = trace(ensemble_view(study, ranked=True, unit="nats"), "Shapley", "Shapley share")
    assert sum(shares["x"]) == pytest.approx(study.information().value)
    assert max(shares["error_x"]["array"]) > 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sources": ["stem"]}, "no source called 'stem'"),
        ({"order": "random"}, "choose among"),
        ({"looks": 0}, "looks"),
        ({"by_budget": True, "costs": "1"}, "give 2 costs"),
        ({"by_budget": True, "costs": "1 -1"}, "give 2 costs"),
        ({"costs": "1,200 800"}, "no commas inside"),
    ],
)
def test_a_bad_setting_is_named(made, settings, message):
    with pytest.raises(ValueError, match=message):
        ensemble_view(made("iris"), **settings)
