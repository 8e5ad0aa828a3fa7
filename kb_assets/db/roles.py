"""The roles of a base and their logins. What each may read is in `sql/functions/90_grants.sql`."""

import hashlib
import secrets
from enum import StrEnum

from psycopg import sql

from kb_assets.db.queries import Connection, one, queries

_SQL = queries("roles")


class Role(StrEnum):
    JOB = "job"
    AUDITOR = "auditor"
    READER = "leitor"
    SERVICE = "servico"
    INSPECTOR = "inspetor"


LIMITED_ROLES = (Role.AUDITOR, Role.READER, Role.SERVICE, Role.INSPECTOR)
CUSTOMERS = "cliente"


def role_name(database: str, role: str) -> str:
    # Roles belong to the whole server, which other bases and other programs may share.
    return f"kb_{hashlib.sha256(database.encode()).hexdigest()[:8]}_{role}"


def ensure_roles(job: Connection) -> dict[str, str]:
    """Create the missing roles; return every role's name in PostgreSQL."""
    names = {role: role_name(job.info.dbname, role) for role in (*LIMITED_ROLES, CUSTOMERS)}
    _ensure_exists(job, names[CUSTOMERS])
    for role in LIMITED_ROLES:
        _ensure_login(job, names[role], role, None)
    _adopt_customers(job, names[CUSTOMERS])
    return names


def password(job: Connection, role: Role) -> str:
    return str(one(job, _SQL["login_of_role"], {"role": role.value}).senha)


def customer_login(job: Connection, client: str) -> tuple[str, str]:
    """The name and password of the login that sees only `client`; made the first time it is asked for."""
    with job.transaction():
        known = one(job, _SQL["login_of_client"], {"client": client})
        # Anyone can list a server's roles, so the name must not tell who the customer is.
        name = known.nome if known else role_name(job.info.dbname, f"{CUSTOMERS}_{secrets.token_hex(6)}")
        secret = _ensure_login(job, name, CUSTOMERS, client)
        if not known:
            _join(job, role_name(job.info.dbname, CUSTOMERS), name)
    return name, secret


def _adopt_customers(job: Connection, group: str) -> None:
    """A restored or copied base lists logins that this server lacks, or that belong to the original."""
    for login in job.execute(_SQL["customer_logins"]).fetchall():
        name = f"{group}_{login.nome.rpartition('_')[2]}"
        if name != login.nome:
            job.execute(
                _SQL["rename_login"], {"old": login.nome, "new": name, "password": secrets.token_hex(24)}
            )
        _ensure_login(job, name, CUSTOMERS, login.cliente)
        _join(job, group, name)
    for unknown in job.execute(_SQL["unknown_customer_logins"], {"prefix": f"{group}_"}).fetchall():
        job.execute(sql.SQL("ALTER ROLE {} NOLOGIN").format(sql.Identifier(unknown.name)))


def _join(job: Connection, group: str, name: str) -> None:
    job.execute(sql.SQL("GRANT {} TO {}").format(sql.Identifier(group), sql.Identifier(name)))


def _ensure_exists(job: Connection, name: str) -> None:
    if not one(job, _SQL["role_exists"], {"name": name}):
        job.execute(sql.SQL("CREATE ROLE {}").format(sql.Identifier(name)))


def _ensure_login(job: Connection, name: str, role: str, client: str | None) -> str:
    _ensure_exists(job, name)
    login = {"name": name, "role": str(role), "client": client, "password": secrets.token_hex(24)}
    job.execute(_SQL["forget_other_names"], login)
    secret = str(one(job, _SQL["keep_login"], login).senha)
    verifier = job.pgconn.encrypt_password(secret.encode(), name.encode(), b"scram-sha-256").decode()
    job.execute(sql.SQL("ALTER ROLE {} LOGIN PASSWORD {}").format(sql.Identifier(name), verifier))
    return secret
