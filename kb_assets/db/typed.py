"""What the officer typed about a person. The server writes it, and only the job can read it.

It rests only while its request waits, so a confirmation sends it again. The people whom a preview finds are copied
where the server reads them, for a short while, since the officer must tell namesakes apart.
"""

from typing import Any
from uuid import UUID

from pydantic import BaseModel

from kb_assets.db.queries import Connection, queries

_SQL = queries("subjects")


class Typed(BaseModel):
    names: tuple[str, ...] = ()
    cpfs: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()
    tickets: tuple[str, ...] = ()
    persons: tuple[int, ...] = ()  # Among namesakes, the numbers of their entries; 0 for none.
    previewed: dict[str, Any] | None = None  # The result of the preview that this follows.


def keep(service: Connection, request: UUID, typed: Typed, seal: bytes | None, preview: UUID | None) -> None:
    """Call it in the transaction that submits the request. Only a preview has a `seal`."""
    values = {"id": request, "typed": typed.model_dump_json().encode(), "seal": seal, "preview": preview}
    service.execute(_SQL["keep_typed"], values)


def read(job: Connection, request: UUID) -> Typed | None:
    stored = job.first(bytes, _SQL["typed"], {"id": request})
    return Typed.model_validate_json(stored) if stored else None
