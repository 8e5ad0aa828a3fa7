"""The problems that recur. The pipeline stores only who is with whom, so all that is shown is read as it is now."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from statistics import median
from typing import Literal, NamedTuple
from uuid import UUID

from more_itertools import map_reduce

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.db.queries import queries
from kb_assets.search.likeness import likeness_table
from kb_assets.search.query import headline
from kb_assets.search.reading.gist import is_vague
from kb_assets.search.searcher import Searcher
from kb_assets.serving.lead.trend import Direction, Trend, Volume, trend_of

Order = Literal["size", "trend"]

_SQL = queries("problems")
_RETIRED = queries("feedback")["retired"]
_SNAPSHOT = queries("search")["repeatable_read"]
_FEWEST = 3
_RECENT, _EARLIER = timedelta(days=90), timedelta(days=365)
_TICKETS_LISTED = 200
_TITLES_COMPARED = 30
_TIERS = ("low", "medium", "high")


@dataclass(frozen=True)
class Member:
    ticket: int
    key: str | None
    title: str
    opened_at: datetime


@dataclass(frozen=True)
class BestCase:
    ticket: int
    key: str | None
    tier: str
    solution: str


@dataclass(frozen=True)
class Problem:
    name: str
    size: int
    customers: int
    months: dict[str, int]  # By "2025-03"; a month without tickets is left out.
    trend: Direction | None
    recent: int
    earlier: int
    best_case: BestCase | None  # None when no case has a usable solution.
    tickets: list[Member]  # The newest.
    article: UUID | None  # The newest that was written from one of its cases.


@dataclass(frozen=True)
class Problems:
    total: int
    until: date  # The day of the newest case, at which the recent period ends.
    waiting: int  # Served cases that the pipeline has yet to group.
    problems: list[Problem]


class _Counted(NamedTuple):
    number: int
    size: int
    customers: int
    recent: int
    earlier: int


class _Case(NamedTuple):
    problema: int
    chamado: int
    chave: str | None
    titulo: str
    aberto_em: datetime
    nivel: str
    tipico: float
    resolve: bool
    sensivel: bool


def recurring(searcher: Searcher, order: Order, limit: int, offset: int) -> Problems:
    reader, retired = searcher.reader, searcher.service.all(int, _RETIRED)
    with reader.transaction():
        reader.execute(_SNAPSHOT)
        until = reader.one(datetime, _SQL["newest"])
        periods = {"until": until, "recent": until - _RECENT, "earlier": until - _RECENT - _EARLIER}
        scope = {**periods, "retired": retired, "fewest": _FEWEST}
        recent, earlier, waiting = reader.one(tuple[int, int, int], _SQL["desk"], scope)
        trends = {
            each: trend_of(Volume(each.recent, each.earlier), Volume(recent, earlier))
            for each in reader.all(_Counted, _SQL["recurring"], scope)
        }
        ordered = sorted(trends, key=lambda each: trends[each].rank) if order == "trend" else list(trends)
        page = ordered[offset : offset + limit]
        rows = reader.all(_Case, _SQL["members"], {**scope, "problems": [each.number for each in page]})
        cases = map_reduce(rows, lambda case: case.problema)
        problems = [_described(searcher, each, trends[each], cases[each.number]) for each in page]
    return Problems(len(trends), until.astimezone(searcher.settings.timezone).date(), waiting, problems)


def _described(searcher: Searcher, counted: _Counted, trend: Trend, cases: list[_Case]) -> Problem:
    # A sensitive case speaks for its problem only if no other can.
    typical = sorted(cases, key=lambda case: (case.sensivel, -case.tipico))
    best = _best(cases)
    rows = searcher.reader.all(
        tuple[int, str, str], _SQL["texts"], {"ids": [typical[0].chamado, best and best.chamado]}
    )
    complaints = {ticket: complaint for ticket, complaint, _ in rows}
    solutions = {ticket: solution for ticket, _, solution in rows}
    titles = [case.titulo for case in typical[:_TITLES_COMPARED] if case.sensivel == typical[0].sensivel]
    months = Counter(f"{case.aberto_em.astimezone(searcher.settings.timezone):%Y-%m}" for case in cases)
    return Problem(
        name=_name(titles) or headline("", complaints[typical[0].chamado]) or titles[0],
        size=counted.size,
        customers=counted.customers,
        months=dict(sorted(months.items())),
        trend=trend.direction,
        recent=counted.recent,
        earlier=counted.earlier,
        best_case=best and BestCase(best.chamado, best.chave, best.nivel, solutions[best.chamado]),
        tickets=[Member(c.chamado, c.chave, c.titulo, c.aberto_em) for c in cases[:_TICKETS_LISTED]],
        article=searcher.service.first(UUID, _SQL["article"], {"ids": [case.chamado for case in cases]}),
    )


def _best(cases: list[_Case]) -> _Case | None:
    """Give the most trusted usable solution in the more typical half of the cases, or else in the other."""
    middle = median(case.tipico for case in cases)
    return max(
        (case for case in cases if case.resolve),
        key=lambda case: (not case.sensivel, case.tipico >= middle, _TIERS.index(case.nivel), case.tipico),
        default=None,
    )


def _name(titles: list[str]) -> str | None:
    """Give the title that is spelled most like the others, of those that say something."""
    telling = {
        fold(words): title for title in reversed(titles) if not is_vague(words := without_markers(title))
    }
    if not telling:
        return None
    uses = Counter(fold(without_markers(title)) for title in titles)
    likeness = likeness_table(list(telling))
    likeness[range(len(telling)), range(len(telling))] = 1
    shared = dict(zip(telling.values(), likeness @ [uses[words] for words in telling], strict=True))
    return max((title for title in titles if title in shared), key=lambda title: round(shared[title], 3))
