import string

import numpy as np
import pandas as pd
import pytest

from boundlib.data.labels import class_names, clean_labels, match_classes


def test_spellings_take_the_commonest():
    labels, notes = clean_labels(["Cat", "Cat", " cat ", "CAT.", "dog", None, "", np.nan])
    assert list(labels) == ["Cat"] * 4 + ["dog", None, None, None]
    assert "'Cat'" in notes[0]


@pytest.mark.parametrize("values", [[1, 2], [1.0, 2.0], np.array([[1], [2]]), pd.Categorical([1, 2]), ["1", "2"]])
def test_containers_and_whole_numbers(values):
    labels, notes = clean_labels(values)
    assert (list(labels), notes) == (["1", "2"], [])


@pytest.mark.parametrize("classes", [list(string.ascii_letters), ["AA", "Aa", "aa"]])
def test_case_is_kept_where_it_tells_classes_apart(classes):
    assert list(clean_labels(classes * 5)[0]) == classes * 5


@pytest.mark.parametrize("scale", [1.0, 300])
def test_measurements_are_refused(scale):
    values = np.round(np.random.default_rng(0).normal(size=500) * scale, 2 if scale == 1 else 0)
    with pytest.raises(ValueError, match="continuous"):
        clean_labels(values)


@pytest.mark.parametrize("classes", [np.arange(1, 11) / 2, np.arange(1000), np.arange(100) * 37 + 5])
def test_numbered_classes_are_accepted(classes):
    assert len(set(clean_labels(np.repeat(classes, 5))[0])) == len(classes)


def test_order_and_matching():
    assert class_names(["10", "b10", "2", "-1", "B2", None]) == ["-1", "2", "10", "B2", "b10"]
    assert list(match_classes([1.0, "A", "a", " B", None, "z"], ["01", "a", "A", "b"])) == [0, 2, 1, 3, -1, -1]
