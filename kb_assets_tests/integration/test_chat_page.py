"""The customer's chat page in Chromium, against the real `kb serve`."""

from uuid import uuid4

import httpx2
import pytest

from kb_assets.conversation import offers, resuming, tickets
from kb_assets.outbound import outbox
from kb_assets_tests.conversation import desk
from kb_assets_tests.conversation.talking import INVOICE, VACATION, proposal
from kb_assets_tests.integration.browsing import assert_accessible, chromium, scrolls_sideways, watched_page
from kb_assets_tests.integration.test_page import expect
from kb_assets_tests.models import fake_chat
from kb_assets_tests.support import HISTORY, PASSWORD
from kb_assets_tests.web.serving import bearer, kb_serve

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def base(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("chat")) as base, fake_chat.serving(base) as base.model:
        base.load(HISTORY)
        base.key = bearer(base, "portal", "acme")
        offers.set_suggestions(base.database, "acme", True)
        base.configure(conversation_route="conversation")
        with kb_serve(base.settings.environment()) as base.running, chromium() as base.browser:
            yield base


@pytest.fixture
def page(base):
    base.model.otherwise = proposal(modulo="fiscal", natureza="erro")
    address = f"{base.running.url}/v1/conversations/{uuid4()}/token"
    with watched_page(base.browser, base.running.url) as page:
        page.minted = httpx2.post(address, headers=base.key, trust_env=False).json()
        page.keys_sent = set()
        page.on("request", lambda request: page.keys_sent.add(request.headers.get("authorization")))
        page.goto(page.minted["page"])
        expect(page.get_by_role("log")).to_contain_text("Descreva o problema")
        yield page


def write(page, text):
    expect(page.locator("#send")).not_to_have_attribute("aria-disabled", "true")
    page.get_by_label("Sua mensagem").fill(text)
    page.keyboard.press("Enter")


def click(page, *labels):
    for label in labels:
        page.get_by_role("button", name=label, exact=True).click()


def cases(base, page):
    return base.column(
        "SELECT campos FROM servico.caso_novo WHERE conversa = %s", [page.minted["conversation"]]
    )


def test_a_whole_conversation_on_a_phone_with_only_its_token(base, page):
    page.set_viewport_size({"width": 360, "height": 640})
    log = page.get_by_role("log")
    write(page, INVOICE)
    expect(log).to_contain_text("consulte a chave no monitor")
    assert_accessible(page)
    click(page, "Não resolveu")
    expect(log).to_contain_text("Qual é o impacto")
    write(page, f"<vICMS onclick=alert(1)> senha: {PASSWORD}")
    click(page, "Acrescentar o que escrevi", "A operação parou")
    expect(log).not_to_contain_text(PASSWORD)
    expect(log).to_contain_text("Confira o chamado")
    page.reload()
    expect(log).to_contain_text("<vICMS onclick=alert(1)>")
    assert_accessible(page)
    page.get_by_role("button", name="Confirmar").dblclick()
    expect(log).to_contain_text("Chamado registrado")
    assert (len(cases(base, page)), scrolls_sideways(page)) == (1, False)
    assert page.keys_sent == {None, f"Bearer {page.minted['token']}"}
    assert (page.url.endswith("/chat"), page.evaluate("localStorage.length")) == (True, 0)


def test_an_outage_shows_the_notice_takes_commands_and_ends_by_itself(base, page):
    base.model.otherwise = 503
    write(page, VACATION)
    expect(page.get_by_role("log")).to_contain_text("Não consigo ler")
    click(page, "Emergência")
    expect(page.get_by_role("log")).to_contain_text("192")
    assert_accessible(page)
    base.model.otherwise = proposal()
    resuming.resume(base.database, at_once=True)
    expect(page.locator(".bubble").last).to_contain_text("Isso resolveu")
    click(page, "Resolveu")
    expect(page.get_by_role("log")).to_contain_text("Nenhum chamado foi aberto")


def test_a_lost_answer_is_asked_for_again_under_the_same_key(base, page):
    write(page, INVOICE)
    click(page, "Não resolveu", "Pode esperar")
    expect(page.get_by_role("log")).to_contain_text("Confira o chamado")
    page.route("**/turns", lambda route: (route.fetch(), route.abort()), times=1)
    click(page, "Confirmar", "Tentar de novo")
    expect(page.locator(".bubble").last).to_contain_text("Chamado registrado")
    assert len(cases(base, page)) == 1


def test_the_tickets_number_arrives_by_itself_and_is_shown_once(base, page, monkeypatch):
    with desk.serving(base, monkeypatch):
        tickets.turn_on(base.database)
        write(page, INVOICE)
        click(page, "Não resolveu", "Pode esperar", "Confirmar")
        expect(page.locator(".bubble").last).to_contain_text("O número do chamado ainda não saiu")
        outbox.deliver(base.database, tickets.EVENTS)
        tickets.turn_off(base.database)
    expect(page.locator(".bubble").last).to_contain_text("aberto com o número SUP-701")
    write(page, "ok")
    expect(page.locator(".bubble").last).to_contain_text("Se tiver outro problema")
    expect(page.get_by_text("SUP-701")).to_have_count(1)


def test_an_expired_link_says_so(base, page):
    base.rows("UPDATE servico.conversa SET token_ate = now()")
    write(page, INVOICE)
    expect(page.get_by_role("alert")).to_contain_text("Este link não vale mais")
    expect(page.get_by_label("Sua mensagem")).to_be_hidden()
