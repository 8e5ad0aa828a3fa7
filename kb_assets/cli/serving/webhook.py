"""`kb webhook`."""

import typer

from kb_assets.cli.output import Json, plain, say, show_table, write_json

webhook = typer.Typer(help="See what the webhook has not taken, turn it on again, and send again.")


@webhook.command()
def status(as_json: Json = False) -> None:
    """Show the webhook's state and waiting events."""
    from kb_assets.db.database import Database
    from kb_assets.db.roles import Role
    from kb_assets.outbound import endpoint

    database = Database.from_environment()
    with database.connect(Role.SERVICE) as service:
        found = endpoint.summary(service, database.settings)
    if as_json:
        write_json(found)
        return
    if not found["origin"]:
        say("There is no webhook: KB_WEBHOOK_URL is not set.", "bold")
    elif since := found["disabled_at"]:
        say(f"{found['origin']} answered 410 at {plain(since)}, and is off until `kb webhook on`.", "bold")
    else:
        state = f"paused until {plain(found['paused_until'])}" if found["paused_until"] else "on"
        checks = "are sent" if found["sends_checks"] else "are not sent (KB_WEBHOOK_CHECKS)"
        say(f"{found['origin']} is {state}. Failed checks {checks}.", "bold")
    if rows := [list(each.values()) for each in found["events"]]:
        show_table("Events", ("type", "waiting", "given up", "oldest", "next attempt", "last failure"), rows)
    else:
        say("No event waits.")
    if found["origin"] and not found["sends_alerts"]:
        say("The chat's emergencies and requests for a person are not sent (KB_WEBHOOK_ALERTS).")


@webhook.command()
def on() -> None:
    """Call the webhook again after it answered 410, or end its pause."""
    from kb_assets.db.database import Database
    from kb_assets.db.roles import Role
    from kb_assets.outbound import endpoint

    database = Database.from_environment()
    with database.connect(Role.JOB) as job:
        endpoint.turn_on(job, database.settings)
    say("The webhook is on. `kb ui` sends what waits.")


@webhook.command()
def resend() -> None:
    """Retry every failed event.

    That includes those whose retries have ended. Each keeps its id.
    """
    from kb_assets.db.database import Database
    from kb_assets.db.roles import Role
    from kb_assets.outbound import endpoint

    database = Database.from_environment()
    with database.connect(Role.JOB) as job:
        events = endpoint.send_again(job, database.settings)
    say(f"Events that are due again: {events:,}. `kb ui` sends them." if events else "No event has failed.")
