"""The one port behind which every source stands, and the options that say how to read one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, field_validator

from kb_assets.errors import KbError
from kb_assets.sources.refusal import Refusal
from kb_assets.ticket import Author

if TYPE_CHECKING:
    from kb_assets.sources.column_map import ColumnMap

# A ticket as JSON, or why a record is none. The number is its line or row, or in a database its id.
Line = tuple[int, bytes | Refusal]


class SourceOptions(BaseModel):
    """Recorded with the location, so that a later load reads the source in the same way. No credential."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    preset: Literal["glpi", "redmine"] | None = None
    queries: Path | None = None
    messages: Path | None = None
    columns: Path | None = None
    encoding: str | None = None
    separator: str | None = None
    dates: Literal["day-first", "month-first"] | None = None
    sheet: str | None = None
    comments: Literal["public", "internal"] | None = None

    @field_validator("queries", "messages", "columns")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()


class Source:
    """Opening one is cheap and reads nothing. Whatever goes wrong later is a `KbError` without ticket text."""

    knows_changes: ClassVar[bool] = False  # Whether `lines` can give only what changed since a moment.

    def check(self) -> list[str]:
        """Fail now if it cannot be read; return warnings for the operator."""
        return []

    def lines(self, since: datetime | None = None) -> Iterator[Line]:
        """Every ticket, in scope or not, each with `updated_at` as its own or its children's latest change."""
        raise NotImplementedError

    def people(self) -> Iterable[Author]:
        """The source's own directory, beyond the authors of its tickets."""
        return ()

    def column_map(self) -> "ColumnMap | None":
        """The operator's names for marks and statuses, if `lines` has not yet applied them."""
        return None

    def unended_line(self) -> int | None:
        """The number of the last line, if it reads well but may have been cut."""
        return None

    def mark(self, since: datetime | None = None) -> str:
        """A value that is cheap to get, and that moves when the source changes."""
        return ""


@dataclass(frozen=True)
class FileSource(Source):
    path: Path

    @property
    def files(self) -> list[Path]:
        return [self.path]

    def check(self) -> list[str]:
        self.mark()
        return []

    def mark(self, since: datetime | None = None) -> str:
        return " ".join(
            f"{found.st_size}:{found.st_mtime_ns}" for found in map(Path.stat, map(readable, self.files))
        )


def readable(path: Path) -> Path:
    try:
        path.open("rb").close()
    except FileNotFoundError:
        raise KbError("missing_source", f"There is no file {path}. Check the path.") from None
    except IsADirectoryError:
        raise KbError("unsupported_source", f"{path} is a folder. Name a file.") from None
    except PermissionError:
        raise KbError(
            "unreadable_source", f"This account may not read {path}. Check its permissions."
        ) from None
    return path
