"""Following a database from its watermark, and reconciling with all of it."""

import pytest

from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline.source_watch import new_mark
from kb_assets.pipeline.step import Task
from kb_assets_tests.desk import Desk, now

SERVED = "SELECT chamado FROM pronto.fio ORDER BY 1"


def read(base, **asked):
    return base.run(Task("bruto/entrada"), **asked)


def is_due(base):
    with base.database.connect(Role.JOB) as job:
        return new_mark(job, base.settings, None)[1]


@pytest.fixture
def desk(base, tmp_path):
    desk = Desk(tmp_path)
    base.database.create()
    read(base, source=desk.url, options=desk.options)
    base.catch_up()
    read(base, changes_only=True)
    return desk


def test_only_what_changed_since_the_watermark_is_read(base, desk):
    assert not is_due(base)
    desk.note(2, "Troque o certificado jequitibá.", author="Brisa Quartzo")
    assert is_due(base)
    counts = read(base, changes_only=True)
    assert (counts["lines"], counts["changed"], counts["removed"]) == (2, 1, 0), "ticket 5 is in the overlap"
    base.catch_up()
    assert not is_due(base)
    assert base.search("jequitibá", ranking="bm25") == [2]
    assert base.column("SELECT nome FROM bruto.pessoa ORDER BY 1") == [
        "Brisa Quartzo",
        "Olegario Bittencourt",
    ]


def test_the_reconciliation_catches_what_moved_no_timestamp(base, desk):
    desk.run("DELETE FROM ticket WHERE id = 1")
    desk.run("UPDATE note SET internal = 1 WHERE ticket_id = 2")
    read(base, changes_only=True)
    assert base.column(SERVED) == [1, 2, 3, 4, 5]
    read(base)
    assert base.column(SERVED) == [3, 4, 5]
    base.catch_up()
    assert (base.column(SERVED), base.search("r2x", ranking="bm25")) == ([2, 3, 4, 5], [])


def test_a_date_in_the_future_hides_no_later_change(base, desk):
    desk.add(6, "Relógio errado", "2099-01-01T00:00:00+00:00")
    read(base, changes_only=True)
    desk.add(7, "Depois dele")
    assert read(base, changes_only=True)["changed"] == 1


def test_a_row_stays_in_quarantine_until_it_is_mended(base, desk):
    desk.run("UPDATE ticket SET confidential = 'talvez' WHERE id = 1")
    read(base)
    assert read(base, changes_only=True)["quarantined"] == 1
    assert 1 not in base.column(SERVED)
    desk.run("UPDATE ticket SET confidential = 0, updated_at = ? WHERE id = 1", now())
    assert read(base, changes_only=True)["quarantined"] == 0


def test_a_read_waits_for_the_steps_under_way_but_not_for_long(base, desk):
    desk.add(6, "Primeira")
    read(base, changes_only=True)
    desk.add(7, "Segunda")
    assert not is_due(base)
    base.rows("UPDATE controle.base SET lida_em = now() - interval '6 minutes'")
    assert is_due(base)


def test_a_database_that_returns_nothing_does_not_empty_the_base(base, desk):
    desk.run("DELETE FROM ticket")
    assert read(base, changes_only=True)["removed"] == 0
    with pytest.raises(KbError, match=r"--allow-removals.*no_tickets"):
        read(base)
    assert base.column(SERVED) == [1, 2, 3, 4, 5]


def test_new_tickets_open_new_ranges(base, desk):
    base.configure(range_size=5)
    for number in range(6, 11):
        desk.add(number, f"Falha {number}")
    read(base, changes_only=True)
    assert base.plan() == [Task("bruto/chamado", "desde-6")]
