"""What those who search wait for: a command from cold, and several clients at once against `kb serve`."""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import median

import httpx2

from benchmarks.scale.inside import percentiles
from benchmarks.scale.install import Base, Figures, ended
from kb_assets_tests.integration.processes import free_port, is_listening, wait_for

_CLIENTS, _SECONDS, _WARM_UP_SECONDS = 8, 60, 15
_COLD = {
    "help": ("--help",),
    "search": ("search", "o relatório sai em branco"),
    "search with spaCy": ("search", "O relatório sai em branco desde que Xandu Kirotê trocou a impressora."),
}


def cold(base: Base) -> Figures:
    return {name: median(base.kb(*command).seconds for _ in range(5)) for name, command in _COLD.items()}


def clients(base: Base, file: Path) -> Figures:
    """Each client has a key and a connection of its own, and asks again as soon as it is answered."""
    lines = map(json.loads, file.read_bytes().splitlines())
    questions = [{"text": line["text"], "title": line.get("title")} for line in lines]
    names = [f"client-{time.time_ns()}" for _ in range(_CLIENTS)]
    keys = [base.kb("keys", "add", name).output.strip() for name in names]
    port = free_port()
    url, server = f"http://127.0.0.1:{port}", base.start_kb("serve", "--port", port)

    def ask(client: int, until: float) -> list[tuple[int, float]]:
        replies, headers = [], {"Authorization": f"Bearer {keys[client]}"}
        with httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
            for question in cycle(questions[client::_CLIENTS]):
                if (started := time.monotonic()) > until:
                    break
                status = http.post("/v1/suggestions", json=question).status_code
                replies.append((status, time.monotonic() - started))
        return replies

    try:
        wait_for(lambda: is_listening(port), process=server)
        with ThreadPoolExecutor(_CLIENTS) as pool:
            for seconds in (_WARM_UP_SECONDS, _SECONDS):
                shares = list(pool.map(ask, range(_CLIENTS), [time.monotonic() + seconds] * _CLIENTS))
    finally:
        server.terminate()
    statuses, times = zip(*(reply for share in shares for reply in share), strict=True)
    return {
        "answers_a_second": round(statuses.count(200) / _SECONDS, 1),
        "statuses": Counter(statuses),
        "largest_process_mb": ended(server, may_fail=True).megabytes,
        **percentiles(times),
    }
