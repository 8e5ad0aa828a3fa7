"""The helpdesk's own directory, as the cleaner uses it: whose names, roles and logins are known."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.spans import WORD, Page, Span
from kb_assets.cleaning.lang.lexicon import GIVEN, LISTED, frequency, kind_of
from kb_assets.cleaning.lang.name_words import NAMESAKES, NEVER_NAMES, PARTICLES, SHARED_ACCOUNTS, TITLES

_LOGIN = re.compile(r"\w[\w.-]*\w")
_MARKERS = {"client": "CLIENTE", "agent": "ATENDENTE"}

Term = frozenset[str]  # A text holds a term if it has all of these words.


def words_of(text: str) -> list[str]:
    return Page(text).letters.replace("9", " ").split()


def given_name_first(name: str) -> list[str]:
    """Cut a name into folded words, reading "Prado, Ana" as Ana Prado."""
    surname, _, given = fold(name).partition(",")
    return WORD.findall(f"{given} {surname}")


@dataclass(frozen=True)
class Person:
    name: str
    role: str
    email: str | None = None
    login: str | None = None


class Directory:
    """Looks names up by their words, so that "Ana Prado" finds Ana Lúcia do Prado."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.first_names: set[str] = set()
        self.words: set[str] = set()
        self._markers: dict[tuple[str, ...], str] = {}
        self._logins: set[str] = set()
        for person in people:
            if person.role != "system":
                self._add_name(person)
                self._add_logins(person)
        # Most texts hold no word of any login, and this set lets them be skipped at once.
        logins = Page("\n".join(self._logins)).letters
        self._login_words = {word for word in logins.split() if len(word) > 2}

    def _add_name(self, person: Person) -> None:
        written = given_name_first(person.name)
        words = [word for word in written if len(word) > 1 and word not in PARTICLES and word not in TITLES]
        # "Suporte Técnico" is a department, and "Ana Financeiro" is Ana.
        words = [word for word in words if word not in NEVER_NAMES]
        if not words or "@" in person.name or (written[0] in NEVER_NAMES and not kind_of(words[0]) & GIVEN):
            return
        if written[0] in NAMESAKES - {"santo", "santa"}:  # It is an institution's account.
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
        """Give all that it knows. Two directories clean a text alike unless it holds a term on which they differ."""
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
        """Give the marker for the role of whoever has this name, or PESSOA if nobody has it or both roles do."""
        return self._markers.get(tuple(words)) or self._markers.get(tuple(words[:2]), "PESSOA")

    def with_role(self, page: Page, span: Span) -> Span:
        words = [word for word in page.letters[span.start : span.end].split() if word not in PARTICLES]
        return span._replace(marker=self.marker(words)) if span.marker == "PESSOA" else span

    def find_logins(self, page: Page) -> Iterator[Span]:
        if self._login_words.isdisjoint(page.letters.split()):
            return
        for match in _LOGIN.finditer(page.folded):
            login = match[0]
            if login not in self._logins or login.isdecimal() or login in SHARED_ACCOUNTS:
                continue
            # A login that is also a word or a name is left to the rules that read its context.
            is_word = len(login) < 4 or frequency(login) >= 2.5 or kind_of(login) & LISTED
            if not (is_word and login.isalpha()):
                yield Span(*match.span(), "LOGIN", "LOGIN.directory")
