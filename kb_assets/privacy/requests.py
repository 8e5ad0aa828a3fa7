"""A data subject's requests: access (LGPD art. 19) and erasure (art. 18)."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from kb_assets.cleaning.people import Person
from kb_assets.cleaning.phone_numbers import areas_of, read_phone
from kb_assets.cleaning.suppression import Kind, keyed
from kb_assets.db import erasure_list
from kb_assets.db.database import Database
from kb_assets.db.erasure_list import Erasure
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, one, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.layers import conversations, erasure, people
from kb_assets.layers.extraction import as_person, person_id
from kb_assets.layers.mentions import find_mentions
from kb_assets.privacy.leftovers import find_leftovers, stored_texts
from kb_assets.privacy.resemblance import Resemblance
from kb_assets.privacy.subjects import Spellings, Subject, candidates, spellings
from kb_assets.privacy.ticket_names import keys_of, known_tickets

_SQL = queries("erasure")
_LIST = queries("erasure_list")
_CONTROL = queries("control")


class NamesakesError(KbError):
    def __init__(self, choices: list[dict[str, Any]]) -> None:
        super().__init__(
            "choose_a_person",
            f"The directory has {len(choices)} people who could be meant. Pass --person with the number of "
            "each entry that is theirs, or --person 0 for none.",
        )
        self.choices = choices


class _Resolved(NamedTuple):
    wanted: Spellings
    entries: int = 0  # The person's rows in the directory.
    like: Resemblance | None = None


def access(
    database: Database, subject: Subject, chosen: Sequence[int] = (), tickets: Sequence[str] = ()
) -> dict[str, Any]:
    """Which tickets are by or about the person, beside those given, and who has received them."""
    with _transaction(database, keep=False) as job:
        key = erasure_list.checked_key(job, database.settings) or secrets.token_bytes(32)
        typed, person = known_tickets(job, tickets), _resolve(job, subject, chosen)
        suppression = erasure_list.suppression_of(key, [_request(key, subject.kinds, person.wanted)])
        mentions = find_mentions(job, suppression) if subject.kinds else ()
        found = [(m.ticket, m.is_author, bool(m.later)) for m in mentions]
        ids = {"ids": sorted({*typed, *(ticket for ticket, _, _ in found)})}
        return {
            "directory_entries": person.entries,
            "tickets": ids["ids"],
            "keys": keys_of(job, ids["ids"], typed),
            "as_author": [ticket for ticket, is_author, _ in found if is_author],
            "visible_after_cleaning": [ticket for ticket, _, is_visible in found if is_visible],
            "conversations": conversations.naming(job, suppression),
            "readers": [row._asdict() for row in job.execute(_SQL["readers"], ids)],
            "recipients": [row._asdict() for row in job.execute(_SQL["recipients"], ids)],
        }


def forget(
    database: Database,
    subject: Subject,
    tickets: Sequence[str] = (),
    chosen: Sequence[int] = (),
    act: bool = False,
) -> dict[str, Any]:
    """The receipt. Without `act` the same work is done and rolled back, so its counts are the real ones."""
    settings = database.settings
    with _transaction(database, keep=act) as job:
        typed = known_tickets(job, tickets)
        wanted, _, like = _resolve(job, subject, chosen)
        if typed:
            wanted[Kind.TICKET] = {f"ticket={ticket}" for ticket in typed}
        if act:
            erasure.reconcile(job, settings)
            key = erasure_list.ensure_key(job, settings)
        else:
            key = erasure_list.checked_key(job, settings) or secrets.token_bytes(32)
        request = _request(key, [*subject.kinds, *["ticket"] * bool(tickets)], wanted)
        request.demo = erasure.is_demo(job)
        if act:
            # First, so that after a crash the next load finishes the erasure.
            erasure_list.add_to_file(settings, [request])
        suppression = erasure_list.suppression_of(key, [request])
        counts, touched = erasure.erase(job, suppression)
        outcome = "erased" if any(counts.values()) else "nothing_found"
        if left := find_leftovers(job, like, list(typed)):
            outcome, counts["places_left"] = "incomplete", len(left)
        # A key that still looks like the person is their text too.
        keys = keys_of(job, [*touched, *(each["ticket"] for each in left)], typed)
        keys = {ticket: name for ticket, name in keys.items() if not (like and like.kinds_in(name))}
        if act:
            erasure_list.add_to_table(job, request, counts)
            erasure.forget_statistics(job)
        rules = settings.rules_file.read_text(encoding="utf-8") if settings.rules_file.exists() else ""
        return {
            "receipt": request.receipt if act else None,
            "at": request.asked_at,
            "kinds": request.kinds,
            "outcome": outcome,
            "counts": counts,
            "left": left,
            "keys": keys,
            "recipients": [row._asdict() for row in job.execute(_SQL["recipients"], {"ids": touched})],
            "named_in_rules_file": any(suppression.find_in_ticket([rules])),
        }


def reapply(database: Database) -> int:
    """For a restored base, before it is opened: how many erasures the backup lacked."""
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction():
        lost = {each.key for each in erasure_list.read_file(database.settings, abandoned=True)}
        if any(row.impressao in lost for row in job.execute(_LIST["key"])):
            job.execute(_LIST["abandon"])  # The backup is from before its key was lost.
        return erasure.reconcile(job, database.settings)


def abandon_list(database: Database) -> int:
    """For a key that is lost: drop the hashes that nothing can match any more. Says how many requests that was."""
    settings = database.settings
    with _transaction(database, keep=True) as job:
        try:
            erasure_list.checked_key(job, settings)
        except KbError:
            requests = len(erasure_list.read_table(job))
            job.execute(_LIST["abandon"])
            if settings.erasures_file.exists():
                settings.erasures_file.replace(erasure_list.abandoned_file(settings))
            return requests
    raise KbError("key_not_lost", "This home has the list's key, so nothing was abandoned.")


@contextmanager
def _transaction(database: Database, keep: bool) -> Iterator[Connection]:
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction(force_rollback=not keep):
        if not one(job, _CONTROL["base"]):
            raise database.no_base()
        yield job


def _request(key: bytes, kinds: list[str], wanted: Spellings) -> Erasure:
    now = datetime.now(UTC)
    return Erasure(
        receipt=f"{now:%Y%m%d}-{secrets.token_hex(4)}",
        asked_at=now,
        kinds=kinds,
        key=erasure_list.fingerprint(key),
        hashes={kind: sorted(keyed(key, each) for each in values) for kind, values in wanted.items()},
    )


def _resolve(job: Connection, subject: Subject, chosen: Sequence[int]) -> _Resolved:
    if not subject.kinds:
        return _Resolved({})
    subject = replace(subject, phones=tuple(_with_area_code(job, phone) for phone in subject.phones))
    ids = {as_person(row): person_id(row) for row in people.everyone(job)}
    found = candidates(subject, ids)
    if any(not 0 <= number <= len(found) for number in chosen) or (len(found) > 1 and not chosen):
        written = dict(
            job.execute(
                _SQL["tickets_by_author"], {"authors": [ids[r] for rows in found for r in rows]}
            ).fetchall()
        )
        raise NamesakesError(
            [_choice(n, rows, sum(written.get(ids[r], 0) for r in rows)) for n, rows in enumerate(found, 1)]
        )
    theirs = [row for number, rows in enumerate(found, 1) if not chosen or number in chosen for row in rows]
    others = [row for row in ids if row not in theirs]
    wanted = spellings(subject, theirs, others)
    return _Resolved(wanted, len(theirs), Resemblance(subject, wanted, others))


def _with_area_code(job: Connection, typed: str) -> str:
    """A number that is given without its area code takes the one that the base has it under."""
    phone = read_phone(typed)
    if not phone or phone.area or phone.is_foreign:
        return typed
    areas = sorted({area for _, text in stored_texts(job) for area in areas_of(phone.line, text) if area})
    if len(areas) > 1:
        raise KbError(
            "bad_identifier",
            f"The base has that number under {len(areas)} area codes. Give --phone with the person's; "
            "nothing was recorded.",
        )
    return "".join([*areas, phone.line])


def _choice(number: int, rows: list[Person], tickets: int) -> dict[str, Any]:
    fields = {
        name: sorted({getattr(row, name) for row in rows} - {None, ""})
        for name in ("name", "role", "login", "email")
    }
    return {
        "person": number,
        **{name: ", ".join(values) for name, values in fields.items()},
        "tickets": tickets,
    }
