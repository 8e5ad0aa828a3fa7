"""The chat calls that may be under way at once, shared so that no customer can take them all."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from kb_assets.errors import KbError

AT_ONCE = 8  # This leaves connections free for clicks and commands.


class ModelCalls:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._under_way = Counter[str]()

    @contextmanager
    def one_for(self, client: str) -> Iterator[None]:
        """The more calls a customer has, the more it must leave free. Alone, it gets five of the eight."""
        with self._lock:
            own, left = self._under_way[client], AT_ONCE - self._under_way.total() - 1
            if left < 0 or (own and own >= 2 * left):
                raise KbError(
                    "model_busy", "Too many turns are waiting for a model. This one will be resumed."
                )
            self._under_way[client] += 1
        try:
            yield
        finally:
            with self._lock:
                self._under_way -= Counter([client])
