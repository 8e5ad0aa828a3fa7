"""The best account of a hypothesis's tickets: a wider cause that it is a slice of, a narrower one, or itself.

Each step holds one thing fixed and asks whether the other still matters, which is what unmasks a confounder.
"""

from collections.abc import Iterator

from kb_assets.investigation.core import rates
from kb_assets.investigation.tickets.checks import is_a_migration, is_one_reporters
from kb_assets.investigation.tickets.correlation import excess, is_spreading, judge, movers, without
from kb_assets.investigation.tickets.reports import (
    CUSTOMER,
    MODULE,
    TERM,
    VERSION,
    Factors,
    is_code,
    is_everyday,
    key_of,
)
from kb_assets.investigation.tickets.weeks import Weeks

_ORDER = (CUSTOMER, MODULE, TERM, VERSION)
_MOST = 0.7  # A factor holds a rise when it has this share of the excess.
_WIDER = 1.5
_CANDIDATES = 12
_TERMS = 5
_RECENT_WEEKS = 4


def best_account(weeks: Weeks, factors: Factors) -> Factors:
    week = weeks.matching(factors) & weeks.now
    if CUSTOMER in factors and 2 * (week & weeks.repeated).sum() > week.sum():
        return factors  # It is mostly one complaint repeated, so whatever that holds would look like a cause.
    account = _widened(weeks, factors)
    for kind in (*_ORDER, *_ORDER):  # A factor that is added can bring out one that was passed over.
        if kind in account or (kind == VERSION and CUSTOMER in account):  # A customer has some version.
            continue
        if value := next(_holders(weeks, account, kind), None):
            narrower = account | {kind: best_spelling(weeks, value, account) if kind == TERM else value}
            essential = _essential(weeks, narrower)
            stands = essential == narrower or passes_in_part(weeks, essential)
            if stands and not is_one_reporters(weeks, essential):
                account = essential
    return {kind: weeks.written(kind, account[kind]) for kind in _ORDER if kind in account}


def passes_in_part(weeks: Weeks, factors: Factors) -> bool:
    """Whether the factors, or any one of them, pass. A narrower view of a proven rise needs no test of its own."""
    parts = (factors, *({kind: value} for kind, value in factors.items()))
    return any(judge(weeks, part).passes for part in parts)


def companions(weeks: Weeks, factors: Factors) -> list[str]:
    """The unusual words of its tickets, the most telling first."""
    own = [key_of(TERM, factors[TERM])] if TERM in factors else []
    group = weeks.matching(factors) & weeks.now & weeks.counted(factors)
    least = max(2.0, 0.4 * excess(weeks, factors))
    found = _telling(weeks, {term: n for term, n in weeks.values_in(group, TERM).items() if n >= least})
    terms = [term for term in found if is_enriched(weeks, without(factors, TERM), TERM, term, factors)]
    return [weeks.written(TERM, term) for term in dict.fromkeys(own + terms)][:_TERMS]


def best_spelling(weeks: Weeks, term: str, given: Factors | None = None) -> str:
    """Pick, among the words that rose in the same tickets, the one that a person would quote."""
    factors = without(given or {}, VERSION) | {TERM: term}
    own, least = weeks.matching(factors) & weeks.now & weeks.first, excess(weeks, factors) / 2
    for other in _telling(weeks, {each: n for each, n in weeks.values_in(own, TERM).items() if n >= least}):
        if judge(weeks, {TERM: other}).passes:
            return other
    return term


def _telling(weeks: Weeks, counts: dict[str, int]) -> list[str]:
    """Order terms by how much they tell: codes first, then the most surprising."""
    places = {term: place for place, term in enumerate(weeks.scan(TERM).values)}
    terms = [term for term in counts if term in places and not is_everyday(term)]
    terms.sort(key=places.__getitem__)
    return sorted(terms[: 3 * _CANDIDATES], key=lambda term: not is_code(term))[:_CANDIDATES]


def _common(weeks: Weeks, factors: Factors, kind: str, least: float) -> list[str]:
    group = weeks.matching(factors) & weeks.now & weeks.counted(factors)
    counts = {value: n for value, n in weeks.values_in(group, kind).most_common() if n >= max(least, 3)}
    return _telling(weeks, counts) if kind == TERM else list(counts)[:_CANDIDATES]


def _widened(weeks: Weeks, factors: Factors) -> Factors:
    best, own = factors, excess(weeks, factors)
    least = _WIDER * own
    # Another word of the same tickets is the same message, less exactly.
    for kind in (MODULE, VERSION) if TERM in factors else (MODULE, TERM, VERSION):
        for value in _common(weeks, factors, kind, own / 2):
            rival = {kind: best_spelling(weeks, value) if kind == TERM else value}
            if (size := excess(weeks, rival)) <= least or not judge(weeks, rival).passes:
                continue
            if is_one_reporters(weeks, rival):
                continue
            if kind == VERSION and (
                is_a_migration(weeks, rival) or not is_enriched(weeks, factors, kind, value)
            ):
                continue
            # It must rise outside this hypothesis, and this hypothesis must not rise outside it.
            beyond = excess(weeks, rival, ~weeks.matching(factors))
            if beyond >= size / 4 and _holds(weeks, factors, kind, value):
                best, least = rival, size
    return best


def _holders(weeks: Weeks, factors: Factors, kind: str) -> Iterator[str]:
    for value in _common(weeks, factors, kind, 0.4 * excess(weeks, factors)):
        if is_enriched(weeks, factors, kind, value) and _holds(weeks, factors, kind, value):
            yield value


def _holds(weeks: Weeks, factors: Factors, kind: str, value: str) -> bool:
    """Whether the rise goes away without the tickets that have this value. Unlabelled ones say neither."""
    known = weeks.labelled(kind)
    outside = known & ~weeks.having(kind, value)
    is_rolling_out = VERSION in factors and is_spreading(weeks, factors[VERSION])
    wide = without(factors, VERSION) if is_rolling_out else factors
    among, group = weeks.counted(factors | {kind: value}), weeks.matching(wide)
    inside = weeks.rise(group & weeks.having(kind, value), among).excess
    left = weeks.rise(group & outside, among & (outside | ~group))
    if inside <= 0:
        return False
    share = inside / (inside + max(left.excess, 0))
    # A spreading version's own rise is known only roughly, so less is asked of a module, or of a term that passes.
    if is_rolling_out and kind == MODULE:
        return share >= 0.4
    if is_rolling_out and kind == CUSTOMER:
        week = weeks.matching(factors) & weeks.now & weeks.first
        return bool((week & weeks.having(kind, value)).sum() >= _MOST * week.sum())
    is_rough = is_rolling_out and judge(weeks, {kind: value}).passes
    return share >= 0.8 or (share >= (0.4 if is_rough else _MOST) and left.p > 0.01)


def is_enriched(weeks: Weeks, given: Factors, kind: str, value: str, whole: Factors | None = None) -> bool:
    """Whether the tickets of `given` have this value more often than tickets do anyway."""
    known = weeks.labelled(kind) & weeks.counted(given | {kind: value})
    has, group = weeks.having(kind, value), weeks.matching(whole or given)
    own = group & weeks.now & known
    if kind == VERSION:
        if (own & has).sum() >= _MOST * own.sum() and movers(weeks, {VERSION: value}).p_more <= 0.02:
            return True  # The customers who have it file more than the others.
        # It is compared with the rest of this same week, since customers may all just have moved to it.
        others = [~group & weeks.now & known]
        recent = known & ~weeks.now & (weeks.week >= weeks.baseline - _RECENT_WEEKS)
        shares = [(has & each).sum() / max(each.sum(), 1) for each in (others[0], recent)]
        if others[0].sum() >= 3 and shares[0] <= shares[1]:
            others = [others[0] | recent]
        # One version is in question, so little is asked; unless most tickets have it, and it would tell little.
        alpha = 0.15 if shares[0] <= 0.4 else 0.03 if shares[0] <= 0.6 else 0.001
    else:
        others, alpha = [~weeks.now & known], 0.001 if kind == TERM else 0.01
        if kind == TERM:  # A module's everyday words are not news.
            others.append(weeks.matching(without(given, VERSION)) & ~weeks.now & known)
    return all(
        rates.more_often((own & has).sum(), own.sum(), (other & has).sum(), other.sum()) <= alpha
        for other in others
        if other.any() or other is others[0]
    )


def _essential(weeks: Weeks, factors: Factors) -> Factors:
    """Drop the factors that only come along with the others."""
    for kind in (VERSION, MODULE, CUSTOMER):
        if kind in factors and (others := without(factors, kind)):
            comes_along = kind == VERSION and CUSTOMER in factors
            if comes_along or not is_enriched(weeks, others, kind, factors[kind]):
                factors = others
    return factors
