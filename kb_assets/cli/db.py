"""`kb db`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_assets.cli.load import bring_up_to_date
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
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write. An earlier backup is replaced.")],
) -> None:
    """Write the base, its rules and Dagster's runs to one private file. It holds personal data."""
    from kb_assets.db import backup
    from kb_assets.db.database import Database
    from kb_assets.settings import read_settings

    backup.backup(Database(read_settings()), file, lambda: say("Waiting for a load to end.", stderr=True))
    say(
        f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds personal data; keep it as you keep the base."
    )


@db.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file written by `kb db backup`.")],
    yes: Annotated[bool, typer.Option("--yes", help="Replace the base that is here.")] = False,
) -> None:
    """Restore a backup into this home's database."""
    from kb_assets.db import backup
    from kb_assets.db.database import Database
    from kb_assets.defs.load import Load
    from kb_assets.privacy.requests import reapply
    from kb_assets.settings import read_settings

    settings = read_settings()
    reapplied: list[int] = []
    manifest = backup.restore(
        Database(settings), file, replace=yes, before_serving=lambda base: reapplied.append(reapply(base))
    )
    if any(reapplied):
        say(f"Erasures made since that backup, and applied again before serving: {sum(reapplied):,}.")
        bring_up_to_date(Load(read_source=False))
    say(
        f"Restored the backup of {manifest.made_at.astimezone():%Y-%m-%d %H:%M}. `kb load` brings it up to date."
    )
    if (aside := backup.rules_set_aside(settings.rules_file)).exists():
        say(f"The rules that this home had before are in {aside}.", "yellow")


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
