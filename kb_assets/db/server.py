"""The embedded PostgreSQL server of one home: started on demand, up until it is stopped."""

import fcntl
import hashlib
import os
import pwd
import secrets
import shutil
import stat
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from filelock import FileLock
from psycopg.conninfo import make_conninfo

from kb_assets.db import builds
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.files import write_private

_SQL = queries("builds")
MB = 1024**2
DATABASE = "kb"
SUPERUSER = "kb_job"
# PostgreSQL refuses to run as root. This account's other processes can read the files, so production has its own.
_ACCOUNT_UNDER_ROOT = "nobody"
# The folder and the file that hold a limit, by the controller's name: empty under cgroup v2.
_LIMITS = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}
_kept_by_this_process: set[Path] = set()

# Errors stay out of the server's log: their messages, details and statements can quote a ticket.
# Key stretching guards a password that can be guessed. For our 192 random bits it only doubles a login's time.
_CONFIGURATION = """
listen_addresses = ''
unix_socket_permissions = 0700
log_min_messages = log
log_min_error_statement = panic
log_error_verbosity = terse
log_checkpoints = off
max_connections = {connections}
shared_buffers = {buffers}
max_wal_size = 4GB
random_page_cost = 1.1
default_toast_compression = lz4
jit = off
scram_iterations = 1
"""


def programs() -> Path:
    return builds.current(builds.MAJOR).programs


def machine_memory(root: Path = Path("/")) -> int:
    """Give the physical memory, or the tightest limit of this process's cgroup and those above it."""
    amounts = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controller, group = line.split(":", 2)
        if controller in _LIMITS:
            mount, file = _LIMITS[controller]
            own = Path(group.lstrip("/"))
            limits = (_read(root / "sys/fs/cgroup" / mount / each / file) for each in (own, *own.parents))
            amounts += [int(limit) for limit in limits if limit.isdecimal()]
    return min(amounts)


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8").strip()
    except OSError:
        return ""


class EmbeddedServer:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._data = home / "postgres"
        self._password_file = home / "logins" / "job"
        self._log = home / "postgres.log"
        self._lock_file = home / "postgres.lock"
        self._keepers_lock = home / "postgres.kept"
        # PostgreSQL refuses to run as root.
        self._account = pwd.getpwnam(_ACCOUNT_UNDER_ROOT) if os.geteuid() == 0 else None
        # A socket's path holds about 100 bytes, so it cannot live in a home of any depth.
        name = hashlib.sha256(os.fsencode(home)).hexdigest()[:16]
        self._private_socket_folder = Path("/tmp") / f"kb-{os.geteuid()}-{name}"
        # The link is named for the home's path, so that a copy of the home never finds the original's server.
        self._link = home / f"socket-{name}"

    @property
    def socket_folder(self) -> Path:
        return self._link.readlink() if self._is_shared else self._private_socket_folder

    @property
    def _is_shared(self) -> bool:
        return self._link.is_dir()

    @contextmanager
    def kept(self, folder: Path) -> Iterator[None]:
        """Take the server over: only this process starts it, and from now on it listens in a group's `folder`.

        A server that a command or a run started would be outside the service, and could end with their session.
        """
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._keepers_lock.open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.stop()
            self._link.unlink(missing_ok=True)
            self._link.symlink_to(folder)
            _kept_by_this_process.add(self._home)
            try:
                yield
            finally:
                _kept_by_this_process.remove(self._home)
                self.stop()

    def _is_kept_by_another(self) -> bool:
        try:
            with self._keepers_lock.open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return self._home not in _kept_by_this_process
        except FileNotFoundError:
            pass
        return False

    @property
    def exists(self) -> bool:
        return self._data.exists()

    @property
    def job_password(self) -> str:
        return self._password_file.read_text(encoding="utf-8")

    @property
    def major(self) -> int:
        """A cluster's files can be read only by the major version that made them."""
        written = _read(self._data / "PG_VERSION")
        return int(written) if written.isdecimal() else builds.MAJOR

    @property
    def is_running(self) -> bool:
        if not self.exists:
            return False
        with FileLock(self._lock_file):
            return self._is_running()

    def last_build(self) -> builds.Build | None:
        """Give the build that the server was last started from, if it is still there."""
        folder, found, _ = _read(self._data / "postmaster.opts").partition("/bin/postgres ")
        return builds.build_at(Path(folder)) if found else None

    def start(self) -> None:
        """Make sure that the server is up, creating its files the first time."""
        while self._is_kept_by_another():
            if self.is_running:
                return
            time.sleep(0.1)
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._lock_file):
            if not self.exists:
                self._create()
            self.claim_socket_folder()
            if self._is_running():
                if (self.socket_folder / ".s.PGSQL.5432").exists():
                    return
                self._shut_down()  # The home was moved, or /tmp was emptied under the server.
            build = builds.current(self.major)
            # For a moment after a crash, the old processes keep a new server from starting.
            for pause in (1, 2):
                with suppress(KbError):
                    self._launch(build)
                    return
                time.sleep(pause)
            self._launch(build)

    def stop(self) -> bool:
        """Stop the server; say whether it was running."""
        if not self.exists:
            return False
        # A client that loses its connection starts a new server, which pg_ctl would take for the old one.
        with FileLock(self._lock_file):
            if not self._is_running():
                return False
            self._shut_down()
            shutil.rmtree(self.socket_folder, ignore_errors=True)
            return True

    def connect(self) -> Connection:
        """Connect as the superuser with none of a base's checks, which an old build might not pass."""
        login = {"host": str(self.socket_folder), "user": SUPERUSER, "password": self.job_password}
        return Connection.connect(make_conninfo(port=5432, dbname=DATABASE, **login), autocommit=True)

    def update_pgvector(self) -> None:
        """Bring the base's extension up to the build that the server runs from."""
        with self.connect() as job:
            if job.one(bool, _SQL["pgvector_is_behind"]):
                job.execute(_SQL["update_pgvector"])

    def claim_socket_folder(self) -> None:
        """Refuse a socket folder that another user made: a server there could harvest passwords."""
        if not os.path.lexists(self.socket_folder):
            self._private_folder(self.socket_folder)
        found = self.socket_folder.lstat()
        owners = {os.geteuid(), self._account.pw_uid} if self._account else {os.geteuid()}
        closed = 0o027 if self._is_shared else 0o077
        if found.st_uid not in owners or not stat.S_ISDIR(found.st_mode) or found.st_mode & closed:
            remedy = "Run `kb` as the account that owns the home" if self._is_shared else "Remove it"
            raise KbError(
                "socket_folder_taken", f"{self.socket_folder} is not private to this account. {remedy}."
            )

    def _create(self) -> None:
        build = builds.current(builds.MAJOR)
        draft = self._home / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        self._private_folder(draft)
        write_private(self._home / ".gitignore", "*\n")
        write_private(self._password_file, secrets.token_hex(24))
        # The built-in locale sorts and folds case the same on every machine.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        self._run(build, draft, "initdb", f"--username={SUPERUSER}", "--auth=reject", *locale)
        with (draft / "postgresql.conf").open("a", encoding="utf-8") as configuration:
            buffers = min(2048, machine_memory() // 8 // MB)
            connections = 100 + 5 * (os.cpu_count() or 1)  # A load's worker holds up to five.
            configuration.write(_CONFIGURATION.format(buffers=f"{buffers}MB", connections=connections))
        (draft / "pg_hba.conf").write_text("local all all scram-sha-256\n", encoding="utf-8")
        script = (
            f"ALTER ROLE {SUPERUSER} PASSWORD '{self.job_password}'\n"
            "REVOKE ALL ON DATABASE postgres, template1 FROM PUBLIC\n"
            f"CREATE DATABASE {DATABASE}\n"
        )
        self._run(build, draft, "postgres", "--single", "postgres", feed=script)
        draft.rename(self._data)

    def _private_folder(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        if self._account:
            os.chown(folder, self._account.pw_uid, self._account.pw_gid, follow_symlinks=False)

    def _is_running(self) -> bool:
        try:
            pid = int((self._data / "postmaster.pid").read_text(encoding="utf-8").split()[0])
            os.kill(pid, 0)
        except (OSError, ValueError, IndexError):
            return False
        if not Path("/proc/self").exists():
            return True
        # After a crash the id may be another program's; in a copied home it is the original's server.
        try:
            if Path(f"/proc/{pid}/cwd").samefile(self._data):
                return True
        except PermissionError:
            return True
        except FileNotFoundError:
            pass
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        return False

    def _launch(self, build: builds.Build) -> None:
        for_the_group = " -c unix_socket_permissions=0770" if self._is_shared else ""
        options = f"-p 5432 -k {self.socket_folder}{for_the_group}"
        self._run(build, self._data, "pg_ctl", "start", "-w", "-t", "600", "-o", options)
        # A newer library serves the older definitions too, and `kb db update` tells of a failure.
        with suppress(psycopg.Error, OSError):
            self.update_pgvector()

    def _shut_down(self) -> None:
        build = builds.newest_cached(self.major) or self.last_build() or builds.current(self.major)
        self._run(build, self._data, "pg_ctl", "stop", "-w", "-t", "600", "-m", "fast")

    def _run(self, build: builds.Build, data: Path, program: str, *arguments: str, feed: str = "") -> None:
        # The server's account may be unable to walk down to the home (under /root, say). It is
        # started inside the data folder and reaches it through its own working directory.
        by_working_directory = self._account and Path("/proc/self").exists()
        environment = {
            "PATH": os.defpath,
            "LC_ALL": "C",
            "PGDATA": "/proc/self/cwd" if by_working_directory else str(data),
        }
        with self._log.open("ab") as log:
            finished = subprocess.run(
                [build.programs / program, *arguments],
                cwd=data,
                env=environment,
                input=feed.encode(),
                stdout=log,
                stderr=log,
                start_new_session=True,
                user=self._account.pw_uid if self._account else None,
                group=self._account.pw_gid if self._account else None,
                extra_groups=[] if self._account else None,
                check=False,
            )
        if finished.returncode:
            raise KbError("server_failed", f"The embedded PostgreSQL failed in {program}. See {self._log}.")
