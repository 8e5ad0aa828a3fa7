"""What the tests of routines 1 to 3 share: an invented directory, and texts marked with what must go."""

import re

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.extraction import extract
from kb_assets.cleaning.names.directory import Person
from kb_assets.models.ner import name_finder

NO_RULES = OperatorRules()
PEOPLE = (
    Person("Iolanda Prestes de Barros", "client", "iolanda.barros@example.com", "ibarros"),
    Person("Tibúrcio Valença", "agent", "tiburcio@example.com", "tvalenca7"),
    Person("Rosa Campos", "client", login="rosa"),
    Person("Suporte Técnico", "agent", login="suporte"),
    Person("Robô Noturno", "system"),
)
CLEANER = Cleaner("portuguese", PEOPLE, NO_RULES, name_finder("portuguese"))

_MARKED = re.compile("«([A-Z]+):([^»]*)»")


def masked(raw: str, cleaner: Cleaner = CLEANER) -> str:
    return cleaner.mask([extract(raw, NO_RULES).text])[0].text


def fired(raw: str) -> tuple[str, ...]:
    """The names of the recognisers that mask something in a text."""
    return CLEANER.clean([raw])[0].recognisers


def written(case: str) -> str:
    """`«CPF:123»` as its author typed it."""
    return _MARKED.sub(r"\2", case)


def expected(case: str) -> str:
    """`«CPF:123»` as it must come out."""
    return _MARKED.sub(r"[\1]", case)
