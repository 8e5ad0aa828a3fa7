"""One connection to a source, on which statements run in short read-only transactions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, Select, column, false, literal_column, select, table
from sqlalchemy.exc import SQLAlchemyError

from kb_assets.errors import KbError
from kb_assets.sources.database import failures
from kb_assets.sources.database.engines import AnyEngine
from kb_assets.sources.database.queries import Block, Query
from kb_assets.sources.database.values import Row, read_row

_STREAMED_ROWS = 2000


class Session:
    def __init__(self, engine: AnyEngine, connection: Connection) -> None:
        self.engine = engine
        self._connection = connection
        self._in_snapshot = False

    @contextmanager
    def snapshot(self, place: str = "A query") -> Iterator[Connection]:
        """Open a transaction, or join the open one. A failure in it is reported as that of `place`."""
        outermost, self._in_snapshot = not self._in_snapshot, True
        try:
            if outermost:
                self.engine.begin(self._connection)
            yield self._connection
        except (SQLAlchemyError, UnicodeError) as error:
            raise failures.of_querying(error, place) from None
        finally:
            if outermost:
                self._in_snapshot = False
                with suppress(SQLAlchemyError):  # The next statement reports a lost connection.
                    self._connection.rollback()

    def has_column(self, table_name: str, name: str) -> bool:
        # The name is qualified, or SQLite would take an unknown name in quotes for a string.
        probe = select(table(table_name, column(name)).c[name]).where(false())
        try:
            with self.snapshot() as connection:
                connection.execute(probe).close()
        except KbError as error:
            if not failures.is_absence(error):
                raise
            return False
        return True

    def describe(self, block: Block) -> Query:
        block = block.where_present(self.has_column)
        probe: Select[Any] = select(literal_column("*")).select_from(block.subquery()).where(false())
        with self.snapshot(block.place) as connection, connection.execute(probe) as result:
            return Query(block, list(result.keys()))

    def rows(
        self, query: Query, statement: Select[*tuple[Any, ...]], *, stream: bool = False
    ) -> Iterator[Row]:
        """Give rows by the lower-case names of the statement's columns, with times in UTC."""
        names = [name.lower() for name in statement.selected_columns.keys()]  # noqa: SIM118
        options = {"yield_per": _STREAMED_ROWS} if stream else {}
        with (
            self.snapshot(query.place) as connection,
            connection.execute(statement, execution_options=options) as result,
        ):
            described = result.cursor and result.cursor.description
            zones = [self.engine.zone_of(described[n][1] if described else None) for n in range(len(names))]
            for values in result:
                yield read_row(names, values, zones)


@contextmanager
def open_session(engine: AnyEngine) -> Iterator[Session]:
    try:
        connection = engine.create().connect()
    except Exception as error:  # A driver may raise anything at an option that it does not know.
        raise failures.of_connecting(error, engine.url.drivername) from None
    try:
        yield Session(engine, connection)
    finally:
        with suppress(SQLAlchemyError):
            connection.close()
