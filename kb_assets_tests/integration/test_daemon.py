"""With the real daemon running, the base follows a database with no command typed."""

import os
import signal
import socket
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from kb_assets_tests.desk import Desk
from kb_assets_tests.integration.test_installed import wait_for

pytestmark = pytest.mark.integration


def test_an_edit_becomes_searchable_and_the_schedule_catches_a_deletion(base, tmp_path):
    desk = Desk(tmp_path)
    loaded = base.kb("load", desk.url, "--queries", desk.options.queries)
    assert loaded.returncode == 0, loaded.stderr
    desk.run("DELETE FROM ticket WHERE id = 1")
    base.configure(reconcile_at=f"{datetime.now(base.settings.timezone) + timedelta(minutes=3):%H:%M}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        command = [sys.executable, "-m", "kb_assets", "ui", "--port", str(free.getsockname()[1])]

    with subprocess.Popen(
        command, env={**os.environ, **base.settings.environment()}, start_new_session=True
    ) as ui:
        try:
            desk.note(2, "Troque o certificado jequitibá.")
            wait_for(lambda: base.search("jequitibá", ranking="bm25") == [2], 600)
            wait_for(lambda: base.search("r1x", ranking="bm25") == [], 600)
        finally:
            os.killpg(ui.pid, signal.SIGINT)
    started_by = base.column(
        "SELECT DISTINCT value FROM dagster.run_tags WHERE key ~ '^dagster/(sensor|schedule)_name'"
    )
    assert {"source_sensor", "planner_sensor", "reconciliation"} <= set(started_by)
