"""The first screen, and the list of lessons. Neither needs a study, so both are there at once."""

import json
import math
import re
from pathlib import Path

import ipywidgets
import numpy as np

from boundlib.dashboard.controls import Slider
from boundlib.dashboard.folders import notebooks_folder
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State
from boundlib.dashboard.widgets import HTML
from boundlib.plots import style
from boundlib.plots.view import View, prose, strong

APART = Slider("apart", "Distance between the classes", 2.0, 0, 6, 0.1)


def overlap_view(apart: float = APART.value) -> View:
    """Two equally common Gaussian classes. Where they overlap, every rule errs."""
    x = np.linspace(-6, 6, 241)
    bells = [np.exp(-((x - centre) ** 2) / 2) / math.sqrt(2 * math.pi) for centre in (-apart / 2, apart / 2)]
    floor = math.erfc(apart / math.sqrt(8)) / 2
    traces = [style.band(x, 0, np.minimum(*bells), "together", 0.3)]
    traces += [style.line(x, bell, f"Class {'AB'[at]}", at) for at, bell in enumerate(bells)]
    figure = style.figure(traces, style.axis("Measurement (deviations)", (-6, 6)), style.axis("Density", (0, 0.42)))
    figure["layout"]["height"] = 260
    answer = prose("Here no classifier can err less than {}. That is the floor.", strong(style.percent(floor), "exact"))
    return View(answer, {"Where classes overlap, every rule errs": figure})


def home_section(state: State | None = None) -> ipywidgets.Box:
    """What boundlib answers, the ways in, and the idea of a floor in one figure.

    Parameters
    ----------
    state : State, optional
        The page's state. Only its sections are offered.

    Returns
    -------
    ipywidgets.Box

    Examples
    --------
    >>> print(home_section().children[1].wait())
    Here no classifier can err less than 15.9 %. That is the floor.
    """
    state = State.of(state)
    parts = [ipywidgets.HTML(HTML.ways(state)), Panel(overlap_view, [APART], state=state)]
    return ipywidgets.Box(parts).add_class("bl-home")


def still(state: State, css: str) -> str:
    """The first screen as HTML, which a server sends with the page and shows until the widgets are live."""
    view = overlap_view()
    ((heading, figure),) = view.figures.items()
    return str(HTML.still(state, css, view.answer, APART, heading, json.dumps(figure | {"config": style.CONFIG})))


def lessons_section(state: State | None = None) -> ipywidgets.HTML:
    """A card for each notebook in the folder `lessons` beside this notebook, in the order of their files' numbers.

    A card shows the notebook's first heading, and the paragraph under it.

    Parameters
    ----------
    state : State, optional
        Unused: each lesson is a page of its own.

    Returns
    -------
    ipywidgets.HTML

    Examples
    --------
    >>> "The price of each bit" in lessons_section().value
    True
    """
    folder = Path() if any(Path().glob("*.ipynb")) and Path("lessons").is_dir() else notebooks_folder()
    files = sorted(folder.glob("lessons/*.ipynb"), key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(9), file.name))
    return ipywidgets.HTML(HTML.lessons([_card(file) for file in files]))


def _card(file: Path) -> tuple[str, str, str]:
    cells = json.loads(file.read_text(encoding="utf-8"))["cells"]
    text = next(("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"), file.stem)
    title, _, rest = re.sub(r"[#*`\[]|\]\(.*?\)", "", text).strip().partition("\n")
    return file.name, re.sub(r"^\d+\. ", "", title), rest.strip().partition("\n\n")[0]
