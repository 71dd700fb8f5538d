"""However predictions are saved, the same decisions reach the same rows."""

import numpy as np
import pandas as pd
import pytest

from boundlib.data.classifiers import decisions
from boundlib.data.dataset import Dataset
from boundlib.data.decisions import decide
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

    assert list(decisions(found)) == list(p.idxmax(axis=1)[table.index % 10 > 0])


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


def labelled(classes, **saving):
    """Data of 400 labelled rows, their labels, probabilities, and the classes that those choose."""
    rng = np.random.default_rng(1)
    codes = rng.choice(len(classes), 400)
    weights = np.exp(rng.normal(size=(400, len(classes))) + 1.5 * np.eye(len(classes))[codes])
    p = weights / weights.sum(axis=1, keepdims=True)
    y = np.array(classes)[codes]
    return load(saved({"x": rng.random(400), "kind": y}, **saving), "kind"), y, p, np.array(classes)[p.argmax(axis=1)]


def chosen(found):
    return [list(decisions(each)) for each in found.values()]


BESIDE = {
    "a probability": lambda y, p, guess: {"y_prob": p[:, 1]},
    "the truth and a probability": lambda y, p, guess: {"y_true": y, "y_prob": p[:, 1]},
    "unnamed scores": lambda y, p, guess: {"s1": p[:, 0], "s2": p[:, 1]},
    "the top probability": lambda y, p, guess: {"probability": p.max(axis=1)},
    "a flag": lambda y, p, guess: {"correct": 1 * (y == guess)},
    "a flag of any name": lambda y, p, guess: {"treffer": 1 * (y == guess)},
    "two folds": lambda y, p, guess: {"fold": np.arange(400) % 2},
    **{name: lambda y, p, guess, name=name: {name: y} for name in ("y_test", "y", "Real", "TrueLabel", "Wahrheit")},
}


@pytest.mark.parametrize("classes", [["0", "1"], ["no", "yes"]])
@pytest.mark.parametrize("beside", BESIDE)
def test_other_columns_make_no_second_classifier(beside, classes):
    data, y, p, guess = labelled(classes)
    assert chosen(read_predictions(saved(BESIDE[beside](y, p, guess) | {"y_pred": guess}), data)) == [list(guess)]


def test_numbers_that_are_not_a_score_for_each_class():
    data, _, p, guess = labelled(["0", "1", "2"])
    other = {"part": np.arange(400) % 5, "confidence": p.max(axis=1)}
    assert chosen(read_predictions(saved(other | {"pred": guess}), data)) == [list(guess)]
    with pytest.raises(ValueError, match=r"model.*no predictions.*'age', 'mass', 'size'"):
        read_predictions(saved({"age": p[:, 0] * 9, "mass": p[:, 1], "size": p[:, 2]}), data)


@pytest.mark.parametrize("names", [("prob_lr", "prob_rf"), ("logreg", "forest"), ("model_0", "model_1")])
def test_two_probabilities_are_two_classifiers(names):
    data, _, p, _ = labelled(["0", "1"])
    columns = dict(zip(names, (p[:, 1], p[:, 1] ** 2), strict=True))
    assert chosen(read_predictions(saved(columns), data)) == [
        list(np.where(v > 0.5, "1", "0")) for v in columns.values()
    ]


def test_percentages_are_cut_at_fifty_and_other_scales_are_refused():
    data, _, p, guess = labelled(["no", "yes"])
    for columns in ({"prob": 100 * p[:, 1]}, {"risk": [f"{value:.4%}" for value in p[:, 1]]}):
        assert chosen(read_predictions(saved(columns), data)) == [list(guess)]
    with pytest.raises(ValueError, match=r"'model'.*'score', the scores run from"):
        read_predictions(saved({"score": 1 + 9 * p[:, 1]}), data)


@pytest.mark.parametrize("truth", ["y_test", "target", "TrueLabel"])
def test_the_truth_shows_rows_out_of_order(truth):
    data, y, _, guess = labelled(["0", "1"])
    with pytest.raises(ValueError, match=f"'model'.*'{truth}'.*not in the same order"):
        read_predictions(saved({truth: y[::-1], "y_pred": guess[::-1]}), data)


@pytest.mark.parametrize("classes", [["0", "1"], ["no", "yes"], ["1.1", "1.10", "2"]])
def test_a_shuffled_index(classes):
    data, _, _, guess = labelled(classes)
    order = np.random.default_rng(0).permutation(400)
    by_fold, from_before = pd.Series(guess[order], order, name="pred"), pd.Series(guess, order, name="pred")
    assert chosen(read_predictions(saved(by_fold, index=True), data)) == [list(guess)]
    with pytest.raises(ValueError, match="do not seem to be those of the data's file"):
        read_predictions(saved(from_before, index=True), data)
    useless = pd.Series(guess[::-1], order, name="pred")
    assert chosen(read_predictions(saved(useless, index=True), data)) == [list(useless.sort_index())]


def test_a_key_is_never_passed_over():
    table, data, p = problem(["cat", "dog"])
    file = saved(p.assign(sample_id=table["id"])[::-1])
    with pytest.raises(ValueError, match=r"'model' has no column 'id'.*'sample_id'"):
        read_predictions(file, data, key="id")
    with pytest.raises(ValueError, match="same IDs in different orders"):
        read_predictions(file, data)


def test_an_empty_row_does_not_hide_a_shuffled_index():
    data, _, _, guess = labelled(["0", "1"])
    file = saved(pd.Series(guess, name="pred")[::-1], index=True)
    assert chosen(read_predictions(File(file.name, file.data + b",\n"), data)) == [list(guess)]


def test_doubtful_pairs_of_columns_are_refused():
    data, y, p, _ = labelled(["0", "1"])
    with pytest.raises(ValueError, match="'m1', 'm2' could be"):
        read_predictions(saved({"m1": p[:, 1] - 0.5, "m2": p[:, 1] - 0.4}), data)
    with pytest.raises(ValueError, match=r"'model'.*'y'.*not in the same order"):
        read_predictions(saved({"y": y[::-1], "p": p[::-1, 1]}), data)


TOOLS = {
    "caret": lambda y, p, guess, row: {
        "pred": guess,
        "obs": y,
        "no": p[:, 0],
        "yes": p[:, 1],
        "rowIndex": row,
        "Resample": "Fold1",
    },
    "tidymodels": lambda y, p, guess, row: {
        "id": "Fold1",
        ".pred_no": p[:, 0],
        ".pred_yes": p[:, 1],
        ".row": row,
        ".pred_class": guess,
        "kind": y,
    },
    "mlr3": lambda y, p, guess, row: {
        "row_ids": row,
        "truth": y,
        "response": guess,
        "prob.yes": p[:, 1],
        "prob.no": p[:, 0],
    },
    "PyCaret": lambda y, p, guess, row: {
        "row": row - 1,
        "kind": y,
        "prediction_label": guess,
        "prediction_score": p.max(1),
    },
}


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("tool", TOOLS)
def test_predictions_in_the_order_of_their_folds(tool, index):
    data, y, p, guess = labelled(["no", "yes"])
    table = pd.DataFrame(TOOLS[tool](y, p, guess, np.arange(400) + 1)).sample(frac=1, random_state=0, ignore_index=True)
    assert chosen(read_predictions(saved(table, index=index), data)) == [list(guess)]
    with pytest.raises(ValueError, match="does not number the data's rows once each"):
        read_predictions(saved(table.iloc[[1, *range(1, 400)]]), data)


def test_rows_that_were_never_predicted():
    data, _, p, _ = labelled(["no", "yes"])
    p[:100] = 0
    with pytest.raises(ValueError, match="100 rows, from 0 to 99, have no prediction"):
        read_predictions(saved(pd.DataFrame(p, columns=["no", "yes"])), data)
    with pytest.raises(ValueError, match="100 rows, from 0 to 99, have no prediction"):
        decide(p, None, ["no", "yes"], np.ones(400, bool))


def test_a_repeated_key_or_shuffled_copies_of_the_features_are_refused():
    table, data, p = problem(["cat", "dog"])
    with pytest.raises(ValueError, match=f"repeats '{table['id'][1]}'"):
        read_predictions(saved(p.assign(id=table["id"]).iloc[[1, *range(ROWS - 1, 0, -1)]]), data)
    with pytest.raises(ValueError, match="'x' holds the same values"):
        read_predictions(saved(p.assign(x=table["x"])[::-1]), data)


def test_data_in_memory_is_matched_by_its_ids_or_its_index():
    table, _, p = problem(["cat", "dog"])
    guess = p.idxmax(axis=1).rename("guess")
    data = Dataset("plain", {"x": table[["id", "x"]]}, table["kind"])
    assert chosen(read_predictions(saved(table[["id"]].assign(guess=guess)[::-1]), data)) == [list(guess)]
    data = Dataset("plain", {"x": table[["x"]][:9:-1]}, table["kind"][:9:-1])
    assert chosen(read_predictions(saved(guess[10:], index=True), data)) == [list(guess[:9:-1])]


def test_the_second_classs_score_keeps_its_scale():
    logits, every = np.array([-2.5, 0.5, 3]), np.ones(3, bool)
    chances = 1 / (1 + np.exp(-logits))
    for given, right in (logits, logits), (chances, chances), (pd.DataFrame({"b": chances, "a": 1 - chances}), chances):
        np.testing.assert_allclose(decide(given, None, ["a", "b"], every).second, right)
    assert decide(["a", "b", "a"], None, ["a", "b"], every).second is None
