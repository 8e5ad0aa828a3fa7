"""Splits a text into words, and proposes the runs of them that could be a name."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate, compress, count

from kb_assets.cleaning.engine.spans import Page
from kb_assets.cleaning.lang.lexicon import BRAND, LISTED, NEVER, POPULAR, RARE, SURE, frequency
from kb_assets.cleaning.lang.name_words import ARTICLES, CUES, PARTICLES

# A run holds the indexes of a name's words, without its particles and initials.
Run = list[int]
# These bits extend the lexicon's kinds: a name often follows the first, and somebody is called by the second.
OPENS, BORNE = 256, 512

_NAME_LIKE = LISTED | BORNE | RARE
_LONGEST_RUN = 12
_COMMONEST_ALONE = 4.4  # This is a Zipf frequency.
_CONJUGATED = re.compile(r"...(?:ou|ei|[aei]ndo|[ai]d[ao]s|[ae]m|mos|[sc]ao|coes|ing|ed|tions?)$")
FILE_TYPE = r"\.(?:pdf|docx?|xlsx?|jpe?g|png|zip|txt|csv|pfx)\b"
_FILE_ENDS = re.compile(rf"[\w.]{{0,40}}{FILE_TYPE}")
_IN_TAG = re.compile(r"</?[\w\xa0]*\Z")
_CODE_FOLLOWS = re.compile(r"[\w\xa0]{0,40}+(?:=|\([a-z)]|\.(?:java|cs|py|js|php)\b)")
_SPLIT = re.compile("([a-zA-Zß-öø-ɏ]+)")
# This may stand between two words of one name. HL7 joins them with a caret, and a query string with a plus.
_WITHIN = re.compile(
    rf"[ '’^+_.-] (?: (?:{'|'.join(sorted(PARTICLES))})[ '’+_-] | [b-df-np-z][ '’] | [a-z][ ]?\.[ ]? ){{0,4}}",
    re.VERBOSE,
)


class Doc:
    """The folded words of one text, each with its kind and the gap that comes before it."""

    def __init__(self, page: Page, kind: Callable[[str], int]) -> None:
        self.page = page
        self._pieces = _SPLIT.split(page.folded)
        self.words, self.gaps = self._pieces[1::2], self._pieces[::2]
        self.kinds = list(map(kind, self.words))

    @cached_property
    def starts(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))[::2]

    @cached_property
    def written(self) -> list[str]:
        text = self.page.text
        return [text[start : start + len(word)] for start, word in zip(self.starts, self.words, strict=False)]

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def end(self, index: int) -> int:
        return self.starts[index] + len(self.words[index])

    def runs(self, *, any_rare_word: bool) -> Iterator[Run]:
        """Propose each run that has a listed name, a word after a cue, or an uncommon word."""
        done = -1
        for seed in sorted(set(self._seeds(any_rare_word))):
            if seed > done and not self.kinds[seed] & NEVER:
                run = [*reversed([*self._reach(seed, -1, done)]), seed, *self._reach(seed, 1, done)]
                done = run[-1]
                if (len(run) > 1 or self._may_stand_alone(seed)) and not all(map(self._is_code, run)):
                    yield run

    def _may_stand_alone(self, index: int) -> bool:
        """Whether one word is worth judging. Judging is slow, so a brand or a word in lower case needs a reason."""
        kind, is_lower = self.kinds[index], self.written[index].islower()
        is_verb = self._is_verb(index)
        if not kind & SURE and self.gaps[index + 1] == " " and self.word(index + 1) in ("the", "it", "this"):
            return False  # It is an English verb, as in "Mark the page".
        if kind & SURE or any(each & OPENS for each in self.kinds[max(0, index - 2) : index]):
            return not (is_verb and is_lower)
        is_placed = self.word(index - 1) in ARTICLES or CUES.get(self.word(index + 1)) == "deed"
        ends_clause = kind & LISTED and self.gaps[index + 1] != " "
        return not (is_verb or kind & BRAND) and bool(is_placed or ends_clause or not is_lower)

    def _is_verb(self, index: int) -> bool:
        return not self.kinds[index] & (LISTED | BORNE) and bool(_CONJUGATED.search(self.words[index]))

    def _is_code(self, index: int) -> bool:
        """Whether a word is part of a tag, a call, a setting's key or a package's name."""
        start, end, text = self.starts[index], self.end(index), self.page.text
        if self.gaps[index] == self.gaps[index + 1] == ".":
            return not _FILE_ENDS.match(self.page.folded, end)
        is_tag = text[end : end + 1] in (">", "\xa0") and _IN_TAG.search(text, max(0, start - 40), start)
        return not self.kinds[index] & POPULAR and bool(is_tag or _CODE_FOLLOWS.match(text, end))

    def _seeds(self, any_rare_word: bool) -> Iterator[int]:
        for index in compress(count(), map((_NAME_LIKE | OPENS).__and__, self.kinds)):
            kind = self.kinds[index]
            if kind & (LISTED | BORNE | RARE * any_rare_word):
                yield index
            if kind & OPENS:
                after = range(index + 1, min(index + 4, len(self.words)))
                yield from (n for n in after if not self.written[n].islower())
        for index in compress(count(), map(str.istitle, self.written)) if any_rare_word else ():
            # At the start of a sentence, a capital letter is no reason.
            if frequency(self.words[index]) < (_COMMONEST_ALONE if self.gaps[index] in (" ", ", ") else 3.5):
                yield index

    def _reach(self, seed: int, step: int, done: int) -> Iterator[int]:
        """Give the words on one side of a seed that could belong to the same name."""
        last = seed
        for index in range(seed + step, seed + step * _LONGEST_RUN, step):
            if len(word := self.word(index)) == 1 or word in PARTICLES:
                continue
            if index <= done or not word or not self._go_together(*sorted((last, index))):
                return
            yield (last := index)

    def _go_together(self, first: int, second: int) -> bool:
        left, right = self.kinds[first], self.kinds[second]
        if (left | right) & NEVER or not _WITHIN.fullmatch(
            self.page.folded, self.end(first), self.starts[second]
        ):
            return False
        cases = {(self.written[n].islower(), self.written[n].isupper()) for n in (first, second)}
        if len(cases) > 1:
            return bool(left & (LISTED | BORNE) and right & (LISTED | BORNE))
        if self.written[first].islower():
            return bool(left & _NAME_LIKE and right & _NAME_LIKE) and not any(
                map(self._is_verb, (first, second))
            )
        if self.words[second - 1] in ("da", "do") and not right & (LISTED | BORNE):
            # "Ana do Fundo" works there; "Ana da Purificação Lemos" does not.
            return any(kind & SURE for kind in self.kinds[second + 1 : second + 2])
        # An ordinary word before a given name, or before a particle, is an office or a heading.
        return bool(left & _NAME_LIKE or not (right & POPULAR or second > first + 1))
