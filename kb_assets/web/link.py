"""Calls from a serving process to objects in its supervisor, over a pipe that only those two hold."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

Target = TypeVar("Target")


class Link:
    def __init__(self, descriptor: int) -> None:
        self._pipe, self._lock = Connection(descriptor), threading.Lock()

    def to(self, kind: type[Target]) -> Target:
        """Give a stand-in for the supervisor's one instance of a class."""
        return cast(Target, _StandIn(partial(self._call, kind.__name__)))

    def _call(self, target: str, method: str, *arguments: object) -> Any:
        with self._lock:
            try:
                self._pipe.send((target, method, arguments))
                return self._pipe.recv()
            except (EOFError, OSError):
                os._exit(1)  # The supervisor is gone, and every limit with it.


class _StandIn:
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)


def answer_calls(pipe: Connection, *targets: object) -> None:
    """Return when the process at the other end has ended."""
    named = {type(each).__name__: each for each in targets}
    with suppress(EOFError, ConnectionError):
        while True:
            target, method, arguments = pipe.recv()
            pipe.send(getattr(named[target], method)(*arguments))
