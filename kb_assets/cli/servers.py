"""`kb ui`."""

import os
import socket
import sys
from typing import Annotated

import typer

from kb_assets.cli.output import say
from kb_assets.errors import KbError

_LOOPBACK = "127.0.0.1"  # Dagster's web server has no login.


def ui(port: Annotated[int, typer.Option(min=1, max=65535, help="The port, on loopback.")] = 3000) -> None:
    """Start Dagster's web server and daemon, with the sensor on."""
    from kb_assets.db.database import Database
    from kb_assets.defs.build import instance_environment, open_instance
    from kb_assets.files import SHIPPED
    from kb_assets.settings import read_settings

    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError:
        raise KbError("port_in_use", f"Port {port} is not free. Choose another with --port.") from None
    settings = read_settings()
    database = Database(settings)
    database.create()
    open_instance(database).dispose()  # Creates Dagster's tables before its processes race to.
    environment = {**os.environ, **settings.environment(), **instance_environment(database)}
    environment["PYTHONWARNINGS"] = (
        "ignore:Function `dev_command`"  # It advertises a tool that we do not ship.
    )
    say(f"Dagster is starting at http://{_LOOPBACK}:{port}; Ctrl+C stops it.", stderr=True)
    # Dagster would read a .env or a dagster.yaml in the working folder, over these settings.
    os.chdir(environment["DAGSTER_HOME"])
    options = ["--workspace", str(SHIPPED / "workspace.yaml"), "--host", _LOOPBACK, "--port", str(port)]
    os.execve(
        sys.executable,
        [sys.executable, "-m", "dagster", "dev", *options, "--log-level", "warning"],
        environment,
    )
