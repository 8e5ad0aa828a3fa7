"""Worker processes that share the cores and never outlive their parent."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from kb_assets.errors import KbError

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def worker_pool(size: int, prepare: Callable[[], None] | None = None) -> Iterator[ProcessPoolExecutor]:
    # Forking would copy the parent's database connections and threads.
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start, (prepare,))
    others = set(multiprocessing.active_children())
    try:
        yield pool
    except BrokenExecutor:
        raise KbError(
            "worker_died", "A worker was killed, perhaps for memory. Run the command again."
        ) from None
    except KeyboardInterrupt:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()  # Its work is in transactions, so nothing is left half done.
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def map_in_order(
    pool: ProcessPoolExecutor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Like `pool.map`, but it reads only `ahead` items in advance, so a long input streams."""
    waiting: deque[Future[Result]] = deque()
    for item in items:
        waiting.append(pool.submit(function, item))
        if len(waiting) > ahead:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def collect_seldom() -> None:
    """At Python's own pace, each batch's objects would have the collector walk the models and word lists again."""
    gc.set_threshold(100_000)


def _start(prepare: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports an interruption, once.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # There is a worker for each core already.
    collect_seldom()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if prepare:
        prepare()


def _exit_with_parent() -> None:
    # An orphan would keep its advisory locks, and the next load would wait for ever.
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
