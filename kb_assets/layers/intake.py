"""The one pass over the source. In one transaction it stages what changed and withdraws what must go."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import chain, islice

from psycopg.types.json import Jsonb

from kb_assets.db.queries import Connection, copy_rows, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.layers import withdrawal
from kb_assets.layers.extraction import Extractor, PersonRow, Seen
from kb_assets.layers.ranges import cut_ranges
from kb_assets.layers.rules import ensure_version
from kb_assets.layers.steps import Counts
from kb_assets.layers.work import Work
from kb_assets.settings import DEFAULT_LANGUAGE, Language, Settings
from kb_assets.sources.location import DEMO, locate, read_lines
from kb_assets.ticket import Refusal, Scope
from kb_assets.workers import map_in_order, worker_pool

_SQL = queries("intake")
_CONTROL = queries("control")
_PARCEL_BYTES = 1_000_000
_PARCEL_LINES = 2000
_PARCELS_WORTH_A_POOL = 4
_REMOVALS_ALWAYS_ALLOWED = 20

Lines = list[tuple[int, bytes | None]]
Parcel = tuple[list[tuple[int, Seen | Refusal]], set[PersonRow]]


@dataclass
class _Pass:
    """What is remembered of the lines read so far: a few bytes a ticket, never its text."""

    lines: int = 0
    first_seen: dict[int, tuple[str | None, str | None]] = field(default_factory=dict)
    in_doubt: set[int] = field(default_factory=set)
    people: set[PersonRow] = field(default_factory=set)
    watermark: datetime | None = None
    first_refusal: str | None = None


def language_for(connection: Connection, settings: Settings, location: str) -> Language:
    """The language of this load. Also refuses a load that would mix two bases."""
    base = one(connection, _CONTROL["base"])
    if location == DEMO:
        if base and base.fonte != DEMO:
            raise KbError("base_in_use", "This home holds a real base. Run the demo with another KB_HOME.")
        return "portuguese"
    if not base or base.fonte == DEMO:
        return settings.language or DEFAULT_LANGUAGE
    if settings.language not in (None, base.idioma):
        raise KbError(
            "language_is_fixed", f"This base is in {base.idioma}. Unset KB_LANGUAGE, or use another KB_HOME."
        )
    language: Language = base.idioma
    return language


def read_source(work: Work, source: str | None = None, allow_removals: bool = False) -> Counts:
    job, settings = work.job, work.database.settings
    base = one(job, _CONTROL["base"])
    if not (source or base):
        raise work.database.no_base()
    location = locate(source or base.fonte)
    language = language_for(job, settings, location)
    scope = Scope(settings.timezone, settings.cutoff_date, settings.customers_only)
    with job.transaction(), work.database.connect(Role.JOB) as progress:
        if base and base.fonte == DEMO and location != DEMO:
            job.execute(_SQL["drop_the_demo"])
        known = frozenset(row.resumo for row in job.execute(_SQL["known_digests"]))
        extractor = Extractor(scope, work.rules, ensure_version(job, work.rules), known)
        job.execute(_SQL["begin_pass"])
        state = _Pass()
        for parcel in _extract(extractor, read_lines(location), settings.workers):
            _note(job, state, parcel)
            progress.execute(
                _CONTROL["report_progress"], {"id": work.execution, "counts": Jsonb({"lines": state.lines})}
            )
        job.execute(_SQL["settle_doubts"], {"ids": list(state.in_doubt)})
        if not allow_removals:
            _refuse_another_history(job, state, location)
        counts = _reconcile(job)
        _save_base(job, state, location, language)
        if counts["changed"] or counts["removed"]:
            job.execute(_CONTROL["index_is_stale"])
        cut_ranges(job, settings.range_size)
    return {"lines": state.lines, **counts}


_extractor_of_worker: Extractor


def _adopt(extractor: Extractor) -> None:
    global _extractor_of_worker
    _extractor_of_worker = extractor


def _read_in_worker(lines: Lines) -> Parcel:
    return _extractor_of_worker.read(lines)


def _extract(
    extractor: Extractor, lines: Iterable[tuple[int, bytes | None]], workers: int
) -> Iterator[Parcel]:
    parcels = _parcels(lines)
    head = list(islice(parcels, _PARCELS_WORTH_A_POOL))
    if workers == 1 or len(head) < _PARCELS_WORTH_A_POOL:
        yield from map(extractor.read, chain(head, parcels))
        return
    with worker_pool(workers, partial(_adopt, extractor)) as pool:
        yield from map_in_order(pool, _read_in_worker, chain(head, parcels), ahead=2 * workers)


def _parcels(lines: Iterable[tuple[int, bytes | None]]) -> Iterator[Lines]:
    parcel: Lines = []
    size = 0
    for number, line in lines:
        parcel.append((number, line))
        size += len(line or b"")
        if size >= _PARCEL_BYTES or len(parcel) >= _PARCEL_LINES:
            yield parcel
            parcel, size = [], 0
    if parcel:
        yield parcel


def _note(job: Connection, state: _Pass, parcel: Parcel) -> None:
    found, people = parcel
    state.people |= people
    state.lines += len(found)
    tickets, refused = [], []
    for line, seen in found:
        if isinstance(seen, Seen) and seen.id in state.first_seen:
            # The first line stands, unless the two disagree on who may see the ticket.
            if state.first_seen[seen.id] != (seen.client, seen.excluded):
                state.in_doubt.add(seen.id)
            seen = Refusal("duplicate_id", ticket=seen.id)
        if isinstance(seen, Refusal):
            refused.append((line, seen.reason, seen.field, seen.ticket))
            state.first_refusal = state.first_refusal or f"on line {line}, {seen}"
            continue
        state.first_seen[seen.id] = (seen.client, seen.excluded)
        state.watermark = max(state.watermark or seen.changed_at, seen.changed_at)
        tickets.append((seen.id, seen.excluded, seen.digest, seen.size, *(seen.staged or (None, None))))
    copy_rows(job, "lido", "id fora resumo tamanho chamado mensagens", tickets)
    copy_rows(job, "controle.quarentena", "linha motivo campo chamado", refused)


def _refuse_another_history(job: Connection, state: _Pass, location: str) -> None:
    if not state.first_seen:
        cause = state.first_refusal or "it is empty"
        raise KbError("no_tickets", f"{location} holds no valid ticket: {cause}. Nothing was changed.")
    base = one(job, _SQL["count_missing"])
    if base.missing > max(_REMOVALS_ALWAYS_ALLOWED, base.known / 2):
        raise KbError(
            "too_many_removals",
            f"{location} lacks {base.missing} of the base's {base.known} tickets; nothing was changed. "
            "Load the whole history, or pass --allow-removals.",
        )


def _reconcile(job: Connection) -> Counts:
    job.execute(_SQL["add_the_absent"])
    gone = [row.id for row in job.execute(_SQL["left_scope"])]
    withdrawal.remove(job, gone)
    withdrawal.withdraw(job, [row.id for row in job.execute(_SQL["lost_text_or_customer"])])
    changed = job.execute(_SQL["stage_changed"]).rowcount
    job.execute(_SQL["record_tickets"])
    counts = {row.kind: row.tickets for row in job.execute(_SQL["count_pass"])}
    return {"changed": changed, "removed": len(gone), "in_scope": 0, **counts}


def _save_base(job: Connection, state: _Pass, location: str, language: Language) -> None:
    people = sorted(state.people, key=repr)
    copy_rows(job, "bruto.entrada_pessoa", "nome papel login email", people)
    job.execute(
        _SQL["save_base"],
        {
            "language": language,
            "location": location,
            "watermark": state.watermark,
            "people": str(hash64(repr(people))),
        },
    )
