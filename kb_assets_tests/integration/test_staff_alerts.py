"""What `kb serve` does with no `kb ui`: staff hear of a customer's call, and pending turns resume."""

import time

import pytest

from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import VACATION, Customer, proposal
from kb_assets_tests.integration.browsing import (
    PHONE,
    assert_accessible,
    button,
    chromium,
    enter,
    expect,
    watched_page,
)
from kb_assets_tests.models import fake_chat
from kb_assets_tests.support import HISTORY
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
POLL_MS = 10_000


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("alerts")) as base:
        base.load(HISTORY)
        for client in ("acme", "bravo"):
            base.database.connect_as_customer(client).close()
        with channel_of(base) as base.local, fake_chat.serving(base, "conversation") as base.model:
            base.configure(conversation_route="conversation")
            with kb_serve(base.settings.environment()) as base.running, chromium() as base.browser:
                yield base


@pytest.fixture
def page(desk):
    desk.rows("DELETE FROM servico.alerta; DELETE FROM servico.registro")
    with watched_page(desk.browser, desk.running.url) as page:
        page.clock.install()
        yield page


def next_poll(page):
    with page.expect_response("**/v1/alerts/count") as polled:
        page.clock.run_for(POLL_MS)
    polled.value.finished()


def test_someone_at_work_sees_an_emergency_reads_it_and_attends_it(desk, page):
    with page.expect_response("**/v1/alerts/count"):
        enter(desk, page, is_lead=True)
    bar = page.get_by_role("complementary", name="Alertas do chat")
    page.get_by_label("Problema do cliente").fill("O boleto não registra")
    expect(bar).to_be_hidden()
    customer = Customer(desk.local, "bravo")
    customer.reaches_the_summary("O servidor pegou fogo e a folha parou de calcular.")
    customer.says("socorro")
    next_poll(page)
    expect(bar).to_contain_text("1 emergência")
    expect(page.get_by_label("Problema do cliente")).to_have_value("O boleto não registra")
    assert page.title().startswith("(1) Emergência")
    assert not desk.rows("SELECT FROM servico.registro WHERE acao = 'alert.read'")

    bar.get_by_role("link", name="Ver alertas").click()
    cards = page.get_by_role("article")
    expect(cards).to_contain_text(["Emergência · bravo"])
    expect(cards).to_contain_text(["O servidor pegou fogo"])
    other = Customer(desk.local)
    for text in ("quero falar com um atendente", "cobrança em dobro no meu contrato", "confirmar"):
        other.says(text)
    customer.clicks("Confirmar")
    next_poll(page)
    expect(cards).to_contain_text(["Confirmar", "Pedido de atendente · acme"])
    assert cards.first.locator(".protocol").inner_text() in customer.last.reply
    page.set_viewport_size(PHONE)
    assert_accessible(page)

    page.clock.run_for(1000)
    button(cards.first, "Marcar como atendido").dblclick()
    expect(cards.first).to_contain_text("Atendido")
    expect(bar.locator("strong")).to_have_text("1 pedido de atendente no chat")
    next_poll(page)
    expect(cards).to_have_count(1)
    page.get_by_label("Mostrar também os atendidos").check()
    expect(cards).to_contain_text(["Aguarda", "Atendido"])
    page.get_by_role("link", name="Novos casos").click()
    expect(cards.filter(has_text="Pedido de atendente").get_by_role("term")).to_have_text(["Descrição"])


def test_the_bar_says_when_it_cannot_tell_and_a_customers_key_never_asks(desk, page):
    Customer(desk.local, "bravo").says("socorro")
    asked = []
    page.on("request", lambda request: "/v1/alerts" in request.url and asked.append(request.url))
    enter(desk, page, client="acme")
    page.clock.run_for(2 * POLL_MS)
    expect(page.get_by_role("complementary", name="Alertas do chat")).to_be_hidden()
    assert not asked

    page.route("**/v1/alerts/count", lambda route: route.fulfill(status=503))
    with page.expect_response("**/v1/alerts/count"):
        enter(desk, page, "/artigos")
    for _ in range(3):
        next_poll(page)
    expect(page.get_by_role("complementary", name="Alertas do chat")).to_contain_text("pode haver alertas")


def test_the_server_resumes_a_turn_that_another_left_even_after_losing_its_connections(desk):
    desk.model.otherwise = 503
    with channel_of(desk) as channel:
        customer = Customer(channel)
        assert customer.says(VACATION).status == "model_pending"
    desk.rows(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE datname = current_database() AND usename LIKE '%%servico'"
    )
    desk.model.requests.clear()
    desk.model.otherwise = proposal(modulo="folha")
    customer.channel, deadline = desk.local, time.monotonic() + 120
    while customer.now.status == "model_pending" and time.monotonic() < deadline:
        time.sleep(0.2)
    assert (customer.again(customer.sent).status, len(desk.model.requests)) == ("done", 1)
