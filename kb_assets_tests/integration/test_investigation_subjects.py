"""A lead types subjects into the page of investigations, on the demo's history."""

import pytest

from kb_assets.serving import keys
from kb_assets.sources.demo.history import demo_history
from kb_assets_tests.integration.browsing import PHONE, chromium, watched_page
from kb_assets_tests.support import ticket
from kb_assets_tests.web.serving import kb_serve

pytestmark = pytest.mark.integration
CAUSE = "termo “PIX-4471” + módulo financeiro + versão 10.9.0: 14 chamados"
LAST_NINE_MONTHS = 240  # In tickets.
# Long after the history, one more ticket arrives. In March, one person opens a batch.
LATE = ticket(90_000, "Boleto vencido", status="open", opened_at="2026-06-01T10:00:00-03:00", closed_at=None)
SCREENS = "vendas compras caixa estoque trocas preços ofertas pedidos entregas"
BATCH = [
    ticket(
        90_001 + n,
        f"Revisar a tela de {screen}",
        f"A balança mostra BL-2210 em {screen}.",
        client=f"loja-{n}",
        status="open",
        opened_at=f"2025-03-{10 + n % 5}T10:00:00-03:00",
        closed_at=None,
    )
    for n, screen in enumerate(SCREENS.split())
]
ANSWERS = [
    ("boleto", "2025-06-17", CAUSE),
    ("QR Code", "2025-06-17", CAUSE),
    ("COBRANCAS", "2025-06-17", CAUSE),
    ("problemas com cobrança híbrida", "2025-06-17", CAUSE),
    ("pix 4471", "2025-06-17", CAUSE),
    ("txid no financeiro", "2025-06-17", CAUSE),
    ("Fiscal", "2025-06-17", "Não houve alta além do acaso"),
    ("boletos", "2026-03-01", "Essa semana não tem chamados; o último antes dela é de 17/06/2025"),
    ("Boleto", "", "O histórico tem uma lacuna antes dessa semana. Tente a semana até 17/06/2025"),
    ("balanças", "2025-03-15", "Um só solicitante abriu todos"),
]
REFUSALS = [
    ("jabuticaba", "Nenhum chamado dessa semana trata desse assunto"),
    ("Fernando", "parece um nome ou outro dado pessoal"),
]


def test_any_subject_gets_a_cause_or_a_true_reason_and_is_shown_as_typed(base):
    from playwright.sync_api import expect

    base.load([*list(demo_history())[-LAST_NINE_MONTHS:], *BATCH, LATE], until="vetor/modelo")
    lead = keys.add(base.database, "lia", is_lead=True)
    with (
        kb_serve(base.settings.environment()) as running,
        chromium() as browser,
        watched_page(browser, running.url, viewport=PHONE) as page,
    ):

        def investigate(subject, until):
            page.get_by_label("Assunto, módulo ou versão").fill(subject)
            page.get_by_label("Semana até").fill(until)
            page.get_by_role("button", name="Por que os chamados subiram?").click()

        page.goto(f"/investigacoes#key={lead}")
        expect(page.locator("#shown")).to_contain_text("Nenhuma investigação ainda")
        for subject, until, answer in ANSWERS:
            investigate(subject, until)
            expect(page.locator("#shown article h2")).to_contain_text(f"sobre “{subject}” subiram")
            expect(page.locator("#shown article h2")).to_be_in_viewport()
            expect(page.locator("#shown article")).to_contain_text(answer)
            expect(page.locator("#shown")).not_to_contain_text("pouco histórico")
        for subject, reason in REFUSALS:
            investigate(subject, "2025-06-17")
            expect(page.locator("#failure")).to_contain_text(reason)
            expect(page.locator("#failure")).to_be_in_viewport()
        page.reload()
        expect(page.locator("#earlier")).to_contain_text("sobre “QR Code” subiram")
