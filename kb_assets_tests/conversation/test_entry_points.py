"""The HTTP routes: the contract, keys and tokens, and turns that arrive together."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from kb_assets.serving import keys
from kb_assets_tests.conversation.talking import VACATION, proposal
from kb_assets_tests.web.serving import app_of, bearer

WHOLE = proposal(modulo="fiscal", natureza="erro", impacto="alto")


@pytest.fixture(scope="module")
def app(shared, _on_a_model):
    with app_of(shared) as client:
        client.keys = {name: bearer(shared, name, name) for name in ("acme", "bravo")}
        client.keys["staff"] = bearer(shared, "staff")
        yield client


def turn(app, name, headers=None, **body):
    headers = app.keys["bravo"] if headers is None else headers
    return app.post(
        f"/v1/conversations/{name}/turns", json={"idempotency_key": uuid4().hex, **body}, headers=headers
    )


def test_the_contract(app, model):
    model.otherwise = WHOLE
    first = turn(app, "c1", idempotency_key="k", text=VACATION, choice_id=None).json()
    assert set(first) == {"route", "reason", "status", "reply", "options"}
    assert set(first["options"][0]) == {"id", "label"}
    refused = turn(app, "c1", choice_id="Confirmar")
    assert (refused.status_code, refused.json()["route"]) == (200, "rejected")
    reused = turn(app, "c1", idempotency_key="k", text="Outro texto.")
    assert (reused.status_code, reused.json()["error"]["code"]) == (409, "key_reused")
    assert turn(app, "c1", choice_id=first["options"][0]["id"]).json()["route"] == "deterministic"
    seen = {name: app.get("/v1/new-cases", headers=key).json() for name, key in app.keys.items()}
    assert (seen["acme"], seen["staff"]) == ([], seen["bravo"])
    assert seen["staff"][0]["fields"]["descricao"] == VACATION
    statuses = [
        turn(app, "c1", key, text="Oi").status_code for key in ({}, app.keys["staff"], app.keys["acme"])
    ]
    assert statuses == [401, 403, 404]


@pytest.mark.parametrize(
    "body",
    [
        b'{"idempotency_key": "k"}',
        b'{"idempotency_key": "k", "text": " \\n"}',
        b'{"idempotency_key": "k", "text": "\\u0000"}',
        b'{"idempotency_key": "", "text": "a"}',
        b'{"idempotency_key": "\\ud800", "text": "a"}',
        b'{"idempotency_key": "k", "choice_id": 1}',
        b'{"idempotency_key": "k", "text": "a", "tenant_id": "acme"}',
        b'{"idempotency_key": "k", "text": "%s"}' % (b"a" * 10_001),
        b"[",
    ],
    ids=range(9),
)
def test_bad_input_is_refused_and_makes_no_turn(shared, app, model, body):
    headers = {**app.keys["bravo"], "Content-Type": "application/json"}
    assert app.post("/v1/conversations/c/turns", content=body, headers=headers).status_code == 422
    assert shared.rows("SELECT FROM servico.turno") == []


def test_a_token_opens_its_one_conversation_and_nothing_else(shared, app, model):
    backend = bearer(shared, "portal", "bravo")

    def mint(name, key=backend):
        return app.post(f"/v1/conversations/{name}/token", headers=key)

    def works(token):
        return turn(app, "mine", token, text="continuar").status_code == 200

    def new_token():
        return {"Authorization": f"Bearer {mint('mine').json()['token']}"}

    token = new_token()
    mint("other")
    assert works(token)
    refused = [
        turn(app, "other", token, text="continuar"),
        turn(app, "%00", token, text="continuar"),
        mint("mine", token),
        *(
            app.get(f"/v1/{path}", headers=token)
            for path in ("conversations/other", "new-cases", "tickets/103")
        ),
    ]
    assert {each.status_code for each in refused} == {401}
    assert [mint("mine", app.keys[name]).status_code for name in ("acme", "staff")] == [404, 403]

    newer = new_token()
    assert (works(token), works(newer)) == (False, True)
    shared.rows("UPDATE servico.conversa SET token_ate = now()")
    assert not works(newer)
    newest = new_token()
    keys.revoke(shared.database, "portal")
    assert not works(newest)


def test_the_same_key_sent_at_once_gets_one_model_call_one_result_and_one_case(shared, app, model):
    model.otherwise = lambda _: time.sleep(0.2) or WHOLE

    def together(**body):
        with ThreadPoolExecutor(6) as pool:
            return [each.json() for each in pool.map(lambda _: turn(app, "twice", **body), range(6))]

    results = together(idempotency_key="k", text=VACATION)
    assert (results, results[0]["status"], len(model.requests)) == ([results[0]] * 6, "done", 1)
    routes = [each["route"] for each in together(choice_id=results[0]["options"][0]["id"])]
    assert sorted(routes) == ["deterministic", *["rejected"] * 5]
    assert len(shared.rows("SELECT FROM servico.caso_novo WHERE conversa = 'twice'")) == 1


def test_slow_models_hold_up_no_search_click_or_command_and_a_waiting_word_confirms_nothing(
    shared, app, model
):
    model.script += [WHOLE, WHOLE]
    turn(app, "slow-0", text=VACATION)
    confirm = turn(app, "quick", text=VACATION).json()["options"][0]["id"]
    reading, go_on = threading.Semaphore(0), threading.Event()
    model.otherwise = lambda _: reading.release() or (go_on.wait(30) and proposal(impacto="baixo"))
    with ThreadPoolExecutor(6) as pool:
        slow = [pool.submit(turn, app, f"slow-{n}", text="O erro pode esperar.") for n in range(5)]
        try:
            assert all(reading.acquire(timeout=30) for _ in slow)
            typed = pool.submit(turn, app, "slow-0", text="confirmar")
            assert app.post("/v1/suggestions", json={"text": VACATION}, headers=app.keys["staff"]).is_success
            assert "protocolo" in turn(app, "quick", choice_id=confirm).json()["reply"]
            assert "192" in turn(app, "slow-1", text="emergência").json()["reply"]
            assert turn(app, "sixth", text=VACATION).json()["status"] == "model_pending"
            assert not typed.done()
        finally:
            go_on.set()
    assert {each.result().json()["status"] for each in slow} == {"done"}
    assert typed.result().json()["reason"].startswith("unseen_draft")
