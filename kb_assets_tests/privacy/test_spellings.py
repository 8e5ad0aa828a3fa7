"""What an erasure list finds, and what it leaves."""

import pytest

from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.suppression import Entry, Kind, Suppression, keyed
from kb_assets.privacy.erasure.subjects import Subject, spellings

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
        ("5548995550142", "[TELEFONE]"),
        ("0 21 48 9 9555 0142", "[TELEFONE]"),
    ],
)
def test_each_spelling_goes(spelling, marker):
    assert applied(f"ver {spelling} hoje") == [f"ver {marker} hoje"]


@pytest.mark.parametrize(
    "text", ["a Ana ligou", "Ana Lúcia Moura respondeu", "o prado fica ao sul", "nota 012345678", "erro 9555"]
)
def test_what_could_be_anyone_stays(text):
    assert applied(text) == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Atenciosamente,Ana do PradoAssessoria", "Atenciosamente,[PESSOA]Assessoria"),
        ("AtenciosamenteAna Lúcia PradoRH", "Atenciosamente[PESSOA]RH"),
        ("ObrigadaAnaLPradoFinanceiro", "Obrigada[PESSOA]Financeiro"),
        ("ANA PRADOASSESSORIA", "[PESSOA]ASSESSORIA"),
        ("ANA PRADOAssessoria", "[PESSOA]Assessoria"),
        ("attana prado", "att[PESSOA]"),
        ("contratoanapradoassinado.pdf", "contrato[PESSOA]assinado.pdf"),
        ("ana_prado.pdf", "[PESSOA].pdf"),
        ("2024Ana Prado48", "2024[PESSOA]48"),
        ("qqana lucia do prado vieczorekq", "qq[PESSOA]q"),
        ("loginvieczorek", "login[PESSOA]"),
        ("Emailanalu.v@example.comTelefone", "Email[EMAIL]Telefone"),
        ("dia 12/03/24 99555-0142", "dia [TELEFONE]"),
    ],
)
def test_what_is_glued_to_its_neighbours_goes_and_they_stay(text, expected):
    assert applied(text) == [expected]


@pytest.mark.parametrize(
    "text", ["Mariana Prado", "JULIANA PRADO", "Ana Pradolini", "na semana prado", "Ana Pradoski"]
)
def test_a_longer_word_is_not_her(text):
    assert applied(text) == [text]


@pytest.mark.parametrize(
    "text", ["(11) 99555-0142", "11995550142", "+55 11 9555-0142", "(0xx49) 9555-0142", "021 11 99555 0142"]
)
def test_her_number_in_another_area_is_someone_else(text):
    assert applied(text) == [text]


def test_a_list_that_has_no_area_code_still_finds_the_number_with_one():
    earlier = Suppression(KEY, frozenset({Entry(keyed(KEY, "phone=95550142"), Kind.PHONE, "r")}))
    assert earlier.apply([Cleaned("(48) 99555-0142 ou 99555-0142")])[0].text == "[TELEFONE] ou [TELEFONE]"


def test_a_shared_first_name_goes_only_in_a_ticket_about_her():
    assert applied("a Ana ligou", authors=[ROW]) == ["a [PESSOA] ligou"]
    assert applied("a Ana ligou", "CPF 012.345.678-90") == ["a [PESSOA] ligou", "CPF [CPF]"]
