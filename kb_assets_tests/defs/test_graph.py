"""The real asset graph, run in process against the base's own Dagster instance."""

import base64
from xml.etree import ElementTree

import dagster as dg
import pytest

from kb_assets.db.locks import Lock, holding
from kb_assets.db.roles import Role
from kb_assets.defs import together
from kb_assets.defs.build import build_definitions, schedules
from kb_assets.defs.load import Load, Runner, run_load
from kb_assets.defs.sensors import planner_sensor, source_sensor
from kb_assets.errors import KbError
from kb_assets.pipeline.limpo import masking
from kb_assets.pipeline.pronto import published
from kb_assets.pipeline.step import Task
from kb_assets.pipeline.steps import STEPS
from kb_assets_tests.pipeline.test_audit import free, leak_into
from kb_assets_tests.support import HISTORY, write_history

FIRST = "desde-o-inicio"


@pytest.fixture
def runner(base):
    base.database.create()
    opened = Runner(base.settings)
    with opened.instance:
        yield opened


def load(base):
    return run_load(base.database, Load(str(write_history(base.file, HISTORY))))


def check_result(runner, asset, name):
    key = dg.AssetCheckKey(dg.AssetKey(asset.split("/")), name)
    return runner.instance.event_log_storage.get_asset_check_execution_history(key, 1)[0].evaluation


def tick(base, runner, sensor=planner_sensor, cursor=None):
    definitions = build_definitions(base.settings)
    with (
        dg.build_sensor_context(
            runner.instance, cursor=cursor, definitions=definitions, resources={"base": base.database}
        ) as context,
        dg.partition_loading_context(dynamic_partitions_store=runner.instance),
    ):
        return sensor.evaluate_tick(context)


def test_the_graph_has_the_layers_their_partitions_and_the_checks(base):
    graph = build_definitions(base.settings).resolve_asset_graph()
    shape = {
        node.key.to_user_string(): (
            sorted(parent.to_user_string() for parent in node.parent_keys),
            getattr(
                node.partitions_def, "partition_dimension_names", getattr(node.partitions_def, "name", None)
            ),
        )
        for node in graph.asset_nodes
    }
    both = ["faixa", "regras"]
    released = {
        "bruto/entrada": ([], None),
        "bruto/pessoa": (["bruto/entrada"], None),
        "bruto/chamado": (["bruto/entrada"], "faixa"),
        "limpo/texto": (["bruto/chamado", "bruto/pessoa"], both),
        "limpo/padrao": (["limpo/texto"], "regras"),
        "limpo/chamado": (["limpo/padrao", "limpo/texto"], both),
        "pronto/fio": (["limpo/chamado"], both),
        "vetor/modelo": (["pronto/fio"], "regras"),
        "vetor/trecho": (["pronto/fio", "vetor/modelo"], both),
        "vetor/indice": (["vetor/trecho"], "regras"),
        "pronto/aberto": (["bruto/entrada", "bruto/pessoa"], "regras"),
        "pronto/sugestao": (["pronto/aberto", "vetor/indice"], "regras"),
        "pronto/problema": (["vetor/indice"], "regras"),
        "pronto/cartao": (["pronto/fio"], "regras"),
        "pronto/correcao": (["bruto/pessoa"], "regras"),
        "servico/conversas": ([], None),
    }
    assert {name: shape.get(name) for name in released} == released
    blocking = {key.name: graph.get_check_spec(key).blocking for key in graph.asset_check_keys}
    released = {
        "leak_audit": True,
        "retrieval_benchmark": False,
        "source_readable": False,
        "rules_valid": False,
        "freshness": False,
        "quarantine": False,
    }
    assert {name: blocking.get(name) for name in released} == released


def test_a_load_records_runs_counts_and_checks_in_the_instance(base, runner):
    load(base)
    runs = runner.instance.get_runs()
    assert len(runs) == len(
        STEPS.keys() - {"pronto/cartao", "pronto/correcao", "pronto/artigo"}
    )  # None has work.
    assert all(run.is_success and run.tags[".dagster/repository"] for run in runs)
    latest = runner.instance.get_latest_materialization_event(
        dg.AssetKey(["pronto", "fio"])
    ).asset_materialization
    assert (latest.partition, latest.metadata["dagster/partition_row_count"].value) == (f"{FIRST}|v1", 6)
    assert check_result(runner, "limpo/chamado", "leak_audit").passed
    assert check_result(runner, "vetor/indice", "retrieval_benchmark").metadata["hit_at_5_learned"].value == 1


def test_the_leak_check_blocks_what_is_downstream_and_a_release_turns_it_green_with_no_daemon(base, runner):
    base.load(HISTORY, until="limpo/auditoria")
    leak_into(base, 101, 102)
    runner.instance.add_dynamic_partitions("faixa", [FIRST])
    runner.instance.add_dynamic_partitions("regras", ["v1"])
    result = (
        build_definitions(base.settings)
        .resolve_implicit_global_asset_job_def()
        .execute_in_process(
            instance=runner.instance,
            asset_selection=[dg.AssetKey(["limpo", "chamado"]), dg.AssetKey(["pronto", "fio"])],
            partition_key=f"{FIRST}|v1",
            raise_on_error=False,
        )
    )
    assert [check.passed for check in result.get_asset_check_evaluations()] == [False]
    assert not result.is_node_success("pronto__fio")
    assert base.rows("SELECT FROM pronto.fio") == []
    assert "kb audit release" in check_result(runner, "limpo/chamado", "leak_audit").description

    free(base, None)
    base.catch_up()
    run_load(base.database, Load(read_source=False))
    assert check_result(runner, "limpo/chamado", "leak_audit").passed


def test_an_exception_that_quotes_a_ticket_reaches_no_event(base, runner, monkeypatch, capfd):
    def fail(text):
        raise ValueError(text)

    monkeypatch.setattr(masking, "fingerprint", fail)
    with pytest.raises(Exception, match="unexpected_error"):
        load(base)
    events = base.dump("--schema=dagster")
    assert "ValueError at" in events
    assert "quasar" not in events + "".join(capfd.readouterr())


@pytest.mark.integration
def test_the_sensor_issues_a_new_rules_partition_and_takes_the_old_one_away(base, runner):
    load(base)
    assert tick(base, runner).skip_message == "Nothing is stale."
    base.write_rules('[[remove]]\nwords = ["SEFAZ"]\n')
    with base.database.connect(Role.JOB) as job, holding(job, Lock.LOAD):
        assert tick(base, runner).run_requests == []
    assert [each.job_name for each in tick(base, runner).run_requests] == ["pronto_aberto_job"]
    base.catch_up(until="limpo/texto")
    requests = tick(base, runner).run_requests
    assert [(each.job_name, each.partition_key) for each in requests] == [("limpo_texto_job", f"{FIRST}|v2")]
    assert runner.instance.get_dynamic_partitions("regras") == ["v2"]


@pytest.mark.integration
def test_ranges_with_little_to_do_share_a_run_that_materializes_and_checks_each(base, runner, monkeypatch):
    base.configure(range_size=2)
    base.load(HISTORY)
    base.write_rules('[[remove]]\nwords = ["CNAB"]\n')
    base.catch_up(until="limpo/chamado")
    assert sorted(each.job_name for each in tick(base, runner).run_requests) == [
        "faixas_job",
        "limpo_chamado_job",
    ]
    run_load(base.database, Load(read_source=False))

    partitions = {f"{name}|v2" for name in base.column("SELECT nome FROM controle.faixa")}
    assert len(partitions) == 3
    for step in ("limpo/chamado", "pronto/fio", "vetor/trecho"):
        assert runner.instance.get_materialized_partitions(dg.AssetKey(step.split("/"))) == partitions
    assert runner.instance.get_runs_count(dg.RunsFilter(job_name="faixas_job")) == 3
    audit = dg.AssetCheckKey(dg.AssetKey(["limpo", "chamado"]), "leak_audit")
    shown = runner.instance.event_log_storage.get_asset_check_partition_info([audit])
    assert {(each.partition_key, each.is_current, each.latest_execution_status.value) for each in shown} == {
        (partition, True, "SUCCEEDED") for partition in partitions
    }

    base.write_rules('[[remove]]\nwords = ["CNAB", "jaguatirica"]\n')
    base.catch_up(until="pronto/fio")
    monkeypatch.setitem(published._SQL, "totals", "SELECT 1 / 0")
    with pytest.raises(KbError):
        run_load(base.database, Load(read_source=False))
    failed = dg.RunsFilter(job_name="pronto_fio_job", statuses=[dg.DagsterRunStatus.FAILURE])
    assert runner.instance.get_runs_count(failed) == 3


@pytest.mark.parametrize("shared", [False, pytest.param(True, marks=pytest.mark.integration)])
def test_a_run_under_edited_rules_ends_well_with_nothing_written_but_fails_in_a_load_or_on_a_worker(
    base, runner, shared
):
    base.load(HISTORY)
    runner.instance.add_dynamic_partitions("faixa", [FIRST])
    runner.instance.add_dynamic_partitions("regras", ["v1"])
    base.write_rules('[[remove]]\nwords = ["SEFAZ"]\n')

    task = Task("limpo/chamado", FIRST, 1)

    def launch():
        job = build_definitions(base.settings).resolve_job_def(
            "faixas_job" if shared else "limpo_chamado_job"
        )
        what = {"run_config": together.run_config([task])} if shared else {"partition_key": f"{FIRST}|v1"}
        return job.execute_in_process(instance=runner.instance, **what)

    assert (runner.run_together([task]) if shared else runner.run(task)).code == "stale_rules"
    base.configure(broker_url="redis://127.0.0.1:1/0")  # Nothing is sent there.
    with pytest.raises(dg.Failure, match="not the current one"):
        launch()
    base.configure(broker_url=None)
    assert launch().get_asset_materialization_events() == []
    assert runner.instance.get_dynamic_partitions("regras") == ["v2"]


def test_the_retrieval_check_shows_a_table_and_a_plot(base, runner):
    base.load(HISTORY, until="vetor/indice")
    runner.instance.add_dynamic_partitions("regras", ["v1"])
    assert runner.run(Task("vetor/indice", None, 1)) is None
    shown = check_result(runner, "vetor/indice", "retrieval_benchmark").metadata
    assert all(name in shown["table"].value for name in ("learned", "bm25", "hit@5", "mrr_gap"))
    picture = ElementTree.fromstring(base64.b64decode(shown["plot"].value.split("base64,")[1][:-1]))
    assert "learned" in picture.itertext()


def test_the_sensor_reads_a_changed_file_once_it_is_at_rest(base, runner):
    base.load(HISTORY)
    assert tick(base, runner, source_sensor).skip_message == "The source is as it was."
    write_history(base.file, HISTORY[1:])
    first = tick(base, runner, source_sensor)
    assert first.run_requests == []
    (request,) = tick(base, runner, source_sensor, first.cursor).run_requests
    assert runner.run(Task("bruto/entrada"), request.run_config["ops"]["bruto__entrada"]["config"]) is None
    assert 101 not in base.column("SELECT chamado FROM pronto.fio")
    base.file.unlink()
    assert "missing_source" in tick(base, runner, source_sensor).skip_message


def test_freshness_fails_while_the_source_is_away_and_quarantine_warns(base, runner):
    def health():
        build_definitions(base.settings).resolve_job_def("saude_job").execute_in_process(
            instance=runner.instance
        )
        return [check_result(runner, "bruto/entrada", name) for name in ("freshness", "quarantine")]

    base.load([*HISTORY, b"{"])
    fresh, quarantine = health()
    assert (fresh.passed, quarantine.passed, quarantine.metadata["invalid_json"].value) == (True, False, 1)

    base.rows(
        "UPDATE controle.base SET (vista_em, em_dia_em) = (now() - interval '2 days', now() - interval '2 days')"
    )
    base.file.unlink()
    tick(base, runner, source_sensor), tick(base, runner)
    assert [check.passed for check in health()] == [False, False]

    base.load(HISTORY)
    tick(base, runner)
    assert [check.passed for check in health()] == [True, True]


def test_the_reconciliation_runs_at_the_operators_own_time(base):
    base.configure(reconcile_at="04:15", timezone="America/Manaus")
    nightly = schedules(base.settings)[0]
    assert (nightly.job_name, nightly.cron_schedule) == ("bruto_entrada_job", "15 4 * * *")
    assert nightly.execution_timezone == "America/Manaus"
