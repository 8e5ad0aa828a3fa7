"""`kb ui` as a service: however it ends, it says at most one line and leaves no process."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from kb_assets.db.database import Database
from kb_assets.settings import Settings
from kb_assets_tests.integration.daemon.ui import started
from kb_assets_tests.integration.processes import wait_for
from kb_assets_tests.support import run_kb

pytestmark = pytest.mark.integration

_HEALTH = "{ instance { daemonHealth { allDaemonStatuses { daemonType healthy } } } }"


@pytest.fixture
def settings(tmp_path):
    """A home with its own embedded server."""
    home = Settings(home=tmp_path / "home")
    yield home
    Database(home).server.stop()


@pytest.fixture
def ui(settings, tmp_path):
    with started(settings, tmp_path / "ui.log") as running:
        running.wait_for(
            lambda: (
                {"daemonType": "SENSOR", "healthy": True}
                in running.ask(_HEALTH)["daemonHealth"]["allDaemonStatuses"]
            )
        )
        yield running


def dagsters_processes(settings):
    """The command line, by process id, of all that works in this home's Dagster folder."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink() == settings.home / "dagster":
                found[int(process.name)] = (process / "cmdline").read_text().split("\0")
    return found


def end_of(ui, settings):
    """The exit status, and what was said after the opening line."""
    status = ui.process.wait(120)
    wait_for(lambda: not dagsters_processes(settings), 10)
    return status, ui.log.read_text().splitlines()[1:]


@pytest.mark.parametrize(("stop", "status"), [("SIGTERM", 0), ("SIGINT", 0), ("SIGKILL", -9)])
def test_a_signal_ends_the_web_server_the_daemon_and_the_code_server(ui, settings, stop, status):
    modules = sorted(command[2] for command in dagsters_processes(settings).values() if command[1] == "-m")
    assert modules == ["dagster", "dagster._daemon", "dagster_webserver"]
    assert not any("dev" in command for command in dagsters_processes(settings).values())
    listening = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    assert {row[1] for row in listening if row[1].endswith(f":{ui.port:04X}")} == {f"0100007F:{ui.port:04X}"}
    ui.process.send_signal(signal.Signals[stop])
    assert end_of(ui, settings) == (status, [])


def test_the_death_of_the_daemon_ends_the_whole_in_one_line(ui, settings):
    (daemon,) = (pid for pid, command in dagsters_processes(settings).items() if "dagster._daemon" in command)
    os.kill(daemon, signal.SIGKILL)
    status, (line,) = end_of(ui, settings)
    assert status == 1
    assert "daemon" in line and line.endswith("[dagster_stopped]")


def test_a_stopped_database_is_one_line_and_stays_stopped(ui, settings):
    assert run_kb("db", "stop", environment=settings.environment()).returncode == 0
    status, (line,) = end_of(ui, settings)
    assert status == 1
    assert line.endswith("[database_failed]")
    assert not Database(settings).server.stop()
