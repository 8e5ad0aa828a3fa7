"""The second search, after an erasure. It asks the catalog for the columns, so that no table is forgotten.

It reports and never erases, since what resembles the person may be someone else.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from psycopg import sql

from kb_assets.cleaning.suppression import Kind
from kb_assets.db import customers, schema
from kb_assets.db.queries import Connection, queries
from kb_assets.privacy.erasure.conversations import texts_in
from kb_assets.privacy.erasure.resemblance import Resemblance

_SQL = queries("leftovers")
_ERASURE = queries("erasure")


class Place(NamedTuple):
    ticket: int | None  # None where a row is about no one ticket, as in a conversation.
    column: str
    order: int | None  # A message's place in its thread.


def stored_texts(job: Connection, tickets: Sequence[int] | None = None) -> Iterator[tuple[Place, str]]:
    """Yield every text of the base, or all that the layers hold of `tickets`. Call it in a transaction."""
    tables = job.all(tuple[str, str, list[str], str, bool], _SQL["text_columns"], {"schemas": schema.SCHEMAS})
    for layer, table, columns, ticket_column, has_order in tables:
        if tickets is not None and (not ticket_column or layer == "servico"):
            continue
        statement = sql.SQL(_SQL["texts"]).format(
            ticket=sql.Identifier(ticket_column) if ticket_column else sql.NULL,
            order=sql.Identifier("ordem") if has_order else sql.NULL,
            columns=sql.SQL(", ").join(map(sql.Identifier, columns)),
            table=sql.Identifier(layer, table),
        )
        rows = job.stream(tuple[int, int, *tuple[object, ...]], statement, {"ids": tickets})
        for ticket, order, *values in rows:
            for column, value in zip(columns, values, strict=True):
                place = Place(ticket, f"{layer}.{table}.{column}", order or None)
                yield from ((place, text) for text in texts_in(value) if text)


def find_leftovers(job: Connection, like: Resemblance | None, removed: Sequence[int]) -> list[dict[str, Any]]:
    """List the places, never the texts, that still look like the person or belong to a removed ticket."""
    found: dict[Place, set[Kind]] = defaultdict(set)
    for place, _ in stored_texts(job, removed) if removed else ():
        found[place].add(Kind.TICKET)
    if like:
        # A firm that shares the person's surname keeps its name, and so does its key.
        labels = customers.in_use(job) | set(job.all(str, _ERASURE["key_names"]))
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
