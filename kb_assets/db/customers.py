"""The names under which customers are stored. One who is a person has a pseudonym in every table but one."""

import secrets
from collections.abc import Iterable, Mapping

from psycopg import sql

from kb_assets.cleaning.normalise import GLPI_ID, decoded_label
from kb_assets.cleaning.suppression import PSEUDONYM, Suppression, pseudonym
from kb_assets.db import erasure_list
from kb_assets.db.queries import Connection, one, queries
from kb_assets.errors import KbError
from kb_assets.settings import Settings
from kb_assets.ticket import tidy

_SQL = queries("customers")


def stored_name(connection: Connection, suppression: Suppression, written: str) -> str:
    """For the job or the service: what the base calls a customer that is named as in the source."""
    return suppression.customer(one(connection, _SQL["stored_name"], {"name": written}).name) or written


def in_use(job: Connection) -> set[str]:
    return {row.cliente for row in job.execute(_SQL["in_use"])} - {None}


def written_names(job: Connection) -> dict[str, str]:
    """Each customer as the source writes it, by its stored name."""
    return {name: name for name in in_use(job)} | _pseudonyms(job)


def _pseudonyms(job: Connection) -> dict[str, str]:
    """What each pseudonym stands for."""
    return {row.pseudonimo: row.nome for row in job.execute(_SQL["pseudonyms"])}


def protect(
    job: Connection, settings: Settings, incoming: Iterable[str] = (), people: Iterable[str] = ()
) -> dict[str, str]:
    """Rename each customer who is a person, and give the pseudonyms by name. Call it in a transaction.

    `incoming` and `people` are customers and directory names that are about to be stored.
    """
    from kb_assets.cleaning.customer_names import is_person, names_of  # Most commands never need it.

    stored = in_use(job)
    known = {name: alias for alias, name in _pseudonyms(job).items()}
    directory = names_of([*people, *(row.nome for row in job.execute(_SQL["people"]))])
    unknown = (name for name in {*stored, *incoming} - known.keys() if not PSEUDONYM.fullmatch(name))
    if persons := [name for name in unknown if is_person(name, directory)]:
        key = _key(job, settings)
        new = {name: pseudonym(key, name) for name in persons}
        job.execute(_SQL["add_pseudonyms"], _pairs(new))
        known |= new
    rename(job, {name: known[name] for name in stored & known.keys()})
    return known


def protect_pass(job: Connection, settings: Settings, people: Iterable[str]) -> None:
    """Call it inside the pass over the source, before the base is reconciled with what was read."""
    read = {row.cliente for row in job.execute(_SQL["read"])} - {None}
    rename(job, _respelt(job, read))
    known = protect(job, settings, read, people)
    job.execute(_SQL["rename_read"], _pairs({name: known[name] for name in read & known.keys()}))


def protect_after_upgrade(job: Connection, settings: Settings) -> None:
    """Once, for a base that an earlier release wrote."""
    with job.transaction():
        if job.execute(_SQL["take_pending"]).rowcount:
            protect(job, settings)


def rename(job: Connection, names: Mapping[str, str]) -> None:
    """Tickets, keys, logins and all else follow. The catalog names the columns, so that none is forgotten."""
    if not names:
        return
    pairs = _pairs(names)
    job.execute(_SQL["make_way"], pairs)
    for column in job.execute(_SQL["columns"]).fetchall():
        place = {"table": sql.Identifier(column.schema, column.table), "column": sql.Identifier(column.name)}
        job.execute(sql.SQL(_SQL["rename"]).format(**place), pairs)
    job.execute(_SQL["rename_staged"], pairs)


def drop_unused(job: Connection) -> None:
    """A name is kept only while something is stored under its pseudonym."""
    if known := _pseudonyms(job):
        job.execute(_SQL["drop_pseudonyms"], {"unused": list(known.keys() - in_use(job))})


def _respelt(job: Connection, read: set[str]) -> dict[str, str]:
    """The GLPI customers that are stored with HTML entities in their names. The entity's id proves them the same."""
    written = written_names(job)
    plain = {stored: tidy(decoded_label(name)) for stored, name in written.items() if GLPI_ID.search(name)}
    return {stored: name for stored, name in plain.items() if name != written[stored] and name in read}


def _pairs(names: Mapping[str, str]) -> dict[str, list[str]]:
    return {"old": list(names), "new": list(names.values())}


def _key(job: Connection, settings: Settings) -> bytes:
    """The erasure key, so that a rebuild gives the same pseudonyms. They are stored, so nothing else needs it."""
    try:
        return erasure_list.made_key(job, settings)
    except KbError:  # A home that lost its key must still open, to abandon its list.
        return secrets.token_bytes(32)
