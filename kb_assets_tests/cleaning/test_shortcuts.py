"""Each shortcut of the secrets and the threads gives what the plain path does, on known cases and on mixes of them."""

import random
from types import SimpleNamespace

import pytest

from kb_assets.cleaning.engine import normalise
from kb_assets.cleaning.engine.cues import CuedPattern, Cues
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.memory import remembered, remembering
from kb_assets.cleaning.engine.spans import WORD
from kb_assets.cleaning.extraction import extract_thread
from kb_assets.cleaning.secrets import finder
from kb_assets.cleaning.threads import headers, notices
from kb_assets.cleaning.threads.templates import fingerprint
from kb_assets.cleaning.threads.thread import Turn, read_thread
from kb_assets_tests.cleaning import digests
from kb_assets_tests.cleaning.recognisers import regular_expressions

ODD = " \n\t\xa0\xad\u200b\u1680²ºßΩ“-_/:[]0ab"


@pytest.fixture(scope="module")
def written():
    return [case for case in digests.cases().values() if isinstance(case, str) and len(case) < 2000]


@pytest.fixture(scope="module")
def threads(written):
    """Every case is in one thread, beside a repeat, a request for a password and an answer to it."""
    chance = random.Random(2)
    mixed = chance.sample(written, len(written))
    extras = ("Qual é a senha?", "Verde77", "Ok, no aguardo.", "")
    groups = (mixed[at : at + 6] for at in range(0, len(mixed), 6))
    return [
        chance.sample([*group, group[0], *chance.choices(extras, k=3)], len(group) + 4) for group in groups
    ]


def read(threads):
    found = []
    for number, raws in enumerate(threads):
        extracted = extract_thread(raws, digests.RULES)
        turns = [Turn(at, (None, "agent", "client")[at % 3], False, None, raw) for at, raw in enumerate(raws)]
        thread = read_thread(1, None, [], turns, digests.LANGUAGES[number % 4 == 0])
        found.append((repr(extracted), thread, list(map(fingerprint, raws))))
    return found


def test_cues_and_memory_change_nothing(threads, monkeypatch):
    with remembering():
        quick = read(threads)
    monkeypatch.setattr(
        headers, "_CUES", SimpleNamespace(show_in=lambda text: any(map(text.count, headers._SIGNS)))
    )
    monkeypatch.setattr(Cues, "show_in", lambda *_: True)
    monkeypatch.setattr(finder, "_UNBROKEN", b"x" * 256)
    assert quick == read(threads)


def test_every_list_of_phrases_has_cues():
    patterns = [
        holder[key] for _, holder, key in regular_expressions() if isinstance(holder[key], CuedPattern)
    ]
    assert len(patterns) > 50
    assert not any(each.may_match("") for each in patterns)


def test_plain_words_and_plain_text_are_as_their_patterns_say(written):
    chance = random.Random(3)
    for text in (*written, *("".join(chance.choices(ODD, k=chance.randint(0, 8))) for _ in range(3000))):
        words = WORD.findall(notices._FILLED_IN.sub(" ", fold(text)))
        assert notices.plain_words(fold(text)) == [word for word in words if word not in notices._CALENDAR]
        # A last tab or line break sends a text down the long path.
        assert normalise.plain_characters(text) + "\t" == normalise.plain_characters(text + "\t")
        assert normalise._plain_spacing(text) == normalise._plain_spacing(text + "\n")


def test_a_result_is_remembered_only_inside_its_batch():
    calls = []
    routine = remembered(lambda text, **_: calls.append(text))
    for _ in range(2):
        with remembering():
            routine("a"), routine("a"), routine("b", cut=True), routine("b", cut=False)
        routine("a")
    assert calls == ["a", "b", "b", "a"] * 2
