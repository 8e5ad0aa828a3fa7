"""Ticket text stays out of the log of a server that is as talkative as a managed one, under an ordinary login."""

import json
import re
import subprocess

import psycopg
import pytest

from kb_assets.db import server_log
from kb_assets.db.queries import copy_rows
from kb_assets.db.roles import Role, role_name
from kb_assets.db.server import programs
from kb_assets.db.serving import Logins, ServingDatabase
from kb_assets.errors import KbError
from kb_assets.files import SHIPPED
from kb_assets_tests.support import CLIENT, CPF, HISTORY, Base, Server, write_history

TALKATIVE = {
    "log_min_messages": "warning",
    "log_min_error_statement": "error",
    "log_error_verbosity": "default",
    "log_statement": "all",
}
LEAST = {"log_min_messages": "log", "log_min_error_statement": "panic", "log_parameter_max_length": "0"}


@pytest.fixture(scope="module")
def managed(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("managed"))
    for name, value in TALKATIVE.items():
        server.admin.execute(f"ALTER SYSTEM SET {name} = '{value}'")
    server.admin.execute("SELECT pg_reload_conf()")
    yield server
    server.stop()


@pytest.fixture
def owned(managed, tmp_path):
    with managed.hosted(tmp_path) as base:
        yield base


def protect(server, base):
    for name, value in LEAST.items():
        server.admin.execute(f"ALTER DATABASE {base.name} SET {name} = {value}")


def asked_of_the_administrator(attempt):
    with pytest.raises(KbError, match="log_unprotected") as refusal:
        attempt()
    return refusal.value.message.partition("again: ")[2]


def log_of(server):
    return (server.home / "postgres.log").read_text()


@pytest.mark.integration
def test_a_base_stops_until_the_administrator_runs_the_statements_and_loses_nothing(managed, owned):
    refused = owned.kb("load", write_history(owned.file, HISTORY))
    assert refused.returncode == 1
    statements = refused.stderr.partition("again: ")[2].removesuffix(" [log_unprotected]\n")
    assert sorted(statements.removesuffix(";").split("; ")) == sorted(
        f"ALTER DATABASE {owned.name} SET {name} = '{value}'" for name, value in LEAST.items()
    )
    managed.admin.execute(statements)
    owned.database.create()
    owned.load(HISTORY)
    found = owned.search("boleto sabiá")
    serving = ServingDatabase(owned.settings, Logins.of(owned.database))

    managed.admin.execute(f"ALTER DATABASE {owned.name} RESET ALL")
    for attempt in (
        lambda: owned.load(HISTORY[1:]),
        lambda: owned.search("boleto sabiá"),
        lambda: owned.database.connect_as_customer("acme"),
        lambda: serving.connect(Role.SERVICE),
    ):
        assert asked_of_the_administrator(attempt) == statements
    doctor = owned.kb("doctor", "--json")
    check = json.loads(doctor.stdout)["checks"][-1]
    assert (doctor.returncode, check["check"], check["state"]) == (1, "log", "failed")

    managed.admin.execute(statements)
    assert owned.search("boleto sabiá") == found
    assert owned.load(HISTORY).get("changed", 0) == 0
    with pytest.raises(psycopg.DataError):
        owned.rows("SELECT %s::text::integer", [CPF])
    log = log_of(managed)
    assert "COPY" in log
    assert [text for text in (CPF, CLIENT["name"], "SEFAZ", "sefaz", "boleto", "sabiá") if text in log] == []


def test_a_login_that_may_set_the_parameters_does_so_also_when_they_are_undone(managed, owned):
    managed.admin.execute(f"GRANT SET ON PARAMETER {', '.join(LEAST)} TO {owned.name}")
    owned.database.create()
    for undoing in (
        f"ALTER DATABASE {owned.name} RESET ALL",
        f"ALTER ROLE {owned.name} SET log_min_messages = debug1",
        f"ALTER ROLE {role_name(owned.name, Role.SERVICE)} SET log_parameter_max_length = -1",
    ):
        managed.admin.execute(undoing)
        for role in (Role.SERVICE, Role.JOB):
            with owned.database.connect(role) as session:
                assert {name: session.execute(f"SHOW {name}").fetchone()[0] for name in LEAST} == LEAST


def test_each_setting_counts_only_where_it_would_log_text(managed, owned):
    protect(managed, owned)
    owned.database.create()
    database, service = f"DATABASE {owned.name}", f"ROLE {role_name(owned.name, Role.SERVICE)}"
    quiet = {"log_statement": "ddl", "log_parameter_max_length": "-1"}
    explaining = {"session_preload_libraries": "auto_explain", "auto_explain.log_min_duration": "500"}
    for holder, settings, to_change in (
        (database, quiet, None),
        (database, {"log_min_messages": "panic"}, None),
        (database, {**quiet, "log_min_duration_statement": "1000"}, "log_parameter_max_length"),
        (database, {**quiet, "log_transaction_sample_rate": "0.01"}, "log_parameter_max_length"),
        (database, explaining, "auto_explain.log_min_duration"),
        (service, {"log_min_messages": "error"}, "log_min_messages"),
    ):
        managed.admin.execute(f"ALTER {database} RESET ALL")
        protect(managed, owned)
        for name, value in settings.items():
            managed.admin.execute(f"ALTER {holder} SET {name} = '{value}'")
        if to_change:
            (statement,) = asked_of_the_administrator(lambda: owned.database.connect(Role.SERVICE)).split(
                "; "
            )
            assert f"SET {to_change} =" in statement
            managed.admin.execute(statement)
        owned.database.connect(Role.SERVICE).close()


def test_a_session_that_is_ended_in_mid_copy_logs_no_row_and_a_restore_needs_more(managed, owned):
    protect(managed, owned)
    with owned.database.open_job() as job:
        with pytest.raises(KbError, match="SET log_error_verbosity = 'terse'"):
            server_log.protect(job, restoring=True)
        job.execute(
            "CREATE TABLE fala (texto text CHECK (pg_terminate_backend(pg_backend_pid()) AND pg_sleep(9) IS NULL))"
        )
        with pytest.raises(psycopg.OperationalError):
            copy_rows(job, "fala", "texto", [("tamanduá",)])
    assert "COPY fala, line 1" in log_of(managed)
    assert "tamanduá" not in log_of(managed)


@pytest.mark.integration
def test_the_manuals_statements_make_a_database_that_needs_nothing_more(managed, tmp_path):
    script = (SHIPPED / "docs" / "examples" / "create-database.sql").read_text(encoding="utf-8")
    psql = [programs() / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", managed.url("kb")]
    # The test's server has a database named kb already.
    subprocess.run(psql, input=re.sub(r"\bkb\b", "manual", script), text=True, check=True)
    base = Base(tmp_path, managed.url("manual", "manual", "a%20long%20random%20password"))
    base.database.create()
    with base.database.connect(Role.JOB) as job:
        assert not server_log.leaks(job, restoring=True)
