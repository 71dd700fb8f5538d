"""The floor and the information of one source, on inputs that are easy to get wrong."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from known import FLOOR, INFORMATION, gaussians, holds, numbers
from scipy import sparse, stats
from scipy.spatial.distance import cdist

import boundlib as bl
from benchmarks.development import DEVELOPMENT
from benchmarks.problems import problems

X, Y = gaussians()


@pytest.fixture(scope="module")
def study():
    return bl.analyze(X, Y)


@pytest.fixture(scope="module")
def small():
    return bl.analyze(X[:300], Y[:300])


def test_the_intervals_hold_the_truth_and_are_tight(study):
    assert holds(study.floor(), FLOOR) and study.floor().high - study.floor().low < 0.06
    assert holds(study.information(), INFORMATION) and study.information().high - study.information().low < 0.1
    assert study.verdict().kind == "data" and study.notes == ()


def test_the_channel_agrees_with_the_study(study):
    channel = study.channel()
    assert channel.bayes_error == pytest.approx(study.floor().value, abs=1e-9)
    assert channel.information == pytest.approx(study.information().value, abs=0.02)
    assert channel.prior == pytest.approx(np.bincount(Y) / len(Y), abs=0.002)
    assert study.class_floors().eval("prior * floor").sum() == pytest.approx(study.floor().value)
    assert study.confused_pairs()["error"].sum() == pytest.approx(study.floor().value)


@pytest.mark.parametrize("distance", [0.5, 1, 2])
def test_the_channel_keeps_lopsided_priors(distance):
    labels = np.random.default_rng(0).choice(3, 900, p=[0.93, 0.05, 0.02])
    channel = bl.analyze(gaussians(900, noise=2)[0][:, 5:] + distance * np.eye(3)[labels, 1:], labels).channel()
    assert channel.prior == pytest.approx(np.bincount(labels) / 900, abs=0.002)


def test_the_posterior_is_the_true_one(study):
    truth = stats.logistic.cdf(X.sum(1) * 2 / np.sqrt(5) - 2)
    assert np.abs(study.posterior()[1] - truth).mean() < 0.03
    assert np.abs(truth[study.ambiguous_rows(least=0.45).index] - 0.5).max() < 0.2


def test_families_with_known_floors():
    cases = list(itertools.islice(problems(DEVELOPMENT, seed=7), 12))
    floors = [bl.analyze(case.features, case.labels).floor() for case in cases]
    assert np.mean([abs(floor.value - case.floor) for floor, case in zip(floors, cases, strict=True)]) < 0.015
    assert sum(holds(floor, case.floor) for floor, case in zip(floors, cases, strict=True)) >= len(cases) - 1


@pytest.mark.parametrize("seed", range(4))
def test_no_signal_is_found_in_noise(seed):
    rng = np.random.default_rng(seed)
    study = bl.analyze(rng.normal(size=(300, 10)), rng.integers(3, size=300))
    assert 0 == study.information().low <= study.information().value < 0.02
    assert study.floor().value == pytest.approx(2 / 3, abs=0.07) and holds(study.floor(), 2 / 3)


@pytest.mark.parametrize("noise", [15, 45, 295])
def test_columns_of_noise(noise):
    floor = bl.analyze(*gaussians(noise=noise)).floor()
    assert holds(floor, FLOOR) and floor.value == pytest.approx(FLOOR, abs=0.02)


@pytest.mark.parametrize(("factor", "offset"), [(1000, 0), (1e-30, 0), (1e200, 0), (1, 1e10)])
def test_a_columns_unit_does_not_matter(study, factor, offset):
    moved = X * [factor, 1, 1, 1, 1] + [offset, 0, 0, 0, 0]
    assert numbers(bl.analyze(moved, Y).floor()) == pytest.approx(numbers(study.floor()), abs=0.002)


@pytest.mark.parametrize("wild", [-9999, 9.9e37, 1e300])
def test_a_few_wild_values_do_not_hide_a_column(wild):
    total = X.sum(1)
    total[::100] = wild
    assert holds(bl.analyze(total, Y).floor(), FLOOR)


def test_a_pattern_too_faint_to_learn_is_not_ruled_out():
    rng = np.random.default_rng(0)
    study = bl.analyze(rng.normal(size=(600, 900)) + Y[:600, None] * 0.5 / 30, Y[:600])
    assert holds(study.floor(), stats.norm.cdf(-0.25)) and study.verdict().kind == "unproven"


def test_copied_rows_add_nothing(study):
    twice = bl.analyze(np.vstack([X, X]), np.r_[Y, Y])
    assert numbers(twice.floor()) == pytest.approx(numbers(study.floor()), abs=1e-5)
    assert "Copies of other rows: 2,000 rows" in twice.notes[0]


def test_a_few_rows_copied_many_times_do_not_leak():
    rows = np.r_[np.flatnonzero(Y == 0), np.flatnonzero(Y == 1)[:24].repeat(40)]
    assert holds(bl.analyze(X[rows], Y[rows]).floor(), FLOOR)
    assert bl.analyze(X[rows, :2].round(4), Y[rows]).floor().value > 0.15


def test_a_class_topped_up_with_copies():
    rows = np.r_[np.flatnonzero(Y == 0), np.flatnonzero(Y == 1)[:125].repeat(8)]
    study = bl.analyze(X[rows], Y[rows])
    assert holds(study.floor(), FLOOR) and study.floor().value == pytest.approx(FLOOR, abs=0.035)
    assert 1 - study.model().score(*gaussians(5000, seed=1)) < 0.18


@pytest.mark.parametrize("spell", [str, "area {}".format])
def test_a_column_of_many_codes(spell):
    rng = np.random.default_rng(0)
    codes, chances = rng.integers(600, size=6000), rng.beta(0.3, 0.3, 600)
    study = bl.analyze(pd.DataFrame({"area": list(map(spell, codes))}), rng.random(6000) < chances[codes])
    assert study.floor().value == pytest.approx(np.minimum(chances, 1 - chances).mean(), abs=0.02)


def test_vectors_in_cells(small):
    assert bl.analyze(pd.DataFrame({"embedding": list(X[:300])}), Y[:300]).floor() == small.floor()


def test_repeats_in_discrete_data_are_ordinary_rows():
    rng = np.random.default_rng(0)
    answers = rng.integers(3, size=(2000, 4))
    study = bl.analyze(answers, (answers[:, 0] > 0) ^ (rng.random(2000) < 0.2))
    assert study.notes == () and holds(study.floor(), 0.2) and study.floor().high - study.floor().low < 0.06


def test_rounding_raises_the_floor_a_little(study):
    assert 0 < bl.analyze(X.round(), Y).floor().value - study.floor().value < 0.025


def test_groups_are_held_out_together():
    """Each patient is recognisable and has a random class, so all that can be learned is who is who."""
    rng = np.random.default_rng(0)
    patients = rng.permutation(np.repeat(np.arange(60), 10))
    x, y = rng.normal(size=(60, 8))[patients] + 0.1 * rng.normal(size=(600, 8)), patients % 2
    assert bl.analyze(x, y, rows_are="independent").floor().value < 0.02
    floor = bl.analyze(x, y, groups=[f"patient {each}" for each in patients]).floor()
    assert floor.value > 0.3 and floor.high - floor.low > 0.1


def test_the_same_call_gives_the_same_numbers(small):
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    assert bl.analyze(X[:300], Y[:300]).floor() == small.floor() == pickle.loads(pickle.dumps(small)).floor()
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


def test_any_form_of_features_and_labels():
    x, y = X[:150, 0], Y[:150]
    expected, words = bl.analyze(x, y).floor(), np.array(["cat", "dog"])[y]
    for features in x[:, None], x.tolist(), pd.DataFrame({"size": x}), pd.Series(x), x.astype(str):
        assert bl.analyze(features, y).floor() == expected
    for labels, classes in [
        (words, ("cat", "dog")),
        (y == 1, (False, True)),
        (pd.Categorical(words), ("cat", "dog")),
        (y[:, None], (0, 1)),
    ]:
        study = bl.analyze(x, labels)
        assert study.floor() == expected and repr(study.classes) == repr(classes)


def test_a_class_of_one_is_named():
    study = bl.analyze(X[:100], ["odd one", *map(str, Y[1:100])])
    assert 0.05 < study.floor().value < 0.3 and "'odd one'" in study.notes[0]


def test_rows_with_no_label_are_left_out_with_a_note(small):
    study = bl.analyze(X[:310], [*Y[:300], *[None] * 10])
    assert study.floor() == small.floor() and "10 rows with no label" in study.notes[0]
    assert study.redundancy(Y[:310]).error.value == 0


@pytest.mark.parametrize(
    ("features", "labels", "cause"),
    [
        (X, np.zeros(2000), "only the class '0'"),
        (X[:5], list("abcde"), "every class has only one"),
        (X, Y[:-1], "2,000 rows but there are 1,999 labels"),
        (X, X[:, 0], "continuous"),
        (X[:, :0], Y, "empty"),
        (X + 1j, Y, "complex"),
        (pd.Series([[1, 2], [3]] * 1000), Y, "of one length"),
        ({}, Y, "no sources"),
        ("table.csv", Y, "boundlib.load"),
        ("table.csv", None, "boundlib.load"),
        (pd.DataFrame({"mass": [f"{n:,}" for n in range(900, 2900)]}), Y, "'mass'.*number of thousands"),
        (X, None, "give the labels"),
    ],
)
def test_refusals_name_the_cause(features, labels, cause):
    with pytest.raises(ValueError, match=cause):
        bl.analyze(features, labels)


@pytest.mark.parametrize("seed", range(12))
def test_tiny_and_degenerate_tables_get_an_honest_answer(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.choice([4, 7, 15, 40]), rng.choice([1, 3, 60])
    x = rng.normal(size=(rows, columns)).round(rng.choice([-1, 0, 3])) * (rng.random(columns) < 0.7)
    study = bl.analyze(x, np.arange(rows) % rng.choice([2, 3]))
    assert study.verdict().kind in ("rows", "unproven") and study.floor().high >= 0.45
    assert study.channel().curve(8).gap.max() <= 1e-8 and len(study.model().predict(x)) == rows


def test_a_named_id_in_a_sorted_file_is_left_out():
    order = np.argsort(Y[:300], kind="stable")
    table = pd.DataFrame(X[order], columns=list("abcde"))
    study = bl.analyze(table.assign(PatientID=np.arange(300) * 37), Y[order])
    assert study.floor() == bl.analyze(table, Y[order]).floor() and "column 'PatientID'" in study.notes[0]


def test_short_texts_that_repeat_are_still_read():
    words = ["".join(letters) for letters in itertools.product("abcdef", repeat=3)]
    texts = np.char.add(np.array(["poor ", "fine "])[Y[:600]], np.random.default_rng(0).choice(words, 600))
    assert bl.analyze(texts, Y[:600]).floor().value < 0.01


def test_the_label_among_the_columns(small):
    table = pd.DataFrame(X[:300]).assign(label=Y[:300])
    assert bl.analyze(table, table["label"]).floor() == small.floor()
    assert bl.analyze(table, Y[:300]).questions[0].columns == ("label",)


def test_indexes_in_different_orders_are_refused(small):
    table, labels = pd.DataFrame(X[:300]), pd.Series(Y[:300])
    with pytest.raises(ValueError, match="same index in different orders"):
        bl.analyze(table.sort_values(0), labels)
    with pytest.raises(ValueError, match="same index in different orders"):
        small.redundancy(labels[::-1])


def test_a_floor_near_chance_says_so():
    labels = np.random.default_rng(0).random(2000) < 0.02
    assert f"commonest class errs {100 * labels.mean():.1f} %" in bl.analyze(X, labels).verdict().text


def test_text_columns_free_text_and_informative_gaps():
    rng = np.random.default_rng(0)
    hint = Y[:600] ^ (rng.random(600) < 0.1)
    filler = [" ".join(map(str, rng.choice(list("abcdefghijklmnop"), 6))) for _ in hint]
    for column in (
        [rng.choice([["red", "Red ", "pink"], ["blue", "navy"]][each]) for each in hint],
        [f"{words} {['poor', 'fine'][each]}" for words, each in zip(filler, hint, strict=True)],
        [words.replace(" ", "") + "差好"[each] for words, each in zip(filler, hint, strict=True)],
        np.where(hint, np.nan, rng.normal(size=600)),
    ):
        assert bl.analyze(pd.DataFrame({"clue": column}), Y[:600]).floor().value == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M"])
def test_dates_typed_as_text_keep_their_order(form):
    days = pd.Series(pd.Timestamp("1990") + pd.to_timedelta((X[:300].sum(1) * 1000).round(), "D"))
    assert bl.analyze(days.dt.strftime(form), Y[:300]).floor() == bl.analyze(days, Y[:300]).floor()


@pytest.mark.parametrize("spell", ["{:,.2f}".format, "{:.2f} kg".format, lambda n: f"{n:.2f}".replace(".", ",")])
def test_numbers_typed_as_text_are_numbers(spell):
    sizes = pd.DataFrame({"size": (X[:300].sum(1) * 1000).round(2)})
    study = bl.analyze(sizes.map(spell), Y[:300])
    assert study.floor() == bl.analyze(sizes, Y[:300]).floor()
    assert (study.model().predict(sizes.map(spell)[:9]) == study.model().predict(sizes)[:9]).all()


def test_a_unit_that_changes_far_down_a_column_is_converted():
    masses = pd.DataFrame({"mass": [f"{n / 100} kg" for n in range(1500)] + [f"{n} g" for n in range(500)]})
    assert bl.analyze(masses, Y).features()["mass"].iloc[-1] == pytest.approx(0.499)


def test_dates_reach_an_estimator_at_a_usable_size():
    days = pd.Timestamp("2020") + pd.to_timedelta((X[:300].sum(1) * 100).round(), "D")
    assert np.abs(bl.analyze(pd.Series(days), Y[:300]).features().iloc[:, 0]).max() < 5


def test_sparse_matrices(small):
    assert bl.analyze(sparse.csr_array(X[:300]), Y[:300]).floor().value == pytest.approx(small.floor().value, abs=0.02)
    wide = sparse.hstack([sparse.random_array((300, 200_000), density=1e-5, rng=0), X[:300]])
    assert holds(bl.analyze(wide, Y[:300]).floor(), FLOOR)


def test_a_distance_matrix_does_as_well_as_its_points(small):
    study = bl.analyze(bl.Distances(cdist(X[:300], X[:300])), Y[:300])
    assert study.floor().value == pytest.approx(small.floor().value, abs=0.02)


def test_progress_rises_and_can_cancel():
    shares = []
    bl.analyze({"a": X[:200, :2], "b": X[:200, 2:]}, Y[:200], progress=lambda share, text: shares.append(share))
    assert (np.diff(shares) >= -1e-12).all() and shares[-1] == 1

    def cancel(share, text):
        if share > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bl.analyze(X, Y, progress=cancel)


def test_noise_and_fewer_rows(study):
    worse = study.degraded(noise=1.0, rows=1000)
    assert worse.rows == pytest.approx(1000, abs=1) and holds(worse.floor(), stats.norm.cdf(-1 / np.sqrt(2.2)))
