"""The helpdesk's own directory, as the cleaner uses it: whose names, roles and logins are known."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kb_assets.cleaning.folding import fold
from kb_assets.cleaning.lexicon import GIVEN, LISTED, frequency, kind_of
from kb_assets.cleaning.name_words import NEVER_NAMES, PARTICLES, SHARED_ACCOUNTS, TITLES
from kb_assets.cleaning.spans import Page, Span

_WORD = re.compile(r"[^\W\d_]+")
_LOGIN = re.compile(r"\w[\w.-]*\w")
_MARKERS = {"client": "CLIENTE", "agent": "ATENDENTE"}

Term = frozenset[str]  # Words that must all be in a text.


def words_of(text: str) -> list[str]:
    return Page(text).letters.replace("9", " ").split()


@dataclass(frozen=True)
class Person:
    name: str
    role: str
    email: str | None = None
    login: str | None = None


class Directory:
    """Names are looked up by their words, so "Ana Prado" finds Ana Lúcia do Prado."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.first_names: set[str] = set()
        self.words: set[str] = set()
        self._markers: dict[tuple[str, ...], str] = {}
        self._logins: set[str] = set()
        for person in people:
            if person.role != "system":
                self._add_name(person)
                self._add_logins(person)
        # The words of the logins, as `Page.letters` shows it: most texts hold none of them.
        logins = Page("\n".join(self._logins)).letters
        self._login_words = {word for word in logins.split() if len(word) > 2}

    def _add_name(self, person: Person) -> None:
        surname, _, given = fold(person.name).partition(",")
        written = _WORD.findall(f"{given} {surname}")
        words = [word for word in written if len(word) > 1 and word not in PARTICLES and word not in TITLES]
        # "Suporte Técnico" is a desk, and "Ana Financeiro" is Ana.
        words = [word for word in words if word not in NEVER_NAMES]
        if not words or "@" in person.name or (written[0] in NEVER_NAMES and not kind_of(words[0]) & GIVEN):
            return
        first, *others = words
        self.first_names.add(first)
        self.words.update((first, *others))
        marker = _MARKERS.get(person.role, "PESSOA")
        for key in ((first,), *((first, other) for other in others), (first, *others), tuple(others[-1:])):
            if self._markers.setdefault(key, marker) != marker:
                self._markers[key] = "PESSOA"

    def _add_logins(self, person: Person) -> None:
        if person.login:
            self._logins.add(fold(person.login))
        mailbox = fold(person.email or "").partition("@")[0]
        if "." in mailbox:
            self._logins.add(mailbox)

    def entries(self) -> set[tuple[Term, str]]:
        """All that it knows. Two directories clean a text alike unless it holds a term on which they differ."""
        known = [
            *((" ".join(key), marker) for key, marker in self._markers.items()),
            *((word, "first name") for word in self.first_names),
            *((word, "word") for word in self.words),
            *((login, login) for login in self._logins),
        ]
        return {(term, fact) for text, fact in known if (term := frozenset(words_of(text)))}

    def knows(self, first: str, other: str) -> bool:
        return (first, other) in self._markers

    def marker(self, words: Sequence[str]) -> str:
        """The role of whoever has this name; no role if nobody has it, or people of both roles do."""
        return self._markers.get(tuple(words)) or self._markers.get(tuple(words[:2]), "PESSOA")

    def find_logins(self, page: Page) -> Iterator[Span]:
        if self._login_words.isdisjoint(page.letters.split()):
            return
        for match in _LOGIN.finditer(page.folded):
            login = match[0]
            # A login that is also a word or a name is left to the rules that read its context.
            is_word = login.isalpha() and (
                len(login) < 4 or frequency(login) >= 2.5 or kind_of(login) & LISTED
            )
            if login in self._logins and not (is_word or login.isdecimal() or login in SHARED_ACCOUNTS):
                yield Span(*match.span(), "LOGIN")
