"""`pronto/aberto`: the complaints of open tickets, cleaned and audited like any other text."""

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cleaning.fields import FIELDS, trim_fields
from kb_assets.db.base import BaseRow, loaded_base
from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.pipeline import suspicions
from kb_assets.pipeline.bruto.people import directory
from kb_assets.pipeline.bruto.texts import OPEN, Text, by_ticket
from kb_assets.pipeline.limpo import masking
from kb_assets.pipeline.limpo.canaries import pass_canaries
from kb_assets.pipeline.sensitive import categories, second_opinion
from kb_assets.pipeline.step import Counts, Step, StepContext

_SQL = queries("open_tickets")
_HELD = queries("held")
_BATCH = 100


def publish_open(context: StepContext) -> Counts:
    job = context.job
    due = job.all(int, _SQL["due"], context.scope)
    try:
        pass_canaries(context)
        doubt = None
    except KbError as error:
        # A range's audit reports this failure; raised here, it would keep that audit from running.
        doubt = error.code
    base = loaded_base(context.database, job)
    cleaner, auditor = masking.cleaner_of(context), Auditor(base.idioma, directory(job))
    for start in range(0, len(due), _BATCH):
        ids = due[start : start + _BATCH]
        with job.transaction():
            job.execute(_SQL["withdraw"], {"ids": ids})
            masking.mask(context, cleaner, ids, OPEN)
            texts = by_ticket(masking.masked_texts(job, ids))
            for ticket in ids:
                _publish(context, base, auditor, ticket, texts[ticket], doubt)
    return {"open_cleaned": len(due), **context.totals(_SQL["totals"])}


def _publish(
    context: StepContext, base: BaseRow, auditor: Auditor, ticket: int, texts: list[Text], doubt: str | None
) -> None:
    fields = trim_fields({text.campo: text.cleaned for text in texts}, base.idioma)
    objection = _objection(context, auditor, ticket, fields)
    held = doubt or objection
    model = second_opinion(context.job, context.database.settings)
    sensitive = sorted(categories([each.text for each in fields.values()], base.idioma, model))
    values = {name: (name in fields and fields[name].text) or None for name in FIELDS}
    has_text = values["titulo"] or values["descricao"]
    served = bool(has_text) and not held and not (sensitive and base.sensiveis == "exclude")
    if served:
        opening = {name: values[name] or "" for name in ("titulo", "descricao")}
        context.job.execute(
            _SQL["publish"], {**values, **opening, "id": ticket, "sensitive": bool(sensitive)}
        )
    outcome = {"held": held, "sensitive": sensitive, "served": served, "execution": context.execution}
    context.job.execute(_SQL["record"], {**context.scope, **outcome, "id": ticket})


def _objection(context: StepContext, auditor: Auditor, ticket: int, fields: dict[str, Cleaned]) -> str | None:
    """Record what is suspect, and give the first reason to hold the ticket. A text that was held back has no shape."""
    found = [
        suspicions.Suspicion(ticket, name, 0, each.reasons[-1], "", 0)
        for name, each in fields.items()
        if each.action is Action.HELD
    ]
    found += suspicions.find(
        [(ticket, name, 0, each.text) for name, each in fields.items()], auditor, context.rules
    )
    if holding := suspicions.record(context.job, [ticket], found):
        return holding[0].detector
    return "reported" if context.job.all(int, _HELD["reported"], {"ids": [ticket]}) else None


STEP = Step(
    "pronto/aberto",
    "The complaints of open tickets, cleaned and audited. They are never search candidates.",
    inputs=("bruto/entrada", "bruto/pessoa"),
    run=publish_open,
    is_due=lambda job, rules: bool(job.all(int, _SQL["due"], {"rules": rules})),
)
