"""Real tables, whole and as pilots: is the lower end ever refuted, is the pool strong, and how long does it take?

The tables are the CSV files in the folder $BOUNDLIB_TABLES, each with its label in a column called `class`.
"""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.model_selection import cross_val_predict

import boundlib as bl
from benchmarks.timing import cpu_seconds
from boundlib.estimator.trial import telling_doubts
from boundlib.features.doubts import Survey
from boundlib.features.rows import LabelledRows
from boundlib.workers import silent

PILOTS = 1000, 1000, 1000, 1000, 300, 300


def _doubts_seconds(study: bl.Study) -> float:
    rows = LabelledRows(study.data, None, silent)

    def look() -> None:
        survey = Survey(rows, study.data)
        telling_doubts(rows, survey.reading, survey.doubts, 0)

    return cpu_seconds(look)


def _whole(table: pd.DataFrame, labels: pd.Series) -> dict[str, float]:
    """LightGBM, at its defaults, gets the study's own folds."""
    results = []
    ours = cpu_seconds(lambda: results.append(bl.analyze(table, labels)) or results[0].verdict())
    study = results[0]
    coded = table.astype(dict.fromkeys(table.columns.difference(table.select_dtypes("number").columns), "category"))
    coded.columns = range(coded.shape[1])
    boost = partial(cross_val_predict, LGBMClassifier(verbose=-1, n_jobs=1), coded, study.labels(), cv=study.folds())
    theirs = cpu_seconds(lambda: results.append(boost()))
    reached = study.reached().value
    standard = np.mean(results[1] != study.labels())
    noise = np.sqrt(max(reached, 1 / study.rows) * (1 - reached) / study.rows)
    return {
        "ceiling": min(reached, standard) + 1.645 * noise,
        "strong": reached <= standard + 1.5 * noise,
        "error": (reached + 1 / study.rows) / (standard + 1 / study.rows),
        "asks": bool(study.questions),
        "time": ours / theirs,
        "doubts": _doubts_seconds(study) / ours,
    }


def run() -> Iterator[tuple[str, str, str]]:
    bl.analyze(bl.example("digits"))  # loads the kernels
    wholes = []
    pilots = []
    for path in sorted(Path(os.environ["BOUNDLIB_TABLES"]).glob("*.csv*")) if "BOUNDLIB_TABLES" in os.environ else ():
        table = pd.read_csv(path)
        labels = table.pop("class")
        wholes.append(_whole(table, labels))
        for seed, rows in enumerate(size for size in PILOTS if 3 * size <= len(table)):
            pilot = bl.analyze(table.sample(rows, random_state=seed), labels.sample(rows, random_state=seed))
            pilots.append({"refuted": pilot.floor().low > wholes[-1]["ceiling"], "kind": pilot.verdict().kind})
    if not pilots:
        return
    whole = pd.DataFrame(wholes)
    part = pd.DataFrame(pilots)
    sure = (part.refuted & (part.kind == "data")).sum()
    yield "Pilots with a refuted lower end", f"{part.refuted.sum()} of {len(part)}; {sure} of them sure", "5 %"
    yield "Runs that ask", f"{whole.asks.sum() + (part.kind == 'question').sum()} of {len(whole) + len(part)}", "10 %"
    yield "Tables on which the pool is as good as LightGBM", f"{whole.strong.sum()} of {len(whole)}", "95 %"
    for name, title, target in [
        ("error", "The pool's error against LightGBM's", ""),
        ("time", "CPU time against five folds of LightGBM", "1; 3"),
        ("doubts", "Share of that time spent on doubts", "0.2"),
    ]:
        yield title, f"median {whole[name].median():.2f}; worst {whole[name].max():.2f}", target
