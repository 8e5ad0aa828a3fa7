"""From a ranking to what an agent is shown: only what is worth reading, folded, explained and rated."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from kb_assets.cleaning.verdict import without_markers
from kb_assets.hashing import hash64
from kb_assets.models.spec import DEFAULT_FORM
from kb_assets.search.cards import Card, cards_of
from kb_assets.search.chunks import chunks, led_by_title
from kb_assets.search.features import describe, gather
from kb_assets.search.likeness import Grams, gram_set, overlap
from kb_assets.search.links import link_to
from kb_assets.search.query import Query
from kb_assets.search.ranker import rate
from kb_assets.search.rankings import DEFAULT_RANKING, RANKINGS
from kb_assets.search.reasons import Explainer
from kb_assets.settings import Settings

UNCALIBRATED = "uncalibrated"
_SPARE = 15  # Beyond those asked for, to fill the places that folding frees.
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
    matched: list[str] = field(
        default_factory=list
    )  # Words of the title and excerpt that the question has too.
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


@dataclass
class _Group:
    case: Any
    problem: Grams
    solution: Grams
    duplicates: list[Any] = field(default_factory=list)


def answer(query: Query, k: int, ranking: str, settings: Settings) -> Answer:
    asked = f"{query.question.title}\n{query.question.text}".strip()
    scores: dict[int, float] = {}
    chances: dict[int, float] = {}
    confidence: dict[str, Any] = {}
    if ranking != DEFAULT_RANKING:
        scores = dict(RANKINGS[ranking](query, k + _SPARE))
        candidates = describe(query, list(scores))
    elif (candidates := gather(query, k)).rows:
        ids, values = candidates.ids, query.ranker.scores(candidates.features)
        calibration = None if query.vector is None else query.ranker.calibration
        rating = rate(values, candidates.features, calibration)
        scores = {ids[n]: float(values[n]) for n in rating.order[: k + _SPARE] if rating.worth_showing[n]}
        if calibration and rating.chances is not None:
            chances = dict(zip(ids, rating.chances.round(3).tolist(), strict=True))
            band = calibration.band(rating.chance_of_a_hit)
            confidence = {"confidence": band.name, "hit_rate": band.hit_rate, "measured_on": band.questions}

    groups = _fold(query.rows("cases", ids=list(scores), compared=_COMPARED_CHARACTERS))[:k]
    shown = [group.case.chamado for group in groups]
    explainer = Explainer(query, candidates, shown)
    excerpts = {row.chamado: _excerpt(query, row) for row in query.rows("threads", ids=shown)}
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
        for case, duplicates in ((group.case, group.duplicates) for group in groups)
    ]
    return Answer(asked, ranking, suggestions, not suggestions, words_only=query.words_only, **confidence)


def _fold(cases: list[Any]) -> list[_Group]:
    """A ticket joins a better one that tells the same problem, unless it has another solution to offer."""
    groups: list[_Group] = []
    for case in cases:
        new = _Group(case, gram_set(case.problema), gram_set((case.solucao or "")[:_COMPARED_CHARACTERS]))
        for group in groups:
            adds_nothing = not new.solution or overlap(new.solution, group.solution) >= _SAME_SOLUTION
            if adds_nothing and overlap(new.problem, group.problem) >= _SAME_PROBLEM:
                group.duplicates.append(case)
                break
        else:
            groups.append(new)
    return groups


def _excerpt(query: Query, thread: Any) -> str:
    """The chunk whose vector is closest; where no vector tells, the one that is spelled most like the question."""
    bodies = chunks(thread.titulo, thread.conversa, DEFAULT_FORM)
    if thread.ordem is not None and thread.ordem < len(bodies):
        closest: str = bodies[thread.ordem]
        if hash64(without_markers(led_by_title(thread.titulo, closest))) == thread.resumo:
            return closest
    asked = gram_set(f"{query.title} {query.text}")
    return max(bodies[:_CHUNKS_READ], key=lambda body: overlap(asked, gram_set(body)))
