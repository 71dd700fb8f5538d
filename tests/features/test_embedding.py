"""Pretrained features, with real models."""

import itertools
import pickle
import sys

import numpy as np
import pandas as pd
import pytest

import boundlib as bl
from boundlib.features import embedding

ANIMALS = "dog cat horse sheep goat rabbit tiger wolf fox bear otter camel zebra mouse lion deer monkey donkey"
TOOLS = "hammer saw drill wrench chisel pliers shovel axe rake ladder clamp knife screwdriver spade mallet crowbar"
FRAMES = "there was a {} in it", "we have seen the {} before", "is that your {} over there"


def sentences():
    """A word is all in one fold, so only a model that knows its meaning can place it."""
    cases = [(word, kind) for kind, words in enumerate([ANIMALS, TOOLS]) for word in words.split()]
    rows = [(frame.format(word), kind, word) for (word, kind), frame in itertools.product(cases, FRAMES)]
    return pd.DataFrame(rows, columns=["text", "kind", "word"])


@pytest.fixture
def models():
    pytest.importorskip("transformers", reason="the extra 'embed' is not installed")


def test_meaning_is_found_and_no_text_is_embedded_twice(models, monkeypatch):
    table, asked, steps = sentences(), [], []
    run = embedding._run
    monkeypatch.setattr(embedding, "_run", lambda *given, **more: asked.extend(given[2]) or run(*given, **more))
    assert bl.analyze(table.text, table.kind, table.word).reached().value > 0.3 and not asked
    study = bl.analyze(table.text, table.kind, table.word, embed=True, progress=lambda *step: steps.append(step))
    assert study.reached().value < 0.12 and embedding.ENGLISH in study.notes[-1]
    assert (np.diff([share for share, _ in steps]) >= -1e-12).all() and "Embedding text" in dict(steps).values()
    model = pickle.loads(pickle.dumps(study)).model()
    new = ["giraffe", "cow", "pig", "elephant", "squirrel", "hacksaw", "trowel", "spanner", "scissors", "grinder"]
    decided = model.predict([*table.text[:3], *map(FRAMES[1].format, new)])[3:]
    assert np.sum(decided == np.arange(10) // 5) >= 8
    assert len(asked) == len(set(asked)) == len(table) + 10


def test_other_languages_get_the_multilingual_model():
    assert embedding._by_language(sentences().text) == embedding.ENGLISH
    for text in "der Hund liegt in dem Garten und schläft", "el perro no duerme en el jardín", "狗在花园里睡觉":
        assert embedding._by_language(pd.Series([text])) == embedding.MULTILINGUAL


def test_a_local_folder_serves_as_a_name_does(models, tmp_path):
    for part in embedding._load(embedding.ENGLISH, "text"):
        part.save_pretrained(tmp_path / "e5-copy")
    texts = sentences().text[:4]
    assert embedding.Embedder(str(tmp_path / "e5-copy")).texts(texts) == pytest.approx(
        embedding.Embedder(None).texts(texts)
    )


def test_photographs_are_embedded_in_colour(models):
    from skimage import data

    rng, photographs = np.random.default_rng(0), [data.astronaut(), data.coffee()]
    crops = [photographs[k % 2][y : y + 200, x : x + 200] for k, (y, x) in enumerate(rng.integers(200, size=(24, 2)))]
    study = bl.analyze(crops, np.arange(24) % 2, embed=True)
    assert study.features().filter(like="embedding").shape == (24, 384) and study.reached().value < 0.1
    assert study.model().predict(crops[:2]).tolist() == [0, 1]


def test_a_model_that_cannot_be_had_says_what_to_do(models, tmp_path):
    table = sentences()
    with pytest.raises(bl.InputError, match=r"could not be loaded.*give its folder"):
        bl.analyze(table.text, table.kind, embed=tmp_path)


def test_a_missing_extra_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    table = sentences()
    with pytest.raises(bl.InputError, match=r"needs torch.*\[embed\]"):
        bl.analyze(table.text, table.kind, embed="any")
