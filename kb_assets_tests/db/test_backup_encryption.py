"""Encrypted backups: their keys, their file, and what they bring to a new machine."""

import errno
import io
import os
import random
import stat
import tracemalloc
from datetime import UTC, datetime

import pyrage
import pytest

from kb_assets.db import revocations
from kb_assets.db.backup import archive, encryption, home_files, keys
from kb_assets.db.backup.dump import backup
from kb_assets.errors import KbError
from kb_assets.privacy import restoring
from kb_assets.privacy.erasure.requests import forget
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.settings import Settings, read_settings

MANIFEST = archive.Manifest(format=1, made_at=datetime.now(UTC), migrations=[], rules_number=1)
DUMP = b"Zuleide " + random.Random(1).randbytes(400_000)


@pytest.fixture
def key(tmp_path):
    keys.add(file := tmp_path / "keys" / "backup.key", rotate=False)
    return file


def written(path, blocks=(DUMP,), **settings):
    with archive.writing(path, MANIFEST, Settings(home=path.parent / "home", **settings)) as dump:
        dump.writelines(blocks)
    return path


def read(path, key=None):
    with archive.reading(path, key) as found:
        return found.dump.read()


def test_nothing_plain_is_on_disk_even_while_a_backup_is_written(key, tmp_path):
    def blocks():
        yield DUMP
        (draft,) = tmp_path.glob(".*.partial")
        assert draft.stat().st_size > 200_000
        assert b"Zuleide" not in draft.read_bytes()

    file = written(tmp_path / "b", blocks(), backup_key_file=key)
    assert read(file, key) == DUMP
    assert [stat.S_IMODE(each.stat().st_mode) for each in (file, key)] == [0o600, 0o600]


def test_memory_does_not_grow_with_the_backup(key, tmp_path):
    tracemalloc.start()
    try:
        file = written(tmp_path / "b", [DUMP] * 40, backup_key_file=key)
        with archive.reading(file, key) as found:
            assert all(found.dump.read(len(DUMP)) == DUMP for _ in range(40))
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


def test_rotation_keeps_old_backups_open_and_shuts_the_old_key_out_of_new_ones(key, tmp_path):
    old, only_old = written(tmp_path / "old", backup_key_file=key), tmp_path / "old.key"
    only_old.write_bytes(key.read_bytes())
    with pytest.raises(KbError, match="backup_key_exists"):
        keys.add(key, rotate=False)
    keys.add(key, rotate=True)
    new = written(tmp_path / "new", backup_key_file=key)
    assert read(old, key) == read(new, key) == DUMP
    with pytest.raises(KbError, match="wrong_backup_key"):
        read(new, only_old)


def test_each_recipient_opens_a_backup_alone(key, tmp_path):
    spares = [tmp_path / "a.key", tmp_path / "b.key"]
    public = ", ".join(keys.add(spare, rotate=False) for spare in spares)
    file = written(tmp_path / "b", backup_key_file=key, backup_recipients=public)
    assert [read(file, each) for each in (key, *spares)] == [DUMP] * 3


def test_a_missing_or_malformed_key_is_named_and_never_repeated(key, tmp_path):
    file, bad = written(tmp_path / "b", backup_key_file=key), tmp_path / "bad.key"
    secret = key.read_text().split()[-1]
    for absent in (None, tmp_path / "absent", tmp_path):
        with pytest.raises(KbError, match="backup_key_missing"):
            read(file, absent)
    for content in (b"", b"# only a comment", secret[:-1].encode(), b"\xff\x00", file.read_bytes(), None):
        bad.write_bytes(content or b"")
        with pytest.raises(KbError, match="bad_backup_key") as failure:
            read(file, tmp_path / secret if content is None else bad)
        assert secret[20:40] not in str(failure.value)
    bad.write_bytes(b"\xef\xbb\xbf" + key.read_bytes().replace(b"\n", b" \r\n"))
    assert read(file, bad) == DUMP


@pytest.mark.parametrize("name", ["KB_BACKUP_KEY_FILE", "KB_BACKUP_RECIPIENTS"])
def test_a_secret_key_is_no_setting(key, name, monkeypatch):
    monkeypatch.setenv(name, secret := key.read_text().split()[-1])
    with pytest.raises(KbError, match=f"{name}.*bad_setting") as failure:
        read_settings()
    assert secret not in str(failure.value)


def test_a_file_that_is_cut_altered_or_extended_is_refused_before_any_of_it_is_used(key, tmp_path):
    sound = written(file := tmp_path / "b", backup_key_file=key).read_bytes()
    first_chunk_ends = sound.index(b"\n", sound.index(b"\n--- ") + 1) + 1 + 16 + 65_552
    cuts = [sound[:end] for end in (22, 100, first_chunk_ends, -1)]
    flips = [
        sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in (3, 999, 200_000, len(sound) - 1)
    ]
    foreign = pyrage.encrypt(b"not a backup", keys.recipients(Settings(backup_key_file=key)))
    for bad in (*cuts, *flips, sound + b"x", foreign):
        file.write_bytes(bad)
        with pytest.raises(KbError, match=r"\[bad_backup\]"), archive.reading(file, key, check_dump=False):
            pass


@pytest.mark.parametrize("room", [10, 100_000, len(DUMP)])
def test_a_disk_that_fills_at_any_point_fails_the_encryption(key, room):
    class Disk(io.BytesIO):
        def write(self, data):
            if self.tell() + len(data) > room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return super().write(data)

    recipients = keys.recipients(Settings(backup_key_file=key))
    with pytest.raises(OSError, match="No space"), encryption.encrypting(Disk(), recipients) as stream:
        stream.write(DUMP)


def test_a_backup_refuses_to_lie_beside_its_key_or_to_lose_its_encryption(key, tmp_path):
    encrypted, plain = Settings(backup_key_file=key), Settings()
    archive.check_destination(ours := written(tmp_path / "b", backup_key_file=key), encrypted)
    (foreign := tmp_path / "salaries.age").write_bytes(pyrage.encrypt(b"x", keys.recipients(encrypted)))
    for path, settings, code in (
        (key.with_name("b"), encrypted, "backup_key_exposed"),
        (ours, plain, "backup_not_encrypted"),
        (tmp_path / "new.age", plain, "backup_not_encrypted"),
        (foreign, encrypted, "bad_destination"),
        (ours, Settings(backup_recipients="age1typo"), "entry 1 .*bad_setting"),
        (ours, Settings(backup_recipients=" , "), "bad_setting"),
    ):
        with pytest.raises(KbError, match=code):
            archive.check_destination(path, settings)
    key.chmod(0o644)
    with pytest.raises(KbError, match="chmod 600"):
        archive.check_destination(ours, encrypted)


def test_only_an_encrypted_backup_carries_the_erasure_key_and_it_replaces_no_other(key, tmp_path):
    with archive.reading(written(tmp_path / "plain", erasure_key="inventada")) as found:
        assert found.home_files == {}
    with archive.reading(written(tmp_path / "b", erasure_key="inventada", backup_key_file=key), key) as found:
        files = found.home_files
    home = Settings(home=tmp_path / "new")
    home_files.put_back(home, files)
    home_files.put_back(home, {"erasure.key": b"outra"})
    assert home.key_file.read_text() == "inventada"


def test_a_new_machine_that_goes_back_to_an_older_backup_revives_nobody(history, server, key, tmp_path):
    history.configure(backup_key_file=key)
    older, newer = (tmp_path / f"kb-0000abcd-2025010{day}T053000Z.kbbackup.age" for day in (1, 2))
    backup(history.database, older)
    forget(history.database, Subject(), tickets=["103"], act=True)
    revocations.note(history.settings, retired=[105])
    written(newer, backup_key_file=key)  # The homes are the same, and only its files are read.
    keys.add(wrong := tmp_path / "wrong.key", rotate=False)

    with server.base(tmp_path / "machine") as new:
        new.configure(backup_key_file=wrong)
        with pytest.raises(KbError, match="wrong_backup_key"):
            restoring.restore(new.database, older, replace=True)
        assert not new.settings.home.exists()
        assert new.column("SELECT count(*) FROM controle.chamado") == [0]

        new.configure(backup_key_file=key)
        report = restoring.restore(new.database, older, replace=True)
        assert (report.counts["erasures"], report.brought_files, report.had_journal) == (1, True, False)
        assert new.column("SELECT chamado FROM pronto.fio ORDER BY 1") == [101, 102, 104, 105, 106]
        assert new.column("SELECT chamado FROM servico.aposentado") == [105]
        assert new.settings.key_file.read_text() == history.settings.key_file.read_text()
