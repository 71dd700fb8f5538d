"""Work in the background, one piece at a time, where only the newest request counts."""

import logging
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from boundlib.data.dataset import Progress

REPORT_EVERY = 0.1  # seconds

# pyarrow 25's own allocator crashes the process if pandas was first imported in a thread that has since ended.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


class Cancelled(Exception):
    """Raised in a progress callback once its work is no longer wanted."""


def explain(error: BaseException) -> str:
    """An exception as a plain message. A ValueError is ours, and already names the cause and the repair."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try fewer rows or columns."
    if isinstance(error, ValueError):
        return str(error)[:1].upper() + str(error)[1:]
    return f"Something went wrong ({type(error).__name__}: {error}). Try other settings."


class Worker:
    """Runs `work(progress)` in a thread, then `done(result)`.

    A request replaces any that is waiting, and stops the running one at its next call of `progress`.
    `report` gets {"share", "text"} during the work, then {}, {"error"} or {"cancelled"}.
    """

    def __init__(self, report: Callable[[dict], None]) -> None:
        self.error: Exception | None = None
        self._report = report
        self._lock = threading.RLock()
        self._idle = threading.Event()
        self._idle.set()
        self._waiting: tuple[Callable[[Progress], Any], Callable[[Any], None]] | None = None
        self._cancelled = False
        self._reported = 0.0

    def start(self, work: Callable[[Progress], Any], done: Callable[[Any], None], text: str = "Working") -> None:
        """The `text`, unless empty, is reported at once."""
        with self._lock:
            self._waiting = work, done
            if text:
                self._report({"share": 0, "text": text})
            if self._idle.is_set():
                self._idle.clear()
                threading.Thread(target=self._run, daemon=True).start()

    def cancel(self) -> None:
        with self._lock:
            if not self._idle.is_set():
                self._waiting, self._cancelled = None, True
                self._report({"cancelled": True})

    def wait(self) -> None:
        """Block until no work is left, and raise what the last piece raised."""
        self._idle.wait()
        if self.error:
            raise self.error

    def _progress(self, share: float, text: str) -> None:
        with self._lock:
            if self._waiting or self._cancelled:
                raise Cancelled
            if time.monotonic() - self._reported > REPORT_EVERY:
                self._reported = time.monotonic()
                self._report({"share": float(share), "text": text})

    def _run(self) -> None:
        while True:
            with self._lock:
                if self._waiting is None:
                    self._idle.set()
                    return
                (work, done), self._waiting = self._waiting, None
                self._cancelled, self.error, self._reported = False, None, time.monotonic()
            self._attempt(work, done)

    def _attempt(self, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        outcome = {}
        try:
            result = work(self._progress)
            if not self._cancelled:
                done(result)
        except Cancelled:
            return
        except Exception as error:  # in a thread it would reach neither the page nor the log
            logging.getLogger("boundlib").debug("background work failed", exc_info=True)
            self.error, outcome = error, {"error": explain(error)}
        with self._lock:
            if not (self._waiting or self._cancelled):
                self._report(outcome)
