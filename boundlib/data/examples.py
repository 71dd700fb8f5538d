"""The built-in examples."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from boundlib.data.dataset import Dataset
from boundlib.errors import InputError

_SETS = Path(__file__).with_name("sets")


def _digits(title: str) -> Dataset:
    views = {"Fourier": "fou", "profiles": "fac", "Karhunen–Loève": "kar"}
    views |= {"pixels": "pix", "Zernike": "zer", "morphology": "mor"}
    with np.load(_SETS / "mfeat.npz") as file:
        sources, labels = {name: file[key] for name, key in views.items()}, file["y"]
    credit = "R. Duin (1998), Multiple Features, UCI Machine Learning Repository, doi:10.24432/C5HC70, CC BY 4.0."
    return Dataset(title, sources, labels, credit=credit)


def _penguins(title: str) -> Dataset:
    import pandas as pd  # the first page lists the examples, and must not wait for pandas

    table = pd.read_csv(_SETS / "penguins.csv")
    sources = {
        "bill": table[["bill_length_mm", "bill_depth_mm"]],
        "body": table[["flipper_length_mm", "body_mass_g", "sex"]],
        "island": table[["island"]],
    }
    return Dataset(title, sources, table["species"], credit="Horst, Hill and Gorman; Palmer Station LTER; CC0.")


def _simulated(title: str) -> Dataset:
    """Two classes seen by independent Gaussian sensors, so squared distances add and the floor is Φ(−distance/2)."""
    rng = np.random.default_rng(0)
    labels = np.arange(2000) % 2
    apart = {"strong sensor": 2.0, "weak sensor": 1.4, "broken sensor": 0.0}
    sources = {name: rng.normal(size=(2000, 4)) + labels[:, None] * distance / 2 for name, distance in apart.items()}
    floors = {
        frozenset(names): math.erfc(math.hypot(*(apart[name] for name in names)) / math.sqrt(8)) / 2
        for size in (1, 2, 3)
        for names in itertools.combinations(apart, size)
    }
    credit = "Simulated from a seed, so the true floor is known."
    return Dataset(title, sources, np.array(["sound", "faulty"])[labels], credit=credit, true_floors=floors)


def _screening(title: str) -> Dataset:
    """A rare illness and three tests with independent Gaussian noise. It is commoner, and shows less, with age."""
    import pandas as pd

    rng = np.random.default_rng(0)
    bands = pd.DataFrame(
        {"ill": [0.005, 0.015, 0.04], "clarity": [1.25, 1.0, 0.75]}, ["under 50", "50 to 69", "over 69"]
    )
    people = bands.iloc[rng.integers(len(bands), size=6000)]
    ill = rng.random(len(people)) < people["ill"].to_numpy()
    apart = {"questionnaire": {"symptoms": 1.0}, "blood test": {"marker": 1.8, "enzyme": 1.0}, "scan": {"shadow": 2.6}}
    shown = ill * people["clarity"].to_numpy()
    sources = {
        name: pd.DataFrame({column: rng.normal(shown * distance).round(2) for column, distance in columns.items()})
        for name, columns in apart.items()
    }
    sources["questionnaire"]["age band"] = people.index
    return Dataset(title, sources, np.where(ill, "ill", "healthy"), credit="Simulated from a seed.")


def _bundled(loader: str, author: str, parts: dict[str, str], title: str) -> Dataset:
    """One of scikit-learn's sets, with a source for the columns that match each pattern."""
    from sklearn import datasets

    bunch = getattr(datasets, loader)(as_frame=True)
    sources = {name: bunch.data.filter(regex=pattern) for name, pattern in parts.items()}
    credit = f"{author}; UCI Machine Learning Repository, CC BY 4.0; as bundled with scikit-learn."
    return Dataset(title, sources, np.asarray(bunch.target_names)[bunch.target], credit=credit)


def _drawn(title: str) -> Dataset:
    from boundlib.data.drawn import drawn

    return drawn()


_WINE = {"colour": "color|hue|od280", "phenols": "phenols|^flav|proanth", "chemistry": "alcohol|malic|ash|magn|proline"}
_NUCLEI = {"means": "^mean", "errors": "error$", "worst values": "^worst"}
_HALVES = {"top half": "pixel_[0-3]_", "bottom half": "pixel_[4-7]_"}
_LOADERS: dict[str, tuple[str, Callable[[str], Dataset]]] = {
    "digits": ("Handwritten digits in six views", _digits),
    "penguins": ("Palmer penguins", _penguins),
    "simulated": ("Simulated sensors", _simulated),
    "screening": ("Screening for a rare illness", _screening),
    "iris": ("Iris flowers", partial(_bundled, "load_iris", "R. A. Fisher", {"sepal": "^sepal", "petal": "^petal"})),
    "wine": ("Wine cultivars", partial(_bundled, "load_wine", "Aeberhard and Forina", _WINE)),
    "breast-cancer": (
        "Breast cancer diagnosis",
        partial(_bundled, "load_breast_cancer", "Wolberg, Street and Mangasarian", _NUCLEI),
    ),
    "small-digits": ("Digits of 8 × 8 pixels", partial(_bundled, "load_digits", "Alpaydin and Kaynak", _HALVES)),
    "drawn": ("Drawn faces and signatures", _drawn),
}
EXAMPLES = {key: title for key, (title, _) in _LOADERS.items()}


def example(key: str = "digits") -> Dataset:
    """A built-in data set.

    Parameters
    ----------
    key : str
        "digits", "penguins", "simulated", "screening", "iris", "wine", "breast-cancer", "small-digits" or "drawn".

    Returns
    -------
    Dataset

    Examples
    --------
    >>> import boundlib as bl
    >>> list(bl.example("penguins").sources)
    ['bill', 'body', 'island']
    """
    if key not in _LOADERS:
        raise InputError(f"there is no example called {key!r}; choose one of {', '.join(_LOADERS)}")
    title, load = _LOADERS[key]
    return load(title)
