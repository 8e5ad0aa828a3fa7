"""`kb doctor`."""

from itertools import chain

from kb_assets.cli.output import Json, say, write_json
from kb_assets.cli.pipeline import reading


def doctor(
    source: reading.Source = None,
    as_json: Json = False,
    preset: reading.Preset = None,
    queries: reading.Queries = None,
    messages: reading.Messages = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = None,
    separator: reading.Separator = None,
    dates: reading.Dates = None,
    sheet: reading.Sheet = None,
    comments: reading.Comments = None,
    attachments: reading.Attachments = None,
) -> None:
    """Check the settings, source, database and embedder.

    It takes the same source and options as `kb load`, and exits with 1 if a check fails. It names the
    settings that are set, never their values, and warns of a misspelt one. It creates or migrates the base if
    that is needed.

    It also checks rules.toml, the downloads, the attachments' folder and Tesseract, the database's log and
    memory, and the sign-in provider. Of a helpdesk's API, it names each permission that the account lacks. A
    "local:" or "api:" embedder is sent one invented word.
    """
    from kb_assets.db.database import Database
    from kb_assets.pipeline.doctor import examine
    from kb_assets.serving.sign_in import checkup

    options = reading.options(
        preset, queries, messages, columns, encoding, separator, dates, sheet, comments, attachments
    )
    settings, source = reading.settings_for(source)
    rows = []
    failures: list[Exception] = []
    for check in chain(examine(Database(settings), source, options), checkup.examine(settings)):
        state = "failed" if check.failure else "warning" if check.warnings else "ok"
        said = [str(check.failure)] if check.failure else [*filter(None, [check.summary]), *check.warnings]
        rows.append({"check": check.name, "state": state, "details": said})
        failures += filter(None, [check.failure])
        if not as_json:
            style = {"failed": "red", "warning": "yellow"}.get(state, "")
            say(f"{state:<8} {check.name:<9} " + f"\n{'':<19}".join(said), style)
    if as_json:
        write_json({"checks": rows})
    if failures:
        raise failures[0]
