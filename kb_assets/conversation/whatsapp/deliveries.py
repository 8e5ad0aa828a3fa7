"""Reads what Meta posts to the webhook: its signature, its messages and its delivery statuses."""

import hashlib
import hmac
import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from kb_assets.errors import KbError

# These are no message to the desk, so they get no reply and do not open the 24-hour window.
_SILENT = ("reaction", "system")
_LONGEST_ID = 256


class Content(NamedTuple):
    kind: str  # Meta's `type`, or a reason why the message is not read.
    text: str = ""  # Of a picture, a video or a document, its caption.
    choice_id: str = ""


class Message(NamedTuple):
    digest: bytes  # Its id encodes the phone, so only this hash of it goes further.
    phone: str | None
    user: str | None
    number: str  # The id of the desk's number.
    written_at: datetime
    content: Content


class DeliveryStatus(NamedTuple):
    message_id: str
    status: str
    error_code: int | None


class Delivery(NamedTuple):
    messages: list[Message]  # In the order in which they were written.
    statuses: list[DeliveryStatus]
    unreadable: int  # The messages that have no id or no sender.


def is_signed(body: bytes, header: str, app_secret: str) -> bool:
    expected = f"sha256={hmac.digest(app_secret.encode(), body, 'sha256').hex()}"
    return hmac.compare_digest(expected.encode(), header.encode())


def read_delivery(body: bytes) -> Delivery:
    """Pass over what is not understood. A refusal would have Meta repeat the whole delivery for a week."""
    try:
        posted = json.loads(body)
    except (ValueError, RecursionError):
        raise KbError("invalid_request", "The body is not JSON.") from None
    values = [
        change.get("value")
        for entry in _objects(posted, "entry")
        for change in _objects(entry, "changes")
        if change.get("field") == "messages"
    ]
    found = [
        _message(value, each)
        for value in values
        for each in _objects(value, "messages")
        if each.get("type") not in _SILENT and not each.get("group_id")
    ]
    messages = sorted(filter(None, found), key=lambda each: each.written_at)
    statuses = [_status(each) for value in values for each in _objects(value, "statuses")]
    return Delivery(messages, statuses, len(found) - len(messages))


def _message(value: object, message: dict[str, Any]) -> Message | None:
    phone, user = _sender(value, message)
    number = _text(value, "metadata", "phone_number_id")
    if not (_text(message, "id") and (phone or user) and _is_digits(number)):
        return None
    written_at = datetime.now(UTC)
    with suppress(KeyError, TypeError, ValueError, OverflowError, OSError):
        written_at = datetime.fromtimestamp(int(message["timestamp"]), UTC)
    digest = hashlib.sha256(_text(message, "id").encode()).digest()
    return Message(digest, phone or None, user or None, number, written_at, _content(message))


def _sender(value: object, message: dict[str, Any]) -> tuple[str, str]:
    """Give the phone and the user id. A message may have only one of them, and its contact the other."""
    phone, user = _text(message, "from"), _text(message, "from_user_id")
    if not _is_digits(phone):
        phone, user = "", user or phone
    contacts = [(_text(each, "wa_id"), _text(each, "user_id")) for each in _objects(value, "contacts")]
    for its_phone, its_user in contacts:
        is_the_only_one = len(contacts) == 1 and not (phone or user)
        if is_the_only_one or (phone and phone == its_phone) or (user and user == its_user):
            phone, user = phone or its_phone, user or its_user
    return phone if _is_digits(phone) else "", user if len(user) <= _LONGEST_ID else ""


def _content(message: dict[str, Any]) -> Content:
    match kind := _text(message, "type"):
        case "text":
            return Content(kind, _text(message, kind, "body"))
        case "button":  # A template's button, which is no option of ours.
            return Content("text", _text(message, kind, "text"))
        case "interactive":
            return Content(kind, choice_id=_text(message, kind, _text(message, kind, "type"), "id"))
        case "image" | "video" | "document":
            caption = _text(message, kind, "caption")
            return Content(kind, "" if caption == _text(message, kind, "filename") else caption)
    return Content(kind)


def _status(status: dict[str, Any]) -> DeliveryStatus:
    codes = (each["code"] for each in _objects(status, "errors") if isinstance(each.get("code"), int))
    return DeliveryStatus(_text(status, "id"), _text(status, "status"), next(codes, None))


def _objects(parent: object, name: str) -> Iterator[dict[str, Any]]:
    found = parent.get(name) if isinstance(parent, dict) else None
    return (each for each in (found if isinstance(found, list) else ()) if isinstance(each, dict))


def _text(value: object, *path: str) -> str:
    """Give the text at a path, without what PostgreSQL cannot store, or an empty one."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value.encode(errors="ignore").decode().replace("\0", "") if isinstance(value, str) else ""


def _is_digits(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= _LONGEST_ID
