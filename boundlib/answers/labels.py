"""Labels: how many are wrong, which, and what the floor would be once they are mended."""

from boundlib.answers.code import applied, call, named, script
from boundlib.answers.wording import titled, widest
from boundlib.plots.view import View, prose
from boundlib.study.study import Study

_ADVICE = "Check them from the top, and stop when the labels that you check turn out right."
_HARD = "Nothing shows that they are wrong rather than hard, but those at the top are the ones to check."


def labels_view(study: Study, example: str = "") -> View:
    """The share of wrong labels, and the rows whose label the held-out models contradict most."""
    names = named(study, widest(study))
    rows = study.suspect_labels(*names)
    doubted = rows[rows["chance of the label"] < rows["chance of the likeliest"]]
    noise = study.label_noise(*names)
    count = f"Rows for which another class is likelier than the label: {len(doubted):,}."
    if len(doubted) and getattr(study.data, "table", None) is not None:
        count += " The file's first row of data is row 0."
    lines = [f"print({call('study.label_noise', *names)})", f"print({call('study.suspect_labels', *names)}.head(20))"]
    scope = f"Of the rows of {names[0]}: " if names else ""
    return View(
        prose("{}{}\n\n{} {}", scope, noise.text, count, "" if doubted.empty else _ADVICE if noise.evident else _HARD),
        tables={} if doubted.empty else {"The likeliest wrong labels": titled(doubted)},
        code=script(study, example, [*lines, applied("bl.plots.confusion", "study", *names)]),
    )
