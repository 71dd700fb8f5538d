"""How close the floor and the information come to the truth, beside the neighbour estimators."""

from collections.abc import Iterator

import pandas as pd

import boundlib as bl
from benchmarks import problems
from benchmarks.baselines import neighbour_estimates
from benchmarks.development import DEVELOPMENT
from benchmarks.held_out import HELD_OUT

SEEDS = (1, 2, 3)


def _scores(case: problems.Problem) -> dict[str, float]:
    study = bl.analyze(case.features, case.labels)
    floor, information = study.floor(), study.information()
    ranges, neighbours = neighbour_estimates(case.features, case.labels)
    scores = {
        "floor": abs(floor.value - case.floor),
        "covered": floor.low <= case.floor <= floor.high,
        "width": floor.high - floor.low,
        "1-NN width": ranges["1-NN"][1] - ranges["1-NN"][0],
        "information": abs(information.value - case.information),
        "information covered": information.low <= case.information <= information.high,
        "neighbour information": abs(neighbours - case.information),
    }
    for name, (low, high) in ranges.items():
        ends = {"low end": low, "middle": (low + high) / 2, "high end": high}
        scores |= {f"{name}, {end}": abs(value - case.floor) for end, value in ends.items()}
    return scores


def run() -> Iterator[tuple[str, str, str]]:
    for title, families in ("Development", DEVELOPMENT), ("Held-out", HELD_OUT):
        cases = (case for seed in SEEDS for case in problems.problems(families, seed))
        table = pd.DataFrame([{"family": case.name} | _scores(case) for case in cases]).set_index("family")
        mean, by_family = table.mean(), table.groupby("family", sort=False).mean()
        best = mean.filter(like=", ").idxmin()
        for name, row in by_family.iterrows() if families is HELD_OUT else ():
            yield f"{title}: {name}", f"floor off by {row['floor']:.3f}; {best} by {row[best]:.3f}", ""
        closer = f"off by {mean['floor']:.4f}; {mean[best] / mean['floor']:.1f}× closer than {best}"
        yield f"{title} families: floor", closer, "3×"
        ratio = mean["neighbour information"] / mean["information"]
        closer = f"off by {mean['information']:.3f} nats; {ratio:.1f}× closer than three neighbours"
        yield f"{title} families: information", closer, "3×"
        held = f"floor {mean['covered']:.0%}, information {mean['information covered']:.0%} of {len(table)}"
        yield f"{title} families: intervals that hold the truth", held, "90 %"
        yield f"{title} families: width against 1-NN's", f"{mean['width'] / mean['1-NN width']:.2f}", "0.5"
