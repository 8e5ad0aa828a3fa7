"""The home's journal of what was taken back, which a restore reads when the database is lost. It holds no text.

Each machine notes only what is done on it. The journal cannot tell of names added to the directory, of later
private notes, or of whether a waiting event was delivered.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, ValidationError

from kb_assets.db.queries import Connection, queries
from kb_assets.files import write_private
from kb_assets.hashing import hash64
from kb_assets.settings import Settings

_SQL = queries("revocations")


@dataclass
class Choices:
    """What the base remembers of the operator's choices."""

    location: str
    options: dict[str, Any]
    left_out: list[str]
    policy: str


class Revocation(BaseModel):
    """One line of the journal."""

    format: Literal[1] = 1
    at: datetime
    keys: list[str] = []  # Their hashes, in hexadecimal.
    tickets: list[int] = []  # Those that the source changed or dropped.
    retired: list[int] = []
    reported: list[int] = []  # Those in which someone saw a leak.
    articles: list[UUID] = []  # Those that a lead rewrote, deleted or took from a customer.
    self_service_off: list[int] = []  # A hash of each customer.
    groups: list[int] = []  # A hash of each group whose mapping was removed or replaced.
    # A hash of each customer that lost a WhatsApp sender. A phone's could be guessed.
    senders_of: list[int] = []
    choices: Choices | None = None


def note(settings: Settings, **taken_back: Any) -> None:
    """Append a line with these fields of `Revocation`, unless all are empty."""
    if any(taken_back.values()):
        _append(settings, Revocation(at=datetime.now(UTC), **taken_back))


def _append(settings: Settings, revocation: Revocation) -> None:
    line = revocation.model_dump_json(exclude_defaults=True)
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = settings.revocations_file
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
        # The break comes first, so that a line cut by a crash cannot spoil this one.
        file.write(f"\n{line}".encode())
        file.flush()
        os.fsync(file.fileno())


def note_from_the_server(settings: Settings, **taken_back: Any) -> None:
    with suppress(OSError):  # The server's account may have no right to write in the home.
        note(settings, **taken_back)


def adopt(settings: Settings, journal: Path) -> None:
    """Add what a server under its own account has noted. It may say only what a server can take back."""
    known = {line.at for line in read(settings)}
    for at, line in {line.at: line for line in _lines(journal.read_bytes())}.items():
        if at.tzinfo and at not in known:
            own = Revocation(at=at, retired=line.retired, reported=line.reported, articles=line.articles)
            _append(settings, own)


def note_keys(job: Connection, settings: Settings) -> None:
    """Add the base's revoked keys that the journal lacks."""
    noted = {key for line in read(settings) for key in line.keys}
    note(settings, keys=sorted(set(job.all(str, _SQL["revoked_keys"])) - noted))


def note_choices(job: Connection, settings: Settings) -> None:
    choices = job.first(Choices, _SQL["choices"])
    if [choices] != [line.choices for line in read(settings) if line.choices][-1:]:
        note(settings, choices=choices)


def note_pass(job: Connection, settings: Settings) -> None:
    """Note the tickets that a pass over the source changes or drops. Call it before they are stored."""
    note(settings, tickets=job.all(int, _SQL["changed_in_this_pass"]))


def note_self_service_off(settings: Settings, client: str) -> None:
    note(settings, self_service_off=[hash64(client)])


def note_group(settings: Settings, group: str) -> None:
    note(settings, groups=[hash64(group)])


def note_senders(settings: Settings, clients: list[str]) -> None:
    note(settings, senders_of=sorted(set(map(hash64, clients))))


def read(settings: Settings) -> list[Revocation]:
    path = settings.revocations_file
    return _parse(path, path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else []


@lru_cache(maxsize=1)
def _parse(path: Path, *version: int) -> list[Revocation]:
    """The planner's sensor asks every few seconds, so the file is parsed only when its `version` changes."""
    return _lines(path.read_bytes())


def merge(settings: Settings, journal: bytes) -> None:
    """Add the lines of another copy of the journal, in order of time."""
    own, theirs = (
        {line.model_dump_json(exclude_defaults=True): line.at for line in lines}
        for lines in (read(settings), _lines(journal))
    )
    if theirs.keys() - own.keys():  # The home that made a backup lacks none, and may be appending now.
        both = own | theirs
        write_private(settings.revocations_file, "\n".join(sorted(both, key=both.__getitem__)))


def _lines(journal: bytes) -> list[Revocation]:
    lines = []
    for line in journal.splitlines():
        with suppress(ValidationError):  # A crash can cut a line short.
            lines.append(Revocation.model_validate_json(line))
    return lines
