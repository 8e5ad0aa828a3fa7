"""The blocking audit of a range: canaries through the real path, then the audit's own detectors."""

from datetime import datetime

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.db.leak_reports import withdraw_reported
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.pipeline import suspicions, withdrawal
from kb_assets.pipeline.bruto.people import directory
from kb_assets.pipeline.limpo.canaries import pass_canaries
from kb_assets.pipeline.step import Check, Counts, Stage, StepContext
from kb_assets.ticket import id_for

_SQL = queries("audit")
_CONTROL = queries("control")
_HELD = queries("held")


def audit_range(context: StepContext) -> Counts:
    try:
        context.once(pass_canaries)
    except KbError:
        withdrawal.withdraw_outdated(context.job, context.task.id_range)
        raise
    scanned = context.advance(lambda ids: _scan(context, context.once(_auditor), ids))
    counts = context.totals(_SQL["of_range"])
    if counts["barred"]:
        withdrawal.withdraw_outdated(context.job, context.task.id_range)
    return {"scanned": scanned, **counts}


def _auditor(context: StepContext) -> Auditor:
    return Auditor(context.language, directory(context.job))


def _scan(context: StepContext, auditor: Auditor, ids: list[int]) -> None:
    job, batch = context.job, {"ids": ids}
    texts = job.all(tuple[int, str, int, str], _SQL["kept_texts"], batch)
    suspicions.record(job, ids, list(suspicions.find(texts, auditor, context.rules)))
    verdicts = job.all(tuple[int, bool], _SQL["set_held"], batch)
    withdrawal.withdraw(job, [ticket for ticket, is_held in verdicts if is_held])


def barred(id_range: str | None, held: int, audited: int) -> KbError:
    return KbError(
        "audit_failed",
        f"The leak audit holds {held} of {audited} tickets in {f'range {id_range}' if id_range else 'this range'}, "
        "so the range is not published. See `kb audit`; then add a rule, or run `kb audit release`.",
    )


def require_passed(context: StepContext) -> None:
    """A blocking check stops only its own run, so whatever publishes asks for the verdict again."""
    audit, id_range = context.totals(_SQL["of_range"]), context.task.id_range
    if audit["barred"]:
        raise barred(id_range, audit["held"], audit["audited"])
    if unaudited := context.job.one(int, _SQL["unaudited"], context.scope):
        raise KbError(
            "not_audited",
            f"{unaudited} tickets of range {id_range} have not passed the leak audit. "
            "Materialize limpo/chamado with its check.",
        )


def release(job: Connection, tickets: list[str] | None, reports: bool = False) -> list[int]:
    """Free held tickets (None: all). One that is reported is the officer's to free, unless `reports` is set."""
    with holding(job, Lock.BASE), job.transaction():
        reported = set(job.all(int, _HELD["reported"], {"ids": None}))
        suspect = set(job.all(int, _HELD["suspect"]))
        held = suspect | reported if reports else suspect - reported
        for name in tickets or ():
            if id_for(name) in reported - held:
                raise KbError(
                    "reported",
                    f"A leak was reported in ticket {name}, so none was released. The data-protection officer "
                    "decides at /retidos; --reported decides in their place.",
                )
            if id_for(name) not in held:
                raise KbError("not_held", f"Ticket {name} is not held, so none was released. See `kb audit`.")
        ids = sorted(set(map(id_for, tickets)) if tickets else held)
        lift(job, ids, reports)
    return ids


def lift(job: Connection, ids: list[int], reports: bool, until: datetime | None = None) -> None:
    """Release for as long as the suspect texts stay as they are. Call it in a transaction, under the base's lock."""
    withdraw_reported(job)  # A case comes back only by being published again.
    job.execute(_HELD["release"], {"ids": ids, "reports": reports, "until": until})
    job.execute(_SQL["set_held"], {"ids": ids})
    job.execute(_HELD["free_open"], {"ids": ids})
    job.execute(_CONTROL["index_is_stale"])


CHECK = Check(
    "leak_audit",
    "Passes canaries through the real path, then scans the range with detectors of its own. "
    "A suspect ticket is held; the range fails above 2% held.",
    run=audit_range,
    advice=lambda counts: (
        barred(None, counts["held"], counts["audited"]).message if counts["barred"] else None
    ),
    blocking=True,
    recorded_as="limpo/auditoria",
    stages=(Stage.CLEANED, Stage.AUDITED),
)
