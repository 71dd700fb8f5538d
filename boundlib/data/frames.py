"""Tables held in memory, as plain pandas frames."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from boundlib.errors import InputError


def is_sparse(source: Any) -> bool:
    return hasattr(source, "tocsr")


def as_frame(source: Any) -> pd.DataFrame:
    """A column with a vector in each cell, as embeddings are often kept, becomes as many columns."""
    if not isinstance(source, pd.DataFrame):
        source = pd.DataFrame(source.toarray() if is_sparse(source) else source, copy=False).infer_objects()
    kinds = [kind.kind for kind in source.dtypes]
    if "c" in kinds:
        raise InputError(f"column {source.columns[kinds.index('c')]!r} is complex; give its two parts as two columns")
    packed = [at for at, kind in enumerate(kinds) if kind == "O" and source.iloc[:50, at].map(types.is_list_like).any()]
    if not packed:
        return source
    parts = [_unpacked(column) if at in packed else column for at, (_, column) in enumerate(source.items())]
    return pd.concat(parts, axis=1)


def _unpacked(column: pd.Series) -> pd.DataFrame:
    try:
        return pd.DataFrame(np.array(column.tolist(), float), column.index).add_prefix(f"{column.name} ")
    except (ValueError, TypeError):
        raise InputError(f"column {column.name!r} holds lists; they must all be numbers, and of one length") from None
