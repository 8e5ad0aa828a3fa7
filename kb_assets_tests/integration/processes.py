"""Servers that a test starts, waits for and ends."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=300, *, process=None, pause=0.2):
    deadline = time.monotonic() + seconds
    while not condition():
        assert not process or process.poll() is None, f"{process.args} ended"
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
            process.terminate()
            process.wait(120)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
