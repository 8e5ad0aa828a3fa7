"""Expiry of `bruto` and of the logs."""

import json

from kb_assets.layers.status import read_status
from kb_assets.privacy import requests, retention
from kb_assets.privacy.subjects import Subject
from kb_assets_tests.privacy.people import HER, WITH_HER, forget, traces
from kb_assets_tests.support import CPF, HISTORY, write_history

RULE = '[[remove]]\nwords = ["monitor"]\n'


def expire(base, **days):
    base.configure(**days)
    return retention.expire(base.database)


def test_nothing_expires_unless_it_is_set_and_due(base):
    base.load(HISTORY)
    assert set(expire(base).values()) == set(expire(base, bruto_days=1, log_days=1).values()) == {0}
    assert not base.settings.key_file.exists()


def test_an_expired_ticket_is_still_served_and_still_reconciled(base):
    base.load(HISTORY)
    base.rows("ANALYZE")
    assert expire(base, bruto_days=0)["tickets_expired"] == 7  # One is open.
    assert CPF not in base.dump() + str(
        base.column("SELECT s::text FROM pg_stats s WHERE schemaname = 'bruto'")
    )
    assert base.search("rejeição 539")[0] == 101
    assert base.load(HISTORY)["changed"] == 0
    counts = base.load([{**HISTORY[0], "title": "Nota denegada"}, *HISTORY[2:]])
    assert (counts["changed"], counts["removed"]) == (1, 1)
    assert base.column("SELECT id FROM bruto.chamado") == [101]


def test_access_and_erasure_work_on_expired_tickets(base):
    base.load(WITH_HER)
    expire(base, bruto_days=0)
    assert requests.access(base.database, Subject(cpfs=(CPF,)))["tickets"] == [101, 202]
    assert requests.access(base.database, Subject(names=("Olegario Bittencourt",)))["as_author"] == [
        *range(101, 106),
        202,
    ]
    forget(base, HER)
    assert traces(base) == set()
    assert requests.access(base.database, HER)["tickets"] == []
    assert base.search("holerite")[0] == 201


def test_new_rules_leave_it_stale_until_the_source_is_back(base):
    base.load(HISTORY)
    expire(base, bruto_days=0)
    base.write_rules(RULE)
    base.catch_up()
    state = read_status(base.database)
    assert (state["tickets"]["stale"], state["tickets"]["searchable"]) == (6, 6)
    assert any("Stale tickets: 6" in warning for warning in state["warnings"])
    assert base.load(HISTORY)["changed"] == 6
    assert read_status(base.database)["tickets"]["stale"] == 0
    assert base.search("monitor", ranking="bm25") == []


def test_old_logs_go_but_not_the_lineage_of_what_is_served(base):
    base.load(HISTORY)
    base.write_rules(RULE)
    base.catch_up()
    history = "SELECT count(*) FROM controle.limpeza WHERE chamado = 101 AND ordem = 2"
    assert base.column(history) == [2]
    assert expire(base, log_days=0)["log_rows_deleted"] > 0
    assert base.column(history) == [1]
    assert base.plan() == []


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
