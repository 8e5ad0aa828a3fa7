"""Keys that expire, and what a restore, an erasure and the demo's end do to keys and sessions."""

import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from typer.testing import CliRunner

from kb_assets.cli.main import app as kb
from kb_assets.db.backup import dump
from kb_assets.db.queries import queries
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.privacy import restoring
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.serving import groups, keys, sessions
from kb_assets.serving.sign_in.account import Account
from kb_assets_tests.web.serving import app_of, signed_in

ZONE = ZoneInfo("America/Sao_Paulo")


def test_a_key_lasts_some_days_or_through_its_last_day():
    assert keys.expiry("2099-12-31", ZONE).isoformat() == "2099-12-31T23:59:59-03:00"
    for typed in ("90", " 90d"):
        assert round((keys.expiry(typed, ZONE) - datetime.now(UTC)) / timedelta(days=1)) == 90


@pytest.mark.parametrize("typed", ["", "0", "-3", "2020-01-01", "31/12/2099", "20991231", "9" * 5000, "\x00"])
def test_an_expiry_that_is_past_or_unreadable_is_refused(typed):
    with pytest.raises(KbError, match="--expires takes"):
        keys.expiry(typed, ZONE)


def test_an_expired_key_says_so_takes_its_page_tokens_along_and_frees_its_name(history):
    def run(*arguments):
        return CliRunner().invoke(kb, ["keys", *arguments], env=history.settings.environment())

    def bearing(key):
        return {"Authorization": f"Bearer {key.strip()}"}

    old = bearing(run("add", "portal", "--client", "acme", "--expires", "1").stdout)
    assert run("add", "portal").exception.code == "key_exists"
    with app_of(history) as app:
        made = app.post("/v1/conversations/abcdefgh/token", headers=old).json()
        (listed,) = json.loads(run("list", "--json").stdout)
        assert datetime.fromisoformat(made["expires_at"]) == datetime.fromisoformat(listed["expires_at"])
        assert app.get("/v1/conversations/abcdefgh", headers=bearing(made["token"])).status_code == 200
        history.rows("UPDATE servico.credencial SET expira_em = now()")
        assert app.get("/v1/conversations/abcdefgh", headers=bearing(made["token"])).status_code == 401
        assert "This key has expired" in app.post("/mcp", json={}, headers=old).text
        assert "expired" in run("list").stdout
        assert app.get("/v1/me", headers=bearing(run("add", "Portal").stdout)).status_code == 200
        refused = app.get("/v1/me", headers=old)
        assert (refused.status_code, refused.json()["error"]["code"]) == (401, "key_expired")


def test_a_restore_revives_no_session_and_extends_no_key(base, tmp_path):
    base.database.create()
    soon, past = (datetime.now(UTC) + timedelta(days=days) for days in (1, -1))
    keys.add(base.database, "breve", until=soon)
    expired = keys.add(base.database, "vencida", until=past)
    signed_in(base, "ana", "suporte")
    dump.backup(base.database, tmp_path / "b.kbbackup")
    keys.add(base.database, "vencida")
    restoring.restore(base.database, tmp_path / "b.kbbackup", replace=True)
    assert base.column("SELECT nome FROM servico.sessao") == []
    assert [key["expires_at"] for key in keys.listing(base.database)] == [soon, past]
    with base.database.connect(Role.SERVICE) as service, pytest.raises(KbError, match="key_expired"):
        keys.caller_of(service, expired)


def test_erasing_an_employee_ends_their_sessions_and_the_demos_end_everyones(history):
    her = Account(" #aaaaaaaaaa", "Xandoquina Quagliotei", "xq@desk.example", ["suporte"])
    groups.add(history.database, "suporte", "agent")
    with history.database.connect(Role.SERVICE) as service:
        sessions.sign_in(service, history.settings, her)
        assert sessions.end_for(history.database, "aaaaaaaaaa") == {her.name: 1}
        sessions.sign_in(service, history.settings, her)
    signed_in(history, "colega", "suporte")
    receipt = requests.forget(history.database, Subject(names=(her.full_name,)), act=True)
    stored = history.dump("--schema=servico").lower()
    assert (receipt["outcome"], "xandoquina" in stored, her.login in stored) == ("erased", False, False)
    assert history.column("SELECT nome FROM servico.sessao") == ["colega"]
    history.rows(queries("intake")["drop_the_demo"])
    assert history.column("SELECT nome FROM servico.sessao") == []
