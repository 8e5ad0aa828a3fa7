"""A webhook's body and signature, as the Standard Webhooks specification has them."""

import base64
import binascii
import hmac
import json
import time
from typing import Any
from urllib.parse import urlsplit

from kb_assets.errors import KbError
from kb_assets.settings import Settings

_PREFIX = "whsec_"
_SHORTEST_SECRET = 16


def target(settings: Settings) -> tuple[str, str, bytes]:
    """The URL, its origin and the signing key. Only the origin is ever recorded: a path often holds a token."""
    url = settings.webhook_url.get_secret_value() if settings.webhook_url else ""
    secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else ""
    try:
        parts = urlsplit(url)
        key = (
            base64.b64decode(secret.removeprefix(_PREFIX)) if secret.startswith(_PREFIX) else secret.encode()
        )
    except (ValueError, binascii.Error):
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
    body = json.dumps({"id": event, "type": kind, "data": data}, ensure_ascii=False).encode()
    now = str(int(time.time()))
    signature = base64.b64encode(hmac.digest(key, f"{event}.{now}.".encode() + body, "sha256")).decode()
    headers = {"webhook-id": event, "webhook-timestamp": now, "webhook-signature": f"v1,{signature}"}
    return body, {**headers, "content-type": "application/json"}
