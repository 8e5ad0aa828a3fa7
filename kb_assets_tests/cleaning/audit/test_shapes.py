"""A report shows the form of a leak and an invented likeness, never the leak."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.audit.shapes import shape
from kb_assets.privacy.audit.examples import invented_example
from kb_assets_tests.cleaning.audit.test_detectors import LEAKS, PORTUGUESE, Entry, found, unmarked


def example_for(text: str) -> str:
    [finding] = PORTUGUESE.scan(text)
    return invented_example(text, finding)


@pytest.mark.parametrize(
    ("value", "form"),
    [
        ("Odete Barroso", "Nome(5) Sobrenome(7)"),
        ("ODETE da Luz", "NOME(5) sobrenome(2) Sobrenome(3)"),
        ("529.310.846-89", "999.999.999-99"),
        ("(47) 99612-0358", "(99) 99999-9999"),
        ("odete@vimeiro.com.br", "a***@d***.com.br"),
        ("odete@mail.vimeiro", "a***@d***"),
        ("Jabuti!72", "Aaaaaa#99"),
        ("girassol", "aaaaaaaa"),
        ("", ""),
    ],
)
def test_a_shape_keeps_only_the_form(value: str, form: str) -> None:
    assert shape(value) == form


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(max_size=300) | st.emails() | st.text("Ab é", max_size=300))
def test_a_shape_is_short_and_made_of_fixed_pieces(value: str) -> None:
    word = r"(?i:(?:sobre)?nome)\(\d+\)"
    assert re.fullmatch(
        rf"(?:{word} ?){{1,4}}…?|[Aa9# ./(),-]{{0,48}}…?|a\*{{3}}@d\*{{3}}[.a-z]{{0,8}}", shape(value)
    )


@pytest.mark.parametrize(("detector", "marked"), LEAKS)
def test_the_same_detector_fires_on_the_example(detector: str, marked: str) -> None:
    example = example_for(unmarked(marked)[0])
    # A directory detector needs the invented person listed, and any word of the example may be that person.
    name = example.removeprefix("Combinei com ").removesuffix(" ontem.")
    people = [Entry(name), *(Entry("", word, word) for word in example.split())]
    auditor = Auditor("portuguese", people if detector.startswith("directory") else [])
    assert detector in dict(found(auditor, example))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("na folha 111 consta, em 418 273 905 14", "o cadastro 529 310 846 89 sumiu"),
        ("a senha ficou Pitanga5108", "tente a senha Jacaret7294 hoje"),
        ("holerite de odete da silva", "falta pagar mario de souza"),
        ("RG 4.812.736", "tem o RG nº 7.093.155"),
    ],
)
def test_two_values_of_one_shape_get_the_same_example(one: str, other: str) -> None:
    assert example_for(one) == example_for(other)


@pytest.mark.parametrize(
    "text",
    [
        "consta 418 273 905 14",
        "consta 418273905-14",
        "senha Pitanga#51",
        "RG 4.812.736",
        "a Sra. Odete da Luz Barroso",
    ],
)
def test_the_example_has_another_value_of_the_same_shape(text: str) -> None:
    [(_, original)], [(_, invented)] = found(PORTUGUESE, text), found(PORTUGUESE, example_for(text))
    assert invented != original
    assert shape(invented) == shape(original)
