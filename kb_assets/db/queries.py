"""Named statements from `sql/queries/`, and the bulk insert that goes with them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import psycopg
from psycopg import sql

from kb_assets.files import SHIPPED

Connection = psycopg.Connection[Any]  # Rows are named tuples.

_NAME = re.compile(r"^-- name: (\w+)\n", re.MULTILINE)


def queries(file: str) -> dict[str, str]:
    """The statements of one file, by the name in the `-- name:` line above each."""
    _, *parts = _NAME.split((SHIPPED / "sql" / "queries" / f"{file}.sql").read_text(encoding="utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def one(connection: Connection, statement: str, parameters: dict[str, Any] | None = None) -> Any:
    """The first row of a statement's result, or None."""
    return connection.execute(statement, parameters).fetchone()


def copy_rows(connection: Connection, table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(
        sql.Identifier(*table.split(".")), sql.SQL(", ").join(map(sql.Identifier, columns.split()))
    )
    with connection.cursor().copy(statement) as copy:
        for row in rows:
            copy.write_row(row)
