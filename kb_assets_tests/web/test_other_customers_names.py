"""Nothing that a customer gets back tells whether a name is in another customer's directory."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from kb_assets.conversation import offers
from kb_assets.models.spec import Spec
from kb_assets.pipeline.vetor import embedders
from kb_assets.privacy import retention
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets_tests.models import fake_api, fake_chat
from kb_assets_tests.support import HISTORY, said, ticket
from kb_assets_tests.web.serving import app_of, bearer

# Ordinary or unlisted words, so that only a directory can tell that they name someone.
THEIRS = [{"name": name, "role": "client"} for name in ("Brisa Xandoquina", "Nota Arenito")]
OURS = {"name": "Garoa Basalto", "role": "client"}
AGENT = {"name": "Nevasca Granito", "role": "agent"}
COMMON = [
    *HISTORY,
    ticket(201, author=OURS),
    ticket(
        202, description="O xaveco do coletor trava.", client="bravo", messages=[said("Reinicie.", AGENT)]
    ),
]
VACATION = "as férias saíram sem a média de horas extras"
QUESTIONS = [
    "brisa xandoquina",
    f"{VACATION}, disse brisa xandoquina",
    f"Brisa Xandoquina avisou que {VACATION}",
    f"{VACATION}. Falei com a Brisa.",
    "nota arenito rejeitada por duplicidade",
]
AS_OF = "2025-01-01"  # So that a ticket's age is the same at each request.


def history(authors):
    """The authors write in a cancelled ticket and in an open one of Bravo's, so no served text differs."""
    return [
        *COMMON,
        ticket(301, client="bravo", status="open", author=authors[0]),
        ticket(302, client="bravo", status="cancelled", author=authors[1]),
    ]


def ask(http, key, text):
    reply = http.post("/v1/suggestions", json={"text": text, "before": AS_OF}, headers=key)
    return reply.status_code, {**reply.json(), "question_id": None}


def chat(http, key, conversation, text):
    turn = {"idempotency_key": "1", "text": text}
    reply = http.post(f"/v1/conversations/{conversation}/turns", json=turn, headers=key).json()
    return {**reply, "options": [each["label"] for each in reply["options"]]}


@pytest.fixture(scope="module")
def twins(server, tmp_path_factory):
    """Two bases that differ only in Bravo's people. The second has the names that Acme asks about."""
    with ExitStack() as stack:
        without = stack.enter_context(server.base(tmp_path_factory.mktemp("without")))
        without.load(history([{"name": "Outro Alguém"}] * 2))
        keys = {name: bearer(without, name, name) for name in ("acme", "bravo")}
        offers.set_suggestions(without.database, "acme", True)
        template = without.column("SELECT current_database()")[0]
        having = stack.enter_context(server.base(tmp_path_factory.mktemp("having"), template))
        having.load(history(THEIRS))
        yield SimpleNamespace(bases=(without, having), having=having, **keys)


@pytest.fixture
def own(server, twins, tmp_path):
    with server.base(tmp_path, twins.having.column("SELECT current_database()")[0]) as base:
        base.database.create()
        yield base


def cleaned_for(base, client, text):
    with open_searcher(base.database, base.database.connect_as_customer(client)) as searcher:
        return searcher.clean(Question(text=text)).text


def test_answers_and_conversations_are_the_same_in_both_bases(twins):
    got = []
    for base in twins.bases:
        with app_of(base) as http:
            answers = [ask(http, twins.acme, text) for text in QUESTIONS]
            got.append(answers + [chat(http, twins.acme, n, text) for n, text in enumerate(QUESTIONS)])
    assert got[0] == got[1]
    assert got[1][1][1]["suggestions"]


def test_its_own_people_and_the_agents_are_masked_and_what_staff_read_has_nobody(twins):
    text = "o boleto de garoa basalto, de nevasca granito e de brisa xandoquina"
    with app_of(twins.having) as http:
        assert [ask(http, key, text)[1]["question"] for key in (twins.acme, twins.bravo)] == [
            "o boleto de [PESSOA], de [PESSOA] e de brisa xandoquina",
            "o boleto de garoa basalto, de [PESSOA] e de [PESSOA]",
        ]
    stored = twins.having.column("SELECT texto FROM servico.pergunta WHERE texto LIKE 'o boleto%'")
    assert stored == ["o boleto de [CLIENTE], de [ATENDENTE] e de [CLIENTE]"] * 2


def test_a_name_that_cleaning_missed_in_anothers_ticket_moves_no_score(twins):
    """The history model has learnt the first word, and not the second. Neither has letters of Acme's tickets."""
    with app_of(twins.having) as http:
        for text in ("{}", f"{VACATION} {{}}"):
            anothers, nobodys = (ask(http, twins.acme, text.format(word))[1] for word in ("xaveco", "xuvico"))
            assert {**anothers, "question": ""} == {**nobodys, "question": ""}


def test_the_erasure_list_does_not_show_and_still_guards_what_is_stored(twins, own):
    text = f"{VACATION}, disse quagliotei zimbrano"
    with app_of(own) as http:
        before = ask(http, twins.acme, text)
        requests.forget(own.database, Subject(names=("Quagliotei Zimbrano",)), act=True)
        assert ask(http, twins.acme, text) == before
    assert "quagliotei" not in own.dump().lower()


def test_a_person_follows_a_ticket_to_another_customer_and_outlasts_its_expiry(own):
    moved = [{**each, "client": "bravo"} if each["id"] == 201 else each for each in history(THEIRS)]
    own.load(moved, until="limpo/padrao")
    expected = ["garoa basalto", "[CLIENTE]"]
    assert [cleaned_for(own, client, "garoa basalto") for client in ("acme", "bravo")] == expected
    own.configure(bruto_days=0)
    retention.expire(own.database)
    own.load([*moved, ticket(303, status="open", author={"name": "Mais Alguém"})], until="pronto/aberto")
    assert [cleaned_for(own, client, "garoa basalto") for client in ("acme", "bravo")] == expected


def test_an_api_and_a_chat_model_are_sent_the_same_and_never_the_name(twins):
    """It changes the shared bases, so it comes last."""
    sent = []
    for base in twins.bases:
        with fake_api.serving() as api, fake_chat.serving(base, "conversation") as model:
            base.configure(api_url=api.url, api_key=fake_api.KEY, conversation_route="conversation")
            embedders.want(base.database, Spec.parse("api:m,dimensions=64"), chosen=True)
            base.catch_up()
            api.received.clear()
            model.otherwise = {"patch": {}, "reply": "Entendi."}
            with app_of(base) as http:
                answers = [ask(http, twins.acme, text) for text in QUESTIONS[:4]]
                replies = [chat(http, twins.acme, f"m{n}", text) for n, text in enumerate(QUESTIONS[:4])]
                sent.append((answers, replies, api.everything, model.everything))
                ask(http, twins.acme, QUESTIONS[4])
    assert sent[0] == sent[1]
    everything = (api.everything + model.everything).lower()
    assert [word for word in ("brisa", "xandoquina", "arenito", "férias") if word in everything] == ["férias"]
