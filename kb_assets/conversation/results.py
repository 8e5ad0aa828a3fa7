"""What a customer is shown of turns. The cases that a reply quotes are read anew each time."""

from pydantic import BaseModel

from kb_assets.conversation import solved
from kb_assets.conversation.core import prompts
from kb_assets.conversation.core.graph import Graph
from kb_assets.conversation.core.state import Paragraphs, Route, State, Status, protocol_of
from kb_assets.conversation.store import CaseState, Turn
from kb_assets.db import activity
from kb_assets.serving.pool import SearcherPool


class Choice(BaseModel):
    id: str
    label: str


class Prompt(BaseModel):
    status: Status
    reply: str
    options: list[Choice]


class Result(Prompt):
    route: Route
    reason: str


class Exchange(Result):
    said: str


class CaseNews(BaseModel):
    protocol: str
    ticket: str | None  # Its number or key in the helpdesk.
    opening: bool  # The number is still to come.
    news: str | None  # What the customer is to be told, until a reply has said it.


class Transcript(BaseModel):
    turns: list[Exchange]
    now: Prompt
    new_cases: list[CaseNews]
    stopped: bool  # The customer has opted out.


class Presenter:
    def __init__(self, searchers: SearcherPool, graph: Graph) -> None:
        self._searchers = searchers
        self._graph = graph

    def result(self, client: str, turn: Turn, reader: activity.Actor | None) -> Result:
        return self._result(turn, self._cases(client, turn.reply, reader))

    def transcript(
        self,
        client: str,
        state: State,
        turns: list[Turn],
        waiting: int,
        confirmed: list[CaseState],
        reader: activity.Actor | None,
    ) -> Transcript:
        now = prompts.say(self._graph, state, waiting=waiting)
        replies = [*now.reply, *(each for turn in turns for each in turn.reply)]
        cases = self._cases(client, replies, reader, polled=True)
        return Transcript(
            turns=[
                Exchange(said=solved.neutral(turn.text), **dict(self._result(turn, cases))) for turn in turns
            ],
            now=Prompt(
                status=Status.PENDING if waiting else Status.DONE,
                reply=solved.shown(now.reply, cases, self._graph.notices.case_gone),
                options=now.options,
            ),
            new_cases=[
                CaseNews(
                    protocol=protocol_of(case.id),
                    ticket=case.number,
                    opening=case.is_opening,
                    news=prompts.news_of(self._graph, case.id, case.number) if case.is_untold else None,
                )
                for case in confirmed
            ],
            stopped=state.stopped,
        )

    def _cases(
        self, client: str, reply: Paragraphs, reader: activity.Actor | None, polled: bool = False
    ) -> solved.Quoted:
        if all(isinstance(each, str) for each in reply):
            return {}
        with self._searchers.as_customer(client) as searcher:
            texts = solved.quoted_texts(searcher, client, reply)
            if reader:
                cases = (each for each in texts if isinstance(each, int))
                activity.record_reading(searcher.service, reader, "chat.offer", cases, polled=polled)
        return texts

    def _result(self, turn: Turn, cases: solved.Quoted) -> Result:
        reply = solved.shown(turn.reply, cases, self._graph.notices.case_gone)
        return Result.model_validate({**turn._asdict(), "reply": reply})
