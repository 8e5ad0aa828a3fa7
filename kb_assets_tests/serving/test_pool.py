"""What the server's pool of searchers guarantees."""

import logging
import threading
from contextlib import ExitStack, closing

import pytest

from kb_assets.db import pool as db_pool
from kb_assets.errors import KbError
from kb_assets.models import ner
from kb_assets.serving.keys import SERVER, Caller
from kb_assets.serving.pool import SearcherPool
from kb_assets.serving.shared import Shared
from kb_assets.serving.sizing import ALONE, FURTHER
from kb_assets.serving.warming import warm

OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND usename <> current_user"


@pytest.fixture(scope="module")
def empty(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("pool")) as base:
        base.database.create()
        yield base


@pytest.fixture
def pool(empty):
    with closing(SearcherPool(empty.database)) as pool:
        yield pool


def hold_all(pool, stack):
    return [stack.enter_context(pool.searcher(SERVER)) for _ in range(ALONE.searches)]


def test_each_customer_reads_under_its_own_login_and_only_a_few_stay_connected(empty, pool):
    customers = [f"loja-{n}" for n in range(7)]
    for customer in customers:
        empty.database.connect_as_customer(customer).close()
    readers = set()
    for client in (*customers, None, customers[0]):
        with pool.searcher(Caller("x", client)) as searcher:
            assert searcher.scope.customers == (client and [client])
            readers.add(searcher.reader)
    assert sum(not reader.closed for reader in readers) == 4
    with pytest.raises(KbError, match="no_customer_login"), pool.as_customer("desconhecida"):
        pass


def test_the_cleaner_is_kept_until_the_rules_change(empty, pool):
    def searcher():
        with pool.searcher(SERVER) as lent:
            return lent

    first = searcher()
    assert searcher() is first
    empty.write_rules('[[remove]]\nwords = ["jaguatirica"]\n')
    assert searcher().cleaner is not first.cleaner
    assert first.reader.closed and first.service.closed


def test_one_request_too_many_is_refused_as_busy(pool, monkeypatch):
    with ExitStack() as stack:
        hold_all(pool, stack)
        monkeypatch.setattr(db_pool, "_WAITS_SECONDS", (0.01, 0.01))
        with pytest.raises(KbError, match="busy"):
            hold_all(pool, stack)


def test_an_outage_is_reported_by_its_cause_and_survived_without_a_log_line(empty, pool, monkeypatch, caplog):
    def unreachable(_):
        raise KbError("database_unreachable", "Cannot connect.")

    caplog.set_level(logging.DEBUG)
    with ExitStack() as stack:
        before = hold_all(pool, stack)
    with monkeypatch.context() as outage:
        empty.rows(f"SELECT pg_terminate_backend(pid, 5000) {OTHERS}")
        outage.setattr(pool.database, "connect", unreachable)
        with pytest.raises(KbError, match="database_unreachable"), pool.searcher(SERVER):
            pass
    with ExitStack() as stack:
        assert [each.reader.one(int, "SELECT 1") for each in hold_all(pool, stack)] == [1] * ALONE.searches
    assert all(each.reader.closed for each in before)
    assert [record for record in caplog.records if record.name == "psycopg.pool"] == []


def test_closing_leaves_no_thread_and_no_connection(pool):
    threads = set(threading.enumerate())
    with pool.searcher(SERVER) as searcher:
        pass
    pool.close()
    assert set(threading.enumerate()) <= threads
    assert searcher.reader.closed and searcher.service.closed


def test_one_of_several_processes_may_take_every_draft_and_then_keeps_few_connections(empty):
    shared = Shared()
    with ExitStack() as stack:
        here, there = (
            stack.enter_context(closing(SearcherPool(empty.database, shared, FURTHER).for_drafts()))
            for _ in "ab"
        )
        with ExitStack() as held:
            lent = [held.enter_context(here.session()).searcher(SERVER) for _ in range(ALONE.drafts)]
            with pytest.raises(KbError, match="busy"):
                held.enter_context(there.session())
        assert [(each.service.closed, each.reader.closed) for each in lent] == [
            (False, False),
            *[(True, True)] * 3,
        ]
        with there.session() as session:
            assert session.is_current()


def test_a_server_that_lacks_spacys_model_still_starts(history, monkeypatch):
    asked = []

    def missing():
        asked.append(True)
        raise KbError("download_failed", "The model could not be fetched.")

    monkeypatch.setattr(ner, "_pipeline", missing)
    monkeypatch.setattr(ner, "_ANSWERS", {})
    with closing(SearcherPool(history.database)) as pool:
        warm(pool)
    assert asked
