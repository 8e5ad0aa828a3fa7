"""The optional expiry of `bruto` and of the logs (LGPD arts. 15 and 16)."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from kb_assets.cleaning.suppression import author_spellings, keyed, spellings_in
from kb_assets.cleaning.verdict import MARKER
from kb_assets.db import erasure_list
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.db.roles import Role
from kb_assets.layers import conversations, people
from kb_assets.layers.erasure import forget_statistics
from kb_assets.layers.extraction import as_person, person_id
from kb_assets.layers.limpo import by_ticket
from kb_assets.layers.steps import Counts

_SQL = queries("retention")
_ERASURE = queries("erasure")
_BATCH = 250
_SHORTEST_ANCHOR = 4
_LONGEST_VALUE = 500


def cutoff(days: int) -> datetime:
    return datetime.now(UTC) - timedelta(days=days)


def expire(database: Database) -> Counts:
    settings, counts = database.settings, {"tickets_expired": 0, "log_rows_deleted": 0}
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE):
        if settings.bruto_days is not None:
            ids = [row.id for row in job.execute(_SQL["due"], {"before": cutoff(settings.bruto_days)})]
            counts["tickets_expired"] = len(ids)
            if ids:
                _expire_tickets(job, erasure_list.ensure_key(job, settings), ids)
        if (days := settings.conversations_last) is not None:
            counts |= {name: rows for name, rows in conversations.expire(job, cutoff(days)).items() if rows}
        if settings.log_days is not None:
            for statement in (
                "old_cleanings",
                "old_runs",
                "old_questions",
                "old_model_answers",
                "old_deliveries",
                "old_investigations",
            ):
                deleted = job.execute(_SQL[statement], {"before": cutoff(settings.log_days)})
                counts["log_rows_deleted"] += deleted.rowcount
    return counts


def _expire_tickets(job: Connection, key: bytes, ids: list[int]) -> None:
    authors = {person_id(row): author_spellings(as_person(row)).values() for row in people.everyone(job)}
    for start in range(0, len(ids), _BATCH):
        batch = {"ids": ids[start : start + _BATCH]}
        with job.transaction():
            raw = by_ticket(job.execute(_ERASURE["raw_texts"], batch))
            masked = {row[:3]: row.texto for row in job.execute(_SQL["masked_texts"], batch)}
            rows = []
            for ticket in job.execute(_ERASURE["traces"], batch).fetchall():
                values = {
                    v for row in raw[ticket.id] for v in masked_values(row.texto, masked.get(row[:3], ""))
                }
                found = {spelling for value in values for spelling in spellings_in(value[:_LONGEST_VALUE])}
                found.update(spelling for author in ticket.autores for spelling in authors.get(author, ()))
                rows.append((ticket.id, sorted(keyed(key, spelling) for spelling in found)))
            copy_rows(job, "controle.identificador", "chamado resumos", rows)
            job.execute(_SQL["expire"], batch)
    forget_statistics(job)


def masked_values(raw: str, masked: str) -> Iterator[str]:
    """What the markers stand for. Neighbours with too little text between them come as one."""
    first, *pieces = MARKER.split(masked)
    offset = len(first)
    for piece in pieces[:-1]:
        if len(piece) >= _SHORTEST_ANCHOR and (end := raw.find(piece, offset + 1)) >= 0:
            yield raw[offset:end]
            offset = end + len(piece)
    if pieces:
        yield raw[offset : len(raw) - len(pieces[-1])]
