"""The one home of what a page shows. It lives in that visitor's kernel, and the address is made from it."""

import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlencode

import traitlets

from boundlib.dashboard.measure import with_measure
from boundlib.data.examples import EXAMPLES
from boundlib.plots.style import UNITS, Json

if TYPE_CHECKING:
    from boundlib.study.study import Study


class State(traitlets.HasTraits):
    """The data, the measure, the unit and every panel's settings. Panels redraw when what they use changes.

    Parameters
    ----------
    study : Study, optional
        The data on show, as it was analysed.
    example : str, optional
        The key of the built-in example that the study is of.
    classifiers : dict, optional
        Predictions or estimators by name, as `Study.redundancy` takes them. Assign a new dict to change them.
    unit : {"bits", "nats"}

    Examples
    --------
    >>> state = State(unit="nats")
    >>> state.record("theory", {"classes": 2})
    >>> state.address["query"]
    'unit=nats&theory.classes=2'
    """

    study = traitlets.Any(None)
    example = traitlets.Unicode("")
    classifiers = traitlets.Dict()
    unit = traitlets.Enum(list(UNITS), "bits")
    measure = traitlets.Dict()
    """The settings of `measure_controls` that were moved."""
    answered = traitlets.Dict()
    """The keywords of `analyze` with which the visitor last answered one of the study's questions."""
    sections = traitlets.Dict()
    """A dashboard's titles by key. A lesson has none."""
    section = traitlets.Unicode("")
    """The section on show. Assign to it to take the visitor there."""
    link = traitlets.Dict(default_value=None, allow_none=True)
    """The keys and values of the address at which the page was opened; None until it is."""
    address = traitlets.Dict()
    """The "query" that restores this state, and the "names" in an address that it speaks for."""

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.settings: dict[str, Json] = {}
        self.earlier: dict[str, tuple[Study, dict, Json]] = {}  # data left for other data, by example
        self._lock = threading.Lock()
        self.observe(self._write_address, ["example", "unit", "measure", "section"])

    @classmethod
    def of(cls, source: "Study | State | None" = None) -> "State":
        """A State as it is, or a new one round a Study."""
        return source if isinstance(source, State) else cls(study=source)

    def measured(self) -> "Study":
        """The study under the chosen measure of error."""
        return with_measure(self.study, self.measure)

    def use(self, study: "Study | None", example: str = "", classifiers: dict | None = None) -> None:
        """Switch every section to another study. The old data keeps its classifiers and measure, for `return_to`."""
        with self.hold_trait_notifications():
            if self.study is not None and example != self.example:
                self.earlier[self.example] = self.study, self.classifiers, self.measure
                self.measure = {}
            self.study = study
            self.answered = {}
            self.example = example
            self.classifiers = {} if classifiers is None else classifiers

    def return_to(self, example: str) -> None:
        """Go back to an example that was on show before, or with "" to the visitor's own data."""
        if example in self.earlier and example != self.example:
            study, classifiers, measure = self.earlier.pop(example)
            self.use(study, example, classifiers)
            self.measure = measure

    def open(self, query: str) -> None:
        """Take the settings in an address. Whatever is unknown is ignored."""
        pairs = parse_qs(query.removeprefix("?"), keep_blank_values=True)
        link = {key: values if values[1:] else values[0] for key, values in pairs.items()}
        unit, example, section = (str(link.get(key, "")) for key in ("unit", "example", "section"))
        if unit in UNITS:
            self.unit = unit
        if self.sections and example in EXAMPLES and example != self.example:
            self.use(None, example)
        self.link = link
        if self.sections:
            self.measure = self.linked("measure")
        if not section and (unit or example or any("." in key for key in link)):
            section = "theory"
        if section in self.sections:
            self.section = section
        self._write_address()

    def linked(self, name: str) -> Json:
        """The settings that the opening address gave to the panel of this name."""
        start = f"{name}."
        return {key.removeprefix(start): value for key, value in (self.link or {}).items() if key.startswith(start)}

    def record(self, name: str, moved: Mapping[str, Any]) -> None:
        """Note how the panel of this name differs from how it opens."""
        if name:
            self.settings[name] = dict(moved)
            self._write_address()

    def _write_address(self, _change: object = None) -> None:
        with self._lock:
            page = {"unit": "" if self.unit == "bits" else self.unit}
            panels = self.settings.copy()
            if self.sections:
                page = {"section": self.section, "example": self.example} | page
                panels = {"measure": self.measure} | panels
            pairs = {key: value for key, value in page.items() if value}
            pairs |= {f"{name}.{key}": _text(value) for name, moved in panels.items() for key, value in moved.items()}
            if pairs == {"section": next(iter(self.sections), None)}:
                pairs = {}
            self.address = {"query": urlencode(pairs, doseq=True), "names": [*page, *panels]}


def _text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_text(each) for each in value] or ""
    return str(value).lower() if isinstance(value, bool) else str(value)
