"""Where WhatsApp's Cloud API is, and what its answers mean. Only codes are read, since its words may quote a phone."""

import re
from datetime import timedelta
from typing import NamedTuple

from pydantic import BaseModel, Field, SecretStr, ValidationError

from kb_assets.errors import KbError
from kb_assets.outbound.webhook import asked_wait
from kb_assets.settings import Settings

CALL_SECONDS = 15.0
WINDOW_CLOSED = "window_closed"
BAD_TOKEN = "bad_token"
# The token travels with each call, so plain HTTP stays on this machine.
_URL = re.compile(
    r"(https://[a-z0-9.-]+|http://(?:127\.0\.0\.1|localhost))(:\d{1,5})?(/[\w./-]*)?", re.ASCII | re.I
)
_TOKEN = re.compile(r"[!-~]+")
_NO_SUCH_NUMBER = 33  # A subcode: the number's id is unknown, or out of this token's reach.
# Meta's codes for what time or the operator mends. Any other refusal is final.
_PASSING = {
    BAD_TOKEN: {0, 3, 10, 190, 131005, *range(200, 300)},
    "throttled": {4, 80007, 130429, 131048, 131056, 131064},
    "account_blocked": {368, 131031, 131037, 131042, 131045},
    "meta_unavailable": {1, 2, 131000, 131016, 131057},
}


class Target(NamedTuple):
    url: str
    origin: str
    token: SecretStr


class NotSent(NamedTuple):
    reason: str
    is_final: bool = False
    asked_wait: timedelta = timedelta()


UNREACHABLE = NotSent("unreachable")
UNANSWERED = NotSent("unanswered")  # Meta may have taken the message.


class _Message(BaseModel):
    id: str


class _Taken(BaseModel):
    messages: list[_Message] = Field(min_length=1)


class _Error(BaseModel):
    code: int
    error_subcode: int | None = None


class _Refused(BaseModel):
    error: _Error


def target(settings: Settings) -> Target:
    token = settings.whatsapp_token.get_secret_value().strip() if settings.whatsapp_token else ""
    if not _TOKEN.fullmatch(token):
        raise KbError("bad_setting", "The sender needs KB_WHATSAPP_TOKEN: Meta's access token, on one line.")
    if not (url := _URL.fullmatch(settings.whatsapp_url.rstrip("/"))) or int((url[2] or ":1")[1:]) >= 2**16:
        raise KbError("bad_setting", "KB_WHATSAPP_URL must look like https://host/v23.0.")
    return Target(url[0], url[1] + (url[2] or ""), SecretStr(token))


def outcome(status: int, body: bytes, retry_after: str) -> str | NotSent:
    """Give Meta's id for the message, or why there is none."""
    wait = asked_wait(retry_after.strip())
    try:
        if 200 <= status < 300:
            return _Taken.model_validate_json(body).messages[0].id
        error = _Refused.model_validate_json(body).error
    except ValidationError:  # A proxy or a wrong address answered, and said nothing of this message.
        if 200 <= status < 300:
            return UNANSWERED
        return NotSent({401: BAD_TOKEN, 429: "throttled"}.get(status, f"http_{status}"), asked_wait=wait)
    if status == 401 or error.error_subcode == _NO_SUCH_NUMBER:
        return NotSent(BAD_TOKEN)
    reason = reason_of(error.code)
    may_pass = reason in _PASSING or status == 429 or status >= 500
    return NotSent(reason, reason == WINDOW_CLOSED or not may_pass, wait)


def reason_of(code: int | None) -> str:
    if code == 131047:
        return WINDOW_CLOSED
    other = "meta_failed" if code is None else f"meta_{code}"
    return next((reason for reason, codes in _PASSING.items() if code in codes), other)
