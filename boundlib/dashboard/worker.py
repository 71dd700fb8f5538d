"""Work in the background, one piece at a time, where only the newest request counts."""

import logging
import os
import threading
import time
from collections.abc import Callable
from typing import Any

from boundlib.dashboard.options import control_for
from boundlib.data.dataset import Progress
from boundlib.errors import InputError

REPORT_EVERY = 0.1  # seconds
_LOG = logging.getLogger("boundlib")

# pyarrow 25's own allocator crashes the process if pandas was first imported in a thread that has since ended.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


class Cancelled(Exception):
    """Raised in a progress callback once its work is no longer wanted."""


def explain(error: BaseException) -> str:
    """An exception as a plain message. Only an InputError is the visitor's to mend, and it says how."""
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Try fewer rows or columns."
    if isinstance(error, InputError):
        message = error.worded(control_for)
        return message[:1].upper() + message[1:]
    return f"The program failed, through no fault of your data or settings ({type(error).__name__}: {error})."


class Worker:
    """Runs `work(progress)` in a thread, then `done(result)`.

    A request replaces any that is waiting, and stops the running one at its next call of `progress`.
    `report` gets {"share", "text"} during the work, then {}, {"error"} or {"cancelled"}.
    """

    def __init__(self, report: Callable[[dict], None]) -> None:
        self.error: BaseException | None = None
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
                threading.Thread(target=self._run, daemon=True).start()
                self._idle.clear()

    def cancel(self) -> None:
        with self._lock:
            if not self._idle.is_set():
                self._waiting = None
                self._cancelled = True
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
                work, done = self._waiting
                self._waiting = self.error = None
                self._cancelled = False
                self._reported = time.monotonic()
            try:
                self._attempt(work, done)
            except BaseException as error:  # even the report failed, so only `wait` and the log can tell
                _LOG.exception("the page cannot be reached from the background")
                self.error = error

    def _attempt(self, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        outcome = {}
        try:
            result = work(self._progress)
            if not self._cancelled:
                done(result)
        except Cancelled:
            return
        except BaseException as error:  # in a thread it would reach neither the page nor the log
            _LOG.log(logging.DEBUG if isinstance(error, InputError) else logging.ERROR, "work failed", exc_info=True)
            self.error = error
            outcome = {"error": explain(error)}
        with self._lock:
            if not (self._waiting or self._cancelled):
                self._report(outcome)
