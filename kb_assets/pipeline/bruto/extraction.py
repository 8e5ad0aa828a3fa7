"""Turns source lines into rows for `bruto`. Secrets and erased people go here, before any write."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import pydantic_core

from kb_assets.cleaning.cleaner import NORMALISATION_NUMBER
from kb_assets.cleaning.engine.memory import remembering
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cleaning.extraction import extract, extract_thread
from kb_assets.cleaning.fields import FIELDS, LABELS, PROSE
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.suppression import REASON, Suppression
from kb_assets.hashing import hash64
from kb_assets.pipeline.bruto import reporters
from kb_assets.pipeline.bruto.attachments import Attached, Attachments
from kb_assets.pipeline.bruto.own_notes import Findings, Posted, without_notes
from kb_assets.pipeline.bruto.scope import Scope
from kb_assets.sources.column_map import ColumnMap
from kb_assets.sources.jsonl import parse_ticket
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.source import Line
from kb_assets.ticket import ATTACHMENT, Author, Ticket

PersonRow = tuple[str | None, str | None, str | None, str | None]  # Name, role, login and e-mail.


class Seen(NamedTuple):
    """A ticket found in the source. `staged` is its rows as JSON, if it is in scope and has changed."""

    id: int
    opened_at: datetime
    excluded: str | None
    digest: bytes
    size: int
    changed_at: datetime
    staged: tuple[str, str] | None
    complaint: tuple[bytes | None, str | None]  # An open ticket's digest, and its row if that is new.
    left_out_by: set[str]
    notes: Findings = Findings()
    reporter: int | None = None
    line: tuple[bytes, int] | None = None  # Its line's hash and seal, if an equal line needs no reading.


Batch = tuple[list[tuple[int, Seen | Refusal]], set[PersonRow]]


@dataclass(frozen=True)
class Extractor:
    scope: Scope
    rules: OperatorRules
    version: int
    known: frozenset[bytes] = frozenset()
    suppression: Suppression = field(default_factory=Suppression)
    attachments: Attachments = field(default_factory=Attachments)
    column_map: ColumnMap | None = None
    posted: Posted = field(default_factory=Posted)
    reporter_key: bytes = field(default=b"", repr=False)
    line_key: bytes = field(default=b"", repr=False)  # Without it no line is hashed.

    @remembering()
    def read(self, lines: Sequence[Line]) -> Batch:
        found: list[tuple[int, Seen | Refusal]] = []
        people: set[PersonRow] = set()
        for number, line in lines:
            ticket = parse_ticket(line, self.scope.timezone, self.column_map)
            if isinstance(ticket, Refusal):
                found.append((number, ticket))
                continue
            notes, ticket = self.posted.look_at(ticket), without_notes(ticket)
            seen = self.see(ticket, len(line) if isinstance(line, bytes) else 0)
            authors = person_rows(ticket.authors)
            # A file may change while its line does not, and a note is looked at in every pass.
            if (
                self.line_key
                and isinstance(line, bytes)
                and not (seen.excluded or ticket.files or notes.public)
            ):
                sealed = seal(
                    self.line_key, seen.digest, seen.reporter, map(person_id, self.not_erased(authors))
                )
                seen = seen._replace(line=(hash_line(self.line_key, line), sealed))
            found.append((number, seen._replace(notes=notes)))
            # People of tickets out of scope count too: a closed ticket may name them.
            if not self.suppression.has_ticket(ticket.id):
                people |= authors
        return found, self.not_erased(people)

    def not_erased(self, people: set[PersonRow]) -> set[PersonRow]:
        return {row for row in people if not self.suppression.receipts_of(as_person(row))}

    def see(self, ticket: Ticket, size: int) -> Seen:
        excluded = REASON if self.suppression.has_ticket(ticket.id) else self.scope.excludes(ticket)
        digest = digest_of(
            ticket, self.attachments.state(ticket.files) if ticket.files and not excluded else ""
        )
        staged = None if excluded or digest in self.known else self._rows(ticket)
        if staged and ticket.files:
            size = max(size, len(staged[1]))  # Later steps cut their batches by it.
        changed_at = max(ticket.updated_at or ticket.opened_at, ticket.closing_time)
        is_open = excluded != REASON and self.scope.is_open(ticket)
        complaint = self._complaint(ticket.complaint()) if is_open else (None, None)
        left_out_by = self.scope.leaves_out(ticket)
        seen = Seen(
            ticket.id, ticket.opened_at, excluded, digest, size, changed_at, staged, complaint, left_out_by
        )
        return seen._replace(reporter=self._reporter(ticket)) if is_open or not excluded else seen

    def _reporter(self, ticket: Ticket) -> int | None:
        """A robot passes on what many people say, so it is nobody's account."""
        author = ticket.reporter
        rows = self.not_erased(person_rows([author])) if author and author.role != "system" else ()
        return next((reporters.hashed(self.reporter_key, as_person(row)) for row in rows), None)

    def _complaint(self, ticket: Ticket) -> tuple[bytes, str | None]:
        digest = digest_of(ticket)
        return digest, None if digest in self.known else self._rows(ticket)[0]

    def _texts(self, ticket: Ticket, attached: list[Attached]) -> list[Cleaned]:
        """Extract the fields, the messages and the attachments, in that order."""
        written = [getattr(ticket, name) or "" for name in PROSE.values()]
        written += [message.text for message in ticket.messages]
        texts = extract_thread(written, self.rules, attached=[each.text for each in attached if each.text])
        labels = [extract(getattr(ticket, name) or "", self.rules) for name in LABELS.values()]
        authors = map(as_person, person_rows(ticket.authors))
        return self.suppression.apply([*texts[: len(PROSE)], *labels, *texts[len(PROSE) :]], authors)

    def _rows(self, ticket: Ticket) -> tuple[str, str]:
        attached = self.attachments.read(ticket.files, self.rules)
        texts = iter(self._texts(ticket, attached))
        fields = {column: next(texts) for column in FIELDS}
        messages: list[dict[str, Any]] = []
        for order, message in enumerate(ticket.messages, 1):
            text = next(texts)
            messages.append(
                {
                    "chamado": ticket.id,
                    "id": message.id,
                    "ordem": order,
                    "criada_em": message.created_at,
                    "interna": bool(message.internal),
                    "solucao": False if message.refused else message.solution or None,
                    "papel": message.author and message.author.role,
                    "solicitante": _same_person(message.author, ticket.author),
                    "acao": text.action,
                    "motivos": text.reasons,
                    "texto": text.text,
                }
            )
        outcomes = []
        for each in attached:
            if each.text:
                messages.append(_attachment_row(ticket.id, len(messages) + 1, each, next(texts)))
            outcomes.append([each.outcome, len(messages) if each.text else None])
        public = [text.text for text in fields.values()] + [m["texto"] for m in messages if not m["interna"]]
        row: dict[str, Any] = {
            **{column: fields[column].text for column in PROSE},
            **{column: fields[column].text or None for column in LABELS},
            "id": ticket.id,
            "cliente": self.suppression.customer(ticket.client),
            "aberto_em": ticket.opened_at,
            "fechado_em": ticket.closing_time,
            "extracao": {
                column: [text.action, text.reasons]
                for column, text in fields.items()
                if text.reasons and (text.text or text.action is Action.HELD)
            },
            "ligacoes": [[link.to, link.kind] for link in ticket.links],
            "autores": sorted(map(person_id, self.not_erased(person_rows(ticket.authors)))),
            "partes": [hash64(text) for text in public if text],
            "regras": self.version,
        }
        if outcomes:
            row["anexos"] = outcomes
        return pydantic_core.to_json(row).decode(), pydantic_core.to_json(messages).decode()


def _attachment_row(ticket: int, order: int, attached: Attached, text: Cleaned) -> dict[str, Any]:
    """Make a file's text one more row of the thread, so that every later step covers it as it does a message."""
    return {
        "chamado": ticket,
        "ordem": order,
        "criada_em": attached.attachment.created_at,
        "interna": bool(attached.attachment.internal),
        "papel": ATTACHMENT,
        "solicitante": False,
        "acao": text.action,
        "motivos": text.reasons,
        "texto": text.text,
    }


def digest_of(ticket: Ticket, files: str = "") -> bytes:
    return ticket.digest(salt=f"{NORMALISATION_NUMBER}{files and ' '}{files}")


def hash_line(key: bytes, line: bytes) -> bytes:
    return hashlib.sha256(key + line).digest()[:16]


def seal(key: bytes, digest: bytes, reporter: int | None, authors: Iterable[int]) -> int:
    return hash64(f"{key.hex()} {NORMALISATION_NUMBER} {digest.hex()} {reporter} {sorted(authors)}")


def person_rows(authors: Iterable[Author]) -> set[PersonRow]:
    return {(a.name, a.role, a.login, a.email) for a in authors if a.name or a.login or a.email}


def as_person(row: PersonRow) -> Person:
    name, role, login, email = row
    return Person(name or "", role or "", email, login)


def person_id(person: PersonRow) -> int:
    return hash64(repr(tuple(person)))


def _same_person(one: Author | None, other: Author | None) -> bool:
    if one is None or other is None:
        return False
    pairs = ((one.login, other.login), (one.email, other.email), (one.name, other.name))
    return next((mine.casefold() == theirs.casefold() for mine, theirs in pairs if mine and theirs), False)
