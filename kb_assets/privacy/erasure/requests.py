"""A data subject's requests: access (LGPD art. 19) and erasure (art. 18)."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from kb_assets.cleaning.identifiers.phone_numbers import areas_of, read_phone
from kb_assets.cleaning.names.directory import Person
from kb_assets.cleaning.suppression import Kind, Suppression, keyed
from kb_assets.db import activity, erasure_list
from kb_assets.db.base import loaded_base
from kb_assets.db.database import Database
from kb_assets.db.erasure_list import Erasure
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline.bruto import people
from kb_assets.pipeline.bruto.extraction import as_person, person_id
from kb_assets.privacy.erasure import articles, conversations, copies, removal, whatsapp
from kb_assets.privacy.erasure.leftovers import find_leftovers, stored_texts
from kb_assets.privacy.erasure.mentions import find_mentions
from kb_assets.privacy.erasure.resemblance import Resemblance
from kb_assets.privacy.erasure.subjects import Spellings, Subject, candidates, spellings
from kb_assets.privacy.ticket_names import as_key, tickets_named
from kb_assets.settings import Settings
from kb_assets.ticket import id_of

_SQL = queries("erasure")
_LIST = queries("erasure_list")
_NOTES = queries("notes")
_ABANDONED = "erasures.abandoned"  # The home's list after its key was lost.


class NamesakesError(KbError):
    def __init__(self, choices: list[dict[str, Any]]) -> None:
        super().__init__(
            "choose_a_person",
            f"The directory has {len(choices)} people who could be meant. Pass --person with the number of "
            "each entry that is theirs, or --person 0 for none.",
        )
        self.choices = choices


class Resolved(NamedTuple):
    wanted: Spellings
    entries: Sequence[Person] = ()  # The person's rows in the directory.
    like: Resemblance | None = None


def access(
    database: Database, subject: Subject, chosen: Sequence[int] = (), tickets: Sequence[str] = ()
) -> dict[str, Any]:
    """List the tickets by or about the person, with those given, and who has received them."""
    with transaction(database, keep=False) as job:
        key = erasure_list.checked_key(job, database.settings) or secrets.token_bytes(32)
        typed, person = known_tickets(job, tickets), resolve(job, subject, chosen)
        suppression = as_list(key, person.wanted)
        mentions = find_mentions(job, suppression) if subject.kinds else ()
        found = [(m.ticket, m.is_author, bool(m.later)) for m in mentions]
        ids = {"ids": sorted({*typed, *(ticket for ticket, _, _ in found)})}
        sender = whatsapp.held_of(job, suppression)
        return {
            "directory_entries": len(person.entries),
            "tickets": ids["ids"],
            "keys": _keys_of(job, ids["ids"], typed),
            "as_author": [ticket for ticket, is_author, _ in found if is_author],
            "visible_after_cleaning": [ticket for ticket, _, is_visible in found if is_visible],
            "conversations": sorted({*conversations.naming(job, suppression), *sender.conversations}),
            "whatsapp": {
                "contacts": len(sender.contacts),
                "mapped_to": [m.customer for m in sender.mappings],
            },
            "articles": articles.naming(job, suppression, ids["ids"]),
            "readers": job.all(dict, _SQL["readers"], ids),
            "recipients": job.all(dict, _SQL["recipients"], ids),
        }


def forget(
    database: Database,
    subject: Subject,
    tickets: Sequence[str] = (),
    chosen: Sequence[int] = (),
    act: bool = False,
    logged_as: activity.Actor | None = None,
) -> dict[str, Any]:
    """Erase and give the receipt. Without `act` the same work is rolled back, so its counts are the real ones."""
    with transaction(database, keep=act) as job:
        receipt = new_receipt() if act else None
        return forget_in(
            job, database.settings, subject, tickets, chosen, receipt=receipt, logged_as=logged_as
        )


def forget_in(
    job: Connection,
    settings: Settings,
    subject: Subject,
    tickets: Sequence[str],
    chosen: Sequence[int],
    *,
    receipt: str | None,
    logged_as: activity.Actor | None = None,
) -> dict[str, Any]:
    """Erase in a `transaction`. Without a `receipt` it leaves no mark outside it, and the caller rolls it back."""
    act = receipt is not None
    typed = known_tickets(job, tickets)
    wanted, _, like = resolve(job, subject, chosen)
    if typed:
        wanted[Kind.TICKET] = {f"ticket={ticket}" for ticket in typed}
    if act:
        removal.reconcile(job, settings)
        key = erasure_list.ensure_key(job, settings)
    else:
        key = erasure_list.checked_key(job, settings) or secrets.token_bytes(32)
    request = _request(key, [*subject.kinds, *["ticket"] * bool(tickets)], wanted, receipt or "")
    request.demo = removal.is_demo(job)
    if act:
        # The home's list comes first, so that after a crash the next load finishes the erasure.
        removal.add_to_file(settings, [request])
    if logged_as:  # Before the erasure, which may be of that very login.
        activity.record(job, logged_as, "erasure.run", typed, receipt)
    suppression = erasure_list.suppression_of(key, [request])
    names = names_of(job, list(typed))  # A removed ticket takes its key along.
    counts, touched = removal.erase(job, suppression)
    counts |= copies.erase(settings, suppression, act=act)
    notes = _notes_to_remove(job, [*typed, *touched])
    counts |= {"notes_quoting": len(notes)} if notes else {}
    outcome = "erased" if any(counts.values()) else "nothing_found"
    if left := find_leftovers(job, like, list(typed)):
        outcome, counts["places_left"] = "incomplete", len(left)
    # A key that still looks like the person is their text too.
    keys = _keys_of(job, [*touched, *(each["ticket"] for each in left)], typed)
    keys = {ticket: name for ticket, name in keys.items() if not (like and like.kinds_in(name))}
    names |= names_of(job, [*touched, *(each["ticket"] for each in (*left, *notes))])
    names = {ticket: name for ticket, name in names.items() if not (like and like.kinds_in(name))}
    if act:
        removal.add_to_table(job, request, counts)
        removal.forget_statistics(job)
    rules = settings.rules_file.read_text(encoding="utf-8") if settings.rules_file.exists() else ""
    return {
        "receipt": receipt,
        "at": request.asked_at,
        "kinds": request.kinds,
        "outcome": outcome,
        "counts": counts,
        "tickets": sorted({*typed, *touched}),
        "removed": sorted(typed),
        "left": left,
        "keys": keys,
        "ticket_names": names,
        "recipients": job.all(dict, _SQL["recipients"], {"ids": touched}),
        "notes": notes,
        "named_in_rules_file": any(suppression.find_in_ticket([rules])),
        "backup_days": settings.backup_days,
    }


def _notes_to_remove(job: Connection, cases: list[int]) -> list[dict[str, Any]]:
    quoting = job.all(dict[str, Any], _NOTES["about"], {"cases": cases, "tickets": []})
    return [note for note in quoting if note["state"] in ("removing", "left")]


def notes_now(database: Database, notes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Say what has become of a receipt's notes, since the helpdesk is called only after the erasure commits."""
    with database.connect(Role.JOB) as job:
        return job.all(dict, _NOTES["about"], {"cases": [], "tickets": [note["ticket"] for note in notes]})


def reapply(database: Database) -> int:
    """Apply to a restored base, before it is opened, the erasures that its backup lacked, and count them."""
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction():
        lost = {each.key for each in erasure_list.read_file(database.settings.home / _ABANDONED)}
        if job.first(int, _LIST["key"]) in lost:
            job.execute(_LIST["abandon"])  # The backup is from before its key was lost.
        return removal.reconcile(job, database.settings)


def abandon_list(database: Database) -> int:
    """Drop the hashes of a lost key, which nothing can match any more, and count their requests."""
    settings = database.settings
    with transaction(database, keep=True) as job:
        try:
            erasure_list.checked_key(job, settings)
        except KbError:
            requests = len(erasure_list.read_table(job))
            job.execute(_LIST["abandon"])
            activity.record(job, activity.operator(), "erasure.abandon")
            if settings.erasures_file.exists():
                settings.erasures_file.replace(settings.home / _ABANDONED)
            return requests
    raise KbError("key_not_lost", "This home has the list's key, so nothing was abandoned.")


@contextmanager
def transaction(database: Database, keep: bool) -> Iterator[Connection]:
    with database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction(force_rollback=not keep):
        loaded_base(database, job)
        yield job


def known_tickets(job: Connection, typed: Sequence[str]) -> dict[int, str]:
    """Map the id of each ticket to what was typed. Any ticket that a read has met counts, in scope or not."""
    found = {}
    for place, name in enumerate(typed, 1):
        ids = tickets_named(job, _SQL["tickets_named"], name)
        # What was typed is not repeated: it may be a person's number, given to the wrong option.
        which = f"--ticket number {place}" if len(typed) > 1 else "--ticket"
        if not ids:
            raise KbError(
                "unknown_ticket",
                f"{which} is no id or key that a read of the source has met; nothing was recorded. "
                "Correct it, or run `kb load` first if the ticket is new.",
            )
        if len(ids) > 1:
            raise KbError(
                "unknown_ticket", f"{which} is the key of tickets {', '.join(map(str, ids))}. Give one id."
            )
        found[ids[0]] = as_key(name)
    return found


def _keys_of(job: Connection, ids: Iterable[int], typed: dict[int, str]) -> dict[int, str]:
    """Give the key of each ticket whose id is derived from it, as far as it is stored or was typed."""
    stored = job.all(tuple[int, str], _SQL["keys"], {"ids": list(ids)})
    return {ticket: key for ticket, key in (*typed.items(), *stored) if id_of(key) == ticket}


def names_of(job: Connection, ids: list[int]) -> dict[int, str]:
    """Give the masked key of each ticket that has one, since that is what people quote."""
    return dict(job.all(tuple[int, str], _SQL["masked_keys"], {"ids": ids}))


def new_receipt() -> str:
    return f"{datetime.now(UTC):%Y%m%d}-{secrets.token_hex(4)}"


def as_list(key: bytes, wanted: Spellings) -> Suppression:
    """Give a list of one person, to find them by."""
    return erasure_list.suppression_of(key, [_request(key, [], wanted, "")])


def _request(key: bytes, kinds: list[str], wanted: Spellings, receipt: str) -> Erasure:
    return Erasure(
        receipt=receipt,
        asked_at=datetime.now(UTC),
        kinds=kinds,
        key=erasure_list.fingerprint(key),
        hashes={kind: sorted(keyed(key, each) for each in values) for kind, values in wanted.items()},
    )


def resolve(job: Connection, subject: Subject, chosen: Sequence[int]) -> Resolved:
    if not subject.kinds:
        return Resolved({})
    subject = with_area_codes(job, subject)
    ids = {as_person(row): person_id(row) for row in people.everyone(job)}
    found = candidates(subject, ids)
    if any(not 0 <= number <= len(found) for number in chosen) or (len(found) > 1 and not chosen):
        raise NamesakesError(could_be(job, subject))
    theirs = [row for number, rows in enumerate(found, 1) if not chosen or number in chosen for row in rows]
    others = [row for row in ids if row not in theirs]
    wanted = spellings(subject, theirs, others)
    return Resolved(wanted, theirs, Resemblance(subject, wanted, others))


def could_be(job: Connection, subject: Subject) -> list[dict[str, Any]]:
    """List the people of the directory who could be meant, each under the number that chooses them."""
    ids = {as_person(row): person_id(row) for row in people.everyone(job)}
    found = candidates(subject, ids)
    authors = [ids[row] for rows in found for row in rows]
    written = dict(job.all(tuple[int, int], _SQL["tickets_by_author"], {"authors": authors}))
    return [_choice(n, rows, sum(written.get(ids[r], 0) for r in rows)) for n, rows in enumerate(found, 1)]


def with_area_codes(job: Connection, subject: Subject) -> Subject:
    return replace(subject, phones=tuple(_with_area_code(job, phone) for phone in subject.phones))


def _with_area_code(job: Connection, typed: str) -> str:
    """Complete a number that was typed without its area code with the one that the base has it under."""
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
