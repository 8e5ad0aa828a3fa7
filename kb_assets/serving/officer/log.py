"""The log as the officer reads it. Of a ticket it gives the id and the key, and nothing else."""

import csv
import io
import re
import tomllib
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from kb_assets.db import activity
from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.search.searcher import Searcher
from kb_assets.ticket import MAX_LABEL_CHARACTERS, id_for, tidy

_SQL = queries("activity")
WORDS = tomllib.loads(Path(__file__).with_name("log_words.toml").read_text(encoding="utf-8"))
LABELS: dict[str, str] = {code: label for kind in WORDS["actions"].values() for code, label in kind.items()}
MOST_DOWNLOADED = 50_000
_UUID_AFTER_ITS_START = re.compile(r"(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")


class Wanted(BaseModel):
    person: str = Field("", max_length=MAX_LABEL_CHARACTERS, description="A key's name, or a system login.")
    ticket: str = Field("", max_length=MAX_LABEL_CHARACTERS, description="A ticket's id or key.")
    action: str = Field("", description="An action, or a kind of action.", examples=["case.read", "reading"])
    since: date | None = Field(None, description="The first day, in KB_TIMEZONE.")
    until: date | None = Field(None, description="The last day.")

    _tidy = field_validator("person", "ticket")(tidy)

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.action and self.action not in (*LABELS, *WORDS["kinds"]):
            raise ValueError("`action` is none of those that /v1/privacy/log/filters lists")
        if self.since and self.until and self.since > self.until:
            raise ValueError("`since` is after `until`")
        return self


class _Row(NamedTuple):
    id: int
    feito_em: datetime
    por: str
    papel: str
    acao: str
    chamados: list[int]
    assunto: str | None
    cliente: str | None


@dataclass(frozen=True)
class LoggedTicket:
    ticket: int
    key: str | None


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    by: str
    role: str
    role_text: str
    action: str
    action_text: str
    tickets: list[LoggedTicket]  # Those that were asked for come first.
    subject: str | None
    detail: str


@dataclass(frozen=True)
class ActionKind:
    kind: str
    text: str
    actions: dict[str, str]


@dataclass(frozen=True)
class LogFilters:
    people: list[str]
    kinds: list[ActionKind]
    timezone: str
    days_kept: int


def filters(staff: Searcher) -> LogFilters:
    kinds = [ActionKind(kind, text, WORDS["actions"][kind]) for kind, text in WORDS["kinds"].items()]
    settings = staff.settings
    return LogFilters(
        staff.service.all(str, _SQL["people"]), kinds, settings.timezone.key, settings.activity_lasts
    )


def entries(staff: Searcher, wanted: Wanted, limit: int, before: int | None = None) -> list[Entry]:
    """Give the newest entries that match, or those that follow the entry `before`."""
    zone, named = staff.settings.timezone, _tickets_named(staff, wanted.ticket) if wanted.ticket else []
    conditions = {
        "person": wanted.person or None,
        "tickets": named or None,
        "actions": list(WORDS["actions"].get(wanted.action, [wanted.action])) if wanted.action else None,
        "since": wanted.since and datetime.combine(wanted.since, time.min, zone),
        "until": wanted.until and datetime.combine(wanted.until, time.max, zone),
    }
    rows = staff.service.all(_Row, _SQL["entries"], {**conditions, "before": before, "limit": limit})
    tickets = _with_keys(staff, list({ticket for row in rows for ticket in row.chamados}))
    return [
        Entry(
            id=row.id,
            at=row.feito_em.astimezone(zone),
            by=row.por,
            role=row.papel,
            role_text=WORDS["roles"].get(row.papel, ""),
            action=row.acao,
            action_text=LABELS.get(row.acao, WORDS["unknown_action"]),
            tickets=[tickets[each] for each in sorted(row.chamados, key=lambda each: each not in named)],
            subject=row.assunto,
            detail=_detail(row),
        )
        for row in rows
    ]


def download(staff: Searcher, who: activity.Actor, wanted: Wanted) -> bytes:
    """Write the entries as a spreadsheet in Brazil opens them: with semicolons, and a mark of the encoding."""
    found = entries(staff, wanted, MOST_DOWNLOADED + 1)
    if len(found) > MOST_DOWNLOADED:
        raise KbError("too_large", f"A download may have {MOST_DOWNLOADED:,} entries. Ask for fewer days.")
    file = io.StringIO()
    writer = csv.writer(file, delimiter=";", quoting=csv.QUOTE_ALL)
    writer.writerow(WORDS["columns"])
    for entry in found:
        # Without the sign, a spreadsheet would round a long id, and take MAR-12 for a date.
        tickets = " ".join(f"#{each.key or each.ticket}" for each in entry.tickets)
        words = (_as_text(entry.by), entry.role_text, entry.action_text, tickets, _as_text(entry.detail))
        writer.writerow((f"{entry.at:%d/%m/%Y %H:%M:%S}", *words))
    activity.record(staff.service, who, "log.download")
    return file.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from reading a cell as a formula or a number."""
    return cell if not cell or cell[0].isalpha() else f"'{cell}"


def _tickets_named(staff: Searcher, typed: str) -> list[int]:
    key = {"key": typed.removeprefix("#").strip()}
    served = staff.reader.all(int, _SQL["served_with_key"], key)
    return [id_for(key["key"]), *served, *staff.service.all(int, _SQL["withdrawn_with_key"], key)]


def _with_keys(staff: Searcher, ids: list[int]) -> dict[int, LoggedTicket]:
    keys = dict(staff.service.all(tuple[int, str | None], _SQL["withdrawn_keys"], {"ids": ids}))
    keys.update(staff.reader.all(tuple[int, str | None], _SQL["served_keys"], {"ids": ids}))
    return {ticket: LoggedTicket(ticket, keys.get(ticket)) for ticket in ids}


def _detail(row: _Row) -> str:
    noun = WORDS["subjects"].get(row.acao.partition(".")[0])
    # A provider may name its groups by UUID, which must be shown whole.
    name = row.assunto if row.acao.startswith("group.") else _UUID_AFTER_ITS_START.sub("", row.assunto or "")
    parts = (noun and name and f"{noun} {name}", row.cliente and f"Cliente {row.cliente}")
    return " · ".join(filter(None, parts))
