"""The real `kb load` under faults. Whatever happens, the next run ends with the base of an undisturbed one."""

import os
import signal
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, is_held
from kb_assets.pipeline.steps import STEPS, step_of
from kb_assets.settings import Settings
from kb_assets.sources.demo.history import invent_history
from kb_assets_tests.contents import contents
from kb_assets_tests.integration.processes import wait_for
from kb_assets_tests.support import run_kb, write_history

pytestmark = pytest.mark.integration

# A step is stopped at a write that comes after others of its own, so that there is work to lose or to keep.
TRAPS = {
    "bruto/entrada": "INSERT ON controle.base",
    "bruto/pessoa": "UPDATE ON controle.base",
    "pronto/aberto": "UPDATE ON controle.aberto",
    "bruto/chamado": "UPDATE ON controle.chamado",
    "limpo/texto": "UPDATE ON controle.chamado",
    "limpo/padrao": "INSERT ON controle.apuracao",
    "limpo/chamado": "UPDATE ON controle.chamado",
    "limpo/auditoria": "UPDATE OF etapa ON controle.chamado",
    "pronto/fio": "UPDATE ON controle.chamado",
    "vetor/modelo": "INSERT ON controle.apuracao",
    "vetor/trecho": "UPDATE ON controle.chamado",
    "vetor/indice": "INSERT ON controle.apuracao",
    "vetor/avaliacao": "INSERT ON controle.avaliacao",
    "pronto/sugestao": "UPDATE ON controle.aberto",
}
# Every connection notes the step that it starts. The trap holds that step for as long as the test holds a lock,
# but lets the first range through: the fault then finds one range done and both workers inside others.
TRAP_FUNCTIONS = """
    CREATE FUNCTION public.note_step() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN PERFORM set_config('test.step', NEW.passo, false), set_config('test.range', coalesce(NEW.faixa, ''), false);
          RETURN NULL; END $$;
    CREATE TRIGGER note_step AFTER INSERT ON controle.execucao FOR EACH ROW EXECUTE FUNCTION public.note_step();
    CREATE FUNCTION public.trap() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN IF current_setting('test.step', true) = TG_ARGV[0] AND current_setting('test.range', true) <> 'desde-o-inicio'
          THEN PERFORM pg_advisory_xact_lock_shared(7); END IF; RETURN NULL; END $$"""
TRAPPED = "SELECT min(pid) FROM pg_locks WHERE NOT granted AND locktype = 'advisory' AND objid = 7"
WAITING = "SELECT count(*) FROM pg_locks WHERE NOT granted"  # In the trap, or behind a range that is.


class Home:
    """A home with its own embedded server."""

    def __init__(self, folder, history):
        self.history = history
        # The pretrained embedder would only add a second pass, after every trap.
        self.database = Database(Settings(home=folder, workers=2, range_size=75, embedder="history"))
        self.environment = self.database.settings.environment()
        self.processes = []

    def value(self, statement):
        with self.database.open_job() as job:
            cursor = job.execute(statement)
            return cursor.fetchone()[0] if cursor.description else None

    def start(self, *arguments):
        """Start it as a script's background job is started, with SIGINT ignored."""
        script = 'trap "" INT; exec "$0" -m kb_assets "$@"'
        command = ["sh", "-c", script, sys.executable, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.processes.append(subprocess.Popen(command, env={**os.environ, **self.environment}, **pipes))
        return self.processes[-1]

    def kb(self, *arguments):
        run = run_kb(*arguments, environment=self.environment)
        assert run.returncode == 0, run.stderr

    def is_idle(self):
        with self.database.open_job() as job:
            return not is_held(job, *Lock)

    def set_traps(self):
        self.database.create()
        self.value(TRAP_FUNCTIONS)

    @contextmanager
    def caught(self, *arguments, processes=1):
        with closing(self.database.open_job()) as trap:
            trap.execute("SELECT pg_advisory_lock(7)")
            command = self.start(*arguments)
            wait_for(
                lambda: (
                    command.poll() is not None or (self.value(TRAPPED) and self.value(WAITING) == processes)
                )
            )
            assert command.poll() is None, f"it never came to the trap: {command.communicate()}"
            yield command
            # Neither a worker nor a statement of the dead command may keep its locks.
            wait_for(self.is_idle, 60)

    @contextmanager
    def load_inside(self, step):
        self.value(f"CREATE TRIGGER trap AFTER {TRAPS[step]} EXECUTE FUNCTION public.trap('{step}')")
        with self.caught("load", self.history, processes=2 if step_of(step).by_range else 1) as load:
            yield load
        self.value(f"DROP TRIGGER trap ON {TRAPS[step].split()[-1]}")

    def assert_ends_as(self, expected):
        self.kb("load", self.history)
        assert contents(self.database) == expected
        assert self.value("SELECT count(*) FROM dagster.runs WHERE status NOT IN ('SUCCESS', 'FAILURE')") == 0

    def close(self):
        for process in self.processes:
            with process:
                process.kill()
        self.database.server.stop()


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return write_history(tmp_path_factory.mktemp("history") / "history.jsonl", invent_history(300))


@pytest.fixture(scope="module")
def original(tmp_path_factory, history):
    home = Home(tmp_path_factory.mktemp("undisturbed"), history)
    try:
        home.kb("load", history)
        yield home
    finally:
        home.close()


@pytest.fixture(scope="module")
def undisturbed(original):
    found = contents(original.database)
    assert found["ranges"][0] == 4
    assert all(found[name][0] for name in ("pronto.vetor", "pronto.ligacao", "servico.peso", "evaluation"))
    return found


@pytest.fixture
def home(tmp_path, history):
    fresh = Home(tmp_path / "home", history)
    yield fresh
    fresh.close()


def test_a_load_killed_inside_every_step_in_turn(home, undisturbed):
    home.set_traps()
    assert {name for step in STEPS.values() for name, part in step.parts.items() if part.stages} <= set(TRAPS)
    for step in TRAPS:
        with home.load_inside(step) as load:
            load.send_signal(signal.SIGTERM if step == "pronto/fio" else signal.SIGKILL)
    home.assert_ends_as(undisturbed)
    assert home.value(
        "SELECT count(DISTINCT passo) FROM controle.execucao WHERE falha IS NOT NULL OR fim IS NULL"
    ) == len(TRAPS)


def test_the_database_restarted_and_crashed_under_a_load(home, undisturbed):
    def restart():
        home.database.server.stop()
        home.database.server.start()

    def crash():
        os.kill(home.value(TRAPPED), signal.SIGKILL)

    home.set_traps()
    for step, fault in (
        ("bruto/entrada", home.database.server.stop),
        ("limpo/texto", restart),
        ("pronto/fio", crash),
        ("vetor/indice", restart),
    ):
        with home.load_inside(step) as load:
            fault()
            _, said = load.communicate(timeout=120)
            assert load.returncode == 1
            assert "Traceback" not in said
            assert said.splitlines()[-1].endswith("[database_failed]"), said
    home.assert_ends_as(undisturbed)


def test_two_loads_at_once_on_a_new_home(home, undisturbed):
    loads = [home.start("load", home.history) for _ in range(2)]
    said = [load.communicate(timeout=300) for load in loads]
    assert [load.returncode for load in loads] == [0, 0], said
    assert sorted("Cleaned 0 tickets" in output for output, _ in said) == [False, True]
    assert contents(home.database) == undisturbed


def test_a_backup_moves_to_a_new_home_though_the_first_restore_is_killed(
    home, original, undisturbed, tmp_path
):
    file, runs = tmp_path / "base.kbbackup", "SELECT array_agg(run_id ORDER BY id) FROM dagster.runs"
    original.database.connect_as_customer(original.value("SELECT min(cliente) FROM pronto.fio")).close()
    original.kb("db", "backup", file)
    home.value(
        "CREATE FUNCTION public.trap() RETURNS event_trigger LANGUAGE plpgsql "
        "AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(7); END $$;"
        "CREATE EVENT TRIGGER trap ON ddl_command_end WHEN TAG IN ('GRANT') EXECUTE FUNCTION public.trap()"
    )
    with home.caught("db", "restore", file) as restore:
        restore.kill()
    home.value("DROP EVENT TRIGGER trap")
    for command in (("search", "boleto"), ("load", home.history)):
        assert "restore_unfinished" in run_kb(*command, environment=home.environment).stderr

    home.kb("db", "restore", file, "--yes")
    assert home.value(runs) == original.value(runs)
    client = home.value("SELECT min(cliente) FROM acesso.login")
    with home.database.connect_as_customer(client) as customer:
        assert customer.execute("SELECT DISTINCT cliente FROM pronto.fio").fetchall() == [(client,)]
    home.assert_ends_as(undisturbed)
