"""Pictures: from files to a curve, the trees against their NumPy twin, and `analyze` on ten times the pictures."""

import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

import boundlib as bl
from benchmarks import tree_twin
from benchmarks.timing import seconds
from boundlib.pictures.objects import object_pixels


def files_to_curve(pictures: bl.Dataset, name: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for row, (picture, label) in enumerate(zip(pictures.sources[name], pictures.labels[name], strict=True)):
            Path(folder, label).mkdir(exist_ok=True)
            Image.fromarray(picture).save(Path(folder, label, f"{row}.png"))
        return seconds(lambda: bl.paper_experiment(bl.read_pictures(folder)).channel().curve(), 3)


def against_the_twin(pictures: list) -> float:
    """The ratio of processor times, so that threads do not count. Both sides find the object in the same way."""
    slow = seconds(lambda: [tree_twin.tree(object_pixels(each), 8) for each in pictures], 3, time.process_time)
    return slow / seconds(lambda: bl.ellipse_trees(pictures), 3, time.process_time)


def analysis(per_class: int) -> tuple[float, float]:
    """Seconds, and the most megabytes held at once, the pictures included."""
    data = bl.drawn(per_class=per_class)
    pictures, labels = data.sources["signatures"].made(), data.labels["signatures"]
    start = time.perf_counter()
    bl.analyze(pictures, labels)
    elapsed = time.perf_counter() - start
    tracemalloc.start()
    bl.analyze(pictures, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return elapsed, (peak + sum(each.nbytes for each in pictures)) / 1e6


def run() -> Iterator[tuple[str, str, str]]:
    data = bl.drawn()
    for name, pictures in data.sources.items():
        yield (
            f"1,000 drawn {name} of 256 × 256, from files to curve",
            f"{files_to_curve(data, name):.1f} s",
            "about 3 s",
        )
        yield (
            f"Trees of {name}, against their NumPy twin",
            f"{against_the_twin(list(pictures[::40])):.0f} times",
            "20 times",
        )
    bl.analyze(bl.drawn(classes=3, per_class=20, size=64))  # compile and import before the clock starts
    (quick, small), (slow, large) = analysis(40), analysis(400)
    what = "`analyze` on 10,000 pictures against 1,000"
    yield f"{what}: time", f"{slow / quick:.1f} times ({slow:.0f} s, {quick:.1f} s)", "about 10 times"
    yield f"{what}: memory", f"{large / small:.1f} times ({large:,.0f} MB, {small:.0f} MB)", "about 10 times"
