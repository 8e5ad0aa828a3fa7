"""Writes masked tickets to `limpo`: a verdict for each message; citations, solution and tier for each ticket."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from kb_assets.cleaning.engine.verdict import Action, Cleaned
from kb_assets.cleaning.fields import FIELDS, trim_fields
from kb_assets.cleaning.threads.thread import read_thread
from kb_assets.cleaning.threads.tiers import tier
from kb_assets.cleaning.threads.turn import Turn
from kb_assets.db.queries import Connection, copy_rows, queries
from kb_assets.hashing import hash64
from kb_assets.pipeline import sensitive
from kb_assets.pipeline.bruto.texts import MESSAGE, Text, by_ticket, packed
from kb_assets.pipeline.limpo.masking import masked_texts
from kb_assets.pipeline.step import StepContext
from kb_assets.settings import Language
from kb_assets.ticket import HIGHEST_ID

Place = tuple[int, str, int]  # A text's ticket, field and order.

_SQL = queries("limpo")
_OPENING = ("titulo", "descricao", "descricao_original")
_HISTORY_KEYS = ("campo", "ordem", "acao", "motivos", "resumo")
_TICKET_COLUMNS = f"id cliente aberto_em fechado_em solucao sinais nivel regras {' '.join(FIELDS)}"


class _Ticket(NamedTuple):
    id: int
    cliente: str | None
    aberto_em: datetime
    fechado_em: datetime
    ligacoes: list[tuple[int | str, str]]


@dataclass
class _Rows:
    tickets: list[tuple[object, ...]] = field(default_factory=list)
    messages: list[tuple[object, ...]] = field(default_factory=list)
    citations: list[tuple[object, ...]] = field(default_factory=list)
    outcomes: dict[Place, Cleaned] = field(default_factory=dict)


def clean(context: StepContext, templates: Container[int], ids: list[int]) -> None:
    job, language = context.job, context.language
    texts = by_ticket(masked_texts(job, ids))
    rows = _Rows()
    for ticket in job.all(_Ticket, _SQL["ticket_facts"], {"ids": ids}):
        _clean_ticket(ticket, texts[ticket.id], language, templates, context.task.rules, rows)
    job.execute(_SQL["delete_tickets"], {"ids": ids})
    copy_rows(job, "limpo.chamado", _TICKET_COLUMNS, rows.tickets)
    copy_rows(job, "limpo.mensagens", "chamado textos", rows.messages)
    copy_rows(job, "limpo.citacao", "chamado numero chave tipo publica citada_em", rows.citations)
    _record_history(context, ids, rows.outcomes)
    kept: dict[int, list[str]] = {ticket: [] for ticket in ids}
    for (number, _, _), outcome in rows.outcomes.items():
        kept[number].append(outcome.text)
    model = sensitive.second_opinion(job, context.database.settings)
    sensitive.flag(job, {ticket: sensitive.categories(kept[ticket], language, model) for ticket in ids})


def _clean_ticket(
    ticket: _Ticket,
    texts: list[Text],
    language: Language,
    templates: Container[int],
    rules: int | None,
    rows: _Rows,
) -> None:
    fields = trim_fields({text.campo: text.cleaned for text in texts if text.campo != MESSAGE}, language)
    value = {name: fields[name].text if name in fields else "" for name in FIELDS}

    messages = {text.ordem: text for text in texts if text.campo == MESSAGE}
    turns = [
        Turn(
            *(m.ordem, m.papel, bool(m.interna), m.solucao, m.texto, bool(m.solicitante)),
            held=m.acao == Action.HELD,
            timestamp=m.criada_em.timestamp() if m.criada_em else None,
        )
        for m in messages.values()
    ]
    opening = [value[name] for name in _OPENING]
    thread = read_thread(ticket.id, value["chave"] or None, opening, turns, language, templates)

    rows.tickets.append(
        (
            *(ticket.id, ticket.cliente, ticket.aberto_em, ticket.fechado_em),
            *(thread.solution, list(thread.signals), tier(thread.signals), rules),
            *(text if name in _OPENING else text or None for name, text in value.items()),
        )
    )
    rows.outcomes.update({(ticket.id, name, 0): outcome for name, outcome in fields.items()})
    stored = []
    for message, trimmed, role in zip(messages.values(), thread.turns, thread.roles, strict=True):
        outcome = message.cleaned.then(trimmed)
        rows.outcomes[ticket.id, MESSAGE, message.ordem] = outcome
        facts = {
            "ordem": message.ordem,
            "criada_em": message.criada_em,
            "interna": message.interna,
            "papel": role,
        }
        stored.append(facts | {"acao": outcome.action, "motivos": outcome.reasons, "texto": outcome.text})
    rows.messages.append((ticket.id, packed(stored)))
    for citation in thread.citations:
        if (citation.ticket or 0) > HIGHEST_ID:
            continue
        source = messages.get(citation.order or 0)
        when = (source.criada_em or ticket.fechado_em) if source else ticket.aberto_em
        public = not (source and source.interna)
        rows.citations.append((ticket.id, citation.ticket, citation.key, "mention", public, when))
    # A source does not say when a link was made; closing is the latest that it can be assumed.
    for to, kind in ticket.ligacoes:
        target = (to, None) if isinstance(to, int) else (None, to)
        rows.citations.append((ticket.id, *target, kind, True, ticket.fechado_em))


def latest_outcomes(job: Connection, ids: list[int]) -> dict[Place, tuple[str, list[str], int]]:
    """The action, the reasons and the hash of each text, as it was last cleaned."""
    rows = job.all(tuple[int, str, int, str, list[str], int], _SQL["latest_history"], {"ids": ids})
    return {row[:3]: row[3:] for row in rows}


def _record_history(context: StepContext, ids: list[int], outcomes: dict[Place, Cleaned]) -> None:
    latest = latest_outcomes(context.job, ids)
    now = {key: (out.action.value, list(out.reasons), hash64(out.text)) for key, out in outcomes.items()}
    now |= {key: ("removed", [], 0) for key in latest.keys() - now.keys()}
    changed = defaultdict(list)
    for (ticket, name, order), result in now.items():
        if latest.get((ticket, name, order)) != result:
            changed[ticket].append(dict(zip(_HISTORY_KEYS, (name, order, *result), strict=True)))
    rows = (
        (ticket, context.execution, context.task.rules, packed(texts)) for ticket, texts in changed.items()
    )
    copy_rows(context.job, "controle.limpezas", "chamado execucao regras textos", rows)
