"""The time of one fit, and its limit."""

import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event


class Clock(event.Listener):
    """Counts a fit's own seconds: it stands still while numba compiles, or data are made.

    Given a file, it ends the process when the time is up, and writes there where the fit stood.
    faulthandler does this from a thread of its own, so it works when native code hangs too.
    """

    def __init__(self, last_words: int | None = None) -> None:
        self.last_words = last_words
        self.limit = self.seconds = self._started = 0.0
        self._pauses = 1

    @contextmanager
    def running(self, limit: float = 0) -> Iterator[None]:
        self.limit, self.seconds = limit, 0.0
        with event.install_listener("numba:compiler_lock", self):
            self.on_end(None)
            try:
                yield
            finally:
                self.on_start(None)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.on_start(None)
        try:
            yield
        finally:
            self.on_end(None)

    def on_start(self, _: object) -> None:
        self._pauses += 1
        if self._pauses == 1:
            self.seconds += time.perf_counter() - self._started
            if self.last_words is not None:
                faulthandler.cancel_dump_traceback_later()

    def on_end(self, _: object) -> None:
        self._pauses -= 1
        if self._pauses == 0:
            if self.last_words is not None:
                left = max(self.limit - self.seconds, 1e-3)
                faulthandler.dump_traceback_later(left, file=self.last_words, exit=True)
            self._started = time.perf_counter()
