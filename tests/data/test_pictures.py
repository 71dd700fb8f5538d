import io
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from boundlib import read_pictures, tree_distances
from boundlib.data.drawn import drawn
from boundlib.data.formats import File
from boundlib.data.pictures import Pictures, is_pictures

SIGNATURES = [each[20:110] for each in drawn(classes=4, per_class=1, size=128).sources["signatures"]]
INK = SIGNATURES[0]


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(file, kind, **options)
    return file.getvalue()


def members(*paths):
    return [(path, saved(INK)) for path in paths]


def pictures_from_members(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, content in files:
            archive.writestr(path, content)
    return read_pictures(File("pictures.zip", buffer.getvalue()))


def read_one(name, content):
    return pictures_from_members([(f"a/{name}", content), *members("b/1.png")]).sources["pictures"][0]


def on_glass(tone):
    return np.dstack([np.full_like(INK, tone)] * 3 + [244 - INK])


FILES = {
    "grey.png": saved(INK),
    "grey.JPG": saved(INK, "JPEG", quality=95),
    "grey.pgm": saved(INK, "PPM"),
    "grey.bmp": saved(INK, "BMP"),
    "grey.tif": saved(INK, "TIFF", compression="tiff_lzw"),
    "negative.png": saved(255 - INK),
    "blue.png": saved(np.dstack([INK, INK, np.full_like(INK, 244)])),
    "cmyk.jpeg": saved(Image.fromarray(INK).convert("CMYK"), "JPEG", quality=95),
    "palette.png": saved(Image.fromarray(INK).convert("P")),
    "deep.png": saved(INK.astype(np.uint16) * 257),
    "deep.pgm": saved(INK.astype(np.uint16) * 200, "PPM"),
    "deep.tiff": saved((INK.astype(np.uint16) * 16 + 300).astype(">u2"), "TIFF"),
    "float.tiff": saved(INK.astype(np.float32) / 255, "TIFF"),
    "black on glass.png": saved(on_glass(0)),
    "white on glass.png": saved(on_glass(255)),
    "grey on glass.png": saved(Image.fromarray(on_glass(40)).convert("LA")),
    "large.png": saved(INK.repeat(12, 0).repeat(12, 1)),
    "large deep.png": saved(INK.astype(np.uint16).repeat(6, 0).repeat(6, 1) * 257),
}


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_gives_the_same_object(name):
    picture = read_one(name, FILES[name])
    assert max(picture.shape) <= 256
    distances = tree_distances([picture, *SIGNATURES])[:, 1]
    assert distances[0] < 0.4 * distances[2:].min()


def test_sixteen_bits_are_kept():
    faint = INK.astype(np.uint16) + 40_000
    np.testing.assert_array_equal(read_one("x.png", saved(faint)), faint)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF"])
@pytest.mark.parametrize(("orientation", "stored"), [(3, np.rot90(INK, 2)), (6, np.rot90(INK)), (2, np.fliplr(INK))])
def test_a_picture_is_turned_as_its_exif_says(kind, orientation, stored):
    exif = Image.Exif()
    exif[274] = orientation
    assert np.abs(read_one(f"x.{kind}", saved(stored, kind, exif=exif)) - INK.astype(float)).mean() < 3


def test_a_folder_with_strays_and_faults(tmp_path):
    files = dict(members("10/a.png", "2/a.png", "2/b.png", "2/.hidden.png", "__MACOSX/2/._a.png", "cover.png"))
    files |= {"2/Thumbs.db": b"x", ".DS_Store": b"x", "2/notes.txt": b"x", "2/empty.jpg": b""}
    files |= {"10/white.png": saved(0 * INK + 255), "10/cut.png": saved(INK)[:500]}
    for path, content in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content)
    (tmp_path / "2" / "loop").symlink_to(tmp_path)
    data = read_pictures(tmp_path)
    assert list(data.labels) == ["2", "2", "10"]
    assert data.sources[tmp_path.name].names == ("2/a.png", "2/b.png", "10/a.png")
    assert data.notes == (
        "Left out, as in no class's folder: 'cover.png'.",
        "Left out, as blank: '10/white.png'.",
        "Left out, as broken: '2/empty.jpg', '10/cut.png'.",
        "Passed over, as neither pictures nor tables to read: '2/notes.txt'.",
    )
    assert list(read_pictures({"left": tmp_path, "right": tmp_path}).sources) == ["left", "right"]


@pytest.mark.parametrize(
    ("paths", "sources", "labels"),
    [
        ("set/v1/a/1 set/v1/b/1", ["pictures"], ["a", "b"]),
        (r"a\1 b\1", ["pictures"], ["a", "b"]),
        ("train/a/1 train/b/1 test/a/1 test/b/1", ["pictures"], ["a", "a", "b", "b"]),
        ("a/day1/1 a/day2/1 b/day1/1 b/day2/1 c/day1/1 c/day2/1", ["pictures"], list("aabbcc")),
        ("x/a/1 x/b/1 y/a/1 y/b/1", ["x", "y"], ["a", "b"]),
        ("x/a/1 x/b/1 y/A/1 y/b/1 y/b/2", ["x", "y"], {"x": ["A", "b"], "y": ["A", "b", "b"]}),
    ],
)
def test_layouts(paths, sources, labels):
    data = pictures_from_members(members(*(f"{path}.png" for path in paths.split())))
    assert list(data.sources) == sources
    found = data.labels
    assert ({name: list(each) for name, each in found.items()} if isinstance(found, dict) else list(found)) == labels


def claiming(side):
    """A small PNG whose header claims a huge size."""
    content = saved(INK)
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([("a/notes.pdf", b"")], "neither pictures nor tables"),
        (members("1.png", "2.png"), "all in one folder"),
        (members("a/1.png", "a/2.png"), "all in one folder"),
        ([*members("a/1.png"), ("b/1.png", b"no")], "fewer than two classes.*broken: 'b/1.png'"),
        ([*members("a/1.png"), ("b/1.png", claiming(11_500))], "'b/1.png' has more than the limit"),
        ([*members("a/1.png"), ("b/1.png", claiming(60_000))], "'b/1.png' has more than the limit"),
    ],
)
def test_refusals(files, cause):
    with pytest.raises(ValueError, match=cause):
        pictures_from_members(files)


def test_pictures_are_a_sequence():
    pictures = Pictures.of(SIGNATURES, "wxyz")
    assert pictures[1] is SIGNATURES[1]
    assert pictures[[3, 0]].names == ("z", "w")
    assert pictures[np.arange(4) > 1].names == pictures[2:].names == ("y", "z")
    assert all(map(is_pictures, [pictures, SIGNATURES, np.array(SIGNATURES)]))
    assert not any(map(is_pictures, [INK, INK.tolist(), [1, 2], [], np.array(["a"], object)]))


def test_the_drawn_example_is_seeded_labelled_and_varies_as_asked():
    def faces(*settings):
        return np.array(list(drawn(*settings, classes=3, per_class=5, size=64).sources["faces"]), float)

    np.testing.assert_array_equal(faces(1), faces(1))
    assert np.abs(faces(1) - faces(2)).mean() > 3
    spreads = [faces(0, variability).reshape(3, 5, -1).std(1).mean() for variability in (0, 0.5, 1, 3)]
    assert spreads[0] == 0
    assert (np.diff(spreads) > 1).all()
    data = drawn(per_class=1)
    assert "not real" in data.notes[0]
    assert {name: (len(set(each)), data.sources[name][0].shape) for name, each in data.labels.items()} == {
        "faces": (25, (256, 256)),
        "signatures": (25, (256, 256)),
    }
    with pytest.raises(ValueError, match="variability"):
        drawn(variability=-1)


def test_a_photograph_keeps_its_colour_through_slicing():
    rainbow = np.dstack([*np.indices((51, 40)) * 4, np.full((51, 40), 200)]).astype(np.uint8)
    pictures = Pictures.of([INK, rainbow, rainbow / 255, rainbow.astype(np.uint16) * 257])[::-1].made()
    for row in range(3):
        assert np.abs(pictures.photograph(row) - rainbow.astype(float)).mean() < 2
    np.testing.assert_array_equal(pictures.photograph(3), np.dstack([INK] * 3))
