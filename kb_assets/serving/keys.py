"""Bearer keys: made and revoked by the job, checked by the service."""

import hashlib
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import psycopg

from kb_assets.db import activity, customers, erasure_list, revocations, roles
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.ticket import MAX_LABEL_CHARACTERS, tidy

_SQL = queries("keys")
_PERSONS_TAG = re.compile(r"#[a-z2-7]{10}$", re.IGNORECASE)  # It ends the name of whoever has a session.
_LONGEST_LIFE = timedelta(days=36_500)


class Caller(NamedTuple):
    name: str
    client: str | None = None  # None is staff.
    is_lead: bool = False
    is_officer: bool = False
    customers: tuple[str, ...] | None = None  # Those to whom a group limits this member of staff.

    @property
    def role(self) -> str:
        if self.client is not None:
            return "customer"
        return "officer" if self.is_officer else "lead" if self.is_lead else "agent"


SERVER = Caller("kb serve")  # For what the server reads on nobody's behalf.


def new_key() -> str:
    return f"kb_{secrets.token_urlsafe(32)}"


def digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def expiry(typed: str, zone: ZoneInfo) -> datetime:
    """Read `--expires`: a number of days from now, or the last day on which the key works."""
    now, typed = datetime.now(zone), typed.strip()
    with suppress(ValueError, OverflowError):
        if days := re.fullmatch(r"(\d+)d?", typed):
            until = now + timedelta(days=int(days[1]))
        else:
            until = datetime.combine(date.fromisoformat(typed), time(23, 59, 59), zone)
        if now < until <= now + _LONGEST_LIFE:
            return until
    raise KbError(
        "bad_usage", "--expires takes a number of days, such as 90, or a day to come, as YYYY-MM-DD."
    )


def add(
    database: Database,
    name: str,
    client: str | None = None,
    is_lead: bool = False,
    is_officer: bool = False,
    until: datetime | None = None,
) -> str:
    """Make a key and return it. Only its hash is stored."""
    for option, value in (("The name", name), ("--client", client)):
        # An unset shell variable must not turn a customer's key into a staff key.
        if value is not None and not 0 < len(tidy(value)) <= MAX_LABEL_CHARACTERS:
            raise KbError("bad_usage", f"{option} is empty or too long. Give it a value.")
    if _PERSONS_TAG.search(tidy(name)):
        raise KbError("bad_usage", "Only a person's name ends in # and ten letters. Choose another name.")
    if bool(client) + is_lead + is_officer > 1:
        raise KbError("bad_usage", "A key has one role. Give only one of --lead, --officer and --client.")
    key, client = new_key(), client and tidy(client)
    values = {"digest": digest(key), "name": tidy(name), "lead": is_lead, "officer": is_officer}
    try:
        with database.connect(Role.JOB) as job, job.transaction():
            if client:
                (client,) = names_to_store(job, database, [client])
                roles.customer_login(job, client)
            job.execute(_SQL["free_name"], values)
            job.execute(_SQL["add"], {**values, "client": client, "until": until})
            role = Caller(name, client, is_lead, is_officer).role
            activity.record(job, activity.operator(), f"key.add_{role}", subject=tidy(name))
    except psycopg.errors.UniqueViolation:
        raise KbError("key_exists", "A key has that name. Revoke it, or choose another name.") from None
    return key


def names_to_store(job: Connection, database: Database, clients: Iterable[str]) -> list[str]:
    """Give the base's names for these customers, making a pseudonym for each person. Call it in a transaction."""
    names = [_stored_name(job, database, tidy(client)) for client in clients]
    pseudonyms = customers.protect(job, database.settings, names) if names else {}
    return [pseudonyms.get(name, name) for name in names]


def stored_name(database: Database, client: str) -> str:
    """Give the base's name for a customer that an operator names as the source does."""
    with database.connect(Role.SERVICE) as service:
        return _stored_name(service, database, tidy(client))


def _stored_name(connection: Connection, database: Database, client: str) -> str:
    suppression = erasure_list.in_force(connection, erasure_list.home_key(database.settings))
    return customers.stored_name(connection, suppression, client)


def has_tickets(database: Database, stored: str) -> bool:
    """Tell whether any served case belongs to the customer with that `stored_name`."""
    with database.connect(Role.READER) as reader:
        return reader.one(bool, _SQL["has_tickets"], {"client": stored})


def revoke(database: Database, name: str) -> None:
    with database.connect(Role.JOB) as job:
        with job.transaction():
            if not (stored := job.first(str, _SQL["revoke"], {"name": tidy(name)})):
                raise KbError("unknown_key_name", "No key in force has that name. See `kb keys list`.")
            activity.record(job, activity.operator(), "key.revoke", subject=stored)
        revocations.note_keys(job, database.settings)


def listing(database: Database) -> list[dict[str, object]]:
    with database.connect(Role.SERVICE) as service:
        return service.all(dict[str, object], _SQL["listing"])


def caller_of(service: Connection, key: str) -> Caller | None:
    """Find whose key this is. Every request asks, so that a revocation holds at once."""
    caller = service.first(Caller, _SQL["caller"], {"digest": digest(key)})
    if not caller and service.one(bool, _SQL["has_expired"], {"digest": digest(key)}):
        raise KbError("key_expired", "This key has expired. Ask for a new one, from `kb keys add`.")
    return caller
