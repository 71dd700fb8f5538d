"""Studies of the built-in examples, kept on disk so that a class of visitors analyses each one once.

Only an example's key comes in here, so no visitor's own data can reach the disk.
"""

import hashlib
import os
import pickle
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path

from filelock import AcquireReturnProxy, FileLock, Timeout
from platformdirs import user_cache_path

import boundlib
from boundlib.dashboard.state import State
from boundlib.data.dataset import Progress
from boundlib.data.examples import EXAMPLES, example
from boundlib.study.study import Study
from boundlib.workers import silent

_HELD: dict[str, Study] = {}


def _fingerprint() -> bytes:
    """Changes with any code or data that a study depends on."""
    digest = hashlib.sha256(" ".join(map(version, ["numpy", "pandas", "scikit-image", "scikit-learn"])).encode())
    package = Path(boundlib.__file__).parent
    for file in sorted([*package.rglob("*.py"), *package.glob("data/sets/*")]):
        if file.relative_to(package).parts[0] not in ("plots", "answers", "report", "dashboard", "course"):
            digest.update(file.read_bytes())
    return digest.digest()


def _take(lock: FileLock, progress: Progress) -> AcquireReturnProxy:
    while True:
        with suppress(Timeout):
            return lock.acquire(timeout=0.2)
        progress(0, "Another visitor is analysing this example")


def _header(content: bytes) -> bytes:
    return hashlib.sha256(_fingerprint() + content).digest()


def _file(key: str) -> Path:
    return Path(os.environ.get("BOUNDLIB_CACHE") or user_cache_path("boundlib")) / f"{key}.study"


def hold_saved() -> None:
    """Keep the studies that are on disk in memory, where processes forked from this one share them."""
    for key in EXAMPLES:
        with suppress(OSError):
            if saved := _read(_file(key)):
                _HELD[key] = pickle.loads(saved)


def example_study(key: str, progress: Progress = silent) -> Study:
    """`analyze(example(key))`. A saved copy that is stale, damaged or out of reach is passed over.

    Parameters
    ----------
    key : str
        One of the built-in examples, as for `boundlib.example`.
    progress : callable, optional
        Called with the share of the work done and what is under way.

    Returns
    -------
    Study

    Examples
    --------
    >>> example_study("iris").names
    ('sepal', 'petal')
    """
    if key in _HELD:
        return _HELD[key]
    file = _file(key)
    with ExitStack() as held:
        with suppress(OSError):
            saved = _read(file)
            if saved is None:
                file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                held.enter_context(_take(FileLock(file.with_suffix(".lock")), progress))
                saved = _read(file)
            if saved is not None:
                return pickle.loads(saved)
        study = boundlib.analyze(example(key), progress=progress)
        content = pickle.dumps(study)
        with suppress(OSError):
            file.write_bytes(_header(content) + content)
        return study


def example_state(key: str) -> State:
    """An example for the sections in a lesson, whose "Show as Python" then starts from that example."""
    return State(study=example_study(key), example=key)


def _read(file: Path) -> bytes | None:
    """The saved pickle, if it is whole and was made by this code."""
    saved = file.read_bytes() if file.is_file() else b""
    return saved[32:] if saved[:32] == _header(saved[32:]) else None


if __name__ == "__main__":
    from boundlib.answers.theory import theory_view

    # These compile the kernels that no analysis uses.
    theory_view()
    boundlib.find_classes([float(row) for row in range(20)])
    for key in EXAMPLES:
        example_study(key)
