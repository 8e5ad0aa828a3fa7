"""The words that a writer may have meant by a folded word, by ear or by a slip of the finger."""

import re
from collections.abc import Iterator
from operator import itemgetter
from string import ascii_lowercase

from kb_assets.search.reading.wording import LISTS, lines
from kb_assets.settings import Language

# A mistake's cost is how unlikely it is, in powers of ten.
BY_EAR, _DOUBLED, LIKELY, UNLIKELY = 0.5, 1.0, 1.5, 2.5

_KEYS = {
    key: (row, column + row / 3)
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, key in enumerate(keys)
}
_NEIGHBOURS = {
    key: [other for other, (y, x) in _KEYS.items() if abs(y - row) <= 1 and abs(x - column) < 1.1]
    for key, (row, column) in _KEYS.items()
}
_RULES = {
    language: [
        (re.compile(pattern), [each.strip("-") for each in meant], cost)
        for name, cost in (("SOUNDS", BY_EAR), ("VOWELS", LIKELY))
        for pattern, *meant in map(str.split, lines(language, name))
    ]
    for language in LISTS
}
_INFLECTIONS = {
    language: [
        (re.compile(f"(?<=...)(?:{pattern})$"), endings)
        for pattern, *endings in map(str.split, lines(language, "INFLECTIONS"))
    ]
    for language in LISTS
}


def readings(typed: str, language: Language) -> dict[str, float]:
    """Give each string that is one slip or two mistakes of the ear away, with its lowest cost."""
    once = list(_by_ear(typed, language))
    twice = [(word, first + second) for heard, first in once for word, second in _by_ear(heard, language)]
    costs = dict(sorted([*once, *twice, *_by_finger(typed)], key=itemgetter(1), reverse=True))
    costs.pop(typed, None)
    return costs


def lemmas(typed: str, language: Language) -> list[str]:
    """Give the strings of which this one would be a regular form."""
    return [
        typed[: ending.start()] + each.strip("-")
        for pattern, endings in _INFLECTIONS[language]
        if (ending := pattern.search(typed))
        for each in endings
    ]


def _by_ear(typed: str, language: Language) -> Iterator[tuple[str, float]]:
    for pattern, spellings, cost in _RULES[language]:
        for sound in pattern.finditer(typed):
            for meant in spellings:
                if meant != sound[0]:
                    yield typed[: sound.start()] + meant + typed[sound.end() :], cost


def _by_finger(typed: str) -> Iterator[tuple[str, float]]:
    for at in range(len(typed) + 1):
        head, key, tail = typed[:at], typed[at : at + 1], typed[at + 1 :]
        # People seldom get the first letter wrong.
        likely = LIKELY if at else UNLIKELY
        for dropped in ascii_lowercase:
            yield head + dropped + key + tail, _DOUBLED if at and dropped == key else likely
        if key:
            # A short word less any letter is too often another word.
            if len(typed) > 5 or head[-1:] in _NEIGHBOURS[key] or tail[:1] in _NEIGHBOURS[key]:
                yield head + tail, _DOUBLED if head.endswith(key) else UNLIKELY
            yield head + tail[:1] + key + tail[1:], likely
            for neighbour in _NEIGHBOURS[key]:
                yield head + neighbour + tail, UNLIKELY
