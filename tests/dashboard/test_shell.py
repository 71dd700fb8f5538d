from types import SimpleNamespace

import pytest

from boundlib.dashboard import State, shell


def study_of(name):
    return SimpleNamespace(names=["a"], rows=9, classes=[0, 1], data=SimpleNamespace(name=name, credit=""))


@pytest.fixture
def state():
    return State()


def test_a_visitor_can_return_to_their_own_data(state, monkeypatch):
    monkeypatch.setattr(shell, "_example_study", lambda key, progress: study_of(key))
    bar, own = shell.DataBar(state), study_of("mine.csv")
    state.use(own, classifiers={"model": [0, 1]})
    bar._on_choose("iris")
    bar._worker.wait()
    assert (state.example, state.classifiers, bar.about["own"]) == ("iris", {}, "mine.csv")
    bar._on_choose("")
    assert (state.study, state.example, state.classifiers) == (own, "", {"model": [0, 1]})


def test_a_slow_example_never_replaces_an_upload(state, monkeypatch):
    own = study_of("mine.csv")

    def overtaken(key, progress):
        state.use(own)
        return study_of(key)

    monkeypatch.setattr(shell, "_example_study", overtaken)
    bar = shell.DataBar(state)
    bar.begin()
    bar._worker.wait()
    assert (state.study, bar.status) == (own, {})
