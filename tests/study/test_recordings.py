"""Rows that run on from each other. Each alone is Gaussian, with classes 1.5 apart, so the floor is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import boundlib as bl

FLOOR = ndtr(-0.75)


def windows(rng, rows=3000):
    means = pd.DataFrame(rng.normal(size=(rows + 25, 8))).rolling(25).mean().to_numpy()[25:]
    return 5 * means, np.arange(rows) // 100 % 2


def sessions(rng):
    """Each has an offset of its own, and the file is sorted by class."""
    lengths = rng.integers(10, 30, 150)
    offsets = rng.normal(size=(150, 8)).repeat(lengths, axis=0)
    return 0.96 * offsets + 0.28 * rng.normal(size=offsets.shape), (np.arange(150) // 75).repeat(lengths)


def shifted(make):
    noise, labels = make(np.random.default_rng(7))
    return noise + np.outer(labels, np.eye(8)[0] * 1.5), labels


@pytest.mark.parametrize("make", [windows, sessions])
def test_neighbours_do_not_give_the_label_away(make):
    rows, labels = shifted(make)
    study = bl.analyze(rows, labels)
    assert FLOOR / 3 < study.floor().low < FLOOR < study.floor().high and "long stretches" in study.notes[0]
    declared = bl.analyze(rows, labels, groups=range(len(labels)))
    assert declared.floor().high < FLOOR / 2 and declared.notes == ()


def test_cuts_fall_between_recordings_and_copies_stay_together():
    rng = np.random.default_rng(0)
    recording = np.arange(8).repeat(rng.integers(150, 200, 8))
    rows = 5 * rng.normal(size=(8, 6))[recording] + rng.normal(size=(len(recording), 6))
    rows[-1] = rows[-400]
    units = bl.analyze(rows, recording // 4).folds().units
    assert units[-1] == units[-400]
    assert (pd.Series(units[:-1]).groupby(recording[:-1]).nunique() == 1).all()
    assert (pd.Series(units).groupby(recording // 4).nunique() >= 3).all()


@pytest.mark.parametrize("by_class", [False, True])
def test_a_table_sorted_by_size_is_no_recording(by_class):
    rng = np.random.default_rng(0)
    size = rng.uniform(1, 5, 1000)
    rows = np.column_stack([size, size, size**2, np.log(size), size**2]) * rng.normal(1, 0.01, (1000, 5))
    labels = (size + rng.normal(0, 0.3, 1000)) // 3
    order = np.lexsort((rows[:, 0], labels * by_class))
    study = bl.analyze(rows[order], labels[order])
    assert study.notes == () and not study.grouped


def test_neighbours_that_tell_nothing_stay_independent():
    rng = np.random.default_rng(0)
    rows = windows(rng)[0]
    study = bl.analyze(rows, rows[:, 0] + rng.normal(size=len(rows)) > 0)
    assert not study.grouped and "as in a recording" in study.notes[0]
    assert study.floor().value == pytest.approx(0.25, abs=0.03)
