"""What surrounds every request: the headers, the count, and a failure that holds no text."""

import os
import time

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kb_assets.web import failures
from kb_assets.web.traffic import Traffic

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_METHODS = ("GET", "POST", "PUT", "DELETE")


class Envelope:
    """It is plain ASGI, since Starlette's own middleware costs each request a task and a stream."""

    def __init__(self, app: ASGIApp, traffic: Traffic) -> None:
        self._app, self._traffic = app, traffic
        self._under_way = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request, started, is_answered = Request(scope), time.perf_counter(), False

        async def answer(message: Message) -> None:
            nonlocal is_answered
            if message["type"] == "http.response.start":
                is_answered = True
                self._under_way -= 1
                self._finish(request, message, time.perf_counter() - started)
            await send(message)

        self._under_way += 1
        try:
            await self._app(scope, receive, answer)
        except Exception as error:  # Left to the server, its traceback would go to the log with its message.
            response = failures.respond(request, error)
            if not is_answered:
                await response(scope, receive, answer)
        finally:
            self._under_way -= not is_answered

    def _finish(self, request: Request, start: Message, seconds: float) -> None:
        headers = MutableHeaders(scope=start)
        headers.update(_HEADERS)
        # The labels are the route's template and a known method, so that no caller can choose one.
        route = getattr(request.scope.get("route"), "path_format", "other")
        method = request.method if request.method in _METHODS else "other"
        status: int = getattr(request.state, "counted_status", 0) or start["status"]
        if self._traffic.note_answer(os.getpid(), self._under_way, (method, route, status), seconds):
            # A kept connection stays with the process that took it, so the busier ones let theirs go.
            headers["Connection"] = "close"
