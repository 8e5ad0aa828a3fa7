"""The processes behind `kb ui`. They live and end together, and a service manager starts them again."""

import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psycopg

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection
from kb_assets.defs import processes
from kb_assets.errors import KbError
from kb_assets.files import write_private

_STOP_SECONDS = 30
# It leads the process group. Its input closes when `kb ui` ends in any way, and it then kills the whole group.
_WATCHDOG = ["/bin/sh", "-c", "trap '' INT TERM; read -r _; kill -KILL 0"]


def supervise(database: Database, instance: dict[str, str], host: str, port: int) -> None:
    """Run until SIGTERM or Ctrl+C. Raise if the database or one of the processes stops first."""
    home, socket = Path(instance["DAGSTER_HOME"]), f"code-{port}.socket"
    code_server, *clients = _commands(home, socket, host, port).items()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    output, into_output = os.pipe()
    children: dict[str, subprocess.Popen[bytes]] = {}
    with ExitStack() as stack:
        job = stack.enter_context(closing(database.open_job()))
        group = stack.enter_context(subprocess.Popen(_WATCHDOG, stdin=subprocess.PIPE, process_group=0)).pid

        def start(name: str, arguments: list[str]) -> None:
            children[name] = subprocess.Popen(
                [sys.executable, "-m", *arguments],
                env={**os.environ, **database.settings.environment_of_runs(), **instance, **processes.QUIET},
                cwd=home,  # Dagster would read a .env or a dagster.yaml in the working folder, over these settings.
                stdin=subprocess.DEVNULL,
                stdout=into_output,
                stderr=into_output,
                process_group=group,
            )

        try:
            (home / socket).unlink(missing_ok=True)
            start(*code_server)
            _watch(job, children, output, until=(home / socket).exists)
            for client in clients:
                start(*client)
            _watch(job, children, output, until=lambda: False)
        except KeyboardInterrupt:
            os.killpg(group, signal.SIGINT)  # A run that is interrupted records its own end.
            deadline = time.monotonic() + _STOP_SECONDS
            with suppress(KeyboardInterrupt):
                while time.monotonic() < deadline and None in [child.poll() for child in children.values()]:
                    if select.select([output], [], [], 0.1)[0]:
                        os.read(output, 2**16)  # A full pipe would keep them from ending.
        finally:
            os.killpg(group, signal.SIGKILL)
            for child in children.values():
                child.wait()


def _commands(home: Path, socket: str, host: str, port: int) -> dict[str, list[str]]:
    """One code server serves both. Left to itself, the daemon would start a new one every minute."""
    workspace = home / f"workspace-{port}.yaml"
    write_private(workspace, processes.workspace(socket))
    return {
        "code server": processes.code_server(socket),
        "web server": processes.web_server(workspace.name, host, port),
        "daemon": processes.daemon(workspace.name),
    }


def _watch(
    job: Connection, children: dict[str, subprocess.Popen[bytes]], output: int, until: Callable[[], bool]
) -> None:
    """Pass the processes' output on, but not the tracebacks with which they meet a stopped database."""
    while not until():
        ended = [name for name, child in children.items() if child.poll() is not None]
        select.select([output, job.fileno()], [], [], 0.5)
        said = os.read(output, 2**16) if select.select([output], [], [], 0)[0] else b""
        # A server that stops may tell Dagster's sessions before this one.
        select.select([job.fileno()], [], [], 0.2)
        try:
            job.execute("")
        except psycopg.Error:
            raise KbError(
                "database_failed", "The database stopped, so Dagster did too. Run `kb ui` again."
            ) from None
        sys.stderr.buffer.write(said)
        sys.stderr.flush()
        for name in ended:
            raise KbError(
                "dagster_stopped",
                f"Dagster's {name} ended with status {children[name].returncode}. Run `kb ui` again.",
            )
