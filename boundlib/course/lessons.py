"""The lessons in order. This module imports nothing heavy, so a page can list them at no cost."""

from typing import NamedTuple


class Lesson(NamedTuple):
    """One notebook in `notebooks/lessons`. `needs` holds the numbers of the lessons that it builds on."""

    file: str
    title: str
    aim: str
    minutes: int
    needs: tuple[int, ...] = ()


LESSONS = (
    Lesson("1-bayes-error.ipynb", "The error nobody can avoid", "Find the best rule, with priors and costs.", 20),
    Lesson("2-information.ipynb", "What a measurement tells you", "Turn information into a floor on error.", 15, (1,)),
    Lesson("3-trade-off.ipynb", "The price of each bit", "Read the curve of information against error.", 20, (2,)),
    Lesson("4-ensembles.ipynb", "Is a second opinion worth it?", "Predict what another source gains.", 15, (3,)),
    Lesson("5-redundancy.ipynb", "Whose fault is the error?", "Split an error between data and model.", 15, (3,)),
    Lesson("6-sample-size.ipynb", "How many rows do I need?", "Know when a training error can be trusted.", 20, (1,)),
    Lesson("7-problems.ipynb", "What kind of problem is this?", "Know when to fit every row, and when not.", 20, (6,)),
    Lesson("8-directions.ipynb", "Which directions carry the classes?", "Drop features, keep the floor.", 15, (1,)),
    Lesson("9-no-labels.ipynb", "No labels?", "Count the classes in unlabelled rows, and find their floor.", 15, (1,)),
)
