"""Tables as a way of joining sees them: stacked, side by side, or with a crowd's answers counted into votes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from boundlib.data import limits
from boundlib.data.cells import Column
from boundlib.data.labels import class_names, clean_labels, counted, one_spelling, quoted
from boundlib.data.names import says_id, words
from boundlib.data.tables import Table, tidy
from boundlib.errors import InputError

_WIDEST = 50  # columns in a crowd platform's export
_WORKER = re.compile(r"(worker|annotator|rater|coder|judge|labell?er|voter|performer) ?(id|name)?")
_ITEM = re.compile(r"(item|task|question|object|example|instance|image|doc|document|text|sample|hit|unit) ?(id|name)?")
_ANSWER = re.compile(r"answer|label|response|vote|annotation|judge?ment")


def arranged(tables: Sequence[Table], join: str | None, label: object = None) -> list[Table]:
    """Side by side, 'column 1' of each file needs a name of its own."""
    tables = [_counted(table, label) for table in ([_stack(tables)] if join == "stack" else tables)]
    apart = join == "class" or len(tables) == 1
    return [table if apart or table.has_header else _named_after_file(table) for table in tables]


def _named_after_file(table: Table) -> Table:
    names = {old: table.name + old[6:] if re.fullmatch(r"column \d+", old) else old for old in table.frame.columns}
    columns = {names[old]: column for old, column in table.columns.items()}
    return replace(table, frame=table.frame.rename(columns=names), columns=columns)


def _stack(tables: Sequence[Table]) -> Table:
    """Tables with the same columns, one under another."""
    first = tables[0]
    for table in tables:
        if table.block is not None:
            raise InputError(f"{table.name!r} cannot be stacked; put all the pictures or rows in one folder or file")
        if odd := set(table.frame.columns) ^ set(first.frame.columns):
            raise InputError(f"{first.name!r} and {table.name!r} cannot be stacked; only one has {quoted(sorted(odd))}")
    parts = [table.frame.assign(**{name: table.written(name) for name in table.columns}) for table in tables]
    headings = ["" if first.kind(name) == "index" else name for name in first.frame.columns]
    stacked = tidy(first.name, pd.concat(parts, ignore_index=True), headings, decimal=first.decimal)
    return replace(stacked, has_header=first.has_header)


def _counted(table: Table, label: object) -> Table:
    """Rows of item, worker and answer, as a row of votes for each item. Any other table is left as it is.

    Further columns are left out, unless a `label` was named: then they are the features that are wanted.
    """
    names = table.usable() if table.frame.shape[1] <= _WIDEST else []
    workers, items, said = (
        [name for name in names if role.fullmatch(words(name))] for role in (_WORKER, _ITEM, _ANSWER)
    )
    items = items or [name for name in names if says_id(name) and name not in workers]
    rest = [name for name in names if name not in (*workers[:1], *items[:1])]
    said = rest if len(rest) == 1 else said if label is None else []
    if not (workers and items and len(said) == 1) or table.frame[items[0]].is_unique:
        return table
    item, answer = items[0], said[0]
    answers, notes = clean_labels(table.written(answer), f"the answers {answer!r}")
    limits.check_shape(table.frame[item].nunique(), len(set(answers)), f"{table.name!r}, counted into votes,")
    votes = (
        table.frame.groupby([one_spelling(table.written(item)).to_numpy(), answers], sort=False)
        .size()
        .unstack(fill_value=0)
    )
    votes = votes[class_names(answers)].rename_axis(index=item, columns=None).reset_index()
    notes.append(f"Counted the answers in {answer!r} into votes for {counted(len(votes), 'item')} of {item!r}.")
    if len(rest) > 1:
        notes.append(f"Left out {quoted(name for name in rest if name != answer)}; to use them, name the label.")
    return Table(table.name, votes, tuple(notes), {item: Column(votes[item], "index")}, answers=answer)
