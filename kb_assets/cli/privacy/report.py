"""`kb report`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_assets.cli.output import Json, check_page_name, say, write_json

_DEFAULT_FILE = Path("kb-report.html")


def report(
    file: Annotated[
        Path | None, typer.Argument(help=f"The page to write; {_DEFAULT_FILE} unless --json is given.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write the data-protection report, as HTML in Portuguese.

    It is one page with no script, made from the live base. Its retention periods and spending cap are this
    command's own settings, so run it with the .env that `kb ui` uses.
    """
    from kb_assets.db.database import Database
    from kb_assets.privacy.report import gather
    from kb_assets.privacy.report_page import as_document, render

    check_page_name(file)
    database = Database.from_environment()
    facts = gather(database)
    if file or not as_json:
        file = file or _DEFAULT_FILE
        file.write_text(as_document(render(facts, database.settings.timezone)), encoding="utf-8")
        say(f"Wrote {file}.", stderr=as_json)
    if as_json:
        write_json(facts)
