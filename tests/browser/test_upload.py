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
    expect(answer).to_contain_text(study.verdict().text)
    page.locator(PREDICTIONS).set_input_files(predictions)
    expect(answer).to_contain_text(judged.verdict.text)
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
    expect(offline.locator(".bl-verdict")).to_contain_text(judged.verdict.text)
    expect(offline.locator("h1")).to_have_text(data.name)
    expect(offline.locator(".js-plotly-plot")).to_have_count(offline.locator("[data-figure]").count())
    assert no_markup(offline)
    starts = {"SVG": b"<svg", "PNG": b"\x89PNG", "CSV": b"\xef\xbb\xbfseries"}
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
    with open(tmp_path / "huge.csv", "wb") as huge:
        huge.truncate((limits.UPLOAD.most + 1) * limits.MEGABYTE)
    page.locator(DATA).set_input_files(tmp_path / "huge.csv")
    expect(page.locator(ERROR)).to_contain_text("the limit is 500 MB")
    (tmp_path / "doubt.csv").write_text("x;y\n1,250;a\n950;b\n")
    page.locator(DATA).set_input_files(tmp_path / "doubt.csv")
    expect(page.locator(ERROR)).to_contain_text("could be a fraction")
    page.get_by_text("Read it differently").click()
    page.locator("select[name=decimal]").select_option(",")
    expect(page.locator(".bl-file")).to_contain_text("1.25")

    rows = np.random.default_rng(0).integers(0, 10, size=(150_000, 50))  # more than one websocket message holds
    np.savetxt(
        tmp_path / "large.csv", rows, "%d", ",", header=",".join(f"x{at}" for at in range(49)) + ",label", comments=""
    )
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
    page.locator("input[name=folder]").set_input_files(tmp_path / "pictures")
    expect(page.locator(".bl-file")).to_contain_text("24 pictures")
    analyse(page)
    expect(page.locator(".bl-result .bl-tables")).to_contain_text("pictures")
