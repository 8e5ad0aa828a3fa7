"""Finds the option that a message names or counts to. It works for any label, since it knows no meanings."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from kb_assets.conversation.core.wordings.language import LANGUAGE

Named = TypeVar("Named")
_LEAST_LIKENESS = 0.84
_SHORTEST_WITH_A_SLIP = 5
_NEGATIONS = frozenset(LANGUAGE.negations.split())
_SPARE = LANGUAGE.filler_words | frozenset(LANGUAGE.frames.split())


def content(text: str) -> list[str]:
    return [word for word in LANGUAGE.words(text) if word not in _SPARE and word.isalnum()]


def is_like(word: str, other: str) -> bool:
    if min(len(word), len(other)) < _SHORTEST_WITH_A_SLIP or not word.isalpha():
        return word.removesuffix("s") == other.removesuffix("s")
    word, other = LANGUAGE.sound(word), LANGUAGE.sound(other)
    return word[:1] == other[:1] and SequenceMatcher(None, word, other).ratio() >= _LEAST_LIKENESS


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
    said = content(text)
    scores: dict[Named, tuple[bool, bool, int]] = {}
    for option, phrases in names.items():
        for phrase in filter(None, map(content, phrases)):
            hits = [at for at, word in enumerate(said) if any(is_like(word, each) for each in phrase)]
            missing = [each for each in phrase if not any(is_like(said[at], each) for at in hits)]
            if not hits or _NEGATIONS & {*missing, *said[max(hits[0] - 1, 0) : hits[0]]}:
                continue
            is_all = len(hits) == len(said) and "?" not in text
            # Part of a name does for the whole only as a whole message: "pagar" for "Contas a pagar".
            if not missing or (is_all and len(hits) >= len(missing) and not _NEGATIONS & {*said}):
                scores[option] = max(scores.get(option, (False, False, 0)), (is_all, not missing, len(hits)))
    if not scores:
        return None, False
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    is_all = scores[best][0]
    is_unclear = others and (scores[others[0]] == scores[best] or not is_all)
    return (None, False) if is_unclear else (best, is_all)
