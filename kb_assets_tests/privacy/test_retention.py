"""Expiry of `bruto` and of the logs."""

import json

import pytest

from kb_assets.defs.load import has_work_without_source, task_runner
from kb_assets.pipeline.status import read_status
from kb_assets.pipeline.step import Task
from kb_assets.privacy import retention
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets_tests.privacy.people import HER, forget, traces
from kb_assets_tests.support import CPF, HISTORY, write_history

RULE = '[[remove]]\nwords = ["monitor"]\n'


def expire(base, **days):
    base.configure(**days)
    return retention.expire(base.database)


def test_nothing_expires_unless_it_is_set_and_due(history):
    assert set(expire(history).values()) == set(expire(history, bruto_days=1, log_days=1).values()) == {0}
    assert not history.settings.key_file.exists()


def test_an_expired_ticket_is_still_served_and_still_reconciled(history):
    history.rows("ANALYZE")
    assert expire(history, bruto_days=0)["tickets_expired"] == 7  # One is open.
    assert CPF not in history.dump() + str(
        history.column("SELECT s::text FROM pg_stats s WHERE schemaname = 'bruto'")
    )
    assert history.search("rejeição 539")[0] == 101
    assert history.load(HISTORY)["changed"] == 0
    counts = history.load([{**HISTORY[0], "title": "Nota denegada"}, *HISTORY[2:]])
    assert (counts["changed"], counts["removed"]) == (1, 1)
    assert history.column("SELECT id FROM bruto.chamado") == [101]


def test_access_and_erasure_work_on_expired_tickets(with_her):
    expire(with_her, bruto_days=0)
    assert requests.access(with_her.database, Subject(cpfs=(CPF,)))["tickets"] == [101, 202]
    assert requests.access(with_her.database, Subject(names=("Olegario Bittencourt",)))["as_author"] == [
        *range(101, 106),
        202,
    ]
    forget(with_her, HER)
    assert traces(with_her) == set()
    assert requests.access(with_her.database, HER)["tickets"] == []
    assert with_her.search("holerite")[0] == 201


def test_new_rules_leave_it_stale_until_the_source_is_back(history):
    expire(history, bruto_days=0)
    history.write_rules(RULE)
    history.catch_up()
    state = read_status(history.database)
    assert (state["tickets"]["stale"], state["tickets"]["searchable"]) == (6, 6)
    assert any("Stale tickets: 6" in warning for warning in state["warnings"])
    assert history.load(HISTORY)["changed"] == 6
    assert read_status(history.database)["tickets"]["stale"] == 0
    assert history.search("monitor", ranking="bm25") == []


def test_old_logs_go_but_not_the_lineage_of_what_is_served(history):
    history.write_rules(RULE)
    history.catch_up()
    cleanings = "SELECT count(*) FROM controle.limpeza WHERE chamado = 101 AND ordem = 2"
    assert history.column(cleanings) == [2]
    assert expire(history, log_days=0)["log_rows_deleted"] > 0
    assert history.column(cleanings) == [1]
    assert history.plan() == []


def test_new_rules_are_work_to_do_even_with_the_source_away(history):
    history.rows("UPDATE controle.base SET fonte = fonte || '.moved'")
    assert not has_work_without_source(history.settings, None)
    history.write_rules(RULE)
    assert has_work_without_source(history.settings, None)


@pytest.mark.integration
def test_the_command_expires_tickets_and_keeps_only_dagsters_last_run(history):
    with task_runner(history.database) as run:
        for _ in range(2):
            run(Task("limpo/padrao"))
    history.configure(bruto_days=0, log_days=0)
    counts = json.loads(history.kb("expire", "--json").stdout)
    assert (counts["tickets_expired"], counts["runs_deleted"]) == (7, 1)
    assert history.column("SELECT count(*) FROM dagster.runs") == [1]


@pytest.mark.integration
def test_the_commands_clean_with_the_source_away_and_drop_dagsters_old_runs(base):
    write_history(base.file, HISTORY)
    assert base.kb("load", base.file).returncode == 0
    base.file.unlink()
    base.write_rules(RULE)
    away = base.kb("load")
    assert (away.returncode, "[missing_source]" in away.stderr) == (1, True)
    assert base.search("monitor", ranking="bm25") == []

    assert base.kb("load", "--skip-source", "--refit").returncode == 0
    base.configure(bruto_days=0, log_days=0)
    counts = json.loads(base.kb("expire", "--json").stdout)
    assert (counts["tickets_expired"], counts["runs_deleted"] > 0) == (7, True)
    assert max(base.column("SELECT count(*) FROM dagster.runs GROUP BY pipeline_name, partition")) == 1
