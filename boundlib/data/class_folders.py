"""Which source and class a picture belongs to, from the folders on its path."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

import pandas as pd

from boundlib.data import limits
from boundlib.data.labels import canonical, class_names, quoted
from boundlib.errors import InputError

_SPLITS = {"train", "training", "val", "valid", "validation", "dev", "test", "testing"}

_Parts = dict[str, tuple[str, ...]]  # for each path, the part of it that is still to be read


def is_flat(paths: Iterable[str]) -> bool:
    """True where no folder names a class: the pictures lie in one folder, or in splits such as train and test."""
    folders = {PurePosixPath(path).parent for path in paths}
    named = {tuple(part for part in folder.parts if not _is_split(part)) for folder in folders}
    return len(named) == 1


def _is_split(folder: str) -> bool:
    return re.sub(r"[ _-]?(images?|imgs?|set|data|\d+)$", "", canonical(folder)) in _SPLITS


def sort_into_classes(paths: Iterable[str], name: str) -> tuple[pd.DataFrame, list[str]]:
    """A row of `source`, `class` and `picture` (its path) for each picture, and notes on how the folders were read.

    Folders that wrap everything, and splits such as train and test, say nothing and are skipped. The next level
    names the classes, unless it is a few folders that hold the same many folders: those are sources.
    """
    notes: list[str] = []
    parts = _unwrapped({path: PurePosixPath(path).parts for path in sorted(paths)}, notes)
    trees = _by_top(parts) if _holds_sources(parts) else {name: parts}
    limits.SOURCES.check(len(trees), repr(name))
    rows = []
    for source, tree in trees.items():
        tree = _unwrapped(tree, notes)
        if not tree:
            raise InputError(f"the pictures of {source!r} are all in one folder; put each class in a folder of its own")
        if any(len(rest) > 2 for rest in tree.values()):
            notes.append(f"In {source!r}, folders inside a class's folder count as that class.")
        rank = {label: place for place, label in enumerate(class_names(rest[0] for rest in tree.values()))}
        rows += [(source, tree[path][0], path) for path in sorted(tree, key=lambda path: rank[tree[path][0]])]
    return pd.DataFrame(rows, columns=["source", "class", "picture"], dtype=object), notes


def _by_top(parts: _Parts) -> dict[str, _Parts]:
    trees: dict[str, _Parts] = {}
    for path, (top, *rest) in parts.items():
        trees.setdefault(top, {})[path] = tuple(rest)
    return trees


def _unwrapped(parts: _Parts, notes: list[str]) -> _Parts:
    """Without the leading folders that say nothing, and without the pictures that lie beside the folders."""
    while True:
        loose = [path for path, rest in parts.items() if len(rest) == 1]
        parts = {path: rest for path, rest in parts.items() if len(rest) > 1}
        if loose:
            notes.append(f"Left out, as in no class's folder: {quoted(loose)}.")
        tops = {rest[0] for rest in parts.values()}
        splits = {canonical(top) for top in tops} <= _SPLITS and any(len(rest) > 2 for rest in parts.values())
        if len(tops) != 1 and not splits:
            return parts
        if len(tops) > 1:
            notes.append(f"The folders {quoted(sorted(tops))} were pooled; the analysis holds out rows of its own.")
        parts = {path: rest[1:] for path, rest in parts.items()}


def _holds_sources(parts: _Parts) -> bool:
    inside = [{canonical(rest[0]) for rest in tree.values() if len(rest) > 1} for tree in _by_top(parts).values()]
    common = set.intersection(*inside) if inside else set()
    return len(common) >= max(len(inside), 2) and 2 * len(common) > len(set.union(*inside))
