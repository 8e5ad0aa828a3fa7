"""`kb ui` and two `kb worker`s, each with its own home, on a real Redis and one PostgreSQL."""

import os
import shutil
import sys
from contextlib import ExitStack, contextmanager

import pytest

from kb_assets.settings import Settings
from kb_assets.sources.demo.history import invent_history
from kb_assets_tests.contents import contents
from kb_assets_tests.integration import processes
from kb_assets_tests.integration.processes import free_port, is_listening, wait_for
from kb_assets_tests.support import HISTORY, run_kb, write_history

pytestmark = pytest.mark.integration
BROKER_PASSWORD = "inventada-para-o-redis"
RULES = '[[remove]]\nwords = ["SEFAZ"]\n'
KB = [sys.executable, "-m", "kb_assets"]


@contextmanager
def running(command, log, environment=()):
    options = {"cwd": log.parent, "env": {**os.environ, **dict(environment)}}
    with (
        log.open("w") as output,
        processes.running(command, stdout=output, stderr=output, **options) as process,
    ):
        yield process


@pytest.fixture
def broker(tmp_path):
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--requirepass", BROKER_PASSWORD]
    # Everything that passes through it is kept, to be searched for credentials.
    with running([*command, "--appendonly", "yes"], tmp_path / "redis.log"):
        wait_for(lambda: is_listening(port))
        yield f"redis://:{BROKER_PASSWORD}@127.0.0.1:{port}/0"


def machine(folder, base, broker, rules=RULES):
    folder.mkdir()
    (folder / "rules.toml").write_text(rules)
    return Settings(home=folder, database_url=base.url, broker_url=broker, workers=1).environment()


@pytest.mark.filterwarnings("ignore:Using variable_values:DeprecationWarning")  # Inside Dagster's client.
def test_two_workers_build_the_base_that_one_machine_builds(server, base, broker, tmp_path):
    from dagster_graphql import DagsterGraphQLClient

    history = write_history(tmp_path / "history.jsonl", invent_history(300))
    base.configure(range_size=100, broker_url=broker)
    base.write_rules(RULES)
    port, logs = free_port(), [tmp_path / f"worker-{name}.log" for name in "ab"]
    with ExitStack() as stack:
        stack.enter_context(
            running([*KB, "ui", "--port", str(port)], tmp_path / "ui.log", base.settings.environment())
        )
        wait_for(lambda: is_listening(port) and base.rows("SELECT FROM controle.regras"))
        for log in logs:
            stack.enter_context(running([*KB, "worker"], log, machine(log.with_suffix(""), base, broker)))
        config = {"ops": {"bruto__entrada": {"config": {"source": str(history)}}}}
        DagsterGraphQLClient("127.0.0.1", port).submit_job_execution("bruto_entrada_job", run_config=config)
        done = "SELECT FROM dagster.runs WHERE pipeline_name = 'pronto_problema_job' AND status = 'SUCCESS'"
        wait_for(lambda: base.rows(done), 900)

    by_range = base.column("SELECT dagster FROM controle.execucao WHERE faixa IS NOT NULL")
    of_a, of_b = ({run for run in by_range if run in log.read_text()} for log in logs)
    assert of_a and of_b
    assert sorted(of_a ^ of_b) == sorted(set(by_range))
    readings = base.column("SELECT dagster FROM controle.execucao WHERE passo = 'bruto/entrada'")
    assert not any(run in log.read_text() for run in readings for log in logs)
    assert not base.rows("SELECT FROM dagster.runs WHERE status = 'FAILURE'")

    written = base.dump().encode() + b"".join(
        file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()
    )
    assert b"execute_job" in written
    for password in (BROKER_PASSWORD, base.database.job_login()["password"]):
        assert password.encode() not in written

    (tmp_path / "alone").mkdir()
    with server.base(tmp_path / "alone") as alone:
        alone.configure(range_size=100, workers=2)
        alone.write_rules(RULES)
        assert alone.kb("load", history).returncode == 0
        assert contents(base.database) == contents(alone.database)


def test_a_worker_that_is_set_up_wrongly_says_how(base, broker, tmp_path):
    base.write_rules(RULES)
    base.load(HISTORY)
    sound = machine(tmp_path / "worker", base, broker)
    other_home = shutil.copytree(tmp_path / "worker", tmp_path / "other", ignore=lambda *_: ["rules.toml"])
    for fault, code in (
        ({"KB_HOME": str(other_home)}, "rules_differ"),
        ({"KB_BROKER_URL": broker.replace("@", "-errada@")}, "broker_unreachable"),
        ({"KB_BROKER_URL": ""}, "bad_setting"),
        ({"KB_DATABASE_URL": ""}, "bad_setting"),
    ):
        run = run_kb("worker", environment=sound | fault)
        (line,) = run.stderr.splitlines()
        assert run.returncode == 1
        assert line.endswith(f"[{code}]")
        assert BROKER_PASSWORD not in line
