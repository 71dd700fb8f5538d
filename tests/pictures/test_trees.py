import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from benchmarks import tree_twin
from boundlib import read_pictures, tree_distances
from boundlib.data.drawn import drawn
from boundlib.pictures.objects import object_pixels
from boundlib.pictures.trees import ellipse_trees


@pytest.fixture(scope="module", params=["faces", "signatures"])
def pictures(request):
    return [each.astype(float) for each in drawn(classes=8, per_class=1, size=128).sources[request.param]]


def padded(picture, widths):
    return np.pad(picture, widths, constant_values=picture[0, 0])


def turned(picture, degrees):
    return ndimage.rotate(padded(picture, 4), degrees, mode="nearest")


def scaled(picture, factor):
    size = round(factor * len(picture))
    return np.asarray(Image.fromarray(picture).resize((size, size), Image.Resampling.LANCZOS))


def share_of_the_nearest_other(pictures, change, p=2):
    """How far each changed picture is from its original, as a share of how far the nearest other picture is."""
    count = len(pictures)
    distances = tree_distances([*pictures, *map(change, pictures)], p)[:, :count]
    return distances[count:].diagonal() / (distances[:count] + np.diag([np.inf] * count)).min(0)


EXACT = {
    "shift": lambda x: padded(x, ((90, 3), (17, 200))),
    "quarter turn": np.rot90,
    "half turn": lambda x: np.rot90(x, 2),
    "three quarters": lambda x: np.rot90(x, 3),
    "dimmed": lambda x: 0.3 * x,
    "lifted": lambda x: 1e-6 * x + 5,
    "negative": lambda x: 255 - x,
    "16 bits": lambda x: (x * 257).astype(np.uint16),
    "colour": lambda x: np.dstack([x, x, x]).astype(np.uint8),
    "shaded paper": lambda x: x + np.linspace(0, 80, len(x)) + np.linspace(30, 0, len(x))[:, None],
}
RESAMPLED = {
    **{f"{degrees}°": lambda x, degrees=degrees: turned(x, degrees) for degrees in (10, 45, 133, 200, 290)},
    **{f"× {factor}": lambda x, factor=factor: scaled(x, factor) for factor in (0.8, 1.5, 3)},
    "half a pixel": lambda x: ndimage.shift(x, 0.5, mode="nearest"),
    "noise": lambda x: x + np.random.default_rng(0).normal(0, 3, x.shape),
}


@pytest.mark.parametrize("change", EXACT)
@pytest.mark.parametrize("p", [1, 2])
def test_changes_that_keep_the_pixels_leave_no_distance(pictures, change, p):
    assert share_of_the_nearest_other(pictures, EXACT[change], p).max() < 1e-3


@pytest.mark.parametrize("change", RESAMPLED)
def test_a_resampled_picture_stays_nearest_to_its_original(pictures, change):
    shares = share_of_the_nearest_other(pictures, RESAMPLED[change])
    assert shares.max() < 0.8
    assert np.median(shares) < 0.5


def test_a_mirror_image_is_another_object():
    signatures = list(drawn(classes=6, per_class=1, size=128).sources["signatures"])
    assert share_of_the_nearest_other(signatures, np.fliplr).min() > 0.8


@pytest.mark.parametrize("depth", [1, 4, 8])
def test_trees_agree_with_their_twin(pictures, depth):
    noise = np.random.default_rng(depth).random((23, 41))
    for picture in pictures[0], noise:
        twin = tree_twin.tree(object_pixels(picture), depth)
        np.testing.assert_allclose(ellipse_trees([picture], depth).nodes[0], twin, atol=2e-5)


@pytest.mark.parametrize("p", [1, 1.5, 2, 3, 40])
def test_distances_agree_with_their_twin(pictures, p):
    trees = ellipse_trees([*pictures, np.rot90(pictures[0][:, 9:], 2)], 5)
    distances = trees.distances(p)
    np.testing.assert_allclose(distances, tree_twin.distances(trees.nodes, p), rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(trees.distances(p, [5, 2], [7, 0, 2]), distances[np.ix_([5, 2], [7, 0, 2])])


def test_a_rectangle_has_the_ellipses_of_the_closed_form():
    """A side of length a has variance a²/12, and so a semi-axis of a/√3."""
    trees = ellipse_trees([np.pad(np.ones((20, 60)), 10)])
    for level, centre, sides in (0, (39.5, 19.5), (60, 20)), (1, (24.5, 19.5), (30, 20)), (2, (24.5, 14.5), (30, 10)):
        r, u, v, z = trees.ellipses(0, level)
        np.testing.assert_allclose([r[0], u[0], v[0]], [centre, *np.diag(sides) / np.sqrt(3)], atol=1e-4)
        np.testing.assert_allclose(z, 1, atol=1e-6)


@pytest.mark.parametrize("p", [1, 2, 500])
def test_each_term_has_mean_one_and_brightness_drops_out_of_two_tones(pictures, p):
    two_tone = [np.abs(each - each[0, 0]) > 60 for each in pictures]
    assert (tree_distances(pictures, p) ** p).mean(0) == pytest.approx(3)
    assert (tree_distances(two_tone, p) ** p).mean(0) == pytest.approx(2)


def test_copies_alone_are_at_no_distance(pictures):
    assert not tree_distances([pictures[0], np.rot90(pictures[0]), 2 * pictures[0]]).any()


def test_degenerate_objects_and_any_depth():
    dot, stroke = np.zeros((2, 9, 9))
    dot[4, 4], stroke[4, 1:8] = 1, 1
    odd = [dot, stroke, np.eye(9), np.arange(5.0)[None], np.add.outer(np.arange(9), np.arange(9)), [[0, 1], [1, 0]]]
    for depth in 1, 8, 1000:
        distances = tree_distances(odd, depth=depth)
        assert np.isfinite(distances).all()
        assert not distances.diagonal().any()
        assert distances[0, 1] > 0.5
    assert ellipse_trees([np.eye(64)], 11).depth == 11


@pytest.mark.parametrize(
    ("images", "options", "cause"),
    [
        ([np.eye(4), np.ones((4, 4))], {}, "picture 1 is blank"),
        ([np.eye(4), np.full((4, 4), np.nan)], {}, "picture 1 holds NaN"),
        (np.eye(4), {}, "2-D array"),
        ([], {}, "no pictures"),
        ([np.eye(4)], {"p": 0.5}, "p must be"),
        ([np.eye(4)], {"depth": 0}, "depth must be"),
        ([np.eye(256)] * 1000, {"depth": 16}, "lower the depth"),
    ],
)
def test_bad_input_is_named(images, options, cause):
    with pytest.raises(ValueError, match=cause):
        tree_distances(images, **options)


@pytest.mark.parametrize("p", [1, 2])
def test_the_nearest_real_signature_has_the_same_writer(shared, p):
    data = read_pictures(shared / "signatures")
    distances = tree_distances(data.sources["signatures"], p)
    np.fill_diagonal(distances, np.inf)
    assert np.mean(data.labels[distances.argmin(1)] != data.labels) <= 0.02
