"""The database as `kb serve` has it: three limited logins, and no way to any other."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel

from kb_assets.db import schema
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.settings import Settings

SERVING_ROLES = (Role.READER, Role.SERVICE, Role.RESTRICTED)


class Logins(BaseModel):
    """libpq's parameters: where the database is, and each role's whole login."""

    address: dict[str, str]
    roles: dict[Role, dict[str, str]]

    @classmethod
    def of(cls, database: Database, wanted: Sequence[Role] = SERVING_ROLES) -> Self:
        roles = {}
        for role in wanted:
            try:
                database.connect(role).close()  # This starts the embedded server and upgrades the schema.
            except KbError:
                # Another account may lack this login, and only limited staff need it.
                if role is not Role.RESTRICTED:
                    raise
            else:
                roles[role] = database.limited_login(role)
        return cls(address=database.address(), roles=roles)


class ServingDatabase(Database):
    def __init__(self, settings: Settings, logins: Logins) -> None:
        self.settings = settings
        self.server = None
        self._logins = logins

    def address(self) -> dict[str, str]:
        return self._logins.address

    def job_login(self) -> dict[str, str]:
        raise _not_held(Role.JOB)

    def connect(self, role: Role) -> Connection:
        if role not in self._logins.roles:
            raise _not_held(role)
        connection = self._open_limited(self._logins.roles[role])
        if not schema.is_current(connection):
            connection.close()
            raise schema.changed()
        return connection


def _not_held(role: Role) -> KbError:
    remedy = f" Copy logins/{role} to its KB_HOME, and restart it." if role in SERVING_ROLES else ""
    return KbError("role_not_held", f"The server holds no {role.name.lower()} login.{remedy}")
