"""What the server's processes share, and how many of them a machine takes."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from kb_assets.errors import KbError
from kb_assets.serving import shared as module
from kb_assets.serving.shared import Places, Shared, one_of
from kb_assets.serving.sizing import Room, fitting, most_connections
from kb_assets.web.traffic import Traffic

GB = 1024**3
TWO = Places("two", 2, ("busy", "No place."))


def test_a_limit_is_exact_among_threads_and_apart_for_each_caller():
    shared = Shared()
    with ThreadPoolExecutor(8) as threads:
        assert sum(threads.map(lambda _: shared.count(50, "key", "a"), range(200))) == 50
    assert (shared.is_within(50, "key", "a"), shared.is_within(50, "person", "a")) == (False, True)


def test_the_places_of_a_process_that_died_come_free_and_no_others():
    shared = Shared()
    with ExitStack() as held:
        held.enter_context(one_of(TWO, shared))
        held.enter_context(one_of(TWO, shared))
        shared.release(os.getpid() + 1)
        with pytest.raises(KbError, match="busy"):
            held.enter_context(one_of(TWO, shared))
        shared.release(os.getpid())
        held.enter_context(one_of(TWO, shared))


def test_a_place_goes_to_whoever_has_waited_longest(monkeypatch):
    shared, one = Shared(), TWO._replace(most=1, patience_seconds=120)
    is_waiting, may_ask = threading.Event(), threading.Event()
    monkeypatch.setattr(module.time, "sleep", lambda _: (is_waiting.set(), may_ask.wait(120)))

    def wait_for_it():
        with one_of(one, shared):
            return True

    with ThreadPoolExecutor(1) as thread, ExitStack() as stack:
        stack.callback(may_ask.set)
        with one_of(one, shared):
            waiting = thread.submit(wait_for_it)
            is_waiting.wait(120)
        with pytest.raises(KbError, match="busy"), one_of(one._replace(patience_seconds=0), shared):
            pass
    assert waiting.result()


def test_the_first_value_stands_until_its_time_is_up():
    shared = Shared()
    assert [shared.settle("lasting", value, 120) for value in (True, False)] == [True, True]
    assert [shared.settle("brief", value, 0) for value in (1, 2)] == [1, 2]
    assert [shared.recall(key) for key in ("lasting", "brief", "unknown")] == [True, None, None]


def test_only_a_process_that_is_busier_than_a_living_one_lets_a_connection_go():
    traffic = Traffic()

    def lets_go(process, others):
        return traffic.note_answer(process, others, ("GET", "/", 200), 0)

    traffic.join(1)
    assert not lets_go(1, 7)
    traffic.join(2)
    assert [lets_go(1, 0), lets_go(1, 7), lets_go(2, 3), lets_go(1, 4)] == [False, True, False, False]
    traffic.leave(2)
    assert not lets_go(1, 7)


@pytest.mark.parametrize(
    ("room", "processes", "bound"),
    [
        (Room(1, GB, 0, False, False), 1, None),
        (Room(2, 8 * GB, 67, False, False), 2, None),  # PostgreSQL's default of 100.
        (Room(16, 64 * GB, 397, False, True), 16, None),  # The embedded server.
        (Room(2, 4 * GB, 500, False, False), 1, "memory"),
        (Room(64, 16 * GB, 5000, False, False), 6, "memory"),
        (Room(8, 64 * GB, 37, False, False), 1, "max_connections"),
        (Room(64, 512 * GB, 5000, True, True), 4, "pool of 60"),
    ],
)
def test_there_is_a_process_for_each_core_while_they_fit(room, processes, bound):
    found, reason = fitting(room)
    assert found == processes
    assert bound in reason if bound else reason is None


def test_the_connections_are_those_that_the_manual_gives():
    assert [most_connections(n, True) for n in (1, 2, 3)] == [(34, 24), (41, 26), (50, 36)]
