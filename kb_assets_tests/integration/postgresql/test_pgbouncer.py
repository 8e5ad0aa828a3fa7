"""A real PgBouncer, configured as the manual says, before a database whose owner is no superuser."""

import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dagster as dg
import httpx2
import psycopg
import pytest

from kb_assets.db import pooler
from kb_assets.db.backup import dump
from kb_assets.db.limits import set_limit
from kb_assets.db.locks import Lock, holding, is_held
from kb_assets.db.roles import Role, role_name
from kb_assets.defs import runs
from kb_assets.defs.build import instance_environment, open_instance
from kb_assets.errors import KbError
from kb_assets.serving import keys
from kb_assets_tests.db.servers import written
from kb_assets_tests.integration.postgresql.conftest import ACCOUNT
from kb_assets_tests.integration.processes import free_port, is_listening, running, wait_for
from kb_assets_tests.support import HISTORY, Base, write_history
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "pgbouncer.ini"
PROGRAM = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"


@pytest.fixture
def through(hosted, servers_folder, tmp_path):
    """Start PgBouncer with the manual's file and any other settings. Its alias for the database is `kb`."""

    @contextmanager
    def start(on_the_line="", **settings):
        port, host = free_port(), hosted.database.job_login()["host"]
        own = {
            "kb": f"host={host} port=5432 dbname={hosted.name} {on_the_line}",
            "listen_port": port,
            "auth_file": "users.txt",
            "auth_user": hosted.name,
            "unix_socket_dir": "",
        }
        text = EXAMPLE.read_text(encoding="utf-8")
        for name, value in {**own, **settings}.items():
            text, found = re.subn(rf"(?m)^{name} = .*", f"{name} = {value}", text)
            text += "" if found else f"{name} = {value}\n"
        (servers_folder / "pgbouncer.ini").write_text(text)
        (servers_folder / "users.txt").write_text(f'"{hosted.name}" "inventada"\n')
        with running(
            [PROGRAM, "pgbouncer.ini"], cwd=servers_folder, stderr=subprocess.DEVNULL, **ACCOUNT
        ) as process:
            wait_for(lambda: is_listening(port), process=process, pause=0.02)
            yield Base(tmp_path, f"postgresql://{hosted.name}:inventada@127.0.0.1:{port}/kb")

    return start


def test_a_load_searches_a_backup_and_a_restore_work_in_session_mode(hosted, through, tmp_path):
    with through() as base:
        base.configure(embedder="history")
        loaded = base.kb("load", write_history(base.file, HISTORY))
        assert loaded.returncode == 0, loaded.stderr
        staff = keys.add(base.database, "ana")
        with kb_serve(base.settings.environment()) as (url, _, _), httpx2.Client(trust_env=False) as http:
            customer = keys.add(base.database, "portal", "bravo")  # A login that PgBouncer has never seen.

            def found(key):
                question = {"text": "nota fiscal rejeitada por duplicidade na SEFAZ"}
                reply = http.post(
                    f"{url}/v1/suggestions", json=question, headers={"Authorization": f"Bearer {key}"}
                )
                return {each["ticket"] for each in reply.json()["suggestions"] + reply.json()["weaker"]}

            assert {101, 104} <= found(staff)
            assert found(customer) == {104}

        with open_instance(base.database) as instance:
            history = instance.get_run_ids()
        assert len(history) > 5
        with base.database.connect(Role.DAGSTER) as dagster:
            assert sorted(dagster.all(str, "SELECT run_id FROM dagster.runs")) == sorted(history)
        with (
            base.database.connect(Role.SERVICE) as service,
            base.database.connect(Role.RESTRICTED) as limited,
        ):
            set_limit(service, limited, ["bravo"])
            assert set(limited.all(str, "SELECT cliente FROM pronto.fio")) == {"bravo"}
        with ExitStack() as stack:  # One of these gets the server process that had the limit.
            later = [stack.enter_context(base.database.connect(Role.RESTRICTED)) for _ in range(4)]
            assert not any(each.all(str, "SELECT cliente FROM pronto.fio") for each in later)
        dump.backup(base.database, file := tmp_path / "base.kbbackup")
        base.rows("DELETE FROM pronto.fio")
        dump.restore(base.database, file, replace=True, before_serving=lambda restored: None)
        assert base.search("boleto")[0] == 103

    # The alias named nothing, so the same base opens without the pooler.
    assert sorted(hosted.column("SELECT run_id FROM dagster.runs")) == sorted(history)
    assert hosted.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []
    with hosted.database.connect(Role.READER) as reader:
        assert reader.info.user == role_name(hosted.name, Role.READER)


def test_a_reused_server_process_keeps_nothing_of_its_last_client(through):
    with through() as base:
        base.database.create()
        with base.database.connect(Role.JOB) as watcher:
            names = lambda: watcher.all(str, "SELECT application_name FROM pg_stat_activity")  # noqa: E731
            with (
                runs.alive(base.database, "a-run"),
                base.database.open_job() as killed,
                holding(killed, Lock.LOAD),
            ):
                assert "a-run" in names()
                assert is_held(watcher, Lock.LOAD)
                process = killed.one(int, "SELECT pg_backend_pid()")
                killed.close()
            wait_for(lambda: "a-run" not in names() and not is_held(watcher, Lock.LOAD), 30, pause=0.02)
            with ExitStack() as stack:
                later = [stack.enter_context(base.database.open_job()) for _ in range(6)]
                assert process in [each.one(int, "SELECT pg_backend_pid()") for each in later]
                assert "a-run" not in names()


@pytest.mark.parametrize("idle", [1, 3])
@pytest.mark.parametrize("round_robin", [0, 1])
@pytest.mark.parametrize("mode", ["transaction", "statement"])
def test_a_pooler_without_sessions_is_refused_and_nothing_is_left(
    server, hosted, through, mode, round_robin, idle
):
    with through(pool_mode=mode, server_round_robin=round_robin) as base:
        # Statements that wait for a lock at the same time make the pool open that many processes.
        with ExitStack() as stack:
            clients = [stack.enter_context(psycopg.connect(base.url, autocommit=True)) for _ in range(idle)]
            with psycopg.connect(hosted.url) as gate:
                gate.execute("SELECT pg_advisory_xact_lock(1)")
                for client in clients:
                    client.pgconn.send_query(b"SELECT pg_advisory_xact_lock_shared(1)")
                waiting = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
                wait_for(lambda: gate.execute(waiting).rowcount == idle, 30, pause=0.02)
            for client in clients:
                while client.pgconn.get_result():
                    pass

        with pytest.raises(KbError, match=r"transaction or statement mode.*-pooler.*6543.*pooler_unfit"):
            base.database.create()
        assert written(server.url(hosted.name)) == ["vector"]
        with psycopg.connect(base.url, autocommit=True, prepare_threshold=None) as later:
            for _ in range(idle):
                assert not later.execute("SELECT FROM pg_locks WHERE locktype = 'advisory'").rowcount
                assert not later.execute("SELECT FROM pg_settings WHERE source = 'session'").rowcount


def test_kb_load_and_dagsters_own_processes_get_the_same_refusal(server, hosted, through, monkeypatch):
    with through(pool_mode="transaction") as base:
        refused = base.kb("load", write_history(base.file, HISTORY))
        assert refused.returncode == 1
        assert refused.stderr.endswith("not port 6543. [pooler_unfit]\n")
        for name, value in instance_environment(base.database).items():
            monkeypatch.setenv(name, value)
        with pytest.raises(KbError, match="pooler_unfit"):
            dg.DagsterInstance.get()
    assert written(server.url(hosted.name)) == ["vector"]


def test_a_pooler_that_keeps_locks_or_swaps_logins_is_refused(server, hosted, through, monkeypatch):
    server.admin.execute(f"CREATE ROLE {hosted.name}_todos LOGIN PASSWORD 'outra'")
    with (
        through(f"user={hosted.name}_todos password=outra") as base,
        pytest.raises(KbError, match="Take `user=` off"),
    ):
        base.database.create()
    monkeypatch.setattr(pooler, "_RESET_WAIT", "1ms")
    with through(server_reset_query="") as base, pytest.raises(KbError, match="DISCARD ALL"):
        base.database.create()


def test_what_a_pooler_turns_away_is_explained(hosted, through):
    hosted.database.create()
    with (
        through(auth_query="SELECT 'a', 'b' WHERE $1 = ''") as base,
        pytest.raises(KbError, match="auth_query"),
    ):
        base.database.connect(Role.READER)
    with through(default_pool_size=1, query_wait_timeout=0.1) as base:
        with pytest.raises(KbError, match="its pool is full"):
            base.database.create()
        base.configure(database_url=f"{base.url}?options=-cjit%3Doff")
        with pytest.raises(KbError, match="refuses `options`"):
            base.database.create()
