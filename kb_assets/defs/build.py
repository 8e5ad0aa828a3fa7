"""Builds the definitions and opens their instance. Tests and `kb load` run the same graph as the UI."""

import os
import warnings

import dagster as dg
import yaml
from alembic.util import CommandError
from psycopg import sql

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding_by_polling
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.db.schema import newer_base
from kb_assets.defs import conversations
from kb_assets.defs.abandoned import abandoned_runs_sensor
from kb_assets.defs.assets import ASSETS
from kb_assets.defs.health import CHECKS
from kb_assets.defs.investigations import failed_check_sensor, investigacao_job, spike_sensor
from kb_assets.defs.jobs import HEALTH_JOB, JOBS
from kb_assets.defs.outbox import entrega_job, outbox_sensor
from kb_assets.defs.retention import retencao_job
from kb_assets.defs.schedules import schedules
from kb_assets.defs.sensors import planner_sensor, source_sensor
from kb_assets.files import SHIPPED, write_private
from kb_assets.settings import Settings

_SQL = queries("schema")
_BROKER = {"env": "KB_BROKER_URL"}  # By name: Dagster writes this configuration to disk and into each task.
_ON_CELERY = {
    "run_launcher": {
        "module": "kb_assets.defs.launcher",
        "class": "Launcher",
        "config": {"broker": _BROKER, "backend": _BROKER},
    },
    "concurrency": {"runs": {"max_concurrent_runs": -1}},  # The workers are the limit.
}


def build_definitions(settings: Settings) -> dg.Definitions:
    # Dagster warns of a parameter that it passes itself, when it later binds resources to a sensor's job.
    warnings.filterwarnings("ignore", "Parameter `owners`", dg.BetaWarning)
    return dg.Definitions(
        assets=[*ASSETS, conversations.conversas],
        asset_checks=CHECKS,
        jobs=[*JOBS, HEALTH_JOB, retencao_job, entrega_job, investigacao_job, *conversations.JOBS],
        sensors=[
            source_sensor,
            planner_sensor,
            abandoned_runs_sensor,
            outbox_sensor,
            conversations.pending_turns_sensor,
            spike_sensor,
            failed_check_sensor,
        ],
        schedules=schedules(settings),
        resources={"base": Database(settings), "io_manager": dg.mem_io_manager},
        # One partition a run and runs side by side is ten times quicker than a process a step.
        executor=dg.in_process_executor,
    )


def instance_environment(database: Database) -> dict[str, str]:
    """The variables that point Dagster at this base's instance."""
    home = database.settings.home / "dagster"
    instance = yaml.safe_load((SHIPPED / "dagster.yaml").read_bytes())
    write_private(
        home / "dagster.yaml", yaml.safe_dump(instance | (_ON_CELERY if database.settings.broker_url else {}))
    )
    return {"DAGSTER_HOME": str(home), "KB_DAGSTER_URL": database.dagster_url()}


def open_instance(database: Database) -> dg.DagsterInstance:
    """The instance, with its tables made or migrated. Call it before taking a lock that others wait for."""
    environment = instance_environment(database)
    os.environ.update(environment)
    with database.connect(Role.JOB) as job, holding_by_polling(job, Lock.DAGSTER):
        instance = dg.DagsterInstance.from_config(environment["DAGSTER_HOME"])
        if one(job, _SQL["dagster_stamp"]).stamp != _stamp(job):
            try:
                instance.upgrade()
            except CommandError:  # The tables are at a revision that this Dagster does not know.
                raise newer_base() from None
            job.execute(sql.SQL(_SQL["set_dagster_stamp"]).format(_stamp(job)))
    return instance


def migrate_instance(database: Database) -> None:
    open_instance(database).dispose()


def _stamp(job: Connection) -> str:
    """Written last, so a migration that was cut short is finished. To ask Dagster would load all its scripts."""
    return f"{dg.__version__} {one(job, _SQL['dagster_revision']).revision}"
