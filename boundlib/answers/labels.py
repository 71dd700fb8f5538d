"""Labels: how many are wrong, which, and what the floor would be once they are mended."""

from boundlib.answers.code import applied, call, named, script
from boundlib.answers.wording import titled, widest
from boundlib.plots.view import View, prose
from boundlib.study.study import Study

_ADVICE = "Check them from the top, and stop when the labels that you check turn out right."


def labels_view(study: Study, example: str = "") -> View:
    """The share of wrong labels, and the rows whose label the held-out models contradict most."""
    names = named(study, widest(study))
    rows = study.suspect_labels(*names)
    doubted = rows[rows["label"] != rows["likeliest"]]
    count = f"For {len(doubted):,} rows another class is likelier than the label. {_ADVICE}" if len(doubted) else ""
    lines = [f"print({call('study.label_noise', *names)})", f"print({call('study.suspect_labels', *names)}.head(20))"]
    scope = f"Of the rows of {names[0]}: " if names else ""
    return View(
        prose("{}{}\n\n{}", scope, study.label_noise(*names).text, count or "No row's label is contradicted."),
        tables={"The likeliest wrong labels": titled(doubted)} if count else {},
        code=script(study, example, [*lines, applied("bl.plots.confusion", "study", *names)]),
    )
