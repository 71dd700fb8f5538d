import pickle

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from boundlib import analyze, read_pictures
from boundlib.data.drawn import drawn
from boundlib.pictures import descriptors


@pytest.fixture(scope="module")
def signatures():
    data = drawn(variability=0.4, classes=4, per_class=25, size=96)
    return data.sources["signatures"], data.labels["signatures"]


@pytest.mark.parametrize("sample", [30, 1000])
def test_new_pictures_are_described_as_the_first_were(signatures, sample, monkeypatch):
    monkeypatch.setattr(descriptors, "_SAMPLE", sample)
    pictures, shares = signatures[0], []
    describer, blocks = descriptors.fit_describer(pictures, lambda share, _: shares.append(share))
    again = pickle.loads(pickle.dumps(describer))(list(pictures[::-1]))
    assert list(blocks) == ["trees", "gradients", "texture", "tones"]
    for name, block in blocks.items():
        assert block.dtype == np.float32
        np.testing.assert_allclose(again[name][::-1], block, atol=1e-3)
    assert shares == sorted(shares)
    assert shares[-1] < 1


def test_objects_that_lie_every_way_are_told_apart(signatures):
    pictures, labels = signatures
    angles = np.random.default_rng(0).uniform(0, 360, len(labels))
    turned = [
        np.asarray(Image.fromarray(picture).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=244))
        for picture, angle in zip(pictures, angles, strict=True)
    ]
    assert analyze(turned, labels).floor().value < 0.05


def test_classes_that_differ_only_in_colour_are_told_apart():
    labels = np.arange(80) % 2
    equally_bright = np.array([[200, 80, 100], [43, 160, 100]])
    pictures = np.random.default_rng(0).uniform(0.5, 1, (80, 16, 16, 1)) * equally_bright[labels, None, None]
    assert analyze(pictures.astype(np.uint8), labels).floor().value < 0.02


def test_classes_that_differ_only_in_grain_are_told_apart():
    rng, labels = np.random.default_rng(0), np.arange(80) % 2
    grains = [gaussian_filter(rng.normal(size=(48, 48)), 0.7 + 0.6 * label) for label in labels]
    assert analyze([each / each.std() for each in grains], labels).floor().value < 0.03


def test_labels_that_have_nothing_to_do_with_the_pictures(signatures):
    study = analyze(signatures[0], np.random.default_rng(0).permutation(signatures[1]))
    assert study.floor().high == pytest.approx(0.75, abs=0.01)
    assert study.information().low == 0


@pytest.mark.parametrize("name", ["faces", "signatures"])
def test_the_floor_of_each_real_set(shared, name):
    assert analyze(read_pictures(shared / name)).floor().value <= 0.02
