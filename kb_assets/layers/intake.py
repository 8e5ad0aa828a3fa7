"""The one pass over the source. In one transaction it stages what changed and withdraws what must go."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from psycopg.types.json import Jsonb

from kb_assets.db import customers, erasure_list, revocations
from kb_assets.db.queries import Connection, copy_rows, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.layers import erasure, people, source_guard, withdrawal
from kb_assets.layers.attachments import Attachments
from kb_assets.layers.extraction import Extractor, Parcel, PersonRow, Seen, person_rows
from kb_assets.layers.origin import changes_since, language_for, origin_for
from kb_assets.layers.ranges import cut_ranges
from kb_assets.layers.reading import read_parcels
from kb_assets.layers.rules import ensure_version
from kb_assets.layers.scope import scope_changed, scope_for
from kb_assets.layers.steps import Counts
from kb_assets.layers.work import Work
from kb_assets.sources.location import DEMO
from kb_assets.sources.port import Line, SourceOptions
from kb_assets.sources.refusal import Refusal

_SQL = queries("intake")
_CONTROL = queries("control")
_OPEN = queries("open_tickets")


@dataclass
class _Pass:
    """What is remembered of the lines read so far: a few bytes a ticket, never its text."""

    watermark: datetime | None = None
    people: set[PersonRow] = field(default_factory=set)
    lines: int = 0
    digests: dict[int, bytes] = field(default_factory=dict)
    in_doubt: set[int] = field(default_factory=set)
    first_refusal: str | None = None
    damaged: bool = False  # A line was lost, so a ticket's absence says nothing.
    last: tuple[int, int] | None = None  # The latest line that gave a ticket, and its id.
    private: list[tuple[int, datetime, str]] = field(default_factory=list)  # Id, opening and reason.
    left_out_by: set[str] = field(default_factory=set)
    failure: KbError | None = None

    def until_failure(self, lines: Iterator[Line]) -> Iterator[Line]:
        """Lines wait in parcels, and those before a failure must still be read."""
        try:
            yield from lines
        except KbError as error:
            self.failure = error


def read_source(
    work: Work,
    source: str | None = None,
    allow_removals: bool = False,
    options: SourceOptions | None = None,
    changes_only: bool = False,
) -> Counts:
    """`changes_only` reads a database from its watermark on; only a whole pass can tell what is absent."""
    state = _Pass()
    try:
        return _read(work, state, source, allow_removals, options, changes_only)
    except KbError:
        if state.private:
            _withdraw_private(work, state)
        raise


def _read(
    work: Work,
    state: _Pass,
    source: str | None,
    allow_removals: bool,
    options: SourceOptions | None,
    changes_only: bool,
) -> Counts:
    job, settings = work.job, work.database.settings
    with job.transaction(), work.database.connect(Role.JOB) as progress:
        version = ensure_version(job, work.rules)
        base = one(job, _CONTROL["base"])
        if not (origin := origin_for(base, source, options)):
            raise work.database.no_base()
        language = language_for(base, settings, origin.location)
        scope = scope_for(base, settings, origin.location)
        reader = origin.open(settings, leaves_out=bool(scope.left_out))
        since = changes_since(base, origin) if reader.knows_changes else None
        # Taken first, so that a change during the pass shows as one after it.
        mark = reader.mark(since) if since or not reader.knows_changes else None
        whole = not (changes_only and since) or scope_changed(base, settings)

        if base and base.fonte == DEMO and origin.location != DEMO:
            job.execute(_SQL["drop_the_demo"])
        erasure.reconcile(job, settings)
        suppression = erasure_list.in_force(job, erasure_list.checked_key(job, settings))
        known = frozenset(row.resumo for row in job.execute(_SQL["known_digests"]))
        job.execute(_SQL["begin_pass"])
        extractor = Extractor(
            scope, work.rules, version, known, suppression, Attachments.of(settings), reader.column_map()
        )
        state.watermark = None if whole else base.marca_dagua
        state.people = extractor.not_erased(person_rows(reader.people()))
        lines = state.until_failure(reader.lines(None if whole else since))
        for parcel in read_parcels(extractor, lines, settings.workers):
            _note(job, state, parcel)
            progress.execute(
                _CONTROL["report_progress"], {"id": work.execution, "counts": Jsonb({"lines": state.lines})}
            )
        if state.failure:
            raise state.failure
        if not reader.knows_changes and reader.mark() != mark:
            raise KbError(
                "source_changed",
                f"{origin.location} was written while it was read; nothing was loaded. Load it again.",
            )

        job.execute(_SQL["settle_doubts"], {"ids": list(state.in_doubt)})
        job.execute(_SQL["analyze_pass"])
        if not allow_removals:
            if state.last and state.last[0] == reader.unended_line():
                state.damaged |= source_guard.forget_if_cut(job, state.last[1])
            if whole and not state.digests:
                raise _no_tickets(origin.location, state)
            source_guard.refuse_another_history(job, origin.location, whole, state.damaged)
        kept = source_guard.count_absent(job) if whole and state.damaged and not allow_removals else 0
        if whole and not kept:
            job.execute(_SQL["add_the_absent"])
        if whole:
            # A damaged source may have lost all the tickets under a name that it had before.
            scope.refuse_unmatched({*state.left_out_by, *(base.excluidos if kept else ())})
        job.execute(_SQL["clear_quarantine"], {"whole": whole})
        job.execute(_SQL["save_quarantine"])
        customers.protect_pass(job, settings, (name for name, *_ in state.people if name))
        revocations.note_pass(job, settings)
        counts = _reconcile(job)
        customers.drop_unused(job)
        job.execute(
            _SQL["save_base"],
            {
                "language": language,
                "location": origin.location,
                "options": Jsonb(origin.options.model_dump(mode="json", exclude_none=True)),
                "watermark": state.watermark,
                "mark": mark,
                "marked_since": since,
                "people": people.stage(job, state.people, whole and not kept),
                "left_out": list(scope.left_out),
                "whole": whole,
            },
        )
        cut_ranges(job, settings.range_size)
    return {"lines": state.lines, "whole_source": int(whole), "absent_kept": kept, **counts}


def _note(job: Connection, state: _Pass, parcel: Parcel) -> None:
    found, met = parcel
    state.people |= met
    state.lines += len(found)
    tickets: list[tuple[object, ...]] = []
    refused: list[tuple[object, ...]] = []
    for line, seen in found:
        if isinstance(seen, Seen):
            state.last = line, seen.id
            state.left_out_by |= seen.left_out_by
        if isinstance(seen, Seen) and seen.id in state.digests:
            refused.append((line, "duplicate_id", None, seen.id))
            if state.digests[seen.id] != seen.digest:
                state.in_doubt.add(seen.id)
        elif isinstance(seen, Refusal):
            refused.append((line, seen.reason, seen.field, seen.ticket))
            state.first_refusal = state.first_refusal or f"on line {line}, {seen}"
            state.damaged |= seen.damage
            if seen.ticket is not None:
                state.in_doubt.add(seen.ticket)
        else:
            state.digests[seen.id] = seen.digest
            state.watermark = max(state.watermark or seen.changed_at, seen.changed_at)
            if seen.excluded in ("confidential", "left_out"):
                state.private.append((seen.id, seen.opened_at, seen.excluded))
            facts = (seen.id, seen.opened_at, seen.excluded, seen.digest, seen.size)
            tickets.append((*facts, *(seen.staged or (None, None)), *seen.complaint))
    copy_rows(job, "lido", "id aberto_em fora resumo tamanho chamado mensagens resumo_aberto aberto", tickets)
    copy_rows(job, "recusado", "linha motivo campo chamado", refused)


def _no_tickets(location: str, state: _Pass) -> KbError:
    cause = state.first_refusal or "it is empty"
    return KbError(
        "no_tickets",
        f"{location} holds no valid ticket: {cause}. Nothing was changed; --allow-removals would accept it.",
    )


def _withdraw_private(work: Work, state: _Pass) -> None:
    """A read that fails loads nothing, but what it has shown to be private does not wait for a better one."""
    job = work.job
    with job.transaction():
        job.execute(_SQL["begin_pass"])
        copy_rows(job, "lido", "id aberto_em fora", state.private)
        job.execute(_SQL["keep_known_tickets"])
        revocations.note_pass(job, work.database.settings)
        _reconcile(job)


def _reconcile(job: Connection) -> Counts:
    gone = [row.id for row in job.execute(_SQL["left_scope"])]
    withdrawal.remove(job, gone)
    withdrawal.withdraw(job, [row.id for row in job.execute(_SQL["lost_text_or_customer"])])
    job.execute(_OPEN["drop_changed"])
    job.execute(_OPEN["extract_changed"])
    changed = job.execute(_SQL["stage_changed"]).rowcount
    job.execute(_SQL["record_tickets"])
    if changed or gone:
        job.execute(_CONTROL["index_is_stale"])
    counts = {row.kind: row.tickets for row in job.execute(_SQL["count_pass"])}
    return {"changed": changed, "removed": len(gone), "in_scope": 0, **counts}
