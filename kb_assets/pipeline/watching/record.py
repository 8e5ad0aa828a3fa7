"""Records which checks, monitors and steps fail, and queues an event for each that changes colour."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC
from typing import Any, NamedTuple

from kb_assets.db.backup import records as backups
from kb_assets.db.base import read_base
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.outbound import endpoint, outbox
from kb_assets.pipeline import planner
from kb_assets.pipeline.step import Check, Monitor
from kb_assets.pipeline.steps import STEPS
from kb_assets.pipeline.watching import verdicts
from kb_assets.pipeline.watching.verdicts import Outcome
from kb_assets.settings import Settings

FAILED, RECOVERED = "check.failed", "check.recovered"
_SQL = queries("monitoring")
# No load runs these, but `controle.execucao` has their outcomes too.
_BACKUP = {backups.BACKUP: "step", backups.CHECK: "check"}


class _Standing(NamedTuple):
    name: str
    kind: str
    red: Mapping[str | None, str]  # The reason code of each failing range. None is the whole history.
    level: str = "error"


def note_daemon(job: Connection) -> None:
    job.execute(_SQL["beat"])


def record(job: Connection, settings: Settings, monitors: Mapping[str, Outcome]) -> None:
    """A monitor that is not among `monitors` keeps its last outcome. Before the first load nothing can fail."""
    if not read_base(job):
        return
    with holding(job, Lock.RANGE, "the record of checks"), job.transaction():
        standings = [*_checks(job), *_monitors(monitors), *_steps(job)]
        for name, kind, red, level in standings:
            where = {"ranges": sorted(each or "" for each in red), "reason": min(red.values(), default=None)}
            job.execute(_SQL["record"], {"name": name, "kind": kind, "level": level, **where})
        known = [each.name for each in standings] + [monitor.name for _, monitor in verdicts.MONITORS]
        job.execute(_SQL["forget_others"], {"names": known})
        if settings.webhook_url and settings.webhook_checks:
            _queue_events(job)


def _reason(check: Check | Monitor, outcome: Outcome) -> str | None:
    if isinstance(outcome, KbError):
        return outcome.code
    return "not_passed" if check.advice(outcome) else None


def _checks(job: Connection) -> Iterator[_Standing]:
    for step in STEPS.values():
        for check in step.checks:
            # A red partition that is being done again has no verdict yet, and has not recovered.
            before = dict(job.all(tuple[str | None, str], _SQL["red_before"], {"name": check.name}))
            now = {place: _reason(check, each) for place, each in verdicts.of_check(job, step, check).items()}
            yield _Standing(check.name, "check", {place: why for place, why in (before | now).items() if why})


def _monitors(outcomes: Mapping[str, Outcome]) -> Iterator[_Standing]:
    for _, monitor in verdicts.MONITORS:
        if monitor.name in outcomes:
            why, level = (
                _reason(monitor, outcomes[monitor.name]),
                "warning" if monitor.only_warns else "error",
            )
            yield _Standing(monitor.name, "monitor", {None: why} if why else {}, level)


def _steps(job: Connection) -> Iterator[_Standing]:
    failed = job.all(tuple[str, str | None, str], _SQL["failed_runs"])
    for step in STEPS.values():
        red = {id_range: code for name, id_range, code in failed if name == step.name}
        if red and step.inputs:  # Work that is no longer due will never run again to clear its failure.
            due = planner.due_ranges(job, step)
            red = {id_range: code for id_range, code in red.items() if id_range in due}
        yield _Standing(step.name, "step", red)
    for name, kind in _BACKUP.items():
        yield _Standing(name, kind, {place: code for each, place, code in failed if each == name})


def _queue_events(job: Connection) -> None:
    for facts in job.all(dict[str, Any], _SQL["untold"]):
        facts["since"] = facts["since"].astimezone(UTC).isoformat()
        # The subject holds the facts, since the check may have changed again by the time that it is sent.
        outbox.queue(
            job, FAILED if facts["partitions"] else RECOVERED, f"{facts['check']} {json.dumps(facts)}"
        )


def _send(delivery: outbox.Delivery) -> bool:
    name, _, facts = delivery.subject.partition(" ")
    this = {"kinds": list(EVENTS), "name": name, "queued_at": delivery.event.queued_at}
    if not delivery.database.settings.webhook_checks or delivery.job.one(bool, _SQL["is_superseded"], this):
        return False
    outbox.call_webhook(delivery, json.loads(facts))
    return True


EVENTS: outbox.Events = dict.fromkeys((FAILED, RECOVERED), outbox.Sender(_send, endpoint.is_open))
