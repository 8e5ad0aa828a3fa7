"""Dagster's PostgreSQL storage, kept in the schema `dagster`.

Each connection sets its own search path. A pooler refuses one given at login, or drops it in silence, and one stored
for the role would not reach the server processes that a pooler already holds.
"""

import os
from functools import cache, partial
from typing import Any

from dagster_postgres import DagsterPostgresStorage
from sqlalchemy import URL, CreateEnginePlugin, Engine, create_engine, event
from sqlalchemy.dialects import plugins

from kb_assets.db.database import DAGSTER_PLUGIN, open_session
from kb_assets.db.queries import queries

_ENTER_SCHEMA = queries("schema")["enter_dagster_schema"]
_KEPT_OPEN = 2


class Storage(DagsterPostgresStorage):
    """`dagster.yaml` names this class, so that each of Dagster's processes has the plugin that its URL asks for."""

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Any:
        storage = super().from_config_value(inst_data, config_value)
        # Dagster would connect anew for each statement, which costs the server more than the statements do.
        for part in (storage._run_storage, storage._event_log_storage, storage._schedule_storage):
            part._engine = _shared_engine(storage.postgres_url, os.getpid())
        return storage


@cache
def _shared_engine(url: str, process: int) -> Engine:
    """A process opens an instance at every tick, so its instances share what it keeps open."""
    return create_engine(url, isolation_level="AUTOCOMMIT", pool_size=_KEPT_OPEN, max_overflow=-1)


class InOwnSchema(CreateEnginePlugin):
    def __init__(self, url: URL, kwargs: dict[str, Any]) -> None:
        super().__init__(url, kwargs)
        kwargs["pool_pre_ping"] = True  # A restart of the database ends the connections that are kept.

    def update_url(self, url: URL) -> URL:
        return url

    def engine_created(self, engine: Engine) -> None:
        # It goes first, since SQLAlchemy's own listener notes the current schema.
        event.listen(engine, "connect", partial(_enter_schema, engine.url), insert=True)


def _enter_schema(url: URL, connection: Any, _: object) -> None:
    _check_server(url)
    with connection.cursor() as cursor:
        cursor.execute(_ENTER_SCHEMA)
    connection.commit()


@cache
def _check_server(url: URL) -> None:
    open_session({name: str(value) for name, value in url.query.items()}).close()


plugins.register(DAGSTER_PLUGIN, __name__, InOwnSchema.__name__)
