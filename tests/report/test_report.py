import csv
import json
import re
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import boundlib as bl
from boundlib.plots.style import percent
from boundlib.report import report_html, summary, summary_text, write_tables

TAG, FORMULA = "</script><img src=x onerror=alert(1)>", "=1+1"
RNG = np.random.default_rng(0)
CODES = np.arange(150) % 2
LABELS = np.array([TAG, FORMULA])[CODES]
X = RNG.normal(size=(150, 4)) + CODES[:, None]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "<b>data.txt"
    pd.DataFrame(X, columns=[TAG, "b", "c", "d"]).assign(label=LABELS).to_csv(path, index=False)
    return bl.analyze(bl.load(path, sources={TAG: "1:2", FORMULA: "3:4"}), seed=3)


def visible(html):
    return re.sub(r"<(script|style).*?</\1>|</?span.*?>", "", html, flags=re.DOTALL)


def test_contents_come_in_order_and_names_stay_text(study):
    html = report_html(study, {TAG: GaussianNB(), "lazy": [TAG] * 150})
    text = visible(html)
    order = ["verdict", "purchases", "subgroups", "labels", "theory", "sources", "ensemble", "redundancy", "problem"]
    order += ["method", "settings"]
    assert re.findall(r'<article id="(\w+)"', text) == order
    assert percent(study.floor().high) in text
    assert "does not apply" not in text
    assert TAG not in html
    assert "<b>data" not in html
    assert not re.search(r"(src|href)=\"(?!#|data:)", text)
    assert str(Path(study.data.files[0]).parent) not in html


def test_notes_stand_by_the_verdict_and_the_gain_is_the_tables(study):
    text = visible(report_html(study))
    assert text.index('id="verdict"') < text.index('id="notes"') < text.index("<table")
    ensemble = text[text.index('id="ensemble"') : text.index('id="redundancy"')]
    gain, interval = re.search(r">([\d.]+)\spoints</b> (\(.*?\))", ensemble).groups()
    assert f"<td>{gain} {interval}</td>" in ensemble


def test_the_summary_gives_the_chance_error_and_the_groups(study):
    rows = np.arange(150)
    grouped = bl.analyze(X, rows < 30, groups=rows // 5)
    assert summary(grouped)["chance_error"] == pytest.approx(0.2)
    assert (summary(grouped)["groups"], summary(study)["groups"]) == (30, None)
    assert "150 rows in 30 groups" in summary_text(grouped)
    assert "always guessing the commonest class errs 20.0 %." in " ".join(summary_text(grouped).split())


def test_the_code_in_the_report_reproduces_it(study, monkeypatch):
    monkeypatch.chdir(Path(study.data.files[0]).parent)
    first, names = report_html(study), {}
    exec(unescape(re.search(r"<pre>(.*?)</pre>", first, re.DOTALL)[1]), names)
    assert summary(names["study"])["sources"] == summary(study)["sources"]
    assert Path("report.html").is_file()


def test_tables_hold_numbers_and_no_formulas(study, tmp_path):
    paths = write_tables(study, tmp_path / "tables")
    cells = {cell for path in paths for row in csv.reader(path.read_text("utf-8-sig").splitlines()) for cell in row}
    saved = pd.read_csv(paths[0])
    assert f"'{FORMULA}" in cells
    assert not any(cell.startswith("=") for cell in cells)
    assert saved["Floor (%) high"].tolist() == pytest.approx(100 * study.table()["floor high"], abs=1e-12)
    assert saved["Information (bits)"].tolist() == pytest.approx(study.table()["information"] / np.log(2))


def test_open_questions_come_first_with_their_answers():
    codes = RNG.permutation(400) % 20
    study = bl.analyze(pd.DataFrame({"code": [f"c{each}" for each in codes], "x": RNG.normal(size=400)}), codes % 2)
    (question,) = study.questions
    text = visible(report_html(study))
    assert text.index('id="questions"') < text.index('id="verdict"')
    assert "unavoidable" not in text
    assert summary_text(study, settle=lambda keywords: "--option").startswith(f"Question: {question.text[:40]}")
    (listed,) = json.loads(json.dumps(summary(study), allow_nan=False))["questions"]
    for keywords in listed["answers"].values():
        assert not bl.analyze(study.data, **keywords).questions


def test_two_chapters_lead_with_the_best_classifier_and_its_notes_are_given(study):
    class Predictions(dict):
        notes = ("They were matched by ID.",)

    text = visible(report_html(study, Predictions(lazy=[TAG] * 150, good=GaussianNB())))
    assert "verdict on <b>good</b>" in text
    assert re.search("<b>(good|lazy)</b> errs", text[text.index('id="redundancy"') :])[1] == "good"
    assert "They were matched by ID." in text


def test_the_json_and_the_report_follow_the_measure(study):
    costly = study.with_loss([[0, 1], [30, 0]])
    found = json.loads(
        json.dumps(summary(costly, {"mine": GaussianNB()}, by="b", costs={TAG: 1, FORMULA: 2}), allow_nan=False)
    )
    assert found["measure"]["name"] == "cost"
    assert found["floor"]["value"] == costly.floor().value
    assert found["auc"]["value"] == costly.auc().value
    assert [row["floor"] for row in found["subgroups"]["floors"]] == costly.floors_by("b")["floor"].tolist()
    assert [row["source"] for row in found["purchases"]] == costly.purchases({TAG: 1, FORMULA: 2}).index.tolist()
    text = visible(report_html(costly))
    assert "Floor (per row)" in text
    assert "Floor (%)" not in text


def test_an_input_is_never_overwritten(study):
    with pytest.raises(ValueError, match="one of the inputs"):
        study.report(study.data.files[0])


def test_a_failed_write_leaves_the_old_report(study, tmp_path, monkeypatch):
    def disk_fills(path, content):
        path.write_text("half")
        raise OSError("no space left")

    (tmp_path / "report.html").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", disk_fills)
    with pytest.raises(OSError, match="no space"):
        study.report(tmp_path / "report.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "arguments",
    [
        (bl.Votes(pd.DataFrame(RNG.dirichlet([1, 1], 100), columns=["a", "b"])),),
        ({"near": X, "far": X[:100, :2]}, {"near": LABELS, "far": LABELS[:100]}),
        (bl.Distances(np.abs(X[:, :1] - X[:, 0])), CODES),
    ],
    ids=["votes alone", "sources that share only classes", "distances"],
)
def test_every_kind_of_study_has_a_report(arguments):
    study = bl.analyze(*arguments)
    text = visible(report_html(study, unit="nats"))
    assert percent(study.floor().high) in text
    assert text.count("data-figure") > 2
