"""One table, saved in every format that is read, comes back the same. Any other format is refused by its name."""

import bz2
import gzip
import io
import pickle
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import tifffile
from PIL import Image
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from boundlib.data.files import load
from boundlib.data.formats import File, read_table
from boundlib.errors import InputError

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 3)).round(3)
CODES = np.arange(40) % 2
TABLE = pd.DataFrame(X, columns=["a", "b", "c"]).assign(kind=np.array(["cat", "big dog"])[CODES])
ARFF = "% pets\n@RELATION t\n" + "".join(f"@attribute {name} numeric\n" for name in "abc")
ARFF += "@attribute kind {cat,'big dog'}\n@data\n" + "".join(
    f"{a},{b},{c},'{kind}'\n" for a, b, c, kind in TABLE.values
)
CODED = TABLE.assign(kind=CODES), {"variable_value_labels": {"kind": {0: "cat", 1: "big dog"}}}
WRITERS = {
    "csv.gz": lambda path: TABLE.to_csv(path, index=False),
    "feather": TABLE.to_feather,
    "jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "ndjson": lambda path: path.write_text(TABLE.to_json(orient="records", lines=True), "utf-16"),
    "arff": lambda path: path.write_text(ARFF),
    "arff.gz": lambda path: path.write_bytes(gzip.compress(ARFF.replace("\n", "\r\n").encode())),
    "dta": lambda path: TABLE.astype({"kind": "category"}).to_stata(path, write_index=False),
    "new.dta": lambda path: pyreadstat.write_dta(CODED[0], path, **CODED[1]),
    "sav": lambda path: pyreadstat.write_sav(CODED[0], path, **CODED[1]),
    "xpt": lambda path: pyreadstat.write_xport(TABLE, path),
    "XLSM": lambda path: TABLE.to_excel(path.open("wb"), index=False, engine="openpyxl"),
}


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return buffer.getvalue()


def written(write, *arguments, **options):
    write(buffer := io.BytesIO(), *arguments, **options)
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_format_alone_misnamed_and_in_a_zip(suffix, tmp_path):
    WRITERS[suffix](path := tmp_path / f"pets.{suffix}")
    content = path.read_bytes()
    for file in path, File("pets.txt", content), File("all.zip", zipped([(path.name, content)])):
        data = load(file)
        (source,) = data.sources.values()
        np.testing.assert_allclose(source[["a", "b", "c"]], X)
        assert list(data.labels) == list(TABLE["kind"])


def test_arff_with_dates_strings_gaps_and_sparse_rows():
    head = "@relation t\n@attribute 'the day' date \"yyyy-MM-dd\"\n@attribute s string\n@attribute x real\n@data\n"
    table = read_table(File("t.arff", (head + "2024-01-31,'é, è',?\n{0 2024-02-01, 1 b}\n").encode()))
    assert list(table["the day"].dt.day) == [31, 1] and list(table["s"]) == ["é, è", "b"]
    np.testing.assert_array_equal(table["x"], [np.nan, 0])


@pytest.mark.parametrize("matrix", [X, np.eye(40)])
def test_libsvm(matrix):
    dump_svmlight_file(matrix, 2 * CODES - 1, buffer := io.BytesIO(), comment="made here")
    data = load(File("a1a", buffer.getvalue()))
    source = data.sources["features"]
    np.testing.assert_allclose(source.toarray() if sparse.issparse(source) else source, matrix)
    assert list(data.labels) == list(map(str, 2 * CODES - 1))


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_matlab_views(turn):
    views = np.empty((1, 3), object)
    views[0] = [turn(X), turn(RNG.random((40, 90))), sparse.csc_array(turn(np.eye(40)[:, :7]))]
    data = load(File("views.mat", written(savemat, {"X": views, "gnd": CODES[:, None] + 1, "k": 2})))
    assert {name: view.shape for name, view in data.sources.items()} == {
        "X 1": (40, 3),
        "X 2": (40, 90),
        "X 3": (40, 7),
    }
    np.testing.assert_array_equal(data.sources["X 1"], X)
    assert list(data.labels) == list(map(str, CODES + 1))


def test_a_matlab_struct_with_names_for_labels():
    fields = {"fea": X, "label": TABLE["kind"].to_numpy(object)}
    assert list(load(File("t.mat", written(savemat, {"data": fields}))).labels) == list(TABLE["kind"])


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (TABLE.to_json().encode(), "JSON"),
        (TABLE.to_json(orient="records", indent=1).encode(), "JSON"),
        (TABLE.to_html().encode(), "web page"),
        (pickle.dumps(TABLE), "pickle"),
        (gzip.compress(b"X\n\0\0\0\3"), "R objects"),
        (bz2.compress(b"a,b"), "not one zip or gzip"),
        (b"MATLAB 7.3 MAT-file", "MATLAB 7.3"),
        (b"\x89HDF\r\n", "HDF5"),
        (b"SQLite format 3\0", "SQLite"),
        (zipped([("[Content_Types].xml", b""), ("word/media/1.png", b"")]), "Word"),
        (zipped([("t.csv", zipped([("t.csv", b"a,b")]))]), "inside another"),
        (gzip.compress(TABLE.to_csv().encode())[:-30], "damaged"),
        (ARFF.encode() + b"1,2\n", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_format(content, name):
    with pytest.raises(InputError, match=f"'t.csv' cannot be read: .*{name}"):
        load(File("t.csv", content))


def test_a_hidden_sheet_is_not_the_largest():
    book = openpyxl.Workbook()
    hidden = book.create_sheet("Lists")
    hidden.sheet_state = "hidden"
    for at in range(30):
        hidden.append([at, at, at])
    for row in ["x", "kind"], [1.5, "a"], [2.5, "b"]:
        book.active.append(row)
    assert list(read_table(File("t.xlsx", written(book.save)))) == ["x", "kind"]


def test_quotation_marks_that_are_text():
    texts = [f'"so {at}' if at in (10, 35) else f"it is {at}" for at in range(60)]
    lines = "text\tkind\n" + "".join(f"{text}\t{'ab'[at % 2]}\n" for at, text in enumerate(texts))
    assert list(read_table(File("t.tsv", lines.encode()))["text"]) == texts
    with pytest.raises(InputError, match="opened in line 12"):
        read_table(File("t.csv", lines.replace("\t", ",").encode()))
    table = read_table(File("t.csv", b"mother,father,kind\n" + b"5'4,6'1,a\n5'2,5'9,b\n" * 9))
    assert table.iloc[0].tolist() == ["5'4", "6'1", "a"]


def test_padding_with_nul():
    assert list(
        read_table(File("t.csv", TABLE.to_csv(index=False).replace("cat", "cat\0", 1).encode()))["kind"]
    ) == list(TABLE["kind"])


def test_a_long_cell():
    table = TABLE.assign(text=["word, " * 40_000, *["short"] * 39])
    assert read_table(File("t.csv", table.to_csv(index=False).encode()))["text"].str.len().max() == 239_999


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp949", ["고양이", "강아지"]),
        ("cp874", ["แมวบ้าน", "สุนัข"]),
        ("big5", ["貓咪", "狗與鳥"]),
        ("cp932", ["小さな猫です", "大きな犬です"]),
    ],
)
def test_asian_code_pages(encoding, names):
    table = TABLE.assign(kind=np.array(names)[CODES])
    assert list(load(File("t.csv", table.to_csv(index=False).encode(encoding))).labels) == list(table["kind"])


@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8", "chèvre"), ("cp850", "chèvre"), ("cp866", "собака"), ("cp932", "小さな猫の写真")]
)
def test_names_in_a_zip_that_does_not_state_their_encoding(encoding, name):
    picture = written(Image.linear_gradient("L").save, "PNG")
    stand_in = "#" * len(name.encode(encoding))
    content = zipped([(f"{folder}/{at}.png", picture) for folder in (stand_in, "dog") for at in range(5)])
    data = load(File("t.zip", content.replace(f"{stand_in}/".encode(), f"{name}/".encode(encoding))))
    assert set(data.labels) == {name, "dog"}
    assert any("read as" in note for note in data.notes) == (encoding != "utf-8")


@pytest.mark.parametrize("options", [{}, {"byteorder": ">"}, {"compression": "zlib"}])
def test_twelve_bits_of_colour_are_kept(options):
    grey = RNG.integers(4096, size=(20, 30), dtype=np.uint16)
    picture = written(tifffile.imwrite, np.dstack([grey] * 3), photometric="rgb", **options)
    data = load(File("t.zip", zipped([("a/1.tif", picture), ("b/1.tif", picture)])))
    np.testing.assert_array_equal(data.sources["t"][0], grey)
