"""`pronto/fio`: what is searched and shown, built from `limpo` alone and only from tickets that passed the audit."""

import json
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.cleaning.threads.shown import to_show
from kb_assets.cleaning.threads.solution import is_usable
from kb_assets.cleaning.threads.tiers import CUSTOMER_CONFIRMED
from kb_assets.db.queries import copy_rows, queries
from kb_assets.pipeline import sensitive
from kb_assets.pipeline.bruto.texts import by_ticket
from kb_assets.pipeline.limpo import leak_audit
from kb_assets.pipeline.pronto import corrections
from kb_assets.pipeline.step import Counts, Stage, Step, StepContext

_SQL = queries("pronto")


class _Message(NamedTuple):
    chamado: int
    texto: str
    papel: str | None
    criada_em: datetime | None
    resolve: bool


def publish_range(context: StepContext) -> Counts:
    leak_audit.require_passed(context)
    return {"published": context.advance(partial(_publish, context)), **context.totals(_SQL["totals"])}


def _publish(context: StepContext, ids: list[int]) -> None:
    job, language = context.job, context.language
    ids = sorted(set(ids) - set(sensitive.excluded(job, ids)))
    messages = by_ticket(job.all(_Message, _SQL["public_messages"], {"ids": ids}))
    threads = []
    for ticket, title, description in job.all(tuple[int, str, str], _SQL["openings"], {"ids": ids}):
        said = [message for message in messages[ticket] if message.texto]
        text = "\n".join(filter(None, [description, *(message.texto for message in said)]))
        turns = [
            (len(m.texto), m.papel, m.criada_em and m.criada_em.astimezone(UTC).isoformat(), m.resolve)
            for m in said
        ]
        solution = next((to_show(m.texto, m.papel, language) for m in said if m.resolve), None)
        shown = text, solution, is_usable(solution, language), json.dumps(turns)
        threads.append((ticket, without_markers(title), without_markers(text), *shown))
    job.execute(_SQL["begin_batch"])
    copy_rows(job, "fio_novo", "chamado titulo texto conversa solucao util falas", threads)
    job.execute(_SQL["drop_unchanged"], {"ids": ids, "confirmed": CUSTOMER_CONFIRMED})
    job.execute(_SQL["save_threads"], {"language": language, "confirmed": CUSTOMER_CONFIRMED})
    job.execute(_SQL["save_cases"], {"ids": ids})
    if corrected := corrections.corrected_among(job, ids):
        as_solutions = {
            ticket: [to_show(m.texto, m.papel, language) for m in messages[ticket] if m.texto]
            for ticket in corrected
        }
        corrections.apply_to_published(job, as_solutions)
    job.execute(_SQL["mark_served"], {"ids": ids})


STEP = Step(
    "pronto/fio",
    "The search text and its word index, from audited tickets only. What is shown is in pronto.caso, "
    "and BM25's postings in pronto.ocorrencia.",
    inputs=("limpo/chamado",),
    run=publish_range,
    by_range=True,
    stages=(Stage.AUDITED, Stage.PUBLISHED),
)
