"""A job for each step, since a job holds one partitions definition."""

import dagster as dg

from kb_assets.defs.assets import key
from kb_assets.defs.catalogue import CATALOGUE
from kb_assets.layers.steps import Step


def job_name(step: Step) -> str:
    return f"{step.replace('/', '_')}_job"


JOBS = [
    dg.define_asset_job(job_name(step), [key(step)], description=entry.description)
    for step, entry in CATALOGUE.items()
]
INTAKE_JOB = next(job for job in JOBS if job.name == job_name(Step.INTAKE))
HEALTH_JOB = dg.define_asset_job(
    "saude_job",
    dg.AssetSelection.checks_for_assets(key(Step.INTAKE)),
    description="Freshness and quarantine, without reading the source.",
)
