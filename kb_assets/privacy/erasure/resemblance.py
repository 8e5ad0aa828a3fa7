"""A looser rule than the erasure list's. It works on the identifiers themselves, and only to raise a doubt.

It sees through any separators, escapes and misread accents, and through one typing mistake in a word.
"""

import html
import re
from bisect import bisect_left
from functools import cache
from itertools import accumulate

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.identifiers.phone_numbers import areas_of, spread
from kb_assets.cleaning.lang.lexicon import frequency
from kb_assets.cleaning.lang.name_words import PARTICLES
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.names.glued import is_known
from kb_assets.cleaning.suppression import COMMON_WORD, TOKEN, Kind
from kb_assets.privacy.erasure.subjects import Spellings, Subject

_SHORTEST = 5  # A shorter word is one mistake away from too many others.
_SURELY_A_WORD = 2.5  # On the Zipf scale. The list has common misspellings below it.
_CPF_WITHOUT_CHECK = 9
_ESCAPED = re.compile(r"(?:%[0-9A-Fa-f]{2})+")
_MISREAD = re.compile(r"Ã[\x80-\xbf]")
_BESIDE_ERASED = re.compile(
    r"(?<=\[PESSOA\])\W{0,2}([^\W\d_]+)|(?<![^\W\d_])([^\W\d_]+)\W{0,2}(?=\[PESSOA\])"
)


class Resemblance:
    def __init__(self, subject: Subject, wanted: Spellings, others: list[Person]) -> None:
        """`others` are the rest of the directory. Their own entries are no trace of the subject."""
        self._spellings = {
            spelling: kind
            for kind in (Kind.WORD, Kind.LOGIN, Kind.EMAIL, Kind.NAME)
            for spelling in wanted.get(kind, ())
        }
        parts = wanted.get(Kind.PART, set()) | wanted.get(Kind.WORD, set())
        self._words = sorted(part for part in parts if len(part) >= _SHORTEST)
        self._as_theirs = cache(self._corrected)
        self._cpfs = [re.compile(spread(digits[:_CPF_WITHOUT_CHECK])) for digits in subject.cpf_digits]
        self._phones = subject.phone_numbers
        namesakes = [
            row for row in others if sum(word in parts for word in TOKEN.findall(fold(row.name))) > 1
        ]
        self._spared = {fold(row.name) for row in namesakes} | {
            fold(contact) for row in others for contact in (row.login, row.email) if contact
        }

    def kinds_in(self, text: str) -> set[Kind]:
        """Give the kinds of identifier that something in `text` looks like."""
        if fold(text) in self._spared:
            return set()
        text = _decoded(text)
        return self._numbers_in(text) | (self._words_in(text) if self._spellings else set())

    def _numbers_in(self, text: str) -> set[Kind]:
        found = {Kind.CPF for cpf in self._cpfs if cpf.search(text)}
        for phone in self._phones:
            if any(phone.is_foreign or area in (None, phone.area) for area in areas_of(phone.line, text)):
                found.add(Kind.PHONE)
        return found

    def _words_in(self, text: str) -> set[Kind]:
        words = list(map(self._as_theirs, TOKEN.findall(fold(MARKER.sub(" 0 ", text)))))
        found = self._spelled_by(words) | self._spelled_by([word for word in words if word not in PARTICLES])
        # An erasure that knew only half of a name leaves the rest beside its marker.
        for match in _BESIDE_ERASED.finditer(text) if "[PESSOA]" in text else ():
            word = fold(match[1] or match[2])
            is_glued = not is_known(word) and any(own in word for own in self._words if own != word)
            if is_glued or self._as_theirs(word) != word:
                found.add(Kind.NAME)
        return found

    def _spelled_by(self, words: list[str]) -> set[Kind]:
        joined, found = "".join(words), set()
        for spelling in filter(joined.__contains__, self._spellings):
            ends = [0, *accumulate(map(len, words))]
            for match in re.finditer(re.escape(spelling), joined):
                cut = [words[n - 1] for edge in match.span() if ends[n := bisect_left(ends, edge)] != edge]
                is_plain_word = spelling in words and frequency(spelling) >= COMMON_WORD
                if not is_plain_word and not any(map(is_known, cut)):
                    found.add(self._spellings[spelling])
        return found

    def _corrected(self, word: str) -> str:
        """Give the word of the name that `word` misspells, else `word`. Renato is no misspelling of Renata."""
        if len(word) >= _SHORTEST - 1 and word not in self._words:
            for own in self._words:
                if _sound(word) == _sound(own) or (
                    _is_one_slip(word, own) and frequency(word) < _SURELY_A_WORD
                ):
                    return own
        return word


def _decoded(text: str) -> str:
    text = _ESCAPED.sub(lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="ignore"), text)
    return _MISREAD.sub(lambda pair: pair[0].encode("latin-1").decode(), html.unescape(text))


def _sound(word: str) -> str:
    """Spell a word by its sound: the same for Sousa and Souza, Matheus and Mateus, Izabella and Isabela."""
    word = word.replace("ph", "f").replace("th", "t").translate(str.maketrans("zywk", "sivc"))
    return re.sub(r"(.)\1", r"\1", word)


def _is_one_slip(word: str, other: str) -> bool:
    """Say whether two words differ by one letter more, less or changed, or by two neighbours swapped."""
    if abs(len(word) - len(other)) > 1:
        return False
    same = next(
        (n for n, pair in enumerate(zip(word, other, strict=False)) if pair[0] != pair[1]), len(other)
    )
    mine, theirs = word[same:], other[same:]
    return theirs in (mine[1:], mine[:2][::-1] + mine[2:]) or theirs[1:] in (mine, mine[1:])
