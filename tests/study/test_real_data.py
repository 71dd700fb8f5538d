"""No floor may stand above an error that some model reached on the same data."""

import numpy as np
import pytest

import boundlib as bl


def assert_under(floor, reached, rows):
    error = reached / 100
    assert floor.value <= error + 2 * np.sqrt(error * (1 - error) / rows) and floor.low < error


def test_the_six_views_of_the_digits():
    study = bl.analyze(bl.example("digits"))
    for name, reached in zip(study.names, [15.2, 2.0, 2.1, 2.1, 16.2, 25.0], strict=True):
        assert_under(study.floor(name), reached, 2000)
    assert_under(study.floor(), 1.1, 2000)
    assert set(study.confused_pairs("Zernike").iloc[0, :2]) == {6, 9}  # these moments ignore rotation


@pytest.mark.parametrize(
    ("file", "label", "reached"),
    [
        ("sat.trn", "37", 8.7),
        ("winequality-red.csv", "quality", 39.1),
        ("breast-cancer-wisconsin.data", None, 3.1),
        ("crx.data", None, 13.5),
    ],
)
def test_tables(shared, file, label, reached):
    study = bl.analyze(bl.load(shared / "tables" / file, label=label))
    assert_under(study.floor(), reached, study.rows)
    assert study.floor().value > 0.6 * reached / 100  # neither copies nor IDs leak


@pytest.mark.parametrize(
    ("file", "reached"),
    [
        ("leaves100", {"margin": 13.3, "shape": 33.6, "texture": 14.1, "": 0.4}),
        ("prokaryotic", {"gene": 17.6, "proteome": 16.7, "text": 23.6, "": 12.0}),
    ],
)
def test_several_views(shared, file, reached):
    views = dict(np.load(shared / "sources" / f"{file}.npz"))
    labels = views.pop("y")
    study = bl.analyze(views, labels)
    for name, error in reached.items():
        assert_under(study.floor(*name.split()), error, study.rows)


def test_letters_with_few_rows_and_with_redrawn_labels(shared):
    letters = bl.load(shared / "tables" / "letter-recognition.data", label="Letter")
    (x,), y, rng = letters.sources.values(), letters.labels, np.random.default_rng(0)
    short = bl.analyze(x[:2000], y[:2000])
    assert short.floor().low < 0.024 and short.verdict().kind == "rows" and 6000 < short.verdict().rows_needed < 60_000
    floor = bl.analyze(x, y).floor()
    assert_under(floor, 2.4, 20_000)
    redrawn = np.where(rng.random(len(y)) < 0.3, rng.choice(np.unique(y), len(y)), y)
    assert bl.analyze(x, redrawn).floor().value == pytest.approx(0.3 * 25 / 26 + 0.7 * floor.value, abs=0.015)


def test_no_network_beats_the_floor_from_human_votes(shared):
    data = np.load(shared / "sources" / "cifar10h.npz")
    for study in bl.analyze(bl.Votes(data["counts"]), data["y"]), bl.analyze(bl.Votes(data["counts"])):
        errors = [study.redundancy(data[name]).error.value for name in data if name.startswith("p_")]
        assert len(errors) == 4 and min(errors) > study.floor().high > 0.003
