"""The roles of a base and their logins. What each may read is in `sql/functions/90_grants.sql`."""

import hashlib
import secrets
from enum import StrEnum

from psycopg import sql

from kb_assets.db import passwords
from kb_assets.db.queries import Connection, queries

_SQL = queries("roles")
_WITNESS = "sem_hash"  # It exists only on a server that refuses hashed passwords.


class Role(StrEnum):
    JOB = "job"
    AUDITOR = "auditor"
    READER = "leitor"
    SERVICE = "servico"
    INSPECTOR = "inspetor"
    DAGSTER = "dagster"  # Dagster's web server and daemon, where they run under accounts of their own.
    RESTRICTED = "restrito"  # Staff who are limited to some customers.


LIMITED_ROLES = (Role.AUDITOR, Role.READER, Role.SERVICE, Role.INSPECTOR, Role.DAGSTER, Role.RESTRICTED)
CUSTOMERS = "cliente"


def role_name(database: str, role: str) -> str:
    # Roles belong to the whole server, which other bases and other programs may share.
    return f"kb_{hashlib.sha256(database.encode()).hexdigest()[:8]}_{role}"


def ensure_roles(job: Connection) -> dict[str, str]:
    """Create the missing roles; return every role's name in PostgreSQL."""
    names = {role: role_name(job.database_name, role) for role in (*LIMITED_ROLES, CUSTOMERS)}
    _ensure_exists(job, names[CUSTOMERS])
    for role in LIMITED_ROLES:
        _ensure_login(job, names[role], role, None)
    _adopt_customers(job, names[CUSTOMERS])
    return names


def customer_login(job: Connection, client: str) -> tuple[str, str]:
    """Give the name and password of the login that sees only `client`, making it the first time."""
    with job.transaction():
        known = job.first(str, _SQL["login_of_client"], {"client": client})
        # Anyone can list a server's roles, so the name must not tell who the customer is.
        name = known or role_name(job.database_name, f"{CUSTOMERS}_{secrets.token_hex(6)}")
        secret = _ensure_login(job, name, CUSTOMERS, client)
        if not known:
            _join(job, role_name(job.database_name, CUSTOMERS), name)
    return name, secret


def _adopt_customers(job: Connection, group: str) -> None:
    """Make the customers' logins of a restored or copied base, which this server lacks or the original owns."""
    for old, client in job.all(tuple[str, str], _SQL["customer_logins"]):
        name = f"{group}_{old.rpartition('_')[2]}"
        if name != old:
            job.execute(_SQL["rename_login"], {"old": old, "new": name, "password": secrets.token_hex(24)})
        _ensure_login(job, name, CUSTOMERS, client)
        _join(job, group, name)
    for unknown in job.all(str, _SQL["unknown_customer_logins"], {"prefix": f"{group}_"}):
        job.execute(sql.SQL("ALTER ROLE {} NOLOGIN").format(sql.Identifier(unknown)))


def _join(job: Connection, group: str, name: str) -> None:
    job.execute(sql.SQL("GRANT {} TO {}").format(sql.Identifier(group), sql.Identifier(name)))


def _ensure_exists(job: Connection, name: str) -> None:
    if not job.first(bool, _SQL["role_exists"], {"name": name}):
        job.execute(sql.SQL("CREATE ROLE {}").format(sql.Identifier(name)))


def _ensure_login(job: Connection, name: str, role: str, client: str | None) -> str:
    _ensure_exists(job, name)
    login = {"name": name, "role": str(role), "client": client, "password": secrets.token_hex(24)}
    job.execute(_SQL["forget_other_names"], login)
    secret = job.one(str, _SQL["keep_login"], login)
    passwords.set_password(job, name, secret, role_name(job.database_name, _WITNESS))
    return secret


def learn_password_form(job: Connection) -> None:
    passwords.try_a_verifier(job, role_name(job.database_name, _WITNESS))
