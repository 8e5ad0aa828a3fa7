"""A read of a helpdesk's API, which pays for each ticket: what to fetch, what is gone, and how to resume.

Tickets are kept aside and applied in one transaction, since the guard against another history must see them all.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from more_itertools import consume
from pydantic import ConfigDict, TypeAdapter

from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.db.base import read_base
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.pipeline.bruto.extraction import Batch, Extractor, Seen
from kb_assets.pipeline.bruto.origin import recorded_origin
from kb_assets.pipeline.bruto.reading import extractor_for
from kb_assets.pipeline.bruto.scope import scope_for
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.sources.api.client import ApiError
from kb_assets.sources.api.helpdesk import Helpdesk, mark_of
from kb_assets.sources.refusal import Refusal

_SQL = queries("listing")
_BATCH = TypeAdapter(Batch, config=ConfigDict(ser_json_bytes="hex", val_json_bytes="hex"))
_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)
_STAMPS_GRAIN = timedelta(seconds=2)  # A second change within it may leave the stamp as it is.


class Listing:
    """Lists at once. With `since` only what has moved is fetched; without it everything is."""

    def __init__(self, job: Connection, helpdesk: Helpdesk, since: datetime | None) -> None:
        self._job, self._helpdesk, self._is_whole = job, helpdesk, since is None
        before = dict(job.all(tuple[int, datetime | None], _SQL["stamps"])) if since else {}
        self._count, self._stamps = helpdesk.count(), helpdesk.listed(since)
        # No list of changes shows a ticket that has become private, but the count does.
        visible = len(before.keys() | self._stamps.keys())
        is_complete = self._is_whole or (self._count not in (None, visible) and helpdesk.count() != visible)
        if is_complete and since:
            self._stamps = helpdesk.listed(None)
        elif since:  # One that must be fetched again may have changed too long ago to be listed.
            self._stamps = {number: _LONG_AGO for number, stamp in before.items() if not stamp} | self._stamps
        self.gone = set(job.all(int, _SQL["known"])) - self._stamps.keys() if is_complete else set()
        self.due = sorted(number for number, stamp in self._stamps.items() if before.get(number) != stamp)
        now = datetime.now(UTC)
        self._fresh = {number for number in self.due if abs(now - self._stamps[number]) < _STAMPS_GRAIN}
        self.latest = min(max(self._stamps.values()), now) if self._stamps else None

    def batches(self, extractor: Extractor, outside: Connection | None) -> Iterator[Batch]:
        """Give a batch for each ticket. `outside` the pass's transaction, each is kept until the pass succeeds."""
        how = (
            self._helpdesk.address.location,
            self._helpdesk.options,
            extractor.scope,
            extractor.rules.digest,
        )
        erased = {entry.digest for entry in extractor.suppression.entries}
        conditions = {
            "conditions": hash64(repr((*how, extractor.version, sorted(erased)))),
            "erased": len(erased),
        }
        kept = dict(self._job.all(tuple[int, datetime], _SQL["resumable"], conditions))
        to_fetch = []
        for number in self.due:
            if kept.get(number) == self._stamps[number] and (batch := self._resumed(number, extractor)):
                yield batch
            else:
                to_fetch.append(number)
        for number, line in self._helpdesk.fetched(to_fetch):
            if line is None:
                self.gone.add(number)
                continue
            try:
                batch = extractor.read([(number, line)])
            except ApiError:  # A file could not be had just now.
                self._helpdesk.verify()
                batch = extractor.read([(number, Refusal("api_failed"))])
            if outside and number not in self._fresh:
                extracted = {"stamp": self._stamps[number], "extracted": _BATCH.dump_json(batch).decode()}
                if not outside.execute(_SQL["keep"], {"id": number, **extracted, **conditions}).rowcount:
                    raise KbError(
                        "erased_meanwhile", "An erasure came during the read. Read the source again."
                    )
            yield batch

    def mark(self, since: datetime | None) -> str | None:
        """The helpdesk's mark as of this listing; None asks the sensor for one more read."""
        if self._fresh or not since:
            return None
        return mark_of({n: stamp for n, stamp in self._stamps.items() if stamp >= since}, self._count)

    def record(self) -> None:
        """Call it in the pass's transaction."""
        met = {"all": self._is_whole, "ids": [*self.due, *self.gone]}
        self._job.execute(_SQL["forget_listed"], met)
        self._job.execute(_SQL["forget_kept"], met)
        rows = ((number, None if number in self._fresh else self._stamps[number]) for number in self.due)
        copy_rows(self._job, "controle.listado", "id carimbo", rows)

    def _resumed(self, number: int, extractor: Extractor) -> Batch | None:
        """A ticket that was kept as unchanged has no text there, and the base may have lost its own since."""
        batch = _BATCH.validate_json(self._job.one(str, _SQL["kept"], {"id": number}))
        ((_, seen),), _ = batch
        if isinstance(seen, Seen):
            needed = (
                None if seen.staged or seen.excluded else seen.digest,
                None if seen.complaint[1] else seen.complaint[0],
            )
            if not extractor.known.issuperset(filter(None, needed)):
                return None
        return batch


def fetch_ahead(database: Database) -> None:
    """Fetch an API's tickets for the whole read that follows. That can take hours, so it holds no lock."""
    settings = database.settings
    with database.connect(Role.JOB) as job:
        if not (base := read_base(job)):
            return
        scope = scope_for(base, settings, base.fonte)
        with recorded_origin(base).open(settings, leaves_out=bool(scope.left_out)) as reader:
            if isinstance(reader, Helpdesk):
                extractor = extractor_for(
                    job, settings, read_rules(settings.rules_file), latest_version(job), reader, scope
                )
                consume(Listing(job, reader, None).batches(extractor, job))
