"""An agent's ordinary day in Chromium: addresses, Back, verdicts, twins, links and new cases."""

import pytest

from kb_assets.conversation import new_cases
from kb_assets.serving import keys
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import Customer
from kb_assets_tests.integration.browsing import (
    PHONE,
    assert_accessible,
    button,
    chromium,
    enter,
    expect,
    press,
    watched_page,
)
from kb_assets_tests.integration.test_page import BANK, case, search
from kb_assets_tests.support import CPF
from kb_assets_tests.web.desk_day import NOTE, SCALE, TICKETS
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
at_both_widths = pytest.mark.parametrize(
    "size", [{"width": 1280, "height": 800}, PHONE], ids=["desk", "phone"]
)


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("day")) as base:
        base.configure(ticket_url="https://helpdesk.example/t/{key}")
        base.load(TICKETS)
        base.database.connect_as_customer("acme").close()
        with channel_of(base) as channel:
            for number in range(21):
                customer = Customer(channel)
                customer.reaches_the_summary(f"O relatório {number} sai <b>em branco</b> desde ontem.")
                customer.clicks("Confirmar")
            (newest,) = base.column(
                "SELECT id::text FROM servico.caso_novo ORDER BY confirmado_em DESC LIMIT 1"
            )
            new_cases.mark_taken(base.database, newest, "SUP-900")
        with kb_serve(base.settings.environment()) as base.running, chromium() as base.browser:
            yield base


@pytest.fixture
def page(desk):
    desk.rows("TRUNCATE servico.pergunta, servico.aposentado CASCADE")
    with watched_page(desk.browser, desk.running.url) as page:
        yield page


def test_back_forward_and_reload_bring_a_search_back_as_the_base_is_now(desk, page):
    enter(desk, page)
    page.locator("summary", has_text="Filtros").click()
    page.get_by_role("combobox", name="Módulo").select_option("fiscal")
    search(page, f"{NOTE}, CPF {CPF}")
    button(case(page, "SUP-101"), "Ajudou").click()
    expect(page.get_by_role("button", pressed=True)).to_be_visible()
    expect(button(page, "Rascunho de resposta")).to_have_count(0)
    button(page, "Limpar filtros").click()
    search(page, BANK)
    expect(case(page, 103)).to_be_visible()

    desk.rows("INSERT INTO servico.aposentado (chamado, por) VALUES (104, 'lia')")
    for step in (page.go_back, page.reload):
        step()
        expect(case(page, "SUP-101").get_by_role("button", pressed=True)).to_have_text("Ajudou")
        expect(case(page, 104)).to_have_count(0)
        expect(page.get_by_label("Problema do cliente")).to_have_value(f"{NOTE}, CPF [CPF]")
        expect(page.locator("[name=module]")).to_have_value("fiscal")
    page.go_forward()
    expect(case(page, 103)).to_be_visible()
    assert (page.url, desk.column("SELECT count(*) FROM servico.pergunta")) == (f"{desk.running.url}/", [2])
    kept = page.evaluate("JSON.stringify([sessionStorage, history.state])")
    assert BANK in kept and CPF not in kept and "convênio" not in kept

    button(page, "Sair").click()
    expect(page.get_by_label("Chave de acesso")).to_be_visible()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0


@at_both_widths
def test_a_case_has_an_address_and_its_citations_lead_to_others(desk, page, size):
    page.set_viewport_size(size)
    enter(desk, page)
    search(page, "o leitor de cartões fica sem sinal")
    expect(case(page, "SUP-400").locator(".solution a")).to_have_text(["SUP-101", "chamados 301", "302"])
    assert_accessible(page)
    press(page, "Ver conversa")
    dialog = page.get_by_role("dialog")
    expect(page).to_have_url("/?caso=SUP-400")
    press(page, "SUP-101")
    expect(dialog).to_contain_text("Citado por SUP-400, 104")
    assert_accessible(page)
    press(page, "Copiar link")
    assert page.evaluate("navigator.clipboard.readText()") == page.url == f"{desk.running.url}/?caso=SUP-101"
    page.go_back()
    expect(dialog).to_contain_text("Leitor de cartões sem sinal")
    page.go_back()
    expect(dialog).to_have_count(0)
    expect(button(case(page, "SUP-400"), "Ver conversa")).to_be_focused()

    page.go_forward()
    expect(dialog).to_contain_text("Leitor de cartões sem sinal")
    page.go_forward()
    expect(page).to_have_url("/?caso=SUP-101")
    page.reload()
    expect(dialog).to_contain_text("Nota fiscal rejeitada")
    page.keyboard.press("Escape")
    expect(page).to_have_url("/")
    expect(case(page, "SUP-400")).to_be_visible()


def test_results_are_read_again_when_a_case_closes(desk, page):
    enter(desk, page)
    search(page, NOTE)
    button(case(page, 104), "Ver conversa").click()
    expect(page.get_by_role("dialog")).to_contain_text("queda de internet")
    desk.rows("INSERT INTO servico.aposentado (chamado, por) VALUES (104, 'lia')")
    page.keyboard.press("Escape")
    expect(case(page, 104)).to_have_count(0)
    expect(case(page, "SUP-101")).to_be_visible()


@at_both_widths
def test_a_colleague_opens_a_cases_address_through_sign_in(desk, page, size):
    page.set_viewport_size(size)
    page.goto("/painel?caso=sup-101")
    expect(page.get_by_label("Chave de acesso")).to_be_focused()
    assert_accessible(page)
    page.keyboard.insert_text(keys.add(desk.database, f"colega {size['width']}"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="Nota fiscal rejeitada")).to_be_visible()
    button(page, "Fechar").click()
    expect(page).to_have_url("/")
    page.goto("/?caso=SUP-999")
    expect(page.get_by_role("dialog")).to_contain_text("Este caso não está na base")


@at_both_widths
def test_a_verdict_on_an_open_ticket_is_there_after_a_reload(desk, page, size):
    page.set_viewport_size(size)
    enter(desk, page, "/abertos")
    customers = page.get_by_role("combobox", name="Cliente")
    expect(customers.locator("option")).to_have_text(["Qualquer", "acme", "carmo"])
    customers.select_option("carmo")
    expect(page.locator("#tickets a")).to_have_count(1)
    assert_accessible(page)
    press(page, "Nota com duplicidade")
    expect(page).to_have_url("/abertos?chamado=SUP-500")
    button(case(page, 104), "Não ajudou").click()
    expect(page.get_by_role("button", pressed=True)).to_be_visible()
    page.reload()
    expect(case(page, 104).get_by_role("button", pressed=True)).to_have_text("Não ajudou")
    assert_accessible(page)
    assert desk.column("SELECT count(*) FROM servico.pergunta") == [1]


@at_both_widths
def test_a_lead_retires_twins_together_and_puts_them_back(desk, page, size):
    def retired():
        return len(desk.rows("SELECT FROM servico.aposentado"))

    page.set_viewport_size(size)
    enter(desk, page, is_lead=True)
    search(page, SCALE)
    expect(page.get_by_role("article")).to_have_count(1)
    press(page, "Aposentar")
    expect(button(page, "Aposentar os 3 casos")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect(button(page, "Aposentar")).to_be_enabled()
    assert retired() == 0
    page.keyboard.press("Enter")
    button(page, "Aposentar os 3 casos").click()
    expect(page.get_by_role("article").get_by_text("aposentada")).to_be_visible()
    assert retired() == 3

    page.get_by_role("link", name="Painel").click()
    expect(page.locator("#retired li")).to_have_count(3)
    assert_accessible(page)
    button(page.locator("#retired"), "Reativar").first.click()
    button(page, "Reativar os 3 casos").click()
    expect(page.locator("#retired")).to_have_text("Nenhuma.")

    page.goto("/?caso=SUP-301")
    button(page, "Aposentar").click()
    page.get_by_role("checkbox", name="SUP-303").uncheck()
    button(page, "Aposentar os 2 casos").click()
    expect(button(page, "Reativar")).to_be_focused()
    assert sorted(desk.column("SELECT chamado FROM servico.aposentado")) == [7301, 7302]


@at_both_widths
def test_staff_see_the_chats_new_cases_and_their_delivery(desk, page, size):
    page.set_viewport_size(size)
    enter(desk, page)
    page.get_by_role("link", name="Novos casos").click()
    cases = page.get_by_role("article")
    expect(cases).to_have_count(20)
    expect(cases.first).to_contain_text("abriu à mão, como chamado SUP-900")
    expect(cases.first.get_by_role("link")).to_have_attribute("href", "https://helpdesk.example/t/SUP-900")
    expect(cases.nth(1)).to_contain_text("Não há destino configurado")
    expect(cases.nth(1)).to_contain_text("Pode esperar")
    assert_accessible(page)
    press(page, "Mostrar mais")
    expect(cases.nth(20)).to_be_focused()
    page.get_by_label("Só os que aguardam").check()
    expect(cases).to_have_count(20)
    expect(page.get_by_text("SUP-900")).to_have_count(0)
    expect(button(page, "Mostrar mais")).to_be_hidden()
