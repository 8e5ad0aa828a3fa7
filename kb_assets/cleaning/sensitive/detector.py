"""Finds cue words in one pass, then reads a window of fixed size around each, so that time is linear."""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from kb_assets.cleaning.sensitive import english, portuguese, portuguese_health
from kb_assets.cleaning.sensitive.rule import Rule
from kb_assets.cleaning.spans import Labels, Page
from kb_assets.settings import Language

CATEGORIES = ("health", "race", "religion", "politics", "union", "sex_life", "genetic", "biometric")

_RULES: dict[Language, tuple[Rule, ...]] = {
    "portuguese": portuguese_health.RULES + portuguese.RULES,
    "english": english.RULES,
}
_WINDOW = 90
# Dropped and not composed, because Unicode normalisation is quadratic in a run of them.
_LOOSE_ACCENTS = re.compile("[\u0300-\u036f]")
# A slip in a shorter word too often makes another word.
_SHORTEST_MISSPELT = 8
_SAME_SOUND = ("ss c", "ss s", "s z", "z s", "c s", "c ss", "s c", "x ch", "ch x", "i e", "e i", "y i", "n m")


class _Reader:
    """A rule with its patterns, which are compiled when one of its cues is first met."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str] | None, ...]:
        ending, starting = r"(?<!\w)(?:{})\Z", r"(?:{})(?:(?!\w)|(?<!\w))"
        forms = (
            (ending, self.rule.before),
            (starting, self.rule.after),
            (r"(?<!\w)(?:{})(?!\w)", self.rule.near),
            (ending, self.rule.not_before),
            (starting, self.rule.not_after),
        )
        return tuple(
            re.compile(form.format(pattern), re.VERBOSE) if pattern else None for form, pattern in forms
        )

    def accepts(self, text: str, start: int, end: int) -> bool:
        before, after, near, not_before, not_after = self._patterns
        left, right = max(0, start - _WINDOW), end + _WINDOW
        if not_after and not_after.match(text, end, right):
            return False
        is_backed = (
            not (before or after or near)
            or (after and after.match(text, end, right))
            or (before and before.search(text, left, start))
            or (near and (near.search(text, left, start) or near.search(text, end, right)))
        )
        return bool(is_backed) and not (not_before and not_before.search(text, left, start))


def _slips(word: str) -> Iterator[str]:
    """The word with an inner letter dropped, doubled or swapped, or with a sound spelt another way."""
    for at in range(1, len(word) - 1):
        yield word[:at] + word[at + 1 :]
        yield word[: at + 1] + word[at:]
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    for right, wrong in map(str.split, _SAME_SOUND):
        for place in re.finditer(right, word):
            yield word[: place.start()] + wrong + word[place.end() :]
    yield word.removeprefix("h")


def _spellings(rule: Rule) -> set[str]:
    words = {cue.replace("@", ending) for cue in rule.cues.split() for ending in "oa"}
    spellings = words | {f"{word}s" for word in words if "9" not in word}
    for word in words if rule.misspelt else ():
        if len(word) >= _SHORTEST_MISSPELT and word.isalpha():
            spellings.update(_slips(word))
    return spellings


@cache
def _cues(language: Language) -> Labels[tuple[_Reader, int]]:
    return Labels(
        (spelling, (reader, len(spelling.lstrip("*"))))
        for reader in map(_Reader, _RULES[language])
        for spelling in _spellings(reader.rule)
    )


def categories(text: str, language: Language) -> frozenset[str]:
    """Those of `CATEGORIES` that the text tells about some person. In doubt, a category is included."""
    page = Page(" ".join((text if text.isascii() else _LOOSE_ACCENTS.sub("", text)).split()))
    found: set[str] = set()
    for end, (reader, length) in _cues(language).ends(page):
        # A word that runs into a digit is a label with its value ("cid10") or part of an identifier.
        is_whole = page.letters[end : end + 1] != "9" or reader.rule.after
        if is_whole and reader.rule.category not in found and reader.accepts(page.folded, end - length, end):
            found.add(reader.rule.category)
    return frozenset(found)
