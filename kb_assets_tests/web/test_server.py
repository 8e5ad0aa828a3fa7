"""The real `kb serve` and `kb keys`."""

import json
import re
import shutil
from pathlib import Path

import httpx2
import pytest

from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.db.serving import Logins, ServingDatabase
from kb_assets.errors import KbError
from kb_assets.serving import keys
from kb_assets.settings import Settings
from kb_assets_tests.web.serving import kb_serve


@pytest.mark.integration
def test_the_server_holds_no_job_auditor_or_source_credential(history):
    key = history.kb_here("keys", "add", "portal", "--client", "acme").stdout.strip()
    history.configure(source_url="mysql://kb:segredo-da-origem@desk.example/glpi")
    history.configure(helpdesk_url="glpi+https://segredo-da-origem@desk.example/glpi")
    withheld = [history.database.job_login()["password"], "segredo-da-origem"]
    withheld += history.column("SELECT senha FROM acesso.login WHERE papel IN ('auditor', 'inspetor')")
    with (
        kb_serve(history.settings.environment(), "--link") as (url, process, line),
        httpx2.Client(trust_env=False) as http,
    ):
        for bearer in (key, line.strip().partition("#key=")[2]):
            headers = {"Authorization": f"Bearer {bearer}"}
            reply = http.post(f"{url}/v1/suggestions", json={"text": "rejeição 539"}, headers=headers)
            assert reply.json()["suggestions"][0]["ticket"] == 101
        own = b"".join(Path(f"/proc/{process.pid}/{name}").read_bytes() for name in ("environ", "cmdline"))
        assert [secret for secret in withheld if secret.encode() in own] == []
        roles = history.column(
            "SELECT DISTINCT papel FROM pg_stat_activity LEFT JOIN acesso.login ON nome = usename "
            "WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        assert set(roles) == {"leitor", "servico", "cliente"}


def test_its_database_cannot_be_opened_as_another_role(loaded):
    database = ServingDatabase(loaded.settings, Logins.of(loaded.database))
    for role in (Role.JOB, Role.AUDITOR, Role.INSPECTOR):
        with pytest.raises(KbError, match="role_not_held"):
            database.connect(role)
    with database.connect(Role.SERVICE) as service:
        assert not service.execute("SELECT FROM servico.login_do_cliente WHERE cliente IS NULL").rowcount


def test_an_account_without_the_restricted_login_serves_all_but_limited_staff(loaded, tmp_path):
    Logins.of(loaded.database)
    shutil.copytree(
        loaded.settings.home / "logins", tmp_path / "logins", ignore=shutil.ignore_patterns("restrito")
    )
    settings = Settings(home=tmp_path, database_url=re.sub(r"//[^@]*@", "//", loaded.url))
    database = ServingDatabase(settings, Logins.of(Database(settings)))
    database.connect(Role.READER).close()
    with pytest.raises(KbError, match="Copy logins/restrito"):
        database.connect(Role.RESTRICTED)


def test_a_name_is_used_once_and_a_blank_customer_is_not_staff(base):
    base.database.create()
    keys.add(base.database, "portal")
    for arguments, code in (
        (("Portal",), "key_exists"),
        (("other", " "), "bad_usage"),
        (("other", "acme", True), "bad_usage"),
    ):
        with pytest.raises(KbError, match=code):
            keys.add(base.database, *arguments)
    keys.revoke(base.database, "portal")
    keys.add(base.database, "portal")
    listed = json.loads(base.kb_here("keys", "list", "--json").stdout)
    assert [bool(each["revoked_at"]) for each in listed] == [True, False]
