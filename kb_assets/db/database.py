"""The database of one home, embedded or the operator's own, and connections to it by role."""

import time
from contextlib import suppress
from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.pq import PGconn, Ping

from kb_assets.db import customers, pooler, requirements, roles, schema, server_log
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.db.server import DATABASE, SUPERUSER, EmbeddedServer
from kb_assets.errors import KbError
from kb_assets.files import write_private
from kb_assets.settings import Settings, read_settings

_END_WITH_THE_CLIENT = queries("locks")["end_with_the_client"]
_ROLES = queries("roles")
_RECOVERY_SECONDS = 60
_REAL_NAME = "database"  # The file, among the saved logins, with the name behind a pooler's alias.
DAGSTER_PLUGIN = "kb_assets"  # SQLAlchemy's name for what `defs/storage.py` does to each connection.
_REFUSED = "it refused the login (a wrong password, user or database, its pg_hba.conf, or no free connection)"
_LATE = "it did not answer in time (nor does a pooler that cannot reach PostgreSQL)"
# What PgBouncer says when it turns a client away.
_POOLERS_CAUSES = {
    "unsupported startup parameter": "its pooler refuses `options`, in the URL or in PGOPTIONS",
    "max_client_conn": "its pooler has reached max_client_conn",
    "cannot connect to server": "its pooler cannot reach PostgreSQL",
    "server login has been failing": "its pooler cannot reach PostgreSQL",
    "no such user": "its pooler's auth_query does not find the login",
    "SASL authentication failed": "its pooler refused the login (a wrong password, or no auth_query that finds it)",
}


class _RefusedError(KbError):
    """The server is up, and does not admit this login."""


class Database:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.server = None if settings.database_url else EmbeddedServer(settings.home)

    @staticmethod
    def from_environment() -> "Database":
        return Database(read_settings())

    def create(self) -> None:
        """Make the base if it is missing, and bring its schema up to date."""
        with self.open_job() as job:
            self.upgrade(job)
            server_log.guard(job)

    def open_job(self) -> Connection:
        """Connect as the job to the database, whatever it holds. The embedded server is made if it is missing."""
        if self.server and not self.server.exists:
            self.server.start()
        job = self._open(self.job_login())
        job.execute(_END_WITH_THE_CLIENT)
        return job

    def connect(self, role: Role) -> Connection:
        """Connect in autocommit mode to a base that exists, upgrading it first if need be."""
        if self.server and not self.server.exists:
            raise self.no_base()
        if role is not Role.JOB:
            return self._connect_limited(role)
        job = self.open_job()
        try:
            if not schema.is_current(job):
                if not schema.stamp(job):
                    raise self.no_base()
                self.upgrade(job)
            server_log.guard(job)
        except BaseException:
            job.close()
            raise
        return job

    def connect_as_customer(self, client: str) -> Connection:
        with self.connect(Role.JOB) as job:
            return self._open_limited(self._login(*roles.customer_login(job, client)))

    def connect_as_known_customer(self, service: Connection, client: str) -> Connection | None:
        """Connect as a customer without the job's login. Gives None for one that has never had a key."""
        login = service.first(tuple[str, str], _ROLES["login_for_the_service"], {"client": client})
        return self._open_limited(self._login(*login)) if login else None

    def dagster_url(self, login: dict[str, str] | None = None) -> str:
        """Give the URL of Dagster's schema in this database. Dagster needs psycopg2 named in it."""
        parameters = {**(login or self.job_login()), "plugin": DAGSTER_PLUGIN}
        return f"postgresql+psycopg2:///?{urlencode(parameters, quote_via=quote)}"

    def no_base(self) -> KbError:
        place = self.settings.home if self.server else "the database of KB_DATABASE_URL"
        return KbError("no_base", f"There is no base in {place} yet. Run `kb load SOURCE` or `kb demo`.")

    def _connect_limited(self, role: Role) -> Connection:
        """Use the login that the home has saved. The job is needed only if that, or the schema, is out of date."""
        is_admitted = False
        with suppress(FileNotFoundError, _RefusedError):
            connection = self._open_limited(self.limited_login(role))
            if schema.is_current(connection):
                return connection
            connection.close()
            is_admitted = True
        try:
            with self.connect(Role.JOB) as job:
                self._save_logins(job)
        except _RefusedError:
            if is_admitted:
                raise schema.upgrade_needed() from None
            raise
        return self._open_limited(self.limited_login(role))

    def _open_limited(self, login: dict[str, str]) -> Connection:
        """Open a session and check its log settings, since the server's can change and a role can have its own."""
        connection = self._open(login)
        if found := server_log.leaks(connection):
            connection.close()
            # A process that serves users may lack the job's login.
            with suppress(KbError), self.open_job() as job:
                server_log.store(job, found)
            connection = self._open(login)
            if found := server_log.leaks(connection):
                connection.close()
                raise server_log.refusal(found, connection)
        return connection

    def upgrade(self, job: Connection) -> None:
        schema.upgrade(job, self.job_login(), lambda: customers.protect_after_upgrade(job, self.settings))
        self._save_logins(job)

    def _save_logins(self, job: Connection) -> None:
        folder = self.settings.home / "logins"
        saved = dict(job.all(tuple[str, str], _ROLES["passwords_of_roles"]))
        if job.database_name != job.info.dbname or (folder / _REAL_NAME).exists():
            saved[_REAL_NAME] = job.database_name
        for name, content in saved.items():
            file = folder / name
            if not file.exists() or file.read_bytes() != content.encode():
                write_private(file, content)

    def address(self) -> dict[str, str]:
        if self.server:
            self.server.claim_socket_folder()
            return {"host": str(self.server.socket_folder), "port": "5432", "dbname": DATABASE}
        return {key: value for key, value in self.job_login().items() if key not in ("user", "password")}

    def job_login(self) -> dict[str, str]:
        """Give libpq's parameters for the job, its password included."""
        if self.server:
            return self._login(SUPERUSER, self.server.job_password)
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
        folder = self.settings.home / "logins"
        database = self.address()["dbname"]
        with suppress(FileNotFoundError):
            database = (folder / _REAL_NAME).read_text(encoding="utf-8")
        return self._login(roles.role_name(database, role), (folder / role).read_text(encoding="utf-8"))

    def _login(self, user: str, password: str) -> dict[str, str]:
        return {**self.address(), "user": user, "password": password}

    def _open(self, login: dict[str, str]) -> Connection:
        """libpq's own message is never shown: it can repeat part of a badly quoted URL, password included."""
        try:
            return open_session(login)
        except psycopg.Error as error:
            timed_out = isinstance(error, psycopg.errors.ConnectionTimeout)
        if cause := _LATE if timed_out else self._wait_until_up(make_conninfo(**login)):
            raise KbError("database_unreachable", self._cannot_connect(cause))
        try:
            return open_session(login)
        except psycopg.Error as error:
            cause = next((say for sign, say in _POOLERS_CAUSES.items() if sign in str(error)), _REFUSED)
        raise _RefusedError("database_unreachable", self._cannot_connect(cause))

    def _wait_until_up(self, conninfo: str) -> str | None:
        """Start the embedded server if it is down, and wait out a recovery. Gives the cause if it stays down."""
        deadline = time.monotonic() + _RECOVERY_SECONDS
        while (answer := PGconn.ping(conninfo.encode())) != Ping.OK:
            is_starting, is_late = answer == Ping.REJECT, time.monotonic() > deadline
            if is_late or not (is_starting or self.server):
                return "it is starting up or shutting down" if is_starting else "nothing answers there"
            if self.server and not is_starting:
                self.server.start()
            time.sleep(0.1)
        return None

    def _cannot_connect(self, cause: str) -> str:
        remedy = f"See {self.settings.home / 'postgres.log'}" if self.server else "Check KB_DATABASE_URL"
        return f"Cannot connect to the database: {cause}. {remedy}."


def open_session(login: dict[str, str]) -> Connection:
    """Connect, and refuse a server that is too old or a pooler that gives no session, before anything is written."""
    conninfo = make_conninfo(client_encoding="UTF8", **login)
    connection = _connect(conninfo)
    try:
        requirements.require_postgresql(connection)
        pooler.admit(connection, lambda: _connect(conninfo))
    except BaseException:
        connection.close()
        raise
    return connection


def _connect(conninfo: str) -> Connection:
    # A prepared statement soon gets a generic plan, which for a range or a batch is many times slower.
    return Connection.connect(conninfo, autocommit=True, prepare_threshold=None)
