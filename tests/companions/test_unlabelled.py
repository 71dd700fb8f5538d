import numpy as np
import pytest
from scipy.stats import norm
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score

from boundlib import find_classes


def two_classes(rows, columns, distance, seed=0):
    labels = np.arange(rows) % 2
    features = np.random.default_rng(seed).normal(size=(rows, columns))
    features[:, 0] += distance * labels
    return features, labels


def test_false_alarms_come_at_the_stated_level():
    mixing = [[1, 5], [0, 0.1]]
    alarms = [
        find_classes(two_classes(80, 2, 0, seed)[0] @ mixing, level=0.2, max_classes=2, seed=seed).count > 1
        for seed in range(250)
    ]
    assert np.mean(alarms) == pytest.approx(0.2, abs=0.06)


def test_two_classes_are_found_with_their_floor():
    rows, labels = two_classes(1500, 2, 3)
    found = find_classes(rows)
    assert found.count == 2
    assert found.channel.bayes_error == pytest.approx(norm.sf(1.5), abs=0.015)
    assert min(np.mean(found.labels != labels), np.mean(found.labels == labels)) < norm.sf(1.5) + 0.015
    assert np.sort(found.means[:, 0]) == pytest.approx([0, 3], abs=0.15)
    assert (found.tests["p-value"] <= 0.05).tolist() == [True, False]
    assert repr(found).startswith("2 classes")


def test_one_gaussian_is_one_class_with_no_error():
    found = find_classes(two_classes(200, 3, 0)[0])
    assert (found.count, found.channel.bayes_error, found.channel.information) == (1, 0, 0)
    assert not found.labels.any()
    assert "no evidence" in repr(found)


@pytest.mark.parametrize(("rows", "columns", "count"), [(300, 6, 5), (90, 200, 3), (20_000, 3, 3)])
def test_blobs_are_counted_at_any_shape(rows, columns, count):
    features, labels = make_blobs(rows, columns, centers=count, random_state=1)
    found = find_classes(features)
    assert found.count == count
    assert adjusted_rand_score(labels, found.labels) > 0.99


def test_scales_copies_constants_and_noise_do_not_hide_the_classes():
    rows, labels = two_classes(300, 12, 7)
    rows *= np.logspace(-4, 4, 12)
    assert adjusted_rand_score(labels, find_classes(np.c_[rows, np.ones(300)]).labels) > 0.95
    assert adjusted_rand_score(labels, find_classes(np.c_[rows[:, :3], rows[:, :3]], level=0.01).labels) > 0.95


def test_the_same_call_twice_leaves_the_global_generator_alone():
    rows, before = two_classes(100, 1, 5)[0], np.random.get_state()[1].copy()  # noqa: NPY002
    assert find_classes(rows).tests.equals(find_classes(rows[:, 0].tolist()).tests)
    assert np.array_equal(before, np.random.get_state()[1])  # noqa: NPY002


def test_notes_say_when_the_count_is_doubtful():
    assert "BIC would stop" in " ".join(find_classes(load_iris().data).notes)
    notes = " ".join(find_classes(np.arange(60) % 3, max_classes=2).notes)
    assert "five values or fewer" in notes
    assert "limit of 2" in notes


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (np.arange(5), {}, "too few"),
        (np.ones(20), {}, "every row is the same"),
        (np.arange(20), {"level": 5}, "false alarm"),
        (np.r_[np.arange(20), np.inf], {}, "row 20"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(ValueError, match=message):
        find_classes(rows, **options)
