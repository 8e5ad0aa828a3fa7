"""The one way in which a skill reaches the database: a read-only transaction that ends with the time budget."""

from time import monotonic
from typing import TypeVar

import psycopg

from kb_assets.db.queries import Connection, Parameters, queries
from kb_assets.investigation.core.protocols import OutOfTime

_SQL = queries("desk")
Row = TypeVar("Row")


class ReadOnly:
    def __init__(self, connection: Connection, seconds: float | None = None) -> None:
        self._connection = connection
        self._deadline = None if seconds is None else monotonic() + seconds

    def all(self, row: type[Row], statement: str, parameters: Parameters = None) -> list[Row]:
        try:
            with self._connection.transaction():
                self._connection.execute(_SQL["read_only"])
                if self._deadline is not None:
                    left = max(1, round(1000 * (self._deadline - monotonic())))
                    self._connection.execute(_SQL["time_limit"], {"milliseconds": left})
                return self._connection.all(row, statement, parameters)
        except psycopg.errors.QueryCanceled:
            raise OutOfTime from None
