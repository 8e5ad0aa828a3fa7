"""Reads what people write in a helpdesk from each language's `phrases.ini`, for routines 4 to 7.

Everything is folded. A phrase list holds one regular expression a line, the longer of two overlapping phrases
first, and no group captures. A word list is split on white space, and "feito/a" stands for both genders.
"""

import re
from configparser import ConfigParser
from pathlib import Path

from kb_assets.cleaning.engine.cues import CuedPattern
from kb_assets.settings import Language

NAME = r"\[(?:cliente|atendente|pessoa|login)\]"


def _read(folder: str) -> dict[str, str]:
    file = ConfigParser()
    file.read_string((Path(__file__).parent / folder / "phrases.ini").read_text("utf-8"))
    return {name.upper(): re.sub(r"(?<!\\)\((?!\?)", "(?:", value) for name, value in file["phrases"].items()}


_LISTS: dict[Language, dict[str, str]] = {"portuguese": _read("pt"), "english": _read("en")}


def any_phrase(*phrase_lists: str) -> str:
    """Build a pattern for one whole phrase of these lists."""
    lines = (line.strip() for phrases in phrase_lists for line in phrases.splitlines())
    return rf"(?:{'|'.join(filter(None, lines))})(?![a-z0-9])"


def in_any_language(*names: str) -> str:
    """Build a pattern for these lists in both languages, since mail programs write English in any helpdesk."""
    return any_phrase(*(lists[name] for lists in _LISTS.values() for name in names))


def anywhere(*names: str) -> CuedPattern:
    return CuedPattern(r"\b" + in_any_language(*names))


def by_language(*names: str) -> dict[Language, CuedPattern]:
    """Build, for each language, a pattern that finds a phrase of these lists at the start of a word."""
    return {each: CuedPattern(r"\b" + any_phrase(*(_LISTS[each][name] for name in names))) for each in _LISTS}


def words_of(language: Language, *names: str) -> frozenset[str]:
    words = " ".join(_LISTS[language][name] for name in names)
    return frozenset(re.sub(r"(\w+?)(o?)/a", r"\1\2 \1a", words).split())


def words_in_any_language(*names: str) -> frozenset[str]:
    return words_of("portuguese", *names) | words_of("english", *names)
