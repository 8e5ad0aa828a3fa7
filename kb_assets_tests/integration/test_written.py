"""Cards and drafts through the real `kb load` and `kb serve`, in Chromium."""

import pytest

from kb_assets.serving import keys
from kb_assets_tests.integration.browsing import chromium, watched_page
from kb_assets_tests.integration.test_page import button, case, expect, search
from kb_assets_tests.models import fake_chat
from kb_assets_tests.models.scripts import CARD, DRAFT, NOTE, TICKETS
from kb_assets_tests.support import write_history
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
MARKUP = "<b>negrito</b>"
NOTE_WAITS = """{
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    window.waits = [];
    AbortSignal.timeout = (ms) => (waits.push(ms), timeout(ms));
}"""


def test_an_agent_sees_a_card_and_gets_a_draft_or_its_refusal(base):
    with fake_chat.serving(base, "card", "draft") as chat:
        chat.otherwise = {**CARD, "cause": MARKUP}
        loaded = base.kb("load", write_history(base.file, TICKETS))
        assert "Cards due: 7, about US$" in loaded.stderr and "5 have a model-written card" in loaded.stdout
        chat.script += [DRAFT, {"reply": "Veja o chamado 999.", "cited": ["999"]}]
        with (
            kb_serve(base.settings.environment()) as running,
            chromium() as browser,
            watched_page(browser, running.url) as page,
        ):
            page.add_init_script(NOTE_WAITS)
            page.goto(f"/#key={keys.add(base.database, 'maria')}")
            search(page, NOTE)
            expect(case(page, "SUP-101")).to_contain_text("escrito por IA")
            expect(case(page, "SUP-101")).to_contain_text(MARKUP)
            button(page, "Rascunho de resposta").click()
            expect(page.get_by_label("Texto do rascunho")).to_have_value(DRAFT["reply"])
            assert max(page.evaluate("waits")) > 150_000  # The server waits two minutes for a model.
            search(page, "remessa do boleto volta com carteira inválida")
            expect(case(page, "103")).to_be_visible()
            button(page, "Rascunho de resposta").click()
            expect(page.get_by_role("region", name="Rascunho de resposta")).to_contain_text(
                "não foi sugerido"
            )
