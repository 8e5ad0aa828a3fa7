"""The one pass over the source. In one transaction it stages what changed and withdraws what must go."""

from dataclasses import dataclass, field
from datetime import datetime

from psycopg.types.json import Jsonb

from kb_assets.db import erasure_list
from kb_assets.db.queries import Connection, copy_rows, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.layers import erasure, people, withdrawal
from kb_assets.layers.attachments import Attachments
from kb_assets.layers.extraction import Extractor, Parcel, PersonRow, Seen, person_rows
from kb_assets.layers.origin import changes_since, language_for, origin_for
from kb_assets.layers.ranges import cut_ranges
from kb_assets.layers.reading import read_parcels
from kb_assets.layers.rules import ensure_version
from kb_assets.layers.steps import Counts
from kb_assets.layers.work import Work
from kb_assets.sources.location import DEMO
from kb_assets.sources.port import SourceOptions
from kb_assets.ticket import Refusal, Scope

_SQL = queries("intake")
_CONTROL = queries("control")
_OPEN = queries("open_tickets")
_TOO_FEW_TO_TELL = 3


@dataclass
class _Pass:
    """What is remembered of the lines read so far: a few bytes a ticket, never its text."""

    watermark: datetime | None
    people: set[PersonRow]
    lines: int = 0
    digests: dict[int, bytes] = field(default_factory=dict)
    in_doubt: set[int] = field(default_factory=set)
    first_refusal: str | None = None


def read_source(
    work: Work,
    source: str | None = None,
    allow_removals: bool = False,
    options: SourceOptions | None = None,
    changes_only: bool = False,
) -> Counts:
    """`changes_only` reads a database from its watermark on; only a whole pass can tell what is absent."""
    job, settings = work.job, work.database.settings
    with job.transaction(), work.database.connect(Role.JOB) as progress:
        version = ensure_version(job, work.rules)
        base = one(job, _CONTROL["base"])
        if not (origin := origin_for(base, source, options)):
            raise work.database.no_base()
        language = language_for(base, settings, origin.location)
        reader = origin.open(settings)
        since = changes_since(base, origin) if reader.knows_changes else None
        # Taken first, so that a change during the pass shows as one after it.
        mark = reader.mark(since) if since or not reader.knows_changes else None
        whole = not (changes_only and since)

        if base and base.fonte == DEMO and origin.location != DEMO:
            job.execute(_SQL["drop_the_demo"])
        erasure.reconcile(job, settings)
        suppression = erasure_list.in_force(job, erasure_list.checked_key(job, settings))
        known = frozenset(row.resumo for row in job.execute(_SQL["known_digests"]))
        scope = Scope(settings.timezone, settings.cutoff_date, settings.customers_only)
        job.execute(_SQL["begin_pass"])
        extractor = Extractor(scope, work.rules, version, known, suppression, Attachments.of(settings))
        state = _Pass(None if whole else base.marca_dagua, extractor.not_erased(person_rows(reader.people())))
        lines = reader.lines(None if whole else since)
        for parcel in read_parcels(extractor, lines, settings.workers):
            _note(job, state, parcel)
            progress.execute(
                _CONTROL["report_progress"], {"id": work.execution, "counts": Jsonb({"lines": state.lines})}
            )
        if not reader.knows_changes and reader.mark() != mark:
            raise KbError(
                "source_changed",
                f"{origin.location} was written while it was read; nothing was changed. Load it again.",
            )

        job.execute(_SQL["settle_doubts"], {"ids": list(state.in_doubt)})
        if whole:
            job.execute(_SQL["add_the_absent"])
        job.execute(_SQL["analyze_pass"])
        if not allow_removals:
            _refuse_another_history(job, state, origin.location, whole)
        counts = _reconcile(job, whole)
        job.execute(
            _SQL["save_base"],
            {
                "language": language,
                "location": origin.location,
                "options": Jsonb(origin.options.model_dump(mode="json", exclude_none=True)),
                "watermark": state.watermark,
                "mark": mark,
                "marked_since": since,
                "people": people.stage(job, state.people, whole),
                "whole": whole,
            },
        )
        if counts["changed"] or counts["removed"]:
            job.execute(_CONTROL["index_is_stale"])
        cut_ranges(job, settings.range_size)
    return {"lines": state.lines, "whole_source": int(whole), **counts}


def _note(job: Connection, state: _Pass, parcel: Parcel) -> None:
    found, met = parcel
    state.people |= met
    state.lines += len(found)
    tickets: list[tuple[object, ...]] = []
    refused: list[tuple[object, ...]] = []
    for line, seen in found:
        if isinstance(seen, Seen) and seen.id in state.digests:
            refused.append((line, "duplicate_id", None, seen.id))
            if state.digests[seen.id] != seen.digest:
                state.in_doubt.add(seen.id)
        elif isinstance(seen, Refusal):
            refused.append((line, seen.reason, seen.field, seen.ticket))
            state.first_refusal = state.first_refusal or f"on line {line}, {seen}"
            if seen.ticket is not None:
                state.in_doubt.add(seen.ticket)
        else:
            state.digests[seen.id] = seen.digest
            state.watermark = max(state.watermark or seen.changed_at, seen.changed_at)
            facts = (seen.id, seen.opened_at, seen.excluded, seen.digest, seen.size)
            tickets.append((*facts, *(seen.staged or (None, None)), *seen.complaint))
    copy_rows(job, "lido", "id aberto_em fora resumo tamanho chamado mensagens resumo_aberto aberto", tickets)
    copy_rows(job, "recusado", "linha motivo campo chamado", refused)


def _refuse_another_history(job: Connection, state: _Pass, location: str, whole: bool) -> None:
    if whole and not state.digests:
        cause = state.first_refusal or "it is empty"
        raise KbError(
            "no_tickets",
            f"{location} holds no valid ticket: {cause}. Nothing was changed; --allow-removals would accept it.",
        )
    base = one(job, _SQL["compare_with_base"])
    signs = {
        "lacks": base.missing,
        "has other tickets, opened on other days, under the ids of": base.strangers,
        "shows as not closed": base.reopened,
    }
    # One ticket of one may well be reopened; but a source that shares none with the base is another.
    if sum(signs.values()) > max(_TOO_FEW_TO_TELL, base.known / 2) or (
        whole and 1 < base.known == base.missing
    ):
        sign = max(signs, key=signs.__getitem__)
        raise KbError(
            "too_many_removals",
            f"{location} {sign} {signs[sign]} of the base's {base.known} tickets; nothing was changed. "
            "Load the whole history, or run `kb load` with --allow-removals.",
        )


def _reconcile(job: Connection, whole: bool) -> Counts:
    job.execute(_SQL["clear_quarantine"], {"whole": whole})
    job.execute(_SQL["save_quarantine"])
    gone = [row.id for row in job.execute(_SQL["left_scope"])]
    withdrawal.remove(job, gone)
    withdrawal.withdraw(job, [row.id for row in job.execute(_SQL["lost_text_or_customer"])])
    job.execute(_OPEN["drop_changed"])
    job.execute(_OPEN["extract_changed"])
    changed = job.execute(_SQL["stage_changed"]).rowcount
    job.execute(_SQL["record_tickets"])
    counts = {row.kind: row.tickets for row in job.execute(_SQL["count_pass"])}
    return {"changed": changed, "removed": len(gone), "in_scope": 0, **counts}
