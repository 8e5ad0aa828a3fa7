"""`bruto/entrada`: the pass over the source. One transaction stages what changed and withdraws what must go."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from psycopg.types.json import Jsonb

from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.db import customers, revocations
from kb_assets.db.base import BaseRow, read_base
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline import withdrawal
from kb_assets.pipeline.bruto import health, own_notes, people, reporters, source_guard
from kb_assets.pipeline.bruto.extraction import Batch, Extractor, PersonRow, person_rows
from kb_assets.pipeline.bruto.known_lines import KnownLines
from kb_assets.pipeline.bruto.listing import Listing
from kb_assets.pipeline.bruto.origin import changes_since, language_for, origin_for
from kb_assets.pipeline.bruto.reading import extractor_for, read_batches
from kb_assets.pipeline.bruto.scope import Scope, scope_changed, scope_for
from kb_assets.pipeline.ranges import cut_ranges
from kb_assets.pipeline.rules_version import ensure_version
from kb_assets.pipeline.step import Counts, Step, StepContext
from kb_assets.sources.api.helpdesk import Helpdesk
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.registry import DEMO
from kb_assets.sources.source import Line, Source, SourceOptions

_SQL = queries("intake")
_CONTROL = queries("control")
_OPEN = queries("open_tickets")
_LISTING = queries("listing")


@dataclass(frozen=True)
class Request:
    source: str | None = None  # A file's path, or a database's address with no login; by default the last.
    options: SourceOptions = field(default_factory=SourceOptions)
    # Reads a database from its watermark on. Only a whole pass can tell what is absent.
    changes_only: bool = False
    allow_removals: bool = False
    # The caller rolls back. Nothing is noted in the home, and no text is staged, since the write-ahead log keeps it.
    is_dry_run: bool = False


def read_source(
    context: StepContext,
    source: str | None = None,
    options: dict[str, str] | None = None,
    changes_only: bool = False,
    allow_removals: bool = False,
) -> Counts:
    request = Request(source, SourceOptions.model_validate(options or {}), changes_only, allow_removals)
    intake = Intake(context.database, context.job, context.rules, request)
    try:
        with context.job.transaction(), context.database.connect(Role.JOB) as outside:
            return intake.read(outside, context.execution)
    except KbError:
        intake.withdraw_private()
        raise


class Intake:
    """One pass. Of the lines read so far it remembers a few bytes a ticket, and never the text."""

    def __init__(self, database: Database, job: Connection, rules: OperatorRules, request: Request) -> None:
        self._database, self._job, self._rules, self._request = database, job, rules, request
        self._watermark: datetime | None = None
        self._people: set[PersonRow] = set()
        self._lines = 0
        self._digests: dict[int, bytes] = {}
        self._in_doubt: set[int] = set()
        self._first_refusal: str | None = None
        self._damaged = False  # A line was lost, so a ticket's absence says nothing.
        self._last: tuple[int, int] | None = None  # The latest line that gave a ticket, and its id.
        self._private: list[tuple[int, datetime, str]] = []  # Id, opening and reason.
        self._left_out_by: set[str] = set()
        self._failure: KbError | None = None
        self._mark: str | None = None
        self._marked_since: datetime | None = None
        self._listing: Listing | None = None  # Of a helpdesk's API.
        self._known_lines: KnownLines | None = None  # Of any other source, when it is read whole.
        self._is_same_source = False
        self._findings: list[own_notes.Findings] = []

    def read(self, outside: Connection | None = None, execution: int | None = None) -> Counts:
        """Call it in a transaction, under the base's lock. Progress is written `outside` that transaction."""
        job, settings, request = self._job, self._database.settings, self._request
        version, base = ensure_version(job, self._rules), read_base(job)
        if not (origin := origin_for(base, request.source, request.options)):
            raise self._database.no_base()
        language = language_for(base, settings, origin.location)
        scope = scope_for(base, settings, origin.location)
        self._is_same_source = bool(base and base.fonte == origin.location)
        with origin.open(settings, leaves_out=bool(scope.left_out)) as reader:
            since = changes_since(base, origin, reader.overlap) if reader.knows_changes else None
            whole = not (base and request.changes_only and since) or scope_changed(base, settings)
            self._watermark = base.marca_dagua if base and not whole else None
            extractor = self._begin(base, reader, scope, version)
            for batch in self._batches(reader, extractor, since, whole, outside):
                self._note(batch)
                if outside:
                    counts = {"lines": self._lines, "of": len(self._listing.due) if self._listing else 0}
                    outside.execute(_CONTROL["report_progress"], {"id": execution, "counts": Jsonb(counts)})
            kept = self._judge_absences(origin.location, whole, reader.unended_line())
        if whole:
            # A name that matches nothing may be a renamed queue, whose tickets would come back in.
            # A damaged source may have lost all the tickets under a name that it had before.
            scope.refuse_unmatched({*self._left_out_by, *(base.excluidos if base and kept else ())})
        counts = self._store(whole)
        job.execute(
            _SQL["save_base"],
            {
                "language": language,
                "location": origin.location,
                "options": Jsonb(origin.options.model_dump(mode="json", exclude_none=True)),
                "watermark": self._watermark,
                "mark": self._mark,
                "marked_since": self._marked_since,
                "people": "" if request.is_dry_run else people.stage(job, self._people, whole and not kept),
                "left_out": list(scope.left_out),
                "whole": whole,
            },
        )
        cut_ranges(job, settings.range_size)
        return {"lines": self._lines, "whole_source": int(whole), "absent_kept": kept, **counts}

    def _begin(self, base: BaseRow | None, reader: Source, scope: Scope, version: int) -> Extractor:
        job, settings, is_dry_run = self._job, self._database.settings, self._request.is_dry_run
        if base and base.fonte == DEMO and reader.location != DEMO:
            job.execute(_SQL["drop_the_demo"])
        if not is_dry_run:
            customers.protect_after_upgrade(job, settings)
        job.execute(_SQL["begin_pass"])
        return extractor_for(job, settings, self._rules, version, reader, scope, is_dry_run)

    def _batches(
        self,
        reader: Source,
        extractor: Extractor,
        since: datetime | None,
        whole: bool,
        outside: Connection | None,
    ) -> Iterator[Batch]:
        if whole or not isinstance(reader, Helpdesk):  # An API's directory is many calls, and seldom changes.
            self._people = extractor.not_erased(person_rows(reader.people()))
        if isinstance(reader, Helpdesk):
            watermark = self._watermark
            listing = self._listing = Listing(self._job, reader, None if whole else since)
            yield from listing.batches(extractor, outside)
            # Only the listing's own stamps can be compared with those of the next one.
            self._watermark = max(filter(None, (watermark, listing.latest)), default=None)
            self._marked_since = self._watermark and self._watermark - reader.overlap
            self._mark = listing.mark(self._marked_since)
            return
        # The mark is taken first, so that a change during the pass shows as one after it.
        self._mark = reader.mark(since) if since or not reader.knows_changes else None
        self._marked_since = since
        lines = self._until_failure(reader.lines(None if whole else since))
        workers = self._database.settings.workers
        known = self._known_lines = KnownLines(self._job, extractor) if whole else None
        yield from known.batches(lines, workers) if known else read_batches(extractor, lines, workers)
        if self._failure:
            raise self._failure
        if not reader.knows_changes and reader.mark() != self._mark:
            raise KbError(
                "source_changed",
                f"{reader.location} was written while it was read; nothing was loaded. Load it again.",
            )

    def _store(self, whole: bool) -> Counts:
        job, settings, is_dry_run = self._job, self._database.settings, self._request.is_dry_run
        job.execute(_SQL["clear_quarantine"], {"whole": whole})
        job.execute(_SQL["save_quarantine"])
        if not is_dry_run:
            customers.protect_pass(job, settings, (name for name, *_ in self._people if name))
            revocations.note_pass(job, settings)
            own_notes.record(job, self._findings)
        if self._listing:
            self._listing.record()
        counts = _reconcile(job, stages_text=not is_dry_run)
        if self._known_lines and not is_dry_run:
            self._known_lines.record()
        customers.drop_unused(job)
        return counts

    def withdraw_private(self) -> None:
        """A read that fails loads nothing, but what it has shown to be private does not wait for a better one."""
        gone = list(self._listing.gone) if self._listing and self._is_same_source else []
        if not (self._private or gone):
            return
        with self._job.transaction():
            self._job.execute(_SQL["begin_pass"])
            copy_rows(self._job, "lido", "id aberto_em fora", self._private)
            self._job.execute(_SQL["keep_known_tickets"])
            self._job.execute(_SQL["add_the_gone"], {"ids": gone})
            self._job.execute(_LISTING["forget_listed"], {"all": False, "ids": gone})
            revocations.note_pass(self._job, self._database.settings)
            _reconcile(self._job)

    def _until_failure(self, lines: Iterator[Line]) -> Iterator[Line]:
        """Lines wait in batches, and those before a failure must still be read."""
        try:
            yield from lines
        except KbError as error:
            self._failure = error

    def _note(self, batch: Batch) -> None:
        found, met = batch
        self._people |= met
        self._lines += len(found)
        tickets: list[tuple[object, ...]] = []
        refused: list[tuple[object, ...]] = []
        for line, seen in found:
            if isinstance(seen, Refusal):
                refused.append((line, seen.reason, seen.field, seen.ticket))
                self._first_refusal = self._first_refusal or f"on line {line}, {seen}"
                self._damaged |= seen.damage
                if seen.ticket is not None:
                    self._in_doubt.add(seen.ticket)
                continue
            self._last = line, seen.id
            self._left_out_by |= seen.left_out_by
            if seen.id in self._digests:
                refused.append((line, "duplicate_id", None, seen.id))
                if self._digests[seen.id] != seen.digest:
                    self._in_doubt.add(seen.id)
                continue
            self._digests[seen.id] = seen.digest
            self._findings += [seen.notes] * any(seen.notes)
            self._watermark = max(self._watermark or seen.changed_at, seen.changed_at)
            if seen.excluded in ("confidential", "left_out"):
                self._private.append((seen.id, seen.opened_at, seen.excluded))
            facts = (seen.id, seen.opened_at, seen.excluded, seen.digest, seen.size, seen.reporter)
            tickets.append((*facts, *(seen.staged or (None, None)), *seen.complaint))
        columns = "id aberto_em fora resumo tamanho relator chamado mensagens resumo_aberto aberto"
        copy_rows(self._job, "lido", columns, tickets)
        copy_rows(self._job, "recusado", "linha motivo campo chamado", refused)

    def _judge_absences(self, location: str, whole: bool, unended_line: int | None) -> int:
        """Mark the tickets that the source lacks as absent, or say how many stay because it is damaged."""
        job, kept = self._job, 0
        job.execute(_SQL["settle_doubts"], {"ids": list(self._in_doubt)})
        job.execute(_SQL["analyze_pass"])
        # A helpdesk that the base already follows leaves out what has become private, however much that is.
        expects_all = whole and not (self._listing and self._is_same_source)
        if not self._request.allow_removals:
            if self._last and self._last[0] == unended_line:
                self._damaged |= source_guard.forget_if_cut(job, self._last[1])
            if expects_all and not self._digests:
                raise KbError(
                    "no_tickets",
                    f"{location} holds no valid ticket: {self._first_refusal or 'it is empty'}. "
                    "Nothing was changed; --allow-removals would accept it.",
                )
            source_guard.refuse_another_history(job, location, expects_all, self._damaged)
            kept = source_guard.count_absent(job) if whole and self._damaged and not self._listing else 0
        if self._listing:
            job.execute(_SQL["add_the_gone"], {"ids": list(self._listing.gone)})
        elif whole and not kept:
            job.execute(_SQL["add_the_absent"])
        return kept


def _reconcile(job: Connection, stages_text: bool = True) -> Counts:
    gone = job.all(int, _SQL["left_scope"])
    withdrawal.remove(job, gone)
    withdrawal.withdraw(job, job.all(int, _SQL["lost_text_or_customer"]))
    job.execute(_OPEN["drop_changed"])
    if stages_text:
        job.execute(_OPEN["extract_changed"])
        job.execute(_SQL["stage_changed"])
    job.execute(_SQL["record_tickets"])
    reporters.record(job)
    counts = dict(job.all(tuple[str, int], _SQL["count_pass"]))
    if counts["changed"] or gone:
        job.execute(_CONTROL["index_is_stale"])
    return {"removed": len(gone), "in_scope": 0, **counts}


def excluded(counts: Counts) -> dict[str, int]:
    """A pass's tickets out of scope, by reason."""
    return {name.removeprefix("excluded_"): n for name, n in counts.items() if name.startswith("excluded_")}


STEP = Step(
    "bruto/entrada",
    "Reads the source once. Stages changed tickets, normalised and without secrets; withdraws those "
    "that left scope; quarantines bad lines. Materialize it to pick up a changed source.",
    inputs=(),
    run=read_source,
    by_rules=False,
    is_due=lambda job, rules: False,  # Only the source can tell, so `kb load` or `source_sensor` starts it.
    monitors=health.MONITORS,
)
