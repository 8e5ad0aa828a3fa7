"""`kb notes`."""

from typing import Annotated

import typer

from kb_assets.cli.output import Json, plain, say, show_indented, show_table, write_json

notes = typer.Typer(help="Put the suggestions in the helpdesk, as a private note on each new ticket.")


@notes.command()
def preview(
    limit: Annotated[int, typer.Option(min=1, max=200, help="How many open tickets, newest first.")] = 5,
    as_json: Json = False,
) -> None:
    """Show the private notes that open tickets would get.

    Nothing is posted.
    """
    from kb_assets.db.database import Database
    from kb_assets.pipeline.notes import state

    drafts = list(state.preview(Database.from_environment(), limit))
    if as_json:
        write_json({"tickets": drafts})
        return
    for each in drafts:
        say(f"{each['key'] or '#' + str(each['ticket'])} {each['title']}", "bold")
        if each["reason"]:
            show_indented(plain(f"No note. {each['cause']} [{each['reason']}]", "dim"))
        for case in each["cases"]:
            show_indented(plain(f"{case['name']} {case['title']}\n{case['solution']}\n{case['url']}"))
    say("Nothing was posted." if drafts else "The base has no open ticket.")


@notes.command()
def on() -> None:
    """Post suggestions as a private note on each new ticket.

    Older tickets get none. `kb ui` posts the notes, or else each `kb load`. This also starts them again after
    one was found to be public.
    """
    from kb_assets.db.database import Database
    from kb_assets.pipeline.notes import state

    helpdesk, lacks = state.turn_on(Database.from_environment())
    for lack in lacks:
        say(lack, "yellow")
    say(f"Notes are on for tickets opened in {helpdesk} from now on. `kb ui` posts them.")


@notes.command()
def off() -> None:
    """Post no more notes.

    One that quotes a case is still removed when that case is withdrawn.
    """
    from kb_assets.db.database import Database
    from kb_assets.pipeline.notes import state

    state.turn_off(Database.from_environment())
    say("Notes are off.")


@notes.command()
def status(as_json: Json = False) -> None:
    """Count the notes posted, used, skipped and removed.

    It also says why tickets with suggestions got no note.
    """
    from kb_assets.db.database import Database
    from kb_assets.pipeline.notes import state
    from kb_assets.pipeline.notes.drafting import REASONS

    found = state.summary(Database.from_environment())
    if as_json:
        write_json(found)
        return
    is_on = f"on for {found['helpdesk']} since {plain(found['since'])}" if found["on"] else "off"
    say(f"Notes are {is_on}. Posted: {found['posted']:,}. Used: {found['used']:,}.\n", "bold")
    rows = [
        (each["state"], each["reason"], each["notes"], ", ".join(map(str, each["latest_tickets"])))
        for each in found["notes"]
    ]
    if rows:
        show_table("Notes", ("state", "reason", "tickets", "the latest"), rows)
    for reason in (each["reason"] for each in found["notes"] if each["reason"] in REASONS):
        say(f"{reason}: {REASONS[reason]}")
    for warning in found["warnings"]:
        say(warning, "yellow")
