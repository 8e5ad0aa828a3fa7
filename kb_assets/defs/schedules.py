"""What runs by the clock."""

from typing import Any

import dagster as dg

from kb_assets.defs.conversations import REPORT_JOB
from kb_assets.defs.jobs import HEALTH_JOB, INTAKE_JOB
from kb_assets.defs.retention import retencao_job
from kb_assets.settings import Settings


def schedules(settings: Settings) -> list[dg.ScheduleDefinition]:
    nightly = f"{settings.reconcile_at.minute} {settings.reconcile_at.hour} * * *"
    hours_later = f"{settings.reconcile_at.minute} {(settings.reconcile_at.hour + 2) % 24} * * *"
    planned: list[tuple[str, Any, str, str]] = [
        (
            "reconciliation",
            INTAKE_JOB,
            nightly,
            "Reads the whole source, for the edits and deletions that moved no timestamp.",
        ),
        ("health", HEALTH_JOB, "10 * * * *", "Checks freshness and quarantine."),
        ("conversations", REPORT_JOB, "20 * * * *", "Counts the conversations' turns."),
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
