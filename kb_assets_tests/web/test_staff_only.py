"""A ticket that is flagged as sensitive is for staff only, by whatever way a customer asks."""

from types import SimpleNamespace

import pytest

from kb_assets.conversation import offers
from kb_assets.search.question import Question
from kb_assets.search.rankings import RANKINGS
from kb_assets.search.searcher import open_searcher
from kb_assets.serving import drafts, open_report
from kb_assets_tests.models import fake_chat
from kb_assets_tests.support import HISTORY, on, said, ticket
from kb_assets_tests.web.serving import app_of, bearer

PROBLEM = "O afastamento não desconta na folha de pagamento."
DIAGNOSIS = "O funcionário foi diagnosticado com HIV e está em tratamento."
FIX = said("Informe a data de retorno zebra e recalcule, como no chamado 102.", solution=True)
LEAVE = ticket(
    201, "Afastamento não desconta", PROBLEM, messages=[FIX], module="medicina", **on("2024-07-01")
)
ILL = {**LEAVE, "messages": [FIX, said(DIAGNOSIS, internal=True)]}
# It would fold with the flagged one, and it cites it.
TWIN = ticket(202, LEAVE["title"], PROBLEM, links=[{"to": 201, "kind": "duplicate"}], **on("2024-08-01"))
WAITING = [
    ticket(301, "Afastamento sem desconto", PROBLEM, status="open"),
    ticket(302, "Média de horas extras nas férias", "As férias saem sem as horas extras.", status="open"),
]
ILL_AND_WAITING = ticket(303, "Afastamento", DIAGNOSIS, status="open", **on("2024-09-01"))


def ask(desk, key, **fields):
    return desk.http.post("/v1/suggestions", json={"text": PROBLEM, **fields}, headers=key).json()


def named(answer):
    return {number for each in answer["suggestions"] for number in (each["ticket"], *each["duplicates"])}


def talk(desk, conversation, text):
    turn = {"idempotency_key": text, "text": text}
    return desk.http.post(f"/v1/conversations/{conversation}/turns", json=turn, headers=desk.acme)


def seen_by_the_customer(desk, conversation):
    """Whether each way shows ticket 201, or tells of it."""

    def get(path):
        return desk.http.get(f"/v1/{path}", headers=desk.acme)

    talk(desk, f"{conversation}-menu", "O coletor de dados apita sem parar.")
    report = open_report.gather(desk.base.database, "acme", 20)
    about = desk.http.post("/v1/investigations/ticket", json={"ticket": 201}, headers=desk.acme)
    return {
        "search": 201 in named(ask(desk, desk.acme)),
        "citations": "citado por 2" in str(ask(desk, desk.acme, text="férias sem a média de horas extras")),
        "case": get("tickets/201").status_code != 404,
        "filters": "medicina" in get("filters").text,
        "stored answer": 201 in named(get("tickets/301/suggestions").json()),
        "stored citations": "citado por 2" in get("tickets/302/suggestions").text,
        "report": any(each.ticket == 201 for found in report for each in found.suggestions),
        "investigation": about.status_code != 404,
        "chat": "zebra" in talk(desk, conversation, PROBLEM).text,
        "chat's modules": "Medicina" in get(f"conversations/{conversation}-menu").text,
        "earlier reply": "zebra" in get("conversations/before").text,
        "replayed reply": "zebra" in talk(desk, "before", PROBLEM).text,
    }


@pytest.fixture(scope="module")
def desk(server, tmp_path_factory):
    """Ticket 201 was served to its customer, and a note has flagged it since."""
    with server.base(tmp_path_factory.mktemp("staff_only")) as base:
        base.database.create()
        keys = {"staff": bearer(base, "maria"), "acme": bearer(base, "portal", "acme")}
        offers.set_suggestions(base.database, "acme", True)
        base.load([*HISTORY, LEAVE, TWIN, *WAITING])
        with app_of(base) as http:
            desk = SimpleNamespace(base=base, http=http, **keys)
            desk.before = seen_by_the_customer(desk, "before")
            base.load([*HISTORY, ILL, TWIN, *WAITING, ILL_AND_WAITING], until="limpo/auditoria")
            desk.once_flagged = seen_by_the_customer(desk, "flagged")
            base.configure(sensitive="send")  # The loosest policy, which publishes flagged tickets again.
            base.catch_up()
            yield desk


def test_the_customer_loses_it_in_the_transaction_that_flags_it(desk):
    assert desk.before == dict.fromkeys(desk.before, True)
    assert desk.once_flagged == dict.fromkeys(desk.before, False)


def test_neither_publishing_it_again_nor_the_policy_gives_it_back(desk):
    assert seen_by_the_customer(desk, "after") == dict.fromkeys(desk.before, False)


def test_staff_find_it_also_among_that_customers(desk):
    assert 201 in named(ask(desk, desk.staff)) & named(ask(desk, desk.staff, client="acme"))
    assert desk.http.get("/v1/tickets/201", headers=desk.staff).json()["client"] == "acme"


def test_an_open_ticket_is_for_staff_only_too(desk):
    for key, tickets, status in ((desk.acme, {107, 301, 302}, 404), (desk.staff, {107, 301, 302, 303}, 200)):
        assert {each["ticket"] for each in desk.http.get("/v1/open-tickets", headers=key).json()} == tickets
        assert desk.http.get("/v1/tickets/303/suggestions", headers=key).status_code == status
    assert [each.ticket.ticket for each in open_report.gather(desk.base.database, "acme", 1)] == [302]


@pytest.mark.parametrize("ranking", RANKINGS)
def test_no_ranking_gives_it_to_the_customers_login(desk, ranking):
    database = desk.base.database
    with open_searcher(database, database.connect_as_customer("acme")) as searcher:
        found = searcher.rank(Question(text=PROBLEM), 50, ranking).tickets
    assert (found[0], 201 in found) == (202, False)


def test_the_customers_login_reads_no_row_of_it(desk):
    desk.base.rows(
        "INSERT INTO controle.cartao (chamado, resultado) VALUES (201, 'written');"
        "INSERT INTO pronto.cartao VALUES (201, 'acme', 0, 'modelo', 'Afastamento');"
        "INSERT INTO pronto.sugestao VALUES (303, 'acme', false, now(), '{}', '{}') ON CONFLICT DO NOTHING"
    )
    tables = ("fio", "caso", "vetor", "cartao", "ligacao", "aberto", "sugestao")
    statements = [f"SELECT FROM pronto.{table} WHERE chamado IN (201, 303)" for table in tables]
    statements += [
        "SELECT FROM pronto.ligacao WHERE alvo = 201",
        "SELECT FROM pronto.modelo, pronto.cossenos(nome, array_fill(1, ARRAY[256])::halfvec, '{201}')",
        "SELECT FROM pronto.pesos_entre(pronto.lexemas('afastamento'), '{201}') WHERE eh_conhecido",
    ]
    with desk.base.database.connect_as_customer("acme") as customer:
        assert [each for each in statements if customer.execute(each).rowcount] == []
    assert all(desk.base.rows(each) for each in statements)


def test_a_word_that_only_it_has_counts_as_one_that_nobody_has(desk):
    its, nobodys = (ask(desk, desk.acme, text=f"{PROBLEM} {word}") for word in ("zebra", "lhama"))
    assert [each["score"] for each in its["suggestions"]] == pytest.approx(
        [each["score"] for each in nobodys["suggestions"]], abs=1e-4
    )


def test_no_draft_for_a_customer_rests_on_it(desk):
    with fake_chat.serving(desk.base, "draft") as chat, open_searcher(desk.base.database) as staff:
        chat.otherwise = {"reply": "", "cited": []}
        drafts.for_text(staff, Question(text=f"{PROBLEM} Data de retorno."))
        drafts.for_text(staff, Question(text="férias sem a média de horas extras"))
    assert chat.requests and "zebra" not in chat.everything
