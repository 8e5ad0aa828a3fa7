"""Runs on Celery workers: what must hold before a machine joins, and the worker itself."""

import os
from importlib.util import find_spec
from typing import Any

from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.defs.build import instance_environment, migrate_instance
from kb_assets.errors import KbError
from kb_assets.pipeline.rules_version import current_version
from kb_assets.settings import Settings

_CONNECT_SECONDS = 10


def check_broker(settings: Settings) -> None:
    url = _broker_url(settings)
    if not settings.database_url:
        raise KbError(
            "bad_setting",
            "Workers cannot reach the embedded database. Set KB_DATABASE_URL with KB_BROKER_URL.",
        )
    if not (find_spec("dagster_celery") and find_spec("redis")):
        raise KbError("missing_extra", "KB_BROKER_URL needs Celery. Run `pip install '.[celery]'`.")
    try:
        with _app(url).connection_for_write(connect_timeout=_CONNECT_SECONDS) as connection:
            connection.ensure_connection(max_retries=0)
    except Exception:  # Its message can repeat part of a badly quoted URL, password included.
        raise KbError(
            "broker_unreachable", "Redis does not answer, or refuses the password. Check KB_BROKER_URL."
        ) from None


def run_worker(settings: Settings) -> int:
    """Take runs, KB_WORKERS at a time, until stopped; return the exit status."""
    check_broker(settings)
    database = Database(settings)
    migrate_instance(database)
    with database.connect(Role.JOB) as job:
        if not current_version(job, read_rules(settings.rules_file)):
            raise KbError(
                "rules_differ",
                f"{settings.rules_file} or this release differs from what the base uses. "
                "Start `kb ui` first, and give this machine the same rules.toml and release.",
            )
    # A run loads the definitions from the environment, as it does under `kb ui`.
    os.environ.update({**settings.environment_of_runs(), **instance_environment(database)})
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # There is a process for each core already.
    from dagster_celery.tasks import create_execute_job_task

    app = _app(_broker_url(settings))
    create_execute_job_task(app)
    # A run taken in advance would wait behind a long one, and be lost for an hour with a killed worker.
    app.conf.worker_disable_prefetch = True
    app.conf.update(broker_connection_max_retries=None, worker_redirect_stdouts=False)
    name = f"kb-{os.getpid()}@{os.uname().nodename}"
    worker = app.Worker(hostname=name, concurrency=settings.workers, loglevel="WARNING")
    worker.start()
    return int(worker.exitcode or 0)


def _broker_url(settings: Settings) -> str:
    url = settings.broker_url.get_secret_value() if settings.broker_url else ""
    if not url.startswith(("redis://", "rediss://")):
        raise KbError("bad_setting", "KB_BROKER_URL must look like redis://:password@host:6379/0.")
    return url


def _app(url: str) -> Any:
    from dagster_celery.make_app import make_app

    return make_app({"broker": url, "backend": url})
