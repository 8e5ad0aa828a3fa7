"""Which checks are failing, since when, and how sure it is that things changed at that point.

Slowness is dated by the times that the retrieval check records. Without them no cause is correlated in time.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy

from kb_assets.investigation.core import rates
from kb_assets.investigation.platform.facts import AUDIT_STEP, INTAKE_STEP, RETRIEVAL_STEP, Records, Run

CHECKS = ("run", "leak_audit", "retrieval_benchmark", "quarantine", "freshness")
RUN, AUDIT, RETRIEVAL, QUARANTINE, FRESHNESS = CHECKS
SLOW = "slow"
_SLOWER = 1.5
_LEAST_NOISE = 0.15  # The logarithm of a median time varies at least this much between measurements.


@dataclass
class Symptom:
    """`runs` are its measurements, oldest first; it began with `bad`, and `good` is the one before."""

    name: str
    runs: list[Run] = field(default_factory=list)
    good: Run | None = None
    bad: Run | None = None
    p: float = 1.0  # The chance that the measurements before and after differ so much for no reason.
    facts: dict[str, float] = field(default_factory=dict)


def failed_runs(records: Records) -> list[Run]:
    """The latest run of each step and range, where that failed or its process died."""
    latest = {(run.step, run.id_range): run for run in records.runs}.values()
    is_idle = not records.is_loading()
    # A barred range refuses to publish, and that is the audit's verdict, not another failure.
    failed = [run for run in latest if run.failure not in (None, "audit_failed")]
    # A run that died after its last batch is never repeated; the next step's starting shows that.
    return failed + [run for run in latest if is_idle and not run.ended and run.step == records.runs[-1].step]


def failing(records: Records) -> dict[str, int | None]:
    """Each failing check, with the run at which it began to fail. The likeliest root comes first."""
    found: dict[str, int | None] = {}
    for name in (RUN, AUDIT, RETRIEVAL):
        if bad := symptom_of(records, name).bad:
            found[name] = bad.id
    succeeded = [run for run in records.runs if run.ended and not run.failure]
    if lines := sum(records.quarantine().values()):
        reads = [run for run in succeeded if run.step == INTAKE_STEP]
        bad = _began(QUARANTINE, reads, lambda run: run.counts.get("quarantined") == lines).bad
        found[QUARANTINE] = bad.id if bad else None
    if records.hours_overdue():
        found[FRESHNESS] = max((run.id for run in succeeded), default=None)
    return found


def symptom_of(records: Records, name: str) -> Symptom:
    readers = {RUN: _failure, FRESHNESS: _failure, AUDIT: _audit, RETRIEVAL: _retrieval, SLOW: _slowness}
    return readers[name](records) if name in readers else Symptom(name)


def score(run: Run, ranking: str, measure: str) -> float:
    return float(run.counts["rankings"].get(ranking, {}).get(measure, 0))


def _began(name: str, runs: list[Run], is_bad: Callable[[Run], object]) -> Symptom:
    """Date a symptom by the first of the bad runs that the list ends with."""
    place = len(runs)
    while place and is_bad(runs[place - 1]):
        place -= 1
    if place == len(runs):
        return Symptom(name, runs)
    return Symptom(name, runs, runs[place - 1] if place else None, runs[place])


def _measurements(records: Records) -> list[Run]:
    evaluations = (run for run in records.runs if run.step == RETRIEVAL_STEP)
    return [run for run in evaluations if run.counts.get("rankings") and not run.counts.get("reused")]


def _failure(records: Records) -> Symptom:
    if not (failed := failed_runs(records)):
        return Symptom(RUN)
    last = failed[-1]
    tries = [run for run in records.runs if (run.step, run.id_range) == (last.step, last.id_range)]
    symptom = _began(RUN, tries, lambda run: run.failure or not run.ended)
    place = tries.index(symptom.bad or last)
    failures = len(tries) - place
    symptom.p = rates.more_often(failures, failures, sum(bool(run.failure) for run in tries[:place]), place)
    return symptom


def _audit(records: Records) -> Symptom:
    if not (barred := records.barred_ranges()):
        return Symptom(AUDIT)
    runs = [run for run in records.runs if (run.step, run.id_range) == (AUDIT_STEP, barred[0]) and run.counts]
    symptom = _began(AUDIT, runs, lambda run: run.counts["barred"])
    if not symptom.bad:  # The range is barred now, so its last audit is blamed whatever that recorded.
        symptom = _began(AUDIT, runs, lambda run: run is runs[-1])
    if symptom.bad:
        now, before = symptom.bad.counts, symptom.good.counts if symptom.good else {"held": 0, "audited": 0}
        symptom.facts = {"held": now["held"], "audited": now["audited"], "held_before": before["held"]}
        added = max(now["held"] - before["held"], 0)
        symptom.p = rates.more_often(added, max(now["scanned"], added), before["held"], before["audited"])
    return symptom


def _retrieval(records: Records) -> Symptom:
    symptom = _began(RETRIEVAL, _measurements(records), lambda run: run.counts["regressed"])
    if symptom.bad:
        symptom.facts = {"after": score(symptom.bad, "learned", "hit@5")}
    if symptom.good and symptom.bad:
        symptom.facts["before"] = score(symptom.good, "learned", "hit@5")
        symptom.p = fell(symptom.good, symptom.bad, "learned")
    return symptom


def fell(good: Run, bad: Run, ranking: str) -> float:
    """The p-value of a fall in the share of questions with a right ticket first, or in the first five."""
    then, now = good.counts["questions"], bad.counts["questions"]
    return 2 * min(
        rates.more_often(score(good, ranking, cut) * then, then, score(bad, ranking, cut) * now, now)
        for cut in ("hit@1", "hit@5")
    )


def _slowness(records: Records) -> Symptom:
    """The likeliest step up in the median time that the retrieval check records, among its last runs."""
    runs = _measurements(records)[-30:]
    times = np.log([max(score(run, "learned", "p50_ms"), 0.1) for run in runs])
    best = Symptom(SLOW, runs, facts={"after": float(np.exp(times[-1]))} if runs else {})
    for place in range(1, len(runs)):
        before, after = times[:place], times[place:]
        step = float(min(after.mean(), times[-1]) - before.mean())
        squares = ((before - before.mean()) ** 2).sum() + ((after - after.mean()) ** 2).sum()
        noise = max(_LEAST_NOISE, float(np.sqrt(squares / max(len(runs) - 2, 1))))
        z = step / noise / np.sqrt(1 / len(before) + 1 / len(after))
        p = (len(runs) - 1) * float(scipy.stats.norm.sf(z))
        if step >= np.log(_SLOWER) and p < min(best.p, 0.05):
            facts = {"before": float(np.exp(before.mean())), "after": float(np.exp(after.mean()))}
            best = Symptom(SLOW, runs, runs[place - 1], runs[place], p, facts)
    return best
