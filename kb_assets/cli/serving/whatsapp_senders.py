"""`kb whatsapp map`, `unmap` and `senders`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_assets.cli.output import Json, say, show_table, write_json
from kb_assets.errors import KbError

Sender = Annotated[str | None, typer.Argument(help="A phone with its area code, or a WhatsApp user id.")]


def map_senders(
    sender: Sender = None,
    client: Annotated[str | None, typer.Argument(help="The customer, as its tickets name it.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="A spreadsheet with the columns telefone and cliente.")
    ] = None,
) -> None:
    """Say which customer a phone writes for.

    After `kb chat enable`, whoever holds the phone can read that customer's solved cases. A foreign phone
    needs + and its country.

    A file adds and moves senders, and removes none. Rows with no sender are passed over, and any other bad
    row refuses the whole file.
    """
    from kb_assets.conversation.whatsapp import sender_files, senders
    from kb_assets.db.database import Database

    if file and sender is None:
        wanted, blank = sender_files.read_senders(file)
    elif sender is not None and client is not None and not file:
        wanted, blank = {senders.require_address(sender): client}, 0
    else:
        raise KbError("bad_usage", 'Give a sender and a customer, as in "(48) 99555-0142" acme, or --file.')
    counts, without_tickets = senders.map_senders(Database.from_environment(), wanted)
    say(
        "Senders: {added:,} added, {moved:,} moved from another customer, {unchanged:,} unchanged.".format(
            **counts
        )
    )
    warnings = {
        "Rows without a sender, passed over": blank,
        "Left out because the person has been erased": counts["erased"],
        "No searchable ticket has these customers, whose names must match exactly": ", ".join(
            without_tickets
        ),
    }
    for warning, value in warnings.items():
        if value:
            say(f"{warning}: {value}.", "yellow", stderr=True)


def unmap(
    sender: Sender = None,
    client: Annotated[str | None, typer.Option(help="Instead, every sender of this customer.")] = None,
) -> None:
    """Make a sender unknown again.

    Its conversation ends, and replies that have not left are dropped.
    """
    from kb_assets.conversation.whatsapp import senders
    from kb_assets.db.database import Database

    if (sender is None) == (client is None):
        raise KbError("bad_usage", "Give a sender, or --client.")
    addresses = [] if sender is None else [senders.require_address(sender)]
    if not (count := senders.unmap(Database.from_environment(), addresses, client)):
        raise KbError("not_found", "No such sender is mapped. See `kb whatsapp senders`.")
    say(f"Senders that are now unknown: {count:,}.")


def list_senders(
    client: Annotated[str | None, typer.Option(help="Only this customer's.")] = None,
    unknown: Annotated[
        bool, typer.Option("--unknown", help="Only those who wrote and are not mapped.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the senders and their customers.

    It says when each last wrote. Phones are personal data.
    """
    from kb_assets.conversation.whatsapp import senders
    from kb_assets.db.database import Database

    found = senders.listing(Database.from_environment(), client, unknown)
    if as_json:
        write_json([each._asdict() for each in found])
    elif found:
        rows = [(each.sender, each.client or "(unknown)", each.wrote_at) for each in found]
        show_table("WhatsApp senders", ("sender", "customer", "last wrote"), rows)
    else:
        say("There is no such sender.")
