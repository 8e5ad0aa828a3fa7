"""Finds the option that a message names or counts to. It works for any label, since it knows no meanings."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import TypeVar

from kb_assets.conversation.core.wordings.language import LANGUAGE

Named = TypeVar("Named")
_LEAST_LIKENESS = 0.84
_SHORTEST_WITH_A_SLIP = 5
_MOST_OTHER_WORDS = 2
_PAUSE = re.compile(r"[,;:.!\n]")
_FRAMES = frozenset(LANGUAGE.frames.split())
_SPARE = LANGUAGE.filler_words | _FRAMES


def content(text: str, kept: Collection[str] = ()) -> list[str]:
    return [word for word in LANGUAGE.words(text) if (word in kept or word not in _SPARE) and word.isalnum()]


def denies(text: str, names: Iterable[str]) -> bool:
    """Tell whether a negation stands right before a one-word name, or ends on it: "não é fiscal", "fiscal não"."""
    words = [each[0] for each in map(content, names) if len(each) == 1]
    parts = [content(part) for part in _PAUSE.split(text)]
    pairs = [pair for part in parts for pair in pairwise(part)]
    pairs += [(part[1], part[0]) for part in parts if len(part) == 2 and "?" not in text]
    return any(
        before in LANGUAGE.negation_words and is_like(word, each) for before, word in pairs for each in words
    )


def is_like(word: str, other: str) -> bool:
    if (
        len(word) >= _SHORTEST_WITH_A_SLIP - 1
        and word.isalpha()
        and len(word) == len(other)
        and other in _swapped(word)
    ):
        return True
    if max(len(word), len(other)) < _SHORTEST_WITH_A_SLIP or not word.isalpha():
        return word.removesuffix("s") == other.removesuffix("s")
    spellings = ((word, other), (LANGUAGE.sound(word), LANGUAGE.sound(other)))
    return any(
        a[:1] == b[:1] and SequenceMatcher(None, a, b).ratio() >= _LEAST_LIKENESS for a, b in spellings
    )


def _swapped(word: str) -> Iterator[str]:
    """Spell a word with each two neighbouring letters exchanged, but for its first."""
    return (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))


def by_place(text: str, options: Sequence[Named]) -> Named | None:
    """Read a message that is only a number or an ordinal: "2", "a segunda"."""
    return place_within(text, options) if len(content(text)) == 1 and "?" not in text else None


def place_within(text: str, options: Sequence[Named]) -> Named | None:
    places = {word: at for at, each in enumerate(LANGUAGE.places[: len(options)]) for word in each.split()}
    places |= dict.fromkeys(LANGUAGE.last.split(), len(options) - 1)
    found = {places[word] for word in LANGUAGE.words(text) if word in places}
    return options[found.pop()] if len(found) == 1 and options else None


def by_name(text: str, names: Mapping[Named, Iterable[str]]) -> tuple[Named | None, bool]:
    """Give the one option that a message names and does not deny, and whether it says nothing else."""
    # A name may be made of words that otherwise only go around one, as "Módulo" is.
    spelled = {
        option: [content(each) or content(each, _FRAMES) for each in names[option]] for option in names
    }
    said = content(text, {word for phrases in spelled.values() for phrase in phrases for word in phrase})
    scores: dict[Named, tuple[bool, bool, int]] = {}
    for option, phrases in spelled.items():
        for phrase in filter(None, phrases):
            hits = [at for at, word in enumerate(said) if any(is_like(word, each) for each in phrase)]
            missing = [each for each in phrase if not any(is_like(said[at], each) for at in hits)]
            if not hits or LANGUAGE.negation_words & {*missing, *said[max(hits[0] - 1, 0) : hits[0]]}:
                continue
            is_all = len(hits) == len(said) and "?" not in text
            # Part of a name does for the whole only as a whole message: "pagar" for "Contas a pagar".
            if not missing or (
                is_all and len(hits) >= len(missing) and not LANGUAGE.negation_words & {*said}
            ):
                scores[option] = max(scores.get(option, (False, False, 0)), (is_all, not missing, len(hits)))
    if not scores:
        return None, False
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    is_all = scores[best][0]
    is_unclear = others and (scores[others[0]] == scores[best] or not is_all)
    return (None, False) if is_unclear else (best, is_all)


def leading(text: str, names: Mapping[Named, Iterable[str]]) -> tuple[Named | None, bool]:
    """Give the option that a message names in a few words or opens with, and whether it says more than that."""
    option = by_name(text, names)[0]
    if option is None:
        return None, False
    own = [word for name in names[option] for word in content(name)]
    more = sum(not any(is_like(word, each) for each in own) for word in content(text))
    is_leading = more <= _MOST_OTHER_WORDS or by_name(_PAUSE.split(text)[0], names) == (option, True)
    return (option, more > 0) if is_leading else (None, False)
