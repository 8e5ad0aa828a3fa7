"""`kb clean`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cli.output import Json, write_json
from kb_assets.cli.privacy.changes import show_change
from kb_assets.errors import KbError

_LINE_BYTES = 30 * 1024 * 1024


def clean(
    text: Annotated[
        str | None, typer.Argument(help="Plain text to clean and explain; - reads it from a pipe.")
    ] = None,
    people: Annotated[Path | None, typer.Option(help="A CSV with id,name,role,email,login.")] = None,
    rules: Annotated[
        Path | None, typer.Option(help="A rules file to try, instead of KB_HOME/rules.toml.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show how a text is cleaned, with no database.

    Without TEXT it reads JSON Lines of {"id", "text"}, and writes each with its cleaned "text", "action",
    "reasons" and "recognisers". The action is "kept", "discarded" or "held". A line that cannot be read is
    "held", with "error", "message" and "line".

    It knows neither the base's people nor its templates. The file of --people is UTF-8, separated by commas,
    semicolons or tabs.
    """
    from kb_assets.cleaning.cleaner import Cleaner
    from kb_assets.cleaning.engine.operator_rules import read_rules
    from kb_assets.cli.batch import answer_lines
    from kb_assets.models.ner import name_finder
    from kb_assets.settings import DEFAULT_LANGUAGE, read_settings
    from kb_assets.sources.people import read_people
    from kb_assets.ticket import Record

    class Line(Record):
        text: str

    settings = read_settings()
    if rules and not rules.is_file():
        raise KbError("missing_file", f"There is no file {rules}. Check the path.")
    language = settings.language or DEFAULT_LANGUAGE
    directory = read_people(people) if people else []
    cleaner = Cleaner(language, directory, read_rules(rules or settings.rules_file), name_finder(language))

    def answer(fields: dict[str, Any]) -> dict[str, Any]:
        cleaned = cleaner.clean([Line.model_validate(fields).text])[0]
        return asdict(cleaned)

    if text is None:
        answer_lines(_LINE_BYTES, answer, lambda code: asdict(Cleaned("", Action.HELD, (code,))))
        return
    if text == "-":
        try:
            text = sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise KbError("not_utf8", "The text is not UTF-8. Save it as UTF-8.") from None
    if as_json:
        write_json(answer({"text": text}))
    else:
        show_change(text, cleaner.clean([text])[0])
