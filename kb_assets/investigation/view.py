"""A trail as it is shown, by the command line and the API alike."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from kb_assets.investigation.conclusion import Status, advice_for, headline, is_high_impact, status_of
from kb_assets.investigation.core.belief import Standing, belief_of, confidence_of, leader
from kb_assets.investigation.core.trail import TYPED, Criterion, Investigation, Stop
from kb_assets.investigation.store import Act, Decision, IncidentState, Trail
from kb_assets.investigation.tickets.weeks import WEEK
from kb_assets.investigation.wording import Wording
from kb_assets.settings import Language, Settings

_LOOKED = (Stop.NO_GAIN, Stop.EXHAUSTED, Stop.NO_HISTORY, Stop.NOTHING_TO_EXPLAIN)


@dataclass(frozen=True)
class Cause:
    kind: str  # version, module, customer, term or platform; or playbook
    value: str
    factors: dict[str, str]
    terms: list[str]
    summary: str


@dataclass(frozen=True)
class Advice:
    code: str
    high_impact: bool
    text: str


@dataclass(frozen=True)
class Mark:
    criterion: Criterion
    weight: float
    met: bool
    text: str


@dataclass(frozen=True)
class ShownStep:
    step: int
    planner: str
    hypothesis: str | None
    action: str
    action_text: str
    observation: str
    code: str
    facts: dict[str, Any]
    tickets: list[int]
    confidence: float  # That of the hypothesis that led after this step.
    seconds: float
    tokens: int
    planner_failure: str | None


@dataclass(frozen=True)
class Week:
    end: date
    tickets: int
    of_the_cause: int | None


@dataclass(frozen=True)
class Cost:
    probes: int
    seconds: float
    tokens: int
    dollars: float


@dataclass(frozen=True)
class Shown:
    status: Status
    cause: Cause | None
    confidence: float | None  # None for a playbook, which weighs no evidence.
    stop_reason: Stop
    trail: list[ShownStep]
    id: int
    kind: str
    question: str
    has_subject: bool  # If so, `weeks` counts only the tickets about it.
    client: str | None
    customers: list[str] | None  # The limit under which it ran.
    opened_at: datetime
    opened_by: str
    stop_text: str
    threshold: float
    criteria: list[Mark]
    missing: list[Criterion]
    advice: Advice | None
    decision: Decision | None
    history: list[Act]
    incident: IncidentState | None
    can_decide: bool
    can_reopen: bool
    can_close: bool
    can_resume: bool
    tickets: list[int]
    tickets_gone: int  # How many more it had, which have left the base.
    gone_by_step: list[int]  # The same count for each step of the trail.
    keys: dict[int, str]
    still_open: list[int]  # Those of its tickets, and of its steps', that are not cases yet.
    weeks: list[Week]
    cost: Cost


def show(trail: Trail, settings: Settings, language: Language) -> Shown:
    investigation, words = trail.investigation, Wording(language)
    best, stop, steps = leader(belief_of(investigation)), investigation.stop, investigation.steps
    cause, advice = _conclusion(investigation, best, words)
    weights = investigation.standard.weights
    can_reopen = bool(trail.decision and trail.decision.investigation)
    return Shown(
        status=status_of(stop, best, trail.decision.approved if trail.decision else None),
        cause=cause,
        confidence=None if stop is Stop.PLAYBOOK else best.confidence if best else 0.0,
        stop_reason=stop,
        trail=[_step(investigation, place, words) for place in range(len(steps))],
        id=trail.id,
        kind=investigation.subject.kind,
        question=_question(trail, settings, words),
        has_subject=bool(investigation.topic),
        client=trail.client,
        customers=trail.customers,
        opened_at=trail.opened_at,
        opened_by=trail.opened_by,
        stop_text=_stop_text(investigation, best, words),
        threshold=investigation.standard.threshold,
        criteria=[Mark(c, weights[c], c in best.met, words.say("criterion", c)) for c in Criterion if best],
        missing=best.missing if best else [],
        advice=advice,
        decision=trail.decision,
        history=trail.history,
        incident=trail.incident,
        can_decide=bool(best) and not trail.decision and stop is not Stop.INTERRUPTED,
        can_reopen=can_reopen,
        can_close=can_reopen and trail.incident == "open",
        can_resume=stop.can_resume and not trail.decision and trail.is_whole,
        tickets=best.hypothesis.tickets if best else steps[-1].observation.tickets if cause else [],
        tickets_gone=trail.gone.get(best.name if best else len(steps) - 1, 0) if cause else 0,
        gone_by_step=[trail.gone.get(place, 0) for place in range(len(steps))],
        keys=trail.keys,
        still_open=trail.still_open,
        weeks=_weeks(investigation, best, settings),
        cost=Cost(
            len(steps),
            round(sum(step.seconds for step in steps), 2),
            sum(step.tokens for step in steps),
            round(sum(step.dollars for step in steps), 6),
        ),
    )


def _conclusion(
    investigation: Investigation, best: Standing | None, words: Wording
) -> tuple[Cause | None, Advice | None]:
    if investigation.stop is Stop.PLAYBOOK:
        found = investigation.steps[-1].observation
        playbook = found.facts.get("playbook", found.code)
        summary = words.say("observation", found.code, found.facts)
        advice = Advice(playbook, False, words.say("advice", playbook, found.facts))
        return Cause("playbook", str(found.facts.get("failure", playbook)), {}, [], summary), advice
    if not best:
        return None, None
    hypothesis, code = best.hypothesis, advice_for(best.hypothesis)
    summary = words.hypothesis(hypothesis)
    if hypothesis.facts:
        kind = "repeats" if hypothesis.facts["repeats"] else "tickets"
        summary = words.say("cause", kind, {**hypothesis.facts, "what": summary})
        if hypothesis.is_one_reporters:
            is_all = hypothesis.facts["by_one"] == hypothesis.facts["count"]
            summary += words.say("cause", "all_by_one" if is_all else "most_by_one", hypothesis.facts)
        else:
            known = filter(hypothesis.facts.get, ("reporters", "shared"))
            summary += "".join(words.say("cause", each, hypothesis.facts) for each in known)
    cause = Cause(*headline(hypothesis), hypothesis.factors, hypothesis.terms, summary)
    return cause, Advice(code, is_high_impact(hypothesis), words.say("advice", code, hypothesis.factors))


def _stop_text(investigation: Investigation, best: Standing | None, words: Wording) -> str:
    """Say why it stopped. Where it looked and found no cause, that is what the count of the week showed."""
    counted = next((step.observation for step in investigation.steps if step.probe.skill == "volume"), None)
    if counted and not best and investigation.stop in _LOOKED and words.has("no_cause", counted.code):
        return words.say("no_cause", counted.code, counted.facts)
    return words.say("stop", investigation.stop)


def _step(investigation: Investigation, place: int, words: Wording) -> ShownStep:
    step = investigation.steps[place]
    observation, facts = step.observation, dict(step.observation.facts)
    facts.pop("weekly", None)

    def named(name: str) -> str:
        return words.hypothesis(investigation.hypotheses[name])

    facts |= {key: named(facts[key]) for key in ("best", "by") if key in facts}
    if "drawn" in facts:
        facts["drawn"] = [named(name) for name in facts["drawn"]]
    sought = words.say("sought", step.probe.skill) if not step.probe.hypothesis else None
    return ShownStep(
        step=place + 1,
        planner=step.planner,
        hypothesis=named(step.probe.hypothesis) if step.probe.hypothesis else sought,
        action=step.probe.skill,
        action_text=words.say("skill", step.probe.skill),
        observation=words.say("observation", observation.code, facts),
        code=observation.code,
        facts=facts,
        tickets=observation.tickets,
        confidence=confidence_of(belief_of(investigation, place + 1)),
        seconds=step.seconds,
        tokens=step.tokens,
        planner_failure=step.planner_failure,
    )


def _question(trail: Trail, settings: Settings, words: Wording) -> str:
    subject, topic = trail.investigation.subject, trail.investigation.topic
    facts = {
        "until": subject.until and subject.until.astimezone(settings.timezone).date(),
        "ticket": subject.ticket and trail.keys.get(subject.ticket, subject.ticket),
        "check": subject.check,
        "topic": topic
        and (topic.facts.get(TYPED) or " ".join([*topic.factors.values(), *topic.terms]) or "…"),
    }
    kind = "any_check" if subject.kind == "check" and not subject.check else subject.kind
    return words.say("question", "topic" if topic else kind, facts)


def _weeks(investigation: Investigation, best: Standing | None, settings: Settings) -> list[Week]:
    if not (until := investigation.subject.until):
        return []
    facts = (step.observation.facts for step in investigation.steps)
    totals: list[int] = next((each["weekly"] for each in facts if "weekly" in each), [])
    # Both are counted back from the last week, since a resumed investigation may have seen more or fewer.
    own = dict(enumerate(best.hypothesis.facts["weekly"][::-1] if best else []))
    return [
        Week((until - ago * WEEK).astimezone(settings.timezone).date(), total, own.get(ago))
        for ago, total in enumerate(reversed(totals))
    ][::-1]
