"""A webhook's secret, body, signature and replies, as the Standard Webhooks specification has them."""

import json
from base64 import b64decode
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from standardwebhooks import Webhook

from kb_assets.errors import KbError
from kb_assets.settings import Settings

KINDS = ["case.confirmed", "suggestions.ready", "check.failed", "check.recovered", "alert.raised"]
_PREFIX = "whsec_"
_SHORTEST_SECRET = 16
_LONGEST_RETRY_AFTER = timedelta(days=1)


class Target(NamedTuple):
    url: str
    origin: str  # Only this is recorded or shown, since a path often holds a token.
    key: bytes
    libraries_key: bytes | None  # What the libraries make of a plain secret: they read any text as Base64.


class NotTaken(KbError):
    """The receiver did not answer 2xx. Its `cause` is `http_STATUS`, `timeout` or `unreachable`."""

    def __init__(self, cause: str, retry_after: str = "") -> None:
        super().__init__(f"webhook_{cause}", "The webhook did not take the event.")
        self.cause, self.asked_wait = cause, _asked_wait(retry_after.strip())


def target(settings: Settings) -> Target:
    url = settings.webhook_url.get_secret_value() if settings.webhook_url else ""
    secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else ""
    origin, key = _origin(url), _key(secret)
    if len(key) < _SHORTEST_SECRET:
        raise KbError(
            "bad_setting", f"A webhook needs KB_WEBHOOK_SECRET, of {_SHORTEST_SECRET} bytes or more."
        )
    other = b"" if secret.startswith(_PREFIX) else _as_the_library_reads(secret)
    # A key that decoding has left short could be guessed, so nothing is signed with it.
    return Target(url, origin, key, other if len(other) >= _SHORTEST_SECRET * 3 // 4 else None)


def _origin(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    raise KbError("bad_setting", "KB_WEBHOOK_URL must look like https://host/path.")


def _key(secret: str) -> bytes:
    if not secret.startswith(_PREFIX):
        return secret.encode()
    if key := _as_the_library_reads(secret.removeprefix(_PREFIX)):
        return key
    raise KbError(
        "bad_setting",
        "KB_WEBHOOK_SECRET starts with whsec_, and the rest is not Base64. "
        "Copy it again, or make one with `echo whsec_$(openssl rand -base64 32)`.",
    )


def _as_the_library_reads(encoded: str) -> bytes:
    """Decode as Python's does, which needs no padding and skips what is outside Base64, such as `-` and `_`."""
    try:
        return b64decode(encoded + "==")
    except ValueError:
        return b""


def signed(
    keys: list[bytes], event: str, kind: str, happened_at: datetime, data: dict[str, Any]
) -> tuple[bytes, dict[str, str]]:
    """The body has the event's time, and the header that of this attempt."""
    timestamp = happened_at.astimezone(UTC).isoformat()
    body = json.dumps({"id": event, "type": kind, "timestamp": timestamp, "data": data}, ensure_ascii=False)
    now = datetime.now(UTC)
    signatures = " ".join(Webhook(key).sign(event, now, body) for key in keys)
    return body.encode(), {
        "webhook-id": event,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signatures,
        "content-type": "application/json",
    }


def _asked_wait(header: str) -> timedelta:
    """Read `Retry-After`, in seconds or as a date. One that makes no sense asks for nothing."""
    try:
        if header.isdecimal():
            seconds = float(header)
        else:
            moment = parsedate_to_datetime(header)
            seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return timedelta()
    return timedelta(seconds=min(max(seconds, 0), _LONGEST_RETRY_AFTER.total_seconds()))
