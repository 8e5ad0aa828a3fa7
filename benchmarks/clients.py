"""Several clients at once against the real `kb serve`, on the base in KB_HOME.

    python benchmarks/clients.py QUESTIONS.jsonl [CLIENTS] [SECONDS]

A line holds `text` and, optionally, `title`. The questions are stored in the base like any others.
"""

import json
import socket
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import httpx2
import numpy as np


def run_client(url: str, key: str, questions: list[dict[str, str]], until: float) -> list[tuple[int, float]]:
    replies = []
    with httpx2.Client(headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False) as http:
        for question in cycle(questions):
            if (started := time.monotonic()) > until:
                break
            replies.append(
                (http.post(f"{url}/v1/suggestions", json=question).status_code, time.monotonic() - started)
            )
    return replies


def main(file: Path, clients: int = 8, seconds: int = 60) -> None:
    lines = map(json.loads, file.read_bytes().splitlines())
    questions = [{"text": line["text"], "title": line.get("title")} for line in lines]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, command = (
        f"http://127.0.0.1:{port}",
        [sys.executable, "-m", "kb_assets", "serve", "--link", "--port", str(port)],
    )
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor(clients) as pool,
    ):
        try:
            key = server.stdout.readline().strip().partition("#key=")[2]
            while server.poll() is None:
                with suppress(httpx2.TransportError):
                    httpx2.get(f"{url}/health", trust_env=False)
                    break
                time.sleep(0.2)
            until = time.monotonic() + seconds
            shares = pool.map(lambda n: run_client(url, key, questions[n::clients], until), range(clients))
            statuses, times = zip(*(reply for share in shares for reply in share), strict=True)
        finally:
            server.terminate()
    p50, p95 = 1000 * np.percentile(times, (50, 95))
    print(
        f"statuses {dict(Counter(statuses))}; {len(times) / seconds:.1f} a second; p50 {p50:.0f} ms, p95 {p95:.0f} ms"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
