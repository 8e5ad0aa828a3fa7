"""The database of one home, embedded or the operator's own, and connections to it by role."""

import time
from contextlib import suppress
from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import namedtuple_row

from kb_assets.db import customers, roles, schema, server_log
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.db.server import DATABASE, SUPERUSER, EmbeddedServer
from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.settings import Settings

_END_WITH_THE_CLIENT = queries("locks")["end_with_the_client"]
_ROLES = queries("roles")
_RECOVERY_SECONDS = 60
_START_ATTEMPTS = 3
_NO_ANSWER = "nothing answers there"
# libpq's own message is not shown: it can repeat part of a badly quoted URL, password included.
_CAUSES = {
    "authentication failed": "it refused the login",
    "no password supplied": "it asks for a password",
    "pg_hba.conf": "its pg_hba.conf does not admit the login",
    "does not exist": "the database or the login does not exist",
    "timeout": "it did not answer in time",
    "too many clients": "it has no free connection",
    "starting up": "it is starting up",
    "in recovery": "it is starting up",
    "not yet accepting": "it is starting up",
}


class Database:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.server = None if settings.database_url else EmbeddedServer(settings.home)

    def create(self) -> None:
        """Make the base if it is missing, and bring its schema up to date."""
        with self.open_job() as job:
            self.upgrade(job)
            _guard_log(job)

    def open_job(self) -> Connection:
        """The job's connection to the database, whatever it holds. Makes the embedded server if need be."""
        if self.server and not self.server.exists:
            self.server.start()
        job = self._open(self.job_login())
        job.execute(_END_WITH_THE_CLIENT)
        return job

    def connect(self, role: Role) -> Connection:
        """A connection in autocommit mode, to a base that exists."""
        if self.server and not self.server.exists:
            raise self.no_base()
        if role is not Role.JOB and (connection := self._as_remembered(role)):
            return connection
        job = self.open_job()
        try:
            if not schema.exists(job):
                raise self.no_base()
            if role is not Role.JOB or not schema.is_current(job):
                self.upgrade(job)
            _guard_log(job)
        except BaseException:
            job.close()
            raise
        if role is Role.JOB:
            return job
        job.close()
        return self._open_limited(self.limited_login(role))

    def connect_as_customer(self, client: str) -> Connection:
        with self.connect(Role.JOB) as job:
            name, password = roles.customer_login(job, client)
        return self._open_limited({**self.address(), "user": name, "password": password})

    def connect_as_known_customer(self, service: Connection, client: str) -> Connection | None:
        """Needs no job credential. None for a customer that has never had a key."""
        login = one(service, _ROLES["login_for_the_service"], {"client": client})
        return login and self._open_limited({**self.address(), "user": login.nome, "password": login.senha})

    def dagster_url(self) -> str:
        """Dagster keeps its runs in a schema of the same database. It needs psycopg2 named in the URL."""
        parameters = {**self.job_login(), "options": "-c search_path=dagster"}
        return f"postgresql+psycopg2:///?{urlencode(parameters, quote_via=quote)}"

    def no_base(self) -> KbError:
        place = self.settings.home if self.server else "the database of KB_DATABASE_URL"
        return KbError("no_base", f"There is no base in {place} yet. Run `kb load SOURCE` or `kb demo`.")

    def _as_remembered(self, role: Role) -> Connection | None:
        """The usual way in for a limited role, which needs no job credential."""
        try:
            connection = self._open_limited(self.limited_login(role))
        except FileNotFoundError:
            return None
        except KbError as error:
            if error.code == "log_unprotected":
                raise
            return None
        if schema.is_current(connection):
            return connection
        connection.close()
        try:
            self.open_job().close()
        except KbError:
            raise KbError(
                "upgrade_needed",
                "Another release wrote this base, or it is being restored, and this account lacks the job's login. "
                "Run `kb doctor` with this release under the account that runs the loads, and try again.",
            ) from None
        return None

    def _open_limited(self, login: dict[str, str]) -> Connection:
        """Each session is checked, since a server's settings can change and a role can have its own."""
        connection = self._open(login)
        if found := server_log.leaks(connection):
            connection.close()
            with suppress(KbError), self.open_job() as job:  # What serves users may hold no job's login.
                server_log.store(job, found)
            connection = self._open(login)
            if found := server_log.leaks(connection):
                connection.close()
                raise server_log.refusal(found)
        return connection

    def upgrade(self, job: Connection) -> None:
        schema.upgrade(job, self.job_login(), lambda: customers.protect_after_upgrade(job, self.settings))
        for role in roles.LIMITED_ROLES:
            write_private(self.settings.home / "logins" / role, roles.password(job, role))

    def address(self) -> dict[str, str]:
        if self.server:
            self.server.claim_socket_folder()
            return {"host": str(self.server.socket_folder), "port": "5432", "dbname": DATABASE}
        address = self.job_login()
        return {key: value for key, value in address.items() if key not in ("user", "password")}

    def job_login(self) -> dict[str, str]:
        """libpq's parameters, password included."""
        if self.server:
            return {**self.address(), "user": SUPERUSER, "password": self.server.job_password}
        assert self.settings.database_url
        url = self.settings.database_url.get_secret_value()
        for driver in ("+psycopg2://", "+psycopg://"):
            url = url.replace(driver, "://", 1)
        try:
            parameters = {key: str(value) for key, value in conninfo_to_dict(url).items()}
        except psycopg.Error:
            parameters = {}
        if "dbname" not in parameters:
            raise KbError(
                "bad_setting", "KB_DATABASE_URL must look like postgresql://user:password@host/database."
            )
        return {"connect_timeout": "10", **parameters}

    def limited_login(self, role: Role) -> dict[str, str]:
        address = self.address()
        password = (self.settings.home / "logins" / role).read_text(encoding="utf-8")
        return {**address, "user": roles.role_name(address["dbname"], role), "password": password}

    def _open(self, parameters: dict[str, str]) -> Connection:
        deadline = time.monotonic() + _RECOVERY_SECONDS
        starts_left = _START_ATTEMPTS if self.server else 0
        while True:
            try:
                # Unprepared: after a few runs a prepared statement gets a generic plan, many times slower.
                return psycopg.connect(
                    psycopg.conninfo.make_conninfo(client_encoding="UTF8", **parameters),
                    autocommit=True,
                    prepare_threshold=None,
                    row_factory=namedtuple_row,
                )
            except psycopg.Error as error:
                cause = next((say for sign, say in _CAUSES.items() if sign in str(error)), _NO_ANSWER)
            if cause == "it is starting up" and time.monotonic() < deadline:
                time.sleep(0.2)
            elif cause == _NO_ANSWER and self.server and starts_left:
                # For a moment after a crash, the old processes keep a new server from starting.
                time.sleep(_START_ATTEMPTS - starts_left)
                starts_left -= 1
                try:
                    self.server.start()
                except KbError:
                    if not starts_left:
                        raise
            else:
                remedy = (
                    f"See {self.settings.home / 'postgres.log'}" if self.server else "Check KB_DATABASE_URL"
                )
                raise KbError("database_unreachable", f"Cannot connect to the database: {cause}. {remedy}.")


def _guard_log(job: Connection) -> None:
    if server_log.leaks(job):
        server_log.protect(job)
