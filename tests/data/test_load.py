"""Labels, sources and joins."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse
from scipy.spatial.distance import cdist

from boundlib.data.dataset import Distances, Votes
from boundlib.data.files import load
from boundlib.data.formats import File
from boundlib.errors import InputError

ROWS = 60
RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.normal(size=(ROWS, 4)).round(4), columns=["a1", "a2", "b1", "b2"]).assign(
    id=[f"r{at}" for at in range(ROWS)], kind=np.resize(["cat", "dog", "eel"], ROWS)
)


def saved(frame, name="data.csv", **options):
    return File(name, frame.to_csv(**{"index": False} | options).encode())


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return File("all.zip", buffer.getvalue())


def picture(seed):
    buffer = io.BytesIO()
    Image.fromarray(np.random.default_rng(seed).integers(0, 255, (8, 8), dtype=np.uint8)).save(buffer, "PNG")
    return buffer.getvalue()


def test_a_label_in_doubt_is_not_guessed():
    assert load(saved(TABLE)).notes == ("Took 'kind' as the label, because no other column looks like classes.",)
    with pytest.raises(ValueError, match="it could be 'kind', 'sick'"):
        load(saved(TABLE.assign(sick=np.arange(ROWS) % 2)))


def test_a_coordinate_called_y_is_no_label():
    assert load(saved(TABLE.assign(x=np.arange(ROWS) % 23, y=np.arange(ROWS) % 19))).label == "kind"


@pytest.mark.parametrize("label", ["kind", " KIND", 6, "6", -1, "last"])
def test_ways_to_name_a_column(label):
    assert list(load(saved(TABLE), label).labels) == list(TABLE["kind"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label": "a1"}, "'a1' is continuous"),
        ({"label": "sort"}, "no column 'sort'.*'kind'"),
        ({"label": "kind", "group": "kind"}, "also the group"),
        ({"sources": {"s": "kind"}}, "no column of features"),
        ({"kinds": {"data": "distances"}}, "a square of numbers"),
        ({"kinds": {"other": "votes"}}, "no source 'other'"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ValueError, match=cause):
        load(saved(TABLE), **options)


@pytest.mark.parametrize("columns", [["a1", "a2"], "a*", "1:2", "a1:a2", "a1, a2"])
def test_sources_and_what_is_left_out(columns):
    data = load(saved(TABLE.assign(day="2024-01-31", void=np.nan)), sources={"a": columns, "b": "b1"}, group="id")
    assert {name: list(part) for name, part in data.sources.items()} == {"a": ["a1", "a2"], "b": ["b1"]}
    assert set(data.notes[1:]) == {"Left out 'b2', 'day', as in no source.", "Left out 'void', as empty."}


def test_rows_without_a_label_go_from_every_source_and_the_groups():
    table = TABLE.assign(kind=TABLE["kind"].mask(TABLE.index < 2, "?"), site=np.arange(ROWS) // 3)
    data = load([saved(table[["a1", "site", "kind"]]), saved(table[["b1"]], "b.csv")], "kind", group="site")
    assert list(data.sources["b"]["b1"]) == list(TABLE["b1"][2:])
    assert list(data.groups) == list(table["site"][2:])
    assert "Left out 2 rows with no label (blank, ? or NA)." in data.notes


@pytest.mark.parametrize("key", [None, "id"])
def test_join_by_key(key):
    shuffled = TABLE[["id", "b1"]].drop(index=5).sample(frac=1, random_state=0)
    shuffled.loc[99] = ["stranger", 0.0]
    data = load([saved(shuffled, "b.csv"), saved(TABLE[["id", "a1", "kind"]], "a.csv")], key=key)
    np.testing.assert_array_equal(data.sources["b"].to_numpy()[:, 0], TABLE["b1"].mask(TABLE.index == 5))
    assert list(data.sources["a"].columns) == ["a1"]
    assert all(part in " ".join(data.notes) for part in ("column 'id'", "1 row of 'b'", "nothing for 1 row"))


def test_a_key_that_repeats_is_refused():
    with pytest.raises(ValueError, match="repeats 'r0'"):
        load([saved(TABLE), saved(TABLE[["id", "b1"]].iloc[[0, 0, 1]], "b.csv")], key="id")


def test_files_that_do_not_line_up_are_refused_until_the_join_is_named():
    parts = [saved(TABLE[:31].drop(columns="id"), "train.csv"), saved(TABLE[31:].drop(columns="id"), "test.csv")]
    with pytest.raises(ValueError, match=r"31 rows.*29.*'stack'.*'class'"):
        load(parts)
    assert list(load(parts, join="stack").sources["train"]["b2"]) == list(TABLE["b2"])
    assert {name: len(labels) for name, labels in load(parts, join="class").labels.items()} == {"train": 31, "test": 29}
    with pytest.raises(ValueError, match="different labels"):
        load([saved(TABLE[["a1", "kind"]]), saved(TABLE[["b1", "kind"]][::-1], "b.csv")])


def test_files_without_headers_side_by_side():
    data = load([saved(TABLE[part], f"{part[0]}.csv", header=False) for part in (["a1", "a2"], ["b1", "b2"], ["kind"])])
    assert list(data.labels) == list(TABLE["kind"])
    np.testing.assert_array_equal(data.sources["b1"], TABLE[["b1", "b2"]])


def test_arrays_stacks_and_sparse_matrices():
    arrays, matrix = io.BytesIO(), io.BytesIO()
    np.savez(arrays, x=TABLE[["a1", "a2"]].to_numpy(">f8"), y=TABLE["kind"].to_numpy(str), z=np.ones((ROWS, 5, 5)))
    sparse.save_npz(matrix, sparse.eye_array(ROWS, format="coo"))
    data = load([File("all.npz", arrays.getvalue()), File("words.npz", matrix.getvalue())])
    assert {name: part.shape[1:] for name, part in data.sources.items()} == {"x": (2,), "z": (5, 5), "words": (ROWS,)}
    assert list(data.labels) == list(TABLE["kind"])


def test_an_archive_of_arrays_as_keras_users_save_it():
    arrays = io.BytesIO()
    np.savez(arrays, x=TABLE[["a1", "a2"]], y=np.eye(3)[np.arange(ROWS) % 3], names=[b"cat", b"dog", b"eel"], version=2)
    data = load(File("all.npz", arrays.getvalue()))
    assert (list(data.sources), list(data.labels[:4])) == (["x"], ["0", "1", "2", "0"])
    assert "'names', 'version'" in data.notes[0]


def test_codes_keep_their_zeros_and_still_match():
    table = TABLE.assign(id=[f"{at:03}" for at in range(ROWS)], kind=np.resize(["01", "02"], ROWS))
    data = load([saved(table[["id", "a1", "kind"]]), saved(TABLE[["b1"]].assign(id=range(ROWS))[::-1], "b.csv")])
    assert (set(data.labels), list(data.sources["b"]["b1"])) == ({"01", "02"}, list(TABLE["b1"]))


def test_a_distance_matrix_follows_its_key_on_both_axes():
    matrix = cdist(TABLE[["a1", "a2"]], TABLE[["a1", "a2"]])
    names = list(TABLE["id"])
    labels = TABLE[["id", "kind"]].sample(frac=0.9, random_state=0)
    data = load([saved(pd.DataFrame(matrix, names, names), "d.csv", index=True), saved(labels)])
    assert isinstance(data.sources["d"], Distances)
    np.testing.assert_allclose(data.sources["d"].matrix, matrix[np.ix_(labels.index, labels.index)])


def test_votes_are_matched_by_heading_and_need_no_label():
    votes = pd.DataFrame({f"votes_{name}": 1 + 7 * (TABLE["kind"] == name) for name in ("eel", "cat", "dog")})
    source = load(saved(votes.assign(kind=TABLE["kind"])), "kind").sources["data"]
    assert isinstance(source, Votes)
    assert source.classes == ["eel", "cat", "dog"]
    for alone in (votes, votes / 10):
        data = load(saved(alone.assign(id=range(ROWS))))
        assert (data.labels, data.sources["data"].classes) == (None, list(votes))
    assert isinstance(load(saved(TABLE), sources={"s": "1:3"}).sources["s"], pd.DataFrame)


def test_zips_of_tables_and_of_pictures():
    tables = zipped([saved(TABLE), ("__MACOSX/._data.csv", b"\0"), ("read me.pdf", b"")])
    assert "'read me.pdf'" in load(tables).notes[0]
    pictures = zipped((f"top/{name}/{at}.png", picture(at)) for at, name in enumerate(TABLE["kind"]))
    data = load([pictures, saved(TABLE.assign(id=[f"{at}.png" for at in range(ROWS)])[["id", "a1"]])], "class")
    rows = [int(name.split("/")[-1][:-4]) for name in data.sources["all"].names]
    assert list(data.sources["data"]["a1"]) == list(TABLE["a1"][rows])


def test_the_options_read_the_same_data_again(tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    first = load(tmp_path / "t.csv", sources={"a": "a*"})
    with open(first.files[0], "rb") as file:
        assert load(file, **first.options).sources["a"].equals(first.sources["a"])


@pytest.mark.parametrize(("key", "cause"), [("n_id", "'b' has no column 'n_id'.*'row_id'"), (None, "the same IDs")])
def test_ids_under_two_names_are_not_matched_by_row(key, cause):
    first, second = TABLE[["a1", "kind"]].assign(n_id=range(ROWS)), TABLE[["b1"]].assign(row_id=range(ROWS))[::-1]
    with pytest.raises(ValueError, match=cause):
        load([saved(first), saved(second, "b.csv")], key=key)


@pytest.mark.parametrize("key", [None, "id"])
def test_visits_take_their_patients_labels(key):
    who = RNG.integers(ROWS, size=200)
    visits = pd.DataFrame({"id": TABLE["id"].to_numpy()[who], "pulse": RNG.random(200)})
    data = load([saved(visits, "visits.csv"), saved(TABLE[["id", "a1", "kind"]], "patients.csv")], key=key)
    assert list(data.labels) == list(TABLE["kind"][who])
    assert list(data.sources["patients"]["a1"]) == list(TABLE["a1"][who])
    assert (list(data.sources["visits"]), list(data.groups)) == (["pulse"], list(pd.factorize(who)[0]))


def test_months_whose_ids_start_again_are_told_to_stack():
    with pytest.raises(ValueError, match="'id' starts again, give join='stack'"):
        load([saved(TABLE, "jan.csv"), saved(TABLE.assign(kind=list(TABLE["kind"][::-1])), "feb.csv")])


def test_a_series_saved_with_its_index():
    table = TABLE.sample(frac=0.8, random_state=0)
    data = load([saved(table[["a1"]], "x.csv", index=True), saved(table["kind"].sort_index(), index=True)], "kind")
    assert list(data.labels) == list(table["kind"].sort_index())
    assert list(data.sources["x"]["a1"]) == list(table["a1"].sort_index())


def test_labels_and_groups_are_read_as_written():
    kinds, subjects = np.repeat(["1.1", "1.2", "1.10"], 400), [f"{at // 10}{'b-x' * (at < 40)}" for at in range(1200)]
    data = load(saved(pd.DataFrame({"x": RNG.random(1200), "who": subjects, "kind": kinds})), "kind", "who")
    assert (list(data.labels), list(data.groups)) == (list(kinds), list(np.arange(1200) // 10))


def test_dates_are_features_and_ids_can_be_kept():
    data = load(saved(TABLE.assign(day="2024-01-31")), keep="i*")
    assert ("day" in data.sources["data"], data.keep, data.options["keep"]) == (True, ("id",), "i*")


@pytest.mark.parametrize("spelling", ["v.{}.png", "v.{}", "train/v.{}.png"])
def test_pictures_in_one_folder_with_a_table_of_labels(spelling):
    members = [(f"train/v.{at}.png", picture(at)) for at in range(ROWS)]
    labels = saved(TABLE[["kind"]].assign(image=[spelling.format(at) for at in range(ROWS)]), "train.csv")
    others = [("test/other.png", picture(99)), ("sample_submission.csv", b"image,kind\nother,cat\n")]
    for files in ([zipped(members), labels], zipped([*members, labels, *others])):
        data = load(files)
        assert (list(data.sources), list(data.labels)) == (["all"], list(TABLE["kind"]))
        assert list(data.sources["all"].names) == [name for name, _ in members]
    with pytest.raises(ValueError, match="table of file names and labels"):
        load(zipped(members))


def two_files(first, second, names=("id", "id")):
    """The same rows, the second file's in reverse, under these IDs."""
    one, other = TABLE[["a1", "kind"]].assign(**{names[0]: first}), TABLE[["b1"]].assign(**{names[1]: second})
    return [saved(one, "a.csv"), saved(other[::-1], "b.csv")]


NUMBERS = RNG.choice(10**6, 2 * ROWS, replace=False)


@pytest.mark.parametrize("names", [("id", "id"), ("Patient ID", "patient_id"), ("tag", "label code")])
def test_ids_match_whatever_their_case(names):
    data = load(two_files(TABLE["id"], TABLE["id"].str.upper(), names), "kind")
    assert list(data.sources["b"].iloc[:, 0]) == list(TABLE["b1"]) and data.sources["b"].shape[1] == 1


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (two_files(TABLE["id"], ["r1", *TABLE["id"][1:]]), "repeats 'r1'"),
        (two_files(NUMBERS[:ROWS], NUMBERS[:ROWS], ("Nummer", "Proband")), "same IDs in different orders"),
        (two_files(NUMBERS[:ROWS], NUMBERS[40:100]), "share 33%"),
        (two_files(TABLE["id"], NUMBERS[:ROWS]), "share 0%"),
        (two_files(np.arange(ROWS) // 3, np.arange(ROWS) // 3), "repeats"),
        (two_files(TABLE["a2"], TABLE["a2"], ("mass", "mass")), "same values in 'a' and 'b', in other orders"),
    ],
)
def test_what_speaks_against_position_is_refused_until_position_is_stated(files, cause):
    with pytest.raises(InputError, match=cause):
        load(files, "kind")
    assert list(load(files, "kind", join="row").sources["b"]["b1"]) == list(TABLE["b1"][::-1])


def test_repeated_ids_in_one_order_allow_position_but_do_not_outweigh_a_key():
    table = TABLE.assign(id=np.arange(ROWS) // 3)
    data = load([saved(table[["id", "a1", "kind"]]), saved(table[["id", "b1"]], "b.csv")])
    assert data.sources["b"].to_dict("list") == table[["id", "b1"]].to_dict("list")
    table = TABLE.assign(site_id=7, user_id=TABLE["id"])
    data = load(
        [saved(table[["site_id", "user_id", "a1", "kind"]]), saved(table[["site_id", "user_id", "b1"]][::-1], "b.csv")]
    )
    assert list(data.sources["b"]["b1"]) == list(TABLE["b1"])


def test_a_transposed_table_is_called_so():
    genes = saved(TABLE.set_index("id")[["a1", "a2", "b1"]].T.rename_axis("gene"), "genes.csv", index=True)
    with pytest.raises(InputError, match="'genes' is transposed"):
        load([genes, saved(TABLE[["id", "kind"]])], "kind")


def test_a_crowds_answers_become_votes():
    answers = RNG.choice(["cat", "dog", "eel"], (ROWS, 5))
    long = pd.DataFrame(
        {"item": np.arange(ROWS).repeat(5), "worker": np.tile(range(5), ROWS), "answer": answers.ravel()}
    )
    crowd = saved(long.sample(frac=1, random_state=0), "crowd.csv")
    right = (answers[:, :, None] == ["cat", "dog", "eel"]).sum(1)
    for label in None, "answer":
        alone = load(crowd, label)
        assert alone.labels is None and sorted(alone.sources["crowd"].table.values.tolist()) == sorted(right.tolist())
    timed = saved(long.assign(seconds=RNG.random(len(long))), "crowd.csv")
    assert load(timed).labels is None and len(load(timed, "answer").labels) == len(long)
    data = load([crowd, saved(pd.DataFrame({"item": range(ROWS), "truth": TABLE["kind"]}))])
    assert (list(data.labels), data.groups, list(data.sources)) == (list(TABLE["kind"]), None, ["crowd"])
    np.testing.assert_array_equal(data.sources["crowd"].table[["cat", "dog", "eel"]], right)


def test_a_table_of_frequencies_is_counted_out_unaided():
    file = File("t.csv", b",plan,label,Freq\n1,A,yes,3\n2,A,no,1\n3,B,yes,0\n4,B,no,2\n")
    assert list(load(file).labels) == list(load(file, count="Freq").labels) == ["yes"] * 3 + ["no"] * 3
    assert list(load(file, keep="Freq").sources["t"]["Freq"]) == [3, 1, 0, 2]
    cases = load(File("t.csv", file.data + b"5,B,no,7\n"))
    assert len(cases.labels) == 5
    assert "name it as the count" in " ".join(cases.notes)
    assert "name it as the count" in " ".join(load(file, sources={"plan": "plan"}).notes)


def test_a_count_repeats_its_row():
    file = File("t.csv", b"plan,label,n\nA,yes,3\nA,no,1\nB,yes,0\nB,no,2\n")
    data = load(file, count="n")
    assert (list(data.labels), data.rows_are) == (["yes"] * 3 + ["no"] * 3, "independent")
    assert data.sources["t"].to_dict("list") == {"plan": list("AAAABB")}
    for spoilt, cause in (b"-1", "whole number"), (b"1e12", "limit of 10,000,000 rows"):
        with pytest.raises(InputError, match=cause):
            load(File("t.csv", file.data.replace(b"3", spoilt)), count="n")


@pytest.mark.parametrize(
    ("names", "rows"), [(["EU", "NA", "AS"], 60), (["EMEA", "NA", "APAC"], 60), (["YES", "NA", "NO"], 40)]
)
def test_na_is_a_class_among_codes(names, rows):
    data = load(saved(TABLE.assign(kind=np.resize(names, ROWS))), "kind")
    assert len(data.labels) == rows and "NA" in " ".join(data.notes)


@pytest.mark.parametrize("name", ["category", "class", "diagnosis"])
def test_a_likely_name_does_not_beat_a_last_column_of_yes_or_no(name):
    with pytest.raises(InputError, match=f"could be '{name}', 'returned'"):
        load(saved(TABLE.rename(columns={"kind": name}).assign(returned=TABLE["a1"] > 0)))


def test_marks_are_not_votes():
    marks = pd.DataFrame(RNG.integers(40, 100, (ROWS, 2)), columns=["art", "maths"])
    assert isinstance(load(saved(marks.assign(label=marks.idxmax(axis=1)))).sources["data"], pd.DataFrame)


def test_names_with_commas_and_a_misspelt_name():
    table = TABLE.rename(columns={"a1": "CRP, mg/l", "b1": "K, mmol/l"})
    assert load(saved(table), sources={"s": "CRP, mg/l:K, mmol/l"}).sources["s"].shape[1] == 3
    with pytest.raises(InputError, match="no column 'idd' to use as a column to keep"):
        load(saved(table), keep="idd")


def test_frames_in_different_orders_are_not_matched_by_position():
    first, second = TABLE[["a1", "kind"]].sample(frac=1, random_state=0), TABLE["b1"][::-1]
    assert list(load({"a": first, "b": second}).sources["b"]["b1"]) == list(TABLE["b1"][first.index])
