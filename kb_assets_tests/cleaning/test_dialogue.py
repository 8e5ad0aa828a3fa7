import re
from pathlib import Path

import pytest

from kb_assets.cleaning.extraction import extract_turn
from kb_assets.cleaning.secrets.dialogue import REACH, without_lone_words
from kb_assets_tests.cleaning.masking import NO_RULES

DIALOGUES = Path(__file__).with_name("dialogues.txt").read_text(encoding="utf-8").splitlines()[1:]


def kept(messages: list[str]) -> list[str]:
    stored: list[str] = []
    for message in messages:
        cleaned, secrets = extract_turn(message, NO_RULES, stored[-REACH:])
        for secret in secrets:
            stored = [each.replace(secret, "[SEGREDO]") for each in stored]
        stored.append(cleaned.text)
    return stored


@pytest.mark.parametrize("dialogue", DIALOGUES)
def test_a_chat_loses_its_passwords_and_a_harmless_one_loses_nothing(dialogue: str) -> None:
    stored = " | ".join(kept(re.sub("[«»]", "", dialogue).split(" | ")))
    if secrets := re.findall("«(.*?)»", dialogue):
        rest = re.sub("«.*?»", "", dialogue).split()
        assert not [
            word
            for each in secrets
            for word in each.split()
            if word in stored and word not in rest and word[2:]
        ]
    else:
        assert stored == dialogue


def test_only_a_line_of_one_unusual_word_is_kept_from_a_model() -> None:
    assert without_lone_words("girassol\nfolha\no girassol murchou") == "[SEGREDO]\nfolha\no girassol murchou"
