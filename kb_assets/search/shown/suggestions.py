"""From a ranking to what an agent is shown: only what is worth reading, folded, explained and rated."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.db.queries import Connection
from kb_assets.hashing import hash64
from kb_assets.models.spec import DEFAULT_FORM
from kb_assets.search.chunks import chunks, led_by_title
from kb_assets.search.features import Candidates, describe, gather
from kb_assets.search.likeness import gram_set, overlap
from kb_assets.search.query import Query
from kb_assets.search.question import MAX_RESULTS
from kb_assets.search.ranker import NEIGHBOURHOOD
from kb_assets.search.rankings import DEFAULT_RANKING, RANKINGS, named_first
from kb_assets.search.shown.articles import Article, articles_for
from kb_assets.search.shown.cards import Card, cards_of
from kb_assets.search.shown.citations import Citation, Linked, Links, citations_in, links_of
from kb_assets.search.shown.folding import Told, fold
from kb_assets.search.shown.links import link_to
from kb_assets.search.shown.reasons import CITED, LINKED, Explainer
from kb_assets.settings import Settings

UNCALIBRATED = "uncalibrated"
_SPARE = 15  # This many more than were asked for fill the places that folding frees.
_FEWEST_WEAKER = 3
_COMPARED_CHARACTERS = 600
_CHUNKS_READ = 200
_LINKS_NAMED = 5


@dataclass(frozen=True)
class Suggestion:
    ticket: int
    key: str | None
    title: str
    excerpt: str
    solution: str | None
    client: str | None
    closed_at: datetime
    tier: str
    score: float
    chance: float | None  # That this case, or one folded into it, is the right one. Only `learned` gives it.
    why: list[str]
    duplicates: list[int]
    matched: list[str] = field(default_factory=list)  # The question's words in the title and the excerpt.
    url: str | None = None
    card: Card | None = None
    duplicate_keys: dict[str, str] = field(default_factory=dict)  # By id, of the duplicates that have one.
    revision: str | None = None  # A lead's solution is `written` or `chosen`; while `held`, there is none.
    citations: list[Citation] = field(default_factory=list)  # Those in the solution and the excerpt.
    why_cases: dict[str, list[Linked]] = field(default_factory=dict)  # By reason, the cases behind it.

    @property
    def duplicate_names(self) -> list[str]:
        return [self.duplicate_keys.get(each, each) for each in map(str, self.duplicates)]


@dataclass(frozen=True)
class Answer:
    question: str  # As it was searched: cleaned, with markers where something was masked.
    ranking: str
    suggestions: list[Suggestion]
    nothing_similar: bool
    confidence: str = UNCALIBRATED
    hit_rate: float | None = None  # How often an answer in this band held a right ticket.
    measured_on: int | None = None
    words_only: str | None = None
    weaker: list[Suggestion] = field(default_factory=list)  # The next best, for staff only.
    needs_detail: bool = False  # The message states no problem, so nothing was searched.
    articles: list[Article] = field(default_factory=list)

    @property
    def quoted(self) -> list[int]:
        """The cases whose text it holds. Of a folded duplicate it has only the id."""
        return [each.ticket for each in (*self.suggestions, *self.weaker)]


class _Rated(NamedTuple):
    score: float
    chance: float = 0
    passes: bool = True


class _Case(NamedTuple):
    chamado: int
    chave: str | None
    titulo: str
    solucao: str | None
    cliente: str | None
    fechado_em: datetime
    nivel: str
    solucao_util: bool
    revisao: str | None
    problema: str
    substituida: (
        str | None
    )  # The usable solution that a lead's has replaced. It is compared, and never shown.

    @property
    def fix(self) -> str:
        return (self.solucao or "") if self.solucao_util else ""


def answer(query: Query, k: int, ranking: str, settings: Settings, with_weaker: bool = False) -> Answer:
    asked = f"{query.question.title}\n{query.question.text}".strip()
    if not (query.reading.states_a_problem or query.reading.named):
        return Answer(asked, ranking, [], True, needs_detail=True)
    if ranking == DEFAULT_RANKING:
        candidates = gather(query, k)
        ranked, confidence = _rated(query, candidates, k) if candidates.rows else ({}, {})
    else:
        ranked = {ticket: _Rated(score) for ticket, score in RANKINGS[ranking](query, k + _SPARE)}
        candidates, confidence = describe(query, list(ranked)), {}

    cases = _cases(query, ranked)
    groups, passed = _folded(query, cases, ranked), _passed(cases, ranked)
    passing = [group for group in groups if any(case.chamado in passed for case in group)]
    failing = [group for group in groups if group not in passing] if with_weaker else []
    passing = passing[:k]
    groups = passing + failing[: max(_FEWEST_WEAKER, k - len(passing))]
    shown = [best.chamado for best, *_ in groups]
    explainer, excerpts = Explainer(query, candidates, shown), dict(_excerpts(query, shown))

    def suggestion(case: _Case, *duplicates: _Case) -> Suggestion:
        rated = [ranked[each.chamado] for each in (case, *duplicates)]
        return Suggestion(
            ticket=case.chamado,
            key=case.chave,
            title=case.titulo,
            excerpt=excerpts[case.chamado],
            solution=case.solucao,
            client=case.cliente,
            closed_at=case.fechado_em,
            tier=case.nivel,
            score=round(max(each.score for each in rated), 6),
            chance=round(min(1, sum(each.chance for each in rated)), 3)
            if ranking == DEFAULT_RANKING
            else None,
            why=explainer.why(case.chamado),
            duplicates=[each.chamado for each in duplicates],
            duplicate_keys={str(each.chamado): each.chave for each in duplicates if each.chave},
            matched=explainer.matched(case.chamado, f"{case.titulo} {excerpts[case.chamado]}"),
            url=link_to(settings, case.chamado, case.chave),
            revision=case.revisao,
        )

    suggestions, weaker = ([suggestion(*each) for each in some] for some in (passing, groups[len(passing) :]))
    found = Answer(
        asked, ranking, suggestions, not passing, words_only=query.words_only, weaker=weaker, **confidence
    )
    return replace(completed(query.reader, found), articles=articles_for(query, tickets_of(suggestions)))


def tickets_of(suggestions: list[Suggestion]) -> list[int]:
    return [ticket for each in suggestions for ticket in (each.ticket, *each.duplicates)]


def completed(reader: Connection, found: Answer) -> Answer:
    """Add what no stored answer holds, since it can change while its cases do not."""
    cases = {case.ticket: case for case in (*found.suggestions, *found.weaker)}
    linked = [case.ticket for case in cases.values() if any(w.startswith((CITED, LINKED)) for w in case.why)]
    cards, links = cards_of(reader, list(cases)), links_of(reader, linked, _LINKS_NAMED)
    texts = {Linked(case.ticket, case.key): (case.solution, case.excerpt) for case in cases.values()}
    citations = citations_in(reader, texts)

    def whole(case: Suggestion) -> Suggestion:
        own = case.ticket
        behind = {why: named for why in case.why if (named := _behind(why, links[own]))}
        return replace(case, card=cards.get(own), citations=citations[own], why_cases=behind)

    return replace(found, suggestions=[*map(whole, found.suggestions)], weaker=[*map(whole, found.weaker)])


def folded_with(query: Query, ticket: int) -> list[int]:
    """Give the group in which a search for this question shows the ticket, looking as deep as a search can."""
    candidates = gather(query, MAX_RESULTS)
    ranked = _rated(query, candidates, MAX_RESULTS)[0] if candidates.rows else {}
    ranked = {ticket: _Rated(0)} | ranked
    groups = ([case.chamado for case in group] for group in _folded(query, _cases(query, ranked), ranked))
    return next((group for group in groups if ticket in group), [])


def _behind(reason: str, links: Links) -> list[Linked]:
    if reason == LINKED:
        return list(dict.fromkeys(links.cites + links.cited_by))[:_LINKS_NAMED]
    return links.cited_by if reason.startswith(CITED) else []


def _rated(query: Query, candidates: Candidates, k: int) -> tuple[dict[int, _Rated], dict[str, Any]]:
    """Give the best tickets in order, and the fields of the answer's confidence."""
    rating, ids = query.ranker.rate(candidates.features), candidates.ids
    depth = k + _SPARE + min(int(rating.worth_showing.sum()), NEIGHBOURHOOD)
    chances = rating.chance_of_a_hit * rating.shares
    ranked = {
        ids[n]: _Rated(float(rating.scores[n]), float(chances[n]), bool(rating.worth_showing[n]))
        for n in named_first(query, candidates, rating)[:depth]
    }
    if named := ranked.keys() & query.reading.named:
        found = {each: _Rated(ranked[each].score, 1) for each in ranked if each in named}
        # A number by itself is like no other case.
        return ranked | found if query.reading.states_a_problem else found, {"confidence": "high"}
    if not rating.worth_showing.any():
        return ranked, {}
    band = rating.calibration.band(rating.chance_of_a_hit)
    return ranked, {"confidence": band.name, "hit_rate": band.hit_rate, "measured_on": band.questions}


def _cases(query: Query, ranked: dict[int, _Rated]) -> list[_Case]:
    return query.rows(_Case, "cases", ids=list(ranked), compared=_COMPARED_CHARACTERS)


def _grouped(cases: list[_Case], fixes: list[str], ranked: dict[int, _Rated]) -> list[list[_Case]]:
    told = [
        Told(case.problema, fix[:_COMPARED_CHARACTERS], ranked[case.chamado].passes)
        for case, fix in zip(cases, fixes, strict=True)
    ]
    return [[cases[place] for place in group] for group in fold(told)]


def _passed(cases: list[_Case], ranked: dict[int, _Rated]) -> set[int]:
    """Give the tickets worth showing. A corrected one is so wherever its former twins are, which have the old fix."""
    passed = {ticket for ticket, rated in ranked.items() if rated.passes}
    if any(case.substituida and case.chamado not in passed for case in cases):
        for group in _grouped(cases, [case.substituida or case.fix for case in cases], ranked):
            if any(case.chamado in passed for case in group):
                passed.update(case.chamado for case in group if case.substituida)
    return passed


def _folded(query: Query, cases: list[_Case], ranked: dict[int, _Rated]) -> list[list[_Case]]:
    """Group the cases. One that the question names is shown as itself."""
    named = [[case] for case in cases if case.chamado in query.reading.named]
    if not (cases := [case for case in cases if case.chamado not in query.reading.named]):
        return named
    groups = _grouped(cases, [case.fix for case in cases], ranked)
    # A small correction still folds with the twins that have the old fix, and must not hide behind one.
    return named + [sorted(group, key=lambda case: case.revisao in (None, "held")) for group in groups]


def _excerpts(query: Query, tickets: list[int]) -> Iterator[tuple[int, str]]:
    """Give each ticket's chunk with the closest vector or, failing that, the one spelled most like the question."""
    by_chunk = query.embeddings[-1].parameters() if query.embeddings else {"model": None, "vector": None}
    threads = query.rows(tuple[int, str, str, int | None, int | None], "threads", ids=tickets, **by_chunk)
    for ticket, title, thread, closest, digest in threads:
        texts = chunks(title, thread, DEFAULT_FORM)
        chunk = texts[closest] if closest is not None and closest < len(texts) else None
        if chunk is None or hash64(without_markers(led_by_title(title, chunk))) != digest:
            asked = gram_set(f"{query.title} {query.text}")
            chunk = max(texts[:_CHUNKS_READ], key=lambda text: overlap(asked, gram_set(text)))
        yield ticket, chunk
