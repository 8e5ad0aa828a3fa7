"""`kb db`."""

from pathlib import Path
from typing import Annotated

import typer

from kb_assets.cli.output import say, show_table
from kb_assets.cli.pipeline.load import bring_up_to_date

db = typer.Typer(help="Tune, back up, restore or stop the database.")

_CARRIED = {
    "erasures": "Erasures applied again",
    "revoked_keys": "Keys that stay revoked",
    "newer_keys": "Keys made since, to be made again",
    "retired_cases": "Cases that stay retired",
    "leak_reports": "Leak reports that still hold their tickets",
    "tickets_held": "Tickets withdrawn or changed since, which wait for `kb load`",
    "tickets_cleaned_again": "Tickets out of search until they are cleaned again, now",
    "keep_rules_left_out": "Keep rules of the backup that were left out",
    "people": "People added to the directory",
    "self_service_off": "Customers whose self-service stays off",
    "conversations": "Conversations begun or continued",
    "new_cases": "New cases",
    "requests": "The officer's requests, made or ended",
    "notes": "Private notes posted or removed",
    "events": "Outbox events queued or settled",
    "transfers": "Rows of the transfer ledger",
    "spending": "Rows of the spending ledger",
    "log_entries": "Entries of the officer's log",
    "api_embedders": "API embedders that stay dropped",
    "expired": "Rows that retention deleted again",
}
_NOTES = {
    "rules": "This home's rules.toml stays in force, with any remove rules that only the backup had.",
    "switches_off": "Writing to the helpdesk is off. `kb notes on` and `kb chat tickets on` turn it on again.",
    "lost_requests": "Some of the officer's requests were waiting, and are lost. /pedidos lists them; ask again.",
    "policy": "The stricter policy for sensitive tickets stays in force.",
    "source": "The source and its options stay those of the last load. To read another, run `kb load SOURCE`.",
}
_NEED_STEPS = (
    "erasures",
    "tickets_held",
    "tickets_cleaned_again",
    "people",
    "api_embedders",
    "rules",
    "policy",
)
_FROM_THE_JOURNAL = (
    "There was no base here, so only the home's files told what was taken back since. Conversations and new cases "
    "since the backup are lost, and its waiting events are sent again under the same ids."
)
_NOTHING_KNOWN = (
    "This home knows of no key revoked, case retired or ticket withdrawn since the backup. Before people use it, "
    "run `kb load` and check `kb keys list`."
)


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

    if undo and memory:
        raise typer.BadParameter("--undo takes no --memory")
    database = Database.from_environment()
    changes = (
        tuning.undo(database)
        if undo
        else tuning.tune(database, None if memory is None else tuning.parse(memory))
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
    from kb_assets.db.backup import dump
    from kb_assets.db.database import Database

    dump.backup(Database.from_environment(), file, lambda: say("Waiting for a load to end.", stderr=True))
    say(
        f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds personal data; keep it as you keep the base."
    )


@db.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file written by `kb db backup`.")],
    yes: Annotated[bool, typer.Option("--yes", help="Replace the base that is here.")] = False,
) -> None:
    """Restore a backup into this home's database. What was restricted or asked for since then still holds."""
    from kb_assets.db.database import Database
    from kb_assets.defs.build import migrate_instance
    from kb_assets.defs.load import Load
    from kb_assets.privacy import restoring

    database = Database.from_environment()
    report = restoring.restore(database, file, replace=yes)
    migrate_instance(database)
    say(f"Restored the backup of {report.made_at.astimezone():%Y-%m-%d %H:%M}.")
    if rows := [(label, report.counts[name]) for name, label in _CARRIED.items() if report.counts[name]]:
        show_table("Carried forward", ("What", "Count"), rows)
    for name, note in _NOTES.items():
        if report.counts[name]:
            say(note, "yellow")
    if not report.had_base:
        say(_FROM_THE_JOURNAL if report.had_journal else _NOTHING_KNOWN, "yellow")
    if any(report.counts[name] for name in _NEED_STEPS):
        bring_up_to_date(Load(read_source=False))
    say("`kb load` brings it up to date.")


@db.command()
def stop() -> None:
    """Stop the embedded server. The next command starts it again."""
    from kb_assets.db.server import EmbeddedServer
    from kb_assets.settings import read_settings

    was_running = EmbeddedServer(read_settings().home).stop()
    say("The database is stopped." if was_running else "No database was running.")
