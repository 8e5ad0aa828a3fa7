"""The operator's TOML file, for columns and statuses whose names the product does not know."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from kb_assets.errors import KbError
from kb_assets.sources.port import readable
from kb_assets.sources.tables.words import MESSAGE_COLUMNS, STATUSES, TICKET_COLUMNS, key

_MAX_BYTES = 1_000_000


class ColumnMap(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    tickets: dict[str, str] = {}
    messages: dict[str, str] = {}
    statuses: dict[str, Literal["closed", "solved", "open", "rejected"]] = {}
    ignore: list[str] = []

    def all_statuses(self) -> dict[str, str]:
        return STATUSES | {key(word): meaning for word, meaning in self.statuses.items()}


def read_map(path: Path | None) -> ColumnMap:
    if path is None:
        return ColumnMap()
    if readable(path).stat().st_size > _MAX_BYTES:
        raise KbError("bad_column_map", f"{path} is over 1 MB. Give --columns a small TOML file.")
    try:
        found = ColumnMap.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise KbError(
            "bad_column_map",
            f"{path} has a wrong entry, {place}. It takes a list `ignore`, [tickets] and [messages] with "
            'field = "Column", and [statuses] with "Word" = "closed", "solved", "open" or "rejected".',
        ) from None
    except (ValueError, RecursionError) as error:
        _, at, place = str(error).rpartition(" (at line ")
        raise KbError(
            "bad_column_map",
            f"{path} is not TOML in UTF-8{at and at + place}. Put names with accents or spaces in double quotes.",
        ) from None
    for section, fields, known in (
        ("tickets", found.tickets, TICKET_COLUMNS),
        ("messages", found.messages, MESSAGE_COLUMNS),
    ):
        if unknown := [field for field in fields if field not in known]:
            raise KbError(
                "bad_column_map",
                f'{path}: [{section}] has no field {unknown[0]}. Write field = "Column", with one of '
                f"{', '.join(known)}.",
            )
    return found
