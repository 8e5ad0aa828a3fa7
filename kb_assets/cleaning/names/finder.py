"""Routine 3: people's names. Lists and cues propose runs of words, and the judge decides on each word.

A full name in the directory needs no judge, nor does a given name that is introduced or has a usual surname.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import compress, count, groupby

from kb_assets.cleaning.engine.spans import Page, Span
from kb_assets.cleaning.lang import lexicon
from kb_assets.cleaning.lang.lexicon import (
    GIVEN,
    MAYBE_GIVEN,
    MAYBE_SURNAME,
    NEVER,
    POPULAR,
    RARE,
    SURE,
    SURNAME,
)
from kb_assets.cleaning.lang.name_words import CUES, OPENING_CUES
from kb_assets.cleaning.names.directory import Directory
from kb_assets.cleaning.names.evidence import Facts, evidence_of, namesake
from kb_assets.cleaning.names.guess import DOUBT_ODDS, SURE_ODDS, Guess
from kb_assets.cleaning.names.runs import BORNE, OPENS, SELDOM, UNCOMMON, Doc, Run

Usage = Callable[[str], str]  # It tells how the history uses a folded word; see usage.py.

# Above these log odds a word joins the name beside it, is sought in the rest of the thread, and goes when found there.
_JOINS, _SPREADS, _REPEATS = -1.5, 1.5, -2.5
_UNCOMMON, _SELDOM = 4.4, 3.5  # These are Zipf frequencies.
_FEW_NAMES = 50  # To search a text for each of so many words is quicker than to split it.
# A name takes its initials along, and the first half of a hyphenated word.
_LEAD = re.compile(r"(?<![\w/.-])(?:(?:[A-Z] ?\. ?){1,3}|[A-Z][a-z]{0,4}[-'’])\Z")


class NameRules:
    """Finds names for one language, one directory and one history."""

    def __init__(self, directory: Directory, portuguese: bool, usage: Usage | None = None) -> None:
        self._directory, self._portuguese, self._usage = directory, portuguese, usage
        self._kind = lru_cache(maxsize=200_000)(self._kind_here)
        self._known_as = lru_cache(maxsize=50_000)(self._known_here)

    def guesses(self, page: Page) -> Iterator[Guess]:
        doc = Doc(page, self._kind)
        # In English, an uncommon word is nearly always code.
        return (
            Guess(doc, run, self._in_directory(doc, run), self._evidence)
            for run in doc.runs(any_rare_word=self._portuguese)
        )

    def candidates(self, page: Page) -> Iterator[Guess]:
        """Give the guesses that may yet hold a name. Most do not, and to keep them would keep their whole Doc."""
        for guess in self.guesses(page):
            if guess.known or max(guess.odds) > DOUBT_ODDS or _plain_name(guess.doc, guess.run):
                yield guess

    def names(self, guess: Guess) -> Iterator[tuple[Span, list[str]]]:
        """Give each name in a guess, with those of its words that are to be sought elsewhere."""
        doc, run, known = guess.doc, guess.run, guess.known
        if known == run:
            yield self._span(doc, run, "directory"), [doc.words[index] for index in run]
            return
        odds = dict(zip(run, guess.odds, strict=True)) | dict.fromkeys(known, SURE_ODDS)
        odds |= {index: max(odds[index], 0.1) for index in _plain_name(doc, run)}
        # Half a name must not be left, so a listed name joins at far lower odds.
        least = {index: _JOINS - 2.5 * bool(doc.kinds[index] & SURE) for index in odds}
        for joins, group in groupby(run, lambda index: odds[index] > least[index]):
            if joins and max(map(odds.__getitem__, name := list(group))) > 0:
                sure = [doc.words[index] for index in name if odds[index] > _SPREADS]
                yield self._span(doc, name, "directory" if name[0] in known else guess.by), sure

    def full_names(self, page: Page) -> Iterator[Span]:
        """Find only the names that the directory has as a first name with a surname."""
        doc = Doc(page, self._kind)
        known = (self._in_directory(doc, run) for run in doc.runs(any_rare_word=False))
        return (self._span(doc, name, "directory") for name in known if name)

    def repeats(self, page: Page, markers: Mapping[str, str]) -> Iterator[Span]:
        """Find the words of names found elsewhere in the thread, unless here they are ordinary words or a place."""
        if len(markers) < _FEW_NAMES and not any(map(page.folded.__contains__, markers)):
            return
        doc = Doc(page, self._kind)
        for index in compress(count(), map(markers.__contains__, doc.words)):
            word = doc.words[index]
            if doc.kinds[index] & (SURE | RARE) and not lexicon.is_listed(word, "places"):
                is_name = doc.word(index - 1) != "em" and not namesake(doc, [index])
            else:
                is_name = (
                    lexicon.frequency(word) < 5.5
                    and Guess(doc, [index], [], self._evidence).odds[0] > _REPEATS
                )
            if is_name:
                yield Span(doc.starts[index], doc.ends[index], markers[word], f"{markers[word]}.repeated")

    def _evidence(self, doc: Doc, run: Run) -> list[list[Facts]]:
        return evidence_of(doc, run, self._known_as, self._portuguese)

    def _known_here(self, word: str) -> str:
        """Tell what this base knows of a word. The history has no say on a word of the directory."""
        if word in self._directory.words:
            return "first name" if word in self._directory.first_names else "surname"
        return self._usage(word) if self._usage else ""

    def _in_directory(self, doc: Doc, run: Run) -> Run:
        for start, first in enumerate(run):
            if doc.words[first] in self._directory.first_names:
                for end in range(len(run), start + 1, -1):
                    if self._directory.knows(doc.words[first], doc.words[run[end - 1]]):
                        return run[start:end]
        return []

    def _span(self, doc: Doc, name: Run, by: str) -> Span:
        marker, start = self._directory.marker([doc.words[index] for index in name]), doc.starts[name[0]]
        lead = _LEAD.search(doc.page.text, max(0, start - 12), start)
        return Span(lead.start() if lead else start, doc.ends[name[-1]], marker, f"{marker}.{by}")

    def _kind_here(self, word: str) -> int:
        opens = OPENS * (CUES.get(word) in OPENING_CUES or word == "PESSOA")
        if not word.islower() or len(word) == 1 or (opens and word != "filho"):
            return opens | NEVER
        kind = lexicon.kind_of(word) | BORNE * lexicon.is_borne(word)
        if word in self._directory.words and not kind & (NEVER | SURE):
            sure, maybe = (
                (GIVEN, MAYBE_GIVEN) if word in self._directory.first_names else (SURNAME, MAYBE_SURNAME)
            )
            kind |= sure if kind & RARE and len(word) > 3 else maybe
        used = lexicon.frequency(word)
        return opens | kind | UNCOMMON * (used < _UNCOMMON) | SELDOM * (used < _SELDOM)


def _plain_name(doc: Doc, run: Run) -> Run:
    cue = CUES.get(doc.word(run[0] - 1)) if doc.gaps[run[0]] == " " else None
    # "Dona Benta" may be a brand, but "dona Aurora" is not.
    is_addressed = cue == "title" and doc.written[run[0] - 1].islower()
    kinds = GIVEN | MAYBE_GIVEN if is_addressed else GIVEN if cue == "introducer" else 0
    if doc.kinds[run[0]] & kinds and doc.written[run[0]].istitle():
        return run
    if len(run) == 1:
        return []
    first = next((place for place, index in enumerate(run) if doc.kinds[index] & POPULAR), len(run))
    last = max((place for place, index in enumerate(run) if doc.kinds[index] & SURNAME), default=0)
    return run[first : last + 1] if first < last and not namesake(doc, run) else []
