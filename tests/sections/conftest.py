"""Small studies of every kind that the sections must show. Each is made once, and only if a test asks for it."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import boundlib as bl

HOSTILE = "<img src=x onerror=alert(1)>"


def _blobs(labels, columns, apart, seed):
    rng = np.random.default_rng(seed)
    return apart * rng.normal(size=(labels.max() + 1, columns))[labels] + rng.normal(size=(len(labels), columns))


def _hostile():
    labels = np.repeat([0, 1, 2], [170, 20, 10])
    classes = np.array([HOSTILE, "=1+1", "{0} it's a very long name " * 9])
    names = [HOSTILE, "long " * 20 + "'one' {} " + "name " * 5, "long " * 20 + '"two" ' + "name " * 5]
    return bl.analyze({name: _blobs(labels, 2, 1, seed) for seed, name in enumerate(names)}, classes[labels])


def _unpaired():
    labels = {"faces": np.arange(120) % 3, "voices": np.arange(90) % 3}
    return bl.analyze({name: _blobs(each, 2, 1, len(each)) for name, each in labels.items()}, labels)


def _votes():
    rng = np.random.default_rng(0)
    return bl.analyze(bl.Votes(rng.multinomial(20, rng.dirichlet([0.3] * 3, 200)), ["cat", "dog", "owl"]))


def _many_sources():
    labels = np.arange(120) % 2
    return bl.analyze({f"sensor {k}": _blobs(labels, 1, 0.6, k) for k in range(10)}, labels)


def _doubtful():
    """Twenty values of `code`, each of one class: patients, or diagnoses."""
    rng = np.random.default_rng(0)
    codes = rng.permutation(400) % 20
    table = pd.DataFrame({"code": [f"c{each}" for each in codes], "x": rng.normal(size=400)})
    return bl.analyze(table, codes % 2)


def _clinic():
    """A rare illness. The blood test works in the north alone, the scan everywhere, and the survey nowhere."""
    rng = np.random.default_rng(0)
    ill, north = rng.random(2400) < 0.15, np.arange(2400) % 2 == 0
    sources = {
        "blood": pd.DataFrame({"level": rng.normal(4 * ill * north), "region": np.where(north, "north", "south")}),
        "scan": pd.DataFrame({"shadow": rng.normal(1.5 * ill)}),
        "survey": pd.DataFrame({"mood": rng.normal(size=2400)}),
    }
    return bl.analyze(sources, np.where(ill, "ill", "healthy"))


_MAKERS = {
    "simulated": lambda: bl.analyze(bl.example("simulated")),
    "iris": lambda: bl.analyze(bl.example("iris")),
    "hostile": _hostile,
    "unpaired": _unpaired,
    "votes": _votes,
    "doubtful": _doubtful,
    "costly": lambda: bl.analyze(_blobs(np.arange(200) % 2, 2, 1, 1), np.arange(200) % 2, loss=[[0, 5], [40, 0]]),
    "many sources": _many_sources,
    "many classes": lambda: bl.analyze(_blobs(np.arange(240) % 30, 3, 2, 0), np.arange(240) % 30),
    "pure noise": lambda: bl.analyze(_blobs(np.arange(60) % 2, 2, 0, 0), np.arange(60) % 2 == 1),
    "separable": lambda: bl.analyze(_blobs(np.arange(12) % 2, 2, 50, 0), np.arange(12) % 2),
}


@pytest.fixture(scope="session")
def made():
    return cache(lambda kind: (_MAKERS | {"clinic": _clinic})[kind]())


@pytest.fixture(params=_MAKERS)
def study(request, made):
    return made(request.param)


@pytest.fixture(scope="session")
def trace():
    """`trace(view, heading, name)`: the one trace of that name, in the figure whose heading holds those words."""

    def find(view, heading, name):
        (figure,) = (each for title, each in {**view.figures, **view.details}.items() if heading in title)
        (found,) = (each for each in figure["data"] if each.get("name") == name)
        return found

    return find
