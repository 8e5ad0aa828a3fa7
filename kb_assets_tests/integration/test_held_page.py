"""An agent reports a leak and the officer decides, in Chromium against the real `kb serve`."""

import pytest

from kb_assets.privacy.officer.runner import carry_out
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
from kb_assets_tests.pipeline.test_audit import leak_into
from kb_assets_tests.support import HISTORY
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
FIX = "consulte a chave no monitor"


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("held-page")) as base:
        base.configure(ticket_url="https://helpdesk.example/t/{key}")
        base.load(HISTORY)
        with kb_serve(base.settings.environment()) as base.running, chromium() as base.browser:
            yield base


@pytest.fixture(params=[None, PHONE], ids=["desktop", "phone"])
def page(desk, request):
    with watched_page(desk.browser, desk.running.url) as page:
        if request.param:
            page.set_viewport_size(request.param)
        yield page


def test_a_reported_case_leaves_the_screen_and_returns_when_the_officer_releases_it(desk, page):
    desk.rows("DELETE FROM servico.artigo")
    desk.rows(
        "INSERT INTO servico.artigo (chamado, titulo, texto, sensivel) VALUES (101, 'Rejeição 539', %s, false)",
        [FIX],
    )
    enter(desk, page)
    page.get_by_label("Problema do cliente").fill("A SEFAZ devolve a rejeição 539 ao transmitir a nota")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".article")).to_contain_text(FIX)
    if is_phone := page.viewport_size == PHONE:
        press(page, "Ver conversa")
        expect(button(page.get_by_role("dialog"), "Relatar vazamento")).to_be_visible()
    press(page, "Relatar vazamento")
    page.get_by_label("Que tipo de dado?").select_option(label="Nome de pessoa")
    page.get_by_label("Onde está?").select_option("1")
    assert_accessible(page)
    press(page, "Relatar e tirar das buscas")
    expect(page.locator(".notice.good").last).to_contain_text("Chamado SUP-101: vazamento relatado")
    expect(page.locator(".article")).to_have_count(0)
    expect(page.locator("#answer .notice.good")).to_contain_text("vazamento relatado")
    assert FIX not in page.content()
    assert page.get_by_role("dialog").count() == is_phone

    page.goto("about:blank")
    enter(desk, page, "/retidos", is_officer=True)
    row = page.get_by_role("article", name="Chamado SUP-101")
    expect(row).to_contain_text("2ª mensagem")
    expect(row.get_by_role("link")).to_have_attribute("href", "https://helpdesk.example/t/SUP-101")
    assert_accessible(page)
    press(page, "Liberar")
    expect(row).to_contain_text("Liberação pedida")
    page.reload()
    expect(row).to_contain_text("Liberação pedida")
    expect(button(row, "Liberar")).to_be_hidden()
    assert_accessible(page)
    assert carry_out(desk.database)["requests_done"] == 1
    expect(row).to_contain_text("Liberado. Volta às buscas")
    desk.catch_up()
    assert 101 in desk.search("rejeição 539")


def test_the_officer_erases_a_suspect_ticket_after_a_confirmation_and_gets_a_receipt(desk, page):
    number = 103 if page.viewport_size == PHONE else 105
    leak_into(desk, number)
    desk.catch_up(until="vetor/modelo")
    enter(desk, page, "/retidos", is_officer=True)
    row = page.get_by_role("article", name=f"Chamado {number}")
    expect(row).to_contain_text("no formato 999.999.999-99")
    press(page, "Eliminar…")
    assert_accessible(page)
    page.keyboard.press("Enter")  # The focus starts on "Cancelar".
    assert carry_out(desk.database)["requests_done"] == 0
    page.keyboard.press("Enter")
    press(page, "Eliminar para sempre")
    expect(row).to_contain_text("Eliminação pedida")
    carry_out(desk.database)
    receipt = desk.column("SELECT recibo FROM controle.apagamento ORDER BY pedido_em")[-1]
    expect(row).to_contain_text(f"Recibo {receipt}")
    assert_accessible(page)
    button(page, "Atualizar").click()
    expect(page.get_by_role("heading", name="Nenhum chamado retido")).to_be_visible()
    assert_accessible(page)
    page.goto("/pedidos")
    button(page, f"Ver recibo {receipt}").click()
    expect(page.locator("#outcome")).to_contain_text(f"Chamados removidos por inteiro{number}")
