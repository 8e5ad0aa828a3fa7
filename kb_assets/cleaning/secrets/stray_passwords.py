"""Routine 2: passwords that no label announces, recognised by their shape where the text speaks of logging in."""

import re
from collections.abc import Iterator

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.spans import Labels, Page, Span
from kb_assets.cleaning.lang import password_words as words
from kb_assets.cleaning.lang.lexicon import frequency, is_portuguese

_BEFORE, _AFTER = 40, 200
_LABELS = Labels([(f"{words.PASSWORD_LABELS} {words.ACCESS_LABELS} {words.GUARDED_THINGS}", None)])
_TOKEN = re.compile(r"""(?<![^\s("']) (?=[^\s\d]{0,30}+\d) [\w@#$!*&%.-]{6,32}+ (?![(/=]|:\S)""", re.VERBOSE)
_WORD_AND_NUMBER = re.compile(r"(?P<word>[^\W\d_]{4,20}+)[_.-]?(?P<number>\d{1,6}+)[@#$!*]{0,2}")
_NUMBER_INSIDE = re.compile(r"([a-z]{2,15})\d{3,6}([a-z]{4,15})")
_NUMBER_AND_WORD = re.compile(r"123\d{0,3}[A-Za-z][a-z]{2,15}")
_DIGITS_FOR_LETTERS = re.compile(r"(?=.*[g-w].*[g-w])(?=.{8})!?[A-Za-z][a-z]*+(?:\d[a-z]++){2,}\d{0,4}")
_SYMBOL_INSIDE = re.compile(r"\w[@#$!*&%]+\w")
_CODE = re.compile(
    r""".*@.*\..* | \w+@[\da-f]{6,} | [\w.]+\$\d\d?(?:\$.*)?      # e-mail, package, Java object, inner class
      | .*r\$.* | .*%[\da-f]{2}.* | .*@\dx.*       # amount, encoded text, image scale
      | [\d*.-]+ | [a-z]+\#\d+""",
    re.VERBOSE,
)


def find_stray_passwords(page: Page) -> Iterator[Span]:
    read = 0
    for offset, _ in _LABELS.ends(page) if "9" in page.shape else ():
        # Reading goes a little past the reach, so that no token is judged by its first half.
        for token in _TOKEN.finditer(page.text, max(read, offset - _BEFORE), offset + _AFTER + 40):
            start, value = token.start(), token[0].rstrip(".")
            if start < offset + _AFTER and _looks_like_password(value):
                named_as = page.before(start).split()[-1:]
                if words.NAMES_A_THING.isdisjoint(named_as):
                    yield Span(start, start + len(value), "SEGREDO")
        read = offset + _AFTER


def _looks_like_password(value: str) -> bool:
    """Accept `Girassol7`, `123mudar`, `Gl0sa#zero` and `m4st3rloja`, but not `Windows10`, `caixa02` or a hash."""
    if parts := _WORD_AND_NUMBER.fullmatch(value):
        word, number = fold(parts["word"]), parts["number"]
        if word in words.NAMES_A_THING or word in words.NUMBERED_THINGS or value.isupper():
            return False
        if is_portuguese(word):
            return parts["word"].istitle() or len(number) > 3
        is_rare_word = len(word) > 4 and frequency(word) < 3.5
        return is_rare_word and len(number) > 3 and value[1:].islower() and value.isalnum()
    if (around := _NUMBER_INSIDE.fullmatch(value)) and any(map(is_portuguese, around.groups())):
        return True
    if _NUMBER_AND_WORD.fullmatch(value) or _DIGITS_FOR_LETTERS.fullmatch(value):
        return True
    return bool(_SYMBOL_INSIDE.search(value)) and not _CODE.fullmatch(fold(value))
