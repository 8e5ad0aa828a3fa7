"""Routine 3: people's names, in capitals and lower case too.

A run of name-like words is masked if the directory, the name lists or the words around it show it to be a name.
If they only suggest so, the name is doubtful, and a model is asked.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import compress, count
from operator import or_

from kb_assets.cleaning.engine.spans import Page, Span, word_set
from kb_assets.cleaning.lang import name_words as words
from kb_assets.cleaning.lang.lexicon import (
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
    has_bearers,
    is_english,
    kind_of,
)
from kb_assets.cleaning.names.cues import NAME_MARKERS, Cue, cue_for
from kb_assets.cleaning.names.directory import Directory
from kb_assets.cleaning.names.runs import Doc, Run

# A model gives, for each text, the offsets at which it names people.
NameFinder = Callable[[Sequence[str]], list[list[tuple[int, int]]]]

# These two bits extend the lexicon's kinds of word: a name may come after the first, and before the second.
_OPENS, _CLOSES = 256, 512
_WORTH_A_LOOK = LISTED | RARE | _OPENS | _CLOSES
_OPENERS = (
    (words.TITLES | words.ROLES | words.NAME_FIELDS | words.SIGN_OFFS | words.INTRODUCERS | words.GREETINGS)
    | words.ADDRESSING
    | words.FOREIGN_PARTICLES
    | {"contato", "TELEFONE"}
)
_FILLERS = word_set("a o ao e foi do da de com pra pro para completo")
_CLOSERS = words.PERSON_VERBS | {"EMAIL", "CPF", "TELEFONE", "RG", "cpf", "rg", "matricula"}


class NameRules:
    """Finds names by the rules for one language and one directory."""

    def __init__(self, directory: Directory, portuguese: bool) -> None:
        self._directory = directory
        self._portuguese = portuguese
        self._kind = lru_cache(maxsize=200_000)(self._kind_here)

    def find(self, page: Page) -> tuple[list[Span], list[Span]]:
        """Give the spans that are surely names, and those that the model should judge."""
        doc = Doc(page, self._kind, self._directory)
        names: list[Run] = []
        doubts: list[Run] = []
        done = -1
        for first in _possible_starts(doc):
            if first <= done:
                continue
            run = doc.run_from(first)
            cue = cue_for(doc, run, names[-1][-1] if names else None, self._portuguese)
            is_name = self._is_name(doc, run, cue)
            if not is_name and (doc.kinds[first] & BRAND or not _is_doubtful(doc, run, cue)):
                continue
            if doc.is_namesake(run):
                done = run[-1]
            elif is_name:
                names.append(doc.widened(run))
                done = run[-1]
            else:
                doubts.append(run)
        return [*map(doc.span, names), *_repeats(doc, names)], [*map(doc.span, doubts)]

    def find_full_names(self, page: Page) -> Iterator[Span]:
        """Find only the names that the directory has as a first name with a surname."""
        doc = Doc(page, self._kind, self._directory)
        runs = (doc.run_from(first) for first, kind in enumerate(doc.kinds) if kind & LISTED)
        return (doc.span(run) for run in runs if doc.is_in_directory(run))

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

    def _is_name(self, doc: Doc, run: Run, cue: Cue) -> bool:
        kind, others = doc.kinds[run[0]], _kinds_after_first(doc, run)
        if len(run) > 1 and (doc.is_in_directory(run) or (kind & POPULAR and others & LISTED)):
            return True
        if not self._portuguese and doc.written(run[0]).islower():
            return False
        if doc.is_imperative(run) and cue < Cue.ARTICLE:
            return False
        if kind & BRAND and len(run) == 1 and cue < Cue.TITLE:
            return False
        is_shown = _is_listed(doc, run, kind, others) or (cue and _is_announced(doc, run, kind, others, cue))
        # A popular name is a person's in a file name too, though not in a code such as HELENA10.
        is_plain = self._portuguese and kind & POPULAR and len(doc.words[run[0]]) > 3
        is_plain = is_plain and not doc.gaps[run[-1] + 1][:1].isdecimal()
        return bool(is_shown and (is_plain or not doc.is_code(run)))


def _possible_starts(doc: Doc) -> list[int]:
    """Give the words at which a name could start. Judging a word is slow, and most texts have few of these."""
    kinds, found = doc.kinds, set[int]()
    for index in compress(count(), map(_WORTH_A_LOOK.__and__, kinds)):
        kind = kinds[index]
        if kind & LISTED:
            found.add(index)
        elif kind & RARE:
            is_followed = index + 1 < len(kinds) and kinds[index + 1] & (LISTED | RARE)
            is_placed = doc.word(index - 1) in words.ARTICLES or "]" in doc.gaps[index]
            is_after_initial = len(doc.word(index - 1)) == 1 and "." in doc.gaps[index]
            if (
                (is_followed and doc.gaps[index + 1] == " ")
                or (is_placed and doc.words[index].endswith(("inho", "inha")))
                or (is_placed and doc.is_capitalised(index) and not doc.is_term(index))
                or is_after_initial
                or doc.word(index + 1) in words.PARTICLES
            ):
                found.add(index)
        if kind & _OPENS:
            found.add(index + 1)
            if doc.word(index + 1) in _FILLERS:
                found.update((index + 2, index + 3))
        if kind & _CLOSES:
            found.update((index - 1, index - 2))
    return sorted(index for index in found if 0 <= index < len(kinds) and not kinds[index] & NEVER)


def _kinds_after_first(doc: Doc, run: Run) -> int:
    return reduce(or_, map(doc.kinds.__getitem__, run[1:]), 0)


def _is_listed(doc: Doc, run: Run, kind: int, others: int) -> bool:
    """Whether the words alone make a run a name, whatever stands around them."""
    first = run[0]
    if kind & POPULAR or (kind & (GIVEN | SURNAME) and others & LISTED):
        return True
    if kind & MAYBE_GIVEN and others & SURE:
        return True
    if doc.written(first).islower():
        return bool(others & SURNAME) and doc.is_rare(first)
    if doc.words[first] in words.AMBIGUOUS_GIVEN and others & (LISTED | RARE):
        return True
    is_unknown = doc.is_rare(first) and not (doc.is_term(first) and doc.word(first + 1) in ("do", "da"))
    if others & SURE and (is_unknown or doc.words[first] in words.AMBIGUOUS_SURNAMES):
        return True
    if kind & SURNAME and doc.widened(run) != run:
        return True
    is_place = doc.word(first - 1) == "em"
    # After another capitalised word, a surname is more often a brand: "Balança Filizola".
    is_surname = kind & SURNAME and doc.is_rare(first, 3.5) and not (first and doc.is_capitalised(first - 1))
    return bool(kind & GIVEN or is_surname) and doc.is_capitalised(first) and not is_place


def _is_announced(doc: Doc, run: Run, kind: int, others: int, cue: Cue) -> bool:
    """Whether a cue makes a run a name. The weaker the cue, the more the words must look like one."""
    first = run[0]
    word, is_small, is_capitalised = doc.words[first], doc.written(first).islower(), doc.is_capitalised(first)
    if cue is Cue.TITLE:
        is_marked = is_capitalised or (not is_small and others & RARE)
        if is_small and not kind & LISTED and doc.word(run[-1] + 1) in ("o", "a", "os", "as"):
            return False  # It is a verb, as in "que o juiz comande o desbloqueio".
        is_rare = doc.is_rare(first, 2.5 if is_small else 3.7)
        return bool(kind & LISTED or is_rare or (is_marked and frequency(word) < 5))
    if cue is Cue.ROLE:
        is_ambiguous = word in words.AMBIGUOUS_GIVEN or (word in words.AMBIGUOUS_SURNAMES and word[-1] != "s")
        if kind & SURE or (kind & LISTED and (not is_small or others & LISTED or is_ambiguous)):
            return True
        is_uncommon = frequency(word) < (4.8 if is_capitalised else 3.3)
        if has_bearers(word) and is_uncommon and not doc.is_inflected(first):
            return True
        if is_capitalised:
            # After a role in lower case, the capital letter is itself the mark of a name.
            is_set_off = doc.word(first - 1) in words.ROLES and doc.written(first - 1).islower()
            commonest = 4.5 if is_set_off and not is_english(word) else 4.2 if len(run) > 1 else 3.5
            is_unusual = all(frequency(doc.words[index]) < commonest for index in run)
            is_a_word = doc.is_term(first) or doc.is_term(run[-1]) or doc.is_inflected(first)
            return bool(others & LISTED) or (is_unusual and not is_a_word)
        is_unknown = word.endswith(("inha", "inho")) or (frequency(word) < 2 and not doc.is_term(first))
        return doc.is_rare(first) and bool(others & (LISTED | RARE) or is_unknown)
    if kind & SURE:
        is_plain = word in words.HOMOGRAPHS or frequency(word) < 2 or kind & SURNAME
        return not is_small or (bool(is_plain) and (cue is Cue.ARTICLE or len(word) > 5))
    is_surname = word in words.AMBIGUOUS_SURNAMES and doc.word(first - 1) not in ("a", "da", "pela")
    is_pet_name = word.endswith(("inho", "inha")) and frequency(word) < 3.5
    if first > 2 and doc.word(first - 1) in ("do", "da") and doc.is_capitalised(first - 2):
        is_pet_name = False  # It ends a longer title, as in "Teste do Pezinho".
    fewest = 20 if len(word) < 6 and kind & RARE else 100
    is_nickname = has_bearers(word, fewest) and frequency(word) < 4 and word not in words.PRODUCT_LIKE_GIVEN
    # "O Alvará de Obras" and "o Alvará Judicial" are not people.
    is_nickname &= doc.word(run[-1] + 1) != "de" and (len(run) == 1 or bool(others & (LISTED | RARE)))
    is_person = is_pet_name or is_nickname or word in words.AMBIGUOUS_GIVEN
    is_person |= is_surname and doc.word(run[-1] + 1) != "de"
    if cue is Cue.ARTICLE and is_capitalised and doc.word(first - 1) in words.GREETINGS:
        is_addressed = doc.gaps[run[-1] + 1][:1] in ("", ",", "!", "\n", ".")
        is_person |= is_addressed and bool(kind & (RARE | LISTED))
    return cue is Cue.ARTICLE and (
        (is_person and is_capitalised) or word in words.MOSTLY_GIVEN or (is_pet_name and not frequency(word))
    )


def _is_doubtful(doc: Doc, run: Run, cue: Cue) -> bool:
    first = run[0]
    if not doc.is_capitalised(first):
        return False
    kind, word, others = doc.kinds[first], doc.words[first], _kinds_after_first(doc, run)
    if len(run) > 1:
        is_unusual = kind & (RARE | LISTED) and others & (RARE | LISTED)
        return bool(is_unusual) and not any(map(doc.is_term, run)) and not doc.is_code(run)
    # In "Gratificação Natalina", the second word describes the first.
    if first and doc.gaps[first] == " " and doc.is_capitalised(first - 1) and not cue:
        return False
    is_unusual_given = kind & MAYBE_GIVEN and word not in words.PRODUCT_LIKE_GIVEN and cue
    return bool(kind & SURNAME or word in words.AMBIGUOUS_GIVEN or is_unusual_given) and not doc.is_code(run)


def _repeats(doc: Doc, names: list[Run]) -> Iterator[Span]:
    """Find the words of a name that stand alone elsewhere in the text, since they mean the same person."""
    markers = {doc.words[index]: doc.span(run).marker for run in names for index in run}
    inside = {index for run in names for index in run}
    for index in compress(count(), map(markers.__contains__, doc.words)) if markers else ():
        is_marked = doc.is_capitalised(index) and frequency(doc.words[index]) < 5
        if index not in inside and (is_marked or doc.kinds[index] & (SURE | RARE)):
            run = doc.run_from(index)
            if not doc.is_namesake(run) and not doc.is_code(run):
                yield doc.span(run)._replace(marker=markers[doc.words[index]])
