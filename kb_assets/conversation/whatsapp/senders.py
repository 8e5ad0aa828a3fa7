"""Which customer each sender writes for. Only the operator says so."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from kb_assets.cleaning.identifiers.phone_numbers import WHATSAPP_USER, read_phone
from kb_assets.db import activity, erasure_list, revocations, roles
from kb_assets.db.customers import UNKNOWN_SENDER
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.db.whatsapp import start_over
from kb_assets.errors import KbError
from kb_assets.pipeline.step import Counts
from kb_assets.serving import keys
from kb_assets.ticket import MAX_LABEL_CHARACTERS, tidy

_SQL = queries("whatsapp_senders")
# A spreadsheet's marks of a text or a number, a link's start, and the direction marks that WhatsApp copies along.
_WRAPPING = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]|^(?:'|(?:https?://)?wa\.me/)|[.,]0$")
NOT_A_SENDER = (
    "needs a phone with its area code, such as (48) 99555-0142, a foreign one with + and its country, "
    "or a user id such as BR.1349120865530274"
)


class Sender(NamedTuple):
    sender: str
    client: str | None
    wrote_at: datetime | None


class Mapped(NamedTuple):
    counts: Counts
    without_tickets: list[str]  # Customers that may be misspelt.


def address_of(typed: str) -> str | None:
    """Give a phone as + and all its digits, the ninth included, or a user id. Give None for anything else."""
    typed = _WRAPPING.sub("", typed.strip()).strip()
    if WHATSAPP_USER.fullmatch(typed.upper()):
        return typed.upper()
    if not (phone := read_phone(typed)):
        return None
    digits = re.sub(r"\D", "", typed)
    if phone.is_foreign:
        return f"+{digits}"
    if not phone.area:
        return None
    # Without its ninth digit, a line that starts with 2 to 5 is a landline, and so someone else's.
    is_mobile = phone.line[0] > "5" or digits.endswith(f"{phone.area}9{phone.line}")
    return f"+55{phone.area}{'9' * is_mobile}{phone.line}"


def require_address(typed: str) -> str:
    if not (address := address_of(typed)):
        raise KbError("bad_phone", f"The sender {NOT_A_SENDER}.")
    return address


def map_senders(database: Database, wanted: Mapping[str, str]) -> Mapped:
    """Map each address to a customer, as the source names it. Whoever has been erased is left out."""
    written = sorted({tidy(client) for client in wanted.values()})
    if not all(0 < len(client) <= MAX_LABEL_CHARACTERS for client in written):
        raise KbError("bad_usage", "The customer is empty or too long. Give its name.")
    with _changing(database) as job:
        erased = erasure_list.in_force(job, erasure_list.home_key(database.settings))
        stored = dict(zip(written, keys.names_to_store(job, database, written), strict=True))
        allowed = {
            address: stored[tidy(client)]
            for address, client in wanted.items()
            if not erased.has_sender(address) and erased.customer(tidy(client)) == tidy(client)
        }
        before = dict(job.all(tuple[str, str], _SQL["mapped"], {"addresses": list(allowed)}))
        changes = {address: client for address, client in allowed.items() if before.get(address) != client}
        moved = [before[address] for address in changes if address in before]
        revocations.note_senders(database.settings, moved)
        job.execute(_SQL["map"], {"addresses": list(changes), "clients": list(changes.values())})
        for client in set(allowed.values()):
            roles.customer_login(job, client)
        _log(job, "whatsapp.map", list(changes.values()))
    counts = {
        "added": len(changes) - len(moved),
        "moved": len(moved),
        "unchanged": len(allowed) - len(changes),
        "erased": len(wanted) - len(allowed),
    }
    return Mapped(counts, [name for name in written if not keys.has_tickets(database, stored[name])])


def unmap(database: Database, addresses: list[str], client: str | None = None) -> int:
    """Make these senders, and all of a customer's, unknown again. Give how many there were."""
    stored = client and keys.stored_name(database, client)
    with _changing(database) as job:
        clients = job.all(str, _SQL["unmap"], {"addresses": addresses, "client": stored})
        revocations.note_senders(database.settings, clients)
        _log(job, "whatsapp.unmap", clients)
    return len(clients)


def listing(database: Database, client: str | None = None, unknown: bool = False) -> list[Sender]:
    wanted = {"client": client and keys.stored_name(database, client), "unknown": unknown}
    with database.connect(Role.SERVICE) as service:
        return service.all(Sender, _SQL["listing"], wanted)


def figures(service: Connection) -> Counts:
    return service.one(dict[str, int], _SQL["figures"])


@contextmanager
def _changing(database: Database) -> Iterator[Connection]:
    """Open a transaction, at whose end no sender is left in another customer's conversation."""
    with database.connect(Role.JOB) as job, holding(job, Lock.WHATSAPP_SENDERS), job.transaction():
        yield job
        start_over(job, job.all(int, _SQL["moved"], {"unknown": UNKNOWN_SENDER}))


def _log(job: Connection, action: str, clients: list[str]) -> None:
    for client in sorted(set(clients)):
        activity.record(job, activity.operator(), action, client=client)
