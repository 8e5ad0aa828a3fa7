"""Routine 3: people's names, in capitals and lower case too.

A run of name-like words goes if the directory, the name lists or the words around it vouch for it.
If they only suggest it, it is a doubt, and a model is asked.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import compress, count
from operator import or_
from typing import NamedTuple

from kb_assets.cleaning import name_words as words
from kb_assets.cleaning.lexicon import (
    BRAND,
    GIVEN,
    LISTED,
    MAYBE_GIVEN,
    MAYBE_SURNAME,
    NEVER,
    POPULAR,
    RARE,
    SURE,
    SURNAME,
    frequency,
    is_borne,
    is_english,
    kind_of,
)
from kb_assets.cleaning.name_cues import NAME_MARKERS, Cue, cue_for
from kb_assets.cleaning.name_runs import Row, Run
from kb_assets.cleaning.people import Directory
from kb_assets.cleaning.spans import Page, Span, word_set

# For each text, where it names people.
NameFinder = Callable[[Sequence[str]], list[list[tuple[int, int]]]]

# More kinds of word, beside the lexicon's: a name may come after the first, and before the second.
_OPENS, _CLOSES = 256, 512
_TELLING = LISTED | RARE | _OPENS | _CLOSES
_OPENERS = (
    (words.TITLES | words.ROLES | words.NAME_FIELDS | words.SIGN_OFFS | words.INTRODUCERS | words.GREETINGS)
    | words.ADDRESSING
    | words.FOREIGN_PARTICLES
    | {"contato", "TELEFONE"}
)
_FILLERS = word_set("a o ao e foi do da de com pra pro para completo")
_CLOSERS = words.DEEDS | {"EMAIL", "CPF", "TELEFONE", "RG", "cpf", "rg", "matricula"}


class Found(NamedTuple):
    names: list[Span]
    doubts: list[Span]


class NameRules:
    """The rules for one language and one directory."""

    def __init__(self, directory: Directory, portuguese: bool) -> None:
        self._directory = directory
        self._portuguese = portuguese
        self._kind = lru_cache(maxsize=200_000)(self._kind_here)

    def find(self, page: Page) -> Found:
        row = Row(page, self._kind, self._directory)
        names: list[Run] = []
        doubts: list[Run] = []
        done = -1
        for first in _openings(row):
            if first <= done:
                continue
            run = row.run_from(first)
            cue = cue_for(row, run, names[-1][-1] if names else None, self._portuguese)
            is_name = self._is_name(row, run, cue)
            if not is_name and (row.kinds[first] & BRAND or not _is_suggested(row, run, cue)):
                continue
            if row.is_namesake(run):
                done = run[-1]
            elif is_name:
                names.append(row.widened(run))
                done = run[-1]
            else:
                doubts.append(run)
        return Found([*map(row.span, names), *_repeats(row, names)], [*map(row.span, doubts)])

    def find_full_names(self, page: Page) -> Iterator[Span]:
        """Only what the directory has as a first name with a surname."""
        row = Row(page, self._kind, self._directory)
        runs = (row.run_from(first) for first, kind in enumerate(row.kinds) if kind & LISTED)
        return (row.span(run) for run in runs if row.is_in_directory(run))

    def _kind_here(self, word: str) -> int:
        opens = word in (_OPENERS if self._portuguese else words.ENGLISH_TITLES | words.ENGLISH_CUES)
        opens |= self._portuguese and word in NAME_MARKERS
        place = _OPENS * opens | _CLOSES * (word in _CLOSERS)
        is_cue = self._portuguese and word != "filho" and (word in words.TITLES or word in words.ROLES)
        if is_cue or not word.islower() or len(word) == 1:
            return place | NEVER
        kind = kind_of(word)
        if not self._portuguese and kind & GIVEN and not kind & POPULAR:
            kind = kind & ~GIVEN | MAYBE_GIVEN
        if word in self._directory.words and not kind & NEVER:
            is_first = word in self._directory.first_names
            if kind & RARE and len(word) > 3:
                kind |= GIVEN | POPULAR * (frequency(word) < 2) if is_first else SURNAME
            elif not kind & SURE:
                kind |= MAYBE_GIVEN if is_first else MAYBE_SURNAME
        return place | kind

    def _is_name(self, row: Row, run: Run, cue: Cue) -> bool:
        kind, others = row.kinds[run[0]], _kinds_after_first(row, run)
        if len(run) > 1 and (row.is_in_directory(run) or (kind & POPULAR and others & LISTED)):
            return True
        if not self._portuguese and row.written(run[0]).islower():
            return False
        if row.is_order(run) and cue < Cue.ARTICLE:
            return False
        if kind & BRAND and len(run) == 1 and cue < Cue.TITLE:
            return False
        is_vouched = _is_listed(row, run, kind, others) or (
            cue and _is_announced(row, run, kind, others, cue)
        )
        # A popular name is a person's in a file name too, though not in a code such as HELENA10.
        is_plain = self._portuguese and kind & POPULAR and len(row.words[run[0]]) > 3
        is_plain = is_plain and not row.gaps[run[-1] + 1][:1].isdecimal()
        return bool(is_vouched and (is_plain or not row.is_code(run)))


def _openings(row: Row) -> list[int]:
    """The words at which a name could start. Judging a word is dear, and most texts have few of these."""
    kinds, found = row.kinds, set[int]()
    for index in compress(count(), map(_TELLING.__and__, kinds)):
        kind = kinds[index]
        if kind & LISTED:
            found.add(index)
        elif kind & RARE:
            is_followed = index + 1 < len(kinds) and kinds[index + 1] & (LISTED | RARE)
            is_placed = row.word(index - 1) in words.ARTICLES or "]" in row.gaps[index]
            is_after_initial = len(row.word(index - 1)) == 1 and "." in row.gaps[index]
            if (
                (is_followed and row.gaps[index + 1] == " ")
                or (is_placed and row.words[index].endswith(("inho", "inha")))
                or (is_placed and row.is_capitalised(index) and not row.is_term(index))
                or is_after_initial
                or row.word(index + 1) in words.PARTICLES
            ):
                found.add(index)
        if kind & _OPENS:
            found.add(index + 1)
            if row.word(index + 1) in _FILLERS:
                found.update((index + 2, index + 3))
        if kind & _CLOSES:
            found.update((index - 1, index - 2))
    return sorted(index for index in found if 0 <= index < len(kinds) and not kinds[index] & NEVER)


def _kinds_after_first(row: Row, run: Run) -> int:
    return reduce(or_, map(row.kinds.__getitem__, run[1:]), 0)


def _is_listed(row: Row, run: Run, kind: int, others: int) -> bool:
    """The words alone make it a name."""
    first = run[0]
    if kind & POPULAR or (kind & (GIVEN | SURNAME) and others & LISTED):
        return True
    if kind & MAYBE_GIVEN and others & SURE:
        return True
    if row.written(first).islower():
        return bool(others & SURNAME) and row.is_odd(first)
    if row.words[first] in words.AMBIGUOUS_GIVEN and others & (LISTED | RARE):
        return True
    is_unknown = row.is_odd(first) and not (row.is_term(first) and row.word(first + 1) in ("do", "da"))
    if others & SURE and (is_unknown or row.words[first] in words.AMBIGUOUS_SURNAMES):
        return True
    if kind & SURNAME and row.widened(run) != run:
        return True
    is_place = row.word(first - 1) == "em"
    # After another capitalised word, a surname is more often a make: "Balança Filizola".
    is_surname = kind & SURNAME and row.is_odd(first, 3.5) and not (first and row.is_capitalised(first - 1))
    return bool(kind & GIVEN or is_surname) and row.is_capitalised(first) and not is_place


def _is_announced(row: Row, run: Run, kind: int, others: int, cue: Cue) -> bool:
    """The weaker the cue, the more the words must look like a name."""
    first = run[0]
    word, is_small, is_capitalised = row.words[first], row.written(first).islower(), row.is_capitalised(first)
    if cue is Cue.TITLE:
        is_marked = is_capitalised or (not is_small and others & RARE)
        if is_small and not kind & LISTED and row.word(run[-1] + 1) in ("o", "a", "os", "as"):
            return False  # A verb: "que o juiz comande o desbloqueio".
        return bool(
            kind & LISTED
            or row.is_odd(first, 2.5 if is_small else 3.7)
            or (is_marked and frequency(word) < 5)
        )
    if cue is Cue.ROLE:
        is_ambiguous = word in words.AMBIGUOUS_GIVEN or (word in words.AMBIGUOUS_SURNAMES and word[-1] != "s")
        if kind & SURE or (kind & LISTED and (not is_small or others & LISTED or is_ambiguous)):
            return True
        if (
            is_borne(word)
            and frequency(word) < (4.8 if is_capitalised else 3.3)
            and not row.is_inflected(first)
        ):
            return True
        if is_capitalised:
            # After a role in lower case, the capital letter is itself the mark of a name.
            is_set_off = row.word(first - 1) in words.ROLES and row.written(first - 1).islower()
            commonest = 4.5 if is_set_off and not is_english(word) else 4.2 if len(run) > 1 else 3.5
            is_unusual = all(frequency(row.words[index]) < commonest for index in run)
            return bool(others & LISTED) or (
                is_unusual
                and not row.is_term(first)
                and not row.is_term(run[-1])
                and not row.is_inflected(first)
            )
        is_unknown = word.endswith(("inha", "inho")) or (frequency(word) < 2 and not row.is_term(first))
        return row.is_odd(first) and bool(others & (LISTED | RARE) or is_unknown)
    if kind & SURE:
        is_plain = word in words.HOMOGRAPHS or frequency(word) < 2 or kind & SURNAME
        return not is_small or (bool(is_plain) and (cue is Cue.ARTICLE or len(word) > 5))
    is_surname = word in words.AMBIGUOUS_SURNAMES and row.word(first - 1) not in ("a", "da", "pela")
    is_pet_name = word.endswith(("inho", "inha")) and frequency(word) < 3.5
    if first > 2 and row.word(first - 1) in ("do", "da") and row.is_capitalised(first - 2):
        is_pet_name = False  # The end of a longer title: "Teste do Pezinho".
    is_nickname = (
        is_borne(word, 20 if len(word) < 6 and kind & RARE else 100)
        and frequency(word) < 4
        and word not in words.PRODUCT_LIKE_GIVEN
    )
    # "O Alvará de Obras" and "o Alvará Judicial" are things.
    is_nickname &= row.word(run[-1] + 1) != "de" and (len(run) == 1 or bool(others & (LISTED | RARE)))
    is_person = (
        is_pet_name
        or is_nickname
        or word in words.AMBIGUOUS_GIVEN
        or (is_surname and row.word(run[-1] + 1) != "de")
    )
    if cue is Cue.ARTICLE and is_capitalised and row.word(first - 1) in words.GREETINGS:
        is_addressed = row.gaps[run[-1] + 1][:1] in ("", ",", "!", "\n", ".")
        is_person |= is_addressed and bool(kind & (RARE | LISTED))
    return cue is Cue.ARTICLE and (
        (is_person and is_capitalised) or word in words.MOSTLY_GIVEN or (is_pet_name and not frequency(word))
    )


def _is_suggested(row: Row, run: Run, cue: Cue) -> bool:
    first = run[0]
    if not row.is_capitalised(first):
        return False
    kind, word, others = row.kinds[first], row.words[first], _kinds_after_first(row, run)
    if len(run) > 1:
        is_unusual = kind & (RARE | LISTED) and others & (RARE | LISTED)
        return bool(is_unusual) and not any(map(row.is_term, run)) and not row.is_code(run)
    # In "Gratificação Natalina", the second word describes the first.
    if first and row.gaps[first] == " " and row.is_capitalised(first - 1) and not cue:
        return False
    is_unusual_given = kind & MAYBE_GIVEN and word not in words.PRODUCT_LIKE_GIVEN and cue
    return bool(kind & SURNAME or word in words.AMBIGUOUS_GIVEN or is_unusual_given) and not row.is_code(run)


def _repeats(row: Row, names: list[Run]) -> Iterator[Span]:
    """A word of a name found in this text is that person again when it stands alone."""
    markers = {row.words[index]: row.span(run).marker for run in names for index in run}
    inside = {index for run in names for index in run}
    for index in compress(count(), map(markers.__contains__, row.words)) if markers else ():
        is_marked = row.is_capitalised(index) and frequency(row.words[index]) < 5
        if index not in inside and (is_marked or row.kinds[index] & (SURE | RARE)):
            run = row.run_from(index)
            if not row.is_namesake(run) and not row.is_code(run):
                yield row.span(run)._replace(marker=markers[row.words[index]])
