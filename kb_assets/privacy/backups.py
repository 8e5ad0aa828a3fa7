"""Making a backup, and proving that it restores: what `kb db` and the schedule both do."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO

import psycopg

from kb_assets.db.backup import archive, dump, records, scratch
from kb_assets.db.backup.folder import Folder, made_at
from kb_assets.db.backup.records import Facts
from kb_assets.db.database import Database
from kb_assets.db.queries import Connection, queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError, without_text
from kb_assets.privacy import restoring
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets.settings import Settings

_SQL = queries("backup")
_OLDEST = timedelta(hours=30)  # A day, and the time that a backup may wait for a load.


def is_worth_keeping(database: Database) -> bool:
    """Whether there is a real base. Backups of the demo or of an empty one would push the real ones out."""
    if database.server and not database.server.exists:
        return False
    with database.open_job() as job, suppress(psycopg.errors.UndefinedTable):
        return job.one(bool, _SQL["is_real"])
    return False


def back_up(
    database: Database,
    file: Path | None = None,
    run: str | None = None,
    on_wait: Callable[[], None] = lambda: None,
) -> Facts:
    """Write a backup to `file`, or else to the folder. Where there is a folder, only its backups are recorded."""

    def to_file(path: Path) -> Facts:
        manifest = dump.backup(database, path, on_wait)
        return _facts(path, manifest) | {"encrypted": int(database.settings.encrypts_backups)}

    def to_folder() -> Facts:
        with scratch.turn(database.settings):
            folder = Folder(database.settings)
            if not is_worth_keeping(database):
                raise KbError(
                    "nothing_to_back_up", "Only a real base goes to KB_BACKUP_DIR. Load one, or name a file."
                )
            path = folder.prepare()
            facts = to_file(path) | {"file": path.name, "backups_deleted": folder.rotate(spared=path)}
            return facts | {"backups_kept": len(folder.files())}

    if not file:
        return records.recorded(database, records.BACKUP, run, to_folder)
    if database.settings.backup_dir:
        return to_file(file)
    return records.recorded(database, records.BACKUP, run, lambda: to_file(file))


def verify(database: Database, file: Path | None = None, run: str | None = None) -> Facts:
    """Restore `file`, or else the folder's newest, into a scratch server. Only this base's newest is recorded."""
    settings = database.settings

    def of_file(path: Path) -> Facts:
        with scratch.turn(settings) as lock:
            return _try_out(settings, path, lock)

    def of_newest() -> Facts:
        with scratch.turn(settings) as lock:
            folder = Folder(settings)
            path = _newest(folder)
            facts = _try_out(settings, path, lock)
            folder.note_restored(path)
            folder.rotate(spared=path)
        _check_age(datetime.fromtimestamp(facts["backup_made_at"], UTC))
        return facts | {"file": path.name}

    if not file or _is_newest_of_folder(settings, file):
        return records.recorded(database, records.CHECK, run, of_newest)
    if settings.backup_dir or not _is_last_written(database, file):
        return of_file(file)
    return records.recorded(database, records.CHECK, run, lambda: of_file(file))


def watch(database: Database) -> records.Outcome | None:
    """Fail the check if its file is absent or too old, which takes no restore to see. Give its last outcome."""
    with database.connect(Role.JOB) as job:
        # While a backup or a check has the turn, it will tell.
        with suppress(BlockingIOError), scratch.turn(database.settings, wait=False):
            last = records.latest(job, records.CHECK)
            failure = _plain_failure(database.settings, last)
            if failure and failure != (last and last.failure):
                records.record(database, records.CHECK, None, datetime.now(UTC), failure=failure)
        return records.latest(job, records.CHECK)


def _plain_failure(settings: Settings, last: records.Outcome | None) -> str | None:
    try:
        _check_age(made_at(_newest(Folder(settings))))
    except (KbError, OSError) as error:
        return without_text(error).code
    # A check that is killed records nothing, and must not leave an old pass standing.
    is_stale = last and not last.failure and datetime.now(UTC) - last.ended_at > _OLDEST
    return "backup_not_checked" if is_stale else None


def _newest(folder: Folder) -> Path:
    if not (files := folder.files()):
        raise KbError(
            "no_backup", f"{folder.path} has no backup of this base. Run `kb db backup`, then `kb db verify`."
        )
    return files[0]


def _check_age(made: datetime) -> None:
    # A file from the future, after a wrong clock, would hide every later one.
    if abs(datetime.now(UTC) - made) > _OLDEST:
        raise KbError(
            "backup_too_old",
            f"The newest backup is of {made:%Y-%m-%d %H:%M} UTC. Run `kb db backup`, and check that the "
            "`backup` schedule is on and the clock is right.",
        )


def _is_newest_of_folder(settings: Settings, file: Path) -> bool:
    with suppress(KbError, OSError):
        return _newest(Folder(settings)) == file.resolve()
    return False


def _is_last_written(database: Database, file: Path) -> bool:
    with suppress(KbError, psycopg.Error):
        if is_worth_keeping(database):
            with database.open_job() as job:
                last = records.latest(job, records.BACKUP, succeeded=True)
            return bool(last and last.facts["path_hash"] == _hash(file))
    return False


def _hash(file: Path) -> str:
    return hashlib.sha256(os.fsencode(file.resolve())).hexdigest()[:16]


def _facts(file: Path, manifest: archive.Manifest) -> Facts:
    return {
        "backup_made_at": int(manifest.made_at.timestamp()),
        "backup_bytes": file.stat().st_size,
        "path_hash": _hash(file),
    }


def _try_out(settings: Settings, file: Path, lock: IO[bytes]) -> Facts:
    """Do what a restore on a new machine does, and search the result."""
    with archive.reading(file, settings.backup_key_file, check_dump=False) as contents:
        manifest, lacks_files = contents.manifest, not contents.home_files
    size = manifest.base_bytes or 10 * file.stat().st_size
    with scratch.database(settings, lock, size, lend_erasure_key=lacks_files) as copy:
        restoring.restore(copy, file, replace=False, after_swap=lambda job: _compare(job, manifest))
        cases = _search(copy)
    counts = {"tables_compared": len(manifest.rows), "rows_compared": sum(manifest.rows.values())}
    return _facts(file, manifest) | counts | {"cases_restored": cases}


def _compare(job: Connection, manifest: archive.Manifest) -> None:
    found = dump.count_rows(job)
    for table, rows in manifest.rows.items():
        if found.get(table) != rows:
            raise KbError(
                "backup_incomplete",
                f"The backup lists {rows:,} rows of {table}, and {found.get(table, 0):,} came back. "
                "Make a new backup, and check it.",
            )


def _search(copy: Database) -> int:
    """Look for a few cases by their own words, as the reader, and count all cases. No embedder is called."""
    with copy.connect(Role.JOB) as job:
        cases, samples = job.one(int, _SQL["cases"]), job.all(str, _SQL["sample_questions"])
    if not samples:
        return cases
    with open_searcher(copy) as searcher:
        for text in samples:
            with searcher.query(Question(text=text), models=[]) as query:
                if query.by_bm25(1):
                    return cases
    raise KbError(
        "backup_unsearchable",
        "The backup restores, but search finds none of its cases. Try `kb search` on the base itself.",
    )
