"""Backing a base up, and restoring it so that nothing is served before the caller has seen to it."""

import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import IO

from psycopg import sql

from kb_assets.db import backup_file, clients, schema
from kb_assets.db.backup_file import Manifest
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding, is_held
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError

SCHEMAS = ("acesso", "bruto", "controle", "dagster", "limpo", "migracao", "pronto", "servico")
_SQL = queries("backup")
_SET_STAMP = queries("schema")["set_stamp"]
_ROOM_FOR_HNSW = queries("index")["make_room_for_hnsw"]


class _NotServing(Database):
    """A restored base before it is opened: only the job gets in, and only through this object."""

    def create(self) -> None:
        pass

    def connect(self, role: Role) -> Connection:
        if role is not Role.JOB:
            raise schema.restore_unfinished()
        return self.open_job()


def backup(database: Database, path: Path, on_wait: Callable[[], None] = lambda: None) -> None:
    """Searches go on meanwhile; loads wait, since a dump and a step that drops an index can deadlock."""
    backup_file.check_destination(path)
    with database.connect(Role.JOB) as job:
        if is_held(job, Lock.LOAD, Lock.BASE):
            on_wait()
        with holding(job, Lock.LOAD), holding(job, Lock.BASE):
            if not schema.is_current(job):  # What was waited for was a restore, and it did not end.
                raise schema.restore_unfinished()
            rules_file = database.settings.rules_file
            rules = rules_file.read_bytes() if rules_file.exists() else b""
            migrations = [row.id for row in job.execute(_SQL["applied_migrations"])]
            with backup_file.writing(path, migrations, rules) as stream:
                _dump(database, stream)


def restore(
    database: Database, path: Path, *, replace: bool, before_serving: Callable[[Database], None]
) -> Manifest:
    """Put the backup in the place of the base, in one transaction, then migrate it and open it.

    Until `before_serving` returns, no role but the job has a grant and every `Database` but the one that it is
    given refuses to connect. It runs under the load lock. Cut short, the base stays shut until the next restore.
    """
    with backup_file.reading(path) as contents, database.open_job() as job:
        if is_held(job, Lock.LOAD, Lock.BASE):
            raise KbError("load_running", "A load, backup or restore is running. Try again when it ends.")
        with holding(job, Lock.LOAD):
            if not replace and one(job, _SQL["is_occupied"], {"schemas": list(SCHEMAS)}).occupied:
                raise KbError("base_exists", "There is a base here already. Pass --yes to replace it.")
            with holding(job, Lock.BASE), holding(job, Lock.SCHEMA):
                schema.prepare_server(job)
                _swap(database, job, contents.dump)
                _put_rules(database.settings.rules_file, contents.rules)
                schema.apply_without_grants(job, database.job_login())
            before_serving(_NotServing(database.settings))
            job.execute(_SQL["vacuum"])
            schema.open_to_roles(job)
    database.create()  # Remembers the logins' passwords in this home.
    return contents.manifest


def _dump(database: Database, stream: IO[bytes]) -> None:
    options = ["--format=custom", "--compress=zstd", "--no-acl", *(f"--schema={name}" for name in SCHEMAS)]
    try:
        with clients.running(database, "pg_dump", *options, *clients.login_options(database)) as (_, dump):
            assert dump
            shutil.copyfileobj(dump, stream)
    except KbError as error:
        raise KbError(
            "backup_failed", f"{error.message}; no file was written. Mend that and try again."
        ) from None


def _swap(database: Database, job: Connection, dump: IO[bytes]) -> None:
    """COMMIT is sent last, and only from here: psql's own --single-transaction would commit half a script."""
    names = sql.SQL(", ").join(map(sql.Identifier, SCHEMAS))
    opening = f"{sql.SQL(_SQL['begin_swap']).format(names).as_string(job)};\n{_ROOM_FOR_HNSW};\n"
    closing = f"{sql.SQL(_SET_STAMP).format(schema.RESTORING).as_string(job)};\nCOMMIT;\n"
    options = [
        "--no-psqlrc",
        "--set=ON_ERROR_STOP=1",
        "--set=VERBOSITY=sqlstate",
        *clients.login_options(database),
    ]
    try:
        with clients.running(database, "psql", *options, stdout=subprocess.DEVNULL) as (script, _):
            script.write(opening.encode())
            script.flush()
            as_script = ("--no-owner", "--no-acl", "--no-tablespaces", "--file=-")
            with clients.running(database, "pg_restore", *as_script, stdout=script) as (archive, _):
                shutil.copyfileobj(dump, archive)
            script.write(closing.encode())
    except KbError as error:
        raise KbError(
            "restore_failed", f"{error.message}; nothing was changed. Mend that and try again."
        ) from None


def _put_rules(file: Path, rules: bytes) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if file.exists() and file.read_bytes() != rules:
        file.replace(rules_set_aside(file))
    if rules:
        with backup_file.private_file(file) as stream:
            stream.write(rules)


def rules_set_aside(file: Path) -> Path:
    return file.with_name(f"{file.name}.before-restore")
