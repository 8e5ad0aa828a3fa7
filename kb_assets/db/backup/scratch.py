"""A throwaway embedded server, in which a backup is tried. It holds the base in clear, so it never outlives its use.

To keep that copy off the disk, point KB_BACKUP_SCRATCH_DIR at a tmpfs.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from pydantic import SecretStr

from kb_assets.db import erasure_list
from kb_assets.db.database import Database
from kb_assets.db.queries import queries
from kb_assets.db.server import EmbeddedServer
from kb_assets.errors import KbError
from kb_assets.settings import Settings

_SQL = queries("backup")
_BESIDES_THE_BASE = 400_000_000  # An empty server, its write-ahead log and its sorts.
# A service manager signals every process of a unit, and this one must outlast the check.
_WHEN_INPUT_ENDS = 'trap "" HUP INT TERM; read line; exec "$0" -P -m kb_assets.db.backup.scratch "$1"'


def place(settings: Settings) -> Path:
    name = hashlib.sha256(os.fsencode(settings.home)).hexdigest()[:8]
    return (settings.backup_scratch_dir or settings.home) / f"kb-scratch-{name}"


@contextmanager
def turn(settings: Settings, wait: bool = True) -> Iterator[IO[bytes]]:
    """Take the home's one turn to check or rotate backups, and clear any copy that a power cut left."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (settings.home / "backups.lock").open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        remove(place(settings))
        yield lock


@contextmanager
def database(settings: Settings, lock: IO[bytes], size: int, lend_erasure_key: bool) -> Iterator[Database]:
    """Yield an empty database with room for `size` bytes. `lock` is the caller's `turn`."""
    home = place(settings)
    if settings.backup_dir and home.is_relative_to(settings.backup_dir):
        raise KbError(
            "bad_setting", "The check would restore into KB_BACKUP_DIR. Set KB_BACKUP_SCRATCH_DIR elsewhere."
        )
    _check_room(home.parent, size + _BESIDES_THE_BASE)
    # Nothing is read from the environment, so the copy knows of no database, helpdesk, webhook or provider.
    own = Settings.model_construct(
        home=home, timezone=settings.timezone, backup_key_file=settings.backup_key_file
    )
    if lend_erasure_key and (secret := erasure_list.home_secret(settings)):
        own = own.model_copy(update={"erasure_key": SecretStr(secret)})
    # Its input ends when this process does, however that happens. It keeps the turn until it has cleared up.
    with subprocess.Popen(
        ["/bin/sh", "-c", _WHEN_INPUT_ENDS, sys.executable, home],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[lock.fileno()],
        start_new_session=True,
    ) as watchdog:
        try:
            home.mkdir(mode=0o700)
            copy = Database(own)
            with copy.open_job() as job:
                for statement in _SQL["give_up_durability"].split(";"):
                    job.execute(statement)
            yield copy
        finally:
            remove(home)
            watchdog.kill()


def _check_room(folder: Path, needed: int) -> None:
    """The live base may be on the same disk, and must not find it full."""
    if not folder.is_dir():
        raise KbError(
            "no_scratch_room", f"There is no folder {folder}. Create it, or unset KB_BACKUP_SCRATCH_DIR."
        )
    if (free := shutil.disk_usage(folder).free) < needed:
        raise KbError(
            "no_scratch_room",
            f"The check needs {needed / 1e9:,.1f} GB in {folder}, which has {free / 1e9:,.1f}. "
            "Make room, or set KB_BACKUP_SCRATCH_DIR.",
        )


def remove(home: Path) -> None:
    if not home.exists():
        return
    server = EmbeddedServer(home)
    with suppress(KbError, OSError):  # A server that will not stop ends by itself once its files are gone.
        server.stop()
    shutil.rmtree(server.socket_folder, ignore_errors=True)
    for _ in range(10):  # The `initdb` of a killed check may still be writing there.
        shutil.rmtree(home, ignore_errors=True)
    if home.exists():
        raise KbError("scratch_left", f"{home} holds personal data, and could not be removed. Delete it.")


if __name__ == "__main__":
    remove(Path(sys.argv[1]))
