"""From a belief to a status, a cause that a program can read, and advice. Nothing here or elsewhere acts on it."""

from typing import Literal

from kb_assets.investigation.core.belief import Standing
from kb_assets.investigation.core.trail import Hypothesis, Stop
from kb_assets.investigation.platform.changes import MODEL, RULES
from kb_assets.investigation.platform.scope import CAUSE
from kb_assets.investigation.tickets.reports import CUSTOMER, MODULE, TERM, VERSION, is_code

Status = Literal["concluded", "awaiting_confirmation", "inconclusive"]

ROLL_BACK, NOTIFY = "roll_back", "notify_customers"
_HIGH_IMPACT = (ROLL_BACK, NOTIFY, RULES, MODEL)  # The last two are also advice to go back.
_MANY_CUSTOMERS = 3


def headline(cause: Hypothesis) -> tuple[str, str]:
    """Pick the factor to name first: the one that someone can act on most directly."""
    if CAUSE in cause.factors:
        return CAUSE, cause.factors[CAUSE]
    words_first = is_code(cause.factors.get(TERM, ""))
    order = (VERSION, CUSTOMER, *((TERM, MODULE) if words_first else (MODULE, TERM)))
    return next((kind, cause.factors[kind]) for kind in order if kind in cause.factors)


def advice_for(cause: Hypothesis) -> str:
    kind, value = headline(cause)
    if kind == CAUSE:
        return value.partition(":")[0]
    if kind == CUSTOMER:
        return "review_customer"
    if cause.is_one_reporters:
        return "ask_reporter"
    if kind == VERSION:
        return ROLL_BACK
    return NOTIFY if cause.facts["customers"] >= _MANY_CUSTOMERS else "forward"


def is_high_impact(cause: Hypothesis) -> bool:
    return advice_for(cause) in _HIGH_IMPACT


def status_of(stop: Stop, best: Standing | None, approved: bool | None) -> Status:
    if approved is not None:
        return "concluded" if approved else "inconclusive"
    if stop is Stop.PLAYBOOK:
        return "concluded"
    if stop is Stop.CONFIDENCE and best:
        return "awaiting_confirmation" if is_high_impact(best.hypothesis) else "concluded"
    return "inconclusive"
