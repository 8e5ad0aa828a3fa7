"""Builds the definitions and opens their instance. Tests and `kb load` run the same graph as the UI."""

import os
import warnings

import dagster as dg

from kb_assets.db.database import Database
from kb_assets.files import SHIPPED, write_private
from kb_assets.settings import Settings

with warnings.catch_warnings():
    # Checks on partitioned assets are a preview, which is why Dagster is pinned exactly.
    warnings.simplefilter("ignore", dg.PreviewWarning)
    from kb_assets.defs.assets import ASSETS
    from kb_assets.defs.jobs import JOBS
    from kb_assets.defs.sensors import planner_sensor


def build_definitions(settings: Settings) -> dg.Definitions:
    return dg.Definitions(
        assets=ASSETS,
        jobs=JOBS,
        sensors=[planner_sensor],
        resources={"base": Database(settings), "io_manager": dg.mem_io_manager},
        # One partition a run and runs side by side is ten times quicker than a process a step.
        executor=dg.in_process_executor,
    )


def instance_environment(database: Database) -> dict[str, str]:
    """The variables that point Dagster at this base's instance."""
    home = database.settings.home / "dagster"
    write_private(home / "dagster.yaml", (SHIPPED / "dagster.yaml").read_text(encoding="utf-8"))
    return {"DAGSTER_HOME": str(home), "KB_DAGSTER_URL": database.dagster_url()}


def open_instance(database: Database) -> dg.DagsterInstance:
    environment = instance_environment(database)
    os.environ.update(environment)
    return dg.DagsterInstance.from_config(environment["DAGSTER_HOME"])
