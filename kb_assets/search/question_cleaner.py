"""Cleans a question as the base was cleaned, and takes from a customer's question what would tell of others."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.operator_rules import OperatorRules, read_rules
from kb_assets.cleaning.engine.verdict import MARKER, Action, Cleaned
from kb_assets.cleaning.extraction import extract
from kb_assets.cleaning.fields import mask_fields, trim_fields
from kb_assets.cleaning.lang.lexicon import LISTED, NEVER, frequency, kind_of
from kb_assets.cleaning.lang.name_words import PARTICLES
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.written import clean_written
from kb_assets.db import customers, erasure_list
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.models.ner import name_finder
from kb_assets.outbound.gate import read_gate
from kb_assets.settings import Language, Settings

_SQL = queries("search")
_WORD = re.compile(rf"{MARKER.pattern}|([^\W_]{{2,}})")
_MID_SENTENCE = re.compile(r"(?<=[\w,\]] )")
_NAME = r"\[(?:CLIENTE|ATENDENTE|PESSOA)\]"
_NAMES = re.compile(rf"{_NAME}(?: (?:(?:{'|'.join(sorted(PARTICLES))}) )?{_NAME})*")
_SELDOM_WRITTEN = 2.5  # On the Zipf scale.


def _new_cleaner(language: Language, people: tuple[Person, ...], rules: OperatorRules) -> Cleaner:
    return Cleaner(language, people, rules, name_finder(language))


# Two caches, so that many customers' small directories never push out the whole one, which is slow to build.
_shared_cleaner = lru_cache(maxsize=1)(_new_cleaner)
_customers_cleaner = lru_cache(maxsize=64)(_new_cleaner)


class QuestionCleaner:
    def __init__(self, service: Connection, settings: Settings) -> None:
        # The version is read first, so that a change during the other reads shows in `is_current`.
        self._base = service.first(tuple[bool, str], _SQL["base_version"])
        self.has_base, self.is_demo = self._base is not None, bool(self._base and self._base[0])
        self.service, self.settings, self.gate = service, settings, read_gate(service, settings)
        self.language, self.people, self.rules = self.gate.language, tuple(self.gate.people), self.gate.rules
        self._agents = [person for person in self.people if person.role == "agent"]
        self._people_of: dict[str, list[Person]] = defaultdict(list)
        for client, name, role in service.all(tuple[str, str, str], _SQL["customers_people"]):
            self._people_of[client].append(Person(name, role))
        self._suppression = erasure_list.in_force(service, erasure_list.home_key(settings))

    @cached_property
    def _cleaner(self) -> Cleaner:
        return _shared_cleaner(self.language, self.people, self.rules)

    def is_current(self) -> bool:
        """False once the directory, the erasure list or the rules have changed, or the demo has made way."""
        base = self.service.first(tuple[bool, str], _SQL["base_version"])
        return base == self._base and read_rules(self.settings.rules_file) == self.rules

    def clean_message(self, text: str) -> Cleaned:
        return self._cleaner.clean([text], set(self.service.all(int, _SQL["templates"])))[0]

    def clean_written(self, *texts: str) -> list[str]:
        """Clean and audit what a lead wrote. What is still suspect is refused, so that it is never stored."""
        cleaned = clean_written(texts, self._cleaner, self.rules, self._suppression)
        for each in cleaned:
            if cause := each.reasons[-1] if each.action is Action.HELD else self.gate.leak_in(each.text):
                raise KbError(
                    "text_held",
                    f"The cleaned text is still suspect ({cause}), so nothing was saved. Reword it.",
                )
        return [each.text for each in cleaned]

    def stored_customer(self, client: str | None) -> str | None:
        """Translate the source's name for a customer into the base's, which may be a pseudonym."""
        return client and customers.stored_name(self.service, self._suppression, client)

    def without_erased(self, texts: list[Cleaned]) -> list[Cleaned]:
        return self._suppression.apply(texts)

    def mask(self, text: str, client: str | None = None) -> str:
        """Clean a text as a title is cleaned, so that nothing is trimmed from it."""
        return self.clean(text, "", None if client is None else [client])[0]

    def clean(self, title: str, text: str, clients: Sequence[str] | None = None) -> tuple[str, str]:
        """With `clients`, only their own people and the agents are known, so that no mask tells of anyone else
        in the directory or on the erasure list. Such a text may be searched and shown back, but not stored or sent.
        """
        extracted = [extract(title, self.rules), extract(text, self.rules)]
        if clients is None:
            cleaner, extracted = self._cleaner, self.without_erased(extracted)
        else:
            people = (
                *self._agents,
                *(each for client in clients for each in self._people_of.get(client, ())),
            )
            cleaner = _customers_cleaner(self.language, people, self.rules)
        names = ("titulo", "descricao")
        masked = mask_fields(cleaner, list(zip(names, extracted, strict=True)))
        fields = trim_fields(dict(zip(names, masked, strict=True)), self.language)
        if any(each.action is Action.HELD for each in fields.values()):
            raise KbError("question_held", "The question could not be cleaned. Shorten or reword it.")
        return fields["titulo"].text, fields["descricao"].text


@contextmanager
def open_cleaner(database: Database) -> Iterator[QuestionCleaner]:
    with database.connect(Role.SERVICE) as service:
        cleaner = QuestionCleaner(service, database.settings)
        with closing(cleaner.gate):
            yield cleaner


@dataclass(frozen=True)
class Unfamiliar:
    """The words of a customer's text that its own tickets lack and few others have.

    What a customer gets back must not tell whether another customer uses such a word, or has someone of that name.
    """

    words: frozenset[str] = frozenset()  # Folded.
    stems: frozenset[str] = frozenset()

    @classmethod
    def of(cls, text: str, reader: Connection) -> Self:
        each = list({fold(word) for word in _WORD.findall(text) if word})
        rows = reader.all(tuple[str, str], _SQL["unfamiliar"], {"each": each})
        return cls(frozenset(word for word, _ in rows), frozenset(stem for _, stem in rows))

    def removed_from(self, text: str) -> str:
        """Remove these words for the history model, which has learnt from every customer's words."""
        return self._replaced(text, lambda word: " ")

    def names_masked_in(self, text: str) -> str:
        """Mask those that could be names, so that an outside model reads the same whoever is in the directory."""
        masked = self._replaced(text, lambda word: "[PESSOA]" if _could_be_a_name(word) else word[0])
        return _NAMES.sub("[PESSOA]", masked)

    def _replaced(self, text: str, by: Callable[[re.Match[str]], str]) -> str:
        return _WORD.sub(lambda word: by(word) if fold(word[0]) in self.words else word[0], text)


def _could_be_a_name(word: re.Match[str]) -> bool:
    folded = fold(word[0])
    if not folded.isalpha() or kind_of(folded) & NEVER:
        return False
    is_capitalised = word[0].istitle() and _MID_SENTENCE.match(word.string, word.start())
    return bool(is_capitalised or kind_of(folded) & LISTED or frequency(folded) < _SELDOM_WRITTEN)
