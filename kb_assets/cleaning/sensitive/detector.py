"""Finds cue words in one pass, then reads a window of fixed size around each, so that time is linear.

It reads masked text, so a cue that masking took is lost: "Batista" also looks like a surname.
"""

import re
from collections.abc import Iterator
from functools import cache

from kb_assets.cleaning.engine.spans import Labels, Page
from kb_assets.cleaning.lang.en import sensitive as english
from kb_assets.cleaning.lang.pt import health
from kb_assets.cleaning.lang.pt import sensitive as portuguese
from kb_assets.cleaning.lang.sensitive_rule import Rule
from kb_assets.settings import Language

_RULES: dict[Language, tuple[Rule, ...]] = {
    "portuguese": health.RULES + portuguese.RULES,
    "english": english.RULES,
}
_WINDOW = 90
# Loose accents are dropped and not composed, because Unicode normalisation is quadratic in a run of them.
_LOOSE_ACCENTS = re.compile("[\u0300-\u036f]")
# A typo in a shorter word too often makes another word.
_SHORTEST_MISSPELT = 8
_SAME_SOUND = ("ss c", "ss s", "s z", "z s", "c s", "c ss", "s c", "x ch", "ch x", "i e", "e i", "y i", "n m")


@cache
def _patterns(rule: Rule) -> list[re.Pattern[str] | None]:
    """Compile a rule's patterns, which waits until one of its cues is first met."""
    ending, starting, whole = r"(?<!\w)(?:{})\Z", r"(?:{})(?:(?!\w)|(?<!\w))", r"(?<!\w)(?:{})(?!\w)"
    sources = (rule.before, rule.after, rule.near, rule.not_before, rule.not_after)
    forms = zip((ending, starting, whole, ending, starting), sources, strict=True)
    return [re.compile(form.format(source), re.VERBOSE) if source else None for form, source in forms]


def _applies(rule: Rule, text: str, start: int, end: int) -> bool:
    """Whether the words around a cue satisfy its rule."""
    before, after, near, not_before, not_after = _patterns(rule)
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


def _typos(word: str) -> Iterator[str]:
    """Spell a word with an inner letter dropped, doubled or swapped, or with a sound written another way."""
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
            spellings.update(_typos(word))
    return spellings


@cache
def _cues(language: Language) -> Labels[tuple[Rule, int]]:
    return Labels(
        (spelling, (rule, len(spelling.lstrip("*"))))
        for rule in _RULES[language]
        for spelling in _spellings(rule)
    )


def categories(text: str, language: Language) -> frozenset[str]:
    """Give the sensitive categories that a text tells about some person. In doubt, a category is included."""
    if not text:  # Most messages are discarded.
        return frozenset()
    page = Page(" ".join((text if text.isascii() else _LOOSE_ACCENTS.sub("", text)).split()))
    found: set[str] = set()
    for end, (rule, length) in _cues(language).ends(page):
        # A word that runs into a digit is a label with its value ("cid10") or part of an identifier.
        is_whole = page.letters[end : end + 1] != "9" or rule.after
        if is_whole and rule.category not in found and _applies(rule, page.folded, end - length, end):
            found.add(rule.category)
    return frozenset(found)
