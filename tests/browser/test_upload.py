"""A person brings a file, reads the verdict, and leaves with a report."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import boundlib as bl
from benchmarks.visitor import go_to, settle
from boundlib.command import main
from boundlib.data import limits

TAG = "<img src=x onerror=alert(1)>"
CLASSES = [TAG, "=1+1", "<a href='x'>кошка</a>"]
LABEL, COLUMN, SOURCE = f"kind {TAG}", f"size {TAG}", "camera <script>alert(1)</script>"
ERROR = ".bl-upload .bl-status[data-kind=error]:visible"
DATA, PREDICTIONS = ".bl-upload:not(.bl-predictions) input[name=files]", ".bl-result input[name=files]"


@pytest.fixture
def files(tmp_path):
    """A Russian spreadsheet's CSV, and predictions for it in another order."""
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=400)
    table = pd.DataFrame(rng.normal(size=(400, 3)) + 2.5 * np.eye(3)[codes], columns=[COLUMN, "длина", "ширина"])
    table = table.round(3).assign(id=np.arange(400), site=np.arange(400) % 4, **{LABEL: np.array(CLASSES)[codes]})
    guesses = np.array(CLASSES)[np.where(rng.random(400) < 0.4, 0, codes)]
    data, predictions = tmp_path / f"data {TAG}.csv", tmp_path / f"model {TAG}.csv"
    table.to_csv(data, sep=";", decimal=",", encoding="cp1251", index=False)
    pd.DataFrame({"id": table["id"], "guess": guesses})[::-1].to_csv(predictions, index=False)
    return data, predictions


def analyse(page):
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator(".bl-result .bl-answer")).to_be_visible()
    settle(page)


def remove(page):
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("[data-unsaved]")).to_have_count(0)


def saved(page, button, path):
    with page.expect_download() as download:
        button.click()
    download.value.save_as(path)
    return path


def no_markup(page):
    return page.locator("img[src=x], a[href=x], .bl-plot a").count() == 0


def test_from_upload_to_a_report_that_opens_offline(visit, files, tmp_path, capsys):
    data, predictions = files
    loaded = bl.load(data, LABEL, sources={SOURCE: [COLUMN], "ruler": ["длина", "ширина"]})
    study = bl.analyze(loaded)
    judged = study.redundancy(*bl.read_predictions(predictions, loaded).values())
    options = ["--label", LABEL, "--source", f"{SOURCE}=1", "--source", "ruler=2:3", "--predictions", str(predictions)]
    assert main(["report", str(data), *options, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["floor"]["value"], printed["verdict"]["text"]) == (study.floor().value, judged.verdict.text)

    page = visit("?section=upload")
    page.locator(DATA).set_input_files(data)
    expect(page.locator(".bl-file")).to_contain_text("400 rows × 6 columns")
    page.locator("select[name=label]").select_option(LABEL)
    for column, source in {COLUMN: SOURCE, "длина": "ruler", "ширина": "ruler", "id": "", "site": ""}.items():
        page.get_by_label(f"Source of {column}", exact=True).fill(source)
    analyse(page)
    answer = page.locator(".bl-result .bl-answer")
    expect(answer).to_contain_text(study.verdict().detail)
    page.locator(PREDICTIONS).set_input_files(predictions)
    expect(answer).to_contain_text(judged.verdict.detail)
    assert judged.verdict.kind == "model"
    report = saved(page, page.locator(".bl-result").get_by_text("Download report"), tmp_path / "report.html")
    for section in ("Per-source bounds", "Ensemble gain", "Redundancy"):
        go_to(page, section)
        settle(page)
        expect(page.locator(".bl-panel:visible").first).to_contain_text("camera <script>")
    assert no_markup(page)

    stranger = visit("?section=sources")
    expect(stranger.locator(".bl-strip")).to_be_visible()
    assert "alert(1)" not in stranger.content()

    offline = visit(report.as_uri(), offline=True)
    expect(offline.locator(".bl-verdict")).to_contain_text(judged.verdict.detail)
    expect(offline.locator("h1")).to_have_text(data.name)
    expect(offline.locator(".js-plotly-plot")).to_have_count(offline.locator("[data-figure]").count())
    assert no_markup(offline)
    starts = {"SVG": b"<svg", "PNG": b"\x89PNG", "CSV": b"\xef\xbb\xbfSource,Floor (%)"}
    for kind, start in starts.items():
        button = offline.locator("#sources").get_by_role("button", name=kind).first
        assert saved(offline, button, tmp_path / kind).read_bytes().startswith(start)


def test_failures_leave_the_last_result_and_the_next_upload_works(visit, files, tmp_path):
    page = visit("?section=upload")
    page.locator(DATA).set_input_files(files[0])
    page.locator("select[name=label]").select_option(LABEL)
    analyse(page)
    answer = page.locator(".bl-result .bl-answer")
    verdict = answer.text_content()

    page.locator("select[name=label]").select_option("длина")
    page.get_by_role("button", name="Analyse").click()
    expect(page.locator(ERROR)).to_contain_text("continuous")
    expect(page.locator(".bl-superseded .bl-answer")).to_be_visible()
    with open(tmp_path / "huge.csv", "wb") as huge:
        huge.truncate((limits.UPLOAD.most + 1) * limits.MEGABYTE)
    page.locator(DATA).set_input_files(tmp_path / "huge.csv")
    expect(page.locator(ERROR)).to_contain_text("the limit is 500 MB")
    remove(page)
    (tmp_path / "doubt.csv").write_text("x;y\n1,250;a\n950;b\n")
    page.locator(DATA).set_input_files(tmp_path / "doubt.csv")
    expect(page.locator(ERROR)).to_contain_text("“Decimal mark")
    page.get_by_text("Read it differently").click()
    page.locator("select[name=decimal]").select_option(",")
    expect(page.locator(".bl-file")).to_contain_text("1.25")

    rows = np.random.default_rng(0).integers(0, 10, size=(150_000, 50))  # more than one websocket message holds
    np.savetxt(
        tmp_path / "large.csv", rows, "%d", ",", header=",".join(f"x{at}" for at in range(49)) + ",label", comments=""
    )
    remove(page)
    page.locator(DATA).set_input_files(tmp_path / "large.csv")
    expect(page.locator(".bl-file")).to_contain_text("150,000 rows")
    page.get_by_role("button", name="Analyse").click()
    page.locator(".bl-upload").get_by_role("button", name="Cancel").click()
    expect(page.locator(".bl-upload .bl-status[data-kind=cancelled]")).to_be_visible()
    assert answer.text_content() == verdict

    for at in range(24):
        folder = tmp_path / "pictures" / ["bars", "dots"][at % 2]
        folder.mkdir(parents=True, exist_ok=True)
        picture = np.zeros((32, 32), np.uint8)
        picture[4 : 28 - at // 2, 12 : 16 + 12 * (at % 2)] = 255
        Image.fromarray(picture).save(folder / f"{at}.png")
    remove(page)
    page.locator("input[name=folder]").set_input_files(tmp_path / "pictures")
    expect(page.locator(".bl-file")).to_contain_text("24 pictures")
    analyse(page)
    expect(page.locator(".bl-result .bl-tables")).to_contain_text("pictures")


def test_the_form_forgets_nothing(visit, tmp_path):
    rng = np.random.default_rng(0)
    for name in ("first.csv", "second.csv"):
        table = pd.DataFrame(rng.normal(np.arange(90)[:, None] % 2, size=(90, 2)), columns=["CRP, mg/l", "Temp, C"])
        table.round(3).assign(patient_id=rng.permutation(10**5)[:90], ill=["no", "yes"] * 45).to_csv(
            tmp_path / name, index=False
        )
    (tmp_path / "model.csv").write_text("guess\n" + "no\n" * 180)
    page = visit("?section=upload")
    page.locator(DATA).set_input_files(tmp_path / "first.csv")
    page.locator("select[name=label]").select_option("ill")
    page.get_by_text("By first word").click()
    expect(page.get_by_label("Source of patient_id")).to_have_value("")
    page.get_by_label("Source of Temp, C").fill("bedside")
    page.locator(DATA).set_input_files(tmp_path / "second.csv")
    page.locator("select[name=join]").select_option("stack")
    expect(page.locator(".bl-file")).to_contain_text(["180 rows"])
    expect(page.locator("select[name=label]")).to_have_value("ill")
    expect(page.get_by_label("Source of Temp, C")).to_have_value("bedside")
    analyse(page)
    page.locator(PREDICTIONS).set_input_files(tmp_path / "model.csv")
    tables = page.locator(".bl-result .bl-tables")
    expect(tables).to_contain_text("50.0")

    page.get_by_label("Source of CRP, mg/l").fill("blood")
    expect(page.locator(".bl-earlier")).to_be_visible()
    page.get_by_role("button", name="Analyse").click()
    expect(tables).to_contain_text("blood")
    go_to(page, "Ensemble gain")
    page.locator("select[name=example]").select_option("iris")
    expect(page.locator(".bl-size")).to_contain_text("150 rows")
    go_to(page, "Your data")
    expect(tables).to_be_visible()
    expect(page.locator(".bl-result .bl-uploaded")).to_contain_text("model")
    assert page.locator("[data-unsaved]").count()


def test_one_click_answers_a_question_and_the_form_keeps_the_answer(visit, tmp_path):
    """Each code has one label and the rest is noise, so all depends on whether a code names a patient."""
    rng = np.random.default_rng(0)
    codes = rng.integers(40, size=600)
    table = pd.DataFrame(rng.normal(size=(600, 2)).round(3), columns=["a", "b"])
    table = table.assign(code=[f"K{code}" for code in codes], label=np.array(["no", "yes"])[codes % 2])
    table.to_csv(tmp_path / "ward.csv", index=False)
    study = bl.analyze(bl.load(tmp_path / "ward.csv"))
    (question,) = study.questions
    answer, keywords = next(each for each in question.answers.items() if each[1].get("groups"))
    settled = bl.analyze(study.data, **keywords).verdict()

    page = visit("?section=upload")
    page.locator(DATA).set_input_files(tmp_path / "ward.csv")
    analyse(page)
    doubts, verdict = page.locator(".bl-doubts:visible"), page.locator(".bl-result .bl-answer")
    expect(doubts).to_contain_text(question.text)
    expect(doubts.locator(".bl-button")).to_have_text(list(question.answers))
    assert "unavoidable" not in page.locator(".bl-result").inner_text()
    doubts.get_by_role("button", name=answer).click()
    expect(doubts).to_have_count(0)
    expect(verdict).to_contain_text(settled.detail, ignore_case=True)
    expect(page.locator("select[name=group]")).to_have_value("code")
