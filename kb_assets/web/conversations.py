"""The conversational channel's routes, and its page."""

import asyncio
import json
import time
from typing import Annotated, cast

from fastapi import Depends, FastAPI, Path, Query, Request
from fastapi.concurrency import run_in_threadpool

from kb_assets.conversation import new_cases, resuming, tokens
from kb_assets.conversation.channel import Channel
from kb_assets.conversation.inbound import CONVERSATION_ID, Inbound
from kb_assets.conversation.results import Result, Transcript
from kb_assets.conversation.store import BUSY
from kb_assets.errors import KbError
from kb_assets.serving.keys import Caller
from kb_assets.web.access import (
    AnyCaller,
    Credential,
    KeyOnlyRoute,
    Offset,
    Searchers,
    keeps_to_a_limit,
    keyed_router,
)
from kb_assets.web.background import Job
from kb_assets.web.pages import serve_fixed
from kb_assets.web.rendering import templates

_LONGEST_WAIT_SECONDS = 45
_PROTOCOL = r"^ *(?:[0-9A-Fa-f]{4}-?){3} *$"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25
_MOST_CASES = 200
_EXPIRING_SECONDS = 3600
_RESUMERS, _RESUMING_SECONDS = 3, 2  # There are several, so that one slow reading does not hold up the rest.


class ConversationRoute(KeyOnlyRoute):
    """A route that also accepts the page token of the conversation in its path. No other route does."""

    def identify(self, request: Request, key: str) -> Caller | None:
        if key.startswith(tokens.PREFIX):
            return tokens.caller_of(request.app.state.channel, request.path_params["id"], key)
        return super().identify(request, key)


async def _channel(request: Request) -> Channel:
    return cast(Channel, request.app.state.channel)


TheChannel = Annotated[Channel, Depends(_channel)]
Id = Annotated[str, Path(pattern=CONVERSATION_ID, description="Chosen by the caller; use a UUID.")]
_with_token = keyed_router(ConversationRoute)
_with_key = keyed_router()
_with_key_only = keyed_router(KeyOnlyRoute)


@_with_token.post("/conversations/{id}/turns", summary="Take a turn; the first one makes the conversation")
async def turn(id: Id, inbound: Inbound, caller: AnyCaller, channel: TheChannel) -> Result:
    # The wait for an earlier turn is here, where it holds no thread and no connection.
    deadline, pause, waited = time.monotonic() + _LONGEST_WAIT_SECONDS, _FIRST_PAUSE, False
    while True:
        try:
            return await run_in_threadpool(channel.take, caller.client, id, inbound, waited, caller)
        except KbError as error:
            if error.code != BUSY or time.monotonic() > deadline:
                raise
        await asyncio.sleep(pause)
        pause, waited = min(2 * pause, _LONGEST_PAUSE), True


@_with_token.get("/conversations/{id}", summary="The latest turns, and the prompt that stands now")
def transcript(id: Id, caller: AnyCaller, channel: TheChannel) -> Transcript:
    return channel.transcript(caller.client, id, caller)


@_with_key_only.post(
    "/conversations/{id}/token", summary="A token for the chat page, good for this conversation only"
)
def token(id: Id, caller: AnyCaller, channel: TheChannel, key: Credential) -> tokens.Pass:
    return tokens.mint(channel, caller.client, id, key)


@_with_key.get("/new-cases", summary="Cases that customers confirmed, newest first, in their own words")
@keeps_to_a_limit
def confirmed_cases(
    request: Request,
    caller: AnyCaller,
    searchers: Searchers,
    waiting: bool = False,
    limit: Annotated[int, Query(ge=1, le=_MOST_CASES)] = 50,
    offset: Offset = 0,
    protocol: Annotated[str | None, Query(pattern=_PROTOCOL, description="Only this case.")] = None,
) -> list[new_cases.ConfirmedCase]:
    with searchers.searcher(caller) as searcher:
        has_webhook = request.app.state.has_webhook
        found = new_cases.cases(
            searcher.cleaner,
            caller.client,
            waiting,
            limit,
            offset,
            protocol,
            has_webhook=has_webhook,
            service=searcher.service,
        )
        new_cases.log_reading(searcher.service, caller, found)
    return found


def add_to(app: FastAPI, channel: Channel) -> None:
    app.state.channel = channel
    for _ in range(_RESUMERS):
        app.state.jobs.append(Job("resuming", _RESUMING_SECONDS, lambda: resuming.resume_on(channel)))
    app.state.jobs.append(Job("expiring", _EXPIRING_SECONDS, channel.expire))
    app.include_router(_with_token)
    app.include_router(_with_key_only)
    app.include_router(_with_key)
    # The page of new cases shows a form in the words that its customer read.
    form = {
        name: {"label": field.label, "options": {each.value: each.label for each in field.options}}
        for name, field in channel.graph.fields.items()
    }
    serve_fixed(app, "/static/form.js", f"export default {json.dumps(form)};\n", "text/javascript")
    words = {name: command.tokens[0] for name, command in channel.graph.commands.items()}
    serve_fixed(app, "/chat", templates().get_template("chat.html").render(commands=words), "text/html")
