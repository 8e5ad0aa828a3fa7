"""The customer's chat page in Chromium, against the real `kb serve`, with no other process of the product."""

from contextlib import contextmanager
from uuid import uuid4

import httpx2
import pytest

from kb_assets.conversation import offers, tickets
from kb_assets.outbound import outbox
from kb_assets_tests.conversation import desk
from kb_assets_tests.conversation.talking import INVOICE, VACATION, proposal
from kb_assets_tests.integration.browsing import (
    assert_accessible,
    button,
    chromium,
    expect,
    scrolls_sideways,
    watched_page,
)
from kb_assets_tests.models import fake_chat
from kb_assets_tests.support import PASSWORD
from kb_assets_tests.web.serving import bearer, kb_serve

pytestmark = pytest.mark.integration

PHONE = {"width": 360, "height": 640}
ABOVE_THE_KEYBOARD = {"width": 360, "height": 300}
SOLUTION = "consulte a chave no monitor"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@contextmanager
def served(base):
    base.key = bearer(base, "portal", "acme")
    offers.set_suggestions(base.database, "acme", True)
    with kb_serve(base.settings.environment()) as base.running:
        yield base


@pytest.fixture(scope="module")
def base(server, loaded, tmp_path_factory):
    """The default: no chat model."""
    with server.copy_of(loaded, tmp_path_factory.mktemp("chat")) as base, served(base):
        yield base


@pytest.fixture(scope="module")
def on_a_model(server, loaded, tmp_path_factory):
    with (
        server.copy_of(loaded, tmp_path_factory.mktemp("model")) as base,
        fake_chat.serving(base) as base.model,
    ):
        base.configure(conversation_route="conversation")
        with served(base):
            yield base


@contextmanager
def chatting(browser, base):
    address = f"{base.running.url}/v1/conversations/{uuid4()}/token"
    with watched_page(browser, base.running.url, viewport=PHONE, has_touch=True) as page:
        page.minted = httpx2.post(address, headers=base.key, trust_env=False).json()
        page.keys_sent, page.turns = set(), []
        page.on("request", lambda request: page.keys_sent.add(request.headers.get("authorization")))
        page.on("request", lambda request: request.post_data and page.turns.append(request.post_data_json))
        page.clock.install()  # The tests move the page's time, so that none depends on the machine's speed.
        page.goto(page.minted["page"])
        page.log, page.box = page.get_by_role("log"), page.get_by_label("Sua mensagem")
        page.status, page.alert = page.get_by_role("status"), page.get_by_role("alert")
        page.reply, page.options = page.locator(".theirs").last, page.locator("#options button")
        expect(page.log).to_contain_text("Descreva o problema")
        yield page


@pytest.fixture
def page(browser, base):
    with chatting(browser, base) as page:
        yield page


def answered(page):
    page.wait_for_function("() => document.getElementById('send').ariaDisabled === 'false'")


def write(page, *texts):
    for text in texts:
        page.box.fill(text)
        page.box.press("Enter")
        answered(page)


def read(page):
    """Let the time pass that a person takes to read a question."""
    page.clock.run_for(2000)


def stop_the_clock(page):
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)


def click(page, *labels):
    for label in labels:
        read(page)
        button(page, label).click()
        answered(page)


def middle(target):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def reach_the_last_question(page):
    write(page, INVOICE)
    click(page, "Não resolveu")
    read(page)
    expect(button(page, "Pode esperar")).to_be_enabled()


def cases(base, page):
    return base.column(
        "SELECT campos FROM servico.caso_novo WHERE conversa = %s", [page.minted["conversation"]]
    )


def assert_in_view(target):
    expect(target).to_be_in_viewport(ratio=1)


def test_a_whole_conversation_on_a_phone_with_only_its_token(base, page):
    write(page, INVOICE)
    expect(page.log).to_contain_text(SOLUTION)
    read(page)
    assert_accessible(page)
    click(page, "Não resolveu")
    write(page, f"<vICMS onclick=alert(1)> senha: {PASSWORD}")
    click(page, "Acrescentar o que escrevi", "A operação parou")
    expect(page.log).not_to_contain_text(PASSWORD)
    page.reload()
    expect(page.reply).to_contain_text("<vICMS onclick=alert(1)>")
    click(page, "Confirmar")
    expect(page.reply).to_contain_text("protocolo")
    assert (len(cases(base, page)), scrolls_sideways(page)) == (1, False)
    assert page.keys_sent == {None, f"Bearer {page.minted['token']}"}
    assert (page.url.endswith("/chat"), page.evaluate("localStorage.length")) == (True, 0)


def test_a_second_click_or_tap_never_reaches_the_next_prompt(base, page):
    reach_the_last_question(page)
    stop_the_clock(page)
    before = len(page.turns)
    button(page, "Pode esperar").dblclick()
    confirm, cancel = middle(button(page, "Confirmar")), middle(button(page, "Cancelar"))
    page.mouse.click(*confirm)
    expect(page.status).to_contain_text("escolha de novo")
    for _ in range(4):  # Impatient taps, for longer than one pause.
        page.clock.run_for(500)
        page.touchscreen.tap(*cancel)
    read(page)
    page.mouse.move(*confirm)
    page.mouse.down(click_count=2)  # The system may be set to a slow double click.
    page.mouse.up(click_count=2)
    answered(page)
    assert (len(page.turns) - before, cases(base, page)) == (1, [])
    read(page)
    page.touchscreen.tap(*confirm)
    expect(page.reply).to_contain_text("protocolo")
    assert len(cases(base, page)) == 1


def test_a_held_enter_makes_one_choice_and_the_keyboard_goes_on(base, page):
    reach_the_last_question(page)
    before = len(page.turns)
    button(page, "Pode esperar").focus()
    page.keyboard.down("Enter")
    expect(button(page, "Confirmar")).to_be_visible()
    read(page)
    page.keyboard.down("Enter")
    page.keyboard.press("Tab")
    expect(button(page, "Confirmar")).to_be_focused()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    answered(page)
    assert (len(page.turns) - before, cases(base, page)) == (1, [])
    page.keyboard.press("Enter")
    expect(page.reply).to_contain_text("protocolo")


def test_a_prompt_that_changes_under_the_finger_takes_no_click(base, page):
    reach_the_last_question(page)
    stop_the_clock(page)
    page.mouse.move(*middle(button(page, "A operação parou")))
    page.mouse.down()
    elsewhere = f"{base.running.url}/v1/conversations/{page.minted['conversation']}/turns"
    turn = {"idempotency_key": "elsewhere", "text": "pode esperar"}
    httpx2.post(elsewhere, headers=base.key, json=turn, trust_env=False).raise_for_status()
    page.evaluate("dispatchEvent(new Event('online'))")
    confirm = middle(button(page, "Confirmar"))
    expect(page.status).to_contain_text("escolha de novo")
    page.mouse.up()
    page.mouse.click(*confirm)
    answered(page)
    assert cases(base, page) == []
    read(page)
    button(page, "Confirmar").dispatch_event("click")  # As a screen reader does, with no pointer.
    expect(page.reply).to_contain_text("protocolo")


def test_everyday_wordings_reach_their_option_and_leaving_is_asked_first(base, page):
    write(page, INVOICE, "Resolveu, obrigado!")
    expect(page.reply).to_contain_text("Nenhum chamado foi aberto")
    write(page, VACATION, "quero sair")
    expect(page.options).to_contain_text(["Encerrar"])
    click(page, "Voltar")
    expect(button(page, "Não resolveu")).to_be_visible()
    write(page, "quero sair")
    click(page, "Encerrar conversa")
    write(page, INVOICE)
    expect(page.reply).to_contain_text("encerrada")
    expect(page.box).to_have_value(INVOICE)
    click(page, "Continuar", "Enviar")
    expect(page.reply).to_contain_text(SOLUTION)
    assert cases(base, page) == []


@pytest.mark.parametrize(
    "ask",
    [
        lambda page: write(page, "quero falar com um atendente"),
        lambda page: click(page, "Falar com uma pessoa"),
    ],
    ids=["typed", "button"],
)
def test_a_person_is_one_confirmation_away_and_gets_what_was_said(base, page, ask):
    reach_the_last_question(page)
    ask(page)
    expect(page.reply).to_contain_text(INVOICE)
    assert cases(base, page) == []
    click(page, "Confirmar")
    expect(page.reply).to_contain_text("protocolo")
    assert [INVOICE in case["descricao"] for case in cases(base, page)] == [True]


def test_words_that_state_no_problem_get_a_question_and_no_solved_case(page):
    for text in ("muito obrigado!", "preciso de ajuda", "?"):
        write(page, text)
        expect(page.reply).to_contain_text("problema")
        expect(page.locator(".case")).to_have_count(0)
    write(page, INVOICE)
    expect(page.reply).to_contain_text(SOLUTION)


@pytest.mark.parametrize(
    ("texts", "password"),
    [
        (["minha senha é Fernando"], "Fernando"),
        (["não consigo entrar, vou passar a senha", "só um minuto", "girassol22"], "girassol22"),
    ],
)
def test_a_password_is_neither_stored_nor_left_on_the_screen(base, page, texts, password):
    write(page, *texts)
    expect(page.locator(".mine")).to_have_count(len(texts))
    assert password not in page.content() + page.box.input_value()
    assert password not in base.dump()


def test_the_message_and_a_sign_of_waiting_show_at_once(page):
    page.set_viewport_size(ABOVE_THE_KEYBOARD)
    held = []
    page.route("**/turns", lambda route: held.append(route), times=1)
    page.box.fill(INVOICE)
    page.box.press("Enter")
    expect(page.status).to_contain_text("Aguardando")
    assert_in_view(page.status)
    assert_in_view(page.log.get_by_text(INVOICE))
    page.box.fill("e é urgente")
    page.box.press("Enter")
    expect(page.status).to_contain_text("envie de novo")
    held[0].continue_()
    expect(page.log).to_contain_text(SOLUTION)
    expect(page.box).to_have_value("e é urgente")
    page.clock.run_for(10_000)
    expect(page.status).to_be_empty()


def test_an_error_is_in_view_above_the_keyboard_and_the_text_goes_again_under_its_key(page):
    reach_the_last_question(page)
    page.set_viewport_size(ABOVE_THE_KEYBOARD)
    text, before = "O erro aparece em todas as notas de hoje. " * 12 + "Só na filial.", len(page.turns)
    failures = {
        "conexão": lambda route: route.abort(),
        "problema": lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"),
        "um minuto": lambda route: route.fulfill(status=429, json={}),
    }
    page.box.fill(text)
    for words, failure in failures.items():
        page.route("**/turns", failure, times=1)
        page.box.press("Enter")
        expect(page.alert).to_contain_text(words)
        expect(page.box).to_have_value(text)
        for each in (page.alert, button(page, "Tentar de novo"), page.box):
            assert_in_view(each)
    assert_accessible(page)
    click(page, "Tentar de novo")
    expect(page.log.get_by_text(text)).to_have_count(1)
    expect(page.box).to_be_empty()
    expect(page.alert).to_be_hidden()
    assert page.turns[before:] == [page.turns[-1]] * 4

    write(page, "a" * 10_001)
    expect(page.alert).to_contain_text("10.000")
    assert_in_view(page.alert)
    expect(page.box).to_have_value("a" * 10_001)


def test_a_lost_answer_is_asked_for_again_under_the_same_key(base, page):
    reach_the_last_question(page)
    click(page, "Pode esperar")
    page.route("**/turns", lambda route: (route.fetch(), route.abort()), times=1)
    click(page, "Confirmar", "Tentar de novo")
    expect(page.reply).to_contain_text("protocolo")
    assert (len(cases(base, page)), page.turns[-1]) == (1, page.turns[-2])


def test_a_password_leaves_the_screen_even_if_the_conversation_cannot_be_read_again(page):
    stop_the_clock(page)
    page.route(f"**/{page.minted['conversation']}", lambda route: route.abort(), times=1)
    write(page, f"{INVOICE} senha: {PASSWORD}")
    expect(page.alert).to_contain_text("conexão")
    expect(page.reply).to_contain_text(SOLUTION)
    assert PASSWORD not in page.content() + page.box.input_value()
    page.clock.run_for(5000)
    expect(page.log).to_contain_text(INVOICE)
    expect(page.alert).to_be_hidden()


def test_an_outage_shows_the_wait_takes_commands_and_ends_by_itself(browser, on_a_model):
    with chatting(browser, on_a_model) as page:
        write(page, VACATION)
        expect(page.status).to_contain_text("Aguardando")
        assert_in_view(page.status)
        button(page, "Emergência").dblclick()
        expect(page.reply).to_contain_text("192")
        assert len(page.turns) == 2
        assert_accessible(page)
        on_a_model.model.otherwise = proposal()
        on_a_model.rows("UPDATE servico.turno SET proxima_em = now() WHERE proxima_em IS NOT NULL")
        expect(button(page, "Resolveu")).to_be_in_viewport()
        expect(page.status).to_be_empty()


def test_the_tickets_number_arrives_by_itself_and_is_shown_once(base, page, monkeypatch):
    with desk.serving(base, monkeypatch):
        tickets.turn_on(base.database)
        reach_the_last_question(page)
        click(page, "Pode esperar", "Confirmar")
        expect(page.reply).to_contain_text("ainda não saiu")
        outbox.deliver(base.database, tickets.EVENTS)
        tickets.turn_off(base.database)
    page.clock.run_for(5000)
    expect(page.reply).to_contain_text("SUP-701")
    write(page, "ok")
    expect(page.reply).to_contain_text("outro problema")
    expect(page.get_by_text("SUP-701")).to_have_count(1)


def test_an_expired_link_says_so_and_leaves_the_text_to_be_copied(base, page):
    base.rows("UPDATE servico.conversa SET token_ate = now()")
    page.set_viewport_size(ABOVE_THE_KEYBOARD)
    write(page, INVOICE)
    expect(page.alert).to_contain_text("Este link não vale mais")
    assert_in_view(page.alert)
    expect(page.box).to_have_value(INVOICE)
    assert_in_view(page.box)
    expect(page.get_by_role("button")).to_have_count(0)
