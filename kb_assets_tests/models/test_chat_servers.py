"""What differs among chat servers and models: reasoning, fields, schemas, refusals and cut prompts."""

import json
import threading
import traceback
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from kb_assets.conversation import chat_route
from kb_assets.errors import KbError
from kb_assets.investigation.model_planner import NextProbe
from kb_assets.models.chat import Chat
from kb_assets.models.dialect import Dialect
from kb_assets.models.embedders import Model, has_moved
from kb_assets.models.spec import Spec
from kb_assets.models.strict_schema import strict
from kb_assets.outbound.gate import open_gate
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.providers import provider_of
from kb_assets.outbound.routes import route_named
from kb_assets.pipeline.pronto import card_backlog
from kb_assets.pipeline.pronto.cards import Summary
from kb_assets.privacy.audit import model_audit
from kb_assets.privacy.audit.sample import draw_sample
from kb_assets.privacy.report import gather
from kb_assets.privacy.report_page import render
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets.search.training.judge import Opinion
from kb_assets.serving import drafts
from kb_assets.settings import Settings
from kb_assets_tests.models import fake_chat, stand_ins
from kb_assets_tests.models.scripts import CARD, DRAFT, NOTE
from kb_assets_tests.models.stand_ins import cap_of, completion, ollama, reasoner

SENTENCE = "A remessa do boleto volta com erro. "


class Verdict(BaseModel):
    relevant: bool


@pytest.fixture(scope="module")
def shared(server, original, tmp_path_factory):
    with server.copy_of(original, tmp_path_factory.mktemp("chat")) as base, open_gate(base.database) as gate:
        yield base, gate


@pytest.fixture
def chat(shared):
    """A scripted server, with its `base`, and `ask` to put a text to it."""
    base, gate = shared
    base.rows("TRUNCATE servico.gasto, servico.transferencia, servico.resposta")
    base.configure(spending_cap=20, chat_reasoning_tokens=12_000)

    def ask(filler=0, schema=Verdict, seconds=120, retries=0, **options):
        gate.settings = base.settings
        parts = [SENTENCE * filler, Passage(SENTENCE, 103)]
        return Chat(gate, "judge", Purpose.JUDGE, seconds, retries).ask(
            "Julgue.", parts, schema, 200, **options
        )

    with fake_chat.serving(base) as server:
        server.base, server.ask = base, ask
        yield server


def spent(chat):
    return float(chat.base.column("SELECT coalesce(sum(dolares), 0) FROM servico.gasto")[0])


def caps(chat):
    return [cap_of(request) for request in chat.requests]


def test_a_model_that_reasons_gets_room_from_then_on_and_every_request_is_paid_for(chat):
    chat.otherwise = reasoner(3000)
    first, second = chat.ask(), chat.ask()
    assert (first.value.relevant, caps(chat)) == (True, [200, 12_200, 12_200])
    assert (first.tokens, second.tokens) == ((100, 3205), (50, 3005))
    assert spent(chat) == pytest.approx(first.dollars + second.dollars)
    assert chat.base.column("SELECT chamado FROM servico.transferencia") == [103, 103]
    assert ["temperature" in request.body for request in chat.requests] == [True, False, False]


def test_the_room_to_reason_is_within_the_spending_cap_and_a_callers_budget(chat):
    chat.otherwise = reasoner(10**6)
    chat.base.configure(spending_cap=0.1)
    with pytest.raises(KbError, match="spending_cap"):
        chat.ask()
    assert caps(chat) == [200]
    with pytest.raises(KbError, match=r"KB_CHAT_REASONING_TOKENS.*chat_answer_cut") as cut:
        chat.ask(budget=5000)
    assert 4000 < sum(cut.value.tokens) <= 5000


def test_a_model_that_rambles_is_stopped_at_the_answers_own_cap(chat):
    chat.otherwise = stand_ins.rambler
    for _ in range(2):
        with pytest.raises(KbError, match="chat_answer_cut"):
            chat.ask()
    assert caps(chat) == [200, 200]


def test_reasoning_that_shows_only_in_the_total_is_paid_for(chat):
    chat.script.append(completion(usage=(50, 5, 155)))
    assert chat.ask().tokens == (50, 105)


def test_an_answer_that_times_out_keeps_its_booking_and_is_not_paid_for_again(chat):
    given_up = threading.Event()
    chat.otherwise = lambda _: given_up.wait(30) and completion()
    with pytest.raises(KbError, match="did not answer in time"):
        chat.ask(seconds=0.05, retries=2)
    given_up.set()
    assert len(chat.requests) <= 1 and spent(chat) > 200 * 10 / 1e6


@pytest.mark.parametrize("thought", ['<think>\n{"relevant": false}?</think>\n\n', "Vejamos.\n</think>", ""])
def test_a_thought_before_the_answer_is_left_out(chat, thought):
    chat.script.append(thought + json.dumps({"reason": "Cita </think>.", "mark": "S"}))
    assert chat.ask(schema=Opinion).value == Opinion(reason="Cita </think>.", mark="S")


@pytest.mark.parametrize(
    ("peer", "fields"),
    [
        (lambda _: completion(), {"max_tokens": 200, "temperature": 0, "store": False}),
        (stand_ins.openai_reasoner, {"max_completion_tokens": 12_200, "store": False}),
        (stand_ins.mistral, {"max_tokens": 200, "temperature": 0}),
        (stand_ins.gemini, {"max_tokens": 200, "temperature": 0}),
    ],
)
def test_a_field_is_sent_unless_the_server_rejects_it_and_that_is_learnt_once(chat, peer, fields):
    chat.otherwise = peer
    chat.ask()
    chat.requests.clear()
    assert chat.ask().value.relevant
    (request,) = chat.requests
    assert {
        k: v for k, v in request.body.items() if k not in ("model", "messages", "response_format")
    } == fields


def test_a_rejection_that_only_quotes_the_request_does_not_end_store_false(chat):
    chat.otherwise = lambda request: stand_ins.bad_request(f"No such model in {request.body}")
    with pytest.raises(KbError, match="chat_refused"):
        chat.ask()
    chat.otherwise = completion()
    chat.ask()
    assert chat.requests[-1].body["store"] is False


def test_the_room_shrinks_to_a_context_that_refuses_more_and_a_longer_prompt_is_named(chat):
    chat.otherwise = stand_ins.vllm(4096, reasoner(1000))
    assert (chat.ask().value.relevant, caps(chat)) == (True, [200, 12_200, 6200, 3200])
    with pytest.raises(KbError, match="chat_prompt_too_long"):
        chat.ask(filler=500)


@pytest.mark.parametrize(
    "answer",
    [stand_ins.REFUSED, stand_ins.FILTERED_ANSWER, stand_ins.FILTERED_PROMPT, stand_ins.FLAGGED_PROMPT],
)
def test_a_refusal_has_its_own_code_holds_no_text_and_is_paid_for_once(chat, answer):
    chat.otherwise = answer
    with pytest.raises(KbError, match="chat_declined") as refusal:
        chat.ask(retries=2)
    assert "boleto" not in "".join(traceback.format_exception(refusal.value, limit=0))
    assert (len(chat.requests), spent(chat)) == (1, pytest.approx(refusal.value.dollars))


@pytest.mark.parametrize(
    ("peer", "filler"),
    [
        (ollama(4096), 460),  # One part in a hundred is lost.
        (ollama(4096, cut_to=2050), 460),  # Newer builds cut to half the context.
        (ollama(4096, thought="Vejamos. " * 1500), 100),  # The thought pushes the question out.
        (ollama(4096, fingerprint=None), 900),  # Behind a gateway.
    ],
)
def test_an_answer_to_a_prompt_that_ollama_cut_is_never_accepted(chat, peer, filler):
    chat.otherwise = peer
    with pytest.raises(KbError, match=r"OLLAMA_CONTEXT_LENGTH.*chat_prompt_too_long"):
        chat.ask(filler)


@pytest.mark.parametrize(
    ("peer", "requests"),
    [
        (ollama(4096), 2),
        (ollama(4096, thought="Vejamos. " * 50), 2),
        (ollama(4096, characters_a_token=12, fingerprint=None), 2),
        (stand_ins.frugal_gateway, 2),
        (completion(usage=None), 1),
        (completion(usage=(0, 0)), 1),
        (completion(usage=(3600, 5)), 1),
    ],
)
def test_a_prompt_that_fits_raises_no_alarm_whatever_the_tokenizer_or_usage(chat, peer, requests):
    chat.otherwise = peer
    reply = chat.ask(filler=400)
    assert (reply.value.relevant, len(chat.requests)) == (True, requests)
    assert spent(chat) == pytest.approx(reply.dollars)


class Part(BaseModel):
    pattern: Annotated[str, Field(max_length=3, pattern="^a")] | None
    minimum: list[Annotated[int, Field(ge=1)]] = Field(max_length=2)


class Limited(BaseModel):
    properties: list[Part] = Field(min_length=1)


def test_limits_leave_the_schema_but_are_told_to_the_model_and_enforced(chat):
    chat.script += [{"properties": [{"pattern": text, "minimum": [1]}]} for text in ("abc", "abcd")]
    assert chat.ask(schema=Limited).value.properties[0].pattern == "abc"
    request = chat.requests[0]
    assert request.schema["$defs"]["Part"]["required"] == ["pattern", "minimum"]
    for limit in ("Part.pattern: maxLength 3", "Part.minimum[]: minimum 1", "properties: minItems 1"):
        assert limit in request.system
    with pytest.raises(KbError, match="chat_bad_output"):
        chat.ask(schema=Limited)


def test_no_schema_of_the_product_holds_a_keyword_that_azure_refuses():
    form = chat_route._schema({"pattern": ["maxLength"]})
    assert fake_chat.refused_by_azure(form.model_json_schema()) == ["maxLength"]
    for schema in (Summary, drafts.Proposal, Opinion, model_audit.Claims, NextProbe, form):
        assert fake_chat.refused_by_azure(strict(schema.model_json_schema()).schema) == []


def test_refused_texts_stop_no_audit_and_those_cut_are_read_once_there_is_room(chat):
    sample = [text for text in draw_sample(chat.base.database, 1000, 1) if text.ticket != 201][:9]
    clean = '{"findings": []}'
    chat.script += [stand_ins.FILTERED_PROMPT] * 6 + [stand_ins.rambler]
    chat.otherwise = ollama(256, answer=clean)
    report, failure = model_audit.audit(chat.base.database, sample)
    unread = {"chat_declined": 6, "chat_answer_cut": 1, "chat_prompt_too_long": 2}
    assert (failure, report["read"], report["unread"]) == (None, 0, unread)
    chat.otherwise = ollama(4096, answer=clean)
    report, _ = model_audit.audit(chat.base.database, sample)
    assert (report["asked"], report["read"], report["unread"]) == (3, 3, {"chat_declined": 6})


def test_an_agent_reads_why_there_is_no_draft_and_a_cut_one_can_be_asked_for_again(chat):
    chat.script += [stand_ins.rambler, DRAFT, stand_ins.REFUSED]
    with open_searcher(chat.base.database) as staff:
        cut, whole, refused = (
            drafts.for_text(staff, Question(text=NOTE + end)) for end in ("", "", " fiscal")
        )
    assert ("foi cortada" in cut.notice, whole.text) == (True, DRAFT["reply"])
    assert (refused.refusal, "se recusou" in refused.notice) == ("chat_declined", True)


def test_refused_cards_pause_nothing_and_a_cut_one_stays_due(desk):
    with fake_chat.serving(desk, "card") as chat:
        chat.script += [stand_ins.rambler] + [stand_ins.REFUSED] * 4
        desk.catch_up()
        state = card_backlog.backlog(desk.database)
        outcomes = {each["reason"]: each["tickets"] for each in state["outcomes"]}
        assert (outcomes["chat_declined"], outcomes["chat_answer_cut"]) == (4, 1)
        assert (state["stopped"], state["due"]) == (None, 1)
        chat.otherwise = reasoner(3000, json.dumps(CARD))
        card_backlog.write_all(desk.database, desk.run)
    assert desk.column("SELECT chamado FROM pronto.cartao") == [105]


# Nothing below sends anything.
@pytest.mark.parametrize(
    "host",
    [
        "acme.openai.azure.com",
        "acme.services.ai.azure.com",
        "ACME.cognitiveservices.azure.com.",
        "acme.openai.azure.us:443",
        "acme.cognitiveservices.azure.cn",
        "brazilsouth.api.cognitive.microsoft.com",
    ],
)
@pytest.mark.parametrize("path", ["", "/", "/openai/", "/openai/v1/"])
def test_an_azure_endpoint_is_completed_and_asked_as_a_reasoning_model_needs(host, path):
    given, whole = f"https://{host}{path}", f"https://{host}/openai/v1"
    own = {"judge": {"url": whole}}
    route = route_named(Settings(chat_url=given, chat_key="k", chat_model="apoio", route=own), "judge")
    assert (route.url, route.key.get_secret_value(), Dialect.guess(route).reasons) == (whole, "k", True)
    assert Dialect.guess(route).fields(9) == {"max_completion_tokens": 9, "store": False}
    assert not has_moved(Model("m", Spec.parse("api:m"), whole, 8), Settings(api_url=given))


@pytest.mark.parametrize(
    "address",
    [
        "https://acme.openai.azure.com.example/openai/v1",
        "https://example.test/acme.openai.azure.com",
        "https://acme.openai.azure.com@example.test",
        "https://acme-openai.azure.com",
        "mcp",
    ],
)
def test_only_the_host_makes_an_address_azures(address):
    assert provider_of(address) is None


def test_an_address_of_azures_dated_api_is_refused_with_the_one_to_use():
    dated = "https://acme.openai.azure.com/openai/deployments/apoio/chat/completions?api-key=senha"
    with pytest.raises(KbError, match=r"Set it to https://acme.openai.azure.com/openai/v1,") as refusal:
        route_named(Settings(chat_url=dated, chat_model="apoio"), "judge")
    assert "senha" not in str(refusal.value)


def test_the_report_names_azure_as_the_recipient(chat):
    address = "https://acme.services.ai.azure.com/openai/v1"
    chat.base.rows("INSERT INTO servico.gasto VALUES (now(), 1, 1, %s, 'apoio')", [address])
    assert f"Microsoft Azure ({address})" in render(gather(chat.base.database), chat.base.settings.timezone)
