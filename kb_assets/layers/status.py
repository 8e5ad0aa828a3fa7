"""The state of a base, from `controle` alone, as the inspector reads it."""

from typing import Any

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.db.schema import vector_version
from kb_assets.errors import KbError
from kb_assets.layers.planner import latest_run, next_tasks
from kb_assets.layers.steps import Counts, Stage, Step
from kb_assets.sources.attachments.outcomes import describe
from kb_assets.sources.refusal import Refusal

_SQL = queries("status")
_CONTROL = queries("control")
_SOUND_PGVECTOR = (0, 8, 4)
REGRESSED = "The retrieval check failed: search finds fewer cited tickets than before. See `kb eval`."
_REACHES = {
    Step.EXTRACT: Stage.EXTRACTED,
    Step.MASK: Stage.MASKED,
    Step.CLEAN: Stage.CLEANED,
    Step.PUBLISH: Stage.PUBLISHED,
    Step.EMBED: Stage.EMBEDDED,
}


def read_status(database: Database) -> dict[str, Any]:
    with database.connect(Role.INSPECTOR) as inspector:
        base = one(inspector, _CONTROL["base"])
        if not base:
            raise database.no_base()
        rules = one(inspector, _CONTROL["latest_rules"]).versao
        tickets = one(inspector, _SQL["tickets"])
        return {
            "source": base.fonte,
            "language": base.idioma,
            "read_at": base.lida_em,
            "watermark": base.marca_dagua,
            "reconciled_at": base.conferida_em,
            "up_to_date_at": base.em_dia_em,
            "rules_version": rules,
            "tickets": tickets._asdict(),
            "open_tickets": one(inspector, _SQL["open_tickets"])._asdict(),
            "sensitive_policy": base.sensiveis,
            "excluded": dict(inspector.execute(_SQL["excluded"]).fetchall()),
            "next_step": next((task.step.value for task in next_tasks(inspector, rules)), None),
            "ranges": [row._asdict() for row in inspector.execute(_SQL["ranges"])],
            "quarantined": one(inspector, _SQL["quarantined"]).lines,
            "quarantine": [
                {**row._asdict(), "cause": str(Refusal(row.reason, row.field))}
                for row in inspector.execute(_SQL["quarantine"])
            ],
            "attachments": [
                {**row._asdict(), **describe(row.reason)} for row in inspector.execute(_SQL["attachments"])
            ],
            "steps": [row._asdict() for row in inspector.execute(_SQL["latest_steps"])],
            "warnings": [
                *server_warnings(inspector),
                *_regression(inspector),
                *_damage(inspector),
                *stale_warning(tickets.stale),
                *_webhook(database),
            ],
        }


def server_warnings(connection: Connection) -> list[str]:
    version = vector_version(connection)
    if version >= _SOUND_PGVECTOR:
        return []
    return [
        f"pgvector is {'.'.join(map(str, version))}; 0.8.4 fixes faults in vacuuming an HNSW index. "
        "If vector search fails, run `kb load --refit`."
    ]


def stale_warning(tickets: int) -> list[str]:
    warning = (
        f"Stale tickets: {tickets:,}. They have expired from bruto, so they keep their earlier cleaning "
        "until `kb load` can read the source."
    )
    return [warning] if tickets else []


def _webhook(database: Database) -> list[str]:
    with database.connect(Role.SERVICE) as service:
        failing = one(service, queries("outbox")["failing"])
    warning = (
        f"Events that the webhook has not taken: {failing.events:,}. They are retried. [{failing.failure}]"
    )
    return [warning] if failing.events else []


def _regression(inspector: Connection) -> list[str]:
    check = latest_run(inspector, Step.EVALUATE)
    return [REGRESSED] if check and check.contagens.get("regressed") else []


def damaged_source(kept: int) -> KbError:
    return KbError(
        "damaged_source",
        f"The source is damaged or cut short, so the {kept:,} tickets that it lacks were kept. Export it again, "
        "or mend its quarantined lines; `kb load --allow-removals` would remove them.",
    )


def _damage(inspector: Connection) -> list[str]:
    read = latest_run(inspector, Step.INTAKE)
    return [str(damaged_source(kept))] if read and (kept := read.contagens.get("absent_kept")) else []


def freshness(database: Database) -> tuple[bool, Counts]:
    """Whether the base has matched its source, and was reconciled with it, within KB_FRESHNESS_HOURS."""
    with database.connect(Role.INSPECTOR) as inspector:
        if not (hours := one(inspector, _SQL["hours_behind"])):
            raise database.no_base()
    limit = database.settings.freshness_hours
    return max(hours.hours_behind, hours.hours_since_reconciled) <= limit, {**hours._asdict(), "limit": limit}


def quarantine_by_reason(database: Database) -> Counts:
    with database.connect(Role.INSPECTOR) as inspector:
        return dict(inspector.execute(_SQL["quarantine_by_reason"]).fetchall())


def work_since(connection: Connection, execution: int) -> Counts:
    """The sums of what the steps after `execution` counted."""
    return {row.name: row.total for row in connection.execute(_SQL["work_since"], {"id": execution})}


def progress_of(connection: Connection, step: Step) -> tuple[int, int]:
    """How much of a step is done, and of how much; zero where that is not known."""
    if step is Step.INTAKE:
        row = one(connection, _SQL["lines_read"])
        return int(row.lines) if row else 0, 0
    if step not in _REACHES:
        return 0, 0
    row = one(connection, _SQL["tickets_past"], {"stage": _REACHES[step].value})
    return row.done, row.total
