"""Checks on prose that a model wrote, before it is stored or shown."""

import re
import unicodedata

from kb_assets.outbound.gate import Gate

_ENDINGS = (
    "com|net|org|gov|edu|br|pt|io|co|me|ly|gl|ai|app|dev|info|biz|xyz|site|online|top|link|ru|cn|example"
)
_LINK = re.compile(
    rf"""(?: \b[a-z][a-z0-9+.-]{{1,20}}://  |  \b(?:www\.|(?:mailto|javascript|tel):(?=\S))
           | (?<![\w.-])(?:[\w-]{{1,63}}\.){{1,8}}(?:(?:{_ENDINGS})\b|[a-z]{{2,24}}(?=/))
         )[^\s<>"'`)\]]*""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBER = re.compile(r"\d{3,}")
_THOUSANDS = re.compile(r"(?<=\d)[.,](?=\d{3}(?!\d))")


def visible(text: str) -> str:
    """Strip the control and zero-width characters that could hide something from a check, or from a reader."""
    spaced = unicodedata.normalize("NFC", text).replace("\t", " ")
    return "".join(each for each in spaced if each == "\n" or unicodedata.category(each)[0] != "C").strip()


def fault_in(text: str, gate: Gate, links_from: str, numbers_from: str) -> str | None:
    """Give a reason code, unless the text passes the gate's scan and each link and long number in it was given."""
    if gate.leak_in(text):
        return "personal_data"
    if _links(text) - _links(links_from):
        return "invented_link"
    if _numbers(text) - _numbers(numbers_from) - set(_NUMBER.findall(numbers_from)):
        return "invented_number"
    return None


def _links(text: str) -> set[str]:
    return {link.rstrip(".,;:!?/*") for link in _LINK.findall(text)}


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(_THOUSANDS.sub("", text)))
