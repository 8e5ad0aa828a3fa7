"""With the real daemon running, the base follows a database with no command typed."""

from datetime import datetime, timedelta

import pytest

from kb_assets_tests.desk import Desk
from kb_assets_tests.integration.daemon.ui import started

pytestmark = pytest.mark.integration


def test_an_edit_and_a_new_rule_reach_search_and_the_schedule_catches_a_deletion(base, tmp_path):
    desk = Desk(tmp_path)
    loaded = base.kb("load", desk.url, "--queries", desk.options.queries)
    assert loaded.returncode == 0, loaded.stderr
    assert base.search("r3x", ranking="bm25") == [3]
    base.write_rules('[[remove]]\nwords = ["r3x"]\n')
    desk.run("DELETE FROM ticket WHERE id = 1")
    base.configure(reconcile_at=f"{datetime.now(base.settings.timezone) + timedelta(minutes=3):%H:%M}")
    with started(base.settings, tmp_path / "ui.log") as ui:
        desk.note(2, "Troque o certificado jequitibá.")
        ui.wait_for(lambda: base.search("jequitibá", ranking="bm25") == [2])
        ui.wait_for(lambda: base.search("r1x", ranking="bm25") == [])
        ui.wait_for(lambda: base.search("r3x", ranking="bm25") == [])
        assert base.column("SELECT chamado FROM pronto.fio WHERE chamado = 3") == [3]
        assert ui.check("bruto/entrada", "source_readable")[0] != "FAILED"
    started_by = base.column(
        "SELECT DISTINCT value FROM dagster.run_tags WHERE key ~ '^dagster/(sensor|schedule)_name'"
    )
    assert {"source_sensor", "planner_sensor", "reconciliation"} <= set(started_by)
