"""`kb db backup` and `kb db restore`, with the real pg_dump and pg_restore."""

import json
import random
import shutil
import stat
import subprocess
import zipfile
from pathlib import Path

import psycopg
import pytest

from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.db import schema
from kb_assets.db.backup import archive
from kb_assets.db.backup.dump import SCHEMAS, backup, restore
from kb_assets.db.locks import Lock, holding
from kb_assets.db.roles import LIMITED_ROLES, Role
from kb_assets.errors import KbError
from kb_assets_tests.contents import contents
from kb_assets_tests.support import HISTORY, Base

RULES = '[[remove]]\r\nwords = ["térmica"]\r\n'
MANIFEST = "kb-assets-backup.json"


def put_back(base, file, before_serving=lambda database: None, replace=True):
    restore(base.database, file, replace=replace, before_serving=before_serving)


def seen_by(connection):
    with connection:
        return [row[0] for row in connection.execute("SELECT chamado FROM pronto.fio ORDER BY 1")]


def altered(file, copy, name, change):
    """A copy with one member changed, and sound checksums."""
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(copy, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return copy


@pytest.fixture(scope="module")
def original(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("original")) as base:
        base.write_rules(RULES)
        base.load(HISTORY)
        base.database.connect_as_customer("bravo").close()
        base.backup = base.file.with_name("base.kbbackup")
        backup(base.database, base.backup)
        yield base


@pytest.fixture
def restored(server, original, tmp_path):
    """What restoring the original gives, by a copy, which is quicker."""
    with server.base(tmp_path, original.database.job_login()["dbname"]) as base:
        base.write_rules(RULES)
        base.database.create()
        yield base


def test_the_command_writes_a_backup(original, tmp_path):
    done = original.kb_here("db", "backup", tmp_path / "base.kbbackup")
    assert done.stdout.startswith("Wrote"), done.stderr
    with archive.reading(tmp_path / "base.kbbackup") as found:
        assert found.rules == RULES.encode()


def test_every_schema_is_backed_up(original):
    names = (
        "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|public$|information_schema$)' ORDER BY 1"
    )
    assert original.column(names) == list(SCHEMAS)


def test_a_base_comes_back_under_another_name_and_an_owner_who_is_no_superuser(server, original, tmp_path):
    server.admin.execute("CREATE ROLE herdeira LOGIN CREATEROLE PASSWORD 'inventada'")
    server.admin.execute("CREATE DATABASE herdada OWNER herdeira")
    with psycopg.connect(server.url("herdada")) as superuser:
        superuser.execute("CREATE EXTENSION vector")
    copy = Base(tmp_path, server.url("herdada", "herdeira", "inventada"))
    put_back(copy, original.backup, replace=False)

    assert stat.S_IMODE(original.backup.stat().st_mode) == 0o600
    assert contents(copy.database) == contents(original.database)
    assert copy.settings.rules_file.read_bytes() == RULES.encode()
    assert copy.search("boleto")[0] == 103
    assert copy.plan() == []
    for base in (copy, original):
        assert seen_by(base.database.connect_as_customer("bravo")) == [103, 104]
    for column in ("nome", "senha"):
        logins = f"SELECT {column} FROM acesso.login"
        assert not set(copy.column(logins)) & set(original.column(logins))


def test_a_restore_in_place_needs_yes_and_takes_back_what_came_later(restored, original, tmp_path):
    restored.load(HISTORY[1:])
    restored.write_rules("# later\n")
    with restored.database.connect_as_customer("acme") as later:
        login = {**restored.database.job_login(), "user": later.info.user, "password": later.info.password}
    assert "base_exists" in restored.kb_here("db", "restore", original.backup).stderr
    assert 101 not in restored.search("nota fiscal")

    put_back(restored, original.backup)
    assert contents(restored.database) == contents(original.database)
    assert read_rules(restored.settings.rules_file) == read_rules(original.settings.rules_file)
    with pytest.raises(psycopg.OperationalError, match="not permitted to log in"):
        psycopg.connect(**login)


def test_nothing_is_served_until_the_callers_step_has_run_to_its_end(restored, original):
    connected = [restored.database.connect(Role.READER), restored.database.connect_as_customer("bravo")]
    service = restored.database.connect(Role.SERVICE)

    def assert_shut():
        for connection, table in (*((each, "pronto.fio") for each in connected), (service, "servico.nome")):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(f"SELECT FROM {table}")
        for role in (Role.JOB, *LIMITED_ROLES):
            with pytest.raises(KbError, match="restore_unfinished"):
                restored.database.connect(role)
        with pytest.raises(KbError, match="restore_unfinished"):
            restored.database.create()

    def interrupted(database):
        assert_shut()
        raise KeyboardInterrupt

    def erase(database):
        with database.connect(Role.JOB) as job:
            job.execute("DELETE FROM pronto.fio WHERE chamado = 103")

    with connected[0], connected[1], service:
        with pytest.raises(KeyboardInterrupt):
            put_back(restored, original.backup, interrupted)
        assert_shut()
        put_back(restored, original.backup, erase)
        assert seen_by(connected[1]) == [104]


def test_a_bad_file_is_refused_and_the_base_is_unharmed(restored, original, tmp_path):
    restored.read(HISTORY[1:])
    before, sound, file = contents(restored.database), original.backup.read_bytes(), tmp_path / "bad"
    middle = len(sound) // 2
    flipped = sound[:middle] + bytes([sound[middle] ^ 1]) + sound[middle + 1 :]
    for bad in (b"", sound[:middle], sound[:-1], flipped, original.file.read_bytes()):
        file.write_bytes(bad)
        with pytest.raises(KbError, match="bad_backup"):
            put_back(restored, file)
    for newer in ({"format": 2}, {"migrations": ["9999_future"]}, {"rules_number": 10**6}):
        altered(original.backup, file, MANIFEST, lambda old, new=newer: json.dumps(json.loads(old) | new))
        with pytest.raises(KbError, match="newer_backup"):
            put_back(restored, file)
    with pytest.raises(KbError, match=r"pg_restore failed.*restore_failed"):
        put_back(restored, altered(original.backup, file, "base.dump", lambda dump: dump[:-300]))
    with pytest.raises(KbError, match="missing_backup"):
        put_back(restored, tmp_path / "absent")
    assert contents(restored.database) == before


def test_a_statement_that_the_server_refuses_undoes_the_whole_restore(restored, original):
    restored.read(HISTORY[1:])
    before = contents(restored.database)
    restored.rows(
        "CREATE FUNCTION public.recusa() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'tamandua'; END $$;"
        "CREATE EVENT TRIGGER recusa ON ddl_command_start WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION public.recusa()"
    )
    with pytest.raises(KbError, match="psql failed: the server refused it; nothing was changed"):
        put_back(restored, original.backup)
    assert contents(restored.database) == before


def test_damage_anywhere_in_the_file_is_found_or_harmless(original, tmp_path):
    def read(path):
        with archive.reading(path) as found:
            return found.manifest, found.rules, found.dump.read()

    sound, expected, file = original.backup.read_bytes(), read(original.backup), tmp_path / "bad"
    # The ZIP's own records are at the two ends, where no checksum covers them.
    for place in random.Random(5).sample([*range(400), *range(-300, 0)], 200):
        damaged = bytearray(sound)
        damaged[place] ^= 0x55
        file.write_bytes(damaged)
        try:
            assert read(file) == expected
        except KbError as error:
            assert error.code == "bad_backup"


def test_a_backup_of_an_older_release_is_migrated(base, original, tmp_path, monkeypatch):
    newer = Path(shutil.copytree(schema._MIGRATIONS, tmp_path / "migrations"))
    latest = max(schema.known_migrations())
    (newer / "9999_later.sql").write_text(
        f"-- depends: {latest}\nCREATE TABLE controle.nova AS SELECT 7 AS n"
    )
    monkeypatch.setattr(schema, "_MIGRATIONS", newer)
    seen = []

    def look(database):
        with database.connect(Role.JOB) as job:
            seen.extend(job.execute("SELECT n FROM controle.nova"))

    put_back(base, original.backup, look)
    assert seen == [(7,)]


def test_a_restore_refuses_to_run_beside_a_load(base, original):
    with (
        base.database.open_job() as job,
        holding(job, Lock.LOAD),
        pytest.raises(KbError, match="load_running"),
    ):
        put_back(base, original.backup)


def test_a_backup_is_whole_or_absent_and_shows_no_password(original, tmp_path, monkeypatch):
    file, history = Path(shutil.copy(original.backup, tmp_path)), original.file.read_bytes()
    for destination in (original.file, tmp_path, tmp_path / "absent" / "file"):
        with pytest.raises(KbError, match="bad_destination"):
            backup(original.database, destination)
    assert original.file.read_bytes() == history

    commands, start = [], subprocess.Popen

    def start_and_kill(command, **options):
        commands.append(" ".join(command))
        process = start(command, **options)
        process.kill()
        return process

    monkeypatch.setattr(subprocess, "Popen", start_and_kill)
    with pytest.raises(KbError, match="backup_failed") as failure:
        backup(original.database, file)
    assert "pg_dump" in commands[0]
    assert original.database.job_login()["password"] not in f"{commands} {failure.value}"
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_bytes() == original.backup.read_bytes()
