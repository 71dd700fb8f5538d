"""How low can classification error go? Names load on first use, so importing the package is instant."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_NAMES = {
    "errors": ["InputError"],
    "data.dataset": ["Dataset", "Distances", "Votes"],
    "data.drawn": ["drawn"],
    "data.examples": ["example"],
    "data.files": ["load"],
    "data.formats": ["File", "read_table"],
    "data.pictures": ["read_pictures"],
    "data.predictions": ["read_predictions"],
    "pictures.trees": ["ellipse_trees", "tree_distances"],
    "theory.bounds": ["ClosedForm", "fano_floor", "shannon_bound"],
    "theory.channel": ["Channel"],
    "companions.linear": ["exact_fit_filter", "linear_discriminant"],
    "pictures.metric": ["metric_model"],
    "companions.rules": ["bayes_rule", "threshold_rule"],
    "companions.sample_size": ["sample_size", "vc_sample_size"],
    "companions.separability": ["separability"],
    "theory.textbook": ["erasure", "gaussian", "look_alike", "noiseless", "symmetric"],
    "companions.tube": ["risk_tube"],
    "study.analysis": ["analyze"],
    "estimator.estimate": ["Estimate"],
    "pictures.paper": ["paper_experiment"],
    "study.study": ["Study"],
    "companions.unlabelled": ["find_classes"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'boundlib' has no attribute {name!r}")
    return getattr(import_module(f"boundlib.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
