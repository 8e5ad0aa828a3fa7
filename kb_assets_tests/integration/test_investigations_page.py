"""The page of investigations, and known incidents, in Chromium against the real `kb serve`."""

import re
from types import SimpleNamespace

import pytest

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
from kb_assets_tests.investigation.asking import decide, spike
from kb_assets_tests.investigation.weeks import ERROR, UNTIL, filed, history, incident
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
VERSION = "10.2 <x-a onclick=go()>"
INCIDENT = incident(version=VERSION)
CLOSED, STILL_OPEN, CLOSING, LEAVING = (INCIDENT[n] for n in (-1, -2, -3, -4))
CLOSED["status"] = "closed"
(UNRELATED,) = filed(1, status="open", module="fiscal")
TICKETS = [*history(8), *filed(9), *INCIDENT, UNRELATED]
WHY = "Por que os chamados subiram?"


@pytest.fixture(scope="module")
def served(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("investigations")) as base:
        base.load(TICKETS, until="pronto/sugestao")
        with kb_serve(base.settings.environment()) as running, chromium() as browser:
            yield SimpleNamespace(base=base, url=running.url, browser=browser)


@pytest.fixture
def desk(served):
    served.base.rows("DELETE FROM servico.investigacao")
    return served.base


@pytest.fixture
def page(served):
    with watched_page(served.browser, served.url) as page:
        yield page


def test_an_agent_investigates_and_cannot_decide(desk, page):
    enter(desk, page, "/investigacoes")
    page.get_by_label("Chamado sem caso parecido").fill("404")
    page.keyboard.press("Enter")
    expect(page.locator("#failure")).to_contain_text("Não encontrado")
    button(page, WHY).click()
    expect(page.locator("article")).to_contain_text(f"versão {VERSION}")
    expect(page.locator("article")).to_contain_text("Nada foi feito")
    expect(page.locator("svg.plot")).to_have_count(2)
    assert page.locator("svg circle").count() == page.locator(".trail li").count()
    expect(button(page, "Aprovar a causa")).to_have_count(0)
    assert_accessible(page)


def test_a_lead_confirms_finds_the_decision_on_a_twin_and_reopens_it_with_a_reason(desk, page):
    first = spike(desk).id
    page.set_viewport_size(PHONE)
    enter(desk, page, "/investigacoes", is_lead=True)
    card, dialog = page.locator("article"), page.get_by_role("dialog")
    for verdict in ("Rejeitar", "Aprovar a causa"):
        button(page, verdict).dblclick()
        expect(button(dialog, "Cancelar")).to_be_visible()
        page.keyboard.press("Escape")
    assert desk.rows("SELECT FROM servico.decisao") == []
    button(page, "Aprovar a causa").click()
    assert_accessible(page)
    button(dialog, "Sim, aprovar").click()
    expect(card).to_contain_text("Aprovada por")

    button(page, WHY).click()
    expect(card.get_by_role("link", name=f"investigação nº {first}")).to_be_visible()
    expect(button(page, "Rejeitar")).to_have_count(0)

    button(page, "Reabrir a decisão").click()
    page.get_by_label("Motivo").fill("...")
    button(dialog, "Reabrir").click()
    expect(dialog).to_contain_text("Escreva o motivo")
    page.get_by_label("Motivo").fill("Cliquei sem querer; era o CPF 529.982.247-25")
    button(dialog, "Reabrir").click()
    expect(card.locator(".history li").last).to_contain_text("Motivo: Cliquei sem querer")
    assert "529.982" not in page.content()
    expect(page.locator("#earlier")).not_to_contain_text("Aprovada")
    assert_accessible(page)

    button(page, "Rejeitar").click()
    decide(desk, first)
    button(dialog, "Sim, rejeitar").click()
    expect(page.locator("#failure")).to_contain_text("Nada foi alterado")
    expect(card).to_contain_text("Aprovada por Marta")


def test_agents_see_a_known_incident_until_a_lead_closes_it(desk, page):
    decide(desk, spike(desk, until=UNTIL).id)
    enter(desk, page, "/", is_lead=True)
    page.locator("#problem").fill(f"Não consigo gravar o holerite. {ERROR}")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".incident")).to_contain_text("Pode ser um incidente conhecido")

    page.set_viewport_size(PHONE)
    page.goto(f"/abertos?chamado={UNRELATED['id']}")
    expect(page.locator("#chosen > .card")).to_be_visible()
    expect(page.locator(".incident")).to_have_count(0)
    page.get_by_role("link", name="Todos os chamados abertos").click()
    expect(page.locator(f"[data-id='{UNRELATED['id']}']")).not_to_contain_text("Incidente conhecido")
    page.locator(f"[data-id='{STILL_OPEN['id']}']").get_by_text("Incidente conhecido").click()
    expect(page.locator(".incident")).to_contain_text(f"versão {VERSION}")
    assert_accessible(page)

    page.get_by_role("link", name="Ver a investigação").click()
    button(page, "Encerrar o incidente").click()
    button(page, "Sim, encerrar").click()
    expect(page.locator("article")).to_contain_text("continua valendo como precedente")
    page.goto("/abertos")
    expect(page.locator("#tickets a").first).to_be_visible()
    expect(page.get_by_text("Incidente conhecido")).to_have_count(0)


def test_a_ticket_given_as_evidence_opens_or_says_where_it_went(desk, page):
    spike(desk)
    enter(desk, page, "/investigacoes")
    card = page.locator("article")
    press(page, str(CLOSED["id"]))
    expect(page.get_by_role("dialog")).to_contain_text(CLOSED["title"])
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("caso="))
    press(page, str(STILL_OPEN["id"]))
    expect(page.locator("#chosen")).to_contain_text(STILL_OPEN["title"])
    page.go_back()
    card.get_by_role("link", name=str(CLOSED["id"])).click()
    expect(page.get_by_role("dialog")).to_contain_text(CLOSED["title"])
    button(page, "Fechar").click()

    staying = [each for each in TICKETS if each not in (CLOSING, LEAVING)]
    desk.load([*staying, CLOSING | {"status": "closed"}], "pronto/sugestao", allow_removals=True)
    card.get_by_role("link", name=str(CLOSING["id"])).click()
    page.get_by_role("link", name="Ver conversa").click()
    expect(page.get_by_role("dialog")).to_contain_text(CLOSING["title"])
    page.goto(f"/abertos?chamado={LEAVING['id']}")
    expect(page.locator("#chosen")).to_contain_text("saído da base")
    page.goto("/investigacoes")
    expect(card).to_contain_text("1 chamado citado já saiu da base")
