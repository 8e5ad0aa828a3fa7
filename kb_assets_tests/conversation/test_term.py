"""The term that a new base gives its conversations."""

import pytest

from kb_assets.conversation import new_cases
from kb_assets.pipeline import doctor
from kb_assets.privacy import retention
from kb_assets.sources.source import SourceOptions
from kb_assets_tests.conversation.conftest import channel_of
from kb_assets_tests.conversation.talking import INVOICE, Customer


def aged(base, days):
    for table, column in (
        ("conversa", "mexida_em"),
        ("turno", "recebido_em"),
        ("caso_novo", "confirmado_em"),
    ):
        base.rows(f"UPDATE servico.{table} SET {column} = now() - make_interval(days => %s)", [days])


def left(base):
    return [len(base.rows(f"SELECT FROM servico.{table}")) for table in ("conversa", "caso_novo")]


def test_the_server_alone_applies_it_and_spares_a_case_that_nobody_took(shared, local):
    for customer in (Customer(local), Customer(local)):
        customer.reaches_the_summary()
        customer.clicks("Confirmar")
    assert "apagadas depois de 90 dias" in customer.says("privacidade").reply
    new_cases.mark_taken(shared.database, shared.column("SELECT id::text FROM servico.caso_novo")[0])
    for days, kept in ((89, [2, 2]), (91, [0, 1])):
        aged(shared, days)
        local.expire()
        assert left(shared) == kept


@pytest.mark.parametrize(
    "setting", [{"conversation_days": "forever"}, {"conversation_days": 400}, {"log_days": 400}]
)
def test_a_setting_wins_even_in_a_server_that_lacks_it(shared, local, setting):
    customer = Customer(local)
    customer.says(INVOICE)
    aged(shared, 300)
    shared.configure(**setting)
    retention.expire(shared.database)
    local.expire()
    shared.configure(**dict.fromkeys(setting))
    assert left(shared)[0] == 1
    assert retention.expire(shared.database)["conversations_deleted"] == 1


def test_a_base_without_one_keeps_everything_and_says_how_to_set_one(own):
    own.rows("DELETE FROM servico.prazo")
    with channel_of(own) as channel:
        assert "apagadas" not in Customer(channel).says("privacidade").reply
        aged(own, 4000)
        channel.expire()
    assert left(own)[0] == 1
    assert "KB_CONVERSATION_DAYS" in own.kb_here("chat", "status").stderr
    assert "retention" in [check.name for check in doctor.examine(own.database, None, SourceOptions())]
