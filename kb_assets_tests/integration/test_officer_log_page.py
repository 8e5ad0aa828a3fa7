"""The officer's log and report in Chromium, against the real `kb serve`."""

import getpass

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
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
NAME = "<img src=x onerror=go()>"
READINGS = """
    INSERT INTO servico.registro (feito_em, por, papel, acao, chamados)
    SELECT '2025-03-01T12:00Z'::timestamptz - n * interval '1 minute', %s, 'agent', 'case.search',
           CASE n WHEN 0 THEN ARRAY(SELECT generate_series(110, 101, -1)) ELSE '{102}' END
    FROM generate_series(0, 59) AS n"""


@pytest.fixture(scope="module")
def office(server, loaded, tmp_path_factory):
    with server.copy_of(loaded, tmp_path_factory.mktemp("officer")) as base:
        base.rows(READINGS, [NAME])
        with kb_serve(base.settings.environment()) as running, chromium() as browser:
            yield base, browser, running.url


@pytest.fixture(params=[{"width": 1280, "height": 800}, PHONE], ids=["desktop", "phone"])
def page(office, request):
    with watched_page(*office[1:]) as page:
        page.set_viewport_size(request.param)
        yield page


def test_the_officer_finds_who_read_a_case_and_downloads_it(office, page):
    enter(office[0], page, "/registro", is_officer=True)
    rows = page.locator("#entries li")
    expect(rows).to_have_count(50)
    page.get_by_role("combobox", name="Pessoa").select_option(NAME)
    press(page, "Filtrar")
    expect(rows.first).to_contain_text(f"01/03/2025, 09:00:00{NAME} equipeViu casos em uma busca")
    press(page, "e mais 2")
    expect(rows.first.get_by_role("link")).to_have_count(10)
    button(page, "Mostrar mais").press("Enter")
    expect(rows).to_have_count(60)
    expect(rows.nth(50)).to_be_focused()

    page.get_by_label("Chamado", exact=True).fill("sup-101")
    page.keyboard.press("Enter")
    expect(rows).to_have_count(1)
    expect(rows.get_by_role("link").first).to_have_text("SUP-101")
    assert_accessible(page)
    with page.expect_download() as saved:
        press(page, "Baixar CSV")
    _, line = saved.value.path().read_text(encoding="utf-8-sig").splitlines()
    assert f'"\'{NAME}";"equipe";"Viu casos em uma busca";"#SUP-101 #110' in line

    page.get_by_label("De", exact=True).fill("2025-03-02")
    button(page, "Filtrar").click()
    expect(page.locator("#state")).to_have_text("Nenhum registro com estes filtros.")
    page.get_by_label("Até", exact=True).fill("2025-03-01")
    button(page, "Filtrar").click()
    expect(page.locator("#trouble")).to_contain_text("A data inicial vem depois da final")
    assert_accessible(page)
    page.go_back()
    expect(rows).to_have_count(1)
    expect(page.get_by_label("De", exact=True)).to_have_value("")


def test_the_officer_asks_for_the_report_and_prints_or_downloads_it(office, page):
    base = office[0]
    base.rows("DELETE FROM servico.relatorio")
    enter(base, page, "/relatorio", is_officer=True)
    expect(page.locator("#about")).to_contain_text("Não há relatório guardado")
    press(page, "Gerar novo")
    expect(page.locator("#progress")).to_contain_text("Os pedidos ficam guardados")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("Os pedidos ficam guardados")
    assert_accessible(page)
    carry_out(base.database)
    expect(page.get_by_role("row", name="Total de chamados lidos 8")).to_be_visible()
    assert_accessible(page)
    with page.expect_download() as saved:
        press(page, "Baixar")
    assert base.column("SELECT corpo FROM servico.relatorio")[0] in saved.value.path().read_text("utf-8")
    page.emulate_media(media="print")
    assert page.locator("body").inner_text().strip().startswith("Relatório de proteção de dados")


def test_a_release_by_the_command_is_logged_under_the_system_login(history):
    leak_into(history, 103)
    history.catch_up()
    assert history.kb("audit", "release", "103").returncode == 0
    logged = history.rows("SELECT por, papel, acao, chamados FROM servico.registro")
    assert logged == [(getpass.getuser(), "operator", "audit.release", [103])]
