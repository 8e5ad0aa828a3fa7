"""The base class of every connector. docs/extending.md shows how to write one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

import pydantic_core
from more_itertools import chunked

from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.sources.api.address import parse
from kb_assets.sources.api.client import HURRIED, PATIENT, ApiError, Client, Headers
from kb_assets.sources.api.note import NewTicket, Note
from kb_assets.sources.attachments.folder import File, kind_of
from kb_assets.sources.attachments.outcomes import MOST_BYTES, Outcome, Skipped
from kb_assets.sources.jsonl import parse_ticket
from kb_assets.sources.refusal import Refusal
from kb_assets.sources.source import Line, Source
from kb_assets.ticket import Ticket

Json = dict[str, Any]
# Whether all who can read a note may be shown this solved case. In doubt they may not, since most helpdesks do not
# say whose an account is.
MayQuote = Callable[[Ticket], bool]

_AT_ONCE = 4
_GONE = (403, 404, 410)
_MOST_FAILURES = 10


@dataclass
class Helpdesk(Source):
    writes: bool = False  # Only the outbox opens one that may write.

    knows_changes = True
    overlap = timedelta(minutes=15)  # It is listed at every tick, and an API shows a change within seconds.

    def __post_init__(self) -> None:
        self.address = parse(self.location)
        self.opens_files = self.options.attachments != "skip"

    # What a connector needs in order to be read.

    def sign_in(self) -> Headers:
        """Give the headers that hold the credential. It is called again after a 401."""
        raise NotImplementedError

    def verify(self) -> None:
        """Fail unless the credential is an account's. One cheap call, never cached: a stranger may be shown less."""
        raise NotImplementedError

    def listing(self, since: datetime | None) -> Iterator[tuple[int, datetime]]:
        """Give each visible ticket's id and last change; with `since`, at least those changed from then on.

        Without `since`, a ticket that is left out is withdrawn. So raise rather than end early, and page in a way
        that a change meanwhile cannot shift.
        """
        raise NotImplementedError

    def ticket(self, number: int) -> Json:
        """Give a ticket in the ticket format. A 403, 404 or 410 that it raises withdraws it.

        Several threads call it at once. Each message has its id, and a file's `path` is what `download` takes:
        it ends in the file's name, and changes if the content does. Leave out `updated_at`: our own note moves it,
        and must not look like a change.
        """
        raise NotImplementedError

    # What it may add.

    def count(self) -> int | None:
        """Give the exact number of visible tickets, if that is cheap. It shows at once that one has vanished."""
        return None

    def lacks(self) -> list[str]:
        """Name each permission that the account lacks for reading, and what is lost without it."""
        return []

    def download(self, path: str, most_bytes: int) -> bytes:
        return self.api.download(path, most_bytes)

    def sign_out(self) -> None:
        pass

    # What it needs in order to write. Only `self.api.write` changes anything.

    def lacks_for_notes(self) -> list[str]:
        """Name each permission that the account lacks for notes, and where."""
        raise self._cannot("write notes")

    def prove_private(self, ticket: Ticket) -> MayQuote:
        """Raise `not_private(...)` unless a note here would surely be private. It is asked before every note."""
        raise self._cannot("write notes")

    def post_note(self, ticket: int, note: Note) -> None:
        """Add a private note that notifies no customer, and changes no status or response clock."""
        raise self._cannot("write notes")

    def remove_note(self, ticket: int, message: int, emptied: Note) -> None:
        """Delete a note of ours, public or not, or else replace it with `emptied`. The caller reads it back."""
        raise self._cannot("remove notes")

    def link(self, ticket: Ticket) -> str:
        """Give the address of a ticket's page for agents."""
        raise self._cannot("write notes")

    def open_ticket(self, new: NewTicket) -> str:
        """Open a ticket that no other customer can see, and give its number or key as people cite it."""
        raise self._cannot("open tickets")

    def find_ticket(self, new: NewTicket) -> str | None:
        """Give the number or key of the ticket that `open_ticket` made for `new`, if it made one."""
        raise self._cannot("open tickets")

    # The rest is the same for every helpdesk.

    @cached_property
    def api(self) -> Client:
        if not (self.address.user or self.address.secret):
            raise KbError(
                "source_login_refused",
                f"There is no credential for {self.address.location}. Put the URL in .env as KB_SOURCE_URL, "
                "with the credential before an @: see docs/how-to/connect-a-helpdesk.md.",
            )
        return Client(self.address.root, self.sign_in, HURRIED if self.hurried else PATIENT, self.writes)

    def check(self) -> list[str]:
        self.verify()
        is_clear = self.address.root.startswith("http:") and not self.address.root.startswith(
            ("http://127.", "http://localhost", "http://[::1]")
        )
        return ["The credential and the tickets travel unencrypted. Use https."] * is_clear + self.lacks()

    def reach(self) -> None:
        self.verify()

    def mark(self, since: datetime | None = None) -> str:
        # A whole listing would outlast the sensor's tick.
        return mark_of(self.listed(since or datetime.now(UTC) - self.overlap), self.count())

    def listed(self, since: datetime | None) -> dict[int, datetime]:
        self.verify()
        return {number: stamp for number, stamp in self.listing(since) if stamp >= (since or stamp)}

    def lines(self, since: datetime | None = None) -> Iterator[Line]:
        return ((number, line) for number, line in self.fetched(self.listed(since)) if line)

    def fetched(self, numbers: Iterable[int]) -> Iterator[tuple[int, bytes | Refusal | None]]:
        """Give each ticket's line, or None if the helpdesk refuses it. One that it cannot give stops no other."""
        failures = 0
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            for some in chunked(numbers, 4 * _AT_ONCE):
                for number, line in zip(some, threads.map(self._line, some), strict=True):
                    failures = failures + 1 if isinstance(line, ApiError) else 0
                    if isinstance(line, ApiError) and failures == _MOST_FAILURES:
                        raise line
                    yield number, Refusal("api_failed") if isinstance(line, ApiError) else line

    def read(self, number: int) -> Ticket | None:
        """Give one ticket as it is now, or None if the helpdesk refuses it."""
        if isinstance(line := self._line(number), ApiError):
            raise line
        if isinstance(ticket := line and parse_ticket(line, self.timezone), Refusal):
            raise KbError("unreadable_ticket", f"Ticket {number} cannot be read: {ticket}.")
        return ticket or None

    def file(self, path: str) -> File:
        """Fetch an attachment, or raise `Skipped`. A failure that may pass is an `ApiError`."""
        try:
            content = self.download(path, MOST_BYTES)
        except KbError as error:
            if error.code == "too_large":
                raise Skipped(Outcome.TOO_LARGE) from None
            if error.code != "source_redirects" and getattr(error, "status", None) not in (
                *_GONE,
                400,
                406,
                500,
            ):
                raise
            self.verify()
            raise Skipped(Outcome.MISSING) from None
        return File(kind_of(content, path), content)

    def close(self) -> None:
        if "api" in vars(self):
            with suppress(KbError):  # The session then ends by itself.
                if self.api.is_signed_in:
                    self.sign_out()
            self.api.close()
            del self.api

    def _line(self, number: int) -> bytes | Refusal | ApiError | None:
        try:
            return pydantic_core.to_json(self.ticket(number))
        except pydantic_core.PydanticSerializationError:
            return Refusal("not_utf8", ticket=number)
        except ApiError as error:
            if error.status not in (*_GONE, 500, 502, 504):
                raise
            self.verify()  # A proxy that refuses everything says nothing about this ticket.
            return None if error.status in _GONE else error
        except KbError as error:
            if error.code != "too_large":
                raise
            return Refusal("too_large", ticket=number)

    def _cannot(self, what: str) -> KbError:
        return KbError("not_supported", f"The {self.address.kind} connector cannot {what}.")


def mark_of(stamps: Mapping[int, datetime], count: int | None) -> str:
    changes = sorted((number, stamp.timestamp()) for number, stamp in stamps.items())
    return f"{max(stamps, default='')} {count}/{hash64(repr(changes))}"


def not_private(lack: str) -> KbError:
    """`lack` names the permission and the project, in the helpdesk's own words."""
    return KbError("not_private", f"No note is posted, since it might not be private: {lack}.")


def same_customer(ticket: Ticket) -> MayQuote:
    """The rule where a customer's account may read private notes."""
    return lambda case: ticket.client is not None and case.client == ticket.client
