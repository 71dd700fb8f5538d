"""Ways in which a row's label could be read off other rows. In each, a lookup errs next to never."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import ndtr

import boundlib as bl


def visits(seed=0):
    """Only the marker tells the class, and the floor is Φ(−0.75). Height and age tell the patient."""
    rng = np.random.default_rng(seed)
    patient = np.arange(400).repeat(rng.integers(2, 7, 400))
    sick = (np.arange(400) % 2)[rng.permutation(400)][patient]
    body = {"height": rng.normal(170, 9, 400).round(1)[patient], "age": rng.integers(20, 90, 400)[patient]}
    return pd.DataFrame({"patient": patient, **body, "marker": rng.normal(1.5 * sick).round(2), "sick": sick})


def assert_no_leak(floor, truth):
    assert floor.value == pytest.approx(truth, abs=0.04)


@pytest.mark.parametrize("spell", [int, "P-{}".format])
@pytest.mark.parametrize("options", [{"sources": {"lab": "marker", "body": "height"}}, {"ignore": "patient,age"}])
def test_an_id_in_no_source_is_still_the_group(options, spell):
    table = visits().sample(frac=1, random_state=0)
    study = bl.analyze(bl.load(table.assign(patient=table.patient.map(spell)), "sick", **options))
    assert (pd.Series(study.folds().fold).groupby(table.patient.to_numpy()).nunique() == 1).all()
    assert_no_leak(study.floor(), ndtr(-0.75))


def test_an_ignored_refinement_of_the_label_is_no_group():
    table = visits().drop(columns=["height", "age"])
    words = table.pop("patient").map(lambda code: "".join("abcdefghij"[int(digit)] for digit in str(code)))
    assert not bl.analyze(bl.load(table.assign(kind=words), "sick", ignore="kind")).grouped


@pytest.mark.parametrize(("columns", "shuffled"), [(["height"], False), (["height", "age"], True)])
def test_measurements_that_name_the_patient(columns, shuffled):
    table = visits().sample(frac=1, random_state=0) if shuffled else visits()
    study = bl.analyze(table[[*columns, "marker"]], table.sick)
    assert study.grouped and "one patient's visits" in study.notes[-1]
    assert_no_leak(study.floor(), ndtr(-0.75))
    assert not bl.analyze(table[[*columns, "marker"]], table.sick, groups=range(len(table))).grouped


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("case", ["lookup", "threshold"])
def test_values_that_repeat_by_chance_are_no_patients(case, ordered):
    rng = np.random.default_rng(0)
    first, second = rng.integers(40 if case == "lookup" else 300, size=(2, 5000))
    labels = rng.integers(2, size=(40, 40))[first, second] if case == "lookup" else first > 150
    table = np.column_stack([first, second] if case == "lookup" else [first**2, np.sqrt(first)])
    order = np.lexsort(table.T) if ordered else np.arange(5000)
    study = bl.analyze(table[order], labels[order])
    assert not study.grouped and study.floor().value < 0.1


def texts(rng):
    return pd.DataFrame({"text": [" ".join(f"w{word}x" for word in rng.integers(5000, size=6)) for _ in range(1000)]})


@pytest.mark.parametrize(
    "make",
    [
        texts,
        lambda rng: sparse.random(1000, 20_000, 4e-4, "csr", random_state=0),
        lambda rng: pd.DataFrame({"cost": rng.gamma(5, 10, 1000).round(1), "age": rng.integers(18, 80, 1000)}),
    ],
)
def test_noise_tells_nothing_of_an_oversampled_class(make):
    rng = np.random.default_rng(0)
    rows, source = np.r_[:1000, rng.integers(200, size=600)], make(rng)
    study = bl.analyze(source[rows] if sparse.issparse(source) else source.iloc[rows], rows < 200)
    assert study.floor().value > 0.4
