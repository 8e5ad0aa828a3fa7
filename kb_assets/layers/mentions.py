"""Where the people of an erasure list are in the base: as authors, in any layer's text, or as the customer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kb_assets.cleaning.suppression import Hit, Kind, Suppression
from kb_assets.db import customers
from kb_assets.db.queries import Connection, queries
from kb_assets.layers import bruto, people
from kb_assets.layers.extraction import as_person, person_id
from kb_assets.layers.limpo import by_ticket

_SQL = queries("erasure")
_BATCH = 200
_NOT_A_MENTION = (Kind.START, Kind.PART, Kind.NAMESAKE, Kind.TICKET)

Found = list[tuple[Any, list[Hit]]]  # Rows of text, each with its hits.


@dataclass(frozen=True)
class Mention:
    ticket: int
    is_author: bool
    raw: Found
    later: Found  # What the cleaner missed, in `limpo` and `pronto`.
    is_customer: bool


def customers_named(job: Connection, suppression: Suppression) -> dict[str, str]:
    """The customers who are on the list: what each is stored as, and what an erasure makes of it."""
    written = customers.written_names(job)
    renamed = ((stored, name, suppression.customer(name)) for stored, name in written.items())
    return {stored: new for stored, name, new in renamed if new and new != name}


def find_mentions(job: Connection, suppression: Suppression) -> Iterator[Mention]:
    """Call it in a transaction: it first moves staged tickets into `bruto`, to have one place fewer to look."""
    bruto.promote(job, [row.id for row in job.execute(_SQL["staged"])])
    authors = {person_id(row): suppression.receipts_of(as_person(row)) for row in people.everyone(job)}
    listed = {entry.digest: entry for entry in suppression.entries if entry.kind not in _NOT_A_MENTION}
    named = customers_named(job, suppression)
    ids = [row.id for row in job.execute(_SQL["tickets"])]
    for start in range(0, len(ids), _BATCH):
        batch = {"ids": ids[start : start + _BATCH]}
        raw_texts = by_ticket(job.execute(_SQL["raw_texts"], batch))
        for ticket in job.execute(_SQL["traces"], batch).fetchall():
            # An expired ticket is known by the hashes that outlast its text.
            remembered = [listed[digest] for digest in ticket.resumos if digest in listed]
            authored = {receipt for author in ticket.autores for receipt in authors.get(author, ())}
            authored |= {entry.receipt for entry in remembered if entry.kind is Kind.AUTHOR}
            theirs = authored | {entry.receipt for entry in remembered}
            raw = _search(suppression, raw_texts[ticket.id], theirs)
            theirs |= {hit.receipt for _, hits in raw for hit in hits}
            is_customer = not named.keys().isdisjoint(ticket.clientes)
            later: Found = []
            if theirs or not ticket.em_dia:
                later = _search(
                    suppression, job.execute(_SQL["later_texts"], {"ids": [ticket.id]}).fetchall(), theirs
                )
            if theirs or later or is_customer:
                yield Mention(ticket.id, bool(authored), raw, later, is_customer)


def _search(suppression: Suppression, rows: list[Any], theirs: set[str]) -> Found:
    hits = suppression.find_in_ticket([row.texto for row in rows], theirs)
    return [(row, found) for row, found in zip(rows, hits, strict=True) if found]
