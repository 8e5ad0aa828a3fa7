"""PostgreSQL's client programs, run as the job with no password in their arguments or their errors."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from psycopg.conninfo import make_conninfo

from kb_assets.db.database import Database
from kb_assets.db.server import programs
from kb_assets.errors import KbError

Stream = IO[bytes] | int
# A program's own message is not shown: it can quote a row. Its signs are words, or psql's SQLSTATE.
_CAUSES = {
    b"No space left": "a disk is full",
    b"53100": "the server's disk is full",
    b"53200": "the server ran out of memory",
    b"40P01": "another program was using the base",
    b"42501": "the login lacks a permission",
    b"permission denied": "the login lacks a permission",
    b"version mismatch": "the server is newer than PostgreSQL 18",
    b"connection": "it lost the server",
    b"input file": "the dump is not readable",
}


def login_options(database: Database) -> list[str]:
    public = {key: value for key, value in database.job_login().items() if "password" not in key}
    return ["--no-password", f"--dbname={make_conninfo(**public)}"]


@contextmanager
def running(
    database: Database, program: str, *arguments: str, stdout: Stream = subprocess.PIPE
) -> Iterator[tuple[IO[bytes], IO[bytes] | None]]:
    """Yield the program's input and output, then wait for it. If the block fails, the program is killed."""
    password = database.job_login().get("password")
    environment = {**os.environ, "LC_ALL": "C", **({"PGPASSWORD": password} if password else {})}
    command = [str(programs() / program), *arguments]
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=stdout, stderr=errors
        )
        assert process.stdin
        try:
            with suppress(BrokenPipeError):  # Its exit status tells why it stopped reading.
                yield process.stdin, process.stdout
                process.stdin.close()
            status = process.wait()
        finally:
            process.kill()
            process.wait()
            for stream in filter(None, (process.stdin, process.stdout)):
                with suppress(BrokenPipeError):
                    stream.close()
        if status == -signal.SIGPIPE:
            raise BrokenPipeError  # The program that it wrote to has failed, and knows the cause.
        if status:
            errors.seek(0)
            said = errors.read(1 << 16)
            cause = next((say for sign, say in _CAUSES.items() if sign in said), "the server refused it")
            raise KbError("client_failed", f"{program} failed: {cause}")
