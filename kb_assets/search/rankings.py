"""The rankings: ways to order tickets for one cleaned question."""

from collections import defaultdict
from collections.abc import Callable

from kb_assets.search.query import Query, Scored

PER_SIDE = 50
_RRF_K = 60


def fuse(*lists: Scored) -> Scored:
    """Reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009). Ties go to the lower id."""
    scores: dict[int, float] = defaultdict(float)
    for ranked in lists:
        for place, (ticket, _) in enumerate(ranked, 1):
            scores[ticket] += 1 / (_RRF_K + place)
    return sorted(scores.items(), key=lambda item: (-item[1], item[0]))


def _rrf(query: Query, k: int) -> Scored:
    depth = max(PER_SIDE, k)
    return fuse(query.by_ts_rank(depth), query.by_vectors(depth))[:k]


RANKINGS: dict[str, Callable[[Query, int], Scored]] = {
    "ts_rank": lambda query, k: query.by_ts_rank(max(PER_SIDE, k))[:k],
    "vectors": lambda query, k: query.by_vectors(max(PER_SIDE, k))[:k],
    "rrf": _rrf,
}
DEFAULT_RANKING = "rrf"
