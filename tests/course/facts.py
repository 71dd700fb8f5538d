"""The numbers in the lessons' prose, by lesson. The answers to the exercises are computed in the lessons themselves."""

from math import log, sqrt

import numpy as np
from scipy.special import expit
from scipy.stats import entropy, norm

import boundlib as bl


def h(*chances):
    return entropy([*chances, 1 - sum(chances)], base=2)


def bayes():
    rattle = [norm(0, 1), norm(0, 3)]
    best_threshold = min((norm.sf(t) + norm.cdf(t / 3)) / 2 for t in np.linspace(0, 3, 301))
    return [0.5 + log(1 / 2), best_threshold, bl.bayes_rule(rattle).error, 3 * 10, 3 * 8]


def information():
    test = bl.symmetric(2, 0.1, [0.99, 0.01])
    return [bl.fano_floor(log(2), 4), bl.erasure(4, 0.5).bayes_error, log(2), test.information / test.class_entropy]


def trade_off():
    root = bl.symmetric(2, 0.1).closed_form().root
    return [1 - h(0.11), 2 * 0.11, 1 - 2 * 0.11, 1 / 3, 1 - h(0.25), root, h(0.25), h(0.1), 1 - 2 * 0.1]


def ensembles():
    one, two = (bl.symmetric(2, 0.1).looks(count).information / log(2) for count in (1, 2))
    return [one, two, two - one, 100 * 0.9**2, 100 * (0.9**2 + 0.1**2), sqrt(2**2 + 1.4**2), norm.sf(1)]


def redundancy():
    one, one_and_a_half = bl.noiseless(4).error([log(2), 1.5 * log(2)])
    return [one, 100 * one, 100 * (0.5 - one), one_and_a_half, 100 * one_and_a_half, 100 * (0.25 - one_and_a_half)]


def sample_size():
    rows = [bl.sample_size(rules, 0.1, 0.05) for rules in (10**3, 10**6)]
    return [*rows, log(10) / -log(0.9), 2**6, 2**8, 10 / 2**4, 10 / 2**6, 10 / 2**8, 1 - 0.1, 1 - 0.2]


def directions():
    return [8 * 8, sqrt(5), norm.sf(sqrt(5) / 2), norm.sf(1), 1 + 5 / 4, sqrt(1 + 5 / 4), 1 + 5 / 8]


def no_labels():
    lengths = np.array([0, 1, 3, 4])
    shares = expit(4 - 2 * lengths)
    return [norm.cdf(1), *shares, shares @ lengths / shares.sum()]


def rare_classes():
    ill, healthy = 1000 / 50, 1000 * 49 / 50
    missed, alarms = 0.1 * ill, 0.05 * healthy
    return [healthy, alarms, 20 * ill, 20 * missed + alarms, (missed + alarms) / 1000, 1 / 50, 1 + 20, 1 / 2]


FACTS = {
    1: bayes,
    2: information,
    3: trade_off,
    4: ensembles,
    5: redundancy,
    6: sample_size,
    7: lambda: [(2**2 + 1**2) / 2],
    8: directions,
    9: no_labels,
    10: rare_classes,
}
GIVEN = {
    1: [0.5, 100, 45, 0.02],
    2: [0.9, 0.1, 0.75],
    3: [0.11, 0.1, 0.2, 2021],
    4: [0.9, 0.1, 0.8, 100, 2000, 1.4],
    5: [0.5],
    6: [1000, 0.95, 0.1, 0.05, 0.01, 300],
    7: [200, 1, 2011, 1.5, 60, 99],
    8: [0.1, 0.04],
    9: [200, 0.5, 99, 100, 0.05, 0.95, 2.5, 1.5, 1000],
    10: [50, 0.9, 0.05, 1000],
}
"""Numbers that a lesson chooses, and does not claim."""

READINGS = [
    (1, 0, {"threshold": 0.5}, r"30\.9 % of the parts wrong\. That is the floor"),
    (1, 0, {"cracked": 2 / 3, "threshold": -0.2}, r"27\.0 % of the parts wrong\. That is the floor"),
    (1, 0, {"cracked": 0.7, "distance": 2, "scrap": 2, "threshold": 0.92}, r"0\.205 a part\. That is the floor"),
    (2, 0, {}, r"1\.00 bits of the 2\.00 .* 18\.9 % .* 37\.5 % .* 50\.0 %"),
    (2, 0, {"suspects": 16, "told": 0.75}, r"3\.00 bits .* 12\.0 % .* 50\.0 %"),
    (3, 0, {"channel": "noiseless", "classes": 2, "error": 0.11}, r"0\.5001 bits"),
    (3, 0, {"channel": "symmetric", "classes": 2, "error": 0.2}, r"37\.94 %.*0\.4564 bits.*0\.2781 bits"),
    (3, 0, {"channel": "noiseless", "classes": 2, "imbalance": 3, "error": 0.1}, r"25\.00 %.*0\.3423 bits"),
    (4, 0, {"sources": ["strong sensor", "weak sensor"]}, r"truly 11\.1 %"),
    (4, 1, {"second": 1.4}, r"The truth is 11\.1 %"),
    (4, 1, {"second": 1, "correlation": 0.5}, r"floor of 15\.9 %.* The truth is 15\.9 %"),
    (4, 1, {"second": 0, "correlation": 0.9}, r"promises 15\.9 %.* The truth is 1\.1 %"),
    (6, 0, {"rows": 20}, r"perfect in 2[1-4]\.\d % of samples\. The bound promises nothing"),
    (6, 0, {"rows": 94, "rules": 1000}, r"at most 5\.0 %"),
    (6, 1, {"error": 0.01}, r"986 rows .* 52,984"),
    (7, 0, {}, r"“Memoriser” errs on 0\.0 % .* rows: “Plug-in line” and “Filter"),
    (7, 0, {"learner": "plug-in"}, r"errs on 1[4-8]\.\d % of its own rows and on 1[5-7]\.\d % of new"),
    (7, 0, {"world": "ring", "learner": "plug-in"}, r"on [45]\d\.\d % of new ones.* rows: “Memoriser”,"),
    (
        7,
        0,
        {"world": "sharp", "learner": "plug-in"},
        r"on [4-9]\.\d % of new ones.* “Filter, then fit”, with about 0\.0",
    ),
    (8, 0, {"kept": 4}, r"floor is \d\.\d %.* the rule errs 1\d\.\d %"),
    (8, 0, {"kept": 5}, r"the rule errs \d\.\d %"),
    (
        8,
        1,
        {"far": 18},
        r"holds 9[6-9]\.\d % of it\. With that feature alone the floor is 3[23]\.\d %; with both, \d\.\d",
    ),
    (
        9,
        0,
        {"distance": 3, "count": 1000},
        r"2 classes, which is right.* floor is [5-7]\.\d %\. The true floor is 6\.7",
    ),
    (9, 0, {"classes": 1, "shape": "skewed", "count": 500}, r"[2-6] classes, which is wrong"),
    (10, 0, {"odds": 21}, r"misses 1\d of the 113 who are ill.* “nobody is ill” 2,260"),
]
"""The lesson, the place of the figure in it, settings, and what the figure must then say."""
