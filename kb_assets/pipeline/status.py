"""The state of a base, from `controle` alone, as the inspector reads it."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from kb_assets.db import requests
from kb_assets.db.backup import records as backups
from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline.bruto import intake
from kb_assets.pipeline.executions import latest_run
from kb_assets.pipeline.notes import state as notes
from kb_assets.pipeline.planner import next_tasks
from kb_assets.pipeline.rules_version import latest_version
from kb_assets.pipeline.steps import STEPS
from kb_assets.pipeline.vetor.embedders import fetch_warnings
from kb_assets.sources.attachments.outcomes import describe
from kb_assets.sources.refusal import Refusal

_MONITORING = queries("monitoring")
_SQL = queries("status")


class _Refused(NamedTuple):
    line: int
    reason: str
    field: str | None
    ticket: int | None


def read_status(database: Database) -> dict[str, Any]:
    with database.connect(Role.INSPECTOR) as inspector:
        base, rules = loaded_base(database, inspector), latest_version(inspector)
        tickets = inspector.one(dict[str, int], _SQL["tickets"])
        names = [name for step in STEPS.values() for name in step.parts]
        failed, unfetched = dict(_failed_checks(inspector)), fetch_warnings(inspector)
        return {
            "source": base.fonte,
            "language": base.idioma,
            "read_at": base.lida_em,
            "watermark": base.marca_dagua,
            "reconciled_at": base.conferida_em,
            "up_to_date_at": base.em_dia_em,
            "rules_version": rules,
            "tickets": tickets,
            "open_tickets": inspector.one(dict, _SQL["open_tickets"]),
            "sensitive_policy": base.sensiveis,
            "excluded": dict(inspector.all(tuple[str, int], _SQL["excluded"])),
            "next_step": next((task.step for task in next_tasks(inspector, rules)), None),
            "ranges": inspector.all(dict, _SQL["ranges"]),
            "quarantined": inspector.one(int, _SQL["quarantined"]),
            "quarantine": quarantine(inspector),
            "attachments": [
                {"reason": reason, "files": files, **describe(reason)}
                for reason, files in inspector.all(tuple[str, int], _SQL["attachments"])
            ],
            "steps": inspector.all(dict, _SQL["latest_steps"], {"steps": names}),
            "backups": backups.summary(inspector),
            "failed_checks": failed,
            "failing": inspector.all(dict, _MONITORING["failing"]),
            "daemon_seen_at": inspector.first(datetime, _MONITORING["daemon_seen"]),
            "pretrained_missing": next(iter(unfetched), None),
            "warnings": [
                *unfetched,
                *failed.values(),
                *backups.warnings(database.settings),
                *_damage(inspector),
                *stale_warning(tickets["stale"]),
                *_reports(inspector),
                *_deliveries(database),
                *_waiting_requests(database),
            ],
        }


def quarantine(connection: Connection) -> list[dict[str, object]]:
    rows = connection.all(_Refused, _SQL["quarantine"])
    return [{**row._asdict(), "cause": str(Refusal(row.reason, row.field))} for row in rows]


def _failed_checks(connection: Connection) -> Iterator[tuple[str, str]]:
    """Name each check that failed when it last ran, with its advice. The leak audit is told by range."""
    for step in STEPS.values():
        for check in (each for each in step.checks if not each.stages):
            name = step.check_name(check)
            for row in connection.all(dict[str, Any], _SQL["latest_counts"], {"step": name}):
                if advice := check.advice(row["contagens"]):
                    yield name, advice
    yield from backups.failures(connection)


def stale_warning(tickets: int) -> Iterator[str]:
    if tickets:
        yield (
            f"Stale tickets: {tickets:,}. They have expired from bruto, so they keep their earlier cleaning "
            "until `kb load` can read the source."
        )


def _reports(inspector: Connection) -> Iterator[str]:
    if reported := inspector.all(int, queries("held")["reported"], {"ids": None}):
        yield f"Tickets with a reported leak: {len(reported):,}. The data-protection officer decides at /retidos."


def _deliveries(database: Database) -> Iterator[str]:
    with database.connect(Role.SERVICE) as service:
        events, failure, given_up, is_off = service.one(
            tuple[int, str, int, bool], queries("outbox")["failing"]
        )
        yield from notes.warnings(service)
    if is_off:
        yield "The webhook answered 410, so nothing is sent to it. Run `kb webhook on`, or change its URL."
    if given_up:
        yield f"Events whose retries have ended: {given_up:,}. They wait for `kb webhook resend`."
    if events and not (is_off and failure.startswith("webhook")):
        receiver = "webhook" if failure.startswith("webhook") else "webhook or the helpdesk"
        yield f"Events that the {receiver} has not taken: {events:,}. They are retried. [{failure}]"


def _waiting_requests(database: Database) -> Iterator[str]:
    with database.connect(Role.SERVICE) as service:
        if waiting := requests.waiting(service):
            idle = "Nothing is carrying them out; start `kb ui`, or run `kb load --skip-source`."
            advice = "They are being carried out." if requests.is_attended(service) else idle
            yield f"Requests of the data-protection officer that wait: {waiting:,}. {advice}"


def damaged_source(kept: int) -> KbError:
    return KbError(
        "damaged_source",
        f"The source is damaged or cut short, so the {kept:,} tickets that it lacks were kept. Export it again, "
        "or mend its quarantined lines; `kb load --allow-removals` would remove them.",
    )


def _damage(inspector: Connection) -> Iterator[str]:
    if (read := latest_run(inspector, intake.STEP.name)) and (kept := read.contagens.get("absent_kept")):
        yield str(damaged_source(kept))


def progress_of(connection: Connection, step: str) -> tuple[int, int]:
    """How much of a step is done, and of how much; zero where that is not known."""
    if stages := STEPS[step].stages:
        return connection.one(tuple[int, int], _SQL["tickets_past"], {"stage": stages[1].value})
    run = latest_run(connection, step)
    return (run.contagens.get("lines", 0), run.contagens.get("of", 0)) if run else (0, 0)
