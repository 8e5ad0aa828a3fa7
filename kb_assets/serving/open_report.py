"""The newest open tickets with their suggestions. Nobody asked, so no question is recorded."""

from dataclasses import dataclass
from datetime import datetime

from kb_assets.db.database import Database
from kb_assets.errors import KbError
from kb_assets.search.open_tickets import answer_for
from kb_assets.search.searcher import Searcher, open_searcher
from kb_assets.search.shown.suggestions import Answer
from kb_assets.serving import keys
from kb_assets.serving.answers import OpenTicket, newest_open


@dataclass(frozen=True, kw_only=True)
class Suggested(Answer):
    ticket: OpenTicket
    computed_at: datetime


def gather(database: Database, client: str | None, limit: int) -> list[Suggested]:
    with open_searcher(database) as staff:
        if client is None:
            return _answered(staff, limit)
        if not newest_open(staff, client, 1):
            if not keys.has_tickets(database, client):
                raise KbError("unknown_client", "No ticket has that customer. Its name must match exactly.")
            return []
        # The customer's own login is needed: staff's answers hold other customers' cases and count their citations.
        known = database.connect_as_known_customer(staff.service, client)
        with known or database.connect_as_customer(client) as reader:
            return _answered(Searcher(reader, staff.cleaner), limit)


def _answered(searcher: Searcher, limit: int) -> list[Suggested]:
    """Answer the newest open tickets, leaving out any that closes meanwhile."""
    found = ((ticket, answer_for(searcher, ticket.ticket)) for ticket in newest_open(searcher, None, limit))
    return [Suggested(**vars(row[1]), ticket=ticket, computed_at=row[2]) for ticket, row in found if row]
