"""Splits a text into words, and proposes the runs of them that could be a name."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from kb_assets.cleaning.engine.spans import Page
from kb_assets.cleaning.lang.lexicon import BRAND, LISTED, NEVER, POPULAR, RARE, SURE
from kb_assets.cleaning.lang.name_words import ARTICLES, CUES, PARTICLES

# A run holds the indexes of a name's words, without its particles and initials.
Run = list[int]
# These bits extend the lexicon's kinds: a name often follows the first, and somebody is called by the second.
OPENS, BORNE = 256, 512
# These make a capitalised word worth judging: the first within a sentence, and the second at its start too.
UNCOMMON, SELDOM = 1024, 2048

_NAME_LIKE = LISTED | BORNE | RARE
_LONGEST_RUN = 12
_DEEDS = {word for word, cue in CUES.items() if cue == "deed"}
_CONJUGATED = re.compile(r"...(?:ou|ei|[aei]ndo|[ai]d[ao]s|[ae]m|mos|[sc]ao|coes|ing|ed|tions?)$")
FILE_TYPE = r"\.(?:pdf|docx?|xlsx?|jpe?g|png|zip|txt|csv|pfx)\b"
_FILE_ENDS = re.compile(rf"[\w.]{{0,40}}{FILE_TYPE}")
_IN_TAG = re.compile(r"</?[\w\xa0]*\Z")
_CODE_FOLLOWS = re.compile(r"[\w\xa0]{0,40}+(?:=|\([a-z)]|\.(?:java|cs|py|js|php)\b)")
SPLIT = re.compile("([a-zA-Zß-öø-ɏ]+)")
# This may stand between two words of one name. HL7 joins them with a caret, and a query string with a plus.
_WITHIN = re.compile(
    rf"[ '’^+_.-] (?: (?:{'|'.join(sorted(PARTICLES))})[ '’+_-] | [b-df-np-z][ '’] | [a-z][ ]?\.[ ]? ){{0,4}}",
    re.VERBOSE,
)


class Doc:
    """The folded words of one text, each with its kind and the gap that comes before it."""

    __slots__ = ("ends", "gaps", "kinds", "page", "starts", "words", "written")

    def __init__(self, page: Page, kind: Callable[[str], int]) -> None:
        self.page, text = page, page.text
        pieces = SPLIT.split(page.folded)
        self.words, self.gaps = pieces[1::2], pieces[::2]
        self.kinds = list(map(kind, self.words))
        offsets = list(accumulate(map(len, pieces)))
        self.starts, self.ends = offsets[::2], offsets[1::2]
        self.written = [text[start:end] for start, end in zip(self.starts, self.ends, strict=False)]

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def runs(self, *, any_rare_word: bool) -> Iterator[Run]:
        """Propose each run that has a listed name, a word after a cue, or an uncommon word."""
        done = -1
        for seed in sorted(self._seeds(any_rare_word)):
            if seed > done and not self.kinds[seed] & NEVER:
                run = [*self._reach(seed, -1, done)[::-1], seed, *self._reach(seed, 1, done)]
                done = run[-1]
                if (len(run) > 1 or self._may_stand_alone(seed)) and not all(map(self._is_code, run)):
                    yield run

    def _may_stand_alone(self, index: int) -> bool:
        """Whether one word is worth judging. Judging is slow, so a brand or a word in lower case needs a reason."""
        kind, is_lower = self.kinds[index], self.written[index].islower()
        if kind & SURE:
            return True
        ends_clause = self.gaps[index + 1] != " "
        if not ends_clause and self.word(index + 1) in ("the", "it", "this"):
            return False  # It is an English verb, as in "Mark the page".
        if (index > 0 and self.kinds[index - 1] & OPENS) or (index > 1 and self.kinds[index - 2] & OPENS):
            return not (is_lower and self._is_verb(index))
        has_reason = (
            not is_lower
            or (ends_clause and kind & LISTED)
            or self.word(index - 1) in ARTICLES
            or self.word(index + 1) in _DEEDS
        )
        return bool(has_reason) and not (kind & BRAND or self._is_verb(index))

    def _is_verb(self, index: int) -> bool:
        return not self.kinds[index] & (LISTED | BORNE) and bool(_CONJUGATED.search(self.words[index]))

    def _is_code(self, index: int) -> bool:
        """Whether a word is part of a tag, a call, a setting's key or a package's name."""
        start, end, text = self.starts[index], self.ends[index], self.page.text
        if self.gaps[index] == self.gaps[index + 1] == ".":
            return not _FILE_ENDS.match(self.page.folded, end)
        is_tag = text[end : end + 1] in (">", "\xa0") and _IN_TAG.search(text, max(0, start - 40), start)
        return not self.kinds[index] & POPULAR and bool(is_tag or _CODE_FOLLOWS.match(text, end))

    def _seeds(self, any_rare_word: bool) -> list[int]:
        kinds, written = self.kinds, self.written
        name_like = _NAME_LIKE if any_rare_word else LISTED | BORNE
        telling = name_like | OPENS | UNCOMMON * any_rare_word
        seeds = []
        for index in [index for index, kind in enumerate(kinds) if kind & telling]:
            kind = kinds[index]
            # At the start of a sentence, a capital letter is a weak reason.
            if kind & name_like or (
                any_rare_word
                and written[index].istitle()
                and kind & (UNCOMMON if self.gaps[index] in (" ", ", ") else SELDOM)
            ):
                seeds.append(index)
            if kind & OPENS:
                seeds += [n for n in range(index + 1, min(index + 4, len(kinds))) if not written[n].islower()]
        return seeds

    def _reach(self, seed: int, step: int, done: int) -> Run:
        """Give the words on one side of a seed that could belong to the same name."""
        reached, last, index = [], seed, seed + step
        while done < index < len(self.words) and abs(index - seed) < _LONGEST_RUN:
            # Particles and initials are never names themselves, but a name goes on past them.
            if not self.kinds[index] & NEVER:
                if not (self._go_together(last, index) if step > 0 else self._go_together(index, last)):
                    break
                reached.append(last := index)
            elif len(word := self.words[index]) > 1 and word not in PARTICLES:
                break
            index += step
        return reached

    def _go_together(self, first: int, second: int) -> bool:
        left, right = self.kinds[first], self.kinds[second]
        one, other = self.written[first], self.written[second]
        if one.islower() != other.islower() or one.isupper() != other.isupper():
            are_alike = left & (LISTED | BORNE) and right & (LISTED | BORNE)
        elif one.islower():
            are_alike = (
                left & _NAME_LIKE and right & _NAME_LIKE and not any(map(self._is_verb, (first, second)))
            )
        elif self.words[second - 1] in ("da", "do") and not right & (LISTED | BORNE):
            # "Ana do Fundo" works there; "Ana da Purificação Lemos" does not.
            are_alike = any(kind & SURE for kind in self.kinds[second + 1 : second + 2])
        else:
            # An ordinary word before a given name, or before a particle, is an office or a heading.
            are_alike = left & _NAME_LIKE or not (right & POPULAR or second > first + 1)
        return bool(are_alike and _WITHIN.fullmatch(self.page.folded, self.ends[first], self.starts[second]))
