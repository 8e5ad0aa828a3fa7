"""What an erasure list finds, and what it leaves."""

import pytest

from kb_assets.cleaning.people import Person
from kb_assets.cleaning.suppression import Entry, Suppression, keyed
from kb_assets.cleaning.verdict import Cleaned
from kb_assets.privacy.subjects import Subject, spellings

KEY = b"chave inventada"
ROW = Person("Ana Lúcia do Prado Vieczorek", "client", "analu.v@example.com", "avieczorek")
SUBJECT = Subject(cpfs=("012.345.678-90",), phones=("(48) 99555-0142",))
WANTED = spellings(SUBJECT, [ROW], [Person("Ana Lúcia Moura", "agent")])
LIST = Suppression(KEY, frozenset(Entry(keyed(KEY, s), kind, "r") for kind in WANTED for s in WANTED[kind]))


def applied(*texts, authors=()):
    return [each.text for each in LIST.apply([Cleaned(text) for text in texts], authors)]


@pytest.mark.parametrize(
    ("spelling", "marker"),
    [
        ("ANA LUCIA DO PRADO VIECZOREK", "[PESSOA]"),
        ("ana prado", "[PESSOA]"),
        ("Vieczorek, Ana", "[PESSOA]"),
        ("AnaVieczorek", "[PESSOA]"),
        ("vieczorek", "[PESSOA]"),
        ("avieczorek", "[LOGIN]"),
        ("analu.v arroba example ponto com", "[EMAIL]"),
        ("analu.v%40example.com", "[EMAIL]"),
        ("01234567890", "[CPF]"),
        ("012 345 678 90", "[CPF]"),
        ("1234567890", "[CPF]"),
        ("+55 48 9555-0142", "[TELEFONE]"),
        ("995550142", "[TELEFONE]"),
    ],
)
def test_each_spelling_goes(spelling, marker):
    assert applied(f"ver {spelling} hoje") == [f"ver {marker} hoje"]


@pytest.mark.parametrize(
    "text", ["a Ana ligou", "Ana Lúcia Moura respondeu", "o prado fica ao sul", "nota 012345678", "erro 9555"]
)
def test_what_could_be_anyone_stays(text):
    assert applied(text) == [text]


def test_a_shared_first_name_goes_only_in_a_ticket_about_her():
    assert applied("a Ana ligou", authors=[ROW]) == ["a [PESSOA] ligou"]
    assert applied("a Ana ligou", "CPF 012.345.678-90") == ["a [PESSOA] ligou", "CPF [CPF]"]
