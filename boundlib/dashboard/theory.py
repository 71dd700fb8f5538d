"""Section 1: the theory check."""

from typing import Any

from boundlib.answers.theory import CHANNELS, MOST_CLASSES, theory_view
from boundlib.dashboard.controls import Choice, Entry, Slider
from boundlib.dashboard.panel import Panel
from boundlib.dashboard.state import State

CONTROLS = [
    Choice("channel", "Channel", "gaussian", CHANNELS),
    Slider("classes", "Classes", 4, 2, MOST_CLASSES, when={"priors": [""]}),
    Slider("noise", "Noise", 0.1, 0, 1, 0.01, "%", when={"channel": ["symmetric", "erasure", "look_alike"]}),
    Slider("spread", "Noise (deviation)", 0.4, 0.1, 2, 0.01, when={"channel": ["gaussian"]}),
    Slider(
        "imbalance", "Priors", 1, 1, 20, 0.1, "to 1", help="The commonest class to the rarest.", when={"priors": [""]}
    ),
    Entry("priors", "Exact priors", help="Such as 0.5 0.3 0.2, or 1/3 2/3. They also set the classes.", folded=True),
    Choice("start", "The closed form starts at", "root", {"root": "Its root", "bayes": "Bayes error"}, folded=True),
    Slider("error", "Read the curves at", 0.2, 0, 1, 0.01, "%", help="See the fold under the figures.", folded=True),
]
SCENARIOS: dict[str, dict[str, Any]] = {
    "Overlapping classes": {},
    "No noise: all three agree": {"channel": "noiseless"},
    "A noisy coin": {"channel": "symmetric", "classes": 2},
    "The paper's 25 classes": {"channel": "symmetric", "classes": 25, "noise": 0.01},
    "Unequal priors": {"channel": "noiseless", "classes": 3, "imbalance": 6},
    "Twins": {"channel": "look_alike", "classes": 3, "noise": 0.5, "start": "bayes"},
}


def theory_section(state: State | None = None, *, name: str = "theory", **settings: Any) -> Panel:
    """Make the section that sets two bounds against the exact curve of a textbook channel.

    Parameters
    ----------
    state : State, optional
        That of the page which it is part of.
    name : str
        Under which its settings stand in a link.
    **settings
        How it opens: `channel`, `classes`, `noise`, `spread`, `imbalance`, `priors` (as text), `start` and `error`.

    Returns
    -------
    Panel

    Examples
    --------
    >>> "All three curves coincide" in theory_section(channel="noiseless").wait().answer
    True
    """
    return Panel(
        theory_view,
        CONTROLS,
        scenarios=SCENARIOS,
        question="How much information does a given error take?",
        intro="On a textbook channel the exact curve is known. It tests Shannon's bound, and the closed form from the "
        "paper by Lange, Lange and Paramonov.",
        name=name,
        state=state,
    ).set(**settings)
