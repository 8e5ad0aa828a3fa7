"""Cleans a question as the base was cleaned, with the kit in `servico`."""

from pathlib import Path

from kb_assets.cleaning.noise import trim_description
from kb_assets.cleaning.operator_rules import OperatorRules, parse_rules
from kb_assets.cleaning.people import Person
from kb_assets.cleaning.pipeline import Cleaner, extract
from kb_assets.cleaning.verdict import Action, Cleaned
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.models.ner import name_finder
from kb_assets.settings import Language

_SQL = queries("search")


def read_rules(file: Path) -> OperatorRules:
    """The operator's rules; none if the file is not there."""
    try:
        return parse_rules(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return OperatorRules()
    except UnicodeDecodeError:
        raise KbError("bad_rules", f"{file} is not UTF-8. Save it as UTF-8.") from None


def kit_people(service: Connection) -> list[Person]:
    return [Person(row.nome, row.papel) for row in service.execute(_SQL["names"])]


class Kit:
    def __init__(self, service: Connection, language: Language, rules: OperatorRules) -> None:
        self._service = service
        self._language = language
        self._rules = rules
        self._cleaner = Cleaner(language, kit_people(service), rules, name_finder(language))

    def clean_message(self, text: str) -> Cleaned:
        templates = {row.impressao for row in self._service.execute(_SQL["templates"])}
        return self._cleaner.clean([text], templates)[0]

    def clean(self, title: str, text: str) -> tuple[str, str]:
        extracted = [extract(title, self._rules), extract(text, self._rules)]
        masked = self._cleaner.mask([each.text for each in extracted])
        trimmed = trim_description(masked[1].text, self._language)
        if any(each.action is Action.HELD for each in (*extracted, *masked, trimmed)):
            raise KbError("question_held", "The question could not be cleaned. Shorten or reword it.")
        return masked[0].text, trimmed.text
