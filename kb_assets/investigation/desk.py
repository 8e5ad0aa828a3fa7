"""Tickets from `pronto`, as the reader or under a customer's login. The login is the only filter."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.investigation.read_only import ReadOnly
from kb_assets.investigation.tickets.reports import LABELS, TERM, Factors, Match, Report, terms_of
from kb_assets.search.question import Question
from kb_assets.search.searcher import Searcher
from kb_assets.ticket import id_for

_SQL = queries("desk")
_MEMORY = timedelta(days=3 * 365)  # How far back an earlier episode is looked for.
_COMPLAINT_CHARACTERS = 1500
_DEFAULTS = {"characters": _COMPLAINT_CHARACTERS, **dict.fromkeys(("ids", "after", "until", TERM, *LABELS))}
_NEARLY_THE_SAME = 0.8


class BaseDesk:
    def __init__(self, searcher: Searcher, seconds: float | None = None) -> None:
        self._searcher = searcher
        self._all = ReadOnly(searcher.reader, seconds).all
        self._zone = searcher.settings.timezone

    def _reports(self, **filters: object) -> list[Report]:
        found = self._all(Report, _SQL["reports"], {**_DEFAULTS, **filters})
        return [replace(report, opened_at=report.opened_at.astimezone(self._zone)) for report in found]

    def _with_reporters(self, reports: list[Report]) -> list[Report]:
        known = dict(self._all(tuple[int, int], _SQL["reporters"], {"ids": [each.id for each in reports]}))
        return [replace(each, reporter=known.get(each.id)) for each in reports]

    def between(self, after: datetime, until: datetime) -> list[Report]:
        return self._with_reporters(self._reports(after=after, until=until))

    def by_id(self, tickets: list[int]) -> dict[int, Report]:
        return {report.id: report for report in self._reports(ids=tickets)} if tickets else {}

    def named(self, ticket: str) -> Report:
        """Find a ticket by its id or its key. Another customer's gets the same refusal as a missing one."""
        name, found = ticket.strip().removeprefix("#"), {}
        if name.isprintable():
            found = self.by_id([id_for(name)]) or self.by_id(self._all(int, _SQL["by_key"], {"key": name}))
        if len(found) != 1:
            raise KbError("not_found", "There is no such ticket in the base. See `kb lineage TICKET`.")
        return found.popitem()[1]

    def matching(self, factors: Factors, until: datetime) -> list[Report]:
        found = self._with_reporters(self._reports(after=until - _MEMORY, until=until, **factors))
        return [report for report in found if TERM not in factors or report.has(TERM, factors[TERM])]

    def daily_totals(self, until: datetime) -> dict[date, int]:
        span = {"after": until - _MEMORY, "until": until, "zone": self._zone.key}
        return dict(self._all(tuple[date, int], _SQL["daily_totals"], span))

    def newest(self) -> datetime | None:
        """Tell when the newest ticket was opened. One or two alone in the future are taken for typing mistakes."""
        moments = self._all(datetime, _SQL["newest"])
        tomorrow = datetime.now(UTC) + timedelta(days=1)
        for place, moment in enumerate(moments):
            third = moments[min(place + 2, len(moments) - 1)]
            if moment <= tomorrow or (third > tomorrow and moment - third <= timedelta(days=30)):
                return moment
        return None

    def links(self, tickets: list[int]) -> list[tuple[int, int]]:
        return self._all(tuple[int, int], _SQL["links"], {"ids": tickets})

    def similar(self, ticket: Report) -> Match:
        before = None if ticket.is_open else ticket.opened_at  # A closed ticket must not find itself.
        question = Question(title=ticket.title, text=ticket.text, before=before)
        answer = self._searcher.answer(question, ticket=ticket.id)
        cases = [each for each in answer.suggestions if each.ticket != ticket.id]
        if not cases or not cases[0].solution:
            return Match([each.ticket for each in cases], False)
        is_confident = answer.confidence == "high"
        if answer.hit_rate is None:
            # A match ends the investigation, so without a measured band only nearly the same words will do.
            best = self.by_id([cases[0].ticket]).get(cases[0].ticket)
            words = terms_of(f"{best.title}\n{best.text}") if best else frozenset()
            is_confident = len(ticket.terms & words) >= _NEARLY_THE_SAME * max(len(ticket.terms), 1)
        return Match([each.ticket for each in cases], is_confident)
