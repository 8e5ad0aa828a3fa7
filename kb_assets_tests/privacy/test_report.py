"""`kb report`: one page, from the live base, that loads nothing and quotes no ticket."""

import json
import re
from html.parser import HTMLParser

import pytest

from kb_assets.privacy import retention
from kb_assets.privacy.report import gather
from kb_assets.privacy.report_page import as_document, render
from kb_assets_tests.models import fake_api
from kb_assets_tests.models.test_api import use
from kb_assets_tests.outbound.test_sensitive import ILL
from kb_assets_tests.pipeline.test_audit import leak_into
from kb_assets_tests.privacy.people import HER, WITH_HER, forget
from kb_assets_tests.privacy.wording import quoted
from kb_assets_tests.support import HISTORY

MARKUP = "<img src=x onerror=alert(1)>{{ 7 + 7 }}"
TICKETS = [*WITH_HER, {**ILL, "id": 204}]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.attributes, self._pieces = html, set(), set(), []
        self.feed(html)
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes).keys()
        self._pieces.append(" " * (tag in ("td", "text")))

    def handle_data(self, data):
        self._pieces.append(data)


def report(base):
    facts = gather(base.database)
    return facts, Page(as_document(render(facts, base.settings.timezone)))


@pytest.fixture(scope="module")
def eventful(server, tmp_path_factory):
    """A base with something in every section of the report."""
    with server.base(tmp_path_factory.mktemp("report")) as base, fake_api.serving() as api:
        base.file = base.file.with_name(f"{MARKUP}.jsonl")
        base.configure(api_url=api.url, api_key=fake_api.KEY, sensitive="send", bruto_days=0)
        base.database.create()
        use(base)
        base.load([*TICKETS, b"{"])
        base.configure(sensitive="exclude")
        base.write_rules('[[remove]]\nwords = ["monitor"]\n')
        base.catch_up()
        forget(base, HER)
        forget(base, tickets=["105"])
        leak_into(base, 103)
        base.catch_up()
        retention.expire(base.database)
        yield base, api, *report(base)


def test_the_flow_is_what_the_layers_hold(eventful):
    base, _, facts, page = eventful
    held = [
        base.column(f"SELECT count(*) FROM {t}")[0] for t in ("bruto.chamado", "limpo.chamado", "pronto.fio")
    ]
    assert [facts["flow"][layer] for layer in ("bruto", "limpo", "pronto")] == held == [0, 9, 7]
    for line in (
        "chamados lidos: 12",
        "pronto chamados: 7",
        "Confidenciais 1",
        "Mascaradas e visíveis 1",
        "Eliminados a pedido 1",
        "número de um chamado: 1",
        "Camada bruto 0 dias",
        "expiraram da camada bruto: 10",
    ):
        assert line in page.text
    assert [(rules["version"], rules["tickets"]) for rules in facts["rules"]] == [(2, 9), (1, 0)]


def test_the_audit_has_its_interval_and_says_what_was_not_measured(eventful):
    *_, facts, page = eventful
    assert re.search(r"documento ou contato 1 de \d+ \(\d+,\d\d% a \d+,\d\d%\) não medido", page.text)
    assert "suspeita da auditoria: 1. Chamados: 103." in page.text
    assert facts["held"]["by_detector"][0]["held"] == 1


def test_transfers_are_what_the_api_received_sensitive_ones_too(eventful):
    _, api, facts, page = eventful
    assert f"textos enviados: {sum(map(len, api.received))} " in page.text
    assert f"{api.url} Indexação" in page.text
    assert sum(month["tokens"] for month in facts["spending"]["months"]) == api.billed
    assert (
        "sinalizados: 1; desses, na busca: 0; com algum texto já enviado a um modelo externo: 1." in page.text
    )
    assert "Saúde 1 0" in page.text


def test_each_erasure_has_its_receipt_in_portuguese(eventful):
    base, _, facts, page = eventful
    receipts = base.column("SELECT recibo FROM controle.apagamento")
    assert len([receipt for receipt in receipts if receipt in page.text]) == 2
    assert "nome, CPF" in page.text
    assert not [name for erasure in facts["erasures"] for name in erasure["counts"] if name in page.text]


def test_the_page_loads_nothing_and_a_files_name_stays_text(eventful):
    *_, page = eventful
    assert MARKUP in page.text
    assert not page.tags & {"script", "link", "img", "iframe", "object", "embed", "image", "use"}
    assert not [name for name in page.attributes if name in ("src", "href") or name.startswith("on")]
    assert not re.search(r"url\(|@import", page.html)


def test_it_holds_no_ticket_text_and_no_credential(eventful):
    base, _, facts, page = eventful
    everything = page.html + json.dumps(facts, default=str, ensure_ascii=False)
    assert quoted(TICKETS, everything) == []
    password = re.search(r":(\w[^:@]*)@", base.url)[1]
    assert not [word for word in ("xandoquina", "monitor", fake_api.KEY, password) if word in everything]


def test_an_outside_account_is_called_out_once_someone_can_use_its_grant(base):
    base.load(HISTORY, until="limpo/texto")
    group = '"<b>painel"'
    base.rows(f"CREATE ROLE {group}; CREATE ROLE analista NOINHERIT IN ROLE {group}")
    try:
        base.rows(f"GRANT USAGE ON SCHEMA bruto TO {group}; GRANT SELECT (nome) ON bruto.pessoa TO {group}")
        assert "Conta alheia" not in report(base)[1].text
        base.rows(f"GRANT CONNECT ON DATABASE {base.column('SELECT current_database()')[0]} TO analista")
        assert "Conta alheia à plataforma: <b>painel (bruto.pessoa)" in report(base)[1].text
    finally:
        base.rows(f"DROP OWNED BY {group}, analista; DROP ROLE {group}, analista")


def test_the_command_writes_the_page_and_never_over_another_kind_of_file(loaded, tmp_path):
    written = loaded.kb_here("report", tmp_path / "r.html", "--json")
    assert json.loads(written.stdout)["flow"]["pronto"] == 6
    assert "Não há registro de texto enviado" in (tmp_path / "r.html").read_text(encoding="utf-8")
    refused = loaded.kb_here("report", tmp_path / "history.jsonl")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert not (tmp_path / "history.jsonl").exists()
