"""Routine 3: people's names, in capitals and lower case too.

A word that may open a name is grown into a run of name-like words. The run goes if the directory,
the name lists or the words around it vouch for it; if they only suggest it, a model is asked.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from kb_assets.cleaning import name_words as words
from kb_assets.cleaning.lexicon import Kind, frequency, kind_of
from kb_assets.cleaning.people import Directory
from kb_assets.cleaning.spans import Page, Span

# For each text, where it names people.
NameFinder = Callable[[Sequence[str]], list[list[tuple[int, int]]]]

# Plain integers: these are tested for every word, and an IntFlag is many times slower.
GIVEN, POPULAR, MAYBE_GIVEN, SURNAME, MAYBE_SURNAME, RARE, NEVER = (kind.value for kind in Kind)
SURE = GIVEN | SURNAME
LISTED = SURE | MAYBE_GIVEN | MAYBE_SURNAME

_LONGEST_NAME = 8
_SPLIT = re.compile(r"([^\W\d_]+)")
_INFLECTED = re.compile(
    r".{3,}(?:ou|ndo|[ai]d[ao]s?|[aei]r|[aei]ram|ei|cao|coes|mente|vel|dade|mento|ing|ed)"
)
_CONTACT_FOLLOWS = re.compile(
    r"""[ ,(<:|-]{1,4} (?: (?:(?:portador|inscrit)\w+[ ]\w\w[ ])? (?:cpf|rg|matricula|nascid[oa]|oab|crm)\b
    | \[(?:EMAIL|CPF|TELEFONE|RG)\] | \d\d?[ ]anos\b | brasileir[oa], )""",
    re.VERBOSE,
)
_CODE_BEFORE = re.compile(r"(?:\w[._\\$]|[_\\$#%&<]|</|::|\d|[/.:]\S*/)\Z")
_CODE_AFTER = re.compile(r"[_=\\\d]|\((?![\dA-Z\[]|cpf)|\.[a-z]|::|-\d")


class Verdict(Enum):
    NAME = 1
    DOUBT = 2


class Found(NamedTuple):
    names: list[Span]
    doubts: list[Span]


class NameRules:
    """The rules for one language and one directory."""

    def __init__(self, directory: Directory, portuguese: bool) -> None:
        self.directory = directory
        self.portuguese = portuguese
        self.kind = lru_cache(maxsize=200_000)(self._kind)

    def _kind(self, word: str) -> int:
        if not word.islower() or word in words.TITLES or (word in words.ROLES and word != "filho"):
            return NEVER
        kind = kind_of(word).value
        if not self.portuguese and kind & GIVEN and not kind & POPULAR and word not in self.directory.words:
            kind = kind & ~GIVEN | MAYBE_GIVEN
        if word in self.directory.words and not kind & NEVER:
            is_first = word in self.directory.first_names
            if kind & RARE and len(word) > 3:
                kind |= GIVEN | POPULAR * (frequency(word) < 2) if is_first else SURNAME
            elif not kind & SURE:
                kind |= MAYBE_GIVEN if is_first else MAYBE_SURNAME
        return kind

    def find(self, page: Page) -> Found:
        return _Reading(self, page).find()

    def find_full_names(self, page: Page) -> Iterator[Span]:
        """Only what the directory has as a first name with a surname."""
        reading = _Reading(self, page)
        for first in range(len(reading.words) - 1):
            run = reading.run_from(first)
            if reading.is_in_directory(run):
                yield reading.span(run)


class _Reading:
    """One text as a row of words, with the gap that comes before each."""

    def __init__(self, rules: NameRules, page: Page) -> None:
        self.rules, self.page = rules, page
        pieces = _SPLIT.split(page.folded)
        self.words, self.gaps = pieces[1::2], pieces[::2]
        self.starts = list(accumulate(map(len, pieces)))[::2]
        self.kinds = list(map(rules.kind, self.words))

    def find(self) -> Found:
        names: list[list[int]] = []
        doubts: list[list[int]] = []
        text, starts, done = self.page.text, self.starts, -1
        for first, kind in enumerate(self.kinds):
            if kind & NEVER or first <= done:
                continue
            if not (kind & (LISTED | RARE) or text[starts[first]].isupper()):
                continue
            run = self.run_from(first)
            if self.is_namesake(run):
                done = run[-1]
            elif verdict := self.judge(run, listed_with=bool(names) and names[-1][-1] >= first - 3):
                if verdict is Verdict.NAME:
                    names.append(run)
                    done = run[-1]
                else:
                    doubts.append(run)
        return Found([*map(self.span, names), *self.repeats(names)], [*map(self.span, doubts)])

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def end(self, index: int) -> int:
        return self.starts[index] + len(self.words[index])

    def written(self, index: int) -> str:
        return self.page.text[self.starts[index] : self.end(index)]

    def is_capitalised(self, index: int) -> bool:
        written = self.written(index)
        return written.istitle() or (written[:2] == "Mc" and written[2:].istitle())

    def span(self, run: list[int]) -> Span:
        marker = self.rules.directory.marker([self.words[index] for index in run])
        return Span(self.starts[run[0]], self.end(run[-1]), marker)

    def is_in_directory(self, run: list[int]) -> bool:
        return any(self.rules.directory.knows(self.words[run[0]], self.words[index]) for index in run[1:])

    def is_odd_word(self, index: int) -> bool:
        """Rare, and not just an unusual form of a verb or a noun."""
        word = self.words[index]
        return bool(self.kinds[index] & RARE) and len(word) > 3 and not _INFLECTED.fullmatch(word)

    def run_from(self, first: int) -> list[int]:
        """The words of the longest name that may start here, without its particles and initials."""
        run, particle = [first], ""
        for index in range(first + 1, min(first + 2 * _LONGEST_NAME, len(self.words))):
            gap, word = self.gaps[index], self.words[index]
            after_initial = len(self.words[index - 1]) == 1 and gap in (". ", ".", " . ", "'", "’")
            is_joined = gap in ("_", ".", "-") and self.kinds[index] & LISTED and self.kinds[first] & GIVEN
            if (
                gap != " "
                and not after_initial
                and not (is_joined and self.written(index).islower() == self.written(first).islower())
            ):
                break
            is_initial = len(word) == 1 and (self.gaps[index + 1][:1] in (".", "'", "’") or word not in "aeo")
            if word in words.PARTICLES or is_initial:
                particle = particle if is_initial else word
            elif self.continues(run, index, particle):
                run.append(index)
                particle = ""
            else:
                break
        return run

    def continues(self, run: list[int], index: int, particle: str) -> bool:
        kind, word, first = self.kinds[index], self.words[index], run[0]
        if kind & NEVER or self.gaps[index + 1][:1] in ("@", "="):
            return False
        if self.rules.directory.knows(self.words[first], word):
            return True
        capitalised = self.is_capitalised(index)
        if self.is_capitalised(first) and self.written(index).islower():
            return bool(kind & SURE) and not particle
        if kind & (SURE | MAYBE_SURNAME) or (kind & MAYBE_GIVEN and word in words.AMBIGUOUS_GIVEN):
            return True
        if particle in ("da", "do", "das", "dos"):
            return False  # "Ana da Transvale" works there.
        if capitalised and self.is_capitalised(first):
            return bool(kind & RARE) or (not particle and frequency(word) < 4.6)
        is_same_case = self.written(index).isupper() == self.written(first).isupper()
        return is_same_case and not particle and (self.is_odd_word(index) or bool(kind & MAYBE_GIVEN))

    def is_namesake(self, run: list[int]) -> bool:
        """A place, an institution, a company or a law that bears a person's name."""
        first = run[0]
        if self.is_in_directory(run):
            return False
        before = first - 2 if self.word(first - 1) in ("de", "municipal", "estadual") else first - 1
        if (
            self.word(before) in words.NAMESAKES
            and self.gaps[first] in (" ", ". ")
            and self.gaps[before + 1] in (" ", ". ")
        ):
            # "São" is also "they are".
            return (
                self.word(before) != "sao"
                or not self.written(before).islower()
                or self.written(first).islower()
            )
        pair = tuple(self.words[index] for index in run)
        return pair in words.NAMED_PLACES or self.word(run[-1] + 1) in words.COMPANY_FORMS

    def is_code(self, run: list[int]) -> bool:
        start, end = self.starts[run[0]], self.end(run[-1])
        text = self.page.text
        if (
            len(self.gaps[run[0]])
            and self.gaps[run[0]][-1] != " "
            and _CODE_BEFORE.search(text, max(0, start - 30), start)
        ):
            return self.word(run[0] - 1) not in words.TITLES | words.SIGN_OFFS
        return bool(_CODE_AFTER.match(text, end)) or any(
            not (written.islower() or written.isupper() or self.is_capitalised(index))
            for index in run
            for written in [self.written(index)]
        )

    def cue(self, first: int) -> int:
        """How strongly the words before announce a name: 3 a title, 2 a role, 1 a hint, 0 not at all."""
        before, gap = self.word(first - 1), self.gaps[first].strip(" ")
        if len(gap) > 20:
            return 0
        if before == "a" and self.gaps[first - 1] == "(":  # "Sr(a).", "aluno(a)"
            before, gap = self.word(first - 2), gap.lstrip(") ")
        if before in words.TITLES and gap in ("", ".", ":", ".:"):
            return 3 if gap != "." or len(before) < 6 else 0
        is_field = gap.strip("\"' ") in (":", ">", "=", "|")
        if is_field and words.NAME_FIELDS.intersection((before, self.word(first - 3))):
            return 2
        if before in ("o", "a") and not gap:
            pair = (self.word(first - 3), self.word(first - 2))
            return 2 if pair in words.INTRODUCTIONS or pair == ("aqui", "e") or pair[1] == "sou" else 1
        if (self.word(first - 2), before) in words.INTRODUCTIONS and gap in ("", ":"):
            return 2
        if before in words.ROLES and gap in ("", ":", "(", "-", '"'):
            return 1 if before in ("seu", "re") else 2
        is_last_on_line = self.gaps[first + 1].lstrip(" .")[:1] in ("", "\n") and self.gaps[first + 1] != " "
        if before in words.SIGN_OFFS and not gap.strip(",.!-\n "):
            return 2 if "\n" in gap or is_last_on_line else 1
        return int(before in words.WEAK_CUES and gap in ("", ",", ":"))

    def judge(self, run: list[int], listed_with: bool) -> Verdict | None:
        first, last = run[0], run[-1]
        kind, word = self.kinds[first], self.words[first]
        others = 0
        for index in run[1:]:
            others |= self.kinds[index]
        if others and (self.is_in_directory(run) or (kind & POPULAR and others & SURE)):
            return Verdict.NAME
        if self.is_code(run):
            return None
        capitalised, small = self.is_capitalised(first), self.written(first).islower()
        if kind & GIVEN and (
            capitalised or others & LISTED or (kind & POPULAR and (not small or self.rules.portuguese))
        ):
            return Verdict.NAME
        if kind & (MAYBE_GIVEN | SURNAME) and (
            others & SURE or (not small and others & (LISTED | RARE) and word in words.AMBIGUOUS_GIVEN)
        ):
            return Verdict.NAME
        cue = self.cue(first)
        is_odd = self.is_odd_word(first)
        if _CONTACT_FOLLOWS.match(self.page.folded, self.end(last)) or (
            self.word(last + 1) in words.DEEDS and self.gaps[last + 1] == " "
        ):
            cue = max(cue, 2 if not small or kind & LISTED else 0)
        if listed_with and self.word(first - 1) == "e":
            cue = max(cue, 1)
        if cue == 3 and (kind & LISTED or is_odd or (capitalised and frequency(word) < 5)):
            return Verdict.NAME
        if cue == 2 and (
            kind & SURE or (kind & LISTED and (not small or word in words.AMBIGUOUS_GIVEN or others & LISTED))
        ):
            return Verdict.NAME
        if cue == 2 and (
            (capitalised and (kind & RARE or others & (LISTED | RARE)))
            or (is_odd and (others & LISTED or not frequency(word)))
        ):
            return Verdict.NAME
        if small:
            return (
                Verdict.NAME
                if (cue and kind & SURE and kind & RARE) or (is_odd and others & SURNAME)
                else None
            )
        if (kind & SURNAME and (cue or others & LISTED)) or (is_odd and others & SURE):
            return Verdict.NAME
        if not capitalised:
            return None
        if cue and word in words.AMBIGUOUS_GIVEN and self.word(first - 1) not in ("de", "para"):
            return Verdict.NAME
        is_suggested = (
            kind & (SURNAME | MAYBE_GIVEN)
            or (kind & RARE and others & (RARE | LISTED))
            or (cue and kind & MAYBE_SURNAME)
        )
        return Verdict.DOUBT if is_suggested else None

    def repeats(self, names: list[list[int]]) -> Iterator[Span]:
        """A word of a name found in this text is that person again when it stands alone."""
        markers = {self.words[index]: self.span(run).marker for run in names for index in run}
        inside = {index for run in names for index in run}
        for index, word in enumerate(self.words if markers else ()):
            if (
                word in markers
                and index not in inside
                and (self.is_capitalised(index) or self.kinds[index] & (SURE | RARE))
            ):
                run = self.run_from(index)
                if not self.is_namesake(run) and not self.is_code(run):
                    yield self.span(run)._replace(marker=markers[word])
