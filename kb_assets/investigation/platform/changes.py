"""What changed between two runs, as the record of runs tells it."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from kb_assets.investigation.platform.facts import Run
from kb_assets.investigation.platform.symptoms import AUDIT, RETRIEVAL, RUN, SLOW, Symptom
from kb_assets.layers.steps import Step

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
    PEOPLE: lambda run, _: run.step == Step.PEOPLE and bool(run.counts.get("tickets_affected")),
    MODEL: lambda run, _: bool(run.counts.get("models_made")),
    RANKER: lambda run, _: bool(run.counts.get("ranker_replaced")),
    ARRIVALS: lambda run, good: _moved(run, good, "changed"),
    REMOVALS: lambda run, good: _moved(run, good, "removed"),
}


def _moved(run: Run, good: Run, count: str) -> bool:
    """A few tickets can fail an audit or a step; it takes many to change how search does."""
    least = 1 if good.step != Step.EVALUATE else max(1, _A_TENTH * run.counts.get("in_scope", 0))
    return bool(run.step == Step.INTAKE and run.counts.get(count, 0) >= least)


def change_between(runs: Sequence[Run], kind: str, good: Run, bad: Run) -> Run | None:
    return next((run for run in runs if good.id < run.id <= bad.id and _SIGNS[kind](run, good)), None)


def correlates(runs: Sequence[Run], symptom: Symptom, kind: str) -> bool:
    """The symptom is real, allowing for the suspects; and such a change is not one that comes all the time."""
    assert symptom.good
    calm = [run for run in symptom.runs if run.id <= symptom.good.id]
    harmless = sum(bool(change_between(runs, kind, *pair)) for pair in pairwise(calm))
    # New tickets come all the time too, but the audit's test is on those very tickets.
    is_routine = harmless >= max(3, len(calm) / 2) and (symptom.name, kind) != (AUDIT, ARRIVALS)
    return is_real(symptom) and not is_routine


def is_real(symptom: Symptom, other_suspects: int = 0) -> bool:
    return symptom.p * (len(SUSPECTS.get(symptom.name, ())) + other_suspects) <= _ALPHA
