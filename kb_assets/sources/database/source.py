"""Any SQL database as a source, through a preset or the operator's own queries."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.sources.database.address import parse
from kb_assets.sources.database.engines import engine_for
from kb_assets.sources.database.failures import is_absence
from kb_assets.sources.database.queries import PRESETS, Block, Query, read_blocks
from kb_assets.sources.database.reader import BATCH_TICKETS, Reader
from kb_assets.sources.database.session import Session, open_session
from kb_assets.sources.database.values import Row, ticket_number
from kb_assets.sources.source import Line, Source
from kb_assets.ticket import CLOSED_STATUSES, MAX_LABEL_CHARACTERS, Author, tidy
from kb_assets.vocabulary import status_of

# A column that only this helpdesk has.
_TELLTALES = {"glpi": ("glpi_tickets", "entities_id"), "redmine": ("journals", "journalized_type")}


@dataclass
class DatabaseSource(Source):
    knows_changes = True

    def __post_init__(self) -> None:
        if self.options.preset and self.options.queries:
            raise KbError("bad_options", "--preset and --queries both say how to read the source. Pass one.")
        self._engine = engine_for(parse(self.location), self.timezone)

    def check(self) -> list[str]:
        with self._reader() as reader:
            _check_ids(reader)
            list(reader.changes(datetime.now(UTC)))  # The dates must be of a kind that can be compared.
            with reader.session.snapshot("The look at the login's rights") as connection:
                can_write = self._engine.can_write(connection)
            warnings = {
                "The source's login can write. Use one that may only SELECT: "
                "see docs/how-to/connect-a-helpdesk.md.": can_write,
                "The rights of a login cannot be told on this database. Make sure that it may only SELECT.": (
                    can_write is None
                ),
                "The tickets query has no updated_at, so an edit waits for the next full read.": (
                    "updated_at" not in reader.tickets.columns
                ),
                "No ticket has the status closed or solved. Map your statuses to those in the tickets query.": (
                    CLOSED_STATUSES.isdisjoint(map(status_of, reader.statuses()))
                ),
                "KB_ATTACHMENTS_DIR is set, but no attachments query can be run. Grant the login its tables, "
                "or write one: see docs/how-to/connect-a-helpdesk.md.": (
                    self.opens_files and all(query.kind != "attachments" for query in reader.parts)
                ),
            }
        return [warning for warning, applies in warnings.items() if applies]

    def reach(self) -> None:
        with open_session(self._engine):
            pass

    def lines(self, since: datetime | None = None) -> Iterator[Line]:
        with self._reader() as reader:
            yield from reader.lines(since)

    def people(self) -> list[Author]:
        with self._reader() as reader:
            authors = set(map(_author, reader.directory()))
        return sorted((author for author in authors if author.name or author.login or author.email), key=repr)

    def mark(self, since: datetime | None = None) -> str:
        # A sum needs neither an order nor memory.
        total = newest = 0
        with self._reader() as reader:
            for ticket, moment in reader.changes(since):
                total += hash64(f"{ticket!r} {moment.timestamp()}")
                newest = max(newest, ticket_number(ticket) or 0)
        return f"{newest}/{total % 2**64:016x}"

    @contextmanager
    def _reader(self) -> Iterator[Reader]:
        own = self.options.queries and read_blocks(self.options.queries)  # A slip shows before connecting.
        with open_session(self._engine) as session:
            blocks = own or read_blocks(PRESETS / f"{self.options.preset or _recognise(session)}.sql")
            yield Reader(session, list(self._queries(session, blocks)))

    def _queries(self, session: Session, blocks: list[Block]) -> Iterator[Query]:
        dispensable = {"attachments"} if self.leaves_out else {"attachments", "groups"}
        for block in blocks:
            try:
                yield session.describe(block)
            except KbError as error:
                # A preset does without what the login was not granted, if it can. An operator's own slip is shown.
                if block.kind not in dispensable or self.options.queries or not is_absence(error):
                    raise


def _recognise(session: Session) -> str:
    found = [name for name, telltale in _TELLTALES.items() if session.has_column(*telltale)]
    if len(found) != 1:
        seen = "both GLPI's and Redmine's tables" if found else "neither GLPI's nor Redmine's tables"
        raise KbError(
            "unknown_helpdesk", f"This login sees {seen}. Pass --queries FILE, or --preset glpi or redmine."
        )
    return found[0]


def _check_ids(reader: Reader) -> None:
    if {ticket_number(written) for written in reader.first_ids(BATCH_TICKETS)} == {None}:
        raise KbError(
            "bad_queries",
            f"{reader.tickets.place} gives no usable id. Return a whole number, or a code such as INC0012345.",
        )
    named = any("author_id" in query.columns for query in reader.parts)
    if named and not any("id" in query.columns for query in reader.directories):
        raise KbError("bad_queries", "A query returns author_id, but no people query returns id. Add one.")


def _author(fields: Row) -> Author:
    """Whatever else is wrong with a person, the name must reach the masking."""
    labels = {name: tidy(value)[:MAX_LABEL_CHARACTERS] for name, value in fields.items()}
    return Author.model_validate(labels)
