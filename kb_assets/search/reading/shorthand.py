"""Writes out the shorthand of chats, which a search would take for rare words."""

import re

from kb_assets.db.queries import Connection, queries
from kb_assets.search.reading.wording import LISTS
from kb_assets.settings import Language

_SQL = queries("reading")
_MEANINGS = {
    language: dict(pair.replace("_", " ").split("=") for pair in lists.SHORTHAND.split())
    for language, lists in LISTS.items()
}
_SHORT = re.compile(r"(?<![^\s(,])(?:\w/(?= )|\w{1,6}(?=[,.!?;)]*(?!\S)))")
# Beside a number these are a unit and a number sign: "2 tb", "nota n 539".
_MEASURE = re.compile(r"(?<=\d )(?:tb|mt)|n\.? \d", re.I)


def written_out(text: str, reader: Connection, language: Language) -> str:
    meanings = _MEANINGS[language]
    is_shouted = text.isupper()

    def is_shorthand(word: re.Match[str]) -> bool:
        # A capital marks a term, as in "SEFAZ MT" and "Windows Pro", unless it starts the text or a line.
        starts = word.start() == 0 or text[word.start() - 1] == "\n"
        is_plain = word[0].islower() or is_shouted or (starts and word[0].istitle())
        return word[0].lower() in meanings and is_plain and not _MEASURE.match(text, word.start())

    found = {word[0].lower() for word in _SHORT.finditer(text) if is_shorthand(word)}
    if doubtful := sorted(word for word in found if len(word) > 1 and word.isalpha()):
        found.difference_update(reader.all(str, _SQL["acronyms"], {"each": doubtful}))
    return _SHORT.sub(
        lambda word: (
            meanings[short] if (short := word[0].lower()) in found and is_shorthand(word) else word[0]
        ),
        text,
    )
