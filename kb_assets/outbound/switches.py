"""The two switches by which the operator allows writing to a helpdesk. Both are off in a new base.

They are rows, so that a stop holds for every process. Each keeps its moment, so that the backlog stays out.
"""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from kb_assets.db import activity
from kb_assets.db.queries import Connection, queries

_SQL = queries("switches")


class Switch(NamedTuple):
    destino: str  # The helpdesk that it was turned on for, without its login.
    desde: datetime
    fila: str | None
    parada: str | None  # Why it stopped by itself.


class Writing(StrEnum):
    NOTES = "notes"
    TICKETS = "tickets"

    def switch(self, connection: Connection) -> Switch | None:
        return connection.first(Switch, _SQL["read"], {"kind": self.value})

    def if_on(self, connection: Connection) -> Switch | None:
        return switch if (switch := self.switch(connection)) and not switch.parada else None

    def turn_on(self, job: Connection, destination: str, queue: str | None = None) -> None:
        with job.transaction():
            job.execute(_SQL["turn_on"], {"kind": self.value, "destination": destination, "queue": queue})
            activity.record(job, activity.operator(), f"{self}.on")

    def turn_off(self, job: Connection) -> None:
        with job.transaction():
            if job.execute(_SQL["turn_off"], {"kind": self.value}).rowcount:
                activity.record(job, activity.operator(), f"{self}.off")

    def stop(self, job: Connection, reason: str) -> None:
        with job.transaction():
            if job.execute(_SQL["stop"], {"kind": self.value, "reason": reason}).rowcount:
                activity.record(job, activity.PIPELINE, f"{self}.stop")
