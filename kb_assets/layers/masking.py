"""`limpo.texto`: every text of a ticket with its personal data masked, once for each rules version."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from psycopg import sql
from psycopg.types.json import Jsonb

from kb_assets.cleaning.pipeline import Cleaner, extract_again
from kb_assets.cleaning.templates import fingerprint
from kb_assets.cleaning.verdict import Action, Cleaned
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.layers.extraction import LABELS, PROSE
from kb_assets.layers.people import directory
from kb_assets.layers.steps import Counts, Stage
from kb_assets.layers.work import Work
from kb_assets.models.ner import name_finder
from kb_assets.ticket import ATTACHMENT

_BRUTO = queries("bruto")
_SQL = queries("limpo")
MESSAGE = "mensagem"
_MESSAGE_FACTS = ("solucao", "criada_em", "interna", "papel", "solicitante")


class Text(NamedTuple):
    ticket: int
    field: str
    order: int
    extracted: Cleaned
    facts: tuple[object, ...] = (None,) * len(_MESSAGE_FACTS)


def mask_range(work: Work) -> Counts:
    masked = work.carry(Stage.EXTRACTED, Stage.MASKED, partial(mask, work, cleaner_of(work)))
    return {"masked": masked, **work.totals(_SQL["text_totals"])}


def cleaner_of(work: Work) -> Cleaner:
    language = work.language
    return Cleaner(language, directory(work.job), work.rules, name_finder(language))


def mask(work: Work, cleaner: Cleaner, ids: list[int]) -> None:
    _remove_secrets_again(work, ids)
    save_masked(work.job, cleaner, ids, list(_texts(work, ids)))
    work.job.execute(_SQL["save_facts"], {"ids": ids})


def save_masked(job: Connection, cleaner: Cleaner, ids: list[int], texts: list[Text]) -> None:
    prose = iter(cleaner.mask([text.extracted.text for text in texts if text.field not in LABELS]))
    rows = []
    for text in texts:
        masked = text.extracted.then(
            cleaner.mask_label(text.extracted.text) if text.field in LABELS else next(prose)
        )
        mark = fingerprint(masked.text) if text.field == MESSAGE and ATTACHMENT not in text.facts else None
        rows.append((*text[:3], *text.facts, mark, masked.action.value, list(masked.reasons), masked.text))
    job.execute(_SQL["delete_texts"], {"ids": ids})
    copy_rows(
        job,
        "limpo.texto",
        f"chamado campo ordem {' '.join(_MESSAGE_FACTS)} impressao acao motivos texto",
        rows,
    )


def fields_of(ticket: Any) -> Iterator[Text]:
    for field in PROSE | LABELS:
        text = getattr(ticket, field) or ""
        if text or field in ticket.extracao:
            action, reasons = ticket.extracao.get(field, (Action.KEPT, ()))
            yield Text(ticket.id, field, 0, Cleaned(text, Action(action), tuple(reasons)))


def _texts(work: Work, ids: list[int]) -> Iterator[Text]:
    for ticket in work.job.execute(_BRUTO["tickets"], {"ids": ids}):
        yield from fields_of(ticket)
    for message in work.job.execute(_BRUTO["messages"], {"ids": ids}):
        facts = tuple(getattr(message, name) for name in _MESSAGE_FACTS)
        yield Text(message.chamado, MESSAGE, message.ordem, stored(message), facts)


def stored(row: Any) -> Cleaned:
    return Cleaned(row.texto, Action(row.acao), tuple(row.motivos))


def _remove_secrets_again(work: Work, ids: list[int]) -> None:
    """A new rule may know a secret that `bruto` still holds, so `bruto` itself is rewritten."""
    older = [row.id for row in work.job.execute(_BRUTO["under_older_rules"], {**work.scope, "ids": ids})]
    if not older:
        return
    for text in list(_texts(work, older)):
        again = text.extracted.then(extract_again(text.extracted.text, work.rules))
        if again.text == text.extracted.text:
            continue
        values = {"ticket": text.ticket, "order": text.order, "text": again.text}
        if text.field == MESSAGE:
            verdict = {"action": again.action.value, "reasons": list(again.reasons)}
            work.job.execute(_BRUTO["rewrite_message"], {**values, **verdict})
        else:
            statement = sql.SQL(_BRUTO["rewrite_field"]).format(column=sql.Identifier(text.field))
            work.job.execute(
                statement, {**values, "verdict": Jsonb({text.field: [again.action, again.reasons]})}
            )
    work.job.execute(_BRUTO["stamp_rules"], {**work.scope, "ids": older})
