"""The page of articles in Chromium: a lead's main path, and what an agent then finds."""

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
from kb_assets_tests.support import CPF
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
SHEET = (
    'Título;Texto\nBalança do caixa não pesa;"1. Desligue-a.\n2. Troque o <vICMS> e o cabo."\n;Sem título\n'
)


@pytest.fixture(scope="module")
def desk(server, loaded, tmp_path_factory):
    with (
        server.copy_of(loaded, tmp_path_factory.mktemp("articles")) as base,
        kb_serve(base.settings.environment()) as base.running,
        chromium() as base.browser,
    ):
        yield base


@pytest.fixture(params=[{"width": 1280, "height": 900}, PHONE], ids=["desktop", "phone"])
def page(desk, request):
    desk.rows("DELETE FROM servico.artigo")
    with watched_page(desk.browser, desk.running.url) as page:
        page.set_viewport_size(request.param)
        yield page


def test_a_lead_writes_an_article_from_a_case_shares_it_and_deletes_it_by_keyboard(desk, page):
    enter(desk, page, "/artigos?origem=101", is_lead=True)
    expect(page.get_by_label("Título", exact=True)).to_have_value("Nota fiscal rejeitada por duplicidade")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_label("Título", exact=True).fill("a" * 201)
    page.get_by_role("textbox", name="Texto").fill(f"## Passos\n1. Abra o monitor.\n2. Informe o CPF {CPF}.")
    press(page, "Salvar artigo")
    expect(page.get_by_role("alert").filter(has_text="passa de 200 caracteres")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Título", exact=True).fill("Nota em duplicidade")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 dado foi mascarado")).to_be_visible()
    expect(page.get_by_role("listitem")).to_have_text(["Abra o monitor.", "Informe o CPF CPF."])
    expect(button(page, "Chamado SUP-101")).to_be_visible()

    page.get_by_label("Só a equipe").press("ArrowDown")
    page.get_by_label("bravo").press("Space")
    assert_accessible(page)
    press(page, "Salvar quem vê")
    expect(page.get_by_text("Quem vê este artigo agora: equipe e 1 cliente.")).to_be_visible()
    assert desk.column("SELECT cliente FROM servico.publico") == ["bravo"]
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Excluir")
    expect(page.get_by_text("Ainda não há artigos")).to_be_visible()


def test_an_imported_article_is_what_an_agent_finds_in_place_of_nothing(desk, page):
    enter(desk, page, "/artigos?importar=1", is_lead=True)
    files = [("faq.csv", SHEET.encode("cp1252")), ("manual.pdf", b"%PDF")]
    page.get_by_label("Arquivos").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files]
    )
    button(page, "Importar").press("Enter")
    expect(page.get_by_role("heading", name="Resultado: 2 recusados, 1 novo")).to_be_focused()
    expect(page.get_by_role("listitem").filter(has_text="faq.csv, linha 3")).to_contain_text(
        "Falta o título."
    )
    assert_accessible(page)

    enter(desk, page)
    page.get_by_label("Problema do cliente").fill("a balança do caixa não pesa")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("article").get_by_role("listitem")).to_have_text(
        ["Desligue-a.", "Troque o <vICMS> e o cabo."]
    )
    expect(page.get_by_text("Nada parecido")).to_have_count(0)
    assert_accessible(page)
    press(page, "Abrir artigo")
    expect(page.get_by_role("heading", name="Balança do caixa não pesa", level=1)).to_be_visible()
    expect(button(page, "Editar")).to_have_count(0)
    page.get_by_role("link", name="Todos os artigos").click()
    expect(page.get_by_role("link", name="Balança do caixa não pesa")).to_be_visible()
    assert_accessible(page)
