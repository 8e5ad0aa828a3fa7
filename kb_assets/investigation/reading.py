"""The one way in which a skill reaches the database: a read-only transaction that ends with the time budget."""

from time import monotonic
from typing import Any

import psycopg

from kb_assets.db.queries import Connection, queries
from kb_assets.investigation.core.ports import OutOfTime

_SQL = queries("desk")


class Reading:
    def __init__(self, connection: Connection, seconds: float | None = None) -> None:
        self._connection = connection
        self._deadline = None if seconds is None else monotonic() + seconds

    def rows(self, statement: str, parameters: dict[str, Any] | None = None) -> list[Any]:
        try:
            with self._connection.transaction():
                self._connection.execute(_SQL["read_only"])
                if self._deadline is not None:
                    left = max(1, round(1000 * (self._deadline - monotonic())))
                    self._connection.execute(_SQL["time_limit"], {"milliseconds": left})
                return self._connection.execute(statement, parameters).fetchall()
        except psycopg.errors.QueryCanceled:
            raise OutOfTime from None
