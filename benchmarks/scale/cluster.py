"""A load that two Celery workers share, one of which is killed on the way. It needs `redis-server`."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from dagster_graphql import DagsterGraphQLClient

from benchmarks.scale.install import Base, Figures
from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.settings import Settings
from kb_assets_tests.integration.processes import free_port, is_listening, wait_for

_PATIENCE_SECONDS = 3600
_MASKING = """
    SELECT count(*) FILTER (WHERE etapa = 'mascarado') >= count(etapa) / 4 AND count(etapa) > 0 FROM controle.chamado
"""
_LIVE = "SELECT count(*) >= %(embedders)s FROM pronto.modelo WHERE ativo"
_FAILED = "SELECT count(*) FROM dagster.runs WHERE status = 'FAILURE'"
_SERVED = """
    SELECT md5(string_agg(md5((chamado, titulo, conversa, solucao)::text), '' ORDER BY chamado)) FROM pronto.caso
"""


def shared_load(source: Path, folder: Path, alone: Base) -> Figures:
    """`alone` has the same source, loaded by `kb load`. The workers share this machine's cores."""
    holder = Base(alone.python, folder / "database")
    database = Database(Settings(home=holder.home))
    database.create()
    login, redis, ui = database.job_login(), free_port(), free_port()
    settings = {
        "KB_DATABASE_URL": "postgresql://{user}:{password}@/{dbname}?host=".format(**login)
        + quote(login["host"]),
        "KB_BROKER_URL": f"redis://127.0.0.1:{redis}/0",
        "KB_WORKERS": "1",
    }
    with ExitStack() as stack:
        stack.enter_context(holder.stopped_after())
        job = stack.enter_context(database.connect(Role.JOB))
        options = {"stdout": stack.enter_context((folder / "log").open("w")), "stderr": subprocess.STDOUT}

        def machine(name: str, *command: object) -> subprocess.Popen[str]:
            base = Base(alone.python, folder / name, settings)
            return stack.enter_context(_ending(base.start_kb(*command, start_new_session=True, **options)))

        broker = ["redis-server", "--bind", "127.0.0.1", "--port", str(redis), "--save", ""]
        stack.enter_context(_ending(subprocess.Popen(broker, start_new_session=True, **options)))
        machine("ui", "ui", "--port", ui)
        wait_for(lambda: is_listening(ui) and bool(job.execute("SELECT FROM controle.regras").fetchall()))
        _, doomed = machine("a", "worker"), machine("b", "worker")
        started = time.perf_counter()
        config = {"ops": {"bruto__entrada": {"config": {"source": str(source)}}}}
        DagsterGraphQLClient("127.0.0.1", ui).submit_job_execution("bruto_entrada_job", run_config=config)

        def seconds_until(statement: str, **parameters: int) -> float:
            wait_for(lambda: job.one(bool, statement, parameters), _PATIENCE_SECONDS, pause=1)
            return round(time.perf_counter() - started, 1)

        figures = {"killed_seconds": seconds_until(_MASKING)}
        os.killpg(doomed.pid, signal.SIGKILL)
        figures["searchable_seconds"] = seconds_until(_LIVE, embedders=1)
        figures["pretrained_seconds"] = seconds_until(_LIVE, embedders=2)
        with alone.stopped_after(), Database(Settings(home=alone.home)).connect(Role.JOB) as other:
            is_same = job.one(str, _SERVED) == other.one(str, _SERVED)
        return {**figures, "runs_failed": job.one(int, _FAILED), "same_cases_as_alone": is_same}


@contextmanager
def _ending(process: subprocess.Popen[str]) -> Iterator[subprocess.Popen[str]]:
    with process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(60)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
