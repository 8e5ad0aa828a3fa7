"""Debian's own PostgreSQL, which is too old, and a server that refuses hashed passwords as Neon does."""

import subprocess
from pathlib import Path

import psycopg
import pytest

from kb_assets.db.roles import LIMITED_ROLES
from kb_assets.db.server import programs
from kb_assets.errors import KbError
from kb_assets.pipeline.doctor import examine
from kb_assets.serving import keys
from kb_assets.sources.source import SourceOptions
from kb_assets_tests.db.servers import written
from kb_assets_tests.integration.postgresql.conftest import ACCOUNT
from kb_assets_tests.integration.processes import free_port, is_listening, running, wait_for
from kb_assets_tests.support import Base

pytestmark = pytest.mark.integration
OLD = Path("/usr/lib/postgresql/15/bin")


def test_an_old_server_is_refused_with_the_versions_found_and_needed(servers_folder, tmp_path):
    port, options = free_port(), {"cwd": servers_folder, "stdout": subprocess.DEVNULL, **ACCOUNT}
    subprocess.run(
        [OLD / "initdb", "-Ddata", "-Ukb", "-Atrust", "-EUTF8", "--no-sync"], check=True, **options
    )
    command = [OLD / "postgres", "-Ddata", f"-p{port}", "-h127.0.0.1", f"-k{servers_folder}"]
    with running(command, **options) as process:
        wait_for(lambda: is_listening(port), process=process)
        base = Base(tmp_path, f"postgresql://kb@127.0.0.1:{port}/postgres")
        with pytest.raises(
            KbError, match=r"is PostgreSQL 15\.\d+ with .*needs PostgreSQL 17 or later"
        ) as refusal:
            base.database.create()
        *_, last = examine(base.database, None, SourceOptions())
        assert (last.name, last.failure.message) == ("database", refusal.value.message)
        assert written(base.url) == []


@pytest.fixture
def neon(server, hosted, tmp_path):
    source, library = Path(__file__).with_name("neon.c"), server.home / "postgres" / "neon.so"
    headers, stubs = programs().parent / "include", tmp_path / "stubs"
    stubs.mkdir()
    (stubs / "xlocale.h").touch()  # conda-forge's headers ask for this one, which newer C libraries lack.
    folders = [f"-I{folder}" for folder in (headers, headers / "server", stubs)]
    subprocess.run(["gcc", "-shared", "-fPIC", *folders, "-o", library, source], check=True)
    (data,) = server.admin.execute("SHOW data_directory").fetchone()
    for setting in (
        f"session_preload_libraries = '{data}/neon.so'",
        "log_statement = 'all'",
        "log_parameter_max_length = 0",
    ):
        server.admin.execute(f"ALTER DATABASE {hosted.name} SET {setting}")
    return hosted


def test_logins_are_made_where_hashes_are_refused_and_no_password_is_logged(server, neon):
    with (
        pytest.raises(psycopg.InternalError, match="plaintext"),
        psycopg.connect(neon.url, autocommit=True) as owner,
    ):
        owner.execute(f"CREATE ROLE outra PASSWORD 'md5{'0' * 32}'")

    neon.database.create()
    keys.add(neon.database, "portal", "acme")
    for role in LIMITED_ROLES:
        neon.database.connect(role).close()
    with neon.database.connect_as_customer("acme") as customer:
        assert customer.one(str, "SELECT pronto.cliente_do_login()") == "acme"
    log, passwords = (server.home / "postgres.log").read_text(), neon.column("SELECT senha FROM acesso.login")
    assert "LOGIN PASSWORD %L" in log
    assert len(passwords) == len(LIMITED_ROLES) + 1
    assert [password for password in passwords if password in log] == []


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        ("pg_stat_statements.track = 'all'", "pg_stat_statements.track = top"),
        ("debug_print_parse = on", "parse = off"),
    ],
)
def test_no_plain_password_is_set_where_the_server_would_record_it(server, neon, setting, remedy):
    server.admin.execute(f"ALTER DATABASE {neon.name} SET {setting}")
    with pytest.raises(KbError, match=f"refuses hashed passwords.*{remedy}"):
        neon.database.create()
    assert "acesso" not in written(server.url(neon.name))
