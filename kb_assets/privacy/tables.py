"""The tables of the layers as `tables.toml` describes them, and who can really read each."""

import tomllib
from collections import defaultdict
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import CUSTOMERS, Role, role_name
from kb_assets.db.schema import SCHEMAS

_SQL = queries("report")


class Personal(StrEnum):
    DIRECT = "direct"
    PSEUDONYMISED = "pseudonymised"
    NONE = "none"


class Column(NamedTuple):
    name: str
    type: str
    personal: Personal
    description: str
    origins: list[str]  # schema.table.column, or source.field


class Table(NamedTuple):
    name: str
    asset: str
    readers: list[str]
    columns: list[Column]


def _read_tables() -> dict[str, Table]:
    described = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        name: Table(
            name,
            table["asset"],
            table["readers"],
            [
                Column(column, kind, Personal(personal), description, origins)
                for column, (kind, personal, description, *origins) in table["columns"].items()
            ],
        )
        for name, table in described.items()
    }


TABLES = _read_tables()


def tables_of(asset: str) -> list[Table]:
    """Give the tables that an asset writes, its main one first."""
    return [table for table in TABLES.values() if table.asset == asset]


def granted_readers(connection: Connection) -> dict[str, list[str]]:
    """Map each table and view to the roles that PostgreSQL lets read it. One that is not ours is `other:NAME`."""
    ours = {role_name(connection.database_name, role): role.name.lower() for role in Role}
    readers: dict[str, list[str]] = defaultdict(list)
    for table, role, is_owner in connection.all(tuple[str, str, bool], _SQL["readers"], {"schemas": SCHEMAS}):
        if role.startswith(role_name(connection.database_name, CUSTOMERS)):
            ours[role] = "customer"
        reader = "job" if is_owner else ours.get(role, f"other:{role}")
        if reader not in readers[table]:
            readers[table].append(reader)
    return dict(readers)
