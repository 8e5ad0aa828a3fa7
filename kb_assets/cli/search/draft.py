"""`kb draft`."""

from typing import Annotated

import typer

from kb_assets.cli.output import Json, explain_no_answers, say, write_json
from kb_assets.errors import KbError


def draft(
    text: Annotated[str | None, typer.Argument(help="The new problem, in the customer's words.")] = None,
    ticket: Annotated[str | None, typer.Option(metavar="ID", help="An open ticket instead.")] = None,
    as_json: Json = False,
) -> None:
    """Have a chat model draft a reply from the suggested cases.

    Nothing is sent to the customer, and the draft may draw on other customers' cases, so review it. If there
    is no draft, or a check refuses it, the command exits with 1, and --json gives the "refusal".
    """
    from kb_assets.db.database import Database
    from kb_assets.outbound.routes import route_named
    from kb_assets.search.question import Question
    from kb_assets.search.searcher import open_searcher
    from kb_assets.serving import drafts
    from kb_assets.settings import read_settings
    from kb_assets.ticket import id_for

    if (text is None) == (ticket is None):
        raise KbError("bad_usage", "Give either the problem's text or --ticket.")
    settings = read_settings()
    route_named(settings, drafts.ROUTE)
    with open_searcher(Database(settings)) as staff:
        if ticket is None:
            result = drafts.for_text(staff, Question(text=text or ""))
        else:
            result = drafts.for_open_ticket(staff, id_for(ticket))
    if as_json:
        write_json(result)
    else:
        say(result.notice, "yellow", stderr=not result.text)
        if result.text:
            say(f"\n{result.text}")
    if result.refusal:
        explain_no_answers([result.refusal])
        raise typer.Exit(1)
