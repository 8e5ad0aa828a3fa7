"""The names under which customers are stored. One who is a person has a pseudonym in every table but one.

A pseudonym is derived from the erasure key, so a rebuild gives the same one. It is stored, so a restore needs no
key.
"""

import secrets
from collections.abc import Iterable, Mapping

from psycopg import sql

from kb_assets.cleaning.engine.normalise import GLPI_ID, decoded_label
from kb_assets.cleaning.suppression import PSEUDONYM, Suppression, pseudonym
from kb_assets.db import erasure_list, schema
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.settings import Settings
from kb_assets.ticket import tidy

# The customer of WhatsApp senders whom nobody has mapped. Every real name has been through `tidy`, which leaves
# no no-break space, so no ticket, key or setting can have this one.
UNKNOWN_SENDER = "WhatsApp\u00a0(não identificado)"

_SQL = queries("customers")


def stored_name(connection: Connection, suppression: Suppression, written: str) -> str:
    """Give the base's name for a customer, from the source's. The job and the service may ask."""
    return suppression.customer(connection.one(str, _SQL["stored_name"], {"name": written})) or written


def in_use(job: Connection) -> set[str]:
    return set(filter(None, job.all(str, _SQL["in_use"])))


def written_names(job: Connection) -> dict[str, str]:
    """Map each customer's stored name to the one that the source writes."""
    return {name: name for name in in_use(job) - {UNKNOWN_SENDER}} | _pseudonyms(job)


def _pseudonyms(job: Connection) -> dict[str, str]:
    """Map each pseudonym to the name that it stands for."""
    return dict(job.all(tuple[str, str], _SQL["pseudonyms"]))


def protect(
    job: Connection, settings: Settings, incoming: Iterable[str] = (), people: Iterable[str] = ()
) -> dict[str, str]:
    """Rename each customer who is a person, and give the pseudonyms by name. Call it in a transaction.

    `incoming` and `people` are customers and directory names that are about to be stored.
    """
    from kb_assets.cleaning.names.customers import is_person, names_of

    stored = in_use(job)
    known = {name: alias for alias, name in _pseudonyms(job).items()}
    directory = names_of([*people, *job.all(str, _SQL["people"])])
    unknown = (
        name for name in {*stored, *incoming} - {*known, UNKNOWN_SENDER} if not PSEUDONYM.fullmatch(name)
    )
    if persons := [name for name in unknown if is_person(name, directory)]:
        key = _key(job, settings)
        new = {name: pseudonym(key, name) for name in persons}
        job.execute(_SQL["add_pseudonyms"], _pairs(new))
        known |= new
    rename(job, {name: known[name] for name in stored & known.keys()})
    return known


def protect_pass(job: Connection, settings: Settings, people: Iterable[str]) -> None:
    """Give pseudonyms to the customers that a pass over the source has read, before their tickets are stored."""
    read = set(filter(None, job.all(str, _SQL["read"])))
    rename(job, _respelt(job, read))
    known = protect(job, settings, read, people)
    job.execute(_SQL["rename_read"], _pairs({name: known[name] for name in read & known.keys()}))


def protect_after_upgrade(job: Connection, settings: Settings) -> None:
    """Give pseudonyms, once, in a base that a release without them wrote."""
    with job.transaction():
        if job.execute(_SQL["take_pending"]).rowcount:
            protect(job, settings)


def rename(job: Connection, names: Mapping[str, str]) -> None:
    """Rename customers in every table. The catalog names the columns, so that none is forgotten."""
    if not names:
        return
    pairs = _pairs(names)
    job.execute(_SQL["make_way"], pairs)
    for *table, column in job.all(tuple[str, str, str], _SQL["columns"], {"schemas": schema.SCHEMAS}):
        place = {"table": sql.Identifier(*table), "column": sql.Identifier(column)}
        statement = _SQL["rename_in_list" if column == "clientes" else "rename"]
        job.execute(sql.SQL(statement).format(**place), pairs)
    job.execute(_SQL["rename_staged"], pairs)


def drop_unused(job: Connection) -> None:
    """Forget the name behind each pseudonym under which nothing is stored any more."""
    if known := _pseudonyms(job):
        job.execute(_SQL["drop_pseudonyms"], {"unused": list(known.keys() - in_use(job))})


def _respelt(job: Connection, read: set[str]) -> dict[str, str]:
    """Map GLPI customers stored with HTML entities to their plain names. GLPI's id proves them the same."""
    written = written_names(job)
    plain = {stored: tidy(decoded_label(name)) for stored, name in written.items() if GLPI_ID.search(name)}
    return {stored: name for stored, name in plain.items() if name != written[stored] and name in read}


def _pairs(names: Mapping[str, str]) -> dict[str, list[str]]:
    return {"old": list(names), "new": list(names.values())}


def _key(job: Connection, settings: Settings) -> bytes:
    """Give the erasure key, so that a rebuild makes the same pseudonyms. Reading them needs no key."""
    try:
        return erasure_list.made_key(job, settings)
    except KbError:  # A home that lost its key must still open, to abandon its list.
        return secrets.token_bytes(32)
