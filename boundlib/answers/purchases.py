"""Which sources are worth buying, and in what order."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from boundlib.answers.caches import remembered
from boundlib.answers.wording import guessing
from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.plots.names import short
from boundlib.plots.scales import Scale, estimates
from boundlib.plots.style import Columns
from boundlib.plots.view import View, prose, strong
from boundlib.study.study import Study
from boundlib.workers import silent

Costs = str | Sequence[float] | Mapping[str, float] | None
"""By source, or in their order, as numbers or as typed. None, or no text, means 1 each."""
_COST = re.compile(r"\d{0,12}\.?\d{1,20}(e-?\d\d?)?")


def prices(study: Study, costs: Costs) -> dict[str, float]:
    """Commas part the numbers only where nothing else does, so that "1,200 800" is never read as three."""
    if isinstance(costs, Mapping):
        return dict(costs)
    text = costs.strip() if isinstance(costs, str) else " ".join(map(str, () if costs is None else costs))
    if not text:
        return dict.fromkeys(study.names, 1.0)
    words = re.split(r"\s*;\s*|,?\s+" if re.search(r"[\s;]", text) else ",", text)
    if len(words) != len(study.names) or not all(map(_COST.fullmatch, words)):
        raise InputError(
            f"give {len(study.names)} costs, one for each source in order, with spaces between them and no commas "
            "inside them, such as 1200 or 2.5; or empty the box"
        )
    return dict(zip(study.names, map(float, words), strict=True))


@remembered(8)
def _purchases(study: Study, costs: tuple[tuple[str, float], ...], *, progress: Progress) -> pd.DataFrame:
    return study.purchases(dict(costs), progress=progress)


def purchases_of(study: Study, costs: Costs, progress: Progress = silent) -> pd.DataFrame:
    return _purchases(study, tuple(prices(study, costs).items()), progress=progress)


def purchases_table(study: Study, found: pd.DataFrame) -> Columns:
    scale = Scale.of(study)
    return {
        "Source": list(found.index),
        "Price": list(found["cost"]),
        **scale.column("Floor so far", estimates(found, "floor")),
        **scale.column("Gain", estimates(found, "gain"), gaps=True),
        f"Price for each {'unit of cost' if scale.noun == 'cost' else 'error'} avoided": list(
            found["cost per error avoided"]
        ),
        "Buy?": np.select([found["buy"], found["may be zero"]], ["yes", "no: the gain may be zero"], "not alone"),
    }


def purchases_view(study: Study, costs: Costs = None, progress: Progress = silent) -> View:
    """The sources with a clear gain, in the order to buy them at these `costs`, and those to leave."""
    if len(study.names) == 1:
        return View(
            "All the columns are one source, so there is nothing to choose among. To learn which tests or sensors "
            "to buy, give the columns of each as a source: with --source NAME=COLUMNS, or as a dict in Python."
        )
    scale = Scale.of(study)
    found = purchases_of(study, costs, progress)
    bought = found[found["buy"]]
    answer = prose("No source shows a clear gain: {}.", guessing(study))
    if len(bought):
        order = (
            prose("{} (to {})", strong(short(name, 60)), scale.text(floor)) for name, floor in bought["floor"].items()
        )
        answer = prose(
            "To lower the floor from {}, buy {}.", scale.text(study.chance_error), prose(", then ").join(order)
        )
        parts = {part for name in bought.index for part in (name, *name.split(" + "))}
        if left := [name for name in study.names if name not in parts]:
            answer += f" After that, no clear gain comes from {quoted(left, 12)}."
    if not costs:
        answer += "\n\nNo prices were given, so each source counts as 1."
    return View(answer, tables={"What to buy, in order": purchases_table(study, found)} if len(found) else {})
