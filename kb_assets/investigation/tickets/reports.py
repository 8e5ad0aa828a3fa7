"""A ticket as the statistics see it: when, whose, its labels and its words; and which ones only repeat another.

Its words are whole and not the index's stems, since a cause must quote a code as people write it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import NamedTuple, Protocol

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.cleaning.lang.lexicon import frequency

MODULE, VERSION, CUSTOMER, TERM = "module", "version", "customer", "term"
LABELS = (MODULE, VERSION, CUSTOMER)
Factors = dict[str, str]

_WORD = re.compile(r"[^\W_]+(?:[-_.][^\W_]+)*")
_LONGEST_WORD = 60
# These come and go with the calendar or with a release, so they are new every so often and name no fault.
_DATE_OR_VERSION = re.compile(r"v?\d+([-_.]\d+)+[\w.]*|\d{7,}|\d+h\d*")
_CALENDAR_WORDS = (
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro "
    "jan fev mar abr mai jun jul ago set out nov dez feb apr aug sep oct dec "
    "january february march april may june july august september october november december"
)
_CALENDAR = frozenset(_CALENDAR_WORDS.split())
_ORDINAL = re.compile(r"\d{1,2}\.?([oa]s?|st|nd|rd|th)(-[a-z]+)*")  # Folded, "13º" is "13o".
_BOILERPLATE = 0.3  # A word in this share of all tickets does not make two of them alike.
_SAME_TEXT, _SAME_TEXT_AND_TITLE = 0.6, 0.3
_COMPARED = 100
_EVERYDAY_WORD = 5.5  # On the Zipf scale: "sistema" and "after" are above it, "boleto" and "crash" below.


@dataclass(frozen=True)
class Report:
    id: int
    opened_at: datetime  # In the desk's time zone.
    customer: str | None = None
    module: str | None = None
    version: str | None = None
    title: str = ""
    text: str = ""  # The complaint alone: a closed ticket's answers would set it apart from an open one.
    is_open: bool = False
    duplicates: Sequence[int] = ()  # The tickets that the desk linked to it as such.
    key: str | None = None
    reporter: int | None = None  # Equal for one reporter's tickets, but only within one read of the desk.

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_of(f"{self.title}\n{self.text}", self.opened_at.year)

    def spellings(self) -> Iterator[tuple[str, str]]:
        """Yield each term with its spelling in this ticket."""
        for word in words_of(f"{self.title}\n{self.text}"):
            yield fold(word), word

    def label(self, kind: str) -> str | None:
        value: str | None = getattr(self, kind)
        return value

    def has(self, kind: str, value: str) -> bool:
        if kind == TERM:
            return fold(value) in self.terms
        own = self.label(kind)
        return own is not None and key_of(kind, own) == key_of(kind, value)


class Match(NamedTuple):
    """What search says about one ticket."""

    cases: list[int]
    is_confident: bool


class Desk(Protocol):
    """The tickets that the caller may see, open and closed."""

    def between(self, after: datetime, until: datetime) -> list[Report]: ...
    def matching(self, factors: Factors, until: datetime) -> list[Report]: ...
    def daily_totals(self, until: datetime) -> dict[date, int]: ...
    def links(self, tickets: list[int]) -> list[tuple[int, int]]: ...
    def similar(self, ticket: Report) -> Match: ...


def key_of(kind: str, value: str) -> str:
    """Give the form in which values are compared. Customers are told apart exactly, as their logins are."""
    return value if kind == CUSTOMER else fold(value)


def words_of(text: str) -> list[str]:
    return _WORD.findall(without_markers(text))


def is_everyday(term: str) -> bool:
    return frequency(term) >= _EVERYDAY_WORD


def terms_of(text: str, year: int = 0) -> frozenset[str]:
    years = {str(year + offset) for offset in (-1, 0, 1)}
    words = set(_WORD.findall(fold(without_markers(text)))) - _CALENDAR - years
    return frozenset(
        word
        for word in words
        if 3 <= len(word) <= _LONGEST_WORD and (word.isalpha() or not _DATE_OR_VERSION.fullmatch(word))
    )


def is_code(term: str) -> bool:
    """Tell whether a term is written as error codes and identifiers are, and ordinary words are not."""
    term = fold(term)
    return bool(re.search(r"[\d_]|(exception|.error)$", term)) and not _ORDINAL.fullmatch(term)


def not_repeated(reports: Sequence[Report], periods: Iterable[int], by_words: bool) -> list[bool]:
    """Tell for each ticket whether it is new, or repeats what its customer already said in the same period.

    The desk's duplicate links always show a repeat. Similar words do only with `by_words`, for a named customer.
    """
    counts = Counter(term for report in reports for term in report.terms)
    boilerplate = {term for term, n in counts.items() if n > max(_BOILERPLATE * len(reports), 50)}
    told: dict[object, list[tuple[Report, frozenset[str]]]] = defaultdict(list)
    seen: dict[object, set[int]] = defaultdict(set)
    linked: dict[object, set[int]] = defaultdict(set)
    firsts = []
    for report, period in zip(reports, periods, strict=True):
        words, group = report.terms - boilerplate or report.terms, (period, report.customer)
        is_linked = report.id in linked[group] or not seen[group].isdisjoint(report.duplicates)
        earlier = told[group][-_COMPARED:] if by_words and report.customer else []
        firsts.append(not is_linked and not any(_repeats(report, words, *other) for other in earlier))
        told[group].append((report, words))
        seen[group].add(report.id)
        linked[group].update(report.duplicates)
    return firsts


def _repeats(report: Report, words: frozenset[str], other: Report, others: frozenset[str]) -> bool:
    for own, theirs in ((report.module, other.module), (report.version, other.version)):
        if own and theirs and own != theirs:
            return False
    shared = len(words & others)
    least = _SAME_TEXT_AND_TITLE if report.title and report.title == other.title else _SAME_TEXT
    return shared >= least * (len(words) + len(others) - shared)
