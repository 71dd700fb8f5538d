"""`load`: from a person's files to a `Dataset`, with a note on everything that was left out, merged or assumed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from boundlib.data import limits, roles
from boundlib.data.assembly import Choice, Loaded, assemble, feature_columns, select
from boundlib.data.dataset import Progress
from boundlib.data.delimited import Reading
from boundlib.data.formats import file_names, read_tables
from boundlib.data.labels import clean_labels, quoted
from boundlib.data.tables import Table, arranged, find_column
from boundlib.errors import InputError

JOINS = ("row", "stack", "class")


def load(
    files: Any,
    label: str | int | None = None,
    group: str | int | None = None,
    key: str | None = None,
    sources: Mapping[str, Sequence[str] | str] | None = None,
    *,
    ignore: Sequence[str] | str = (),
    keep: Sequence[str] | str = (),
    kinds: Mapping[str, str] | None = None,
    join: str | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Loaded:
    """Read tables, arrays or pictures as labelled data. Each file is one source, unless `sources` says otherwise.

    files: a path, an open file, a DataFrame or an array; or a list of those, or a dict by name.
    label, group, key: columns, by name or by position from 1. A label or key that is beyond doubt is found unaided.
    sources: the columns of each source, as names, patterns such as "bill_*", or ranges such as "3:8".
    ignore: columns to leave out, written likewise.
    keep: columns that `analyze` must use even though they look like IDs, written likewise.
    kinds: "features", "votes" or "distances" for any source that is misjudged.
    join: for files with no key, whether they hold the same rows ("row"), more rows of one table ("stack"),
        or different objects of the same classes ("class").
    reading: encoding, separator, decimal, header and sheet, where a file is misread.
    """
    how = Reading(**reading)
    tables = read_tables(files, how, progress)
    return load_tables(tables, file_names(files), how, label, group, key, sources, ignore, kinds, join, keep)


def load_tables(
    tables: list[Table],
    names: tuple[str, ...],
    reading: Reading,
    label: str | int | None,
    group: str | int | None,
    key: str | None,
    sources: Mapping[str, Sequence[str] | str] | None,
    ignore: Sequence[str] | str,
    kinds: Mapping[str, str] | None,
    join: str | None,
    keep: Sequence[str] | str | None = (),
) -> Loaded:
    """The second half of `load`, for tables already read from the files with these `names`."""
    if join not in (None, *JOINS):
        raise InputError(f"join is {join!r}; choose among {quoted(JOINS)}")
    if odd := set((kinds or {}).values()) - set(roles.KINDS):
        raise InputError(f"{quoted(odd)} is no kind of source; choose among {quoted(roles.KINDS)}")
    notes = [f"{table.name}: {note}" if len(tables) > 1 else note for table in tables for note in table.notes]
    tables = arranged(tables, join)
    columns = list(dict.fromkeys(column for table in tables for column in table.frame.columns))
    group = None if group is None else find_column(columns, group, "the group")
    key = None if key is None else find_column(columns, key, "the key")
    label = _label(tables, columns, label, (group, key), kinds or {}, notes)
    ignored = select(ignore, feature_columns(tables), "a column to ignore")
    choice = Choice(label, group, key, sources, ignored, kinds or {}, join)
    if join == "class" or (join is None and _are_unrelated_pictures(tables)):
        data = _by_class(tables, choice)
    else:
        data = assemble(tables, choice)
    if unknown := choice.kinds.keys() - data.sources.keys():
        raise InputError(f"there is no source {quoted(unknown)} to give a kind to; there are {quoted(data.sources)}")
    limits.SOURCES.check(len(data.sources))
    options = {"label": label, "group": group, "key": key, "sources": sources, "ignore": ignore, "kinds": kinds}
    options |= {"keep": keep, "join": join, **asdict(reading)}
    given = {option: value for option, value in options.items() if value or value is False}
    title = ", ".join(Path(name).name or name for name in names[:3]) + " and others" * (len(names) > 3)
    kept = tuple(place.column for place in select(keep or (), feature_columns(tables), "a column to keep"))
    return replace(data, name=title, notes=(*notes, *data.notes), keep=kept, files=names, options=given)


def _label(
    tables: list[Table],
    columns: list[str],
    wanted: str | int | None,
    taken: tuple[str | None, ...],
    kinds: Mapping[str, str],
    notes: list[str],
) -> str | None:
    """The label's column. Only votes and posteriors can do without one."""
    if wanted is not None:
        alone = {table.name: table.usable()[0] for table in tables if len(table.usable()) == 1}
        label = (
            alone[wanted] if wanted in alone and wanted not in columns else find_column(columns, wanted, "the label")
        )
        if label in taken:
            raise InputError(f"{label!r} cannot be the label and also the group or the key; choose another column")
        return label
    if all(table.block is not None and "class" in table.frame for table in tables):
        return "class"
    if all(table.block is not None and list(table.frame) == ["picture"] for table in tables):
        raise InputError(
            f"the pictures of {tables[0].name!r} are all in one folder; "
            "put each class in a folder of its own, or add a table of file names and labels"
        )
    guess, why = roles.guess_label(tables, taken, [name for name, kind in kinds.items() if kind == "votes"])
    if why == roles.NOT_NEEDED:
        return None
    if guess is None:
        raise InputError(why)
    notes.append(f"Took {guess!r} as the label, {why}.")
    return guess


def _are_unrelated_pictures(tables: list[Table]) -> bool:
    """True for folders of pictures that do not hold the same files in the same classes."""
    if len(tables) < 2 or not all(table.block is not None and "class" in table.frame for table in tables):
        return False
    stems = [table.frame["picture"].str.replace(r"^.*/|\.\w+$", "", regex=True) for table in tables]
    return len({(tuple(stem), tuple(table.frame["class"])) for stem, table in zip(stems, tables, strict=True)}) > 1


def _by_class(tables: list[Table], choice: Choice) -> Loaded:
    """Each file as a source with its own labels."""
    if choice.sources or choice.group:
        raise InputError("files that share only their classes are one source each; leave out the sources and the group")
    if lacking := [table.name for table in tables if choice.label not in table.frame]:
        raise InputError(f"files that share only their classes each need the label, and {quoted(lacking)} has none")
    parts = [assemble([table], choice) for table in tables]
    labels, merged = clean_labels(np.concatenate([part.labels for part in parts]))
    each = np.split(labels, np.cumsum([len(part.labels) for part in parts])[:-1])
    notes = [f"{table.name}: {note}" for table, part in zip(tables, parts, strict=True) for note in part.notes]
    notes += [*merged, "The sources share classes but not rows, so they are combined as independent given the class."]
    sources = {name: source for part in parts for name, source in part.sources.items()}
    by_source = dict(zip(sources, each, strict=True))
    unused = {name: part.unused for part in parts for name in part.sources}
    return Loaded("", sources, by_source, notes=tuple(notes), unused=unused, label=choice.label)
