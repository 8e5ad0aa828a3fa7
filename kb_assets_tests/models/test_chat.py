"""The chat port against a scripted server: routes, the gate, the schema and the cap."""

import traceback

import pytest
from pydantic import BaseModel

from kb_assets.errors import KbError
from kb_assets.models.chat import Chat
from kb_assets.models.no_answer import NoAnswer
from kb_assets.outbound.passage import Passage, Purpose
from kb_assets.outbound.routes import Blocked, is_on, route_named
from kb_assets.search.question_cleaner import open_cleaner
from kb_assets.settings import Settings, read_settings
from kb_assets_tests.models import fake_chat
from kb_assets_tests.support import CPF

PARTS = ["Caso:", Passage("A remessa do boleto volta com erro.", 103)]


class Verdict(BaseModel):
    relevant: bool
    default: str | None = None


@pytest.fixture
def chat(base):
    base.database.create()
    with fake_chat.serving(base) as server:
        yield server


def ask(base, parts=PARTS, **options):
    with open_cleaner(base.database) as cleaner:
        return Chat(cleaner.gate, "judge", Purpose.JUDGE, retries=0).ask("Julgue.", parts, Verdict, **options)


def spent(base):
    return float(base.column("SELECT coalesce(sum(dolares), 0) FROM servico.gasto")[0])


def test_an_answer_is_validated_priced_and_recorded(base, chat):
    chat.script.append({"relevant": True})
    reply = ask(base, max_tokens=40)
    (request,) = chat.requests
    assert reply.value == Verdict(relevant=True)
    assert (request.user, request.body["max_tokens"]) == (f"Caso:\n{PARTS[1].text}", 40)
    assert request.authorization == f"Bearer {fake_chat.KEY}"
    assert (request.schema["required"], request.schema["additionalProperties"]) == (
        ["relevant", "default"],
        False,
    )
    assert reply.dollars == pytest.approx((reply.tokens.input * 2.5 + reply.tokens.output * 10) / 1e6)
    assert spent(base) == pytest.approx(reply.dollars)
    assert base.rows("SELECT destino, finalidade, chamado, bloqueio FROM servico.transferencia") == [
        (chat.url, "judge", 103, None)
    ]


def test_one_blocked_passage_keeps_the_whole_request_home(base, chat):
    with pytest.raises(Blocked) as blocked:
        ask(base, [*PARTS, Passage(f"O CPF é {CPF}", 104)])
    assert (blocked.value.reasons, chat.requests, spent(base)) == ({1: "cpf"}, [], 0)
    assert base.rows("SELECT chamado, bloqueio FROM servico.transferencia") == [(104, "cpf")]


def test_failures_hold_no_text_and_only_answers_are_paid_for(base, chat):
    for answer in (500, 307, "boleto", {"relevant": "boleto"}, b"{}", b'{"choices": []}', b"[]"):
        chat.script.append(answer)
        before = spent(base)
        with pytest.raises(KbError) as failure:
            ask(base)
        is_answer = not isinstance(answer, int)
        assert (isinstance(failure.value, NoAnswer), spent(base) > before) == (is_answer, is_answer)
        assert "boleto" not in "".join(traceback.format_exception(failure.value, limit=0))
    assert len(chat.requests) == 7


def test_the_cap_counts_the_most_that_the_model_may_write(base, chat):
    base.configure(spending_cap=0.01)
    chat.otherwise = {"relevant": False}
    ask(base, max_tokens=100)
    with pytest.raises(KbError, match="spending_cap"):
        ask(base, max_tokens=1000)
    assert len(chat.requests) == 1


def test_a_route_is_off_until_it_has_a_model_and_borrows_from_no_other():
    settings = Settings(route={"judge": {"url": "http://127.0.0.1:1/v1", "model": "m"}})
    assert (is_on(settings, "judge"), is_on(settings, "draft")) == (True, False)
    with pytest.raises(KbError, match="KB_ROUTE__DRAFT__MODEL"):
        route_named(settings, "draft")
    assert not is_on(Settings(chat_model="m", route={"draft": {"model": "off"}}), "draft")


def test_the_shared_key_goes_only_to_the_shared_server_and_settings_reach_a_child(monkeypatch):
    shared = {"chat_url": "http://127.0.0.1:1/v1", "chat_key": "k", "chat_model": "m"}
    given = Settings(**shared, route={"case_card": {"url": "http://127.0.0.1:2/v1", "output_price": 0}})
    for name, value in given.environment().items():
        monkeypatch.setenv(name, value)
    own, other = route_named(read_settings(), "case_card"), route_named(read_settings(), "judge")
    assert (own.key, own.model, own.input_price, own.output_price) == (None, "m", 2.5, 0)
    assert other.key.get_secret_value() == "k"
    monkeypatch.setenv("KB_ROUTE__JUDGE__MODLE", "m")
    with pytest.raises(KbError, match="KB_ROUTE__JUDGE__MODLE"):
        read_settings()


@pytest.mark.parametrize(
    "url", [None, "ftp://x", "http://u:senha@x/v1", "http://x/v1?key=senha", "http://[x"]
)
def test_an_address_that_cannot_be_recorded_is_refused(url):
    with pytest.raises(KbError, match="KB_CHAT_URL") as refusal:
        route_named(Settings(chat_url=url, chat_model="m"), "judge")
    assert "senha" not in str(refusal.value)
