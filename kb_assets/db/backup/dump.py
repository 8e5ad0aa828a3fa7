"""Backing a base up, and restoring it so that nothing is served before the caller has seen to it."""

import errno
import shutil
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import psycopg
from psycopg import sql

from kb_assets.db import schema, server_log
from kb_assets.db.backup import archive, client_programs, folder, home_files, operator_rules
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding, is_held
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError

SCHEMAS = sorted([*schema.SCHEMAS, "dagster", "migracao"])
# Whom a request is about must not outlast it, and a restore must revive no session or connection's limit.
_SHORT_LIVED = ("acesso.titular", "servico.candidato", "servico.sessao", "acesso.limite")
_SQL = queries("backup")
_SCHEMA = queries("schema")
_ONE_MOMENT = queries("report")["one_moment"]


class _NotServing(Database):
    """A restored base before it is opened: only the job gets in, and only through this object."""

    def connect(self, role: Role) -> Connection:
        if role is not Role.JOB:
            raise schema.restore_unfinished()
        return self.open_job()


def backup(database: Database, path: Path, on_wait: Callable[[], None] = lambda: None) -> archive.Manifest:
    """Write the base to `path`. Searches go on, but loads wait: a dump and the drop of an index can deadlock.

    The base is not migrated first, so the release that wrote it can restore the file.
    """
    archive.check_destination(path, database.settings)
    if database.server and not database.server.exists:
        raise database.no_base()
    with database.open_job() as job:
        if is_held(job, Lock.LOAD, Lock.BASE):
            on_wait()
        with holding(job, Lock.LOAD), holding(job, Lock.BASE):
            if not (stamp := schema.stamp(job)):
                raise database.no_base()
            if stamp == schema.RESTORING:
                raise schema.restore_unfinished()
            with job.transaction():
                job.execute(_ONE_MOMENT)
                snapshot, manifest = job.one(str, _SQL["share_snapshot"]), _manifest(job)
                _write(database, path, manifest, snapshot)
            return manifest


def count_rows(job: Connection) -> dict[str, int]:
    """Count the rows of each table that a backup holds."""
    tables = job.all(tuple[str, str], _SQL["tables"], {"schemas": SCHEMAS})
    counts = [
        sql.SQL(_SQL["count_rows"]).format(name=".".join(table), table=sql.Identifier(*table))
        for table in tables
        if ".".join(table) not in _SHORT_LIVED
    ]
    return dict(job.all(tuple[str, int], sql.SQL(" UNION ALL ").join(counts)))


def restore(
    database: Database,
    path: Path,
    *,
    replace: bool,
    before_serving: Callable[[Database], object],
    before_swap: Callable[[Connection], object] = lambda job: None,
    after_swap: Callable[[Connection], object] = lambda job: None,
) -> None:
    """Put the backup in the place of the base, in one transaction, then migrate it and open it.

    `before_swap` is called if there is a base to replace, and may refuse. That base's schemas then stay, each as
    `antes_<name>`, until `before_serving` returns. Meanwhile no role but the job has a grant, and every `Database`
    but the one that it is given refuses to connect. Cut short, the base stays so until the next restore.
    So both bases can be compared in today's schema, and a kill loses nothing.
    `after_swap` sees the backup's tables as they were dumped.
    """
    key_file = database.settings.backup_key_file
    with archive.reading(path, key_file) as contents, database.open_job() as job:
        carried = [contents.home_files, _later_home_files(path, key_file)]
        if is_held(job, Lock.LOAD, Lock.BASE):
            raise KbError("load_running", "A load, backup or restore is running. Try again when it ends.")
        with (
            holding(job, Lock.LOAD),
            holding(job, Lock.REQUESTS),
            holding(job, Lock.OUTBOX),
            holding(job, Lock.WEBHOOK),
        ):
            found = job.all(str, _SQL["schemas"], {"schemas": SCHEMAS})
            if found and not replace:
                raise KbError("base_exists", "There is a base here already. Pass --yes to replace it.")
            operator_rules.merged(database.settings, contents.rules)  # A broken file is refused now.
            # What an unfinished restore left is only a backup: the replaced base is set aside already.
            has_base = bool(found) and schema.stamp(job) != schema.RESTORING
            if has_base:
                with suppress(psycopg.ProgrammingError):  # A base that lacks a table is what a restore mends.
                    database.upgrade(job)
                    before_swap(job)
            with holding(job, Lock.BASE), holding(job, Lock.SCHEMA):
                schema.prepare_server(job)
                server_log.protect(job, restoring=True)
                _swap(database, job, contents.dump, [n for n in found if has_base and n in schema.SCHEMAS])
                after_swap(job)
                operator_rules.put_back(database.settings, contents.rules)
                for files in carried:
                    home_files.put_back(database.settings, files)
                schema.apply_without_grants(job, database.job_login())
                job.execute(sql.SQL(_SQL["complete_set_aside"]).format(schema.SCHEMAS))
            before_serving(_NotServing(database.settings))
            job.execute(_SQL["vacuum"])
            with job.transaction():
                job.execute(sql.SQL(_SQL["drop"]).format(_names(f"antes_{name}" for name in schema.SCHEMAS)))
                schema.open_to_roles(job)
    database.create()  # This saves the logins' passwords in this home.


def _later_home_files(path: Path, key_file: Path | None) -> home_files.Files:
    """Read the newest sound backup beside this one, so that going back revives nobody whom it knows as erased."""
    for later in folder.later_than(path):
        with suppress(KbError, OSError), archive.reading(later, key_file, check_dump=False) as contents:
            return contents.home_files
    return {}


def _manifest(job: Connection) -> archive.Manifest:
    return archive.Manifest(
        format=archive.FORMAT,
        made_at=datetime.now(UTC),
        migrations=job.all(str, _SQL["applied_migrations"]),
        rules_number=job.one(int, _SQL["rules_number"]),
        rows=count_rows(job),
        base_bytes=job.one(int, _SQL["base_bytes"], {"schemas": SCHEMAS}),
    )


def _write(database: Database, path: Path, manifest: archive.Manifest, snapshot: str) -> None:
    try:
        with archive.writing(path, manifest, database.settings) as stream:
            _dump(database, stream, snapshot)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise KbError(
            "backup_folder_full", f"{path.parent} is full; no file was written or deleted. Make room there."
        ) from None


def _dump(database: Database, stream: IO[bytes], snapshot: str) -> None:
    options = ["--format=custom", "--compress=zstd", "--no-acl", *(f"--schema={name}" for name in SCHEMAS)]
    options += [f"--snapshot={snapshot}", *(f"--exclude-table-data={table}" for table in _SHORT_LIVED)]
    try:
        with client_programs.running(
            database, "pg_dump", *options, *client_programs.login_options(database)
        ) as (_, dump):
            assert dump
            shutil.copyfileobj(dump, stream)
    except KbError as error:
        raise KbError(
            "backup_failed", f"{error.message}; no file was written. Mend that and try again."
        ) from None


def _swap(database: Database, job: Connection, dump: IO[bytes], set_aside: list[str]) -> None:
    """Replace the schemas in one transaction. We send its COMMIT, as psql's own would commit half a script."""
    renames = [
        sql.SQL(_SQL["set_aside"]).format(
            name=sql.Identifier(name), aside=sql.Identifier(f"antes_{name}"), aside_text=f"antes_{name}"
        )
        for name in set_aside
    ]
    drop = sql.SQL(_SQL["drop"]).format(_names(SCHEMAS))
    opening = [sql.SQL(_SQL["begin_swap"]), *renames, drop, sql.SQL(_SQL["make_room_for_indexes"])]
    closing = [sql.SQL(_SCHEMA["set_stamp"]).format(schema.RESTORING), sql.SQL(_SQL["end_swap"])]
    before = job.first(int, _SQL["identity"])
    options = [
        "--no-psqlrc",
        "--set=ON_ERROR_STOP=1",
        "--set=VERBOSITY=sqlstate",
        *client_programs.login_options(database),
    ]
    try:
        with client_programs.running(database, "psql", *options, stdout=subprocess.DEVNULL) as (script, _):
            script.write(_script(job, opening))
            script.flush()
            as_script = ("--no-owner", "--no-acl", "--no-tablespaces", "--file=-")
            with client_programs.running(database, "pg_restore", *as_script, stdout=script) as (feed, _):
                shutil.copyfileobj(dump, feed)
            script.write(_script(job, closing))
    except KbError as error:
        raise KbError(
            "restore_failed", f"{error.message}; nothing was changed. Mend that and try again."
        ) from None
    if job.first(int, _SQL["identity"]) == before:
        raise KbError(
            "base_in_use",
            "This home holds a real base, and that backup is of the demo or of an empty one; nothing was changed. "
            "Restore it with another KB_HOME.",
        )


def _names(schemas: Iterable[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, schemas))


def _script(job: Connection, statements: Iterable[sql.Composable]) -> bytes:
    return b"".join(statement.as_bytes(job) + b";\n" for statement in statements)
