"""The lower end needs evidence, and the verdict says only what was earned."""

import numpy as np
import pandas as pd
import pytest
from known import FLOOR, gaussians, holds, numbers
from scipy import stats
from scipy.special import ndtr
from sklearn.datasets import load_digits, load_wine
from sklearn.tree import DecisionTreeClassifier

import boundlib as bl
from boundlib.estimator import tuning
from boundlib.estimator.estimate import error_rate
from boundlib.estimator.learning import longest_fall, shortfall


def rare_and_separable(rng):
    labels = np.arange(1000) < 10
    x = rng.uniform(size=(1000, 5))
    x[:, :2] += 0.3 + labels[:, None] * 1.0
    return (x @ stats.ortho_group.rvs(5, random_state=rng), labels), 0.0


def three_rows_a_class(rng):
    means = 1.5 * rng.normal(size=(30, 6))
    labels = rng.integers(30, size=20_000)
    fresh = means[labels] + rng.normal(size=(20_000, 6))
    truth = np.mean((fresh @ means.T - np.square(means).sum(1) / 2).argmax(1) != labels)
    return (means.repeat(3, 0) + rng.normal(size=(90, 6)), np.arange(30).repeat(3)), truth


def five_groups(rng):
    groups = np.arange(5).repeat(80)
    labels = rng.integers(2, size=400)
    x = 0.7 * rng.normal(size=(5, 3))[groups] + 0.7 * rng.normal(size=(400, 3)) + np.outer(labels, [2, 0, 0])
    return (x, labels, groups), ndtr(-1 / np.hypot(0.7, 0.7))


def twenty_rows(rng):
    labels = np.arange(20) % 2
    return (rng.normal(size=(20, 3)) + np.outer(labels, [2, 0, 0]), labels), FLOOR


@pytest.mark.parametrize("make", [rare_and_separable, three_rows_a_class, five_groups, twenty_rows])
def test_the_interval_holds_on_little_data(make):
    cases = [make(np.random.default_rng(seed)) for seed in range(20)]
    assert sum(holds(bl.analyze(*data).floor(), truth) for data, truth in cases) >= 19


def test_a_falling_curve_gives_a_distant_lower_end_and_a_band():
    x, y = load_digits(return_X_y=True)
    reached = bl.analyze(x, y).reached().value
    for seed in range(3):
        rows = np.random.default_rng(seed).permutation(len(y))[:200]
        pilot = bl.analyze(x[rows], y[rows])
        low, high = pilot.learning_curve().band(len(y))
        assert pilot.verdict().kind == "rows" and pilot.floor().low <= low <= reached <= high < pilot.reached().high


def test_pilots_of_a_real_table(shared):
    table = pd.read_csv(shared / "real" / "phoneme.csv.gz")
    pilots = [table.sample(1000, random_state=seed) for seed in range(20)]
    assert sum(bl.analyze(each.iloc[:, :-1], each["class"]).floor().low > 0.088 for each in pilots) <= 1


def test_a_pattern_that_no_model_finds_is_unproven():
    numbers = np.random.default_rng(0).integers(10**6, size=1500)
    verdict = bl.analyze(numbers, numbers % 7 < 3).verdict()
    assert verdict.kind == "unproven" and verdict.text.startswith("At most") and "unavoidable" not in verdict.text


def reviews(rng, rows):
    hint = rng.integers(2, size=rows)
    filler = (" ".join(rng.choice(["plot", "cast", "sets", "pace", "tone", "cuts", "song"], 7)) for _ in hint)
    return [f"{words} {['dull', 'superb'][each]}" for words, each in zip(filler, hint, strict=True)], hint


def test_text_has_no_lower_end_but_from_equal_texts():
    rng = np.random.default_rng(0)
    texts, hint = reviews(rng, 600)
    study = bl.analyze(texts, hint ^ (rng.random(600) < 0.1))
    assert study.verdict().kind == "unproven" and study.floor().low < 0.005 and "embed" in study.verdict().text
    assert study.reached().value == pytest.approx(0.1, abs=0.03)
    rows = rng.integers(40, size=2000)
    rated = bl.analyze(np.array(texts)[rows], hint[rows] ^ (rng.random(2000) < 0.1), rows_are="independent")
    assert rated.verdict().kind == "data" and 0.07 < rated.floor().low < 0.1


def test_equal_rows_with_different_labels_hold_the_lower_end_up():
    rng = np.random.default_rng(0)
    answers = rng.integers(2, size=(3000, 8))
    labels = rng.integers(2, size=256)[answers @ 2 ** np.arange(8)] ^ (rng.random(3000) < 0.2)
    study = bl.analyze(answers, labels, rows_are="independent")
    assert study.learning_curve().error[0] > 0.27 and 0.17 < study.floor().low < 0.2


def test_pairs_of_many_valued_categories_are_learned():
    rng = np.random.default_rng(0)
    first, second = rng.integers(30, size=(2, 6000))
    table = pd.DataFrame({"from": first, "to": second}).map("port-{}".format).assign(size=rng.normal(size=6000))
    study = bl.analyze(table, rng.integers(2, size=(30, 30))[first, second])
    assert study.questions == () and study.reached().value < 0.02


@pytest.mark.parametrize("falling", [True, False])
def test_all_rows_are_used_only_while_the_curve_falls(monkeypatch, falling):
    monkeypatch.setattr(tuning, "FIRST_ROWS", 2000)
    monkeypatch.setattr(tuning, "RACE_TRAINING", 1000)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(15_000, 6))
    score = (
        np.sin(x @ rng.normal(0, 0.7, (6, 20))) @ rng.normal(size=20) if falling else x[:, 0] + rng.normal(size=15_000)
    )
    study = bl.analyze(x, (score > 0) ^ (rng.random(15_000) < 0.05))
    assert study.learning_curve().rows[-1] == (15_000 if falling else 2500)
    assert holds(study.floor(), 0.05 if falling else 0.275) and study.verdict().kind == ("rows" if falling else "data")


def test_a_tiny_floor_is_as_good_as_solved():
    x, y = gaussians(3000)
    verdict = bl.analyze(x + 1.7 * y[:, None], y).verdict()
    assert verdict.kind == "data" and "solved" in verdict.text and "another source" not in verdict.text


@pytest.mark.parametrize("classes", [2, 3])
def test_even_classes_that_one_column_names_exactly_have_no_error(classes):
    labels = np.arange(1500) % classes
    assert bl.analyze(np.array([*"abc"])[labels], labels).reached().value == 0


def test_wide_intervals_are_not_called_the_datas_limit():
    votes = np.random.default_rng(0).multinomial(3, [0.6, 0.4], 40)
    assert bl.analyze(bl.Votes(votes)).verdict().kind == "rows"
    verdict = bl.analyze(bl.example("penguins")).redundancy(DecisionTreeClassifier(max_depth=16)).verdict
    assert verdict.kind != "data" and "another source" not in verdict.text


def test_renaming_classes_and_columns_changes_nothing():
    table, labels = load_wine(return_X_y=True, as_frame=True)
    renamed = labels.map(dict(zip(labels.unique(), ["zebra", "ant", "moth"], strict=True)))
    first, second = bl.analyze(table, labels), bl.analyze(table.add_prefix("z_"), renamed)
    assert (first.floor(), first.information()) == (second.floor(), second.information())
    assert (first.posterior().iloc[:, 0] == second.posterior()["zebra"]).all()


def test_the_extrapolations_are_exact_for_their_laws():
    rows = np.array([400, 200, 100])
    assert shortfall(0.1 + 8 / rows, 1) == pytest.approx(8 / 400) and shortfall([0.1, 0.1, 0.5], 1) == 0
    for parametric, law in (0, tuning.FLEXIBLE_LAW), (1, tuning.PLAIN_LAW):
        losses = np.tile(0.1 + rows[:, None] ** -law, 50)
        assert longest_fall(losses, np.arange(50), parametric) == pytest.approx((400**-law, 0))


def test_the_error_rates_interval_is_wilsons():
    wilson = stats.binomtest(30, 500).proportion_ci(method="wilson")
    assert numbers(error_rate(np.arange(500) < 30, np.arange(500)))[1:] == pytest.approx(wilson, abs=2e-4)


def test_an_interval_is_never_stretched_and_a_wrong_one_fails_any_test():
    with pytest.raises(AssertionError):
        bl.Estimate(0.1, 0.2, 0.3)
