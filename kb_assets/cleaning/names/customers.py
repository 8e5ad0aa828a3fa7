"""Tells a customer who is a person from an organisation, by what the source calls it."""

import re
from collections.abc import Iterable

from stdnum.br import cnpj, cpf

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.normalise import GLPI_ID
from kb_assets.cleaning.engine.spans import Page, Scanner
from kb_assets.cleaning.identifiers.contacts import CONTACTS
from kb_assets.cleaning.identifiers.documents import DOCUMENTS
from kb_assets.cleaning.identifiers.phone_numbers import read_phone
from kb_assets.cleaning.lang.lexicon import GIVEN, LISTED, MAYBE_GIVEN, RARE, SURNAME, has_bearers, kind_of
from kb_assets.cleaning.lang.name_words import PARTICLES, TITLES
from kb_assets.cleaning.names.directory import given_name_first

_PERSONAL = Scanner([*DOCUMENTS, *CONTACTS]).only("CPF", "RG", "EMAIL", "TELEFONE")
_CNPJ = re.compile(r"(?<!\d)\d\d[ .]?\d{3}[ .]?\d{3}[ ./]?\d{4}[ .-]?\d\d(?!\d)")
# A spreadsheet drops a CPF's leading zeros, and may write it as a decimal number.
_CPF = re.compile(r"(?<!\d)(?=((?:\d[ .,/_-]{0,3}){10}\d|\d{9,10})(?!\d))")
_FIRM = re.compile(r"&|\b(?:ltda|cia|s[./] ?a|inc|ltd|llc)\b")
_PARTS = re.compile(r"[()\[\]|/>:;]| [-–—] ")
# These stand beside a name without being part of it. A sole trader's firm counts as the person.
_BESIDE_A_NAME = PARTICLES | TITLES | {"cpf", "pf", "me", "mei", "eireli", "jr"}
_TRADES = ("aria", "eria", "pecas", "joias", "tech")  # A rare word that ends so is a trade: Vidraçaria.

Name = tuple[str, ...]


def names_of(people: Iterable[str]) -> set[Name]:
    return set(map(_words, people))


def is_person(customer: str, directory: set[Name]) -> bool:
    """Whether a customer is a person. `directory` has the helpdesk's people, some of them firms' shared accounts."""
    written = GLPI_ID.sub("", customer)
    rest = _CNPJ.sub(lambda found: " " if "/" in found[0] or cnpj.is_valid(found[0]) else found[0], written)
    if _has_identifier(rest):
        return True
    if rest != written or _FIRM.search(fold(rest)):
        return False
    return _is_plain_name(_words(rest)) or any(
        name in directory and _could_be_name(name) for name in map(_words, [rest, *_PARTS.split(rest)])
    )


def _has_identifier(text: str) -> bool:
    numbers = (re.sub(r"\D", "", found[1]).zfill(11) for found in _CPF.finditer(text))
    phones = filter(None, map(read_phone, re.findall(r"[+(]?\d[\d ().-]{7,}\d", text)))
    return (
        any(map(cpf.is_valid, numbers))
        or any(phone.area for phone in phones)
        or any(True for _ in _PERSONAL.find(Page(text)))
    )


def _is_plain_name(words: Name) -> bool:
    """Whether the words are a given name followed only by other names."""
    if len(words) < 2 or not kind_of(words[0]) & (GIVEN | MAYBE_GIVEN):
        return False
    is_sure = kind_of(words[0]) & GIVEN or any(kind_of(word) & (GIVEN | SURNAME) for word in words[1:])
    return bool(is_sure) and _could_be_name(words)


def _could_be_name(words: Name) -> bool:
    return len(words) > 1 and all(
        kind_of(word) & LISTED
        or has_bearers(word, 1000)
        or (kind_of(word) & RARE and not word.endswith(_TRADES))
        for word in words
    )


def _words(name: str) -> Name:
    return tuple(word for word in given_name_first(name) if len(word) > 1 and word not in _BESIDE_A_NAME)
