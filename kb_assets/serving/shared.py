"""What all the server's processes must agree on: rate limits, places for slow work, and values kept for a while.

It needs no database, so a refusal stays cheap while that is busy or down. With several processes the one
instance is in their supervisor, and each calls it through `web/link.py`.
"""

import itertools
import os
import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar, cast

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from kb_assets.errors import KbError

Value = TypeVar("Value")

_PAUSE_SECONDS = 0.01
_claims = itertools.count()


class Places(NamedTuple):
    """A kind of work of which the whole server does only so much at once."""

    name: str
    most: int
    refusal: tuple[str, str]  # Its code and its message.
    patience_seconds: float = 0


class _Claim(NamedTuple):
    process: int
    number: int
    owner: str | None


class Shared:
    """Each method is one atomic step, which takes and gives plain values and never waits."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._lines: dict[str, list[_Claim]] = defaultdict(list)  # Those that have a place come first.
        self._kept: dict[Hashable, tuple[float, object]] = {}

    def is_within(self, most_a_minute: int, *who: str) -> bool:
        return self._limiter.test(RateLimitItemPerMinute(most_a_minute), *who)

    def count(self, most_a_minute: int, *who: str) -> bool:
        """Count a request, and tell whether it is within the limit."""
        with self._lock:
            return self._limiter.hit(RateLimitItemPerMinute(most_a_minute), *who)

    def recall(self, key: Hashable) -> Any:
        until, value = self._kept.get(key, (0.0, None))
        return value if time.monotonic() < until else None

    def settle(self, key: Hashable, value: Value, seconds: float) -> Value:
        """Keep a value unless the key has one already, and give the one that stands."""
        with self._lock:
            now = time.monotonic()
            self._kept = {each: kept for each, kept in self._kept.items() if now < kept[0]}
            return cast(Value, self._kept.setdefault(key, (now + seconds, value))[1])

    def claim(self, places: Places, claim: _Claim) -> bool:
        """Tell whether the claim has a place. One that may wait keeps its turn in the line."""
        with self._lock:
            line = self._lines[places.name]
            ahead = list(itertools.takewhile(lambda each: each != claim, line))
            own = sum(each.owner == claim.owner for each in ahead) if claim.owner else 0
            left = places.most - len(ahead) - 1
            is_granted = left >= 0 and not (own and own >= 2 * left)
            if claim not in line and (is_granted or places.patience_seconds):
                line.append(claim)
            return is_granted

    def release(self, process: int, number: int | None = None) -> None:
        """Drop one claim of a process, or all of them once it has died."""
        with self._lock:
            for line in self._lines.values():
                line[:] = [
                    each for each in line if each.process != process or number not in (None, each.number)
                ]


@contextmanager
def one_of(places: Places, shared: Shared, owner: str | None = None) -> Iterator[None]:
    """Hold a place. The more an `owner` has, the more it must leave free: alone, it gets five of eight."""
    claim, deadline = _Claim(os.getpid(), next(_claims), owner), time.monotonic() + places.patience_seconds
    try:
        while not shared.claim(places, claim):
            if time.monotonic() >= deadline:
                raise KbError(*places.refusal)
            time.sleep(_PAUSE_SECONDS)
        yield
    finally:
        shared.release(claim.process, claim.number)
