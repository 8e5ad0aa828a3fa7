"""The routes for the data-protection report, which the job writes."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from kb_assets.db import requests
from kb_assets.db.queries import Connection, queries
from kb_assets.privacy.report_page import as_document
from kb_assets.web.access import AnyCaller, Searchers, officer_router

router = officer_router()
_SQL = queries("report")


@dataclass(frozen=True)
class Report:
    generated_at: datetime
    body: str  # HTML, with no style or script.
    document: str  # The same as a file of its own, which is what `kb report` writes.


@dataclass(frozen=True)
class LatestReport:
    report: Report | None
    waiting: requests.Request | None


@router.get("/report", summary="The latest report, and the request for a newer one")
def latest(searchers: Searchers) -> LatestReport:
    """Read the latest data-protection report.

    `report` has its HTML `body`, and the whole `document` that `kb report` would write. `waiting` is the
    request for a newer one. Either may be null. Only the latest report is stored, and an erasure discards it.
    """
    with searchers.session() as session:
        # In this order, a report that is finished meanwhile is not missed.
        waiting = _waiting(session.service)
        stored = session.service.first(tuple[datetime, str], _SQL["stored"])
    return LatestReport(Report(*stored, as_document(stored[1])) if stored else None, waiting)


@router.post("/report", status_code=202, summary="Ask for a new report, unless one has been asked for")
def ask(caller: AnyCaller, searchers: Searchers) -> requests.Request:
    """Ask for a new data-protection report.

    The pipeline writes it. If a request already waits, that one is given.
    """
    with searchers.session() as session:
        return _waiting(session.service) or requests.submit(session.service, caller, "report")


def _waiting(service: Connection) -> requests.Request | None:
    request = service.first(UUID, _SQL["waiting"])
    return requests.read(service, request) if request else None
