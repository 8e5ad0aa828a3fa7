"""The work that the server does between requests, each job on a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kb_assets.errors import without_text

_LOG = logging.getLogger("kb")
_GRACE_SECONDS = 3


class Job:
    """Calls `work` at the start, `seconds` after each call ends, and when woken.

    `work` takes its connection from a pool each time, so it outlives a restart of the database. It must be safe
    beside the same job of another server, and when it is cut short.
    """

    def __init__(self, name: str, seconds: float, work: Callable[[], object]) -> None:
        self.name, self._seconds, self._work = name, seconds, work
        self._woken = threading.Event()
        self._is_stopped = False

    def wake(self) -> None:
        """Have the work done now, or once more if it is under way. It never blocks."""
        self._woken.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        # A call that hangs must not keep the server from stopping.
        thread = threading.Thread(target=self._run, name=self.name, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._is_stopped = True
            self.wake()
            thread.join(_GRACE_SECONDS)

    def _run(self) -> None:
        logged = None
        while not self._is_stopped:
            try:
                self._work()
                logged = None
            except Exception as error:
                failure = without_text(error)
                if failure.code != logged and not self._is_stopped:  # An outage is one line, however long.
                    _LOG.warning("The job %s failed, and will be tried again: %s", self.name, failure)
                logged = failure.code
            self._woken.wait(self._seconds)
            self._woken.clear()
