"""Articles: what is stored, who finds them, and how they leave."""

import base64
import json
from contextlib import contextmanager

import pytest

from kb_assets.conversation import offers
from kb_assets.db.backup import dump
from kb_assets.db.roles import Role
from kb_assets.pipeline import withdrawal
from kb_assets.pipeline.pronto import suggestions
from kb_assets.privacy import restoring
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.searcher import open_searcher
from kb_assets.serving.lead.articles import for_an_assistant
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import Customer, labels
from kb_assets_tests.models import fake_api
from kb_assets_tests.models.test_api import use
from kb_assets_tests.privacy.people import HER, traces
from kb_assets_tests.support import CPF, HISTORY, OFF_TOPIC, PASSWORD, ticket
from kb_assets_tests.web.serving import app_of, bearer

SCALE = "Balança do caixa não pesa"
STEPS = "## Passos\n\n1. Desligue a balança.\n2. Troque o cabo serial.\n   - Use a porta COM1.\n\nPronto."
ASKED = "a balança do caixa não pesa mais nada"
INVOICE = "a SEFAZ acusa duplicidade ao transmitir a nota fiscal"
ILL = "O funcionário tem diagnóstico de HIV e a balança do caixa não pesa."


class Desk:
    def __init__(self, base, app):
        self.base, self.app = base, app
        self.keys = {name: bearer(base, name, name) for name in ("acme", "bravo")}
        self.keys |= {"agent": bearer(base, "maria"), "lead": bearer(base, "joana", is_lead=True)}

    def call(self, method, path, who="lead", **body):
        headers = {**self.keys[who], "Content-Type": "application/json"}
        return self.app.request(method, f"/v1/{path}", headers=headers, content=json.dumps(body))

    def write(self, title=SCALE, text=STEPS, **more):
        return self.call("POST", "articles", title=title, text=text, **more).raise_for_status().json()["id"]

    def share(self, article, audience="all", clients=()):
        return self.call("PUT", f"articles/{article}/audience", audience=audience, clients=clients)

    def read(self, article, who="lead"):
        return self.call("GET", f"articles/{article}", who).json()

    def found(self, text=ASKED, who="agent"):
        return [each["id"] for each in self.call("POST", "suggestions", who, text=text).json()["articles"]]

    def imports(self, rows, name="faq.csv", **more):
        content = base64.b64encode("\n".join(["Título;Texto", *rows]).encode()).decode()
        return self.call("POST", "articles/import", name=name, content=content, **more).json()

    def results(self, *rows, **more):
        return [each["code"] or each["result"] for each in self.imports(rows, **more)["articles"]]


@contextmanager
def desk_on(base):
    with app_of(base) as app:
        yield Desk(base, app)


@pytest.fixture(scope="module")
def _shared(server, loaded, tmp_path_factory):
    with server.copy_of(loaded, tmp_path_factory.mktemp("articles")) as base, desk_on(base) as desk:
        yield desk


@pytest.fixture
def desk(_shared):
    _shared.base.rows("DELETE FROM servico.artigo; DELETE FROM servico.registro")
    return _shared


@pytest.fixture
def own(history):
    with desk_on(history) as desk:
        yield desk


def test_an_article_is_cleaned_keeps_its_steps_and_answers_the_next_question(desk):
    article = desk.write(text=f"{STEPS}\nFale com Zuleide Paranhos Tavora, CPF {CPF}.\nsenha: {PASSWORD}")
    answer = desk.call("POST", "suggestions", "agent", text=ASKED).json()
    (shown,) = answer["articles"]
    assert shown["text"] == f"{STEPS}\nFale com [CLIENTE], CPF [CPF].\nsenha: [SEGREDO]"
    assert (shown["id"], answer["suggestions"], answer["nothing_similar"]) == (article, [], True)
    recorded = "SELECT artigos::text[] FROM servico.pergunta WHERE id = %s"
    assert desk.base.column(recorded, [answer["question_id"]]) == [[article]]
    assert desk.found(OFF_TOPIC) == desk.found(INVOICE) == desk.found("obrigado") == []


def test_a_code_deep_in_a_long_article_finds_it(desk):
    article = desk.write(
        text="\n".join(f"{n}. Confira o ajuste da etapa." for n in range(1, 99)) + "\nFalha XK4471."
    )
    assert desk.found("falha XK4471") == [article]


def test_an_edit_and_a_deletion_hold_from_the_next_request_and_are_logged(desk):
    article = desk.write()
    desk.call("PUT", f"articles/{article}", title="Catraca não lê o crachá", text="Limpe o leitor.")
    assert (desk.found(), desk.found("a catraca não lê o crachá")) == ([], [article])
    assert [each["id"] for each in desk.call("GET", "articles?q=LEITOR cracha", "agent").json()] == [article]
    assert desk.call("GET", "articles?q=balança", "agent").json() == []
    assert desk.call("DELETE", f"articles/{article}").status_code == 204
    assert desk.found("a catraca não lê o crachá") == []
    assert desk.base.rows(
        "SELECT por, acao, assunto FROM servico.registro WHERE por = 'joana' ORDER BY id"
    ) == [("joana", f"article.{verb}", article) for verb in ("create", "edit", "delete")]


@pytest.mark.parametrize(
    ("fields", "status", "code"),
    [
        ({"title": " \0"}, 422, "no_title"),
        ({"text": "zu@acme.example"}, 422, "no_text"),
        ({"text": "\ud800"}, 422, "no_text"),
        ({"title": "a" * 201}, 413, "title_too_long"),
        ({"text": "a" * 50_001}, 413, "article_too_long"),
        ({"text": 7}, 422, "invalid_request"),
        ({"ticket": 108}, 404, "not_found"),
    ],
)
def test_a_bad_article_is_refused_by_its_cause(desk, fields, status, code):
    refusal = desk.call("POST", "articles", **{"title": SCALE, "text": STEPS, **fields})
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (status, code)


def test_a_case_gives_a_draft_and_its_article_comes_with_it_whatever_its_words(desk):
    draft = desk.call("GET", "tickets/101/article-draft").json()
    assert draft["title"] == "Nota fiscal rejeitada por duplicidade"
    assert draft["text"].startswith("## Problema\n\nA SEFAZ devolve a rejeição 539")
    assert draft["text"].endswith("## Solução\n\nConsulte a chave no monitor e baixe o XML autorizado.")
    article = desk.write(ticket=101)
    assert desk.found(INVOICE) == [article]
    assert desk.call("GET", f"articles/{article}").json()["key"] == "SUP-101"


def test_a_customers_login_sees_an_article_only_once_it_is_shared_and_never_its_origin(desk):
    def seers():
        return [name for name in ("acme", "bravo") if desk.found(who=name)]

    article = desk.write(ticket=101)
    assert (seers(), desk.read(article, "acme")["error"]["code"]) == ([], "not_found")
    assert desk.share(article, "some", ["ninguém"]).json()["error"]["code"] == "no_such_customer"
    assert desk.share(article, "some").json()["error"]["code"] == "bad_audience"
    desk.share(article, "some", ["bravo"])
    assert (seers(), set(desk.read(article, "bravo"))) == (["bravo"], {"id", "title", "text", "updated_at"})
    closest = "SELECT lugar_do_caso FROM pronto.buscar_artigos(pronto.termos('', '', 'balança'), NULL, NULL, '{101}')"
    for name, rows in (("acme", 0), ("bravo", 1)):
        with desk.base.database.connect_as_customer(name) as login:
            assert len(login.all(str, "SELECT titulo FROM pronto.artigo")) == rows
            assert login.all(int, closest) == [None] * rows
    desk.share(article)
    assert seers() == ["acme", "bravo"]
    desk.share(article, "staff")
    assert seers() == []


def test_sensitive_content_stays_with_staff_and_reaches_no_assistant(desk):
    article, harmless = desk.write(), desk.write(text="Troque a balança.")
    desk.share(article)
    desk.call("PUT", f"articles/{article}", title=SCALE, text=ILL)
    assert (set(desk.found()), desk.found(who="acme")) == ({article, harmless}, [])
    assert desk.share(article).json()["error"]["code"] == "article_sensitive"
    with open_searcher(desk.base.database) as searcher:
        leaving = for_an_assistant(searcher, desk.base.suggest(ASKED).articles)
    assert [str(each.id) for each in leaving] == [harmless]
    reworded = desk.call("PUT", f"articles/{article}", title=SCALE, text=STEPS).json()
    assert (reworded["sensitive"], reworded["audience"]) == (False, "staff")


def test_an_open_tickets_answer_has_todays_articles_and_no_stored_answer_or_event_has_any(desk):
    def shown():
        return [each["id"] for each in desk.call("GET", "tickets/107/suggestions").json()["articles"]]

    article = desk.write("Inventário trava no almoxarifado", "Feche a contagem anterior.")
    assert shown() == [article]
    assert "articles" not in suggestions._event(desk.base.database, "107").body([True] * 5)
    desk.base.rows("UPDATE controle.aberto SET sugerido_em = NULL")
    desk.base.catch_up()
    assert set(desk.base.column("SELECT resposta::text LIKE '%contagem%' FROM pronto.sugestao")) == {False}
    desk.call("DELETE", f"articles/{article}")
    assert shown() == []


def test_the_chat_offers_a_shared_article_until_it_is_taken_back(desk):
    offers.set_suggestions(desk.base.database, "acme", True)
    desk.share(article := desk.write())
    with channel_of(desk.base) as channel:
        customer = Customer(channel)
        offer = customer.says(ASKED)
        assert f"1. {SCALE}\nPassos\n1. Desligue a balança." in offer.reply
        desk.share(article, "staff")
        assert "Desligue" not in channel.transcript("acme", customer.name).model_dump_json()
        assert "Nenhum chamado foi aberto" in customer.clicks(labels(offer)[0]).reply


def test_importing_again_changes_only_what_the_file_changed_and_keeps_a_leads_edit(desk):
    rows = [
        f"{SCALE};Troque o cabo.",
        "Catraca;Limpe o leitor.",
        "Catraca;Outro texto.",
        ";Sem título",
        "Vazio;",
    ]
    assert desk.results(*rows) == ["created", "created", "repeated_title", "no_title", "no_text"]
    assert desk.results(*rows[:2], name="cópia.csv") == ["unchanged", "unchanged"]
    (article,) = desk.found()
    desk.call("PUT", f"articles/{article}", title=SCALE, text=STEPS)
    assert desk.results(rows[0], rows[2], name="FAQ (1).csv") == ["unchanged", "updated"]
    assert desk.results(f"{SCALE};Troque a fonte.") == ["edited_here"]
    assert sorted(desk.base.column("SELECT texto FROM servico.artigo")) == [STEPS, "Outro texto."]


def test_a_long_spreadsheet_is_imported_a_page_at_a_time(desk):
    rows = [f"Rotina {n};Execute a rotina." for n in range(27)]
    first = desk.imports(rows)
    last = desk.imports(rows, offset=first["next_offset"])
    assert (first["total"], last["next_offset"], [each["place"] for each in last["articles"]]) == (
        27,
        None,
        ["27", "28"],
    )
    assert desk.base.column("SELECT count(*) FROM servico.artigo") == [27]


def test_the_command_imports_a_folder_and_names_each_refusal(desk, tmp_path):
    (tmp_path / "a.md").write_text(f"# {SCALE}\n\n{STEPS}", encoding="utf-8")
    (tmp_path / "b.csv").write_text("x,y\n")
    done = desk.base.kb_here("articles", "import", tmp_path, "--json")
    outcomes = [(each["result"], each["code"]) for each in json.loads(done.stdout)["articles"]]
    assert (done.returncode, outcomes) == (1, [("created", None), ("refused", "no_header")])
    assert [each.text for each in desk.base.suggest(ASKED).articles] == [STEPS]


def test_an_article_follows_its_ticket(own):
    articles = {number: own.write(ticket=number) for number in (101, 102, 103, 104, 105)}
    for article in articles.values():
        own.share(article)
    with own.base.database.connect(Role.JOB) as job:
        withdrawal.withdraw(job, [104])  # As for a ticket that is to be cleaned again.
        job.execute("UPDATE controle.chamado SET etapa = 'extraido' WHERE id = 104")
        job.execute("UPDATE pronto.fio SET sensivel = true WHERE chamado = 105")
    hidden = own.read(articles[104])
    assert (hidden["state"], hidden["title"], hidden["text"]) == ("ticket_out", "", "")
    assert ["error" in own.read(articles[n], who) for n in (104, 105) for who in ("agent", "acme")] == [
        True,
        True,
        False,
        True,
    ]

    changes = {101: {"confidential": True}, 102: {"status": "open"}, 103: {"messages": []}}
    own.base.write_rules('[[remove]]\nwords = ["serial"]\n')
    own.base.load([{**each, **changes.get(each["id"], {})} for each in HISTORY])
    listed = {
        each["ticket"]: (each["state"], each["audience"]) for each in own.call("GET", "articles").json()
    }
    assert listed == {
        102: ("ticket_out", "staff"),
        103: ("published", "staff"),
        104: ("published", "all"),
        105: ("published", "all"),
    }
    assert own.read(articles[104], "acme")["text"] == STEPS.replace("serial", "[REMOVIDO]")


def test_the_pipeline_masks_a_new_name_and_holds_what_it_still_suspects(own):
    named, leaky = own.write(text="o holerite de xandoquina quagliotei não abre"), own.write()
    own.base.catch_up()
    own.base.load(
        [*HISTORY, ticket(109, status="open", author={"name": "Xandoquina Quagliotei", "role": "client"})]
    )
    assert own.read(named)["text"] == "o holerite de [CLIENTE] não abre"

    own.base.rows("UPDATE servico.artigo SET texto = %s, regras = NULL WHERE id = %s", [f"Use {CPF}", leaky])
    with pytest.MonkeyPatch.context() as patch:  # As if the cleaner had missed it.
        patch.setattr("kb_assets.cleaning.written.mask_fields", lambda _, texts: [t for _, t in texts])
        own.base.catch_up()
    assert (own.found(), own.read(leaky)["state"], "error" in own.read(leaky, "agent")) == (
        [named],
        "held",
        True,
    )
    own.call("PUT", f"articles/{leaky}", title=SCALE, text=STEPS)
    assert leaky in own.found()


def test_erasure_rewrites_an_article_that_names_the_person_and_deletes_an_erased_tickets(own):
    named, written = own.write(text="o holerite de xandoquina quagliotei não abre"), own.write(ticket=103)
    database = own.base.database
    assert requests.access(database, HER)["articles"] == [named]
    assert requests.access(database, Subject(), tickets=["103"])["articles"] == [written]
    receipt = requests.forget(database, HER, ["103"], act=True)
    assert (receipt["outcome"], receipt["counts"]["articles"], traces(own.base)) == ("erased", 2, set())
    assert own.base.column("SELECT id::text FROM servico.artigo") == [named]


def test_a_restore_keeps_the_articles_and_shows_nobody_more_than_before(history, tmp_path):
    with desk_on(history) as desk:
        kept, narrowed, deleted = (desk.write() for _ in range(3))
        for article in (kept, narrowed, deleted):
            desk.share(article)
        dump.backup(history.database, file := tmp_path / "then.kbbackup")
        desk.call("PUT", f"articles/{narrowed}", title=SCALE, text="Troque a balança.")
        desk.share(narrowed, "some", ["bravo"])
        desk.call("DELETE", f"articles/{deleted}")
        newer = desk.write()
    restoring.restore(history.database, file, replace=True)
    with app_of(history) as desk.app:
        assert (set(desk.found()), desk.found(who="acme")) == ({kept, narrowed, newer}, [kept])
        assert (desk.read(narrowed, "bravo")["text"], desk.read(deleted)["state"]) == (
            "Troque a balança.",
            "restored",
        )


def test_only_the_pipeline_sends_an_article_to_an_api_and_never_a_sensitive_one(base):
    with fake_api.serving() as api:
        base.configure(api_url=api.url, api_key=fake_api.KEY)
        base.database.create()
        use(base)
        base.load(HISTORY[:3])
        with desk_on(base) as desk:
            article, _ = desk.write(ticket=101), desk.write(text=ILL)
            assert not [text for inputs in api.received for text in inputs if "balança" in text]
            base.catch_up()
            (sent,) = [text for inputs in api.received for text in inputs if "balança" in text]
            assert sent.startswith(f"{SCALE}\n## Passos")
            assert base.column(
                "SELECT artigo::text FROM servico.vetor_do_artigo WHERE vetor IS NOT NULL"
            ) == [article]
            assert (article in desk.found(), base.plan()) == (True, [])
