"""A database's values as JSON's. What cannot be read is left as text, for the ticket's own checks to refuse."""

from collections.abc import Sequence
from datetime import date, datetime, tzinfo
from decimal import Decimal
from typing import Any

from kb_assets.sources.database.queries import MOMENTS
from kb_assets.ticket import in_utc, source_id
from kb_assets.vocabulary import yes_or_no

Row = dict[str, Any]  # Columns that are null are left out.

# How databases say "never".
_NO_DATE = ("0000-00-00", "0001-01-01", "9999-12-31", "infinity", "-infinity")


def read_row(names: Sequence[str], values: Sequence[object], zones: Sequence[tzinfo]) -> Row:
    row = {}
    for name, value, zone in zip(names, values, zones, strict=True):
        value = _plain(value)
        if value is not None and name in MOMENTS:
            value = _moment(str(value).strip(), zone)
        if value is not None:
            row[name] = value
    return row


def ticket_number(written: object) -> int | None:
    """Give the base's id for a ticket that the database knows by this number or text."""
    found = source_id(str(written)) if str(written).strip().isprintable() else None
    return found if isinstance(found, int) else None


def is_true(value: object) -> bool:
    return bool(yes_or_no(str(value)))


def _plain(value: object) -> object:
    if isinstance(value, bytes | memoryview):
        return bytes(value).decode("utf-8", "surrogateescape")
    if isinstance(value, Decimal) and value.is_finite() and value == int(value):
        return int(value)
    return value if value is None or isinstance(value, str | int | date) else str(value)


def _moment(written: str, zone: tzinfo) -> datetime | str | None:
    if not written or written.startswith(_NO_DATE):
        return None
    try:
        if written[4:5] == "-":
            return in_utc(datetime.fromisoformat(written), zone)
    except (ValueError, OverflowError):
        pass
    # The value is not kept: a number would pass for seconds since 1970, and then be missed as a change.
    return "unreadable"
