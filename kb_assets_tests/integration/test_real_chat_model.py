"""The protocol, against a real model on llama.cpp's server. The model is far too small to be right."""

import pytest

from kb_assets.conversation.resuming import resume_on
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import VACATION, Customer, labels
from kb_assets_tests.integration import llama
from kb_assets_tests.support import HISTORY

pytestmark = pytest.mark.integration
KEY = "chave-inventada"


def test_a_turn_waits_for_a_real_server_whose_answer_is_bound_to_the_schema_and_billed(base, tmp_path):
    base.load(HISTORY)
    base.database.connect_as_customer("acme").close()
    port = llama.free_port()
    route = {"url": f"http://127.0.0.1:{port}/v1", "key": KEY, "model": llama.MODEL}
    base.configure(route={"conversation": route}, conversation_route="conversation", conversation_seconds=300)
    with channel_of(base) as channel:
        customer = Customer(channel)
        assert customer.says(VACATION).status == "model_pending"
        with llama.serving(llama.convert(tmp_path / "model.gguf"), port, KEY):
            assert resume_on(channel, at_once=True)["resumed"] == 1, base.column(
                "SELECT falha FROM servico.turno"
            )
        result = customer.again(customer.sent)
        # Any field or value outside the schema would have met the state guard.
        assert (result.status, "state guard" in result.reason) == ("done", False)
        while "Confirmar" not in (offered := labels(customer.now)):
            customer.clicks(offered[0])
        customer.clicks("Confirmar")
    assert customer.cases(base)[0]["descricao"] == VACATION
    (tokens,) = base.column("SELECT sum(tokens) FROM servico.gasto")
    print(result, tokens)
    assert 200 < tokens < 1200  # The server's own count; the booking was over 2,000.
