"""The lists of `cleaning/lang/*/questions.py`, in the forms that reading uses."""

from types import ModuleType

from kb_assets.cleaning.lang.en import questions as english
from kb_assets.cleaning.lang.phrases import any_phrase
from kb_assets.cleaning.lang.pt import questions as portuguese
from kb_assets.settings import Language

LISTS: dict[Language, ModuleType] = {"portuguese": portuguese, "english": english}


def lines(language: Language, name: str) -> list[str]:
    return [line.strip() for line in getattr(LISTS[language], name).strip().splitlines()]


def phrases(*names: str) -> str:
    """Build a pattern for one whole phrase of these lists, in either language."""
    return any_phrase(*(getattr(module, name) for name in names for module in LISTS.values()))


def words(name: str) -> frozenset[str]:
    return frozenset(word for module in LISTS.values() for word in getattr(module, name).split())
