"""`pronto`: what is searched and shown, built from `limpo` alone and only from tickets that passed the audit."""

import json
from datetime import UTC
from functools import partial

from kb_assets.cleaning.tiers import CUSTOMER_CONFIRMED
from kb_assets.cleaning.verdict import without_markers
from kb_assets.db.queries import copy_rows, one, queries
from kb_assets.errors import KbError
from kb_assets.layers import sensitive
from kb_assets.layers.limpo import by_ticket
from kb_assets.layers.steps import Counts, Stage
from kb_assets.layers.work import Work

_SQL = queries("pronto")


def publish_range(work: Work) -> Counts:
    # A blocking check stops only its own run, so the verdict is enforced here too.
    audit = one(work.job, _SQL["audit_of_range"], work.scope)
    if audit.barrada:
        raise barred(audit.faixa, audit.retidos, audit.auditados)
    if audit.unaudited:
        raise KbError(
            "not_audited",
            f"{audit.unaudited} tickets of range {audit.faixa} have not passed the leak audit. "
            "Materialize limpo/chamado with its check.",
        )
    published = work.carry(Stage.AUDITED, Stage.PUBLISHED, partial(_publish, work))
    return {"published": published, **work.totals(_SQL["totals"])}


def barred(id_range: str, held: int, audited: int) -> KbError:
    return KbError(
        "audit_failed",
        f"The leak audit holds {held} of {audited} tickets in range {id_range}, so the range is not published. "
        "See `kb audit`; then add a rule, or run `kb audit release`.",
    )


def _publish(work: Work, ids: list[int]) -> None:
    job = work.job
    ids = sorted(set(ids) - set(sensitive.excluded(job, ids)))
    messages = by_ticket(job.execute(_SQL["public_messages"], {"ids": ids}))
    threads = []
    for ticket in job.execute(_SQL["tickets"], {"ids": ids}):
        parts = [ticket.descricao or ticket.descricao_original, *(m.texto for m in messages[ticket.id])]
        text = "\n".join(filter(None, parts))
        turns = json.dumps(
            [
                (len(m.texto), m.papel, m.criada_em and m.criada_em.astimezone(UTC).isoformat())
                for m in messages[ticket.id]
                if m.texto
            ]
        )
        threads.append((ticket.id, without_markers(ticket.titulo), without_markers(text), text, turns))
    job.execute(_SQL["begin_batch"])
    copy_rows(job, "fio_novo", "chamado titulo texto conversa falas", threads)
    job.execute(_SQL["save_threads"], {"language": work.language, "confirmed": CUSTOMER_CONFIRMED})
    job.execute(_SQL["save_cases"], {"ids": ids})
    job.execute(_SQL["mark_served"], {"ids": ids})
