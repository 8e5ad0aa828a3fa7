"""Brings a database to this release's schema: migrations once, then functions, roles and grants."""

import hashlib
from collections.abc import Callable
from functools import cache
from urllib.parse import quote, urlencode

from psycopg import sql

from kb_assets.db import hnsw, requirements, roles, server_log
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.files import SHIPPED

_SQL = queries("schema")
_MIGRATIONS = SHIPPED / "sql" / "migrations"
_FUNCTIONS = SHIPPED / "sql" / "functions"
_GRANTS = "90_grants.sql"
SCHEMAS = ["bruto", "limpo", "pronto", "servico", "controle", "acesso"]  # Those that the migrations make.
RESTORING = "restoring"  # The stamp of a base that a restore has not yet opened.


@cache
def _files_digest() -> str:
    files = [*sorted(_MIGRATIONS.glob("*.sql")), *sorted(_FUNCTIONS.glob("*.sql"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _expected_stamp(connection: Connection) -> str:
    # Role names follow the database's name, so a renamed copy needs its grants again.
    return f"{_files_digest()} {connection.database_name}"


def stamp(connection: Connection) -> str | None:
    """Give the mark of the release that wrote the base, or None if there is no base. Any role may ask."""
    return connection.first(str, _SQL["stamp"])


def is_current(connection: Connection) -> bool:
    return stamp(connection) == _expected_stamp(connection)


def known_migrations() -> set[str]:
    return {file.stem for file in _MIGRATIONS.glob("*.sql")}


def restore_unfinished() -> KbError:
    return KbError(
        "restore_unfinished",
        "A restore of this base has not finished. Wait for it or, if it was stopped, run `kb db restore` again.",
    )


def upgrade_needed() -> KbError:
    return KbError(
        "upgrade_needed",
        "Another release wrote this base, or it is being restored, and this account lacks the job's login. "
        "Run `kb doctor` with this release under the account that runs the loads, and try again.",
    )


def changed() -> KbError:
    return KbError("schema_changed", "The base is being restored, or was upgraded. Restart `kb serve`.")


def newer_base() -> KbError:
    return KbError("newer_base", "A newer release of kb-assets wrote this base. Upgrade kb-assets.")


def upgrade(job: Connection, parameters: dict[str, str], finish: Callable[[], None]) -> None:
    """Migrate the base if it is behind. `finish` does what SQL cannot, in the transaction that opens it again."""
    with holding(job, Lock.SCHEMA):
        if is_current(job):
            return
        if stamp(job) == RESTORING:
            raise restore_unfinished()
        prepare_server(job)
        _migrate(job, parameters)
        with job.transaction():
            _apply_functions(job)
            finish()
            open_to_roles(job)


def apply_without_grants(job: Connection, parameters: dict[str, str]) -> None:
    """Upgrade the schema, but leave the stamp as it is and let no other role in."""
    _migrate(job, parameters)
    with job.transaction():
        _apply_functions(job)


def open_to_roles(job: Connection) -> None:
    database = sql.Identifier(job.database_name)
    with job.transaction():
        named = {key: sql.Identifier(name) for key, name in roles.ensure_roles(job).items()}
        job.execute(
            sql.SQL((_FUNCTIONS / _GRANTS).read_text(encoding="utf-8")).format(banco=database, **named)
        )
        job.execute(sql.SQL(_SQL["set_stamp"]).format(_expected_stamp(job)))


def _apply_functions(job: Connection) -> None:
    for file in sorted(_FUNCTIONS.glob("*.sql")):
        if file.name != _GRANTS:
            job.execute(sql.SQL(file.read_text(encoding="utf-8")))


def prepare_server(job: Connection) -> None:
    """Refuse a database that cannot hold a base, add the extensions, and keep text out of the server's log."""
    requirements.require_database(job, SCHEMAS)
    requirements.add_extensions(job)
    server_log.protect(job)
    roles.learn_password_form(job)


def _migrate(job: Connection, parameters: dict[str, str]) -> None:
    import yoyo  # It is slow to import, and needed only after an install or an upgrade.

    job.execute(_SQL["create_own_schemas"])
    options = {**parameters, "schema": "migracao,public"}  # yoyo makes this each session's search path.
    migrations = yoyo.read_migrations(str(_MIGRATIONS))
    with yoyo.get_backend(f"postgresql+psycopg:///?{urlencode(options, quote_via=quote)}") as backend:
        # The advisory lock is the real one; yoyo's is a row that outlives a killed process.
        backend.break_lock()
        if set(backend.get_applied_migration_hashes()) - {migration.hash for migration in migrations}:
            raise newer_base()
        backend.apply_migrations(backend.to_apply(migrations))
    hnsw.guard(job)
