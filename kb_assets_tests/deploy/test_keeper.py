"""What the job hands to the other accounts, here with KB_DATABASE_URL."""

import os
from contextlib import chdir
from unittest.mock import patch

import psycopg
import pytest

from kb_assets.db import revocations
from kb_assets.db.roles import Role
from kb_assets.db.server import EmbeddedServer
from kb_assets.deploy.keeper import Keeper
from kb_assets.deploy.shares import Shares
from kb_assets.errors import KbError
from kb_assets.settings import NETWORK_VARIABLES, Settings, read_settings


@pytest.fixture(scope="module")
def kept(server, tmp_path_factory):
    shares = Shares(tmp_path_factory.mktemp("run"))
    for share in (shares.server, shares.dagster, shares.whatsapp):
        share.folder.mkdir()
    with server.base(tmp_path_factory.mktemp("kept")) as base, patch.dict(os.environ):
        base.configure(source_url="mysql://kb:da-origem@desk.example/glpi", chat_key="do-modelo")
        base.configure(whatsapp_token="da-meta")
        keeper, folder = Keeper(base.database, shares), base.file.parent
        (folder / ".env").write_text("https_proxy=http://u:do-proxy@proxy.example\nSSL_CERT_FILE=ca.pem\n")
        (folder / "ca.pem").write_text("The company's authority.")
        for name in NETWORK_VARIABLES:
            os.environ.pop(name, None)
        with chdir(folder):
            read_settings()
            keeper.open()
        yield base, shares, keeper


def test_each_account_is_offered_only_what_it_needs(kept):
    base, shares, _ = kept
    passwords = dict(base.rows("SELECT papel, senha FROM acesso.login"))
    secrets = {
        **passwords,
        "job": base.database.job_login()["password"],
        "source": "da-origem",
        "chat": "do-modelo",
        "whatsapp": "da-meta",
    }
    for_the_server = {"leitor", "restrito", "servico", "chat"}
    for share, expected in (
        (shares.server, for_the_server),
        (shares.dagster, {"dagster"}),
        (shares.whatsapp, {"servico"}),
    ):
        offered = "".join(file.read_text() for file in share.folder.iterdir())
        assert {name for name, secret in secrets.items() if secret in offered} == expected


def test_the_server_gets_the_outgoing_proxy_and_a_copy_of_the_authority(kept):
    variables = kept[1].server.variables()
    assert variables["HTTPS_PROXY"] == "http://u:do-proxy@proxy.example"
    assert variables["SSL_CERT_FILE"] == str(copy := kept[1].server.folder / "authority.pem")
    assert copy.read_text() == "The company's authority."
    assert "HTTPS_PROXY" not in kept[1].dagster.variables()


def test_dagsters_login_changes_dagsters_rows_and_nothing_else(kept):
    with kept[0].database.connect(Role.DAGSTER) as dagster:
        assert dagster.execute("INSERT INTO dagster.kvs (key, value) VALUES ('a', 'b')").rowcount == 1
        others = [f"SELECT FROM {each}" for each in ("bruto.chamado", "pronto.caso", "acesso.login")]
        for statement in (*others, "CREATE TABLE dagster.own ()", "DROP TABLE dagster.kvs"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                dagster.execute(statement)


def test_the_servers_copies_follow_the_home(kept):
    base, shares, keeper = kept
    for file in (base.settings.rules_file, base.settings.key_file):
        copy = shares.server.folder / file.name
        for text in ("# one", "# two"):
            file.write_text(text)
            keeper.refresh()
            assert (copy.read_text(), copy.stat().st_mode & 0o777) == (text, 0o640)
        file.unlink()
        keeper.refresh()
        assert not copy.exists()


def test_the_home_takes_from_the_servers_journal_once_and_only_what_a_server_may_say(kept):
    base, shares, keeper = kept
    choices = revocations.Choices("/elsewhere.jsonl", {}, [], "send")
    for taken_back in ({"retired": [7], "choices": choices, "keys": ["00"]}, {"reported": [8]}):
        revocations.note(Settings(home=shares.server.folder), **taken_back)
        keeper.refresh()
    noted = [
        line.model_dump(exclude_defaults=True, exclude={"at"}) for line in revocations.read(base.settings)
    ]
    assert noted == [{"retired": [7]}, {"reported": [8]}]


def test_a_changed_login_ends_the_service_so_that_all_start_again(kept):
    base, _, keeper = kept
    saved = (file := base.settings.home / "logins" / Role.READER).read_text()
    file.write_text("another")
    with pytest.raises(KbError, match="logins_changed"):
        keeper.refresh()
    file.write_text(saved)


def test_a_copy_of_a_deployed_home_does_not_find_the_originals_server(tmp_path):
    (shared := tmp_path / "database").mkdir()
    with EmbeddedServer(tmp_path / "home").kept(shared):
        pass
    assert EmbeddedServer(tmp_path / "home").socket_folder == shared
    (tmp_path / "home").rename(tmp_path / "copy")
    assert EmbeddedServer(tmp_path / "copy").socket_folder != shared
