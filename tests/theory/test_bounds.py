"""Shannon's bound, Fano's floor and the paper's closed form."""

import numpy as np
import pytest

import boundlib as bl


@pytest.mark.parametrize(
    ("classes", "noise", "information", "root", "exact", "shannon"),
    [(2, 0.1, 0.368064, 0.379427, 0.316377, 0.192745), (25, 0.01, 3.131094, 0.105057, 2.119579, 2.082863)],
)
def test_reference_values(classes, noise, information, root, exact, shannon):
    channel = bl.symmetric(classes, noise)
    found = channel.information, channel.closed_form().error_min, channel.rate(0.2), channel.bayes_error
    assert found == pytest.approx((information, root, exact, noise), abs=1e-6)
    assert bl.shannon_bound(0.2, channel.prior) == pytest.approx(shannon, abs=1e-6)
    assert bl.fano_floor(channel.equivocation, classes) == pytest.approx(noise)  # Fano is tight here


@pytest.mark.parametrize("classes", [2, 3, 10, 25])
def test_without_noise_all_three_coincide(classes):
    channel = bl.noiseless(classes)
    curve, form = channel.curve(), channel.closed_form()
    assert form.error_min == pytest.approx(0, abs=1e-12)
    assert form.rate(curve.error) == pytest.approx(curve.rate, abs=1e-8)
    assert bl.shannon_bound(curve.error, channel.prior) == pytest.approx(curve.rate, abs=1e-8)


def test_shannon_is_exact_without_noise_only_up_to_error_max():
    channel = bl.noiseless(3, [0.5, 0.3, 0.2])
    assert channel.rate(0.4) == pytest.approx(bl.shannon_bound(0.4, channel.prior), abs=1e-8)
    assert channel.rate(0.45) > bl.shannon_bound(0.45, channel.prior) + 1e-3


def test_the_closed_form_can_cross_the_exact_curve():
    channel = bl.Channel.from_likelihood([[1, 0], [0, 1], [0, 1]], [1 / 3] * 3)
    assert (channel.information, channel.bayes_error) == pytest.approx((0.636514, 1 / 3), abs=1e-6)
    assert channel.closed_form(channel.bayes_error).rate(0.4) == pytest.approx(0.345374, abs=1e-6)
    assert channel.rate(0.4) == pytest.approx(0.329484, abs=1e-6)


def test_a_negative_root_is_clipped_and_said():
    form = bl.noiseless(3, [0.5, 0.3, 0.2]).closed_form()
    assert form.root == pytest.approx(-0.0860, abs=1e-4) and form.error_min == 0
    assert "negative" in repr(form)


def test_the_closed_form_has_its_ends_and_its_inverse():
    form = bl.symmetric(5, 0.1).closed_form()
    assert form.rate([form.error_min, form.error_max]) == pytest.approx([form.information, 0], abs=1e-10)
    assert form.rate(form.error_min - 0.01) == np.inf
    assert form.error(form.rate(0.6)) == pytest.approx(0.6)


def test_the_estimates_approach_the_root():
    form = bl.symmetric(4, 1e-6).closed_form()
    assert form.estimate_11 == pytest.approx(form.estimate_12)
    assert form.estimate_12 == pytest.approx(form.root, rel=0.01)
