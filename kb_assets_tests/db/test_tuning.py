"""`kb db tune`, on the embedded server and on the operator's own."""

import psycopg
import pytest

from kb_assets.db import tuning
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import queries
from kb_assets.db.server import MB, machine_memory
from kb_assets.db.tuning import GB
from kb_assets.errors import KbError
from kb_assets.settings import Settings
from kb_assets_tests.support import Base


def current(database):
    return {finding.name: finding.current for finding in tuning.review(database)}


@pytest.mark.parametrize(
    ("groups", "limits"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 300 * MB}),
        ("0::/", {"memory.max": 300 * MB}),
        ("4:memory:/docker/unseen\n1:cpu:/", {"memory/memory.limit_in_bytes": 300 * MB}),
    ],
)
def test_a_cgroups_limit_is_the_machines_memory(tmp_path, groups, limits):
    files = {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{name}": n for name, n in limits.items()}}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert machine_memory(tmp_path) == 300 * MB


def test_an_amount_needs_its_unit():
    assert {tuning.parse(text) for text in ("1536MB", "1.5g", " 1,5 GiB")} == {1536 * MB}
    for text in ("16", "", "-1GB", "1,024MB", "1GB; DROP"):
        with pytest.raises(KbError, match="bad_memory"):
            tuning.parse(text)


def test_the_embedded_server_is_tuned_restarted_and_put_back(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "machine_memory", lambda: 1 * GB)
    monkeypatch.setattr("kb_assets.db.server.machine_memory", lambda: 1 * GB)
    database = Database(Settings(home=tmp_path))
    try:
        assert tuning.review(database) == []
        database.open_job().close()
        before = current(database)
        assert before["shared_buffers"] == "128MB"
        with pytest.raises(KbError, match="has only 1024MB"):
            tuning.tune(database, 2 * GB)
        with (
            database.open_job() as job,
            holding(job, Lock.LOAD),
            pytest.raises(KbError, match="load_running"),
        ):
            tuning.tune(database)
        tuning.tune(database, 768 * MB)
        assert not any(change.awaits_restart for change in tuning.tune(database))
        assert list(current(database).values()) == ["256MB", "512MB", "128MB", "4MB"]
        tuning.undo(database)
        assert current(database) == before
        with pytest.raises(KbError, match="not_tuned"):
            tuning.undo(database)
    finally:
        database.server.stop()


def test_an_owner_sets_what_it_may_and_is_told_the_rest(server, tmp_path):
    server.admin.execute("CREATE ROLE afinadora LOGIN PASSWORD 'inventada'")
    server.admin.execute("CREATE DATABASE afinada OWNER afinadora")
    server.admin.execute("ALTER DATABASE afinada SET work_mem = '5MB'")
    base = Base(tmp_path, server.url("afinada", "afinadora", "inventada"))
    before = current(base.database)
    assert "memory_unknown" in base.kb_here("db", "tune").stderr

    said = base.kb_here("db", "tune", "--memory", "64GB").stdout
    assert "ALTER SYSTEM SET shared_buffers = '16GB';" in said
    assert "restart" in said
    assert [finding.name for finding in tuning.review(base.database) if finding.is_low] == ["shared_buffers"]
    assert current(base.database)["work_mem"] == "64MB"
    tuning.undo(base.database)
    assert current(base.database) == before


def test_the_index_build_takes_what_it_needs_of_the_servers_memory_unless_one_was_chosen(history):
    base, (model,) = history, history.column("SELECT nome FROM pronto.modelo")

    def granted(dimensions=10**8):
        with psycopg.connect(base.url) as job:
            job.execute(queries("index")["make_room_for_hnsw"], {"model": model, "dimensions": dimensions})
            return tuning.parse(job.execute("SHOW maintenance_work_mem").fetchone()[0])

    assert granted() == min(2 * tuning.parse(current(base.database)["shared_buffers"]), 1024 * MB)
    assert granted(256) == 64 * MB
    base.rows(f"ALTER DATABASE {base.database.job_login()['dbname']} SET maintenance_work_mem = '70MB'")
    assert granted() == 70 * MB
