"""No customer can take the others' money or calls, or staff's."""

import json
from contextlib import ExitStack, suppress

import pytest

from kb_assets.conversation.reading import MODEL_CALLS
from kb_assets.db.roles import Role
from kb_assets.errors import KbError
from kb_assets.outbound import spending
from kb_assets.outbound.spending import Share
from kb_assets.serving.shared import Shared, one_of
from kb_assets_tests.conversation.talking import INVOICE, VACATION, Customer, proposal


def spend(base, **dollars):
    base.rows("DELETE FROM servico.gasto")
    for client, spent in dollars.items():
        base.rows(
            "INSERT INTO servico.gasto VALUES (now(), 1, %s, 'x', 'x', nullif(%s, 'staff'))", [spent, client]
        )


@pytest.mark.parametrize(
    ("spent", "limits"),
    [
        ({"a": 0}, {"a": 12}),
        ({"a": 0, "staff": 10}, {"a": 6}),
        ({"a": 10, "b": 0, "c": 0}, {"a": 10, "b": 2, "c": 2}),
        ({"a": 12, "b": 0, "c": 0}, {"a": 10, "b": 2, "c": 2}),
        ({"a": 5, "b": 1, "c": 0}, {"a": 10, "b": 7, "c": 7}),
    ],
)
def test_each_customer_has_a_reserve_and_the_rest_is_common(shared, model, spent, limits):
    spend(shared, **spent)
    with shared.database.connect(Role.SERVICE) as service:
        shares = spending.shares(service, shared.settings)
    assert {client: share.limit for client, share in shares.items()} == pytest.approx(limits)


def test_a_reserve_smaller_than_a_booking_still_admits_requests_until_it_is_spent():
    assert [Share(spent, 0.05, 0.05).admits(0.12) for spent in (0.04, 0.05)] == [True, False]


def test_a_customer_past_its_share_opens_a_case_by_menus_while_another_is_still_read(shared, model):
    spend(shared, acme=12)
    model.otherwise = proposal()
    greedy = Customer(model.channel)
    told = greedy.says(VACATION)
    assert (told.status, "limite de uso" in told.reply, model.requests) == ("done", True, [])
    greedy.reaches_the_summary("continuar")
    assert "protocolo" in greedy.clicks("Confirmar").reply
    assert "Entendi o seu relato." in Customer(model.channel, "bravo").says(INVOICE).reply
    shares = json.loads(shared.kb_here("chat", "status", "--json").stdout)["shares"]
    assert shares["acme"]["spent"] == 12 > shares["acme"]["limit"] > shares["bravo"]["spent"] > 0


def test_busy_customers_leave_calls_for_the_next():
    shared = Shared()
    for _ in range(2):
        taken = []
        with ExitStack() as held:
            for client in "a" * 9 + "b" * 9 + "cd":
                with suppress(KbError):
                    held.enter_context(one_of(MODEL_CALLS, shared, client))
                    taken.append(client)
        assert "".join(taken) == "aaaaabbc"
