"""Finds the tickets that a question names. Almost any number is some ticket's, so a bare one must stand alone."""

import re
from collections.abc import Mapping

from psycopg.types.json import Jsonb

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.lang.phrases import words_in_any_language
from kb_assets.cleaning.threads.citations import references
from kb_assets.db.queries import Connection, queries
from kb_assets.search.reading.wording import words

_SQL = queries("reading")
_NUMBER = r"(?:[0-9]{1,3}(?:\.[0-9]{3}){1,4}|[0-9]{1,18})"
_ALONE = re.compile(rf"(?:#|n[o°.]{{1,2}} ?|(?P<project>[a-z]{{2,10}})[ -]?)?(?P<number>{_NUMBER})[.?!]*")
# A key that names no ticket is harmless, so whatever has the shape is looked up.
_KEY = re.compile(r"(?<![\w-])(?=[\w-]{0,38}\d)(?:[a-z]|\d+-)[a-z0-9_-]{1,38}\d(?![\w-]|\.\d)")
_HASH = re.compile(r"(?:\b(?P<before>[a-z]{1,20}):? )?(?<![\w&])#(?P<number>[0-9]{3,18})(?![\w-]|[.,]\d)")
# After any other word, as in "apto #102", the number is that thing's.
_BEFORE_A_TICKET = {None, *words("BEFORE_A_TICKET"), *words_in_any_language("FUNCTION_WORDS")}
_NAME_LIKE = re.compile(r"^[a-z]{2,10} (?=\d+$)|(?<!\S)(?=\S{0,40}\d)\S+", re.I)
_MOST_NAMES = 50


def named_tickets(title: str, text: str, reader: Connection, filters: Mapping[str, str]) -> list[int]:
    whole = "\n".join(dict.fromkeys(filter(None, (title, text))))
    names = list(dict.fromkeys(_names(whole)))[:_MOST_NAMES]
    return reader.all(int, _SQL["named"], {"each": names, "filters": Jsonb(filters)}) if names else []


def without_names(text: str) -> str:
    """Take out whatever could be a ticket's number or key, to see whether the text says more."""
    return _NAME_LIKE.sub(" ", text)


def _names(text: str) -> list[str]:
    folded = fold(text)
    found = [(each.start, str(each.target)) for each in references(text, folded)]
    found += [(key.start(), key[0]) for key in _KEY.finditer(folded)]
    found += [
        (each.start(), each["number"])
        for each in _HASH.finditer(folded)
        if each["before"] in _BEFORE_A_TICKET
    ]
    if alone := _ALONE.fullmatch(folded):
        number = alone["number"].replace(".", "")
        found.append((0, f"{alone['project']}-{number}" if alone["project"] else number))
    return [name.upper() for _, name in sorted(found)]
