"""Reports every failure as `{"error": {"code", "message"}}`, without repeating what the caller sent."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from kb_assets.errors import KbError, without_text

MCP_PATH = "/mcp"
_JSON_RPC_REFUSAL = -32000  # The first of the codes that JSON-RPC leaves to a server.
_LOG = logging.getLogger("kb")
_STATUSES = {
    401: "unauthorized key_expired session_ended",
    403: "forbidden bad_csrf beyond_limit",
    404: "not_found",
    409: "key_reused conversation_busy cannot_decide cannot_resume trail_changed still_loading decision_waiting "
    "held_changed preview_needed not_as_previewed solution_changed thread_changed version_gone "
    "article_sensitive article_hidden alert_changed decided_otherwise cannot_reopen cannot_close",
    413: "too_large question_too_long title_too_long article_too_long file_too_large",
    422: "invalid_request empty_question question_held text_held bad_k unknown_ranking unknown_topic bad_name "
    "personal_topic "
    "bad_cpf bad_email bad_phone bad_ticket no_identifier empty_solution text_sensitive no_title no_text "
    "bad_audience no_such_customer empty_file unknown_format unreadable_file no_header broken_quotes no_reason",
    429: "rate_limited",
    500: "unexpected_error",
}
_STATUS_OF = {code: status for status, codes in _STATUSES.items() for code in codes.split()}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}, 503: {"Retry-After": "5"}}


class Cause(BaseModel):
    code: str
    message: str


class Failure(BaseModel):
    error: Cause


_MEANINGS = {
    401: "No key or session is in force.",
    403: "The role is wrong, a session's CSRF token is missing, or this is beyond the caller's customers.",
    404: "There is no such thing, or the caller may not see it.",
    409: "The request conflicts with the present state, and the code says how.",
    413: "The body is over 1 MiB, or a text is over its limit.",
    422: "A field is wrong.",
    429: "The key or the person has made over KB_RATE_LIMIT requests in a minute.",
    503: "The database is away, or the server is too busy. Its log has the cause.",
}
RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": meaning} for status, meaning in _MEANINGS.items()
}


def respond(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return _json(error.status_code, KbError(f"http_{error.status_code}", error.detail), error.headers)
    status, safe = report(_invalid(error) if isinstance(error, RequestValidationError) else error)
    if request.scope["path"].rstrip("/") == MCP_PATH:
        # An MCP client shows its user the cause only if it comes as a JSON-RPC error.
        refusal = {"jsonrpc": "2.0", "id": None, "error": {"code": _JSON_RPC_REFUSAL, "message": str(safe)}}
        return JSONResponse(refusal, status, _HEADERS.get(status))
    return _json(status, safe, _HEADERS.get(status))


def report(error: BaseException) -> tuple[int, KbError]:
    """Give a failure's status and what its caller may be told, and log it if it is the server's."""
    safe = without_text(error)
    status = _STATUS_OF.get(safe.code, 503)
    if status >= 500:
        # The operator's message may name a path or a setting, which a customer has no business with.
        _LOG.error("%s", safe)
        safe = KbError(safe.code, "The service cannot answer now. Its log has the cause.")
    return status, safe


def _invalid(error: RequestValidationError) -> KbError:
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"])
    return KbError("invalid_request", f"{place}: {first['msg']}. Send JSON, as /openapi.json describes.")


def _json(status: int, error: KbError, headers: Mapping[str, str] | None) -> JSONResponse:
    return JSONResponse({"error": {"code": error.code, "message": error.message}}, status, headers)
