"""`limpo/chamado`: each masked ticket with its noise trimmed, its citations, its solution and its tier."""

from functools import partial

from kb_assets.db.queries import queries
from kb_assets.pipeline.limpo import leak_audit
from kb_assets.pipeline.limpo.templates import noise_templates
from kb_assets.pipeline.limpo.threads import clean
from kb_assets.pipeline.step import Counts, Stage, Step, StepContext

_SQL = queries("limpo")


def clean_range(context: StepContext) -> Counts:
    cleaned = context.advance(partial(clean, context, noise_templates(context.job)))
    return {"cleaned": cleaned, **context.totals(_SQL["totals"])}


STEP = Step(
    "limpo/chamado",
    "Each ticket's solution and tier, with the action taken on each message in limpo.mensagem and its "
    "citations in limpo.citacao.",
    inputs=("limpo/texto", "limpo/padrao"),
    run=clean_range,
    by_range=True,
    stages=(Stage.MASKED, Stage.CLEANED),
    checks=(leak_audit.CHECK,),
)
