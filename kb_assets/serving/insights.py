"""What a lead sees: helpfulness by week, the cases that help and that do not, and the gaps in the base."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from kb_assets.cleaning.verdict import without_markers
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


@dataclass(frozen=True)
class Insights:
    weeks: list[Week]
    most_reused: list[JudgedCase]
    least_helpful: list[JudgedCase]
    retired: list[RetiredCase]
    unanswered: list[Gap]


def gather(searcher: Searcher, days: int) -> Insights:
    service, since = searcher.kit.service, datetime.now(UTC) - timedelta(days=days)
    period = {"since": since, "zone": searcher.kit.settings.timezone.key, "limit": _LISTED}
    verdicts, retired = (service.execute(_SQL[name], period).fetchall() for name in ("by_case", "retired"))
    ids = {"ids": [row.chamado for row in verdicts + retired]}
    served = {row.chamado: row for row in searcher.reader.execute(_CASES["titles"], ids)}
    judged = [JudgedCase(*served[row.chamado], *row[1:]) for row in verdicts if row.chamado in served]
    out = {row.chamado for row in retired}
    unhelpful = (case for case in judged if case.did_not_help > case.helped and case.ticket not in out)
    return Insights(
        weeks=[Week(*row) for row in service.execute(_SQL["by_week"], period)],
        most_reused=sorted((case for case in judged if case.helped), key=lambda c: (-c.helped, c.ticket))[
            :_LISTED
        ],
        least_helpful=sorted(unhelpful, key=lambda c: (c.helped - c.did_not_help, c.ticket))[:_LISTED],
        retired=[RetiredCase(*served[row.chamado], *row[1:]) for row in retired if row.chamado in served],
        unanswered=_gaps(
            searcher, service.execute(_SQL["unanswered"], {**period, "limit": _QUESTIONS_GROUPED}).fetchall()
        ),
    )


def _gaps(searcher: Searcher, questions: list[Any]) -> list[Gap]:
    """Each question, newest first, joins the group whose first question is spelled most like it."""
    ids = {"ids": [row.aberto for row in questions]}
    still_open = {row.chamado: row[1:] for row in searcher.reader.execute(_CASES["open_texts"], ids)}
    groups: list[tuple[Grams, datetime, list[str]]] = []
    for row in questions:
        parts = still_open.get(row.aberto, (row.titulo, row.texto))
        if not (text := "\n".join(filter(None, parts))[:_COMPARED_CHARACTERS]):
            continue
        grams = gram_set(without_markers(text))
        likeness, place = max(
            ((overlap(grams, group[0]), n) for n, group in enumerate(groups)), default=(0, 0)
        )
        if likeness >= _SAME_SUBJECT:
            groups[place][2].append(text)
        else:
            groups.append((grams, row.feita_em, [text]))
    recurring = sorted((group for group in groups if len(group[2]) > 1), key=lambda group: -len(group[2]))
    # Cleaned again, since the rules and the directory may have grown since they were asked.
    return [
        Gap(
            len(texts),
            last,
            [searcher.kit.clean("", text)[1] for text in list(dict.fromkeys(texts))[:_EXAMPLES]],
        )
        for _, last, texts in recurring[:_LISTED]
    ]
