"""Each shortcut in finding names gives what the plain path gives."""

import random

import pytest

from kb_assets.cleaning.engine.judge import odds
from kb_assets.cleaning.engine.spans import Page
from kb_assets.cleaning.names.directory import Directory
from kb_assets.cleaning.names.evidence import _PART_OF
from kb_assets.cleaning.names.finder import NameRules
from kb_assets.cleaning.names.guess import DOUBT_ODDS, SURE_ODDS, Guess, doubts_among
from kb_assets_tests.cleaning.masking import PEOPLE

WORDS = (
    "Iolanda Barros|Rosa Campos|Tibúrcio Valença|Danilo|Brakel|Dmitrov|Luciana|Costa|Zuarã|Vitória|dona|Dr|paciente|"
    "Att|de|da|o|a|K|São|Hospital|Thunderbird|relatório|ligou|nota|tela|pdf|www|[PESSOA]|[CPF]"
)
GAPS = [" "] * 12 + [", ", ". ", ": ", "\n", ".", "_", "(", "::", " 12 ", "\xa0"]
RULES = NameRules(Directory(PEOPLE), True, {"tela": "lower", "thunderbird": "impersonal"}.get)


def pages(count, longest=20):
    chance = random.Random(0)
    for _ in range(count):
        cases = chance.choices([str, str.lower, str.upper], [8, 2, 1], k=chance.randint(1, longest))
        yield Page("".join(case(chance.choice(WORDS.split("|"))) + chance.choice(GAPS) for case in cases))


def names(guesses):
    return [name for guess in guesses for name in RULES.names(guess)]


@pytest.mark.parametrize("portuguese", [True, False])
def test_facts_weigh_the_same_in_groups_as_one_by_one(portuguese):
    rules = NameRules(Directory(PEOPLE), portuguese)
    for guess in (guess for page in pages(200) for guess in rules.guesses(page)):
        assert guess.odds == [odds("names", facts) for facts in guess.evidence]
        guess.hear([(0, 200, "PER"), (0, 200, "PER"), (0, 200, "like place 3")])
        assert guess.odds == [odds("names", facts) for facts in guess.evidence]


def test_a_guess_that_is_dropped_at_once_holds_no_name_and_no_doubt():
    dropped = []
    for page in pages(300):
        kept = [guess.run for guess in RULES.candidates(page)]
        dropped += [guess for guess in RULES.guesses(page) if guess.run not in kept]
    assert len(dropped) > 50
    assert not names(dropped)
    assert not any(map(Guess.is_doubtful, dropped))


def test_a_full_name_of_the_directory_goes_as_if_the_judge_had_been_asked():
    known = [guess for page in pages(300) for guess in RULES.guesses(page) if guess.known == guess.run]
    assert len(known) > 50
    at_once = names(known)
    for guess in known:
        guess.known = tuple(guess.known)  # A tuple equals no run, so the guess takes the long way.
    assert names(known) == at_once


@pytest.mark.parametrize("count", [20, 400])
def test_the_model_is_asked_about_the_first_doubts_but_for_those_of_the_directory(count):
    guesses = [guess for page in pages(count) for guess in RULES.guesses(page)]
    first = [guess for guess in guesses if any(DOUBT_ODDS < each < SURE_ODDS for each in guess.odds)][:200]
    assert doubts_among(guesses) == [guess for guess in first if guess.known != guess.run] != []


def test_a_name_is_found_again_alike_among_few_names_and_among_many():
    few = {"brakel": "PESSOA", "zuara": "CLIENTE"}
    many = few | {"x" * size: "PESSOA" for size in range(2, 100)}
    found = [list(RULES.repeats(page, few)) for page in pages(200)]
    assert found == [list(RULES.repeats(page, many)) for page in pages(200)]
    assert any(found)
    assert not all(found)


def test_a_word_is_part_of_a_link_a_file_or_code_whenever_the_pattern_says_so():
    for page in pages(200):
        for guess in RULES.guesses(page):
            start, end = guess.doc.starts[guess.run[0]], guess.doc.ends[guess.run[-1]]
            token = f"{page.before(start).rpartition(' ')[2]}x{page.folded[end : end + 40].partition(' ')[0]}"
            parts = [f"in={found.lastgroup}" for found in _PART_OF.finditer(token)]
            assert [fact for fact in guess.evidence[0] if fact.startswith("in=")] == parts
