"""The conversational channel's routes, and its page."""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials

from kb_assets.conversation import new_cases, tokens
from kb_assets.conversation.channel import Channel, Result, Transcript
from kb_assets.conversation.inbound import CONVERSATION_ID, Inbound
from kb_assets.conversation.store import BUSY
from kb_assets.errors import KbError
from kb_assets.serving.keys import Caller
from kb_assets.ticket import HIGHEST_ID
from kb_assets.web.access import BEARER, AnyCaller, KeyedRoute, Pool, door_of
from kb_assets.web.failures import RESPONSES
from kb_assets.web.rendering import templates

_LONGEST_WAIT_SECONDS = 45
_FIRST_PAUSE, _LONGEST_PAUSE = 0.01, 0.25
_MOST_CASES = 200


class ConversationRoute(KeyedRoute):
    """Also takes the token of the conversation in its path. No other route knows such a token."""

    def identify(self, request: Request) -> Callable[[str], Caller | None]:
        def caller_of(key: str) -> Caller | None:
            if key.startswith(tokens.PREFIX):
                return tokens.caller_of(request.app.state.channel, request.path_params["id"], key)
            return door_of(request).caller_of(key)

        return caller_of


async def _channel(request: Request) -> Channel:
    channel: Channel = request.app.state.channel
    return channel


TheChannel = Annotated[Channel, Depends(_channel)]
Id = Annotated[str, Path(pattern=CONVERSATION_ID, description="Chosen by the caller; use a UUID.")]
_in_conversation = APIRouter(prefix="/v1", route_class=ConversationRoute, responses=RESPONSES)
_with_key = APIRouter(prefix="/v1", route_class=KeyedRoute, responses=RESPONSES)


@_in_conversation.post(
    "/conversations/{id}/turns", summary="Take a turn; the first one makes the conversation"
)
async def turn(id: Id, inbound: Inbound, caller: AnyCaller, channel: TheChannel) -> Result:
    # The wait for an earlier turn is here, where it holds no thread and no connection.
    deadline, pause, waited = time.monotonic() + _LONGEST_WAIT_SECONDS, _FIRST_PAUSE, False
    while True:
        try:
            return await run_in_threadpool(channel.take, caller.client, id, inbound, waited)
        except KbError as error:
            if error.code != BUSY or time.monotonic() > deadline:
                raise
        await asyncio.sleep(pause)
        pause, waited = min(2 * pause, _LONGEST_PAUSE), True


@_in_conversation.get("/conversations/{id}", summary="The latest turns, and the prompt that stands now")
def transcript(id: Id, caller: AnyCaller, channel: TheChannel) -> Transcript:
    return channel.transcript(caller.client, id)


@_with_key.post(
    "/conversations/{id}/token", summary="A token for the chat page, good for this conversation only"
)
def token(
    id: Id,
    caller: AnyCaller,
    channel: TheChannel,
    key: Annotated[HTTPAuthorizationCredentials, Depends(BEARER)],
) -> tokens.Pass:
    return tokens.mint(channel, caller.client, id, key.credentials)


@_with_key.get("/new-cases", summary="Cases that customers confirmed, newest first, in their own words")
def confirmed_cases(
    caller: AnyCaller,
    seats: Pool,
    waiting: bool = False,
    limit: Annotated[int, Query(ge=1, le=_MOST_CASES)] = 50,
    offset: Annotated[int, Query(ge=0, le=HIGHEST_ID)] = 0,
) -> list[new_cases.ConfirmedCase]:
    with seats.kit() as kit:
        return new_cases.cases(kit, caller.client, waiting, limit, offset)


def add_to(app: FastAPI, channel: Channel) -> None:
    app.state.channel = channel
    app.include_router(_in_conversation)
    app.include_router(_with_key)
    words = {name: command.tokens[0] for name, command in channel.graph.commands.items()}
    page = templates().get_template("chat.html").render(commands=words)

    @app.get("/chat", include_in_schema=False)
    async def chat_page() -> Response:
        return Response(page, media_type="text/html")
