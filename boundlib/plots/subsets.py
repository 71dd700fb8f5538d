"""Which sources are worth having: their Shapley shares, and the best sets by size and by cost."""

import re

import pandas as pd

from boundlib.data.dataset import Progress
from boundlib.errors import InputError
from boundlib.plots import marks, style
from boundlib.plots.memory import remembered
from boundlib.plots.style import Figure, Json, amount, in_unit
from boundlib.plots.view import Table
from boundlib.plots.wording import ticks, with_span
from boundlib.study.study import Study
from boundlib.study.subsets import HANDFUL, Names
from boundlib.workers import stretch


def is_quick_to_rank(study: Study) -> bool:
    """Whether every set of sources has been worked out already, or soon can be."""
    return len(study.names) <= (HANDFUL if study.paired else 3)


@remembered(1)
def ranking(study: Study, *, progress: Progress) -> tuple[list[Names], pd.DataFrame]:
    """The best set of each size, and the Shapley shares."""
    best = study.best_subsets(stretch(progress, 0, 0.4))["sources"].tolist()
    return best, study.shares(stretch(progress, 0.4, 1))


def bought(study: Study, budget: float, costs: str, progress: Progress) -> tuple[Names, float, list[float]]:
    """The best set for that share of the total cost, or for the cheapest source's; that budget; and the costs."""
    words = re.split(r"[\s,;]+", costs.strip()) if costs.strip() else ["1"] * len(study.names)
    if len(words) != len(study.names) or not all(re.fullmatch(r"\d{0,12}\.?\d{1,9}", word) for word in words):
        raise InputError(f"give {len(study.names)} costs, one number for each source in order, or empty the box")
    prices = [float(word) for word in words]
    money = max(round(budget * sum(prices), 9), min(prices))
    return study.best_within(money, prices, progress), money, prices


def shares_figure(table: pd.DataFrame, unit: str) -> Figure:
    order = table["information"].reset_index(drop=True).sort_values(ascending=False, kind="stable").index
    table = table.iloc[order]
    names, values = ticks(table.index), in_unit(table["information"].to_numpy(), unit)
    bars = style.bars(names, values, "Shapley share", "information", flat=True)
    bars["marker"] = {"color": [style.style(int(place)).colour for place in order]}
    half = 1.96 * in_unit(table["standard error"].to_numpy(), unit) if "standard error" in table else 0 * values
    bars |= {"error_x": {"array": half, "color": style.MUTED, "thickness": 1.5}} if half.any() else {}
    texts = [f"{amount(row.information, unit)} · {100 * row.share:.0f}\u00a0%" for row in table.itertuples()]
    right = 1.5 * max((values + half).max(), 0.01)
    title = f"Added on average, in {'sampled' if 'standard error' in table else 'all'} orders"
    layout: Json = marks.row_layout(names) | {"height": 30 * len(names) + 100, "showlegend": False}
    traces = [bars, marks.beside(names, values + half, texts)]
    return style.figure(traces, style.axis(f"{title} ({unit})", (0, right)), marks.row_axis(names), **layout)


def best_table(study: Study, best: list[Names], unit: str) -> Table:
    exact = len(study.names) <= HANDFUL
    return {
        "Size": [len(names) for names in best],
        "Sources" if exact else "Sources (grown one at a time)": [", ".join(names) for names in best],
        "Floor (%)": [with_span(study.floor(*names)) for names in best],
        f"Information ({unit})": [with_span(study.information(*names), unit) for names in best],
    }
