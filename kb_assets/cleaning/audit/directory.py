"""Detectors for the people of the base's own directory: their names, e-mail addresses and logins."""

import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.names import WORD_PAIR, census, given_names, is_namesake, written_words
from kb_assets.cleaning.audit.passage import WORD, Hit, Passage
from kb_assets.cleaning.engine.folding import fold

_HANDLE = re.compile(r"(?P<login>[a-z0-9]++(?>(?:[._][a-z0-9]++)*))(?:@[a-z0-9-]++(?>(?:\.[a-z0-9-]++)*))?")
_SHORTEST_LOGIN = 6
_FEWEST_BEARERS = 100


class Listed(Protocol):
    """An entry of the people directory."""

    @property
    def name(self) -> str: ...
    @property
    def email(self) -> str | None: ...
    @property
    def login(self) -> str | None: ...


class Directory:
    """Holds each first name with every later name of its bearers, since names are seldom written whole."""

    def __init__(self, people: Iterable[Listed]) -> None:
        self._later_names: dict[str, set[str]] = {}
        self._emails: set[str] = set()
        self._logins: set[str] = set()
        for person in people:
            self._add(person)
        handles = self._emails | self._logins
        self._handle_starts = {word for handle in handles for word in WORD.findall(handle)[:1]}

    def find(self, passage: Passage) -> Iterator[Hit]:
        words = passage.words
        if any(self._later_names[first] & words for first in self._later_names.keys() & words):
            for pair in WORD_PAIR.finditer(passage.folded):
                if pair[2] in self._later_names.get(pair[1], ()) and not is_namesake(passage, pair.start()):
                    yield Hit("directory_name", pair.start(), pair.end(2))
        if self._handle_starts & words:
            for handle in _HANDLE.finditer(passage.folded):
                if handle[0] in self._emails:
                    yield Hit("directory_email", *handle.span())
                elif handle["login"] in self._logins:
                    yield Hit("directory_login", *handle.span("login"))

    def _add(self, person: Listed) -> None:
        if person.email and "@" in person.email:
            self._emails.add(fold(person.email))
        words = WORD.findall(fold(person.name))
        names = [word for word in words if len(word) > 2 and word not in vocabulary.NAME_PARTICLES]
        if len(names) > 1 and _is_personal(names):
            self._later_names.setdefault(names[0], set()).update(names[1:])
        login = fold(person.login or "")
        # A login of letters alone may be an ordinary word, and one of digits any number.
        distinctive = len(login) >= _SHORTEST_LOGIN and login[0].isalpha() and not login.isalpha()
        if distinctive and _is_personal(WORD.findall(login)):
            self._logins.add(login)


def _is_personal(words: list[str]) -> bool:
    """Whether an entry is a person's. An institution's starts with ordinary words, as "Receita Federal" does."""
    if vocabulary.ACCOUNT_WORDS & set(words):
        return False
    if len(words) < 2 or len(words[0]) == 1 or census().get(words[0], 0) >= _FEWEST_BEARERS:
        return True
    is_ordinary = all(word in written_words() for word in words[:2])
    return not is_ordinary or words[1] in vocabulary.SURNAMES or words[1] in given_names()
