import io
import json
import os
import re
import shlex
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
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
        (["birds.csv", "--loss", "Gentoo=much"], "then a number"),
        (["birds.csv", "--loss", "Emu=2"], "'Emu'"),
        (["birds.csv", "--prior", "equal", "--prior", "Gentoo=0.5"], "not both"),
        (["birds.csv", "--cost", "scan=3"], "the sources are 'birds'"),
        (["birds.csv", "--source", "a=bill_*", "--source", "b=sex", "--cost", "a=3"], "--cost for each source"),
        (["birds.csv", "--by", "colony"], "no column 'colony'"),
        (["birds.csv", "--rows-are", "birds"], "--rows-are must be one of"),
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


def floor(capsys, *arguments):
    assert main(["report", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_each_printed_answer_settles_its_question(capsys):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=300)
    table = {"x": rng.normal(size=300), "why, in short": np.where(labels, "moved", None), "label": labels}
    pd.DataFrame(table).to_csv("left.csv", index=False)
    assert main(["report", "left.csv"]) == 0
    said = capsys.readouterr().out
    assert "the other figures assume “No, leave it out”." in " ".join(said.split())
    answers = re.findall(r": add (--.*)", said)
    without, used = (floor(capsys, "left.csv", *shlex.split(answer)) for answer in answers)
    assert (without["questions"], used["questions"]) == ([], [])
    assert without["floor"]["value"] > 0.35 and used["floor"]["value"] < 0.01


def test_counts_a_loss_and_a_prior(capsys):
    """Plan A is 'yes' 9 times in 10, and plan B once. A missed 'yes' that costs 20 makes it best always to say so."""
    Path("plans.csv").write_text("plan,label,n\nA,yes,900\nA,no,100\nB,yes,100\nB,no,900\n")
    for options, right in ("", 0.1), ("--loss yes:no=20", 0.5), ("--prior yes=1/20", 0.05):
        found = floor(capsys, "plans.csv", "--count", "n", *options.split())
        assert (found["rows"], found["floor"]["value"]) == (2000, pytest.approx(right, abs=0.015))


def test_subgroups_and_costs(capsys):
    sources = ["--source", "bill=bill_*", "--source", "mass=body_mass_g"]
    found = floor(capsys, "birds.csv", *sources, "--by", "Island", "--cost", "bill=3", "--cost", "mass=500")
    assert (found["subgroups"]["by"], len(found["subgroups"]["floors"])) == ("island", 3)
    assert (found["purchases"][0]["source"], found["purchases"][0]["cost"]) == ("bill", 3)


@pytest.mark.parametrize("encoding", ["cp932", "cp949"])
def test_a_console_in_a_legacy_code_page(encoding, monkeypatch):
    Path("Adélie.csv").write_bytes(Path("birds.csv").read_bytes())
    console = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.setattr(sys, "stderr", console)
    assert (main(["report", "Adélie.csv"]), main(["report", "Adélie.csv", "--label", "€ é"])) == (0, 2)
    with pytest.raises(SystemExit, match="0"):
        main(["report", "--help"])
    assert re.search(r"Ad\?lie.*\d-\d.*no column.*examples:", console.buffer.getvalue().decode(encoding), re.DOTALL)


def test_a_bug_is_not_shown_as_the_users_mistake(monkeypatch):
    monkeypatch.setattr(bl, "load", lambda *files, **options: int("bug"))
    with pytest.raises(ValueError, match="bug"):
        main(["report", "birds.csv"])
