"""`limpo/padrao`: messages that repeat across the history, and which of them are noise."""

from kb_assets.cleaning.threads.templates import is_noise, min_tickets
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.pipeline import word_usage
from kb_assets.pipeline.executions import mark_done, must_start_over
from kb_assets.pipeline.step import Counts, Step, StepContext

_SQL = queries("limpo")


def count_templates(context: StepContext) -> Counts:
    job, language = context.job, context.language
    with job.transaction():
        tickets = job.one(int, _SQL["masked_tickets"])
        before = noise_templates(job)
        repeated = job.all(tuple[int, int, int, str], _SQL["repeated"], {"least": min_tickets(tickets)})
        rows = [
            (fingerprint, holders, is_noise(sample, language, holders, solutions))
            for fingerprint, holders, solutions, sample in repeated
        ]
        job.execute(_SQL["delete_templates"])
        copy_rows(job, "limpo.padrao", "impressao chamados ruido", rows)
        job.execute(_SQL["share_templates"])
        noise = noise_templates(job)
        affected = job.execute(_SQL["judge_again"], {"fingerprints": list(before ^ noise)}).rowcount
        word_usage.drop_unused(job)  # This is the first step to follow every range's review.
        mark_done(context, tickets)
    return {"rows": len(rows), "noise": len(noise), "tickets_affected": affected}


def noise_templates(job: Connection) -> frozenset[int]:
    return frozenset(job.all(int, _SQL["noise_templates"]))


STEP = Step(
    "limpo/padrao",
    "Messages that repeat across the history, counted on masked text.",
    inputs=("limpo/texto",),
    run=count_templates,
    is_due=lambda job, rules: must_start_over(job, "limpo/padrao", rules, served=False),
)
