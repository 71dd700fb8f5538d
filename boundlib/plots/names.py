"""What figures call a study's sources, and how they colour them."""

from collections.abc import Iterable

from boundlib.plots.style import Concept

TOGETHER = "all together"
Names = tuple[str, ...]


def source_sets(sources: Names) -> dict[str, Names]:
    """Each source under its name, and last all of them together, under a title that no source has."""
    sets: dict[str, Names] = {name: (name,) for name in sources}
    title = TOGETHER
    while title in sets:
        title += " (every source)"
    return sets | {title: sources} if len(sources) > 1 else sets


def concept_of(sources: Names, names: Names) -> Concept:
    """A source keeps its colour in every figure."""
    return sources.index(names[0]) if len(names) == 1 else "together"


def short(name: object, most: int = 22) -> str:
    """A name that fits beside a mark. It loses its middle, as names often differ only at the end."""
    text = " ".join(str(name).split())
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"


def ticks(names: Iterable[object], most: int = 22) -> list[str]:
    """Short names that still differ, so that an axis never merges two. Each keeps its start, if that is enough."""
    texts = [" ".join(str(name).split()) for name in names]
    starts = [text if len(text) <= most else f"{text[: most - 1].rstrip(' _-(')}…" for text in texts]
    found: list[str] = []
    for place, (whole, start) in enumerate(zip(texts, starts, strict=True)):
        text = start if starts.count(start) == 1 else short(whole, most)
        found.append(f"{text} ({place + 1})" if text in found else text)
    return found
