"""What became of one ticket, or why it is absent. It reads no text, and needs no job credential."""

import re
from itertools import groupby
from typing import Any

from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.layers.steps import Stage
from kb_assets.privacy.absence import UNKNOWN_KEY, why_absent
from kb_assets.privacy.routines import by_routine
from kb_assets.sources.attachments.outcomes import describe
from kb_assets.sources.refusal import Refusal
from kb_assets.ticket import id_in, id_of, tidy

_SQL = queries("lineage")
_CONTROL = queries("control")
_LONGEST_NAME = 200


def trace(database: Database, name: str) -> dict[str, Any]:
    """`name` is an id or a key. Every answer has the same fields."""
    with (
        database.connect(Role.INSPECTOR) as inspector,
        database.connect(Role.READER) as reader,
        database.connect(Role.SERVICE) as service,
    ):
        if not (base := one(inspector, _CONTROL["base"])):
            raise database.no_base()
        ticket = {"id": _named(inspector, reader, name.strip())}
        stored = [row.chave for row in reader.execute(_SQL["key"], ticket) if row.chave]
        keys = (key for key in (*stored, tidy(name).removeprefix("#")) if id_of(key) == ticket["id"])
        state = one(inspector, _SQL["ticket"], ticket)
        quarantine = [
            {"line": row.linha, "reason": row.motivo, "cause": str(Refusal(row.motivo, row.campo))}
            for row in inspector.execute(_SQL["quarantine"], ticket)
        ]
        nameless = one(inspector, _SQL["nameless_lines"]).lines
        absence = UNKNOWN_KEY if ticket["id"] is None else why_absent(state, base, quarantine, nameless)
        still_open = one(inspector, _SQL["open_ticket"], ticket)
        vectors = reader.execute(_SQL["vectors"], ticket).fetchall()
        return {
            "ticket": ticket["id"],
            "key": next(keys, None),
            "searchable": bool(state and state.servido),
            "absent": absence and absence._asdict(),
            "range": state and state.faixa,
            "source_read_at": base.lida_em,
            "expired_at": state and state.expirado_em,
            "stale": bool(state and state.expirado_em and state.resumo is None),
            "sensitive": state.sensivel if state else [],
            "open": still_open and still_open._asdict(),
            "quarantine": quarantine,
            "stages": [_stage(row) for row in inspector.execute(_SQL["stages"], ticket)],
            "texts": _texts(inspector.execute(_SQL["cleanings"], ticket).fetchall()),
            "attachments": [
                {**describe(reason), "order": order} for reason, order in (state and state.anexos) or ()
            ],
            "suspicions": [row._asdict() for row in inspector.execute(_SQL["suspicions"], ticket)],
            "models": [_model(row) for row in vectors],
            "transfers": [_transfer(row, vectors) for row in service.execute(_SQL["transfers"], ticket)],
        }


def _named(inspector: Connection, reader: Connection, name: str) -> int | None:
    """A number is an id, as in a citation. A key leads to the id that is derived from it, or to a served ticket."""
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or re.match(r"-\D", name):
        raise KbError("bad_usage", "That names no ticket. Give an id, or a key such as SUP-101.")
    number = id_in(name)
    for known in (number, id_of(name.removeprefix("#"))):
        if one(inspector, _SQL["ticket"], {"id": known}):
            return known
    if number is not None:
        return number
    if name.lstrip("#+-").isdecimal():
        raise KbError("bad_usage", "No ticket can have that id. Check the number.")
    ids = [row.chamado for row in reader.execute(_SQL["with_key"], {"key": name})]
    if len(ids) > 1:
        raise KbError("ambiguous_key", f"Tickets {', '.join(map(str, ids))} share that key. Give one id.")
    return ids[0] if ids else None


def _stage(row: Any) -> dict[str, Any]:
    """One that is `superseded` was done to an earlier version of the ticket, or under earlier rules."""
    facts = row._asdict()
    return {"stage": Stage(facts.pop("etapa")).name.lower(), **facts}


def _texts(cleanings: list[Any]) -> list[dict[str, Any]]:
    texts = []
    for (field, order), rows in groupby(cleanings, lambda row: (row.campo, row.ordem)):
        latest, *earlier = (
            {
                "action": row.acao,
                "routines": by_routine(row.motivos),
                "rules_version": row.regras,
                "at": row.feita_em,
                "run": row.dagster,
            }
            for row in rows
        )
        texts.append({"field": field, "order": order, **latest, "earlier": earlier})
    return texts


def _model(row: Any) -> dict[str, Any]:
    return {
        "model": row.nome,
        "embedder": row.especificacao,
        "destination": row.destino,
        "active": row.ativo,
        "chunks": row.ordens,
    }


def _transfer(row: Any, vectors: list[Any]) -> dict[str, Any]:
    """The ledger and the vectors hash the same text, which tells the chunks that are still in use."""
    hashes = set(row.resumos)
    chunks = {
        order
        for model in vectors
        if model.destino == row.destino
        for order, digest in zip(model.ordens, model.resumos, strict=True)
        if digest in hashes
    }
    return {
        "destination": row.destino,
        "purpose": row.finalidade,
        "blocked_by": row.bloqueio,
        "texts": row.textos,
        "characters": row.tamanho,
        "chunks": sorted(chunks),
        "first_at": row.primeira,
        "last_at": row.ultima,
    }
