"""What people write in a helpdesk, by language: the data behind routines 4 to 7, and none of their logic.

Everything is folded (lower case, no accents). A phrase list holds one regular expression a line, the longer
of two overlapping phrases first; a word list is split on white space.
"""

import re
from types import ModuleType

from kb_assets.cleaning.phrases import english, portuguese
from kb_assets.settings import Language

_SPOKEN: dict[Language, ModuleType] = {"portuguese": portuguese, "english": english}

NAME = r"\[(?:cliente|atendente|pessoa|login)\]"


def any_of(*phrase_lists: str) -> str:
    """A pattern for one whole phrase of these lists."""
    lines = (line.strip() for phrases in phrase_lists for line in phrases.splitlines())
    return rf"(?:{'|'.join(filter(None, lines))})(?![a-z0-9])"


def in_any_language(*list_names: str) -> str:
    """Mail programs and servers write English in any helpdesk, so a message's frame is read in both."""
    return any_of(*(getattr(module, name) for module in _SPOKEN.values() for name in list_names))


def words_in_any_language(*list_names: str) -> frozenset[str]:
    lists = (getattr(module, name) for module in _SPOKEN.values() for name in list_names)
    return frozenset(" ".join(lists).split())


def by_language(*list_names: str) -> dict[Language, re.Pattern[str]]:
    """For each language, a pattern that finds a phrase of these lists at the start of a word."""
    return {
        language: re.compile(r"\b" + any_of(*(getattr(module, name) for name in list_names)))
        for language, module in _SPOKEN.items()
    }
