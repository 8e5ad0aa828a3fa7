"""The officer's page of requests in Chromium, against the real `kb serve` and `kb load`."""

import pytest

from kb_assets.privacy.officer.runner import carry_out
from kb_assets_tests.integration.browsing import (
    PHONE,
    assert_accessible,
    button,
    chromium,
    enter,
    expect,
    tab_to,
    watched_page,
)
from kb_assets_tests.privacy.officer_desk import NAME, TICKETS
from kb_assets_tests.support import CPF, ticket
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
MISSPELT = ticket(7, "Crachá", "o crachá de marlenne quirinno teixeyra não passa", key="SUP-7")


def test_the_officer_answers_an_access_request_and_an_erasure(base):
    base.load([*TICKETS, MISSPELT])
    base.rows(
        "INSERT INTO controle.apagamento VALUES ('20240101-0000', now(), '{cpf}', '{\"novelties\": 3}')"
    )
    with (
        kb_serve(base.settings.environment()) as running,
        chromium() as browser,
        watched_page(browser, running.url) as page,
    ):
        outcome = page.locator("#outcome")

        def press(name, then, run=lambda: carry_out(base.database)):
            tab_to(page, name)
            page.keyboard.press("Enter")
            expect(page.locator("#progress")).to_contain_text("Pedido guardado")
            run()
            expect(page.locator("#outcome-title")).to_contain_text(then)
            expect(page.locator("#outcome-title")).to_be_focused()
            assert_accessible(page)

        enter(base, page, "/pedidos", is_officer=True)
        expect(page.locator("#unattended")).to_contain_text("desligado")
        button(page, "Ver recibo 20240101-0000").click()
        expect(outcome).to_contain_text("Outros registros3")

        page.get_by_label("Nome completo").fill(NAME)
        page.get_by_label("CPF").fill("318.604.275-54")
        button(page, "Ver prévia").click()
        expect(page.locator("#cpfs-error")).to_contain_text("CPF inválido")
        expect(page.get_by_label("CPF")).to_be_focused()
        assert_accessible(page)
        page.get_by_label("CPF").fill(CPF)
        press("Ver prévia", "Quem é a pessoa?")
        page.get_by_label("marlene@acme.example").press("Space")
        press("Continuar", "Prévia do acesso")
        expect(outcome).to_contain_text("SUP-1, SUP-2, SUP-6")
        press("Gerar a cópia", "Recibo de acesso")
        (copy,) = base.settings.copies_folder.iterdir()
        expect(outcome).to_contain_text(f"copies/{copy.name}")
        expect(page.get_by_label("CPF")).to_have_value("")

        page.set_viewport_size(PHONE)
        page.get_by_role("radio", name="Eliminação").check()
        page.get_by_label("E-mail").fill("marlene@acme.example")
        press("Ver prévia", "Prévia da eliminação")
        page.get_by_label("CPF").fill(CPF)
        expect(outcome).to_be_hidden()
        press("Ver prévia", "Prévia da eliminação")
        press(
            "Confirmar", "Recibo de eliminação", lambda: base.kb("load", "--skip-source").check_returncode()
        )
        expect(outcome).to_contain_text("Eliminação incompleta")
        expect(outcome).to_contain_text("Chamado SUP-7: parece nome")
        expect(page.locator("#past li")).to_have_count(3)
        assert (copy.exists(), base.plan(), base.search("holerite")[0]) == (False, [], 1)
        kept = page.evaluate("JSON.stringify([location.href, {...localStorage}, {...sessionStorage}])")
        assert [each for each in ("arlene", CPF) if each in kept] == []
        page.emulate_media(media="print")
        expect(page.locator("#request")).to_be_hidden()
        expect(outcome).to_be_visible()
