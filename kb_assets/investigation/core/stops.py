"""When the loop ends. A budget is for one run of the loop, so a resumed investigation gets a new one."""

from typing import NamedTuple

from kb_assets.investigation.core.belief import belief_of, confidence_of
from kb_assets.investigation.core.trail import Investigation, Stop


class Budget(NamedTuple):
    steps: int
    seconds: float
    tokens: int
    patience: int = 3  # Steps in a row without gain.


def reason_to_stop(investigation: Investigation, budget: Budget, start: int, seconds: float) -> Stop | None:
    """`start` is the number of steps that there were when this run of the loop began."""
    steps = len(investigation.steps)
    if confidence_of(belief_of(investigation)) >= investigation.standard.threshold:
        return Stop.CONFIDENCE
    recent = range(steps - budget.patience, steps)
    if recent.start >= start and not any(gained(investigation, place) for place in recent):
        return Stop.NO_GAIN
    if steps - start >= budget.steps:
        return Stop.ITERATIONS
    if seconds >= budget.seconds:
        return Stop.TIME
    return None


def gained(investigation: Investigation, place: int) -> bool:
    """A step gains when a hypothesis rises or gets its first evidence, or when it rules out a kind of cause.

    Without the last, three kinds that miss would stop the loop before it had tried the fourth.
    """
    before, after = belief_of(investigation, place), belief_of(investigation, place + 1)
    rose = any(
        each.is_alive
        and (each.confidence, each.is_backed) > (before[name].confidence, before[name].is_backed)
        for name, each in after.items()
    )
    return rose or investigation.steps[place].observation.narrows
