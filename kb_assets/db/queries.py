"""Named statements from `sql/queries/`, and the bulk insert that goes with them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from kb_assets.files import SHIPPED

Connection = psycopg.Connection[Any]  # Rows are named tuples.

_NAME = re.compile(r"^-- name: (\w+)\n", re.MULTILINE)
_JSONB = psycopg.postgres.types["jsonb"].oid


def queries(file: str) -> dict[str, str]:
    """The statements of one file, by the name in the `-- name:` line above each."""
    _, *parts = _NAME.split((SHIPPED / "sql" / "queries" / f"{file}.sql").read_text(encoding="utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


_COLUMN_TYPES = queries("schema")["column_types"]


def one(connection: Connection, statement: str, parameters: dict[str, Any] | None = None) -> Any:
    """The first row of a statement's result, or None."""
    return connection.execute(statement, parameters).fetchone()


def copy_rows(connection: Connection, table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
    """A `jsonb` column takes JSON text. The copy is binary, since the server's log can quote a row of a text one."""
    names = columns.split()
    types = one(connection, _COLUMN_TYPES, {"table": table, "columns": names}).types
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(
        sql.Identifier(*table.split(".")), sql.SQL(", ").join(map(sql.Identifier, names))
    )
    with connection.cursor().copy(statement) as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(list(map(_as_type, row, types)) if _JSONB in types else row)


def _as_type(value: object, oid: int) -> object:
    return Jsonb(value, dumps=str) if oid == _JSONB and value is not None else value
