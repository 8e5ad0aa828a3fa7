"""Dagster's own tables follow its version."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import dagster as dg
import pytest
from dagster._core.storage.sql import run_alembic_downgrade
from dagster_postgres import PostgresRunStorage
from dagster_postgres.utils import pg_alembic_config

from kb_assets.defs.build import migrate_instance, open_instance
from kb_assets.errors import KbError

# Dagster 1.8's. Its own scripts take the tables back to it, and build indexes concurrently on the way up.
OLDER = "1aca709bba64"
LATER_COLUMNS = (
    "SELECT count(*) FROM information_schema.columns WHERE table_schema = 'dagster' AND "
    "(table_name, column_name) IN (('bulk_actions', 'job_name'), ('concurrency_limits', 'using_default_limit'))"
)


@dg.job
def any_job():
    pass


def take_back(url):
    storage = PostgresRunStorage(url)
    with storage.connect() as connection:
        run_alembic_downgrade(pg_alembic_config(inspect.getfile(PostgresRunStorage)), connection, OLDER)


def test_older_tables_are_migrated_once_by_whoever_comes_first_and_newer_ones_refused(base, monkeypatch):
    base.database.create()
    with open_instance(base.database) as instance:
        run = any_job.execute_in_process(instance=instance).run_id
    take_back(base.database.dagster_url())
    assert base.column(LATER_COLUMNS) == [0]

    with ThreadPoolExecutor() as pool:
        list(pool.map(migrate_instance, [base.database, base.database]))
    assert base.column(LATER_COLUMNS) == [2]
    with monkeypatch.context() as patch:
        patch.delattr(dg.DagsterInstance, "upgrade")
        with open_instance(base.database) as instance:
            current, latest = instance.run_storage.alembic_version()
            assert current == latest
            assert instance.get_run_ids() == [run]

    base.rows("UPDATE dagster.alembic_version SET version_num = 'of_a_later_one'")
    with pytest.raises(KbError, match="newer_base"):
        open_instance(base.database)


def test_a_process_keeps_its_connection_from_one_instance_to_the_next_and_replaces_a_dead_one(base):
    def server_process():
        with open_instance(base.database) as instance, instance.run_storage.connect() as connection:
            return connection.exec_driver_sql("SELECT pg_backend_pid(), current_schema()").one()

    base.database.create()
    first, schema = server_process()
    assert server_process() == (first, "dagster") == (first, schema)
    assert base.column("SELECT pg_terminate_backend(%s, 5000)", [first]) == [True]
    second, schema = server_process()
    assert (second != first, schema) == (True, "dagster")
