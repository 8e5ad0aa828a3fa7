"""Finds the identifiers of people who asked to be erased, in any spelling, from keyed hashes alone.

Words are compared run together, so `Ana do Prado`, `ana.prado` and `AnaPrado` are one spelling, and so are
an e-mail address and its spoken form. A spelling may begin or end inside a word that is glued to it. Numbers
are compared by their digits.
"""

import hashlib
import re
from array import array
from base64 import b32encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.spans import Page, Span, replace
from kb_assets.cleaning.engine.verdict import Cleaned
from kb_assets.cleaning.identifiers.phone_numbers import LONGEST_PHONE, PHONE_DIGITS, area_before
from kb_assets.cleaning.lang.lexicon import POPULAR, SURNAME, frequency, kind_of
from kb_assets.cleaning.lang.name_words import PARTICLES
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.names.glued import is_edge, piece_ends, piece_starts, stands_apart

REASON = "erased"
CPF_DIGITS = 11
COMMON_WORD = 3.5  # This is a Zipf frequency.
MOST_TOKENS = 24

TOKEN = re.compile(r"[^\W\d_]+|\d+")
PSEUDONYM = re.compile(r"pessoa-[a-z2-7]{12}|apagado-[0-9a-f]{12}")
_NUMBER = re.compile(r"(?:\+ ?)?\(?\d(?>(?:[\s.,/()_-]{0,3}\d){7,})")
_DIGIT = re.compile(r"\d")
_FILLERS = PARTICLES | {"arroba", "at", "ponto", "dot", "underline", "20", "40"}  # A URL has %20 and %40.
_WIDEST_GAP = 4


class Kind(StrEnum):
    NAME = "name"
    EMAIL = "email"
    LOGIN = "login"
    CPF = "cpf"
    PHONE = "phone"  # A phone that is listed without its area code is the person's in every area.
    LINE = "line"  # A phone without its area code: it is the person's only where no area is written.
    WORD = "word"  # One word of a name, so unusual that it is the person wherever it stands.
    PART = "part"  # A part that others share: it is the person only in a ticket known to be about them.
    START = "start"  # The first words of a spelling, so that most words cost one look-up.
    AUTHOR = "author"
    NAMESAKE = "namesake"  # A row of the directory that has the person's name, and is someone else.
    TICKET = "ticket"


_MARKERS = {
    Kind.EMAIL: "EMAIL",
    Kind.LOGIN: "LOGIN",
    Kind.CPF: "CPF",
    Kind.PHONE: "TELEFONE",
    Kind.LINE: "TELEFONE",
}


class Entry(NamedTuple):
    digest: int
    kind: Kind
    receipt: str


class Hit(NamedTuple):
    start: int
    end: int
    kind: Kind
    receipt: str


@lru_cache(maxsize=1 << 17)
def keyed(key: bytes, spelling: str) -> int:
    return int.from_bytes(hashlib.blake2b(spelling.encode(), key=key, digest_size=8).digest(), signed=True)


@lru_cache(maxsize=1 << 16)
def _keyed_pieces(key: bytes, written: str) -> "array[int]":
    """Hash every piece of a word that a spelling could begin with."""
    words = TOKEN.findall(fold(written))
    pieces = {
        word[start:end] for word in words for start in piece_starts(word) for end in piece_ends(word, start)
    }
    return array("q", (keyed.__wrapped__(key, piece) for piece in pieces))


def pseudonym(key: bytes, client: str) -> str:
    """Name a customer who is a person. The name has no long run of digits, which would pass for a phone or a CPF."""
    digest = keyed(key, f"person={client}").to_bytes(8, signed=True)
    return f"pessoa-{b32encode(digest).decode().lower()[:12]}"


def phone_spelling(area: str | None, line: str) -> str:
    return f"phone={area}/{line}" if area else f"phone={line}"


def sender_spelling(user_id: str) -> str:
    return f"whatsapp={user_id.upper()}"


def author_spellings(person: Person) -> dict[str, str]:
    """Give the ways to recognise a row of the directory: as a whole, and by each field that it has."""
    fields = {
        "name": " ".join(TOKEN.findall(fold(person.name))),
        "login": person.login,
        "email": person.email,
    }
    spelled = {name: f"{name}={fold(value)}" for name, value in fields.items() if value}
    return {**spelled, "row": "|".join(spelled.values()) + "|"}


def spellings_in(value: str) -> set[str]:
    """Give every spelling that an erasure list could find in `value`."""
    found = {spelling for _, _, spelling in _numbers(value)}
    tokens = TOKEN.findall(fold(value))
    for words in (tokens, [token for token in tokens if not _is_filler(token)]):
        for first in range(len(words)):
            ends = range(first + 1, min(first + MOST_TOKENS, len(words)) + 1)
            found.update("".join(words[first:end]) for end in ends)
    return found


@dataclass(frozen=True)
class Suppression:
    key: bytes = b""
    entries: frozenset[Entry] = frozenset()

    @cached_property
    def _by_digest(self) -> dict[int, list[Entry]]:
        grouped = defaultdict(list)
        for entry in sorted(self.entries):
            grouped[entry.digest].append(entry)
        return dict(grouped)

    @cached_property
    def _kinds(self) -> frozenset[Kind]:
        return frozenset(entry.kind for entry in self.entries)

    def has_ticket(self, ticket: int) -> bool:
        return Kind.TICKET in self._kinds and bool(self._listed(f"ticket={ticket}"))

    def has_sender(self, address: str) -> bool:
        """Whether a WhatsApp user id, or a phone written with + and its country, is on the list."""
        if not address.startswith("+"):
            return bool(self._listed(sender_spelling(address)))
        return any(hit.kind is Kind.PHONE for hit in self._find_numbers(address))

    def receipts_of(self, person: Person) -> set[str]:
        """Give the receipts of the erasures that are about this row of the directory."""
        if not self.entries:
            return set()
        listed = [entry for spelling in author_spellings(person).values() for entry in self._listed(spelling)]
        # A login is often the person's CPF.
        numbers = self._find_numbers(f"{person.name}; {person.login}; {person.email}")
        spelled = {
            hit.receipt
            for field in (person.name, person.login or "", (person.email or "").partition("@")[0])
            for hit in self._find_words(field)
            if hit.kind is Kind.NAME and _is_whole_or_glued(field, hit)
        }
        others = {entry.receipt for entry in listed if entry.kind is Kind.NAMESAKE}
        return ({entry.receipt for entry in listed} | {hit.receipt for hit in numbers} | spelled) - others

    def customer(self, client: str | None) -> str | None:
        """Replace a customer who is an erased person with a pseudonym, which keeps its tickets together."""
        if client and any(hit.kind not in (Kind.WORD, Kind.PART) for hit in self.find(client)):
            return f"apagado-{keyed(self.key, f'client={client}') % 16**12:012x}"
        return client

    def apply(self, texts: list[Cleaned], authors: Iterable[Person] = ()) -> list[Cleaned]:
        """Mask the people on the list in the texts of one ticket or question."""
        if not self.entries:
            return texts
        theirs = {receipt for author in authors for receipt in self.receipts_of(author)}
        hits = self.find_in_ticket([each.text for each in texts], theirs)
        return [
            each.then(Cleaned(masked(each.text, found), reasons=(REASON,))) if found else each
            for each, found in zip(texts, hits, strict=True)
        ]

    def find_in_ticket(self, texts: Sequence[str], theirs: Iterable[str] = ()) -> list[list[Hit]]:
        """Give the hits in each text of one ticket. `theirs` are the erasures already known to be about it."""
        hits = [self.find(text) for text in texts]
        about = {*theirs, *(hit.receipt for found in hits for hit in found if hit.kind is not Kind.PART)}
        return [[hit for hit in found if hit.receipt in about] for found in hits]

    def find(self, text: str) -> list[Hit]:
        return [*self._find_numbers(text), *self._find_words(text)] if self.entries else []

    def _listed(self, spelling: str) -> Sequence[Entry]:
        return self._by_digest.get(keyed(self.key, spelling), ())

    def _find_numbers(self, text: str) -> Iterator[Hit]:
        if self._kinds & {Kind.CPF, Kind.PHONE, Kind.LINE}:
            for start, end, spelling in _numbers(text):
                listed = list(self._listed(spelling))
                if line := spelling.partition("/")[2]:
                    without_area = self._listed(phone_spelling(None, line))
                    listed += [each for each in without_area if each.kind is Kind.PHONE]
                yield from (Hit(start, end, entry.kind, entry.receipt) for entry in listed)

    def _find_words(self, text: str) -> Iterator[Hit]:
        def begins_one(written: str) -> bool:
            return not self._by_digest.keys().isdisjoint(_keyed_pieces(self.key, written))

        if Kind.START not in self._kinds or not any(map(begins_one, set(TOKEN.findall(text)))):
            return
        tokens = list(TOKEN.finditer(Page(text).folded))
        for place, first in enumerate(tokens):
            for offset in piece_starts(first[0]) if begins_one(first[0]) else ():
                start = first.start() + offset
                for end, spelling in self._spellings_from(text, tokens[place : place + MOST_TOKENS], offset):
                    is_one_word = not any(is_edge(text, inside) for inside in range(start + 1, end))
                    for entry in self._listed(spelling) if stands_apart(text, start, end) else ():
                        kind = (
                            _kind_of_lone_word(entry.kind, spelling, text[start])
                            if is_one_word
                            else entry.kind
                        )
                        if kind is not Kind.START:
                            yield Hit(start, end, kind, entry.receipt)

    def _spellings_from(self, text: str, tokens: list[re.Match[str]], offset: int) -> set[tuple[int, str]]:
        """Give the end of each listed spelling that begins `offset` letters into the first token, and the spelling."""
        found = set()
        reached = {(offset, "")}
        for token, following in zip_longest(tokens, tokens[1:]):
            word, at = token[0], token.start()
            waiting = list(reached)
            while waiting:
                start, spelling = waiting.pop()
                for end in piece_ends(word, start) if start < len(word) else ():
                    piece = word[start:end]
                    is_skippable = spelling and _is_filler(piece)
                    if self._listed(spelling + piece):
                        step = end, spelling + piece
                        found.add((at + end, spelling + piece))
                    elif is_skippable and is_edge(text, at + start) and is_edge(text, at + end):
                        step = end, spelling
                    else:
                        continue
                    if step not in reached:
                        reached.add(step)
                        waiting.append(step)
            reached = {(0, spelling) for end, spelling in reached if end == len(word)}
            if not (reached and following and following.start() - token.end() <= _WIDEST_GAP):
                break
        return found


def masked(text: str, hits: Iterable[Hit]) -> str:
    return replace(text, (Span(hit.start, hit.end, _MARKERS.get(hit.kind, "PESSOA")) for hit in hits))[0]


def _kind_of_lone_word(kind: Kind, word: str, initial: str) -> Kind:
    """Weaken a spelling that is one common word: `análise` is not Ana Lise, and `em branco` is not Branco."""
    if kind is Kind.START or frequency(word) < COMMON_WORD:
        return kind
    is_a_name = initial.isupper() or kind_of(word) & (POPULAR | SURNAME)
    return Kind.PART if is_a_name and kind in (Kind.PART, Kind.WORD) else Kind.START


def _is_whole_or_glued(field: str, hit: Hit) -> bool:
    """Whether a hit is the whole field or glued to more letters. Any other longer name is someone else's."""
    before, after = field[: hit.start], field[hit.end :]
    return not (before or after) or before[-1:].isalpha() or after[:1].isalpha()


def _is_filler(token: str) -> bool:
    return token in _FILLERS or (len(token) == 1 and token.isalpha())


def _numbers(text: str) -> Iterator[tuple[int, int, str]]:
    """Give the span and the spelling of each stretch of digits that could be a CPF or end a phone."""
    for run in _NUMBER.finditer(text):
        places = [digit.start() for digit in _DIGIT.finditer(text, *run.span())]
        digits = "".join(text[place] for place in places)
        for end in range(PHONE_DIGITS, len(digits) + 1):
            stop = places[end - 1] + 1
            if end >= CPF_DIGITS:  # A CPF may stand inside a longer number, as in a bank's file.
                yield places[end - CPF_DIGITS], stop, f"cpf={digits[end - CPF_DIGITS : end]}"
            if end == len(digits) or places[end] > stop:
                start = run.start() if end <= LONGEST_PHONE else places[end - PHONE_DIGITS]
                yield start, stop, phone_spelling(area_before(text, stop), digits[end - PHONE_DIGITS : end])
                if end < CPF_DIGITS:  # A spreadsheet drops the leading zeros.
                    yield places[0], stop, f"cpf={digits[:end].zfill(CPF_DIGITS)}"
