"""`kb suggest`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_assets.cli.output import Json, check_page_name, say, write_json
from kb_assets.errors import KbError

_DEFAULT_FILE = Path("kb-suggestions.html")


def suggest(
    file: Annotated[
        Path | None, typer.Argument(help=f"The page to write; {_DEFAULT_FILE} unless --json is given.")
    ] = None,
    client: Annotated[str | None, typer.Option(help="Only this customer's tickets and cases.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many open tickets, newest first.")] = 20,
    as_json: Json = False,
) -> None:
    """Write the newest open tickets' suggestions as an HTML page.

    The page is in Portuguese, and cuts each text at 4,000 characters. --json gives {"tickets"}, whole, each
    as GET /v1/tickets/ID/suggestions does but without "question_id". Neither records a question.

    With --client it searches under that customer's own database login, so it shows no other customer's case,
    no sensitive or weaker one, and no known incident.
    """
    from kb_assets.db.database import Database
    from kb_assets.investigation.incidents import on_report
    from kb_assets.serving.keys import stored_name
    from kb_assets.settings import read_settings
    from kb_assets.ticket import tidy
    from kb_assets.web.suggestions_report import render

    check_page_name(file)
    # An unset shell variable must not turn one customer's report into everyone's.
    if client is not None and not (client := tidy(client)):
        raise KbError("bad_usage", "--client is empty. Give it a value or leave it out.")
    settings = read_settings()
    database = Database(settings)
    client = client and stored_name(database, client)
    tickets = on_report(database, client, limit)
    if file or not as_json:
        file = file or _DEFAULT_FILE
        file.write_text(render(tickets, client, settings), encoding="utf-8")
        say(f"Wrote {file}. Open tickets in it: {len(tickets)}.", stderr=as_json)
    if as_json:
        write_json({"tickets": tickets})
