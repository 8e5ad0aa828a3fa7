"""`limpo.padrao`: messages that repeat across the history, and which of them are noise."""

from kb_assets.cleaning.templates import is_noise, min_tickets
from kb_assets.db.queries import Connection, copy_rows, one, queries
from kb_assets.layers.steps import Counts
from kb_assets.layers.work import Work

_SQL = queries("limpo")
_CONTROL = queries("control")


def count_templates(work: Work) -> Counts:
    job, language = work.job, work.language
    with job.transaction():
        tickets = one(job, _SQL["masked_tickets"]).tickets
        before = noise_templates(job)
        rows = [
            (row.impressao, row.chamados, is_noise(row.amostra, language, row.chamados, row.solucoes))
            for row in job.execute(_SQL["repeated"], {"least": min_tickets(tickets)})
        ]
        job.execute(_SQL["delete_templates"])
        copy_rows(job, "limpo.padrao", "impressao chamados ruido", rows)
        job.execute(_SQL["share_templates"])
        noise = noise_templates(job)
        affected = job.execute(_SQL["judge_again"], {"fingerprints": list(before ^ noise)}).rowcount
        job.execute(_CONTROL["mark_done"], {**work.scope, "tickets": tickets})
    return {"rows": len(rows), "noise": len(noise), "tickets_affected": affected}


def noise_templates(job: Connection) -> frozenset[int]:
    return frozenset(row.impressao for row in job.execute(_SQL["noise_templates"]))
