"""`load`: from a person's files to a `Dataset`, with a note on everything that was left out, merged or assumed."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from boundlib.data import limits, roles
from boundlib.data.arranging import arranged
from boundlib.data.assembly import Choice, Loaded, assemble
from boundlib.data.dataset import Progress
from boundlib.data.delimited import Reading
from boundlib.data.formats import file_names, read_tables
from boundlib.data.labels import clean_labels, quoted
from boundlib.data.pictures import Pictures
from boundlib.data.sources import Columns, feature_columns, select
from boundlib.data.tables import Table, find_column
from boundlib.errors import InputError, Option

JOINS = ("row", "stack", "class")


def load(
    files: object,
    label: str | int | None = None,
    group: str | int | None = None,
    key: str | None = None,
    sources: Mapping[str, Columns] | None = None,
    *,
    count: str | int | None = None,
    ignore: Columns = (),
    keep: Columns = (),
    kinds: Mapping[str, str] | None = None,
    join: str | None = None,
    progress: Progress | None = None,
    **reading: str | bool | None,
) -> Loaded:
    """Read tables, arrays or pictures as labelled data. Each file is one source, unless `sources` says otherwise.

    Parameters
    ----------
    files : path, open file, File, frame or array; or a list of those, or a dict of them by name
    label, group, key : str or int, optional
        Columns, by name or by position from 1. A label or key that is beyond doubt is found unaided.
    sources : dict, optional
        The columns of each source, as names, patterns such as "bill_*", or ranges such as "3:8".
    count : str or int, optional
        A column that says how often each row occurred. In a table of frequencies it is found unaided.
    ignore : str or list of str
        Columns to leave out, written as for `sources`.
    keep : str or list of str
        Columns that `analyze` must use even though they look like IDs, written likewise.
    kinds : dict, optional
        "features", "votes" or "distances", for any source that is misjudged.
    join : {"row", "stack", "class"}, optional
        Whether the files hold the same rows in one order, more rows of one table, or other objects of the same classes.
    progress : callable, optional
        Called with the share of the work done, and what is under way.
    **reading
        `encoding`, `separator`, `decimal`, `header` and `sheet`, where a file is misread.

    Returns
    -------
    Dataset
        For `analyze`. Its `notes` say what was left out, merged or assumed.

    Examples
    --------
    >>> import boundlib as bl
    >>> data = bl.load(bl.File("pets.csv", b"mass,kind\\n4.5,cat\\n30,dog\\n3.9,Cat\\n4,cat\\n"), label="kind")
    >>> list(data.labels)
    ['cat', 'dog', 'cat', 'cat']
    """
    if join not in (None, *JOINS):
        raise InputError(f"join is {join!r}; choose among {quoted(JOINS)}")
    if odd := set((kinds := kinds or {}).values()) - set(roles.KINDS):
        raise InputError(f"{quoted(odd)} is no kind of source; choose among {quoted(roles.KINDS)}")
    read = read_tables(files, Reading(**reading), progress)  # type: ignore[arg-type]
    tables = arranged(read, join, label)
    notes = [
        f"{table.name}: {note}" if len(read) > 1 else note
        for table in dict.fromkeys([*read, *tables])
        for note in table.notes
    ]
    columns = list(dict.fromkeys(column for table in tables for column in table.frame.columns))
    stated = {"group": group, "key": key, "count": count}
    found = {role: None if name is None else find_column(columns, name, f"the {role}") for role, name in stated.items()}
    label = _label(tables, columns, label, tuple(found.values()), kinds, notes)
    places = feature_columns(tables)
    ignored = select(ignore, places, "a column to ignore")
    kept = select(keep or (), places, "a column to keep")
    if count is None:
        spoken_for = {label, *(place.column for place in [*ignored, *kept])}
        tallies = roles.tallies(name for name in columns if name not in spoken_for)
        found["count"] = _count(tables, label, tallies, sources, notes)
    choice = Choice(label, found["group"], found["key"], found["count"], sources, ignored, kinds, join)
    data = (
        _by_class(tables, choice)
        if join == "class" or (join is None and _are_unrelated_pictures(tables))
        else assemble(tables, choice)
    )
    if unknown := kinds.keys() - data.sources.keys():
        raise InputError(f"there is no source {quoted(unknown)} to give a kind to; there are {quoted(data.sources)}")
    limits.SOURCES.check(len(data.sources))
    options = {
        "label": label,
        **found,
        "sources": sources,
        "ignore": ignore,
        "kinds": kinds,
        "keep": keep,
        "join": join,
        **reading,
    }
    names = file_names(files)
    return replace(
        data,
        name=quoted((Path(name).name or name for name in names), 3, marks=False),
        notes=tuple(dict.fromkeys([*notes, *data.notes])),
        ignored=tuple(place.column for place in choice.ignored),
        keep=tuple(place.column for place in kept),
        files=names,
        options={option: value for option, value in options.items() if value or value is False},
    )


def read_pictures(
    folder: str | os.PathLike | Mapping[str, str | os.PathLike], *, progress: Progress | None = None
) -> Loaded:
    """Read a folder that holds one folder of pictures for each class.

    Parameters
    ----------
    folder : path, or dict of paths by name
        For several sources, a folder that holds one such folder for each, or a dict of them.
    progress : callable, optional
        Called with the share of the work done, and what is under way.

    Returns
    -------
    Dataset
        For `analyze` or `paper_experiment`. Blank and broken pictures are left out, and named in its `notes`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import boundlib as bl
    >>> from PIL import Image
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in "linear", "radial":
    ...         pathlib.Path(folder, name).mkdir()
    ...         getattr(Image, f"{name}_gradient")("L").save(pathlib.Path(folder, name, "1.png"))
    ...     list(bl.read_pictures(folder).labels)
    ['linear', 'radial']
    """
    data = load(folder, progress=progress)
    if not any(isinstance(source, Pictures) for source in data.sources.values()):
        raise InputError(f"{data.name!r} holds no pictures; they must be PNG, JPEG, PGM, BMP or TIFF files")
    return data


def _count(tables: list[Table], label: str | None, tallies: list[str], sources: object, notes: list[str]) -> str | None:
    """The count of a table of frequencies. Any other column that is named like one gets a note."""
    alone = len(tables) == len(tallies) == 1 and not sources
    if alone and label and roles.lists_frequencies(tables[0], label, tallies[0]):
        notes.append(
            f"Each kind of row is listed once, so {tallies[0]!r} was taken for its count. If it is a feature, keep it."
        )
        return tallies[0]
    if tallies:
        notes.append(
            f"{quoted(tallies)} was not taken for how often each row occurred. If it is, name it as the count."
        )
    return None


def _label(
    tables: list[Table],
    columns: list[str],
    wanted: str | int | None,
    taken: tuple[str | None, ...],
    kinds: Mapping[str, str],
    notes: list[str],
) -> str | None:
    """The label's column. Only votes and posteriors can do without one."""
    if wanted is not None and (wanted in columns or wanted not in [table.answers for table in tables]):
        alone = {
            table.name: table.usable()[0] for table in tables if len(table.usable()) == 1 and table.name not in columns
        }
        label = alone.get(str(wanted)) or find_column(columns, wanted, "the label")
        if label in taken:
            raise InputError(f"{label!r} cannot be the label and also the group, key or count; choose another column")
        return label
    if all(table.block is not None and "class" in table.frame for table in tables):
        return "class"
    if all(table.block is not None and list(table.frame) == ["picture"] for table in tables):
        raise InputError(
            f"the pictures of {tables[0].name!r} are all in one folder; "
            "put each class in a folder of its own, or add a table of file names and labels"
        )
    guess, why = roles.guess_label(tables, taken, [name for name, kind in kinds.items() if kind == "votes"])
    if guess:
        notes.append(f"Took {guess!r} as the label, {why}.")
    elif why != roles.NOT_NEEDED:
        raise InputError(f"{why}; choose one with ", Option("label"))
    return guess


def _are_unrelated_pictures(tables: list[Table]) -> bool:
    """True for folders of pictures that do not hold the same files in the same classes."""
    if not all(table.block is not None and "class" in table.frame for table in tables):
        return False
    stems = [table.frame["picture"].str.replace(r"^.*/|\.\w+$", "", regex=True) for table in tables]
    return len({(*stem, *table.frame["class"]) for stem, table in zip(stems, tables, strict=True)}) > 1


def _by_class(tables: list[Table], choice: Choice) -> Loaded:
    """Each file as a source with its own labels."""
    if choice.sources or choice.group:
        raise InputError("files that share only their classes are one source each; leave out the sources and the group")
    if lacking := [table.name for table in tables if choice.label not in table.frame]:
        raise InputError(f"files that share only their classes each need the label, and {quoted(lacking)} has none")
    parts = {table.name: assemble([table], choice) for table in tables}
    labels, merged = clean_labels(np.concatenate([part.labels for part in parts.values()]))
    each = np.split(labels, np.cumsum([len(part.labels) for part in parts.values()])[:-1])
    notes = [f"{name}: {note}" for name, part in parts.items() for note in part.notes]
    return Loaded(
        "",
        {name: part.sources[name] for name, part in parts.items()},
        dict(zip(parts, each, strict=True)),
        notes=(
            *notes,
            *merged,
            "The sources share classes but not rows, so they are combined as independent given the class.",
        ),
        rows_are="independent" if choice.counts else None,
        unused={name: part.unused for name, part in parts.items()},
        label=choice.label,
    )
