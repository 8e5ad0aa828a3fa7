"""Carries out the access and erasure requests of the officer's page, and their previews."""

import hashlib
from datetime import UTC
from typing import Any

from psycopg.types.json import Jsonb

from kb_assets.db import activity, erasure_list, requests, typed
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.requests import Request
from kb_assets.db.roles import Role
from kb_assets.db.typed import Typed
from kb_assets.errors import KbError
from kb_assets.privacy.copy.answer import answer_in
from kb_assets.privacy.erasure import removal
from kb_assets.privacy.erasure.requests import could_be, forget_in, transaction, with_area_codes
from kb_assets.privacy.erasure.subjects import Subject

_SQL = queries("subjects")

Result = dict[str, Any]


def receipt_of(request: Request) -> str:
    """It is the same at every attempt, which is how a second one knows of the first."""
    return f"{request.asked_at.astimezone(UTC):%Y%m%d}-{request.id.hex[:8]}"


def preview_access(database: Database, request: Request) -> Result:
    return _preview(database, request, erases=False)


def preview_erasure(database: Database, request: Request) -> Result:
    return _preview(database, request, erases=True)


def access(database: Database, request: Request) -> Result:
    with transaction(database, keep=False) as job:
        given, subject, _ = _asked(job, request)
        receipt = receipt_of(request)
        return answer_in(job, database.settings, subject, given.tickets, given.persons, receipt=receipt)


def erasure(database: Database, request: Request) -> Result:
    """Erase what was typed, or else the request's own ticket. However often it runs, there is one receipt."""
    settings, receipt = database.settings, receipt_of(request)
    with transaction(database, keep=True) as job:
        listed = (*erasure_list.read_file(settings.erasures_file), *erasure_list.read_table(job))
        if any(each.receipt == receipt for each in listed):
            # An earlier attempt reached the list. The identifiers may now fit a namesake, so they are not used.
            removal.reconcile(job, settings)
            earlier = typed.read(job, request.id) or Typed()
            done = job.one(dict[str, Any], _SQL["receipt"], {"receipt": receipt})
            result = {**(earlier.previewed or {}), **done, "resumed": True}
        else:
            given, subject, _ = _asked(job, request)
            by = activity.PIPELINE  # The log has the officer's request already.
            result = forget_in(
                job, settings, subject, given.tickets, given.persons, receipt=receipt, logged_as=by
            )
        result = _for_the_server(result)
        requests.finish(job, request.id, result)
    return result


def record_command(database: Database, kind: str, command: str, result: Result) -> None:
    """Have the officer's page list what a command has done."""
    with database.connect(Role.JOB) as job:
        stored = requests.as_json(_for_the_server(result))
        job.execute(_SQL["record_command"], {"kind": kind, "by": command, "result": stored})


def _for_the_server(result: Result) -> Result:
    """`keys` are as `bruto` has them, and `directory` is of use only in a preview."""
    return {name: value for name, value in result.items() if name not in ("keys", "directory")}


def _preview(database: Database, request: Request, *, erases: bool) -> Result:
    with transaction(database, keep=False) as job:
        given, subject, people = _asked(job, request)
        result: Result = {"outcome": "choose_a_person"}
        if given.persons or len(people) < 2:
            work = forget_in if erases else answer_in
            result = work(job, database.settings, subject, given.tickets, given.persons, receipt=None)
            people_shown = [each for each in people if not given.persons or each["person"] in given.persons]
        else:
            people_shown = people
    result = {**_for_the_server(result), "directory": _digest(people)}
    with database.connect(Role.JOB) as job, job.transaction():
        job.execute(_SQL["keep_people"], {"id": request.id, "people": Jsonb(people_shown)})
        requests.finish(job, request.id, result)
    return result


def _asked(job: Connection, request: Request) -> tuple[Typed, Subject, list[dict[str, Any]]]:
    """Give what was typed, and who in the directory could be meant. They must be those whom the officer saw."""
    given = typed.read(job, request.id) if request.ticket is None else Typed(tickets=(str(request.ticket),))
    if not given:
        raise KbError("expired", "The request's identifiers are gone. Make it again.")
    subject = with_area_codes(job, Subject(given.names, given.cpfs, given.emails, given.phones))
    people = could_be(job, subject)
    if given.previewed and given.previewed["directory"] != _digest(people):
        raise KbError("directory_changed", "The directory has changed since the preview. Make another.")
    return given, subject, people


def _digest(people: list[dict[str, Any]]) -> int:
    """Three bytes notice a change, and are too few to single a person out."""
    entries = repr([(each["name"], each["login"], each["email"]) for each in people])
    return int.from_bytes(hashlib.sha256(entries.encode()).digest()[:3])
