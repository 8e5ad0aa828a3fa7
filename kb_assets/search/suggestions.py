"""From a ranking to what an agent is shown: only what is worth reading, folded, explained and rated."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.hashing import hash64
from kb_assets.models.spec import DEFAULT_FORM
from kb_assets.search.cards import Card, cards_of
from kb_assets.search.chunks import chunks, led_by_title
from kb_assets.search.features import describe, gather
from kb_assets.search.likeness import Grams, gram_set, overlap
from kb_assets.search.links import link_to
from kb_assets.search.query import Query
from kb_assets.search.rankings import DEFAULT_RANKING, RANKINGS
from kb_assets.search.reasons import Explainer
from kb_assets.settings import Settings

UNCALIBRATED = "uncalibrated"
_SPARE = 15  # This many more than were asked for fill the places that folding frees.
_SAME_PROBLEM = 0.8
_SAME_SOLUTION = 0.6
_COMPARED_CHARACTERS = 1000
_CHUNKS_READ = 200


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
    chance: float | None  # That this is the ticket which an agent would cite; None when uncalibrated.
    why: list[str]
    duplicates: list[int]
    matched: list[str] = field(default_factory=list)  # The question's words in the title and the excerpt.
    url: str | None = None
    card: Card | None = None
    duplicate_keys: dict[str, str] = field(default_factory=dict)  # By id, of the duplicates that have one.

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


class _Case(NamedTuple):
    chamado: int
    chave: str | None
    titulo: str
    solucao: str | None
    cliente: str | None
    fechado_em: datetime
    nivel: str
    problema: str


def answer(query: Query, k: int, ranking: str, settings: Settings) -> Answer:
    asked = f"{query.question.title}\n{query.question.text}".strip()
    scores: dict[int, float] = {}
    chances: dict[int, float] = {}
    confidence: dict[str, Any] = {}
    if ranking != DEFAULT_RANKING:
        scores = dict(RANKINGS[ranking](query, k + _SPARE))
        candidates = describe(query, list(scores))
    elif (candidates := gather(query, k)).rows:
        # The calibration weighs the cosine, so it says nothing of a question that has no vector.
        ids, rating = candidates.ids, query.ranker.rate(candidates.features, query.vector is not None)
        scores = {
            ids[n]: float(rating.scores[n]) for n in rating.order[: k + _SPARE] if rating.worth_showing[n]
        }
        if rating.calibration:
            chances = dict(zip(ids, rating.chances.round(3).tolist(), strict=True))
            band = rating.calibration.band(rating.chance_of_a_hit)
            confidence = {"confidence": band.name, "hit_rate": band.hit_rate, "measured_on": band.questions}

    groups = _fold(query.rows(_Case, "cases", ids=list(scores), compared=_COMPARED_CHARACTERS))[:k]
    shown = [best.chamado for best, *_ in groups]
    explainer, excerpts = Explainer(query, candidates, shown), dict(_excerpts(query, shown))
    cards = cards_of(query.reader, shown)
    suggestions = [
        Suggestion(
            ticket=case.chamado,
            key=case.chave,
            title=case.titulo,
            excerpt=excerpts[case.chamado],
            solution=case.solucao,
            client=case.cliente,
            closed_at=case.fechado_em,
            tier=case.nivel,
            score=round(scores[case.chamado], 6),
            chance=chances.get(case.chamado),
            why=explainer.why(case.chamado),
            duplicates=[each.chamado for each in duplicates],
            duplicate_keys={str(each.chamado): each.chave for each in duplicates if each.chave},
            matched=explainer.matched(case.chamado, f"{case.titulo} {excerpts[case.chamado]}"),
            url=link_to(settings, case.chamado, case.chave),
            card=cards.get(case.chamado),
        )
        for case, *duplicates in groups
    ]
    return Answer(asked, ranking, suggestions, not suggestions, words_only=query.words_only, **confidence)


def _fold(cases: list[_Case]) -> list[list[_Case]]:
    """Group each case under a better one that tells the same problem, unless it has another solution to offer."""
    groups: list[tuple[Grams, Grams, list[_Case]]] = []
    for case in cases:
        problem, solution = gram_set(case.problema), gram_set((case.solucao or "")[:_COMPARED_CHARACTERS])
        for best_problem, best_solution, members in groups:
            adds_nothing = not solution or overlap(solution, best_solution) >= _SAME_SOLUTION
            if adds_nothing and overlap(problem, best_problem) >= _SAME_PROBLEM:
                members.append(case)
                break
        else:
            groups.append((problem, solution, [case]))
    return [members for _, _, members in groups]


def _excerpts(query: Query, tickets: list[int]) -> Iterator[tuple[int, str]]:
    """Give each ticket's chunk with the closest vector or, failing that, the one spelled most like the question."""
    threads = query.rows(tuple[int, str, str, int | None, int | None], "threads", ids=tickets)
    for ticket, title, thread, closest, digest in threads:
        texts = chunks(title, thread, DEFAULT_FORM)
        chunk = texts[closest] if closest is not None and closest < len(texts) else None
        if chunk is None or hash64(without_markers(led_by_title(title, chunk))) != digest:
            asked = gram_set(f"{query.title} {query.text}")
            chunk = max(texts[:_CHUNKS_READ], key=lambda text: overlap(asked, gram_set(text)))
        yield ticket, chunk
