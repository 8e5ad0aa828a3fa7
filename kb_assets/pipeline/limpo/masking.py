"""`limpo/texto`: every text of a ticket with its personal data masked, once for each rules version."""

from collections.abc import Container
from functools import partial

from psycopg import sql
from psycopg.types.json import Jsonb

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.extraction import extract_again
from kb_assets.cleaning.fields import mask_fields
from kb_assets.cleaning.threads.templates import fingerprint
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.models.ner import name_finder
from kb_assets.pipeline.bruto.people import directory
from kb_assets.pipeline.bruto.texts import CLOSED, MESSAGE, Text, raw_texts
from kb_assets.pipeline.rules_version import current_version
from kb_assets.pipeline.step import Counts, Stage, Step, StepContext
from kb_assets.pipeline.word_usage import usage_under
from kb_assets.ticket import ATTACHMENT

_BRUTO = queries("bruto")
_SQL = queries("limpo")


def mask_range(context: StepContext) -> Counts:
    masked = context.advance(partial(mask, context, cleaner_of(context)))
    return {"masked": masked, **context.totals(_SQL["text_totals"])}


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
    rows = []
    extracted = [(text.campo, text.cleaned) for text in texts]
    masked = mask_fields(cleaner, extracted, [text.chamado for text in texts])
    for text, cleaned in zip(texts, masked, strict=True):
        may_repeat = text.campo == MESSAGE and text.papel != ATTACHMENT
        rows.append((*text.changed_to(cleaned), fingerprint(cleaned.text) if may_repeat else None))
    job.execute(_SQL["delete_texts"], {"ids": ids})
    copy_rows(job, "limpo.texto", f"{' '.join(Text._fields)} impressao", rows)
    job.execute(_SQL["save_facts"], {"ids": ids})


def masked_texts(job: Connection, ids: list[int]) -> list[Text]:
    return job.all(Text, _SQL["masked_texts"], {"ids": ids})


def _without_new_secrets(
    context: StepContext, table: sql.Identifier, texts: list[Text], up_to_date: Container[int]
) -> list[Text]:
    """A new rule may know a secret that `bruto` still holds, so `bruto` itself is rewritten."""
    for place, text in enumerate(texts):
        if text.chamado in up_to_date:
            continue
        again = text.changed_to(text.cleaned.then(extract_again(text.texto, context.rules)))
        if again.texto != text.texto:
            texts[place] = again
            field = sql.SQL(_BRUTO["rewrite_field"]).format(table=table, column=sql.Identifier(text.campo))
            context.job.execute(
                _BRUTO["rewrite_message"] if text.campo == MESSAGE else field,
                {**again._asdict(), "verdict": Jsonb({text.campo: [again.acao, again.motivos]})},
            )
    return texts


STEP = Step(
    "limpo/texto",
    "Every text with its personal data replaced by markers.",
    inputs=("bruto/chamado", "bruto/pessoa"),
    run=mask_range,
    by_range=True,
    stages=(Stage.EXTRACTED, Stage.MASKED),
)
