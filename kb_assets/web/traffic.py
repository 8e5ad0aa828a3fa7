"""What the server's processes have answered and are answering. Like `Shared`, there is one for them all."""

import os
import threading
from collections.abc import Iterator

import prometheus_client as prometheus
from prometheus_client.metrics_core import Metric
from prometheus_client.registry import Collector

_UNEVEN = 1.5  # A smaller difference comes and goes with each request.


class Traffic:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._under_way: dict[int, int] = {}  # By process, as of its last answer.
        self._usage = _Usage()
        self._registry = prometheus.CollectorRegistry()
        self._registry.register(self._usage)
        self._seconds = prometheus.Histogram(
            "kb_request_seconds",
            "Time to answer a request.",
            ("method", "route", "status"),
            registry=self._registry,
        )
        serving = prometheus.Gauge(
            "kb_server_processes", "The processes that are taking requests.", registry=self._registry
        )
        serving.set_function(lambda: len(self._under_way))

    def join(self, process: int) -> None:
        with self._lock:
            self._under_way[process] = 0
            self._usage.processes = self._usage.processes | {process}

    def leave(self, process: int) -> None:
        with self._lock:
            self._under_way.pop(process, None)
            self._usage.processes = self._usage.processes - {process}

    def note_answer(self, process: int, others: int, labels: tuple[str, str, int], seconds: float) -> bool:
        """Count an answer of a process that has `others` under way, and tell whether another has far fewer."""
        self._seconds.labels(*labels).observe(seconds)
        with self._lock:
            self._under_way[process] = others
            return others > _UNEVEN * min(self._under_way.values())

    def metrics(self) -> bytes:
        return prometheus.generate_latest(self._registry)


class _Usage(Collector):
    """The usual `process_*` metrics, summed over this process and those that serve under it."""

    def __init__(self) -> None:
        self.processes = frozenset[int]()

    def collect(self) -> Iterator[Metric]:
        found = [each for process in self.processes - {os.getpid()} for each in _usage_of(process)]
        for family in _usage_of(os.getpid()):
            if family.name != "process_start_time_seconds":
                total = sum(each.samples[0].value for each in (family, *found) if each.name == family.name)
                if family.name == "process_cpu_seconds":  # A counter must not fall when a process dies.
                    total += os.times().children_user + os.times().children_system
                family.samples[0] = family.samples[0]._replace(value=total)
            yield family


def _usage_of(process: int) -> list[Metric]:
    return list(prometheus.ProcessCollector(pid=lambda: process, registry=None).collect())
