"""Gains, shares and best subsets, for paired and unpaired sources, and for votes."""

import itertools

import numpy as np
import pandas as pd
import pytest
from known import FLOOR, gaussians, holds
from scipy import stats

import boundlib as bl
from boundlib.study.shares import shapley

X, Y = gaussians(1000)
NOISE = np.random.default_rng(5).normal(size=(1000, 40))


def subsets(names):
    return [each for size in range(1, len(names) + 1) for each in itertools.combinations(names, size)]


@pytest.fixture(scope="module")
def sensors():
    return bl.analyze(bl.example("simulated"))


def test_every_set_of_sensors_has_its_true_floor(sensors):
    for names, truth in sensors.data.true_floors.items():
        assert holds(sensors.floor(*names), truth) and sensors.floor(*names).value == pytest.approx(truth, abs=0.02)
    gain = sensors.gain("weak sensor", given=["strong sensor"])
    assert holds(gain, FLOOR - stats.norm.cdf(-np.hypot(2, 1.4) / 2)) and gain.low > 0.02
    assert sensors.independent().bayes_error == pytest.approx(sensors.floor().value, abs=0.01)


def test_shares_chain_and_budgets_agree_with_the_floors(sensors):
    shares, whole = sensors.shares()["information"], sensors.information().value
    assert shares.sum() == pytest.approx(whole) == sensors.chain()["added"].sum()
    assert shares["strong sensor"] > shares["weak sensor"] > 0.1 > 0.005 > shares["broken sensor"]
    best = sensors.best_subsets()
    assert list(best["sources"][:2]) == [("strong sensor",), ("strong sensor", "weak sensor")]
    assert best["floor"][2] == sensors.floor("weak sensor", "strong sensor").value
    costs = {"strong sensor": 10, "weak sensor": 2, "broken sensor": 1}
    assert sensors.best_within(5, costs) == ("weak sensor",)
    with pytest.raises(ValueError, match="buys no source"):
        sensors.best_within(0.5, costs)
    with pytest.raises(ValueError, match="no source called 'radar'"):
        sensors.floor("radar")


@pytest.mark.parametrize("second", [X, 3 * X + 1, NOISE[:, :5], NOISE], ids=["copy", "rescaled", "noise", "wide noise"])
def test_a_copy_or_noise_gains_nothing(second):
    study = bl.analyze({"a": X, "b": second}, Y)
    for gain in study.gain("b", given=["a"]), study.information_gain("b", given=["a"]):
        assert gain.low == 0 and gain.value < 0.01


@pytest.mark.parametrize("others", [0, 2])
def test_sources_that_inform_only_together(others):
    sources = {f"s{k}": NOISE[:, 3 * k : 3 * k + 3] for k in range(2 + others)}
    study = bl.analyze(sources, (NOISE[:, 0] > 0) ^ (NOISE[:, 4] > 0))
    assert min(study.floor("s0").value, study.floor("s1").value) > 0.44
    assert max(study.floor("s0", "s1").value, study.floor().value) < 0.02
    assert study.gain("s1", given=["s0"]).low > 0.35
    assert study.shares()["share"][:2].tolist() == pytest.approx([0.5, 0.5], abs=0.03)


@pytest.mark.parametrize("count", [4, 8])
def test_adding_a_source_never_raises_the_floor(count):
    study = bl.analyze({f"s{k}": np.hstack([X, NOISE])[:400, k] for k in range(count)}, Y[:400])
    asked = subsets(study.names)
    asked = [asked[k] for k in np.random.default_rng(0).permutation(len(asked))[:60]]
    figures = {names: (study.floor(*names).value, study.information(*names).value) for names in asked}
    for part, whole in itertools.permutations(asked, 2):
        if set(part) < set(whole):
            assert figures[whole][0] <= figures[part][0] and figures[whole][1] >= figures[part][1]
    assert all(study.floor(*reversed(names)).value == figures[names][0] for names in asked)


def test_sampled_shares_of_a_game_with_a_known_answer():
    names = tuple("abcdefghij")
    table = shapley(
        names, lambda *given: ("a" in given and "b" in given) + 0.5 * ("c" in given), 20, 0, lambda *_: None
    )
    assert table["information"].tolist() == pytest.approx([0.5, 0.5, 0.5] + [0] * 7)


def test_gaps_in_one_source_leave_the_other_alone():
    rng = np.random.default_rng(0)
    second = NOISE[:, :5] + Y[:, None]
    holed = np.where((rng.random(second.shape) < 0.2) | (rng.random((1000, 1)) < 0.05), np.nan, second)
    study = bl.analyze({"a": X, "b": holed}, Y)
    assert study.floor("a") == bl.analyze(X, Y).floor()
    assert 0.13 < study.floor("b").value < 0.22 and "gaps" in study.notes[0]


def test_rows_copied_in_one_source_do_not_leak():
    rng = np.random.default_rng(0)
    labels = np.tile(rng.integers(2, size=200), 3)
    study = bl.analyze({"reused": np.tile(NOISE[:200, :8], (3, 1)), "fresh": NOISE[:600, 8:10]}, labels)
    assert study.floor("reused").value > 0.4


def test_sources_that_share_only_classes_are_multiplied():
    other, other_labels = gaussians(1500, seed=1)
    study = bl.analyze({"a": X, "b": other}, {"a": Y, "b": other_labels})
    assert not study.paired and holds(study.floor(), stats.norm.cdf(-np.sqrt(2)))
    assert study.floor().value == pytest.approx(study.channel("a").product(study.channel("b")).bayes_error, abs=0.002)
    assert study.gain("b").low > 0.04
    with pytest.raises(ValueError, match="share no rows"):
        study.redundancy(Y)
    with pytest.raises(ValueError, match="same classes"):
        bl.analyze({"a": X[:50], "b": X[:50]}, {"a": Y[:50], "b": Y[:50] + 1})


def test_votes_alone():
    rng = np.random.default_rng(0)
    truth = rng.dirichlet([0.4] * 3, 3000)
    floor = 1 - truth.max(1).mean()
    assert bl.analyze(bl.Votes(truth)).floor().value == pytest.approx(floor)
    counts = pd.DataFrame(rng.multinomial(7, truth), columns=["x", "y", "z"])
    study = bl.analyze(bl.Votes(counts))
    assert holds(study.floor(), floor) and study.classes == ("x", "y", "z")
    assert holds(study.information(), bl.Channel(truth).information)
    assert study.redundancy(["x"] * 3000).error.value == pytest.approx(2 / 3, abs=0.02)


def test_votes_are_calibrated_against_hard_labels():
    """The voters hedge far more than they need to."""
    shares = 0.3 + 0.4 * stats.logistic.cdf(X.sum(1) * 2 / np.sqrt(5) - 2)
    study = bl.analyze(bl.Votes(np.column_stack([shares, 1 - shares]), classes=[1, 0]), Y)
    assert holds(study.floor(), FLOOR)
