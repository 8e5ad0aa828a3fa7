"""A chat message as clauses, whose words are sorted by how much each could be a password."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.memory import remembered
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.identifiers.logins import is_state
from kb_assets.cleaning.lang import chat_words as words
from kb_assets.cleaning.lang.lexicon import SURE, frequency, has_bearers, is_verb, kind_of
from kb_assets.cleaning.lang.password_words import DESCRIBES, WEAK_PASSWORDS

_TOKEN = re.compile(
    rf"""{MARKER.pattern} | [^\W\d_]++ (?= [:=,](?!//) | \.\. ) | [\w@\#$] (?: [^\s"“”]* [\w@\#$%&*+] )?
      | [:=^…☝👆⬆] | \.{{2,}} | (?P<stop> [\n.,;!?()] )""",
    re.VERBOSE,
)
# These are an error's code, a version, an hour, an amount, a link and an e-mail address.
_TECHNICAL = re.compile(
    r"""[A-Z]{1,5}-\d+ | (?:E|ERR|HTTP|NF)\d+ | 0x\w+ | v?\d+(?:\.\d+)+ | \d\d?[:h]\d*h? | \d+,\d\d | R\$.* | \d{1,3}x?
      | .*://.* | www\..* | [^@]+@[\w-]+(?:\.\w+)+""",
    re.VERBOSE,
)
_INFLECTED = re.compile(r".{3,}(?:mente|ve(?:l|is)|[ae]ram|amos|ei|[ei]u)|(?:ha|ka?|rs|he){2,}")
_AROUND = words.FILLERS | words.ASSIGNS | words.TYPES | words.GIVES | words.POINTS_BACK
_OF_THE_DESK = words.DESK | words.LOGIN | words.CODE | words.SENT | WEAK_PASSWORDS
_NEVER = words.TALK | words.NEGATES | words.COURTESY
# Folding would make "é" an "e", and has nothing for a picture.
_SIGNS = {"é": "é", "É": "é", "…": "…", **dict.fromkeys("☝👆⬆", "^")}
_LONGEST_WORD = 80


class Kind(Enum):
    MARKER = auto()
    LABEL = auto()
    FILLER = auto()
    TALK = auto()
    DESK = auto()
    PLAIN = auto()  # Any other word of the language.
    TELLING = auto()  # A name, a long number, or letters with digits or signs.


class Word(NamedTuple):
    start: int
    end: int
    folded: str
    kind: Kind

    @property
    def has_digit(self) -> bool:
        return any(map(str.isdecimal, self.folded))

    @property
    def is_odd_participle(self) -> bool:
        """Whether it reads as a state, but as none that a password is ever in."""
        is_known = words.DONE_TO_ONE.fullmatch(self.folded) or self.folded in DESCRIBES | words.TALK
        return self.folded.endswith(("ado", "ada", "ido", "ida")) and self.kind is Kind.TALK and not is_known

    @property
    def is_unheard_of(self) -> bool:
        return not frequency(self.folded) and len(self.folded) > 5


@dataclass
class Clause:
    words: list[Word]
    is_question: bool

    def has(self, listed: frozenset[str]) -> bool:
        return any(word.folded in listed for word in self.words)

    def holds(self, *kinds: Kind) -> bool:
        return any(word.kind in kinds for word in self.words)

    @property
    def has_marker(self) -> bool:
        return self.holds(Kind.MARKER)

    @cached_property
    def labels(self) -> list[int]:
        is_sent = self.has(words.SENT)
        return [
            at
            for at, word in enumerate(self.words)
            if word.kind is Kind.LABEL or (is_sent and word.folded in words.CODE)
        ]

    @property
    def label(self) -> int | None:
        return next(iter(self.labels), None)

    @cached_property
    def needs_digit(self) -> bool:
        """Whether it speaks only of a PIN, a token or a code."""
        return not any(words.PASSWORD.fullmatch(self.words[at].folded) for at in self.labels)


def clauses(text: str) -> list[Clause]:
    found = [Clause([], False)]
    for token in _TOKEN.finditer(text):
        if token["stop"]:
            found[-1].is_question = token[0] == "?"
            found.append(Clause([], False))
            continue
        said, word = found[-1].words, Word(*token.span(), *_read(token[0][:_LONGEST_WORD]))
        # A code is often typed in groups, as in "120 455".
        if said and (said[-1].folded + word.folded).isdecimal():
            first = said.pop()
            word = Word(first.start, word.end, *_read((first.folded + word.folded)[:_LONGEST_WORD]))
        said.append(word)
    return [clause for clause in found if clause.words]


def is_telling(value: str) -> bool:
    """Whether a secret is so unlike ordinary text that it can be removed wherever else it stands."""
    folded, kind = _read(value)
    return len(value) > 3 and (kind is Kind.TELLING or (kind is Kind.PLAIN and frequency(folded) < 4))


@remembered
def _read(token: str) -> tuple[str, Kind]:
    word = _SIGNS.get(token) or ("…" if token[0] == "." else fold(token))
    return word, _kind(token, word)


def _kind(token: str, word: str) -> Kind:
    if MARKER.fullmatch(token):
        return Kind.MARKER
    if words.PASSWORD.fullmatch(word) or word in words.CODES:
        return Kind.LABEL
    if words.DONE_TO_ONE.fullmatch(word) and not kind_of(word) & SURE:
        return Kind.TALK
    for listed, kind in ((_AROUND, Kind.FILLER), (_NEVER, Kind.TALK)):
        if word in listed:
            return kind
    if word in _OF_THE_DESK or _TECHNICAL.fullmatch(token):
        return Kind.DESK
    if not word.replace("-", "").isalpha() or kind_of(word) & SURE:
        return Kind.TELLING
    feminine = re.sub("[oa]s?$", "a", word)  # The lists describe "a senha".
    if feminine in words.TALK or feminine in DESCRIBES:
        return Kind.TALK
    if token.istitle() and has_bearers(word, 1000):  # "Amado" is no participle.
        return Kind.PLAIN
    is_infinitive = len(word) > 3 and word.endswith(("ar", "er", "ir")) and frequency(f"{word[:-1]}ndo") > 2
    if (
        len(word) < 3
        or is_state(word)
        or is_infinitive
        or (_INFLECTED.fullmatch(word) and frequency(word) > 2)
    ):
        return Kind.TALK
    is_present_tense = is_verb(word) or (word.endswith("o") and is_verb(f"{word[:-1]}a"))
    is_participle = word[-3:] in ("ido", "ida") and frequency(f"{word[:-3]}er") > 3
    return Kind.DESK if is_present_tense or is_participle else Kind.PLAIN
