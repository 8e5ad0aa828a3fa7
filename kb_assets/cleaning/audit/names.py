"""Detectors for people's names, which compare words and use no model."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Protocol

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.passage import WORD, Hit, Passage
from kb_assets.cleaning.folding import fold

# Rarer entries of the census list are mostly misspellings and ordinary words.
_FEWEST_BEARERS = 1000
_PARTICLE = "|".join(sorted(vocabulary.NAME_PARTICLES))
_LEADS = vocabulary.TITLES | vocabulary.NAME_ANNOUNCERS
_ANNOUNCED = re.compile(
    rf"""\b(?P<lead>{"|".join(sorted(_LEADS))})[.,:]?(?:\ (?:e|eh|is|com|o|a)){{0,2}}\s
    (?=(?P<given>[a-z]{{3,20}})\b(?:\ (?:(?:{_PARTICLE})\ )?(?P<surname>[a-z]{{3,20}})\b)?)""",
    re.VERBOSE,
)
# Looks ahead, so that every word is tried as the first of a pair.
_PAIR = re.compile(rf"(?<![a-z])([a-z]++)(?=[ ._-]{{1,2}}(?:(?:{_PARTICLE}) )?([a-z]++))")
_LOGIN = re.compile(r"[a-z0-9]++(?:[._][a-z0-9]++)*+")


class Listed(Protocol):
    """An entry of the people directory."""

    @property
    def name(self) -> str: ...
    @property
    def email(self) -> str | None: ...
    @property
    def login(self) -> str | None: ...


@cache
def _given_names() -> frozenset[str]:
    table = files("kb_assets.cleaning").joinpath("data/given-names.csv").read_text(encoding="utf-8")
    rows = (line.split(",") for line in table.lower().splitlines()[1:])
    return frozenset(name for name, bearers in rows if int(bearers) >= _FEWEST_BEARERS) - vocabulary.FILLERS


class Directory:
    """The people of a base, as the first name with each later one, since names are seldom written whole."""

    def __init__(self, people: Iterable[Listed]) -> None:
        self._later_names: dict[str, set[str]] = {}
        self._emails: set[str] = set()
        self._logins: set[str] = set()
        for person in people:
            words = [
                word for word in WORD.findall(fold(person.name)) if word not in vocabulary.NAME_PARTICLES
            ]
            if not vocabulary.ACCOUNT_WORDS.isdisjoint(words):
                continue
            if len(words) > 1 and len(words[0]) > 2:
                self._later_names.setdefault(words[0], set()).update(
                    word for word in words[1:] if len(word) > 2
                )
            if person.email and "@" in person.email:
                self._emails.add(fold(person.email))
            login = fold(person.login or "")
            # A login of letters alone may be an ordinary word, and one of digits any number.
            if len(login) >= 6 and login[0].isalpha() and not login.isalpha():
                self._logins.add(login)
        self._handle_starts = {
            word for handle in self._emails | self._logins for word in WORD.findall(handle)[:1]
        }

    def find(self, passage: Passage) -> Iterator[Hit]:
        words = passage.words
        if any(not self._later_names[first].isdisjoint(words) for first in self._later_names.keys() & words):
            for pair in _PAIR.finditer(passage.folded):
                if pair[2] in self._later_names.get(pair[1], ()) and not _is_namesake(passage, pair.start()):
                    yield Hit("directory_name", pair.start(), pair.end(2))
        if not self._handle_starts.isdisjoint(words):
            for token in _LOGIN.finditer(passage.folded):
                domain = passage.folded.startswith("@", token.end()) and _LOGIN.match(
                    passage.folded, token.end() + 1
                )
                if domain and f"{token[0]}@{domain[0]}" in self._emails:
                    yield Hit("directory_email", token.start(), domain.end())
                elif token[0] in self._logins:
                    yield Hit("directory_login", *token.span())


def find_names(passage: Passage) -> Iterator[Hit]:
    """People outside the directory: a given name that is announced, or has a frequent surname."""
    given_names = _given_names()
    if not _LEADS.isdisjoint(passage.words):
        for match in _ANNOUNCED.finditer(passage.folded):
            if match["given"] in given_names and (end := _end_of_announced(passage, match)):
                yield Hit("announced_name", match.start("given"), end)
    if not vocabulary.SURNAMES.isdisjoint(passage.words):
        for pair in _PAIR.finditer(passage.folded):
            if (
                pair[2] in vocabulary.SURNAMES
                and pair[1] in given_names
                and not _is_namesake(passage, pair.start())
            ):
                yield Hit("full_name", pair.start(), pair.end(2))


def _end_of_announced(passage: Passage, match: re.Match[str]) -> int | None:
    given = passage.text[slice(*match.span("given"))]
    surname = passage.text[slice(*match.span("surname"))] if match["surname"] else ""
    if given.istitle() and surname.istitle():
        return match.end("surname")
    titled = match["lead"] in vocabulary.TITLES and not _is_namesake(passage, match.start())
    return match.end("given") if titled and given.istitle() else None


def _is_namesake(passage: Passage, start: int) -> bool:
    return not vocabulary.NAMESAKES.isdisjoint(passage.labels_before(start)[:1])
