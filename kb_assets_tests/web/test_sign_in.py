"""The company's sign-in and its sessions, against a stand-in. A real provider is in integration/."""

import json
import re
import time
from types import SimpleNamespace

import pytest
from joserfc import jwt
from joserfc.jwk import OctKey
from typer.testing import CliRunner

from kb_assets.cli.main import app as kb
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.privacy import retention
from kb_assets.serving import groups, keys, sessions
from kb_assets.web import sign_in as routes
from kb_assets_tests.web import stand_in_provider
from kb_assets_tests.web.serving import app_of, bearer, signed_in
from kb_assets_tests.web.stand_in_provider import SECRET, base64url, new_key, query_of

ORIGIN = "https://kb.example"
SESSION = "__Host-kb_session"


@pytest.fixture(scope="module")
def served(server, loaded, tmp_path_factory):
    with (
        server.copy_of(loaded, tmp_path_factory.mktemp("in")) as base,
        stand_in_provider.serving() as provider,
    ):
        base.configure(public_url=ORIGIN, oidc_contact="TI <ramal 12>", **provider.settings)
        groups.add(base.database, "suporte", "agent")
        groups.add(base.database, "dpo", "officer")
        with app_of(base) as app, base.database.connect(Role.JOB) as job:
            app.base_url, app.follow_redirects = ORIGIN, False
            yield SimpleNamespace(
                base=base, provider=provider, app=app, job=job, key=bearer(base, "programa")
            )


@pytest.fixture
def desk(served):
    served.provider.reset()
    served.app.cookies.clear()
    served.job.execute("DELETE FROM servico.sessao; DELETE FROM servico.registro")
    return served


def leave(desk, **query):
    return desk.app.get("/auth/login", params=query).headers["location"]


def sign_in(desk, **changes):
    return desk.app.get("/auth/callback", params=desk.provider.approve(leave(desk), **changes))


def proof(desk):
    return {"X-CSRF-Token": desk.app.get("/auth/session").json()["csrf"]}


def me(desk, **headers):
    return desk.app.get("/v1/me", headers={**proof(desk), **headers})


def outcome(page):
    assert "text/html" in page.headers["content-type"]
    return page.status_code, re.search(r"Código: (\w+)", page.text)[1]


def session_count(desk):
    return desk.job.one(int, "SELECT count(*) FROM servico.sessao")


def logged(desk):
    return desk.job.all(tuple, "SELECT acao, papel FROM servico.registro ORDER BY id")


def test_a_person_comes_back_to_the_page_asked_for_with_a_cookie_that_no_script_or_other_host_gets(desk):
    left = desk.app.get("/auth/login", params={"next": "/?caso=SUP-101"}, headers={"Host": "kb.example:444"})
    asked = query_of(left.headers["location"])
    assert (asked["redirect_uri"], asked["scope"]) == (f"{ORIGIN}/auth/callback", "openid profile email")
    assert asked["code_challenge_method"] == "S256" and "prompt" not in asked
    back = desk.app.get("/auth/callback", params=desk.provider.approve(left.headers["location"]))
    assert (back.status_code, back.headers["location"]) == (303, f"{ORIGIN}/?caso=SUP-101")
    for cookie in (*left.headers.get_list("set-cookie"), *back.headers.get_list("set-cookie")):
        assert cookie.startswith("__Host-")
        assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/"} <= set(cookie.split("; "))
    assert re.fullmatch(r"Ana Prado \(aprado\) #[a-z2-7]{10}", me(desk).json()["name"])
    assert logged(desk) == [("session.begin", "agent")]
    assert desk.app.cookies[SESSION] not in desk.job.one(str, "SELECT s::text FROM servico.sessao s")


@pytest.mark.parametrize(
    "asked",
    ["//other.example", "https://other.example/", "/\\other.example", "@other.example", "/?a\r\nb: c", ""],
)
def test_only_a_page_of_ours_is_returned_to(desk, asked):
    back = desk.app.get("/auth/callback", params=desk.provider.approve(leave(desk, next=asked)))
    assert back.headers["location"] == f"{ORIGIN}/"


def unsigned(claims):
    return ".".join(base64url(json.dumps(part).encode()) for part in ({"alg": "none"}, claims)) + "."


BAD_TOKENS = {
    "another issuer": {"iss": "https://other.example"},
    "another audience": {"aud": "other"},
    "issued to another party": {"aud": ["kb", "other"], "azp": "other"},
    "another nonce": {"nonce": "other"},
    "no nonce": {"nonce": None},
    "expired": {"exp": 1_700_000_000},
    "no end": {"exp": None},
    "not yet valid": {"nbf": 9_000_000_000},
    "no subject": {"sub": ""},
    "alg none": {"sign": unsigned},
    "signed with the client's secret": {
        "sign": lambda claims: jwt.encode({"alg": "HS256"}, claims, OctKey.import_key(SECRET))
    },
    "another key under the same id": {
        "sign": lambda claims: jwt.encode({"alg": "ES256", "kid": "first"}, claims, new_key("first"))
    },
    "an unknown key": {"sign": lambda claims: jwt.encode({"alg": "ES256", "kid": "x"}, claims, new_key("x"))},
    "no token": {"sign": lambda claims: None},
    "not a token": {"sign": lambda claims: "Ana Prado"},
}


@pytest.mark.parametrize("changes", BAD_TOKENS.values(), ids=BAD_TOKENS)
def test_a_bad_token_opens_no_session(desk, changes, caplog):
    assert outcome(sign_in(desk, **changes)) == (403, "bad_token")
    assert session_count(desk) == 0 and SESSION not in desk.app.cookies
    assert "[bad_token]" in caplog.text and not re.search("Prado|eyJ", caplog.text)


def test_a_new_key_holds_at_once_and_a_new_sign_in_ends_the_browsers_last_session(desk):
    sign_in(desk)
    first, old = desk.app.cookies[SESSION], desk.provider.key
    desk.provider.key = new_key("second")
    desk.provider.discovery["token_endpoint_auth_methods_supported"] = ["client_secret_post"]
    assert sign_in(desk).status_code == 303
    assert desk.app.cookies[SESSION] != first and session_count(desk) == 1
    retired = sign_in(desk, sign=lambda claims: jwt.encode({"alg": "ES256", "kid": "first"}, claims, old))
    assert outcome(retired) == (403, "bad_token")


def test_an_attempt_is_good_once_in_its_own_browser_and_for_a_quarter_of_an_hour(desk, monkeypatch):
    def come_back(answer):
        return desk.app.get("/auth/callback", params=answer)

    elsewhere = desk.provider.approve(leave(desk))
    desk.app.cookies.clear()
    assert outcome(come_back(elsewhere)) == (400, "attempt_expired")
    own = desk.provider.approve(leave(desk, next="/abertos"))
    assert outcome(come_back(elsewhere)) == (400, "attempt_expired")
    assert outcome(come_back({**elsewhere, "state": own["state"]})) == (403, "provider_refused")  # By PKCE.
    with monkeypatch.context() as patch:
        patch.setattr(routes, "time", SimpleNamespace(time=lambda: time.time() + 901))
        late = come_back(own)
    assert outcome(late) == (400, "attempt_expired") and "/auth/login?next=%2Fabertos" in late.text
    assert come_back(own).status_code == 303
    assert outcome(come_back(own)) == (400, "attempt_expired")


def test_someone_in_no_mapped_group_gets_no_session_and_is_told_whom_to_ask(desk):
    page = sign_in(desk, groups=["<b>vendas"])
    assert outcome(page) == (403, "no_group")
    assert "fale com <strong>TI &lt;ramal 12&gt;" in page.text and "&lt;b&gt;vendas" in page.text
    assert session_count(desk) == 0 and logged(desk) == [("session.refuse", "none")]
    assert query_of(leave(desk))["prompt"] == "login"
    assert outcome(sign_in(desk, groups=None, _claim_names={"groups": "src1"})) == (403, "too_many_groups")


def test_userinfo_gives_the_groups_that_the_token_lacks_but_only_of_the_same_person(desk):
    desk.provider.userinfo = {"sub": "1", "groups": ["dpo"]}
    sign_in(desk)
    assert me(desk).json()["role"] == "agent"
    sign_in(desk, groups=None)
    assert me(desk).json()["role"] == "officer"
    assert outcome(sign_in(desk, sub="2", groups=None)) == (403, "bad_token")


def test_a_providers_error_or_outage_gets_a_page_while_keys_sessions_and_sign_out_work(desk, caplog):
    denied = {"state": query_of(leave(desk))["state"], "error": "access_denied", "error_description": "Prado"}
    assert outcome(desk.app.get("/auth/callback", params=denied)) == (403, "provider_refused")
    assert "access_denied" in caplog.text and "Prado" not in caplog.text
    sign_in(desk)
    halfway = desk.provider.approve(leave(desk))
    desk.provider.is_down = True
    assert outcome(desk.app.get("/auth/callback", params=halfway)) == (503, "provider_down")
    assert outcome(desk.app.get("/auth/login")) == (503, "provider_down")
    assert desk.app.get("/v1/me", headers=desk.key).json()["name"] == "programa"
    assert me(desk).status_code == 200
    assert desk.app.post("/auth/logout", headers=proof(desk)).json() == {"next": None}
    assert session_count(desk) == 0


def test_a_name_stays_with_its_account_and_no_namesake_or_key_gets_it_or_its_questions(desk):
    def ask(path):
        return desk.app.post(path, json={"text": "rejeição 539"}, headers=proof(desk))

    sign_in(desk)
    name, again = me(desk).json()["name"], f"/v1/suggestions/{ask('/v1/suggestions').json()['question_id']}"
    sign_in(desk, sub="2")
    assert me(desk).json()["name"] != name and ask(again).status_code == 404
    sign_in(desk, name="Ana Lemos", preferred_username="alemos")
    assert me(desk).json()["name"] == name and ask(again).status_code == 200
    with pytest.raises(KbError, match="Only a person's name"):
        keys.add(desk.base.database, name.upper())


def test_a_cookie_opens_no_route_without_its_own_sessions_proof(desk):
    sign_in(desk)
    others = {"X-CSRF-Token": signed_in(desk.base, "outra", "suporte")["X-CSRF-Token"]}
    paths = desk.app.get("/openapi.json").json()["paths"]
    tried = [(method, path) for path in paths if re.match("/v1/(?!conv)", path) for method in paths[path]]
    assert {"get", "post", "put", "delete"} <= {method for method, _ in tried}
    for method, path in (*tried, ("post", "/auth/logout")):
        for headers in ({}, others):
            reply = desk.app.request(method, re.sub(r"\{\w+\}", "101", path), headers=headers)
            assert (reply.status_code, reply.json()["error"]["code"]) == (403, "bad_csrf"), path
    assert desk.app.get("/v1/me", headers={"X-CSRF-Token": "é".encode()}).status_code == 403
    assert logged(desk) == [("session.begin", "agent")]


@pytest.mark.parametrize(
    "path", ["/mcp", "/v1/conversations/abcdefgh/token", "/v1/conversations/abcdefgh/turns"]
)
def test_programs_routes_take_no_session(desk, path):
    sign_in(desk)
    assert desk.app.post(path, json={}, headers=proof(desk)).status_code == 401


def test_a_session_ends_when_idle_and_at_its_hour_and_is_then_deleted(desk):
    def pass_minutes(minutes):
        earlier = (
            "UPDATE servico.sessao SET usada_em = usada_em - %(by)s::interval, fim = fim - %(by)s::interval"
        )
        desk.job.execute(earlier, {"by": f"{minutes} minutes"})

    sign_in(desk)
    pass_minutes(59)
    assert me(desk, **{"X-Unattended": "yes"}).status_code == 200
    pass_minutes(2)
    assert me(desk).json()["error"]["code"] == "session_ended"
    desk.app.cookies.clear()
    sign_in(desk)
    assert session_count(desk) == 1
    for hour in range(1, 12):
        pass_minutes(55)
        assert me(desk).status_code == (200 if hour * 55 < 600 else 401)
    retention.expire(desk.base.database)
    assert session_count(desk) == 0


def test_a_session_ends_with_its_groups_mapping_or_with_the_provider(desk):
    groups.add(desk.base.database, "temporarios", "agent")
    sign_in(desk, groups=["temporarios"])
    for issuer in (desk.provider.url, "https://new.example", None):
        settings = desk.base.settings.model_copy(update={"oidc_issuer": issuer})
        caller = sessions.caller_of(desk.job, settings, desk.app.cookies[SESSION], True)
        assert bool(caller) == (issuer == desk.provider.url)
    desk.job.execute("DELETE FROM servico.grupo WHERE nome = 'temporarios'")
    assert me(desk).status_code == 401


def test_sign_out_ends_the_session_here_and_there_and_the_provider_must_ask_again(desk):
    sign_in(desk)
    copied = {"Cookie": f"{SESSION}={desk.app.cookies[SESSION]}", **proof(desk)}
    there = desk.app.post("/auth/logout", headers=proof(desk)).json()["next"]
    assert there.startswith(f"{desk.provider.url}/logout?") and query_of(there)["id_token_hint"].startswith(
        "eyJ"
    )
    assert query_of(there)["post_logout_redirect_uri"] == f"{ORIGIN}/auth/left"
    assert desk.app.get("/v1/me", headers=copied).status_code == 401
    assert logged(desk) == [("session.begin", "agent"), ("session.end", "agent")]
    assert query_of(leave(desk)).items() >= {"prompt": "login", "max_age": "900"}.items()
    assert outcome(sign_in(desk, auth_time=int(time.time()) - 600)) == (403, "not_asked_again")
    del desk.provider.discovery["end_session_endpoint"]
    assert outcome(sign_in(desk, auth_time=None)) == (403, "not_asked_again")
    assert sign_in(desk).status_code == 303
    assert "prompt" not in query_of(leave(desk))


def test_someone_in_200_groups_gets_a_sign_out_address_that_a_proxy_takes(desk):
    sign_in(desk, groups=["suporte", *(f"{n:036}" for n in range(199))])
    there = desk.app.post("/auth/logout", headers=proof(desk)).json()["next"]
    assert len(there) < 8192 and query_of(there)["client_id"] == "kb"


def test_an_operator_lists_sessions_and_ends_all_of_one_persons(desk):
    def run(*arguments):
        return CliRunner().invoke(kb, ["sessions", *arguments], env=desk.base.settings.environment())

    for changes in ({"sub": "2", "preferred_username": "bia"}, {}, {"preferred_username": "alemos"}):
        desk.app.cookies.clear()
        sign_in(desk, **changes)
    listed = json.loads(run("list", "--json").stdout)
    assert sorted((each["login"], each["role"]) for each in listed) == [
        (login, "agent") for login in ("alemos", "aprado", "bia")
    ]
    assert [run("end", *who).exception.code for who in ((), ("",), ("ninguem",), ("bia", "--all"))] == [
        "bad_usage",
        "no_session",
        "no_session",
        "bad_usage",
    ]
    assert "Ended 2 sessions of Ana Prado (aprado) #" in run("end", "ALemos").stdout
    assert me(desk).status_code == 401 and logged(desk)[-1] == ("session.revoke", "operator")
    assert "bia" in run("list").stdout and "Ended 1 session" in run("end", "--all").stdout
    assert run("list").stdout == "Nobody is signed in.\n"


def test_the_rate_limit_counts_a_persons_sessions_together_and_each_address_that_signs_in(desk, monkeypatch):
    monkeypatch.setattr(desk.base, "settings", desk.base.settings.model_copy(update={"rate_limit": 2}))
    first, second, other = (signed_in(desk.base, name, "suporte") for name in ("ana", "ana", "bia"))
    with app_of(desk.base) as app:
        replies = [app.get("/v1/me", headers=each) for each in (first, second, first, other)]
        assert [each.status_code for each in replies] == [200, 200, 429, 200]
        monkeypatch.setattr(app.app.state.searchers, "session", None)  # A further refusal needs no database.
        assert app.get("/v1/me", headers=first).status_code == 429
        replies = [app.get(f"/auth/{path}", follow_redirects=False) for path in ("login", "callback") * 2]
        assert [each.status_code for each in replies] == [303, 400, 429, 429]
