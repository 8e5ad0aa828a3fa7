"""The one row of `controle.base`: the base's source, its language and how far it has been read."""

from datetime import datetime
from typing import NamedTuple

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.settings import Language

_SQL = queries("control")


class BaseRow(NamedTuple):
    idioma: Language
    fonte: str
    opcoes: dict[str, object]
    lida_em: datetime
    conferida_em: datetime | None
    em_dia_em: datetime
    marca_dagua: datetime | None
    sinal: str | None
    sinal_desde: datetime | None
    pessoas_lidas: str
    pessoas_gravadas: str | None
    indice_pendente: bool
    sensiveis: str
    excluidos: list[str]


def read_base(connection: Connection) -> BaseRow | None:
    """Give the base's row, or None before the first load."""
    return connection.first(BaseRow, _SQL["base"])


def loaded_base(database: Database, connection: Connection) -> BaseRow:
    if not (base := read_base(connection)):
        raise database.no_base()
    return base


def recorded_base(database: Database) -> BaseRow | None:
    """Give the base's row, or None before the first load. It creates no server and no database."""
    try:
        with database.connect(Role.JOB) as job:
            return read_base(job)
    except KbError as error:
        if error.code != "no_base":
            raise
        return None
