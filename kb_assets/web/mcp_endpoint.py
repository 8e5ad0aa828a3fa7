"""Serves MCP at /mcp. It is a keyed route like any other, which hands the admitted request to the SDK."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import CallToolResult, InputRequiredResult, TextContent
from pydantic import ValidationError
from starlette.types import Receive, Scope, Send

from kb_assets.errors import KbError, without_text
from kb_assets.web import failures
from kb_assets.web.access import KeyOnlyRoute
from kb_assets.web.mcp_tools import INSTRUCTIONS, TOOLS

router = APIRouter(route_class=KeyOnlyRoute, include_in_schema=False)
# A proxy may give the server any name, and a page that rebinds one has no key. No browser's origin is listed.
_ANY_HOST_NO_BROWSER = TransportSecuritySettings(validate_host=False)


class _WithoutText(logging.Handler):
    """Reports the SDK's errors by class and place, since its messages and tracebacks may quote a request."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info and record.exc_info[1]
        cause = without_text(error) if error else "its message is withheld."
        logging.getLogger("kb").error("The MCP SDK failed at %s:%d: %s", record.name, record.lineno, cause)


logging.getLogger("mcp").addHandler(_WithoutText(logging.ERROR))
logging.getLogger("mcp").propagate = False


class _Server(MCPServer):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """Give a tool's failure the API's code and message."""
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            status, safe = failures.report(_cause_of(error))
        if context and (request := context.request_context.request):
            request.state.counted_status = status  # MCP answers 200 even then, which would hide an outage.
        return CallToolResult(content=[TextContent(type="text", text=str(safe))], is_error=True)


def _cause_of(error: ToolError) -> BaseException:
    cause = error.__cause__
    if isinstance(error, UnexpectedToolError):
        return cause or error
    if isinstance(cause, ValidationError):
        first = cause.errors()[0]
        return KbError("invalid_request", f"{first['loc'][0]}: {first['msg']}. Follow the tool's schema.")
    return KbError("not_found", f"There is no such tool. Use {', '.join(tool.name for tool in TOOLS)}.")


@asynccontextmanager
async def serving(app: FastAPI) -> AsyncIterator[None]:
    """Run the SDK for as long as the application does."""
    # With no session and no stream, each message is a request of its own, whose key is checked.
    server = _Server(
        app.title,
        version=app.version,
        instructions=INSTRUCTIONS,
        tools=TOOLS,
        subscriptions=False,
        log_level=None,
    )
    server.streamable_http_app(
        stateless_http=True, json_response=True, transport_security=_ANY_HOST_NO_BROWSER
    )
    app.state.mcp = server.session_manager
    async with server.session_manager.run():
        yield


class _SdkResponse(Response):
    """Leaves the reply to the SDK, which reads the body that the route has already bounded."""

    def __init__(self, request: Request) -> None:
        super().__init__()
        self._request = request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._request.app.state.mcp.handle_request(scope, self._request.receive, send)


# Behind a proxy, a redirect from one spelling to the other could name the wrong scheme or host.
@router.post(failures.MCP_PATH)
@router.post(f"{failures.MCP_PATH}/")
async def mcp(request: Request) -> Response:
    """Serve an assistant over MCP.

    It takes a key, and never a session or a page token. The transport is Streamable HTTP with no stream and
    no session, so a proxy needs nothing special. A request with an `Origin` header gets 403.

    A refused key, a body over 1 MiB, the rate limit and an absent database give the API's status with a
    JSON-RPC error. A failure in a tool is a tool error that ends with the API's code, and `/metrics` counts
    it under the API's status. Every message counts against the key's rate limit.
    """
    return _SdkResponse(request)
