import pickle
import re
import unicodedata
from pathlib import Path

import pytest

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.operator_rules import OperatorRules, parse_rules
from kb_assets.cleaning.extraction import extract, extract_again
from kb_assets.errors import KbError

MANUAL = Path(__file__).parents[3] / "docs" / "reference" / "cleaning.md"


def cleaned(toml: str, text: str) -> str:
    rules = pickle.loads(pickle.dumps(parse_rules(toml)))
    return Cleaner("portuguese", [], rules, None).mask([extract(text, rules).text])[0].text


def test_the_manuals_example_does_what_it_says() -> None:
    toml = re.findall("```toml(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[0]
    text = "ponto henry, Maria Bonita e Maria Souza; PROJETO AURÓRA; matrícula 10203; LIC-AAAABBBBCCCC"
    assert cleaned(toml, text) == (
        "ponto henry, Maria Bonita e [PESSOA]; [REMOVIDO]; matrícula [DOCUMENTO]; [SEGREDO]"
    )


@pytest.mark.parametrize(
    "entry", ["pattern = 'Opera[çc]ão\xa0Ipê'", "pattern = '(?i)operação ip[eê]'", 'words = ["Operação Ipê"]']
)
def test_a_rule_matches_however_its_editor_stored_accents_and_spaces(entry: str) -> None:
    toml = unicodedata.normalize("NFD", f"[[remove]]\n{entry}")
    assert cleaned(toml, "falha na Operação Ipê hoje") == "falha na [REMOVIDO] hoje"


def test_keeping_a_word_never_keeps_a_secret() -> None:
    assert cleaned('[[keep]]\nwords = ["Verde77"]', "senha: Verde77") == "senha: [SEGREDO]"


def test_a_pattern_does_not_eat_the_markers_it_writes() -> None:
    assert cleaned("[[remove]]\npattern = '[A-Z]{4,9}'", "lote XPTO") == "lote [REMOVIDO]"


@pytest.mark.parametrize(
    ("flags", "stored"),
    [("", "ZZ12"), ("secret = true", "ZZ12"), ("secret = true\nconfirmed = true", "[SEGREDO]")],
)
def test_only_a_confirmed_secret_touches_what_is_stored(flags: str, stored: str) -> None:
    toml = f"[[remove]]\npattern = 'ZZ\\d\\d'\n{flags}"
    rules = parse_rules(toml)
    assert extract("ZZ12", rules).text == extract_again("ZZ12", rules).text == stored
    assert "ZZ12" not in cleaned(toml, "ZZ12")


def test_the_digest_follows_meaning_and_not_layout() -> None:
    digest = parse_rules('[[keep]]\nwords = ["Ação", "b"]').digest
    assert parse_rules('# note\n[[keep]]\nwords = ["b"]\n[[keep]]\nwords = ["ACAO"]').digest == digest
    assert parse_rules('[[remove]]\nwords = ["Ação", "b"]').digest != digest
    assert parse_rules("").digest == OperatorRules().digest != digest


@pytest.mark.parametrize(
    ("toml", "advice"),
    [
        ("[[keep]", "not TOML"),
        ("[keep]\nwords = ['a']", "start each one with"),
        ("[[keep]]\nword = ['a']", "unknown key `word`"),
        ("[[keep]]\nwords = ['a']\n[[keep]]", "number 2 matches nothing"),
        ("[[keep]]\nwords = 'a'", "list of texts"),
        ("[[remove]]\nwords = ['a']\nmarker = 'X'", "unknown marker"),
        ("[[remove]]\nwords = ['a']\nsecret = 'yes'", "true or false"),
        ("[[remove]]\npattern = '(a'", "no regular expression"),
        ("[[remove]]\npattern = 'a?'", "empty text"),
        ("[[remove]]\npattern = '(a+)+b'", "no limit of length"),
        ("[[remove]]\npattern = '(a{1,9}){1,40}b'", "repeats a group"),
    ],
)
def test_a_bad_entry_is_refused_with_its_remedy(toml: str, advice: str) -> None:
    with pytest.raises(KbError, match=advice) as refusal:
        parse_rules(toml)
    assert refusal.value.code == "bad_rules"
