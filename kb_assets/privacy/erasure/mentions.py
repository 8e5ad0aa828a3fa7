"""Where the people of an erasure list are in the base: as authors, in any layer's text, or as the customer."""

from collections.abc import Iterator
from typing import NamedTuple

from kb_assets.cleaning.suppression import Hit, Kind, Suppression
from kb_assets.db import customers
from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline.bruto import extracted, people
from kb_assets.pipeline.bruto.extraction import as_person, person_id
from kb_assets.pipeline.bruto.texts import by_ticket

_SQL = queries("erasure")
_BATCH = 200
_NOT_A_MENTION = (Kind.START, Kind.PART, Kind.NAMESAKE, Kind.TICKET)


class StoredText(NamedTuple):
    chamado: int
    camada: str
    campo: str
    ordem: int
    texto: str


class Traces(NamedTuple):
    """What ties a ticket to people, apart from its text."""

    id: int
    autores: list[int]
    resumos: list[int]  # The hashes that outlast an expired ticket's text.
    em_dia: bool  # Its later layers hold nothing that `bruto` does not.
    clientes: list[str | None]


Found = list[tuple[StoredText, list[Hit]]]


class Mention(NamedTuple):
    ticket: int
    is_author: bool
    raw: Found
    later: Found  # What the cleaner missed, in `limpo` and `pronto`.
    is_customer: bool


def raw_tickets(job: Connection, ids: list[int]) -> list[tuple[Traces, list[StoredText]]]:
    texts = by_ticket(job.all(StoredText, _SQL["raw_texts"], {"ids": ids}))
    return [(ticket, texts[ticket.id]) for ticket in job.all(Traces, _SQL["traces"], {"ids": ids})]


def customers_named(job: Connection, suppression: Suppression) -> dict[str, str]:
    """Map the stored name of each customer who is on the list to the one that an erasure gives it."""
    written = customers.written_names(job)
    renamed = ((stored, name, suppression.customer(name)) for stored, name in written.items())
    return {stored: new for stored, name, new in renamed if new and new != name}


def find_mentions(job: Connection, suppression: Suppression) -> Iterator[Mention]:
    """Yield the tickets by or about the people. Call it in a transaction, as it first extracts staged tickets."""
    extracted.promote(job, job.all(int, _SQL["mark_extracted"]))
    authors = {person_id(row): suppression.receipts_of(as_person(row)) for row in people.everyone(job)}
    listed = {entry.digest: entry for entry in suppression.entries if entry.kind not in _NOT_A_MENTION}
    named = customers_named(job, suppression)
    ids = job.all(int, _SQL["tickets"])
    for start in range(0, len(ids), _BATCH):
        for ticket, texts in raw_tickets(job, ids[start : start + _BATCH]):
            remembered = [listed[digest] for digest in ticket.resumos if digest in listed]
            authored = {receipt for author in ticket.autores for receipt in authors.get(author, ())}
            authored |= {entry.receipt for entry in remembered if entry.kind is Kind.AUTHOR}
            theirs = authored | {entry.receipt for entry in remembered}
            raw = _search(suppression, texts, theirs)
            theirs |= {hit.receipt for _, hits in raw for hit in hits}
            is_customer = not named.keys().isdisjoint(ticket.clientes)
            later: Found = []
            if theirs or not ticket.em_dia:
                cleaned = job.all(StoredText, _SQL["later_texts"], {"ids": [ticket.id]})
                later = _search(suppression, cleaned, theirs)
            if theirs or later or is_customer:
                yield Mention(ticket.id, bool(authored), raw, later, is_customer)


def _search(suppression: Suppression, rows: list[StoredText], theirs: set[str]) -> Found:
    hits = suppression.find_in_ticket([row.texto for row in rows], theirs)
    return [(row, found) for row, found in zip(rows, hits, strict=True) if found]
