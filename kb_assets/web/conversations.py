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
Id = Annotated[
    str,
    Path(
        pattern=CONVERSATION_ID,
        description="You choose it. All customers share the ids, so use a UUID, never a phone number.",
    ),
]
_with_token = keyed_router(ConversationRoute)
_with_key = keyed_router()
_with_key_only = keyed_router(KeyOnlyRoute)


@_with_token.post("/conversations/{id}/turns", summary="Take a turn; the first one makes the conversation")
async def turn(id: Id, inbound: Inbound, caller: AnyCaller, channel: TheChannel) -> Result:
    """Send a customer's message or click.

    It needs a customer's key or the conversation's page token, and the first turn makes the conversation.
    Send the text `continuar` to get the opening question. `reply` is plain text, so never show it as HTML.
    Each prompt has new option ids, so an old button cannot confirm a newer form.

    `route` and the start of `reason` say how the turn was read. It is `deterministic` for an offered choice
    (`offered_choice`), a command (`command`) or an option's label or keyword (`edge_token`). It is `model`
    for an everyday wording (`guess`) and for anything else (`free_text`), even when no chat model is set. It
    is `rejected` for a choice that is not on offer (`choice_not_offered`) and after an opt-out (`opted_out`).
    A typed confirmation of a form that has changed meanwhile gets the summary again (`unseen_draft`).

    The same idempotency key with the same content gives the stored result. When `status` is `model_pending`,
    the chat model has not answered: send the same turn again until it is `done`, `cancelled` or `failed`.
    Meanwhile commands work, a click is rejected (`prompt_suspended`), and up to ten more texts wait in order
    (`queue_full` after that). The server retries after a twentieth of the turn's age, between 5 seconds and 5
    minutes. The turn fails after three unusable answers or a day.

    A staff key gets 403, and another customer's id gets 404. 409 `key_reused` means that the idempotency key
    came before with other content, or that an erasure has rewritten its turn. 409 `conversation_busy` means
    that earlier turns held the conversation for 45 seconds: nothing was stored, so send it again.
    """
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
    """Read a conversation.

    It needs a customer's key or the conversation's page token. It gives the last 200 `turns`, the prompt that
    stands `now`, and whether an opt-out has `stopped` it. A case that has left the customer's search leaves
    old replies too.

    `new_cases` follows the confirmed cases. Ask until `opening` is false to learn the `ticket`'s number.
    `news` is a sentence to send the customer, and is null once a reply has said it.
    """
    return channel.transcript(caller.client, id, caller)


@_with_key_only.post(
    "/conversations/{id}/token", summary="A token for the chat page, good for this conversation only"
)
def token(id: Id, caller: AnyCaller, channel: TheChannel, key: Credential) -> tokens.Pass:
    """Make a link to the chat page.

    It needs a customer's key. Send the user's browser to `page` in a tab of its own, since the page refuses
    to be framed.

    The token opens this conversation and nothing else, and has a rate limit of its own. It ends after a day,
    when another is made for the same conversation, or when the key is revoked or expires.
    """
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
    """List the cases that customers confirmed.

    The newest come first. A customer gets its own, and staff get all. `waiting` keeps those that nobody has
    received. `proposed` names the fields that the customer did not choose, and `whatsapp` is the sender's
    phone, for staff only.

    While a case waits, its `state` is `no_destination` (no webhook is set), `waiting` (it is queued for what
    `event` names), `failed` (see `failure` and `next_attempt_at`), `undelivered` (the webhook is off, or its
    retries have ended) or `maybe_opened` (look for the protocol in the helpdesk). Afterwards it is `opened`
    (with `ticket` and `url`), `delivered`, `taken` (by `kb chat take`), or `received` once the record of
    which has expired.

    `failure` is `source_unreachable`, `source_throttled` or `source_failed` when the helpdesk is down, busy
    or rejects the ticket, and `source_login_refused` or `source_forbidden` when the credential is wrong or
    lacks the right. `no_helpdesk` and `other_helpdesk` mean that `kb ui` lacks the helpdesk for which tickets
    were turned on. `unknown_customer` and `unknown_queue` mean that the account sees no such name.
    `ticket_refused` means that a right or a field is missing, `not_private` that other customers would see
    the ticket, and `customer_erased` that its customer has been erased.
    """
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
