"""The company's sign-in in Chromium, between the real `kb serve` and a real OpenID provider."""

import re

import pytest

from kb_assets.serving import groups, keys, sessions
from kb_assets_tests.integration import glewlwyd
from kb_assets_tests.integration.browsing import (
    PHONE,
    assert_accessible,
    button,
    chromium,
    enter,
    expect,
    watched_page,
)
from kb_assets_tests.integration.processes import free_port
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
COMPANY = "Entrar com a conta da empresa"
NOTE = "A SEFAZ acusa duplicidade ao transmitir a nota"
PEOPLE = {
    "aprado": ("Ana Prado", ["todos", "suporte"]),
    "blemos": ("Bia Lemos", ["todos", "lideres"]),
    "creis": ("Caio Reis", ["todos", "vendas"]),
    "dnunes": ("Dora Nunes", ["todos", "so-bravo"]),
}


@pytest.fixture(scope="module")
def desk(server, loaded, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("sign_in"), free_port()
    origin = f"http://127.0.0.1:{port}"
    with server.copy_of(loaded, folder) as base, glewlwyd.provider(folder, origin, PEOPLE) as client:
        base.configure(public_url=origin, oidc_scopes="openid", oidc_contact="o ramal 4040", **client)
        groups.add(base.database, "suporte", "agent")
        groups.add(base.database, "lideres", "lead")
        groups.add(base.database, "so-bravo", "agent", ["bravo"])
        with kb_serve(base.settings.environment(), port=port) as base.running, chromium() as base.browser:
            yield base


@pytest.fixture
def page(desk):
    desk.rows("DELETE FROM servico.sessao; DELETE FROM servico.registro")
    with watched_page(desk.browser, desk.running.url) as page:
        yield page


def give_password(page, login):
    page.locator("#username").fill(login)
    page.locator("#password").fill(glewlwyd.PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Continue").click()


def sign_in(page, login, path="/"):
    page.goto(path)
    page.get_by_role("link", name=COMPANY).click()
    give_password(page, login)


def search(page, text):
    page.get_by_label("Problema do cliente").fill(text)
    page.keyboard.press("Control+Enter")


def comings_and_goings(desk):
    rows = desk.rows("SELECT por, papel, acao FROM servico.registro WHERE acao ~ '^session' ORDER BY id")
    return [(re.sub(r" #\w{10}$", "", by), role, action) for by, role, action in rows]


def test_an_agent_reaches_the_case_asked_for_and_after_sair_the_next_person_gets_nothing_of_hers(desk, page):
    page.goto("/?caso=SUP-101")
    expect(page.get_by_role("link", name=COMPANY)).to_be_focused()
    expect(page.get_by_label("Chave de acesso")).to_be_hidden()
    assert_accessible(page)
    page.keyboard.press("Enter")
    give_password(page, "aprado")
    expect(page.get_by_role("dialog")).to_contain_text("Nota fiscal rejeitada por duplicidade")
    page.keyboard.press("Escape")
    expect(page.locator("#who")).to_have_text("Ana Prado · equipe")
    expect(page.get_by_role("link", name="Painel")).to_be_hidden()
    assert (
        page.evaluate("import('/static/shell.js').then(m => m.api('/v1/insights')).catch(f => f.status)")
        == 403
    )
    assert "kb_" not in page.evaluate("document.cookie") and page.evaluate("localStorage.length") == 0
    other_tab = page.context.new_page()
    other_tab.goto("/abertos")
    expect(button(other_tab, "Sair")).to_be_visible()

    button(page, "Sair").click()
    expect(other_tab.get_by_role("link", name=COMPANY)).to_be_visible()
    assert sessions.listing(desk.database) == []
    expect(page.get_by_text("Base de conhecimento wishes you to close")).to_be_visible()
    # Her session at the provider is still open, since she has yet to confirm.
    other_tab.get_by_role("link", name=COMPANY).click()
    expect(other_tab.locator("#password")).to_be_visible()
    other_tab.close()
    page.get_by_role("button", name="Logout").click()
    page.get_by_role("link", name=COMPANY).click()
    give_password(page, "blemos")
    expect(page.locator("#who")).to_have_text("Bia Lemos · líder")
    expect(page.get_by_role("link", name="Painel")).to_be_visible()
    assert comings_and_goings(desk) == [
        ("Ana Prado (aprado)", "agent", "session.begin"),
        ("Ana Prado (aprado)", "agent", "session.end"),
        ("Bia Lemos (blemos)", "lead", "session.begin"),
    ]


def test_someone_in_no_mapped_group_is_told_whom_to_ask_and_a_key_still_signs_in(desk, page):
    page.set_viewport_size(PHONE)
    sign_in(page, "creis")
    expect(page.get_by_role("heading", name="Sua conta não tem acesso")).to_be_visible()
    expect(page.get_by_text("Para pedir acesso, fale com o ramal 4040.")).to_be_visible()
    page.get_by_text("Detalhes para informar").click()
    assert_accessible(page)
    assert desk.column("SELECT nome FROM servico.sessao") == []
    assert comings_and_goings(desk) == [("Caio Reis (creis)", "none", "session.refuse")]

    page.goto("/")
    page.get_by_text("Tenho uma chave de acesso").click()
    page.get_by_label("Chave de acesso").fill(keys.add(desk.database, "plantão"))
    button(page, "Entrar").click()
    expect(page.locator("#who")).to_have_text("plantão · equipe")
    desk.rows("UPDATE servico.credencial SET expira_em = now()")
    search(page, NOTE)
    expect(page.get_by_text("Esta chave expirou")).to_be_visible()
    assert_accessible(page)


def test_a_session_that_ends_while_she_types_loses_no_text(desk, page):
    page.clock.install()
    sign_in(page, "aprado")
    page.get_by_label("Problema do cliente").fill(NOTE)
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 120)
    with page.expect_request("**/v1/me") as unattended:
        page.clock.fast_forward(61_000)
    assert "x-unattended" in unattended.value.headers
    sessions.end_for(desk.database, "aprado")
    page.keyboard.press("Control+Enter")
    cover = page.get_by_role("dialog", name="Sua sessão terminou")
    expect(cover).to_be_visible()
    page.keyboard.press("Escape")
    assert_accessible(page)
    with page.expect_popup() as opened:
        button(cover, "Entrar de novo").click()
    opened.value.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("article", name="Chamado SUP-101")).to_be_visible()
    expect(page.get_by_label("Problema do cliente")).to_have_value(NOTE)
    expect(cover).to_have_count(0)


def test_a_person_limited_to_one_customer_sees_only_its_cases_whatever_key_the_browser_has(desk, page):
    page.clock.install()
    key = enter(desk, page, is_lead=True)
    page.goto("/auth/login")  # As a tile in the company's portal does.
    give_password(page, "dnunes")
    expect(page.locator("#who")).to_have_text("Dora Nunes · equipe")
    assert page.evaluate("localStorage.length") == 0
    search(page, NOTE)
    expect(page.get_by_role("article", name="Chamado 104")).to_be_visible()
    assert "SUP-101" not in page.content() and "acme" not in page.content()
    page.goto(f"/?caso=SUP-101#key={key}")
    expect(page.get_by_role("dialog")).to_contain_text("Este caso não está na base")

    expect(page.locator("#limit")).to_have_text("Você vê só os chamados de bravo.")
    groups.add(desk.database, "so-bravo", "agent", ["acme"], replace=True)
    page.clock.fast_forward(61_000)
    expect(page.locator("#limit")).to_have_text("Você vê só os chamados de acme.")
