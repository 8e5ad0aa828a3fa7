"""Routine 3: every identifier that needs no directory."""

from kb_assets.cleaning.engine.spans import Page, Scanner, Span
from kb_assets.cleaning.identifiers.addresses import PLACES, find_streets
from kb_assets.cleaning.identifiers.birth_dates import CHANGED, GUESSED, IN_HL7, LABELLED
from kb_assets.cleaning.identifiers.contacts import CONTACTS
from kb_assets.cleaning.identifiers.context import with_siblings
from kb_assets.cleaning.identifiers.documents import DOCUMENTS, find_wrapped
from kb_assets.cleaning.identifiers.logins import LOGINS, find_unlabelled_logins

_SCANNER = Scanner([*DOCUMENTS, *CONTACTS, *LOGINS, *PLACES, LABELLED, CHANGED, IN_HL7, GUESSED])
UNMISTAKABLE = _SCANNER.only("CPF", "CNPJ", "PROCESSO", "EMAIL")


def find_identifiers(page: Page) -> list[Span]:
    numbers = with_siblings(page, _SCANNER.find(page))
    return [*numbers, *find_wrapped(page), *find_streets(page), *find_unlabelled_logins(page)]
