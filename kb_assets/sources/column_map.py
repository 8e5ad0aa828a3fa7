"""The operator's TOML file, for columns, marks and statuses whose names the product does not know."""

import tomllib
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from kb_assets.errors import KbError
from kb_assets.sources.column_names import MESSAGE_COLUMNS, TICKET_COLUMNS, Names
from kb_assets.sources.marks import MESSAGE_MARKS, TICKET_MARKS, Mark, mark_name
from kb_assets.vocabulary import key, status_of

Section = Literal["tickets", "messages", "people"]

MARK_FIELDS = {"confidential": Mark.PRIVATE, "internal": Mark.PRIVATE, "public": Mark.PUBLIC}
_FIELDS: dict[Section, Names] = {"tickets": TICKET_COLUMNS, "messages": MESSAGE_COLUMNS}
_MAX_BYTES = 1_000_000
bad_map = partial(KbError, "bad_column_map")


class ColumnMap(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    tickets: dict[str, str] = {}
    messages: dict[str, str] = {}
    statuses: dict[str, Literal["closed", "solved", "open", "rejected"]] = {}
    ignore: list[str] = []

    @cached_property
    def _statuses(self) -> dict[str, str]:
        return {key(word): meaning for word, meaning in self.statuses.items()}

    def status(self, word: str) -> str | None:
        return self._statuses.get(key(word)) or status_of(word)

    def mapped(self, section: Section) -> dict[str, str]:
        return {"tickets": self.tickets, "messages": self.messages}.get(section, {})

    def ignores(self, name: str) -> bool:
        return key(name) in map(key, self.ignore)

    def mark(self, name: str, section: Section) -> Mark | None:
        """Give the privacy mark that a column or a field is, if any. Naming one never hides the others."""
        known = (TICKET_MARKS if section == "tickets" else MESSAGE_MARKS).get(mark_name(name))
        for field, mapped in self.mapped(section).items():
            if key(mapped) == key(name) and known is not Mark.LEVEL:
                return MARK_FIELDS.get(field) or (known if known and known.is_label else None)
        return None if self.ignores(name) else known


def read_map(path: Path) -> ColumnMap:
    if path.stat().st_size > _MAX_BYTES:
        raise bad_map(f"{path} is over 1 MB. Give --columns a small TOML file.")
    try:
        found = ColumnMap.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise bad_map(
            f"{path} has a wrong entry, {place}. It takes a list `ignore`, [tickets] and [messages] with "
            'field = "Column", and [statuses] with "Word" = "closed", "solved", "open" or "rejected".',
        ) from None
    except (ValueError, RecursionError) as error:
        _, at, place = str(error).rpartition(" (at line ")
        raise bad_map(
            f"{path} is not TOML in UTF-8{at and at + place}. Put names with accents or spaces in double quotes."
        ) from None
    for section, known in _FIELDS.items():
        if unknown := [field for field in found.mapped(section) if field not in known]:
            raise bad_map(
                f'{path}: [{section}] has no field {unknown[0]}. Write field = "Column", with one of '
                f"{', '.join(known)}."
            )
    return found
