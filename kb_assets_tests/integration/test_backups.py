"""The daily backup and its check: the real Dagster job, a real scratch server, and Debian's `age`."""

import fcntl
import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import dagster as dg
import pytest

from kb_assets.db import server_log
from kb_assets.db.backup import keys, scratch
from kb_assets.db.backup.folder import Folder
from kb_assets.db.roles import Role
from kb_assets.db.server import EmbeddedServer
from kb_assets.defs.backups import JOB, backup_sensor
from kb_assets.defs.build import build_definitions, open_instance
from kb_assets.errors import KbError
from kb_assets.pipeline.status import read_status
from kb_assets.privacy import backups
from kb_assets.privacy.erasure.requests import forget
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.report import gather
from kb_assets_tests.contents import contents
from kb_assets_tests.db.test_backup import MANIFEST, altered
from kb_assets_tests.db.test_backup_folder import lay

pytestmark = pytest.mark.integration

KILLED = """
import os, signal, subprocess
from kb_assets.db.database import Database
from kb_assets.privacy import backups

children = []
start = subprocess.Popen._execute_child
subprocess.Popen._execute_child = lambda child, *rest: children.append(child) or start(child, *rest)

def die(job, manifest):
    print(job.one(int, "SELECT count(*) FROM bruto.chamado"), flush=True)
    # A service manager first signals every process of the unit.
    for child in children:
        child.send_signal(signal.SIGTERM)
    os.killpg(0, signal.SIGKILL)

backups._compare = die
backups.verify(Database.from_environment())
"""


@pytest.fixture
def desk(history, tmp_path):
    (tmp_path / "backups").mkdir()
    keys.add(key := tmp_path / "keys" / "backup.key", rotate=False)
    history.configure(backup_dir=tmp_path / "backups", backup_key_file=key, backup_keep=1)
    return history


def run_job(desk, instance, **selection):
    job = build_definitions(desk.settings).resolve_job_def(JOB.name)
    job = job.get_subset(**selection) if selection else job
    result = job.execute_in_process(instance=instance, raise_on_error=False)
    return result, next(iter(result.get_asset_check_evaluations()), None)


def assert_no_scratch(desk):
    place = scratch.place(desk.settings)
    assert not place.exists()
    assert not EmbeddedServer(place).socket_folder.exists()


def test_the_job_backs_up_restores_and_rotates_and_a_damaged_file_turns_the_check_red(desk, monkeypatch):
    receipt = forget(desk.database, Subject(), tickets=["105"], act=True)
    assert receipt["backup_days"] == gather(desk.database)["retention"]["backup_days"] == 1
    folder, search, seen = Folder(desk.settings), backups._search, []
    folder.note_restored(lay(folder, 1, 2)[1])
    passwords = "SELECT rolname, rolpassword FROM pg_authid ORDER BY 1"
    before = contents(desk.database), desk.rows(passwords)

    def look(copy):
        with copy.connect(Role.JOB) as job:
            seen.append((server_log.leaks(job, True), copy.settings.database_url, copy.settings.webhook_url))
        return search(copy)

    monkeypatch.setattr(backups, "_search", look)
    monkeypatch.setenv("KB_DATABASE_URL", desk.url)
    monkeypatch.setenv("KB_WEBHOOK_URL", "never used")
    with open_instance(desk.database) as instance:
        result, check = run_job(desk, instance)
        (good,) = folder.files()
        assert result.success
        assert (check.passed, check.metadata["file"].value) == (True, good.name)
        assert check.metadata["cases_restored"].value == 5
        assert seen == [([], None, None)]
        assert (contents(desk.database), desk.rows(passwords)) == before
        assert_no_scratch(desk)
        restorable = read_status(desk.database)["backups"]["restorable_from"]
        assert restorable.timestamp() == check.metadata["backup_made_at"].value

        (damaged,) = lay(folder, -0.01)
        damaged.write_bytes(good.read_bytes()[:-9])
        _, check = run_job(
            desk, instance, asset_selection=set(), asset_check_selection={check.asset_check_key}
        )
        assert (check.passed, check.metadata["reason"].value) == (False, "bad_backup")
        folder.rotate(spared=damaged)
        assert folder.files() == [damaged, good]
    status = read_status(desk.database)
    assert "bad_backup" in status["failed_checks"]["copia/base/restores"]
    assert status["backups"]["restorable_from"] == restorable
    assert "AGE-SECRET-KEY" not in desk.dump()


def test_dagster_shows_what_the_command_found_with_a_wrong_key(desk, tmp_path):
    backups.back_up(desk.database)
    keys.add(wrong := tmp_path / "wrong.key", rotate=False)
    desk.configure(backup_key_file=wrong)
    with pytest.raises(KbError, match="wrong_backup_key"):
        backups.verify(desk.database)

    def tick(cursor=None):
        with dg.build_sensor_context(instance, cursor=cursor, resources={"base": desk.database}) as context:
            return backup_sensor.evaluate_tick(context)

    with open_instance(desk.database) as instance:
        instance.report_runless_asset_event(dg.AssetMaterialization(["copia", "base"]))
        first = tick()
        assert not tick(first.cursor).asset_events
    (shown,) = first.asset_events
    assert (shown.passed, shown.metadata["reason"].value) == (False, "wrong_backup_key")
    assert shown.target_materialization_data  # Without it the UI would not show the evaluation.


def test_the_standard_tool_opens_a_backup_and_a_check_misses_no_row(desk, tmp_path):
    file = desk.settings.backup_dir / backups.back_up(desk.database)["file"]
    plain, key = tmp_path / "plain.kbbackup", desk.settings.backup_key_file
    subprocess.run(["age", "--decrypt", "--identity", key, "--output", plain, file], check=True)
    with zipfile.ZipFile(plain) as opened:
        manifest = json.loads(opened.read(MANIFEST))
    assert manifest["rows"]["pronto.fio"] == 6

    manifest["rows"]["pronto.fio"] = 7
    short = altered(plain, tmp_path / "short", MANIFEST, lambda old: json.dumps(manifest))
    subprocess.run(["age-keygen", "--output", theirs := tmp_path / "theirs.key"], check=True)
    subprocess.run(
        ["age", "--encrypt", "--identity", theirs, "--output", again := tmp_path / "again", short], check=True
    )
    desk.configure(backup_key_file=theirs)
    with pytest.raises(KbError, match=r"7 rows of pronto\.fio, and 6 came back.*backup_incomplete"):
        backups.verify(desk.database, again)
    assert_no_scratch(desk)
    assert read_status(desk.database)["backups"]["check"] is None  # It was not this base's newest.


def test_a_killed_check_leaves_no_copy_and_no_server(desk):
    backups.back_up(desk.database)
    environment = {**os.environ, **desk.settings.environment()}
    killed = subprocess.run(
        [sys.executable, "-c", KILLED],
        env=environment,
        capture_output=True,
        start_new_session=True,
        check=False,
    )
    assert (killed.returncode, killed.stdout) == (-signal.SIGKILL, b"6\n"), killed.stderr
    with (desk.settings.home / "backups.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # The watchdog holds it until it is done.
    assert_no_scratch(desk)
    assert str(scratch.place(desk.settings)) not in working_folders()


def working_folders():
    return " ".join(os.path.realpath(each) for each in Path("/proc").glob("[0-9]*/cwd"))
