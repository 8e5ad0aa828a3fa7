"""The words of a customer's text that its own tickets lack and few others have.

What a customer gets back must not tell whether another customer uses such a word, or has someone of that name.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from kb_assets.cleaning.folding import fold
from kb_assets.cleaning.lexicon import LISTED, NEVER, frequency, kind_of
from kb_assets.cleaning.name_words import PARTICLES
from kb_assets.cleaning.verdict import MARKER
from kb_assets.db.queries import Connection, queries

_SQL = queries("search")
_WORD = re.compile(rf"{MARKER.pattern}|([^\W_]{{2,}})")
_MID_SENTENCE = re.compile(r"(?<=[\w,\]] )")
_NAME = r"\[(?:CLIENTE|ATENDENTE|PESSOA)\]"
_NAMES = re.compile(rf"{_NAME}(?: (?:(?:{'|'.join(sorted(PARTICLES))}) )?{_NAME})*")
_SELDOM_WRITTEN = 2.5  # On the Zipf scale.


@dataclass(frozen=True)
class Unfamiliar:
    words: frozenset[str] = frozenset()  # Folded.
    stems: frozenset[str] = frozenset()

    @classmethod
    def of(cls, text: str, reader: Connection) -> Self:
        each = list({fold(word) for word in _WORD.findall(text) if word})
        rows = reader.execute(_SQL["unfamiliar"], {"each": each}).fetchall()
        return cls(frozenset(row.palavra for row in rows), frozenset(row.radical for row in rows))

    def removed_from(self, text: str) -> str:
        """For the history model, which has learnt from every customer's words."""
        return self._replaced(text, lambda word: " ")

    def names_masked_in(self, text: str) -> str:
        """For someone else's model. Those that could be names go, so it reads the same if the directory lacks them."""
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
