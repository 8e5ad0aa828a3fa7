"""Builds the definitions and opens their instance. Tests and `kb load` run the same graph as the UI."""

import os
import warnings
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import dagster as dg
import yaml
from alembic.util import CommandError
from psycopg import sql

from kb_assets.db.database import Database
from kb_assets.db.locks import Lock, holding_by_polling
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.db.schema import newer_base
from kb_assets.defs import backups, conversations, outbox, requests, runs, sensors
from kb_assets.defs.assets import ASSETS, HEALTH_JOB, INTAKE_JOB, JOBS, MONITORS
from kb_assets.defs.retention import retencao_job
from kb_assets.files import SHIPPED, write_private
from kb_assets.settings import Settings

_SQL = queries("schema")
_BROKER = {"env": "KB_BROKER_URL"}  # By name: Dagster writes this configuration to disk and into each task.
_ON_CELERY = {
    "run_launcher": {
        "module": "kb_assets.defs.cluster.launcher",
        "class": "Launcher",
        "config": {"broker": _BROKER, "backend": _BROKER},
    },
    "concurrency": {"runs": {"max_concurrent_runs": -1}},  # The workers are the limit.
}


def build_definitions(settings: Settings) -> dg.Definitions:
    @dg.resource
    def base(context: dg.InitResourceContext) -> Iterator[Database]:
        database = Database(settings)
        run = context.run  # `kb load` has opened its runs' sessions already.
        with runs.alive(database, run.run_id) if run and not runs.is_of_a_load(run) else nullcontext():
            yield database

    # Dagster warns of a parameter that it passes itself, when it later binds resources to a sensor's job.
    warnings.filterwarnings("ignore", "Parameter `owners`", dg.BetaWarning)
    always = dg.Definitions(
        assets=[*ASSETS, conversations.conversas],
        asset_checks=MONITORS,
        jobs=[*JOBS.values()],  # Dagster finds the other jobs through their sensors and schedules.
        sensors=[
            sensors.source_sensor,
            sensors.planner_sensor,
            sensors.checks_sensor,
            sensors.abandoned_runs_sensor,
            outbox.outbox_sensor,
            requests.requests_sensor,
            conversations.pending_turns_sensor,
            sensors.spike_sensor,
            sensors.failed_check_sensor,
        ],
        schedules=schedules(settings),
        resources={"base": base, "io_manager": dg.mem_io_manager},
        # One partition a run and runs side by side is ten times quicker than a process a step.
        executor=dg.in_process_executor,
    )
    return dg.Definitions.merge(always, backups.definitions(settings))


def schedules(settings: Settings) -> list[dg.ScheduleDefinition]:
    nightly = f"{settings.reconcile_at.minute} {settings.reconcile_at.hour} * * *"
    hours_later = f"{settings.reconcile_at.minute} {(settings.reconcile_at.hour + 2) % 24} * * *"
    planned: list[tuple[str, Any, str, str]] = [
        (
            "reconciliation",
            INTAKE_JOB,
            nightly,
            "Reads the whole source, for changes that moved no timestamp.",
        ),
        ("health", HEALTH_JOB, "10 * * * *", "Runs the checks that need no step."),
        ("conversations", conversations.REPORT_JOB, "20 * * * *", "Counts the conversations' turns."),
        ("retention", retencao_job, hours_later, "Deletes what has outlived its retention period."),
    ]
    return [
        dg.ScheduleDefinition(
            name=name,
            job=job,
            cron_schedule=cron,
            description=description,
            execution_timezone=settings.timezone.key,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
        for name, job, cron, description in planned
    ]


def instance_environment(database: Database) -> dict[str, str]:
    """Write the instance's configuration, and give the variables that point Dagster at this base's instance."""
    home = database.settings.home / "dagster"
    instance = yaml.safe_load((SHIPPED / "dagster.yaml").read_bytes())
    write_private(
        home / "dagster.yaml", yaml.safe_dump(instance | (_ON_CELERY if database.settings.broker_url else {}))
    )
    return {"DAGSTER_HOME": str(home), "KB_DAGSTER_URL": database.dagster_url()}


def open_instance(database: Database) -> dg.DagsterInstance:
    """Open the instance, making or migrating its tables. Call it before taking a lock that others wait for."""
    environment = instance_environment(database)
    os.environ.update(environment)
    with database.connect(Role.JOB) as job, holding_by_polling(job, Lock.DAGSTER):
        instance = dg.DagsterInstance.from_config(environment["DAGSTER_HOME"])
        if job.first(str, _SQL["dagster_stamp"]) != _stamp(job):
            try:
                instance.upgrade()
            except CommandError:  # The tables are at a revision that this Dagster does not know.
                raise newer_base() from None
            job.execute(sql.SQL(_SQL["set_dagster_stamp"]).format(_stamp(job)))
    return instance


def migrate_instance(database: Database) -> None:
    open_instance(database).dispose()


def _stamp(job: Connection) -> str:
    """Name the state of Dagster's tables without loading its scripts. It is stored once a migration has ended."""
    return f"{dg.__version__} {job.one(str, _SQL['dagster_revision'])}"
