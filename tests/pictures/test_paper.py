import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import norm, zscore

from boundlib import Distances, Votes, metric_model, read_pictures, tree_distances
from boundlib.data.drawn import drawn
from boundlib.pictures.paper import paper_experiment


@pytest.fixture(scope="module")
def data():
    return drawn(variability=1.5, classes=6, per_class=15, size=64)


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("options", [{}, {"delta": 0.2}])
def test_pictures_give_what_the_full_matrix_gives(data, p, options):
    channel = paper_experiment(data, p=3 - p).redone(p, **options).channel("faces")
    expected = metric_model(tree_distances(data.sources["faces"], p), data.labels["faces"], p, **options)
    np.testing.assert_allclose(channel.posterior, expected.posterior, atol=1e-6)


@pytest.mark.parametrize("p", [1, 2])
def test_feature_vectors_are_standardised_and_compared_in_l_p(p):
    labels = np.arange(90) % 3
    points = np.random.default_rng(0).normal(size=(90, 4)) + labels[:, None]
    matrix = Distances(cdist(zscore(points), zscore(points), "minkowski", p=p))
    table = paper_experiment({"vectors": points * [1, 1000, 1, 1], "matrix": matrix}, labels, p).table()
    assert table.loc["vectors"].to_numpy() == pytest.approx(table.loc["matrix"].to_numpy())


def test_text_gaps_and_constants_in_a_table():
    labels = np.repeat(["a", "b"], 100)
    table = pd.DataFrame({"kind": labels, "gappy": [np.nan, 1.0] * 100, "id": [f"row {i}" for i in range(200)]})
    assert paper_experiment(table, labels).channel().bayes_error == pytest.approx(0, abs=1e-6)
    assert paper_experiment(table.drop(columns="kind"), labels).channel().bayes_error == pytest.approx(0.5)


def test_an_ensemble_of_unpaired_gaussian_sources_has_the_error_of_theory():
    """Classes 2 apart in each of two independent sources are 2√2 apart in both."""
    rng = np.random.default_rng(0)
    labels = {"one": np.tile(["a", "b"], 1500), "two": np.repeat(["B", "a "], 1000)}
    sources = {name: rng.normal(size=len(each)) + 2 * (each == each[0]) for name, each in labels.items()}
    experiment = paper_experiment(sources, labels)
    assert list(experiment.table()["bayes_error"]) == pytest.approx(norm.cdf([-1, -1, -np.sqrt(2)]), abs=0.012)


def test_the_chain_splits_the_entropy_of_the_class(data):
    experiment = paper_experiment(data)
    chain, table = experiment.chain(), experiment.table()
    assert chain["adds"].iloc[0] == table["information"].iloc[:2].max()
    assert chain["adds"].sum() == pytest.approx(table.loc["ensemble", "information"])
    assert list(chain["information"] + chain["left"]) == pytest.approx([np.log(6)] * 2)
    assert table.loc["ensemble", "bayes_error"] < table["bayes_error"].iloc[:2].min()


def test_refusals(data):
    with pytest.raises(ValueError, match="90 objects and 4 labels"):
        paper_experiment(data.sources["faces"], [0, 0, 1, 1])
    with pytest.raises(ValueError, match="labels are missing"):
        paper_experiment(data.sources)
    with pytest.raises(ValueError, match="votes"):
        paper_experiment(Votes(np.eye(4)), [0, 0, 1, 1])
    with pytest.raises(ValueError, match="no source 'voices'"):
        paper_experiment(data).channel("voices")


def test_on_the_real_sets_the_models_error_follows_the_labels(shared):
    first = paper_experiment(read_pictures({name: shared / name for name in ("faces", "signatures")}), p=1)
    for experiment in first, first.redone(2):
        table = experiment.table().iloc[:2]
        assert list(table["bayes_error"]) == pytest.approx(list(table["label_error"]), abs=0.04)
