"""A ticket's texts as rows, which have one shape in `bruto` and in `limpo.texto`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple, Protocol, TypeVar

import pydantic_core
from psycopg import sql

from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cleaning.fields import FIELDS
from kb_assets.db.queries import Connection, queries

_SQL = queries("bruto")
MESSAGE = "mensagem"
CLOSED, OPEN = sql.Identifier("bruto", "chamado"), sql.Identifier("bruto", "aberto")


class Text(NamedTuple):
    """A field or a message, with what cleaning has said of it so far. Only a message has the last five."""

    chamado: int
    campo: str
    ordem: int
    texto: str
    acao: str
    motivos: list[str]
    criada_em: datetime | None = None
    papel: str | None = None
    solucao: bool | None = None
    interna: bool | None = None
    solicitante: bool | None = None

    @property
    def cleaned(self) -> Cleaned:
        return Cleaned(self.texto, Action(self.acao), tuple(self.motivos))

    def changed_to(self, cleaned: Cleaned) -> "Text":
        return self._replace(texto=cleaned.text, acao=cleaned.action.value, motivos=list(cleaned.reasons))


def raw_texts(job: Connection, table: sql.Identifier, ids: list[int]) -> list[Text]:
    """The fields of the `CLOSED` or `OPEN` tickets, then their messages. An open ticket has none."""
    fields = job.all(Text, sql.SQL(_SQL["fields"]).format(table=table), {"ids": ids, "fields": list(FIELDS)})
    return fields + job.all(Text, _SQL["messages"], {"ids": ids})


def packed(texts: Iterable[Mapping[str, object]]) -> str:
    """Give a ticket's texts as the JSON array in which they are stored."""
    without_nulls = [{name: value for name, value in text.items() if value is not None} for text in texts]
    return pydantic_core.to_json(without_nulls).decode()


class _OfTicket(Protocol):
    @property
    def chamado(self) -> int: ...


Row = TypeVar("Row", bound=_OfTicket)


def by_ticket(rows: Iterable[Row]) -> defaultdict[int, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.chamado].append(row)
    return grouped
