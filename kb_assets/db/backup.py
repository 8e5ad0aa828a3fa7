"""Backing a base up, and restoring it so that nothing is served before the caller has seen to it."""

import shutil
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

import psycopg
from psycopg import sql

from kb_assets.db import backup_file, backup_rules, clients, schema, server_log
from kb_assets.db.backup_file import Manifest
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding, is_held
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError

SCHEMAS = ("acesso", "bruto", "controle", "dagster", "limpo", "migracao", "pronto", "servico")
_SET_ASIDE = ("acesso", "bruto", "controle", "limpo", "pronto", "servico")
_SQL = queries("backup")
_SCHEMA = queries("schema")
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
    """Searches go on meanwhile; loads wait, since a dump and a step that drops an index can deadlock.

    The base is not migrated first, so the release that wrote it can restore the file.
    """
    backup_file.check_destination(path)
    if database.server and not database.server.exists:
        raise database.no_base()
    with database.open_job() as job:
        if is_held(job, Lock.LOAD, Lock.BASE):
            on_wait()
        with holding(job, Lock.LOAD), holding(job, Lock.BASE):
            if not schema.exists(job):
                raise database.no_base()
            if _is_unfinished(job):
                raise schema.restore_unfinished()
            rules_file = database.settings.rules_file
            rules = rules_file.read_bytes() if rules_file.exists() else b""
            migrations = [row.id for row in job.execute(_SQL["applied_migrations"])]
            rules_number = one(job, _SQL["rules_number"]).number
            with backup_file.writing(path, migrations, rules_number, rules) as stream:
                _dump(database, stream)


def restore(
    database: Database,
    path: Path,
    *,
    replace: bool,
    before_serving: Callable[[Database], object],
    before_swap: Callable[[Connection], object] = lambda job: None,
) -> Manifest:
    """Put the backup in the place of the base, in one transaction, then migrate it and open it.

    `before_swap` is called if there is a base to replace, and may refuse. That base's schemas then stay, each as
    `antes_<name>`, until `before_serving` returns. Meanwhile no role but the job has a grant, and every `Database`
    but the one that it is given refuses to connect. Cut short, the base stays so until the next restore.
    """
    with backup_file.reading(path) as contents, database.open_job() as job:
        if is_held(job, Lock.LOAD, Lock.BASE):
            raise KbError("load_running", "A load, backup or restore is running. Try again when it ends.")
        with holding(job, Lock.LOAD), holding(job, Lock.OUTBOX):
            found = [row.name for row in job.execute(_SQL["schemas"], {"schemas": list(SCHEMAS)})]
            if found and not replace:
                raise KbError("base_exists", "There is a base here already. Pass --yes to replace it.")
            backup_rules.merged(database.settings, contents.rules)  # A broken file is refused now.
            # What an unfinished restore left is only a backup: the real present is set aside already.
            is_present = bool(found) and not _is_unfinished(job)
            if is_present:
                with suppress(psycopg.ProgrammingError):  # A base that lacks a table is what a restore mends.
                    database.upgrade(job)
                    before_swap(job)
            with holding(job, Lock.BASE), holding(job, Lock.SCHEMA):
                schema.prepare_server(job)
                server_log.protect(job, restoring=True)
                _swap(database, job, contents.dump, [n for n in found if is_present and n in _SET_ASIDE])
                backup_rules.put_back(database.settings, contents.rules)
                schema.apply_without_grants(job, database.job_login())
                job.execute(_SQL["complete_set_aside"])
            before_serving(_NotServing(database.settings))
            job.execute(_SQL["vacuum"])
            with job.transaction():
                job.execute(sql.SQL(_SQL["drop"]).format(_names(f"antes_{name}" for name in _SET_ASIDE)))
                schema.open_to_roles(job)
    database.create()  # Remembers the logins' passwords in this home.
    return contents.manifest


def _is_unfinished(job: Connection) -> bool:
    return bool(one(job, _SCHEMA["stamp"]).stamp == schema.RESTORING)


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


def _swap(database: Database, job: Connection, dump: IO[bytes], set_aside: list[str]) -> None:
    """COMMIT is sent last, and only from here: psql's own --single-transaction would commit half a script."""
    renames = [
        sql.SQL(_SQL["set_aside"]).format(
            name=sql.Identifier(name), aside=sql.Identifier(f"antes_{name}"), aside_text=f"antes_{name}"
        )
        for name in set_aside
    ]
    drop = sql.SQL(_SQL["drop"]).format(_names(SCHEMAS))
    opening = [sql.SQL(_SQL["begin_swap"]), *renames, drop, sql.SQL(_ROOM_FOR_HNSW)]
    closing = [sql.SQL(_SCHEMA["set_stamp"]).format(schema.RESTORING), sql.SQL(_SQL["end_swap"])]
    before = one(job, _SQL["identity"]).oid
    options = [
        "--no-psqlrc",
        "--set=ON_ERROR_STOP=1",
        "--set=VERBOSITY=sqlstate",
        *clients.login_options(database),
    ]
    try:
        with clients.running(database, "psql", *options, stdout=subprocess.DEVNULL) as (script, _):
            script.write(_script(job, opening))
            script.flush()
            as_script = ("--no-owner", "--no-acl", "--no-tablespaces", "--file=-")
            with clients.running(database, "pg_restore", *as_script, stdout=script) as (archive, _):
                shutil.copyfileobj(dump, archive)
            script.write(_script(job, closing))
    except KbError as error:
        raise KbError(
            "restore_failed", f"{error.message}; nothing was changed. Mend that and try again."
        ) from None
    if one(job, _SQL["identity"]).oid == before:
        raise KbError(
            "base_in_use",
            "This home holds a real base, and that backup is of the demo or of an empty one; nothing was changed. "
            "Restore it with another KB_HOME.",
        )


def _names(schemas: Iterable[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, schemas))


def _script(job: Connection, statements: Iterable[sql.Composable]) -> bytes:
    return b"".join(statement.as_bytes(job) + b";\n" for statement in statements)
