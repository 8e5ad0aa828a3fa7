"""Gives a role its password: as a SCRAM verifier, or in the clear within a server that refuses one, as Neon does."""

import secrets

import psycopg
from psycopg import sql

from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError

_SQL = queries("passwords")
_NEONS_REFUSAL = "only supports being given plaintext passwords"


def try_a_verifier(job: Connection, witness: str) -> None:
    """Learn whether the server takes a verifier. If it does not, the role `witness` stays, to say so.

    Neon refuses only at the commit, when a transaction that makes logins could no longer do otherwise.
    """
    role = sql.Identifier(witness)
    drop = sql.SQL("DROP ROLE IF EXISTS {}").format(role)
    job.execute(drop)
    verifier = _verifier(job, witness, secrets.token_hex(24))
    try:
        job.execute(sql.SQL("CREATE ROLE {} PASSWORD {}").format(role, verifier))
    except psycopg.Error as error:
        if job.closed:
            raise
        if _NEONS_REFUSAL not in (error.diag.message_primary or ""):
            raise KbError(
                "password_refused",
                f"The server refused a role with a hashed password (SQLSTATE {error.sqlstate}), and a base makes "
                "its own logins. Have its password policy admit SCRAM verifiers from this login.",
            ) from None
        job.execute(sql.SQL(_SQL["note_refusal"]).format(witness=role))
        _require_no_record(job)
    else:
        job.execute(drop)


def set_password(job: Connection, name: str, secret: str, witness: str) -> None:
    """Let the role log in. `secret` must already be its password in `acesso.login`."""
    if job.one(bool, _SQL["is_verifier_refused"], {"witness": witness}):
        _require_no_record(job)
        job.execute(sql.SQL(_SQL["set_from_the_table"]).format(name=name))
    else:
        verifier = _verifier(job, name, secret)
        job.execute(sql.SQL("ALTER ROLE {} LOGIN PASSWORD {}").format(sql.Identifier(name), verifier))


def _verifier(job: Connection, name: str, secret: str) -> str:
    return job.pgconn.encrypt_password(secret.encode(), name.encode(), b"scram-sha-256").decode()


def _require_no_record(job: Connection) -> None:
    if settings := job.all(str, _SQL["recorders"]):
        raise KbError(
            "password_refused",
            "The server refuses hashed passwords, as Neon does, and would record a plain one in its log or "
            f"statistics. Set {' and '.join(settings)} for this database, and run the command again.",
        )
