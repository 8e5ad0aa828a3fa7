"""Routine 7: references to other tickets, by number, key or link.

References are left unresolved. A key that names no ticket is harmless, but almost any number is some
ticket's id, so a number counts only beside a word for ticket and when it can be nothing else.
The desk's own address is unknown, so where people quote ids, a link to another helpdesk can pass for a citation.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from kb_assets.cleaning.engine.cues import CuedPattern
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.phrases import anywhere, in_any_language
from kb_assets.cleaning.threads.code_blocks import blank_code

_NUMBER = rf"""
    (?P<number>[1-9]\d{{0,2}}(?:\.\d{{3}}){{1,3}}|\d{{1,15}})
    (?![\w%°ºª]|[-/.,:]\d|\.x|\ ?%)                     # a date, version, amount, time or colour
    (?!\ (?-x:{in_any_language("UNITS")}))
"""
_NOUN = CuedPattern(
    rf"\b(?:(?P<noun>{in_any_language('TICKET_NOUNS')})|{in_any_language('LOOSE_TICKET_NOUNS')})"
    rf":? ?(?P<sign>(?:{in_any_language('NUMBER_SIGNS').removesuffix('(?![a-z0-9])')}:? ?)?#?) ?(?=\d)"
)
_FIRST = re.compile(_NUMBER, re.VERBOSE)
_NEXT = re.compile(rf"(?:,?\ (?-x:{in_any_language('JOINERS')})\ |[,;]\ |\ /\ )\#?{_NUMBER}", re.VERBOSE)
_NOT_OURS = re.compile(rf"\b{in_any_language('NOT_OUR_TICKET')} $")
_POINTER = anywhere("POINTERS")
_KEY = re.compile(
    r"(?<![\w/=.-])(?:[A-Z][A-Z0-9]{1,9}-[1-9]\d{0,8}|[A-Za-z]{3,10}-[1-9]\d{2,8}|[A-Za-z]{2,6}0\d{5,11})"
    r"(?![\w-]|\.\w)"
)
_KEY_TAIL = re.compile(r"[-0](?:(?<=-)[1-9]|(?<=[a-z]0)\d{5})")
_DIGIT = re.compile(r"\d")
_STANDARDS = re.compile(r"(?:utf|iso|sha|aes|rsa|rfc|cve|ora|pls|tns|http|err|nbr|nr|cid|covid|windows)-")
_NUMBERED_KEY = re.compile(r"(\D.{0,20}?-|)(\d{1,18})")
_LINK = re.compile(
    r"""
    https?://[\w.:\[\]-]{1,100}
    (?: (?:/[\w.-]{1,40}){0,3}/browse/(?P<key>[a-z][a-z0-9]{1,9}-\d{1,9})
      | (?: (?:/[\w.-]{1,40}){0,3}/ticket\.form\.php\?id=         # GLPI
          | (?:/redmine)?/issues/                                # Redmine; a code host has a project first
          | (?:/[\w.-]{1,40}){0,2}/(?:tickets?|chamados?)/
        )(?P<number>\d{1,15})
    )(?![\w-])[^\s|\])]*
    """,
    re.VERBOSE,
)


class Reference(NamedTuple):
    start: int
    end: int
    target: int | str  # This is a number as written, or a key in upper case.
    linked: bool = False


def references(text: str, folded: str) -> list[Reference]:
    if not _DIGIT.search(text):
        return []
    prose = blank_code(folded)
    found = list(_numbers(prose))
    if _KEY_TAIL.search(prose):
        for key in _KEY.finditer(text):
            if prose[key.start()].isalpha() and not _STANDARDS.match(prose, key.start()):
                found.append(Reference(*key.span(), key[0].upper()))
    if "://" in prose:
        for link in _LINK.finditer(prose):
            target = link["key"].upper() if link["key"] else int(link["number"])
            found.append(Reference(*link.span(), target, linked=True))
    return sorted(found, key=lambda reference: reference.start)


def other_tickets(text: str, ticket: int, key: str | None) -> Iterator[tuple[Reference, int | str]]:
    """Give each reference in this ticket's text to another ticket, with the id or the key that it means."""
    for reference in references(text, fold(text)):
        target = reference.target
        # Where keys are numbered apart from ids, people never see an id: "chamado 12" means SUP-12.
        if isinstance(target, int) and (own := _NUMBERED_KEY.fullmatch(key or "")) and int(own[2]) != ticket:
            if reference.linked:  # This helpdesk's links hold a key, so this one leads to another.
                continue
            width = len(own[2]) if own[2].startswith("0") else 0
            target = f"{own[1].upper()}{target:0{width}}"
        if target not in (ticket, (key or "").upper()):
            yield reference, target


def points_to_a_ticket(text: str, folded: str) -> bool:
    """Whether the text sends its reader to another ticket, rather than just naming the one it is in."""
    found = references(text, folded)
    return bool(found) and (len(_without(folded, found).split()) <= 1 or bool(_POINTER.search(folded)))


def without_citations(text: str, keys: Container[str] | None = None) -> str:
    """Remove a text's references. Given the history's `keys`, a code that only looks like a key stays."""
    found = references(text, fold(text))
    return _without(text, [r for r in found if keys is None or isinstance(r.target, int) or r.target in keys])


def _without(text: str, found: list[Reference]) -> str:
    kept, start = [], 0
    for reference in found:
        kept.append(text[start : reference.start].rstrip(" "))
        start = max(start, reference.end)
    return "".join([*kept, text[start:]]).strip()


def _numbers(prose: str) -> Iterator[Reference]:
    for noun in _NOUN.finditer(prose):
        number = _FIRST.match(prose, noun.end())
        if not number or _NOT_OURS.search(prose, max(0, noun.start() - 12), noun.start()):
            continue
        digits = len(number["number"])
        # "Solicitação 40" may be a purchase, and "issue #2" an item of a list.
        if not noun["noun"] and ("#" not in noun["sign"] or digits < 3):
            continue
        plural = (noun["noun"] or "").endswith("s")
        start = noun.start()
        while number and abs(len(number["number"]) - digits) <= plural + ("." in number[0]):
            yield Reference(start, number.end(), int(number["number"].replace(".", "")))
            start = number.end()
            number = _NEXT.match(prose, start) if plural or digits >= 3 else None
