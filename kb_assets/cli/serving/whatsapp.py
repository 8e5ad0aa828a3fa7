"""`kb whatsapp`."""

import typer

from kb_assets.cli.output import Json, say, show_table, write_json
from kb_assets.cli.serving import whatsapp_senders

whatsapp = typer.Typer(help="Talk to customers on WhatsApp.")
whatsapp.command("map")(whatsapp_senders.map_senders)
whatsapp.command()(whatsapp_senders.unmap)
whatsapp.command("senders")(whatsapp_senders.list_senders)


@whatsapp.command()
def send() -> None:
    """Send the waiting replies, until stopped.

    Only this command needs KB_WHATSAPP_TOKEN. One sender works at a time, and a second takes over if it
    stops. Ctrl+C or SIGTERM lets the calls under way end.
    """
    from kb_assets.conversation.whatsapp.sender import send_until_stopped
    from kb_assets.db.database import Database
    from kb_assets.db.roles import Role
    from kb_assets.db.serving import Logins, ServingDatabase
    from kb_assets.outbound.whatsapp import target

    database = Database.from_environment()
    target(database.settings)
    send_until_stopped(ServingDatabase(database.settings, Logins.of(database, [Role.SERVICE])))


@whatsapp.command()
def status(as_json: Json = False) -> None:
    """Count the messages received and last week's replies.

    It also says whether a sender runs.
    """
    from kb_assets.conversation.whatsapp.senders import figures
    from kb_assets.conversation.whatsapp.statuses import sending
    from kb_assets.db.database import Database
    from kb_assets.db.roles import Role
    from kb_assets.outbound.whatsapp import BAD_TOKEN

    with Database.from_environment().connect(Role.SERVICE) as service:
        found, received = sending(service), figures(service)
    if as_json:
        replies = [each._asdict() for each in found.replies]
        write_json({**received, "sender_runs": found.sender_runs, "replies": replies})
        return
    show_table("Received", ("", ""), [(name.replace("_", " "), count) for name, count in received.items()])
    say("The sender runs." if found.sender_runs else "No sender runs. Start `kb whatsapp send`.", "bold")
    if any((each.state, each.reason) == ("waiting", BAD_TOKEN) for each in found.replies):
        say("Meta refuses the token. The replies wait: start the sender again with a new one.", "red")
    if found.replies:
        show_table("Replies", ("state", "reason", "replies", "oldest"), found.replies)
    else:
        say("There has been no reply in the last week.")
