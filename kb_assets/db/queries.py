"""Named statements from `sql/queries/`, their typed rows, and the bulk insert."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass
from functools import partial
from typing import Any, TypeVar, get_origin
from uuid import uuid4

import psycopg
from psycopg import sql
from psycopg.abc import QueryNoTemplate as Query
from psycopg.rows import BaseRowFactory, RowMaker, class_row, dict_row, scalar_row, tuple_row
from psycopg.types.json import Jsonb

from kb_assets.files import SHIPPED

Row = TypeVar("Row")
Parameters = Mapping[str, object] | None

_NAME = re.compile(r"^-- name: (\w+)\n", re.MULTILINE)
_JSONB = psycopg.postgres.types["jsonb"].oid


class Connection(psycopg.Connection[tuple[object, ...]]):
    """Each read names the type of its rows, so that mypy sees a wrong column.

    A named tuple or a dataclass takes the columns by name, and must have exactly those. `dict` and `tuple`
    take them all. Any other type, such as `int`, is the first column alone.
    """

    database_name: str  # The server's own. `info.dbname` may be a pooler's alias.
    is_pooled: bool

    def all(self, row: type[Row], statement: Query, parameters: Parameters = None) -> list[Row]:
        return self.cursor(row_factory=_factory(row)).execute(statement, parameters).fetchall()

    def first(self, row: type[Row], statement: Query, parameters: Parameters = None) -> Row | None:
        return self.cursor(row_factory=_factory(row)).execute(statement, parameters).fetchone()

    def one(self, row: type[Row], statement: Query, parameters: Parameters = None) -> Row:
        """Give the row of a statement that always has exactly one."""
        (found,) = self.all(row, statement, parameters)
        return found

    def stream(self, row: type[Row], statement: Query, parameters: Parameters = None) -> Iterator[Row]:
        """Yield more rows than would fit in memory. Call it inside a transaction."""
        with self.cursor(f"stream_{uuid4().hex}", row_factory=_factory(row)) as cursor:
            cursor.itersize = 1000
            yield from cursor.execute(statement, parameters)

    @contextmanager
    def keeping_plans(self) -> Iterator[None]:
        """Prepare the statements that come again. It suits those whose best plan is the same for any values."""
        before, self.prepare_threshold = self.prepare_threshold, 1
        try:
            yield
        finally:
            self.prepare_threshold = before


def _factory(row: type[Any]) -> BaseRowFactory[Any]:
    if hasattr(row, "_fields"):
        return partial(_named_tuple_row, row)
    if is_dataclass(row):
        return class_row(row)
    whole_rows: dict[type, BaseRowFactory[Any]] = {dict: dict_row, tuple: tuple_row}
    return whole_rows.get(get_origin(row) or row, scalar_row)


def _named_tuple_row(row: type[Any], cursor: Any) -> RowMaker[Any]:
    """Skip the matching of names for each row when the columns come in the fields' order."""
    in_order = row._fields == tuple(column.name for column in cursor.description or ())
    return partial(tuple.__new__, row) if in_order else class_row(row)(cursor)


def queries(file: str) -> dict[str, str]:
    """Give the statements of one file, by the name in the `-- name:` line above each."""
    _, *parts = _NAME.split((SHIPPED / "sql" / "queries" / f"{file}.sql").read_text(encoding="utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


_COLUMN_TYPES = queries("schema")["column_types"]


def copy_rows(connection: Connection, table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
    """Insert rows by a binary COPY, since the server's log can quote a text one. `jsonb` takes JSON text."""
    names = columns.split()
    types = connection.one(list[int], _COLUMN_TYPES, {"table": table, "columns": names})
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(
        sql.Identifier(*table.split(".")), sql.SQL(", ").join(map(sql.Identifier, names))
    )
    with connection.cursor().copy(statement) as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(list(map(_as_type, row, types)) if _JSONB in types else row)


def _as_type(value: object, oid: int) -> object:
    return Jsonb(value, dumps=str) if oid == _JSONB and value is not None else value
