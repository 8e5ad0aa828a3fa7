"""`kb db`."""

from typing import Annotated

import typer

from kb_assets.cli.output import say, show_table

db = typer.Typer(help="Tune, back up, restore or stop the database.")


@db.command()
def tune(
    memory: Annotated[
        str | None, typer.Option(help="The server's memory, as in 16GB. Needed with KB_DATABASE_URL.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Put back the values from before tuning.")] = False,
) -> None:
    """Set the database's memory settings from the machine's memory, and keep the old values."""
    from kb_assets.db import tuning
    from kb_assets.db.database import Database
    from kb_assets.db.memory import parse
    from kb_assets.settings import read_settings

    if undo and memory:
        raise typer.BadParameter("--undo takes no --memory")
    database = Database(read_settings())
    changes = (
        tuning.undo(database) if undo else tuning.tune(database, None if memory is None else parse(memory))
    )
    show_table("Memory settings", ("Setting", "Before", "After"), (change[:3] for change in changes))
    for change in changes:
        if change.for_superuser:
            say(f"{change.name} needs a superuser. Have one run: {change.for_superuser};", "yellow")
        if change.awaits_restart:
            say(f"{change.name} holds for the whole server, and changes when you restart it.", "yellow")
    if not undo:
        say(f"The old values are in {tuning.record_file(database)}; `kb db tune --undo` puts them back.")


@db.command()
def stop() -> None:
    """Stop the embedded server. The next command starts it again."""
    from kb_assets.db.server import EmbeddedServer
    from kb_assets.settings import read_settings

    say(
        "The database is stopped."
        if EmbeddedServer(read_settings().home).stop()
        else "No database was running."
    )
