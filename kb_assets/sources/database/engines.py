"""What differs between database engines: how to connect, read without writing, and learn a login's rights."""

import re
import sqlite3
from datetime import date, datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any

import pymysql
from psycopg.types.string import TextLoader
from pymysql.constants import FIELD_TYPE
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    LargeBinary,
    NullPool,
    Text,
    cast,
    create_engine,
    event,
    func,
    text,
)

from kb_assets.sources.database.queries import PRESETS, split
from kb_assets.sources.source import readable

CONNECT_SECONDS = 10
STATEMENT_SECONDS = 300

_SQL = {name: sql for name, sql, _ in split((PRESETS / "engines.sql").read_text(encoding="utf-8"))}
_GRANT = re.compile(r"GRANT (?P<rights>.+?) ON `?(?P<database>[^`]+?)`?\.")
_WRITING = re.compile(r"\b(?:ALL|INSERT|UPDATE|DELETE|DROP|ALTER|CREATE(?! TEMPORARY))\b")


def _decode(value: bytes) -> str:
    # Bytes that are not UTF-8 must spoil one ticket, not the statement that fetched it.
    return value.decode("utf-8", "surrogateescape")


class AnyEngine:
    """Any engine that SQLAlchemy knows. Its transactions are never committed, but it is not told to refuse writes."""

    def __init__(self, url: URL, zone: tzinfo) -> None:
        self.url, self.zone = url, zone

    def create(self) -> Engine:
        return create_engine(self.url, poolclass=NullPool)

    def begin(self, connection: Connection) -> None:
        if statement := _SQL.get(f"begin_{self.url.get_backend_name()}"):
            connection.execute(text(statement))

    def size(self, value: ColumnElement[Any]) -> ColumnElement[Any]:
        return func.char_length(value)

    def zone_of(self, type_code: object) -> tzinfo:
        """Give the zone of a column's times that name no offset."""
        return self.zone

    def use_local_timestamps(self, connection: Connection) -> None:
        """Adapt to a helpdesk that hands the server its own clock's time, without saying in which zone."""

    def parameter(self, value: object) -> object:
        """Give an id or a day in the form that compares best with a column whose type is not known."""
        return value

    def can_write(self, connection: Connection) -> bool | None:
        """Whether the login can write, or None when there is no way to tell."""
        return None


class PostgreSQL(AnyEngine):
    def create(self) -> Engine:
        defaults = {"connect_timeout": str(CONNECT_SECONDS), "application_name": "kb-assets"}
        url = self.url.set(drivername="postgresql+psycopg", query={**defaults, **self.url.query})
        # Statements are not prepared, so that a pooler may stand in between.
        engine = create_engine(
            url, poolclass=NullPool, connect_args={"client_encoding": "utf8", "prepare_threshold": None}
        )
        event.listen(engine, "connect", self._dates_as_text)
        return engine

    @staticmethod
    def _dates_as_text(connection: Any, _: object) -> None:
        # The driver's own reading fails the whole statement at one `infinity`.
        for name in ("date", "timestamp", "timestamptz"):
            connection.adapters.register_loader(name, TextLoader)

    def begin(self, connection: Connection) -> None:
        super().begin(connection)
        connection.execute(text(_SQL["limit_postgresql"]), {"limit": f"{STATEMENT_SECONDS}s"})

    def size(self, value: ColumnElement[Any]) -> ColumnElement[Any]:
        return func.octet_length(cast(value, Text))

    def parameter(self, value: object) -> object:
        return str(value)  # A string takes the type of what it is compared with.

    def can_write(self, connection: Connection) -> bool:
        return bool(connection.scalar(text(_SQL["can_write_postgresql"])))


class MySQL(AnyEngine):
    """A TIMESTAMP is shown in the session's zone, and a DATETIME as it was written.

    Many servers know no zone by name, so the session takes the zone's standard offset. That makes a TIMESTAMP
    exact, and keeps one that an expression has turned into a DATETIME right outside summer time.
    """

    _timestamps_are_exact = True

    @property
    def _offset(self) -> timedelta:
        now = datetime.now(self.zone)
        return (now.utcoffset() or timedelta()) - (now.dst() or timedelta())

    def create(self) -> Engine:
        defaults = {"connect_timeout": str(CONNECT_SECONDS), "read_timeout": str(STATEMENT_SECONDS)}
        url = self.url.set(
            drivername="mysql+pymysql", query={**defaults, **self.url.query, "charset": "utf8mb4"}
        )
        engine = create_engine(url, poolclass=NullPool)
        event.listen(engine, "do_connect", self._connect)
        return engine

    def _connect(self, _: object, __: object, ___: object, options: dict[str, Any]) -> Any:
        # The driver's connect timeout ends before the server's greeting, which may never come.
        connection: Any = pymysql.connect(**{**options, "read_timeout": options["connect_timeout"]})
        connection._read_timeout = options["read_timeout"]
        whole = (FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG)
        connection.use_unicode = False
        connection.decoders = {
            **dict.fromkeys(range(256), _decode),
            **dict.fromkeys(whole, int),
            FIELD_TYPE.BIT: int.from_bytes,
        }
        self._timestamps_are_exact = True
        offset = f"{datetime.now(timezone(self._offset)):%z}"
        connection.cursor().execute(_SQL["zone_mysql"], [f"{offset[:3]}:{offset[3:]}"])
        return connection

    def size(self, value: ColumnElement[Any]) -> ColumnElement[Any]:
        return func.octet_length(value)

    def zone_of(self, type_code: object) -> tzinfo:
        is_exact = type_code == FIELD_TYPE.TIMESTAMP and self._timestamps_are_exact
        return timezone(self._offset) if is_exact else self.zone

    def use_local_timestamps(self, connection: Connection) -> None:
        # The server's own zone gives each time back as it was written.
        connection.execute(text(_SQL["servers_zone_mysql"]))
        self._timestamps_are_exact = False

    def can_write(self, connection: Connection) -> bool:
        grants = filter(None, map(_GRANT.match, connection.scalars(text(_SQL["grants_mysql"]))))
        return any(_WRITING.search(grant["rights"]) and self._is_ours(grant["database"]) for grant in grants)

    def _is_ours(self, pattern: str) -> bool:
        wildcards = {"*": ".*", "%": ".*", "_": "."}
        parts = (wildcards.get(part, re.escape(part[-1])) for part in re.findall(r"\\?.", pattern))
        return bool(re.fullmatch("".join(parts), self.url.database or ""))


class SQLite(AnyEngine):
    def create(self) -> Engine:
        return create_engine("sqlite://", poolclass=NullPool, creator=self._connect)

    def _connect(self) -> sqlite3.Connection:
        path = readable(Path(self.url.database or ""))
        connection = sqlite3.connect(
            f"{path.as_uri()}?mode=ro", uri=True, timeout=CONNECT_SECONDS, check_same_thread=False
        )
        connection.text_factory = _decode
        return connection

    def size(self, value: ColumnElement[Any]) -> ColumnElement[Any]:
        return func.length(cast(value, LargeBinary))

    def parameter(self, value: object) -> object:
        # Dates are text here, and a day alone sorts before every spelling of its times.
        return value.isoformat() if isinstance(value, date) else value

    def can_write(self, connection: Connection) -> bool:
        return False


def engine_for(url: URL, zone: tzinfo) -> AnyEngine:
    engines = {"postgresql": PostgreSQL, "mysql": MySQL, "sqlite": SQLite}
    return engines.get(url.drivername, AnyEngine)(url, zone)
