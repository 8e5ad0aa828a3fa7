"""The agents' pages in Chromium, against the real `kb serve`."""

import re

import httpx2
import pytest

from kb_assets.serving import keys
from kb_assets_tests.integration.browsing import (
    button,
    chromium,
    enter,
    expect,
    scrolls_sideways,
    tab_to,
    watched_page,
)
from kb_assets_tests.support import CPF, OFF_TOPIC, PASSWORD, said, ticket
from kb_assets_tests.web.markup import BLOCK, HUGE_ID, MARKED_CLIENT, MARKUP, SCRIPT, TICKETS
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
NOTE = "A SEFAZ acusa duplicidade ao transmitir a nota"
BANK = "remessa do boleto volta com carteira inválida"
RATE_LIMIT = 100
TWINS = [
    ticket(number, "Balança não pesa", "A balança do caixa trava.", messages=[said("Troque o cabo serial.")])
    for number in (301, 302)
]
QUEUE = [ticket(number, "Dúvida antiga", status="open", client="fila") for number in range(401, 431)]


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("page")) as base:
        base.configure(ticket_url="https://helpdesk.example/t/{key}", rate_limit=RATE_LIMIT)
        base.load(TICKETS + TWINS + QUEUE)
        with kb_serve(base.settings.environment(), "--link") as base.running, chromium() as base.browser:
            yield base


@pytest.fixture
def page(desk):
    desk.rows("TRUNCATE servico.pergunta, servico.aposentado CASCADE")
    with watched_page(desk.browser, desk.running.url) as page:
        yield page


def search(page, text):
    page.get_by_label("Problema do cliente").fill(text)
    page.keyboard.press("Control+Enter")


def case(page, name):
    return page.get_by_role("article", name=f"Chamado {name}")


def verdicts(desk):
    return [tuple(row) for row in desk.rows("SELECT chamado, ajudou FROM servico.opiniao")]


def test_the_printed_link_signs_in_and_leaves_the_address_bar(desk, page):
    page.goto(desk.running.first_line.split()[1])
    expect(page.get_by_role("link", name="Painel")).to_be_visible()
    assert page.url == f"{desk.running.url}/" and not page.context.cookies()
    page.reload()
    button(page, "Sair").click()
    expect(page.get_by_label("Chave de acesso")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0


def test_a_wrong_or_revoked_key_leads_to_sign_in(desk, page):
    page.goto("/")
    for key in ("kb_errada", "chave “colada”", keys.add(desk.database, "passageira")):
        page.get_by_label("Chave de acesso").fill(key)
        button(page, "Entrar").click()
        expect(page.get_by_text("Esta chave não vale").or_(button(page, "Sair"))).to_be_visible()
    search(page, NOTE)
    expect(case(page, "SUP-101")).to_be_visible()
    keys.revoke(desk.database, "passageira")
    search(page, BANK)
    expect(page.get_by_text("Esta chave não vale")).to_be_visible()
    assert "SUP-101" not in page.content()


def test_from_a_pasted_problem_to_a_verdict(desk, page):
    enter(desk, page)
    search(page, f"{NOTE}. Meu CPF é {CPF}, senha: {PASSWORD}")
    expect(page.locator("#asked .chip")).to_have_text(["CPF", "senha ou chave"])
    assert CPF not in page.inner_text("#answer") and PASSWORD not in page.inner_text("#answer")
    found = case(page, "SUP-101")
    expect(found).to_contain_text(
        re.compile(r"fechado há \d+ anos.*nível alto.*palavras em comum", re.DOTALL)
    )
    expect(found.locator(".excerpt mark", has_text="SEFAZ")).to_be_visible()
    expect(found.get_by_role("link", name="Abrir no helpdesk")).to_have_attribute(
        "href", "https://helpdesk.example/t/SUP-101"
    )

    button(found, "Copiar solução").click()
    expect(found).to_contain_text("Copiada")
    assert page.evaluate("navigator.clipboard.readText()").endswith("baixe o XML autorizado.")

    button(found, "Ver conversa").click()
    dialog = page.get_by_role("dialog", name="Nota fiscal rejeitada por duplicidade")
    expect(dialog.get_by_role("listitem").first).to_contain_text("10/01/2024, 09:00")
    expect(dialog.locator(".solves")).to_contain_text(re.compile("Atendente.*Solução.*baixe o XML"))
    assert "quasar" not in dialog.inner_text() and not button(dialog, "Aposentar").count()
    button(dialog, "Fechar").click()

    for name, helped in (("Não ajudou", False), ("Ajudou", True)):
        button(found, name).click()
        expect(found.get_by_role("button", pressed=True)).to_have_text(name)
        assert verdicts(desk) == [(101, helped)]


def test_filters_duplicates_and_nothing_similar(desk, page):
    enter(desk, page)
    page.locator("summary", has_text="Filtros").click()
    page.get_by_role("combobox", name="Cliente").select_option("bravo")
    search(page, NOTE)
    expect(case(page, 104)).to_be_visible()
    expect(case(page, "SUP-101")).to_have_count(0)
    page.get_by_label("Fechado desde").fill("2030-01-01")
    button(page, "Buscar").click()
    expect(page.get_by_role("heading", name="Nada parecido na base.")).to_be_visible()
    button(page, "Buscar sem filtros").click()
    expect(case(page, "SUP-101")).to_be_visible()

    search(page, "a balança do caixa trava")
    page.get_by_text("Mesmo problema e mesma solução em 2 chamados").click()
    page.get_by_role("link", name="Chamado 30").click()
    expect(page.get_by_role("dialog")).to_contain_text("Troque o cabo serial.")


def test_weaker_cases_are_closed_until_the_keyboard_opens_them_and_one_can_help(desk, page):
    enter(desk, page, is_lead=True)
    search(page, OFF_TOPIC)
    expect(page.locator("#announcer")).to_have_text("Nada parecido na base. Há casos menos parecidos.")
    expect(page.get_by_role("article")).to_have_count(0)
    tab_to(page, "Ver casos menos parecidos")
    page.keyboard.press("Enter")
    found = case(page.get_by_role("region", name="Casos menos parecidos"), 103)
    button(found, "Ajudou").click()
    expect(found.get_by_role("button", pressed=True)).to_be_visible()
    assert verdicts(desk) == [(103, True)]
    page.goto("/painel")
    expect(page.get_by_text("Um caso menos parecido ajudou em 1 pergunta.")).to_be_visible()

    enter(desk, page, client="bravo")
    search(page, OFF_TOPIC)
    expect(page.locator("#announcer")).to_have_text("Nada parecido na base.")
    assert "menos parecidos" not in page.content()


def test_a_message_with_no_problem_gets_a_request_for_detail(desk, page):
    enter(desk, page)
    search(page, "obrigado")
    expect(page.get_by_role("heading", name="Faltam detalhes do problema.")).to_be_visible()
    expect(page.locator("#announcer")).to_contain_text("o que aconteceu")
    assert "Nada parecido" not in page.inner_text("#answer") and not page.locator("#asked").count()


@pytest.mark.parametrize(
    ("confidence", "hit_rate", "words"),
    [
        ("medium", 0.625, r"Confiança média: .* em 63% de 48 perguntas"),
        ("high", None, "Confiança alta: estimada pelo histórico"),
        ("uncalibrated", None, "Confiança: não calibrada"),
    ],
)
def test_the_confidence_and_a_search_by_words_alone_are_told(desk, page, confidence, hit_rate, words):
    # A calibration takes hundreds of citations, so these fields are laid over the real answer.
    fields = {"confidence": confidence, "hit_rate": hit_rate, "measured_on": 48, "words_only": "api_failed"}
    page.route("**/v1/suggestions", lambda route: route.fulfill(json=route.fetch().json() | fields))
    enter(desk, page)
    search(page, NOTE)
    expect(page.get_by_text(re.compile(words))).to_be_visible()
    expect(page.get_by_text("Busca só por palavras: a API de vetores não respondeu")).to_be_visible()


def test_every_failure_is_told_in_plain_words(desk, page):
    key = enter(desk, page)

    def fails(text, words):
        search(page, text)
        expect(page.locator("#answer").get_by_role("alert")).to_contain_text(words)

    fails(" ", "Descreva o problema")
    fails("nota " * 10_001, "longo demais")
    page.context.set_offline(True)
    fails(NOTE, "Confira a conexão")
    page.context.set_offline(False)
    page.route("**/v1/suggestions", lambda route: route.fulfill(status=503, body="<h1>proxy</h1>"), times=1)
    fails(NOTE, "não pode responder agora")
    with httpx2.Client(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as client:
        for _ in range(RATE_LIMIT):
            client.get(f"{desk.running.url}/v1/me")
    fails(NOTE, "Espere um minuto")
    expect(page.get_by_label("Problema do cliente")).to_have_value(NOTE)


def test_a_late_reply_does_not_replace_a_newer_one(desk, page):
    held = []
    enter(desk, page)
    page.route("**/v1/suggestions", lambda route: route.continue_() if held else held.append(route))
    search(page, NOTE)
    search(page, BANK)
    expect(case(page, 103)).to_be_visible()
    with page.expect_request_finished():
        held[0].continue_()
    page.wait_for_timeout(300)
    expect(page.locator("#asked")).to_contain_text(BANK)


def test_the_keyboard_is_enough(desk, page):
    page.goto("/")
    expect(page.get_by_label("Chave de acesso")).to_be_focused()
    page.keyboard.insert_text(keys.add(desk.database, "teclado"))
    page.keyboard.press("Enter")
    expect(page.get_by_label("Problema do cliente")).to_be_focused()
    page.keyboard.insert_text(BANK)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#announcer")).to_contain_text("parecido")
    tab_to(page, "Ver conversa")
    page.keyboard.press("Enter")
    expect(button(page.get_by_role("dialog", name="Boleto não registra"), "Fechar")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(case(page, 103), "Ver conversa")).to_be_focused()
    tab_to(page, "Ajudou")
    page.keyboard.press("Space")
    expect(page.locator("#announcer")).to_have_text("Opinião registrada: ajudou.")
    assert verdicts(desk) == [(103, True)]
    tab_to(page, "Chamados abertos")
    page.keyboard.press("Enter")
    expect(page.locator("#tickets a").first).to_be_visible()
    tab_to(page, "Nota com duplicidade")
    page.keyboard.press("Enter")
    expect(case(page, 104)).to_be_visible()
    expect(page.get_by_role("region", name="Chamado e sugestões")).to_be_focused()


def test_open_tickets_are_listed_and_linked_by_id(desk, page):
    enter(desk, page, "/abertos?chamado=202")
    expect(case(page, "SUP-101")).to_be_visible()
    button(page, "Mostrar mais").click()
    expect(page.locator("#tickets a")).to_have_count(len(QUEUE) + 3)
    page.get_by_role("link", name="Ainda aberto").click()
    expect(page.get_by_role("heading", name="Nada parecido na base.")).to_be_visible()
    assert page.url.endswith("/abertos?chamado=107")
    page.go_back()
    expect(case(page, "SUP-101")).to_be_visible()
    page.get_by_role("combobox", name="Cliente").select_option("bravo")
    expect(page.locator("#tickets a")).to_have_count(1)


def test_a_customer_sees_its_own_and_no_panel(desk, page):
    enter(desk, page, "/abertos?chamado=202", client="bravo")
    expect(case(page, 104)).to_be_visible()
    expect(page.locator("#tickets a")).to_have_count(1)
    assert "acme" not in page.content() and not page.get_by_role("link", name="Painel").count()
    page.get_by_label("Ir para o número").fill("107")
    button(page, "Ir").click()
    expect(page.get_by_text("Não há chamado aberto com esse número")).to_be_visible()
    page.goto("/painel")
    expect(page.get_by_text("Você não tem acesso")).to_be_visible()


def judge(page, text, name, verdict):
    with page.expect_response("**/v1/suggestions"):
        search(page, text)
    expect(page.locator("#answer")).to_have_attribute("aria-busy", "false")
    button(case(page, name), verdict).click()
    expect(case(page, name).get_by_role("button", pressed=True)).to_be_visible()


def test_a_lead_sees_the_verdicts_and_retires_a_fix(desk, page):
    enter(desk, page, is_lead=True)
    judge(page, NOTE, "SUP-101", "Ajudou")
    judge(page, BANK, 103, "Não ajudou")
    judge(page, f"a {BANK} de novo", 103, "Não ajudou")
    page.get_by_role("link", name="Painel").click()
    expect(page.get_by_role("img", name="Gráfico")).to_contain_text("33%")
    page.get_by_text("Ver como tabela").click()
    expect(page.get_by_role("cell")).to_have_text(["3", "0", "3", "1", "33%"])
    expect(page.locator("#most_reused")).to_contain_text("SUP-101")
    expect(page.locator("#unanswered")).to_contain_text("2 vezes")
    button(page.locator("#least_helpful"), "Aposentar").click()
    expect(page.locator("#retired")).to_contain_text("Boleto não registra")
    assert 103 not in desk.search(BANK)
    button(page.locator("#retired"), "Reativar").click()
    expect(page.locator("#retired")).to_have_text("Nenhuma.")

    page.get_by_role("link", name="Buscar").click()
    search(page, BANK)
    button(case(page, 103), "Ver conversa").click()
    button(page.get_by_role("dialog"), "Aposentar").click()
    expect(button(page.get_by_role("dialog"), "Reativar")).to_be_visible()
    page.keyboard.press("Escape")
    expect(case(page, 103).get_by_text("aposentada")).to_be_visible()
    assert 103 not in desk.search(BANK)


@pytest.mark.parametrize("width", [320, 1280])
def test_markup_is_shown_and_not_run_and_nothing_scrolls_sideways(desk, page, tmp_path, width):
    def shows(selector, text=MARKUP):
        expect(page.locator(selector).filter(has_text=text).first).to_be_visible()
        assert page.evaluate("window.ran") is None and not page.locator("body script, [onerror]").count()
        assert not scrolls_sideways(page)

    page.set_viewport_size({"width": width, "height": 700})
    enter(desk, page, is_lead=True)
    page.locator("summary", has_text="Filtros").click()
    page.get_by_role("combobox", name="Cliente").select_option(label=MARKED_CLIENT)
    for lead_in in ("O banner quebra a vitrine", "Esse banner quebra a vitrine"):
        judge(page, lead_in + BLOCK, HUGE_ID, "Não ajudou")
    assert set(verdicts(desk)) == {(HUGE_ID, False)}
    for selector in ("#asked .text", ".solution", ".excerpt", ".case .facts"):
        shows(selector)
    shows(".case h3", SCRIPT)
    button(case(page, HUGE_ID), "Ver conversa").click()
    shows(".solves")

    page.goto("/abertos")
    shows("#tickets .facts")
    page.get_by_role("link", name="Vitrine não abre").click()
    shows("#chosen > .card .text")
    page.goto("/painel")
    page.get_by_text("Ver como tabela").click()
    shows("#unanswered .text")
    shows("#least_helpful", SCRIPT)

    report = tmp_path / "report.html"
    assert desk.kb("suggest", report, "--client", MARKED_CLIENT).returncode == 0
    page.goto(report.as_uri())
    for selector in ("main > header", ".opened .text", ".solution"):
        shows(selector)
