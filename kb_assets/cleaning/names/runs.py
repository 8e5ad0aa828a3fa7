"""Splits a text into words, and tells how far a name that starts at one of them reaches."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from kb_assets.cleaning.engine.spans import Page, Span
from kb_assets.cleaning.lang import name_words as words
from kb_assets.cleaning.lang.lexicon import (
    BRAND,
    GIVEN,
    LISTED,
    MAYBE_GIVEN,
    MAYBE_SURNAME,
    NEVER,
    SURE,
    SURNAME,
    frequency,
    has_bearers,
    is_english,
    is_verb,
)
from kb_assets.cleaning.names.directory import Directory

# A run holds the indexes of a name's words, without its particles and initials.
Run = list[int]

_LONGEST_RUN = 14
_SPLIT = re.compile("([a-zA-Zß-öø-ɏ]+)")
_INFLECTED = re.compile(
    r".{3,}(?:ou|ndo|[ai]d[ao]s?|[aei]r|[aei]ram|[cv]am|ei|cao|coes|mente|vel|dade|mento|ing|ed)"
)
_CODE_BEFORE = re.compile(r"(?:\w[._\\$]|[_\\$#%&<]|</|::|\d|[/.:]\S*/)\Z")
_CODE_AFTER = re.compile(r"[_=\\\d]|\((?![\dA-Z\[]|cpf)|\.[a-z]|::|-\d")


class Doc:
    """The folded words of one text, each with its kind and the gap that comes before it."""

    def __init__(self, page: Page, kind: Callable[[str], int], directory: Directory) -> None:
        self.page, self.directory = page, directory
        self._pieces = _SPLIT.split(page.folded)
        self.words, self.gaps = self._pieces[1::2], self._pieces[::2]
        self.kinds = list(map(kind, self.words))

    @cached_property
    def starts(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))[::2]

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def end(self, index: int) -> int:
        return self.starts[index] + len(self.words[index])

    def written(self, index: int) -> str:
        start = self.starts[index]
        return self.page.text[start : start + len(self.words[index])]

    def span(self, run: Run) -> Span:
        marker = self.directory.marker([self.words[index] for index in run])
        return Span(self.starts[run[0]], self.end(run[-1]), marker)

    def is_capitalised(self, index: int) -> bool:
        written = self.written(index)
        return written.istitle() or (written[:2] == "Mc" and written[2:].istitle())

    def is_rare(self, index: int, commonest: float = 3.0) -> bool:
        """Whether a word is rare, and not just an unusual form of a verb or a noun."""
        word = self.words[index]
        return len(word) > 3 and frequency(word) < commonest and not self.is_inflected(index)

    def is_inflected(self, index: int) -> bool:
        return bool(_INFLECTED.fullmatch(self.words[index]))

    def is_term(self, index: int) -> bool:
        word = self.words[index]
        is_a_word = len(word) > 7 or frequency(word) > 0
        return not self.kinds[index] & LISTED and word.endswith(words.TERM_ENDINGS) and is_a_word

    def is_imperative(self, run: Run) -> bool:
        """Whether a run is a verb with its object, as in "Edite a nota"."""
        first = run[0]
        has_object = self.word(first + 1) in words.DETERMINERS and self.gaps[first + 1] == " "
        return len(run) == 1 and has_object and is_verb(self.words[first])

    def is_in_directory(self, run: Run) -> bool:
        return any(self.directory.knows(self.words[run[0]], self.words[index]) for index in run[1:])

    def run_from(self, first: int) -> Run:
        """Give the longest name that may start at this word."""
        run, particle = [first], ""
        for index in range(first + 1, min(first + _LONGEST_RUN, len(self.words))):
            word = self.words[index]
            if self.gaps[index] != " " and not self._is_joined(first, index):
                break
            if word in words.PARTICLES:
                particle = word
            elif len(word) == 1 and self._is_initial(index):
                continue
            elif self._continues(first, index, particle):
                run.append(index)
                particle = ""
            else:
                break
        return run

    def _is_initial(self, index: int) -> bool:
        is_marked = self.gaps[index + 1].lstrip(" ")[:1] in (".", "'", "’")
        return is_marked or (self.words[index] not in "aeox" and self.written(index).isupper())

    def _is_joined(self, first: int, index: int) -> bool:
        """Whether a gap stays inside a name: after an initial, or as in `Ana-Lúcia` and `ferias_ana_prado.pdf`."""
        gap, previous = self.gaps[index], self.words[index - 1]
        if len(previous) == 1 or (gap in ("'", "’", "-") and previous in words.PARTICLES):
            return gap in (". ", ".", " . ", "'", "’", "_") or (gap == "-" and len(previous) > 1)
        if gap == "-" and self.is_capitalised(index - 1) and frequency(self.words[index]) < 3.5:
            return not self.kinds[index] & NEVER
        if gap == "^":  # HL7 and DICOM join a name's parts so.
            return True
        is_listed = self.kinds[index] & LISTED or self.words[index] in words.PARTICLES
        is_same_case = self.written(index).islower() == self.written(first).islower()
        return gap in ("_", ".", "-") and bool(self.kinds[first] & GIVEN and is_listed) and is_same_case

    def _continues(self, first: int, index: int, particle: str) -> bool:
        kind, word, after = self.kinds[index], self.words[index], self.gaps[index + 1]
        if self.directory.knows(self.words[first], word):
            return True
        if kind & NEVER or after[:1] in ("@", "=") or (kind & BRAND and not kind & LISTED):
            return False
        if self.written(first).islower() and not self.kinds[first] & LISTED and self.is_capitalised(index):
            return False  # In "executante Núbia", the name starts at its capital letter.
        if self.is_capitalised(first) and self.written(index).islower():
            is_last_surname = word in words.AMBIGUOUS_SURNAMES and after[:1] != " "
            return self.gaps[index] == "-" or bool(kind & SURE) or is_last_surname
        if kind & (SURE | MAYBE_SURNAME) or word in words.AMBIGUOUS_GIVEN:
            return True
        if len(self.words[index - 1]) == 1 and not self.written(index).islower():
            return frequency(word) < 4.5
        if particle in ("da", "do", "das", "dos"):
            # "Ana da Transvale" works there; "Ana da Purificação Lemos" does not.
            following = self.kinds[index + 1 : index + 2]
            return after == " " and any(each & (SURNAME | MAYBE_SURNAME) for each in following)
        if self.is_capitalised(first) and self.is_capitalised(index):
            is_next_field = after.lstrip(" ")[:1] == ":"
            commonest = 3.0 if particle == "de" else 3.6 if is_next_field else 5.6
            return frequency(word) < commonest and not is_english(word)
        if self.written(first).isupper() and self.written(index).isupper():
            is_foreign = word.endswith("er") and not frequency(word)
            return bool(kind & MAYBE_GIVEN) or is_foreign or self.is_rare(index, 3.0 if particle else 3.7)
        is_name_like = (self.is_rare(index) and not self.is_term(index)) or bool(kind & MAYBE_GIVEN)
        return not particle and self.written(index).islower() and is_name_like

    def widened(self, run: Run) -> Run:
        """Extend a run over what a name may have before its first listed word: "Li Wen Chang", "PRADO, Ana"."""
        first = run[0]
        while first > 0 and run[0] - first < 3 and not self.written(first).islower():
            gap, before = self.gaps[first], first - 1
            kind, word = self.kinds[before], self.words[before]
            is_surname_first = self.written(before).isupper() and self.is_capitalised(first)
            is_inverted = gap.strip(" ") == "," and is_surname_first
            is_inverted |= gap == "^" or (gap == "/" and self.written(first).isupper())
            is_part = gap == " " and not self.kinds[run[0]] & GIVEN and self.is_capitalised(before)
            is_unknown = (
                self.is_rare(before) or has_bearers(word) or (len(word) < 4 and frequency(word) < 4.9)
            )
            belongs = (is_inverted and kind & LISTED) or (is_part and (kind & LISTED or is_unknown))
            if kind & NEVER or not belongs:
                break
            first = before
        if self.word(first - 1) in words.FOREIGN_PARTICLES and self.gaps[first] == " ":
            first -= 1
        return [*range(self.first_initial(first), run[0]), *run]

    def first_initial(self, index: int) -> int:
        """Give the index at which the initials before this word start, as in "J. B. Prado"."""
        for _ in range(3):
            is_initial = len(self.word(index - 1)) == 1 and self.written(index - 1).isupper()
            is_in_a_code = self.gaps[index - 1][-1:] in ("-", "/")
            if not is_initial or self.gaps[index].strip(" ") != "." or is_in_a_code:
                break
            index -= 1
        return index

    def is_namesake(self, run: Run) -> bool:
        """Whether a run is a place, an institution, a company or a law that bears a person's name."""
        first = run[0]
        if self.is_in_directory(run):
            return False
        name = tuple(self.words[index] for index in run)
        if {name[:2], name[-2:], (self.word(first - 1), name[0])} & words.NAMED_PLACES and len(name) < 4:
            return True
        if self.word(first - 1) in words.GOODS and self.gaps[first] == " ":
            return self.is_capitalised(first) and (len(run) == 1 or self.is_capitalised(first - 1))
        is_after_goods = self.word(first - 2) in words.GOODS and len(run) == 1
        if is_after_goods and self.gaps[first - 1] == self.gaps[first] == " ":
            is_described = self.word(first - 1) not in words.TITLES | words.ROLES
            if is_described and all(map(self.is_capitalised, range(first - 2, first + 1))):
                return True
        if self.word(first - 1) == "de":
            return self.word(first - 2) in words.NAMESAKES_WITH_DE
        before = first - 2 if self.word(first - 1) in ("municipal", "estadual") else first - 1
        is_joined = self.gaps[first] in (" ", "_", "-") or self.word(before) in ("sta", "sto")
        if self.word(before) in words.NAMESAKES and is_joined:
            # "São" is also "they are", and "na loja ana não consegue" is about Ana.
            is_saint = self.words[before].startswith(("sao", "sant"))
            is_same_case = self.written(before).islower() == self.written(first).islower()
            return is_same_case if is_saint else len(run) > 1 or not self.written(first).islower()
        return self.word(run[-1] + 1) in words.COMPANY_FORMS

    def is_code(self, run: Run) -> bool:
        """Whether a run is part of a path, a call, a tag or an identifier."""
        start, text = self.starts[run[0]], self.page.text
        if self.gaps[run[0]][-1:] != " " and _CODE_BEFORE.search(text, max(0, start - 30), start):
            return self.word(run[0] - 1) not in words.TITLES and self.word(run[0] - 1) not in words.SIGN_OFFS
        written = self.written(run[0])
        is_camel_case = not (written.islower() or written.isupper() or self.is_capitalised(run[0]))
        return is_camel_case or bool(_CODE_AFTER.match(text, self.end(run[-1])))
