"""A lead goes through the problems and the gaps, in Chromium."""

import pytest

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
from kb_assets_tests.recurring import SCALE_FIX, TICKETS
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("problems")) as base:
        base.load(TICKETS)
        base.rows("UPDATE pronto.caso SET titulo = %s WHERE chamado >= 400", [MARKUP])
        with kb_serve(base.settings.environment()) as base.running, chromium() as base.browser:
            yield base


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE], ids=["desktop", "phone"])
def test_a_lead_finds_the_rising_problem_and_a_gap_by_keyboard(desk, size):
    desk.rows("TRUNCATE servico.pergunta, servico.aposentado, servico.artigo CASCADE")
    with watched_page(desk.browser, desk.running.url) as page:
        page.set_viewport_size(size)
        key = {"Authorization": f"Bearer {enter(desk, page, '/problemas', is_lead=True)}"}
        names = ["Portal bloqueado", MARKUP, "Balança não envia o peso"]
        expect(page.locator(".problem h3")).to_have_text(names)
        expect(page.locator("#gaps")).to_contain_text("Nenhuma pergunta")
        assert_accessible(page)

        page.get_by_label("Ordem").press("ArrowDown")
        first = page.locator(".problem").first
        for text in ("Em alta", "8 chamados", "2 clientes", SCALE_FIX):
            expect(first).to_contain_text(text)
        expect(first.get_by_role("img")).to_have_accessible_name("Chamados por mês. 12/2024: 8 chamados.")
        expect(first.get_by_role("link", name="Escrever artigo")).to_have_attribute(
            "href", "/artigos?origem=201"
        )
        tab_to(page, "Ver os 8 chamados")
        page.keyboard.press("Enter")
        tab_to(page, "Chamado SUP-201")
        assert_accessible(page)
        page.keyboard.press("Enter")
        button(page.get_by_role("dialog"), "Aposentar").press("Enter")
        expect(button(page.get_by_role("dialog"), "Reativar")).to_be_visible()
        page.keyboard.press("Escape")
        expect(first).to_contain_text("7 chamados")

        best = page.request.get("/v1/problems?sort=trend", headers=key).json()["problems"][0]["best_case"]
        page.request.post("/v1/articles", data={"title": "Balança", "text": SCALE_FIX, **best}, headers=key)
        first.locator(".solution a").press("Enter")
        button(page, "Corrigir solução").press("Enter")
        page.get_by_label("Nova solução").fill(fix := f"Use a porta {size['width']}.")
        button(page, "Salvar solução").press("Enter")
        expect(page.get_by_text("Solução salva").get_by_role("link")).to_have_text("Balança")
        page.keyboard.press("Escape")
        expect(first).to_contain_text(fix)
        expect(first.get_by_role("link", name="Ver artigo")).to_be_visible()

        for text in ("o drone perde telemetria voando", "drone perdendo a telemetria"):
            page.request.post("/v1/suggestions", data={"text": text}, headers=key)
        page.get_by_label("Período das lacunas").press("ArrowDown")
        gaps = page.locator("#gaps")
        expect(gaps).to_contain_text("2 vezes")
        tab_to(page, "Escrever artigo")
        expect(gaps.get_by_role("link")).to_be_focused()
        expect(gaps.get_by_role("link")).to_have_attribute("href", "/artigos?novo=1")
        assert_accessible(page)
