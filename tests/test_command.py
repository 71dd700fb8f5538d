import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest

import boundlib as bl
from boundlib.command import main

PENGUINS = str(files("boundlib") / "data/sets/penguins.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.read_csv(PENGUINS).to_csv("birds.csv", sep=";", decimal=",", encoding="utf-16", na_rep="?")
    return tmp_path


def test_help_imports_nothing_slow():
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", "boundlib", "report", "-h"], capture_output=True)
    assert b"examples:" in run.stdout
    assert b"numpy" not in run.stderr


def test_an_untidy_file_gives_the_numbers_of_a_clean_table(capsys):
    assert main(["report", "birds.csv", "--source", "bill=bill_*", "--source", "body=body_mass_g,sex", "--json"]) == 0
    printed = capsys.readouterr()
    found, table = json.loads(printed.out), pd.read_csv(PENGUINS)
    study = bl.analyze({"bill": table.filter(like="bill_"), "body": table[["body_mass_g", "sex"]]}, table["species"])
    assert (found["rows"], found["classes"], printed.err) == (344, ["Adelie", "Chinstrap", "Gentoo"], "")
    assert found["floor"] == {"value": study.floor().value, "low": study.floor().low, "high": study.floor().high}
    assert found["sources"]["body"]["information"]["value"] == study.information("body").value


def test_summary_with_predictions_and_progress(capsys, monkeypatch):
    pd.DataFrame({"guess": ["Adelie"] * 344}).to_csv("lazy\x1b[2J.csv", index=False)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["report", "birds.csv", "--predictions", "lazy\x1b[2J.csv", "--html", "r.html", "--csv", "out"]) == 0
    assert "55.8 %" in Path("r.html").read_text(encoding="utf-8")
    assert pd.read_csv("out/verdict-classifiers.csv")["Error (%)"][0] == pytest.approx(100 * 192 / 344)
    printed = capsys.readouterr()
    assert "The model is the limit. This classifier errs 55.8 %" in printed.out
    assert "\x1b" not in printed.out
    assert "\r[" in printed.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "no such file"),
        (["birds.csv", "--label", "bill_depth_mm"], "continuous"),
        ([PENGUINS, PENGUINS, "--group", "species"], "'island', 'sex', 'year'; choose one with --label"),
        (["birds.csv", "--label", "two\nlines"], "no column"),
        (["birds.csv", "--encoding", "klingon"], "no encoding"),
        (["birds.csv", "--seed", "-1"], "seed"),
        (["birds.csv", "--source", "bill"], "'='"),
        (["birds.csv", "--html", "./birds.csv"], "one of the inputs"),
        (["birds.csv", "--html", "link.html"], "one of the inputs"),
        (["birds.csv", "--html", "nowhere/report.html"], "no folder"),
        (["birds.csv", "--csv", "birds.csv"], "one of the inputs"),
        ([], "PATH"),
    ],
)
def test_bad_input_gives_one_line_and_changes_no_file(arguments, cause, capsys, folder):
    os.link("birds.csv", "link.html")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main(["report", *arguments]))
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_notebooks_are_copied_and_edits_kept(folder):
    assert main(["notebooks", "new/place"]) == 0
    starter = folder / "new/place/your-data.ipynb"
    assert json.loads(starter.read_text(encoding="utf-8"))["cells"]
    assert list(folder.glob("new/place/lessons/*.ipynb"))
    starter.write_text("mine")
    main(["notebooks", "new/place"])
    assert starter.read_text() == "mine"
