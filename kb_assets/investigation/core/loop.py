"""Triage, then hypothesis, action, observation and belief, until a stop rule holds."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import partial
from time import monotonic

from kb_assets.investigation.core.belief import belief_of
from kb_assets.investigation.core.protocols import Choice, OutOfTime, OutOfTokens, Planner, Scope, Skill
from kb_assets.investigation.core.stops import Budget, reason_to_stop
from kb_assets.investigation.core.trail import Investigation, Observation, Probe, Step, Stop

TRIAGE = "triage"


def investigate(
    investigation: Investigation,
    scope: Scope,
    planner: Planner,
    budget: Budget,
    save: Callable[[], None] = lambda: None,
    clock: Callable[[], float] = monotonic,
) -> None:
    """Add steps to a new or a stored investigation. `save` is called after each, and at the end."""
    began = last = clock()

    def record(choice: Choice, chooser: str, look: Callable[[], Observation]) -> Observation:
        nonlocal last
        observation, now = look(), clock()
        investigation.steps.append(
            Step(
                probe=choice.probe,
                planner=chooser,
                observation=observation,
                at=datetime.now(UTC),
                seconds=round(now - last, 3),
                tokens=choice.tokens,
                dollars=choice.dollars,
                planner_failure=choice.failure,
            )
        )
        last = now
        save()
        return observation

    def run() -> Stop:
        done = {step.probe.skill: step.observation for step in investigation.steps if step.planner == TRIAGE}
        for name, look in scope.triage.items():
            if stop := (done.get(name) or record(Choice(Probe(name)), TRIAGE, look)).stop:
                return stop
        start = len(investigation.steps)
        while not (stop := reason_to_stop(investigation, budget, start, clock() - began)):
            if not (probes := open_probes(investigation, scope.skills)):
                return Stop.EXHAUSTED
            spent = sum(step.tokens for step in investigation.steps[start:])
            choice = planner.choose(investigation, scope.skills, probes, budget.tokens - spent)
            if choice.probe not in probes:
                raise ValueError("a planner may choose only among the open probes")
            skill, hypothesis = choice.probe
            record(choice, planner.name, partial(scope.skills[skill].run, *filter(None, [hypothesis])))
        return stop

    investigation.stop = Stop.INTERRUPTED
    try:
        investigation.stop = run()
    except OutOfTime:
        investigation.stop = Stop.TIME
    except OutOfTokens:
        investigation.stop = Stop.TOKENS
    save()


def open_probes(investigation: Investigation, skills: Mapping[str, Skill]) -> list[Probe]:
    """List the probes that are left. None is offered twice, since asking again is no new observation."""
    alive = [standing for standing in belief_of(investigation).values() if standing.is_alive]
    every = [Probe(name) for name, skill in skills.items() if not skill.tests]
    every += [
        Probe(name, standing.name)
        for name, skill in skills.items()
        for standing in alive
        if skill.tests and name not in standing.survived
    ]
    done = {step.probe for step in investigation.steps}
    return [probe for probe in every if probe not in done]
