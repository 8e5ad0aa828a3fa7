"""Reads a Brazilian phone number into its area code and its last eight digits (`line`)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_assets.cleaning.identifiers.contacts import AREA

PHONE_DIGITS = 8  # So many are left without the country, the area code and the ninth digit.
LONGEST_PHONE = 15
WHATSAPP_USER = re.compile(r"[A-Z]{2}\.[0-9A-Z]{6,128}")  # It stands in for a phone that its owner hides.

# The area code may follow the country's code, and the zero and carrier of a long-distance call.
_WITH_AREA = re.compile(rf"(?:(?:00)?55)?(?:0(?:\d\d)?)?({AREA})9?[2-9]\d{{7}}")
_TYPED = re.compile(r"\+?[0-9 ()./\u2010-\u2015-]+")
_GROUP = re.compile(r"(?<!\d)(?<!\d[:/,])\d")  # The end of a date, a time or a price is not an area code.
_WIDEST = 30


class Phone(NamedTuple):
    area: str | None
    line: str
    is_foreign: bool = False


def read_phone(typed: str) -> Phone | None:
    """Read a text that is one phone number and nothing else. Give None if no phone is written so."""
    typed = " ".join(typed.lower().replace("0xx", "0").split())
    digits = re.sub(r"\D", "", typed)
    line = digits[-PHONE_DIGITS:]
    if not _TYPED.fullmatch(typed):
        return None
    if typed.startswith("+") and not digits.startswith("55"):
        return Phone(None, line, is_foreign=True) if PHONE_DIGITS < len(digits) <= LONGEST_PHONE else None
    if whole := _WITH_AREA.fullmatch(digits):
        return Phone(whole[1], line)
    return Phone(None, line) if re.fullmatch(r"9?[2-9]\d{7}", digits) else None


def spread(digits: str) -> str:
    """Build a pattern for these digits with any separators between them."""
    return r"[\W_]{0,6}".join(digits)


def areas_of(line: str, text: str) -> Iterator[str | None]:
    """Give the area code of each mention of these eight digits, or None for a mention that has none."""
    for match in re.finditer(spread(line), text):
        # A long code, such as an invoice's key, holds any eight digits sooner or later.
        if not re.search(r"\d{20}", text[max(0, match.start() - 12) : match.end() + 12]):
            yield area_before(text, match.end())


def area_before(text: str, end: int) -> str | None:
    """Give the area code of the phone number that ends at `end`, if it is written with one."""
    for group in _GROUP.finditer(text, max(0, end - _WIDEST), end):
        written = text[group.start() : end]
        is_one_number = "\n" not in written and not any(map(str.isalpha, written))
        if is_one_number and (whole := _WITH_AREA.fullmatch(re.sub(r"\D", "", written))):
            return whole[1]
    return None
