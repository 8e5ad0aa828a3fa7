"""What became of one ticket, or why it is absent. It reads no text, and needs no job credential."""

import re
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline.bruto import intake
from kb_assets.pipeline.pronto import published
from kb_assets.pipeline.step import Stage
from kb_assets.pipeline.steps import waits_for
from kb_assets.privacy.routines import by_routine
from kb_assets.privacy.ticket_names import as_key, tickets_named
from kb_assets.sources.attachments.outcomes import describe
from kb_assets.sources.refusal import Refusal
from kb_assets.ticket import id_in, id_of

Json = dict[str, Any]

_SQL = queries("lineage")
_LONGEST_NAME = 200
assert published.STEP.stages
_READY = published.STEP.stages[0]  # The stage at which only publishing keeps a ticket from search.
_CAUSES = {
    "confidential": "The source marks it as confidential.",
    "not_closed": "It is not closed or solved.",
    "no_customer": "It has no customer, and KB_CUSTOMERS_ONLY was set.",
    "before_cutoff": "It was closed before KB_CUTOFF_DATE.",
    "absent": "The source no longer has it, or no longer shows it to this account.",
    "quarantined": "Its line was refused.",
    "left_out": "It lies under a name in KB_EXCLUDE.",
    "unknown_status": "Its status is not known, so it counts as open. Map it under [statuses] in a --columns file.",
    "restored": "It changed or left after the restored backup was made. Run `kb load`.",
    "erased": "It was erased on request, and no load brings it back.",
    "reported": "A leak was reported in it. The data-protection officer decides at /retidos.",
    "stale": "It has expired from bruto and must be read again. Run `kb load`.",
    "unknown_key": "No ticket is known by that key. If it has a number too, give that to learn why it is absent.",
}


class _State(NamedTuple):
    fora: str | None
    etapa: str
    servido: bool
    retido: bool
    sensivel: list[str]
    expirado_em: datetime | None
    is_stale: bool
    anexos: list[tuple[str, int | None]] | None
    faixa: str | None
    barrada: bool


def trace(database: Database, name: str) -> Json:
    """Tell what became of the ticket with that id or key. Every answer has the same fields."""
    with (
        database.connect(Role.INSPECTOR) as inspector,
        database.connect(Role.READER) as reader,
        database.connect(Role.SERVICE) as service,
    ):
        base = loaded_base(database, inspector)
        number = _named(inspector, reader, service, name.strip())
        ticket = {"id": number, "intake": intake.STEP.name, "ready": _READY.value}
        keys = [*reader.all(str, _SQL["key"], ticket), as_key(name)]
        state = inspector.first(_State, _SQL["ticket"], ticket)
        quarantine = [
            {"line": line, "reason": reason, "cause": str(Refusal(reason, field))}
            for line, reason, field in inspector.all(tuple[int, str, str], _SQL["quarantine"], ticket)
        ]
        absent, reports = None, service.all(Json, queries("held")["reports"], ticket)
        if reports:
            absent = {"reason": "reported", "cause": _CAUSES["reported"]}
        elif not (state and state.servido):
            nameless = inspector.one(int, _SQL["nameless_lines"])
            reason, cause = _why_absent(number, state, base.sensiveis, quarantine, nameless)
            absent = {"reason": reason, "cause": cause or _CAUSES.get(reason, "It is out of scope.")}
        vectors = reader.all(tuple[str, int, int], _SQL["vectors"], ticket)
        return {
            "ticket": number,
            "key": next((key for key in keys if id_of(key) == number), None),
            "searchable": not absent,
            "absent": absent,
            "range": state and state.faixa,
            "source_read_at": base.lida_em,
            "expired_at": state and state.expirado_em,
            "stale": bool(state and state.is_stale),
            "sensitive": state.sensivel if state else [],
            "open": inspector.first(Json, _SQL["open_ticket"], ticket),
            "quarantine": quarantine,
            "stages": [
                {**row, "stage": Stage(row["stage"]).name.lower()}
                for row in inspector.all(Json, _SQL["stages"], ticket)
            ],
            "texts": _texts(inspector.all(Json, _SQL["cleanings"], ticket)),
            "attachments": [
                {**describe(reason), "order": order} for reason, order in (state and state.anexos) or ()
            ],
            "suspicions": inspector.all(Json, _SQL["suspicions"], ticket),
            "reports": reports,
            "models": reader.all(Json, _SQL["models"], ticket),
            "transfers": [_with_chunks(row, vectors) for row in service.all(Json, _SQL["transfers"], ticket)],
            "notes": service.all(Json, queries("notes")["about"], {"cases": [number], "tickets": [number]}),
        }


def _named(inspector: Connection, reader: Connection, service: Connection, name: str) -> int | None:
    """A number is an id, as in a citation. A key leads to the id derived from it, or to a served or held ticket."""
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or re.match(r"-\D", name):
        raise KbError("bad_usage", "That names no ticket. Give an id, or a key such as SUP-101.")
    if ids := tickets_named(inspector, _SQL["with_id"], name):
        return ids[0]
    if (number := id_in(name)) is not None:
        return number
    if name.lstrip("#+-").isdecimal():
        raise KbError("bad_usage", "No ticket can have that id. Check the number.")
    ids = tickets_named(reader, _SQL["with_key"], name) + tickets_named(
        service, queries("held")["named"], name
    )
    if len(ids := sorted(set(ids))) > 1:
        raise KbError("ambiguous_key", f"Tickets {', '.join(map(str, ids))} share that key. Give one id.")
    return ids[0] if ids else None


def _why_absent(
    number: int | None, state: _State | None, policy: str, quarantine: list[Json], nameless_lines: int
) -> tuple[str, str | None]:
    """Give the one reason why a ticket is not in search, and its cause unless `_CAUSES` has that."""
    if number is None:
        return "unknown_key", None
    if quarantine and (not state or state.fora == "quarantined"):
        return "quarantined", "Line {line} was refused: {cause}.".format(**quarantine[0])
    if not state:
        doubt = f" Quarantined lines with no readable id: {nameless_lines}; see `kb status`."
        return "never_seen", f"No read of the source has met this id.{doubt if nameless_lines else ''}"
    if state.fora:
        return state.fora, None
    if state.etapa == _READY and state.retido:
        return "held", f"The leak audit suspects it. Add a rule, or run `kb audit release {number}`."
    if state.sensivel and policy == "exclude":
        return (
            "sensitive",
            f"It holds sensitive data ({', '.join(state.sensivel)}), and KB_SENSITIVE is exclude.",
        )
    if state.etapa == _READY and state.barrada:
        return "range_barred", f"The leak audit holds over 2% of its range, {state.faixa}. See `kb audit`."
    if state.is_stale:
        return "stale", None
    return "waiting", f"It is waiting for {waits_for(state.etapa)}. Run `kb load`."


def _texts(cleanings: list[Json]) -> list[Json]:
    """Group the cleanings by text: its latest result, with the earlier ones under it."""
    texts = []
    for (field, order), rows in groupby(cleanings, lambda row: (row.pop("field"), row.pop("order"))):
        latest, *earlier = ({**row, "routines": by_routine(row["routines"])} for row in rows)
        texts.append({"field": field, "order": order, **latest, "earlier": earlier})
    return texts


def _with_chunks(transfer: Json, vectors: list[tuple[str, int, int]]) -> Json:
    """Name the chunks of a transfer that are still in use. The ledger and the vectors hash the same text."""
    sent = {(transfer["destination"], digest) for digest in transfer.pop("hashes")}
    return {**transfer, "chunks": sorted({order for to, digest, order in vectors if (to, digest) in sent})}
