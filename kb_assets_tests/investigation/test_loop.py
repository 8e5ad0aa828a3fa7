"""The pure loop, over a scope whose observations are given."""

from itertools import count
from types import SimpleNamespace

import pytest

from kb_assets.investigation.conclusion import status_of
from kb_assets.investigation.core.belief import belief_of, confidence_of, leader
from kb_assets.investigation.core.loop import investigate
from kb_assets.investigation.core.planner import MostInformative
from kb_assets.investigation.core.protocols import Choice, Skill
from kb_assets.investigation.core.trail import (
    Criterion,
    Evidence,
    Hypothesis,
    Investigation,
    Observation,
    Probe,
    Stop,
    Subject,
)
from kb_assets_tests.investigation.memory import BUDGET, STANDARD

TIMED, EARLIER, SURVIVED = ("correlation",), ("precedent",), ("survived", "challenge")
TWO_WITNESSES = [("support", "a"), ("support", "b")]


def seen(*evidence, **fields):
    found = [Evidence(hypothesis="H1", kind=kind, sources=sources) for kind, *sources in evidence]
    return Observation(code="seen", evidence=found, **fields)


def run(observations, budget=BUDGET, standard=STANDARD, triage=None, factors=None, **options):
    investigation = Investigation(subject=Subject(kind="spike"), standard=standard)
    investigation.draw(
        Hypothesis(factors=factors or {"version": "2"}, facts={"customers": 5}, must_survive=["challenge"])
    )
    skills = {f"look{n}": Skill(lambda each=each: each, "") for n, each in enumerate(observations)}
    scope = SimpleNamespace(skills=skills, triage={"first": lambda: triage} if triage else {})
    investigate(investigation, scope, options.pop("planner", MostInformative()), budget, **options)
    return investigation, scope


@pytest.mark.parametrize(
    ("evidence", "confidence"),
    [
        ([TIMED], 0.35),
        ([TIMED, SURVIVED], 0.50),
        ([TIMED, *TWO_WITNESSES], 0.65),
        ([TIMED, *TWO_WITNESSES, SURVIVED], 0.80),
        ([TIMED, *TWO_WITNESSES, SURVIVED, EARLIER], 1.0),
        ([TIMED, TIMED, ("support", "a"), ("support", "a")], 0.35),
        ([TIMED, ("support", "a", "b"), ("support", "b", "c")], 0.35),
        ([EARLIER, SURVIVED], 0.0),
        ([TIMED, *TWO_WITNESSES, EARLIER, SURVIVED, ("contradiction",)], 0.0),
    ],
)
def test_confidence_is_the_sum_of_the_criteria_that_the_evidence_meets(evidence, confidence):
    assert confidence_of(belief_of(run([seen(*evidence)])[0])) == confidence


def test_a_cause_without_a_precedent_is_inconclusive_and_says_what_it_lacks():
    found, _ = run([seen(TIMED), seen(*TWO_WITNESSES), seen(SURVIVED), *[seen()] * 9])
    best = leader(belief_of(found))
    assert (found.stop, len(found.steps), best.missing) == (Stop.NO_GAIN, 6, [Criterion.PRECEDENT])
    assert [status_of(found.stop, best, approved) for approved in (None, True, False)] == [
        "inconclusive",
        "concluded",
        "inconclusive",
    ]


@pytest.mark.parametrize(
    ("factors", "status"),
    [
        ({"version": "2"}, "awaiting_confirmation"),
        ({"module": "folha"}, "awaiting_confirmation"),
        ({"customer": "acme"}, "concluded"),
    ],
)
def test_at_the_threshold_only_high_impact_advice_waits_for_a_person(factors, status):
    lower = STANDARD.model_copy(update={"threshold": 0.8})
    found, _ = run([seen(TIMED, *TWO_WITNESSES, SURVIVED), seen()], standard=lower, factors=factors)
    assert (found.stop, len(found.steps)) == (Stop.CONFIDENCE, 1)
    assert status_of(found.stop, leader(belief_of(found)), None) == status


def test_a_playbook_means_no_loop():
    found, _ = run([seen(TIMED)], triage=seen(stop=Stop.PLAYBOOK))
    assert (found.stop, [step.planner for step in found.steps]) == (Stop.PLAYBOOK, ["triage"])


def test_each_budget_stops_the_loop_and_a_stored_trail_goes_on_without_repeating_a_probe():
    endless = [seen(narrows=True)] * 6
    assert run(endless, BUDGET._replace(seconds=5), clock=count().__next__)[0].stop is Stop.TIME
    found, scope = run(endless, BUDGET._replace(steps=4), triage=seen())
    assert (found.stop, len(found.steps)) == (Stop.ITERATIONS, 5)
    stored = Investigation.model_validate_json(found.model_dump_json())
    investigate(stored, scope, MostInformative(), BUDGET)
    assert (stored.stop, len({step.probe for step in stored.steps}), len(stored.steps)) == (
        Stop.EXHAUSTED,
        7,
        7,
    )


def test_the_planner_follows_the_last_lead():
    found, _ = run([seen(leads={"look3": 0.9}), seen(), seen(), seen(leads={"look2": 0.9})])
    assert [step.probe.skill for step in found.steps] == ["look0", "look3", "look2"]


def test_a_planner_cannot_leave_the_scope():
    rogue = SimpleNamespace(name="rogue", choose=lambda *_: Choice(Probe("roll_back")))
    with pytest.raises(ValueError, match="open probes"):
        run([seen()], planner=rogue)
