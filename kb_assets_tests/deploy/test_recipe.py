"""What `kb deploy` writes and refuses. `integration/production` runs it."""

import os
from unittest.mock import patch

import pytest
import typer
from typer.testing import CliRunner

from kb_assets.cli.serving import deploy as command
from kb_assets.deploy import keeper
from kb_assets.deploy.machine import settings_digest
from kb_assets.errors import KbError
from kb_assets.settings import Settings, read_settings


@pytest.fixture
def deploy(tmp_path, monkeypatch):
    (job := tmp_path / "job").mkdir()
    monkeypatch.chdir(job)
    for name in [name for name in os.environ if name.startswith("KB_") and name != "KB_CACHE_DIR"]:
        monkeypatch.delenv(name)
    (pem := tmp_path / "tls.pem").touch()

    (app := typer.Typer()).command()(command.deploy)

    def run(*options, **settings):
        settings = {"KB_PUBLIC_URL": "https://kb.example.com", **settings}
        (job / ".env").write_text("".join(f"{name}='{value}'\n" for name, value in settings.items()))
        files = ["--certificate", str(pem), "--key", str(pem)]
        arguments = [str(tmp_path / "out"), "--account", "kb", *files, *options]
        said = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
        return {"said": said} | {file.name: file.read_text() for file in (tmp_path / "out").iterdir()}

    with patch.dict(os.environ):  # Reading the settings exports some of them.
        yield run


def test_it_writes_only_in_its_folder_and_no_secret(deploy, tmp_path, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://u:segredo@proxy.example")
    written = deploy(KB_DATABASE_URL="postgresql://kb:segredo@db.example/kb", KB_CHAT_KEY="segredo")
    assert not any("segredo" in text for text in written.values())
    assert "HTTPS_PROXY" in written["said"] and "nobody can open it" in written["said"]
    outside = {file.name for file in tmp_path.rglob("*") if file.is_file() and file.parent.name != "out"}
    assert outside == {".env", "tls.pem"}


def test_it_replaces_its_own_files_and_no_other(deploy, tmp_path):
    assert deploy() == deploy()
    (tmp_path / "out/nginx.conf").write_text("# Mine.\n")
    with pytest.raises(KbError, match="file_in_the_way"):
        deploy("--name", "other")
    assert (tmp_path / "out/nginx.conf").read_text() == "# Mine.\n"
    assert not list((tmp_path / "out").glob("other*"))


@pytest.mark.parametrize("text", ["a b", "a%n", "a$host", "a;b", 'a"b', "a\nb", "a\\", "a:b", "a{"])
def test_no_users_text_becomes_a_directive(deploy, tmp_path, text):
    (tmp_path / text).touch()
    given = {
        "--name": text,
        "--account": text,
        "--dagster-url": f"https://{text}",
        "--operators": str(tmp_path / text),
        "--metrics-from": f"fe80::1%{text}",
        "--listen": f"fe80::1%{text}",
    }
    for option in given.items():
        with pytest.raises(KbError, match=option[0]):
            deploy(*option)
    with pytest.raises(KbError, match="bad_path"):
        deploy(KB_ATTACHMENTS_DIR=f"/srv/{text}x")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "url", "cause"),
    [
        ([], "", "KB_PUBLIC_URL"),
        ([], "http://kb.example.com", "KB_PUBLIC_URL"),
        ([], "https://example.com/kb", "no path"),
        ([], "https://kb.example.com:8443", "the page's origin"),
        (["--dagster-url", "https://KB.example.com:443/"], "https://kb.example.com", "the page's origin"),
        (["--http-port", "443"], "https://kb.example.com", "is for HTTPS"),
        (["--account", "root"], "https://kb.example.com", "cannot run as"),
        (["--account", "kb-server"], "https://kb.example.com", "cannot run as"),
        (["--operators", "missing"], "https://kb.example.com", "there is no file"),
    ],
)
def test_what_would_not_work_or_not_separate_is_refused(deploy, options, url, cause):
    with pytest.raises(KbError, match=cause):
        deploy(*options, KB_PUBLIC_URL=url)


def test_the_proxys_files_may_be_closed_to_the_account_that_writes_the_units(deploy, tmp_path, monkeypatch):
    pem, access = str(tmp_path / "tls.pem"), os.access
    monkeypatch.setattr(os, "access", lambda path, *rest: str(path) != pem and access(path, *rest))
    assert deploy("--operators", pem, "--operator-ca", pem)["kb-proxy.service"].count(f":{pem}\n") == 4


def test_a_share_that_is_not_mounted_stops_no_service_and_gets_no_local_stand_in(deploy):
    units = deploy(KB_BACKUP_DIR="/mnt/copias", KB_BACKUP_SCRATCH_DIR="/run/prova", KB_OFFLINE_DIR="/mnt/kit")
    assert "ReadWritePaths=-/mnt/copias\n" in units["kb-code.service"]
    assert "BindReadOnlyPaths=-/mnt/kit\n" in units["kb-server.service"]
    assert "/mnt/copias" not in units["tmpfiles.conf"] and "d /run/prova " in units["tmpfiles.conf"]


def test_a_folder_for_backups_that_the_services_would_not_see_is_refused(deploy):
    with pytest.raises(KbError, match="would not see /var/tmp/copias"):
        deploy(KB_BACKUP_DIR="/var/tmp/copias")


def test_stopping_the_target_waits_for_every_service(deploy):
    units = deploy()
    assert all(f"Before={name}\n" in units["kb.target"] for name in units if name.endswith(".service"))


def test_whatsapps_token_is_refused_where_the_job_would_read_it(deploy):
    with pytest.raises(KbError, match="whatsapp-token"):
        deploy(KB_WHATSAPP_TOKEN="da-meta")


def test_a_setting_that_the_services_would_lack_is_refused(deploy, monkeypatch):
    monkeypatch.setenv("KB_SENSITIVE", "exclude")
    with pytest.raises(KbError, match="KB_SENSITIVE is set in this shell"):
        deploy()
    assert "kb.target" in deploy(KB_SENSITIVE="exclude")


def test_the_units_follow_the_settings_and_know_when_they_are_outdated(deploy):
    assert "PrivateNetwork=yes" in deploy()["kb-dagster.service"]
    before = settings_digest(read_settings())
    units = deploy(KB_DATABASE_URL="postgresql:///kb", KB_ATTACHMENTS_DIR="/var/lib/glpi/files")
    assert "PrivateNetwork" not in units["kb-dagster.service"]
    assert "TemporaryFileSystem=/var/lib/glpi/files:ro" in units["kb-server.service"]
    assert f"DEPLOYED_SETTINGS={settings_digest(read_settings())}" in units["kb-base.service"]
    with pytest.raises(KbError, match="deploy_outdated"):
        keeper.keep(Settings(), None, before)
