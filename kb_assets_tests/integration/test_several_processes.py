"""The real `kb serve` with two processes. A test chooses the one that answers by stopping the other."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from kb_assets_tests.integration.processes import wait_for
from kb_assets_tests.web.serving import bearer, kb_serve

pytestmark = pytest.mark.integration
LIMIT = 6


def children_of(process):
    threads = Path(f"/proc/{process.pid}/task").glob("*/children")
    return {int(each) for file in threads for each in file.read_text().split()}


def has_ended(child):
    try:
        return ") Z " in Path(f"/proc/{child}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


@contextmanager
def stopped(child):
    os.kill(child, signal.SIGSTOP)
    try:
        wait_for(lambda: ") T " in Path(f"/proc/{child}/stat").read_text())
        yield
    finally:
        os.kill(child, signal.SIGCONT)


def get(server, path, headers=None):
    return httpx2.get(server.url + path, headers=headers, trust_env=False, timeout=60)


def figure(server, name, **labels):
    families = text_string_to_metric_families(get(server, "/metrics").text)
    samples = (each for family in families for each in family.samples)
    (value,) = (each.value for each in samples if each.name == name and labels.items() <= each.labels.items())
    return value


def test_limits_and_metrics_are_the_whole_servers_and_outlast_a_killed_process(history):
    history.configure(rate_limit=LIMIT, source_url="mysql://kb:segredo-da-origem@desk.example/glpi")
    key, other_key = bearer(history, "portal"), bearer(history, "busca")
    with kb_serve(history.settings.environment(), processes=2) as server:
        wait_for(lambda: figure(server, "kb_server_processes") == 2)
        first, second = children = children_of(server.process)
        for each in children:
            held = Path(f"/proc/{each}/environ").read_text()
            assert "segredo-da-origem" not in held and history.database.job_login()["password"] not in held

        statuses = []
        for silent in (first, second):
            with stopped(silent):
                statuses += [get(server, "/v1/me", key).status_code for _ in range(4)]
        assert statuses == [200] * LIMIT + [429] * 2
        for silent in (first, second):
            with stopped(silent):
                assert figure(server, "kb_request_seconds_count", route="/v1/me", status="200") == LIMIT
                assert figure(server, "kb_searchable_tickets") == 6

        spent = figure(server, "process_cpu_seconds_total")
        os.kill(first, signal.SIGKILL)
        wait_for(lambda: len(children_of(server.process) - children) == 1)
        assert figure(server, "process_cpu_seconds_total") >= spent
        wait_for(lambda: figure(server, "kb_server_processes") == 2)
        with stopped(second):
            assert [get(server, "/v1/me", each).status_code for each in (other_key,) * 7] == statuses[:7]
            assert figure(server, "kb_request_seconds_count", route="/v1/me", status="200") == 2 * LIMIT

        children = children_of(server.process)
        server.process.kill()
        wait_for(lambda: all(map(has_ended, children)))
        assert server.process.stderr.read().count("will be replaced: It was killed") == 1


def test_clients_that_keep_their_connections_move_to_an_idle_process_and_all_end_at_sigterm(history):
    key = bearer(history, "portal")
    with kb_serve(history.settings.environment(), processes=2) as server, ExitStack() as stack:
        wait_for(lambda: figure(server, "kb_server_processes") == 2)
        _, idle = children = children_of(server.process)
        clients = [
            stack.enter_context(httpx2.Client(base_url=server.url, headers=key, trust_env=False, timeout=60))
            for _ in range(4)
        ]

        def is_let_go(client):
            reply = client.post("/v1/suggestions", json={"text": "rejeição 539"})
            assert reply.json()["suggestions"][0]["ticket"] == 101
            return reply.headers.get("Connection") == "close"

        with stopped(idle), ThreadPoolExecutor(len(clients)) as threads:
            assert not any(map(is_let_go, clients))
            wait_for(lambda: any(list(threads.map(is_let_go, clients))))

        server.process.terminate()
        assert (server.process.wait(60), server.process.stderr.read().count("\n")) == (0, 1)
        assert all(map(has_ended, children))


def test_a_process_that_hangs_is_replaced_and_an_idle_one_is_not(history, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from kb_assets.web import supervisor\nsupervisor._HUNG_SECONDS = 8\n"
    )
    path = {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ["PYTHONPATH"]])}
    with kb_serve(history.settings.environment() | path, processes=2) as server:
        wait_for(lambda: figure(server, "kb_server_processes") == 2)
        hung, idle = children_of(server.process)
        os.kill(hung, signal.SIGSTOP)
        wait_for(lambda: has_ended(hung))
        wait_for(lambda: len(children_of(server.process) - {hung}) == 2)
        assert not has_ended(idle)
        server.process.terminate()
        assert server.process.stderr.read().count("will be replaced: It hung") == 1
