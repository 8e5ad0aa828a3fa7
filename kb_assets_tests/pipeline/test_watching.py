"""One record of what fails, which `kb status`, the metrics and the webhook all tell."""

from contextlib import nullcontext

import dagster as dg
import pytest

from kb_assets.db.roles import Role
from kb_assets.defs import checks
from kb_assets.defs.load import Load, check_before_load, reporting_checks
from kb_assets.defs.sensors import checks_sensor
from kb_assets.errors import KbError
from kb_assets.outbound import outbox
from kb_assets.pipeline.status import read_status
from kb_assets.pipeline.watching import record, verdicts
from kb_assets_tests.outbound.fake_webhook import receiving
from kb_assets_tests.support import warmed

METRIC = "SELECT rotulos[1], valor FROM servico.medida WHERE nome = 'kb_check_failing' AND valor > 0"
RUN = "INSERT INTO controle.execucao (passo, faixa, regras, fim, falha) SELECT %s, %s, 1, now(), %s"
BAR = """
    UPDATE controle.chamado SET retido = true WHERE id IN (101, 102);
    INSERT INTO controle.suspeita VALUES (101, 'titulo', 0, 'cpf', '', 0), (102, 'titulo', 0, 'cpf', '', 0)"""


@pytest.fixture
def desk(history):
    with warmed(history), receiving(history) as history.receiver:
        history.configure(webhook_checks=True)
        yield history


def told(desk):
    outbox.deliver(desk.database, record.EVENTS)
    events, desk.receiver.received = desk.receiver.received, []
    return [(each["type"], *map(each["data"].get, ("check", "reason", "partitions"))) for each in events]


def look(desk):
    with desk.database.connect(Role.JOB) as job:
        record.record(job, desk.settings, verdicts.of_monitors(desk.database))
    return told(desk)


def test_the_daemon_tells_once_of_broken_rules_though_they_shut_the_gate(desk, monkeypatch):
    for shows_in_dagster in ("show_verdicts", "show_monitors"):
        monkeypatch.setattr(checks, shows_in_dagster, lambda *arguments: None)

    def tick():
        with dg.DagsterInstance.ephemeral() as instance:
            checks_sensor(dg.build_sensor_context(instance, resources={"base": desk.database}))
        return told(desk)

    assert read_status(desk.database)["daemon_seen_at"] is None
    desk.write_rules("[[remove")
    assert (tick(), tick()) == ([("check.failed", "rules_valid", "bad_rules", 1)], [])
    state = read_status(desk.database)
    assert [(each["check"], each["partitions"]) for each in state["failing"]] == [("rules_valid", 1)]
    assert desk.rows(METRIC) == [("rules_valid", 1)] and state["daemon_seen_at"]
    assert "rules_valid  error  bad_rules" in desk.kb_here("status").stdout
    desk.write_rules("")
    assert (tick(), desk.rows(METRIC)) == ([("check.recovered", "rules_valid", None, 0)], [])


def test_a_load_that_cannot_start_tells_why_and_the_next_that_it_recovered(desk):
    def load(outcome):
        with outcome, reporting_checks(desk.settings, Load()):
            check_before_load(desk.settings, Load())

    away = desk.file.rename(desk.file.with_name("away"))
    load(pytest.raises(KbError, match="missing_source"))
    away.rename(desk.file)
    load(nullcontext())
    failed, recovered = desk.receiver.received
    assert recovered["type"] == "check.recovered"
    assert failed["data"] | {"since": None} == {
        "check": "source_readable", "kind": "monitor", "level": "error", "reason": "missing_source",
        "partitions": 1, "since": None,
    }  # fmt: skip


def test_a_check_recovers_only_when_its_red_partitions_have_passed(desk):
    desk.rows(BAR)
    assert look(desk) == [("check.failed", "leak_audit", "not_passed", 1)]
    desk.rows("UPDATE controle.chamado SET etapa = 'extraido' WHERE fora IS NULL")  # As new rules do.
    assert look(desk) == []
    desk.rows("UPDATE controle.chamado SET etapa = 'vetorizado', retido = false WHERE fora IS NULL")
    assert look(desk) == [("check.recovered", "leak_audit", None, 0)]


def test_many_partitions_that_could_not_finish_are_one_event(desk):
    desk.rows(
        "INSERT INTO controle.execucao (passo, faixa, regras, fim, falha) "
        "SELECT 'limpo/auditoria', 'desde-' || n, 1, now(), 'canary_leaked' FROM generate_series(1, 500) AS n"
    )
    assert (look(desk), look(desk)) == ([("check.failed", "leak_audit", "canary_leaked", 500)], [])


def test_a_failed_step_counts_while_it_is_due_and_a_backup_until_it_succeeds(desk):
    desk.rows(RUN, ["limpo/texto", "desde-o-inicio", "unexpected_error"])
    desk.rows(RUN, ["copia/base/restores", None, "bad_backup"])
    desk.rows("UPDATE controle.chamado SET etapa = 'extraido' WHERE id = 101")
    assert sorted(look(desk)) == [
        ("check.failed", "copia/base/restores", "bad_backup", 1),
        ("check.failed", "limpo/texto", "unexpected_error", 1),
    ]
    desk.rows("UPDATE controle.chamado SET etapa = 'vetorizado' WHERE id = 101")
    assert look(desk) == [("check.recovered", "limpo/texto", None, 0)]
    desk.rows(RUN, ["copia/base/restores", None, None])
    assert look(desk) == [("check.recovered", "copia/base/restores", None, 0)]


def test_checks_are_sent_only_once_asked_for_and_old_news_never_follows_new(desk):
    desk.configure(webhook_checks=False)
    desk.write_rules("[[remove")
    assert (look(desk), desk.column("SELECT id FROM servico.entrega")) == ([], [])
    desk.configure(webhook_checks=True)
    desk.receiver.failures = iter([500])
    assert [event[0] for event in look(desk)] == ["check.failed"]
    desk.rows("UPDATE servico.entrega SET proxima_em = now() + interval '1 hour'")
    desk.write_rules("")
    assert [event[0] for event in look(desk)] == ["check.recovered"]
    desk.rows("UPDATE servico.entrega SET proxima_em = now() WHERE proxima_em IS NOT NULL")
    assert told(desk) == []


def test_nothing_fails_before_the_first_load(base):
    with base.database.connect(Role.JOB) as job:
        record.record(job, base.settings, {"freshness": base.database.no_base()})
    assert base.rows(METRIC) == []
