"""Failures that are safe to show: they name a cause and a remedy, and never hold ticket text."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")


class KbError(Exception):
    """A failure with a stable reason code and a one-line message for the operator."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.message} [{self.code}]"


def without_text(error: BaseException) -> KbError:
    """Describe any exception by its class and place, since its own message may quote a ticket."""
    if isinstance(error, KbError):
        return KbError(error.code, error.message)
    package = Path(__file__).parent
    places = [
        f"{Path(frame.filename).relative_to(package)}:{frame.lineno}"
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_relative_to(package)
    ]
    if isinstance(error, SyntaxError) and Path(error.filename or "").is_relative_to(package):
        places.append(f"{Path(error.filename or '').relative_to(package)}:{error.lineno}")
    kind = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        place = f": {error.filename}" if error.filename else ""
        return KbError("system_error", f"{error.strerror}{place}. Mend that and run the command again.")
    if any(base.__name__ == "OperationalError" for base in type(error).__mro__):
        return KbError(
            "database_failed",
            f"The database stopped answering ({kind}). Check the server and run the command again.",
        )
    return KbError(
        "unexpected_error",
        f"{kind} at {' < '.join(reversed(places[-3:])) or 'an unknown place'}; its message is withheld "
        "because it may quote a ticket. Run the command again, and report this line if it repeats.",
    )


def attempt(work: Callable[[], Result]) -> Result | KbError:
    """Give the work's result, or its failure in a form that is safe to show."""
    try:
        return work()
    except Exception as error:
        return without_text(error)
