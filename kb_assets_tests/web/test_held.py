"""Reported leaks, and the officer's queue of held tickets."""

import json
import re
import shutil
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import pytest
from psycopg.errors import InsufficientPrivilege

from kb_assets.conversation import offers
from kb_assets.db.backup import dump
from kb_assets.db.locks import Lock, holding
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.pipeline.limpo.leak_audit import release
from kb_assets.pipeline.status import read_status
from kb_assets.privacy import restoring
from kb_assets.privacy.audit import sample
from kb_assets.privacy.erasure.requests import forget
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.privacy.lineage import trace
from kb_assets.privacy.officer.runner import carry_out
from kb_assets.serving.officer.held import WORDS
from kb_assets_tests.cleaning.audit.test_detectors import LEAKS
from kb_assets_tests.pipeline.test_audit import leak_into
from kb_assets_tests.support import CPF, HISTORY, said, ticket
from kb_assets_tests.web.serving import app_of, bearer
from kb_assets_tests.web.test_mcp import ACCEPT, message

INVOICE = "A SEFAZ devolve a rejeição 539 ao transmitir a nota, por duplicidade"
FIX = "consulte a chave no monitor"
OPEN = ticket(201, "Nota rejeitada", INVOICE, status="open", key="SUP-201")
TICKETS = [*HISTORY, OPEN]
SERVED = "SELECT chamado FROM pronto.fio UNION SELECT chamado FROM pronto.aberto"


@pytest.fixture(scope="module")
def prepared(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("held")) as base:
        base.load(TICKETS, until="pronto/fio")
        scopes = {
            "maria": {},
            "joana": {"is_lead": True},
            "dpo": {"is_officer": True},
            "acme": {"client": "acme"},
            "bravo": {"client": "bravo"},
        }
        base.keys = {name: bearer(base, name, **scope) for name, scope in scopes.items()}
        base.catch_up()
        offers.set_suggestions(base.database, "acme", True)
        yield base


@pytest.fixture
def kb(server, prepared, tmp_path):
    with server.copy_of(prepared, tmp_path) as base:
        base.configure(ticket_url="https://helpdesk.example/t/{key}")
        with app_of(base) as app:

            def call(who, method, path, **request):
                return app.request(method, f"/v1{path}", headers=prepared.keys[who], **request)

            yield SimpleNamespace(
                base=base,
                app=app,
                keys=prepared.keys,
                call=call,
                report=lambda name, who="maria", **request: call(
                    who, "POST", f"/tickets/{name}/leak-report", **request
                ),
                queue=lambda query="": call("dpo", "GET", f"/privacy/held{query}").json(),
                decide=lambda name, how, **body: call(
                    "dpo", "POST", f"/privacy/held/{name}/{how}", json=body
                ),
                result=lambda asked: call("dpo", "GET", f"/privacy/requests/{asked.json()['id']}").json()[
                    "result"
                ],
            )


@contextmanager
def a_step_running(base):
    """It has the base, and tables that a withdrawal would have to wait for."""
    with base.database.connect(Role.JOB) as job, holding(job, Lock.BASE), job.transaction():
        job.execute("LOCK pronto.vetor, pronto.acervo IN SHARE MODE")
        yield


def suspect_open(base):
    """As if the cleaner had missed a CPF in the open ticket, which has since expired from `bruto`."""
    base.rows("DELETE FROM bruto.aberto WHERE id = 201")
    base.rows("UPDATE controle.aberto SET regras = NULL WHERE id = 201")
    base.rewrite("limpo.texto", f"'Nota de {CPF}'", "chamado = 201 AND campo = 'titulo'")


@pytest.fixture
def blind_cleaner(monkeypatch):
    monkeypatch.setattr("kb_assets.pipeline.limpo.masking.mask", lambda *arguments: None)
    monkeypatch.setattr("kb_assets.pipeline.pronto.open_tickets.pass_canaries", lambda context: None)


@pytest.mark.parametrize("is_busy", [False, True])
def test_a_reported_case_is_out_of_every_answer_by_the_next_request(kb, is_busy):
    def answers():
        asked = [
            (who, *request)
            for who in ("maria", "acme")
            for request in (
                ("POST", "/suggestions", {"text": INVOICE}),
                ("POST", "/suggestions", {"text": "SUP-101"}),
                ("GET", "/tickets/101", None),
                ("GET", "/tickets/201/suggestions", None),
            )
        ]
        asked += [
            ("acme", "GET", "/conversations/uma-conversa-longa", None),
            ("joana", "GET", "/insights", None),
        ]
        found = [kb.call(who, method, path, json=body) for who, method, path, body in asked]
        assert {each.status_code for each in found} <= {200, 404}
        return [bool(re.search(f'{FIX}|rejeitada por duplicidade|"ticket":101', each.text)) for each in found]

    kb.call(
        "acme",
        "POST",
        "/conversations/uma-conversa-longa/turns",
        json={"idempotency_key": "1", "text": INVOICE},
    )
    question = kb.call("maria", "POST", "/suggestions", json={"text": INVOICE}).json()["question_id"]
    kb.call("maria", "POST", "/feedback", json={"question_id": question, "ticket": 101, "helped": True})
    kb.base.rows(
        "INSERT INTO servico.nota (chamado, destino, situacao, casos) VALUES (201, 'x', 'posted', '{101}')"
    )
    kb.base.rows("INSERT INTO servico.resposta (resumo, chamados, valor) VALUES ('a', '{101}', '{}')")
    assert answers() == [True] * 10
    with a_step_running(kb.base) if is_busy else nullcontext():
        assert kb.report(101).json() == {"ticket": 101, "kind": None, "place": None, "message": None}
        assert kb.call("joana", "DELETE", "/tickets/101/retirement").status_code == 204
        assert answers() == [False] * 10
        assert [each["key"] for each in kb.queue()["tickets"]] == ["SUP-101"]
    assert (101 in kb.base.column(SERVED)) == is_busy
    if is_busy:
        kb.base.catch_up(until="pronto/sugestao")
    assert 101 not in kb.base.column(SERVED)
    assert kb.base.column("SELECT assunto FROM servico.entrega WHERE tipo = 'note.remove'") == ["201"]
    assert (
        kb.base.column("SELECT casos FROM pronto.sugestao UNION ALL SELECT chamados FROM servico.resposta")
        == []
    )


@pytest.mark.parametrize("is_busy", [False, True])
def test_a_report_also_takes_the_case_from_articles_assistants_trails_and_earlier_questions(kb, is_busy):
    draft = kb.call("joana", "GET", "/tickets/101/article-draft").json()
    article = kb.call("joana", "POST", "/articles", json={**draft, "ticket": 101}).json()["id"]
    kb.call("joana", "PUT", f"/articles/{article}/audience", json={"audience": "all"})
    question = kb.call("maria", "POST", "/suggestions", json={"text": INVOICE}).json()["question_id"]
    trail = kb.call("maria", "POST", "/investigations/ticket", json={"ticket": 201}).json()["id"]

    def quoting():
        found = [
            kb.call("bravo", "POST", "/suggestions", json={"text": INVOICE}),
            kb.call("bravo", "GET", f"/articles/{article}"),
            kb.call("joana", "GET", f"/articles/{article}"),
            kb.call("joana", "GET", "/articles"),
            kb.call("joana", "GET", "/tickets/101/article-draft"),
            kb.call("maria", "POST", f"/suggestions/{question}", json={"text": INVOICE}),
            kb.call("maria", "GET", f"/investigations/{trail}"),
            *(
                kb.app.post("/mcp", json=asked, headers=kb.keys["maria"] | ACCEPT)
                for asked in (message("find_cases", text=INVOICE), message("read_case", ticket="SUP-101"))
            ),
        ]
        assert {each.status_code for each in found} <= {200, 404}
        return [
            bool(re.search(f"{FIX}|rejeitada por duplicidade|SUP-101", each.text, re.I)) for each in found
        ]

    assert quoting() == [True] * 9
    with a_step_running(kb.base) if is_busy else nullcontext():
        kb.report("SUP-101")
        assert quoting() == [False] * 9


def test_what_a_lead_wrote_from_a_reported_case_waits_for_a_lead_after_the_release(kb):
    for number, place in ((101, None), (104, "title")):
        kb.call(
            "joana", "PUT", f"/tickets/{number}/solution", json={"text": "Reenvie a nota com outro número."}
        )
        written = {"title": "Nota em duplicidade", "text": "Reenvie a nota.", "ticket": number}
        article = kb.call("joana", "POST", "/articles", json=written).json()["id"]
        kb.report(number, json={"place": place})
        kb.decide(number, "release")
    carry_out(kb.base.database)
    kb.base.catch_up()

    def solutions():
        return [kb.call("maria", "GET", f"/tickets/{number}").json()["solution"] for number in (101, 104)]

    assert solutions() == [None, "Reenvie a nota com outro número."]
    assert [each["flag"] for each in kb.call("joana", "GET", "/flagged-solutions").json()] == ["reported"]
    assert kb.call("joana", "GET", f"/articles/{article}").json()["state"] == "reported"
    assert kb.call("maria", "POST", "/suggestions", json={"text": INVOICE}).json()["articles"] == []
    kb.call("joana", "POST", "/tickets/101/solution/confirmation")
    kb.call("joana", "PUT", f"/articles/{article}", json=written)
    assert solutions() == ["Reenvie a nota com outro número."] * 2
    assert kb.call("maria", "GET", f"/articles/{article}").json()["state"] == "published"


def test_no_detail_can_stop_a_report_and_no_free_text_is_kept(kb):
    bodies = [b"", b"{}", b"null", b"[1]", b"\xff", b'{"kind": "\\ud800"}']
    bodies += [
        json.dumps({"reason": CPF, "kind": CPF, "place": [], "message": each}).encode()
        for each in (CPF, 0, 2**70)
    ]
    assert {kb.report("sup-101", content=body).status_code for body in bodies} == {200}
    assert kb.report(101, "joana", json={"kind": "name", "message": 1}).json()["kind"] == "name"
    (held,) = kb.queue()["tickets"]
    # The case's first message comes after an internal note in the helpdesk.
    assert [(each["by"], each["seen"], each["place"]) for each in held["reports"]] == [
        ("maria", None, None),
        ("joana", "Nome de pessoa", "2ª mensagem"),
    ]
    assert held["url"] == "https://helpdesk.example/t/SUP-101"
    assert kb.base.column("SELECT por FROM servico.registro WHERE acao = 'leak.report' ORDER BY id") == [
        "maria",
        "joana",
    ]
    assert CPF not in kb.base.dump("--schema=servico")
    assert {kb.report(name).status_code for name in (999, 108, "SUP-9", 2**70, "x" * 5000, "%20")} == {404}


def test_a_report_outlasts_loads_and_rules_and_bars_no_range(kb):
    for name in (101, 102, 103, 201):
        kb.report(name)
    assert kb.call("maria", "GET", "/tickets/201/suggestions").status_code == 404
    changed = {**HISTORY[1], "messages": [said("Recalcule as férias de novo.")]}
    rest = [HISTORY[0], changed, *HISTORY[3:]]
    kb.base.load([*rest, OPEN], until="vetor/modelo", allow_removals=True)
    assert [each["state"] for each in kb.queue()["tickets"]] == ["closed", "closed", "absent", "open"]
    kb.base.write_rules('[[remove]]\nwords = ["jaguatirica"]\n')
    kb.base.load([*rest, HISTORY[2], {**OPEN, "status": "closed"}], until="vetor/modelo")
    with kb.base.database.connect(Role.JOB) as job:
        assert release(job, None) == []
        with pytest.raises(KbError, match="officer"):
            release(job, ["101"])
        assert set(kb.base.column(SERVED)) == {104, 105, 106, 107}
        status = read_status(kb.base.database)
        assert (status["tickets"]["held"], status["tickets"]["reported"], status["ranges"][0]["barred"]) == (
            4,
            4,
            False,
        )
        assert sample.report(kb.base.database, [])["reported_tickets"] == [101, 102, 103, 201]
        assert trace(kb.base.database, "SUP-101")["absent"]["reason"] == "reported"
        assert release(job, ["101"], reports=True) == [101]
    assert kb.queue()["total"] == 3


def test_the_queue_gives_shapes_and_places_with_reports_first_and_no_text(kb):
    leak_into(kb.base, 101, 102)
    kb.base.rewrite("limpo.mensagem", "'Ligue (11) 98765-4321'", "chamado = 101 AND ordem <> 2")
    kb.base.rows("""UPDATE controle.chamado SET anexos = '[["image", null], ["text", 3]]' WHERE id = 101""")
    kb.base.rows("UPDATE limpo.chamado SET chave = %s WHERE id = 102", [CPF])
    kb.base.catch_up(until="vetor/indice")
    kb.report(105)
    queue = kb.queue()
    assert (queue["total"], queue["reported"]) == (3, 1)
    assert [(each["ticket"], each["key"], each["range_barred"]) for each in queue["tickets"]] == [
        (105, None, True),
        (101, "SUP-101", True),
        (102, None, True),
    ]
    assert [
        (each["place"], each["shape"], each["looks_for"]) for each in queue["tickets"][1]["suspicions"]
    ] == [
        ("Abertura do chamado", "999.999.999-99", "Número com os dígitos verificadores de um CPF"),
        ("1ª mensagem (nota interna)", "(99) 99999-9999", "Número de telefone"),
        ("2º anexo", "(99) 99999-9999", "Número de telefone"),
    ]
    assert not re.search(f"{CPF}|98765|SEFAZ|érias", json.dumps(queue, ensure_ascii=False))
    assert kb.queue("?limit=1&offset=1")["tickets"] == queue["tickets"][1:2]
    kb.base.rows("UPDATE controle.chamado SET etapa = 'limpo' WHERE id = 101")
    kb.base.catch_up(until="vetor/indice")
    assert kb.queue() == queue


def test_a_release_covers_only_what_the_officer_saw(kb):
    kb.report(101)
    (seen,) = kb.queue()["tickets"]
    kb.report(101, "joana")
    assert kb.decide(101, "release", version=seen["version"]).json()["error"]["code"] == "held_changed"
    asked = kb.decide(101, "release", version=kb.queue()["tickets"][0]["version"])
    assert asked.status_code == 202
    assert kb.decide(101, "release").json() == asked.json() == kb.queue()["tickets"][0]["request"]
    assert (kb.decide(101, "erasure").status_code, kb.decide(102, "release").status_code) == (409, 404)
    kb.report(101)
    leak_into(kb.base, 101)
    kb.base.catch_up(until="vetor/indice")
    carry_out(kb.base.database)
    (left,) = kb.queue()["tickets"]
    assert kb.result(asked) == {"still_held": True}
    assert ([each["by"] for each in left["reports"]], len(left["suspicions"]), left["request"]) == (
        ["maria"],
        1,
        None,
    )

    asked = kb.decide(101, "release")
    carry_out(kb.base.database)
    kb.base.catch_up(until="vetor/indice")
    assert (kb.result(asked), kb.queue()["total"]) == ({"still_held": False}, 0)
    assert kb.base.search(INVOICE)[0] == 101
    assert kb.base.column("SELECT chave FROM servico.chave_retida") == []


def test_a_held_open_ticket_is_released_while_its_text_stays_the_same(kb, blind_cleaner):
    suspect_open(kb.base)
    kb.base.catch_up(until="pronto/sugestao")
    (held,) = kb.queue()["tickets"]
    assert (held["key"], held["state"], held["suspicions"][0]["place"]) == ("SUP-201", "open", "Título")
    kb.decide(201, "release")
    (logged,) = kb.call("dpo", "GET", "/privacy/log?ticket=sup-201").json()["entries"]
    assert logged["tickets"] == [{"ticket": 201, "key": "SUP-201"}]
    carry_out(kb.base.database)
    assert read_status(kb.base.database)["open_tickets"]["held"] == 0
    for _ in range(2):
        kb.base.catch_up(until="pronto/sugestao")
        assert 201 in kb.base.column(SERVED)
        suspect_open(kb.base)
    kb.base.read(HISTORY, allow_removals=True)
    assert kb.base.column("SELECT chamado FROM controle.suspeita") == []


def test_erasing_gives_a_listed_receipt_and_leaves_nothing_else(kb):
    asked = []
    for name in (101, 201):
        kb.report(name)
        asked.append(kb.decide(name, "erasure"))
    kb.report(102, "joana")
    kb.base.rows("INSERT INTO controle.suspeita VALUES (201, 'chave', 0, 'plate', 'AAA-999', 0)")
    assert carry_out(kb.base.database)["requests_done"] == 2
    receipts = list(map(kb.result, asked))
    assert [(each["outcome"], each["left"]) for each in receipts] == [("erased", [])] * 2
    assert {each["receipt"] for each in receipts} == set(
        kb.base.column("SELECT recibo FROM controle.apagamento")
    )
    # Only its receipt still names a ticket, and not by a key that the audit suspects.
    assert [each["ticket_names"] for each in receipts] == [{"101": "SUP-101"}, {}]
    assert re.findall(f"SUP-[12]01|{FIX}", kb.base.dump()) == ["SUP-101"]
    past = kb.call("dpo", "GET", "/privacy/requests").json()["requests"]
    assert [(each["id"], each["kind"], each["by"]) for each in reversed(past)] == [
        (each.json()["id"], "erasure", "dpo") for each in asked
    ]
    (logged,) = kb.call("dpo", "GET", "/privacy/log?ticket=101&action=erasure.run").json()["entries"]
    assert logged["detail"] == f"Recibo {receipts[0]['receipt']}"
    assert kb.report(101).status_code == 404

    kb.base.rows("UPDATE servico.relato SET por = 'Iolanda Vilhena'")
    forget(kb.base.database, Subject(names=("Iolanda Vilhena",)), act=True)
    assert [each["reports"][0]["by"][:8] for each in kb.queue()["tickets"]] == ["apagada-"]


def test_a_report_on_the_demo_holds_no_ticket_of_the_real_history(kb):
    kb.report(101)
    kb.base.rows("UPDATE controle.base SET fonte = 'demo:'")
    kb.base.read(HISTORY)
    assert (
        kb.base.column("SELECT chamado FROM servico.relato UNION SELECT chamado FROM servico.chave_retida")
        == []
    )


def test_a_customers_login_cannot_ask_what_is_reported(prepared):
    with prepared.database.connect_as_customer("acme") as customer, pytest.raises(InsufficientPrivilege):
        customer.execute("SELECT servico.por_retirar()")


@pytest.mark.integration
def test_a_report_outlasts_a_restore_even_of_a_lost_database(kb, base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backup")
    dump.backup(kb.base.database, folder / "before.kbbackup")
    kb.report(101)
    kb.report(201)
    base.configure(home=shutil.copytree(kb.base.settings.home, folder / "home"))
    for restored, by in ((base, None), (kb.base, "maria")):
        restoring.restore(restored.database, folder / "before.kbbackup", replace=True)
        assert not {101, 201} & set(restored.column(SERVED))
        restored.catch_up()
        assert set(restored.column(SERVED)) == {102, 103, 104, 105, 106, 107}
        assert restored.column("SELECT por FROM servico.relato") == [by, by]


def test_every_detector_is_explained_to_the_officer():
    assert {detector for detector, _ in LEAKS} == set(WORDS["detectors"])
