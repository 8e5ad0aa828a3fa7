"""A spreadsheet of tickets, and perhaps another of their messages, as a source."""

from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from kb_assets.sources.port import FileSource, SourceOptions

SUFFIXES = (".csv", ".csv.gz", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class TableSource(FileSource):
    options: SourceOptions
    timezone: tzinfo

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.path, self.options.messages, self.options.columns) if path]
