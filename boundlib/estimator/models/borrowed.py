"""scikit-learn classifiers as models: a pruned tree, and the user's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier


@dataclass(frozen=True)
class Borrowed:
    estimator: Any
    classes: tuple
    """The order of the scores' columns."""
    least: float = 1e-4
    """Added to probabilities before their logarithm is taken."""

    def __call__(self, x: Any) -> np.ndarray:
        if hasattr(self.estimator, "predict_proba"):
            own = np.log(self.estimator.predict_proba(x) + self.least)
        elif hasattr(self.estimator, "decision_function"):
            own = self.estimator.decision_function(x)
            own = own if own.ndim == 2 else np.column_stack([-own, own]) / 2
        else:
            own = 3.0 * (self.estimator.predict(x)[:, None] == self.estimator.classes_)
        scores = np.repeat(own.min(1, keepdims=True) - 3, len(self.classes), axis=1)
        scores[:, pd.Index(self.classes).get_indexer(self.estimator.classes_)] = own
        return scores

    def decisions(self, x: Any) -> np.ndarray:
        return pd.Index(self.classes).get_indexer(self.estimator.predict(x))


def seeded_clone(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with every random state that was left open set from the seed."""
    copy = clone(estimator)
    unset = [name for name, value in copy.get_params().items() if name.endswith("random_state") and value is None]
    return copy.set_params(**dict.fromkeys(unset, seed))


def fit_tree(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Borrowed:
    """One tree, pruned back to the splits that save more bits than it takes to describe them."""
    bits = 0.8 * np.log2(x.size) + y.max()
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=8, max_depth=10, ccp_alpha=bits / len(y))
    tree.set_params(random_state=rng.integers(2**31))
    return Borrowed(tree.fit(x, y), tuple(range(y.max() + 1)), least=0.01)
