"""A webhook's body and signature, as the Standard Webhooks specification has them."""

import json
from base64 import b64decode
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from standardwebhooks import Webhook

from kb_assets.errors import KbError
from kb_assets.settings import Settings

_PREFIX = "whsec_"
_SHORTEST_SECRET = 16


def target(settings: Settings) -> tuple[str, str, bytes]:
    """Give the URL, its origin and the signing key. Only the origin is recorded: a path often holds a token."""
    url = settings.webhook_url.get_secret_value() if settings.webhook_url else ""
    secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else ""
    try:
        parts = urlsplit(url)
        # The library reads every text as Base64, but a secret without the prefix is its own bytes here.
        key = b64decode(secret.removeprefix(_PREFIX)) if secret.startswith(_PREFIX) else secret.encode()
    except ValueError:
        raise KbError(
            "bad_setting", "KB_WEBHOOK_URL or KB_WEBHOOK_SECRET is malformed. Correct it."
        ) from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise KbError("bad_setting", "KB_WEBHOOK_URL must look like https://host/path.")
    if len(key) < _SHORTEST_SECRET:
        raise KbError(
            "bad_setting", f"A webhook needs KB_WEBHOOK_SECRET, of {_SHORTEST_SECRET} bytes or more."
        )
    return url, f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", key


def signed(key: bytes, event: str, kind: str, data: dict[str, Any]) -> tuple[bytes, dict[str, str]]:
    body = json.dumps({"id": event, "type": kind, "data": data}, ensure_ascii=False)
    now = datetime.now(UTC)
    signature, seconds = Webhook(key).sign(event, now, body), str(int(now.timestamp()))
    headers = {"webhook-id": event, "webhook-timestamp": seconds, "webhook-signature": signature}
    return body.encode(), {**headers, "content-type": "application/json"}
