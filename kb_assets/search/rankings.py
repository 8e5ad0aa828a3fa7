"""The rankings: ways to order tickets for one cleaned question."""

from collections import defaultdict
from collections.abc import Callable

from kb_assets.search.features import Candidates, gather
from kb_assets.search.query import Query, Scored
from kb_assets.search.ranker import Rating

PER_SIDE = 50
_RRF_K = 60


def fuse(*lists: Scored) -> Scored:
    """Reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009). Ties go to the lower id."""
    scores: dict[int, float] = defaultdict(float)
    for ranked in lists:
        for place, (ticket, _) in enumerate(ranked, 1):
            scores[ticket] += 1 / (_RRF_K + place)
    return sorted(scores.items(), key=lambda item: (-item[1], item[0]))


def named_first(query: Query, candidates: Candidates, rating: Rating) -> list[int]:
    """Order the candidates' places: the tickets that the question names, and then the best."""
    ids = candidates.ids
    named = [ids.index(ticket) for ticket in query.reading.named if ticket in ids]
    return list(dict.fromkeys([*named, *rating.order.tolist()]))


def _learned(query: Query, k: int) -> Scored:
    candidates = gather(query, k)
    if not candidates.rows:
        return []
    rating = query.ranker.rate(candidates.features)
    return [
        (candidates.rows[n].chamado, float(rating.scores[n]))
        for n in named_first(query, candidates, rating)[:k]
    ]


def _vectors(query: Query, k: int) -> Scored:
    return query.by_bm25(k) if query.words_only else query.by_vectors(max(PER_SIDE, k))[:k]


def _rrf(query: Query, k: int) -> Scored:
    depth = max(PER_SIDE, k)
    return fuse(query.by_ts_rank(depth), query.by_vectors(depth))[:k]


DEFAULT_RANKING = "learned"
RANKINGS: dict[str, Callable[[Query, int], Scored]] = {
    DEFAULT_RANKING: _learned,
    "rrf": _rrf,
    "bm25": Query.by_bm25,
    "vectors": _vectors,
    "ts_rank": Query.by_ts_rank,
}
