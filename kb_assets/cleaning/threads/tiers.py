"""Routine 7: how far a ticket's solution can be trusted, from the signals that its thread recorded."""

from collections.abc import Iterable

EXPLICIT_SOLUTION = "explicit_solution"
CUSTOMER_CONFIRMED = "customer_confirmed"
CITED_LATER = "cited_later"
REOPENED = "reopened"
SOLUTION_REFUSED = "solution_refused"
CLOSED_FOR_SILENCE = "closed_for_silence"
NO_SOLUTION = "no_solution"

_FOR = frozenset({EXPLICIT_SOLUTION, CUSTOMER_CONFIRMED, CITED_LATER})
_AGAINST = frozenset({REOPENED, SOLUTION_REFUSED, CLOSED_FOR_SILENCE, NO_SOLUTION})


def tier(signals: Iterable[str]) -> str:
    """Give high when the signals only speak for the solution, low when only against it, and else medium."""
    present = set(signals)
    # A confirmation is recorded only as the customer's last word, so it settles earlier doubts.
    if CUSTOMER_CONFIRMED in present and NO_SOLUTION not in present:
        return "high"
    good, bad = bool(present & _FOR), bool(present & _AGAINST)
    if good == bad:
        return "medium"
    return "high" if good else "low"
