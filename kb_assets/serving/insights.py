"""What a lead sees: helpfulness by week, the cases that help and that do not, and the gaps in the base."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.db.queries import queries
from kb_assets.search.likeness import Grams, gram_set, overlap
from kb_assets.search.searcher import Searcher

_SQL = queries("feedback")
_CASES = queries("cases")
_LISTED = 20
_QUESTIONS_GROUPED = 500
_COMPARED_CHARACTERS = 300
_SAME_SUBJECT = 0.35
_EXAMPLES = 3


@dataclass(frozen=True)
class Week:
    week: date
    questions: int
    nothing_similar: int
    judged: int
    helped: int  # Judged questions for which some suggestion helped.
    weaker_helped: int  # Questions for which a weaker case helped: a sign that too few cases pass.


@dataclass(frozen=True)
class JudgedCase:
    ticket: int
    key: str | None
    title: str
    helped: int
    did_not_help: int


@dataclass(frozen=True)
class RetiredCase:
    ticket: int
    key: str | None
    title: str
    by: str
    since: datetime


@dataclass(frozen=True)
class Gap:
    questions: int
    last_asked_at: datetime
    examples: list[str]
    open_tickets: list[int]  # Those whose text is among the examples.


@dataclass(frozen=True)
class Notes:
    posted: int
    used: int  # Those of which an agent then cited or linked a case.


@dataclass(frozen=True)
class Insights:
    weeks: list[Week]
    most_reused: list[JudgedCase]
    least_helpful: list[JudgedCase]
    retired: list[RetiredCase]
    unanswered: list[Gap]
    notes: Notes

    @property
    def quoted(self) -> list[int]:
        judged = [case.ticket for case in (*self.most_reused, *self.least_helpful)]
        asked = [ticket for gap in self.unanswered for ticket in gap.open_tickets]
        return [*judged, *(case.ticket for case in self.retired), *asked]


def gather(searcher: Searcher, days: int) -> Insights:
    service, since = searcher.service, datetime.now(UTC) - timedelta(days=days)
    period = {"since": since, "zone": searcher.settings.timezone.key, "limit": _LISTED}
    verdicts = service.all(tuple[int, int, int], _SQL["by_case"], period)
    retired = {n: (by, at) for n, by, at in service.all(tuple[int, str, datetime], _SQL["retired"])}
    ids = {"ids": [*retired, *(ticket for ticket, _, _ in verdicts)]}
    served = {row[0]: row for row in searcher.reader.all(tuple[int, str | None, str], _CASES["titles"], ids)}
    judged = [JudgedCase(*served[ticket], yes, no) for ticket, yes, no in verdicts if ticket in served]
    helpful = (case for case in judged if case.helped)
    unhelpful = (case for case in judged if case.did_not_help > case.helped and case.ticket not in retired)
    return Insights(
        weeks=service.all(Week, _SQL["by_week"], period),
        most_reused=sorted(helpful, key=lambda c: (-c.helped, c.ticket))[:_LISTED],
        least_helpful=sorted(unhelpful, key=lambda c: (c.helped - c.did_not_help, c.ticket))[:_LISTED],
        retired=[RetiredCase(*served[ticket], *retired[ticket]) for ticket in retired if ticket in served],
        unanswered=_gaps(searcher, since),
        notes=service.one(Notes, queries("notes")["use"], period),
    )


def _gaps(searcher: Searcher, since: datetime) -> list[Gap]:
    """Group the unanswered questions. Each, newest first, joins the group whose first is spelled most like it."""
    period = {"since": since, "limit": _QUESTIONS_GROUPED}
    questions = searcher.service.all(tuple[datetime, int | None, str], _SQL["unanswered"], period)
    ids = {"ids": [ticket for _, ticket, _ in questions]}
    still_open = dict(searcher.reader.all(tuple[int | None, str], _CASES["open_texts"], ids))
    groups: list[tuple[Grams, datetime, list[str]]] = []
    for asked_at, ticket, stored in questions:
        if not (text := still_open.get(ticket, stored)[:_COMPARED_CHARACTERS]):
            continue
        grams = gram_set(without_markers(text))
        nearest = max(reversed(groups), key=lambda group: overlap(grams, group[0]), default=None)
        if nearest and overlap(grams, nearest[0]) >= _SAME_SUBJECT:
            nearest[2].append(text)
        else:
            groups.append((grams, asked_at, [text]))
    recurring = sorted((group for group in groups if len(group[2]) > 1), key=lambda group: -len(group[2]))
    return [_gap(searcher, last, texts, still_open) for _, last, texts in recurring[:_LISTED]]


def _gap(searcher: Searcher, last: datetime, texts: list[str], still_open: dict[int | None, str]) -> Gap:
    """Clean a few questions again, since the rules and the directory may have grown since they were asked."""
    examples = list(dict.fromkeys(texts))[:_EXAMPLES]
    quoted = [
        n for n, text in still_open.items() if n is not None and text[:_COMPARED_CHARACTERS] in examples
    ]
    return Gap(len(texts), last, [searcher.cleaner.clean("", text)[1] for text in examples], quoted)
