"""How a quantity is written in sentences, tables and axes: errors in per cent, costs as they are, and information."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from boundlib.estimator.estimate import Estimate
from boundlib.plots.style import Json, axis, error_axis, in_unit, percent

if TYPE_CHECKING:
    from boundlib.study.study import Study

PER_ROW = "per row"


@dataclass(frozen=True)
class Cell:
    """A number in a table: short text to read, and the numbers to save, in the unit that its heading names."""

    text: str
    value: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Scale:
    """`unit` is "%" for a share, `PER_ROW` for a cost, or "bits" or "nats" for information that is held in nats."""

    noun: str = "error"
    unit: str = "%"

    @classmethod
    def of(cls, study: "Study") -> "Scale":
        """That of the study's own measure."""
        return cls(study.measure.noun, PER_ROW if study.measure.unit == "cost" else "%")

    @property
    def factor(self) -> float:
        return {"%": 100, PER_ROW: 1}.get(self.unit) or in_unit(1, self.unit)

    def number(self, value: float) -> str:
        """With no unit: "1.2"."""
        if self.unit == "%":
            return percent(value).removesuffix("\u00a0%")
        return Estimate(0, 0, 0, "cost").show(value) if self.unit == PER_ROW else f"{self.factor * value:z.2f}"

    def text(self, value: float) -> str:
        """'1.2 %', '0.031' or '1.58 bits'."""
        return self.number(value) if self.unit == PER_ROW else f"{self.number(value)}\u00a0{self.unit}"

    def gap(self, value: float) -> str:
        """A difference: "1.2 points"."""
        return f"{self.number(value)}\u00a0points" if self.unit == "%" else self.text(value)

    def span(self, estimate: Estimate) -> str:
        """The interval alone: "0.6–1.8 %"."""
        return f"{self.number(estimate.low)}–{self.text(estimate.high)}"

    def makes(self, value: str) -> str:
        """What a classifier does, in a sentence: "errs 4.0 %"."""
        return {"error": "errs ", "cost": "costs "}.get(self.noun, f"has a {self.noun} of ") + value

    def cell(self, value: Estimate | float | None) -> Cell | None:
        if not isinstance(value, Estimate):
            return None if value is None or pd.isna(value) else Cell(self.number(value), self.factor * value)
        text = f"{self.number(value.value)} ({self.number(value.low)}–{self.number(value.high)})"
        return Cell(text, self.factor * value.value, self.factor * value.low, self.factor * value.high)

    def column(self, title: str, values: Iterable[Estimate | float | None], gaps: bool = False) -> Json:
        """A table of one column, whose heading names the unit. `gaps` are differences."""
        return {f"{title} ({'points' if gaps and self.unit == '%' else self.unit})": [*map(self.cell, values)]}

    def axis(self, top: float, title: str = "") -> Json:
        """For traces that hold shares or costs as a study gives them."""
        title = title or self.noun.capitalize()
        if self.unit == "%":
            return error_axis(top, title)
        return axis(f"{title} ({'' if 'cost' in title.lower() else 'cost '}{self.unit})", (0, top), hoverformat=".3~g")


SHARE = Scale()


def information(unit: str) -> Scale:
    return Scale("information", unit)


def estimates(table: pd.DataFrame, column: str) -> list[Estimate]:
    """A column of one of a study's tables, with those of its two ends."""
    return [Estimate(*row) for row in table[[column, f"{column} low", f"{column} high"]].to_numpy(float)]
