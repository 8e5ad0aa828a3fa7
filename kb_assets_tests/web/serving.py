"""The application on a test's base, in this process or as the real `kb serve`."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import httpx2
from fastapi.testclient import TestClient

from kb_assets.db.roles import Role
from kb_assets.db.serving import Logins, ServingDatabase
from kb_assets.serving import keys, sessions
from kb_assets.serving.sign_in.account import Account
from kb_assets.web.app import build_app
from kb_assets.web.cookies import CSRF_HEADER, Cookies, csrf_token


def bearer(base, name, client=None, is_lead=False, is_officer=False):
    return {"Authorization": f"Bearer {keys.add(base.database, name, client, is_lead, is_officer)}"}


def signed_in(base, name, *groups):
    """Give the headers that a page sends for a person in those groups."""
    with base.database.connect(Role.SERVICE) as service:
        token = sessions.begin(service, base.settings, name, Account("", name, None, list(groups)))
    return {"Cookie": f"{Cookies(base.settings).prefix}kb_session={token}", CSRF_HEADER: csrf_token(token)}


def app_of(base):
    """Use it in a `with`, which closes its connections."""
    return TestClient(build_app(ServingDatabase(base.settings, Logins.of(base.database))))


class Running(NamedTuple):
    url: str
    process: subprocess.Popen
    first_line: str


@contextmanager
def kb_serve(environment, *options, port=0, processes=1):
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "kb_assets", "serve", "--port", str(port), *options]
    command += ["--processes", str(processes)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env={**os.environ, **environment}, **pipes) as process:
        try:
            running = Running(f"http://127.0.0.1:{port}", process, process.stdout.readline())
            _wait_for(running)
            yield running
        finally:
            process.terminate()


def _wait_for(running):
    deadline = time.monotonic() + 120
    while running.process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{running.url}/health", trust_env=False).raise_for_status()
        time.sleep(0.1)
    running.process.kill()
    raise AssertionError(running.process.stderr.read())
