"""What people write in a helpdesk, by language: the data behind routines 4 to 7, and none of their logic.

Everything is folded (lower case, no accents). A phrase list holds one regular expression a line, the longer
of two overlapping phrases first; a word list is split on white space.
"""

import re
from types import ModuleType

from kb_assets.cleaning.lang.en import phrases as english
from kb_assets.cleaning.lang.pt import phrases as portuguese
from kb_assets.settings import Language

_LANGUAGES: dict[Language, ModuleType] = {"portuguese": portuguese, "english": english}

NAME = r"\[(?:cliente|atendente|pessoa|login)\]"


def any_phrase(*phrase_lists: str) -> str:
    """Build a pattern for one whole phrase of these lists."""
    lines = (line.strip() for phrases in phrase_lists for line in phrases.splitlines())
    return rf"(?:{'|'.join(filter(None, lines))})(?![a-z0-9])"


def in_any_language(*list_names: str) -> str:
    """Build a pattern for these lists in both languages, since mail programs write English in any helpdesk."""
    return any_phrase(*(getattr(module, name) for module in _LANGUAGES.values() for name in list_names))


def words_in_any_language(*list_names: str) -> frozenset[str]:
    lists = (getattr(module, name) for module in _LANGUAGES.values() for name in list_names)
    return frozenset(" ".join(lists).split())


def words_by_language(*list_names: str) -> dict[Language, frozenset[str]]:
    return {
        language: frozenset(" ".join(getattr(module, name) for name in list_names).split())
        for language, module in _LANGUAGES.items()
    }


def by_language(*list_names: str) -> dict[Language, re.Pattern[str]]:
    """Compile, for each language, a pattern that finds a phrase of these lists at the start of a word."""
    return {
        language: re.compile(r"\b" + any_phrase(*(getattr(module, name) for name in list_names)))
        for language, module in _LANGUAGES.items()
    }
