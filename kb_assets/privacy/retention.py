"""The expiry of `bruto`, conversations and logs (LGPD arts. 15 and 16)."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.suppression import author_spellings, keyed, spellings_in
from kb_assets.db import conversation_term, erasure_list, requests
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.db.roles import Role
from kb_assets.pipeline.bruto import people
from kb_assets.pipeline.bruto.extraction import as_person, person_id
from kb_assets.pipeline.step import Counts
from kb_assets.privacy.erasure import copies
from kb_assets.privacy.erasure.mentions import raw_tickets
from kb_assets.privacy.erasure.removal import forget_statistics

_SQL = queries("retention")
_ACTIVITY = queries("activity")
_LOGS = ("cleanings", "runs", "questions", "model_answers", "deliveries", "investigations", "corrections")
_BATCH = 250
_SHORTEST_ANCHOR = 4
_LONGEST_VALUE = 500


def cutoff(days: int) -> datetime:
    return datetime.now(UTC) - timedelta(days=days)


def expire(database: Database) -> Counts:
    settings, counts = database.settings, {"tickets_expired": 0, "log_rows_deleted": 0}
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE):
        job.execute(queries("listing")["forget_old"])
        job.execute(queries("sessions")["drop_expired"])
        requests.expire(job)
        copies.expire(settings)
        if settings.bruto_days is not None:
            ids = job.all(int, _SQL["due"], {"before": cutoff(settings.bruto_days)})
            counts["tickets_expired"] = len(ids)
            if ids:
                _expire_tickets(job, erasure_list.ensure_key(job, settings), ids)
        conversation_term.note_settings(job, settings)
        if (days := conversation_term.days(job, settings)) is not None:
            old = job.one(dict[str, int], _SQL["old_conversations"], {"before": cutoff(days)})
            counts |= {f"{kind}_deleted": deleted for kind, deleted in old.items() if deleted}
        if settings.log_days is not None:
            before = {"before": cutoff(settings.log_days)}
            counts["log_rows_deleted"] = sum(
                job.execute(_SQL[f"old_{log}"], before).rowcount for log in _LOGS
            )
        counts["activity_rows_deleted"] = _expire_activity(job, cutoff(settings.activity_lasts))
    return counts


def _expire_activity(job: Connection, before: datetime) -> int:
    kinds = ("entries", "requests", "report", "keys")
    return sum(job.execute(_ACTIVITY[f"old_{kind}"], {"before": before}).rowcount for kind in kinds)


def _expire_tickets(job: Connection, key: bytes, ids: list[int]) -> None:
    authors = {person_id(row): author_spellings(as_person(row)).values() for row in people.everyone(job)}
    for start in range(0, len(ids), _BATCH):
        batch = {"ids": ids[start : start + _BATCH]}
        with job.transaction():
            masked_texts = job.all(tuple[int, str, int, str], _SQL["masked_texts"], batch)
            masked = {(ticket, field, order): text for ticket, field, order, text in masked_texts}
            rows = []
            for ticket, texts in raw_tickets(job, batch["ids"]):
                pairs = ((row.texto, masked.get((ticket.id, row.campo, row.ordem), "")) for row in texts)
                values = {value for pair in pairs for value in masked_values(*pair)}
                found = {spelling for value in values for spelling in spellings_in(value[:_LONGEST_VALUE])}
                found.update(spelling for author in ticket.autores for spelling in authors.get(author, ()))
                rows.append((ticket.id, sorted(keyed(key, spelling) for spelling in found)))
            copy_rows(job, "controle.identificador", "chamado resumos", rows)
            job.execute(_SQL["expire"], batch)
    forget_statistics(job)


def masked_values(raw: str, masked: str) -> Iterator[str]:
    """Yield what the markers stand for. Neighbours with too little text between them come as one."""
    first, *pieces = MARKER.split(masked)
    offset = len(first)
    for piece in pieces[:-1]:
        if len(piece) >= _SHORTEST_ANCHOR and (end := raw.find(piece, offset + 1)) >= 0:
            yield raw[offset:end]
            offset = end + len(piece)
    if pieces:
        yield raw[offset : len(raw) - len(pieces[-1])]
