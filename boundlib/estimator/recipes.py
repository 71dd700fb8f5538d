"""The models that compete for a source. Each is a view of the columns, learned from training rows, and a fit."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from boundlib.estimator.models import Fit
from boundlib.estimator.models.boosting import fit_boosting
from boundlib.estimator.models.forest import fit_forest
from boundlib.estimator.models.grid import fit_grid
from boundlib.estimator.models.kernel import fit_kernel
from boundlib.estimator.models.linear import fit_linear
from boundlib.estimator.models.mixture import fit_mixture
from boundlib.estimator.models.network import fit_network
from boundlib.estimator.models.sparse import fit_sparse

_ANY = 10**6


@dataclass(frozen=True, eq=False)
class Recipe:
    name: str
    view: str
    fit: Fit
    price: float = 1.0
    """The nats of held-out likelihood that it must add to stay in the race: more for slow models."""
    parametric: bool = False
    """Whether it has a fixed number of parameters, so that its excess error falls as 1/n."""
    columns: tuple[int, int] = (0, _ANY)
    classes: int = 200
    """It sits out unless its view starts from that many columns, and there are at most that many classes."""
    rows: int = _ANY
    """It trains on at most that many rows."""
    curved: bool = False
    """Whether it draws smooth, curved boundaries. Where those pay, the slow ones of its kind join in."""


_fixed = partial(Recipe, parametric=True)
_linear = partial(_fixed, classes=_ANY)
_curved = partial(Recipe, curved=True)
_quadratic = partial(_fixed, curved=True)
_mixtures = partial(fit_mixture, blobs=8)
_logistic = partial(fit_network, hidden=(), epochs=20)
_hardly_shrunk = partial(fit_linear, shrink=0.03, trim=False)
_bold = partial(fit_boosting, caution=0.005, rate=0.2, rounds=70)

LINEAR = _linear("linear discriminant", "all", fit_linear)
QUADRATIC = _quadratic("quadratic discriminant", "all", fit_mixture, columns=(0, 60))
SPARSE = Recipe("sparse linear model", "sparse", fit_sparse, classes=_ANY)
BOOSTING = Recipe("boosted trees", "ranked", _bold, 1.5, classes=40)
NETWORK = _curved("neural network", "all", partial(fit_network, decay=2, lasso=2, epochs=20), 2, columns=(0, 400))
FIRST_ROUND = (
    LINEAR,
    _linear("linear discriminant, hardly shrunk", "all", _hardly_shrunk, columns=(0, 999)),
    _linear("linear discriminant, diagonal", "all", partial(fit_linear, shrink=np.inf)),
    _linear("linear discriminant on useful columns", "useful", fit_linear),
    _linear("linear discriminant with factors", "without factors", fit_linear, columns=(30, _ANY)),
    QUADRATIC,
    _quadratic("quadratic discriminant on useful columns", "useful", fit_mixture, columns=(0, 60)),
    _quadratic(
        "quadratic discriminant on components", "components", partial(fit_mixture, blend=0.1), columns=(41, _ANY)
    ),
    _fixed("logistic regression", "useful", partial(_logistic, decay=2, lasso=1)),
    _fixed(
        "additive logistic regression", "bumps", partial(_logistic, decay=8, lasso=0), 1.5, columns=(0, 60), classes=40
    ),
    SPARSE,
    Recipe("histogram rule", "strongest", fit_grid, classes=40, rows=30_000),
    Recipe("boosted trees, cautious", "useful", fit_boosting, classes=40),
    Recipe("boosted trees on combinations", "combinations", _bold, 1.5, classes=40),
    _curved("kernel", "all", fit_kernel, 2, classes=_ANY, rows=20_000),
    BOOSTING,
    NETWORK,
    Recipe("extra trees", "useful", fit_forest, 3, rows=30_000),
)
SECOND_ROUND = (
    _curved("mixtures", "useful", _mixtures, 4, columns=(0, 20), rows=10_000),
    _curved("mixtures in a subspace", "subspace", _mixtures, 2, columns=(10, _ANY), rows=10_000),
    _curved("sparse neural network", "useful", partial(fit_network, decay=3, lasso=10, epochs=40), 3),
    _curved(
        "neural network, refocused",
        "stretched",
        partial(fit_network, decay=2, lasso=3),
        5,
        columns=(3, 100),
        classes=20,
        rows=5000,
    ),
)
ALWAYS = LINEAR, SPARSE, BOOSTING
"""A race on a few hundred rows can be wrong, and these are cheap."""
SCALABLE = BOOSTING, NETWORK
"""These go on learning from very many rows, so they join in there whatever a race on few has shown."""
