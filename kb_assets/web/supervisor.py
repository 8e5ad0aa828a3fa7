"""Keeps several serving processes on one socket, and holds what they share.

Uvicorn's own supervisor cannot hand them a pipe, leaves them running when it is killed, and stops them all when
a replacement cannot start, as during an outage of the database.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

import uvicorn

from kb_assets.errors import without_text
from kb_assets.serving.shared import Shared
from kb_assets.web.link import answer_calls
from kb_assets.web.traffic import Traffic

_LOG = logging.getLogger("kb")
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 30
_EXIT_SECONDS = 5  # From closing its pipe.
_HUNG_SECONDS = 120


class Supervisor:
    def __init__(self, config: uvicorn.Config) -> None:
        if config.uds:
            Path(config.uds).unlink(missing_ok=True)  # A server that was killed leaves it behind.
        self._socket, self._backlog = config.bind_socket(), config.backlog
        self._shared, self._traffic = Shared(), Traffic()
        self._children: dict[int, subprocess.Popen[bytes]] = {}  # By seat. The first runs the jobs.
        self._seconds = 0  # They are counted, so that a pause of the whole server is no process's silence.
        self._heard_at: dict[int, int] = {}  # For each seat whose process has begun to serve.
        self._causes: dict[int, str] = {}
        self._has_served = False
        self._failure: str | None = None
        self._stopping, self._starting = threading.Event(), threading.Lock()

    def run(self, processes: int) -> str | None:
        """Serve until SIGINT or SIGTERM. Give the cause if the server could not start."""
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, signal.default_int_handler)
        keepers = [threading.Thread(target=self._keep, args=[seat], daemon=True) for seat in range(processes)]
        with suppress(KeyboardInterrupt):
            for keeper in keepers:
                keeper.start()
            while not self._stopping.wait(1):
                self._seconds += 1
                self._kill_the_hung()
        with suppress(KeyboardInterrupt):  # A second signal waits for no request.
            with self._starting:
                self._stopping.set()
            self._socket.close()
            for child in self._children.values():
                child.terminate()
            for keeper in filter(threading.Thread.is_alive, keepers):
                keeper.join()
        return self._failure

    def note_serving(self, seat: int) -> None:
        # Until now a connection was refused, which tells a caller more than one that hangs.
        if not self._has_served:
            self._socket.listen(self._backlog)
        self._has_served = True
        self._heard_at[seat] = self._seconds

    def note_failure(self, seat: int, cause: str) -> None:
        self._causes[seat] = cause

    def wake(self, job: str) -> None:
        first = self._children.get(0)
        with suppress(OSError, ValueError):  # One that is busy or being replaced will run the job anyway.
            if first and first.stdin:
                first.stdin.write(f"{job}\n".encode())

    def _kill_the_hung(self) -> None:
        """A hung process would keep its places and stop its jobs, while the others answer /health."""
        for seat, heard_at in self._heard_at.copy().items():
            if self._seconds - heard_at == _HUNG_SECONDS:
                self._causes[seat] = f"It hung for {_HUNG_SECONDS} seconds."
                self._children[seat].kill()

    def _keep(self, seat: int) -> None:
        pause = _FIRST_PAUSE_SECONDS
        while True:
            try:
                cause = self._run_child(seat)
            except Exception as error:
                cause = str(without_text(error))
            had_started = self._heard_at.pop(seat, None) is not None
            pause = _FIRST_PAUSE_SECONDS if had_started else min(2 * pause, _LONGEST_PAUSE_SECONDS)
            # Ctrl+C reaches the whole group, and may end a child before this process has seen it.
            if self._stopping.wait(_FIRST_PAUSE_SECONDS):
                return
            if not self._has_served:
                self._failure = cause
                self._stopping.set()
                return
            _LOG.error("A serving process has ended, and will be replaced: %s", cause)
            self._stopping.wait(pause - _FIRST_PAUSE_SECONDS)

    def _run_child(self, seat: int) -> str:
        """Start a process, answer its calls until it ends, and say why it did."""
        ours, theirs = Pipe()
        with ours:
            with theirs, self._starting:
                if self._stopping.is_set():
                    return "The server is stopping."
                handed = (self._socket.fileno(), theirs.fileno())
                command = [sys.executable, "-P", "-m", "kb_assets.web", *map(str, (seat, *handed))]
                # Its input ends when this process does, however that comes about.
                child = subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, pass_fds=handed)
                self._children[seat] = child
            with child:
                try:
                    assert child.stdin
                    os.set_blocking(child.stdin.fileno(), False)
                    answer_calls(ours, self, self._shared, self._traffic)
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(_EXIT_SECONDS)
                finally:
                    child.kill()
                    child.wait()
                    self._shared.release(child.pid)
                    self._traffic.leave(child.pid)
        killed = "It was killed, perhaps for memory." if child.returncode == -signal.SIGKILL else None
        return self._causes.pop(seat, killed or f"Its exit status was {child.returncode}.")
