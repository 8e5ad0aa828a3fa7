"""Reads tickets in batches of ids. Each batch is weighed in the database first, then fetched in one snapshot."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain, count
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, bindparam, func, or_, select
from sqlalchemy.types import NullType

from kb_assets.cleaning.engine.normalise import decoded_label
from kb_assets.errors import KbError
from kb_assets.sources.database.assembly import Parts, latest, person
from kb_assets.sources.database.merges import Merges
from kb_assets.sources.database.queries import Query
from kb_assets.sources.database.session import Session
from kb_assets.sources.database.values import Row, is_true, ticket_number
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.source import Line
from kb_assets.ticket import MAX_TICKET_BYTES

BATCH_TICKETS = 500
BATCH_BYTES = 8 * 1024 * 1024
_BYTES_OF_A_ROW = 100
# No two zones differ by this much. The database narrows by day, and the exact moment is compared here.
_MARGIN = timedelta(days=1)

_PARTS = ("messages", "links", "attachments", "groups")
_LABELS = frozenset({"client", "nature", "module", "subject", "version", "name", "code", "surname", "login"})

T = TypeVar("T")
Ids = dict[int, list[object]]  # A ticket's number, and each spelling of its id in the database.


class Reader:
    def __init__(self, session: Session, queries: Sequence[Query]) -> None:
        self.session = session
        self.tickets = next(query for query in queries if query.kind == "tickets")
        self.parts = [self.tickets, *(query for query in queries if query.kind in _PARTS)]
        self.directories = [query for query in queries if query.kind == "people"]
        self._queries = queries
        self._people: dict[str, Row] = {}
        self._encoded_labels = False
        for helpdesk in list(self._all("helpdesk")):
            self._encoded_labels = is_true(helpdesk.get("encoded_labels"))
            if is_true(helpdesk.get("local_timestamps")):
                with session.snapshot() as connection:
                    session.engine.use_local_timestamps(connection)

    def lines(self, since: datetime | None) -> Iterator[Line]:
        unnumbered = count(-1, -1)
        for page in self._all_ids() if since is None else self._changed_ids(since):
            ids: Ids = {}
            for written in page:
                if (number := ticket_number(written)) is None:
                    yield next(unnumbered), Refusal("invalid_field", "id")
                else:
                    ids.setdefault(number, []).append(written)
            yield from self._read_apart(ids)

    def changes(self, since: datetime | None) -> Iterator[tuple[object, datetime]]:
        """Give the ticket and the latest time of each row that is dated `since` or later. No text is fetched."""
        for query in (query for query in self.parts if query.stamps):
            stamps = [query.columns[name] for name in query.stamps]
            statement = select(query.columns[query.key], *stamps)
            if since:
                day = self._parameter((since - _MARGIN).date())
                statement = statement.where(or_(*(stamp >= day for stamp in stamps)))
            for row in self.session.rows(query, statement, stream=True):
                if query.key in row and (moment := latest(query, row)) and moment >= (since or moment):
                    yield row[query.key], moment

    def directory(self) -> Iterator[Row]:
        return map(person, self._all("people"))

    def statuses(self) -> list[str]:
        statement = select(self.tickets.columns["status"]).distinct()
        return [str(row.get("status")) for row in self.session.rows(self.tickets, statement)]

    def first_ids(self, limit: int, *conditions: ColumnElement[bool]) -> list[object]:
        key = self.tickets.columns["id"]
        statement = select(key).where(key.is_not(None), *conditions).order_by(key).limit(limit)
        return [row["id"] for row in self.session.rows(self.tickets, statement)]

    @cached_property
    def _merges(self) -> Merges:
        return Merges(self._all("merges"))

    def _all(self, kind: str) -> Iterator[Row]:
        for query in (query for query in self._queries if query.kind == kind):
            yield from map(
                self._decoded, self.session.rows(query, select(*query.columns.values()), stream=True)
            )

    def _decoded(self, row: Row) -> Row:
        labels = _LABELS & row.keys() if self._encoded_labels else ()
        return row | {name: decoded_label(str(row[name])) for name in labels}

    def _all_ids(self) -> Iterator[list[object]]:
        page = self.first_ids(BATCH_TICKETS)
        while page:
            yield page
            page = self.first_ids(BATCH_TICKETS, self.tickets.columns["id"] > self._parameter(page[-1]))

    def _changed_ids(self, since: datetime) -> Iterator[list[object]]:
        changed: defaultdict[int, set[object]] = defaultdict(set)
        for written, _ in self.changes(since):
            if (number := ticket_number(written)) is not None:
                changed[number].add(written)
        return (
            [written for number in page for written in changed[number]] for page in _pages(sorted(changed))
        )

    def _read_apart(self, ids: Ids) -> Iterator[Line]:
        """Halve a batch in which the database itself cannot give some value, until one ticket is to blame."""
        left = dict(ids)
        try:
            for number, line in self._read(ids) if ids else ():
                del left[number]
                yield number, line
        except KbError as error:
            if error.code != "bad_source_value":
                raise
            if len(ids) == 1:
                yield from ((number, Refusal("invalid_field", "*", number)) for number in left)
                return
            rest = list(left.items())
            for half in (rest[: len(rest) // 2], rest[len(rest) // 2 :]):
                yield from self._read_apart(dict(half))

    def _read(self, ids: Ids) -> Iterator[Line]:
        batch: Ids = {}
        total = 0
        for number, size in self._weigh(ids):
            if size > MAX_TICKET_BYTES or total + size > BATCH_BYTES:
                yield from self._fetch(batch)
                batch, total = {}, 0
            if size > MAX_TICKET_BYTES:
                yield number, Refusal("too_large", ticket=number)
            else:
                batch[number] = ids[number]
                total += size
        yield from self._fetch(batch)

    def _weigh(self, ids: Ids) -> list[tuple[int, int]]:
        """Give the size of each of these tickets that exists."""
        sizes: Counter[int | None] = Counter()
        found = set()
        with self.session.snapshot():
            for query in self.parts:
                key = query.columns[query.key]
                texts = (func.coalesce(self.session.engine.size(query.columns[n]), 0) for n in query.texts)
                size = sum(map(func.sum, texts), func.count() * _BYTES_OF_A_ROW).label("size")
                statement = select(key, size).where(self._among(key, chain(*ids.values()))).group_by(key)
                for row in self.session.rows(query, statement):
                    sizes[ticket_number(row[query.key])] += int(row["size"])
                if query is self.tickets:
                    found = set(sizes)
        return [(number, sizes[number]) for number in ids if number in found]

    def _fetch(self, ids: Ids) -> Iterator[Line]:
        if not ids:
            return
        parts: defaultdict[int | None, Parts] = defaultdict(Parts)
        with self.session.snapshot():
            for place, query in enumerate(self.parts):
                for row in self._rows_of(query, chain(*ids.values())):
                    parts[ticket_number(row[query.key])].add(query, place, self._merges.checked(row))
            self._look_up_authors({author for each in parts.values() for author in each.author_ids})
        # The transaction has ended, so a slow consumer pins nothing.
        for number in ids:
            if (ticket := parts.pop(number, None)) and ticket.tickets:
                yield number, ticket.line(number, self._people)

    def _look_up_authors(self, authors: set[object]) -> None:
        strangers = [author for author in authors if str(author) not in self._people]
        met: dict[str, Row] = {}
        for page in _pages(strangers):
            for query in (query for query in self.directories if "id" in query.columns):
                for row in sorted(self._rows_of(query, page), key=repr):
                    met.setdefault(str(row["id"]), person(row))
        self._people |= {str(author): met.get(str(author), {}) for author in strangers}

    def _rows_of(self, query: Query, keys: Iterable[object]) -> Iterator[Row]:
        statement = select(*query.columns.values()).where(self._among(query.columns[query.key], keys))
        return map(self._decoded, self.session.rows(query, statement))

    def _parameter(self, value: object) -> ColumnElement[Any]:
        # It is untyped, or SQLAlchemy would cast it by its Python type, which need not be the column's.
        return bindparam(None, self.session.engine.parameter(value), NullType())

    def _among(self, key: ColumnElement[Any], values: Iterable[object]) -> ColumnElement[bool]:
        parameters = list(map(self.session.engine.parameter, values))
        return key.in_(bindparam(None, parameters, NullType(), expanding=True))


def _pages(values: list[T]) -> Iterator[list[T]]:
    return (values[start : start + BATCH_TICKETS] for start in range(0, len(values), BATCH_TICKETS))
