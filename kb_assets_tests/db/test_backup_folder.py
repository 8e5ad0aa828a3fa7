"""The folder of scheduled backups, and what is recorded of them. The check's restore is in `integration`."""

import errno
import shutil
from datetime import UTC, datetime, time, timedelta

import pytest

from kb_assets.db.backup import dump, records, scratch
from kb_assets.db.backup.folder import Folder
from kb_assets.defs.build import build_definitions
from kb_assets.errors import KbError
from kb_assets.pipeline.status import read_status
from kb_assets.privacy import backups, retention
from kb_assets.settings import Settings


def settings_in(folder, home="home", **own):
    (folder / "backups").mkdir(exist_ok=True)
    return Settings(
        **{"home": folder / home, "backup_dir": folder / "backups", "backup_unencrypted": True, **own}
    )


def lay(folder, *days_ago):
    """Empty files with the names of this base's backups."""
    base, now = folder.prepare().name[:11], datetime.now(UTC)
    files = [folder.path / f"{base}-{now - timedelta(days):%Y%m%dT%H%M%SZ}.kbbackup" for days in days_ago]
    for file in files:
        file.touch()
    return files


def test_rotation_keeps_the_newest_and_the_last_that_restored_and_deletes_only_its_own(tmp_path):
    folder = Folder(settings_in(tmp_path, backup_keep=2))
    own = lay(folder, 1, 2, 3, 4, 5)
    shutil.copytree(tmp_path / "home", tmp_path / "copy")
    others = [file for home in ("other", "copy") for file in lay(Folder(settings_in(tmp_path, home)), 8, 9)]
    others += [folder.path / "base.kbbackup", own[4].with_suffix(".kbbackup.keep")]
    for file in others:
        file.touch()
    folder.note_restored(own[3])

    assert folder.rotate(spared=own[0]) == 2
    assert folder.files() == [own[0], own[1], own[3]]
    folder.note_restored(own[0])
    assert folder.rotate(spared=own[0]) == 1
    assert all(file.exists() for file in others)


def test_the_next_backup_clears_what_a_killed_one_of_this_base_left(tmp_path):
    folder, other = Folder(settings_in(tmp_path)), Folder(settings_in(tmp_path, "other"))
    drafts = [folder.path / f".{file.name}.partial" for file in (*lay(folder, 1), *lay(other, 1))]
    for draft in drafts:
        draft.touch()
    folder.prepare()
    assert [draft.exists() for draft in drafts] == [False, True]


def test_a_folder_that_is_missing_or_unmounted_takes_no_backup(tmp_path):
    settings = settings_in(tmp_path)
    Folder(settings).prepare()
    (mark,) = settings.backup_dir.iterdir()
    shutil.rmtree(settings.backup_dir)
    with pytest.raises(KbError, match="Create it, or mount it"):
        Folder(settings)
    settings.backup_dir.mkdir()
    with pytest.raises(KbError, match=f"touch {mark}.*backup_folder_missing"):
        Folder(settings)
    mark.touch()
    assert Folder(settings).files() == []


def test_the_folder_takes_no_plain_backup_unasked_and_holds_no_key_home_or_scratch_copy(tmp_path):
    inside = tmp_path / "backups" / "below" / "here"
    for own, code in (
        ({"backup_unencrypted": False}, "backup_not_encrypted"),
        ({"backup_key_file": inside}, "backup_key_exposed"),
        ({"home": inside}, "bad_setting"),
        ({"backup_scratch_dir": inside}, "bad_setting"),
    ):
        with pytest.raises(KbError, match=code):
            Folder(settings_in(tmp_path, **own))


def test_the_schedule_exists_only_with_a_folder_and_follows_retention(tmp_path):
    def schedule(settings):
        found = {each.name: each for each in build_definitions(settings).schedules}.get("backup")
        return found and (found.cron_schedule, found.execution_timezone)

    assert schedule(Settings(home=tmp_path)) is None
    late = settings_in(tmp_path, reconcile_at=time(23, 15), timezone="America/Manaus")
    assert schedule(late) == ("15 2 * * *", "America/Manaus")
    assert schedule(settings_in(tmp_path, backup_at=time(0, 0))) == ("0 0 * * *", "America/Sao_Paulo")


def test_a_scratch_copy_is_not_begun_without_room_and_an_abandoned_one_is_cleared(tmp_path):
    settings = settings_in(tmp_path)
    (scratch.place(settings) / "logins").mkdir(parents=True)
    with scratch.turn(settings) as lock:
        assert not scratch.place(settings).exists()
        with pytest.raises(KbError, match="no_scratch_room"), scratch.database(settings, lock, 10**18, False):
            pass


@pytest.fixture
def scheduled(history, tmp_path):
    (tmp_path / "backups").mkdir()
    history.configure(backup_dir=tmp_path / "backups", backup_unencrypted=True, backup_keep=1)
    return history


def test_a_full_folder_costs_no_earlier_backup_and_shows_in_the_status(scheduled, monkeypatch):
    def fill(database, stream, snapshot):
        raise OSError(errno.ENOSPC, "No space left on device")

    earlier = lay(Folder(scheduled.settings), 1, 2)
    monkeypatch.setattr(dump, "_dump", fill)
    with pytest.raises(KbError, match="backup_folder_full"):
        backups.back_up(scheduled.database)
    assert sorted(scheduled.settings.backup_dir.glob("*kbbackup*"), reverse=True) == earlier
    status = read_status(scheduled.database)
    assert status["backups"]["backup"]["failure"] == "backup_folder_full"
    assert "backup_folder_full" in status["failed_checks"]["copia/base"]


def test_the_demo_neither_goes_to_the_folder_nor_leaves_a_record(scheduled):
    scheduled.rows("UPDATE controle.base SET fonte = 'demo:'")
    with pytest.raises(KbError, match="nothing_to_back_up"):
        backups.back_up(scheduled.database)
    assert list(scheduled.settings.backup_dir.iterdir()) == []
    assert scheduled.column("SELECT id FROM controle.execucao WHERE passo LIKE 'copia/%'") == []


def test_the_checks_search_fails_on_a_base_without_its_word_index(history):
    assert backups._search(history.database) == 6
    history.rows("DELETE FROM pronto.ocorrencia")
    with pytest.raises(KbError, match="backup_unsearchable"):
        backups._search(history.database)


def test_the_check_turns_red_without_a_run_and_retention_keeps_its_last_pass(scheduled):
    database, folder = scheduled.database, Folder(scheduled.settings)
    records.record(database, records.CHECK, None, datetime.now(UTC), facts={"backup_made_at": 1_700_000_000})
    assert backups.watch(database).failure == "no_backup"
    lay(folder, 2)
    first = backups.watch(database)
    assert (first.failure, backups.watch(database)) == ("backup_too_old", first)

    lay(folder, 0)
    records.record(database, records.CHECK, None, datetime.now(UTC), facts={"backup_made_at": 1_700_086_400})
    assert backups.watch(database).failure is None
    scheduled.rows("UPDATE controle.execucao SET fim = fim - interval '2 days'")
    assert backups.watch(database).failure == "backup_not_checked"

    scheduled.configure(log_days=0)
    retention.expire(scheduled.database)
    assert read_status(database)["backups"]["restorable_from"].timestamp() == 1_700_086_400
