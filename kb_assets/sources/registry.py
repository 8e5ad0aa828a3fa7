"""The one table of the kinds of source. docs/extending.md shows how to add one."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from kb_assets.errors import KbError
from kb_assets.settings import Settings
from kb_assets.sources.api.address import parse
from kb_assets.sources.source import Source, SourceOptions, readable

if TYPE_CHECKING:
    from kb_assets.sources.api.helpdesk import Helpdesk

DEMO = "demo:"


def file_path(typed: str) -> str:
    path = readable(Path(typed).expanduser().absolute())
    if path.suffix.lower() == ".zip":
        raise KbError("unsupported_source", f"{path} is an archive. Unpack it, and name the file inside.")
    return str(path)


def url_without_login(typed: str) -> str:
    from kb_assets.sources.database.address import location_of

    return location_of(typed)


def helpdesk_url(typed: str) -> str:
    return parse(typed).location


class Kind(NamedTuple):
    name: str  # What an error calls it.
    patterns: str  # The locations that it reads, as shell patterns in lower case.
    reader: str  # Its `Source`, as "module:Class" within this package. It is imported only when it is used.
    locate: Callable[[str], str]  # Turns what the operator typed into the location that is recorded.
    options: str = ""  # The fields of `SourceOptions` that it accepts.


_TABLES = "*.csv *.csv.gz *.tsv *.tsv.gz *.txt *.xlsx *.xlsm *.xls *.ods"
_TABLE_OPTIONS = "messages columns encoding separator dates sheet comments"

# The first kind that matches wins, so a new one goes above those that take any URL and any file.
KINDS = [
    Kind("the demo", DEMO, "demo.history:DemoSource", lambda typed: DEMO),
    Kind("Redmine's API", "redmine+*://*", "api.redmine:Redmine", helpdesk_url, "attachments"),
    Kind("GLPI's API", "glpi+*://*", "api.glpi:Glpi", helpdesk_url, "attachments"),
    Kind("Zendesk", "zendesk+*://*", "api.zendesk:Zendesk", helpdesk_url, "attachments"),
    Kind("Jira", "jira+*://*", "api.jira:Jira", helpdesk_url, "attachments"),
    Kind("a database", "*://*", "database.source:DatabaseSource", url_without_login, "preset queries"),
    Kind("a spreadsheet", _TABLES, "tables.source:TableSource", file_path, _TABLE_OPTIONS),
    Kind("JSON Lines", "*", "jsonl:JsonLinesSource", file_path, "columns"),
]


def _kind_of(source: str) -> Kind:
    return next(k for k in KINDS if any(fnmatchcase(source.lower(), each) for each in k.patterns.split()))


def is_url(source: str) -> bool:
    """Whether a source is a database's or an API's address, which may hold a login."""
    return "://" in source


def locate(source: str) -> str:
    """Give the location to record for what the operator typed. It never holds a login."""
    return _kind_of(source).locate(source)


class Origin(NamedTuple):
    """All that is needed to read a source again, but for its login."""

    location: str
    options: SourceOptions = SourceOptions()

    def open(self, settings: Settings, leaves_out: bool = False, hurried: bool = False) -> Source:
        kind, location = _kind_of(self.location), self.location
        if others := sorted(self.options.model_dump(exclude_none=True).keys() - kind.options.split()):
            raise KbError("bad_usage", f"--{others[0]} does not apply to {kind.name}. Leave it out.")
        url = settings.source_url.get_secret_value() if settings.source_url else ""
        # The login in KB_SOURCE_URL goes only to the address that it was given for.
        if is_url(location) and is_url(url) and locate(url) == location:
            location = url
        reader: type[Source] = resolve_name(f"kb_assets.sources.{kind.reader}")
        opens_files = bool(settings.attachments_dir)
        return reader(location, self.options, settings.timezone, opens_files, leaves_out, hurried)


def helpdesk_to_write(settings: Settings, destination: str | None = None, writes: bool = True) -> "Helpdesk":
    """Open the API in KB_HELPDESK_URL, or else the source's. With a `destination`, it must be that one."""
    from kb_assets.sources.api.helpdesk import Helpdesk

    given = settings.helpdesk_url or settings.source_url
    url = given.get_secret_value().strip() if given else ""
    reader = resolve_name(f"kb_assets.sources.{_kind_of(url).reader}")
    if not issubclass(reader, Helpdesk):
        raise KbError(
            "no_helpdesk",
            "Writing needs a helpdesk's API. Put its URL and credential in .env as KB_HELPDESK_URL, "
            "such as redmine+https://KEY@desk.example.",
        )
    if destination not in (None, locate(url)):
        raise KbError(
            "other_helpdesk",
            f"Writing was turned on for {destination}, and the settings name another helpdesk.",
        )
    helpdesk: Helpdesk = reader(url, timezone=settings.timezone, hurried=True, writes=writes)
    return helpdesk
