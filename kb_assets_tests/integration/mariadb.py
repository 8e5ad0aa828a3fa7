"""Debian's MariaDB in a temporary folder, reachable only by its own socket."""

import getpass
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pymysql
from pymysql.constants import CLIENT


class MariaDB:
    def __init__(self, socket):
        self.socket = socket

    def run(self, sql, database=None, values=None):
        """As its administrator."""
        options = {
            "unix_socket": str(self.socket),
            "client_flag": CLIENT.MULTI_STATEMENTS,
            "autocommit": True,
        }
        with pymysql.connect(user="root", database=database, **options) as admin, admin.cursor() as cursor:
            cursor.execute(sql, values)
            rows = cursor.fetchall()
            while cursor.nextset():
                rows = cursor.fetchall()
            return rows

    def url(self, database, login="kb_reader:PASSWORD"):
        return f"mysql://{login}@/{database}?unix_socket={self.socket}"


@contextmanager
def running(zone):
    # A socket's path must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory(prefix="kb-mariadb-") as folder:
        server = MariaDB(Path(folder) / "socket")
        options = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
        options += ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--debug-no-sync"]
        first_time = ["--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve"]
        subprocess.run(["mariadb-install-db", *options, *first_time], check=True, capture_output=True)
        serving = ["--skip-networking", f"--socket={server.socket}", f"--pid-file={folder}/pid"]
        command = ["/usr/sbin/mariadbd", *options, *serving, f"--log-error={folder}/log"]
        with subprocess.Popen(command, env={**os.environ, "TZ": zone}) as process:
            try:
                while not server.socket.exists():
                    assert process.poll() is None, (Path(folder) / "log").read_text()
                    time.sleep(0.05)
                yield server
            finally:
                process.terminate()
