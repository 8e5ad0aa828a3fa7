"""A lead corrects a case's solution, and the correction is what everyone is given."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from kb_assets.conversation import offers
from kb_assets.db.backup import dump
from kb_assets.db.roles import Role
from kb_assets.pipeline.notes import state
from kb_assets.pipeline.pronto import cards, published, suggestions
from kb_assets.pipeline.step import Task
from kb_assets.privacy import restoring, retention
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.material import served_cases
from kb_assets.search.shown import suggestions as shown
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import Customer
from kb_assets_tests.helpdesks import INVOICE, SLIP, Following
from kb_assets_tests.models import fake_chat
from kb_assets_tests.models.scripts import CARD
from kb_assets_tests.outbound.fake_webhook import receiving
from kb_assets_tests.sources.api.jira_stand_in import JiraStandIn
from kb_assets_tests.support import CPF, PASSWORD, said, ticket
from kb_assets_tests.web.serving import app_of, bearer

WRONG = "Troque o cabo serial da balança e reinicie o caixa."
OTHER = "Atualize o firmware da balança pelo utilitário do fabricante."
RIGHT = "Ajuste a paridade da porta no painel zircônio e reinicie o caixa."
PROBLEM = "A balança do caixa trava e não pesa"
SCALE = ticket(
    1, "Balança não pesa", "A balança do caixa trava.", messages=[said(OTHER), said(WRONG, solution=True)]
)
UNSOLVED = ticket(2, "Catraca parada", "A catraca da portaria não lê o crachá.")
TWINS = [ticket(number, *SLIP[:2], messages=[said(SLIP[2])]) for number in (3, 4)]
OTHERS = [UNSOLVED, *TWINS, ticket(9, "Balança travada", PROBLEM, status="open")]
TICKETS = [SCALE, *OTHERS]


class Desk:
    def __init__(self, base, app):
        self.base, self.app = base, app
        self.lead = bearer(base, "Genoveva Quaresma", is_lead=True)

    def call(self, method, path, who=None, **body):
        return self.app.request(method, f"/v1/{path}", json=body or None, headers=who or self.lead)

    def put(self, number=1, **body):
        return self.call("PUT", f"tickets/{number}/solution", **body)

    def case(self, number=1, who=None):
        return self.call("GET", f"tickets/{number}", who).json()

    def found(self, text=PROBLEM, who=None):
        return self.call("POST", "suggestions", who, text=text).json()["suggestions"]

    def versions(self, field="text"):
        return [each[field] for each in self.call("GET", "tickets/1/solution/versions").json()]

    def flags(self):
        return {each["ticket"]: each["flag"] for each in self.call("GET", "flagged-solutions").json()}

    def load(self, **fields):
        """Publishes the history with those changes to the scale's ticket."""
        self.base.load([{**SCALE, **fields}, *OTHERS], until="vetor/modelo")
        self.base.catch_up(until="vetor/trecho")


@contextmanager
def desk_on(base):
    with app_of(base) as app:
        yield Desk(base, app)


def code_of(response):
    return response.status_code, response.json()["error"]["code"]


def marks(case):
    return [(each["is_solution"], each["superseded"]) for each in case["messages"]]


@pytest.fixture(scope="module")
def first(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("corrections")) as base:
        base.load(TICKETS)
        yield base


@pytest.fixture
def kb(server, first, tmp_path):
    with server.copy_of(first, tmp_path) as base, desk_on(base) as desk:
        yield desk


def test_search_the_chat_and_the_note_give_the_edit_at_once_after_a_reload_and_after_new_rules(base, pauses):
    def everywhere():
        drafted = {each["ticket"]: each["cases"] for each in state.preview(base.database, 10)}
        with channel_of(base) as channel:
            offered = Customer(channel).says(INVOICE[3]).reply
        stored = kb.call("GET", f"tickets/{waiting}/suggestions").json()["suggestions"]
        shown = [base.suggest(INVOICE[3]).suggestions[0].solution, stored[0]["solution"]]
        assert (RIGHT in offered, "XML" in offered) == (True, False)
        return {*shown, drafted[waiting][0]["solution"]}

    with JiraStandIn().serving() as jira:
        following = Following(base, jira)
        case, waiting = following.solved(INVOICE), following.arrives(INVOICE)
        following.solved(SLIP)
        following.read()
        base.catch_up(until="pronto/sugestao")
        state.turn_on(base.database)
        base.rows("UPDATE servico.escrita SET desde = now() - interval '1 hour'")
        base.catch_up()
        base.database.connect_as_customer("acme").close()
        offers.set_suggestions(base.database, "acme", True)
        assert INVOICE[2] in str(jira.notes(waiting))
        with desk_on(base) as kb:
            assert kb.put(case, text=RIGHT).json()["solution"] == RIGHT
            following.deliver()
            assert (jira.notes(waiting), everywhere()) == ([], {RIGHT})

            later = following.arrives(INVOICE)
            following.follow(changes_only=False)
            assert everywhere() == {RIGHT}

            base.write_rules('[[remove]]\nwords = ["carteira"]\n')
            following.follow()
            assert base.column("SELECT DISTINCT regras FROM controle.chamado WHERE servido") == [2]
            assert (everywhere(), kb.flags()) == ({RIGHT}, {})
            (note,) = map(str, jira.notes(later))
            assert (RIGHT in note, "XML" in note) == (True, False)


def test_an_edit_is_cleaned_searchable_and_shown_without_the_old_answer_or_its_author(kb):
    customer = bearer(kb.base, "portal", "acme")
    saved = kb.put(text=f"{RIGHT}\0 CPF {CPF}, senha: {PASSWORD}").json()
    assert saved["solution"] == f"{RIGHT} CPF [CPF], senha: [SEGREDO]"
    assert (saved["revision"], marks(saved)) == ("written", [(False, False), (False, True)])
    assert kb.case(who=customer) == saved
    assert "Genoveva" not in str(saved)
    (found,) = kb.found(f"{PROBLEM} cabo serial", customer)
    assert (found["solution"], found["excerpt"]) == (saved["solution"], SCALE["description"])
    assert kb.base.search("zircônio", ranking="bm25") == [1]
    with kb.base.database.connect(Role.READER) as reader:
        assert "serial" not in str(served_cases(reader, [1]))
    assert [word for word in (CPF, PASSWORD) if word in kb.base.dump()] == []


def test_versions_are_listed_restored_and_dropped_and_the_case_is_then_as_it_was(kb):
    served = "SELECT f::text || k::text FROM pronto.fio f JOIN pronto.caso k USING (chamado) ORDER BY chamado"
    before = kb.base.column(served)
    assert [kb.put(text=RIGHT).json()["solution_version"] for _ in range(2)] == [1, 1]
    chosen = kb.put(message=0, thread_version=kb.case()["thread_version"]).json()
    assert (chosen["solution"], marks(chosen)) == (OTHER, [(True, False), (False, True)])
    assert kb.put(restore=1).json()["solution"] == RIGHT
    assert kb.call("DELETE", "tickets/1/solution").json()["solution"] == WRONG
    assert kb.versions() == [None, RIGHT, OTHER, RIGHT]
    assert kb.base.column(served) == before
    assert kb.base.column("SELECT acao FROM servico.registro WHERE acao ~ '^solution' ORDER BY id") == [
        f"solution.{verb}" for verb in ("edit", "choose", "edit", "revert", "history")
    ]


def test_what_cannot_be_saved_is_refused_with_its_cause_and_changes_nothing(kb):
    kb.put(text=RIGHT)
    refusals = [
        ({"text": OTHER, "expected_version": 0}, 409, "solution_changed"),
        ({"message": 0, "thread_version": "another"}, 409, "thread_changed"),
        ({"text": "O operador tem diagnóstico de HIV, troque o turno."}, 422, "text_sensitive"),
        *(({"text": text}, 422, "empty_solution") for text in ("", " \n\0", CPF)),
        *(({"message": place}, 422, "invalid_request") for place in (2, -1, True)),
        *(({"text": text}, 422, "invalid_request") for text in (None, 7, "a" * 20_001)),
        ({"text": OTHER, "message": 0}, 422, "invalid_request"),
        ({"restore": 5}, 404, "not_found"),
        ({"number": 9, "text": OTHER}, 404, "not_found"),
    ]
    assert [(body, *code_of(kb.put(**body))) for body, *_ in refusals] == refusals
    assert code_of(kb.call("DELETE", "tickets/1/solution?expected_version=0")) == (409, "solution_changed")
    headers = {**kb.lead, "Content-Type": "application/json"}
    broken = kb.app.put("/v1/tickets/1/solution", content=rb'{"text": "a \ud800"}', headers=headers)
    assert code_of(broken) == (422, "invalid_request")
    assert kb.versions() == [RIGHT]


def test_an_unsolved_case_gains_a_solution_and_a_corrected_twin_leads_or_leaves_its_fold(kb, monkeypatch):
    kb.put(2, text="Limpe o leitor.")
    assert kb.found("A catraca da portaria não lê o crachá")[0]["solution"] == "Limpe o leitor."
    (twin,) = kb.found(SLIP[3])[0]["duplicates"]
    kb.put(twin, text=SLIP[2].replace("de novo", "amanhã"))
    assert [(each["ticket"], each["duplicates"]) for each in kb.found(SLIP[3])] == [(twin, [7 - twin])]
    kb.put(twin, text=RIGHT)
    assert {each["solution"] for each in kb.found(SLIP[3])} == {RIGHT, SLIP[2]}

    def with_only_the_other_twin_passing(*asked):
        ranked, confidence = rated(*asked)
        return {n: each._replace(passes=n == 7 - twin) for n, each in ranked.items()}, confidence

    rated = shown._rated
    monkeypatch.setattr(shown, "_rated", with_only_the_other_twin_passing)
    kb.put(1, text="Troque a fonte.")
    assert {each["solution"] for each in kb.found(SLIP[3])} == {RIGHT, SLIP[2]}


def test_only_a_change_in_what_the_source_shows_flags_the_edit_until_it_is_confirmed(kb):
    kb.put(text=RIGHT)
    noted = [*SCALE["messages"], said("Conferir o estoque de cabos.", internal=True)]
    kb.base.write_rules('[[remove]]\nwords = ["firmware"]\n')
    kb.load()
    kb.load(messages=noted)
    assert kb.flags() == {}
    kb.load(messages=[said("Era a fonte de energia, já trocada.", solution=True)])
    assert (kb.flags(), kb.case()["solution"]) == ({1: "source_changed"}, RIGHT)
    assert kb.call("POST", "tickets/1/solution/confirmation").json()["solution"] == RIGHT
    assert kb.flags() == {}
    assert kb.call("DELETE", "tickets/1/solution").json()["solution"].startswith("Era a fonte")


def test_a_chosen_message_is_followed_through_new_rules_and_goes_when_it_is_made_internal(kb):
    kb.put(message=0)
    kb.base.write_rules('[[remove]]\nwords = ["firmware"]\n')
    kb.load()
    assert (kb.case()["solution"], kb.flags()) == (OTHER.replace("firmware", "[REMOVIDO]"), {})
    kb.load(messages=[said("Qual é o modelo da balança do caixa?"), *SCALE["messages"]])
    assert [solves for solves, _ in marks(kb.case())] == [False, True, False]
    kb.load(messages=[said(OTHER, internal=True), said(WRONG, solution=True)])
    case = kb.case()
    assert (case["solution"], case["revision"], marks(case)) == (None, "held", [(False, True)])
    assert (kb.flags(), kb.versions()) == ({1: "message_gone"}, [None])
    assert code_of(kb.call("POST", "tickets/1/solution/confirmation")) == (409, "version_gone")


def test_every_version_is_cleaned_again_by_new_names_and_new_rules(kb):
    kb.put(text="Peça a xandoquina quagliotei que ajuste a paridade.")
    kb.put(text=RIGHT)
    kb.base.load(
        [*TICKETS, ticket(5, author={"name": "Xandoquina Quagliotei", "role": "client"})], "bruto/chamado"
    )
    assert kb.versions() == [RIGHT, "Peça a [CLIENTE] que ajuste a paridade."]
    kb.base.write_rules('[[remove]]\nwords = ["zircônio"]\n')
    kb.base.catch_up(until="pronto/aberto")
    assert kb.case()["solution"] == RIGHT.replace("zircônio", "[REMOVIDO]")
    assert "zirc" not in kb.base.dump()


@pytest.mark.parametrize(
    ("missed", "flag"),
    [("Fale com kx4471b antes.", "suspect"), ("O operador tem diagnóstico de HIV.", "sensitive")],
)
def test_an_edit_that_the_pipeline_doubts_is_held_and_the_old_answer_does_not_return(
    kb, monkeypatch, missed, flag
):
    kb.put(text=RIGHT)
    kb.base.rows("UPDATE servico.correcao SET texto = %s", [f"{RIGHT} {missed}"])
    kb.base.rows("INSERT INTO bruto.pessoa (login) VALUES ('kx4471b')")
    monkeypatch.setattr(
        "kb_assets.pipeline.limpo.masking.directory", lambda job: []
    )  # The cleaner misses it.
    kb.base.catch_up(until="vetor/trecho")
    (found,) = kb.found(who=bearer(kb.base, "portal", "acme"))
    assert (found["solution"], found["revision"], kb.flags()) == (None, "held", {1: flag})
    assert "kx4471b" not in kb.versions()[0]
    confirmed = kb.call("POST", "tickets/1/solution/confirmation").json()
    assert confirmed.get("solution") == (f"{RIGHT} Fale com [REMOVIDO] antes." if flag == "suspect" else None)


def test_erasure_reaches_every_version_and_the_name_of_its_author(kb):
    person = Subject(names=("xandoquina quagliotei", "Genoveva Quaresma"))
    for verb in ("ajuste", "confira"):
        kb.put(text=f"Peça a xandoquina quagliotei que {verb} a paridade.")
    kb.base.rows("DELETE FROM servico.registro")
    assert requests.access(kb.base.database, person)["visible_after_cleaning"] == [1]
    receipt = requests.forget(kb.base.database, person, act=True)
    assert (receipt["outcome"], receipt["counts"]["texts"]) == ("erased", 2)
    assert [word for word in ("quagliot", "Quaresma") if word in kb.base.dump()] == []
    kb.base.catch_up(until="vetor/modelo")
    assert (kb.case()["solution"], kb.flags()) == ("Peça a [PESSOA] que confira a paridade.", {})


@pytest.mark.parametrize("how", ["made confidential", "erased"])
def test_edits_leave_with_their_ticket(kb, how):
    kb.put(text=RIGHT)
    if how == "erased":
        requests.forget(kb.base.database, Subject(), ["1"], act=True)
    else:
        kb.base.read([{**SCALE, "confidential": True}, *OTHERS])
    assert "zirc" not in kb.base.dump()


@pytest.mark.integration
def test_a_restore_keeps_the_edits_made_before_and_since_the_backup(kb, tmp_path):
    kb.put(text=RIGHT)
    dump.backup(kb.base.database, tmp_path / "then.kbbackup")
    kb.put(2, text="Limpe o leitor.")
    kb.put(message=0)
    restoring.restore(kb.base.database, tmp_path / "then.kbbackup", replace=True)
    assert kb.base.column("SELECT solucao FROM pronto.caso WHERE chamado < 3 ORDER BY chamado") == [
        OTHER,
        "Limpe o leitor.",
    ]
    assert kb.base.column("SELECT texto FROM servico.correcao WHERE chamado = 1 ORDER BY versao") == [
        RIGHT,
        OTHER,
    ]


def test_retention_takes_replaced_versions_and_never_the_one_in_force(kb):
    kb.put(text=OTHER)
    kb.put(text=RIGHT)
    kb.base.rows("UPDATE servico.correcao SET feita_em = feita_em - interval '40 days'")
    kb.base.configure(log_days=30)
    retention.expire(kb.base.database)
    assert kb.versions() == [RIGHT]


@pytest.mark.integration
def test_an_edit_made_while_its_case_is_published_or_an_answer_is_stored_is_not_overwritten(kb, monkeypatch):
    def edit_before(module, name, text):
        def interrupted(*arguments, **options):
            assert ThreadPoolExecutor(1).submit(kb.put, text=text).result().status_code == 200
            monkeypatch.setattr(module, name, real)
            return real(*arguments, **options)

        real = getattr(module, name)
        monkeypatch.setattr(module, name, interrupted)

    edit_before(published, "copy_rows", OTHER)
    kb.base.rows("UPDATE controle.chamado SET etapa = 'auditado' WHERE id = 1")
    kb.base.catch_up(until="pronto/correcao")
    assert kb.case()["solution"] == OTHER
    edit_before(suggestions, "_save", RIGHT)
    kb.base.catch_up()
    assert kb.call("GET", "tickets/9/suggestions").json()["suggestions"][0]["solution"] == RIGHT


@pytest.mark.integration
def test_a_card_goes_with_the_edit_even_one_that_was_being_written(kb, monkeypatch):
    def edits_meanwhile(writer, parts):
        kb.put(text=OTHER)
        return real(writer, parts)

    real = cards._Writer._ask
    with fake_chat.serving(kb.base, "card") as chat:
        chat.otherwise = CARD
        kb.base.catch_up()
        assert kb.case()["card"]["fix"] == CARD["fix"]
        assert kb.put(text=RIGHT).json()["card"] is None
        monkeypatch.setattr(cards._Writer, "_ask", edits_meanwhile)
        kb.base.run(Task("pronto/cartao", None, 1))
    assert (kb.case()["solution"], kb.case()["card"]) == (OTHER, None)


@pytest.mark.integration
def test_the_webhook_hears_of_the_edit(kb):
    with receiving(kb.base) as receiver:
        kb.base.rows("UPDATE controle.aberto SET sugerido_em = NULL")
        kb.base.catch_up()
        kb.put(text=RIGHT)
        kb.base.catch_up()
    assert [event["data"]["suggestions"][0]["solution"] for event in receiver.received] == [WRONG, RIGHT]
