"""What all definitions share: the `base` resource, and failures that hold no ticket text."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import dagster as dg

from kb_assets.db.database import Database
from kb_assets.errors import KbError, attempt

Base = dg.ResourceParam[Database]
Result = TypeVar("Result")


def asset_key(step: str) -> dg.AssetKey:
    return dg.AssetKey(step.split("/"))


def as_failure(error: KbError) -> dg.Failure:
    return dg.Failure(error.message, {"reason": error.code}, allow_retries=False)


def safely(work: Callable[[], Result]) -> Result:
    """Give the work's result, or fail the run with no cause chained, since a cause may quote a ticket."""
    if isinstance(result := attempt(work), KbError):
        raise as_failure(result)
    return result


def sensor(seconds: int, **targets: Any) -> Callable[[Callable[..., Any]], dg.SensorDefinition]:
    """Declare a sensor that is on from the start, and whose failure skips the tick with a safe reason."""

    def declare(look: Callable[..., Any]) -> dg.SensorDefinition:
        @wraps(look)
        def tick(*arguments: Any, **resources: Any) -> Any:
            result = attempt(lambda: look(*arguments, **resources))
            return dg.SkipReason(str(result)) if isinstance(result, KbError) else result

        running = dg.DefaultSensorStatus.RUNNING
        return dg.sensor(
            minimum_interval_seconds=seconds, default_status=running, description=look.__doc__, **targets
        )(tick)

    return declare
