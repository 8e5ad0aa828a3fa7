"""Staff who are limited to acme get nothing of zorbax, from any route or from plain SQL."""

import base64
import json
import re
import uuid
from hashlib import md5
from types import SimpleNamespace

import pytest
from psycopg.errors import InsufficientPrivilege

from kb_assets.db.limits import set_limit
from kb_assets.db.roles import Role
from kb_assets.search.question import Question
from kb_assets.search.rankings import RANKINGS
from kb_assets.serving import groups
from kb_assets.serving.keys import Caller
from kb_assets.web.access import Searchers, Staff, keyed_router
from kb_assets_tests.db.test_roles import RELATIONS, allowed
from kb_assets_tests.models import fake_chat
from kb_assets_tests.support import on, said, ticket
from kb_assets_tests.web.serving import app_of, bearer, signed_in

# The other customer's name, keys and word, and the ids of its tickets and of the one that has no customer.
MARK = re.compile(r"zorbax|zbx-|quirguiz|(?<![\w.-])770\d(?![\w-])", re.IGNORECASE)
PROBLEM = "A balança do caixa trava e não envia o peso das frutas."
FIX = "Troque o cabo serial da balança e escolha a porta COM3."
GAP = "O drone perde a telemetria ao sobrevoar a lavoura"
THEIR_PERSON = {"name": "Xandoquina Quagliotei", "role": "client"}


def scale(number, client, mark="", **fields):
    own = {"key": f"{'ZBX' if mark else 'SUP'}-{number}", "module": mark or "caixa", **on("2024-03-01")}
    messages = [said(f"{FIX} {mark}", solution=True)]
    return ticket(
        number, f"Balança sem peso {mark}", PROBLEM, client=client, messages=messages, **own, **fields
    )


TICKETS = [
    scale(11, "acme", links=[{"to": 7701}]),
    scale(12, "acme", links=[{"to": 11}]),
    scale(13, "acme"),
    ticket(14, "Afastamento não calcula", "A funcionária foi diagnosticada com depressão, CID F32.1."),
    scale(15, "acme", status="open"),
    ticket(21, "Boleto não registra", "A remessa volta com carteira inválida.", client="bravo"),
    scale(7701, "zorbax", "quirguiz", author=THEIR_PERSON),
    scale(7702, "zorbax", "quirguiz", links=[{"to": 11}]),
    scale(7703, "zorbax", "quirguiz"),
    scale(7704, "zorbax", "quirguiz"),
    scale(7705, "zorbax", "quirguiz", status="open"),
    scale(7706, None, "quirguiz"),
]
# What only a model, a conversation or the helpdesk would write.
PLANTED = """
    INSERT INTO controle.cartao (chamado, resultado) VALUES (11, 'written'), (7701, 'written');
    INSERT INTO pronto.cartao VALUES (11, 'acme', 1, 'm', 'Balança parada'), (7701, 'zorbax', 2, 'm', 'quirguiz');
    INSERT INTO servico.caso_novo (id, cliente, conversa, referencia, campos, propostos)
    SELECT gen_random_uuid(), cliente, cliente, '', jsonb_build_object('problem', cliente), '{}'
    FROM unnest('{acme,zorbax}'::text[]) AS cliente;
    INSERT INTO servico.entrega (tipo, assunto) SELECT 'case.confirmed', id FROM servico.caso_novo;
    WITH nova AS (
        INSERT INTO servico.conversa (nome, cliente, estado) SELECT cliente, cliente, '{}' FROM servico.caso_novo
        RETURNING id, cliente)
    INSERT INTO servico.alerta (id, conversa, cliente, tipo) SELECT md5(cliente)::uuid, id, cliente, 'person' FROM nova;
    INSERT INTO servico.whatsapp_contato (usuario, numero, escreveu_em)
    SELECT cliente, '1', now() FROM servico.caso_novo;
    INSERT INTO servico.whatsapp_conversa SELECT usuario, id, usuario FROM servico.whatsapp_contato;
    INSERT INTO servico.entrega (tipo, assunto) VALUES ('note.post', '7705');
    INSERT INTO servico.nota (chamado, cliente, destino, situacao, postada_em)
    VALUES (15, 'acme', '', 'posted', now()), (7705, 'zorbax', '', 'posted', now());
    UPDATE servico.correcao SET fonte_mudou = true;
"""
CHANGEABLE = ("aposentado", "correcao", "relato", "artigo", "publico", "opiniao", "alerta")


def ok(response):
    return response.raise_for_status().json() if response.status_code != 204 else None


@pytest.fixture(scope="module")
def marked(server, tmp_path_factory):
    with server.base(tmp_path_factory.mktemp("limits")) as base:
        base.load(TICKETS)
        for name, role, *limit in (("todos", "lead"), ("a", "agent", "acme"), ("b", "agent", "bravo")):
            groups.add(base.database, name, role, limit)
        groups.add(base.database, "chefia", "lead", ["acme"])
        made = SimpleNamespace(base=base, articles={})
        made.everyone, made.agent, made.lead = (
            signed_in(base, each, each) for each in ("todos", "a", "chefia")
        )
        with app_of(base) as app:
            _work_as_a_lead_of_everyone(app, made)
        base.rows(PLANTED)
        base.catch_up()
        yield made


def _work_as_a_lead_of_everyone(app, made):
    app.headers.update(made.everyone)
    for name, origin, mark, audience, clients in (
        ("theirs", 7701, "quirguiz", "some", ["zorbax"]),
        ("general", None, "quirguiz", "staff", []),
        ("shared", 7702, "", "some", ["acme", "zorbax"]),
        ("lent", 12, "", "some", ["zorbax"]),
        ("own", 11, "", "staff", []),
    ):
        written = {"title": f"Balança sem peso {mark}", "text": f"{PROBLEM} {FIX}", "ticket": origin}
        article = made.articles[name] = ok(app.post("/v1/articles", json=written))["id"]
        ok(app.put(f"/v1/articles/{article}/audience", json={"audience": audience, "clients": clients}))
    ok(app.put("/v1/tickets/7704/retirement"))
    ok(app.put("/v1/tickets/7703/solution", json={"text": "Reinicie o módulo quirguiz da balança."}))
    made.question = ok(app.post("/v1/suggestions", json={"text": f"{PROBLEM} ZBX-7701"}))["question_id"]
    ok(app.post("/v1/feedback", json={"question_id": made.question, "ticket": 7701, "helped": True}))
    for ending in ("quirguiz", "quirguiz de soja"):
        ok(app.post("/v1/suggestions", json={"text": f"{GAP} {ending}"}))
    made.trail = ok(app.post("/v1/investigations/ticket", json={"ticket": 7702}))["id"]


@pytest.fixture(scope="module")
def desk(server, marked, tmp_path_factory):
    """The tests that share it change nothing that another relies on."""
    with server.copy_of(marked.base, tmp_path_factory.mktemp("desk")) as base, app_of(base) as app:
        yield SimpleNamespace(**{**vars(marked), "base": base, "app": app})


def requests_of(made):
    """For each route, whether it `shows` marks or is `refused` a limit, and the requests to make, in order."""
    theirs = [f"/v1/articles/{made.articles[name]}" for name in ("theirs", "general", "shared", "lent")]
    asking, trail = {"text": PROBLEM, "k": 20}, f"/v1/investigations/{made.trail}"
    others = [
        {**asking, "client": "zorbax"},
        {**asking, "module": "quirguiz"},
    ]
    others += [{**asking, "ranking": ranking} for ranking in RANKINGS]
    faq = base64.b64encode("# Guia\n\nReinicie a balança do caixa.".encode()).decode()
    at, writing = "/v1/tickets/{ticket}", {"title": "Outro", "text": "Outro texto."}

    def shows(*addresses, body=None):
        return "shows", [(address, body) for address in addresses]

    def refused(*addresses, body=None):
        return "refused", [(address, body) for address in addresses]

    def each_ticket(tail, numbers=(11, 7701, "ZBX-7701", 7706)):
        return shows(*(f"/v1/tickets/{number}{tail}" for number in numbers))

    return {
        "GET /v1/me": ("plain", [("/v1/me", None)]),
        "POST /v1/suggestions": ("shows", [("/v1/suggestions", body) for body in (asking, *others)]),
        "POST /v1/suggestions/{question_id}": refused(f"/v1/suggestions/{made.question}", body=asking),
        "POST /v1/drafts": refused("/v1/drafts", body={"question_id": made.question}),
        "POST /v1/feedback": refused(
            "/v1/feedback", body={"question_id": made.question, "ticket": 7701, "helped": True}
        ),
        "GET /v1/filters": shows("/v1/filters"),
        "GET /v1/open-tickets": shows("/v1/open-tickets", "/v1/open-tickets?client=zorbax"),
        "GET /v1/open-tickets/clients": shows("/v1/open-tickets/clients"),
        "GET /v1/new-cases": shows("/v1/new-cases", "/v1/new-cases?waiting=true"),
        "GET /v1/alerts": shows("/v1/alerts", "/v1/alerts?attended=true"),
        "GET /v1/alerts/count": ("plain", [("/v1/alerts/count", None)]),
        "PUT /v1/alerts/{id}/attendance": refused(f"/v1/alerts/{md5(b'zorbax').hexdigest()}/attendance"),
        f"GET {at}": each_ticket(""),
        f"GET {at}/suggestions": each_ticket("/suggestions", (15, 7705)),
        f"GET {at}/twins": shows("/v1/tickets/11/twins?seen=7702", "/v1/tickets/7701/twins"),
        f"GET {at}/article-draft": each_ticket("/article-draft"),
        f"GET {at}/solution/versions": each_ticket("/solution/versions", (11, 7703)),
        "GET /v1/flagged-solutions": shows("/v1/flagged-solutions"),
        "GET /v1/insights": shows("/v1/insights"),
        "GET /v1/problems": shows("/v1/problems"),
        "GET /v1/gaps": shows("/v1/gaps"),
        "GET /v1/articles": shows("/v1/articles", "/v1/articles?q=quirguiz", "/v1/articles?ticket=7702"),
        "GET /v1/articles/clients": shows("/v1/articles/clients"),
        "GET /v1/articles/{id}": shows(*theirs),
        "GET /v1/investigations": shows("/v1/investigations"),
        "GET /v1/investigations/{number}": shows(trail),
        "POST /v1/investigations/spike": ("plain", [("/v1/investigations/spike", {})]),
        "POST /v1/investigations/ticket": (
            "shows",
            [("/v1/investigations/ticket", {"ticket": n}) for n in (13, 7702)],
        ),
        "POST /v1/investigations/{number}/resumption": refused(f"{trail}/resumption"),
        "POST /v1/investigations/{number}/decision": refused(f"{trail}/decision", body={"approved": True}),
        "POST /v1/investigations/{number}/reopening": refused(
            f"{trail}/reopening", body={"reason": "Engano"}
        ),
        "POST /v1/investigations/{number}/closure": refused(f"{trail}/closure"),
        "POST /v1/articles": ("refused", [("/v1/articles", {**writing, "ticket": n}) for n in (7701, None)]),
        "POST /v1/articles/import": refused("/v1/articles/import", body={"name": "faq.md", "content": faq}),
        "PUT /v1/articles/{id}": refused(*theirs, body=writing),
        "PUT /v1/articles/{id}/audience": (
            "refused",
            [
                *((f"{each}/audience", {"audience": "staff"}) for each in theirs),
                (f"/v1/articles/{made.articles['own']}/audience", {"audience": "all"}),
                (
                    f"/v1/articles/{made.articles['own']}/audience",
                    {"audience": "some", "clients": ["zorbax"]},
                ),
            ],
        ),
        "DELETE /v1/articles/{id}": refused(*theirs),
        f"PUT {at}/solution": refused("/v1/tickets/7701/solution", body={"text": "Troque a balança."}),
        f"POST {at}/solution/confirmation": refused("/v1/tickets/7703/solution/confirmation"),
        f"DELETE {at}/solution": refused("/v1/tickets/7703/solution"),
        f"PUT {at}/retirement": refused(
            "/v1/tickets/7701/retirement", "/v1/tickets/13/retirement", body={"twins": [7702]}
        ),
        # Putting back a case that one cannot see changes nothing, as for one that does not exist.
        f"DELETE {at}/retirement": ("plain", [("/v1/tickets/7704/retirement", None)]),
        f"POST {at}/leak-report": refused(
            *(f"/v1/tickets/{n}/leak-report" for n in (7701, "ZBX-7702", 7705, 7706))
        ),
    }


NOT_FOR_STAFF = re.compile(r"/v1/(privacy|conversations)/")
OPEN_TO_ALL = {"GET /health", "GET /metrics"}  # They take no key, and tell of no customer.


def test_no_route_gives_a_limit_anything_of_another_customer_though_each_gives_it_to_a_lead_of_all(
    server, marked, tmp_path
):
    table = requests_of(marked)
    with server.copy_of(marked.base, tmp_path) as base, app_of(base) as app:

        def walk(headers):
            for route, (kind, requests) in table.items():
                method = route.split()[0]
                yield (
                    route,
                    kind,
                    [app.request(method, url, json=body, headers=headers) for url, body in requests],
                )

        def stored():
            return {name: sorted(base.column(f"SELECT t::text FROM servico.{name} t")) for name in CHANGEABLE}

        paths = app.get("/openapi.json").json()["paths"]
        routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]} - OPEN_TO_ALL
        closed = set(filter(NOT_FOR_STAFF.search, routes))
        assert routes - closed == table.keys(), "Say what each route does for a limit."

        before = stored()
        for limited in (marked.agent, marked.lead):
            assert app.post("/mcp", json={}, headers=limited).status_code == 401
            for method, path in map(str.split, closed):
                address = re.sub(r"\{\w+\}", str(uuid.uuid4()), path)
                refusal = 403 if "/privacy/" in path else 401  # A conversation takes no session.
                assert app.request(method, address, json={}, headers=limited).status_code == refusal, path
            for route, kind, answers in walk(limited):
                statuses = {answer.status_code for answer in answers}
                assert statuses <= ({403, 404, 422} if kind == "refused" else {200, 204, 403, 404}), route
                assert 200 in statuses or kind != "shows" or limited is marked.agent or "{number}" in route, (
                    route
                )
                assert not [found for answer in answers for found in MARK.findall(answer.text)], route
        assert stored() == before

        for route, kind, answers in walk(marked.everyone):
            # The trail has ended and has no cause, which only someone who sees it is told.
            wanted = {200, 409} if "{number}/" in route else {200, 201, 204}
            assert {answer.status_code for answer in answers} <= wanted, route
            assert kind != "shows" or any(MARK.search(answer.text) for answer in answers), route
        assert all(rows != before[name] for name, rows in stored().items())


def test_a_route_is_closed_to_a_limit_unless_it_says_otherwise(desk):
    router = keyed_router()

    @router.get("/next-year")
    def written_next_year(_: Staff, searchers: Searchers) -> str:
        return "everything"

    desk.app.app.include_router(router)
    assert ok(desk.app.get("/v1/next-year", headers=desk.everyone)) == "everything"
    assert desk.app.get("/v1/next-year", headers=desk.lead).json()["error"]["code"] == "beyond_limit"


def test_a_limited_person_is_staff_for_their_own_customers(server, marked, tmp_path):
    with (
        server.copy_of(marked.base, tmp_path) as base,
        fake_chat.serving(base, "draft") as chat,
        app_of(base) as app,
    ):
        app.headers.update(marked.lead)
        assert ok(app.get("/v1/me"))["customers"] == ["acme"]
        assert "depressão" in ok(app.get("/v1/tickets/14"))["description"]
        case = ok(app.get("/v1/tickets/SUP-11"))
        assert (case["card"]["symptom"], case["cited_by"]) == (
            "Balança parada",
            [{"ticket": 12, "key": "SUP-12"}],
        )
        assert [each["client"] for each in ok(app.get("/v1/new-cases"))] == ["acme"]
        assert [(each["size"], each["customers"]) for each in ok(app.get("/v1/problems"))["problems"]] == [
            (3, 1)
        ]

        answer = ok(app.get("/v1/tickets/15/suggestions"))
        best, asked = answer["suggestions"][0], {"question_id": answer["question_id"]}
        assert {best["ticket"], *best["duplicates"]} == {11, 12, 13}
        chat.otherwise = {"reply": f"Como no chamado {best['key']}, troque o cabo.", "cited": [best["key"]]}
        assert ok(app.post("/v1/drafts", json=asked))["cited"] == [best["ticket"]]
        assert not MARK.search(chat.everything)
        ok(app.post("/v1/feedback", json={**asked, "ticket": best["ticket"], "helped": True}))
        for ending in ("", " de soja"):
            ok(app.post("/v1/suggestions", json={"text": GAP + ending}, headers=marked.agent))
        insights = ok(app.get("/v1/insights"))
        assert [(week["questions"], week["helped"]) for week in insights["weeks"]] == [(3, 1)]
        assert ([gap["questions"] for gap in insights["unanswered"]], insights["notes"]["posted"]) == ([2], 1)

        listed = {each["id"]: (each["ticket"], each["can_change"]) for each in ok(app.get("/v1/articles"))}
        ids = marked.articles
        assert listed == {ids["own"]: (11, True), ids["lent"]: (12, False), ids["shared"]: (None, False)}
        written = {"title": "Cabo da balança", "text": FIX}
        article = "/v1/articles/" + ok(app.post("/v1/articles", json={**written, "ticket": 13}))["id"]
        ok(app.put(f"{article}/audience", json={"audience": "some", "clients": ["acme"]}))
        assert ok(app.put(article, json={**written, "title": "Cabo serial"}))["clients"] == ["acme"]
        ok(app.delete(article))
        assert (
            ok(app.put("/v1/tickets/13/solution", json={"text": "Troque a balança."}))["revision"]
            == "written"
        )
        ok(app.put("/v1/tickets/11/retirement", json={"twins": [12]}))
        ok(app.delete("/v1/tickets/12/retirement"))
        assert base.column("SELECT chamado FROM servico.aposentado ORDER BY 1") == [11, 7704]
        for reporter in (marked.agent, marked.lead):
            assert ok(app.post("/v1/tickets/SUP-13/leak-report", headers=reporter))["ticket"] == 13
        assert app.get("/v1/tickets/13", headers=marked.everyone).status_code == 404


def test_a_change_of_groups_holds_at_the_next_request_and_hides_what_the_wider_limit_stored(
    desk, monkeypatch
):
    app, database = desk.app, desk.base.database
    groups.add(database, "z", "agent", ["zorbax"])
    monkeypatch.setattr(app, "headers", signed_in(desk.base, "rui", "a", "b", "z"))
    assert ok(app.get("/v1/filters"))["client"] == ["acme", "bravo", "zorbax"]
    trail = ok(app.post("/v1/investigations/ticket", json={"ticket": 13}))
    wider = ok(app.get("/v1/tickets/15/suggestions"))
    assert trail["customers"] == ["acme", "bravo", "zorbax"] and MARK.search(json.dumps(wider))

    groups.remove(database, "z")
    assert ok(app.get("/v1/filters"))["client"] == ["acme", "bravo"]
    assert app.get(f"/v1/investigations/{trail['id']}").status_code == 404
    assert app.post("/v1/drafts", json={"question_id": wider["question_id"]}).status_code == 404
    assert not MARK.search(app.get("/v1/tickets/15/suggestions").raise_for_status().text)
    desk.base.rows("DELETE FROM acesso.limite")  # As a restore does under a running server.
    assert ok(app.get("/v1/filters"))["client"] == ["acme", "bravo"]
    logins = desk.base.column("SELECT usename FROM pg_stat_activity WHERE datname = current_database()")
    assert 0 < sum(login.endswith("_restrito") for login in filter(None, logins)) <= 4


def test_a_mask_does_not_tell_a_limit_who_works_for_another_customer(desk):
    asked = {"text": "o holerite de xandoquina quagliotei não abre"}
    limited, everyone = (
        ok(desk.app.post("/v1/suggestions", json=asked, headers=who)) for who in (desk.agent, desk.everyone)
    )
    assert "xandoquina" in limited["question"] and "xandoquina" not in everyone["question"]
    assert not desk.base.rows("SELECT FROM servico.pergunta WHERE texto ~ 'xandoquina'")


@pytest.mark.parametrize("name", ["7701", "ZBX-7701"])
def test_naming_another_customers_case_finds_nothing(desk, name):
    limited, everyone = (
        ok(desk.app.post("/v1/suggestions", json={"text": name}, headers=who))
        for who in (desk.agent, desk.everyone)
    )
    assert (limited["suggestions"], everyone["suggestions"][0]["ticket"]) == ([], 7701)
    desk.base.rows("DELETE FROM servico.pergunta WHERE texto = %s", [name])  # It would read as a mark.


@pytest.mark.parametrize("ranking", RANKINGS)
def test_each_ranking_finds_all_of_a_limit_and_no_more(desk, ranking):
    with desk.app.app.state.searchers.searcher(Caller("ana", customers=("acme",))) as searcher:
        assert (
            {11, 12, 13}
            <= set(searcher.rank(Question(text=PROBLEM), 50, ranking).tickets)
            <= {11, 12, 13, 14}
        )


@pytest.fixture
def login(desk):
    with (
        desk.base.database.connect(Role.SERVICE) as service,
        desk.base.database.connect(Role.RESTRICTED) as own,
    ):
        set_limit(service, own, ["acme", "bravo"])
        yield own


def everything(connection, base):
    readable = [name for name in base.column(RELATIONS) if allowed(connection, f"SELECT FROM {name}")]
    granted = """SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute WHERE attrelid = %s::regclass
                 AND attnum > 0 AND has_column_privilege(attrelid, attnum, 'SELECT')"""
    return {
        name: connection.all(str, f"SELECT ROW({connection.one(str, granted, [name])})::text FROM {name}")
        for name in readable
    }


def test_plain_sql_sees_only_the_limit_in_every_table_and_view(desk, login):
    seen = everything(login, desk.base)
    assert login.all(int, "SELECT chamado FROM pronto.fio ORDER BY 1") == [11, 12, 13, 14, 21]
    assert login.all(tuple, "SELECT chamado, alvo FROM pronto.ligacao") == [(12, 11)]
    assert [name for name, rows in seen.items() if MARK.search(str(rows))] == []
    assert len(seen["servico.entrega"]) == len(seen["servico.uso_da_nota"]) == 1
    # Each of those would have shown a mark, but for what tells of no customer.
    unmarked = {
        name for name in seen if not MARK.search(str(desk.base.column(f"SELECT t::text FROM {name} t")))
    }
    assert unmarked == {"pronto.modelo", "servico.carga", "servico.uso_da_nota", "servico.webhook"}
    for call in (
        "radicais_conhecidos('{quirguiz}')",
        "chamados_de_chave('{ZBX-7701,ZBX-7705}')",
        "chamados_de_nome('{7701,ZBX-7701}', '{}')",
        "pesos_entre(pronto.lexemas('balança'), '{7701}') WHERE eh_conhecido",
        "cossenos((SELECT nome FROM pronto.modelo), (SELECT vetor FROM pronto.vetor LIMIT 1), '{7701}')",
        "buscar_artigos('', NULL, NULL, '{7701,7702}')",
    ):
        statement = f"SELECT FROM pronto.{call}"
        assert (login.all(tuple, statement), bool(desk.base.rows(f"SELECT 1 AS n FROM ({statement}) t"))) == (
            [],
            True,
        )


def test_a_connection_sees_nothing_until_the_service_gives_it_a_limit_even_with_anothers_pass(desk, login):
    with desk.base.database.connect(Role.RESTRICTED) as other:
        other.execute("SELECT set_config('kb.passe', %s, false)", [login.one(str, "SHOW kb.passe")])
        with_rows = {name for name, rows in everything(other, desk.base).items() if rows}
        assert with_rows == {"pronto.modelo", "servico.carga"}
        assert other.all(tuple, "SELECT * FROM pronto.buscar_palavra('balança')") == []
    login.execute("RESET ALL")  # As a pooler does before it lends the connection again.
    assert login.all(int, "SELECT chamado FROM pronto.fio") == []


@pytest.mark.parametrize(
    "attempt",
    [
        "SELECT servico.limitar(pg_backend_pid(), 'x', '{zorbax}')",
        "UPDATE acesso.limite SET clientes = '{zorbax}'",
        "UPDATE servico.grupo SET clientes = NULL",
        "SELECT * FROM servico.login_do_cliente",
        "SET row_security = off; SELECT * FROM pronto.fio",
        "INSERT INTO servico.aposentado VALUES (7701, 'x')",
        "INSERT INTO servico.artigo (chamado, titulo, texto, sensivel) VALUES (7701, 'x', 'x', false)",
        "UPDATE servico.artigo SET para_todos = true",
        "INSERT INTO servico.publico SELECT id, 'zorbax' FROM servico.artigo",
        "UPDATE servico.pergunta SET clientes = NULL",
    ],
)
def test_plain_sql_cannot_widen_a_limit_or_write_beyond_it(login, attempt):
    with pytest.raises(InsufficientPrivilege):
        login.execute(attempt)


def test_the_database_refuses_a_limit_the_correction_of_anothers_case(login):
    correction = "SELECT servico.corrigir(7701, 'written', 'x', NULL, false, 'x', NULL, NULL)"
    assert login.one(str, correction) == "not_found"


def test_the_officer_reads_whose_access_changed(desk):
    log = ok(
        desk.app.get(
            "/v1/privacy/log?action=group.add_lead", headers=bearer(desk.base, "dpo", is_officer=True)
        )
    )
    assert [entry["detail"] for entry in log["entries"]] == ["Grupo chefia · Cliente acme", "Grupo todos"]
