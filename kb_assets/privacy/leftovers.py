"""The second search, after an erasure. It asks the catalog for the columns, so that no table is forgotten."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from psycopg import sql

from kb_assets.cleaning.suppression import Kind
from kb_assets.db import customers
from kb_assets.db.queries import Connection, queries
from kb_assets.layers.conversations import texts_in
from kb_assets.privacy.resemblance import Resemblance

_SQL = queries("leftovers")
_ERASURE = queries("erasure")


class Place(NamedTuple):
    ticket: int | None  # None where a row is about no one ticket, as in a conversation.
    column: str
    order: int | None  # A message's place in its thread.


def stored_texts(job: Connection, tickets: Sequence[int] | None = None) -> Iterator[tuple[Place, str]]:
    """Every text of the base, or all that the layers hold of `tickets`. Call it in a transaction."""
    for table in job.execute(_SQL["text_columns"]).fetchall():
        if tickets is not None and (not table.ticket or table.schema == "servico"):
            continue
        statement = sql.SQL(_SQL["texts"]).format(
            ticket=sql.Identifier(table.ticket) if table.ticket else sql.NULL,
            order=sql.Identifier("ordem") if table.has_order else sql.NULL,
            columns=sql.SQL(", ").join(map(sql.Identifier, table.columns)),
            table=sql.Identifier(table.schema, table.name),
        )
        with job.cursor("stored_texts") as rows:
            rows.itersize = 1000
            for ticket, order, *values in rows.execute(statement, {"ids": tickets}):
                for column, value in zip(table.columns, values, strict=True):
                    place = Place(ticket, f"{table.schema}.{table.name}.{column}", order or None)
                    yield from ((place, text) for text in texts_in(value) if text)


def find_leftovers(job: Connection, like: Resemblance | None, removed: Sequence[int]) -> list[dict[str, Any]]:
    """Where something still looks like the person, or belongs to a removed ticket. It gives no text."""
    found: dict[Place, set[Kind]] = defaultdict(set)
    for place, _ in stored_texts(job, removed) if removed else ():
        found[place].add(Kind.TICKET)
    if like:
        # A firm that shares the person's surname keeps its name, and so does its key.
        labels = customers.in_use(job) | {row.nome for row in job.execute(_ERASURE["key_names"])}
        seen: dict[int, tuple[Kind, ...]] = {}  # Each layer repeats most texts of the one before.
        for place, text in stored_texts(job):
            if (kinds := seen.get(hash(text))) is None:
                kinds = seen[hash(text)] = tuple(
                    like.kinds_in(text) - ({Kind.WORD} if text in labels else set())
                )
            for kind in kinds:
                found[place].add(Kind.NAME if kind is Kind.WORD else kind)
    return [
        {"ticket": place.ticket, "place": place.column, "message": place.order, "like": sorted(found[place])}
        for place in sorted(found, key=lambda at: (at.ticket is None, at.ticket, at.column, at.order or 0))
    ]
