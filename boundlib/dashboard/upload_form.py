"""What the browser is told about uploaded tables."""

from collections.abc import Sequence

import pandas as pd

from boundlib.data import roles
from boundlib.data.arranging import arranged
from boundlib.data.joining import key_columns
from boundlib.data.labels import as_name, counted
from boundlib.data.names import says_id
from boundlib.data.sources import feature_columns
from boundlib.data.tables import Table
from boundlib.plots.style import Json
from boundlib.plots.view import table_html

PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 40
_LABEL_HELP = "The column that holds each row's class."


def describe(tables: Sequence[Table], join: str | None) -> Json:
    """A preview of each file, how each column was read, and the likely label and key."""
    seen = arranged(tables, join)
    gaps = {table: table.frame.isna().sum().to_dict() for table in seen}
    columns = [
        {
            "name": name,
            "column": column,
            "file": table.name,
            "kind": table.kind(column),
            "id": says_id(column),
            "gaps": gaps[table][column],
            "note": table.columns[column].note if column in table.columns else "",
        }
        for name, (table, column) in feature_columns(seen).items()
    ]
    label, why = roles.guess_label(seen)
    shared = [name for name in key_columns(seen[0]) if all(name in key_columns(table) for table in seen)]
    keys = [name for name in shared if says_id(name)] if len(seen) > 1 and not join else []
    return {
        "files": [_preview(table) for table in seen],
        "several": len(tables) > 1,
        "columns": columns,
        "names": list(dict.fromkeys(column for table in seen for column in table.frame.columns)),
        "candidates": list(dict.fromkeys(column for table in seen for column in roles.label_candidates(table))),
        "label": label or "",
        "key": keys.pop() if len(keys) == 1 else "",
        "why": f"Chosen {why}." if label else why if why == roles.NOT_NEEDED else _LABEL_HELP,
    }


def _preview(table: Table) -> Json:
    rows, columns = table.frame.shape
    head = table.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].map(
        lambda cell: None if pd.isna(cell) else as_name(cell)[:40]
    )
    if table.block is None:
        size = f"{counted(rows, 'row')} × {counted(columns, 'column')}"
    else:
        size = counted(rows, "sparse row" if hasattr(table.block, "nnz") else "picture")
    return {"name": table.name, "size": size, "html": table_html(head) if columns else "", "notes": list(table.notes)}
