"""Two real servers go from an old folder's build to a new one's.

They are of PostgreSQL 17, for which conda-forge has more than one pgvector, and stay so under a release that makes 18.
"""

import pytest

from kb_assets.db import builds
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding
from kb_assets.db.supply import conda
from kb_assets.db.supply.manifest import Part, numbers
from kb_assets.db.update import update
from kb_assets.errors import KbError
from kb_assets.pipeline import fetch, supplies
from kb_assets.settings import Settings
from kb_assets_tests.db.mirror import open_folder

pytestmark = pytest.mark.integration
OLD = Part("postgresql-17", lambda target: conda.solve([["postgresql ==17.5", "pgvector ==0.8.0"]], target))
TABLE = """
CREATE EXTENSION vector;
CREATE TABLE ponto AS SELECT n, ARRAY[n, 1]::vector(2) AS lugar FROM generate_series(1, 50) n;
CREATE INDEX ON ponto USING hnsw (lugar vector_l2_ops)
"""


def state(connection):
    connection.execute("SET enable_seqscan = off")
    assert connection.one(int, "SELECT n FROM ponto ORDER BY lugar <-> '[7.2,1]' LIMIT 1") == 7
    extension = connection.one(str, "SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    return connection.one(str, "SHOW server_version"), extension


@pytest.fixture
def homes(tmp_path, monkeypatch):
    with open_folder() as cache:
        monkeypatch.setenv("KB_CACHE_DIR", str(cache))
        monkeypatch.setenv("KB_OFFLINE_DIR", str(tmp_path / "kit"))
        monkeypatch.setattr(fetch, "needed_parts", lambda: [OLD])
        fetch.fetch(tmp_path / "kit")
        databases = [Database(Settings(home=tmp_path / name)) for name in ("one", "other")]
        try:
            with monkeypatch.context() as earlier_release:
                earlier_release.setattr(builds, "MAJOR", 17)
                for database in databases:
                    database.server.start()
                    with database.server.connect() as job:
                        job.execute(TABLE)
            yield databases
        finally:
            for database in databases:
                database.server.stop()


def test_a_newer_folder_updates_one_home_on_command_and_the_other_at_its_next_start(
    homes, tmp_path, monkeypatch
):
    one, other = homes
    monkeypatch.setattr(fetch, "needed_parts", lambda: [builds.part(17)])
    fetch.fetch(tmp_path / "kit")
    assert "kb db update" in supplies.review(one, before_load=True)[1][0]

    with one.server.connect() as load, holding(load, Lock.LOAD):
        with pytest.raises(KbError, match="load_running"):
            update(one)
        assert state(load) == ("17.5", "0.8.0")

    with other.server.connect() as undisturbed:
        _, new, restarted = update(one)
        assert state(undisturbed) == ("17.5", "0.8.0")
    assert restarted and (17, 5) < numbers(new.postgresql) < (18,) and numbers(new.pgvector) > (0, 8, 0)
    assert update(one) == (new, new, False)
    assert supplies.review(one, before_load=True)[1] == []

    other.server.stop()
    other.server.start()
    for database in homes:
        with database.server.connect() as job:
            assert state(job) == (new.postgresql, new.pgvector)
