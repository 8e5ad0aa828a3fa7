"""Dates as spreadsheets spell them, and what a file's own dates say of the order of day and month."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Literal

from kb_assets.cleaning.engine.folding import fold
from kb_assets.sources.column_names import MONTHS
from kb_assets.ticket import in_utc

Order = Literal["day-first", "month-first"]

NO_DATE = frozenset({"", "-", "--", "null", "none", "nan", "nat", "n/a", "0000-00-00", "0000-00-00 00:00:00"})
_LONGEST = 80
_CLOCK = (
    r"(?:(?:t|,? (?:as |at |- )?)(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<part>\d+))?)?"
    r" ?(?:h|(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:[a-z-]+\.?, )?"
# 01-02-03 is left out: its year may come first.
_EITHER_ORDER = re.compile(rf"(?P<one>\d\d?)(?:[/.]|-(?=\d\d?-\d{{4}}))(?P<two>\d\d?)[/.-]{_YEAR}{_CLOCK}")
_ONE_ORDER = [
    re.compile(rf"(?P<year>\d{{4}})[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?){_CLOCK}"),
    re.compile(rf"{_WEEKDAY}(?P<day>\d\d?)(?: de |[ /-])(?P<month>[a-z]+)\.?(?: de |[ /-]){_YEAR}{_CLOCK}"),
    re.compile(rf"{_WEEKDAY}(?P<month>[a-z]+)\.? (?P<day>\d\d?),? {_YEAR}{_CLOCK}"),
]
_EXCEL_DAYS = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")  # From 1954 to 2091.
_EXCEL_EPOCH = datetime.fromisoformat("1899-12-30")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")


def _plain(cell: str) -> str:
    return " ".join(fold(cell[:_LONGEST]).split())


def read_date(cell: str, order: Order, zone: tzinfo) -> datetime | None:
    """Give None for an empty cell, and raise `ValueError` for one that is not a date."""
    text = _plain(cell)
    if text in NO_DATE:
        return None
    try:
        return in_utc(_moment(text, order), zone)
    except OverflowError:
        raise ValueError("the year is out of range") from None


def _moment(text: str, order: Order) -> datetime:
    if text[4:5] == "-" == text[7:8]:
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper())
    if found := _EITHER_ORDER.fullmatch(text):
        day, month = found.group("one", "two") if order == "day-first" else found.group("two", "one")
        return _assemble(found, int(month), int(day))
    for pattern in _ONE_ORDER:
        if found := pattern.fullmatch(text):
            return _assemble(found, MONTHS.get(found["month"]) or int(found["month"]), int(found["day"]))
    if _EXCEL_DAYS.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if found := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(found[1]), UTC)
    raise ValueError("not a date")


def _assemble(found: re.Match[str], month: int, day: int) -> datetime:
    year, hour, minute, second = (int(part or 0) for part in found.group("year", "hour", "minute", "second"))
    if len(found["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    offset = found["zone"]
    zone = None if not offset else UTC if offset.isalpha() else time.fromisoformat(f"00:00{offset}").tzinfo
    return datetime(year, month, day, hour, minute, second, int(f"{found['part'] or '':0<6.6}"), zone)


@dataclass
class Evidence:
    """The first place, as a row and a column, that proves each order, and the first that needs one."""

    proofs: dict[Order, tuple[int, str]] = field(default_factory=dict)
    doubt: tuple[int, str] | None = None

    def note(self, cell: str, row: int, column: str) -> None:
        if cell[:4].isdigit() or not (found := _EITHER_ORDER.fullmatch(_plain(cell))):
            return
        one, two = int(found["one"]), int(found["two"])
        if 1 <= min(one, two) <= 12 < max(one, two) <= 31:
            self.proofs.setdefault("day-first" if one > two else "month-first", (row, column))
        elif one != two and max(one, two) <= 12:
            self.doubt = self.doubt or (row, column)
