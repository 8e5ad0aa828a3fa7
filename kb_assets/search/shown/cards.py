"""A case's card, as it is shown. It is read at each answer and never copied, so it leaves with its row."""

from dataclasses import dataclass
from typing import Literal

from kb_assets.db.queries import Connection, queries

_SQL = queries("cards")


@dataclass(frozen=True)
class Card:
    symptom: str
    cause: str | None
    fix: str | None
    model: str
    written_by: Literal["model"] = "model"

    @property
    def texts(self) -> list[str]:
        return [text for text in (self.symptom, self.cause, self.fix) if text]


def cards_of(reader: Connection, tickets: list[int]) -> dict[int, Card]:
    rows = reader.all(tuple[int, str, str | None, str | None, str], _SQL["shown"], {"ids": tickets})
    return {row[0]: Card(*row[1:]) for row in rows}
