"""The UI shows what `controle` holds. The tests share one daemon, and each leaves the base sound."""

from contextlib import contextmanager

import pytest

from kb_assets.db.locks import Lock, holding
from kb_assets.db.roles import Role
from kb_assets_tests.integration.daemon.ui import started
from kb_assets_tests.pipeline.test_audit import leak_into
from kb_assets_tests.support import HISTORY

pytestmark = pytest.mark.integration

AUDIT = ("limpo/chamado", "leak_audit")
GREEN = ("SUCCEEDED", None, 0)
BARRED, OTHER = "desde-o-inicio", "desde-104"
WAITING = """SELECT FROM pg_locks WHERE NOT granted
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


@pytest.fixture(scope="module")
def base(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("truth")) as shared:
        shared.configure(range_size=3)
        shared.load(HISTORY)
        yield shared


@pytest.fixture(scope="module")
def ui(base):
    with started(base.settings, base.file.with_name("ui.log")) as running:
        running.wait_for(lambda: offered(running) == {version(base)})
        yield running


def version(base):
    return f"v{base.column('SELECT max(versao) FROM controle.regras')[0]}"


def offered(ui):
    dimensions = (each for asset in ui.assets() for each in asset["partitionKeysByDimension"])
    return {key for each in dimensions for key in each["partitionKeys"] if key.startswith("v")}


def settle(base, ui):
    ui.wait_for(lambda: all(run["status"] in ("SUCCESS", "FAILURE") for run in ui.runs().values()))
    with base.database.connect(Role.JOB) as job, holding(job, Lock.LOAD):
        base.catch_up()


def bar_a_range(base, ui):
    settle(base, ui)
    leak_into(base, 101, 102)
    ui.wait_for(lambda: ui.check(*AUDIT)[0] == "FAILED")


@contextmanager
def range_held(base, name):
    """Make the runs of a range, or of a step over the whole history, wait."""
    with base.database.connect(Role.JOB) as job, holding(job, Lock.RANGE, name):
        yield


def test_a_barred_range_is_red_with_advice_whatever_runs_later_and_a_release_turns_it_green(base, ui):
    bar_a_range(base, ui)
    _, advice, red = ui.check(*AUDIT)
    assert ("kb audit release" in advice, red) == (True, 1)

    assert ui.ends(ui.launch("limpo_chamado_job", f"{OTHER}|{version(base)}")) == ["SUCCESS"]
    assert ui.check(*AUDIT) == ("FAILED", advice, 1)
    assert ui.history(*AUDIT, f"{BARRED}|{version(base)}")[0] == ("FAILED", advice)

    released = base.kb("audit", "release", "--all")
    assert released.returncode == 0, released.stderr
    assert ui.check(*AUDIT) == GREEN


def test_a_range_that_is_barred_or_freed_with_no_run_is_shown_so(base, ui):
    settle(base, ui)
    base.rows("""INSERT INTO controle.suspeita SELECT unnest('{104,105}'::bigint[]), 'titulo', 0, 'cpf', '9', 0;
                 UPDATE controle.chamado SET retido = true WHERE id IN (104, 105)""")
    ui.wait_for(lambda: ui.check(*AUDIT)[::2] == ("FAILED", 1))
    base.rows("DELETE FROM controle.suspeita; UPDATE controle.chamado SET retido = false")
    ui.wait_for(lambda: ui.check(*AUDIT) == GREEN)


def test_a_failed_canary_is_a_red_check_with_advice(base, ui):
    settle(base, ui)
    partition = f"{OTHER}|{version(base)}"
    # As if the cleaner had let a planted password through.
    base.rows(
        """CREATE FUNCTION public.unmask() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
           NEW.textos := controle.emendar(NEW.textos, (SELECT textos FROM bruto.mensagens WHERE chamado = NEW.chamado));
           RETURN NEW; END $$;
           CREATE TRIGGER unmask BEFORE INSERT ON limpo.textos FOR EACH ROW EXECUTE FUNCTION public.unmask()"""
    )
    assert ui.ends(ui.launch("limpo_chamado_job", partition)) == ["FAILURE"]
    base.rows("DROP FUNCTION public.unmask CASCADE")
    assert ui.ends(ui.launch("limpo_chamado_job", f"{BARRED}|{version(base)}")) == ["SUCCESS"]
    status, advice, red = ui.check(*AUDIT)
    assert (status, red) == ("FAILED", 1)
    assert "survived cleaning" in advice and "rules.toml" in advice
    assert ui.ends(ui.launch("limpo_chamado_job", partition)) == ["SUCCESS"]
    assert ui.check(*AUDIT) == GREEN


def test_a_broken_rules_file_and_a_missing_source_are_red_checks_that_say_so_once(base, ui):
    checks = [("bruto/entrada", name) for name in ("rules_valid", "source_readable")]
    rules = base.settings.rules_file.read_text() if base.settings.rules_file.exists() else ""
    base.write_rules("[[remove]\n")
    away = base.file.rename(base.file.with_name("away"))
    ui.wait_for(lambda: [ui.check(*check)[0] for check in checks] == ["FAILED", "FAILED"])
    assert "rules file" in ui.check(*checks[0])[1]
    assert f"There is no file {base.file}" in ui.check(*checks[1])[1]

    base.file.mkdir()
    ui.wait_for(lambda: "is a folder" in (ui.check(*checks[1])[1] or ""))
    base.file.rmdir()
    away.rename(base.file)
    base.write_rules(rules)
    ui.wait_for(lambda: [ui.check(*check) for check in checks] == [GREEN, GREEN])
    by_the_sensor = (
        "SELECT FROM dagster.asset_check_executions WHERE check_name = 'rules_valid' AND run_id = ''"
    )
    assert len(base.rows(f"{by_the_sensor} AND execution_status = 'FAILED'")) == 1


@pytest.mark.parametrize(
    ("step", "id_range", "make_due", "work"),
    [
        ("limpo/chamado", OTHER, "UPDATE controle.chamado SET etapa = 'mascarado' WHERE id = 105", "cleaned"),
        ("vetor/indice", None, "DELETE FROM controle.apuracao WHERE passo = 'vetor/indice'", None),
    ],
    ids=["a range", "the whole history"],
)
def test_of_a_persons_run_and_the_sensors_one_does_the_work_and_both_end_well(
    base, ui, step, id_range, make_due, work
):
    settle(base, ui)
    before, job = ui.runs().keys(), f"{step.replace('/', '_')}_job"
    with range_held(base, id_range or step):
        base.rows(make_due)
        ui.wait_for(lambda: base.rows(WAITING))
        (sensors,) = (
            run for run, facts in ui.runs().items() if run not in before and facts["jobName"] == job
        )
        persons = ui.launch(job, "|".join(filter(None, [id_range, version(base)])))
        ui.wait_for(lambda: len(base.rows(WAITING)) == 2)
    assert ui.ends(sensors, persons) == ["SUCCESS", "SUCCESS"]
    done = base.rows(
        "SELECT passo, contagens FROM controle.execucao WHERE dagster = ANY (%s)", [[sensors, persons]]
    )
    if work:
        assert sorted(counts[work] for name, counts in done if name == step) == [0, 1]
    else:
        assert [name for name, _ in done] == ["vetor/indice", "vetor/avaliacao"]
    check = AUDIT if work else (step, "retrieval_benchmark")
    ui.wait_for(lambda: ui.check(*check) == GREEN)


def test_new_rules_turn_the_audit_green_and_alone_are_offered_to_materialize_all(base, ui):
    leak_into(base, 101, 102)  # A second leak, since the first may have been released.
    bar_a_range(base, ui)
    old, before = version(base), ui.runs().keys()
    with range_held(base, OTHER):
        superseded = ui.launch("limpo_chamado_job", f"{OTHER}|{old}")
        ui.wait_for(lambda: base.rows(WAITING))
        base.write_rules('[[remove]]\nwords = ["jaguatirica"]\n')
    assert ui.ends(superseded) == ["SUCCESS"]
    assert not base.rows("SELECT FROM controle.execucao WHERE dagster = %s", [superseded])

    ui.wait_for(lambda: version(base) != old and offered(ui) == {version(base)})
    # The sensor stands back for a load, so the work is the backfill's own.
    with base.database.connect(Role.JOB) as job, holding(job, Lock.LOAD):
        assert ui.materialize_all() == "COMPLETED_SUCCESS"
        assert base.plan() == []
    assert "FAILURE" not in {facts["status"] for run, facts in ui.runs().items() if run not in before}
    assert not any((asset["partitionStats"] or {}).get("numFailed") for asset in ui.assets())
    ui.wait_for(lambda: ui.check(*AUDIT) == GREEN)
