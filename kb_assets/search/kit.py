"""What the service role holds for cleaning a question as the base was cleaned, and for guarding what leaves."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property, lru_cache
from pathlib import Path

from kb_assets.cleaning.noise import trim_description
from kb_assets.cleaning.operator_rules import OperatorRules, parse_rules
from kb_assets.cleaning.people import Person
from kb_assets.cleaning.pipeline import Cleaner, extract
from kb_assets.cleaning.verdict import Action, Cleaned
from kb_assets.db import customers, erasure_list
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.models.gate import Gate
from kb_assets.models.ner import name_finder
from kb_assets.settings import DEFAULT_LANGUAGE, Language, Settings

_SQL = queries("search")


def read_rules(file: Path) -> OperatorRules:
    """The operator's rules; none if the file is not there."""
    try:
        return parse_rules(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return OperatorRules()
    except UnicodeDecodeError:
        raise KbError("bad_rules", f"{file} is not UTF-8. Save it as UTF-8.") from None


def _new_cleaner(language: Language, people: tuple[Person, ...], rules: OperatorRules) -> Cleaner:
    return Cleaner(language, people, rules, name_finder(language))


# Two caches, so that many customers' small directories never push out the whole one, which is slow to build.
_shared_cleaner = lru_cache(maxsize=1)(_new_cleaner)
_customers_cleaner = lru_cache(maxsize=64)(_new_cleaner)


class Kit:
    def __init__(self, service: Connection, settings: Settings) -> None:
        base = one(service, _SQL["language"])
        self.service = service
        self.settings = settings
        self.has_base = base is not None
        self.is_demo = bool(base and base.demonstracao)
        self._base = base
        self.language: Language = base.idioma if base else DEFAULT_LANGUAGE
        self.rules = read_rules(settings.rules_file)
        self._people_of: dict[str | None, list[Person]] = defaultdict(list)
        for row in service.execute(_SQL["names"]):
            self._people_of[row.cliente].append(Person(row.nome, row.papel))
        self.people = tuple(self._people_of[None])
        self._agents = [person for person in self.people if person.role == "agent"]
        self._suppression = erasure_list.in_force(service, erasure_list.home_key(settings))
        self.gate = Gate(settings, service, self.language, self.people, self.rules)

    @cached_property
    def _cleaner(self) -> Cleaner:
        return _shared_cleaner(self.language, self.people, self.rules)

    def is_current(self) -> bool:
        """False once the directory, the erasure list or the rules have changed, or the demo has made way."""
        base = one(self.service, _SQL["language"])
        return bool(base == self._base) and read_rules(self.settings.rules_file) == self.rules

    def clean_message(self, text: str) -> Cleaned:
        templates = {row.impressao for row in self.service.execute(_SQL["templates"])}
        return self._cleaner.clean([text], templates)[0]

    def stored_customer(self, client: str | None) -> str | None:
        """What the base calls a customer that a filter names as the source does."""
        return client and customers.stored_name(self.service, self._suppression, client)

    def without_erased(self, texts: list[Cleaned]) -> list[Cleaned]:
        return self._suppression.apply(texts)

    def mask(self, text: str, client: str | None = None) -> str:
        """Cleaned as a title is: nothing is trimmed from it."""
        return self.clean(text, "", client)[0]

    def clean(self, title: str, text: str, client: str | None = None) -> tuple[str, str]:
        """With `client`, only its own people and the agents are known, so that no mask tells it of anyone else
        in the directory or on the erasure list. Such a text may be searched and shown back, but not stored or sent.
        """
        extracted = [extract(title, self.rules), extract(text, self.rules)]
        if client is None:
            cleaner, extracted = self._cleaner, self.without_erased(extracted)
        else:
            people = (*self._agents, *self._people_of.get(client, ()))
            cleaner = _customers_cleaner(self.language, people, self.rules)
        masked = cleaner.mask([each.text for each in extracted])
        trimmed = trim_description(masked[1].text, self.language)
        if any(each.action is Action.HELD for each in (*extracted, *masked, trimmed)):
            raise KbError("question_held", "The question could not be cleaned. Shorten or reword it.")
        return masked[0].text, trimmed.text


@contextmanager
def open_kit(database: Database) -> Iterator[Kit]:
    with database.connect(Role.SERVICE) as service:
        kit = Kit(service, database.settings)
        with closing(kit.gate):
            yield kit
