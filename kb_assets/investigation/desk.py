"""Tickets from `pronto`, as the reader or under a customer's login. The login is the only filter."""

from datetime import UTC, date, datetime, timedelta

from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.investigation.reading import Reading
from kb_assets.investigation.tickets.reports import LABELS, TERM, Factors, Link, Match, Report, terms_of
from kb_assets.search.question import Question
from kb_assets.search.searcher import Searcher
from kb_assets.search.suggestions import UNCALIBRATED
from kb_assets.ticket import id_in

_SQL = queries("desk")
_COMPLAINT_CHARACTERS = 1500
_MEMORY = timedelta(days=3 * 365)  # How far back an earlier episode is looked for.
_NO_FILTER = dict.fromkeys(("ids", "after", "until", TERM, *LABELS))
_NEARLY_THE_SAME = 0.8


class BaseDesk:
    def __init__(self, searcher: Searcher, seconds: float | None = None) -> None:
        self._searcher = searcher
        self._reading = Reading(searcher.reader, seconds)
        self._zone = searcher.kit.settings.timezone

    def _reports(self, characters: int = _COMPLAINT_CHARACTERS, **filters: object) -> list[Report]:
        return [
            Report(
                row.chamado,
                row.aberto_em.astimezone(self._zone),
                row.cliente,
                row.modulo,
                row.versao,
                row.titulo,
                row.queixa or "",
                row.aberto,
                row.duplicatas,
                row.chave,
            )
            for row in self._reading.rows(
                _SQL["reports"], {**_NO_FILTER, **filters, "characters": characters}
            )
        ]

    def between(self, after: datetime, until: datetime) -> list[Report]:
        return self._reports(after=after, until=until)

    def by_id(self, tickets: list[int]) -> dict[int, Report]:
        return {report.id: report for report in self._reports(ids=tickets)} if tickets else {}

    def named(self, ticket: str) -> Report:
        """By its id or its key. Another customer's ticket and one that does not exist get the same refusal."""
        ticket = ticket.strip().removeprefix("#")
        found = self.by_id([] if (number := id_in(ticket)) is None else [number])
        if not found and ticket.isprintable():
            found = self.by_id([row.chamado for row in self._reading.rows(_SQL["by_key"], {"key": ticket})])
        if len(found) != 1:
            raise KbError("not_found", "There is no such ticket in the base. See `kb lineage TICKET`.")
        return found.popitem()[1]

    def matching(self, factors: Factors, until: datetime) -> list[Report]:
        found = self._reports(after=until - _MEMORY, until=until, characters=_COMPLAINT_CHARACTERS, **factors)
        return [report for report in found if TERM not in factors or report.has(TERM, factors[TERM])]

    def daily_totals(self, until: datetime) -> dict[date, int]:
        span = {"after": until - _MEMORY, "until": until, "zone": self._zone.key}
        return dict(self._reading.rows(_SQL["daily_totals"], span))

    def newest(self) -> datetime | None:
        """When the newest ticket was opened. One or two alone in the future have mistyped dates."""
        moments: list[datetime] = [row.aberto_em for row in self._reading.rows(_SQL["newest"])]
        tomorrow = datetime.now(UTC) + timedelta(days=1)
        for place, moment in enumerate(moments):
            third = moments[min(place + 2, len(moments) - 1)]
            if moment <= tomorrow or (third > tomorrow and moment - third <= timedelta(days=30)):
                return moment
        return None

    def links(self, tickets: list[int]) -> list[Link]:
        return [Link(*row) for row in self._reading.rows(_SQL["links"], {"ids": tickets})]

    def similar(self, ticket: Report) -> Match:
        before = None if ticket.is_open else ticket.opened_at  # Or a closed ticket would find itself.
        question = Question(title=ticket.title, text=ticket.text, before=before)
        answer = self._searcher.answer(question, ticket=ticket.id)
        cases = [each for each in answer.suggestions if each.ticket != ticket.id]
        if not cases or not cases[0].solution:
            return Match([each.ticket for each in cases], False)
        is_confident = answer.confidence == "high"
        if answer.confidence == UNCALIBRATED:
            # No band has been measured on this base, so only a case in nearly the same words will do.
            best = self.by_id([cases[0].ticket]).get(cases[0].ticket)
            words = terms_of(f"{best.title}\n{best.text}") if best else frozenset()
            is_confident = len(ticket.terms & words) >= _NEARLY_THE_SAME * max(len(ticket.terms), 1)
        return Match([each.ticket for each in cases], is_confident)
