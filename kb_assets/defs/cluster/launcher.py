"""The run launcher under KB_BROKER_URL. Only an install with the `celery` extra can import it."""

from functools import cached_property

import dagster as dg
from dagster._core.launcher import LaunchRunContext, RunLauncher
from dagster_celery.launcher import CeleryRunLauncher
from dagster_celery.tags import DAGSTER_CELERY_TASK_ID_TAG

from kb_assets.pipeline.bruto import intake

_BESIDE_THE_UI = (intake.STEP.name.replace("/", "__"), "expirar", "entregar", "copia__base")


class Launcher(CeleryRunLauncher):  # type: ignore[misc]
    """Sends every run to Celery but source reads, deliveries, retention and backups, which stay with `kb ui`.

    So no worker needs the source or its login, and none can issue a rules version or an erasure key of its own.
    """

    @cached_property
    def _here(self) -> RunLauncher:
        launcher = dg.DefaultRunLauncher()
        launcher.register_instance(self._instance)
        return launcher

    def launch_run(self, context: LaunchRunContext) -> None:
        plan = self._instance.get_execution_plan_snapshot(context.dagster_run.execution_plan_snapshot_id)
        if any(step.startswith(_BESIDE_THE_UI) for step in plan.step_keys_to_execute):
            self._here.launch_run(context)
        else:
            super().launch_run(context)

    def terminate(self, run_id: str) -> bool:
        run = self._instance.get_run_by_id(run_id)
        on_celery = run and DAGSTER_CELERY_TASK_ID_TAG in run.tags
        return bool(super().terminate(run_id) if on_celery else self._here.terminate(run_id))
