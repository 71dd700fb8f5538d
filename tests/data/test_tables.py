"""Tables written as people write them read back as the same data."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from boundlib.data.files import load
from boundlib.data.formats import File, read_table
from boundlib.data.numbers import read_number

WORDS = {
    "utf-8": ["<img src=x onerror=alert(1)>", "=1+1", 'say "no", twice; or not', "猫"],
    "utf-8-sig": ["big cat", "o'clock", "Adélie"],
    "utf-16": ["кошка", "dog", "two\nlines"],
    "utf-16-le": ["cat", "dog", "None"],
    "cp1251": ["кошка", "собака", "большая птица"],
    "cp1252": ["größer", "kleiner", "gewöhnlich"],
}


def text_file(text, encoding="utf-8", name="data.csv"):
    return File(name, text.encode(encoding))


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10**6),
    encoding=st.sampled_from(list(WORDS)),
    marks=st.sampled_from([",.", ",,", ";.", ";,", "\t.", "\t,", "|."]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    gap=st.sampled_from(["", "?", "NA", "n/a", "NaN"]),
    title=st.sampled_from([None, "bare", "padded"]),
    header=st.sampled_from([None, "plain", "repeated", "index"]),
    empty_rows=st.booleans(),
    untidy=st.booleans(),
    trailing=st.booleans(),
)
def test_random_dialects(seed, encoding, marks, end, quoting, gap, title, header, empty_rows, untidy, trailing):
    rng = np.random.default_rng(seed)
    count, width = rng.integers(30, 400), rng.integers(1, 6)
    numbers = np.round(rng.normal(size=(count, width)) * 10.0 ** rng.integers(0, 5, width), rng.choice([0, 1, 2, 5]))
    numbers[1:][rng.random((count - 1, width)) < 0.03] = np.nan
    labels = np.resize(WORDS[encoding], count)
    spelled = [f" {name.upper()} " if untidy and at % 7 == 6 else name for at, name in enumerate(labels)]
    rows = [
        [gap if np.isnan(value) else f"{value:.15g}".replace(".", marks[1]) for value in row] + [name]
        for row, name in zip(numbers, spelled, strict=True)
    ]
    if header:
        rows.insert(0, ["size, mm" if header == "repeated" else f"x{at}" for at in range(width)] + ["kind"])
    if header == "index":
        rows = [[at - 1 if at else "", *row] for at, row in enumerate(rows)]
    if trailing:
        rows = [[*row, ""] for row in rows]
    for at in rng.integers(1, count, 3 * empty_rows):
        rows.insert(at, [""] * (len(rows[0]) * int(rng.integers(2))))
    if title:
        rows[:0] = [["Field survey, spring 2024"] + [""] * (len(rows[0]) - 1) * (title == "padded"), []]
    text = io.StringIO()
    csv.writer(text, delimiter=marks[0], quoting=quoting, lineterminator="\n").writerows(rows)

    data = load(text_file(text.getvalue().replace("\n", end), encoding), label="last")

    np.testing.assert_allclose(data.sources["data"].to_numpy(dtype=float), numbers, rtol=1e-14)
    assert list(data.labels) == [name.replace("\n", " ") for name in labels]
    assert bool(title) == any("above the table" in note for note in data.notes)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "parquet", "csv"])
def test_formats_agree(suffix):
    frame = pd.DataFrame({"x": [1.5, np.nan, 3, 4], "n": [1, 2, 3, 4], "word": ["a", None, "None", "-"]})
    buffer = io.BytesIO()
    if engine := {"xlsx": "openpyxl", "ods": "odf"}.get(suffix):
        frame.to_excel(buffer, index=False, engine=engine)
    else:
        getattr(frame, f"to_{suffix}")(buffer, index=False)
    read = read_table(File("wrong.suffix", buffer.getvalue()))
    assert read.astype(object).fillna(0).to_dict("list") == {
        "x": [1.5, 0, 3, 4],
        "n": [1, 2, 3, 4],
        "word": ["a", 0, "None", "-"],
    }


def test_workbook_with_a_cover_sheet_a_title_and_a_total():
    buffer = io.BytesIO()
    rows = [
        ["Survey", None],
        [None, None],
        ["kind", "mass"],
        *[["ab"[at % 2], f"{at},5"] for at in range(9)],
        ["Total", 40.5],
    ]
    with pd.ExcelWriter(buffer) as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="Cover", header=False, index=False)
        pd.DataFrame(rows).to_excel(book, sheet_name="Data", header=False, index=False, startcol=2)
    data = load(File("book.xlsx", buffer.getvalue()))
    assert list(data.sources["book"]["mass"]) == [at + 0.5 for at in range(9)]
    assert all(word in " ".join(data.notes) for word in ("Cover", "Survey", "Total"))
    with pytest.raises(ValueError, match="'Cover', 'Data'"):
        load(File("book.xlsx", buffer.getvalue()), sheet="Other")


def test_a_column_of_vectors_becomes_columns():
    frame = pd.DataFrame({"v": [[1.0, 2.0], [3.0, 4.0]], "y": ["a", "b"]})
    assert read_table(File("v.parquet", frame.to_parquet())).to_numpy().tolist() == [[1, 2, "a"], [3, 4, "b"]]


@pytest.mark.parametrize(
    ("cell", "decimal", "number"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("1\u00a0234,5", ",", 1234.5),
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("−2.5", ".", -2.5),
        ("(2.5)", ".", -2.5),
        ("2.5-", ".", -2.5),
        ("1,5E-03", ",", 0.0015),
        ("$12", ".", 12),
        ("１２", ".", 12),
        ("10-19", ".", None),
        ("1.2.3", ".", None),
        ("-", ".", None),
        ("e5", ".", None),
    ],
)
def test_numbers_as_typed(cell, decimal, number):
    assert (read_number(cell, decimal) or [None])[0] == number


def test_a_word_far_down_a_column_of_numbers_becomes_a_gap_with_a_note():
    lines = [f"{at},5;{'ab'[at % 2]}" for at in range(3000)]
    lines[2500] = "broken;a"
    data = load(text_file("x;y\n" + "\n".join(lines)))
    np.testing.assert_array_equal(data.sources["data"]["x"][2499:2502], [2499.5, np.nan, 2501.5])
    assert "'broken'" in data.notes[-1]


def test_a_word_among_numbered_classes_stays_a_class():
    labels = [*map(str, range(30))] * 10 + ["other"] * 5
    data = load(text_file("x,y\n" + "".join(f"{at / 7},{name}\n" for at, name in enumerate(labels))), label="y")
    assert list(data.labels) == labels


@pytest.mark.parametrize(
    ("first", "names"),
    [
        ("0,1,2,3", ["0", "1", "2", "3"]),
        ("400,410.5,425,kind", ["400", "410.5", "425", "kind"]),
        ("1.5,0.2,3,cat", ["column 1", "column 2", "column 3", "column 4"]),
        ("#DIV/0!,0.2,3,cat", ["column 1", "column 2", "column 3", "column 4"]),
        ("a,a,a (2),kind", ["a", "a (3)", "a (2)", "kind"]),
    ],
)
def test_headers(first, names):
    rows = np.random.default_rng(0).normal(size=(40, 3)).round(2)
    body = "".join(f"{a},{b},{c},{['cat', 'dog'][at % 2]}\n" for at, (a, b, c) in enumerate(rows))
    assert list(read_table(text_file(f"{first}\n{body}")).columns) == names


@pytest.mark.parametrize("above", ["# x y", "# made on Monday\n# x y", "# remark\n" * 100 + "x y", "Run 7\nx y"])
def test_comments_and_numpy_headers(above):
    table = read_table(text_file(above + "".join(f"\n{at / 4} {at % 2}" for at in range(400))))
    assert (list(table.columns), len(table)) == (["x", "y"], 400)


def test_row_names_as_r_writes_them():
    data = load(text_file('"x" "y"\n' + "".join(f'"{at}" {at / 4} "{"ab"[at % 2]}"\n' for at in range(1, 21))))
    assert list(data.sources["data"].columns) == ["x"]
    assert "index" in data.notes[-1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"x,y\n", "no rows of data"),
        (b"x,y\n1,a\n2,b\n3,a,b\n4,b\n5,a\n6,b\n", "line 4 has more than the 2 columns"),
        (b'x,y\n1,a\n2,"b\n3,a\n', "quotation mark is opened in line 3"),
        (b"x,z,y\n" + b"1,5,2,5,a\n2,5,3,5,b\n" * 5, "separator and its decimal mark"),
        (b"x;y\n1,250;a\n950;b\n2,100;a\n", "'decimal'"),
        (b"\x80\x04K\x01.", "pickle"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"PAR1 and no more", "damaged"),
        (bytes(range(256)) * 20, "not text"),
    ],
)
def test_refusals_name_the_file_and_the_cause(content, cause):
    with pytest.raises(ValueError, match=f"'data.csv' cannot be read: .*{cause}"):
        read_table(File("data.csv", content))


def test_decimal_commas_and_spaces_in_names_are_no_separators():
    assert list(read_table(text_file("id;weight\n" + "r1;2,5 kg\n" * 9))["weight"]) == [2.5] * 9
    assert read_table(text_file("kind\n" + "type 2 diabetes\nhealthy\n" * 9)).shape == (18, 1)


def test_options_settle_doubt():
    file = text_file("x;y\n1,250;А\n950;Б\n", "cp1251")
    assert read_table(file, decimal=",", encoding="cp1251").to_dict("list") == {"x": [1.25, 950], "y": ["А", "Б"]}
    assert list(read_table(file, decimal=".")["x"]) == [1250, 950]


def test_pickled_arrays_are_refused():
    buffer = io.BytesIO()
    np.savez(buffer, x=np.array([{}, {}], dtype=object))
    with pytest.raises(ValueError, match="pickled"):
        load(File("x.npz", buffer.getvalue()))


@pytest.mark.parametrize(
    ("name", "label", "shape", "classes"),
    [
        ("penguins.csv", "species", (344, 7), 3),
        ("letter-recognition.data", "Letter", (20000, 16), 26),
        ("sat.trn", "37", (4435, 36), 6),
        ("winequality-red.csv", "quality", (1599, 11), 6),
        ("breast-cancer-wisconsin.data", "column 11", (699, 10), 2),
        ("crx.data", "column 16", (691, 15), 2),
    ],
)
def test_real_tables_open_as_they_are(shared, name, label, shape, classes):
    data = load(shared / "tables" / name)
    assert (data.label, next(iter(data.sources.values())).shape, len(set(data.labels))) == (label, shape, classes)


def test_merged_labels_and_an_average_under_them():
    book = openpyxl.Workbook()
    for row in [["mass", "kind"], *([at + 0.5, {0: "a", 6: "b"}.get(at)] for at in range(12)), [6, "Average"]]:
        book.active.append(row)
    book.active.merge_cells("B2:B7")
    book.active.merge_cells("B8:B13")
    book.save(buffer := io.BytesIO())
    assert list(load(File("book.xlsx", buffer.getvalue())).labels) == ["a"] * 6 + ["b"] * 6


def test_merged_labels_in_opendocument_reach_only_their_own_sheet():
    frame = pd.DataFrame({"kind": ["a"] * 5 + ["b"] * 7, "mass": np.arange(12) + 0.5, "age": [3, None] * 6})
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="odf") as book:
        frame[:4].to_excel(book, sheet_name="Draft", index=False)
        blanked = frame.assign(kind=frame.kind.drop_duplicates())
        blanked.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        for title, row, column, rows in ("Draft", 3, 2, 2), ("Data", 3, 1, 5), ("Data", 8, 1, 7):
            book.sheets[title].childNodes[row].childNodes[column].setAttribute("numberrowsspanned", rows)
    read = read_table(File("book.ods", buffer.getvalue()))
    assert read.astype(object).fillna(0).to_dict("list") == frame.fillna(0).to_dict("list")


def test_an_old_excel_file_with_dates_and_merged_labels():
    book, days = xlwt.Workbook(), pd.date_range("2024-02-26", periods=12)
    sheet = book.add_sheet("Data")
    for row, cell in enumerate(["day", *days]):
        sheet.write(row, 0, cell, xlwt.easyxf(num_format_str="DD/MM/YY"))
    for top, bottom, cell in (0, 0, "kind"), (1, 5, "a"), (6, 12, "b"):
        sheet.write_merge(top, bottom, 1, 1, cell)
    book.save(buffer := io.BytesIO())
    read = read_table(File("book.xls", buffer.getvalue()))
    assert read.to_dict("list") == {"day": list(days), "kind": ["a"] * 5 + ["b"] * 7}


@pytest.mark.parametrize(
    ("cells", "numbers", "note"),
    [
        (["0:33:20", "1:00:01.5", "59:30"], [2000, 3601.5, 3570], "seconds"),
        (["2.31 kg", "1850 g", "2 kg"], [2.31, 1.85, 2], "'g' were converted"),
        (["<2"] * 9 + [f"{at}.5" for at in range(2, 32)], [2] * 9 + [at + 0.5 for at in range(2, 32)], "'<2'"),
        ([f"{at} {'€$'[at % 2]}" for at in range(30)], None, "one unit"),
    ],
)
def test_durations_units_and_limits(cells, numbers, note):
    data = load(text_file("x,y\n" + "".join(f"{cell},{name}\n" for cell in cells for name in "ab")))
    assert list(data.sources["data"]["x"][::2]) == (pytest.approx(numbers) if numbers else cells)
    assert note in data.notes[-1]


@pytest.mark.parametrize(
    ("head", "rows", "first"),
    [
        ("Run 7, Monday\nx kind", "1.5 a\n2.5 b", [1.5, "a"]),
        ("x,kind", "'1.5','a, b'\n'2.5','c'", [1.5, "a, b"]),
        ("x,kind", "5'4,6'1\n5'2,5'9", ["5'4", "6'1"]),
        ("x,kind", '"say \\"no\\", ok",a\n"b",b', ['say "no", ok', "a"]),
        ("x,kind", "C:\\new\\1.png,a\nC:\\new\\,b", ["C:\\new\\1.png", "a"]),
        ("| x | kind |\n|---|---|", "| 1.5 | a |\n| 2.5 | b |", [1.5, "a"]),
        ("x,kind", "12345678901234567.5,a\n1.5,b", [12345678901234567.5, "a"]),
        ("x,kind", '"one\n\ntwo\nthree\nfour\nfive",a\n"b\nc",b', ["one two three four five", "a"]),
        ("x\tkind", '"one\n\ntwo\nthree\nfour\nfive"\ta\n"b\nc"\tb', ["one two three four five", "a"]),
    ],
)
def test_rarer_dialects(head, rows, first):
    table = read_table(text_file(head + f"\n{rows}" * 20))
    assert (list(table), len(table), list(table.iloc[0])) == (["x", "kind"], 40, first)
