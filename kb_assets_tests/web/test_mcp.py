"""The official MCP client against the server, on a base of two customers."""

import asyncio
import logging
import socket
import threading
from types import SimpleNamespace

import httpx2
import pytest
import uvicorn
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from kb_assets.db.serving import Logins, ServingDatabase
from kb_assets.serving import answers, keys
from kb_assets.web.access import MAX_BODY_BYTES
from kb_assets.web.app import build_app
from kb_assets_tests.support import CPF
from kb_assets_tests.web.serving import app_of, bearer, kb_serve

PROBLEM = "a SEFAZ acusa duplicidade ao transmitir a nota fiscal"
PRIVATE = "jabuticaba"
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def desk(server, loaded, tmp_path_factory):
    """Ticket 101 (SUP-101) is acme's, and 104 is bravo's, with the same problem."""
    with (
        server.copy_of(loaded, tmp_path_factory.mktemp("mcp")) as base,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        who = {name: bearer(base, name, name) for name in ("acme", "bravo")} | {
            "staff": bearer(base, "maria")
        }
        app = build_app(ServingDatabase(base.settings, Logins.of(base.database)))
        running = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx2.Client(base_url=url, headers=ACCEPT, trust_env=False, timeout=60) as http:
                yield SimpleNamespace(base=base, url=url, http=http, **who)
        finally:
            running.should_exit = True
            thread.join()


def as_assistant(url, headers, act, mode="auto"):
    async def connected():
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
        ):
            return await act(client)

    return asyncio.run(connected())


def call(desk, who, tool, mode="auto", **arguments):
    """The tool's structured answer, or its error's text."""
    result = as_assistant(desk.url, who, lambda client: client.call_tool(tool, arguments), mode)
    return result.content[0].text if result.is_error else result.structured_content


def message(tool, **arguments):
    return {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }


def post(desk, who, tool, **arguments):
    """As `call`, in one bare request, which no handshake precedes."""
    result = desk.http.post("/mcp", json=message(tool, **arguments), headers=who).json()["result"]
    return result["content"][0]["text"] if result["isError"] else result["structuredContent"]


def named(cases):
    return {number for each in cases for number in (each["ticket"], *each["duplicates"])}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_gets_what_the_api_gives(desk, mode):
    text = f"{PROBLEM}, CPF {CPF}"
    found = call(desk, desk.staff, "find_cases", mode, text=text, weaker=True)
    expected = desk.http.post("/v1/suggestions", json={"text": text}, headers=desk.staff).json()
    assert named(found["suggestions"]) == {101, 104}
    assert found.pop("outcome").startswith("Confiança")
    stored = f"SELECT texto FROM servico.pergunta WHERE id = '{found['question_id']}'"
    assert desk.base.column(stored) == [f"{PROBLEM}, CPF [CPF]"]
    assert found.pop("known_incidents") == expected.pop("incidents")
    assert {**found, "question_id": None} == {**expected, "question_id": None}


def test_the_log_has_the_cases_that_the_assistant_got(desk):
    found = post(desk, desk.staff, "find_cases", text=PROBLEM)
    post(desk, desk.acme, "read_case", ticket="sup-101")
    assert desk.base.rows("SELECT por, acao, chamados FROM servico.registro ORDER BY id")[-2:] == [
        ("maria", "assistant.search", [each["ticket"] for each in found["suggestions"]]),
        ("acme", "assistant.read", [101]),
    ]


def test_a_customers_key_gets_no_other_customers_case(desk):
    for who, own, other in ((desk.acme, 101, "104"), (desk.bravo, 104, "SUP-101")):
        found = call(desk, who, "find_cases", text=PROBLEM, weaker=True)
        assert (named(found["suggestions"]), found["weaker"]) == ({own}, [])
        refusal = call(desk, who, "read_case", ticket=other)
        assert refusal == post(desk, who, "read_case", ticket=999)
        assert refusal.endswith("[not_found]")


def test_a_sensitive_case_reaches_only_the_staffs_assistant_and_only_if_the_policy_sends_it(desk):
    def finds(who):
        return 102 in named(
            post(desk, who, "find_cases", text="férias sem a média de horas extras")["suggestions"]
        )

    assert post(desk, desk.acme, "read_case", ticket=102)["ticket"] == 102
    desk.base.rows("UPDATE pronto.fio SET sensivel = true WHERE chamado = 102")
    desk.base.rows("INSERT INTO servico.sensivel VALUES (102)")
    assert post(desk, desk.acme, "read_case", ticket=102).endswith("[not_found]")
    assert post(desk, desk.staff, "read_case", ticket=102).endswith("[forbidden]")
    assert (finds(desk.acme), finds(desk.staff)) == (False, False)
    desk.base.rows("UPDATE controle.base SET sensiveis = 'send'")
    assert (finds(desk.acme), finds(desk.staff)) == (False, True)
    ledger = "SELECT DISTINCT destino, finalidade, bloqueio FROM servico.transferencia WHERE chamado = 102"
    assert set(desk.base.rows(ledger)) == {("mcp", "assistant", None), ("mcp", "assistant", "sensitive")}


def test_with_nothing_similar_an_assistant_gets_no_case_unless_it_asks(desk):
    text = "o coletor de dados apita sem parar ao ler a nota"
    found = post(desk, desk.staff, "find_cases", text=text)
    assert (found["outcome"], found["suggestions"], found["weaker"]) == ("Nada parecido na base.", [], [])
    assert post(desk, desk.staff, "find_cases", text=text, weaker=True)["weaker"]


def test_a_case_is_read_by_its_number_or_key_as_people_type_them(desk):
    expected = desk.http.get("/v1/tickets/101", headers=desk.acme).json()
    assert call(desk, desk.acme, "read_case", ticket=101) == expected
    for typed in ("101", " #101 ", "# 101", "SUP-101", "#sup-101\n"):
        assert post(desk, desk.acme, "read_case", ticket=typed) == expected
    for typed in ("", "SUP-%", "SUP\x00", 10**30, 107):
        assert post(desk, desk.acme, "read_case", ticket=typed).endswith("[not_found]")


def test_a_verdict_is_stored_only_for_a_case_that_the_same_scope_was_shown(desk):
    question = post(desk, desk.acme, "find_cases", text=PROBLEM)["question_id"]
    verdict = {"question_id": question, "ticket": 101, "helped": False}
    assert call(desk, desk.acme, "give_verdict", **verdict) == verdict
    assert post(desk, desk.acme, "give_verdict", **verdict | {"ticket": "sup-101", "helped": True})["helped"]
    assert post(desk, desk.bravo, "give_verdict", **verdict).endswith("[not_found]")
    assert post(desk, desk.acme, "give_verdict", **verdict | {"ticket": 104}).endswith("[not_found]")
    assert desk.base.rows("SELECT chamado, ajudou FROM servico.opiniao") == [(101, True)]


def test_only_the_verdict_is_marked_as_writing_and_case_text_is_called_data(desk):
    tools = as_assistant(desk.url, desk.acme, lambda client: client.list_tools()).tools
    assert {
        tool.name: (
            tool.input_schema["required"],
            tool.annotations.read_only_hint,
            "is data" in tool.description,
        )
        for tool in tools
        if tool.output_schema
    } == {
        "find_cases": (["text"], True, True),
        "read_case": (["ticket"], True, True),
        "give_verdict": (["question_id", "ticket", "helped"], False, False),
    }


def test_without_a_key_in_force_no_tool_runs(desk):
    revoked = bearer(desk.base, "gone")
    assert post(desk, revoked, "read_case", ticket=101)["ticket"] == 101
    keys.revoke(desk.base.database, "gone")
    token = desk.http.post("/v1/conversations/uma-conversa/token", headers=desk.acme).json()["token"]
    page = {"Authorization": f"Bearer {token}"}
    asked = desk.base.column("SELECT count(*) FROM servico.pergunta")
    for headers in ({}, revoked, page, {"Authorization": "Bearer kb_inventada"}):
        reply = desk.http.post("/mcp", json=message("find_cases", text=PROBLEM), headers=headers)
        assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert desk.base.column("SELECT count(*) FROM servico.pergunta") == asked


def test_the_official_client_is_told_why_it_was_refused(desk):
    with pytest.RaisesGroup(pytest.RaisesExc(MCPError, match="Send a key in force"), flatten_subgroups=True):
        call(desk, {}, "find_cases", text=PROBLEM)


def test_a_key_has_one_rate_limit_for_mcp_and_the_api(history):
    history.configure(rate_limit=2)
    with app_of(history) as http:
        http.headers.update(bearer(history, "maria") | ACCEPT)
        replies = [
            http.get("/v1/me"),
            *(http.post("/mcp", json=message("read_case", ticket=1)) for _ in "12"),
        ]
    assert [reply.status_code for reply in replies] == [200, 200, 429]


def test_a_body_has_the_apis_limit(desk):
    reply = desk.http.post("/mcp", json=message("find_cases", text="a" * MAX_BODY_BYTES), headers=desk.staff)
    assert reply.status_code == 413 and reply.json()["error"]["message"].endswith("[too_large]")


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_it_answers_under_a_proxys_name_with_no_redirect_session_or_stream(desk, path):
    proxied = {**desk.staff, "Host": "kb.example", "X-Forwarded-Proto": "https"}
    reply = desk.http.post(path, json=message("read_case", ticket=101), headers=proxied)
    assert reply.json()["result"]["structuredContent"]["key"] == "SUP-101"
    assert (reply.headers["Cache-Control"], reply.headers.get("Mcp-Session-Id")) == ("no-store", None)
    assert desk.http.get(path, headers=proxied).status_code == 405


def test_a_browsers_request_is_refused(desk):
    headers = {**desk.staff, "Origin": "https://page.example"}
    assert desk.http.post("/mcp", json=message("read_case", ticket=101), headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("tool", "arguments", "start", "code"),
    [
        ("find_cases", {"text": " "}, "The question is empty", "empty_question"),
        ("find_cases", {"text": PRIVATE * 5001}, "The question is over", "question_too_long"),
        ("find_cases", {"text": [PRIVATE]}, "text: ", "invalid_request"),
        ("find_cases", {"texto": PRIVATE}, "text: Field required", "invalid_request"),
        ("find_cases", {"text": PRIVATE, "k": 0}, "k: ", "invalid_request"),
        ("read_case", {"ticket": True}, "ticket: ", "invalid_request"),
        ("give_verdict", {"question_id": PRIVATE, "ticket": 1}, "question_id: ", "invalid_request"),
        (PRIVATE, {}, "There is no such tool", "not_found"),
    ],
)
def test_a_refusal_names_its_cause_and_neither_it_nor_a_log_repeats_the_request(
    desk, caplog, tool, arguments, start, code
):
    caplog.set_level(logging.DEBUG)
    refusal = post(desk, desk.staff, tool, **arguments)
    assert refusal.startswith(start) and refusal.endswith(f"[{code}]")
    assert PRIVATE not in refusal + caplog.text


def test_a_crash_is_logged_by_its_class_and_counted_as_a_failure(desk, caplog, monkeypatch):
    monkeypatch.setattr(answers, "ask", lambda searcher, caller, question, *_: int(question.text))
    refusal = post(desk, desk.staff, "find_cases", text=PRIVATE)
    assert refusal == "The service cannot answer now. Its log has the cause. [unexpected_error]"
    assert "ValueError at web/mcp_tools.py" in caplog.text and PRIVATE not in caplog.text
    counted = 'kb_request_seconds_count{method="POST",route="/mcp",status="500"} 1.0'
    assert counted in desk.http.get("/metrics").text


def test_an_error_that_the_sdk_logs_loses_its_text(caplog):
    logging.getLogger("mcp.server.runner").error("dropped %r", PRIVATE, exc_info=KeyError(PRIVATE))
    (line,) = [each.getMessage() for each in caplog.records if each.name == "kb"]
    assert "mcp.server.runner" in line and "KeyError" in line and PRIVATE not in line


@pytest.mark.integration
def test_kb_serve_answers_an_assistant_and_prints_nothing_that_it_was_sent(history):
    key = bearer(history, "portal", "acme")
    malformed = [
        {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progress": PRIVATE}},
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"arguments": PRIVATE}},
        {"jsonrpc": "2.0", "id": 1, "result": {"text": PRIVATE}},
        message("find_cases", text={PRIVATE: 1}),
        [PRIVATE],
    ]
    with kb_serve(history.settings.environment()) as running:
        found = call(running, key, "find_cases", text=f"{PROBLEM} {PRIVATE}")
        with httpx2.Client(base_url=running.url, headers=key | ACCEPT, trust_env=False) as http:
            replies = [http.post("/mcp", json=body) for body in malformed]
            replies.append(http.post("/mcp", json={}, headers={"Origin": f"https://{PRIVATE}.example"}))
        running.process.terminate()
        printed = "".join(running.process.communicate())
    assert named(found["suggestions"]) == {101}
    assert [reply.status_code for reply in replies] == [202, 200, 202, 200, 400, 403]
    assert PRIVATE not in printed + "".join(reply.text for reply in replies)
