"""However predictions are saved, the same decisions reach the same rows."""

import numpy as np
import pandas as pd
import pytest

from boundlib.data.dataset import Dataset
from boundlib.data.files import load
from boundlib.data.formats import File
from boundlib.data.predictions import read_predictions

ROWS = 90


def saved(frame, name="model.csv", **options):
    return File(name, pd.DataFrame(frame).to_csv(**{"index": False} | options).encode())


def problem(classes):
    """A table in which every tenth row has no label, its data, and good probabilities for every row of the table."""
    rng = np.random.default_rng(0)
    codes = rng.integers(len(classes), size=ROWS)
    weights = np.exp(rng.normal(size=(ROWS, len(classes))) + 2 * np.eye(len(classes))[codes])
    table = pd.DataFrame({"id": rng.permutation(ROWS) + 100, "x": rng.random(ROWS), "kind": np.array(classes)[codes]})
    data = load(saved(table.assign(kind=table["kind"].mask(table.index % 10 == 0))), "kind")
    return table, data, pd.DataFrame(weights / weights.sum(axis=1, keepdims=True), columns=classes)


WAYS = {
    "names": lambda table, p: saved({"guess": p.idxmax(axis=1)}),
    "names with no header": lambda table, p: saved(p.idxmax(axis=1), header=False),
    "a bare Series": lambda table, p: saved(p.idxmax(axis=1)),
    "a Series with its index": lambda table, p: saved(p.idxmax(axis=1), index=True),
    "labelled rows only": lambda table, p: saved({"guess": p.idxmax(axis=1)[table.index % 10 > 0]}),
    "shuffled with a key": lambda table, p: saved(table[["id"]].assign(kind=p.idxmax(axis=1))[::-1]),
    "beside the data": lambda table, p: saved(table.assign(guess=p.idxmax(axis=1).str.upper())),
    "shuffled headings": lambda table, p: saved(p.iloc[:, ::-1], sep=";", decimal=","),
    "prefixed logits": lambda table, p: saved(np.log(p.iloc[:, ::-1]).add_prefix("logit_")),
    "scores and decisions": lambda table, p: saved(p.add_prefix("p_").assign(guess=p.idxmax(axis=1))),
    "no headings": lambda table, p: saved(p, header=False),
    "default headings": lambda table, p: saved(p.to_numpy()),
    "codes": lambda table, p: saved({"guess": p.to_numpy().argmax(axis=1)}),
}


@pytest.mark.parametrize("classes", [["cat", "dog"], ["1", "2", "10"], ["0", "1"], ["a b", "c", "d_e"]])
@pytest.mark.parametrize("way", WAYS)
def test_ways_of_saving(way, classes):
    table, data, p = problem(classes)
    (found,) = read_predictions(WAYS[way](table, p), data).values()
    decisions = found.idxmax(axis=1) if isinstance(found, pd.DataFrame) else found
    assert list(decisions) == list(p.idxmax(axis=1)[table.index % 10 > 0])


@pytest.mark.parametrize("heading", ["score", "p(cat)", "logit"])
def test_one_score_for_two_classes(heading):
    table, data, p = problem(["cat", "dog"])
    score = {"score": p["dog"], "p(cat)": p["cat"], "logit": np.log(p["dog"] / p["cat"])}[heading]
    found = read_predictions(saved({heading: score}), data)
    assert list(found["model"].idxmax(axis=1)) == list(p.idxmax(axis=1)[table.index % 10 > 0])
    assert "taken to mean" in found.notes[0]


def test_several_columns_and_files():
    table, _, p = problem(["0", "1"])
    data = Dataset("plain", {"x": table[["x"]]}, table["kind"].astype(int))
    both = saved({"y_true": table["kind"], "tree": p.idxmax(axis=1), "lazy": "1"})
    found = read_predictions([both, saved(p, "net.csv")], data)
    assert list(found) == ["model: tree", "model: lazy", "net"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda table, p: p[:50], "50 rows and the data has 90"),
        (lambda table, p: p.assign(id=table["id"])[:60], "no prediction for 27 of the 81 rows"),
        (lambda table, p: p.assign(actual=table["kind"])[::-1], "not in the same order"),
        (lambda table, p: p.mask((p == p.iloc[3, 0]).to_numpy()), "gap"),
        (lambda table, p: p.to_numpy()[:, ::-1], "sorted order"),
        (lambda table, p: {"guess": ["bird"] * ROWS}, "no predictions of 'cat', 'dog'"),
    ],
)
def test_refusals(spoil, cause):
    table, data, p = problem(["cat", "dog"])
    with pytest.raises(ValueError, match=cause):
        read_predictions(saved(spoil(table, p)), data)
