"""What changed between two runs, as the record of runs tells it."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from kb_assets.investigation.platform.facts import INTAKE_STEP, PEOPLE_STEP, RETRIEVAL_STEP, Run
from kb_assets.investigation.platform.symptoms import AUDIT, RETRIEVAL, RUN, SLOW, Symptom

RULES, PEOPLE, MODEL, RANKER = "rules_change", "directory_change", "model_change", "ranker_refit"
ARRIVALS, REMOVALS = "new_tickets", "tickets_removed"
# The changes that can bear on each symptom. Their number is what a correlation must allow for.
SUSPECTS = {
    AUDIT: (RULES, PEOPLE, ARRIVALS),
    RETRIEVAL: (RULES, MODEL, RANKER, ARRIVALS, REMOVALS),
    RUN: (RULES, PEOPLE, MODEL, ARRIVALS),
    SLOW: (MODEL, ARRIVALS),
}
_ALPHA = 0.05
_A_TENTH = 0.1

_SIGNS: dict[str, Callable[[Run, Run], bool]] = {
    RULES: lambda run, good: (run.rules or 0) > (good.rules or 0),
    PEOPLE: lambda run, _: run.step == PEOPLE_STEP and bool(run.counts.get("tickets_affected")),
    MODEL: lambda run, _: bool(run.counts.get("models_made")),
    RANKER: lambda run, _: bool(run.counts.get("ranker_replaced")),
    ARRIVALS: lambda run, good: _moved(run, good, "changed"),
    REMOVALS: lambda run, good: _moved(run, good, "removed"),
}


def _moved(run: Run, good: Run, count: str) -> bool:
    """Whether a read moved enough tickets: one can fail an audit or a step, but only many change search."""
    least = 1 if good.step != RETRIEVAL_STEP else max(1, _A_TENTH * run.counts.get("in_scope", 0))
    return bool(run.step == INTAKE_STEP and run.counts.get(count, 0) >= least)


def between(runs: Sequence[Run], kind: str, good: Run, bad: Run) -> Run | None:
    return next((run for run in runs if good.id < run.id <= bad.id and _SIGNS[kind](run, good)), None)


def before(runs: Sequence[Run], symptom: Symptom) -> dict[str, Run]:
    """Find each suspect kind of change that came between a symptom's last good run and its first bad one."""
    if not (symptom.good and symptom.bad):
        return {}
    return {k: run for k in SUSPECTS[symptom.name] if (run := between(runs, k, symptom.good, symptom.bad))}


def correlates(runs: Sequence[Run], symptom: Symptom, kind: str) -> bool:
    """Tell whether the symptom is beyond chance, and this kind of change is not one that comes all the time."""
    assert symptom.good
    calm = [run for run in symptom.runs if run.id <= symptom.good.id]
    harmless = sum(bool(between(runs, kind, *pair)) for pair in pairwise(calm))
    # New tickets come all the time too, but the audit's test is on those very tickets.
    is_routine = harmless >= max(3, len(calm) / 2) and (symptom.name, kind) != (AUDIT, ARRIVALS)
    return is_real(symptom) and not is_routine


def is_real(symptom: Symptom, other_suspects: int = 0) -> bool:
    return symptom.p * (len(SUSPECTS.get(symptom.name, ())) + other_suspects) <= _ALPHA
