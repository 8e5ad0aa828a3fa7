"""`kb db`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kb_assets.cli.output import say, show_table
from kb_assets.cli.pipeline.load import bring_up_to_date

if TYPE_CHECKING:
    from kb_assets.db.database import Database

db = typer.Typer(help="Tune, back up, restore, update or stop the database.")
Key = Annotated[Path | None, typer.Option(help="The key's file, if not KB_BACKUP_KEY_FILE.", readable=False)]

_CARRIED = {
    "erasures": "Erasures applied again",
    "revoked_keys": "Keys that stay revoked",
    "newer_keys": "Keys made since, to be made again",
    "senders_removed": "WhatsApp senders whose customer lost one since, to be mapped again",
    "groups_removed": "Groups changed since, to be mapped again",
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
_FROM_THE_BACKUP = (
    "What the backups knew of erasures and revocations is in this home now. Nothing after the newest one is known: "
    "before people use the base, run `kb load`, and erase, revoke and retire again."
)
_KEY_LOSS = (
    "Copy this file now to a place off this machine and apart from the backups, such as a password manager. "
    "Without it nobody can restore them."
)
_ENCRYPTED = "It is encrypted, and cannot be restored without its key."
_PLAIN = "It holds personal data, unencrypted; keep it as you keep the base, or see `kb db key --help`."


@db.command()
def tune(
    memory: Annotated[
        str | None, typer.Option(help="The server's memory, as in 16GB. Needed with KB_DATABASE_URL.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Put back the earlier values.")] = False,
) -> None:
    """Fit PostgreSQL's memory settings to the machine.

    It gives shared_buffers a quarter of the memory, effective_cache_size a half, maintenance_work_mem an
    eighth and work_mem 1/256, each within bounds. It restarts the embedded server if that is needed, and
    refuses while a load runs. Undo it before you move a home to a smaller machine, where the server might not
    start.

    On your own server, shared_buffers is set with ALTER SYSTEM, or the statement is printed for a superuser,
    and you restart the server. The other three are set for this database only.
    """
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
def key(
    file: Annotated[Path, typer.Argument(help="The key's file. Keep it apart from the backups.")],
    rotate: Annotated[bool, typer.Option("--rotate", help="Add a new key, keeping the old ones.")] = False,
) -> None:
    """Make the key that encrypts backups. Losing it loses them.

    It is an `age` key, so `age -d -i KEY` opens a backup too. Name the file in KB_BACKUP_KEY_FILE, and keep a
    copy off this machine. A backup is refused if the key lies with the backups, or if every account can read
    it.
    """
    from kb_assets.db.backup import keys
    from kb_assets.settings import read_settings

    settings = read_settings()
    keys.check_apart(file, settings.backup_dir)
    public = keys.add(file, rotate=rotate)
    say(f"Wrote a new key to {file}. Its public half is {public}.")
    if settings.backup_key_file != file.resolve():
        say(f"To encrypt backups with it, set KB_BACKUP_KEY_FILE={file.resolve()}")
    say(_KEY_LOSS, "yellow")


@db.command()
def backup(
    file: Annotated[
        Path | None,
        typer.Argument(help="The file to write, or replace. Default: a new one in KB_BACKUP_DIR."),
    ] = None,
) -> None:
    """Back up the base, encrypted if a key is set.

    The file also holds the rules and Dagster's runs, and only its owner can read it. It replaces an earlier
    backup, and no other kind of file. A backup and a load wait for each other, while searches go on.
    """
    from kb_assets.privacy import backups

    database = _database(file)
    facts = backups.back_up(database, file, on_wait=lambda: say("Waiting for a load to end.", stderr=True))
    written = file or f"{database.settings.backup_dir}/{facts['file']}"
    say(
        f"Wrote {written} ({facts['backup_bytes'] / 1e6:,.1f} MB). {_ENCRYPTED if facts['encrypted'] else _PLAIN}"
    )
    if not file:
        say(f"Backups kept: {facts['backups_kept']:,}. Deleted: {facts['backups_deleted']:,}.")


@db.command()
def verify(
    file: Annotated[
        Path | None, typer.Argument(help="A backup. Default: the newest in KB_BACKUP_DIR.")
    ] = None,
    key: Key = None,
) -> None:
    """Test-restore a backup in a throwaway server.

    It compares each table's rows with the backup's own counts, and searches the copy. The base is not
    touched. While it runs, the copy lies unencrypted in KB_BACKUP_SCRATCH_DIR or the home, and needs the
    base's size and 0.4 GB more.
    """
    from kb_assets.privacy import backups

    facts = backups.verify(_database(file, key), file)
    made_at = datetime.fromtimestamp(facts["backup_made_at"], UTC).astimezone()
    say(f"{file or facts['file']}, of {made_at:%Y-%m-%d %H:%M}, restores.")
    if facts["tables_compared"]:
        say(f"All {facts['rows_compared']:,} rows of its {facts['tables_compared']:,} tables came back.")
    else:
        say("An older release wrote it, so it lists no row counts to compare.")
    say(
        f"Search works on its {facts['cases_restored']:,} cases."
        if facts["cases_restored"]
        else "It has no case to search."
    )


def _database(file: Path | None, key: Path | None = None) -> "Database":
    from kb_assets.db.database import Database
    from kb_assets.settings import read_settings

    settings = read_settings()
    if not (file or settings.backup_dir):
        raise typer.BadParameter("name a file, or set KB_BACKUP_DIR")
    return Database(settings.model_copy(update={"backup_key_file": key}) if key else settings)


@db.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file written by `kb db backup`.")],
    yes: Annotated[bool, typer.Option("--yes", help="Replace the base that is here.")] = False,
    key: Key = None,
) -> None:
    """Restore a backup, keeping later erasures and revocations.

    Whatever else was restricted or asked for since the backup still holds too, and the command counts it.
    Stop `kb ui` and the workers first, and run `kb load` afterwards. Restore only your own backups, since a
    dump is SQL that runs with the pipeline's rights.
    """
    from kb_assets.defs.build import migrate_instance
    from kb_assets.defs.load import Load
    from kb_assets.privacy import restoring

    database = _database(file, key)
    report = restoring.restore(database, file, replace=yes)
    migrate_instance(database)
    say(f"Restored the backup of {report.made_at.astimezone():%Y-%m-%d %H:%M}.")
    if rows := [(label, report.counts[name]) for name, label in _CARRIED.items() if report.counts[name]]:
        show_table("Carried forward", ("What", "Count"), rows)
    for name, note in _NOTES.items():
        if report.counts[name]:
            say(note, "yellow")
    if not report.had_base:
        otherwise = _FROM_THE_BACKUP if report.brought_files else _NOTHING_KNOWN
        say(_FROM_THE_JOURNAL if report.had_journal else otherwise, "yellow")
    if any(report.counts[name] for name in _NEED_STEPS):
        bring_up_to_date(Load(read_source=False))
    say("`kb load` brings it up to date.")


@db.command()
def update() -> None:
    """Update PostgreSQL and pgvector, and restart the embedded server.

    It keeps PostgreSQL's major version, and refuses while a load or a backup runs. The restart ends `kb ui`,
    so start that again. With KB_DATABASE_URL, only the programs for backups are updated.
    """
    from kb_assets.db.database import Database
    from kb_assets.db.update import update

    database = Database.from_environment()
    before, after, restarted = update(database)
    if before == after:
        say(f"{after} is the newest on offer.")
    else:
        say(f"{'The server was restarted on' if restarted else 'Now on'} {after}.")
        if before:
            say(f"{before} stays in {before.folder}. Delete that once no home's server runs from it.")
    if not database.server:
        say("Only backups use these programs. The server of KB_DATABASE_URL is yours to update.")


@db.command()
def stop() -> None:
    """Stop the embedded server until the next command."""
    from kb_assets.db.server import EmbeddedServer
    from kb_assets.settings import read_settings

    was_running = EmbeddedServer(read_settings().home).stop()
    say("The database is stopped." if was_running else "No database was running.")
