"""The officer's queue: the tickets that the audit holds or that staff reported. It has no ticket text."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from typing import Literal, NamedTuple
from uuid import UUID

from kb_assets.db import requests
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.requests import Request
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.search.shown.links import link_to
from kb_assets.serving.keys import Caller
from kb_assets.settings import Settings

WORDS = tomllib.loads((files(__package__) / "held_words.toml").read_text(encoding="utf-8"))
_SQL = queries("held")


class _Finding(NamedTuple):
    chamado: int
    desde: datetime
    campo: str | None
    ordem: int | None
    detector: str | None  # None for a report.
    forma: str | None
    por: str | None
    tipo: str | None
    interna: bool | None
    criada_em: datetime | None
    anexo: int | None

    @property
    def place(self) -> str | None:
        """Count as the helpdesk shows: after the opening, internal notes too, and attachments apart."""
        if self.anexo:
            return f"{self.anexo}º anexo"
        if self.ordem:
            return f"{self.ordem}ª mensagem{' (nota interna)' if self.interna else ''}"
        return self.campo and WORDS["fields"].get(self.campo, WORDS["unknown_field"])


@dataclass(frozen=True)
class Suspicion:
    detector: str
    looks_for: str
    shape: str
    place: str | None
    written_at: datetime | None  # Of the message or the attachment.
    at: datetime


@dataclass(frozen=True)
class Report:
    by: str | None  # None when a restore had only the home's journal.
    kind: str | None
    seen: str | None  # The kind, in Portuguese.
    place: str | None
    written_at: datetime | None
    at: datetime


@dataclass(frozen=True)
class _Row:
    ticket: int
    key: str | None
    state: Literal["closed", "open", "absent"]
    held_since: datetime
    range_barred: bool


@dataclass(frozen=True)
class Held(_Row):
    url: str | None
    reports: list[Report]
    suspicions: list[Suspicion]
    version: str  # It changes with the reports and the suspicions.
    request: Request | None  # The decision that waits, or that failed.


@dataclass(frozen=True)
class Queue:
    total: int
    reported: int
    tickets: list[Held]


def queue(service: Connection, settings: Settings, limit: int, offset: int) -> Queue:
    rows = service.all(_Row, _SQL["page"], {"limit": limit, "offset": offset})
    ids, findings = [row.ticket for row in rows], defaultdict(list)
    for each in service.all(_Finding, _SQL["findings"], {"ids": ids}):
        findings[each.chamado].append(each)
    decisions = _last_decisions(service, ids)
    tickets = [
        Held(
            **vars(row),
            url=link_to(settings, row.ticket, row.key),
            reports=[_report(each) for each in findings[row.ticket] if not each.detector],
            suspicions=[_suspicion(each) for each in findings[row.ticket] if each.detector],
            version=_version(findings[row.ticket]),
            request=decisions.get(row.ticket),
        )
        for row in rows
    ]
    return Queue(*service.one(tuple[int, int], _SQL["totals"]), tickets)


def decide(
    service: Connection, caller: Caller, ticket: int, kind: str, version: str | None = None
) -> Request:
    """Ask the pipeline to carry out a decision. While one waits, the same again gives that request."""
    with holding(service, Lock.HELD, str(ticket)):
        earlier = _last_decisions(service, [ticket]).get(ticket)
        if earlier and earlier.state == "waiting":
            if earlier.kind == kind:
                return earlier
            raise KbError("decision_waiting", "Another decision on that ticket waits for the pipeline.")
        if not (findings := service.all(_Finding, _SQL["findings"], {"ids": [ticket]})):
            raise KbError("not_found", "That ticket is not held.")
        if version not in (None, _version(findings)):
            raise KbError("held_changed", "The ticket's reports or suspicions have changed. Read them again.")
        return requests.submit(service, caller, kind, ticket)


def _last_decisions(service: Connection, ids: list[int]) -> dict[int, Request]:
    latest = service.all(tuple[int, UUID], _SQL["last_decisions"], {"ids": ids})
    return {ticket: requests.read(service, request) for ticket, request in latest}


def _version(findings: list[_Finding]) -> str:
    return f"{hash64(repr(sorted(each.desde.timestamp() for each in findings))) % 2**64:016x}"


def _report(found: _Finding) -> Report:
    seen = WORDS["kinds"].get(found.tipo)
    return Report(found.por, found.tipo, seen, found.place, found.criada_em, found.desde)


def _suspicion(found: _Finding) -> Suspicion:
    looks_for = WORDS["detectors"].get(found.detector, WORDS["unknown_detector"])
    return Suspicion(
        found.detector or "", looks_for, found.forma or "", found.place, found.criada_em, found.desde
    )
