import math
from functools import cache
from itertools import permutations

import numpy as np
import pytest
from markupsafe import Markup
from scipy.stats import norm

import boundlib as bl
from boundlib.answers.companions import companions_view
from boundlib.companions.directions import held_out_mistakes
from boundlib.companions.problem import ADVICE, sample_length, vc_dimension
from boundlib.dashboard.companions import companions_panel
from boundlib.plots.view import paragraphs_html

ROWS = 1200
FLIPPED = np.arange(0, ROWS, 11)


@cache
def study_of(kind):
    rng = np.random.default_rng(0)
    labels, rows = rng.integers(2, size=ROWS), rng.normal(size=(ROWS, 3))
    if kind.startswith("deterministic"):
        labels = (rows[:, 0] + rows[:, 1] > 0).astype(int)
        rows[:, 0] += 0.3 * labels
    if kind.endswith("wrong labels"):
        labels[FLIPPED] ^= 1
    if kind == "stochastic, parametric":
        rows[:, 0] += 2 * labels
    if kind == "stochastic, nonparametric":
        rows *= 1 + 1.5 * labels[:, None]
    return bl.analyze({"<b>x</b>": rows}, np.array(["<i>a</i>", "b"])[labels])


@pytest.mark.parametrize("kind", ADVICE)
def test_each_kind_of_problem_is_recognised(kind):
    problem = study_of(kind).problem()
    assert (problem.kind, problem.advice) == (kind, ADVICE[kind])
    assert (problem.length, problem.rows, problem.vc_dimension) == ("large", ROWS, 4)
    assert f"within {100 * math.sqrt(math.log(40) / 2 / ROWS):.1f} points" in repr(problem)


def test_the_lengths_of_a_sample():
    lengths = [sample_length(rows, 100) for rows in (99, 100, 150, 151)]
    assert lengths == ["small", "average", "average", "large"]


def test_the_families():
    assert [vc_dimension(family, 2) for family in ("stump", "linear", "quadratic", 17)] == [3, 3, 6, 17]
    assert vc_dimension("linear", 4, classes=3) == 10
    with pytest.raises(ValueError, match="one of: stump, linear"):
        vc_dimension("forest", 2)


def test_stumps_on_three_columns_shatter_four_points_and_on_two_do_not():
    def splits(order):
        return {frozenset(part) for cut in range(5) for part in (order[:cut], order[cut:])}

    cuts = [splits(order) for order in permutations(range(4))]
    assert max(len(cuts[0] | second) for second in cuts) < 16
    assert max(len(cuts[0] | second | third) for second in cuts for third in cuts) == 16
    assert [vc_dimension("stump", columns) for columns in (1, 2, 3)] == [2, 3, 4]


def test_a_family_that_fits_anything_and_a_sample_that_is_not_random():
    study = study_of("deterministic")
    problem = study.problem(family="nearest neighbour")
    assert problem.length == "small"
    assert "proves nothing" in problem.advice
    assert study.problem(random_sample=False).kind == "nondeterministic"


def test_the_suspect_rows_are_the_flipped_ones():
    suspects = set(study_of("deterministic, with wrong labels").exact_fit().index)
    assert len(suspects) <= len(FLIPPED)
    assert len(suspects ^ set(FLIPPED)) <= 2  # a flipped row beside the boundary can be fitted


def test_held_out_error_falls_from_chance_to_the_floor():
    errors = study_of("stochastic, parametric").directions().mistakes.mean()
    assert errors.tolist() == pytest.approx([0.5, norm.sf(1)], abs=0.03)


def test_held_out_error_is_not_fooled_by_wide_noise_or_a_lone_row():
    codes = np.r_[2, np.arange(199) % 2]
    mistakes = held_out_mistakes(np.random.default_rng(0).normal(size=(200, 400)), codes, np.arange(200) % 5)
    assert mistakes.mean().min() > 0.4
    assert mistakes.iloc[0].all()


def test_groups_count_once_and_stay_in_one_fold():
    rng, groups = np.random.default_rng(0), np.arange(400) // 10
    study = bl.analyze(rng.normal(size=(40, 30))[groups] + rng.normal(0, 0.01, (400, 30)), groups % 2, groups)
    assert study.problem().rows == 40
    assert study.directions().mistakes.mean().min() > 0.25


def test_the_view_keeps_names_as_text_and_its_code_runs():
    study = study_of("deterministic, with wrong labels")
    view = companions_view(study, "<b>x</b>", clusters=True)
    html = paragraphs_html(view.answer) + Markup().join(b.html for b in view.blocks("tables") + view.blocks("details"))
    assert "<i>" not in html
    assert "&lt;i&gt;a" in html
    assert view.tables["Classes found without the labels"].to_numpy().sum() == ROWS
    exec(view.code, {"study": study})


def test_the_panel_on_data_with_gaps_and_text():
    panel = companions_panel(bl.analyze(bl.example("penguins")))
    assert "looks deterministic" in repr(panel.wait())
    assert "looks stochastic" in repr(panel.set(source="island", kept=1).wait())
