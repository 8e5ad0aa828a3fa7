"""`limpo/texto`: every text of a ticket with its personal data masked, under the current rules."""

from collections.abc import Container

from psycopg import sql
from psycopg.types.json import Jsonb

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.extraction import extract_again
from kb_assets.cleaning.fields import mask_fields
from kb_assets.cleaning.threads.templates import fingerprint
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.models.ner import name_finder
from kb_assets.pipeline.bruto.people import directory
from kb_assets.pipeline.bruto.texts import CLOSED, MESSAGE, Text, by_ticket, packed, raw_texts
from kb_assets.pipeline.limpo import review
from kb_assets.pipeline.rules_version import current_version
from kb_assets.pipeline.step import Counts, Stage, Step, StepContext
from kb_assets.pipeline.word_usage import usage_under
from kb_assets.ticket import ATTACHMENT

_BRUTO = queries("bruto")
_SQL = queries("limpo")


def mask_range(context: StepContext) -> Counts:
    reviewed = review.carry_forward(context)
    masked = context.advance(lambda ids: mask(context, context.once(cleaner_of), ids))
    return {"masked": masked, **reviewed, **context.totals(_SQL["text_totals"])}


def cleaner_of(context: StepContext) -> Cleaner:
    job, language = context.job, context.language
    usage = usage_under(job, current_version(job, context.rules))
    return Cleaner(language, directory(job), context.rules, name_finder(language), usage)


def mask(context: StepContext, cleaner: Cleaner, ids: list[int], table: sql.Identifier = CLOSED) -> None:
    """Mask closed or open tickets. One that has expired from `bruto` is masked again from its masked text."""
    job = context.job
    expired = job.all(int, sql.SQL(_BRUTO["expired"]).format(table=table), {"ids": ids})
    up_to_date = set(job.all(int, _BRUTO["stamp_rules"], {**context.scope, "ids": ids}))
    texts = _without_new_secrets(
        context, table, raw_texts(job, table, ids) + masked_texts(job, expired), up_to_date
    )
    extracted = [(text.campo, text.cleaned) for text in texts]
    masked = mask_fields(cleaner, extracted, [text.chamado for text in texts])
    before, after = by_ticket(texts), by_ticket(map(Text.changed_to, texts, masked))
    touching = review.rules_touching(job, context.rules)
    rows = [
        (ticket, touching(text.texto for text in before[ticket] + its), packed(map(_as_stored, its)))
        for ticket, its in after.items()
    ]
    job.execute(_SQL["delete_texts"], {"ids": ids})
    copy_rows(job, "limpo.textos", "chamado tocado_por textos", rows)
    job.execute(_SQL["save_facts"], {"ids": ids})


def _as_stored(text: Text) -> dict[str, object]:
    may_repeat = text.campo == MESSAGE and text.papel != ATTACHMENT
    return {**text._asdict(), "chamado": None, "impressao": fingerprint(text.texto) if may_repeat else None}


def masked_texts(job: Connection, ids: list[int]) -> list[Text]:
    return job.all(Text, _SQL["masked_texts"], {"ids": ids})


def _without_new_secrets(
    context: StepContext, table: sql.Identifier, texts: list[Text], up_to_date: Container[int]
) -> list[Text]:
    """A new rule may know a secret that `bruto` still holds, so `bruto` itself is rewritten."""
    messages = []
    for place, text in enumerate(texts):
        if text.chamado in up_to_date:
            continue
        again = text.changed_to(text.cleaned.then(extract_again(text.texto, context.rules)))
        if again.texto == text.texto:
            continue
        texts[place] = again
        if text.campo == MESSAGE:
            messages.append(again)
        else:
            field = sql.SQL(_BRUTO["rewrite_field"]).format(table=table, column=sql.Identifier(text.campo))
            verdict = Jsonb({text.campo: [again.acao, again.motivos]})
            context.job.execute(field, {**again._asdict(), "verdict": verdict})
    for ticket, its in by_ticket(messages).items():
        new = [{"ordem": m.ordem, "texto": m.texto, "acao": m.acao, "motivos": m.motivos} for m in its]
        context.job.execute(_BRUTO["rewrite_messages"], {"ticket": ticket, "texts": Jsonb(new)})
    return texts


STEP = Step(
    "limpo/texto",
    "Every text with its personal data replaced by markers.",
    inputs=("bruto/chamado", "bruto/pessoa"),
    run=mask_range,
    by_range=True,
    stages=(Stage.EXTRACTED, Stage.MASKED),
)
