"""The guards for an old pgvector, judged by what the server itself says and stores."""

import re
import shutil

import pytest

from kb_assets.db import hnsw
from kb_assets.db.roles import Role
from kb_assets.files import SHIPPED
from kb_assets.models.spec import Spec
from kb_assets.pipeline.vetor import embedders
from kb_assets.privacy.erasure.requests import forget
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets_tests.db.servers import offer_pgvector
from kb_assets_tests.support import HISTORY

MODEL = hnsw.Vectors("inventado", 8, "whole")
INDEX = "pronto.vetor_hnsw_inventado"
ADD_VECTORS = """
INSERT INTO pronto.vetor (chamado, resumo, dimensoes, ordem, modelo, forma, vetor)
SELECT 101, n, 8, n, 'inventado', 'whole',
       l2_normalize(ARRAY(SELECT sin(n * d * d) FROM generate_series(1, 8) d)::halfvec)
FROM generate_series(1, 600) n
"""


@pytest.fixture
def job(server, history):
    """A session on pgvector 0.8.1, with 600 more vectors and their index."""
    offer_pgvector(server, history, "0.8.1")
    with history.database.connect(Role.JOB) as job:
        job.execute(
            "INSERT INTO pronto.modelo (nome, especificacao, dimensoes, forma) VALUES (%s, 'history', %s, %s)",
            MODEL,
        )
        job.execute(ADD_VECTORS)
        hnsw.maintain(job, [MODEL])
        yield job


def said(job, statement):
    lines = []
    job.add_notice_handler(hear := lambda notice: lines.append(notice.message_primary))
    job.execute(statement)
    job.remove_notice_handler(hear)
    return "\n".join(lines)


def delete(job, condition):
    job.execute(f"DELETE FROM pronto.vetor WHERE modelo = 'inventado' AND {condition}")


def file_of(job, index=INDEX):
    return job.one(str, "SELECT pg_relation_filepath(%(index)s)", {"index": index})


def entries(job):
    return job.one(float, f"SELECT reltuples FROM pg_class WHERE oid = '{INDEX}'::regclass")


def rebuilds(job):
    before = file_of(job)
    hnsw.maintain(job, [MODEL])
    return file_of(job) != before


@pytest.mark.parametrize(
    ("version", "is_parallel", "is_vacuumed"),
    [("0.8.1", False, False), ("0.8.3", True, False), ("0.8.4", True, True)],
)
def test_an_operators_reindex_and_vacuum_reach_only_code_that_is_fixed(
    server, history, job, version, is_parallel, is_vacuumed
):
    offer_pgvector(server, history, version)
    with history.database.connect(Role.JOB) as later:
        hnsw.guard(later)
    job.execute("SET min_parallel_table_scan_size = 0; SET client_min_messages = debug1")
    assert bool(re.search(r"using \d parallel workers", said(job, f"REINDEX INDEX {INDEX}"))) == is_parallel

    delete(job, "ordem <= 300")
    vacuum = said(job, "VACUUM (VERBOSE, FREEZE) pronto.vetor")
    assert "tuples: 300 removed" in vacuum
    assert "new relfrozenxid" in vacuum
    assert ('index "vetor_hnsw_inventado"' in vacuum) == is_vacuumed


@pytest.mark.integration
@pytest.mark.parametrize("megabytes", [64, 2_000_000])
def test_a_build_is_parallel_where_that_is_sound_and_shared_memory_allows(server, history, job, megabytes):
    offer_pgvector(server, history, "0.8.4")
    with history.database.connect(Role.JOB) as later:
        hnsw.drop(later, INDEX.removeprefix("pronto."))
        later.execute(
            f"SET maintenance_work_mem = '{megabytes}MB'; SET min_parallel_table_scan_size = 0;"
            "SET client_min_messages = debug1"
        )
        lines = []
        later.add_notice_handler(lambda notice: lines.append(notice.message_primary))
        hnsw.maintain(later, [MODEL])
    is_parallel = megabytes * 2**20 < shutil.disk_usage("/dev/shm").free
    assert any(re.search(r"using \d parallel workers", line) for line in lines) == is_parallel
    assert entries(job) == 600


def test_a_worn_index_is_built_again_and_dead_rows_go_with_no_vacuum_of_it(job):
    delete(job, "ordem <= 30")
    assert not rebuilds(job)
    delete(job, "ordem <= 300")
    job.execute("SET client_min_messages = debug2")  # At this level a vacuum names each index that it scans.
    lines = []
    job.add_notice_handler(lambda notice: lines.append(notice.message_primary))
    assert rebuilds(job)
    assert re.findall(r'scanned index "(\w+)"', "\n".join(lines)) == ["vetor_pkey"]
    assert entries(job) == 300
    assert "had 0 dead item identifiers" in said(job, "VACUUM VERBOSE pronto.vetor")
    assert not rebuilds(job)


def test_what_a_killed_drop_or_build_leaves_is_mended_by_the_next_run(job):
    job.execute(f"UPDATE pg_index SET indisvalid = false WHERE indexrelid = '{INDEX}'::regclass")
    assert rebuilds(job)
    hnsw.drop(job, INDEX.removeprefix("pronto."))
    hnsw.maintain(job, [MODEL])
    assert (entries(job), rebuilds(job)) == (600, False)


def test_rows_that_a_transaction_still_saw_leave_at_a_later_build(history, job):
    with history.database.connect(Role.JOB) as other, other.transaction():
        other.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        delete(job, "ordem <= 300")
        assert rebuilds(job)
        assert entries(job) == 600
        assert not rebuilds(job)
    comment = job.one(str, f"SELECT obj_description('{INDEX}'::regclass)")
    job.execute(f"COMMENT ON INDEX {INDEX} IS '{re.sub(r'[0-9]{4}-', '2020-', comment)}'")
    assert rebuilds(job)
    assert entries(job) == 300


def test_an_earlier_releases_index_is_built_again_once(history):
    (index,) = history.column("SELECT format('pronto.%I', 'vetor_hnsw_' || nome) FROM pronto.modelo")
    files = []
    with history.database.connect(Role.JOB) as job:
        job.execute(f"COMMENT ON INDEX {index} IS NULL")
        files.append(file_of(job, index))
        for _ in range(2):
            job.execute((SHIPPED / "sql" / "migrations" / "0028_indice_refeito.sql").read_text())
            history.catch_up(until="vetor/avaliacao")
            files.append(file_of(job, index))
    assert files[0] != files[1] == files[2]


@pytest.mark.integration
def test_an_erased_tickets_vector_leaves_the_file_of_an_index_whose_model_stays(base, api):
    embedders.want(base.database, Spec.parse("api:text-embedding-3-large,dimensions=64"), chosen=True)
    base.load(HISTORY)
    (index,) = base.column("SELECT format('pronto.%I', 'vetor_hnsw_' || nome) FROM pronto.modelo WHERE ativo")
    sent = dict(base.rows("SELECT chamado, halfvec_send(vetor) FROM pronto.vetor WHERE ordem = 0"))

    def is_on_disk(ticket):
        base.rows("CHECKPOINT")
        (stored,) = base.column("SELECT pg_read_binary_file(pg_relation_filepath(%s))", [index])
        return (
            bytes(byte for at in range(4, len(sent[ticket]), 2) for byte in sent[ticket][at : at + 2][::-1])
            in stored
        )

    forget(base.database, Subject(), ["103"], act=True)
    assert is_on_disk(103)
    base.catch_up()
    assert not is_on_disk(103)
    assert is_on_disk(105)
