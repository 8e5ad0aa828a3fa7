"""The server's background jobs."""

import queue
import threading

from kb_assets.web.background import Job

NEVER = 3600
PATIENCE = 30


def test_a_job_runs_at_the_start_and_again_if_woken_meanwhile_and_ends_with_the_server():
    calls, go_on = queue.Queue(), threading.Event()

    def work():
        calls.put(threading.current_thread())
        go_on.wait(PATIENCE)

    job = Job("reading", NEVER, work)
    with job.running():
        thread = calls.get(timeout=PATIENCE)
        job.wake()
        go_on.set()
        assert calls.get(timeout=PATIENCE) is thread
    thread.join(PATIENCE)
    assert (thread.is_alive(), calls.empty()) == (False, True)


def test_it_outlives_failures_and_logs_each_outage_once_without_text(caplog):
    fails, ended = iter([True, True, True, False, True]), threading.Event()

    def work():
        if (outcome := next(fails, None)) is None:
            ended.set()
        elif outcome:
            raise ValueError("Zuleide")

    with Job("reading", 0.001, work).running():
        assert ended.wait(PATIENCE)
    assert (caplog.text.count("unexpected_error"), "Zuleide" in caplog.text) == (2, False)
