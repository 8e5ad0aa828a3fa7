"""Keeps ticket text out of PostgreSQL's own log, which no erasure reaches.

Text travels only as a parameter or in a binary COPY, so a server may log every statement, but not its parameters,
its plan or its error.
"""

from contextlib import suppress
from typing import NamedTuple

import psycopg

from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError

_SQL = queries("server_log")


class Setting(NamedTuple):
    name: str
    value: str  # The one that keeps text out.
    leaks: bool
    statement: str  # It stores that value for later sessions.


def review(session: Connection, restoring: bool = False) -> list[Setting]:
    """Judge each setting that could log text, as this session has it."""
    return session.all(Setting, _SQL["review"], {"restoring": restoring})


def leaks(session: Connection, restoring: bool = False) -> list[Setting]:
    return [setting for setting in review(session, restoring) if setting.leaks]


def guard(job: Connection) -> None:
    if leaks(job):
        protect(job)


def protect(job: Connection, restoring: bool = False) -> None:
    """Set what this login may, for its session and for later ones, and refuse to go on if that is not enough."""
    settings = review(job)
    store(job, settings)
    for setting in settings:
        with suppress(psycopg.errors.InsufficientPrivilege):
            job.execute(_SQL["set_for_session"], {"name": setting.name, "value": setting.value})
    if found := leaks(job, restoring):
        raise refusal(found, job)


def store(job: Connection, settings: list[Setting]) -> None:
    # Each is simply tried: a managed server grants these rights by means that the catalog does not show.
    with holding(job, Lock.SCHEMA):
        for setting in settings:
            with suppress(psycopg.errors.InsufficientPrivilege):
                job.execute(setting.statement)


def refusal(found: list[Setting], session: Connection) -> KbError:
    statements = " ".join(f"{setting.statement};" for setting in found)
    # A pooler's server processes keep the values that they started with.
    reconnect = "have any pooler reconnect (RECONNECT in PgBouncer's console), " if session.is_pooled else ""
    return KbError(
        "log_unprotected",
        "PostgreSQL would write ticket text to its log, and this login may not change that. Nothing was lost. "
        "Have an administrator run these statements, or set the same values in a managed server's parameters, "
        f"{reconnect}and run the command again: {statements}",
    )
