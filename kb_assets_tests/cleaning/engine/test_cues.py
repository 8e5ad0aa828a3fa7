"""A pattern that is searched only on a cue finds what the plain pattern does."""

import random
import re

import pytest

from kb_assets.cleaning.engine.cues import CuedPattern, cues_of

PIECES = (
    "a",
    "b",
    "ab",
    "ca",
    " ",
    "[ab]",
    "[^a]",
    "[a-c]",
    ".",
    r"\b",
    "^",
    "$",
    "(?=a)",
    "(?<!b)",
    "(?i:A)",
)
REPEATS = ("", "", "", "?", "??", "?+", "*", "+", "{2}", "{0,2}")


def random_pattern(chance, depth=2):
    def part():
        if depth and chance.random() < 0.4:
            ways = "|".join(random_pattern(chance, depth - 1) for _ in range(chance.randint(1, 3)))
            return f"{chance.choice(('(?:', '(', '(?s:', '(?>'))}{ways}){chance.choice(REPEATS[:6])}"
        return f"(?:{chance.choice(PIECES)}){chance.choice(REPEATS)}"

    return "".join(part() for _ in range(chance.randint(1, 4)))


def test_every_match_of_a_random_pattern_shows_a_cue():
    chance, matches = random.Random(1), 0
    for pattern in (random_pattern(chance) for _ in range(600)):
        try:
            cues_of(pattern)
        except ValueError:
            continue
        cued, plain = CuedPattern(pattern), re.compile(pattern)
        for text in ("".join(chance.choices("abcA ", k=chance.randint(0, 9))) for _ in range(30)):
            start, end = chance.randint(0, 2), chance.randint(5, 9)
            assert repr(cued.search(text, start, end)) == repr(plain.search(text, start, end)), pattern
            found = [each.span() for each in plain.finditer(text)]
            assert [each.span() for each in cued.finditer(text)] == found, pattern
            matches += len(found)
    assert matches > 1000


@pytest.mark.parametrize(
    ("pattern", "cues"),
    [
        (
            r"\b(?:deu (?:tudo )?certo|[a-z]+ funcion(?:a|ou))",
            {"deu certo", "deu tudo certo", " funciona", " funcionou"},
        ),
        (r"^[^,]{0,80}agradece\b", {"agradece"}),
    ],
)
def test_cues_are_the_plain_text_that_no_match_lacks(pattern, cues):
    assert cues_of(pattern) == cues


@pytest.mark.parametrize("pattern", [r"senha|\d+", "(?:senha)?", "(?i)senha"])
def test_a_pattern_that_needs_no_plain_text_is_refused(pattern):
    with pytest.raises(ValueError, match="no plain text"):
        cues_of(pattern)
