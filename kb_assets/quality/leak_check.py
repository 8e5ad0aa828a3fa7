"""The blocking audit of a range: canaries through the real path, then the audit's own detectors."""

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.audit.shapes import shape
from kb_assets.cleaning.audit.suspicion import suspect
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, copy_rows, one, queries
from kb_assets.errors import KbError
from kb_assets.hashing import hash64
from kb_assets.layers import withdrawal
from kb_assets.layers.people import directory
from kb_assets.layers.steps import Counts, Stage
from kb_assets.layers.work import Work
from kb_assets.quality.canaries import pass_canaries
from kb_assets.ticket import id_for

_SQL = queries("audit")
_PRONTO = queries("pronto")
_CONTROL = queries("control")


def audit_range(work: Work) -> Counts:
    try:
        pass_canaries(work)
    except KbError:
        withdrawal.withdraw_outdated(work.job, work.task.id_range)
        raise
    auditor = Auditor(work.language, directory(work.job))
    scanned = work.carry(Stage.CLEANED, Stage.AUDITED, lambda ids: _scan(work, auditor, ids))
    verdict = one(work.job, _PRONTO["audit_of_range"], work.scope)
    if verdict.barrada:
        withdrawal.withdraw_outdated(work.job, work.task.id_range)
    return {
        "scanned": scanned,
        "audited": verdict.auditados,
        "held": verdict.retidos,
        "barred": int(verdict.barrada),
    }


def _scan(work: Work, auditor: Auditor, ids: list[int]) -> None:
    job = work.job
    released = {row[:3]: row.liberada_em for row in job.execute(_SQL["released"], {"ids": ids})}
    suspicions = {}
    for text in job.execute(_SQL["kept_texts"], {"ids": ids}):
        for finding in suspect(text.texto, auditor, work.rules):
            digest = hash64(text.texto)
            suspicions[text.chamado, text.campo, text.ordem, finding.detector] = (
                shape(text.texto[finding.start : finding.end]),
                digest,
                released.get((text.chamado, finding.detector, digest)),
            )
    job.execute(_SQL["delete_suspicions"], {"ids": ids})
    columns = "chamado campo ordem detector forma resumo liberada_em"
    copy_rows(job, "controle.suspeita", columns, (key + facts for key, facts in suspicions.items()))
    held = [row.id for row in job.execute(_SQL["set_held"], {"ids": ids}) if row.retido]
    withdrawal.withdraw(job, held)


def release(job: Connection, tickets: list[str] | None) -> list[int]:
    """Free held tickets (None: all) for as long as their suspect texts stay as they are."""
    with holding(job, Lock.BASE), job.transaction():
        ids = list(map(id_for, tickets)) if tickets else None
        held = [row.id for row in job.execute(_SQL["held"], {"ids": ids})]
        if unknown := [name for name in tickets or () if id_for(name) not in held]:
            raise KbError(
                "not_held", f"Ticket {unknown[0]} is not held, so none was released. See `kb audit`."
            )
        job.execute(_SQL["release"], {"ids": held})
        job.execute(_SQL["set_held"], {"ids": held})
        job.execute(_CONTROL["index_is_stale"])
    return held
