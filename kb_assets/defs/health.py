"""Checks on the source. They stand apart from its asset, so that they also run when it cannot be read."""

import dagster as dg

from kb_assets.defs.assets import Base, key
from kb_assets.layers import status
from kb_assets.layers.steps import Step


@dg.asset_check(
    asset=key(Step.INTAKE),
    description="Search has matched the source, and all of it was read, within KB_FRESHNESS_HOURS.",
)
def freshness(base: Base) -> dg.AssetCheckResult:
    is_fresh, hours = status.freshness(base)
    return dg.AssetCheckResult(passed=is_fresh, metadata=hours)


@dg.asset_check(asset=key(Step.INTAKE), description="No line of the source is in quarantine.")
def quarantine(base: Base) -> dg.AssetCheckResult:
    reasons = status.quarantine_by_reason(base)
    return dg.AssetCheckResult(
        passed=not reasons,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"lines": sum(reasons.values()), **reasons},
    )


CHECKS = [freshness, quarantine]
