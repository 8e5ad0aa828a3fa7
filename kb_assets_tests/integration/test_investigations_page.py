"""The page of investigations in Chromium, against the real `kb serve`."""

import pytest

from kb_assets.serving import keys
from kb_assets_tests.integration.browsing import assert_accessible, chromium, watched_page
from kb_assets_tests.investigation.weeks import filed, history, incident
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
VERSION = "10.2 <x-a onclick=go()>"


def test_an_agent_investigates_and_a_lead_approves(base):
    from playwright.sync_api import expect

    base.load([*history(8), *filed(9), *incident(version=VERSION)])
    agent, lead = keys.add(base.database, "ana"), keys.add(base.database, "lia", is_lead=True)
    with kb_serve(base.settings.environment()) as running, chromium() as browser:
        with watched_page(browser, running.url) as page:
            page.goto(f"/investigacoes#key={agent}")
            page.get_by_label("Chamado sem caso parecido").fill("404")
            page.keyboard.press("Enter")
            expect(page.locator("#failure")).to_contain_text("Não encontrado")
            page.get_by_role("button", name="Por que os chamados subiram?").click()
            expect(page.locator("article")).to_contain_text(f"versão {VERSION}")
            expect(page.locator("article")).to_contain_text("Nada foi feito")
            expect(page.locator("svg.plot")).to_have_count(2)
            assert page.locator("svg circle").count() == page.locator(".trail li").count()
            expect(page.get_by_role("button", name="Aprovar a causa")).to_have_count(0)
            assert_accessible(page)
            page.set_viewport_size({"width": 360, "height": 700})
            assert_accessible(page)
            page.locator("article").get_by_role("link").first.click()
            expect(page.locator("dialog .turn, #chosen > .card").first).to_be_visible()
        with watched_page(browser, running.url) as page:
            page.goto(f"/investigacoes#key={lead}")
            page.get_by_role("button", name="Aprovar a causa").click()
            expect(page.locator("article")).to_contain_text("Aprovada por lia")
