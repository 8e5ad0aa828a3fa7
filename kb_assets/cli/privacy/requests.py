"""`kb subject`, `kb forget` and `kb expire`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kb_assets.cli.output import Json, say, show_table, write_json
from kb_assets.cli.pipeline.load import bring_up_to_date
from kb_assets.cli.privacy.lineage import show_notes
from kb_assets.errors import KbError

if TYPE_CHECKING:
    from kb_assets.db.database import Database
    from kb_assets.privacy.erasure.subjects import Subject

Names = Annotated[list[str] | None, typer.Option("--name", help="The person's full name.")]
Cpfs = Annotated[list[str] | None, typer.Option("--cpf", help="Their CPF.")]
Emails = Annotated[list[str] | None, typer.Option("--email", help="An e-mail address of theirs.")]
Phones = Annotated[list[str] | None, typer.Option("--phone", help="A phone number of theirs.")]
Chosen = Annotated[
    list[int] | None, typer.Option("--person", help="Among namesakes, the number of their entry; 0 for none.")
]
_IDS_SHOWN = 200

Keys = dict[int, str]


def subject(
    ticket: Annotated[list[str] | None, typer.Option(help="A ticket of theirs, by id or key.")] = None,
    name: Names = None,
    cpf: Cpfs = None,
    email: Emails = None,
    phone: Phones = None,
    person: Chosen = None,
    copy: Annotated[bool, typer.Option("--copy", help="Write a copy of their data, for them.")] = False,
    as_json: Json = False,
) -> None:
    """List the tickets by or about one person, and who received them.

    Without --copy it changes nothing and shows no ticket text. A copy is written to KB_HOME/copies, and
    deleted after 30 days. Read it before you hand it over, since the cleaner can miss someone else's name.
    """
    from kb_assets.db.database import Database
    from kb_assets.privacy.erasure.requests import access

    who = _subject(name, cpf, email, phone)
    if not (who.kinds or ticket):
        raise KbError("bad_usage", "Say who, with --name, --cpf, --email, --phone or --ticket.")
    database = Database.from_environment()
    if copy:
        _copy(database, who, ticket or [], person or [], as_json)
        return
    found = _listing_namesakes(lambda: access(database, who, person or (), ticket or ()), as_json)
    if as_json:
        write_json(found)
        return
    kinds = ("tickets", "conversations", "articles", "directory_entries")
    is_sender = any(found["whatsapp"].values())
    if not (is_sender or any(found[kind] for kind in kinds)):
        say("No ticket, conversation or directory entry matches. Check the spelling.", "bold")
        return
    keys = found["keys"]
    facts = [
        (key.replace("_", " "), _ids(found[key], keys))
        for key in ("tickets", "as_author", "visible_after_cleaning")
    ]
    if is_sender:
        facts.append(("WhatsApp sender of", ", ".join(found["whatsapp"]["mapped_to"]) or "no customer"))
    if found["conversations"]:
        facts.append(("conversations", ", ".join(found["conversations"])))
    if found["articles"]:
        facts.append(("articles", ", ".join(found["articles"])))
    show_table("In the base", ("", ""), [("directory entries", found["directory_entries"]), *facts])
    if found["readers"]:
        rows = [
            (
                each["customer"] or "(none)",
                "staff and the customer" if each["has_access"] else "staff",
                _ids(each["tickets"], keys),
            )
            for each in found["readers"]
        ]
        show_table("Who can search them, pseudonymised", ("customer", "readers", "tickets"), rows)
    _show_recipients(found["recipients"], keys)


def _copy(database: "Database", who: "Subject", tickets: list[str], chosen: list[int], as_json: bool) -> None:
    from kb_assets.privacy.copy.answer import answer_in
    from kb_assets.privacy.erasure.requests import new_receipt, transaction
    from kb_assets.privacy.officer.subjects import record_command

    if not who.kinds:
        raise KbError("bad_usage", "--copy needs to know whose: give --name, --cpf, --email or --phone.")
    with transaction(database, keep=False) as job:
        receipt = _listing_namesakes(
            lambda: answer_in(job, database.settings, who, tickets, chosen, receipt=new_receipt()), as_json
        )
    record_command(database, "access", "kb subject", receipt)
    if as_json:
        write_json(receipt)
        return
    rows = [(name.replace("_", " "), count) for name, count in receipt["counts"].items()]
    show_table(f"Receipt {receipt['receipt']}", ("", ""), rows)
    if left_out := receipt["tickets_left_out"]:
        say(
            f"Left out, as another customer's or perhaps a namesake's: {_ids(left_out, receipt['ticket_names'])}."
        )
        say("Pass --ticket for each that you know to be about the person.")
    say(f"Wrote {database.settings.home / receipt['file']}. Read it before you hand it over.", "bold")
    say(f"It is deleted after {receipt['kept_until']:%Y-%m-%d}.")


def forget(
    ticket: Annotated[list[str] | None, typer.Option(help="A ticket to remove, by id or key.")] = None,
    name: Names = None,
    cpf: Cpfs = None,
    email: Emails = None,
    phone: Phones = None,
    person: Chosen = None,
    yes: Annotated[bool, typer.Option("--yes", help="Erase. Without it, only count.")] = False,
    key_is_lost: Annotated[
        bool,
        typer.Option("--key-is-lost", help="Abandon an erasure list whose key is gone."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Erase a ticket, or one person from every ticket, for good.

    Give all that you know of the person at once. The directory holds no CPF or phone, and a nickname needs
    its own --name.

    A second, looser search then reports what may be left. The "outcome" is "erased", "nothing_found" or
    "incomplete". The last exits with 1 under --yes, and "left" lists each "ticket", "place", "message" and
    what it is "like". In JSON, tickets are ids, and "keys" gives the key of each id that is derived from one.

    After --key-is-lost --yes, every earlier request must be made again.
    """
    from kb_assets.db.activity import operator
    from kb_assets.db.database import Database
    from kb_assets.defs.load import Load
    from kb_assets.privacy.erasure import requests
    from kb_assets.privacy.officer.subjects import record_command

    database, who = Database.from_environment(), _subject(name, cpf, email, phone)
    if key_is_lost and yes and not (who.kinds or ticket):
        say(f"Abandoned {requests.abandon_list(database):,} requests. Make each again before the next load.")
        return
    if key_is_lost or not (who.kinds or ticket):
        raise KbError(
            "bad_usage", "Give --ticket, --name, --cpf, --email or --phone; or only --key-is-lost --yes."
        )
    receipt = _listing_namesakes(
        lambda: requests.forget(database, who, ticket or (), person or (), yes, logged_as=operator()), as_json
    )
    try:
        if yes:
            record_command(database, "erasure", "kb forget", receipt)
            bring_up_to_date(Load(read_source=False))
            receipt["notes"] = requests.notes_now(database, receipt["notes"])
    finally:
        # The erasure is committed whatever becomes of the steps after it, so its receipt is never lost.
        (write_json if as_json else _show_receipt)(receipt)
    if yes and receipt["left"]:
        raise KbError(
            "erasure_incomplete",
            "The erasure is recorded, but something like the person is left where the receipt says. Look there; "
            "erase that spelling with another --name, or its ticket with --ticket.",
        )


def expire(as_json: Json = False) -> None:
    """Apply the retention settings now.

    It deletes what has outlived KB_BRUTO_DAYS, KB_LOG_DAYS, KB_CONVERSATION_DAYS or KB_ACTIVITY_DAYS, as `kb
    ui` does each night.
    """
    from kb_assets.db.base import recorded_base
    from kb_assets.db.database import Database
    from kb_assets.defs import retention
    from kb_assets.defs.build import open_instance

    database = Database.from_environment()
    if not recorded_base(database):
        raise database.no_base()
    with open_instance(database) as instance:
        counts = retention.expire(instance, database)
    if as_json:
        write_json(counts)
    else:
        show_table("Expired", ("", ""), [(name.replace("_", " "), count) for name, count in counts.items()])


def _subject(*given: list[str] | None) -> "Subject":
    from kb_assets.privacy.erasure.subjects import Subject

    return Subject(*(tuple(values or ()) for values in given))


def _listing_namesakes(request: Callable[[], dict[str, Any]], as_json: bool) -> dict[str, Any]:
    from kb_assets.privacy.erasure.requests import NamesakesError

    try:
        return request()
    except NamesakesError as error:
        if as_json:
            write_json({"namesakes": error.choices})
        elif error.choices:
            show_table("Namesakes", list(error.choices[0]), [list(each.values()) for each in error.choices])
        raise


def _show_receipt(receipt: dict[str, Any]) -> None:
    if receipt["outcome"] == "nothing_found":
        say("Nothing in the base matches, so there is nothing to erase. Check the spelling.", "bold")
        if receipt["receipt"]:
            say(f"The request is recorded as {receipt['receipt']}, and every later read obeys it.")
    else:
        rows = [("asked at", receipt["at"]), ("by", ", ".join(receipt["kinds"]))]
        rows += [(name.replace("_", " "), count) for name, count in receipt["counts"].items()]
        title = f"Receipt {receipt['receipt']}" if receipt["receipt"] else "An erasure would reach"
        show_table(title + " (incomplete)" * bool(receipt["left"]), ("", ""), rows)
        _show_recipients(receipt["recipients"], receipt["keys"])
        show_notes("Private notes that quote them", receipt["notes"])
        _show_left(receipt)
    if receipt["named_in_rules_file"]:
        say("rules.toml names the person too. Take that entry out.", "yellow")
    if not receipt["receipt"]:
        say("Nothing was changed. Pass --yes to erase; that cannot be undone.", "bold")
    else:
        say("Keep a copy of erasures.jsonl and erasure.key from KB_HOME, apart from unencrypted backups.")
        if days := receipt["backup_days"]:
            say(
                f"Earlier daily backups still hold the data, for {days:,} more days if the schedule keeps running."
            )
            say("Run `kb db backup` now, so that the newest backup knows of this request.")


def _show_left(receipt: dict[str, Any]) -> None:
    if not (left := receipt["left"]):
        say("A second, looser search of every layer finds nothing left.")
        return
    rows = [
        (
            "" if each["ticket"] is None else _ids([each["ticket"]], receipt["keys"]),
            each["place"],
            each["message"],
            ", ".join(each["like"]),
        )
        for each in left[:_IDS_SHOWN]
    ]
    title = "Still left" if receipt["receipt"] else "It would leave"
    show_table(f"{title}, by a looser search", ("ticket", "place", "message", "looks like"), rows)
    if left[_IDS_SHOWN:]:
        say(f"There are {len(left) - _IDS_SHOWN:,} more; --json gives all.")


def _show_recipients(recipients: list[dict[str, Any]], keys: Keys) -> None:
    if not recipients:
        say("No text of these tickets has left this machine.")
        return
    rows = [
        (each["destination"], each["purpose"], each["last_at"], _ids(each["tickets"], keys))
        for each in recipients
    ]
    show_table(
        "Recipients of these tickets' cleaned text", ("destination", "purpose", "last", "tickets"), rows
    )


def _ids(tickets: list[int], keys: Keys) -> str:
    more = f" and {len(tickets) - _IDS_SHOWN:,} more; --json gives all" if len(tickets) > _IDS_SHOWN else ""
    return ", ".join(keys.get(ticket, str(ticket)) for ticket in tickets[:_IDS_SHOWN]) + more or "none"
