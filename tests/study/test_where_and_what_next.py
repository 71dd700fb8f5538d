"""Subgroups, purchases and the verdict's steps, on data whose floors are known."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from known import holds
from scipy.stats import norm
from sklearn.tree import DecisionTreeClassifier

import boundlib as bl

ROWS = 6000
COSTS = {"strong": 10, "cheap": 1, "copy": 2, "noise": 0.1}


def estimate(row, title):
    return bl.Estimate(row[title], row[f"{title} low"], row[f"{title} high"])


@cache
def countries():
    """The classes are 1.5 deviations apart in the north, and 3 elsewhere."""
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=ROWS)
    country = np.array(["north", "south"])[rng.integers(2, size=ROWS)]
    country[:12] = "isle"
    table = pd.DataFrame({"x": rng.normal(size=ROWS) + (labels - 0.5) * np.where(country == "north", 1.5, 3)})
    return bl.analyze(table.assign(country=country), labels), table["x"], country


@cache
def shop():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=3000)
    strong, cheap, noise = rng.normal(size=(3, 3000)) + np.outer([2, 1.5, 0], labels)
    return bl.analyze({"strong": strong, "cheap": cheap, "copy": 2 * cheap + 1, "noise": noise}, labels)


def test_each_subgroups_floor_and_a_classifiers_excess_there():
    study, x, country = countries()
    table = study.floors_by("country", classifier=(x > np.where(country == "south", 1, 0)).astype(int))
    assert table.index.tolist() == ["north", "south", "isle"]
    for name, floor, excess in [
        ("north", norm.sf(0.75), 0),
        ("south", norm.sf(1.5), (norm.sf(0.5) + norm.sf(2.5)) / 2 - norm.sf(1.5)),
    ]:
        row = table.loc[name]
        assert holds(estimate(row, "floor"), floor)
        assert row["floor"] == pytest.approx(floor, abs=0.015)
        assert holds(estimate(row, "excess"), excess)
        assert row["excess high"] - row["excess low"] < 0.06
    assert table.loc["north", "floor low"] > 2 * table.loc["south", "floor high"]
    assert table["too small"].tolist() == [False, False, True]
    assert table.loc["isle"].drop(["rows", "too small"]).isna().all()


def test_subgroups_follow_the_measure_and_average_to_the_floor():
    study = countries()[0].with_loss([[0, 3], [3, 0]])
    halves = study.floors_by(np.arange(ROWS) % 2)
    assert halves["floor"].mean() == pytest.approx(study.floor().value)
    assert holds(estimate(study.floors_by(countries()[2]).loc["north"], "floor"), 3 * norm.sf(0.75))


def test_a_verdict_is_not_carried_over_to_another_measure():
    study = shop()
    assert study.verdict().text != study.with_loss([[0, 1], [4, 0]]).verdict().text
    assert study.with_prior([0.9, 0.1]).floor().value < 0.7 * study.with_prior("equal").floor().value
    assert study.with_prior("equal").with_loss([[0, 1], [4, 0]]).with_loss(None).with_prior(None) is study


def test_numbers_are_cut_into_quartiles_and_gaps_are_a_subgroup():
    study, x, _ = countries()
    assert study.subgroups() == ["country", "x"]
    table = study.floors_by(x.where(x.index >= 400))
    assert sorted(table["rows"]) == [400, 1400, 1400, 1400, 1400]
    assert table.loc["missing", "rows"] == 400


def test_subgroups_are_named_as_the_table_has_them():
    rows = np.arange(240)
    table = pd.DataFrame({("when", "year"): 1990 + rows % 24, ("how", "grade"): np.where(rows < 40, np.nan, rows % 2)})
    study = bl.analyze(table, rows % 3 == 0, rows_are="independent")
    assert "1990 to 1995" in study.floors_by(("when", "year")).index
    assert "0" in study.floors_by(np.maximum(rows - 120, 0)).index
    assert set(map(str, study.floors_by(("how", "grade")).index)) == {"0", "1", "missing"}


def test_rows_with_no_label_and_rows_in_groups():
    rng = np.random.default_rng(0)
    labels = np.where(np.arange(600) < 100, None, rng.integers(2, size=600))
    study = bl.analyze(rng.normal(size=600) + 2 * (labels == 1), labels, groups=np.arange(600) // 5)
    table = study.floors_by(["early"] * 200 + ["late"] * 400)
    assert table[["rows", "too small"]].to_numpy().tolist() == [[400, False], [100, True]]


def test_the_cheap_source_is_bought_first_and_neither_a_copy_nor_noise():
    table = shop().purchases(COSTS)
    bought = table[table["buy"]]
    assert bought.index.tolist() == ["cheap", "strong"]
    assert bought["total cost"].tolist() == [1, 11]
    assert table["may be zero"].tolist() == (~table["buy"]).tolist()
    for name, gain in {"cheap": shop().chance_error - norm.sf(0.75), "strong": norm.sf(0.75) - norm.sf(1.25)}.items():
        assert holds(estimate(bought.loc[name], "gain"), gain)
        assert bought.loc[name, "cost per error avoided"] == pytest.approx(COSTS[name] / gain, rel=0.15)


def test_a_budget_goes_only_to_clear_gains():
    assert shop().purchases(COSTS, budget=5).query("buy").index.tolist() == ["cheap"]
    assert shop().best_within(100, COSTS) == ("strong", "cheap")
    assert shop().best_within(10, list(COSTS.values())) == ("strong",)


def test_sources_that_inform_only_together_are_bought_together():
    first, second, third = np.random.default_rng(0).normal(size=(3, 1000))
    study = bl.analyze({"a": first, "b": second, "c": third}, first * second > 0)
    assert study.purchases().query("buy").index.tolist() == ["a + b"]


def test_the_steps_come_best_first_and_end_the_verdict():
    verdict = shop().verdict("cheap")
    assert "'strong'" in verdict.steps[0].text
    assert holds(verdict.steps[0].gain, norm.sf(0.75) - norm.sf(1.25))
    assert "'noise'" not in verdict.text
    assert verdict.text.endswith(verdict.steps[-1].text)
    gains = [step.gain.value for step in shop().redundancy(DecisionTreeClassifier(), sources="cheap").verdict.steps]
    assert len(gains) >= 2
    assert gains == sorted(gains, reverse=True)


def test_coarseness_and_redundancy_each_come_with_advice():
    study, x, _ = countries()
    constant = study.redundancy(np.zeros(ROWS, int)).verdict.steps[0]
    assert holds(constant.gain, 0.5 - (norm.sf(0.75) + norm.sf(1.5)) / 2)
    assert "coarseness" in constant.text
    assert "redundancy" in study.redundancy(((x > 0) ^ (x.index % 5 == 0)).astype(int)).verdict.steps[0].text


def test_few_rows_are_told_to_collect_more():
    verdict = countries()[0].degraded(rows=60).verdict()
    assert f"{verdict.rows_needed:,} rows" in verdict.text
    assert "rows" in [step.kind for step in verdict.steps]


def test_no_step_is_offered_while_a_question_is_open():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=600)
    table = pd.DataFrame({"x": rng.normal(size=600) + labels, "code": labels + rng.random(600) / 10})
    verdict = bl.analyze(table, labels).verdict()
    assert (verdict.kind, verdict.steps) == ("question", ())


def test_more_sources_are_never_worse_at_any_number_of_looks():
    digits = bl.example("digits")
    study = bl.analyze({name: digits.sources[name][::2] for name in list(digits.sources)[-2:]}, digits.labels[::2])
    assert study.looks(4).bayes_error <= min(study.looks(4, name).bayes_error for name in study.names)
    assert study.looks(4).bayes_error < study.looks(1).bayes_error == study.channel().bayes_error


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: countries()[0].floors_by("land"), "no column called 'land'; the columns are 'x', 'country'"),
        (lambda: countries()[0].floors_by(["a", "b"]), "6,000 rows"),
        (lambda: countries()[0].floors_by(np.ones((ROWS, 2))), "one for each row"),
        (lambda: countries()[0].floors_by(np.arange(ROWS).astype(str)), "6,000 subgroups"),
        (lambda: countries()[0].floors_by(countries()[1][::-1]), "different orders"),
        (lambda: shop().purchases([1, 2]), "one cost for each"),
        (lambda: shop().purchases(COSTS | {"cheep": 1}), "costs name 'cheep'"),
        (lambda: shop().purchases(COSTS | {"copy": "2"}), "zero or more for 'copy'"),
        (lambda: shop().purchases(COSTS, budget=float("nan")), "the budget is nan"),
        (lambda: shop().best_within(0.01, COSTS), "the cheapest costs 0.1"),
        (lambda: shop().best_within(0.5, COSTS), "no source that clearly beats guessing"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(bl.InputError, match=message):
        ask()
