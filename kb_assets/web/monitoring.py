"""`/health` and `/metrics`. Both are coroutines, so that they answer while every worker thread is busy."""

import asyncio
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import prometheus_client as prometheus
import psycopg
from fastapi import APIRouter, Request, Response
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from kb_assets.db import schema
from kb_assets.db.database import Database
from kb_assets.db.locks import Lock
from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.web import failures
from kb_assets.web.probe import Probe
from kb_assets.web.traffic import Traffic

HEALTH_KEPT_SECONDS = 1.0
FIGURES_KEPT_SECONDS = 5.0
_SQL = queries("monitoring")
_OF_EVENTS = ("kind", "receiver")
# Each gauge's description, then its labels. The values of most come from the view `servico.medida`.
GAUGES: dict[str, tuple[str, ...]] = {
    "kb_database_up": ("1 if /health answers 200.",),
    "kb_figures_up": ("1 if the base's figures could be read. Otherwise they are left out.",),
    "kb_daemon_seen_age_seconds": (
        "Time since Dagster's daemon last ran the checks. Absent if it never has.",
    ),
    "kb_has_source": ("1 if the base follows a source. The demo does not, so it has no source ages.",),
    "kb_source_read_age_seconds": ("Time since the source was read, or seen to be unchanged.",),
    "kb_source_whole_read_age_seconds": ("Time since all of the source was read.",),
    "kb_base_behind_seconds": ("Time since search last matched the source. It stays low on a quiet desk.",),
    "kb_freshness_limit_seconds": ("The server's KB_FRESHNESS_HOURS, in seconds.",),
    "kb_check_failing": (
        "The number of partitions on which a check, monitor or step fails, as of the daemon's last look or the "
        "last load. It is 0 on a pass. A killed run shows only as staleness.",
        "check",
        "kind",
        "level",
    ),
    "kb_backup_restored_age_seconds": (
        "The age of the newest backup that its check restored. Absent until there is one.",
    ),
    "kb_searchable_tickets": ("Tickets that search can find.",),
    "kb_held_tickets": ("Closed and open tickets that are held out of search.",),
    "kb_held_tickets_by_reason": (
        "Held tickets, by the leak audit's detector or as `reported`. A ticket counts under each of its reasons.",
        "reason",
    ),
    "kb_held_oldest_age_seconds": ("How long the oldest held ticket has waited.", "reason"),
    "kb_outbox_waiting": (
        "Events that their receiver (webhook, helpdesk or none) has not taken.",
        *_OF_EVENTS,
    ),
    "kb_outbox_given_up": ("Waiting events whose retries have ended.", *_OF_EVENTS),
    "kb_outbox_oldest_age_seconds": ("The age of the oldest event that is still to be tried.", *_OF_EVENTS),
    "kb_webhook_disabled": ("1 if the webhook answered 410 and is off.",),
    "kb_whatsapp_waiting": ("WhatsApp replies that wait for the sender.",),
    "kb_whatsapp_oldest_age_seconds": ("The age of the oldest WhatsApp reply that waits.",),
    "kb_chat_alerts": ("Emergencies and requests for a person that nobody has attended.", "kind"),
    "kb_chat_alerts_oldest_age_seconds": ("How long the oldest unattended chat alert has waited.", "kind"),
    "kb_questions_last_day": (
        "Questions in the last 24 hours. A message that states no problem is not one.",
    ),
    "kb_questions_answered_ratio": (
        "The share of the last 24 hours' questions that got a case or an article. Absent if there were none.",
    ),
}

router = APIRouter()


class Figure(NamedTuple):
    nome: str
    rotulos: list[str]
    valor: float


class Monitoring:
    def __init__(self, database: Database, traffic: Traffic) -> None:
        self.health = Probe(database, _check_health, HEALTH_KEPT_SECONDS)
        self.figures = Probe(database, _read_figures, FIGURES_KEPT_SECONDS)
        self.freshness_seconds = database.settings.freshness_hours * 3600
        self.traffic = traffic

    def close(self) -> None:
        self.health.close()
        self.figures.close()


@router.get("/health", summary="Whether the database answers", responses={503: {"model": failures.Failure}})
async def health(request: Request) -> dict[str, str]:
    """Say whether the database answers.

    It needs no key, and waits for no search, so it does not say that a search would be quick or succeed. An
    answer is kept for a second.

    A failure is 503, within three seconds. `database_unreachable` and `database_failed` mean that the
    database is down or refuses the login, and `database_hung` that it has not answered. `schema_changing`
    means that a restore or an upgrade is running. `schema_changed` means that a restore has not finished, or
    that another release has upgraded the base and `kb serve` needs a restart.
    """
    if failure := await request.app.state.monitoring.health.answer():
        raise KbError(failure.code, failure.message)  # Raising the shared one would grow its traceback.
    return {"status": "ok"}


@router.get("/metrics", summary="Prometheus metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    """Give the metrics for Prometheus.

    It needs no key. The base's figures are read at most every five seconds, and are left out while the
    database is away. Each metric's help line says what it holds.
    """
    own: Monitoring = request.app.state.monitoring
    failure, read = await asyncio.gather(own.health.answer(), own.figures.answer())
    if isinstance(read, KbError) and not failure:
        failures.report(read)
    figures = [] if failure or isinstance(read, KbError) else read
    gauges = _Gauges(
        [
            Figure("kb_database_up", [], not failure),
            Figure("kb_figures_up", [], bool(figures)),
            Figure("kb_freshness_limit_seconds", [], own.freshness_seconds),
            *figures,
        ]
    )
    body = own.traffic.metrics() + prometheus.generate_latest(gauges)
    return Response(body, media_type=prometheus.CONTENT_TYPE_PLAIN_0_0_4)


def _check_health(service: Connection) -> None:
    try:
        service.execute(_SQL["await_the_schema"], {"lock": int(Lock.SCHEMA)})
    except psycopg.errors.LockNotAvailable:
        raise KbError(
            "schema_changing", "The base is being restored or upgraded. Wait for that to end."
        ) from None
    if not schema.is_current(service):
        raise schema.changed()


def _read_figures(service: Connection) -> list[Figure]:
    return service.all(Figure, _SQL["figures"])


class _Gauges(Collector):
    def __init__(self, figures: Iterable[Figure]) -> None:
        self._families = {
            name: GaugeMetricFamily(name, description, labels=labels)
            for name, (description, *labels) in GAUGES.items()
        }
        for name, labels, value in figures:
            self._families[name].add_metric(labels, value)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        return iter(self._families.values())
