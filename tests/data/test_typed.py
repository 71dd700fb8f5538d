"""A table is typed alike as a frame of any library and as a file, and new rows are read as the old ones were."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from boundlib.data.formats import File, read_table
from boundlib.data.frames import as_frame
from boundlib.data.labels import clean_labels
from boundlib.data.names import says_id
from boundlib.data.typed import Typing
from boundlib.errors import InputError

RNG = np.random.default_rng(0)
GRAMS = RNG.integers(100, 400, 60) * 10
DAYS = pd.Timestamp("2005") + pd.to_timedelta(RNG.integers(0, 1200, 60), "D")
TIMES = DAYS + pd.to_timedelta(RNG.integers(0, 86400, 60), "s")
TABLE = pd.DataFrame(
    {
        "x": RNG.normal(size=60).round(3),
        "mass": [f"{g / 1000} kg" if at % 3 else f"{g} g" for at, g in enumerate(GRAMS)],
        "views": [f"{g / 1000}k" if g > 2000 else str(g) for g in GRAMS],
        "slips": ["broken", "?", *map(str, GRAMS[2:])],
        "day": [f"{d:%m-%d-%y}" if d.day <= 12 else f"{d.month}/{d.day}/{d.year}" for d in DAYS],
        "tag": DAYS.strftime("%d.%m.%Y"),
        "zoned": [f"{t:%Y-%m-%dT%H:%M:%S}+0{at % 2 + 1}:00" for at, t in enumerate(TIMES)],
        "when": TIMES,
        "gene": np.resize(["AA", "Aa ", "aa", "n/a"], 60),
        "region": np.resize(["EU", "NA", "AS"], 60),
        "flag": GRAMS > 2000,
    }
)
RIGHT = TABLE.assign(
    mass=GRAMS / 1000,
    views=GRAMS,
    slips=[np.nan, np.nan, *GRAMS[2:]],
    day=DAYS,
    tag=DAYS,
    zoned=TIMES,
    gene=pd.Categorical(np.resize(np.array(["AA", "Aa", "aa", None]), 60)),
    region=pd.Categorical(TABLE["region"]),
)


def typed(source):
    frame = as_frame(source)
    return Typing.of(frame)(frame)


def assert_right(frame, rows=slice(None)):
    for name, column in RIGHT[rows].items():
        assert isinstance(frame[name].dtype, pd.CategoricalDtype) == (name in ("gene", "region"))
        pd.testing.assert_series_equal(
            frame[name].astype(column.dtype).reset_index(drop=True), column.reset_index(drop=True)
        )


WAYS = {
    "pandas": lambda table: table,
    "objects": lambda table: table.astype(object),
    "nullable": lambda table: table.convert_dtypes(),
    "arrow types": lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
    "a time zone": lambda table: table.assign(when=table["when"].dt.tz_localize("Asia/Tokyo")),
    "two levels": lambda table: table.set_index([np.arange(60) // 2, np.arange(60) % 2]),
    "polars": pl.from_pandas,
    "lazy": lambda table: pl.from_pandas(table.assign(day=DAYS.date)).lazy(),
    "arrow": lambda table: pa.Table.from_pandas(table.assign(day=DAYS.date)),
    "csv": lambda table: read_table(File("t.csv", table.to_csv(index=False).encode())),
    "parquet": lambda table: read_table(File("t.parquet", table.to_parquet())),
    "twice": typed,
}


@pytest.mark.parametrize("way", WAYS)
def test_every_container_gives_the_same_columns(way):
    assert_right(typed(WAYS[way](TABLE)))


def test_one_new_row_is_read_as_it_was_among_the_others():
    typing = pickle.loads(pickle.dumps(Typing.of(TABLE)))
    for at in range(12):
        assert_right(typing(TABLE[at : at + 1]), slice(at, at + 1))
    assert_right(typing(typing(TABLE)))
    assert "'g' were converted" in typing.notes[0]
    with pytest.raises(InputError, match=r"'x' held plain numbers.*'3 kg'"):
        typing(TABLE.assign(x="3 kg"))


def test_what_is_assumed_or_cannot_be_compared_is_said():
    frame = pd.DataFrame({"day": ["01/02/2024", "03/04/2024"] * 20})
    frame["share"] = [f"{at + 20}%" if at % 3 else f"0.{at + 20}" for at in range(40)]
    first, second = Typing.of(frame).notes
    assert "month first" in first and "one unit" in second


def test_vectors_are_unpacked_past_a_gap():
    frame = as_frame(pa.table({"v": [None, [1.0, 2.0]], "n": [1, 2]}))
    assert frame.fillna(0).to_dict("list") == {"v 0": [0, 1], "v 1": [0, 2], "n": [1, 2]}


@pytest.mark.parametrize("make", [pl.Series, pa.array, lambda values: pl.DataFrame({"y": values})])
def test_labels_of_other_libraries(make):
    assert list(clean_labels(make(["a", None, "b"]))[0]) == ["a", None, "b"]


def test_names_that_say_id():
    plain = "patient_id,PATIENTID,customerId,id,uuid,record_no,Unnamed: 0,patient,Subject,ID_code,rowIndex,case #"
    assert [name for name in plain.split(",") if not says_id(name)] == []
    others = "spend_per_customer,paid,fluid,valid,HUMID,body_mass_index,number of rooms,id_01,patient_age,grid"
    assert [name for name in others.split(",") if says_id(name)] == []


def test_a_doubtful_decimal_mark_is_refused_with_its_column():
    with pytest.raises(InputError, match="'1,250' in column 'mass' could be"):
        Typing.of(pd.DataFrame({"mass": ["1,250", "950"]}))
