import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import norm

from boundlib import Channel, metric_model
from boundlib.pictures.metric import ClassCentres, log_sharpness, matrix_distances


def blobs(classes=5, each=30, apart=3.0, columns=6):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(classes), each)
    points = rng.normal(size=(len(labels), columns)) + apart / np.sqrt(2) * np.eye(columns)[labels]
    return cdist(points, points), labels


def centred(distances, labels, p=2):
    return ClassCentres(matrix_distances(distances, len(labels)), labels, p)


def twin(distances, labels, p, step):
    """(15) to (17), as they are written."""
    rows = []
    for label in np.unique(labels):
        own = np.flatnonzero(labels == label)
        centre = min(own, key=lambda member: (distances[own, member] ** p).sum())
        mean, deviation = distances[own, centre].mean(), distances[own, centre].std()
        alpha = 1 - (1 - deviation / mean) * 4.0**-step
        v = np.log((1 + alpha) / (1 - alpha)) / (mean**p * ((1 + alpha) ** p - (1 - alpha) ** p))
        weights = np.exp(-v * distances[:, centre] ** p)
        rows.append(weights / weights.sum())
    return Channel.from_likelihood(rows, np.bincount(labels))


def test_the_reference_values_of_17():
    assert np.exp(log_sharpness(1, 0.5, 1)) == pytest.approx(np.log(3))
    assert np.exp(log_sharpness(1, 0.5, 2)) == pytest.approx(np.log(3) / 2)
    assert np.exp(log_sharpness(1, 0.5, 2, step=1000)) == pytest.approx(1001 * np.log(4) / 4)


@pytest.mark.parametrize("p", [1, 2, 3.5])
@pytest.mark.parametrize("step", [0, 1, 6])
def test_the_model_agrees_with_its_twin_on_asymmetric_distances(p, step):
    distances, labels = blobs()
    distances, labels = (distances * np.linspace(1, 2, len(labels)))[9:, 9:], labels[9:]
    channel, expected = metric_model(distances, labels, p, step=step), twin(distances, labels, p, step)
    np.testing.assert_allclose(channel.posterior, expected.posterior, atol=1e-9)
    np.testing.assert_allclose(channel.weights, expected.weights, atol=1e-12)


def test_the_papers_rule_stops_at_the_first_step_within_delta():
    source = centred(*blobs(classes=25, each=8, columns=25))
    errors = []
    for delta in 1, 0.3, 0.1, 0.01:
        model = source.model(delta=delta)
        assert abs(model.residual) <= delta < abs(source.model(step=model.step - 1).residual)
        errors.append(model.channel.bayes_error)
    assert errors == sorted(errors, reverse=True)
    assert errors[0] > 10 * errors[-1]  # δ decides the answer


@pytest.mark.parametrize("apart", [0, 1, 2, 4])
def test_by_default_the_bayes_error_is_that_of_the_data(apart):
    model = centred(*blobs(2, 600, apart, 2)).model()
    assert model.channel.bayes_error == pytest.approx(norm.cdf(-apart / 2), abs=0.025)
    assert model.label_error == pytest.approx(norm.cdf(-apart / 2), abs=0.035)


def test_in_many_dimensions_the_default_does_not_collapse_onto_the_centres():
    model = centred(*blobs(10, 40, 8, 200), p=1).model()
    assert model.label_error > 0.1
    assert model.channel.bayes_error == pytest.approx(model.label_error, abs=0.06)


@pytest.mark.parametrize("options", [{}, {"delta": 0.1}])
@pytest.mark.parametrize(("unit", "p"), [(1e-9, 2), (1e9, 2), (1e40, 8)])
def test_the_unit_of_distance_does_not_matter(unit, p, options):
    distances, labels = blobs()
    expected = metric_model(distances, labels, p, **options).information
    assert metric_model(unit * distances, labels, p, **options).information == pytest.approx(expected, abs=1e-6)


def test_names_priors_a_lone_member_and_a_missing_label():
    distances, _ = blobs(3, 10, 20)
    model = centred(distances[:21, :21], [None] + ["b"] * 9 + ["a"] * 10 + ["lone"]).model()
    assert model.channel.classes == ("a", "b", "lone")
    assert model.channel.prior == pytest.approx([0.5, 0.45, 0.05])
    assert list(model.centres // 10) == [1, 0, 2]
    assert model.channel.bayes_error < 1e-3


def test_copies_give_a_noiseless_channel_and_no_distance_a_useless_one():
    labels = np.arange(12) % 3
    assert metric_model(labels != labels[:, None], labels).information == pytest.approx(np.log(3))
    assert metric_model(np.zeros((12, 12)), labels).information == pytest.approx(0, abs=1e-12)


def test_only_distances_within_classes_and_to_centres_are_asked_for():
    distances, labels = blobs(25, 40, columns=25)
    asked = []

    def between(rows, centres):
        asked.append(len(rows) * len(centres))
        return distances[np.ix_(rows, centres)]

    ClassCentres(between, labels)
    assert sum(asked) < distances.size / 8


@pytest.mark.parametrize(
    ("distances", "labels", "options", "cause"),
    [
        (np.ones((4, 3)), [0, 0, 1, 1], {}, "square"),
        (-np.eye(4), [0, 0, 1, 1], {}, "row 0, column 0"),
        (np.full((4, 4), np.nan), [0, 0, 1, 1], {}, "nan"),
        (np.ones((4, 4)), [0, 0, 0, 0], {}, "fewer than two"),
        (np.ones((4, 4)), [0, 1, 2, 3], {}, "one object only"),
        (np.ones((4, 4)), [0, 0, 1, 1], {"p": 0}, "p must"),
        (np.ones((4, 4)), [0, 0, 1, 1], {"delta": 0}, "delta must"),
        (np.ones((4, 4)), [0, 0, 1, 1], {"delta": 1, "step": 1}, "not both"),
        (np.zeros((50, 50)), np.arange(50) % 25, {"delta": 0.1}, "does not stop"),
    ],
)
def test_refusals(distances, labels, options, cause):
    with pytest.raises(ValueError, match=cause):
        metric_model(distances, labels, **options)
