"""`limpo.chamado`: a verdict for each message; citations, solution and tier for each ticket."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kb_assets.cleaning.noise import trim_description
from kb_assets.cleaning.sensitive.detector import categories
from kb_assets.cleaning.thread import Turn, read_thread
from kb_assets.cleaning.tiers import tier
from kb_assets.cleaning.verdict import Action, Cleaned
from kb_assets.db.queries import copy_rows, queries
from kb_assets.hashing import hash64
from kb_assets.layers import sensitive
from kb_assets.layers.extraction import LABELS, PROSE
from kb_assets.layers.masking import MESSAGE, stored
from kb_assets.layers.steps import Counts, Stage
from kb_assets.layers.templates import noise_templates
from kb_assets.layers.work import Work
from kb_assets.settings import Language
from kb_assets.ticket import HIGHEST_ID

_SQL = queries("limpo")
_OPENING = ("titulo", "descricao", "descricao_original")
_TICKET_COLUMNS = f"id cliente aberto_em fechado_em solucao sinais nivel regras {' '.join(PROSE | LABELS)}"


@dataclass
class _Rows:
    tickets: list[tuple[object, ...]] = field(default_factory=list)
    messages: list[tuple[object, ...]] = field(default_factory=list)
    citations: list[tuple[object, ...]] = field(default_factory=list)
    outcomes: dict[tuple[int, str, int], Cleaned] = field(default_factory=dict)


def clean_range(work: Work) -> Counts:
    cleaned = work.carry(Stage.MASKED, Stage.CLEANED, partial(clean, work, noise_templates(work.job)))
    return {"cleaned": cleaned, **work.totals(_SQL["totals"])}


def clean(work: Work, templates: Container[int], ids: list[int]) -> None:
    job, language = work.job, work.language
    texts = by_ticket(job.execute(_SQL["masked_texts"], {"ids": ids}))
    rows = _Rows()
    for ticket in job.execute(_SQL["ticket_facts"], {"ids": ids}):
        _clean_ticket(ticket, texts[ticket.id], language, templates, work.task.rules, rows)
    job.execute(_SQL["delete_tickets"], {"ids": ids})
    copy_rows(job, "limpo.chamado", _TICKET_COLUMNS, rows.tickets)
    copy_rows(
        job, "limpo.mensagem", "chamado ordem criada_em interna papel acao motivos texto", rows.messages
    )
    copy_rows(job, "limpo.citacao", "chamado numero chave tipo publica citada_em", rows.citations)
    _record_history(work, ids, rows.outcomes)
    found: dict[int, set[str]] = {ticket: set() for ticket in ids}
    for (ticket, _, _), outcome in rows.outcomes.items():
        found[ticket] |= categories(outcome.text, language)
    sensitive.flag(job, found)


def by_ticket(rows: Iterable[Any]) -> defaultdict[int, list[Any]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.chamado].append(row)
    return grouped


def _clean_ticket(
    ticket: Any,
    texts: list[Any],
    language: Language,
    templates: Container[int],
    rules: int | None,
    rows: _Rows,
) -> None:
    fields = {text.campo: stored(text) for text in texts if text.campo != MESSAGE}
    for name in fields.keys() & {"descricao", "descricao_original"}:
        fields[name] = fields[name].then(trim_description(fields[name].text, language))
    value = {name: fields[name].text if name in fields else "" for name in PROSE | LABELS}

    messages = {text.ordem: text for text in texts if text.campo == MESSAGE}
    turns = [
        Turn(m.ordem, m.papel, m.interna, m.solucao, m.texto, m.solicitante, m.acao == Action.HELD)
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
    for message, trimmed, role in zip(messages.values(), thread.turns, thread.roles, strict=True):
        outcome = stored(message).then(trimmed)
        rows.outcomes[ticket.id, MESSAGE, message.ordem] = outcome
        facts = (ticket.id, message.ordem, message.criada_em, message.interna, role)
        rows.messages.append((*facts, outcome.action.value, list(outcome.reasons), outcome.text))
    for citation in thread.citations:
        if (citation.ticket or 0) > HIGHEST_ID:
            continue
        source = messages.get(citation.order)
        when = (source.criada_em or ticket.fechado_em) if source else ticket.aberto_em
        public = not (source and source.interna)
        rows.citations.append((ticket.id, citation.ticket, citation.key, "mention", public, when))
    # A source does not say when a link was made; closing is the latest that it can be assumed.
    for to, kind in ticket.ligacoes:
        target = (to, None) if isinstance(to, int) else (None, to)
        rows.citations.append((ticket.id, *target, kind, True, ticket.fechado_em))


def _record_history(work: Work, ids: list[int], outcomes: dict[tuple[int, str, int], Cleaned]) -> None:
    latest = {
        (row.chamado, row.campo, row.ordem): (row.acao, row.motivos, row.resumo)
        for row in work.job.execute(_SQL["latest_history"], {"ids": ids})
    }
    now = {key: (out.action.value, list(out.reasons), hash64(out.text)) for key, out in outcomes.items()}
    now |= {key: ("removed", [], 0) for key in latest.keys() - now.keys()}
    copy_rows(
        work.job,
        "controle.limpeza",
        "chamado campo ordem acao motivos resumo regras execucao",
        (
            (*key, *result, work.task.rules, work.execution)
            for key, result in now.items()
            if latest.get(key) != result
        ),
    )
