"""A lead corrects a solution in Chromium, against the real `kb serve`."""

import httpx2
import pytest

from kb_assets_tests.helpdesks import SLIP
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
from kb_assets_tests.support import CPF, said
from kb_assets_tests.web.serving import bearer, kb_serve
from kb_assets_tests.web.test_corrections import OTHER, OTHERS, PROBLEM, RIGHT, SCALE, TICKETS, WRONG

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("corrections")) as base:
        base.load(TICKETS)
        base.colleague = bearer(base, "joana", is_lead=True)
        with kb_serve(base.settings.environment()) as base.running, chromium() as base.browser:
            yield base


@pytest.fixture
def page(desk):
    colleague(desk, "DELETE")
    desk.rows("DELETE FROM servico.correcao")
    with watched_page(desk.browser, desk.running.url) as page:
        yield page


def colleague(desk, method, **body):
    url = f"{desk.running.url}/v1/tickets/1/solution"
    httpx2.request(method, url, json=body, headers=desk.colleague, trust_env=False).raise_for_status()


def open_the_case(page):
    page.get_by_label("Problema do cliente").fill(PROBLEM)
    page.keyboard.press("Control+Enter")
    card = page.get_by_role("article", name="Chamado 1")
    expect(card).to_be_visible()
    press(page, "Ver conversa")
    expect(page.get_by_role("region", name="Solução em vigor").locator(".solution")).to_be_visible()
    return page.locator("article[data-ticket='1']"), page.get_by_role("dialog")


@pytest.mark.parametrize("size", [{"width": 1280, "height": 900}, PHONE], ids=["desktop", "phone"])
def test_a_lead_edits_chooses_and_restores_by_keyboard_and_the_card_follows(desk, page, size):
    page.set_viewport_size(size)
    enter(desk, page, is_lead=True)
    card, dialog = open_the_case(page)
    press(page, "Corrigir solução")
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(f"{RIGHT} Use o CPF {CPF}.")
    assert_accessible(page)
    press(page, "Salvar solução")
    expect(dialog.get_by_text("Foi mascarado: CPF.")).to_be_visible()
    expect(card.locator(".solution")).to_contain_text(RIGHT)
    expect(card).not_to_contain_text(WRONG)
    expect(dialog.locator(".turn", has_text=WRONG)).to_contain_text("Resposta substituída")

    press(page, "Usar como solução")
    expect(dialog.locator(".turn.solves")).to_contain_text(OTHER)
    press(page, "Histórico (2)")
    assert_accessible(page)
    press(page, "Restaurar")
    expect(card.locator(".solution")).to_contain_text(RIGHT)
    press(page, "Voltar à original")
    expect(card.locator(".solution")).to_contain_text(WRONG)


def test_a_colleagues_edit_or_a_closed_dialog_loses_nothing_that_was_typed(desk, page):
    enter(desk, page, is_lead=True)
    _, dialog = open_the_case(page)
    button(dialog, "Corrigir solução").click()
    dialog.get_by_label("Nova solução").fill(RIGHT)
    page.keyboard.press("Escape")
    button(page, "Ver conversa").click()
    expect(dialog.get_by_label("Nova solução")).to_have_value(RIGHT)
    colleague(desk, "PUT", text=OTHER)
    button(dialog, "Salvar solução").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Outra pessoa mudou")
    expect(dialog.locator(".solution")).to_contain_text(OTHER)
    button(dialog, "Salvar solução").click()
    expect(dialog.locator(".solution")).to_contain_text(RIGHT)


def test_a_customer_sees_that_it_was_revised_but_not_by_whom(desk, page):
    colleague(desk, "PUT", text=RIGHT)
    enter(desk, page, client="acme")
    card, dialog = open_the_case(page)
    for place in (card, dialog):
        expect(place.locator(".solution")).to_contain_text("revisada")
        expect(place).not_to_contain_text("joana")
    expect(button(dialog, "Corrigir solução")).to_have_count(0)


def test_the_panel_lists_an_edit_whose_source_changed_until_it_is_confirmed(desk, page):
    colleague(desk, "PUT", text=RIGHT)
    desk.load([{**SCALE, "messages": [*SCALE["messages"], said("Era a fonte de energia.")]}, *OTHERS])
    page.set_viewport_size(PHONE)
    enter(desk, page, "/painel", is_lead=True)
    flagged = page.get_by_role("region", name="Correções a conferir")
    expect(flagged).to_contain_text("O chamado mudou no helpdesk")
    assert_accessible(page)
    press(page, "Confirmar")
    expect(flagged).to_contain_text("Nenhuma.")
    expect(flagged.get_by_role("heading")).to_be_focused()


def test_a_card_no_longer_says_that_its_twins_have_the_solution_that_was_just_edited(desk, page):
    enter(desk, page, is_lead=True)
    page.get_by_label("Problema do cliente").fill(SLIP[3])
    page.keyboard.press("Control+Enter")
    expect(page.locator(".repeated summary")).to_have_text("Mesmo problema e mesma solução em 2 chamados")
    button(page, "Ver conversa").first.click()
    button(page, "Corrigir solução").click()
    page.get_by_label("Nova solução").fill("Peça ao banco que libere o convênio.")
    button(page, "Salvar solução").click()
    expect(page.locator(".repeated summary")).to_have_text("Mesmo problema em 2 chamados")
    expect(page.get_by_text("Este caso igual ainda dá a solução anterior").get_by_role("link")).to_have_count(
        1
    )
