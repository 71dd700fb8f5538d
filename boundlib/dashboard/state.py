"""What one visitor's sections share. It lives in that visitor's kernel and nowhere else."""

from typing import Any

import traitlets


class State(traitlets.HasTraits):
    """The current study, the uploaded classifiers and the unit. Panels redraw when what they use changes."""

    study = traitlets.Any(None)
    """A Study, whose `.data` is the Dataset; None until the first analysis ends."""
    example = traitlets.Unicode("")
    """The key of the built-in example that the study is of, or "" for a user's own data."""
    classifiers = traitlets.Dict()
    """Predictions or estimators by name, as `Study.redundancy` takes them. Assign a new dict to change them."""
    unit = traitlets.Enum(["bits", "nats"], "bits")
    section = traitlets.Unicode("theory")
    """The section on show. Assign to it to take the visitor there."""

    @classmethod
    def of(cls, source: Any = None) -> "State":
        """A State as it is, or a new one round a Study."""
        return source if isinstance(source, State) else cls(study=source)

    def use(self, study: Any, example: str = "", classifiers: dict | None = None) -> None:
        """Switch every section to another study. Predictions for the old rows go with the old study."""
        with self.hold_trait_notifications():
            self.study, self.example, self.classifiers = study, example, classifiers or {}
