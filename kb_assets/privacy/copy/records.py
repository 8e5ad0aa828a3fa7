"""The tickets, conversations and new cases that are about one person, and which of their texts the person wrote."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from more_itertools import chunked

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.name_words import PARTICLES
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.suppression import TOKEN, Kind, Suppression
from kb_assets.db.queries import Connection, queries
from kb_assets.pipeline.bruto import people
from kb_assets.pipeline.bruto.extraction import as_person, person_id
from kb_assets.pipeline.bruto.texts import CLOSED, MESSAGE, OPEN, Text, by_ticket, raw_texts
from kb_assets.pipeline.limpo.masking import masked_texts
from kb_assets.privacy.copy.excerpts import CONTACTS, Piece, Record
from kb_assets.privacy.erasure import conversations, whatsapp
from kb_assets.privacy.erasure.mentions import find_mentions
from kb_assets.privacy.erasure.requests import names_of
from kb_assets.ticket import ATTACHMENT

_SQL = queries("subjects")
_BATCH = 200
_FIELDS = {
    "titulo": "Título",
    "assunto": "Assunto",
    "descricao": "Descrição",
    "descricao_original": "Descrição original",
}
_CORRECTION = "Solução corrigida"
_PARTS = frozenset({Kind.PART, Kind.WORD})
_NAMES = _PARTS | {Kind.NAME, Kind.LOGIN}


class _Ticket(NamedTuple):
    id: int
    customer: str | None
    opened_at: datetime | None
    authors: list[int]
    is_expired: bool
    is_held: bool
    is_sensitive: bool


class _Correction(NamedTuple):
    chamado: int
    texto: str
    feita_em: datetime
    retida: bool


class _Said(NamedTuple):
    conversation: str
    new_case: str
    customer: str
    at: datetime
    text: str


class Finder:
    """Finds one person's records. Use it in a transaction that holds the base's lock."""

    def __init__(self, job: Connection, person: Suppression, entries: Sequence[Person], names: Sequence[str]):
        self._job, self._person, self._entries = job, person, set(entries)
        self._directory = {person_id(row): as_person(row) for row in people.everyone(job)}
        self._words = {word for name in (*names, *(row.name for row in entries)) for word in _words(name)}
        self._has_namesake = any(entry.kind is Kind.NAMESAKE for entry in person.entries)

    def records(self, vouched: Collection[int]) -> tuple[list[Record], list[Record]]:
        """Give their records, and those that may be about someone else or belong to another customer."""
        found = [*self._tickets(vouched), *self._conversations()]
        # Their customers are those they wrote for; failing that, those who hold a contact of theirs.
        sure = [each for each in found if each.took_part] or list(filter(self._has_contact, found))
        customers = {each.customer for each in sure}
        if not sure and len({each.customer for each in found}) == 1:
            customers = {found[0].customer}
        theirs: list[Record] = []
        doubtful: list[Record] = []
        for each in found:
            is_about_them = each.customer in customers and (not self._has_namesake or self._has_contact(each))
            (theirs if each.took_part or each.ticket in vouched or is_about_them else doubtful).append(each)
        return theirs, doubtful

    def _has_contact(self, record: Record) -> bool:
        return any(hit.kind in CONTACTS for each in record.pieces for hit in self._person.find(each.text))

    def _tickets(self, vouched: Collection[int]) -> Iterator[Record]:
        job = self._job
        authored = {each.ticket: each.is_author for each in find_mentions(job, self._person)}
        tickets = job.all(_Ticket, _SQL["tickets"], {"ids": [*authored, *vouched]})
        for batch in chunked(tickets, _BATCH):
            ids = [each.id for each in batch]
            expired = masked_texts(job, [each.id for each in batch if each.is_expired])
            # A closed ticket's messages come with either table.
            fields = [text for text in raw_texts(job, OPEN, ids) if text.campo != MESSAGE]
            texts, keys = by_ticket([*fields, *raw_texts(job, CLOSED, ids), *expired]), names_of(job, ids)
            corrections = by_ticket(job.all(_Correction, _SQL["corrections"], {"ids": ids}))
            for ticket in batch:
                record = self._of_ticket(ticket, texts[ticket.id], keys.get(ticket.id, str(ticket.id)))
                record.pieces.extend(
                    Piece(_CORRECTION, each.feita_em, each.texto, is_guarded=True, is_held=each.retida)
                    for each in corrections[ticket.id]
                )
                # Only hashes say who wrote in an expired ticket.
                yield (
                    replace(record, took_part=authored.get(ticket.id, False)) if ticket.is_expired else record
                )

    def _of_ticket(self, ticket: _Ticket, texts: list[Text], key: str) -> Record:
        authors = [self._directory[each] for each in ticket.authors if each in self._directory]
        own = {each.role for each in authors if each in self._entries}
        others = [each for each in authors if each not in self._entries]
        wrote = _written(texts, own, {each.role for each in others})
        pieces = [
            Piece(
                _label(text),
                text.criada_em,
                text.texto,
                is_theirs=text.ordem in wrote,
                is_guarded=bool(text.interna)
                or text.papel == ATTACHMENT
                or (ticket.is_sensitive and (text.ordem not in wrote or "agent" in own)),
                may_be_theirs=text.campo == MESSAGE and (text.papel or "") in own,
            )
            for text in sorted(texts, key=lambda text: (text.ordem, text.campo != "titulo"))
            if text.texto and (text.campo == MESSAGE or text.campo in _FIELDS)
        ]
        shared = max((len(self._words & _words(each.name)) for each in others), default=0)
        return Record(
            f"Chamado {key}",
            ticket.opened_at,
            ticket.customer,
            pieces,
            ticket.id,
            took_part=bool(own),
            is_expired=ticket.is_expired,
            is_held=ticket.is_held,
            doubted=_NAMES if shared > 1 else _PARTS if shared else frozenset(),
        )

    def _conversations(self) -> Iterator[Record]:
        """A conversation is the person's if it came from their WhatsApp, or is named after a contact of theirs."""
        sender = whatsapp.held_of(self._job, self._person)
        for address, customer, since in sender.mappings:
            pieces = [Piece("Remetente associado a um cliente", since, address, is_theirs=True)]
            yield Record("Cadastro no WhatsApp", since, customer, pieces, took_part=True)
        grouped = defaultdict(list)
        names = [*conversations.naming(self._job, self._person), *sender.conversations]
        for said in self._job.all(_Said, _SQL["customers_words"], {"names": names}):
            grouped[said.conversation, said.new_case].append(said)
        for (name, new_case), texts in grouped.items():
            label = "Campo preenchido" if new_case else "Mensagem"
            is_named = any(hit.kind in CONTACTS for hit in self._person.find(name))
            took_part = is_named or name in sender.conversations
            pieces = [Piece(label, each.at, each.text, is_theirs=took_part) for each in texts]
            if took_part or any(self._person.find(each.text) for each in pieces):
                title = "Chamado novo, pedido pelo chat" if new_case else "Conversa no chat"
                yield Record(title, texts[0].at, texts[0].customer, pieces, took_part=took_part)


def _written(texts: list[Text], own: set[str], others: set[str]) -> set[int]:
    """Give the places of the texts that the person surely wrote. The ticket's own fields are at 0.

    `bruto` keeps a message's role and whether the requester wrote it, but not its author. So this
    goes by the roles of the ticket's authors.
    """
    by_requester = {t.ordem: t.solicitante for t in texts if t.campo == MESSAGE and (t.papel or "") in own}
    if own and all(by_requester.values()):  # They are an author, so they are the requester.
        return {0, *by_requester}
    is_one_person = own.isdisjoint(others) and not any(by_requester.values())
    return set(by_requester) if is_one_person and "" not in own else set()


def _label(text: Text) -> str:
    if text.campo != MESSAGE:
        return _FIELDS[text.campo]
    return "Anexo" if text.papel == ATTACHMENT else "Nota interna" if text.interna else "Mensagem"


def _words(name: str) -> set[str]:
    return {word for word in TOKEN.findall(fold(name)) if len(word) > 1} - PARTICLES
