import subprocess
import sys
import unicodedata
from collections.abc import Sequence

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum.br import cnpj

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.draft import MAX_CHARACTERS
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cleaning.extraction import extract, extract_again
from kb_assets_tests.cleaning.masking import CLEANER, NO_RULES, masked

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)

FRAGMENTS = (
    "senha|é|:|=|Verde77|token|cpf|111.444.777-35|11|95550-0100|tel|Rua|das|Flores|12|Ana|ana|Rosa|Souza|"
    "Dra.|e|de|paciente|Zuarã|usuário|a.b|@|example.com|[PESSOA]|[SEGREDO]|[|]|<p>|</p>|&amp;|nasc|01/02/1990|"
    'placa|ABC1D23|anydesk|/|\\|;|"|-|Iolanda|10.0.0.1'
)
PIECE = st.sampled_from(FRAGMENTS.split("|")) | st.text(max_size=3)
TEXTS = st.lists(st.tuples(PIECE, st.sampled_from([" ", " ", "", ", ", "\n"])).map("".join), max_size=14).map(
    "".join
)


def digits(length: int) -> st.SearchStrategy[str]:
    return st.text("0123456789", min_size=length, max_size=length).filter(lambda body: len(set(body)) > 1)


@st.composite
def cpfs(draw: st.DrawFn) -> str:
    number = draw(digits(9))
    for _ in range(2):
        weighted = sum(int(digit) * weight for weight, digit in enumerate(reversed(number), start=2))
        number += str(-weighted % 11 % 10)
    return draw(st.sampled_from(["{}{}{}.{}{}{}.{}{}{}-{}{}", "{}" * 11, "{}" * 9 + "-{}{}"])).format(*number)


@st.composite
def cnpjs(draw: st.DrawFn) -> str:
    body = draw(digits(12) | st.from_regex(r"[1-9][0-9A-Z]{7}0001", fullmatch=True))
    number = body + cnpj.calc_check_digits(body)
    return draw(st.sampled_from([number, cnpj.format(number)]))


IDENTIFIERS = st.one_of(
    cpfs(),
    cnpjs(),
    st.from_regex(r"(\+55 )?(\([1-9]1\) ?|[1-9]1 )9[0-9]{4}[- ]?[0-9]{4}", fullmatch=True),
    st.from_regex(r"[a-z][a-z0-9._]{2,12}@example\.com(\.br)?", fullmatch=True),
    st.from_regex(r"[0-9]{7}-[0-9]{2}\.20[0-9]{2}\.[1-8]\.[0-9]{2}\.[0-9]{4}", fullmatch=True),
)


@SEEDED
@given(
    IDENTIFIERS, st.sampled_from(["{}", "segue {}.", "o ({}) não salva", "<p>veja:<br>{}</p>", "a\n{}, b"])
)
def test_a_generated_identifier_never_survives(identifier: str, sentence: str) -> None:
    result = masked(sentence.format(identifier))
    assert "[" in result
    assert not any(character.isdecimal() or character == "@" for character in result)


@SEEDED
@given(
    st.from_regex(r"[A-Z][a-z]{4,7}[@#_]?[0-9]{2,4}", fullmatch=True),
    st.sampled_from(
        ["senha: {}", "minha senha é {}, não entra", "Senha\n{}", "pwd={};", "a senha nova ficou {}."]
    ),
)
def test_a_generated_password_never_survives_extraction(password: str, sentence: str) -> None:
    assert extract(sentence.format(password), NO_RULES).text == sentence.format("[SEGREDO]")


@SEEDED
@given(TEXTS)
def test_masking_twice_changes_nothing_more(raw: str) -> None:
    extracted = extract(raw, NO_RULES)
    once = CLEANER.mask([extracted.text])[0]
    assert extracted.action is once.action is Action.KEPT
    assert extract_again(extracted.text, NO_RULES).text == extracted.text
    assert CLEANER.mask([once.text])[0] == Cleaned(once.text)


@SEEDED
@given(st.lists(TEXTS, max_size=4))
def test_a_text_gives_the_same_result_alone_and_in_any_batch(raws: list[str]) -> None:
    assert CLEANER.clean(raws) == [CLEANER.clean([raw])[0] for raw in raws] == CLEANER.clean(raws[::-1])[::-1]


@SEEDED
@given(st.text(st.characters() | st.sampled_from("\x00\r\t&#;1")))
def test_no_control_character_survives_and_folding_keeps_offsets(raw: str) -> None:
    plain = extract(raw, NO_RULES).text.replace("\n", "")
    assert not {"Cc", "Cs"} & set(map(unicodedata.category, plain))
    assert len(fold(raw)) == len(raw)
    assert fold(fold(raw)) == fold(raw)


@pytest.mark.parametrize(
    "unit",
    [
        "1",
        "1.",
        " ",
        "<",
        "<div>",
        "<!--",
        "a@",
        "senha: ",
        "cpf ",
        "Ana ",
        "\u0301",
        "aB3",
        "\\",
        "vpn a1! ",
        "rg 1020304 e ",
    ],
)
def test_a_long_hostile_run_is_cleaned_to_its_end(unit: str) -> None:
    """At this length, a pattern that is not linear would never finish."""
    assert masked(unit * (150_000 // len(unit)) + "\nveja a@example.com").endswith("veja [EMAIL]")


def test_a_text_past_the_limit_is_held() -> None:
    held = Cleaned("", Action.HELD, ("too_long",))
    text = "a" * (MAX_CHARACTERS + 1)
    assert extract(text, NO_RULES) == CLEANER.mask([text])[0] == CLEANER.clean([text])[0] == held


def test_a_failing_model_holds_only_the_texts_that_needed_it() -> None:
    def broken(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
        raise ValueError(texts)

    doubtful, plain = Cleaner("portuguese", [], NO_RULES, broken).mask(["e Dmitrov Halvorsen?", "travou"])
    assert doubtful == Cleaned("", Action.HELD, ("routine_failed",))
    assert plain == Cleaned("travou")


def test_the_reasons_of_every_step_are_joined_in_order() -> None:
    result = CLEANER.clean(["<p>A senha Verde77 do CPF 111.444.777-35 não abre o caixa da Iolanda</p>"])[0]
    assert result.reasons == ("html", "secret", "cpf", "client_name")


def test_a_question_without_a_doubtful_name_does_not_load_spacy() -> None:
    program = (
        "import sys; from kb_assets.cleaning.cleaner import Cleaner, OperatorRules;"
        "from kb_assets.models.ner import name_finder;"
        "cleaner = Cleaner('portuguese', [], OperatorRules(), name_finder('portuguese'));"
        "print(cleaner.clean(['A Luciana não emite NF-e no Windows'])[0].text, 'spacy' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-X", "utf8", "-c", program], capture_output=True, check=True)
    assert run.stdout.decode().strip() == "A [PESSOA] não emite NF-e no Windows False"
