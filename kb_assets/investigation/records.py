"""The platform's own records, from `controle` and the catalogs, as the inspector reads them."""

from datetime import datetime
from functools import cached_property

from kb_assets.db.locks import Lock
from kb_assets.db.queries import queries
from kb_assets.investigation.platform.facts import Held, Indexes, Plan, Run, Table
from kb_assets.investigation.reading import Reading
from kb_assets.settings import Settings

_SQL = queries("platform")
_STATUS = queries("status")


class BaseRecords:
    def __init__(self, reading: Reading, settings: Settings) -> None:
        self._rows, self._settings = reading.rows, settings

    @cached_property
    def runs(self) -> list[Run]:
        return [Run(*row[: len(Run._fields)]) for row in self._rows(_SQL["runs"])]

    def barred_ranges(self) -> list[str]:
        return [row.faixa for row in self._rows(queries("audit")["barred_ranges"])]

    def held(self, id_range: str | None, since: datetime | None) -> list[Held]:
        return [Held(*row) for row in self._rows(_SQL["held"], {"range": id_range, "since": since})]

    def quarantine(self) -> dict[str, int]:
        return dict(self._rows(_STATUS["quarantine_by_reason"]))

    def hours_overdue(self) -> dict[str, float]:
        rows = self._rows(_STATUS["hours_behind"])
        hours = {"behind": rows[0].hours_behind, "reconciled": rows[0].hours_since_reconciled} if rows else {}
        return {name: value for name, value in hours.items() if value > self._settings.freshness_hours}

    def fresh_at(self) -> datetime:
        moment: datetime = self._rows(_SQL["fresh_at"])[0].moment
        return moment

    def is_loading(self) -> bool:
        return bool(
            self._rows(queries("locks")["is_held"], {"locks": [int(Lock.LOAD), int(Lock.BASE)]})[0].held
        )

    def tables(self) -> list[Table]:
        return [Table(*row) for row in self._rows(_SQL["tables"])]

    def indexes(self) -> Indexes:
        return Indexes(*self._rows(_SQL["indexes"])[0])

    def plan(self) -> Plan | None:
        return next((Plan(*row) for row in self._rows(_SQL["plan"])), None)
