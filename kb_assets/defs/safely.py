"""Keeps ticket text out of Dagster's event log."""

from collections.abc import Callable
from typing import TypeVar

import dagster as dg

from kb_assets.errors import without_text

Result = TypeVar("Result")


def safely(work: Callable[[], Result]) -> Result:
    try:
        return work()
    except Exception as error:
        safe = without_text(error)
    # Raised out here, so that no cause is chained to it.
    raise dg.Failure(safe.message, {"reason": safe.code}, allow_retries=False)
