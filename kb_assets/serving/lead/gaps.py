"""The gaps in the base: questions that recur, in whatever words, and that it does not answer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from kb_assets.db.queries import queries
from kb_assets.errors import KbError
from kb_assets.models.embedders import ModelRow
from kb_assets.models.spec import PRETRAINED
from kb_assets.search.question import Question
from kb_assets.search.same_question import same_questions
from kb_assets.search.searcher import Searcher
from kb_assets.search.shown.suggestions import tickets_of

_SQL = queries("problems")
_MODELS = queries("search")["models"]
_QUESTIONS_GROUPED = 500
_CHARACTERS = 2000
_LISTED = 20
_GROUPS_SEARCHED = 40
_EXAMPLES = 3


@dataclass(frozen=True)
class WaitingTicket:
    ticket: int
    key: str | None


@dataclass(frozen=True)
class Gap:
    questions: int
    askers: int  # The keys that typed them, and the open tickets.
    last_asked_at: datetime
    examples: list[str]  # The most typical comes first.
    open_tickets: list[WaitingTicket]


class _Asked(NamedTuple):
    asked_at: datetime
    ticket: int | None
    asker: str | None
    text: str
    refused: list[int]  # The cases that were suggested, when none helped.
    key: str | None = None


def find_gaps(searcher: Searcher, days: int) -> list[Gap]:
    asked = list(_unanswered(searcher, datetime.now(UTC) - timedelta(days=days)))
    models = searcher.reader.all(ModelRow, _MODELS, {"models": None})
    by_meaning = any(model.especificacao == PRETRAINED for model in models)
    places = same_questions(
        [each.text for each in asked], searcher.cleaner.language, searcher.settings, by_meaning
    )
    groups = [[asked[place] for place in group] for group in places if len(group) > 1]
    groups.sort(key=lambda group: (-_askers(group), -len(group)))
    gaps = (_gap(searcher, group) for group in groups[:_GROUPS_SEARCHED])
    return list(islice(filter(None, gaps), _LISTED))


def _unanswered(searcher: Searcher, since: datetime) -> Iterator[_Asked]:
    """An open ticket's text is read where it now stands, so one that was closed or withdrawn has none."""
    limits = {"since": since, "limit": _QUESTIONS_GROUPED, "characters": _CHARACTERS}
    asked = searcher.service.all(_Asked, _SQL["unanswered"], limits)
    tickets = {**limits, "ids": [each.ticket for each in asked]}
    rows = searcher.reader.all(tuple[int, str | None, str], _SQL["open_tickets"], tickets)
    still_open = {ticket: (key, text) for ticket, key, text in rows}
    for each in asked:
        key, text = (None, each.text) if each.ticket is None else still_open.get(each.ticket, (None, ""))
        if text:
            yield each._replace(key=key, text=text)


def _askers(group: list[_Asked]) -> int:
    return len({(each.ticket, each.asker) for each in group})


def _gap(searcher: Searcher, group: list[_Asked]) -> Gap | None:
    examples = list(islice(_cleaned(searcher, group), _EXAMPLES))
    refused = {ticket for each in group for ticket in each.refused}
    if not examples or _is_answered(searcher, examples[0], refused):
        return None
    return Gap(
        questions=len(group),
        askers=_askers(group),
        last_asked_at=max(each.asked_at for each in group),
        examples=[each.text for each in examples],
        open_tickets=[WaitingTicket(each.ticket, each.key) for each in group if each.ticket is not None],
    )


def _cleaned(searcher: Searcher, group: list[_Asked]) -> Iterator[_Asked]:
    """Clean each wording again, since the rules and the directory may have grown since it was asked."""
    for each in {each.text: each for each in group}.values():
        with suppress(KbError):  # What cannot be cleaned is not shown.
            if text := searcher.cleaner.clean("", each.text)[1]:
                yield each._replace(text=text)


def _is_answered(searcher: Searcher, asked: _Asked, refused: set[int]) -> bool:
    """Search the whole base as it is now: it may have grown, and the asker may have seen only a part of it."""
    answer = searcher.answer(Question(text=asked.text), ticket=asked.ticket)
    best = tickets_of(answer.suggestions[:1])
    return bool(answer.articles) or (bool(best) and answer.confidence != "low" and refused.isdisjoint(best))
