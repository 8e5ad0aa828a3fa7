"""Brings a database to this release's schema: migrations once, then functions, roles and grants."""

import hashlib
from collections.abc import Callable
from functools import cache
from urllib.parse import quote, urlencode

import psycopg
from psycopg import sql

from kb_assets.db import roles, server_log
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
    return f"{_files_digest()} {connection.info.dbname}"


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
    database = sql.Identifier(job.info.dbname)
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
    encoding, has_rights, in_the_way = job.one(tuple[str, bool, str], _SQL["server"], {"schemas": SCHEMAS})
    if encoding != "UTF8":
        raise KbError("database_unfit", "The database is not in UTF8. Create one with ENCODING 'UTF8'.")
    if not has_rights:
        raise KbError(
            "database_unfit", "The login in KB_DATABASE_URL must own its database and have CREATEROLE."
        )
    if in_the_way:
        raise KbError(
            "database_unfit", f"The database already has a schema named {in_the_way}. Use an empty database."
        )
    try:
        job.execute(_SQL["create_extensions"])
    except psycopg.Error as error:
        raise KbError(
            "database_unfit",
            "The database lacks pgvector or unaccent. Install pgvector 0.8 or later and, as a superuser, "
            "run CREATE EXTENSION vector; CREATE EXTENSION unaccent.",
        ) from error
    if vector_version(job) < (0, 8):
        raise KbError("database_unfit", "pgvector is older than 0.8. Upgrade it with ALTER EXTENSION vector.")
    server_log.protect(job)


def vector_version(connection: Connection) -> tuple[int, ...]:
    return tuple(int(part) for part in connection.one(str, _SQL["vector_version"]).split("."))


def _migrate(job: Connection, parameters: dict[str, str]) -> None:
    import yoyo  # It is slow to import, and needed only after an install or an upgrade.

    job.execute(_SQL["create_own_schemas"])
    options = {**parameters, "options": "-c search_path=migracao,public"}
    migrations = yoyo.read_migrations(str(_MIGRATIONS))
    with yoyo.get_backend(f"postgresql+psycopg:///?{urlencode(options, quote_via=quote)}") as backend:
        # The advisory lock is the real one; yoyo's is a row that outlives a killed process.
        backend.break_lock()
        if set(backend.get_applied_migration_hashes()) - {migration.hash for migration in migrations}:
            raise newer_base()
        backend.apply_migrations(backend.to_apply(migrations))
