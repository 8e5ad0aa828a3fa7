"""From what people call a ticket to its id, and back."""

from collections.abc import Iterable, Sequence

from kb_assets.db.queries import Connection, queries
from kb_assets.errors import KbError
from kb_assets.ticket import id_in, id_of, tidy

_SQL = queries("erasure")


def known_tickets(job: Connection, typed: Sequence[str]) -> dict[int, str]:
    """The id of each, with what was typed. Any ticket that a read has met counts, in scope or not."""
    found = {}
    for place, name in enumerate(typed, 1):
        key = tidy(name).removeprefix("#")
        number = id_in(key)
        asked = {"id": number, "derived": id_of(key), "key": key}
        ids = [row.id for row in job.execute(_SQL["tickets_named"], asked)]
        # What was typed is not repeated: it may be a person's number, given to the wrong option.
        which = f"--ticket number {place}" if len(typed) > 1 else "--ticket"
        if not ids:
            raise KbError(
                "unknown_ticket",
                f"{which} is no id or key that a read of the source has met; nothing was recorded. "
                "Correct it, or run `kb load` first if the ticket is new.",
            )
        if len(ids) > 1 and number not in ids:
            raise KbError(
                "unknown_ticket", f"{which} is the key of tickets {', '.join(map(str, ids))}. Give one id."
            )
        found[number if number is not None and number in ids else ids[0]] = key
    return found


def keys_of(job: Connection, ids: Iterable[int], typed: dict[int, str]) -> dict[int, str]:
    """The key of each ticket whose id is derived from it, as far as it is stored or was typed."""
    stored = job.execute(_SQL["keys"], {"ids": list(ids)}).fetchall()
    return {ticket: key for ticket, key in (*typed.items(), *stored) if id_of(key) == ticket}
