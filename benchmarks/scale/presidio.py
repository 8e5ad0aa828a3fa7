"""How long Presidio would take only to clean the history, extrapolated from a sample."""

import json
import random
import time

from benchmarks.cleaning_speed import WARM_UP, presidio
from benchmarks.scale.history import History
from benchmarks.scale.install import Figures
from kb_assets.settings import Settings
from kb_assets.workers import worker_pool

_SAMPLED_MESSAGES = 4000


def cleaning_time(history: History) -> Figures:
    """It is given every core and no loading time, and a list of only 50 people, since a longer one slows it."""
    messages = sum(len(json.loads(line).get("messages") or ()) for line in history.lines())
    said = [message for ticket in history.sample(2000).values() for message in ticket.get("messages") or ()]
    said = random.Random(1).sample(said, min(_SAMPLED_MESSAGES, len(said)))
    names = sorted({(message.get("author") or {}).get("name") or "Ana Prado" for message in said})[:50]
    with worker_pool(1) as pool:
        rate = pool.submit(_rate, [message["text"] for message in said], names).result()
    cores = Settings().workers
    return {
        "messages": messages,
        "per_cpu_second": round(rate),
        "cores": cores,
        "seconds": round(messages / rate / cores),
    }


def _rate(texts: list[str], names: list[str]) -> float:
    clean = presidio([{"name": name} for name in names])
    clean([WARM_UP])
    started = time.process_time()
    clean(texts)
    return len(texts) / (time.process_time() - started)
