"""Takes the officer's access and erasure requests, and lists the past ones."""

import hmac
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from kb_assets.db import requests, typed
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.requests import Request, State
from kb_assets.db.typed import Typed
from kb_assets.errors import KbError
from kb_assets.serving.keys import Caller

_SQL = queries("subjects")
_NOTES = queries("notes")


@dataclass(frozen=True)
class Past:
    """A request, or with no `id` a receipt whose request is not stored."""

    id: UUID | None
    kind: str
    by: str | None
    asked_at: datetime
    state: State
    failure: str | None
    summary: dict[str, Any] | None  # `receipt`, `at`, `kinds` and `counts`.


class _Preview(NamedTuple):
    kind: str
    seal: bytes
    result: dict[str, Any]
    confirmed_by: UUID | None


def seal_of(key: str, given: Typed) -> bytes:
    """Hash what was typed under the officer's key or cookie. The base lacks both, so no guess can be tested."""
    return hmac.digest(
        f"seal {key}".encode(), given.model_dump_json(exclude={"previewed"}).encode(), "sha256"
    )


def ask(service: Connection, who: Caller, key: str, kind: str, given: Typed, after: UUID | None) -> Request:
    """Store a request. `after` is the preview that it confirms, or whose namesakes it chooses among."""
    requests.expire(service)
    is_preview = kind.startswith("preview_")
    with holding(service, Lock.PREVIEW, str(after)), service.transaction():
        if after or given.persons or not is_preview:
            preview = _followed(service, kind, after)
            # A choice follows the preview that listed the namesakes, which had none.
            previewed = given.model_copy(update={"persons": ()}) if is_preview else given
            if not hmac.compare_digest(preview.seal, seal_of(key, previewed)):
                raise KbError(
                    "not_as_previewed",
                    "The preview had other identifiers, or another key or session. Make another.",
                )
            if preview.confirmed_by and not is_preview:
                return requests.read(service, preview.confirmed_by)
            given = given.model_copy(update={"previewed": preview.result})
        request = requests.submit(service, who, kind)
        typed.keep(service, request.id, given, seal_of(key, given) if is_preview else None, after)
    return request


def _followed(service: Connection, kind: str, after: UUID | None) -> _Preview:
    preview = service.first(_Preview, _SQL["preview"], {"id": after})
    wanted = f"preview_{kind.removeprefix('preview_')}"
    if (
        not preview
        or preview.kind != wanted
        or (kind != wanted and preview.result["outcome"] == "choose_a_person")
    ):
        raise KbError(
            "preview_needed",
            f"Give as `preview` the id of a {wanted} that ended in the last hour, with any namesake chosen.",
        )
    return preview


def read(service: Connection, request: UUID) -> Request:
    """Give a request, with the notes of its receipt as they are now: they are removed after it has ended."""
    requests.expire(service)
    found = requests.read(service, request)
    if not (found.result and found.result.get("receipt") and found.result.get("notes")):
        return found
    tickets = [note["ticket"] for note in found.result["notes"]]
    now = {
        n["ticket"]: n
        for n in service.all(dict[str, Any], _NOTES["about"], {"cases": [], "tickets": tickets})
    }
    return replace(found, result={**found.result, "notes": [_note(n, now) for n in found.result["notes"]]})


def _note(then: dict[str, Any], now: dict[int, dict[str, Any]]) -> dict[str, Any]:
    """A ticket has one note at a time, so any other state means that the one of the receipt is gone."""
    state = now.get(then["ticket"], {}).get("state")
    return {**then, "state": state if state in ("removing", "left") else "removed"}


def history(service: Connection, limit: int, offset: int) -> list[Past]:
    requests.expire(service)
    return service.all(Past, _SQL["history"], {"limit": limit, "offset": offset})
