"""Lets a routine read a repeated text once in a batch. Notices and courtesies are most of a desk's messages.

Nothing is kept outside a batch or after it, so no process holds a text beyond the work at hand. A routine that
may be given a password uses this too, since an `lru_cache` would keep it for the life of a server.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

Routine = TypeVar("Routine", bound=Callable[..., Any])

_RESULTS: ContextVar[dict[Hashable, Any] | None] = ContextVar("results", default=None)
_UNKNOWN = object()


@contextmanager
def remembering() -> Iterator[None]:
    """Mark one batch, whose size bounds the memory."""
    token = _RESULTS.set({})
    try:
        yield
    finally:
        _RESULTS.reset(token)


def remembered(routine: Routine) -> Routine:
    """Decorate a pure function whose result nobody changes."""

    @wraps(routine)
    def recall(*arguments: Hashable, **keywords: Hashable) -> Any:
        if (results := _RESULTS.get()) is None:
            return routine(*arguments, **keywords)
        key = (routine, arguments, *keywords.items()) if keywords else (routine, arguments)
        if (result := results.get(key, _UNKNOWN)) is _UNKNOWN:
            result = results[key] = routine(*arguments, **keywords)
        return result

    return cast(Routine, recall)
