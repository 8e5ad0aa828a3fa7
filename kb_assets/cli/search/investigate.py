"""`kb investigate`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from kb_assets.cli.output import Json, write_json
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.db.database import Database
    from kb_assets.investigation.store import Trail
    from kb_assets.search.searcher import Searcher
    from kb_assets.serving.keys import Caller

investigate = typer.Typer(
    help="Find the cause of a spike, an unmatched ticket, a failed check or slow search."
)
Number = Annotated[int, typer.Argument(help="The investigation's number.", min=1, max=2**63 - 1)]
Client = Annotated[str | None, typer.Option(help="See only this customer's tickets.")]
By = Annotated[str | None, typer.Option(help="Who decides; by default, your login.")]


class _Session(NamedTuple):
    database: "Database"
    searcher: "Searcher"
    asker: "Caller"


@contextmanager
def _session(client: str | None = None) -> Iterator[_Session]:
    from kb_assets.db.database import Database
    from kb_assets.search.searcher import open_searcher
    from kb_assets.serving.keys import Caller, has_tickets, stored_name

    database, reader = Database.from_environment(), None
    if client is not None:
        if not has_tickets(database, client := stored_name(database, client)):
            raise KbError("bad_usage", "No ticket has that --client. Its name must match exactly.")
        reader = database.connect_as_customer(client)
    with open_searcher(database, reader) as searcher:
        yield _Session(database, searcher, Caller(_login(), client))


def _login() -> str:
    from kb_assets.db.activity import operator

    return operator().name


def _report(work: Callable[[_Session], "Trail"], as_json: bool, client: str | None = None) -> None:
    from kb_assets.cli.search.trails import show_trail
    from kb_assets.investigation.view import show

    with _session(client) as session:
        shown = show(work(session), session.database.settings, "english")
    (write_json if as_json else show_trail)(shown)


@investigate.command()
def spike(
    about: Annotated[
        str | None, typer.Option(help="Only tickets about a module, a version or a few words.")
    ] = None,
    until: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="The week's last day; by default the newest ticket's."),
    ] = None,
    client: Client = None,
    as_json: Json = False,
) -> None:
    """Find why tickets jumped in a week."""
    from kb_assets.investigation import inquiry

    def work(session: _Session) -> "Trail":
        end = until and datetime.combine(until, time.max, session.database.settings.timezone)
        return inquiry.spike(session.searcher, session.asker, end, about)

    _report(work, as_json, client)


@investigate.command(context_settings={"ignore_unknown_options": True})  # An id may be negative.
def ticket(
    name: Annotated[str, typer.Argument(metavar="TICKET", help="Its id or its key.")],
    client: Client = None,
    as_json: Json = False,
) -> None:
    """Investigate a ticket that matches nothing."""
    from kb_assets.investigation import inquiry

    _report(lambda session: inquiry.ticket(session.searcher, session.asker, name), as_json, client)


@investigate.command()
def check(
    name: Annotated[
        str | None,
        typer.Argument(
            help="run, leak_audit, retrieval_benchmark, quarantine or freshness; by default one that fails."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find why a check or step failed."""
    from kb_assets.investigation import inquiry

    _report(lambda session: inquiry.platform(*session, name), as_json)


@investigate.command()
def slow(as_json: Json = False) -> None:
    """Find why search got slow."""
    check("slow", as_json)


@investigate.command("list")
def listing(
    limit: Annotated[int, typer.Option(help="How many, at most.", min=1, max=1000)] = 20,
    as_json: Json = False,
) -> None:
    """List the latest investigations, the sensors' too."""
    from kb_assets.cli.search.trails import show_listing
    from kb_assets.investigation import inquiry
    from kb_assets.investigation.view import show

    with _session() as session:
        trails = inquiry.store_of(session.searcher, None).newest(limit)
    (write_json if as_json else show_listing)(
        [show(each, session.database.settings, "english") for each in trails]
    )


@investigate.command("show")
def show_one(number: Number, as_json: Json = False) -> None:
    """Show one investigation and its trail.

    In JSON, "status" is "concluded", "awaiting_confirmation" or "inconclusive", and "stop_reason" says why it
    ended. "cause" is null when nothing has evidence; its "factors" are the whole cause, and "kind" and
    "value" the part to act on. "missing" lists the criteria that were not met.
    """
    from kb_assets.investigation import inquiry

    _report(lambda session: inquiry.store_of(session.searcher, None).read(number), as_json)


@investigate.command()
def resume(number: Number, client: Client = None, as_json: Json = False) -> None:
    """Continue an investigation with a new budget."""
    from kb_assets.investigation import inquiry

    _report(lambda session: inquiry.resume(*session, number), as_json, client)


def _name(by: str | None) -> str:
    return _login() if by is None else by


def _decide(number: int, by: str | None, approved: bool, as_json: bool) -> None:
    from kb_assets.investigation import decisions

    _report(lambda session: decisions.decide(session.searcher, _name(by), number, approved), as_json)


@investigate.command()
def approve(number: Number, by: By = None, as_json: Json = False) -> None:
    """Confirm an investigation's cause, which becomes a known incident.

    The incident is shown on matching open tickets until it is closed, and the cause is a precedent for later
    weeks.
    """
    _decide(number, by, True, as_json)


@investigate.command()
def reject(number: Number, by: By = None, as_json: Json = False) -> None:
    """Record that an investigation's cause is wrong."""
    _decide(number, by, False, as_json)


@investigate.command()
def reopen(
    number: Number,
    reason: Annotated[str, typer.Option(help="Why, for the cause's history.")],
    by: By = None,
    as_json: Json = False,
) -> None:
    """Take back an approval or a rejection.

    The cause is then no precedent and no known incident, and can be decided again.
    """
    from kb_assets.investigation import decisions

    _report(lambda session: decisions.reopen(session.searcher, _name(by), number, reason), as_json)


@investigate.command()
def close(number: Number, by: By = None, as_json: Json = False) -> None:
    """Close an investigation's known incident, once it is over.

    The cause stays a precedent.
    """
    from kb_assets.investigation import decisions

    _report(lambda session: decisions.close(session.searcher, _name(by), number), as_json)
