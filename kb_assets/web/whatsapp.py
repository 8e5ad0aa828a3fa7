"""The webhook that Meta calls. Its signature takes the place of a key."""

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from kb_assets.conversation.channel import Channel
from kb_assets.conversation.whatsapp.reception import Reception
from kb_assets.settings import Settings
from kb_assets.web.access import bounded_body
from kb_assets.web.background import Job

MAX_DELIVERY_BYTES = 3 * 1024 * 1024
_POLL_SECONDS = 0.5  # A delivery wakes the job. This is for late replies, and for what another server left.


def add_to(app: FastAPI, channel: Channel, settings: Settings) -> Reception | None:
    """Add the routes and their job if the channel is on, and give what is to be closed with the application."""
    secret, token = settings.whatsapp_app_secret, settings.whatsapp_verify_token
    if not secret:
        return None
    verify_token = token.get_secret_value() if token else None
    reception = Reception(
        channel, secret.get_secret_value(), verify_token, app.state.searchers.sizes.whatsapp
    )
    job = Job("whatsapp", _POLL_SECONDS, reception.dispatch)
    app.state.jobs.append(job)

    @app.get("/whatsapp", include_in_schema=False)
    async def handshake(request: Request) -> Response:
        """Answer Meta's check of the WhatsApp webhook.

        A wrong verify token gets 403. Without KB_WHATSAPP_APP_SECRET the route does not exist.
        """
        asked = request.query_params
        reception.verify(asked.get("hub.mode", ""), asked.get("hub.verify_token", ""))
        return PlainTextResponse(asked.get("hub.challenge", ""))

    @app.post("/whatsapp", include_in_schema=False)
    async def delivery(request: Request) -> Response:
        """Receive WhatsApp messages from Meta.

        Meta's signature takes the place of a key. The answer is 200 once the messages are stored, and also
        for a repeat or for what the channel does not read. A wrong signature gets 403, a body over 3 MiB 413,
        and one that is not JSON 422. While the database is away the answer is 503, and Meta repeats the
        delivery.
        """
        body = await bounded_body(request, MAX_DELIVERY_BYTES)
        await run_in_threadpool(reception.receive, body, request.headers.get("X-Hub-Signature-256", ""))
        app.state.wake(job.name)
        return Response()

    return reception
