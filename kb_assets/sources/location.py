"""Where a history is, as it is recorded in `controle`, and the source that is found there."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from kb_assets.errors import KbError
from kb_assets.settings import Settings
from kb_assets.sources.jsonl import JsonLinesSource
from kb_assets.sources.port import Line, Source, SourceOptions, readable

DEMO = "demo:"
_DATABASE_OPTIONS = {"preset", "queries"}


class Origin(NamedTuple):
    """All that is needed to read a source again, but for a database's login."""

    location: str
    options: SourceOptions = SourceOptions()

    @classmethod
    def recorded(cls, base: Any) -> Self:
        """From the row of `controle.base`."""
        return cls(base.fonte, SourceOptions(**base.opcoes))

    def open(self, settings: Settings, leaves_out: bool = False) -> Source:
        """With `leaves_out`, a database that cannot tell what lies under what is refused."""
        if self.location == DEMO:
            return _DemoSource()
        if is_database(self.location):
            from kb_assets.sources.database.source import DatabaseSource

            self._accept(_DATABASE_OPTIONS, "a database")
            url = url_for(self.location, settings)
            return DatabaseSource(
                url, self.options, settings.timezone, bool(settings.attachments_dir), leaves_out
            )
        from kb_assets.sources.tables.source import SUFFIXES, TableSource

        if self.location.lower().endswith(SUFFIXES):
            self._accept(SourceOptions.model_fields.keys() - _DATABASE_OPTIONS, "a spreadsheet")
            return TableSource(Path(self.location), self.options, settings.timezone)
        self._accept({"columns"}, "JSON Lines")
        return JsonLinesSource(Path(self.location), self.options.columns)

    def _accept(self, names: set[str], kind: str) -> None:
        if others := sorted(self.options.model_dump(exclude_none=True).keys() - names):
            raise KbError("bad_usage", f"--{others[0]} does not apply to {kind}. Leave it out.")


class _DemoSource(Source):
    def lines(self, since: datetime | None = None) -> Iterator[Line]:
        from kb_assets.sources.demo.history import demo_history

        return enumerate((json.dumps(ticket).encode() for ticket in demo_history()), 1)


def is_database(source: str) -> bool:
    return "://" in source


def locate(source: str) -> str:
    """The location to record for what the operator typed: a readable file, or an address without its login."""
    if source == DEMO:
        return DEMO
    if is_database(source):
        from kb_assets.sources.database.address import location_of

        return location_of(source)
    path = readable(Path(source).expanduser().absolute())
    if path.suffix.lower() == ".zip":
        raise KbError("unsupported_source", f"{path} is an archive. Unpack it, and name the file inside.")
    return str(path)


def url_for(location: str, settings: Settings) -> str:
    """KB_SOURCE_URL's login goes only to the address that it was given for."""
    url = settings.source_url.get_secret_value() if settings.source_url else ""
    return url if is_database(url) and locate(url) == location else location
