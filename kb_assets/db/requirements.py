"""What a server must offer before a base is written to it: its version, the extensions and the login's rights."""

import re
from typing import NamedTuple

import psycopg
from psycopg import sql

from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError

_SQL = queries("schema")
_POSTGRESQL = 17  # For MERGE's WHEN NOT MATCHED BY SOURCE, and for the settings in a dump.
_PGVECTOR = (0, 8)  # For hnsw.iterative_scan.
_EXTENSIONS = ("vector", "unaccent")


class _Extension(NamedTuple):
    on_server: str | None  # The version of its files, and so of the code that runs.
    in_database: str | None
    schema: str | None


def _extension(connection: Connection, name: str) -> _Extension:
    return connection.one(_Extension, _SQL["extension"], {"name": name})


def _numbers(version: str | None) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version or "")[:3]))


def pgvector_build(connection: Connection) -> tuple[int, ...]:
    """Give the version of pgvector's code, which a package upgrade changes without any ALTER EXTENSION."""
    return _numbers(_extension(connection, "vector").on_server)


def versions(connection: Connection) -> str:
    server = (connection.info.parameter_status("server_version") or "").partition(" ")[0]
    vector = _extension(connection, "vector")
    return f"PostgreSQL {server} with " + (
        f"pgvector {vector.on_server}" if vector.on_server else "no pgvector"
    )


def require_postgresql(connection: Connection) -> None:
    if connection.info.server_version // 10000 < _POSTGRESQL:
        raise _too_old(connection, "Upgrade the server, or use another")


def _too_old(connection: Connection, remedy: str) -> KbError:
    return KbError(
        "database_unfit",
        f"The server is {versions(connection)}, and a base needs PostgreSQL {_POSTGRESQL} or later with pgvector "
        f"{'.'.join(map(str, _PGVECTOR))} or later; nothing was written. {remedy}.",
    )


def require_database(job: Connection, schemas: list[str]) -> None:
    encoding, has_rights, in_the_way = job.one(tuple[str, bool, str], _SQL["server"], {"schemas": schemas})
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


def add_extensions(job: Connection) -> None:
    """Create all that are missing, or none. Azure refuses even IF NOT EXISTS for one that an administrator made."""
    found = {name: _extension(job, name) for name in _EXTENSIONS}
    vector = found["vector"]
    if _numbers(vector.on_server) < _PGVECTOR:
        raise _too_old(job, "Install a newer pgvector on the server")
    if vector.in_database and _numbers(vector.in_database) < _PGVECTOR:
        raise _too_old(
            job, f"This database still has {vector.in_database}: run ALTER EXTENSION vector UPDATE"
        )
    for name, extension in found.items():
        if extension.schema not in (None, "public"):
            raise KbError(
                "database_unfit",
                f"The extension {name} is in the schema {extension.schema}, and a base needs it in public. "
                f"Have its owner run ALTER EXTENSION {name} SET SCHEMA public.",
            )
    missing = [name for name, extension in found.items() if not extension.in_database]
    try:
        with job.transaction():
            for name in missing:
                job.execute(sql.SQL(_SQL["create_extension"]).format(sql.Identifier(name)))
    except psycopg.Error as error:
        if job.closed:
            raise
        raise _not_created(missing, error) from None


def _not_created(missing: list[str], error: psycopg.Error) -> KbError:
    if "is not allow-listed" in (error.diag.message_primary or ""):
        return KbError(
            "database_unfit",
            "Azure creates only the extensions that its server parameter azure.extensions lists; nothing was "
            f"written. Add {' and '.join(_EXTENSIONS)} to that list, and run the command again.",
        )
    statements = "; ".join(f"CREATE EXTENSION {name}" for name in missing)
    return KbError(
        "database_unfit",
        f"This login could not create the extensions (SQLSTATE {error.sqlstate}); nothing was written. "
        f"Have an administrator run, in this database: {statements}.",
    )
