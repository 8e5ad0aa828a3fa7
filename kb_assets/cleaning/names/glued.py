"""Splits words that lost the space between them, as in `TeixeiraAssessoria` or `attrenata`."""

from functools import lru_cache

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.lexicon import frequency, has_bearers
from kb_assets.cleaning.lang.name_words import SURNAME_ENDINGS

_LONGEST_PIECE = 20
_LONGEST_GLUED = 200
_RAREST_NEIGHBOUR = 3.0  # This is a Zipf frequency.
_LETTERS_OF_SEVERAL_WORDS = 8
_SHORTEST_GLUED = 6
_UNMISTAKABLE = 16


def is_known(word: str) -> bool:
    """Whether a folded word is one of the language, or a given name. Mariana is not Mari glued to Ana."""
    return frequency(word) > 0 or has_bearers(word, fewest=1)


@lru_cache(maxsize=1 << 16)
def may_be_glued(word: str) -> bool:
    return 3 < len(word) <= _LONGEST_GLUED and word.isalpha() and word.islower() and not is_known(word)


def piece_ends(word: str, start: int) -> list[int]:
    """Give the offsets at which a piece of a folded word that begins at `start` may end."""
    cuts = range(start + 1, min(start + _LONGEST_PIECE, len(word))) if may_be_glued(word) else ()
    return [*cuts, len(word)]


def piece_starts(word: str) -> range:
    return range(len(word) - 1 if may_be_glued(word) else 1)


def is_edge(text: str, place: int) -> bool:
    """Whether a word begins or ends here, by a separator or by a change of letter case."""
    before, after = text[max(0, place - 2) : place], text[place : place + 2]
    if not (before[-1:].isalpha() and after[:1].isalpha()):
        return True
    if after[0].isupper():
        return before[-1].islower() or after[1:].islower()
    return len(before) == 2 and all(map(str.isupper, before))


def split_by_case(text: str) -> str:
    return "".join(f" {each}" if is_edge(text, n) else each for n, each in enumerate(text))


def stands_apart(text: str, start: int, end: int) -> bool:
    """Whether a stretch is more than a chance part of a longer word: whatever is glued to it reads as words."""
    first, last = start, end
    while not is_edge(text, first):
        first -= 1
    while not is_edge(text, last):
        last += 1
    rests = [fold(rest) for rest in (text[first:start], text[end:last]) if rest]
    letters = sum(map(str.isalnum, text[start:end]))
    if not rests or letters >= _UNMISTAKABLE:
        return True
    return letters >= _SHORTEST_GLUED and all(map(_reads_as_words, rests))


def _reads_as_words(rest: str) -> bool:
    is_a_word = len(rest) > 1 and frequency(rest) >= _RAREST_NEIGHBOUR and rest not in SURNAME_ENDINGS
    return is_a_word or len(rest) >= _LETTERS_OF_SEVERAL_WORDS
