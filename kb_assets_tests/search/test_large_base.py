"""The paths that only a large base takes: the HNSW index, the postings budget and selective filters."""

import numpy as np
import pytest

from kb_assets.db.limits import set_limit
from kb_assets.db.roles import Role
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets_tests.support import HISTORY

# 6,000 tickets of one large customer, all about the same as the small customers' few.
pytestmark = pytest.mark.integration
CROWD = """
    SELECT setseed(0.5);
    INSERT INTO pronto.fio (chamado, cliente, aberto_em, fechado_em, nivel, confirmado, regras, idioma, titulo, texto)
    SELECT n, 'grande', '2020-01-01', '2020-01-01'::date + n / 10, 'low', false, 1, 'portuguese',
           'nota fiscal duplicidade SEFAZ', 'nota fiscal rejeitada transmitir ' || n
    FROM generate_series(1001, 7000) AS n;
    INSERT INTO pronto.caso SELECT chamado, cliente, NULL, titulo, texto FROM pronto.fio WHERE chamado > 1000;
    INSERT INTO pronto.vetor
    SELECT n, 0, dimensoes, 0, 'grande', modelo, forma,
           l2_normalize(vetor + (SELECT array_agg((random() - 0.5) * (d <= 8)::int / 5)
                                 FROM generate_series(1, 256) AS d WHERE n > 0)::halfvec)
    FROM pronto.vetor, generate_series(1001, 7000) AS n WHERE chamado = 101;
    ANALYZE
"""
ASKED = "nota fiscal rejeitada por duplicidade ao transmitir à SEFAZ"


@pytest.fixture(scope="module")
def large(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("large")) as base:
        base.load(HISTORY)
        base.rows(CROWD)
        yield base


def test_the_index_is_used_on_every_call_and_finds_what_exact_search_does(large):
    scans = "SELECT pg_stat_get_xact_numscans(oid) FROM pg_class WHERE starts_with(relname, 'vetor_hnsw')"
    with open_searcher(large.database) as searcher, searcher.query(Question(text=ASKED)) as query:
        exact = query.by_vectors(10, exact=True)
        before = query.reader.execute(scans).fetchone()[0]
        for _ in range(12):  # A generic plan would set in after five.
            found = query.by_vectors(50)[:10]
        assert query.reader.execute(scans).fetchone()[0] - before == 12
    np.testing.assert_allclose([score for _, score in found], [score for _, score in exact], atol=1e-3)


@pytest.mark.parametrize("ranking", ["learned", "bm25", "vectors", "ts_rank", "rrf"])
def test_a_small_customer_among_many_tickets_loses_nothing(large, ranking):
    assert large.search(ASKED, ranking=ranking, client="bravo")[0] == 104
    reader = large.database.connect_as_customer("bravo")
    with open_searcher(large.database, reader) as searcher:
        assert searcher.rank(Question(text=ASKED), 50, ranking).tickets[0] == 104


def test_a_limit_loses_no_vector_whether_its_customers_are_small_or_large(large):
    with open_searcher(large.database, large.database.connect(Role.RESTRICTED)) as searcher:
        set_limit(searcher.service, searcher.reader, ["acme", "bravo"])
        with searcher.query(Question(text=ASKED)) as query:
            assert sorted(ticket for ticket, _ in query.by_vectors(50)) == [101, 102, 103, 104, 106]
        set_limit(searcher.service, searcher.reader, ["bravo", "grande"])
        with searcher.query(Question(text=ASKED)) as query:
            found, exact = dict(query.by_vectors(50)), dict(query.by_vectors(10, exact=True))
    assert len(found) == 50 and 101 not in found
    np.testing.assert_allclose(list(found.values())[:10], list(exact.values()), atol=1e-3)


def test_the_plans_that_a_search_keeps_follow_each_new_limit(large):
    kept = "SELECT count(*) FROM pg_prepared_statements WHERE generic_plans > 1"
    with open_searcher(large.database, large.database.connect(Role.RESTRICTED)) as searcher:
        for customer in ("grande", "acme", "bravo") * 2:
            set_limit(searcher.service, searcher.reader, [customer])
            answer = searcher.under_limit().suggest(Question(text=ASKED))
            assert {case.client for case in answer.suggestions + answer.weaker} == {customer}
        assert searcher.reader.one(int, kept) > 5
        assert searcher.reader.prepare_threshold is None


def test_a_filtered_vector_search_returns_every_chunk_of_a_small_customer(large):
    assert sorted(large.search(ASKED, ranking="vectors", client="acme")) == [101, 102, 106]


def test_a_small_customers_search_reads_none_of_the_others_rows(large):
    rows_read = (
        "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'pronto'::regnamespace"
        " AND relname ~ '^(fio|vetor|ocorrencia)'"
    )
    with (
        open_searcher(large.database, large.database.connect_as_customer("bravo")) as searcher,
        searcher.query(Question(text=ASKED)) as query,
    ):
        before = query.reader.execute(rows_read).fetchone()[0]
        assert [ticket for ticket, _ in query.by_bm25(50) + query.by_vectors(1)] == [104, 104]
        assert query.reader.execute(rows_read).fetchone()[0] - before < 200


def test_a_broad_filter_still_fills_the_list(large):
    found = large.search(ASKED, ranking="vectors", client="grande", since="2020-07-01T00:00:00Z")
    assert len(found) == 50
    with large.database.connect(Role.READER) as reader:
        dates = reader.execute(
            "SELECT min(fechado_em) FROM pronto.fio WHERE chamado = ANY (%s)", [found]
        ).fetchone()
    assert dates[0].isoformat() >= "2020-07-01"
