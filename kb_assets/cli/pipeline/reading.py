"""The argument and options that say which source to read and how, for `kb load` and `kb doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kb_assets.cli.output import say

if TYPE_CHECKING:
    from kb_assets.settings import Settings
    from kb_assets.sources.source import SourceOptions


def _for_databases(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="A database")


def _for_tables(help_text: str) -> Any:
    return typer.Option(help=help_text, rich_help_panel="A CSV or Excel file")


Source = Annotated[
    str | None,
    typer.Argument(
        help="The whole history: a JSON Lines, CSV or Excel file, a database URL, "
        "or an API such as redmine+https://desk.example. "
        "By default KB_SOURCE_URL, else the one last loaded."
    ),
]
Preset = Annotated[
    Literal["glpi", "redmine"] | None, _for_databases("The helpdesk, if its database does not tell.")
]
Queries = Annotated[Path | None, _for_databases("Your own queries for a database.")]
Messages = Annotated[Path | None, _for_tables("A second spreadsheet, with the messages.")]
Columns = Annotated[Path | None, _for_tables("A TOML map of other headers, privacy marks and statuses.")]
Encoding = Annotated[str | None, _for_tables("A CSV's encoding, if not UTF-8.")]
Separator = Annotated[str | None, _for_tables("A CSV's separator, if unusual.")]
Dates = Annotated[Literal["day-first", "month-first"] | None, _for_tables("The order of ambiguous dates.")]
Sheet = Annotated[str | None, _for_tables("The workbook's sheet.")]
Comments = Annotated[
    Literal["public", "internal"] | None, _for_tables("Who may read the comments in a ticket's own row.")
]
Attachments = Annotated[
    Literal["read", "skip"] | None,
    typer.Option(
        help="Whether an API's files are fetched; by default, yes.", rich_help_panel="A helpdesk's API"
    ),
]


def options(*values: object) -> "SourceOptions":
    """From the options above, in their order."""
    from kb_assets.sources.source import SourceOptions

    return SourceOptions.model_validate(dict(zip(SourceOptions.model_fields, values, strict=True)))


def settings_for(source: str | None) -> tuple["Settings", str | None]:
    """A login typed in a URL moves to this process's settings, so that only the location goes any further."""
    from pydantic import SecretStr

    from kb_assets.errors import KbError
    from kb_assets.settings import read_settings
    from kb_assets.sources.registry import is_url, locate

    settings = read_settings()
    if source is None and settings.source_url:
        source = settings.source_url.get_secret_value()
        if not is_url(source):
            raise KbError(
                "bad_setting",
                "KB_SOURCE_URL must look like mysql://user:password@host/database or redmine+https://KEY@host.",
            )
    if source is None or not is_url(source):
        return settings, source
    location = locate(source)
    # An address that is typed bare takes its login from KB_SOURCE_URL.
    has_login = "@" in source or "user=" in source or "password=" in source
    return (
        settings.model_copy(update={"source_url": SecretStr(source)}) if has_login else settings
    ), location


def note_unsaved_login(settings: "Settings") -> None:
    from kb_assets.settings import read_settings

    if settings.source_url != read_settings().source_url:
        say(
            "The source's login is not recorded. For later loads and the sensor, put the URL in .env as KB_SOURCE_URL.",
            "yellow",
            stderr=True,
        )
