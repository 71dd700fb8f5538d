"""Tables with two readings get a question; tables with one do not; and every answer settles its question."""

import json
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest
from known import gaussians, holds
from scipy import sparse
from scipy.spatial import KDTree
from scipy.special import ndtr

import boundlib as bl

MARKER = ndtr(-0.75)


def clouds(rng, rows=900):
    """Only the marker tells the class."""
    labels = rng.integers(2, size=rows)
    return pd.DataFrame({"marker": rng.normal(1.5 * labels), "other": rng.normal(size=rows)}), labels


def flipped(rng, labels, share=0.05):
    return np.asarray(labels, bool) ^ (rng.random(len(labels)) < share)


def visits(rng, patients=250):
    """The class is the patient's. Height and age tell who that is."""
    patient = np.arange(patients).repeat(rng.integers(2, 7, patients))
    sick = rng.permutation(patients)[patient] % 2
    body = {"height": rng.normal(170, 9, patients).round(1), "age": rng.integers(20, 90, patients)}
    table = pd.DataFrame(body).iloc[patient].reset_index(drop=True)
    return table.assign(marker=rng.normal(1.5 * sick).round(2), who=rng.permutation(patients)[patient]), sick


def coded(rng):
    table, labels = visits(rng, 150)
    return table[["marker"]].assign(tag=table.who.map("T{}".format)), labels


def numbered(rng):
    table, labels = visits(rng, 150)
    return table[["marker", "who"]], labels


def in_runs(rng):
    table, labels = visits(rng)
    return table[["height", "marker"]], labels


def scattered(rng):
    table, labels = visits(rng)
    order = rng.permutation(len(labels))
    return table[["height", "age", "marker"]].iloc[order], labels[order]


def by_class(rng, column):
    table, labels = clouds(rng, 400)
    order = np.argsort(labels, kind="stable")
    return table.iloc[order].assign(n=column), labels[order]


def filled_for_one_class(rng):
    table, labels = clouds(rng)
    return table.assign(refund=np.where(labels & (rng.random(900) < 0.8), rng.gamma(2, 9, 900), np.nan)), labels


def zero_for_one_class(rng):
    table, labels = clouds(rng)
    return table.assign(spent=rng.gamma(2, 9, 900) * labels * (rng.random(900) < 0.9)), labels


def label_again(rng):
    table, labels = clouds(rng)
    return table.assign(closed=np.where(flipped(rng, labels, 0.004), "yes", "no")), labels


def widened(rng, rows):
    labels = np.arange(rows) % 2
    return rng.normal(size=(rows, 8)) + np.outer(labels, np.eye(8)[0] * 1.5), labels


def augmented(rng):
    rows, labels = widened(rng, 300)
    return np.vstack([rows + 0.1 * rng.normal(size=rows.shape) for _ in range(4)]), np.tile(labels, 4)


def interpolated(rng):
    rows, labels = widened(rng, 1200)
    rare = rows[labels == 1][:100]
    first = rng.integers(100, size=500)
    second = KDTree(rare).query(rare, 4)[1][first, rng.integers(1, 4, 500)]
    made = rare[first] + rng.random((500, 1)) * (rare[second] - rare[first])
    return np.vstack([rows[labels == 0], rare, made]).round(4), np.arange(1200) // 600


def oversampled(rng):
    answers = rng.integers(4, size=(650, 6))
    return answers[np.r_[:600, rng.integers(600, 650, 600)]], np.arange(1200) // 600


def windows(rng):
    means = 5 * pd.DataFrame(rng.normal(size=(2025, 8))).rolling(25).mean().to_numpy()[25:]
    labels = np.arange(2000) // 100 % 2
    return means + np.outer(labels, np.eye(8)[0] * 1.5), labels


def sessions(rng):
    lengths = rng.integers(40, 70, 30)
    offsets = rng.normal(size=(30, 8)).repeat(lengths, axis=0)
    labels = (np.arange(30) // 15).repeat(lengths)
    return 0.96 * offsets + 0.28 * rng.normal(size=offsets.shape) + np.outer(labels, np.eye(8)[0] * 1.5), labels


TWO_READINGS = {
    "a code": (coded, {"groups": "tag"}, MARKER),
    "a number that names": (numbered, {"groups": "who"}, MARKER),
    "visits in runs": (in_runs, {"rows_are": "visits"}, MARKER),
    "scattered visits": (scattered, {"rows_are": "visits"}, MARKER),
    "a row number": (lambda rng: by_class(rng, np.arange(400)), {"ignore": ["n"]}, MARKER),
    "a serial": (lambda rng: by_class(rng, [f"S-{n:04}" for n in range(400)]), {"ignore": ["n"]}, MARKER),
    "a clock": (lambda rng: by_class(rng, pd.date_range("2020", periods=400, freq="h")), {"ignore": ["n"]}, MARKER),
    "gaps": (filled_for_one_class, {"ignore": ["refund"]}, MARKER),
    "zeros": (zero_for_one_class, {"ignore": ["spent"]}, MARKER),
    "the label again": (label_again, {"ignore": ["closed"]}, MARKER),
    "augmented": (augmented, {"rows_are": "copies"}, MARKER),
    "SMOTE": (interpolated, {"rows_are": "synthetic"}, MARKER),
    "oversampled": (oversampled, {"rows_are": "copies"}, 0.5),
    "windows": (windows, {"rows_are": "recordings"}, MARKER),
    "sessions": (sessions, {"rows_are": ANY}, MARKER),  # so steady that they are near copies as much as recordings
}


@pytest.mark.parametrize("case", TWO_READINGS)
def test_both_floors_are_given_and_each_answer_settles_it(case):
    make, keywords, truth = TWO_READINGS[case]
    table, labels = make(np.random.default_rng(3))
    study = bl.analyze(table, labels)
    (question,) = study.questions
    assert study.verdict().kind == "question" and question.text in study.verdict().text
    assert next(iter(json.loads(json.dumps(question.answers)).values())) == keywords
    wary, plain = (bl.analyze(table, labels, **answer) for answer in question.answers.values())
    assert wary.questions == plain.questions == () and "question" not in (wary.verdict().kind, plain.verdict().kind)
    assert holds(wary.floor(), truth) and plain.floor().high < wary.floor().value
    assert study.floor().low <= plain.floor().low and study.floor().high >= wary.floor().high
    assert study.reached() == bl.analyze(table, labels, **question.answers[question.taken]).reached()
    assert all(each.floor().show(each.floor().value) in question.text for each in (wary, plain))


def with_column(name, values, rule):
    def make(rng):
        column = values(rng)
        return pd.DataFrame({"noise": rng.normal(size=len(column)), name: column}), flipped(rng, rule(column))

    return make


def lattice(rng):
    east, north = np.indices((30, 30)).reshape(2, -1)
    return np.column_stack([east, north]), flipped(rng, east > north)


def one_curve(rng):
    size = np.sort(rng.uniform(1, 5, 900))
    return np.column_stack([size, size, size**2, np.log(size)]) * rng.normal(1, 0.01, (900, 4)), flipped(rng, size > 3)


def foreign_keys(rng):
    size = rng.normal(size=900)
    keys = {f"{name}_id": rng.integers(600, size=900) for name in ("buyer", "item", "shop")}
    return pd.DataFrame({"size": size, **keys}), flipped(rng, size > 0)


def ratings(rng):
    answers = rng.integers(3, size=(1500, 4))
    return answers, flipped(rng, answers[:, 0] > 0)


ONE_READING = {
    "named like an ID": with_column("cost_per_patient", lambda rng: rng.gamma(4, 9, 900).round(2), lambda x: x > 33),
    "fractions called id": with_column("id", lambda rng: rng.normal(size=900), lambda x: x > 0),
    "sorted": with_column("score", lambda rng: np.sort(rng.normal(size=900)), lambda x: x > 0),
    "a cycle": with_column("week", lambda rng: np.tile(np.arange(52), 18), lambda x: abs(x - 26) < 13),
    "case": with_column("gene", lambda rng: rng.choice(["BB", "Bb", "bb"], 900), lambda x: x == "Bb"),
    "weekends": with_column(
        "when",
        lambda rng: pd.Timestamp("2020") + pd.to_timedelta(rng.integers(10**8, size=900), "s"),
        lambda x: x.day_of_week > 4,
    ),
    "a lattice": lattice,
    "one curve": one_curve,
    "foreign keys": foreign_keys,
    "ratings": ratings,
}


@pytest.mark.parametrize("case", ONE_READING)
def test_nobody_is_troubled_where_the_readings_agree(case):
    study = bl.analyze(*ONE_READING[case](np.random.default_rng(3)))
    assert study.questions == () and not study.grouped
    assert study.floor().value == pytest.approx(0.05, abs=0.025)


@pytest.mark.parametrize(("name", "patients"), [("patient_id", 7), ("PATIENTID", 19), ("subject", 60)])
def test_a_name_that_says_id_settles_it(name, patients):
    rng = np.random.default_rng(0)
    who = rng.integers(patients, size=500)
    table = pd.DataFrame(rng.normal(size=(patients, 6))[who] + 0.3 * rng.normal(size=(500, 6)))
    study = bl.analyze(table.assign(**{name: who}), who % 2)
    assert study.questions == () and "used as the group" in study.notes[0] and holds(study.floor(), 0.5)
    assert study.floor() == bl.analyze(table, who % 2, who).floor()


@pytest.mark.parametrize("options", [{"sources": {"lab": "marker", "body": "height"}}, {"ignore": "patient,age"}])
def test_an_id_in_no_source_is_still_the_group(options):
    table, labels = visits(np.random.default_rng(0))
    study = bl.analyze(bl.load(table.rename(columns={"who": "patient"}).assign(sick=labels), "sick", **options))
    assert (pd.Series(study.folds().fold).groupby(table.who).nunique() == 1).all()
    assert study.floor().value == pytest.approx(MARKER, abs=0.05)


def test_stated_groups_are_merged_with_nothing():
    table, labels = visits(np.random.default_rng(0), 100)
    wards = np.arange(len(labels)) % 37
    study = bl.analyze(pd.concat([table, table]).rename(columns={"who": "patient_id"}), [*labels] * 2, [*wards] * 2)
    assert (study.folds().units == np.tile(wards, 2)).all()


@pytest.mark.parametrize(("name", "meanwhile"), [("shop_id", 0.5), ("shop", 0.15)])
def test_a_key_that_only_leans_towards_a_class_is_an_id_meanwhile_if_its_name_says_so(name, meanwhile):
    rng = np.random.default_rng(0)
    shops = rng.integers(25, size=1200)
    study = bl.analyze(pd.DataFrame({name: shops}).map("s{}".format), flipped(rng, shops % 2, 0.12))
    assert study.questions[0].columns == (name,) and study.floor().value == pytest.approx(meanwhile, abs=0.05)


def test_an_id_that_matters_only_to_a_rare_class_is_asked_about():
    rng = np.random.default_rng(0)
    advert = np.arange(4000) // 4
    table = pd.DataFrame(rng.normal(size=(4000, 10))).assign(advert_id=rng.permutation(1000)[advert])
    study = bl.analyze(table, rng.random(4000) < rng.beta(0.12, 1.4, 1000)[advert], prior="equal")
    assert study.verdict().kind == "question" and holds(study.floor(), 0.5)


def test_one_leak_does_not_hide_another_and_answers_add_up():
    table, labels = filled_for_one_class(np.random.default_rng(0))
    study = bl.analyze(table.assign(again=labels), labels)
    assert sorted(question.columns for question in study.questions) == [("again",), ("refund",)]
    for _ in range(2):
        keywords = study.questions[0].answers["No, leave it out"]
        study = bl.analyze(table.assign(again=labels), labels, **keywords)
    assert study.questions == () and study.floor() == bl.analyze(table[["marker", "other"]], labels).floor()


def test_a_question_on_one_source_leaves_the_others_alone():
    table, labels = label_again(np.random.default_rng(0))
    study = bl.analyze({"lab": table[["marker"]], "office": table[["closed", "other"]]}, labels)
    assert study.verdict("office").kind == study.verdict().kind == "question" != study.verdict("lab").kind


def test_copies_are_found_beside_a_row_number():
    x, y = gaussians(400)
    study = bl.analyze(pd.DataFrame(np.vstack([x, x])).assign(n=range(800)), np.r_[y, y])
    assert study.questions == () and "Copies of other rows: 400 rows" in study.notes[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: pd.DataFrame(
            {"text": [" ".join(f"w{w}x" for w in rng.integers(5000, size=6)) for _ in range(600)]}
        ),
        lambda rng: sparse.random(600, 20_000, 4e-4, "csr", random_state=0),
        lambda rng: pd.DataFrame({"cost": rng.gamma(5, 10, 600).round(1), "age": rng.integers(18, 80, 600)}),
    ],
)
def test_noise_tells_nothing_of_an_oversampled_class(make):
    rng = np.random.default_rng(0)
    rows = np.r_[:600, rng.integers(120, size=360)]
    source = make(rng)
    assert bl.analyze(source[rows] if sparse.issparse(source) else source.iloc[rows], rows < 120).floor().value > 0.4


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"keep": "markr"}, "'keep' names 'markr'.*'marker'"),
        ({"ignore": ["x"]}, "'ignore' names 'x'"),
        ({"groups": "who"}, "'groups' names 'who'"),
        ({"keep": "other", "ignore": "other"}, "both kept and ignored"),
        ({"rows_are": "twins"}, "must be one of"),
        ({"rows_are": "visits"}, "no rows were found"),
    ],
)
def test_a_bad_statement_is_refused_by_name(keywords, cause):
    with pytest.raises(bl.InputError, match=cause):
        bl.analyze(*clouds(np.random.default_rng(0), 100), **keywords)


def test_sweeps_sorted_by_class_and_angle(shared):
    study = bl.analyze(bl.load(shared.parent / "cases" / "sweeps.csv"))
    assert {"rows_are": "recordings"} in study.questions[0].answers.values()
