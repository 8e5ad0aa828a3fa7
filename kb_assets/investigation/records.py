"""The platform's own records, from `controle` and the catalogs, as the inspector reads them."""

from datetime import datetime
from functools import cached_property

from kb_assets.db.locks import Lock
from kb_assets.db.queries import queries
from kb_assets.investigation.platform.facts import Held, Indexes, Plan, Run, Table
from kb_assets.investigation.read_only import ReadOnly
from kb_assets.settings import Settings

_SQL = queries("platform")
_STATUS = queries("status")


class BaseRecords:
    def __init__(self, inspector: ReadOnly, settings: Settings) -> None:
        self._all, self._settings = inspector.all, settings

    @cached_property
    def runs(self) -> list[Run]:
        return self._all(Run, _SQL["runs"])

    def barred_ranges(self) -> list[str]:
        return self._all(str, queries("audit")["barred_ranges"])

    def held(self, id_range: str | None, since: datetime | None) -> list[Held]:
        return self._all(Held, _SQL["held"], {"range": id_range, "since": since})

    def quarantine(self) -> dict[str, int]:
        return dict(self._all(tuple[str, int], _STATUS["quarantine_by_reason"]))

    def hours_overdue(self) -> dict[str, float]:
        row = next(iter(self._all(dict[str, float], _STATUS["hours_behind"])), None)
        hours = {"behind": row["hours_behind"], "reconciled": row["hours_since_reconciled"]} if row else {}
        return {name: value for name, value in hours.items() if value > self._settings.freshness_hours}

    def fresh_at(self) -> datetime:
        return self._all(datetime, _SQL["fresh_at"])[0]

    def is_loading(self) -> bool:
        return self._all(bool, queries("locks")["is_held"], {"locks": [int(Lock.LOAD), int(Lock.BASE)]})[0]

    def tables(self) -> list[Table]:
        return self._all(Table, _SQL["tables"])

    def indexes(self) -> Indexes:
        return self._all(Indexes, _SQL["indexes"])[0]

    def plan(self) -> Plan | None:
        return next(iter(self._all(Plan, _SQL["plan"])), None)
