"""A home, driven by any release as a user drives it: through the command and HTTP, with no import of the product."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import httpx2
import psycopg

from kb_assets_tests.integration.processes import free_port, is_listening, running, wait_for

CHECKOUT = Path(__file__).parents[3]
KB = [sys.executable, "-m", "kb_assets"]


def code_of(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True, check=False)
    assert archive.returncode == 0, f"This clone lacks the release {commit}. Run `git fetch --unshallow`."
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


class Home:
    """Use it in a `with`, which stops its database. Without `code`, this checkout runs."""

    def __init__(self, folder, code=None):
        self.folder = folder
        self.environment = {
            **os.environ,
            "KB_HOME": str(folder),
            "KB_WORKERS": "1",
            "KB_SERVER_PROCESSES": "1",
        }
        if code:
            self.environment["PYTHONPATH"] = os.pathsep.join([str(code), os.environ["PYTHONPATH"]])

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.kb("db", "stop")

    def configure(self, **settings):
        self.environment |= {f"KB_{name.upper()}": value for name, value in settings.items()}

    def attempt(self, *arguments):
        command = [*KB, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=600, check=False
        )

    def kb(self, *arguments):
        run = self.attempt(*arguments)
        assert run.returncode == 0, run.stderr
        return run.stdout.strip()

    def json(self, *arguments):
        return json.loads(self.kb(*arguments, "--json"))

    @contextmanager
    def listening(self, command):
        """`kb serve` or `kb ui`."""
        port = free_port()
        with (
            running([*KB, command, "--port", str(port)], env=self.environment) as process,
            httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as http,
        ):
            wait_for(lambda: is_listening(port), process=process)
            yield Api(http, process)

    def url(self, **parameters):
        """The job's login to the embedded server, which must be up."""
        host = (self.folder / "postgres" / "postmaster.pid").read_text().splitlines()[4]
        login = {"user": "kb_job", "password": (self.folder / "logins" / "job").read_text()}
        return f"postgresql:///kb?{urlencode({'host': host, **login, **parameters})}"

    def column(self, statement):
        with psycopg.connect(self.url()) as job:
            return [row[0] for row in job.execute(statement)]

    def dump(self, *options):
        (programs,) = self.column("SELECT setting FROM pg_config WHERE name = 'BINDIR'")
        command = [f"{programs}/pg_dump", "--restrict-key=same", *options, self.url()]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout


class Api:
    def __init__(self, http, process):
        self.http, self.process = http, process

    def send(self, key, method, path, **body):
        headers = {"Authorization": f"Bearer {key}"}
        return self.http.request(method, f"/v1/{path}", headers=headers, json=body or None)

    def status(self, key, path):
        return self.send(key, "GET", path).status_code

    def get(self, key, path):
        return self.send(key, "GET", path).raise_for_status().json()

    def post(self, key, path, **body):
        return self.send(key, "POST", path, **body).raise_for_status().json()

    def found(self, key, text):
        return [case["ticket"] for case in self.post(key, "suggestions", text=text, k=20)["suggestions"]]

    def say(self, key, conversation, text):
        """Said twice, a text gets the stored result."""
        return self.post(key, f"conversations/{conversation}/turns", idempotency_key=text, text=text)
