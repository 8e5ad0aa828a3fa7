"""`kb whatsapp`."""

import typer

from kb_assets.cli.output import Json, say, show_table, write_json

whatsapp = typer.Typer(help="Talk to customers on WhatsApp.")


@whatsapp.command()
def send() -> None:
    """Send the replies that wait, until stopped. Only this command needs KB_WHATSAPP_TOKEN."""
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
    """Show whether the sender runs, and what became of the last week's replies."""
    from kb_assets.conversation.whatsapp.statuses import sending
    from kb_assets.db.database import Database
    from kb_assets.db.roles import Role
    from kb_assets.outbound.whatsapp import BAD_TOKEN

    with Database.from_environment().connect(Role.SERVICE) as service:
        found = sending(service)
    if as_json:
        write_json({"sender_runs": found.sender_runs, "replies": [each._asdict() for each in found.replies]})
        return
    say("The sender runs." if found.sender_runs else "No sender runs. Start `kb whatsapp send`.", "bold")
    if any((each.state, each.reason) == ("waiting", BAD_TOKEN) for each in found.replies):
        say("Meta refuses the token. The replies wait: start the sender again with a new one.", "red")
    if found.replies:
        show_table("Replies", ("state", "reason", "replies", "oldest"), found.replies)
    else:
        say("There has been no reply in the last week.")
